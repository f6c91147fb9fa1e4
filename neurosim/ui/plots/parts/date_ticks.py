"""Where to put the ticks on the axis of a dated series, and what to write at them.

The values of a series are plotted at 0, 1, 2…, whatever the gaps between their times. The ticks
should still fall on round times, such as the first of a month, so they are interpolated between
those places. Times are in microseconds since 1970.
"""

import numpy as np

from neurosim.data.preparation.date_parts import DAY, SECOND
from neurosim.data.preparation.dates import written_times
from neurosim.engine.arithmetic import Array

# NumPy's units of time, the seconds in each, and how many of that unit may lie between two ticks.
_UNITS = (
    ("ms", 0.001, (1, 2, 5, 10, 20, 50, 100, 200, 500)),
    ("s", 1, (1, 2, 5, 10, 15, 30)),
    ("m", 60, (1, 2, 5, 10, 15, 30)),
    ("h", 3600, (1, 2, 3, 6, 12)),
    ("D", 86_400, (1, 2, 4, 7, 14)),
    ("M", 2_629_746, (1, 2, 3, 6)),
    ("Y", 31_556_952, (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 5000)),
)


def date_ticks(times: Array, start: float, stop: float, most_ticks: float) -> dict[float, str]:
    """Return the label of each tick by its place, for an axis that runs from `start` to `stop`."""
    first_time = times[int(np.clip(start, 0, len(times) - 1))]
    last_time = times[int(np.clip(stop, 0, len(times) - 1))]
    ticks, spacing = _round_times(int(first_time), int(last_time), most_ticks)

    # A tick that falls in a gap of the series is dropped, unless it is a date that is close enough
    # to stand for the values after the gap.
    until_next_value = times[times.searchsorted(ticks)] - ticks
    is_outside_gaps = until_next_value <= np.median(np.diff(times))
    is_close_date = (ticks % DAY == 0) & (until_next_value < max(spacing, DAY))
    ticks = ticks[is_outside_gaps | is_close_date]

    labels: dict[float, str] = {}
    places = np.interp(ticks - first_time, times - first_time, range(len(times)))
    for place, text in zip(places.tolist(), written_times(ticks), strict=True):
        previous_place = max(labels, default=-np.inf)
        if place - previous_place >= 0.9 * (stop - start) / most_ticks:
            date, _, clock = text.partition(" ")
            is_midnight = not clock.strip("0:.")
            labels[place] = date if is_midnight else clock
    return labels


def _round_times(first: int, last: int, most_ticks: float) -> tuple[Array, float]:
    """Return the round times from `first` to `last`, and about how far apart they are."""
    unit, count, spacing = _tick_interval(last - first, most_ticks)
    in_unit = f"datetime64[{unit}]"
    ends = np.array([first, last], "datetime64[us]").astype(in_unit).astype(np.int64)
    numbers = np.arange(ends[0], ends[1] + 1)
    # NumPy counts its years from 1970.
    offset = 1970 if unit == "Y" else 0
    numbers = numbers[(numbers + offset) % count == 0]
    times = numbers.astype(in_unit).astype("datetime64[us]").astype(np.int64)
    return times[times >= first], spacing


def _tick_interval(duration: int, most_ticks: float) -> tuple[str, int, float]:
    """Return the shortest interval that needs few enough ticks, or else the longest there is.

    It is given as a unit, a count of that unit, and its length in microseconds.
    """
    for unit, seconds, counts in _UNITS:
        for count in counts:
            spacing = count * seconds * SECOND
            if spacing * most_ticks >= duration:
                return unit, count, spacing
    return unit, count, spacing
