"""The raw cells of one sheet, before anything is known about where its table is.

Each distinct cell is parsed once and gets a number, its *code*. Code 0 is the empty cell:

    age,pet      codes = [[1, 2],     texts = ["", "age", "pet", "7", "cat"]
    7,cat                 [3, 4],
    7,                    [3, 0]]

So `grid.numeric[grid.codes]` says of every cell whether it is a number. A *row* is an index into
`codes`, from 0. A *line* is the number that the user sees in the file, from 1.
"""

import math
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import Kind, Role
from neurosim.data.preparation.cells import MISSING_NUMBER, Raw, parse_number
from neurosim.data.preparation.spelling import tidy
from neurosim.data.rows import MOST_CELLS, MOST_COLUMNS, MOST_ROWS
from neurosim.language import InputError, show_count, tr

# It is called with the share of the work that is done, from 0 to 1, and may raise to cancel.
Progress = Callable[[float], None]
Indices = NDArray[np.integer[Any]]

# This limits the memory used, since each distinct cell outside the tail is a Python object.
MOST_DISTINCT = 5_000_000


class ColumnHeading(NamedTuple):
    """A column's name, and what the file itself says about it."""

    name: str
    kind: Kind | None = None
    role: Role | None = None
    # The categories that it lists, which are taken exactly as they are written.
    words: tuple[str, ...] = ()
    # The unit that a row of units under the header gives it.
    unit: str = ""


@dataclass
class CellGrid:
    """One sheet's cells. Blank lines are left out, and short ones are padded with empty cells."""

    # Shape (rows, columns).
    codes: Indices
    # For each row: its line in the file, and how many cells it had before it was padded.
    lines: Indices
    lengths: Indices

    # The next six are indexed by code. "170 cm" has the unit "cm".
    texts: list[str]
    units: list[str]
    # The cell's value if the decimal mark is the point, and if it is the comma. "1.234" is 1.234
    # and 1234; "1.5" is 1.5 and NaN.
    point: NDArray[np.float64]
    comma: NDArray[np.float64]
    # A cell is numeric if either mark reads it. It is wordy if it is not numeric, not empty, and
    # no sign of a missing number such as "NA".
    numeric: NDArray[np.bool_]
    wordy: NDArray[np.bool_]

    # In a large file of plain numbers, such as MNIST, only the first rows get codes. The tail has
    # the values of all the later rows, with shape (rows, columns). Otherwise it has no rows.
    tail: NDArray[Any]
    # It is empty for a workbook, and for text with a single column.
    separator: str = ""
    # The columns, if the source states them, as ARFF and data frames do. No header is then sought.
    declared: list[ColumnHeading] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The cells come from a workbook or from Python, so numbers have lost formats such as per cent.
    is_sheet: bool = False
    # If the tail may have decimals: the mark that it was read with, and a function that reads the
    # whole file again with no tail.
    tail_mark: str = ""
    read_without_tail: Callable[[], "CellGrid"] | None = None

    def for_decimal_mark(self, mark: str | None) -> "CellGrid":
        """Return this grid, or the file read again if the tail was read with another mark."""
        if self.read_without_tail and mark not in (None, self.tail_mark):
            return self.read_without_tail()
        return self

    def numbers(self, codes: Indices, mark: str = ".") -> NDArray[np.float64]:
        """Return these cells' values, or NaN. `mark` decides only for cells such as 1.234."""
        preferred, other = (self.point, self.comma) if mark == "." else (self.comma, self.point)
        return np.where(np.isnan(preferred[codes]), other[codes], preferred[codes])

    @cached_property
    def is_digit_code(self) -> NDArray[np.bool_]:
        """For each code, whether a number would lose some digits: 007, or over 15 digits."""
        return np.array(
            [text.isdigit() and len(text) > (1 if text[0] == "0" else 15) for text in self.texts]
        )

    def row(self, index: int) -> list[str]:
        """Return the texts of a row's cells."""
        return [self.texts[code] for code in self.codes[index].tolist()]

    def proven_marks(self, codes: Indices) -> str:
        """Return the decimal marks that these cells prove: "", ".", "," or ".,".

        A number proves a mark if the other cannot read it: 1,5 proves the comma, 1,500 nothing.
        """
        numbers = codes[self.numeric[codes]]
        point = "." if np.isnan(self.comma[numbers]).any() else ""
        comma = "," if np.isnan(self.point[numbers]).any() else ""
        return point + comma


