"""The ticks of an axis of dates, which counts seconds from an origin. They fall on round times."""

import numpy as np

from neurosim.data.preparation.date_parts import SECOND
from neurosim.data.preparation.dates import written_times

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


def date_ticks(origin: int, start: float, stop: float, most: float) -> list[float]:
    """Return at most about so many round times between two places on the axis."""
    steps = [(unit, count, seconds * count) for unit, seconds, counts in _STEPS for count in counts]
    unit, count, _ = next((step for step in steps if step[2] * most >= stop - start), steps[-1])
    ends = np.array([origin + round(place * SECOND) for place in (start, stop)], "datetime64[us]")
    first, last = ends.astype(f"datetime64[{unit}]").astype(np.int64).tolist()
    numbers = np.arange(first, last + 1)
    # NumPy counts its years from 1970.
    numbers = numbers[(numbers + (1970 if unit == "Y" else 0)) % count == 0]
    times = numbers.astype(f"datetime64[{unit}]").astype("datetime64[us]").astype(np.int64)
    return [place for place in ((times - origin) / SECOND).tolist() if start <= place <= stop]


def date_labels(origin: int, places: list[float]) -> list[str]:
    """Write each tick as its time of day; or as its date, if it is midnight."""
    times = np.array([origin + round(place * SECOND) for place in places], np.int64)
    labels = []
    for text in written_times(times):
        date, _, clock = text.partition(" ")
        labels.append(clock if clock.strip("0:.") else date)
    return labels
