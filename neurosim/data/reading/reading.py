"""The second stage of reading: from raw cells and the user's choices to a table and its notes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from neurosim.data.choices import AUTOMATIC, Ambiguous, Choices, Question, Role, column_at, position
from neurosim.data.reading import roles as defaults
from neurosim.data.reading.columns import Column, Reader, Values
from neurosim.data.reading.dated import series_in
from neurosim.data.reading.grid import Progress, no_table, part
from neurosim.data.reading.layout import Table, find_table
from neurosim.data.reading.lists import expanded, found_options
from neurosim.data.reading.notes import table_notes, word_notes
from neurosim.data.reading.source import Path, Source, choose_sheet, load, load_text
from neurosim.data.table import Data, Rows, Wording, is_binary
from neurosim.data.words import are_sentences
from neurosim.language import InputError, tr
from neurosim.language.plain import few

FEWEST_TO_SPLIT = 30


class Reading(NamedTuple):
    data: Data
    columns: tuple[Column, ...]
    notes: tuple[str, ...]
    # Both are empty for text.
    sheets: tuple[str, ...]
    sheet: str
    # The line of the names, if there is one; and whether rows that sum up others were skipped.
    header: int | None
    has_totals: bool


def read_data(
    path: Path, choices: Choices = AUTOMATIC, progress: Progress | None = None
) -> Reading:
    """`progress` is told the share done, and may raise to cancel."""
    if progress is None:
        return interpret(load(path), choices)
    return interpret(load(path, part(progress, 0, 0.8)), choices, part(progress, 0.8, 1))


def read_text(text: str, choices: Choices = AUTOMATIC) -> Reading:
    return interpret(load_text(text), choices)


def interpret(
    source: Source, choices: Choices = AUTOMATIC, progress: Progress | None = None
) -> Reading:
    """Raises Ambiguous with every question that the table's sheet gives rise to."""
    sheet, asked = choose_sheet(source, choices), list[Question]()
    while True:
        try:
            reading = _interpreted(source, sheet, choices, progress, asked)
        except Ambiguous as doubt:
            asked += doubt.questions
            if doubt.questions[0].answers[0].flag not in ("--header", "--totals"):
                break
            # The table's outline is in doubt. Its columns are looked at under the likelier one.
            choices = choices.answered(doubt.questions[0].answers[0])
        except InputError:
            if not asked:
                raise
            break
        else:
            if not asked:
                return reading
            break
    raise Ambiguous(asked)


def _interpreted(
    source: Source, sheet: str, choices: Choices, progress: Progress | None, asked: list[Question]
) -> Reading:
    table, lists, choices = _with_lists(find_table(source[sheet], choices), choices)
    names = table.names
    kinds = {column_at(name, names): kind for name, kind in choices.kinds.items()}
    given = _given_roles(table, choices)
    reader = Reader(table, choices, any(q.answers[0].flag == "--header" for q in asked))

    read, columns, constant, idle, identifiers = [], [], [], [], []
    for index, name in enumerate(names):
        role, kind = given.get(index), kinds.get(index, table.columns[index].kind)
        used = role != "ignored" if role else not defaults.named_as_identifier(name)
        values = reader.read(index, kind, used)
        whole = reader.whole(index, values)
        present = whole[whole == whole]
        mean = float(present.mean()) if len(present) and not values.words else None
        if values.kind == "text" or not len(present):
            idle.append(index)
        elif not values.words and defaults.is_identifier(name, index, whole, table.has_index):
            idle.append(index)
            identifiers.append(index)
        elif not kind and 4 * len(present) < len(table):
            idle.append(index)
        if used and values.kind == "number" and (role or index not in idle[-1:]):
            reader.doubts.look_for_sentinel(index, present)
        if len(present) > 1 and present.min() == present.max():
            constant.append(index)
        read.append(values)
        columns.append(Column(name, values.kind, "input", len(table) - len(present), mean))
        if progress:
            progress(index / len(names))

    numeric = (index for index, values in enumerate(read) if not values.words)
    reader.doubts.ask((index, reader.whole(index, read[index])) for index in numeric)
    if len(names) == 1 and read[0].words:
        raise no_table()
    notes = [tr("The table is on the sheet “{name}”.", name=sheet)] if len(source) > 1 else []
    notes += table.notes + reader.notes
    outline = tuple(filter(None, source)), sheet, table.header, table.has_totals
    whole_columns = (reader.whole(index, values) for index, values in enumerate(read))
    if found := series_in(
        columns, [v.words for v in read], whole_columns, given, set(idle), choices
    ):
        data = replace(found.data, read_as=replace(reader.read_as, day_first=found.day_first))
        return Reading(data, found.columns, (*notes, *found.notes), *outline)
    idle = [index for index in idle if columns[index].kind != "words"]
    worded: dict[int, Role] = {k: "input" for k, c in enumerate(columns) if c.kind == "words"}
    given = worded | given
    roles = defaults.assign(names, given, set(idle), identifiers)
    sentences = [k for k in idle if read[k].kind == "text" and are_sentences(read[k].words)]
    # Sentences that each stand twice or more look like a category, but for their length.
    repeated = [
        k
        for k, values in enumerate(read)
        if roles[k] == "input" and k not in kinds and values.kind == "category"
        if len(values.words) > 20 and are_sentences(values.words, 4)
    ]
    sentences = [k for k in sentences + repeated if given.get(k, "input") == "input"]
    if all(
        role != "input" or k in repeated or (k in identifiers and k not in given)
        for k, role in enumerate(roles)
    ):
        columns = [c._replace(kind="words") if k in repeated else c for k, c in enumerate(columns)]
        roles = defaults.assign(
            names, given | dict.fromkeys(sentences, "input"), set(idle), identifiers
        )
    for index, role in enumerate(roles):
        column, kind = columns[index], columns[index].kind
        if role != "ignored" and column.missing == len(table):
            raise InputError(tr("Column “{column}” is empty.", column=column.name))
        if role != "ignored" and kind in ("text", "words"):
            is_words = role == "input" and (kind == "words" or index in sentences)
            kind = "words" if is_words else "category"
        if role == "target" and kind == "number" and index not in kinds:
            coded = defaults.is_class_code(reader.whole(index, read[index]))
            kind = "category" if coded else kind
        columns[index] = column._replace(kind=kind, role=role)

    data = data_of(Rows(_matrix(table, read), [values.words for values in read]), columns)
    data = replace(data, read_as=replace(reader.read_as, lists=tuple(lists.items())))
    notes += table_notes(data, columns, [i for i in idle if i not in given], constant, choices)
    notes += word_notes(data, [names[k] for k in sentences if roles[k] == "ignored"])
    if progress:
        progress(1)
    return Reading(data, tuple(columns), tuple(notes), *outline)


