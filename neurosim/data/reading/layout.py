"""Where the table is among a sheet's cells: its header, its rows, and what stands around them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import Ambiguous, Answer, Choices, few, short
from neurosim.data.reading.cells import UNIT
from neurosim.data.reading.declared import orange_name, orange_rows, uneven
from neurosim.data.reading.grid import Declared, Grid, Indices, no_table
from neurosim.data.spelling import fold
from neurosim.language import InputError, tr, trn

# The header is looked for among this many rows.
TOP = 200

_SUMMARY = re.compile(r"(totale?|totali|tot\.?|somma|sum|media|mean|average|grand total):?")
_REMARK = re.compile(r":|.{30}|^[*(]")
_UNITS = re.compile(rf"[(\[].*[)\]]|{UNIT}|€|-|")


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

    def __len__(self) -> int:
        return len(self.codes) + len(self.grid.tail)


def find_table(grid: Grid, choices: Choices, expected: Collection[str] = ()) -> Table:
    """`expected` names, folded, give the header away."""
    if not len(grid.codes):
        raise no_table()
    if grid.declared:
        return Table(grid, grid.codes, grid.lines, _unique(grid.declared), True, [])
    start, named = _start(grid, choices, expected)
    columns, first = _heading(grid, start) if named else ([], start)
    examples = _examples(grid, start if named else None, first)
    rows = np.flatnonzero(examples)
    if not len(rows):
        raise InputError(tr("The table has a header, but no examples under it."))
    notes = []
    examples[start:first] = True
    if len(skipped := np.flatnonzero(~examples)):
        lines = [f"{grid.lines[i]} (“{short(_first(grid, i))}”)" for i in skipped[:6]]
        notes.append(
            trn(
                "{n} line is not an example and was skipped: {lines}.",
                "{n} lines are not examples and were skipped: {lines}.",
                len(skipped),
                lines=", ".join(lines[:5] + ["…"] * (len(lines) > 5)),
            )
        )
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
                names=few([c[0] for c in columns]),
            )
        )
    codes = codes if used.all() else codes[:, used]
    return Table(grid, codes, grid.lines[rows], _unique(columns), named, notes)


def _first(grid: Grid, row: int) -> str:
    return next(filter(None, grid.row(row)))


def _start(grid: Grid, choices: Choices, expected: Collection[str]) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    top = grid.codes[:TOP]
    numeric, wordy, filled = grid.numeric[top], grid.wordy[top], (top > 0).sum(axis=1)
    if expected and choices.header is not False:
        hits = [sum(fold(c) in expected for c in grid.row(r) if c) for r in range(len(top))[:30]]
        if 2 * max(hits) > min(len(expected), filled.max()):
            return hits.index(max(hits)), True
    usual = np.sort(filled)[len(filled) * 2 // 3]
    comments = np.array([_is_comment(grid, row) for row in range(len(top))])
    body = (filled > usual / 2) & ~comments
    if grid.separator in (" ", ","):
        # A title falls apart at its own spaces or commas.
        length = np.sort(grid.lengths[:TOP])[len(top) // 2]
        uneven_prose = (grid.lengths[:TOP] != length) & wordy.any(axis=1)
        body[:-1] &= ~(uneven_prose[:-1] & (~numeric.any(axis=1) | uneven_prose)[1:])
        if grid.separator == " ":
            # R's header is one name short.
            fits = np.isin(grid.lengths[:TOP], (length - 1, length))
            body = (body & numeric.any(axis=1)) | (fits & ~comments & (filled > 1))
    start = int(body.argmax())
    below = slice(start + 1, None)
    numbers = numeric[below].sum(axis=0) > wordy[below].sum(axis=0)

    # Of several rows of words above the numbers, the fullest is the header.
    for row in range(start + 1, min(start + 10, len(top) - 1)):
        if numeric[row, numbers].any() or wordy[row, numbers].sum() < 2:
            break
        recurs = (top[row + 1 :] == top[row])[:, wordy[row]].any()
        if filled[row] >= filled[start] and not recurs and not _is_units(grid, row):
            start = row
    if _orange(grid, int(body.argmax())):
        return int(body.argmax()), True
    named = choices.header
    if named is None:
        named = _is_header(grid, start, numbers, choices)
    if not named and choices.header is None and start and _header_above(grid, start):
        return start - 1, True
    while not named and start and not wordy[start - 1].any():
        start -= 1
    return start, named


def _is_header(grid: Grid, row: int, numbers: NDArray[np.bool_], choices: Choices) -> bool:
    cells, below = grid.codes[row], grid.codes[row + 1 : row + TOP]
    words, values = int(grid.wordy[cells[numbers]].sum()), grid.point[cells[grid.numeric[cells]]]
    if not len(below):
        return not len(values)
    steps = set(np.diff(values).tolist())
    counted = steps == {1} and values[0] in (0, 1)
    dated = len(steps) == 1 and steps < {-1, 1, 2, 5, 10} and 1900 <= values[0] <= 2100
    if words:
        if words >= len(values) or counted or dated:
            return True
    elif dated:
        others = grid.point[below[:, numbers]]
        if not ((others >= 1900) & (others <= 2100)).any():
            return True
    elif counted and len(values) > 2:
        if len(below) < 10 or values[0] or set(np.diff(grid.point[below[0]]).tolist()) == {1}:
            return False
    elif numbers.any():
        return False
    else:
        # Among words, a name is what does not come again in its column.
        again = sum(
            fold(grid.texts[cell]) in {fold(grid.texts[code]) for code in set(column.tolist())}
            for cell, column in zip(cells, below.T, strict=True)
            if cell
        )
        if not again or 2 * again >= np.count_nonzero(cells):
            return not again
    raise Ambiguous(
        tr(
            "Line {line} ({cells}) could be the names of the columns or an example. Which is it?",
            line=grid.lines[row],
            cells=few([cell for cell in grid.row(row) if cell], 6),
        ),
        {
            "--header yes": Answer(tr("Names of the columns"), choices.but(header=True)),
            "--header no": Answer(tr("An example"), choices.but(header=False)),
        },
    )


def _is_comment(grid: Grid, row: int) -> bool:
    first = grid.texts[grid.codes[row, 0]]
    return first.startswith("# ") or (first == "#" and grid.separator == " ")


def _uncommented(grid: Grid, row: int) -> list[str]:
    cells = grid.row(row)
    if not _is_comment(grid, row):
        return cells
    return [*cells[1:], ""] if cells[0] == "#" else [cells[0][2:], *cells[1:]]


def _header_above(grid: Grid, start: int) -> bool:
    """Names in a comment, as NumPy writes them, or fewer names than the rows have cells."""
    row = start - 1
    names = sum(map(bool, _uncommented(grid, row)))
    if _is_comment(grid, row):
        return bool(names == grid.lengths[start])
    touching = grid.lines[row] + 1 == grid.lines[start] and grid.separator != " "
    return bool(touching and 1 < names == grid.wordy[grid.codes[row]].sum())


def _is_units(grid: Grid, row: int) -> bool:
    return all(_UNITS.fullmatch(cell) for cell in grid.row(row))


def _orange(grid: Grid, start: int) -> tuple[list[Declared], int] | None:
    """Orange's columns, and the row after them. The row of roles may be blank, and so gone."""
    if start + 2 >= len(grid.codes):
        return None
    names, kinds, roles = (grid.row(start + offset) for offset in range(3))
    columns, first = orange_rows(names, kinds, roles), start + 3
    if not columns and grid.lines[start + 2] > grid.lines[start + 1] + 1:
        columns, first = orange_rows(names, kinds, [""] * len(names)), start + 2
    # In a table of letters, c and d come again further down.
    kinds_again = (grid.codes[first : first + TOP] == grid.codes[start + 1]).any(axis=0)
    return (columns, first) if columns and not kinds_again.all() else None


