"""The raw cells of one sheet, with each distinct cell examined once."""

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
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

Progress = Callable[[float], None]
Indices = NDArray[np.integer[Any]]

# Each distinct cell that is not in a block of plain numbers is a Python object.
MOST_DISTINCT = 5_000_000


class Declared(NamedTuple):
    """A column's name, and what the file itself says about it."""

    name: str
    kind: Kind | None = None
    role: Role | None = None
    # The categories that it lists, which are taken exactly as they are written.
    words: tuple[str, ...] = ()
    # From a row of units under the header.
    unit: str = ""


@dataclass
class CellGrid:
    """`codes` has a row for each line that is not blank, and points into the distinct cells."""

    codes: Indices
    lines: Indices
    # How many cells each line had before it was padded.
    lengths: Indices
    # For each distinct cell. Code 0 is the empty one.
    texts: list[str]
    units: list[str]
    point: NDArray[np.float64]
    comma: NDArray[np.float64]
    numeric: NDArray[np.bool_]
    wordy: NDArray[np.bool_]
    # The rest of a large file, if it holds plain numbers only.
    tail: NDArray[Any]
    separator: str = ""
    declared: list[Declared] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # A workbook's numbers have lost their formats, such as per cent.
    is_sheet: bool = False
    # If the tail has decimals: the mark that it was read by, and a way to read it cell by cell.
    again: tuple[str, Callable[[], "CellGrid"]] | None = None

    def under(self, mark: str | None) -> "CellGrid":
        """One whose every cell can be read by this decimal mark."""
        return self.again[1]() if self.again and mark not in (None, self.again[0]) else self

    def numbers(self, codes: Indices, mark: str = ".") -> NDArray[np.float64]:
        """These cells' values, or NaN. `mark` settles cells such as 1.234."""
        first, second = (self.point, self.comma)[:: 1 if mark == "." else -1]
        return np.where(np.isnan(first[codes]), second[codes], first[codes])

    @cached_property
    def coded(self) -> NDArray[np.bool_]:
        """The cells of digits that no number could keep: with a leading zero, or very long."""
        return np.array([t.isdigit() and len(t) > (1 if t[0] == "0" else 15) for t in self.texts])

    def row(self, index: int) -> list[str]:
        return [self.texts[code] for code in self.codes[index].tolist()]

    def marks(self, codes: Indices) -> str:
        """The decimal marks that these cells prove: 1,5 proves the comma, 1,500 nothing."""
        numbers = codes[self.numeric[codes]]
        proofs = {".": self.comma, ",": self.point}
        return "".join(mark for mark, other in proofs.items() if np.isnan(other[numbers]).any())


def check_size(rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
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
    return InputError(
        tr(
            "No table of examples was found. A table has a row for each example and a column "
            "for each value, and is saved as CSV, text, xlsx, xls, ods, ARFF or Orange tab."
        )
    )


def part(progress: Progress, start: float, end: float) -> Progress:
    return lambda share: progress(start + (end - start) * min(share, 1))


def gather(rows: Iterable[tuple[int, Sequence[Raw]]], total: int, progress: Progress) -> CellGrid:
    """From rows with their line numbers, of which the last is about `total`."""
    known: defaultdict[Raw, int] = defaultdict(count(1).__next__, {"": 0})
    flat, lines, lengths = array("i"), array("i"), array("i")
    width = due = 0
    for line, row in rows:
        flat.extend(map(known.__getitem__, row))
        lines.append(line)
        lengths.append(len(row))
        if len(flat) >= due or len(row) > width:
            width, due = max(width, len(row)), len(flat) + 50_000
            check_size(len(lines), width)
            if len(known) > MOST_DISTINCT:
                check_size(len(flat), 1, MOST_DISTINCT)
            progress(0.6 * line / max(total, line))
    check_size(len(lines), width)

    texts, units, values = [], [], array("d")
    for code, cell in enumerate(known):
        text = tidy(cell)
        if len(text) > 2 and (not text.strip("-=:") or text.startswith("```")):
            # A rule under the header, or the fence around a table pasted from Markdown.
            text = ""
        point, comma, unit = parse_number(text)
        if not isinstance(cell, str) and point == point:
            point = comma = cell
        texts.append(text)
        units.append(unit)
        values.extend((point, comma))
        if code % 20_000 == 0:
            progress(0.6 + 0.4 * code / len(known))
    both = np.array(values).reshape(-1, 2)
    numeric = ~np.isnan(both).all(axis=1)
    wordy = ~numeric
    wordy[wordy] = [texts[code].lower() not in MISSING_NUMBER for code in np.flatnonzero(wordy)]

    codes = np.zeros((len(lines), width), np.int32)
    codes[np.arange(width) < np.array(lengths)[:, None]] = np.frombuffer(flat, np.int32)
    del flat
    codes[np.array([not text for text in texts])[codes]] = 0
    used = codes.any(axis=1)
    return CellGrid(
        codes=codes[used],
        lines=np.array(lines)[used],
        lengths=np.array(lengths)[used],
        texts=texts,
        units=units,
        point=both[:, 0],
        comma=both[:, 1],
        numeric=numeric,
        wordy=wordy,
        tail=np.empty((0, width), np.uint8),
    )
