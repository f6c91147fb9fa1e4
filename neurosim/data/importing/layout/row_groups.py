"""Groups of rows: filling in a group's name under a merged cell, and keeping only one group."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion, column_at
from neurosim.data.importing.layout.header import could_be_years
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.preparation.cells import parse_number
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.language import InputError, tr
from neurosim.language.user_text import first_few


def with_groups_filled(table: TableRegion, choices: ImportChoices) -> TableRegion:
    """Fill the empty cells under each group's name, in place, if the user says that they repeat it.

    A merged cell that is saved as CSV stands in its first row alone: "3A", "", "", "3B", "", "". So
    does a value that is followed by missing ones. Only the user knows which it is, so this raises
    Ambiguous until `choices.merged` says. Only the first two columns are looked at.
    """
    grid = table.grid
    if grid.declared or len(grid.tail) or choices.merged is False:
        return table
    for index, column in enumerate(table.codes.T[:2]):
        starts = np.flatnonzero(column)
        names = column[starts]
        sizes = np.diff(starts, append=len(column))
        are_years = could_be_years(grid.point[names])
        # In a second column the names may recur, as classes do under each school.
        differ = index > 0 or len(np.unique(names)) == len(names)
        is_grouped = column[0] and len(names) > 1 and sizes.min() > 1 and differ
        if not (is_grouped and (grid.wordy[names] | are_years).all()):
            break
        if choices.merged is None:
            raise _merged_or_missing(table.names[index], grid.texts[names[0]])
        column[:] = np.repeat(names, sizes)
        note = tr(
            "In column “{column}”, an empty cell repeats the one above.", column=table.names[index]
        )
        table.notes.append(note)
    return table


def _merged_or_missing(column: str, name: str) -> Ambiguous:
    text = tr(
        "In column “{column}”, “{name}” is followed by empty cells. What do they mean?",
        column=column,
        name=name,
    )
    answers = (
        ImportAnswer(tr("The same as the cell above"), "--merged", "yes"),
        ImportAnswer(tr("The value is missing"), "--merged", "no"),
    )
    return Ambiguous([ImportQuestion(text, answers)])


def filter_rows(
    table: TableRegion, where: Mapping[str, str]
) -> tuple[TableRegion, tuple[tuple[str, str], ...]]:
    """Keep the rows that have these values, as `--where country=Italy` asks.

    Also return the conditions as (column, value), with each column named as the table names it.
    """
    conditions = []
    for wanted, value in where.items():
        index = column_at(wanted, table.names)
        grid = table.grid
        codes = np.unique(table.codes[:, index]).tolist()
        texts = {code: grid.texts[code] for code in codes}
        number = parse_number(tidy(value))[0]
        matching = [code for code in codes if texts[code] == tidy(value)]
        if not matching:
            # Another spelling will do, such as italy for Italy or 5.0 for 5.
            matching = [
                code
                for code in codes
                if fold(texts[code]) == fold(value) or grid.point[code] == number
            ]
        rows = np.isin(table.codes[:, index], matching)
        tail = grid.tail[grid.tail[:, index] == number] if len(grid.tail) else grid.tail
        if not rows.any() and not len(tail):
            message = tr(
                "No row has “{value}” in “{column}”. It has {known}.",
                value=value,
                column=table.names[index],
                known=first_few(list(texts.values())),
            )
            raise InputError(message)
        note = tr(
            "Only the rows with “{value}” in “{column}” are read.",
            value=value,
            column=table.names[index],
        )
        table = replace(
            table,
            grid=replace(grid, tail=tail),
            codes=table.codes[rows],
            lines=table.lines[rows],
            notes=[*table.notes, note],
        )
        conditions.append((table.names[index], tidy(value)))
    return table, tuple(conditions)
