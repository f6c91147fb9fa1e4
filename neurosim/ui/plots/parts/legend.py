"""The legend of a plot, and the symbols that tell classes and curves apart without colour."""

from collections.abc import Sequence
from typing import NamedTuple

from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from neurosim.ui.widgets import theme

# pyqtgraph's names for a square, a circle, a triangle, a diamond, a star, and so on.
_SYMBOLS = ("s", "o", "t1", "d", "star", "t", "p", "h", "+", "x")
# These are in pixels.
_LINE_HEIGHT = 17
_MARK_WIDTH = 20
_LEFT_MARGIN = 10


class LegendEntry(NamedTuple):
    """A text in a legend, after a sample of the symbol or line that it names."""

    text: str
    colour: str = ""
    # One of pyqtgraph's symbols, or "line", or "dashed". An entry with no mark is a faint note.
    mark: str = ""
    hollow: bool = False


class Legend(QWidget, theme.Scaled):
    """A row of entries that wraps as text does. It sets its own height to fit them."""

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[LegendEntry] = ()
        # The top left corner of each entry.
        self._corners: list[QPointF] = []

    def present(self, entries: Sequence[LegendEntry]) -> None:
        """Show these entries in place of the old ones."""
        if entries != self.entries:
            self.entries = entries
            self._lay_out()

    def rescale(self) -> None:
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(_font())
            for entry, corner in zip(self.entries, self._corners, strict=True):
                self._paint_entry(painter, entry, corner)

    def _paint_entry(self, painter: QPainter, entry: LegendEntry, corner: QPointF) -> None:
        height = theme.px(_LINE_HEIGHT)
        mark_centre = corner + QPointF(theme.px(8), height / 2)
        if entry.mark in Symbols:
            draw_symbol(painter, mark_centre, theme.px(10), entry)
        elif entry.mark:
            half_line = QPointF(theme.px(8), 0)
            painter.setPen(theme.pen(entry.colour, 2, dashed=entry.mark == "dashed"))
            painter.drawLine(mark_centre - half_line, mark_centre + half_line)

        left = corner.x() + _mark_width(entry)
        text = painter.fontMetrics().elidedText(
            entry.text, Qt.TextElideMode.ElideRight, round(self.width() - left)
        )
        painter.setPen(theme.colour(theme.colours.ink if entry.mark else theme.colours.faint))
        box = QRectF(left, corner.y(), self.width(), height)
        painter.drawText(box, Qt.AlignmentFlag.AlignVCenter, text)

    def _lay_out(self) -> None:
        metrics = QFontMetrics(_font())
        line_height = theme.px(_LINE_HEIGHT)
        self._corners = []
        x = _LEFT_MARGIN
        y = 0
        for entry in self.entries:
            width = metrics.horizontalAdvance(entry.text) + _mark_width(entry)
            if x > _LEFT_MARGIN and x + width + 3 > self.width():
                x = _LEFT_MARGIN
                y += line_height
            self._corners.append(QPointF(x, y))
            x += width + theme.px(10)
        self.setFixedHeight(y + line_height + 3 if self.entries else 0)
        self.update()


def symbol_of(index: int) -> str:
    """Return the symbol for the class or curve with this number. They repeat after ten."""
    return _SYMBOLS[index % len(_SYMBOLS)]


def draw_symbol(painter: QPainter, centre: QPointF, size: float, entry: LegendEntry) -> None:
    """Paint an entry's symbol in its colour, `size` pixels wide."""
    painter.setPen(theme.pen(entry.colour))
    painter.setBrush(theme.colour(theme.colours.card if entry.hollow else entry.colour))
    painter.drawPath(QTransform(size, 0, 0, size, centre.x(), centre.y()).map(Symbols[entry.mark]))


def _mark_width(entry: LegendEntry) -> int:
    return theme.px(_MARK_WIDTH) if entry.mark else 0


def _font() -> QFont:
    return theme.font(10 if theme.presenting else 12)