def _with_lists(table: Table, choices: Choices) -> tuple[Table, dict[str, str], Choices]:
    """With a column for each option of a list; and each such list's separator."""
    names, lists = table.names, {}
    roles = {position(name, names): role for name, role in choices.roles.items()}
    settled = {position(name, names) for name in (*choices.kinds, *choices.targets)}
    has_target = choices.targets or "target" in choices.roles.values()
    for index, column in enumerate(table.columns):
        if index in settled or roles.get(index, "input") != "input" or column.kind or column.role:
            continue
        # A last column of a few different lists is a target's classes.
        is_last = index == len(names) - 1 and not has_target and index not in roles
        if (found := found_options(table, index)) and not (
            is_last and len(np.unique(table.codes[:, index])) <= defaults.MOST_CODES
        ):
            lists[index] = found
    table, _ = expanded(table, lists)
    if len(set(table.names)) < len(table.names):
        raise InputError(
            tr("“{name}” stands twice.", name=Counter(table.names).most_common(1)[0][0])
        )
    table.notes += [
        tr(
            "“{column}” lists options, and each is an input: {options}.",
            column=names[i],
            options=few(options),
        )
        for i, (_, options) in lists.items()
    ]

    def named(column: str) -> str:
        """A column's number is its number in the file."""
        return column if (index := position(column, names)) is None else names[index]

    choices = choices.but(
        targets=tuple(map(named, choices.targets)),
        kinds={named(name): kind for name, kind in choices.kinds.items()},
        roles={
            named(n): role for n, role in choices.roles.items() if position(n, names) not in lists
        },
    )
    return table, {names[index]: separator for index, (separator, _) in lists.items()}, choices


def _given_roles(table: Table, choices: Choices) -> dict[int, Role]:
    """The user's roles over the file's. A chosen target takes the place of a declared one."""
    chosen: dict[int, Role] = {column_at(name, table.names): "target" for name in choices.targets}
    chosen |= {column_at(name, table.names): role for name, role in choices.roles.items()}
    replaced = "target" if "target" in chosen.values() else None
    declared = {i: c.role for i, c in enumerate(table.columns) if c.role and c.role != replaced}
    return declared | chosen


def _matrix(table: Table, read: Sequence[Values]) -> NDArray[Any]:
    """A large table of pixels takes half the memory, and loses nothing, in single precision."""
    tail = table.grid.tail
    pixels = len(tail) > 0 and tail.dtype == np.uint8
    small = pixels and all(
        ((v.head >= 0) & (v.head < 2**24) & (v.head % 1 == 0)).all() for v in read
    )
    matrix = np.empty((len(table), len(read)), np.float32 if small else np.float64)
    if len(tail):
        matrix[len(table.codes) :] = tail
    for index, values in enumerate(read):
        matrix[: len(values.head), index] = values.head
    return matrix


def data_of(rows: Rows, columns: Sequence[Column]) -> Data:
    inputs = [i for i, column in enumerate(columns) if column.role == "input"]
    small = len(rows) < FEWEST_TO_SPLIT
    # A truth table has every combination once: no row can be guessed from the others.
    complete = len(rows) == 2 ** len(inputs)
    numbers = [i for i in inputs if not rows.words[i]]
    logic = (small or complete) and is_binary(rows.values[:, numbers])
    small = small or (logic and len(np.unique(rows.values[:, inputs], axis=0)) == len(rows))
    sentences = tuple(column.name for column in columns if column.kind == "words")
    # Counts of words are never scaled.
    is_counts = sentences and not any(c.kind == "number" and c.role != "ignored" for c in columns)
    return Data(
        words=Wording(sentences) if sentences else None,
        columns=tuple(column.name for column in columns),
        rows=rows,
        targets=tuple(column.name for column in columns if column.role == "target"),
        ignored=tuple(column.name for column in columns if column.role == "ignored"),
        categories=tuple(c.name for c in columns if c.kind == "category" and c.mean is not None),
        scale=not ((small and logic) or is_counts),
        split=(100, 0, 0) if small else (60, 20, 20),
        image=defaults.picture([columns[i].name for i in inputs]) if numbers == inputs else None,
    )
