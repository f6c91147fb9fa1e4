"""Painting one page of a long table."""

from itertools import accumulate, pairwise

from PySide6.QtCore import QLineF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from neurosim.export.paper.long_table import (
    CELL_PADDING,
    HEADER_HEIGHT,
    CellRow,
    HeadingRow,
    LongTable,
)
from neurosim.export.paper.page import BLACK, GREY, LIGHT_GREY, PALE_GREY
from neurosim.export.paper.text_fitting import fit_text, printable, text_width
from neurosim.ui.files.paper.boxes import LayoutBox
from neurosim.ui.files.paper.text_style import PIXELS_PER_POINT, paper_font

_ONE_LINE = int(Qt.TextFlag.TextSingleLine | Qt.TextFlag.TextDontClip)
_ON_THE_LEFT = int(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter) | _ONE_LINE
_ON_THE_RIGHT = int(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter) | _ONE_LINE
_TITLE_LINE_HEIGHT = 11


def table_box(table: LongTable, width: float) -> LayoutBox:
    """Return the box of a table that fits on one page. The width is in pixels."""

    def paint(painter: QPainter) -> None:
        _LongTablePainter(table, width / PIXELS_PER_POINT, painter).paint()

    return LayoutBox(QSizeF(width, table.height * PIXELS_PER_POINT), paint)


class _LongTablePainter:
    """Paints a table's rows from the top down, and then all its lines. Lengths are in points."""

    def __init__(self, table: LongTable, width: float, painter: QPainter) -> None:
        self._table = table
        self._width = width
        self._painter = painter
        widths = [column.width for column in table.columns]
        self._edges = [edge * width / sum(widths) for edge in accumulate(widths, initial=0)]
        self._cell_spans = list(pairwise(self._edges))
        # The size and the boldness of the font that the painter has now.
        self._font: tuple[float, bool] | None = None
        self._lines_by_colour: dict[str, list[QLineF]] = {LIGHT_GREY: [], GREY: []}

    def paint(self) -> None:
        self._painter.setPen(QColor(BLACK))
        self._paint_titles()
        top: float = HEADER_HEIGHT
        for row in self._table.rows:
            bottom = top + self._table.height_of(row)
            if isinstance(row, HeadingRow):
                self._paint_heading(row, top, bottom)
            else:
                self._paint_cells(row, top, bottom)
            top = bottom
        for colour, lines in self._lines_by_colour.items():
            self._draw_lines(lines, colour, 0.4)
        under_titles = HEADER_HEIGHT - 0.5
        self._draw_lines([_line(0, under_titles, self._width, under_titles)], BLACK, 1)

    def _paint_titles(self) -> None:
        top = 1.5
        upper_titles = [column.upper_title for column in self._table.columns]
        lower_titles = [column.lower_title for column in self._table.columns]
        for titles in (upper_titles, lower_titles):
            bottom = top + _TITLE_LINE_HEIGHT
            for title, (left, right) in zip(titles, self._cell_spans, strict=True):
                self._write(title, left, top, right - CELL_PADDING, bottom, bold=True)
            top = bottom

    def _paint_heading(self, row: HeadingRow, top: float, bottom: float) -> None:
        self._shade(0, top, self._width, bottom)
        right = self._width - CELL_PADDING
        self._write(row.title, CELL_PADDING, top, right, bottom, bold=True, flags=_ON_THE_LEFT)
        after_title = text_width(row.title, self._table.font_size) + 5 * CELL_PADDING
        self._write(row.note, after_title, top, right, bottom)

    def _paint_cells(self, row: CellRow, top: float, bottom: float) -> None:
        for column in row.shaded_columns:
            left, right = self._cell_spans[column]
            self._shade(left, top, right, bottom)
        for text, (left, right) in zip(row.texts, self._cell_spans, strict=True):
            self._write(text, left + CELL_PADDING / 2, top, right - CELL_PADDING, bottom)
        lines = self._lines_by_colour[GREY if row.is_to_fill_in else LIGHT_GREY]
        lines.append(_line(0, bottom, self._width, bottom))
        lines.extend(_line(x, top, x, bottom) for x in self._edges)

    def _write(
        self,
        text: str,
        left: float,
        top: float,
        right: float,
        bottom: float,
        bold: bool = False,
        flags: int = _ON_THE_RIGHT,
    ) -> None:
        if not text:
            return
        text, size = fit_text(text, self._table.font_size, right - left, bold)
        if self._font != (size, bold):
            self._font = size, bold
            self._painter.setFont(paper_font(size, bold))
        self._painter.drawText(_rectangle(left, top, right, bottom), flags, printable(text))

    def _shade(self, left: float, top: float, right: float, bottom: float) -> None:
        self._painter.fillRect(_rectangle(left, top, right, bottom), QColor(PALE_GREY))

    def _draw_lines(self, lines: list[QLineF], colour: str, thickness: float) -> None:
        pen = QPen(QColor(colour), thickness * PIXELS_PER_POINT)
        pen.setCapStyle(Qt.PenCapStyle.FlatCap)
        self._painter.setPen(pen)
        self._painter.drawLines(lines)


def _line(x1: float, y1: float, x2: float, y2: float) -> QLineF:
    """Return a line in pixels, from its ends in points."""
    scale = PIXELS_PER_POINT
    return QLineF(x1 * scale, y1 * scale, x2 * scale, y2 * scale)


def _rectangle(left: float, top: float, right: float, bottom: float) -> QRectF:
    """Return a rectangle in pixels, from its edges in points."""
    scale = PIXELS_PER_POINT
    return QRectF(left * scale, top * scale, (right - left) * scale, (bottom - top) * scale)
