"""The pace of a series: how many steps it takes to reach a later date."""

from collections.abc import Callable

import numpy as np

from neurosim.data.preparation.date_parts import DAY
from neurosim.data.preparation.errors import Unreadable
from neurosim.data.preparation.inputs import Array

# A calendar is worked out over at most so many slots.
_MOST_SLOTS = 5_000_000
# In steps. A longer gap among new dates is forecast through.
_LONGEST_HOLIDAY = 4


def _months(times: Array) -> Array:
    return times.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)


def _is_monthly(times: Array) -> bool:
    """Say whether the dates come at about the same day of the month, at most once a month."""
    months = _months(times)
    days = (times - months.astype("datetime64[M]").astype("datetime64[us]").astype(np.int64)) // DAY
    return bool((np.diff(months) > 0).all() and np.ptp(days) <= 6)


class Timeline:
    """The times at which a series has its values, and those at which it will have the next ones.

    A steady series fills evenly spaced slots, but for those that it always passes over, such as
    nights and weekends. Any other series just has a usual step.
    """

    def __init__(self, times: Array, is_dated: bool) -> None:
        self.last = int(times[-1])
        self.is_monthly = is_dated and _is_monthly(times)
        # A value that is taken once a day counts by its day, whatever the hour.
        self.unit = DAY if is_dated and (np.diff(times // DAY) > 0).all() else 1
        places = self._places(times)
        self.gaps = np.diff(places)
        self.end, self.step = int(places[-1]), int(np.gcd.reduce(self.gaps))
        # Each cycle gives a slot's phase in it, and has the phases that are passed over.
        self.cycles: list[tuple[Callable[[Array], Array], Array]] = []
        self.is_steady, self.longest_holiday = False, 1
        if (self.end - places[0]) // self.step <= _MOST_SLOTS:
            slots = np.arange(places[0], self.end + 1, self.step)
            if is_dated and len(slots) > len(places):
                self._find_cycles(places, slots)
            open_slots = slots[self._is_open(slots)]
            self.is_steady = len(places) >= 0.8 * len(open_slots)
            steps = np.diff(open_slots.searchsorted(places))
            if (steps > 1).sum() >= 2:
                self.longest_holiday = min(int(steps.max()), _LONGEST_HOLIDAY)

    def steps_to(self, times: Array) -> Array:
        """Count the steps from the last value to each of these later times, which are in order."""
        places = self._places(times)
        if not self.is_steady:
            return self._uneven_steps(np.diff(places, prepend=self.end)).cumsum()
        asked = np.round((places - self.end) / self.step).astype(np.int64).clip(1)
        if asked[-1] > _MOST_SLOTS:
            return np.asarray(asked)
        is_open = self._is_open(self.end + self.step * np.arange(1, asked[-1] + 1))
        is_open[asked - 1] = True
        steps = np.diff(is_open.cumsum()[asked - 1], prepend=0)
        if (steps == 0).sum() > len(steps) / 4:
            raise Unreadable("These dates come more often than those of the series.")
        if (steps == 1).mean() >= 0.5:
            # A list of the next dates may skip a holiday, if the series itself has skipped some.
            steps[(steps > 1) & (steps <= self.longest_holiday)] = 1
        return np.asarray(steps.cumsum())

    def next_times(self, count: int) -> Array:
        """Return the times of the next so many values."""
        if self.is_steady:
            for length in (count, 10 * count, 100 * count, _MOST_SLOTS):
                slots = self.end + self.step * np.arange(1, length + 1)
                places = slots[self._is_open(slots)][:count]
                if len(places) == count:
                    break
        else:
            places = self.end + (self._usual_step() * np.arange(1, count + 1)).astype(np.int64)
        if not self.is_monthly:
            return np.asarray(places + self.last - self.end)
        starts = np.append(self.end, places).astype("datetime64[M]").astype("datetime64[us]")
        return np.asarray(self.last + (starts[1:] - starts[0]).astype(np.int64))

    def _places(self, times: Array) -> Array:
        return _months(times) if self.is_monthly else times // self.unit * self.unit

    def _find_cycles(self, places: Array, slots: Array) -> None:
        """Find the hours, weekdays and months in which the series has never had a value."""
        # With each cycle: how many of a phase's slots must have gone by before it counts as closed.
        cycles: list[tuple[Callable[[Array], Array], int]] = [(lambda months: months % 12, 2)]
        if not self.is_monthly:
            cycles = [
                (lambda times: times % DAY, 1),
                (lambda times: times // DAY % 7, 1),
                (lambda times: times % (7 * DAY), 3),
                (lambda times: _months(times) % 12, max(45 * DAY // self.step, 2)),
            ]
        for phase_of, least in cycles:
            had = np.unique(phase_of(places))
            if len(had) <= 0.75 * len(places):
                phases, counts = np.unique(phase_of(slots), return_counts=True)
                self.cycles.append((phase_of, np.setdiff1d(phases[counts >= least], had)))

    def _is_open(self, slots: Array) -> Array:
        is_open = np.ones(len(slots), bool)
        for phase_of, closed in self.cycles:
            is_open &= ~np.isin(phase_of(slots), closed)
        return is_open

    def _usual_step(self) -> float:
        return float(self.gaps[self.gaps <= 1.5 * np.median(self.gaps)].mean())

    def _uneven_steps(self, gaps: Array) -> Array:
        """Count a gap as one step if the series has passed over its like twice, as over a night."""
        own = np.sort(self.gaps)
        alike = own.searchsorted(1.25 * gaps, "right") - own.searchsorted(0.75 * gaps)
        steps = np.round(gaps / self._usual_step()).astype(np.int64).clip(1)
        return np.where((alike >= 2) | (gaps <= np.quantile(own, 0.95)), 1, steps)
