"""Columns that list the options ticked in a form, such as "Bike;Golf" under "Sports".

Such a column is replaced by one input of 0 or 1 for each option: "Sports: Bike", "Sports: Golf".
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from neurosim.data.importing.formats.cell_grid import ColumnHeading, check_size
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.new_cells import option_name
from neurosim.data.preparation.cells import is_number
from neurosim.data.preparation.columns import ticked_options
from neurosim.data.preparation.spelling import fold, tidy

_SEPARATORS = ";,|"
_MOST_OPTIONS = 50
# No more of a column's distinct cells than this are examined.
_MOST_LISTS = 20_000


class OptionList(NamedTuple):
    """What separates the options in a column's cells, and all the options that occur."""

    separator: str
    options: list[str]


def _split_options(text: str, separator: str) -> list[str]:
    return [option for part in text.split(separator) if (option := tidy(part))]


def find_option_list(table: TableRegion, index: int) -> OptionList | None:
    """Return a column's separator and options, or None if its cells are not such lists."""
    grid = table.grid
    if not grid.wordy[table.codes[:200, index]].any() or len(grid.tail):
        return None
    codes = np.unique(table.codes[:, index])
    texts = [grid.texts[code] for code in codes[grid.wordy[codes]][:_MOST_LISTS]]
    for separator in _SEPARATORS:
        lists = [options for text in texts if (options := _split_options(text, separator))]
        counts = Counter(option for options in lists for option in options)
        # The commonest spelling of each option comes last, and so is the one that is kept.
        spellings = {fold(option): option for option, _ in reversed(counts.most_common()[:999])}
        # Options come in any place and in any number. In "Newtown, east" and "Rossi, Anna", each
        # part has a place of its own.
        firsts = {options[0] for options in lists}
        later = {option for options in lists for option in options[1:]}
        are_mixed = len(firsts & later) > 1 and len({*map(len, lists)}) > 1
        recur = counts.total() >= 2 * len(spellings) and len(spellings) <= _MOST_OPTIONS
        if are_mixed and recur and not all(map(is_number, counts)):
            return OptionList(separator, sorted(spellings.values()))
    return None


def with_option_columns(table: TableRegion, lists: Mapping[int, OptionList]) -> TableRegion:
    """Replace each of these columns by a column of 0 and 1 for each of its options."""
    if not lists:
        return table
    check_size(len(table), len(table.columns) + sum(len(options) for _, options in lists.values()))
    # The grid gets two more distinct cells, "0" and "1".
    grid = table.grid
    code_of_zero = len(grid.texts)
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
        ticked_by_cell = [ticked_options(grid.texts[code], separator) for code in codes]
        is_ticked = np.array([[option in ticked for option in known] for ticked in ticked_by_cell])
        blocks.append(np.where(is_ticked, code_of_zero + 1, code_of_zero)[rows])
        columns += [
            ColumnHeading(option_name(column.name, option), "number", "input") for option in options
        ]
    codes = np.column_stack(blocks).astype(table.codes.dtype)
    grid.tail = np.empty((0, len(columns)), np.uint8)
    return replace(table, grid=grid, codes=codes, columns=columns)
