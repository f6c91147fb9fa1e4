"""Finding where a table starts among a sheet's cells, and reading the names of its columns.

Real files have titles and comments above the table, headers of two rows, rows of units, or no
header at all. The main clue is a row of words above columns of numbers. `cell_grid` explains codes,
rows, lines, and numeric and wordy cells.
"""

import re
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion
from neurosim.data.importing.formats.cell_grid import CellGrid, ColumnHeading, Indices
from neurosim.data.importing.formats.declared_columns import orange_columns, orange_name
from neurosim.data.preparation.cells import UNIT, usual_unit
from neurosim.data.preparation.date_parts import split_date
from neurosim.data.preparation.spelling import fold
from neurosim.language import InputError, tr
from neurosim.language.user_text import first_few

# The header is looked for among this many rows.
TOP_ROWS = 200

# A cell in a row of units: (kg), [m/s], cm, €, a dash, or nothing.
_UNITS = re.compile(rf"[(\[].*[)\]]|{UNIT}|€|-|")
_NUMBER_OF = re.compile(r"(?i)# (of|di) ")


def table_start(
    grid: CellGrid, choices: ImportChoices, expected: Collection[str]
) -> tuple[int, bool]:
    """Return the table's first row, and whether that row is a header.

    `expected` has the folded names of a project's columns, if new examples are being read for it.
    """
    if choices.header and choices.header_row is not None:
        if choices.header_row not in grid.lines:
            raise InputError(tr("Row {row} holds no names.", row=choices.header_row))
        start, has_header = int(grid.lines.searchsorted(choices.header_row)), True
    else:
        start, has_header = _guess_start(grid, choices, expected)
    if has_header and start > 0 and _two_row_names(grid, start - 1):
        start -= 1
    return start, has_header


def _guess_start(
    grid: CellGrid, choices: ImportChoices, expected: Collection[str]
) -> tuple[int, bool]:
    """Guess the table's first row, and whether it is a header unless the user has said."""
    if expected and choices.header is not False:
        row = _row_with_names(grid, expected)
        if row is not None:
            return row, True
    start = int(_rows_shaped_like_table(grid).argmax())
    if _orange_header(grid, start):
        return start, True
    number_columns = _number_columns(grid, grid.codes[start + 1 : TOP_ROWS])
    start = _fullest_row_of_words(grid, start, number_columns)
    has_header = choices.header
    if has_header is None:
        has_header = bool(_two_row_names(grid, start)) or _is_header(grid, start, number_columns)
        if not has_header and start > 0 and _has_header_above(grid, start):
            return start - 1, True
    # Short rows of numbers just above the table are examples with missing values.
    while not has_header and start > 0 and not grid.wordy[grid.codes[start - 1]].any():
        start -= 1
    return start, has_header


def _row_with_names(grid: CellGrid, expected: Collection[str]) -> int | None:
    """Return the row near the top that has most of the expected names, if there is one."""
    top = grid.codes[:TOP_ROWS]
    hits = [
        sum(fold(cell) in expected for cell in grid.row(row) if cell)
        for row in range(min(len(top), 30))
    ]
    widest = (top > 0).sum(axis=1).max()
    return hits.index(max(hits)) if 2 * max(hits) > min(len(expected), widest) else None


def _number_columns(grid: CellGrid, codes: Indices) -> NDArray[np.bool_]:
    """Mark the columns that have more numbers than words in these rows of codes."""
    return np.asarray(grid.numeric[codes].sum(axis=0) > grid.wordy[codes].sum(axis=0))


def _fullest_row_of_words(grid: CellGrid, start: int, number_columns: NDArray[np.bool_]) -> int:
    """Return the fullest of the rows of words from `start` down to the first numbers.

    This skips a wide title, such as "Class 3B, Term 1, 2024" above "name, maths, art".
    """
    top = grid.codes[:TOP_ROWS]
    filled = (top > 0).sum(axis=1)
    number_count = number_columns.sum()
    for row in range(start + 1, min(start + 10, len(top) - 1)):
        over_numbers = top[row, number_columns]
        if not number_count or grid.numeric[over_numbers].any():
            break
        # One word over the only column of numbers may be a mistyped example, unless its row is
        # fuller than the header so far.
        fewest_words = 1 if number_count == 1 and filled[row] > filled[start] else 2
        if grid.wordy[over_numbers].sum() < fewest_words:
            continue
        recurs = (top[row + 1 :] == top[row])[:, grid.wordy[top[row]]].any()
        # A row that says one thing of every column, such as a share's ticker, names none.
        is_one_label = number_count > 1 and len(set(over_numbers.tolist())) == 1
        if filled[row] >= filled[start] and not (recurs or is_one_label or is_units_row(grid, row)):
            start = row
    return start


