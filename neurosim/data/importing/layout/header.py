"""Where a table starts among a sheet's cells, and whether its first row names the columns."""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion
from neurosim.data.importing.formats.cell_grid import CellGrid, Declared
from neurosim.data.importing.formats.declared_columns import orange_name, orange_rows
from neurosim.data.preparation.cells import UNIT, usual_unit
from neurosim.data.preparation.date_parts import split_date
from neurosim.data.preparation.spelling import fold
from neurosim.language import InputError, tr
from neurosim.language.user_text import few

# The header is looked for among this many rows.
TOP = 200

_UNITS = re.compile(rf"[(\[].*[)\]]|{UNIT}|€|-|")
_COUNT = re.compile(r"(?i)# (of|di) ")


def table_start(
    grid: CellGrid, choices: ImportChoices, expected: Collection[str]
) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    if choices.header and choices.header_row is not None:
        if choices.header_row not in grid.lines:
            raise InputError(tr("Row {row} holds no names.", row=choices.header_row))
        start, named = int(grid.lines.searchsorted(choices.header_row)), True
    else:
        start, named = _found_start(grid, choices, expected)
    return start - bool(named and start and _joined_names(grid, start - 1)), named


def _found_start(
    grid: CellGrid, choices: ImportChoices, expected: Collection[str]
) -> tuple[int, bool]:
    top = grid.codes[:TOP]
    numeric, wordy, filled = grid.numeric[top], grid.wordy[top], (top > 0).sum(axis=1)
    if expected and choices.header is not False:
        hits = [sum(fold(c) in expected for c in grid.row(r) if c) for r in range(len(top))[:30]]
        if 2 * max(hits) > min(len(expected), filled.max()):
            return hits.index(max(hits)), True
    start = int(_body(grid).argmax())
    if _orange(grid, start):
        return start, True
    below = slice(start + 1, None)
    numbers = numeric[below].sum(axis=0) > wordy[below].sum(axis=0)

    # Of several rows of words above the numbers, the fullest is the header.
    for row in range(start + 1, min(start + 10, len(top) - 1)):
        if numeric[row, numbers].any() or not numbers.any():
            break
        if wordy[row, numbers].sum() < min(numbers.sum() + (filled[row] <= filled[start]), 2):
            continue
        recurs = (top[row + 1 :] == top[row])[:, wordy[row]].any()
        # A row that says one thing of every column, such as a share's ticker, names none.
        is_one_label = numbers.sum() > 1 and len(set(top[row, numbers].tolist())) == 1
        if filled[row] >= filled[start] and not (recurs or is_one_label or is_units(grid, row)):
            start = row
    named = choices.header
    if named is None:
        named = bool(_joined_names(grid, start)) or _is_header(grid, start, numbers)
    if not named and choices.header is None and start and _header_above(grid, start):
        return start - 1, True
    while not named and start and not wordy[start - 1].any():
        start -= 1
    return start, named


