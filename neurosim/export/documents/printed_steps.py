"""The step table on paper: how wide its columns are, and how a wide one is printed in parts."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from neurosim.export.number_tables import starting_grids
from neurosim.export.paper import blocks
from neurosim.export.paper.blocks import Block
from neurosim.export.paper.long_table import (
    CELL_PADDING,
    CellRow,
    HeadingRow,
    LongTable,
    LongTableColumn,
    LongTableRow,
)
from neurosim.export.paper.page import LANDSCAPE_TEXT_WIDTH, TEXT_WIDTH
from neurosim.export.paper.sheet import Sheet
from neurosim.export.paper.text_fitting import text_width
from neurosim.export.progress import Progress
from neurosim.export.step_listing import StepListing
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import tr
from neurosim.teaching.step_table import StepColumn, StepRow

MOST_PRINTED_ROWS = 50_000

# These are in points.
_TEXT_FONT_SIZE = 9
_TABLE_FONT_SIZE = 8
_ROW_HEIGHT = 13.5
# A table is squeezed by this factor at most. A wider one is printed in parts.
_MOST_SQUEEZE = 1.5
# Every part starts with these columns: the step, the example's inputs and the unit.
_SHARED_COLUMN_COUNT = 3
# The first two of those are filled in only once for each example.
_EXAMPLE_COLUMN_COUNT = 2


def step_table_sheet(open_project: OpenProject, progress: Progress = None) -> Sheet:
    """Train a project to its end, and return its step table with its rules and first weights."""
    listing = StepListing(open_project, lambda _: MOST_PRINTED_ROWS, progress)
    columns = listing.table.columns
    widths = natural_widths(columns, listing.sample(), _TABLE_FONT_SIZE)
    is_landscape = sum(widths) > 1.1 * TEXT_WIDTH
    page_width = LANDSCAPE_TEXT_WIDTH if is_landscape else TEXT_WIDTH

    content: list[Block | LongTable] = [
        blocks.title(listing.title),
        blocks.paragraph(f"{listing.preface[:2000]}\n{listing.layers}"),
    ]
    if grids := starting_grids(listing.table):
        content.append(blocks.heading(tr("Starting weights")))
        for grid in grids:
            content += blocks.tables(grid, most_columns=9, most_rows=30)
    parts = column_parts(columns, widths, page_width)
    for part, rows in zip(parts, rows_by_part(listing.rows(), parts), strict=True):
        scale = min(page_width / sum(widths[index] for index in part), 1.1)
        part_columns = printed_columns(columns, widths, part)
        content.append(LongTable(part_columns, rows, _ROW_HEIGHT, _TABLE_FONT_SIZE * scale))
    if listing.ending:
        content.append(blocks.paragraph(listing.ending))
    return Sheet(content, listing.title, _TEXT_FONT_SIZE, is_landscape=is_landscape)


def title_lines(column: StepColumn) -> tuple[str, str]:
    """Return a column's title as two lines, with its symbol or its last word on the second."""
    if column.symbol:
        return column.word, column.symbol
    upper, _, lower = column.word.rpartition(" ")
    return upper, lower


def natural_widths(
    columns: Sequence[StepColumn], rows: Iterable[StepRow], font_size: float
) -> list[float]:
    """Return the width in points that each column needs for its title and for these rows."""
    texts = [[max(title_lines(column), key=len) for column in columns]]
    texts += [[cell.text for cell in row.cells] for row in rows if row.cells]
    return [
        max(text_width(text, font_size) for text in column) + 2 * CELL_PADDING
        for column in zip(*texts, strict=True)
    ]


def column_parts(
    columns: Sequence[StepColumn], widths: Sequence[float], page_width: float
) -> list[list[int]]:
    """Return the indices of the columns in each part of a table.

    A table that fits has one part. Others have three: forward, backward and the new weights.
    """
    kinds = [column.kind for column in columns]
    if sum(widths) <= _MOST_SQUEEZE * page_width or "unit" not in kinds:
        return [list(range(len(columns)))]
    edges = [_SHARED_COLUMN_COUNT, kinds.index("loss") + 1, kinds.index("new"), len(columns)]
    return [[*range(_SHARED_COLUMN_COUNT), *range(start, stop)] for start, stop in pairwise(edges)]


def printed_columns(
    columns: Sequence[StepColumn], widths: Sequence[float], part: Sequence[int]
) -> list[LongTableColumn]:
    """Return the titles and the widths of the columns in one part."""
    return [LongTableColumn(*title_lines(columns[index]), widths[index]) for index in part]


def rows_by_part(
    rows: Iterable[StepRow], parts: Sequence[Sequence[int]]
) -> Iterator[list[LongTableRow]]:
    """Yield the printed rows of each part. The rows are read once, since they are slow to make."""
    collectors = [_PartRows(part) for part in parts]
    for row in rows:
        for collector in collectors:
            collector.add(row)
    for collector in collectors:
        yield collector.rows


class _PartRows:
    """Collects the rows that have something in one part's columns."""

    def __init__(self, part: Sequence[int]) -> None:
        self.rows: list[LongTableRow] = []
        self._part = part
        # An epoch's heading, and an example's step and inputs, wait for a row that is kept.
        self._heading: HeadingRow | None = None
        self._example_texts: list[str] = []

    def add(self, row: StepRow) -> None:
        if not row.cells:
            self._heading = HeadingRow(row.title, row.detail)
            return
        cells = [row.cells[index] for index in self._part]
        texts = [cell.text for cell in cells]
        if texts[0]:
            self._example_texts = texts[:_EXAMPLE_COLUMN_COUNT]
        is_empty = not any(cell.text or cell.values for cell in cells[_SHARED_COLUMN_COUNT:])
        if is_empty and len(cells) < len(row.cells):
            return
        if self._heading:
            self.rows.append(self._heading)
        texts[: len(self._example_texts)] = self._example_texts
        self._heading = None
        self._example_texts = []

        # A cell that has a value but no text is for the student to fill in.
        if any(cell.values and not cell.text for cell in cells):
            unused = [k for k, cell in enumerate(cells) if not (texts[k] or cell.values)]
            self.rows.append(CellRow(texts, is_to_fill_in=True, shaded_columns=unused))
        else:
            self.rows.append(CellRow(texts))
