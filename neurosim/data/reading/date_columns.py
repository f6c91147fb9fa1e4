"""Finding a table's dates, and which of the ways to read them is meant."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import product
from typing import NamedTuple

import numpy as np

from neurosim.data import dates
from neurosim.data.choices import Ambiguous, Answer, Choices, Question
from neurosim.data.spelling import fold
from neurosim.data.table import whole
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr

_TIME_NAME = re.compile(
    r"(.*\W)?(year|yr|anno|anni|date|data|month|mese|day|giorno|period[o]?)(\W.*)?"
)
_PART_NAMES = re.compile("year|yr|anno"), re.compile("month|mese"), re.compile("day|giorno")
_NO_NAME = re.compile("x1?|t")
_SCHOOL_YEAR = re.compile(r"(\d{4}) ?[-/–] ?(\d\d)?(\d\d)")
# Fewer years than this are taken as the x of a curve.
_FEWEST_YEARS = 20
# A reading is not meant if its longest step is this many times less even than another's.
_UNEVEN = 3


class Dated(NamedTuple):
    """Each row's date: as a number that keeps their order, and perhaps as text."""

    columns: tuple[int, ...]
    times: Array
    texts: Sequence[str] = ()
    # None if it made no difference.
    day_first: bool | None = None
    # The few cells that are no dates.
    unread: Sequence[str] = ()


def dates_in(
    names: Sequence[str],
    words: Sequence[Sequence[str]],
    cells: Sequence[Array],
    free: Sequence[int],
    choices: Choices,
) -> Dated | None:
    """In the first of the `free` columns that has dates; or in a year's, a month's and a day's."""

    def texts(k: int) -> list[str]:
        return [
            "" if cell != cell else words[k][int(cell)] if words[k] else str(whole(cell))
            for cell in cells[k].tolist()
        ]

    years, months, days = ([k for k in free if n.fullmatch(fold(names[k]))] for n in _PART_NAMES)
    if years and months:
        parts = years[0], months[0], *days[:1]
        joined = ["-".join(row) * all(row) for row in zip(*map(texts, parts), strict=True)]
        if (found := _read(joined, choices)) and _mostly_differ(found.times):
            return found._replace(columns=parts)
    for k in free:
        known, is_named = cells[k][~np.isnan(cells[k])], _TIME_NAME.fullmatch(fold(names[k]))
        if words[k] or (len(known) and known.min() > 1e5 and is_named):
            if found := _read(texts(k), choices):
                return found._replace(columns=(k,))
        elif len(known) and known.min() >= 1000 and known.max() <= 2200 and _mostly_differ(known):
            counts = len(known) > 1 and (np.diff(np.sort(known)) == 1).mean() > 0.9
            is_bare = counts and known.min() >= 1500 and _NO_NAME.fullmatch(fold(names[k]))
            if (choices.past or len(known) >= _FEWEST_YEARS) and (is_named or is_bare):
                return Dated((k,), cells[k])
    return None


def _mostly_differ(times: Array) -> bool:
    return len(np.unique(times)) > 0.8 * len(times)


def _read(texts: Sequence[str], choices: Choices) -> Dated | None:
    """None if they are no dates."""
    given = [text for text in dict.fromkeys(texts) if text]
    spans = [*map(_SCHOOL_YEAR.fullmatch, given)]
    if len(given) > 1 and all(k and (int(k[1]) + 1) % 100 == int(k[3]) for k in spans):
        return Dated((), np.array([float(text[:4] or "nan") for text in texts]))
    orders: list[dates.Order] = ["day", "month"]
    orders = orders if choices.day_first is None else [orders[not choices.day_first]]
    ways = [dates.Way(order) for order in orders]
    some = given[:: len(given) // 50 + 1]
    if not any(re.search(r"\d{4}", text) for text in some):
        ways = [dates.Way(*way) for way in product([*orders, "year", "no year"], (50, 0))]
    if 2 * sum(any(dates.read_date(text, way) for way in ways) for text in some) <= len(some):
        return None
    readings = {way: [dates.read_date(text, way) for text in given] for way in ways}
    best = min(readings.values(), key=lambda each: each.count(None))
    unread = [text for text, date in zip(given, best, strict=True) if not date]
    if len(unread) > max(len(given) // 50, 1):
        raise InputError(tr("“{text}” is not a date like the others.", text=unread[0][:40]))
    sound = {
        way: [*filter(None, each)]
        for way, each in readings.items()
        if [*map(bool, each)] == [*map(bool, best)]
    }
    given = [text for text in given if text not in unread]
    chosen = sound[way := _likeliest(sound, given)]
    times = dict(zip(given, dates.in_years(chosen).tolist(), strict=True))
    written = dict(zip(given, dates.written(chosen), strict=True))
    matters = readings.get(way._replace(order="day")) != readings.get(way._replace(order="month"))
    return Dated(
        (),
        np.array([times.get(text, np.nan) for text in texts]),
        [written.get(text, "") for text in texts],
        way.order == "day" if matters and way.order in ("day", "month") else None,
        unread,
    )


def _likeliest(readings: dict[dates.Way, list[datetime]], texts: Sequence[str]) -> dates.Way:
    """The reading whose dates come at an even pace, or stand in order. Else the user must say."""
    times = {way: dates.in_years(each) for way, each in readings.items()}
    steps = {way: np.diff(np.sort(each)) for way, each in times.items()}
    leaps = {way: k.max() / (np.median(k) or 1e-9) if len(k) else 1 for way, k in steps.items()}
    one, *rest = (way for way, leap in leaps.items() if leap <= _UNEVEN * min(leaps.values()))
    other = one._replace(order="month")
    if other not in rest or np.array_equal(times[one].argsort(), times[other].argsort()):
        return one
    in_order = [way for way in (one, other) if len({*np.sign(np.diff(times[way]))}) == 1]
    if len(in_order) == 1:
        return in_order[0]
    pairs = zip(texts, readings[one], readings[other], strict=True)
    text = next(text for text, a, b in pairs if a != b)
    answers = Answer(tr("The day"), "--dates", "day"), Answer(tr("The month"), "--dates", "month")
    raise Ambiguous([Question(tr("What comes first in dates such as {date}?", date=text), answers)])
