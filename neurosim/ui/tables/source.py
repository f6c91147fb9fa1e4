"""What a table shows: a source gives its cells on demand, so it may be of any length."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtGui import QColor

from neurosim.data.editing.blocks import PastedBlock
from neurosim.engine.arithmetic import Array
from neurosim.language import show


class CellContent(NamedTuple):
    text: str = ""
    # The numbers in full, for the tooltip.
    values: Sequence[Any] = ()
    ink: str = ""
    fill: QColor | None = None
    bold: bool = False
    # A user's own text, copied as it is even if it looks like a number.
    verbatim: bool = False
    # Small words over the text, such as a weight's name.
    caption: str = ""


class TableSource:
    """What a table shows. This one is empty."""

    rows = 0
    titles: Sequence[str] = ()
    # For each column, a text as wide as any that it usually holds. A first line is a caption.
    samples: Sequence[str] = ()
    # The columns that stay in sight; and those that are left out, if the rest then fit.
    pinned: Sequence[int] = ()
    spare: Sequence[int] = ()
    # The columns of words, which start on the left; and how wide any column may be.
    on_the_left: Sequence[int] = ()
    widest = 300

    def cell(self, row: int, column: int) -> CellContent:
        return CellContent()

    def topmost_cell(self, row: int, column: int) -> CellContent:
        """For the first row in sight, which may repeat what has scrolled away above it."""
        return self.cell(row, column)

    def heading(self, row: int) -> tuple[str, str] | None:
        """A title and a detail, if the row is one band across the table."""
        return None

    def editable(self, row: int, column: int) -> str | None:
        """The text that an editor starts with, if the cell can be typed."""
        return None

    def edit(self, row: int, column: int, text: str) -> None:
        raise NotImplementedError

    def paste(self, row: int, column: int, block: PastedBlock) -> bool:
        """The column is −1 if there is no cursor."""
        return False

    def next_cell(self, row: int, column: int, down: int, across: int) -> tuple[int, int] | None:
        """Where the cursor goes from a typed cell: as in a form, past an edge to the next line."""
        columns = range(len(self.titles))
        places = [(row + down, column + across)]
        if across > 0:
            places += [(row, k) for k in columns[column + 2 :]] + [(row + 1, k) for k in columns]
        elif down > 0 and row + 1 == self.rows:
            places.append((0, column + 1))
        inside = ((r, c) for r, c in places if 0 <= r < self.rows and c in columns)
        return next((place for place in inside if self.editable(*place) is not None), None)

    def picked(self, row: int, column: int) -> None:
        """The user has clicked the cell, or pressed Enter or Space on it."""


class RowSubset(TableSource):
    """Some rows of another source."""

    def __init__(self, whole: TableSource, rows: Array) -> None:
        self._whole, self._rows = whole, rows
        self.rows, self.titles, self.samples = len(rows), whole.titles, whole.samples
        self.pinned = whole.pinned

    def cell(self, row: int, column: int) -> CellContent:
        return self._whole.cell(int(self._rows[row]), column)

    def picked(self, row: int, column: int) -> None:
        self._whole.picked(int(self._rows[row]), column)


def data_cell(cell: float | str | None, ink: str) -> CellContent:
    """A cell of the data, as it was read."""
    if cell is None or isinstance(cell, str):
        return CellContent("—" if cell is None else cell, ink=ink, verbatim=True)
    return CellContent(show(cell, 6), (cell,), ink)
