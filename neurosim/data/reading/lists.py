"""Cells that list the options ticked in a form, such as "Bike;Golf". Each option is an input."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from neurosim.data.reading.cells import is_number
from neurosim.data.reading.grid import Declared, check_size
from neurosim.data.reading.layout import Table
from neurosim.data.spelling import fold, tidy

_SEPARATORS = ";,|"
_MOST_OPTIONS, _MOST_LISTS = 50, 20_000


def option_name(column: str, option: str) -> str:
    return f"{column}: {option}"


def options_of(column: str, names: Sequence[str]) -> list[str]:
    start = option_name(column, "")
    return [name.removeprefix(start) for name in names if name.startswith(start)]


def ticked(text: str, separator: str) -> list[str]:
    return [option for part in text.split(separator) if (option := tidy(part))]


def found_options(table: Table, index: int) -> tuple[str, list[str]] | None:
    """A column's separator and options, if it is such a list."""
    grid = table.grid
    if not grid.wordy[table.codes[:200, index]].any() or len(grid.tail):
        return None
    codes = np.unique(table.codes[:, index])
    texts = [grid.texts[code] for code in codes[grid.wordy[codes]][:_MOST_LISTS]]
    for separator in _SEPARATORS:
        lists = [options for text in texts if (options := ticked(text, separator))]
        counts = Counter(option for options in lists for option in options)
        spellings = {fold(option): option for option, _ in counts.most_common()[::-1][-999:]}
        # In "Newtown, east" and "Rossi, Anna", each part has a place of its own.
        firsts, others = {each[0] for each in lists}, {o for each in lists for o in each[1:]}
        mixes = len(firsts & others) > 1 and len({*map(len, lists)}) > 1
        recur = counts.total() >= 2 * len(spellings) and len(spellings) <= _MOST_OPTIONS
        if mixes and recur and not all(map(is_number, counts)):
            return separator, sorted(spellings.values())
    return None


def expanded(
    table: Table, lists: Mapping[int, tuple[str, list[str]]]
) -> tuple[Table, dict[int, tuple[str, str]]]:
    """With a column of 0 and 1 for each option; and by row, a column and its option not listed."""
    if not lists:
        return table, {}
    check_size(len(table), len(table.columns) + sum(len(each) for _, each in lists.values()))
    grid, no = table.grid, len(table.grid.texts)
    grid = replace(
        grid,
        texts=[*grid.texts, "0", "1"],
        units=[*grid.units, "", ""],
        point=np.append(grid.point, [0, 1]),
        comma=np.append(grid.comma, [0, 1]),
        numeric=np.append(grid.numeric, [True, True]),
        wordy=np.append(grid.wordy, [False, False]),
    )
    blocks, columns, unknown = [], [], dict[int, tuple[str, str]]()
    for index, column in enumerate(table.columns):
        if index not in lists:
            blocks.append(table.codes[:, index])
            columns.append(column)
            continue
        separator, options = lists[index]
        known = [*map(fold, options)]
        codes, rows = np.unique(table.codes[:, index], return_inverse=True)
        given = [
            {fold(option): option for option in ticked(grid.texts[code], separator)}
            if grid.wordy[code] or grid.numeric[code] or fold(grid.texts[code]) in known
            else {}
            for code in codes
        ]
        blocks.append(no + np.array([[option in each for option in known] for each in given])[rows])
        columns += [Declared(option_name(column.name, o), "number", "input") for o in options]
        new = [next((o for key, o in each.items() if key not in known), "") for each in given]
        unknown |= {row: (column.name, new[at]) for row, at in enumerate(rows.tolist()) if new[at]}
    codes = np.column_stack(blocks).astype(table.codes.dtype)
    grid.tail = np.empty((0, len(columns)), np.uint8)
    return replace(table, grid=grid, codes=codes, columns=columns), unknown
