"""The table among a sheet's cells: its columns and its examples, without what surrounds them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid, Declared, Indices, no_table
from neurosim.data.importing.formats.declared_columns import uneven
from neurosim.data.importing.layout.header import (
    TOP,
    heading,
    is_comment,
    is_units,
    names_the_index,
    table_start,
    with_units,
)
from neurosim.data.importing.layout.total_rows import summary_rows
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.data.sentences.detecting import are_sentences
from neurosim.language import InputError, tr, trn
from neurosim.language.user_text import few, short

_REMARK = re.compile(r":|.{30}|^[*(]")
_MOST_TITLES = 10_000


@dataclass
class TableRegion:
    """The examples of a grid. `codes` has their rows and columns only, as has the grid's tail."""

    grid: CellGrid
    codes: Indices
    lines: Indices
    columns: list[Declared]
    # The line of its names, if it has any.
    header: int | None
    notes: list[str]
    # Whether it has rows that sum up the others.
    has_totals: bool = False
    # Its first column has no name, as when a program has saved its rows' numbers.
    has_index: bool = False

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def marks(self) -> str:
        """The decimal marks that its cells prove."""
        return self.grid.marks(self.codes)

    def texts(self, index: int) -> list[str]:
        """Return the cells of a column as they are written."""
        head = [self.grid.texts[code] for code in self.codes[:, index].tolist()]
        tail = self.grid.tail[:, index].tolist() if len(self.grid.tail) else []
        return head + [tidy(float(number)) for number in tail]

    def __len__(self) -> int:
        return len(self.codes) + len(self.grid.tail)


def find_table(
    grid: CellGrid,
    choices: ImportChoices,
    expected: Collection[str] = (),
    inputs: Mapping[str, bool] = {},
) -> TableRegion:
    """Find the header and the examples among a sheet's cells.

    For new examples, `expected` has the project's folded names, which give the header away, and
    `inputs` says of each input's folded name whether it holds words.
    """
    if not len(grid.codes):
        raise no_table()
    grid = grid.under(choices.decimal)
    if grid.declared:
        return _declared_table(grid, choices)
    start, named = table_start(grid, choices, expected)
    columns, first = heading(grid, start) if named else ([], start)
    examples = _examples(grid, range(start, first))
    if named and first < len(examples) and not examples[first] and is_units(grid, first):
        columns = with_units(columns, grid.row(first))
    if named and names_the_index(grid, first):
        columns[0], examples[first] = Declared(grid.row(first)[0]), False
        first += 1
    totals: list[int] = []
    if not len(grid.tail) and examples.any():
        examples[_foot(grid, np.flatnonzero(examples)) :] = False
        if choices.totals is not False:
            totals = summary_rows(grid, np.flatnonzero(examples), choices.totals)
        if totals:
            examples[totals] = False
            examples[_foot(grid, np.flatnonzero(examples)) :] = False
    if inputs and not choices.totals:
        examples |= _rows_with_inputs(grid, range(start, first), columns, inputs)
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
    header, has_totals = int(grid.lines[start]) if named else None, bool(totals)
    has_index = not columns[0].name
    return TableRegion(
        grid, codes, grid.lines[rows], _unique(columns), header, notes, has_totals, has_index
    )


def _declared_table(grid: CellGrid, choices: ImportChoices) -> TableRegion:
    """Take every row of a source that states its own columns. Totals are skipped on request."""
    rows = np.arange(len(grid.codes))
    totals = summary_rows(grid, rows, True) if choices.totals else []
    rows = np.delete(rows, totals)
    notes = [*grid.notes, _skipped_note(grid, np.array(totals))] if totals else [*grid.notes]
    columns = _unique(grid.declared)
    return TableRegion(grid, grid.codes[rows], grid.lines[rows], columns, 0, notes, bool(totals))


def _rows_with_inputs(
    grid: CellGrid, header: range, columns: Sequence[Declared], inputs: Mapping[str, bool]
) -> NDArray[np.bool_]:
    """Mark the rows under the header that give a value to any input. All must be answered."""
    has_input = np.zeros(len(grid.codes), bool)
    for index, column in enumerate(columns):
        if (holds_words := inputs.get(fold(column.name))) is not None:
            cells = grid.codes[:, index]
            has_input |= cells > 0 if holds_words else grid.numeric[cells]
    if not columns and len(inputs) == grid.codes.shape[1] == 1 and all(inputs.values()):
        has_input[:] = True
    for row in header:
        has_input &= (grid.codes != grid.codes[row]).any(axis=1)
    has_input[: header.stop] = False
    return has_input


