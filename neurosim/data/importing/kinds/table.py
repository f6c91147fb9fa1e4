"""Reading new rows as a project's own table was read, and laying them out in its columns."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.base import Data
from neurosim.data.choices import ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid, ColumnHeading, grid_from_rows
from neurosim.data.importing.formats.loading import Source, choose_sheet
from neurosim.data.importing.layout.row_groups import filter_rows, with_groups_filled
from neurosim.data.importing.layout.table_region import TableRegion, find_table
from neurosim.data.importing.new_columns import NewColumnReader
from neurosim.data.new_cells import option_name
from neurosim.data.options import ReadAs
from neurosim.data.preparation.columns import (
    CategoryColumn,
    InputColumn,
    NumberColumn,
    OptionColumn,
)
from neurosim.data.preparation.spelling import fold, place_of
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.user_text import first_few


class NewExamples(NamedTuple):
    """The examples of a file, in the columns of a project's data."""

    # What is absent or unknown is NaN.
    rows: Rows
    notes: tuple[str, ...]
    # By row, from 0: why the network cannot answer it, such as a category that it never saw.
    unknown: Mapping[int, str]
    # The table, and its columns that the network has no use for.
    table: TableRegion
    unused: tuple[int, ...]

    @property
    def labels(self) -> dict[str, list[str]]:
        """The unused columns, such as names, as they are written."""
        return {self.table.columns[index].name: self.table.texts(index) for index in self.unused}


class TableReader:
    """The reader of new examples for a project's table: call `find`, then `read`.

    Other kinds of data subclass it.
    """

    def __init__(self, data: Data) -> None:
        self.data = data

    def find(self, source: Source, choices: ImportChoices) -> TableRegion:
        """Find the table of new examples among a file's cells.

        A row that looks like a total is kept unless the user says otherwise, since a row too few
        would put the answers out of line with the file.
        """
        data = self.data
        read_as = data.read_as or ReadAs()
        choices = choices.but(totals=bool(choices.totals))
        grid = source[choose_sheet(source, choices)].for_decimal_mark(
            choices.decimal or read_as.decimal
        )
        names = {fold(name) for name in (*data.columns, *dict(read_as.lists))}
        has_words = {
            fold(name): bool(words)
            for name, words in zip(data.columns, data.rows.words, strict=True)
        }
        inputs = {fold(name): has_words[fold(name)] for name in data.inputs}
        grid, choices = self._adjusted(grid, choices, names)
        if not grid.declared:
            grid = whole_lines(grid, names)
        table = find_table(grid, choices, names, inputs)
        if table.names and fold(table.names[0]) in inputs:
            table = with_groups_filled(table, choices)
        table, _ = filter_rows(table, choices.where)
        return table

    def read(self, table: TableRegion, choices: ImportChoices) -> NewExamples:
        """Read the cells of a table that `find` has found."""
        data = self.data
        notes = [] if table.header is None else list(table.notes)
        places = _column_places(table, data)
        if table.header is None:
            table.columns = [ColumnHeading(name) for name in places]
        inputs = set(data.inputs)
        sentences = data.sentences
        values = np.full((len(table), len(data.columns)), np.nan)
        words = list(data.rows.words)
        reader = NewColumnReader(table, choices)
        for column, name in enumerate(data.columns):
            index = places.get(name)
            # Ignored words, such as names, are only copied beside the answers.
            if index is None or (name in data.ignored and words[column]):
                continue
            if name in sentences:
                values[:, column], words[column] = _as_codes(table.texts(index))
                continue
            rules = _column_rules(data, column, table.columns[index].name)
            if isinstance(rules, CategoryColumn):
                words[column] = tuple(rules.known)
            values[:, column] = reader.read(index, rules, name in inputs)
        reader.questions.raise_if_any()
        notes += reader.notes
        notes += self._gap_notes(values, unanswerable=list(reader.unknown))
        needed = {places.get(name) for name in (*inputs, *data.targets)}
        unused = tuple(index for index in range(len(table.columns)) if index not in needed)
        return NewExamples(Rows(values, words), tuple(notes), reader.unknown, table, unused)

    def _adjusted(
        self, grid: CellGrid, choices: ImportChoices, names: set[str]
    ) -> tuple[CellGrid, ImportChoices]:
        """Return the cells and the choices, adjusted for how this kind's files are written."""
        return grid, choices

    def _gap_notes(self, values: Array, unanswerable: list[int]) -> list[str]:
        """Return a note on the missing inputs of the rows that will be answered, if any."""
        if self.data.sequence:
            # What is missing from a sequence is its padding.
            return []
        gaps = np.isnan(values)[:, self.data.column_indices(self.data.inputs)].sum(axis=1)
        gaps[unanswerable] = 0
        if not gaps.any():
            return []
        return [
            trn(
                "{n} missing input is filled in from the training rows.",
                "{n} missing inputs are filled in from the training rows.",
                int(gaps.sum()),
            )
        ]


def _as_codes(texts: Sequence[str]) -> tuple[list[float], tuple[str, ...]]:
    """Return each text's code, or NaN if it is empty, and the texts that the codes stand for."""
    codes = {text: code for code, text in enumerate(sorted(set(texts) - {""}))}
    return [codes.get(text, np.nan) for text in texts], tuple(codes)


def _column_rules(data: Data, column: int, heading: str) -> InputColumn:
    """Return the rules for reading one of the data's columns under this heading.

    An option such as "Sports: Golf" is read from the list under "Sports", or as 0 and 1 if the file
    gives it a column of its own.
    """
    rules = data.input_column(column)
    if isinstance(rules, OptionColumn) and fold(heading) != fold(rules.question):
        return NumberColumn(rules.name)
    return rules


def whole_lines(grid: CellGrid, names: Collection[str] | None) -> CellGrid:
    """Return a grid with each line as one cell, if the first line is one of the `names`.

    A single column with "New York" or "25 000" was wrongly split at its spaces. With None for the
    names, the first line may be anything. Any other grid is returned as it is.
    """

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
    return grid_from_rows(lines, len(grid.lines), lambda share: None)


def _column_places(table: TableRegion, data: Data) -> dict[str, int]:
    """Return the table's index for each of the project's columns that it has, by name.

    With no header, the columns are matched by their count. Refuse a table that lacks an input.
    """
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
                names=first_few(data.inputs),
            )
        )
    exact = {name: index for index, name in enumerate(table.names)}
    project_names = set(data.columns)
    loose = {fold(name): index for name, index in exact.items() if name not in project_names}
    places = {name: exact.get(name, loose.get(fold(name), -1)) for name in data.columns}
    for question, _ in (data.read_as or ReadAs()).lists:
        if (index := place_of(question, table.names)) is not None:
            options = [name for name in data.columns if name.startswith(option_name(question, ""))]
            places |= dict.fromkeys(options, index)
    if absent := [name for name in data.inputs if places[name] < 0]:
        raise InputError(
            tr(
                "The network needs columns that the file lacks: {absent}. The file has {names}.",
                absent=first_few(absent),
                names=first_few(table.names),
            )
        )
    return {name: index for name, index in places.items() if index >= 0}
