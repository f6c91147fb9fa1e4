"""The ticks of an axis that has a place for each value of a series. They fall on round times."""

import numpy as np

from neurosim.data.preparation.date_parts import DAY, SECOND
from neurosim.data.preparation.dates import written_times
from neurosim.engine.arithmetic import Array

# NumPy's units of time, the seconds in each, and the numbers of them that may lie between ticks.
_STEPS = (
    ("ms", 0.001, (1, 2, 5, 10, 20, 50, 100, 200, 500)),
    ("s", 1, (1, 2, 5, 10, 15, 30)),
    ("m", 60, (1, 2, 5, 10, 15, 30)),
    ("h", 3600, (1, 2, 3, 6, 12)),
    ("D", 86_400, (1, 2, 4, 7, 14)),
    ("M", 2_629_746, (1, 2, 3, 6)),
    ("Y", 31_556_952, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
)


def date_ticks(times: Array, start: float, stop: float, most: float) -> dict[float, str]:
    """Label at most about so many places from `start` to `stop`. Place k has the k-th time."""
    first, last = (times[int(np.clip(place, 0, len(times) - 1))] for place in (start, stop))
    ticks, spacing = _round_times(int(first), int(last), most)
    # A tick in a gap has no place, unless it is a date that can name the rows after the gap.
    wait = times[times.searchsorted(ticks)] - ticks
    is_date = ticks % DAY == 0
    ticks = ticks[(wait <= np.median(np.diff(times))) | (is_date & (wait < max(spacing, DAY)))]

    labels: dict[float, str] = {}
    places = np.interp(ticks - first, times - first, range(len(times)))
    for place, text in zip(places.tolist(), written_times(ticks), strict=True):
        if place - max(labels, default=-np.inf) >= 0.9 * (stop - start) / most:
            date, _, clock = text.partition(" ")
            labels[place] = clock if clock.strip("0:.") else date
    return labels


def _round_times(first: int, last: int, most: float) -> tuple[Array, float]:
    """Return at most so many round times between two others, and about how far apart they are."""
    steps = [(unit, k, k * seconds * SECOND) for unit, seconds, counts in _STEPS for k in counts]
    unit, count, spacing = next((k for k in steps if k[2] * most >= last - first), steps[-1])
    ends = np.array([first, last], "datetime64[us]").astype(f"datetime64[{unit}]").astype(np.int64)
    numbers = np.arange(ends[0], ends[1] + 1)
    # NumPy counts its years from 1970.
    numbers = numbers[(numbers + (1970 if unit == "Y" else 0)) % count == 0]
    times = numbers.astype(f"datetime64[{unit}]").astype("datetime64[us]").astype(np.int64)
    return times[times >= first], spacing
