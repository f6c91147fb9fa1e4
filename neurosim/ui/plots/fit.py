"""The fitted curve for one input, and each hidden unit's share of it."""

from dataclasses import replace
from typing import Any

import numpy as np

from neurosim.lab.inside import seen_rows
from neurosim.lab.plane import padded
from neurosim.language import tr
from neurosim.ui.kit import theme, widgets
from neurosim.ui.plots.base import tame
from neurosim.ui.plots.brush import Brush
from neurosim.ui.plots.legend import Key
from neurosim.ui.plots.points import PointsView
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import target_choice

_SIDE = 160
_MOST_SHARES = 32


class CurveView(PointsView):
    def __init__(self, session: Session) -> None:
        self.by_unit = widgets.tool(
            tr("Each unit's share"),
            lambda: self.refresh(),
            tr("Show what each unit of the last hidden layer adds to the output's sum"),
        )
        self.by_unit.setCheckable(True)
        super().__init__(session)
        self.brush = Brush(self, heights=True)
        self.targets = target_choice(lambda i: session.set_plane(replace(session.plane, target=i)))
        self.surround(
            self.brush, self.targets, below=widgets.holding(widgets.row(None, self.by_unit))
        )
        self.curve = self.add_line(theme.colours.accent, 2.5)
        self.curve.setZValue(3)
        self.shares: list[Any] = []
        self._keys: list[Key] = []
        self._plotted: object = None
        self._up = (0.0, 1.0)

    def refresh(self) -> None:
        session, moment, plane = self.session, self.session.moment, self.session.plane
        problem, depth = moment.problem, moment.shape.depth
        self.target = min(plane.target, len(problem.targets) - 1)
        target, first = problem.targets[self.target], moment.shape.heads[self.target].first
        self.targets.setVisible(len(problem.targets) > 1)
        self.targets.present(dict(enumerate(t.name for t in problem.targets)), self.target)
        self.brush.refresh()
        if self._plotted != (plotted := (plane, target.columns)):
            self._plotted, rows = plotted, seen_rows(problem)
            heights = problem.project.data.rows.values[rows, target.columns[0]]
            self._keys = self.show_points(rows, np.column_stack([plane.points[rows, 0], heights]))
            self.name_levels()
        (x,), network = plane.ticks(_SIDE), plane.respond(moment.shape, moment.weights, _SIDE)
        self.by_unit.setVisible(depth > 1)
        with np.errstate(all="ignore"):
            self.curve.setData(x, tame(target.decode(network.last.output[first])))
            shares = network.last.input[:-1] * moment.matrices[-1][:-1, first, None] * target.spread
        shares = tame(shares[: _MOST_SHARES if depth > 1 and self.by_unit.isChecked() else 0])
        while len(self.shares) < len(shares):
            self.shares.append(self.add_line(theme.class_colour(len(self.shares))))
        origins = moment.shape.plans[-1].origins
        focus, keys = session.focus, [Key(tr("the network"), theme.colours.accent, "line")]
        for unit, line in enumerate(self.shares):
            line.setVisible(unit < len(shares))
            if unit < len(shares):
                lit = focus is not None and focus.kind == "output" and focus[1:3] == origins[unit]
                line.setData(
                    x, shares[unit], pen=theme.pen(theme.class_colour(unit), 3 if lit else 1)
                )
                keys += (
                    [Key(session.book.unit_name(*origins[unit]), theme.class_colour(unit), "line")]
                    if len(shares) <= 10
                    else []
                )
        heights = np.concatenate([self.points[:, 1], np.nan_to_num(shares.ravel())])
        if not (self.brush.tool and plane.pinned):
            self._up = padded(heights)
        self.frame(plane.bounds[0], self._up, plane.names[0], target.name)
        output = target.decode(
            np.array(float(moment.trace.layers[-1].output[first, moment.column]))
        )
        height = output if moment.row is None else moment.cells[target.columns[0]]
        self.show_ring(np.array([moment.cells[plane.axes[0]], height]))
        self.legend.present(self._keys + keys)

    def clicked_beside(self, x: float, y: float) -> None:
        self.try_point(x, y)
