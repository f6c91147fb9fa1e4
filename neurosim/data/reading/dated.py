"""A table as a series: its values in the order of their dates, and new rows that go on from it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data import series
from neurosim.data.choices import Choices, Role, position
from neurosim.data.reading.columns import Cells, Column, Reader
from neurosim.data.reading.date_columns import Dated, dates_in
from neurosim.data.reading.layout import Table
from neurosim.data.reading.trained import Trained
from neurosim.data.table import Data, ReadAs, Rows, whole
from neurosim.data.words import are_sentences
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.numbers import show_count

_MOST_COLUMNS = 50


class Found(NamedTuple):
    data: Data
    columns: tuple[Column, ...]
    notes: list[str]
    day_first: bool | None


def series_in(
    columns: Sequence[Column],
    words: Sequence[Sequence[str]],
    every_cell: Iterable[Array],
    given: Mapping[int, Role],
    idle: set[int],
    choices: Choices,
) -> Found | None:
    """A table of a date and one number is a series. So is any, if `choices.past` says so."""
    if choices.past == 0 or (len(columns) > _MOST_COLUMNS and not choices.past):
        return None
    cells, names = [*every_cell], [column.name for column in columns]
    free = [
        k for k in range(len(columns)) if k not in given or (choices.past and given[k] == "input")
    ]
    used = [k for k, c in enumerate(columns) if given.get(k, k in idle and "ignored") != "ignored"]
    numbers = [k for k in used if columns[k].kind == "number" and columns[k].mean is not None]
    has_sentences = any(k not in given and are_sentences(w, 2.5) for k, w in enumerate(words))
    if not choices.past and (len(used) > 4 or not numbers or has_sentences):
        return None
    dated = dates_in(names, words, cells, free, choices)
    others = [k for k in used if not (dated and k in dated.columns)]
    values = [k for k in others if k in numbers]
    if not choices.past and not (dated and len(others) == len(values) == 1):
        return None
    chosen = [k for k, role in given.items() if role == "target"] or values[-1:]
    if len(chosen) != 1 or chosen[0] not in values:
        raise InputError(tr("A series needs one column of numbers to predict."))
    dated = dated or Dated((), np.arange(1.0, len(cells[0]) + 1))
    rows, notes = in_order(dated, cells[chosen[0]])
    if not dated.columns:
        notes.append(tr("No dates were found, so the rows are taken in the file's order."))
    date = ", ".join(names[k] for k in dated.columns) or "t"
    data = series.series_of(
        (date + "′" * (date == names[chosen[0]]), names[chosen[0]]), rows, choices.past
    )
    assert data.series
    about = tr(
        "This is a series: each value of “{name}” is predicted from the {n} before it. "
        "The latest values are held out.",
        name=names[chosen[0]],
        n=data.series.past,
    )
    if data.series.relative:
        notes.insert(0, tr("It drifts, so the network predicts the change from the latest value."))
    if len(others) > 1:
        notes.append(tr("The other columns are left out."))
    roles: list[Role] = ["target" if k in chosen else "ignored" for k in range(len(columns))]
    described = tuple(c._replace(role=role) for c, role in zip(columns, roles, strict=True))
    return Found(data, described, [about, *notes], dated.day_first)


def continuing(
    data: Data, table: Table, choices: Choices
) -> tuple[Rows, dict[int, str], list[str]]:
    """New dates and values in a series' first two columns; the rows with no answer; and notes."""
    assert data.series
    reader, count = Reader(table, choices), len(table.columns)
    place = position(data.columns[series.VALUE], table.names)
    read = [reader.read(k, None, k == place) for k in range(count)]
    cells, free = [*map(reader.whole, range(count), read)], [k for k in range(count) if k != place]
    words, usual = [k.words for k in read], (data.read_as or ReadAs()).day_first
    as_before = choices.but(
        past=1, day_first=usual if choices.day_first is None else choices.day_first
    )
    dated = dates_in(table.names, words, cells, free, as_before)
    others = [k for k in range(count) if not (dated and k in dated.columns)]
    values = np.full((len(table), len(data.columns)), np.nan)
    if others:
        own = Cells(table, others[-1] if place is None else place)
        found = reader.numbers(own, None, True, Trained(data, series.VALUE))
        values[:, series.VALUE] = reader.whole(own.index, found)
        if place is None and table.header is not None:
            names = {"other": table.names[own.index], "name": data.columns[series.VALUE]}
            reader.notes.append(tr("“{other}” is taken as “{name}”.", **names))
    reader.doubts.ask()
    # Rows without dates follow each other, and owe nothing to the project's.
    values[:, series.DATE] = dated.times if dated else np.arange(len(table)) - 1e9
    known = series.joined(data, values[:, series.DATE], values[:, series.VALUE])
    first = (
        np.argmax(~np.isnan(known.values)) if (~np.isnan(known.values)).any() else len(known.values)
    )
    cause = tr("It needs a date, and {n} values before it.", n=data.series.past)
    early = (known.places < first + data.series.past) | np.isnan(values[:, series.DATE])
    return Rows(values), dict.fromkeys(np.flatnonzero(early).tolist(), cause), reader.notes


def in_order(dated: Dated, values: Array) -> tuple[Rows, list[str]]:
    """A row for each date, the earliest first; and what there is to say about that."""
    has_date = ~np.isnan(dated.times)
    times, firsts, places = np.unique(dated.times[has_date], return_index=True, return_inverse=True)
    means = series.means(places, values[has_date].astype(float))
    texts = [dated.texts[row] for row in np.flatnonzero(has_date)[firsts]] if dated.texts else []

    def name(place: int) -> str:
        return texts[place] if texts else str(whole(times[place]))

    notes = [tr("“{text}” is not a date like the others.", text=k[:40]) for k in dated.unread[:3]]
    if lost := int((~has_date).sum()):
        notes.append(
            trn(
                "{n} row has no date, and is left out.",
                "{n} rows have no date, and are left out.",
                lost,
            )
        )
    if len(twice := np.flatnonzero(np.bincount(places) > 1)):
        text = tr(
            "Dates that stand more than once: {n}, the first of them {date}. "
            "Each gets the mean of its values.",
            n=show_count(len(twice)),
            date=name(twice[0]),
        )
        notes.append(text)
    steps = np.diff(times)
    if len(steps) and len(gaps := np.flatnonzero(steps > 1.5 * np.median(steps))):
        text = tr(
            "Gaps between the dates: {n}, the first of them after {date}. "
            "The values are taken as if they followed each other.",
            n=show_count(len(gaps)),
            date=name(gaps[0]),
        )
        notes.append(text)
    if len(empty := np.flatnonzero(np.isnan(means))):
        text = tr(
            "Dates with no value: {n}, the first of them {date}. "
            "As an input, the value before stands in.",
            n=show_count(len(empty)),
            date=name(empty[0]),
        )
        notes.append(text)
    stamps = np.arange(len(times)) if texts else times
    return Rows(np.column_stack([stamps, means]).astype(float), [texts, ()]), notes
