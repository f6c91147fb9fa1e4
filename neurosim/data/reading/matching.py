"""New examples for a trained network, read as its own table was and laid out in its columns."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.choices import AUTOMATIC, Choices, position
from neurosim.data.reading.columns import Cells, Floats, Mask, Reader
from neurosim.data.reading.dated import continuing
from neurosim.data.reading.grid import Declared, Grid, Progress, gather
from neurosim.data.reading.layout import Table, find_table
from neurosim.data.reading.lists import expanded, option_name, options_of
from neurosim.data.reading.source import Path, Source, choose_sheet, load
from neurosim.data.reading.trained import Trained
from neurosim.data.spelling import fold, tidy
from neurosim.data.table import Data, ReadAs, Rows
from neurosim.language import InputError, show_full, tr, trn
from neurosim.language.plain import few, short


class NewExamples(NamedTuple):
    # What is absent or unknown is NaN.
    rows: Rows
    notes: tuple[str, ...]
    # By row, from 0: why it can have no answer.
    unknown: Mapping[int, str]
    # The table, and its columns that the network has no use for.
    table: Table
    unused: tuple[int, ...]

    @property
    def labels(self) -> dict[str, list[str]]:
        """Those columns, such as names, as they are written."""
        table, grid = self.table, self.table.grid
        return {
            table.columns[index].name: [
                *(grid.texts[code] for code in table.codes[:, index].tolist()),
                *map(tidy, grid.tail[:, index].tolist()),
            ]
            for index in self.unused
        }


def read_examples(
    path: Path, data: Data, choices: Choices = AUTOMATIC, progress: Progress | None = None
) -> NewExamples:
    return match(load(path, progress), data, choices)


def match(source: Source, data: Data, choices: Choices = AUTOMATIC) -> NewExamples:
    read_as, inputs, words = data.read_as or ReadAs(), set(data.inputs), [*data.rows.words]
    # A row too many costs nothing, and one too few puts the answers out of line.
    choices = choices.but(missing=(*read_as.missing, *choices.missing), totals=bool(choices.totals))
    grid = source[choose_sheet(source, choices)].under(choices.decimal or read_as.decimal)
    names = {*map(fold, (*data.columns, *dict(read_as.lists)))}
    is_one_sentence = data.inputs == data.sentences[:1]
    if is_one_sentence and grid.separator == " ":
        grid = _whole_lines(grid, None)
    if is_one_sentence and not {*map(fold, grid.row(0))} & names:
        # Sentences, a line each. Their commas and spaces part no columns.
        choices = choices.but(header=bool(choices.header))
        grid = grid if grid.numeric[grid.codes].all(axis=0).any() else _whole_lines(grid, None)
    table = find_table(_whole_lines(grid, names), choices, names)
    notes = [] if table.header is None else list(table.notes)
    if data.series and not {*map(fold, data.inputs)} <= {*map(fold, table.names)}:
        rows, unknown, more = continuing(data, table, choices)
        return NewExamples(rows, (*notes, *more), unknown, table, (*range(len(table.columns)),))
    table, unknown = _with_lists(table, data)
    places = _places(table, data)
    if table.header is None:
        table.columns = [Declared(name) for name in places]
    values = np.full((len(table), len(data.columns)), np.nan)
    lenient = {position(n, table.names) for n, kind in choices.kinds.items() if kind == "number"}
    reader, quiet = Reader(table, choices), Reader(table, choices)
    for column, name in enumerate(data.columns):
        if (index := places.get(name)) is None:
            continue
        cells, used = Cells(table, index), name in inputs
        own = reader if used else quiet
        if name in data.sentences:
            found = own.words(cells, "words")
            read, words[column], unseen = found.head, found.words, np.zeros(len(table), bool)
        elif known := _known(data, column):
            words[column] = known
            found = own.words(cells, "text", known)
            codes = {fold(w): c for c, w in enumerate(known)} | {w: c for c, w in enumerate(known)}
            recoded = [codes.get(word, codes.get(fold(word), -1)) for word in found.words]
            read = np.array([*recoded, np.nan])[np.nan_to_num(found.head, nan=-1).astype(int)]
            unseen = read == -1
        elif name in data.categories:
            read = own.whole(index, Reader(table, choices).numbers(cells, None, used=False))
            unseen = ~np.isin(read, data.rows.values[:, column]) & (read == read)
            unseen[: len(cells.rows)] |= own.wordy(cells)[cells.rows]
        else:
            found = own.numbers(
                cells, "number" if index in lenient else None, used, Trained(data, column)
            )
            read, unseen = own.whole(index, found), np.zeros(len(table), bool)
        if used and unseen.any():
            unknown = _unseen(table, index, unseen, read, data, column) | unknown
        values[:, column] = np.where(unseen, np.nan, read)
    reader.doubts.ask()
    notes += reader.notes
    gaps = np.isnan(values)[:, [name in inputs for name in data.columns]].sum(axis=1)
    # What is missing from a sequence is its padding.
    gaps[slice(None) if data.sequence else list(unknown)] = 0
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
    return NewExamples(Rows(values, words), tuple(notes), unknown, table, unused)


def _known(data: Data, column: int) -> tuple[str, ...]:
    """The words that a column may hold. Any token may stand at any position."""
    if data.tokens and data.columns[column] in data.inputs:
        return (*map(str, data.tokens),)
    return data.rows.words[column]


def _whole_lines(grid: Grid, names: Collection[str] | None) -> Grid:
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


def _with_lists(table: Table, data: Data) -> tuple[Table, dict[int, str]]:
    lists = {
        index: (separator, options_of(name, data.columns))
        for name, separator in (data.read_as or ReadAs()).lists
        if (index := position(name, table.names)) is not None and not len(table.grid.tail)
    }
    options = {table.names[index]: options for index, (_, options) in lists.items()}
    inputs = set(map(fold, data.inputs))
    used = {
        n for n, each in options.items() if any(fold(option_name(n, o)) in inputs for o in each)
    }
    table, unknown = expanded(table, lists)
    return table, {
        row: _never_seen(name, option, options[name])
        for row, (name, option) in unknown.items()
        if name in used
    }


def _places(table: Table, data: Data) -> dict[str, int]:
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
    if absent := [name for name in data.inputs if places[name] < 0]:
        raise InputError(
            tr(
                "The network needs columns that the file lacks: {absent}. The file has {names}.",
                absent=few(absent),
                names=few(table.names),
            )
        )
    return {name: index for name, index in places.items() if index >= 0}


def _unseen(
    table: Table, index: int, unseen: Mask, read: Floats, data: Data, column: int
) -> dict[int, str]:
    codes = np.unique(data.rows.values[:, column])
    known = _known(data, column)[:13] or [show_full(code) for code in codes[codes == codes][:13]]

    def text(row: int) -> str:
        in_head = row < len(table.codes)
        return table.grid.texts[table.codes[row, index]] if in_head else show_full(read[row])

    rows = np.flatnonzero(unseen).tolist()
    return {row: _never_seen(data.columns[column], text(row), known) for row in rows}


def _never_seen(column: str, text: str, known: Sequence[str]) -> str:
    return tr(
        "The network has never seen “{text}” in “{column}”. It knows {known}.",
        text=short(text),
        column=column,
        known=few(known),
    )
