"""A ruled table that runs on over as many pages as it needs."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from neurosim.export.figures.svg_page import FAINT, GREY, MARGIN, PALE, SvgPage, measure
from neurosim.export.number_tables import NumberTable, split
from neurosim.teaching.step_table import StepCell, StepColumn, StepRow

HEADER_HEIGHT, HEADING_HEIGHT = 26, 14
_PADDING, _GRID_ROW = 4, 12.5
# A table is squeezed by this much at most; a wider one is printed in parts.
_TIGHTEST = 1.5
# These head every part's rows.
_LEADING = 3


class Ruling(NamedTuple):
    columns: Sequence[StepColumn]
    # The columns' shares of the page's width.
    widths: Sequence[float]
    row_height: float
    size: float = 8.5
    # A heading starts a new page unless this many rows fit under it.
    together: int = 1


def title_lines(column: StepColumn) -> tuple[str, str]:
    upper, _, lower = column.word.rpartition(" ")
    return (column.word, column.symbol) if column.symbol else (upper, lower)


def natural_widths(
    columns: Sequence[StepColumn], rows: Iterable[StepRow], size: float
) -> list[float]:
    """What the titles and these rows need."""
    titles = [max(title_lines(column), key=len) for column in columns]
    texts = [titles, *([cell.text for cell in row.cells] for row in rows if row.cells)]
    return [
        max(measure(text, size) for text in column) + 2 * _PADDING
        for column in zip(*texts, strict=True)
    ]


def parts_of(
    columns: Sequence[StepColumn], widths: Sequence[float], room: float
) -> list[list[int]]:
    """Each part's columns: all of them, or else the way forward, the way back and the weights."""
    kinds = [column.kind for column in columns]
    if sum(widths) <= _TIGHTEST * room or "unit" not in kinds:
        return [[*range(len(columns))]]
    edges = _LEADING, kinds.index("loss") + 1, kinds.index("new"), len(columns)
    return [[*range(_LEADING), *range(*ends)] for ends in pairwise(edges)]


def part_of(rows: Iterable[StepRow], part: Sequence[int]) -> Iterator[StepRow]:
    """The rows that have something in these columns, each heading before the first of its own."""
    waiting: list[StepRow] = []
    leading: Sequence[StepCell] = ()
    for row in rows:
        if not row.cells:
            waiting = [row]
            continue
        cells = [row.cells[k] for k in part]
        # An example's number and inputs go with its first row that is kept.
        leading = cells[: _LEADING - 1] if cells[0].text else leading
        if len(part) == len(row.cells) or any(c.text or c.values for c in cells[_LEADING:]):
            yield from (*waiting, StepRow((*leading, *cells[len(leading) :])))
            waiting, leading = [], ()


def draw_table(
    page: SvgPage,
    y: float,
    ruling: Ruling,
    rows: Iterable[StepRow],
    turn: Callable[[], tuple[SvgPage, float]],
) -> Generator[str, None, tuple[SvgPage, float]]:
    """Yields each page that it fills, and returns the place where it ends."""
    scale = (page.right - MARGIN) / sum(ruling.widths)
    edges = [MARGIN + scale * x for x in accumulate(ruling.widths, initial=0)]
    if y + HEADER_HEIGHT + HEADING_HEIGHT + 2 * ruling.row_height > page.bottom:
        yield page.svg()
        page, y = turn()
    y = _header(page, y, ruling, edges)
    for row in rows:
        height = ruling.row_height if row.cells else HEADING_HEIGHT
        if y + height + (0 if row.cells else ruling.together * ruling.row_height) > page.bottom:
            yield page.svg()
            page, y = turn()
            y = _header(page, y, ruling, edges)
        (_cells if row.cells else _heading)(page, y, row, ruling, edges)
        y += height
    return page, y


def draw_grids(
    page: SvgPage, y: float, grids: Iterable[NumberTable], turn: Callable[[], tuple[SvgPage, float]]
) -> Generator[str, None, tuple[SvgPage, float]]:
    """Small tables side by side, in the manner of `draw_table`."""
    x, low = float(MARGIN), y
    for title, titles, rows in (part for grid in grids for part in split(grid, 9, 36)):
        lines = [[*map(str, line)] for line in [titles] * bool(titles) + [*rows]]
        widths = [
            min(max(measure(k, 8) for k in each), 90) + 10 for each in zip(*lines, strict=True)
        ]
        width, height = max(sum(widths), measure(title, 8) * 1.05), _GRID_ROW * (len(lines) + 1)
        if x > MARGIN and x + width > page.right:
            x, y = MARGIN, low
        if y + height > page.bottom:
            yield page.svg()
            page, y = turn()
            x, low = MARGIN, y
        page.text(x, y + 9, title, 8, bold=True, room=page.right - x)
        edges = [*accumulate(widths, initial=x)]
        for number, line in enumerate(lines, 2):
            for text, (left, right) in zip(line, pairwise(edges), strict=True):
                page.text(
                    right - 4, y + _GRID_ROW * number - 3.5, text, 8, "end", room=right - left - 5
                )
        across = (y + _GRID_ROW * number for number in range(1, len(lines) + 2))
        page.lines([[(x, at), (edges[-1], at)] for at in across], 0.4, FAINT)
        page.lines([[(at, y + _GRID_ROW), (at, y + height)] for at in edges], 0.4, FAINT)
        x, low = x + width + 16, max(low, y + height + 10)
    return page, low


def _header(page: SvgPage, y: float, ruling: Ruling, edges: list[float]) -> float:
    for column, (left, right) in zip(ruling.columns, pairwise(edges), strict=True):
        for baseline, text in zip((10, 21), title_lines(column), strict=True):
            room = right - left - _PADDING
            page.text(right - _PADDING, y + baseline, text, ruling.size, "end", True, room=room)
    page.lines([[(MARGIN, y + HEADER_HEIGHT - 0.5), (page.right, y + HEADER_HEIGHT - 0.5)]], 1)
    return y + HEADER_HEIGHT


def _heading(page: SvgPage, y: float, row: StepRow, ruling: Ruling, edges: list[float]) -> None:
    page.box(MARGIN, y + 0.3, page.right - MARGIN, HEADING_HEIGHT - 0.3, PALE)
    page.text(MARGIN + _PADDING, y + 10, row.title, ruling.size, bold=True)
    room = page.right - MARGIN - measure(row.title, ruling.size) - 6 * _PADDING
    page.text(page.right - _PADDING, y + 10, row.detail, ruling.size, "end", room=room)


def _cells(page: SvgPage, y: float, row: StepRow, ruling: Ruling, edges: list[float]) -> None:
    """A cell with neither text nor values is shaded when the others are to be filled in."""
    low, baseline = y + ruling.row_height, y + ruling.row_height / 2 + 0.36 * ruling.size
    to_fill = any(cell.values and not cell.text for cell in row.cells)
    for cell, (left, right) in zip(row.cells, pairwise(edges), strict=True):
        if to_fill and not (cell.text or cell.values):
            page.box(left, y + 0.3, right - left, ruling.row_height - 0.3, PALE)
        room = right - left - 1.5 * _PADDING
        page.text(right - _PADDING, baseline, cell.text, ruling.size, "end", room=room)
    strokes = [[(edges[0], low), (edges[-1], low)], *([(x, y), (x, low)] for x in edges)]
    page.lines(strokes, 0.4, GREY if to_fill else FAINT)
