"""From a column of dates to exact times, which are whole numbers of microseconds since 1970."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from neurosim.data.preparation.date_parts import DAY, SECOND, DateParts, split_date
from neurosim.data.preparation.inputs import Array

# The time of a cell that is no date.
NO_TIME = np.iinfo(np.int64).min
# The ways to read a date. The letters give the order of its day, week, month and year. Where two
# read a column equally well, the first is meant. "years" is a school year (2023/24), "clock" a time
# of day alone, "serial" a spreadsheet's count of days, and "unix" a count of seconds.
ORDERS = (
    "years",
    "dm",
    "md",
    "dmy",
    "mdy",
    "ymd",
    "my",
    "ym",
    "yw",
    "y",
    "m",
    "clock",
    "serial",
    "unix",
)
# A new series whose dates have no year starts in this one, or in the next that fits its leap days.
_FIRST_YEAR = 2001
_NO_FIELDS = (0, 0, 0)
_NO_YEAR = -1


def read_times(
    texts: Sequence[str], order: str, earliest: int | None = None, offset: int | None = None
) -> Array:
    """Read a column of dates in one of the ORDERS. A cell that does not fit gets NO_TIME.

    Dates with no year, and times with no date, start as soon after `earliest` as they can.
    With an `offset` from UTC, a time that names another zone is converted to it.
    """
    if order in ("serial", "unix"):
        return _counted_times(texts, order)
    return times_of([split_date(text) for text in texts], order, earliest, offset)


def times_of(
    dates: Sequence[DateParts | None], order: str, earliest: int | None, offset: int | None
) -> Array:
    """Work out the times of dates that have been taken apart."""
    if order == "yw":
        dates = [_with_week(date) if date else None for date in dates]
        order = "y"
    listed = [
        _year_month_day(date.numbers, date.month, date.week, order) if date else _NO_FIELDS
        for date in dates
    ]
    fields = np.array(listed, np.int64).reshape(-1, 3)
    rows = np.flatnonzero(fields[:, 1] > 0)
    times = np.full(len(dates), NO_TIME)
    if not len(rows):
        return times
    years, months, days = fields[rows].T
    known = [date for row in rows.tolist() if (date := dates[row])]
    clocks = np.array([date.clock for date in known], np.int64)
    if offset is not None:
        clocks += [0 if date.offset is None else offset - date.offset for date in known]

    if order == "clock":
        if earliest is None:
            earliest = int(np.datetime64(str(_FIRST_YEAR), "us").astype(np.int64))
        found = (earliest // DAY + _wrap_counts(clocks, DAY)) * DAY + clocks
        times[rows] = found + (DAY if found.min() < earliest else 0)
    elif "y" not in order:
        times[rows] = _times_without_year(months, days, clocks, earliest)
    else:
        weeks = np.array([date.week for date in known])
        found = _calendar_times(_full_years(years), months, days, clocks)
        # Week 1 starts on the Monday of the week that holds 4 January. Day 0 was a Thursday.
        mondays = found - (found // DAY + 3) % 7 * DAY + (weeks - 1) * 7 * DAY
        times[rows] = np.where(weeks > 0, mondays, found)
    return times


def _with_week(date: DateParts) -> DateParts | None:
    """Take the second number of a date such as 2021-46 for its week."""
    if len(date.numbers) != 2 or date.month:
        return None
    if len(date.numbers[0]) != 4 or int(date.numbers[1]) == 0:
        return None
    return DateParts(date.numbers[:1], week=int(date.numbers[1]))


@lru_cache(maxsize=4096)
def _year_month_day(
    numbers: tuple[str, ...], month: int, week: int, order: str
) -> tuple[int, int, int]:
    """Return the year, the month and the day of a date in this order, or zeros if it has none."""
    if order == "clock":
        return _NO_FIELDS if numbers or month else (_NO_YEAR, 1, 1)
    if order == "years":
        is_span = len(numbers) == 2 and len(numbers[0]) == 4 and not month
        is_school_year = is_span and (int(numbers[0]) + 1) % 100 == int(numbers[1]) % 100
        return (int(numbers[0]), 1, 1) if is_school_year else _NO_FIELDS
    letters = order.replace("m", "") if month else order
    if len(letters) != len(numbers) or letters == "m":
        return _NO_FIELDS
    if "y" in letters and len(numbers[0]) == 4:
        # A year that comes first is always followed by the month, and then by the day.
        letters = "".join(letter for letter in "ymd" if letter in letters)
    written = dict(zip(letters, numbers, strict=True))
    month = month or int(written.get("m", 1))
    # Weeks are counted from the one that holds 4 January.
    day = 4 if week else int(written.get("d", 1))
    if month > 12 or day > 31 or week > 53:
        return _NO_FIELDS
    if "y" not in written:
        return _NO_YEAR, month, day
    if len(order) == 2:
        year_lengths = [1, 2, 4]
    elif len(order) == 3 or week:
        year_lengths = [2, 4]
    else:
        year_lengths = [4]
    is_year = len(written["y"]) in year_lengths and not re.fullmatch("0...", written["y"])
    return (int(written["y"]), month, day) if is_year else _NO_FIELDS


def _calendar_times(years: Array, months: Array, days: Array, clocks: Array) -> Array:
    """Return the time of each date, or NO_TIME for a day that its month does not have."""
    month_starts = ((years - 1970) * 12 + months - 1).astype("datetime64[M]")
    dates = month_starts.astype("datetime64[D]") + (days - 1)
    exists = dates.astype("datetime64[M]") == month_starts
    return np.where(exists, dates.astype(np.int64) * DAY + clocks, NO_TIME)


def _full_years(years: Array) -> Array:
    """Give years of two digits their century, so that the latest falls from 1950 to 2049."""
    is_short = years < 100
    if not is_short.any():
        return years
    short = years[is_short]
    has_gap = len(np.unique(short)) < 100
    centuries = _wrap_counts_from_widest_gap(short, 100) if has_gap else _wrap_counts(short, 100)
    short = short + 100 * centuries
    years = years.copy()
    years[is_short] = short + (2049 - short.max()) // 100 * 100
    return years


def _times_without_year(months: Array, days: Array, clocks: Array, earliest: int | None) -> Array:
    """Give dates a year: the first in which they exist and do not come before `earliest`."""
    laps = _wrap_counts(((months - 1) * 31 + days) * DAY + clocks, 12 * 31 * DAY)
    if earliest is None:
        years = range(_FIRST_YEAR, _FIRST_YEAR + 4)
        earliest = 0
    else:
        year = int(str(np.datetime64(earliest, "us"))[:4])
        years = range(year, year + 2)
    tries = [_calendar_times(year + laps, months, days, clocks) for year in years]
    return min(tries, key=lambda times: int((times < earliest).sum()))


def _wrap_counts(positions: Array, period: int) -> Array:
    """Count the times that a column has gone round, as a clock does at midnight.

    Rows that stand in order, forwards or backwards, are followed. Others lie within one lap.
    """
    steps = (np.diff(positions) + period // 2) % period - period // 2
    moves = steps[steps != 0]
    direction = 1 if 2 * (moves > 0).sum() >= len(moves) else -1
    if not len(moves) or (moves * direction > 0).mean() < 0.9:
        return _wrap_counts_from_widest_gap(positions, period)
    # A short step back is a row out of place. A long one is a pause until the next lap.
    is_pause = steps * direction < -5 * np.median(abs(moves))
    steps = np.where(is_pause, steps + direction * period, steps)
    followed = positions[0] + np.append(0, np.cumsum(steps))
    laps: Array = (followed - positions) // period
    return np.asarray(laps - laps.min())


def _wrap_counts_from_widest_gap(positions: Array, period: int) -> Array:
    """Return 1 for each position that has gone round, if the first comes after the widest gap."""
    seen = np.unique(positions)
    start = seen[np.diff(seen, prepend=seen[-1] - period).argmax()]
    return np.where(positions < start, 1, 0)


def _counted_times(texts: Sequence[str], order: str) -> Array:
    """Read a spreadsheet's days since 1899, or a computer's seconds since 1970."""
    times = np.full(len(texts), NO_TIME)
    for row, text in enumerate(texts):
        if not re.fullmatch(r"-?[0-9]{5,19}([.,][0-9]+)?", text):
            continue
        count = float(text.replace(",", "."))
        if order == "serial" and 10_000 <= count < 80_000:
            # Day 25,569 is 1 January 1970, and a day has 86,400 seconds.
            times[row] = round((count - 25_569) * 86_400) * SECOND
        elif order == "unix" and abs(count) >= 1e7:
            # It may count thousandths, millionths or billionths of a second.
            per_second = next(unit for unit in (1, 1e3, 1e6, 1e9) if abs(count) < 2e10 * unit)
            times[row] = round(count * (SECOND / per_second))
    return times


def written_times(times: Array) -> list[str]:
    """Write times with the year first, and no finer than they need."""
    moments = times.astype("datetime64[us]")
    for unit in ("Y", "M", "D", "m", "s", "ms", "us"):
        rounded = moments.astype(f"datetime64[{unit}]")
        if (rounded == moments).all():
            break
    return [text.replace("T", " ") for text in rounded.astype(str).tolist()]
