"""A ruled table that runs on over many pages, with its header repeated on each.

Its rows have fixed heights, so it is split by arithmetic alone. That keeps 50,000 rows quick to
print, and lets a worksheet choose how much room there is to write. Lengths are in points.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

HEADER_HEIGHT = 26
HEADING_ROW_HEIGHT = 14
CELL_PADDING = 4


class LongTableColumn(NamedTuple):
    """A column's title, on two lines, and its width relative to the other columns."""

    upper_title: str
    lower_title: str
    width: float


class HeadingRow(NamedTuple):
    """A row that names the rows under it, with a title on the left and a note on the right."""

    title: str
    note: str = ""


class CellRow(NamedTuple):
    """A row with a text for each column."""

    texts: Sequence[str]
    # A row to fill in by hand has darker lines, and the columns that it does not use are shaded.
    is_to_fill_in: bool = False
    shaded_columns: Sequence[int] = ()


LongTableRow = HeadingRow | CellRow


@dataclass(frozen=True)
class LongTable:
    """A table as wide as the text on its page."""

    columns: Sequence[LongTableColumn]
    rows: Sequence[LongTableRow]
    row_height: float
    font_size: float
    # The rows may take any height in this range if the whole table then fits on its first page.
    row_height_range: tuple[float, float] | None = None

    @property
    def height(self) -> float:
        """The height of the header and all the rows."""
        return HEADER_HEIGHT + sum(map(self.height_of, self.rows))

    @property
    def starting_height(self) -> float:
        """The room that must be left on a page for the table to start there."""
        return HEADER_HEIGHT + HEADING_ROW_HEIGHT + 2 * self.row_height

    def height_of(self, row: LongTableRow) -> float:
        return HEADING_ROW_HEIGHT if isinstance(row, HeadingRow) else self.row_height

    def fitted_to(self, room: float) -> Self:
        """Return the table with rows as tall as fit in a height, if their range allows it."""
        if self.row_height_range is None:
            return self
        shortest, tallest = self.row_height_range
        heading_count = sum(isinstance(row, HeadingRow) for row in self.rows)
        # One point is spared, so that rounding cannot push the last row to another page.
        room_for_cells = room - HEADER_HEIGHT - HEADING_ROW_HEIGHT * heading_count - 1
        row_height = room_for_cells / (len(self.rows) - heading_count)
        if row_height < shortest:
            return self
        return replace(self, row_height=min(row_height, tallest))

    def split(self, first_room: float, page_room: float) -> Iterator[Self]:
        """Yield a table for each page, given the heights free on the first and on later pages."""
        room = first_room - HEADER_HEIGHT
        first_row = 0
        for index, row in enumerate(self.rows):
            needed = self.height_of(row)
            if isinstance(row, HeadingRow):
                # A heading is never the last row of a page.
                needed += self.row_height
            if needed > room:
                yield replace(self, rows=self.rows[first_row:index])
                room = page_room - HEADER_HEIGHT
                first_row = index
            room -= self.height_of(row)
        yield replace(self, rows=self.rows[first_row:])
