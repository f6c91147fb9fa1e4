"""The likeliest next tokens, each on a bar. A click, or Enter, takes one."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.language import show_percent, tr
from neurosim.ui.data.share_bars import paint_share_bar, share_text
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard.pointer import CLICK_KEYS

BAR_COUNT = 5
_ROW_HEIGHT = 19
_MIDDLE = Qt.AlignmentFlag.AlignVCenter
_RIGHT = _MIDDLE | Qt.AlignmentFlag.AlignRight
_ARROW_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class TokenBars(QWidget, theme.Scaled):
    """Shows each token with the network's probability, and then its chance at the temperature."""

    # A token was chosen. The number is its bar's index, from the top.
    taken = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        # Each token's name, with its chance of being picked.
        self.bars: list[tuple[str, float]] = []
        # Each token's probability before the temperature is applied.
        self._outputs: Sequence[float] = ()
        self._error = ""
        # The bar that the arrow keys have reached.
        self._cursor = 0
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(tr("The next token's probabilities"))
        self.rescale()

    def rescale(self) -> None:
        self.setFixedHeight(theme.px(_ROW_HEIGHT) * BAR_COUNT)

    def present(
        self, bars: list[tuple[str, float]], error: str = "", outputs: Sequence[float] = ()
    ) -> None:
        """Show these bars, or an error that says why there are none."""
        self.bars = bars
        self._error = error
        self._outputs = outputs
        spoken = ", ".join(f"{name} {show_percent(share)}" for name, share in bars)
        self.setAccessibleDescription(error or spoken)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        index = int(event.position().y() // theme.px(_ROW_HEIGHT))
        if 0 <= index < len(self.bars):
            self.taken.emit(index)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := _ARROW_STEPS.get(Qt.Key(event.key())):
            self._cursor = (self._cursor + step) % max(len(self.bars), 1)
            self.update()
        elif event.key() in CLICK_KEYS and self._cursor < len(self.bars):
            self.taken.emit(self._cursor)
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(13))
            painter.setPen(theme.colour(theme.colours.negative))
            painter.drawText(QRectF(self.rect()), Qt.TextFlag.TextWordWrap | _MIDDLE, self._error)
            measure = painter.fontMetrics().horizontalAdvance
            widest_name = max((measure(name) for name, _ in self.bars), default=0)
            name_width = min(widest_name + theme.px(12), self.width() * 0.4)
            for index in range(len(self.bars)):
                self._paint_row(painter, index, name_width)

    def _paint_row(self, painter: QPainter, index: int, name_width: float) -> None:
        colours = theme.colours
        metrics = painter.fontMetrics()
        name, share = self.bars[index]
        height = theme.px(_ROW_HEIGHT)
        output_width = metrics.horizontalAdvance(" < 0.1% →")
        share_width = metrics.horizontalAdvance(" < 0.1%")
        box = QRectF(3, index * height, self.width() - 6, height)
        track = box.adjusted(name_width, height * 0.22, -output_width - share_width, -height * 0.22)
        paint_share_bar(painter, track, share, colours.accent)

        painter.setPen(theme.colour(colours.ink))
        name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, round(name_width))
        painter.drawText(box, _MIDDLE, name)
        painter.drawText(box, _RIGHT, share_text(share))
        painter.setPen(theme.colour(colours.faint))
        output = f"{share_text(self._outputs[index])} →"
        painter.drawText(box.adjusted(0, 0, -share_width, 0), _RIGHT, output)

        if self.hasFocus() and index == self._cursor:
            painter.setPen(theme.pen(colours.accent, 1.5))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(box.adjusted(-2, 1, 2, -1), 3, 3)
