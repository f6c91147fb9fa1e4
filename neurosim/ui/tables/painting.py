"""A table's cells and headings, painted."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from neurosim.ui.tables.source import CellContent
from neurosim.ui.tables.widths import CAPTION_SIZE, CELL_SIZE, Fit
from neurosim.ui.widgets import theme

RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_RIGHT_FLAGS = RIGHT.value
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def row_height(has_captions: bool) -> int:
    if theme.presenting:
        return theme.px(27 if has_captions else 20)
    return theme.px(32 if has_captions else 25)


def paint_cell(
    painter: QPainter, box: QRect, look: CellContent, fit: Fit, has_captions: bool, is_left: bool
) -> None:
    if look.fill:
        painter.fillRect(box, look.fill)
    box.adjust(theme.px(8) * is_left, 0, -theme.px(4), 0)
    if has_captions:
        above = theme.px(CAPTION_SIZE * fit.title_size + 4)
        caption = QRect(box.x(), box.y() + 1, box.width(), above)
        _write(painter, caption, look.caption, CAPTION_SIZE * fit.title_size, theme.colours.faint)
        box.adjust(0, above - theme.px(3), 0, 0)
    ink = look.ink or theme.colours.ink
    _write(painter, box, look.text, CELL_SIZE * fit.size, ink, look.bold, is_left)


def paint_heading(painter: QPainter, box: QRect, heading: tuple[str, str], fit: Fit) -> None:
    colours, left = theme.colours, theme.px(8)
    painter.fillRect(box, theme.colour(colours.shade))
    for text, ink in zip(heading, (colours.ink, colours.faint), strict=True):
        painter.setFont(theme.font(CELL_SIZE * fit.size, ink == colours.ink))
        painter.setPen(theme.colour(ink))
        painter.drawText(box.adjusted(left, 0, 0, 0), LEFT, text)
        left += painter.fontMetrics().horizontalAdvance(text + "   ")


def _write(
    painter: QPainter,
    box: QRect,
    text: str,
    size: float,
    ink: str,
    bold: bool = False,
    is_left: bool = False,
) -> None:
    if text:
        painter.setFont(theme.font(size, bold))
        painter.setPen(theme.colour(ink))
        if len(text) * theme.px(0.64 * size) > box.width():
            text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, LEFT.value if is_left else _RIGHT_FLAGS, text)
