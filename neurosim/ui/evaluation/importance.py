"""Which inputs matter: how much worse the network does when each is shuffled."""

import math

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.columns import pretty
from neurosim.lab.evaluation.metrics import SHUFFLES, importances
from neurosim.language import show, tr
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme

# Multiplications to spend on one picture, and the examples to judge at the most and the least.
_BUDGET, _MOST_ROWS, _LEAST_ROWS = 2e9, 2000, 30
_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class _Bars(QWidget):
    """The largest first, as far as there is room."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, float]] = []
        self.digits = 1

    def paintEvent(self, event: QPaintEvent) -> None:
        tall = min(max(self.height() / max(len(self.entries), 1), theme.px(17)), theme.px(34))
        shown, largest = (
            self.entries[: int(self.height() / tall)],
            max([0, *dict(self.entries).values()]),
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12.5))
            metrics = painter.fontMetrics()
            texts = [
                show(round(value, self.digits), self.digits, self.digits) for _, value in shown
            ]
            names = min(
                max([0, *(metrics.horizontalAdvance(k) for k, _ in shown)]) + 2, self.width() / 2
            )
            room = self.width() - names - max([0, *map(metrics.horizontalAdvance, texts)]) - 16
            for row, ((name, value), text) in enumerate(zip(shown, texts, strict=True)):
                line = QRectF(0, row * tall, self.width(), tall)
                bar = QRectF(
                    names + 8,
                    line.top() + tall / 5,
                    room * max(value, 0) / (largest or 1),
                    0.6 * tall,
                )
                painter.fillRect(bar, theme.colour(theme.colours.accent))
                painter.setPen(theme.colour(theme.colours.ink))
                painter.drawText(
                    line,
                    _MIDDLE,
                    metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(names)),
                )
                painter.drawText(line.adjusted(bar.right() + 5, 0, 0, 0), _MIDDLE, text)


class ImportanceView(View):
    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = SetChoice(session, self.refresh, lambda k: k.levels or len(k.columns) == 1)
        self.picture = self.bars = _Bars()
        self.about = factory.label(style="faint")
        layout = factory.column(
            factory.row(self.scope, None), self.about, self.bars, margin=8, spacing=2
        )
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def refresh(self) -> None:
        snapshot, data = self.session.snapshot, self.session.project.data
        if self.session.playback.racing:
            self.bars.entries = []
            self.about.setText(tr("It is measured when training pauses."))
            self.bars.update()
            return
        work = SHUFFLES * len(data.inputs) * (snapshot.architecture.flops + 50 * len(data.columns))
        found = self.scope.outcomes(min(max(int(_BUDGET / work), _LEAST_ROWS), _MOST_ROWS))
        harms = importances(snapshot.compiled, snapshot.weights, found, self.scope.target_index)
        is_class = bool(self.scope.target.levels)
        entries = (
            (pretty(data.columns[k]), harm * (100 if is_class else 1)) for k, harm in harms.items()
        )
        self.bars.entries = sorted(entries, key=lambda entry: -entry[1])
        # Three figures of the largest.
        largest = max([*map(abs, harms.values()), 0])
        is_plain = is_class or not 0 < largest < 10
        self.bars.digits = 1 if is_plain else min(2 - math.floor(math.log10(largest)), 12)
        self.bars.setAccessibleDescription(
            "; ".join(f"{k} {show(v, self.bars.digits)}" for k, v in self.bars.entries)
        )
        self.bars.update()
        self.about.setText(
            tr(
                "Points of accuracy lost when that input is shuffled among {n} examples.",
                n=len(found.rows),
            )
            if is_class
            else tr(
                "Typical error gained when that input is shuffled among {n} examples.",
                n=len(found.rows),
            )
        )
