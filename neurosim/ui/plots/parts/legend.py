"""The marks that tell classes and curves apart, and the legend that names them."""

from collections.abc import Sequence
from typing import NamedTuple

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from neurosim.ui.widgets import theme

SYMBOLS = ("s", "o", "t1", "d", "star", "t", "p", "h", "+", "x")


def symbol_of(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


class LegendEntry(NamedTuple):
    """An entry of the legend. `mark` is a symbol, "line", "dashed" or nothing."""

    text: str
    colour: str = ""
    mark: str = ""
    hollow: bool = False


def draw_mark(painter: QPainter, place: QPointF, size: float, key: LegendEntry) -> None:
    painter.setPen(theme.pen(key.colour))
    painter.setBrush(theme.colour(theme.colours.card if key.hollow else key.colour))
    painter.drawPath(QTransform(size, 0, 0, size, place.x(), place.y()).map(Symbols[key.mark]))


def _font() -> QFont:
    return theme.font(10 if theme.presenting else 12)


class Legend(QWidget, theme.Scaled):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        self._places: list[QPointF] = []

    def present(self, keys: Sequence[LegendEntry]) -> None:
        if keys != self.entries:
            self.entries = keys
            self._lay_out()

    def rescale(self) -> None:
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, height = theme.px(10), theme.px(17)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(_font())
            for key, place in zip(self.entries, self._places, strict=True):
                middle = place + QPointF(theme.px(8), height / 2)
                if key.mark in Symbols:
                    draw_mark(painter, middle, size, key)
                elif key.mark:
                    painter.setPen(theme.pen(key.colour, 2, key.mark == "dashed"))
                    painter.drawLine(
                        middle - QPointF(theme.px(8), 0), middle + QPointF(theme.px(8), 0)
                    )
                left = place.x() + theme.px(20) * bool(key.mark)
                text = painter.fontMetrics().elidedText(
                    key.text, Qt.TextElideMode.ElideRight, round(self.width() - left)
                )
                painter.setPen(theme.colour(theme.colours.ink if key.mark else theme.colours.faint))
                painter.drawText(
                    QRectF(left, place.y(), self.width(), height),
                    Qt.AlignmentFlag.AlignVCenter,
                    text,
                )

    def _lay_out(self) -> None:
        measure, height = QFontMetrics(_font()).horizontalAdvance, theme.px(17)
        x, y, self._places = 10, 0, []
        for key in self.entries:
            width = measure(key.text) + theme.px(20) * bool(key.mark)
            if x > 10 and x + width + 3 > self.width():
                x, y = 10, y + height
            self._places.append(QPointF(x, y))
            x += width + theme.px(10)
        self.setFixedHeight(y + height + 3 if self.entries else 0)
        self.update()