def _rows_shaped_like_table(grid: CellGrid) -> NDArray[np.bool_]:
    """Mark the top rows that are about as full as the table's, unlike titles and comments."""
    top = grid.codes[:TOP_ROWS]
    numeric = grid.numeric[top]
    wordy = grid.wordy[top]
    filled = (top > 0).sum(axis=1)
    usual_filled = np.sort(filled)[len(filled) * 2 // 3]
    comments = np.array([is_comment(grid, row) for row in range(len(top))])
    body = (filled > usual_filled / 2) & ~comments
    if grid.separator in (" ", ","):
        # A title such as "Heights of class 3B" falls apart at its own spaces or commas. It is
        # known by its odd length, and by a next row that has no numbers or is such a title too.
        usual_length = np.sort(grid.lengths[:TOP_ROWS])[len(top) // 2]
        uneven_prose = (grid.lengths[:TOP_ROWS] != usual_length) & wordy.any(axis=1)
        body[:-1] &= ~(uneven_prose[:-1] & (~numeric.any(axis=1) | uneven_prose)[1:])
        if grid.separator == " ":
            # R's header is one name short.
            fits = np.isin(grid.lengths[:TOP_ROWS], (usual_length - 1, usual_length))
            body = (body & numeric.any(axis=1)) | (fits & ~comments & (filled > 1))
    return np.asarray(body)


def _is_header(grid: CellGrid, row: int, number_columns: NDArray[np.bool_]) -> bool:
    """Say whether a row names the columns. Raise Ambiguous if it could as well be an example.

    `number_columns` marks the columns that hold numbers below this row.
    """
    cells = grid.codes[row]
    below = grid.codes[row + 1 : row + TOP_ROWS]
    words_over_numbers = int(grid.wordy[cells[number_columns]].sum())
    values = grid.point[cells[grid.numeric[cells]]]
    if not len(below):
        return not len(values)
    # Names may be numbers too: 0, 1, 2 as pandas writes them, or years such as 2010, 2015, 2020.
    steps = set(np.diff(values).tolist())
    counts_up = steps == {1} and values[0] in (0, 1)
    are_years = len(steps) == 1 and steps < {-1, 1, 2, 5, 10} and 1900 <= values[0] <= 2100
    if words_over_numbers:
        if words_over_numbers >= len(values) or counts_up or are_years:
            return True
    elif are_years:
        if not could_be_years(grid.point[below[:, number_columns]]).any():
            return True
    elif counts_up and len(values) > 2:
        if len(below) < 10 or values[0] != 0 or set(np.diff(grid.point[below[0]]).tolist()) == {1}:
            return False
    elif number_columns.any():
        return False
    else:
        # In a table of words, a name such as "colour" does not come again in its column.
        recurring = sum(
            fold(grid.texts[cell]) in {fold(grid.texts[code]) for code in set(column.tolist())}
            for cell, column in zip(cells, below.T, strict=True)
            if cell
        )
        if recurring == 0:
            return True
        if 2 * recurring >= np.count_nonzero(cells):
            return False
    raise _header_or_example(grid, row)


def could_be_years(values: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Mark the values from 1900 to 2100."""
    return (values >= 1900) & (values <= 2100)


def _header_or_example(grid: CellGrid, row: int) -> Ambiguous:
    question = tr(
        "Line {line} ({cells}) could be the names of the columns or an example. Which is it?",
        line=grid.lines[row],
        cells=first_few([cell for cell in grid.row(row) if cell], 6),
    )
    answers = (
        ImportAnswer(tr("Names of the columns"), "--header", "yes"),
        ImportAnswer(tr("An example"), "--header", "no"),
    )
    return Ambiguous([ImportQuestion(question, answers)])


def _two_row_names(grid: CellGrid, upper_row: int) -> list[str]:
    """Return the joined names of a header in two rows, or [] if none starts at this row.

    This one gives "Name", "Written Term 1", "Written Term 2" and so on:

        Name  Written          Oral
              Term 1   Term 2  Term 1  Term 2
    """
    if upper_row + 2 >= len(grid.codes) or grid.lines[upper_row + 1] > grid.lines[upper_row] + 1:
        return []
    upper, lower = grid.codes[upper_row : upper_row + 2]
    are_names = _is_lower_header_row(grid, upper_row + 1)
    # A name that is merged down the two rows stands in both.
    lower = np.where(lower == upper, 0, lower)
    repeated = np.array([code > 0 and (lower == code).sum() > 1 for code in lower])
    has_gaps = ((lower == 0) & (upper > 0)).any()
    continues_group = ((upper[1:] == 0) | (upper[1:] == upper[:-1])) & (lower[1:] > 0)
    if not (are_names and continues_group.any() and (has_gaps or repeated.any())):
        return []
    if (upper > 0).sum() < 2 or is_units_row(grid, upper_row + 1) or grid.separator == " ":
        return []
    names = []
    group = 0
    for above, below, is_repeated in zip(upper, lower, repeated, strict=True):
        # Under an empty upper cell, a name may still belong to the group on its left.
        stays_in_group = not above and below and (is_repeated or has_gaps)
        if not stays_in_group:
            group = above
        names.append(f"{grid.texts[group]} {grid.texts[below]}".strip())
    return names


def _is_lower_header_row(grid: CellGrid, row: int) -> bool:
    """Say whether a row has names over the columns of numbers: words, years, or 1, 2, 1, 2."""
    upper, lower = grid.codes[row - 1 : row + 1]
    body = grid.codes[row + 1 : row - 1 + TOP_ROWS]
    values = grid.point[lower]
    number_names = could_be_years(values) & ~could_be_years(grid.point[body]).any(axis=0)
    columns = np.arange(len(upper))
    group_starts = np.maximum.accumulate(np.where(upper > 0, columns, 0))
    counts_in_group = values == columns - group_starts + 1
    if counts_in_group.sum() > 3:
        number_names |= counts_in_group
    name_count = (grid.wordy[lower] | number_names)[_number_columns(grid, body)].sum()
    return bool(name_count > 1 and (grid.numeric[lower] == number_names).all())


def is_comment(grid: CellGrid, row: int) -> bool:
    """Say whether a row is a comment, which starts with "# ".

    In a row of several cells the sign may mean "number": in "# of siblings", and always in a
    workbook.
    """
    first = grid.texts[grid.codes[row, 0]]
    if np.count_nonzero(grid.codes[row]) > 1 and (grid.is_sheet or _NUMBER_OF.match(first)):
        return False
    return first.startswith("# ") or (first == "#" and grid.separator == " ")


def _uncommented(grid: CellGrid, row: int) -> list[str]:
    """Return a row's cells without the sign that makes it a comment."""
    cells = grid.row(row)
    if not is_comment(grid, row):
        return cells
    return [*cells[1:], ""] if cells[0] == "#" else [cells[0][2:], *cells[1:]]


def _has_header_above(grid: CellGrid, start: int) -> bool:
    """Say whether the row above the first example is a header, though not shaped like one.

    It may be a comment, as NumPy writes "# x y z", or have fewer names than the rows have cells.
    """
    row = start - 1
    name_count = sum(map(bool, _uncommented(grid, row)))
    if is_comment(grid, row):
        return bool(name_count == grid.lengths[start])
    touching = grid.lines[row] + 1 == grid.lines[start] and grid.separator != " "
    return bool(touching and 1 < name_count == grid.wordy[grid.codes[row]].sum())


def is_units_row(grid: CellGrid, row: int) -> bool:
    """Say whether a row holds only units and empty cells, as in "(cm), kg, -"."""
    return all(_UNITS.fullmatch(cell) for cell in grid.row(row))


def _orange_header(grid: CellGrid, start: int) -> tuple[list[ColumnHeading], int] | None:
    """Return the columns of Orange's three-row header and the row after it, or None."""
    if start + 2 >= len(grid.codes) or grid.codes.shape[1] < 2:
        return None
    # Outside Orange's own files, which have tabs, several words are no list of categories.
    if grid.separator != "\t" and all(" " in cell for cell in grid.row(start + 1) if cell):
        return None
    names, kinds, roles = (grid.row(start + offset) for offset in range(3))
    columns, first = orange_columns(names, kinds, roles), start + 3
    if not columns and grid.lines[start + 2] > grid.lines[start + 1] + 1:
        # The line of roles was blank, so the grid has no row for it.
        columns, first = orange_columns(names, kinds, [""] * len(names)), start + 2
    # Orange writes c for continuous and d for discrete. In a mere table of letters, they come
    # again further down.
    kinds_again = (grid.codes[first : first + TOP_ROWS] == grid.codes[start + 1]).any(axis=0)
    return (columns, first) if columns and not kinds_again.all() else None


def read_header(grid: CellGrid, start: int) -> tuple[list[ColumnHeading], int]:
    """Return the columns that the header at row `start` names, and the row after it."""
    if joined := _two_row_names(grid, start):
        return list(map(ColumnHeading, joined)), start + 2
    if orange := _orange_header(grid, start):
        return orange
    columns = [orange_name(name) for name in _uncommented(grid, start)]
    # Above the name of its index, pandas writes a row for each level of the columns' names. Share
    # prices have "Price, Close", then "Ticker, AAPL", then "Date,". The second is skipped.
    return columns, start + (2 if _has_index_row(grid, start + 2) else 1)


def names_the_index(grid: CellGrid, row: int) -> bool:
    """Say whether a row under the header only names the first column, as pandas writes it."""
    if row + 1 >= len(grid.codes) or grid.codes[row, 1:].any() or not grid.codes[row + 1, 1:].any():
        return False
    name, cell = grid.row(row)[0], grid.row(row + 1)[0]
    return bool(name[:1].isalpha() and not split_date(name) and split_date(cell))


def _has_index_row(grid: CellGrid, row: int) -> bool:
    """Say whether this row names the index, under a row that has no numbers."""
    return names_the_index(grid, row) and not grid.numeric[grid.codes[row - 1]].any()


def with_units(columns: list[ColumnHeading], cells: list[str]) -> list[ColumnHeading]:
    """Return the columns with the units that the cells of a row of units give them."""
    units = (usual_unit(cell.strip("()[]")) for cell in cells)
    # Under a heading of per cent, 12 stays 12.
    return [
        column._replace(unit=unit) if unit != "%" and re.fullmatch(f"{UNIT}|€", unit) else column
        for column, unit in zip(columns, units, strict=True)
    ]
