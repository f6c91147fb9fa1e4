"""Taking a date apart, as people write it in English or in Italian.

Which of its numbers is the day, the month or the year depends on the whole column: see `dates.py`.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.spelling import fold

# Times are whole numbers of microseconds.
SECOND = 1_000_000
DAY = 86_400 * SECOND

_MONTH_NAMES = (
    "january february march april may june july august september october november december",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
)
_WEEKDAY = re.compile(
    r"(mon|tue|wed|thu|fri|sat|sun|lun|mer|gio|ven|sab|dom)(s|rs?|[a-z]*day|[a-z]*di|ato|enica)?"
    r"|martedi"
)
# Words that may stand in a date and say nothing.
_FILLERS = {"at", "of", "ore", "alle", "del", "st", "nd", "rd", "th", "º", "t", "m", "h", "z", "fy"}
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?(?!\d)"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<zone>z|utc|gmt|ces?t|bst|[ecmp][sd]t)?"
    r" ?(?:(?P<sign>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?$)?"
)
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}
# The months in a period, by its first letter: quarter, trimestre, half, semestre.
_PERIOD_MONTHS = {"q": 3, "t": 3, "h": 6, "s": 6}
_PERIOD = r"(?<![a-z])(quarter|qtr|trimestre|trim|semestre|sem|[qths])(?![a-z])"
_NUMBERED_PERIOD = (
    re.compile(rf"{_PERIOD}\W*0?([1-4])(?!\d)"),
    re.compile(rf"(?<!\d)([1-4])(?:st|nd|rd|th|º)?\W*{_PERIOD}"),
)
_WEEK = re.compile(r"(?<![a-z])(?:week|settimana|w)\W*(\d\d?)(?!\d)")
# The names of columns that each hold one part of a date, from the largest part to the smallest.
PART_NAMES = {
    "year": "year|yr|anno",
    "quarter": "quarter|qtr|trimestre",
    "month": "month|mon|mnth|mo|mese|period|periodo",
    "week": "week|wk|settimana",
    "day of the year": "doy|yday|day.?of.?year",
    "day": "day|dy|giorno",
    "hour": "hour|hr|ora",
    "minute": "minute|min|minuto",
    "second": "second|sec|secondo",
}


class DateParts(NamedTuple):
    """A date's numbers as they are written, and what its words and its clock say.

    `month` and `week` are 0 unless they are named. `offset` is the time zone's, from UTC.
    """

    numbers: tuple[str, ...]
    month: int = 0
    week: int = 0
    clock: int = 0
    offset: int | None = None


def month_of(word: str) -> int:
    """Return a month's number from its name or the start of it, or 0 for any other word."""
    for names in _MONTH_NAMES:
        for month, name in enumerate(names.split(), 1):
            if len(word) > 2 and name.startswith(word):
                return month
    return 0


def split_date(text: str) -> DateParts | None:
    """Take a date, a time of day or both apart. Return None for any other text."""
    text = fold(text[:80].partition(" (")[0])
    clock = _CLOCK.search(text)
    if not clock:
        return _split_day(text)
    # In a range, such as "10:00 - 11:00", the start counts.
    rest = text[clock.end() :]
    parts = _split_day(text[: clock.start()] + " " + ("" if ":" in rest else rest))
    time = _time_of_day(clock["hour"], clock["minute"], clock["second"] or "0", clock["half"])
    if parts is None or time is None or (parts.numbers and time > DAY):
        return None
    offset = 0 if clock["zone"] in ("z", "utc", "gmt") else None
    if clock["sign"]:
        minutes = 60 * int(clock["hours"]) + int(clock["minutes"] or 0)
        offset = minutes * 60 * SECOND
        if clock["sign"] == "-":
            offset = -offset
    return DateParts(parts.numbers, parts.month, parts.week, time, offset)


def _in_usual_form(text: str) -> str:
    """Rewrite Roman numerals, compact dates (20240131) and days of the year (2024-031)."""
    if roman := re.search(r"\b(iv|i{1,3})\b", text):
        # A Roman numeral that stands alone beside a year is its quarter.
        period = "" if re.search(_PERIOD, text) else "q"
        text = text[: roman.start()] + period + _ROMAN[roman[0]] + text[roman.end() :]
    if compact := re.fullmatch(r"(\d{4})((?:\d\d){1,2})[t:]?((?:\d\d){0,3})z?", text):
        text = " ".join([compact[1], *re.findall(r"\d\d", compact[2] + compact[3])])
    if ordinal := re.fullmatch(r"(\d{4})[- ]d?(\d{3})", text):
        text = str(np.datetime64(ordinal[1], "D") + int(ordinal[2]) - 1)
    return text


