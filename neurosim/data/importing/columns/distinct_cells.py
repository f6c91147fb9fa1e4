"""One column of a table as its distinct cells, which is the form that its readers work on.

The rows "cat", "dog", "cat" have the distinct cells "cat" and "dog", with the counts 2 and 1 and
the places 0, 1, 0. `cell_grid` explains codes and the tail.
"""

import numpy as np
from numpy.typing import NDArray

from neurosim.data.importing.columns.import_questions import OddCells
from neurosim.data.importing.formats.cell_grid import Indices
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.preparation.spelling import tidy

Mask = NDArray[np.bool_]


class DistinctCells:
    """The distinct cells of one column, so that each is examined once however often it occurs.

    `codes` and `counts` have an entry for each distinct cell, and so has a mask of them.
    Indexing such an array with `place_of_row` gives an entry for each row.
    """

    def __init__(self, table: TableRegion, index: int) -> None:
        self.table = table
        self.index = index
        self.name = table.columns[index].name
        self.codes, self.place_of_row, self.counts = np.unique(
            table.codes[:, index], return_inverse=True, return_counts=True
        )

    def texts(self, which: Mask | slice = slice(None)) -> list[str]:
        return [self.table.grid.texts[code] for code in self.codes[which].tolist()]

    def first(self, which: Mask) -> tuple[int, str, int]:
        """Return the line, text and code of the marked cell that comes first in the file."""
        row = which[self.place_of_row].argmax()
        code = int(self.codes[self.place_of_row[row]])
        return int(self.table.lines[row]), self.table.grid.texts[code], code

    def depend_on_mark(self) -> Mask:
        """Mark the cells, such as 1.234, that have one value by point and another by comma."""
        grid = self.table.grid
        return np.asarray(np.abs(grid.point[self.codes] - grid.comma[self.codes]) > 0)

    def with_tail(self) -> tuple[list[str], Indices]:
        """Return the distinct texts, with those of the tail, and each row's index among them."""
        tail = self.table.grid.tail
        tail_values = tail[:, self.index] if len(tail) else np.zeros(0)
        numbers, places = np.unique(tail_values, return_inverse=True)
        texts = [*self.texts(), *(tidy(float(number)) for number in numbers)]
        return texts, np.concatenate([self.place_of_row, places + len(self.codes)])

    def odd_cells(self, which: Mask, cause: str) -> OddCells:
        """Describe the marked cells as unreadable. `cause` is about the first of them."""
        line, _, _ = self.first(which)
        times = int(self.counts[which].sum())
        return OddCells(self.index, line, cause, times, tuple(self.texts(which)))