def _body(grid: CellGrid) -> NDArray[np.bool_]:
    """Which of the top rows have the table's shape, unlike titles and comments."""
    top = grid.codes[:TOP]
    numeric, wordy, filled = grid.numeric[top], grid.wordy[top], (top > 0).sum(axis=1)
    usual = np.sort(filled)[len(filled) * 2 // 3]
    comments = np.array([is_comment(grid, row) for row in range(len(top))])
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
    return np.asarray(body)


def _is_header(grid: CellGrid, row: int, numbers: NDArray[np.bool_]) -> bool:
    """`numbers` marks the columns that hold numbers below this row."""
    cells, below = grid.codes[row], grid.codes[row + 1 : row + TOP]
    words, values = int(grid.wordy[cells[numbers]].sum()), grid.point[cells[grid.numeric[cells]]]
    if not len(below):
        return not len(values)
    # Names may be numbers too: 0, 1, 2 as pandas writes them, or years.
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
    question = tr(
        "Line {line} ({cells}) could be the names of the columns or an example. Which is it?",
        line=grid.lines[row],
        cells=few([cell for cell in grid.row(row) if cell], 6),
    )
    answers = (
        ImportAnswer(tr("Names of the columns"), "--header", "yes"),
        ImportAnswer(tr("An example"), "--header", "no"),
    )
    raise Ambiguous([ImportQuestion(question, answers)])


def _joined_names(grid: CellGrid, upper: int) -> list[str]:
    """The names of a header in two rows, as Written stands over Term 1 and Term 2; else none."""
    if upper + 2 >= len(grid.codes) or grid.lines[upper + 1] > grid.lines[upper] + 1:
        return []
    (top, low), body = grid.codes[upper : upper + 2], grid.codes[upper + 2 : upper + TOP]
    numbers = grid.numeric[body].sum(axis=0) > grid.wordy[body].sum(axis=0)
    years = (grid.point[low] >= 1900) & (grid.point[low] <= 2100)
    years &= ~((grid.point[body] >= 1900) & (grid.point[body] <= 2100)).any(axis=0)
    # Or each group numbers its columns from 1.
    places = np.arange(len(top))
    counts = grid.point[low] == places + 1 - np.maximum.accumulate(np.where(top > 0, places, 0))
    years |= counts & (counts.sum() > 3)
    are_names = (grid.wordy[low] | years)[numbers].sum() > 1 and (grid.numeric[low] == years).all()
    # A name that is merged down the two rows stands in both.
    low = np.where(low == top, 0, low)
    twins = np.array([code > 0 and (low == code).sum() > 1 for code in low])
    has_gaps = ((low == 0) & (top > 0)).any()
    groups = ((top[1:] == 0) | (top[1:] == top[:-1])) & (low[1:] > 0)
    if not (are_names and groups.any() and (has_gaps or twins.any())) or (top > 0).sum() < 2:
        return []
    if is_units(grid, upper + 1) or grid.separator == " ":
        return []
    names, group = [], 0
    for above, below, is_twin in zip(top, low, twins, strict=True):
        group = above or (group if below and (is_twin or has_gaps) else 0)
        names.append(f"{grid.texts[group]} {grid.texts[below]}".strip())
    return names


def is_comment(grid: CellGrid, row: int) -> bool:
    """In "# of siblings", as anywhere in a workbook's full row, the sign means "number"."""
    first = grid.texts[grid.codes[row, 0]]
    if np.count_nonzero(grid.codes[row]) > 1 and (grid.is_sheet or _COUNT.match(first)):
        return False
    return first.startswith("# ") or (first == "#" and grid.separator == " ")


def _uncommented(grid: CellGrid, row: int) -> list[str]:
    cells = grid.row(row)
    if not is_comment(grid, row):
        return cells
    return [*cells[1:], ""] if cells[0] == "#" else [cells[0][2:], *cells[1:]]


def _header_above(grid: CellGrid, start: int) -> bool:
    """Names in a comment, as NumPy writes them, or fewer names than the rows have cells."""
    row = start - 1
    names = sum(map(bool, _uncommented(grid, row)))
    if is_comment(grid, row):
        return bool(names == grid.lengths[start])
    touching = grid.lines[row] + 1 == grid.lines[start] and grid.separator != " "
    return bool(touching and 1 < names == grid.wordy[grid.codes[row]].sum())


def is_units(grid: CellGrid, row: int) -> bool:
    return all(_UNITS.fullmatch(cell) for cell in grid.row(row))


def _orange(grid: CellGrid, start: int) -> tuple[list[Declared], int] | None:
    """Orange's columns, and the row after them. The row of roles may be blank, and so gone."""
    if start + 2 >= len(grid.codes) or grid.codes.shape[1] < 2:
        return None
    # Outside Orange's own files, which have tabs, several words are no list of categories.
    if grid.separator != "\t" and all(" " in cell for cell in grid.row(start + 1) if cell):
        return None
    names, kinds, roles = (grid.row(start + offset) for offset in range(3))
    columns, first = orange_rows(names, kinds, roles), start + 3
    if not columns and grid.lines[start + 2] > grid.lines[start + 1] + 1:
        columns, first = orange_rows(names, kinds, [""] * len(names)), start + 2
    # In a table of letters, c and d come again further down.
    kinds_again = (grid.codes[first : first + TOP] == grid.codes[start + 1]).any(axis=0)
    return (columns, first) if columns and not kinds_again.all() else None


def heading(grid: CellGrid, start: int) -> tuple[list[Declared], int]:
    """The columns that the header names, and the row after it."""
    if joined := _joined_names(grid, start):
        return list(map(Declared, joined)), start + 2
    if orange := _orange(grid, start):
        return orange
    columns = [orange_name(name) for name in _uncommented(grid, start)]
    # Above the name of its index, pandas writes a row for each level of the columns' names.
    return columns, start + (2 if _has_index_row(grid, start + 2) else 1)


def names_the_index(grid: CellGrid, row: int) -> bool:
    """Say whether a row under the header only names the first column, as pandas writes it."""
    if row + 1 >= len(grid.codes) or grid.codes[row, 1:].any() or not grid.codes[row + 1, 1:].any():
        return False
    name, cell = grid.row(row)[0], grid.row(row + 1)[0]
    return bool(name[:1].isalpha() and not split_date(name) and split_date(cell))


def _has_index_row(grid: CellGrid, row: int) -> bool:
    return names_the_index(grid, row) and not grid.numeric[grid.codes[row - 1]].any()


def with_units(columns: list[Declared], cells: list[str]) -> list[Declared]:
    units = (usual_unit(cell.strip("()[]")) for cell in cells)
    # Under a heading of per cent, 12 stays 12.
    return [
        column._replace(unit=unit) if unit != "%" and re.fullmatch(f"{UNIT}|€", unit) else column
        for column, unit in zip(columns, units, strict=True)
    ]