def _skipped_note(grid: CellGrid, rows: Indices) -> str:
    lines = [f"{grid.lines[i]} (“{short(next(filter(None, grid.row(i))))}”)" for i in rows[:5]]
    return trn(
        "{n} line is not an example and was skipped: {lines}.",
        "{n} lines are not examples and were skipped: {lines}.",
        len(rows),
        lines=", ".join(lines + (["…"] if len(rows) > 5 else [])),
    )


def _examples(grid: CellGrid, header: range) -> NDArray[np.bool_]:
    """Which rows may be examples, and are not units, comments, titles or the header again."""
    codes, first = grid.codes, header.stop
    keep = np.arange(len(codes)) >= first
    if first >= len(codes):
        return keep
    filled = np.count_nonzero(codes, axis=1)
    usual = np.sort(filled[first:])[(len(codes) - first) // 2]
    for row in header:
        keep &= (codes != codes[row]).any(axis=1)
    numbers = grid.numeric[codes[first : first + TOP]].mean(axis=0) > 0.5
    for row in np.flatnonzero((filled == 1) & keep & (usual > 1))[:_MOST_TITLES].tolist():
        column = int(codes[row].argmax())
        # A word alone is a block's title: over the header, or where a number belongs.
        heads_a_block = row + 1 < len(codes) and not keep[row + 1]
        is_astray = numbers[column] and (usual > 2 or grid.texts[codes[row, column]][0].isalpha())
        keep[row] = not (grid.wordy[codes[row, column]] and (heads_a_block or is_astray))
    if header and first + 1 < len(codes) and is_units(grid, first):
        keep[first] = not grid.numeric[codes[first + 1, codes[first] > 0]].any()
    length = np.median(grid.lengths[first:])
    hashes = [code for code in np.unique(codes[:, 0]).tolist() if grid.texts[code][:1] == "#"]
    for row in np.flatnonzero(np.isin(codes[:, 0], hashes)).tolist():
        is_remark = filled[row] == 1 < usual and grid.wordy[codes[row, 0]]
        # "# love it" among sentences fits the table. "# 1" among numbers was commented out.
        fits = filled[row] >= usual > 1 and not numbers[0] and grid.lengths[row] == length
        keep[row] &= fits or not (is_remark or is_comment(grid, row))
    return keep


def _foot(grid: CellGrid, rows: Indices) -> int:
    """The first row of the footnotes that end these rows."""
    codes, first, foot = grid.codes, rows[0], len(grid.codes)
    usual = np.sort(np.count_nonzero(codes[rows[:TOP]], axis=1))[len(rows[:TOP]) // 2]
    numbers, is_astray = grid.numeric[codes[first]], False
    for row in rows[:0:-1][:20].tolist():
        column, filled = int((codes[row] > 0).argmax()), np.count_nonzero(codes[row])
        label, has_numbers = codes[row, column], grid.numeric[codes[row]].any()
        if not grid.wordy[label] or (codes[first:row, column] == label).any():
            break
        apart = (np.diff(grid.lines[max(first, row - 3) : row + 1]) > 1).any() and (
            grid.lines[first + 1] == grid.lines[first] + 1
        )
        prose = not has_numbers and numbers.sum() > 1
        # Words where the numbers belong, in a row that is mostly empty.
        is_astray |= filled <= usual / 2 and grid.wordy[codes[row, numbers]].any()
        # A name alone, under other names, is an example whose values are missing.
        above = [grid.texts[code] for code in codes[first:row, column][:TOP].tolist()]
        remark = numbers[column] or (_REMARK.search(grid.texts[label]) and not are_sentences(above))
        lone = (filled == 1 < usual and remark) or (
            is_astray and not has_numbers and filled <= usual / 2
        )
        ragged = grid.lengths[row] != grid.lengths[first] or filled <= usual / 2
        if not (lone or (apart and (ragged or prose))):
            break
        foot = row
    return foot


def _has_row_names(grid: CellGrid, header: int, rows: Indices) -> bool:
    """R gives each row a name or a number, and gives that column no name."""
    if not (grid.lengths[rows] == grid.lengths[header] + 1).all() or not grid.codes[rows, -1].any():
        return False
    first = grid.codes[rows, 0]
    counted = np.array_equal(grid.point[first], np.arange(1, len(rows) + 1))
    return counted or bool(grid.wordy[first].all() and len(np.unique(first)) == len(rows))


def _check_lengths(grid: CellGrid, rows: Indices, header: int | None) -> list[str]:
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
