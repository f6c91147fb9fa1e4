"""The base class of the plots that follow the current run from epoch to epoch."""

import math

import pyqtgraph as pg
from PySide6.QtCore import Qt

from neurosim.lab.runs.stages import Position
from neurosim.language import tr
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme

# The axis of epochs reaches this share of its length beyond each end.
EPOCH_MARGIN = 0.015
# The range of an axis of percentages, with room for a curve that lies at 0 or at 100.
PERCENT_RANGE = (-3, 105)


class EpochsView(PlotView):
    """A plot with epochs along the bottom. A click moves the run to that epoch.

    A vertical line marks the position on screen, and a triangle marks each change that the user
    made in the middle of the run.
    """

    rest_seconds = 0.08

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session, *controls)
        self.x_axis.is_integer = True
        self._position_line = self.add(pg.InfiniteLine(pen=theme.pen(theme.colours.accent, 1.2)))
        self.changes = self.add(
            pg.ScatterPlotItem(
                symbol="t",
                size=theme.px(11),
                pen=None,
                brush=theme.colour(theme.colours.backward),
                hoverable=True,
                tip=lambda x, y, data: factory.as_tip(data),
            )
        )
        self._changes_marked_for: object = None
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.enable_keyboard_pointer()

    def set_epoch_axes(self, y_range: tuple[float, float], y_title: str) -> list[LegendEntry]:
        """Set both axes, and mark the position and the changes. Return the legend's entries."""
        record = self.session.snapshot.record
        step = self.session.snapshot.position.step
        steps_per_epoch = record.compiled.training_count
        epochs_begun = math.ceil(record.step / steps_per_epoch)
        last_epoch = _axis_end(epochs_begun, self.session.project.training.epochs)
        x_range = -EPOCH_MARGIN * last_epoch, (1 + EPOCH_MARGIN) * last_epoch
        self.set_axes(x_range, y_range, tr("epoch"), y_title)

        is_playing_fast_at_end = step >= record.step and self.session.playback.is_playing_fast
        self._position_line.setVisible(step > 0 and not is_playing_fast_at_end)
        self._position_line.setPos(step / steps_per_epoch)

        if self._changes_marked_for != (record.id, y_range):
            self._changes_marked_for = record.id, y_range
            steps = [record.compiled.step_at(change.updates_done) for change in record.changes]
            bottom, top = y_range
            near_top = float(clip_for_drawing(top - 0.04 * (top - bottom)))
            self.changes.setData(
                [change_step / steps_per_epoch for change_step in steps],
                [near_top] * len(steps),
                data=self.session.describe_changes(),
            )
        return [LegendEntry(tr("a change"), theme.colours.backward, "t")] if record.changes else []

    def clicked(self, x: float, y: float) -> None:
        if self.session.allows("step"):
            record = self.session.snapshot.record
            step = max(round(x), 0) * record.compiled.training_count
            self.session.playback.go_to(Position(min(step, record.step)))


def loss_title(formatter: NotationFormatter) -> str:
    """Return the title for an axis of losses. The handout's notation sums them, and says cost."""
    return tr("cost J (sum)") if formatter.has_handout_symbols else tr("loss (mean)")


def _axis_end(epochs_begun: int, planned_epochs: int) -> float:
    """Return the last epoch on the axis: a round number, so that it seldom moves in training."""
    needed = max(epochs_begun, 5)
    power = 10 ** math.floor(math.log10(needed))
    round_end: int = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= needed)
    # A run that is trained on after its planned epochs gets as many again.
    planned_epochs = max(planned_epochs, 1)
    planned_end = max(math.ceil(epochs_begun / planned_epochs), 1) * planned_epochs
    return min(round_end, planned_end)
