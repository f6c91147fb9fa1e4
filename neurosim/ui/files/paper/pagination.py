"""Breaking a sheet into pages, each with its margins, its footer and its number.

Every printed document passes through here. Lengths are in pixels: see `PIXELS_PER_POINT`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QPainter

from neurosim.export.paper import page
from neurosim.export.paper.long_table import LongTable
from neurosim.export.paper.sheet import Sheet
from neurosim.export.paper.text_fitting import fit_text, printable
from neurosim.ui.files.paper.boxes import LayoutBox, boxes_of
from neurosim.ui.files.paper.table_painting import table_box
from neurosim.ui.files.paper.text_style import PIXELS_PER_POINT, paper_font

_MARGIN = page.MARGIN * PIXELS_PER_POINT
_VERTICAL_GAP = 4 * PIXELS_PER_POINT
_HORIZONTAL_GAP = 12 * PIXELS_PER_POINT
# On a page that is this full, a part that would be split starts the next page instead.
_FULL_ENOUGH = 0.66
# These two are in points.
_FOOTER_FONT_SIZE = 8
_FOOTER_WIDTH = page.TEXT_WIDTH - 60


@dataclass
class PrintedPage:
    """One page, with each of its boxes at the place of its top left corner."""

    size: QSizeF
    footer: str
    # This reads like "2 / 5".
    number: str = ""
    boxes: list[tuple[QPointF, LayoutBox]] = field(default_factory=list)

    def paint(self, painter: QPainter) -> None:
        for position, box in self.boxes:
            painter.save()
            painter.translate(position)
            box.paint(painter)
            painter.restore()
        top = self.size.height() - _MARGIN + 8 * PIXELS_PER_POINT
        foot = QRectF(_MARGIN, top, self.size.width() - 2 * _MARGIN, 14 * PIXELS_PER_POINT)
        footer, font_size = fit_text(printable(self.footer), _FOOTER_FONT_SIZE, _FOOTER_WIDTH)
        painter.setPen(page.GREY)
        painter.setFont(paper_font(font_size))
        painter.drawText(foot, Qt.AlignmentFlag.AlignLeft, footer)
        painter.setFont(paper_font(_FOOTER_FONT_SIZE))
        painter.drawText(foot, Qt.AlignmentFlag.AlignRight, self.number)


def page_size(sheet: Sheet) -> QSizeF:
    upright = QSizeF(page.PAGE_WIDTH, page.PAGE_HEIGHT) * PIXELS_PER_POINT
    return upright.transposed() if sheet.is_landscape else upright


def paginate(sheet: Sheet) -> list[PrintedPage]:
    """Lay a sheet out, and return its pages ready to paint."""
    pages = _Paginator(sheet).pages()
    for number, printed_page in enumerate(pages, 1):
        printed_page.number = f"{number} / {len(pages)}"
    return pages


class _Strip(NamedTuple):
    """What takes the page's whole width: one block, several small ones, or a long table."""

    content: Sequence[LayoutBox] | LongTable
    keeps_with_next: bool = False
    starts_part: bool = False
    starts_question: bool = False

    @property
    def height(self) -> float:
        """The height that must fit on one page, which for a long table is only its start."""
        if isinstance(self.content, LongTable):
            return self.content.starting_height * PIXELS_PER_POINT
        return max(box.size.height() for box in self.content)


def _strips(sheet: Sheet, text_area: QSizeF) -> Iterator[_Strip]:
    """Yield a sheet's strips, with as many small blocks side by side as there is room for."""
    small_boxes: list[LayoutBox] = []
    for block in sheet.blocks:
        if small_boxes and (isinstance(block, LongTable) or not block.is_small):
            yield _Strip(small_boxes)
            small_boxes = []
        if isinstance(block, LongTable):
            yield _Strip(block)
            continue
        for box in boxes_of(block, sheet.font_size, text_area):
            if not block.is_small:
                yield _Strip([box], block.keeps_with_next, block.starts_part, block.starts_question)
                continue
            left = sum(earlier.size.width() + _HORIZONTAL_GAP for earlier in small_boxes)
            if small_boxes and left + box.size.width() > text_area.width():
                yield _Strip(small_boxes)
                small_boxes = []
            small_boxes.append(box)
    if small_boxes:
        yield _Strip(small_boxes)


def _may_break_between(last: _Strip, following: _Strip) -> bool:
    return not last.keeps_with_next


def _part_ends_between(last: _Strip, following: _Strip) -> bool:
    return following.starts_part


def _question_ends_between(last: _Strip, following: _Strip) -> bool:
    return following.starts_part or following.starts_question


class _Paginator:
    """Places a sheet's strips from the top down, and starts a page when the next will not fit."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._text_area = page_size(sheet) - QSizeF(2 * _MARGIN, 2 * _MARGIN)
        self._strips = list(_strips(sheet, self._text_area))
        self._pages: list[PrintedPage] = []
        # The height of the last page's text area that is taken.
        self._used = 0.0

    def pages(self) -> list[PrintedPage]:
        self._start_page()
        for index, strip in enumerate(self._strips):
            if self._used and self._used + self._height_needed(index) > self._text_area.height():
                self._start_page()
            if isinstance(strip.content, LongTable):
                self._place_table(strip.content)
            else:
                self._place(strip.content)
        return self._pages

    def _start_page(self) -> None:
        self._pages.append(PrintedPage(page_size(self._sheet), self._sheet.footer))
        self._used = 0

    def _place(self, boxes: Sequence[LayoutBox]) -> None:
        left = 0.0
        for box in boxes:
            self._pages[-1].boxes.append((QPointF(_MARGIN + left, _MARGIN + self._used), box))
            left += box.size.width() + _HORIZONTAL_GAP
        self._used += max(box.size.height() for box in boxes) + _VERTICAL_GAP

    def _place_table(self, table: LongTable) -> None:
        page_room = self._text_area.height() / PIXELS_PER_POINT
        room = page_room - self._used / PIXELS_PER_POINT
        for index, part in enumerate(table.fitted_to(room).split(room, page_room)):
            if index > 0:
                self._start_page()
            self._place([table_box(part, self._text_area.width())])

    def _height_needed(self, index: int) -> float:
        """Return the height of a strip and of those that should be on the same page as it."""
        strip = self._strips[index]
        heights = [strip.height, self._height_from(index, _may_break_between)]
        if strip.starts_part and self._keeps_part_whole(index):
            heights.append(self._height_from(index, _part_ends_between))
        if strip.starts_question:
            heights.append(self._height_from(index, _question_ends_between))
        # What is taller than any page must be split anyway, so it may as well start here.
        fitting = [height for height in heights if height <= self._text_area.height()]
        return max(fitting, default=strip.height)

    def _keeps_part_whole(self, index: int) -> bool:
        if self._used > self._text_area.height() * _FULL_ENOUGH:
            return True
        # The first exercise never leaves the title alone on its page.
        is_first_part = not any(strip.starts_part for strip in self._strips[:index])
        return self._sheet.keeps_parts_whole and not is_first_part

    def _height_from(self, index: int, ends_between: Callable[[_Strip, _Strip], bool]) -> float:
        """Return the height of the strips from one up to the first gap where the test is true."""
        height = self._strips[index].height
        for last, following in pairwise(self._strips[index:]):
            if ends_between(last, following):
                break
            height += _VERTICAL_GAP + following.height
        return height
