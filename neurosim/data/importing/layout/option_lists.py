"""Cells that list the options ticked in a form, such as "Bike;Golf". Each option is an input."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neurosim.data.importing.formats.cell_grid import Declared, check_size
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.new_cells import option_name
from neurosim.data.preparation.cells import is_number
from neurosim.data.preparation.columns import ticked_options
from neurosim.data.preparation.spelling import fold, tidy

_SEPARATORS = ";,|"
_MOST_OPTIONS, _MOST_LISTS = 50, 20_000


def ticked(text: str, separator: str) -> list[str]:
    return [option for part in text.split(separator) if (option := tidy(part))]


def found_options(table: TableRegion, index: int) -> tuple[str, list[str]] | None:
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


def expanded(table: TableRegion, lists: Mapping[int, tuple[str, list[str]]]) -> TableRegion:
    """Replace each of these columns by a column of 0 and 1 for each of its options."""
    if not lists:
        return table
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
    blocks, columns = [], []
    for index, column in enumerate(table.columns):
        if index not in lists:
            blocks.append(table.codes[:, index])
            columns.append(column)
            continue
        separator, options = lists[index]
        known = [fold(option) for option in options]
        codes, rows = np.unique(table.codes[:, index], return_inverse=True)
        given = [ticked_options(grid.texts[code], separator) for code in codes]
        blocks.append(no + np.array([[option in each for option in known] for each in given])[rows])
        columns += [Declared(option_name(column.name, o), "number", "input") for o in options]
    codes = np.column_stack(blocks).astype(table.codes.dtype)
    grid.tail = np.empty((0, len(columns)), np.uint8)
    return replace(table, grid=grid, codes=codes, columns=columns)
