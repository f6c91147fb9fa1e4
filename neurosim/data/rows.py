"""`Rows`, the cells of a table, and `Numbers`, any other array that a project holds.

Both are read-only and compare by value, so they can be fields of an immutable project. The limits
on a table's size are here too.
"""

import math
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from neurosim.language import InputError, tr

Cell = float | str | None
# For each column, the words that its cells stand for.
Words = tuple[tuple[str, ...], ...]

MOST_ROWS = 2_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 100_000_000
_ROWS_COMPARED_AT_ONCE = 256


class Rows:
    """The cells of a table, as one read-only matrix in which NaN is a missing value.

    `values` has the shape (rows, columns). A column of words holds indices into its `words`: the
    cells cat, dog, cat are the values 0, 1, 0 with the words ("cat", "dog"). A column of numbers
    has no words.
    """

    __slots__ = ("_differed_at", "values", "words")

    def __init__(self, values: NDArray[Any], words: Sequence[Sequence[str]] | None = None) -> None:
        self.values = values
        self.values.flags.writeable = False
        self.words = tuple(map(tuple, words)) if words else ((),) * values.shape[1]
        self._differed_at = 0

    @classmethod
    def of(cls, rows: Sequence[Sequence[Cell]]) -> Self:
        """Make the matrix from cells as a project file lists them: numbers, words and nulls."""
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise InputError(
                    tr("data.rows: row {row} is not as long as the first row.", row=number)
                )
        values = np.empty((len(rows), len(rows[0]) if rows else 0))
        words = []
        for index, cells in enumerate(zip(*rows, strict=True)):
            found = sorted({cell for cell in cells if isinstance(cell, str)})
            codes = {word: code for code, word in enumerate(found)}
            if codes and any(isinstance(cell, int | float) for cell in cells):
                raise InputError(
                    tr("data.rows: column {column} mixes numbers and words.", column=index + 1)
                )
            values[:, index] = [codes[cell] if isinstance(cell, str) else cell for cell in cells]
            words.append(found)
        return cls(values, words)

    def cell(self, row: int, column: int) -> Cell:
        """Return one cell as a word or a number, or None if it is missing."""
        value = float(self.values[row, column])
        if math.isnan(value):
            return None
        if self.words[column]:
            return self.words[column][int(value)]
        return int_if_whole(value)

    def cells(self) -> list[list[Cell]]:
        """Return all the cells, row by row, in the form that `of` takes."""
        columns = range(len(self.words))
        return [[self.cell(row, column) for column in columns] for row in range(len(self))]

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Rows):
            return False
        if (self.words, self.values.shape) != (other.words, other.values.shape):
            return False
        # After an edit the same two tables are compared again and again, so the comparison starts
        # where they differed the last time.
        starts = range(0, len(self), _ROWS_COMPARED_AT_ONCE)
        for row in (self._differed_at, other._differed_at, *starts):
            chunk = slice(row, row + _ROWS_COMPARED_AT_ONCE)
            if not _same(self.values[chunk], other.values[chunk]):
                self._differed_at = other._differed_at = row
                return False
        return True

    def __hash__(self) -> int:
        return hash(self.values.shape)


def int_if_whole(value: float) -> float:
    """Return a whole number as an int, and any other as a float."""
    return int(value) if float(value).is_integer() and abs(value) < 2**53 else float(value)


def _same(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """Return whether two arrays are equal, counting NaN as equal to NaN."""
    # The plain comparison is many times faster, and settles most chunks of a large table.
    return np.array_equal(one, other) or np.array_equal(one, other, equal_nan=True)


def is_binary(values: NDArray[Any]) -> bool:
    """Return whether all the values are 0 or 1, or all are −1 or 1."""
    return bool(np.isin(values, (0, 1)).all() or np.isin(values, (-1, 1)).all())


class Numbers:
    """A read-only array inside a project, which compares by value."""

    __slots__ = ("array",)

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        self.array.flags.writeable = False

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Numbers):
            return False
        if self is other:
            return True
        if self.array.dtype.kind == other.array.dtype.kind == "f":
            return _same(self.array, other.array)
        return np.array_equal(self.array, other.array)

    def __hash__(self) -> int:
        return hash(self.array.shape)
