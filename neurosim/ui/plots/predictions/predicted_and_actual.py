"""A numeric target's predictions against its actual values."""

import numpy as np

from neurosim.lab.input_plane import padded
from neurosim.lab.inspection.hidden_units import MOST_ROWS
from neurosim.language import show, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import clip_for_drawing
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.widgets import theme


class PredictedAndActualView(PointsView):
    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        self.scope = SetChoice(session, lambda: self.refresh(), lambda target: not target.levels)
        super().__init__(session, self.scope, None)
        self.diagonal = self.add_line(theme.colours.faint, 1, dashed=True)
        self.dots = self.add_dots(theme.colours.accent, 7)

    def refresh(self) -> None:
        found, name = self.scope.outcomes(MOST_ROWS), self.scope.target.name
        self.rows = found.rows
        self.points = np.nan_to_num(
            clip_for_drawing(np.column_stack([found.actual, found.predicted]))
        )
        self.dots.setData(pos=self.points)
        span = padded(self.points, 0.05)
        self.diagonal.setData(np.array(span), np.array(span))
        self.set_axes(
            span, span, tr("{name}, actual", name=name), tr("{name}, predicted", name=name)
        )
        self.show_ring(next(iter(self.points[self.rows == self.session.snapshot.row]), None))
        error = show(np.sqrt(np.mean(np.diff(self.points) ** 2)))
        keys = [
            LegendEntry(tr("a perfect prediction"), theme.colours.faint, "dashed"),
            LegendEntry(tr("typical error (RMSE) {error}", error=error)),
            LegendEntry(self.scope.summary(found)),
        ]
        self.legend.present([key for key in keys if key.text])
