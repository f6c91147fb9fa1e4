"""A bar chart of permutation importance: how much worse the network does with an input shuffled."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.columns import textbook_name
from neurosim.lab.evaluation.metrics import SHUFFLES, importances
from neurosim.language import show, tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme

# How many multiplications to spend on one chart, and the limits on the examples that it scores.
_FLOPS_BUDGET = 2e9
_LEAST_EXAMPLES = 30
_MOST_EXAMPLES = 2000


class ImportanceView(View):
    """Shows a bar for each input, the most important first. It is empty while training races."""

    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = SetChoice(
            session,
            changed=self.refresh,
            can_show=lambda target: target.is_class or len(target.columns) == 1,
        )
        self.bars = _ImportanceBars()
        self.picture = self.bars
        self.caption = factory.label(style="faint")
        top = factory.row(self.scope, None)
        layout = factory.column(top, self.caption, self.bars, margin=8, spacing=2)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        if self.session.playback.is_playing_fast:
            self.bars.clear()
            self.caption.setText(tr("It is measured when training pauses."))
            return
        snapshot = self.session.snapshot
        predictions = self.scope.outcomes(self._affordable_examples())
        by_column = importances(
            snapshot.compiled, snapshot.weights, predictions, self.scope.target_index
        )
        count = len(predictions.rows)
        if self.scope.target.is_class:
            # An accuracy is shown in percentage points.
            scale = 100
            digits = 1
            caption = tr(
                "Points of accuracy lost when that input is shuffled among {n} examples.", n=count
            )
        else:
            scale = 1
            digits = _decimals_for(by_column.values())
            caption = tr(
                "Typical error gained when that input is shuffled among {n} examples.", n=count
            )
        names = self.session.project.data.columns
        entries = [
            (textbook_name(names[column]), value * scale) for column, value in by_column.items()
        ]
        self.bars.present(sorted(entries, key=lambda entry: -entry[1]), digits)
        self.caption.setText(caption)

    def _affordable_examples(self) -> int:
        """Return how many examples there is time to predict again for every shuffle."""
        data = self.session.project.data
        # Preparing an example costs about 50 multiplications for each column.
        prediction_flops = self.session.snapshot.architecture.flops + 50 * len(data.columns)
        flops_per_example = SHUFFLES * len(data.inputs) * prediction_flops
        return min(max(int(_FLOPS_BUDGET / flops_per_example), _LEAST_EXAMPLES), _MOST_EXAMPLES)


class _ImportanceBars(QWidget):
    """Horizontal bars, each between its name and its value. Those that do not fit are left out."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, float]] = []
        self.digits = 1

    def present(self, entries: list[tuple[str, float]], digits: int) -> None:
        """Show these names and values from the top down, with so many decimals."""
        self.entries = entries
        self.digits = digits
        spoken = "; ".join(f"{name} {show(value, digits)}" for name, value in entries)
        self.setAccessibleDescription(spoken)
        self.update()

    def clear(self) -> None:
        self.entries = []
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        even_height = self.height() / max(len(self.entries), 1)
        row_height = min(max(even_height, theme.px(17)), theme.px(34))
        shown = self.entries[: int(self.height() / row_height)]
        texts = [show(round(value, self.digits), self.digits, self.digits) for _, value in shown]
        largest = max([0, *(value for _, value in self.entries)])
        centred = Qt.AlignmentFlag.AlignVCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12.5))
            metrics = painter.fontMetrics()
            widest_name = max((metrics.horizontalAdvance(name) for name, _ in shown), default=0)
            widest_text = max(map(metrics.horizontalAdvance, texts), default=0)
            names_width = min(widest_name + 2, self.width() / 2)
            longest_bar = self.width() - names_width - widest_text - 16

            for row, ((name, value), text) in enumerate(zip(shown, texts, strict=True)):
                line = QRectF(0, row * row_height, self.width(), row_height)
                length = longest_bar * max(value, 0) / (largest or 1)
                bar = QRectF(names_width + 8, line.top() + row_height / 5, length, 0.6 * row_height)
                painter.fillRect(bar, theme.colour(theme.colours.accent))
                painter.setPen(theme.colour(theme.colours.ink))
                elided = metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(names_width))
                painter.drawText(line, centred, elided)
                painter.drawText(line.adjusted(bar.right() + 5, 0, 0, 0), centred, text)


def _decimals_for(values: Iterable[float]) -> int:
    """Return how many decimals show three figures of the largest value. It is at least 1."""
    largest = max([*map(abs, values), 0])
    if not 0 < largest < 10:
        return 1
    return min(2 - math.floor(math.log10(largest)), 12)
