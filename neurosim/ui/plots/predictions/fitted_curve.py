"""The curve that a network has fitted to data with one input and a numeric target."""

from typing import Any

import numpy as np

from neurosim.data.targets import Target
from neurosim.engine.arithmetic import Array
from neurosim.engine.network import Network
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.language import tr
from neurosim.ui.plots.parts.brush import Brush
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import clip_for_drawing
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.plots.parts.slices import plotted_target_choice, present_targets
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme

_CURVE_POINTS = 160
_MOST_SHARES = 32
_MOST_SHARES_IN_LEGEND = 10


class FittedCurveView(PointsView):
    """Plots the examples, with the target against the input, and the network's output over them.

    It can also plot each last hidden unit's "share": its output times its weight to the output.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.by_unit = factory.tool_button(
            tr("Each unit's share"),
            self.refresh,
            tr("Show what each unit of the last hidden layer adds to the output's sum"),
        )
        self.by_unit.setCheckable(True)
        self.brush = Brush(self, y_is_target=True)
        self.targets = plotted_target_choice(session)
        below = factory.container(factory.row(None, self.by_unit))
        self.add_controls(self.brush, self.targets, below)

        self.curve = self.add_line(theme.colours.accent, 2.5)
        self.curve.setZValue(3)
        # A line for each unit's share. More are added when they are needed.
        self.shares: list[Any] = []
        self._example_entries: list[LegendEntry] = []
        self._examples_plotted_for: object = None
        self._y_range = (0.0, 1.0)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        plane = self.session.plane
        self.target_index = min(plane.target, len(snapshot.compiled.targets) - 1)
        target = snapshot.compiled.targets[self.target_index]
        output_unit = snapshot.architecture.heads[self.target_index].first
        present_targets(self.targets, self.session, self.target_index)
        self.brush.refresh()
        self.by_unit.setVisible(snapshot.architecture.depth > 1)
        self._plot_examples(target)

        (x,) = plane.ticks(_CURVE_POINTS)
        network = plane.respond(snapshot.architecture, snapshot.weights, _CURVE_POINTS)
        with np.errstate(all="ignore"):
            self.curve.setData(x, clip_for_drawing(target.decode(network.last.output[output_unit])))
        shares = self._unit_shares(network, target, output_unit)
        share_entries = self._plot_shares(x, shares)

        is_being_drawn_on = self.brush.tool and plane.pinned
        if not is_being_drawn_on:
            heights = np.concatenate([self.points[:, 1], np.nan_to_num(shares.ravel())])
            self._y_range = padded(heights)
        self.set_axes(plane.bounds[0], self._y_range, plane.names[0], target.name)
        self._ring_example(target, output_unit)
        curve_entry = LegendEntry(tr("the network"), theme.colours.accent, "line")
        self.legend.present([*self._example_entries, curve_entry, *share_entries])

    def clicked_empty_space(self, x: float, y: float) -> None:
        self.probe_point(x, y)

    def _plot_examples(self, target: Target) -> None:
        """Draw the examples, unless they are drawn already."""
        plane = self.session.plane
        if self._examples_plotted_for == (plane, target.columns):
            return
        self._examples_plotted_for = plane, target.columns
        compiled = self.session.snapshot.compiled
        rows = seen_rows(compiled)
        heights = compiled.project.data.rows.values[rows, target.columns[0]]
        points = np.column_stack([plane.points[rows, 0], heights])
        self._example_entries = self.show_points(rows, points)
        self.label_category_axes()

    def _unit_shares(self, network: Network, target: Target, output_unit: int) -> Array:
        """Return the shares to plot, as [unit, point] in the target's units. There may be none."""
        snapshot = self.session.snapshot
        if snapshot.architecture.depth <= 1 or not self.by_unit.isChecked():
            return np.zeros((0, _CURVE_POINTS))
        # The last row of each belongs to the bias.
        hidden_outputs = network.last.input[:-1]
        weights = snapshot.matrices[-1][:-1, output_unit, None]
        with np.errstate(all="ignore"):
            shares = hidden_outputs * weights * target.spread
        return clip_for_drawing(shares[:_MOST_SHARES])

    def _plot_shares(self, x: Array, shares: Array) -> list[LegendEntry]:
        """Draw each share, thicker for the unit in focus. Return the legend's entries."""
        while len(self.shares) < len(shares):
            self.shares.append(self.add_line(theme.class_colour(len(self.shares))))
        for index, line in enumerate(self.shares):
            line.setVisible(index < len(shares))

        origins = self.session.snapshot.architecture.specs[-1].origins
        focus = self.session.focus
        focused_unit = (focus.layer, focus.unit) if focus and focus.kind == "output" else None
        entries = []
        for index, share in enumerate(shares):
            colour = theme.class_colour(index)
            width = 3 if origins[index] == focused_unit else 1
            self.shares[index].setData(x, share, pen=theme.pen(colour, width))
            if len(shares) <= _MOST_SHARES_IN_LEGEND:
                name = self.session.formatter.unit_name(*origins[index])
                entries.append(LegendEntry(name, colour, "line"))
        return entries

    def _ring_example(self, target: Target, output_unit: int) -> None:
        """Ring the example on the canvas. One that is not in the data is ringed on the curve."""
        snapshot = self.session.snapshot
        if snapshot.row is None:
            output = float(snapshot.trace.layers[-1].output[output_unit, snapshot.column])
            y = target.decode(np.array(output))
        else:
            y = snapshot.cells[target.columns[0]]
        self.show_ring(np.array([snapshot.cells[self.session.plane.axes[0]], y]))
