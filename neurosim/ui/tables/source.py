"""The contents of a table. A source gives its cells on demand, so it may be of any length."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from PySide6.QtGui import QColor

from neurosim.data.editing.blocks import PastedBlock
from neurosim.engine.arithmetic import Array
from neurosim.language import show


class CellContent(NamedTuple):
    """The text of one cell, and how it is painted."""

    text: str = ""
    # The numbers in full, for the tooltip.
    values: Sequence[Any] = ()
    # The colour of the text, if it is not the usual one.
    ink: str = ""
    fill: QColor | None = None
    bold: bool = False
    # A user's own text, which is copied as it is even if it looks like a number.
    verbatim: bool = False
    # Small words over the text, such as a weight's name.
    caption: str = ""


class CellSource:
    """The base of everything that a `TableWidget` can show. By itself it is an empty table."""

    rows = 0
    titles: Sequence[str] = ()
    # For each column, a text as wide as any that it usually holds. If that has two lines, the
    # first stands for a caption.
    samples: Sequence[str] = ()
    # The columns that stay in sight when the table is scrolled sideways.
    pinned: Sequence[int] = ()
    # The columns that may be left out, if the others then fit.
    optional: Sequence[int] = ()
    # The columns of words, which are aligned to the left.
    on_the_left: Sequence[int] = ()

    def cell(self, row: int, column: int) -> CellContent:
        return CellContent()

    def topmost_cell(self, row: int, column: int) -> CellContent:
        """Return a cell of the first row in sight, which may repeat what has scrolled away."""
        return self.cell(row, column)

    def heading(self, row: int) -> tuple[str, str] | None:
        """Return a title and a detail if the row is one band across the table, or else None."""
        return None

    def editable(self, row: int, column: int) -> str | None:
        """Return the text that a cell's editor starts with, or None if it cannot be edited."""
        return None

    def edit(self, row: int, column: int, text: str) -> None:
        """Take the text that was typed into an editable cell."""
        raise NotImplementedError

    def paste(self, row: int, column: int, block: PastedBlock) -> bool:
        """Paste a block at a cell, and return whether it was taken. Column −1 means no cursor."""
        return False

    def next_cell(self, row: int, column: int, down: int, across: int) -> tuple[int, int] | None:
        """Return the editable cell to which the cursor moves on after an edit, if there is one.

        As in a form, it wraps from the end of a row to the next row, and from the foot of a
        column to the top of the next.
        """
        columns = range(len(self.titles))
        candidates = [(row + down, column + across)]
        if across > 0:
            candidates += [(row, later) for later in columns[column + 2 :]]
            candidates += [(row + 1, any_column) for any_column in columns]
        elif down > 0 and row + 1 == self.rows:
            candidates.append((0, column + 1))
        for next_row, next_column in candidates:
            is_inside = 0 <= next_row < self.rows and next_column in columns
            if is_inside and self.editable(next_row, next_column) is not None:
                return next_row, next_column
        return None

    def picked(self, row: int, column: int) -> None:
        """Respond to a click on a cell, or to Enter or Space."""


class RowSubset(CellSource):
    """Some rows of another source, in a given order."""

    def __init__(self, whole: CellSource, rows: Array) -> None:
        self._whole = whole
        self._rows = rows
        self.rows = len(rows)
        self.titles = whole.titles
        self.samples = whole.samples
        self.pinned = whole.pinned

    def cell(self, row: int, column: int) -> CellContent:
        return self._whole.cell(int(self._rows[row]), column)

    def picked(self, row: int, column: int) -> None:
        self._whole.picked(int(self._rows[row]), column)


def data_cell(value: float | str | None, ink: str) -> CellContent:
    """Return the cell that shows a value of the data: a number, a word, or None if missing."""
    if value is None:
        return CellContent("—", ink=ink, verbatim=True)
    if isinstance(value, str):
        return CellContent(value, ink=ink, verbatim=True)
    return CellContent(show(value, 6), (value,), ink)
