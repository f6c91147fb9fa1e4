"""The fitted curve for one input, and each hidden unit's share of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.language import tr
from neurosim.ui.plots.parts.brush import Brush
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import clip_for_drawing
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import target_choice
from neurosim.ui.widgets import factory, theme

_SIDE = 160
_MOST_SHARES = 32


class FittedCurveView(PointsView):
    def __init__(self, session: Session) -> None:
        self.by_unit = factory.tool(
            tr("Each unit's share"),
            lambda: self.refresh(),
            tr("Show what each unit of the last hidden layer adds to the output's sum"),
        )
        self.by_unit.setCheckable(True)
        super().__init__(session)
        self.brush = Brush(self, heights=True)
        self.targets = target_choice(lambda i: session.set_plane(replace(session.plane, target=i)))
        self.surround(
            self.brush, self.targets, below=factory.holding(factory.row(None, self.by_unit))
        )
        self.curve = self.add_line(theme.colours.accent, 2.5)
        self.curve.setZValue(3)
        self.shares: list[Any] = []
        self._keys: list[LegendEntry] = []
        self._plotted: object = None
        self._up = (0.0, 1.0)

    def refresh(self) -> None:
        session, snapshot, plane = self.session, self.session.snapshot, self.session.plane
        compiled, depth = snapshot.compiled, snapshot.architecture.depth
        self.target = min(plane.target, len(compiled.targets) - 1)
        target, first = (
            compiled.targets[self.target],
            snapshot.architecture.heads[self.target].first,
        )
        self.targets.setVisible(len(compiled.targets) > 1)
        self.targets.present(dict(enumerate(t.name for t in compiled.targets)), self.target)
        self.brush.refresh()
        if self._plotted != (plotted := (plane, target.columns)):
            self._plotted, rows = plotted, seen_rows(compiled)
            heights = compiled.project.data.rows.values[rows, target.columns[0]]
            self._keys = self.show_points(rows, np.column_stack([plane.points[rows, 0], heights]))
            self.name_levels()
        (x,), network = (
            plane.ticks(_SIDE),
            plane.respond(snapshot.architecture, snapshot.weights, _SIDE),
        )
        self.by_unit.setVisible(depth > 1)
        with np.errstate(all="ignore"):
            self.curve.setData(x, clip_for_drawing(target.decode(network.last.output[first])))
            shares = (
                network.last.input[:-1] * snapshot.matrices[-1][:-1, first, None] * target.spread
            )
        shares = clip_for_drawing(
            shares[: _MOST_SHARES if depth > 1 and self.by_unit.isChecked() else 0]
        )
        while len(self.shares) < len(shares):
            self.shares.append(self.add_line(theme.class_colour(len(self.shares))))
        origins = snapshot.architecture.specs[-1].origins
        focus, keys = session.focus, [LegendEntry(tr("the network"), theme.colours.accent, "line")]
        for unit, line in enumerate(self.shares):
            line.setVisible(unit < len(shares))
            if unit < len(shares):
                lit = focus is not None and focus.kind == "output" and focus[1:3] == origins[unit]
                line.setData(
                    x, shares[unit], pen=theme.pen(theme.class_colour(unit), 3 if lit else 1)
                )
                keys += (
                    [
                        LegendEntry(
                            session.formatter.unit_name(*origins[unit]),
                            theme.class_colour(unit),
                            "line",
                        )
                    ]
                    if len(shares) <= 10
                    else []
                )
        heights = np.concatenate([self.points[:, 1], np.nan_to_num(shares.ravel())])
        if not (self.brush.tool and plane.pinned):
            self._up = padded(heights)
        self.set_axes(plane.bounds[0], self._up, plane.names[0], target.name)
        output = target.decode(
            np.array(float(snapshot.trace.layers[-1].output[first, snapshot.column]))
        )
        height = output if snapshot.row is None else snapshot.cells[target.columns[0]]
        self.show_ring(np.array([snapshot.cells[plane.axes[0]], height]))
        self.legend.present(self._keys + keys)

    def clicked_beside(self, x: float, y: float) -> None:
        self.try_point(x, y)
