"""The ROC curve of two classes: recall against false alarms, for every possible threshold."""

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
    """Plots the curve, with a dot for the project's threshold. A click or a drag moves that."""

    rest_seconds = 0.15

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = SetChoice(
            session, changed=self.refresh, can_show=lambda target: target.is_class
        )
        self.corner = self.scope
        blind_guess = self.add_line(theme.colours.faint, 1, dashed=True)
        blind_guess.setData([0, 100], [0, 100])
        self.curve = self.add_line(theme.colours.ink)
        self.here = self.add(_ThresholdDot(self))
        self.enable_keyboard_pointer()
        self._roc: Roc | None = None

    def refresh(self) -> None:
        predictions = self.scope.outcomes()
        self._roc = roc(predictions)
        self.curve.setData(*self._curve_points().T)
        self.set_axes((-3, 103), (-3, 104), tr("false alarms (%)"), tr("recall (%)"))
        self.here.setVisible(self._roc is not None)

        counts = ClassCounts.of(predictions.actual, predictions.predicted, positive_class=1)
        if not self._roc or counts.recall is None or counts.alarm_rate is None:
            self.legend.present([LegendEntry(tr("It needs examples of both classes."))])
            return
        self.here.setData([100 * counts.alarm_rate], [100 * counts.recall], size=theme.px(14))
        scores_text = tr(
            "finds {found} of “{name}”; false alarms {alarms}",
            found=show_percent(counts.recall),
            name=self.scope.target.classes[1],
            alarms=show_percent(counts.alarm_rate),
        )
        area_text = tr("area {value}", value=show(self._roc.area, 3))
        self.legend.present(
            [
                LegendEntry(scores_text, theme.colours.accent, "o"),
                LegendEntry(area_text, theme.colours.ink, "line"),
                LegendEntry(tr("a blind guess"), theme.colours.faint, "dashed"),
            ]
        )

    def landmarks(self) -> Array:
        return self._curve_points()

    def clicked(self, x: float, y: float) -> None:
        if not self._roc:
            return
        nearest = self.pixel_distances(self._curve_points(), x, y).argmin()
        # Any threshold up to this point's own, and above the next point's, lands on this point.
        highest, too_low = np.append(self._roc.thresholds, 0)[nearest : nearest + 2].tolist()
        # Of those, the one with the fewest decimals is taken.
        for decimals in (2, 3, 4):
            threshold = math.floor(highest * 10**decimals) / 10**decimals
            if threshold > too_low:
                break
        set_threshold(self.session, threshold)

    def _curve_points(self) -> Array:
        """Return the false alarms and the recall at each threshold, as percentages."""
        if not self._roc:
            return np.zeros((0, 2))
        return np.column_stack([100 * self._roc.alarm_rates, 100 * self._roc.recalls])


class _ThresholdDot(pg.ScatterPlotItem):
    """The dot on the curve. Dragging it acts as a click at each place that the mouse passes."""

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
