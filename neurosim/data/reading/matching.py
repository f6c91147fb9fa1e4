"""New examples for a trained network, laid out in its project's columns."""

import numpy as np

from neurosim.data.choices import AUTOMATIC, Choices, Kind, position
from neurosim.data.reading.columns import Cells, Floats, Reader
from neurosim.data.reading.grid import Declared, Progress
from neurosim.data.reading.layout import Table, find_table
from neurosim.data.reading.source import Path, Source, choose_sheet, load
from neurosim.data.spelling import fold, tidy
from neurosim.data.table import Data, Rows
from neurosim.language import InputError, tr, trn
from neurosim.language.plain import few, short


def read_examples(
    path: Path, data: Data, choices: Choices = AUTOMATIC, progress: Progress | None = None
) -> tuple[Rows, tuple[str, ...]]:
    return match(load(path, progress), data, choices)


def match(source: Source, data: Data, choices: Choices = AUTOMATIC) -> tuple[Rows, tuple[str, ...]]:
    """A row for each example, and notes. What is absent or unknown outside the inputs is NaN."""
    table, inputs = _table(source, data, choices), set(data.inputs)
    values = np.full((len(table), len(data.columns)), np.nan)
    notes = list(table.notes) if table.named else []
    places = _places(table, data)
    if not table.named:
        table.columns = [Declared(name) for name in places]
    lenient = {position(n, table.names) for n, kind in choices.kinds.items() if kind == "number"}
    for column, name in enumerate(data.columns):
        if (index := places.get(name)) is None:
            continue
        known, used = data.rows.words[column], name in inputs
        reader = Reader(table, choices.but(keep=(*choices.keep, *known)), predicting=True)
        if known:
            found = reader.words(Cells(table, index), "text")
            codes = {fold(w): c for c, w in enumerate(known)} | {w: c for c, w in enumerate(known)}
            recoded = [codes.get(word, codes.get(fold(word), -1)) for word in found.words]
            read = np.array([*recoded, np.nan])[np.nan_to_num(found.head, nan=-1).astype(int)]
            unseen = read == -1
        else:
            kind: Kind | None = "number" if index in lenient else None
            read = reader.whole(index, reader.numbers(Cells(table, index), kind, used))
            seen = data.rows.values[:, column] if name in data.categories else read
            unseen = ~np.isin(read, seen) & (read == read)
        if used and unseen.any():
            raise _unseen(table, index, int(unseen.argmax()), read, data, column)
        values[:, column] = np.where(unseen, np.nan, read)
        if used:
            notes += reader.notes
    if gaps := int(np.isnan(values)[:, [name in inputs for name in data.columns]].sum()):
        notes.append(
            trn(
                "{n} missing input is filled in from the training rows.",
                "{n} missing inputs are filled in from the training rows.",
                gaps,
            )
        )
    return Rows(values, data.rows.words), tuple(notes)


def labels(source: Source, data: Data, choices: Choices = AUTOMATIC) -> dict[str, list[str]]:
    """The columns that the network has no use for, such as names, as they are written."""
    table = _table(source, data, choices)
    grid, places = table.grid, _places(table, data)
    used = {places.get(name) for name in (*data.inputs, *data.targets)}
    return {
        name: [
            *(grid.texts[code] for code in table.codes[:, index].tolist()),
            *map(tidy, grid.tail[:, index].tolist()),
        ]
        for index, name in enumerate(table.names)
        if index not in used
    }


def _table(source: Source, data: Data, choices: Choices) -> Table:
    grid = source[choose_sheet(source, choices)]
    return find_table(grid, choices, {fold(name) for name in data.columns})


def _places(table: Table, data: Data) -> dict[str, int]:
    """Where the table has each of the project's columns."""
    if not table.named:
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
    table: Table, index: int, row: int, read: Floats, data: Data, column: int
) -> InputError:
    last = min(row, len(table.codes) - 1)
    codes = np.unique(data.rows.values[:, column])
    return InputError(
        tr(
            "Row {row}, column “{column}”: the network has never seen “{text}”. It knows {known}.",
            row=table.lines[last] + row - last,
            column=data.columns[column],
            text=short(table.grid.texts[table.codes[row, index]]) if row == last else read[row],
            known=few(data.rows.words[column] or [f"{code:g}" for code in codes[codes == codes]]),
        )
    )
