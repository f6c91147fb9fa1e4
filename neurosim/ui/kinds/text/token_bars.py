"""The likeliest next tokens, each on a bar. A click, or Enter, takes one."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.language import show_percent, tr
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard_pointer import CLICKS

_LINE, COUNT = 19, 5
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_RIGHT = _MIDDLE | Qt.AlignmentFlag.AlignRight


def _percent(share: float) -> str:
    return f"< {show_percent(share)}" if 0 < share < 0.0005 else show_percent(share)


class Bars(QWidget, theme.Scaled):
    # With the bar's place, from the top.
    taken = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        # Each token with its chance of being picked; and its probability before the temperature.
        self.bars: list[tuple[str, float]] = []
        self._outputs: Sequence[float] = ()
        self.message, self._cursor = "", 0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(tr("The next token's probabilities"))
        self.rescale()

    def rescale(self) -> None:
        self.setFixedHeight(theme.px(_LINE) * COUNT)

    def present(
        self, bars: list[tuple[str, float]], message: str = "", outputs: Sequence[float] = ()
    ) -> None:
        self.bars, self.message, self._outputs = bars, message, outputs
        self.setAccessibleDescription(
            message or ", ".join(f"{k} {show_percent(p)}" for k, p in bars)
        )
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if 0 <= (place := int(event.position().y() // theme.px(_LINE))) < len(self.bars):
            self.taken.emit(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if way := {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}.get(Qt.Key(event.key())):
            self._cursor = (self._cursor + way) % max(len(self.bars), 1)
            self.update()
        elif event.key() in CLICKS and self._cursor < len(self.bars):
            self.taken.emit(self._cursor)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, tall = theme.colours, theme.px(_LINE)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(13))
            painter.setPen(theme.colour(colours.negative))
            painter.drawText(QRectF(self.rect()), Qt.TextFlag.TextWordWrap | _MIDDLE, self.message)
            metrics = painter.fontMetrics()
            names = min(
                max([0, *(metrics.horizontalAdvance(k) for k, _ in self.bars)]) + theme.px(12),
                self.width() * 0.4,
            )
            before = metrics.horizontalAdvance(" < 0.1% →")
            after = metrics.horizontalAdvance(" < 0.1%")
            for place, (name, share) in enumerate(self.bars):
                box = QRectF(3, place * tall, self.width() - 6, tall)
                bar = box.adjusted(names, tall * 0.22, -before - after, -tall * 0.22)
                painter.setPen(Qt.PenStyle.NoPen)
                for fill, part in ((colours.tint, 1), (colours.accent, share)):
                    painter.setBrush(theme.colour(fill))
                    painter.drawRoundedRect(bar.adjusted(0, 0, (part - 1) * bar.width(), 0), 3, 3)
                painter.setPen(theme.colour(colours.ink))
                painter.drawText(
                    box,
                    _MIDDLE,
                    metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(names)),
                )
                painter.drawText(box, _RIGHT, _percent(share))
                painter.setPen(theme.colour(colours.faint))
                output = f"{_percent(self._outputs[place])} →"
                painter.drawText(box.adjusted(0, 0, -after, 0), _RIGHT, output)
                if self.hasFocus() and place == self._cursor:
                    painter.setPen(theme.pen(colours.accent, 1.5))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(box.adjusted(-2, 1, 2, -1), 3, 3)
