"""The size of the error at each position, on its way back through time."""

import numpy as np

from neurosim.lab.inspection.error_through_time import errors_back
from neurosim.language import show, tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

_LEAST = 1e-30


class ErrorThroughTimeView(PlotView):
    """On a logarithmic scale, an error that shrinks by the same share each time is a slope."""

    rest_seconds = 0.15

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.y_axis.logarithmic = self.x_axis.is_integer = True
        self.line = self.add_line(theme.colours.back, 1.8)
        self.dots = self.add_dots(theme.colours.back, 7)
        self.sizes = np.zeros(0)

    def refresh(self) -> None:
        snapshot, trace = self.session.snapshot, self.session.snapshot.trace
        has_target = trace.target is not None and trace.places is not None
        places = (
            trace.places[snapshot.column, None]
            if has_target and trace.places is not None
            else np.zeros(1, int)
        )
        layer, sizes = [*errors_back(snapshot.compiled, trace.before, places).items()][-1]
        self.sizes = np.nan_to_num(
            clip_for_drawing(sizes[: int(snapshot.compiled.inputs[places[0], -1])])
        )
        heights, positions = (
            np.log10(self.sizes.clip(_LEAST if self.sizes.any() else 0.1)),
            np.arange(1, len(self.sizes) + 1),
        )
        shown = slice(None if self.sizes.any() else 0)
        self.line.setData(positions[shown], heights[shown])
        self.dots.setData(positions[shown], heights[shown])
        top = np.ceil(heights.max() + 0.1) if self.sizes.any() else 0
        name = EXPLAINERS[snapshot.architecture.specs[layer].kind].error_name()
        self.set_axes(
            (0.5, len(positions) + 0.5),
            (min(np.floor(heights.min() - 0.1), top - 3), top),
            tr("position"),
            name,
        )
        ends = {tr("first position"): self.sizes[0], tr("last position"): self.sizes[-1]}
        keys = [
            LegendEntry(f"{name} {_small(size)}", theme.colours.back, "o")
            for name, size in ends.items()
        ]
        if snapshot.architecture.answers_each_position:
            keys.append(LegendEntry(tr("from the last position's loss alone")))
        if not has_target:
            keys.append(LegendEntry(tr("for the first training example")))
        self.legend.present(keys if self.sizes.any() else [LegendEntry(tr("No error comes back."))])


def _small(size: float) -> str:
    return show(float(f"{size:.3g}"), 6)
