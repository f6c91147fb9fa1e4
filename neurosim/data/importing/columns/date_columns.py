"""Finding the columns that hold dates or times, and choosing among the ways to read them.

An *order* is one way to read a date, such as "dmy" or "mdy" for 01/02/03 (see `preparation.dates`).
A *time* is a whole number of microseconds, or NO_TIME. A date may be spread over several columns,
such as year, month and day. Plain numbers, such as 1990, 1991 or day 1, 2, 3, can serve as times
too.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion
from neurosim.data.importing.columns.survey import ColumnSurvey
from neurosim.data.preparation.date_parts import (
    DAY,
    SECOND,
    DateParts,
    joined_dates,
    part_named,
    split_date,
)
from neurosim.data.preparation.dates import NO_TIME, ORDERS, read_times, times_of
from neurosim.data.preparation.spelling import fold
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr, tr_noop

_TIME_NAME = re.compile(
    r"(.*[\W_])?(years?|yr|ann[oi]|date|data|months?|mes[ei]|weeks?|settiman[ae]|days?|giorn[oi]"
    r"|periodo?|time|tempo|timestamp|datetime|epoch|unix|ts|ds|dt)([\W_].*)?"
)
# These name quantities and not times: "steps per day", "cases to date" and "years of experience".
_QUANTITY_NAME = re.compile(r"(^|[\W_])(per|to|of|al|di)[\W_]")
# These surely name dates. Under a name such as "screen time", numbers must also be evenly spaced.
_DATE_NAME = re.compile(
    r"(.*[\W_])?(date|timestamp|datetime|epoch|unix)([\W_].*)?|data|year|yr|anno"
)
_CLOCK_NAME = re.compile(r"(time|hours?|hr|ora|ore|orario)(\W.*)?")
# A file without a header calls its first column x1.
_NO_NAME = re.compile("x1?|t")
# In these a date is one number: a spreadsheet's count of days, or Unix's count of seconds.
_COUNTED_ORDERS = ("serial", "unix")
# Each part of a date, and the parts that can follow it in another column.
_NEXT_PARTS = {
    "year": ("month", "quarter", "week", "day of the year"),
    "month": ("day",),
    "day": ("hour",),
    "hour": ("minute",),
    "minute": ("second",),
}
# By an order's first letter: the value of `--dates`, and the label of that answer.
_FIRST_PARTS = {
    "d": ("day", tr_noop("The day")),
    "m": ("month", tr_noop("The month")),
    "y": ("year", tr_noop("The year")),
}
# An order is ruled out if it spaces the dates this many times less evenly than the best one.
_UNEVEN = 3
# About so many of a column's cells are tried before all are read.
_SAMPLED = 50


class RowTimes(NamedTuple):
    """The time of each row of a table, and how it was read."""

    columns: tuple[int, ...]
    times: Array
    # The ways that read the dates equally well. There is none for plain numbers, such as years.
    orders: tuple[str, ...] = ()
    # The latest date, as the file writes it.
    last_date: str = ""
    # The time zone to which the times were converted, in microseconds from UTC.
    offset: int | None = None
    # The cells that are no dates.
    unread: Sequence[str] = ()
    # It only counts days or seconds from 0 or 1, so it could as well be the x of a curve.
    is_count: bool = False
    # The question or the refusal to raise if the job turns out to need these times.
    error: InputError | None = None

    @property
    def distinct(self) -> Array:
        """The different times, in order."""
        return np.unique(self.times[self.times != NO_TIME])

    @property
    def is_one_per_row(self) -> bool:
        """Whether nearly every row has a time of its own."""
        return len(self.distinct) > 0.8 * len(self.times)

    @property
    def regularity(self) -> float:
        """The share of the steps between its times that are about as long as the usual one."""
        steps = np.diff(self.distinct)
        return float((abs(steps / np.median(steps) - 1) <= 0.25).mean()) if len(steps) else 0

    @property
    def has_year(self) -> bool:
        return not self.orders or self.orders[0] not in ("dm", "md", "m", "clock")


def reversals(times: Array) -> int:
    """Count the steps that go against the direction of most, forwards or backwards."""
    steps = np.diff(times[times != NO_TIME])
    return min(int((steps > 0).sum()), int((steps < 0).sum()))


def date_columns(survey: ColumnSurvey, choices: ImportChoices) -> list[RowTimes]:
    """Read every column, or group of columns, that holds times.

    The one with the most distinct times comes first, but mere counts come last.
    """
    candidates = [
        index for index in range(len(survey.names)) if survey.stated_roles.get(index) != "target"
    ]
    singles = []
    for index in candidates:
        if survey.stated_kinds.get(index, "number") == "number":
            found = _times_in_column(survey, index, choices)
            if found:
                singles.append(found)
    groups = _column_groups(survey, candidates, singles)
    joined = [_read_column_group(survey, columns, choices) for columns in groups]
    return sorted(
        [*filter(None, joined), *singles], key=lambda found: (found.is_count, -len(found.distinct))
    )


def _column_groups(
    survey: ColumnSurvey, candidates: list[int], singles: list[RowTimes]
) -> list[list[int]]:
    """List the columns that may make one time together: year, month and day, or date and hour."""
    parts: dict[str, int] = {}
    for index in candidates:
        if part := part_named(survey.names[index]):
            parts.setdefault(part, index)
    clocks = [found.columns[0] for found in singles if found.orders == ("clock",)]
    clocks += [index for index in candidates if _CLOCK_NAME.fullmatch(fold(survey.names[index]))]
    groups = [_part_columns(parts, "year" if "year" in parts else "month")]
    for found in singles:
        # Dates that repeat may have their time of day in another column.
        if found.orders and not found.is_one_per_row and found.has_year:
            clock = [index for index in clocks if index not in found.columns][:1]
            hours = _part_columns(parts, "hour")
            groups.append([*found.columns, *(hours if hours[:1] == clock else clock)])
    return [columns for columns in groups if len(columns) > 1]


def _part_columns(parts: dict[str, int], first: str) -> list[int]:
    """List the column of this part of a date, and those of the smaller parts that follow it."""
    if first not in parts:
        return []
    following = next((part for part in _NEXT_PARTS.get(first, ()) if part in parts), "")
    return [parts[first], *_part_columns(parts, following)]


def _read_column_group(
    survey: ColumnSurvey, columns: Sequence[int], choices: ImportChoices
) -> RowTimes | None:
    """Read several columns as one date, or return None if they make none."""
    names = [survey.names[index] for index in columns]
    texts = joined_dates(names, [survey.texts(index) for index in columns])
    orders: Sequence[str] = ORDERS
    if part_named(names[0]) in ("year", "month") and part_named(names[1]) not in (None, "hour"):
        orders = ("ymd", "ym", "y") if part_named(names[0]) == "year" else ("md",)
    found = _read_dates(texts, orders, choices)
    return found._replace(columns=tuple(columns)) if found else None


def _times_in_column(survey: ColumnSurvey, index: int, choices: ImportChoices) -> RowTimes | None:
    """Return the times in one column, or None if it holds none.

    Words must look like dates. Numbers need a name such as "year" or "day", or no name at all.
    """
    if survey.values[index].words:
        return _read_column(
            survey, index, [order for order in ORDERS if order not in _COUNTED_ORDERS], choices
        )
    name = fold(survey.names[index])
    is_named = bool(_TIME_NAME.fullmatch(name)) and not _QUANTITY_NAME.search(name)
    if not survey.is_number(index) or not (is_named or _NO_NAME.fullmatch(name)):
        return None
    cells = survey.cells(index).astype(float)
    distinct = np.unique(cells[~np.isnan(cells)])
    found = None
    if abs(np.median(distinct)) >= 10_000:
        # These may be dates such as 20240131, or a spreadsheet's days, or Unix's seconds.
        # A column with no name could as well count metres, unless it moves like a calendar.
        is_daily = len(distinct) > 1 and np.median(np.diff(distinct)) in (1, 7)
        if is_named or is_daily or distinct[0] > 1e8:
            found = _read_column(survey, index, ORDERS, choices)
    if found is None or found.unread:
        found = _numbers_as_times(cells, index, is_named, choices)
    if _DATE_NAME.fullmatch(name):
        return found
    least_regularity = 0.5 if is_named else 0.9
    return found if found and found.regularity >= least_regularity else None


def _read_column(
    survey: ColumnSurvey, index: int, orders: Sequence[str], choices: ImportChoices
) -> RowTimes | None:
    """Read a column as dates, if a sample of its cells can be read in one of these orders."""
    sample = survey.texts(index, slice(None, None, survey.row_count // _SAMPLED + 1))
    found = (
        _read_dates(survey.texts(index), orders, choices)
        if _likely_orders(sample, orders)
        else None
    )
    return found._replace(columns=(index,)) if found else None


def _numbers_as_times(
    cells: Array, index: int, is_named: bool, choices: ImportChoices
) -> RowTimes | None:
    """Take a column of years, or one that counts days or seconds, as its own times."""
    known = cells[~np.isnan(cells)]
    if abs(known).max() >= 1e12:
        return None
    times = np.full(len(cells), NO_TIME)
    times[~np.isnan(cells)] = np.round(known * SECOND)
    found = RowTimes((index,), times)
    are_years = known.min() >= (1000 if is_named else 1500) and known.max() <= 2200
    if are_years and (is_named or np.ptp(known) <= 1.1 * len(known)):
        return found
    is_counting = len(found.distinct) == len(known) and not reversals(times)
    return found._replace(is_count=True) if is_counting and (is_named or choices.past) else None


def _likely_orders(texts: Sequence[str], orders: Sequence[str]) -> list[str]:
    """Keep the orders that can read most of these texts."""
    texts = [text for text in texts if text]
    if not any(map(split_date, texts)) and "unix" not in orders:
        return []
    return [
        order for order in orders if 2 * (read_times(texts, order) != NO_TIME).sum() > len(texts)
    ]


def _read_dates(
    texts: Sequence[str], orders: Sequence[str], choices: ImportChoices
) -> RowTimes | None:
    """Read texts in the likeliest of these orders. Return None if they are no dates."""
    orders = _likely_orders(texts[:: len(texts) // _SAMPLED + 1], orders)
    parts_of_text = {text: split_date(text) for text in set(texts) if text and orders}
    dates = [parts_of_text.get(text) for text in texts]
    offset = _common_offset([date for date in dates if date])
    readings = {
        order: read_times(texts, order)
        if order in _COUNTED_ORDERS
        else times_of(dates, order, None, offset)
        for order in orders
    }
    readings = {order: times for order, times in readings.items() if _is_plausible(order, times)}
    if not readings:
        return None
    if choices.dates:
        chosen = {order: times for order, times in readings.items() if order[0] == choices.dates[0]}
        readings = chosen or readings
    best = _best_orders(readings)
    times = readings[best[0]]
    unread = [text for text, time in zip(texts, times, strict=True) if text and time == NO_TIME]
    error: InputError | None = _order_question({order: readings[order] for order in best}, texts)
    if len(set(unread)) > max(len(parts_of_text) // 50, 1):
        error = InputError(tr("“{text}” is not a date like the others.", text=unread[0][:40]))
    return RowTimes(
        columns=(),
        times=times,
        orders=tuple(best),
        last_date=texts[int(times.argmax())],
        offset=offset,
        unread=unread,
        error=error,
    )


def _common_offset(dates: Sequence[DateParts]) -> int | None:
    """Return the time zone to convert to, so that the hours stay in order when summer time ends.

    A series with no value at night keeps its own clock. So do ranges such as 10:00-11:00.
    """
    offsets = [date.offset for date in dates if date.offset is not None]
    if not 0 < len(set(offsets)) <= 3 or not any(0 < date.clock < DAY / 6 for date in dates):
        return None
    return offsets[-1]


def _is_plausible(order: str, times: Array) -> bool:
    """Say whether the times that an order gives could be meant.

    For example, Jan-05, Feb-05 … Jan-06 are not days of the month: there the number is the year.
    """
    known = np.unique(times[times != NO_TIME])
    moments = known.astype("datetime64[us]")
    if order == "yw":
        # One 2002-13 among months is a slip, and no week.
        months = moments.astype("datetime64[M]").astype(int) % 12 + 1
        return bool(((months > 3) & (months < 12)).sum() > 1)
    if order not in ("dm", "md") or len(known) < 2 or np.median(np.diff(known)) < 28 * DAY:
        return len(known) > 0
    return len(np.unique(moments - moments.astype("datetime64[M]"))) == 1


def _best_orders(readings: dict[str, Array]) -> list[str]:
    """Return the orders that read the dates best, from each order's times.

    Those that read the most cells win, then those that leave the rows in sequence, then those that
    space them evenly. Read as "mdy", the days 01/03, 02/03, 03/03 … would jump by months.
    """

    def keep_least(scores: dict[str, float], slack: float = 1) -> list[str]:
        return [order for order, score in scores.items() if score <= slack * min(scores.values())]

    def unevenness(times: Array) -> float:
        steps = np.diff(np.unique(times[times != NO_TIME]))
        return float(steps.max() / np.quantile(steps, 0.1, method="lower")) if len(steps) else 1

    orders = keep_least({order: (times == NO_TIME).sum() for order, times in readings.items()})
    disorder: dict[str, float] = {order: reversals(readings[order]) for order in orders}
    if min(disorder.values()) <= len(readings[orders[0]]) / 20:
        orders = keep_least(disorder)
    orders = keep_least({order: unevenness(readings[order]) for order in orders}, _UNEVEN)
    # Only orders with the same parts as the first, such as "dmy" and "mdy", are its rivals.
    return [order for order in orders if sorted(order) == sorted(orders[0])]


def _order_question(readings: dict[str, Array], texts: Sequence[str]) -> Ambiguous | None:
    """Return the question of what comes first in a date, or None if it makes no difference.

    It makes one if equally good orders give different steps between the rows.
    """
    (first, times), *others = readings.items()
    is_read = times != NO_TIME
    steps = np.diff(times[is_read])
    rivals = [
        order
        for order, other in others
        if not np.allclose(np.diff(other[is_read]), steps, rtol=0.1, atol=0)
    ]
    if not rivals:
        return None
    text = texts[int((readings[rivals[0]] != times).argmax())]
    answers = list(_order_answers([first, *rivals]))
    return Ambiguous(
        [ImportQuestion(tr("What comes first in dates such as {date}?", date=text), answers)]
    )


def _order_answers(orders: Sequence[str]) -> Iterator[ImportAnswer]:
    for order in orders:
        part, label = _FIRST_PARTS[order[0]]
        yield ImportAnswer(tr(label), "--dates", part)
