"""New examples for a trained network, read as its own table was and laid out in its columns."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from neurosim.data import series
from neurosim.data.base import Data
from neurosim.data.choices import AUTOMATIC, ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid, Declared, Progress, gather
from neurosim.data.importing.formats.loading import Path, Source, choose_sheet, load
from neurosim.data.importing.layout.row_groups import selected, with_groups_filled
from neurosim.data.importing.layout.table_region import TableRegion, find_table
from neurosim.data.importing.new_columns import NewColumns
from neurosim.data.new_cells import cause_of, number_column, option_name
from neurosim.data.options import ReadAs
from neurosim.data.preparation.columns import (
    CategoryColumn,
    InputColumn,
    NumberColumn,
    OptionColumn,
)
from neurosim.data.preparation.date_parts import split_date
from neurosim.data.preparation.dates import NO_TIME
from neurosim.data.preparation.errors import Unreadable
from neurosim.data.preparation.new_rows import SeriesColumns
from neurosim.data.preparation.spelling import fold, place_of
from neurosim.data.rows import Rows
from neurosim.language import InputError, tr, trn
from neurosim.language.user_text import few

_DATE_ORDERS = {"day": "dmy", "month": "mdy", "year": "ymd"}


class NewExamples(NamedTuple):
    # What is absent or unknown is NaN.
    rows: Rows
    notes: tuple[str, ...]
    # By row, from 0: why it can have no answer.
    unknown: Mapping[int, str]
    # The table, and its columns that the network has no use for.
    table: TableRegion
    unused: tuple[int, ...]

    @property
    def labels(self) -> dict[str, list[str]]:
        """Those columns, such as names, as they are written."""
        return {self.table.columns[index].name: self.table.texts(index) for index in self.unused}


def read_examples(
    path: Path, data: Data, choices: ImportChoices = AUTOMATIC, progress: Progress | None = None
) -> NewExamples:
    return match(load(path, progress), data, choices)


def match(source: Source, data: Data, choices: ImportChoices = AUTOMATIC) -> NewExamples:
    table = _new_table(source, data, choices)
    notes = [] if table.header is None else list(table.notes)
    if data.series and not {*map(fold, data.inputs)} <= {*map(fold, table.names)}:
        return _continuing(table, data, choices, notes)
    places, inputs, words = _places(table, data), set(data.inputs), [*data.rows.words]
    if table.header is None:
        table.columns = [Declared(name) for name in places]
    values, reader = np.full((len(table), len(data.columns)), np.nan), NewColumns(table, choices)
    for column, name in enumerate(data.columns):
        index = places.get(name)
        # Ignored words, such as names, are only copied beside the answers.
        if index is None or (name in data.ignored and words[column]):
            continue
        if name in data.sentences:
            texts = table.texts(index)
            codes = {text: code for code, text in enumerate(sorted(set(texts) - {""}))}
            values[:, column], words[column] = [codes.get(t, np.nan) for t in texts], tuple(codes)
            continue
        described = _described(data, column, table.columns[index].name)
        if isinstance(described, CategoryColumn):
            words[column] = tuple(described.known)
        values[:, column] = reader.read(index, described, name in inputs)
    reader.doubts.ask()
    notes += reader.notes
    gaps = np.isnan(values)[:, [name in inputs for name in data.columns]].sum(axis=1)
    # What is missing from a sequence is its padding.
    gaps[slice(None) if data.sequence else list(reader.unknown)] = 0
    if gaps.any():
        notes.append(
            trn(
                "{n} missing input is filled in from the training rows.",
                "{n} missing inputs are filled in from the training rows.",
                int(gaps.sum()),
            )
        )
    needed = {places.get(name) for name in (*inputs, *data.targets)}
    unused = tuple(index for index in range(len(table.columns)) if index not in needed)
    return NewExamples(Rows(values, words), tuple(notes), reader.unknown, table, unused)


def _new_table(source: Source, data: Data, choices: ImportChoices) -> TableRegion:
    """Find the table of new examples. A row too few would put the answers out of line."""
    read_as = data.read_as or ReadAs()
    choices = choices.but(totals=bool(choices.totals))
    grid = source[choose_sheet(source, choices)].under(choices.decimal or read_as.decimal)
    names = {fold(name) for name in (*data.columns, *dict(read_as.lists))}
    inputs = {
        fold(name): bool(words) for name, words in zip(data.columns, data.rows.words, strict=True)
    }
    inputs = {fold(name): inputs[fold(name)] for name in data.inputs}
    if data.inputs == data.sentences[:1] and not grid.declared:
        if grid.separator == " ":
            grid = _whole_lines(grid, None)
        if not {*map(fold, grid.row(0))} & names:
            # Sentences, a line each. Their commas and spaces part no columns.
            choices = choices.but(header=bool(choices.header))
            grid = grid if grid.numeric[grid.codes].all(axis=0).any() else _whole_lines(grid, None)
    if (
        data.series
        and len(grid.codes)
        and any(split_date(cell) for cell in grid.row(0) if len(cell) > 4)
    ):
        choices = choices.but(header=bool(choices.header))
    table = find_table(grid if grid.declared else _whole_lines(grid, names), choices, names, inputs)
    if table.names and fold(table.names[0]) in inputs:
        table = with_groups_filled(table, choices)
    return selected(table, choices.where)[0]


def _described(data: Data, column: int, heading: str) -> InputColumn:
    """Describe a column as the new file has it. An option may have a column of its own there."""
    described = data.input_column(column)
    if isinstance(described, OptionColumn) and fold(heading) != fold(described.question):
        return NumberColumn(described.name)
    return described


def _continuing(
    table: TableRegion, data: Data, choices: ImportChoices, notes: list[str]
) -> NewExamples:
    """Read new dates and values of a series, into its first two columns. A date is its time."""
    history, name = series.history_of(data), data.columns[series.VALUE]
    if choices.dates:
        history = history._replace(orders=(_DATE_ORDERS[choices.dates],))
    named = SeriesColumns(data.columns[series.DATE], name, (data.read_as or ReadAs()).where)
    every = tuple(range(len(table.columns)))
    found = named.find(history, table.names, [table.texts(index) for index in every])
    cells, reader = np.full((len(table), len(data.columns)), np.nan), NewColumns(table, choices)
    cells[:, series.DATE] = np.where(found.times == NO_TIME, np.nan, found.times)
    if found.value_column is not None:
        values = reader.read(found.value_column, number_column(data, series.VALUE))
        reader.doubts.ask()
        cells[:, series.VALUE] = np.where(found.left_out, np.nan, values)
        if place_of(name, table.names) is None and table.header is not None:
            other = table.names[found.value_column]
            notes.append(tr("“{other}” is taken as “{name}”.", other=other, name=name))
    cause = tr("It has no date that can be read, or it belongs to another series.")
    unknown = dict.fromkeys(np.flatnonzero(found.left_out).tolist(), cause)
    windows = series.windows_of(data)
    try:
        known, places = history.joined(found.times, cells[:, series.VALUE])
    except Unreadable as error:
        raise InputError(cause_of(error)) from error
    too_early = np.flatnonzero(~windows.can_predict(known, places))
    cause = tr("It needs a date, and {n} values before it.", n=windows.past)
    unknown = dict.fromkeys(too_early.tolist(), cause) | unknown
    return NewExamples(Rows(cells), (*notes, *reader.notes), unknown, table, every)


def _whole_lines(grid: CellGrid, names: Collection[str] | None) -> CellGrid:
    """Under a lone name, a line is one cell, even if it is 25 000 or New York."""

    def line(row: int) -> str:
        return grid.separator.join(grid.row(row)[: grid.lengths[row]])

    if (
        grid.separator in ("", "\t")
        or len(grid.tail)
        or not len(grid.codes)
        or (names is not None and fold(line(0)) not in names)
    ):
        return grid
    lines = ((number, [line(row)]) for row, number in enumerate(grid.lines.tolist()))
    return gather(lines, len(grid.lines), lambda share: None)


def _places(table: TableRegion, data: Data) -> dict[str, int]:
    """Where the table has each of the project's columns."""
    if table.header is None:
        for left_out in ((), data.targets, data.ignored, data.targets + data.ignored):
            names = [name for name in data.columns if name not in left_out]
            if len(names) == len(table.columns):
                return {name: index for index, name in enumerate(names)}
        raise InputError(
            tr(
                "The file has no header and {count} columns, but the network's inputs are "
                "{inputs}: {names}.",
                count=len(table.columns),
                inputs=len(data.inputs),
                names=few(data.inputs),
            )
        )
    exact = {name: index for index, name in enumerate(table.names)}
    ours = set(data.columns)
    loose = {fold(name): index for name, index in exact.items() if name not in ours}
    places = {name: exact.get(name, loose.get(fold(name), -1)) for name in data.columns}
    for question, _ in (data.read_as or ReadAs()).lists:
        if (index := place_of(question, table.names)) is not None:
            options = [name for name in data.columns if name.startswith(option_name(question, ""))]
            places |= dict.fromkeys(options, index)
    if absent := [name for name in data.inputs if places[name] < 0]:
        raise InputError(
            tr(
                "The network needs columns that the file lacks: {absent}. The file has {names}.",
                absent=few(absent),
                names=few(table.names),
            )
        )
    return {name: index for name, index in places.items() if index >= 0}