def check_size(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    """Refuse a table that is too large."""
    # A title and a header do not count against the rows.
    if rows > MOST_ROWS + 100 or columns > MOST_COLUMNS or rows * columns > most_cells:
        raise InputError(
            tr(
                "The table is too large: the limits are {rows} rows, {columns} columns "
                "and {cells} cells.",
                rows=show_count(MOST_ROWS),
                columns=show_count(MOST_COLUMNS),
                cells=show_count(most_cells),
            )
        )


def no_table() -> InputError:
    """Return the error for a file in which no table can be found."""
    return InputError(
        tr(
            "No table of examples was found. A table has a row for each example and a column "
            "for each value, and is saved as CSV, text, xlsx, xls, ods, ARFF or Orange tab."
        )
    )


def scaled_progress(progress: Progress, start: float, end: float) -> Progress:
    """Return the callback for one step, which takes the whole work from `start` to `end`."""
    return lambda share: progress(start + (end - start) * min(share, 1))


def grid_from_rows(
    rows: Iterable[tuple[int, Sequence[Raw]]], total: int, progress: Progress
) -> CellGrid:
    """Build a grid from pairs of a line number and its cells. `total` is about the last line."""
    # A cell that has not been seen yet gets the next code.
    code_of: defaultdict[Raw, int] = defaultdict(count(1).__next__, {"": 0})
    flat_codes = array("i")
    lines = array("i")
    lengths = array("i")
    width = 0
    next_check = 0
    for line, row in rows:
        flat_codes.extend(map(code_of.__getitem__, row))
        lines.append(line)
        lengths.append(len(row))
        if len(flat_codes) >= next_check or len(row) > width:
            width = max(width, len(row))
            next_check = len(flat_codes) + 50_000
            check_size(len(lines), width)
            if len(code_of) > MOST_DISTINCT:
                check_size(len(flat_codes), 1, MOST_DISTINCT)
            progress(0.6 * line / max(total, line))
    check_size(len(lines), width)

    texts, units, values = _parse_cells(code_of, progress)
    numeric = np.asarray(~np.isnan(values).all(axis=1))
    wordy = ~numeric
    wordy[wordy] = [texts[code].lower() not in MISSING_NUMBER for code in np.flatnonzero(wordy)]

    codes = np.zeros((len(lines), width), np.int32)
    codes[np.arange(width) < np.array(lengths)[:, None]] = np.frombuffer(flat_codes, np.int32)
    del flat_codes
    # Cells that were tidied away, such as those of spaces only, become the empty cell.
    codes[np.array([not text for text in texts])[codes]] = 0
    is_filled = codes.any(axis=1)
    return CellGrid(
        codes=codes[is_filled],
        lines=np.array(lines)[is_filled],
        lengths=np.array(lengths)[is_filled],
        texts=texts,
        units=units,
        point=values[:, 0],
        comma=values[:, 1],
        numeric=numeric,
        wordy=wordy,
        tail=np.empty((0, width), np.uint8),
    )


def _parse_cells(
    cells: Collection[Raw], progress: Progress
) -> tuple[list[str], list[str], NDArray[np.float64]]:
    """Return the cells' texts, their units, and their values by point and by comma: (cells, 2)."""
    texts = []
    units = []
    values = array("d")
    for code, cell in enumerate(cells):
        text = tidy(cell)
        if len(text) > 2 and (not text.strip("-=:") or text.startswith("```")):
            # This is a rule under the header, or the fence around a table pasted from Markdown.
            text = ""
        point, comma, unit = parse_number(text)
        if not isinstance(cell, str) and not math.isnan(point):
            # A workbook's number is exact, and needs no decimal mark.
            point = comma = cell
        texts.append(text)
        units.append(unit)
        values.extend((point, comma))
        if code % 20_000 == 0:
            progress(0.6 + 0.4 * code / len(cells))
    return texts, units, np.array(values).reshape(-1, 2)
