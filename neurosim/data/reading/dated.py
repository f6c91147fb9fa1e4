"""Finding a series in a table: its dates, in whatever order and notation, and its values."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

import numpy as np

from neurosim.data import dates, series
from neurosim.data.choices import Ambiguous, Answer, Choices, Question, Role, position
from neurosim.data.reading.columns import Cells, Column, Reader
from neurosim.data.reading.layout import Table
from neurosim.data.reading.trained import Trained
from neurosim.data.spelling import fold
from neurosim.data.table import Data, Rows, whole
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.numbers import show_count

_TIME_NAME = re.compile(
    r"(.*\W)?(year|yr|anno|anni|date|data|month|mese|day|giorno|period[o]?)(\W.*)?"
)
_YEAR_NAME, _MONTH_NAME = re.compile("year|yr|anno"), re.compile("month|mese")
# Fewer years than this are taken as the x of a curve.
_FEWEST_YEARS = 20
_MOST_COLUMNS = 50


class Dated(NamedTuple):
    """Each row's date: as a number that keeps their order, and perhaps as text."""

    columns: tuple[int, ...]
    times: Array
    texts: Sequence[str] = ()


class Found(NamedTuple):
    data: Data
    columns: tuple[Column, ...]
    notes: list[str]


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
    if not choices.past and (len(used) > 3 or not numbers):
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
    return Found(data, described, [about, *notes])


def continuing(
    data: Data, table: Table, choices: Choices
) -> tuple[Rows, dict[int, str], list[str]]:
    """New dates and values in a series' first two columns; the rows with no answer; and notes."""
    assert data.series
    reader, count = Reader(table, choices), len(table.columns)
    place = position(data.columns[series.VALUE], table.names)
    read = [reader.read(k, None, k == place) for k in range(count)]
    cells, free = [*map(reader.whole, range(count), read)], [k for k in range(count) if k != place]
    dated = dates_in(table.names, [k.words for k in read], cells, free, choices.but(past=1))
    others = [k for k in range(count) if not (dated and k in dated.columns)]
    values = np.full((len(table), len(data.columns)), np.nan)
    if others:
        own = Cells(table, others[-1] if place is None else place)
        found = reader.numbers(own, None, True, Trained(data, series.VALUE))
        values[:, series.VALUE] = reader.whole(own.index, found)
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


def dates_in(
    names: Sequence[str],
    words: Sequence[Sequence[str]],
    cells: Sequence[Array],
    free: Sequence[int],
    choices: Choices,
) -> Dated | None:
    """In the first of the `free` columns that has dates; or in a year's and a month's together."""

    def texts(k: int) -> list[str]:
        return [
            "" if cell != cell else words[k][int(cell)] if words[k] else str(whole(cell))
            for cell in cells[k].tolist()
        ]

    years, months = (
        [k for k in free if name.fullmatch(fold(names[k]))] for name in (_YEAR_NAME, _MONTH_NAME)
    )
    if years and months:
        joined = [
            f"{y}-{m}" if y and m else ""
            for y, m in zip(texts(years[0]), texts(months[0]), strict=True)
        ]
        if (found := _read(joined, choices)) and _mostly_differ(found[0]):
            return Dated((years[0], months[0]), *found)
    for k in free:
        known = cells[k][~np.isnan(cells[k])]
        if words[k] or (len(known) and known.min() > 1e5 and _TIME_NAME.fullmatch(fold(names[k]))):
            if found := _read(texts(k), choices):
                return Dated((k,), *found)
        elif len(known) and known.min() >= 1000 and known.max() <= 2200 and _mostly_differ(known):
            counts = (np.diff(np.sort(known)) == 1).mean() > 0.9 if len(known) > 1 else False
            is_long = choices.past or len(known) >= _FEWEST_YEARS
            if is_long and (counts or _TIME_NAME.fullmatch(fold(names[k]))):
                return Dated((k,), cells[k])
    return None


def in_order(dated: Dated, values: Array) -> tuple[Rows, list[str]]:
    """A row for each date, the earliest first; and what there is to say about that."""
    has_date = ~np.isnan(dated.times)
    times, firsts, places = np.unique(dated.times[has_date], return_index=True, return_inverse=True)
    means = series.means(places, values[has_date].astype(float))
    texts = [dated.texts[row] for row in np.flatnonzero(has_date)[firsts]] if dated.texts else []

    def name(place: int) -> str:
        return texts[place] if texts else str(whole(times[place]))

    notes = []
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


def _mostly_differ(times: Array) -> bool:
    return len(np.unique(times)) > 0.8 * len(times)


def _read(texts: Sequence[str], choices: Choices) -> tuple[Array, list[str]] | None:
    """Each cell's time and its text, year first. None if they are no dates."""
    given = [text for text in dict.fromkeys(texts) if text]
    ways = (True, False) if choices.day_first is None else (choices.day_first,)
    some = given[:: len(given) // 50 + 1]
    if 2 * sum(any(dates.read_date(text, way) for way in ways) for text in some) <= len(some):
        return None
    readings = [[dates.read_date(text, way) for text in given] for way in ways]
    sound = [[date for date in each if date] for each in readings if all(each)]
    if not sound:
        best = min(readings, key=lambda each: each.count(None))
        text = given[best.index(None)][:40]
        raise InputError(tr("“{text}” is not a date like the others.", text=text))
    chosen = _likelier(sound[0], sound[-1], given)
    times = dict(zip(given, dates.in_years(chosen).tolist(), strict=True))
    written = dict(zip(given, dates.written(chosen), strict=True))
    return np.array([times.get(t, np.nan) for t in texts]), [written.get(t, "") for t in texts]


def _likelier(
    day_first: list[datetime], month_first: list[datetime], texts: Sequence[str]
) -> list[datetime]:
    """The reading whose dates come at an even pace, or stand in order. Else the user must say."""
    if day_first == month_first:
        return day_first
    times = [dates.in_years(each) for each in (day_first, month_first)]
    steps = [np.diff(np.sort(each)) for each in times]
    leaps = [each.max(initial=0) / (np.median(each) or 1) if len(each) else 1 for each in steps]
    if max(leaps) > 3 * min(leaps):
        return day_first if leaps[0] < leaps[1] else month_first
    if np.array_equal(times[0].argsort(), times[1].argsort()):
        return day_first
    is_sorted = [len({*np.sign(np.diff(each))}) == 1 for each in times]
    if is_sorted[0] != is_sorted[1]:
        return day_first if is_sorted[0] else month_first
    text = next(t for t, a, b in zip(texts, day_first, month_first, strict=True) if a != b)
    answers = Answer(tr("The day"), "--dates", "day"), Answer(tr("The month"), "--dates", "month")
    raise Ambiguous([Question(tr("What comes first in dates such as {date}?", date=text), answers)])
