"""The table among a sheet's cells: its columns and its examples, without what surrounds them."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import Choices
from neurosim.data.reading.declared import uneven
from neurosim.data.reading.grid import Declared, Grid, Indices, no_table
from neurosim.data.reading.header import heading, is_comment, is_units, table_start
from neurosim.data.spelling import fold
from neurosim.language import InputError, tr, trn
from neurosim.language.plain import few, short

_SUMMARY = re.compile(r"(totale?|totali|tot\.?|somma|sum|media|mean|average|grand total):?")
_REMARK = re.compile(r":|.{30}|^[*(]")


@dataclass
class Table:
    """The examples of a grid. `codes` has their rows and columns only, as has the grid's tail."""

    grid: Grid
    codes: Indices
    lines: Indices
    columns: list[Declared]
    named: bool
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def marks(self) -> str:
        """The decimal marks that its cells prove."""
        return self.grid.marks(self.codes)

    def __len__(self) -> int:
        return len(self.codes) + len(self.grid.tail)


def find_table(grid: Grid, choices: Choices, expected: Collection[str] = ()) -> Table:
    """`expected` names, folded, give the header away."""
    if not len(grid.codes):
        raise no_table()
    if grid.declared:
        return Table(grid, grid.codes, grid.lines, _unique(grid.declared), True, [])
    start, named = table_start(grid, choices, expected)
    columns, first = heading(grid, start) if named else ([], start)
    examples = _examples(grid, start if named else None, first)
    rows = np.flatnonzero(examples)
    if not len(rows):
        raise InputError(tr("The table has a header, but no examples under it."))
    notes = []
    examples[start:first] = True
    if len(skipped := np.flatnonzero(~examples)):
        notes.append(_skipped_note(grid, skipped))
    codes = grid.codes[rows]
    if named and grid.separator and _has_row_names(grid, start, rows):
        columns = [Declared(""), *columns[:-1]]
    elif grid.separator:
        notes += _check_lengths(grid, rows, start if named else None)

    used = np.logical_or(codes.any(axis=0), len(grid.tail) > 0)
    if named:
        used |= [bool(column.name) for column in columns]
        columns = [column for column, keep in zip(columns, used, strict=True) if keep]
    else:
        columns = [*(Declared(f"x{n}") for n in range(1, int(used.sum()))), Declared("y")]
        notes.append(
            tr(
                "The file has no header: the columns are {names}.",
                names=few([column.name for column in columns]),
            )
        )
    codes = codes if used.all() else codes[:, used]
    return Table(grid, codes, grid.lines[rows], _unique(columns), named, notes)


def _skipped_note(grid: Grid, rows: Indices) -> str:
    lines = [f"{grid.lines[i]} (“{short(next(filter(None, grid.row(i))))}”)" for i in rows[:5]]
    return trn(
        "{n} line is not an example and was skipped: {lines}.",
        "{n} lines are not examples and were skipped: {lines}.",
        len(rows),
        lines=", ".join(lines + ["…"] * (len(rows) > 5)),
    )


def _examples(grid: Grid, header: int | None, first: int) -> NDArray[np.bool_]:
    """Which rows are examples, and not units, comments, the header again, totals or footnotes."""
    codes = grid.codes
    keep = np.arange(len(codes)) >= first
    if header is not None:
        keep &= (codes != codes[header]).any(axis=1)
        if first + 1 < len(codes) and is_units(grid, first):
            keep[first] = not grid.numeric[codes[first + 1, codes[first] > 0]].any()
    filled = np.count_nonzero(codes, axis=1)
    usual = np.sort(filled[first:])[(len(codes) - first) // 2] if first < len(codes) else 0
    hashes = [code for code in np.unique(codes[:, 0]).tolist() if grid.texts[code][:1] == "#"]
    for row in np.flatnonzero(np.isin(codes[:, 0], hashes)).tolist():
        if is_comment(grid, row) or (filled[row] == 1 < usual and grid.wordy[codes[row, 0]]):
            keep[row] = False
    if not len(grid.tail):
        keep[_foot(grid, first, filled, usual) :] = False
    return keep


def _foot(grid: Grid, first: int, filled: Indices, usual: int) -> int:
    """The first row of the totals and footnotes. `filled` counts each row's cells."""
    codes = grid.codes
    foot = len(codes)
    for row in range(len(codes) - 1, max(first, len(codes) - 20), -1):
        column = int((codes[row] > 0).argmax())
        label = codes[row, column]
        if not grid.wordy[label] or (codes[first:row, column] == label).any():
            break
        apart = (np.diff(grid.lines[max(first, row - 3) : row + 1]) > 1).any() and (
            grid.lines[first + 1] == grid.lines[first] + 1
        )
        prose = not grid.numeric[codes[row]].any() and grid.numeric[codes[first]].sum() > 1
        # A name alone, under other names, is an example whose values are missing.
        remark = grid.numeric[codes[first, column]] or _REMARK.search(grid.texts[label])
        lone = filled[row] == 1 < usual and remark
        ragged = grid.lengths[row] != grid.lengths[first] or filled[row] <= usual / 2
        total = _SUMMARY.fullmatch(fold(grid.texts[label])) and grid.numeric[codes[row]].any()
        if not (lone or total or (apart and (ragged or prose))):
            break
        foot = row
    return foot


def _has_row_names(grid: Grid, header: int, rows: Indices) -> bool:
    """R gives each row a name or a number, and gives that column no name."""
    if not (grid.lengths[rows] == grid.lengths[header] + 1).all() or not grid.codes[rows, -1].any():
        return False
    first = grid.codes[rows, 0]
    counted = np.array_equal(grid.point[first], np.arange(1, len(rows) + 1))
    return counted or bool(grid.wordy[first].all() and len(np.unique(first)) == len(rows))


def _check_lengths(grid: Grid, rows: Indices, header: int | None) -> list[str]:
    """Refuse a line with cells to spare, which are then out of place; mention short lines."""
    lengths = grid.lengths[rows]
    width = int(np.bincount(lengths).argmax())
    if header is not None and not is_comment(grid, header):
        width = int(grid.lengths[header])
    wrong = grid.codes[rows, width:].any(axis=1)
    needed = np.flatnonzero(grid.codes[rows, :width].any(axis=0)).max(initial=0) + 1
    lacking = lengths < needed
    if grid.separator == " ":
        wrong |= lacking
    if wrong.any():
        raise uneven(int(grid.lines[rows[wrong][0]]), int(lengths[wrong][0]), width)
    if not lacking.any():
        return []
    return [
        trn(
            "{n} line has too few cells, so its last ones are missing: {lines}.",
            "{n} lines have too few cells, so their last ones are missing: {lines}.",
            int(lacking.sum()),
            lines=few(grid.lines[rows[lacking]][:13].tolist()),
        )
    ]


def _unique(columns: list[Declared]) -> list[Declared]:
    given = {column.name for column in columns}
    names: dict[str, Declared] = {}
    copies: dict[str, int] = {}
    for number, column in enumerate(columns, 1):
        name = stem = column.name or f"x{number}"
        while name in names or (name != column.name and name in given):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = column._replace(name=name)
    return list(names.values())
