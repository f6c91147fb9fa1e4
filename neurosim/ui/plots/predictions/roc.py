"""The ROC curve, on which the threshold is a point."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.metrics import ClassCounts, Roc, roc
from neurosim.language import show, show_percent, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView
from neurosim.ui.state.commands.number_edits import set_threshold
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.widgets import theme


class RocView(PlotView):
    """A click on the curve, or a drag of its point, moves the threshold."""

    rest_seconds = 0.15

    def __init__(self, session: Session) -> None:
        self.scope = SetChoice(session, lambda: self.refresh(), lambda target: target.levels)
        super().__init__(session)
        self.corner = self.scope
        self.add_line(theme.colours.faint, 1, dashed=True).setData([0, 100], [0, 100])
        self.curve = self.add_line(theme.colours.ink)
        self.here = self.add(_Point(self))
        self.enable_keyboard_pointer()
        self._roc: Roc | None = None

    def refresh(self) -> None:
        found = self.scope.outcomes()
        self._roc, tally = roc(found), ClassCounts.of(found.actual, found.predicted, 1)
        self.curve.setData(*self.landmarks().T)
        name = self.scope.target.classes[1]
        self.set_axes((-3, 103), (-3, 104), tr("false alarms (%)"), tr("recall (%)"))
        self.here.setVisible(self._roc is not None)
        if not self._roc or tally.recall is None or tally.alarm_rate is None:
            self.legend.present([LegendEntry(tr("It needs examples of both classes."))])
            return
        self.here.setData([100 * tally.alarm_rate], [100 * tally.recall], size=theme.px(14))
        text = tr(
            "finds {found} of “{name}”; false alarms {alarms}",
            found=show_percent(tally.recall),
            name=name,
            alarms=show_percent(tally.alarm_rate),
        )
        area = tr("area {value}", value=show(self._roc.area, 3))
        self.legend.present(
            [
                LegendEntry(text, theme.colours.accent, "o"),
                LegendEntry(area, theme.colours.ink, "line"),
                LegendEntry(tr("a blind guess"), theme.colours.faint, "dashed"),
            ]
        )

    def landmarks(self) -> Array:
        return 100 * np.column_stack(self._roc[1:]) if self._roc else np.zeros((0, 2))

    def clicked(self, x: float, y: float) -> None:
        if self._roc:
            nearest = np.hypot(*((self.landmarks() - (x, y)) / self.pixel).T).argmin()
            own, lower = np.append(self._roc.thresholds, 0)[nearest : nearest + 2].tolist()
            # The shortest number that lands on this point.
            ways = [math.floor(own * 10**digits) / 10**digits for digits in (2, 3, 4)]
            set_threshold(self.session, next((k for k in ways if k > lower), ways[-1]))


class _Point(pg.ScatterPlotItem):
    def __init__(self, view: RocView) -> None:
        super().__init__(
            pen=theme.pen(theme.colours.card), brush=theme.colour(theme.colours.accent)
        )
        self._view = view
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setToolTip(tr("Drag to move the threshold"))

    def mouseDragEvent(self, event: Any) -> None:
        event.accept()
        point = self._view.view_box.mapSceneToView(event.scenePos())
        self._view.clicked(point.x(), point.y())
