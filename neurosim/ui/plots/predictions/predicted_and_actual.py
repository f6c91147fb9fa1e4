"""A scatter plot of a numeric target's predictions against its actual values."""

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
    """Plots a point for each example of one set. A perfect prediction lies on the diagonal."""

    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        self.scope = SetChoice(
            session, changed=self.refresh, can_show=lambda target: not target.is_class
        )
        super().__init__(session, self.scope, None)
        self.diagonal = self.add_line(theme.colours.faint, 1, dashed=True)
        self.dots = self.add_dots(theme.colours.accent, 7)

    def refresh(self) -> None:
        predictions = self.scope.outcomes(MOST_ROWS)
        self.rows = predictions.rows
        points = np.column_stack([predictions.actual, predictions.predicted])
        self.points = np.nan_to_num(clip_for_drawing(points))
        self.dots.setData(pos=self.points)
        self.ring_current_example(self.points)

        both_ranges = padded(self.points, 0.05)
        self.diagonal.setData(np.array(both_ranges), np.array(both_ranges))
        name = self.scope.target.name
        x_title = tr("{name}, actual", name=name)
        y_title = tr("{name}, predicted", name=name)
        self.set_axes(both_ranges, both_ranges, x_title, y_title)

        errors = self.points[:, 1] - self.points[:, 0]
        rmse = np.sqrt(np.mean(errors**2))
        entries = [
            LegendEntry(tr("a perfect prediction"), theme.colours.faint, "dashed"),
            LegendEntry(tr("typical error (RMSE) {error}", error=show(rmse))),
        ]
        if summary := self.scope.summary(predictions):
            entries.append(LegendEntry(summary))
        self.legend.present(entries)