def _heading(grid: Grid, start: int) -> tuple[list[Declared], int]:
    """The columns that the header names, and the row after it."""
    return _orange(grid, start) or (list(map(orange_name, _uncommented(grid, start))), start + 1)


def _examples(grid: Grid, header: int | None, first: int) -> NDArray[np.bool_]:
    """Which rows are examples, and not units, comments, the header again, totals or footnotes."""
    codes = grid.codes
    keep = np.arange(len(codes)) >= first
    if header is not None:
        keep &= (codes != codes[header]).any(axis=1)
        if first + 1 < len(codes) and _is_units(grid, first):
            keep[first] = not grid.numeric[codes[first + 1, codes[first] > 0]].any()
    filled = np.count_nonzero(codes, axis=1)
    usual = np.sort(filled[first:])[(len(codes) - first) // 2] if first < len(codes) else 0
    hashes = [code for code in np.unique(codes[:, 0]).tolist() if grid.texts[code][:1] == "#"]
    for row in np.flatnonzero(np.isin(codes[:, 0], hashes)).tolist():
        if _is_comment(grid, row) or (filled[row] == 1 < usual and grid.wordy[codes[row, 0]]):
            keep[row] = False
    if len(grid.tail):
        return keep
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
        keep[row] = False
    return keep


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
    if header is not None and not _is_comment(grid, header):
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
