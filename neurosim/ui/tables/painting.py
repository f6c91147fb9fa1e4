"""Paints a table's cells and headings."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QPainter

from neurosim.ui.tables.column_layout import CAPTION_SIZE, CELL_SIZE, ColumnLayout
from neurosim.ui.tables.source import CellContent
from neurosim.ui.widgets import theme

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
# Reading an enum's value is slow, and nearly every cell needs this one.
_RIGHT_FLAGS = RIGHT.value


def row_height(has_captions: bool) -> int:
    if theme.presenting:
        return theme.px(27 if has_captions else 20)
    return theme.px(32 if has_captions else 25)


def paint_cell(
    painter: QPainter,
    box: QRect,
    cell: CellContent,
    layout: ColumnLayout,
    has_captions: bool,
    is_left: bool,
) -> None:
    """Paint a cell's fill, its caption and its text. This alters `box`."""
    if cell.fill:
        painter.fillRect(box, cell.fill)
    box.adjust(theme.px(8) if is_left else 0, 0, -theme.px(4), 0)
    if has_captions:
        caption_size = CAPTION_SIZE * layout.title_size
        caption_height = theme.px(caption_size + 4)
        caption_box = QRect(box.x(), box.y() + 1, box.width(), caption_height)
        _write(painter, caption_box, cell.caption, caption_size, theme.colours.faint)
        box.adjust(0, caption_height - theme.px(3), 0, 0)
    ink = cell.ink or theme.colours.ink
    _write(painter, box, cell.text, CELL_SIZE * layout.size, ink, bold=cell.bold, is_left=is_left)


def paint_heading(
    painter: QPainter, box: QRect, heading: tuple[str, str], layout: ColumnLayout
) -> None:
    """Paint a band across the table, with a bold title and then a faint detail."""
    colours = theme.colours
    title, detail = heading
    left = theme.px(8)
    painter.fillRect(box, theme.colour(colours.shade))
    for text, ink, bold in ((title, colours.ink, True), (detail, colours.faint, False)):
        painter.setFont(theme.font(CELL_SIZE * layout.size, bold))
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
    if not text:
        return
    painter.setFont(theme.font(size, bold))
    painter.setPen(theme.colour(ink))
    # Measuring a text is slow, so it is done only if the text might be too long.
    if len(text) * theme.px(0.64 * size) > box.width():
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width())
    painter.drawText(box, LEFT.value if is_left else _RIGHT_FLAGS, text)