@lru_cache(maxsize=4096)
def _split_day(text: str) -> DateParts | None:
    """Take apart a date that has no time such as 10:30 in it, or return None."""
    text = _in_usual_form(text.strip())
    if parts := _split_period(text):
        return parts
    # In Italian, "mar" before a day and a month is short for Tuesday.
    text = re.sub(r"^mar\.?,? (?=\d+([/.]|-\d+-)\d)", "", text)
    numbers = re.findall(r"[0-9]{1,9}", text)
    if len(numbers) == 6 and 4 in (len(numbers[3]), len(numbers[5])):
        # Of a range of days, the first counts.
        numbers = numbers[:3]
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word not in _FILLERS]
    half = None
    if words and words[-1] in ("am", "pm"):
        half = words.pop()[0]
    words = [word for word in words if not _WEEKDAY.fullmatch(word)]
    if words[:1] == ["mar"] and text.startswith("mar") and words[1:]:
        # Before the name of a month, "mar" is Tuesday too.
        words.pop(0)
    month = month_of(words[0]) if len(words) == 1 else 0
    if words and not month:
        return None
    # Any numbers after the day, the month and the year are the time of day.
    count = 2 if month else 3
    if len(numbers) > count + 3:
        return None
    hour, minute, second = [*numbers[count:], "0", "0", "0"][:3]
    time = _time_of_day(hour, minute, second, half)
    if time is None or time > DAY:
        return None
    return DateParts(tuple(numbers[:count]), month, clock=time)


def _split_period(text: str) -> DateParts | None:
    """Take apart a year with a week, a quarter or a half: 2024-W05, Q3 2021, I trim. 2005."""
    for pattern in (_WEEK, *_NUMBERED_PERIOD):
        found = pattern.search(text)
        if not found:
            continue
        year = re.fullmatch(r"\W*(\d\d|\d{4})\W*", text.replace(found[0], " ", 1))
        if not year:
            continue
        if pattern is _WEEK:
            return DateParts((year[1],), week=int(found[1]))
        # Either may be written first. Sorting puts the digit before the letters.
        number, name = sorted(found.groups())
        return DateParts((year[1],), month=(int(number) - 1) * _PERIOD_MONTHS[name[0]] + 1)
    return None


def _time_of_day(hour: str, minute: str, second: str, half: str | None) -> int | None:
    """Return the microseconds since midnight, or None. `half` is "a" for a.m. and "p" for p.m."""
    hours = int(hour)
    seconds = float(second.replace(",", "."))
    if hours > 99 or int(minute) > 59 or seconds > 60:
        return None
    if half:
        hours = hours % 12 + (12 if half == "p" else 0)
    return (hours * 60 + int(minute)) * 60 * SECOND + round(seconds * SECOND)


def part_named(name: str) -> str | None:
    """Say which part of a date a column of this name holds, if any."""
    for part, names in PART_NAMES.items():
        if re.fullmatch(names, fold(name)):
            return part
    return None


def joined_dates(names: Sequence[str], columns: Sequence[Sequence[str]]) -> list[str]:
    """Write as one text each date that is spread over these columns, the largest part first."""
    if len(columns) == 1:
        return list(columns[0])
    first, *others = columns
    later = [_later_parts(name, cells) for name, cells in zip(names[1:], others, strict=True)]
    texts = []
    start = ""
    for cell, *rest in zip(first, *later, strict=True):
        # A year or a day may be written only where it changes.
        start = _first_part(cell) if cell else start
        texts.append(" ".join([start, *rest]) if start and all(rest) else "")
    return texts


@lru_cache(maxsize=16)
def _first_part(cell: str) -> str:
    """Write the cell that a date starts with in a form to which its other parts can be added."""
    if re.fullmatch("[1-7][0-9]{4}", cell):
        # A spreadsheet counts its days from the end of 1899.
        return str(np.datetime64("1899-12-30") + int(cell))
    return re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", cell.removesuffix(" 00:00:00"))


def _later_parts(name: str, cells: Sequence[str]) -> list[str]:
    """Write a column's plain numbers so that they show which part of a date they are."""
    part = part_named(name) or "hour"
    if part == "hour" and any(cell.isdigit() and len(cell) > 2 for cell in cells):
        # 0130 is half past one.
        return [f"{cell[:-2] or 0}:{cell[-2:]:0>2}" if cell.isdigit() else cell for cell in cells]
    form = {"quarter": "q{}", "week": "w{}", "day of the year": "d{:0>3}"}.get(part, "{}")
    return [form.format(cell) if cell.isdigit() else cell for cell in cells]
