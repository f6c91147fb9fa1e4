"""What the network predicts all over the plane of two inputs, as a picture behind the examples.

For a target of classes these are the decision regions. For a numeric target it is a heat map of
the fitted surface. With only one input, the examples stand on a line and the picture has stripes.
"""

from dataclasses import replace

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.network import Network
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.language import show, tr
from neurosim.ui.plots.parts.brush import Brush
from neurosim.ui.plots.parts.classes import class_shades
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import BackgroundImage, as_xy
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.plots.parts.slices import SliceControls
from neurosim.ui.plots.predictions.neuron_line import NeuronLine
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme

# How many multiplications to spend on the picture.
_FLOPS_WHILE_PLAYING_FAST = 4e6
_FLOPS_AT_REST = 4e8


class RegionsView(PointsView):
    """Shows the network's predictions over the session's plane, with tools to edit the examples."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.regions = self.add(BackgroundImage())
        self.line = NeuronLine(self)
        self.brush = Brush(self)
        self.slice = SliceControls(session)
        self.add_controls(self.brush, self.slice.target, below=self.slice)
        self._example_entries: list[LegendEntry] = []
        # Each of these parts is refreshed only when what it depends on has changed.
        self._controls_refreshed_for: object = None
        self._examples_plotted_for: object = None
        self._examples_tinted_for: object = None

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        plane = self.session.plane
        is_playing_fast = self.session.playback.is_playing_fast
        x_range = plane.bounds[0]
        y_range = plane.bounds[1] if len(plane.axes) > 1 else (-1, 1)
        self.target_index = min(plane.target, len(snapshot.compiled.targets) - 1)
        if not is_playing_fast or self._controls_refreshed_for != (snapshot.compiled, plane):
            self._controls_refreshed_for = snapshot.compiled, plane
            self.brush.refresh()
            self.slice.refresh()
        self._plot_examples(x_range, y_range)

        side = _grid_side(snapshot.architecture.flops, is_playing_fast)
        network = plane.respond(snapshot.architecture, snapshot.weights, side)
        notes: list[LegendEntry] = []
        if snapshot.architecture.heads[self.target_index].is_class:
            shades = class_shades(network, self.target_index)
        else:
            shades, notes = self._shade_surface(network)
        self.regions.present(shading.image(shades.reshape(-1, side)), x_range, y_range)
        self.show_ring(as_xy(snapshot.cells[None, plane.axes])[0])

        if plane.is_slice:
            notes.append(LegendEntry(tr("A slice: the other inputs are held fixed.")))
        line_entries = self.line.refresh(x_range, y_range)
        self.legend.present(self._example_entries + line_entries + notes)

    def landmarks(self) -> Array:
        return np.concatenate([self.line.handle_points, self.points])

    def clicked_empty_space(self, x: float, y: float) -> None:
        self.probe_point(x, y)

    def _plot_examples(self, x_range: tuple[float, float], y_range: tuple[float, float]) -> None:
        """Draw the examples and set the axes, unless that has been done already."""
        compiled = self.session.snapshot.compiled
        plane = self.session.plane
        # The values at which the other inputs are held do not move any example.
        depends_on = (
            replace(plane, held=()),
            compiled.architecture.heads,
            self.session.formatter.target,
            theme.scale,
        )
        if self._examples_plotted_for == depends_on:
            return
        self._examples_plotted_for = depends_on
        rows = seen_rows(compiled)
        self._example_entries = self.show_points(rows, as_xy(plane.points[rows]))
        has_y_input = len(plane.axes) > 1
        self.y_axis.setStyle(showValues=has_y_input)
        self.label_category_axes()
        self.set_axes(x_range, y_range, plane.names[0], plane.names[1] if has_y_input else "")

    def _shade_surface(self, network: Network) -> tuple[Array, list[LegendEntry]]:
        """Return the colours of a numeric target's predictions, and the legend's entries for them.

        The examples are tinted on the same scale, by their true values.
        """
        compiled = self.session.snapshot.compiled
        target = compiled.targets[self.target_index]
        true_values = compiled.project.data.rows.values[self.rows, target.columns[0]]
        low = float(true_values.min())
        high = float(true_values.max())

        def shade(values: Array, strength: float) -> Array:
            # The lowest true value becomes −1 and the highest +1. If they are equal, it is +1.
            doubled = 2 * values - low - high
            scaled = doubled + 1 if low == high else doubled / (high - low)
            return shading.two_sided(scaled, strength)

        def entry(value: float, colour: str) -> LegendEntry:
            return LegendEntry(f"{target.name} = {show(value, 2)}", colour, "s")

        if self._examples_tinted_for != self._examples_plotted_for:
            self._examples_tinted_for = self._examples_plotted_for
            self.tint_points(shade(true_values, 1))
        entries = [] if low == high else [entry(low, theme.class_colour(0))]
        entries.append(entry(high, theme.class_colour(1)))
        with np.errstate(all="ignore"):
            outputs = network.last.output[network.architecture.heads[self.target_index].first]
            return shade(target.decode(outputs), 0.75), entries


def _grid_side(flops_per_example: int, is_playing_fast: bool) -> int:
    """Return how many points along each side of the picture there is time to predict."""
    budget = _FLOPS_WHILE_PLAYING_FAST if is_playing_fast else _FLOPS_AT_REST
    largest_side = 52 if is_playing_fast else 130
    return int(np.clip(np.sqrt(budget / flops_per_example), 24, largest_side))
