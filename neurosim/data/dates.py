"""Dates as people write them, in English or in Italian, and as a series keeps them."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

import numpy as np

from neurosim.data.spelling import fold
from neurosim.engine.pencil import Array

_MONTHS = (
    "january february march april may june july august september october november december",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
)
_WEEKDAY = r"^((mon|tue|wed|thu|fri|sat|sun)[a-z]*|(lun|mer|gio|ven|sab|dom)[a-z]*|martedi)\b"
_TIME = re.compile(r"[ t,]+(\d\d?)[:.](\d\d)(?:[:.](\d\d)[.\d]*)? ?([ap]m)?(z|utc|[-+][\d:]+)?$")
_QUARTER = re.compile(r"(\d{4})\W*[qt]([1-4])|[qt]([1-4])\W*(\d{4})")
_WEEK = re.compile(r"(\d{4})\W*w(\d\d?)")
_FORMS = ("%Y", "%Y-%m", "%Y-%m-%d", "%Y-%m-%d %H:%M", "%Y-%m-%d %H:%M:%S")
_SECONDS_A_YEAR = 365.2425 * 86400


Order = Literal["day", "month", "year", "no year"]


class Way(NamedTuple):
    """What comes first, where that is in doubt; and the first year of two digits in the 1900s."""

    order: Order = "day"
    pivot: int = 50


def month_of(word: str) -> int | None:
    """From 1, for a month's name or the start of it."""
    word = fold(word).rstrip(".")
    for names in _MONTHS if len(word) > 2 else ():
        for number, name in enumerate(names.split(), 1):
            if name.startswith(word):
                return number
    return None


def read_date(text: str, way: Way) -> datetime | None:
    text, clock = re.sub(_WEEKDAY, "", fold(text)), [0, 0, 0]
    if (time := _TIME.search(text)) and re.search(r"\d.*\d", text[: time.start()]):
        text, clock = text[: time.start()], [int(part or 0) for part in time.groups()[:3]]
        clock[0] = clock[0] % 12 + 12 * (time[4] == "pm") if time[4] else clock[0]
    if (week := _WEEK.fullmatch(text)) and 0 < int(week[2]) < 54 and int(week[1]) > 999:
        return datetime.fromisocalendar(int(week[1]), 1, 1) + timedelta(weeks=int(week[2]) - 1)
    if quarter := _QUARTER.fullmatch(text):
        text = f"{quarter[1] or quarter[4]}-{3 * int(quarter[2] or quarter[3]) - 2}"
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)?$", r"\1-\2-\3", text)
    text = re.sub(r"(?<=\d)(st|nd|rd|th|°|º|m(?=\d))", " ", text)
    numbers, words = re.findall(r"[0-9]{1,8}", text), re.findall(r"[^\W\d]+", text)
    month = month_of(words[0]) if words else None
    if len(words) > 1 or (words and not month) or not 0 < len(numbers) <= 3 - len(words):
        return None
    if way.order == "no year":
        if not month or len(numbers) > 1:
            return None
        # Any leap year will do.
        numbers.append("2000")
    year_first = len(numbers[0]) == 4 or way.order == "year"
    year = numbers.pop(0 if year_first else -1)
    rest = [*map(int, numbers)]
    if len(year) not in ((2, 4) if month or len(rest) == 2 else (4,)):
        return None
    if month:
        rest.insert(0, month)
    elif way.order == "day" and not year_first:
        rest.reverse()
    century = 0 if len(year) == 4 else 1900 if int(year) >= way.pivot else 2000
    try:
        return datetime(century + int(year), *(*rest, 1, 1)[:2], *clock)  # type: ignore[arg-type]
    except ValueError:
        return None


def written(dates: Sequence[datetime]) -> list[str]:
    """Year first, and no finer than they need."""
    needs = [(d.month > 1, d.day > 1, d.hour or d.minute, d.second) for d in dates]
    finest = max((k for need in needs for k, part in enumerate(need, 1) if part), default=0)
    size = len(datetime(2000, 1, 1).strftime(_FORMS[finest]))
    return [date.isoformat(" ")[:size] for date in dates]


def in_years(dates: Sequence[datetime] | Sequence[str]) -> Array:
    """For an axis. Texts are as `written` gives them."""
    seconds = np.array(dates, "datetime64[s]").astype(float)
    return np.asarray(1970 + seconds / _SECONDS_A_YEAR)


def date_at(years: float, step: float) -> str:
    """A place on that axis, no finer than ticks so many years apart need."""
    unit: Literal["M", "D", "m"] = "M" if step > 0.2 else "D" if step > 0.004 else "m"
    moment = np.datetime64(round((years - 1970) * _SECONDS_A_YEAR), "s")
    return str(np.datetime_as_string(moment, unit)).replace("T", " ")
