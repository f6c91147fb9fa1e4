"""A plot of how much of the error reaches each position in backpropagation through time."""

import numpy as np

from neurosim.lab.inspection.error_through_time import errors_back
from neurosim.language import show, tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# On the logarithmic scale, a smaller size is drawn as this.
_LEAST_SIZE = 1e-30


class ErrorThroughTimeView(PlotView):
    """Plots the size of the last recurrent layer's error at each position of one example.

    The scale is logarithmic, so an error that shrinks by a constant factor is a straight line.
    """

    rest_seconds = 0.15

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.x_axis.is_integer = True
        self.y_axis.is_logarithmic = True
        self.line = self.add_line(theme.colours.backward, 1.8)
        self.dots = self.add_dots(theme.colours.backward, 7)
        # The size of the error at each position.
        self.sizes = np.zeros(0)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        trace = snapshot.trace
        # An example that was typed has no target, and so no error. The first one is used instead.
        place = 0
        is_example_on_canvas = False
        if trace.target is not None and trace.places is not None:
            place = trace.places[snapshot.column]
            is_example_on_canvas = True

        sizes_by_layer = errors_back(snapshot.compiled, trace.before, np.array([place]))
        layer, sizes = list(sizes_by_layer.items())[-1]
        # A sequence's last input is its length. The positions after that are padding.
        length = int(snapshot.compiled.inputs[place, -1])
        self.sizes = np.nan_to_num(clip_for_drawing(sizes[:length]))

        x_range = 0.5, len(self.sizes) + 0.5
        y_title = EXPLAINERS[snapshot.architecture.specs[layer].kind].error_name()
        if not self.sizes.any():
            self.line.setData([], [])
            self.dots.setData([], [])
            self.set_axes(x_range, (-3, 0), tr("position"), y_title)
            self.legend.present([LegendEntry(tr("No error comes back."))])
            return

        positions = np.arange(1, len(self.sizes) + 1)
        heights = np.log10(self.sizes.clip(_LEAST_SIZE))
        self.line.setData(positions, heights)
        self.dots.setData(positions, heights)
        top = np.ceil(heights.max() + 0.1)
        bottom = min(np.floor(heights.min() - 0.1), top - 3)
        self.set_axes(x_range, (bottom, top), tr("position"), y_title)
        self._show_legend(is_example_on_canvas)

    def _show_legend(self, is_example_on_canvas: bool) -> None:
        entries = [
            _size_entry(tr("first position"), self.sizes[0]),
            _size_entry(tr("last position"), self.sizes[-1]),
        ]
        if self.session.snapshot.architecture.answers_each_position:
            entries.append(LegendEntry(tr("from the last position's loss alone")))
        if not is_example_on_canvas:
            entries.append(LegendEntry(tr("for the first training example")))
        self.legend.present(entries)


def _size_entry(name: str, size: float) -> LegendEntry:
    """Return a legend entry that gives a size to three significant figures."""
    rounded = float(f"{size:.3g}")
    return LegendEntry(f"{name} {show(rounded, 6)}", theme.colours.backward, "o")
