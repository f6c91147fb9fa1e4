"""The pace of a series: how many steps it takes to reach a later date.

Share prices have a value on each weekday, so from a Friday the next Monday is one step and not
three. Here the "slots" are all the days, the week is a "cycle", each weekday is a "phase" of it,
and the slots of Saturday and Sunday are "closed". A "tick" is a time as the series counts it: in
months, or in microseconds that may be rounded down to the day.
"""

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
    """Return the month of each time, counted from January 1970."""
    return times.astype("datetime64[us]").astype("datetime64[M]").astype(np.int64)


def _is_monthly(times: Array) -> bool:
    """Say whether the dates come at about the same day of the month, at most once a month."""
    months = _months(times)
    month_starts = months.astype("datetime64[M]").astype("datetime64[us]").astype(np.int64)
    days = (times - month_starts) // DAY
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
        ticks = self._ticks(times)
        self.gaps = np.diff(ticks)
        self.end = int(ticks[-1])
        self.step = int(np.gcd.reduce(self.gaps))
        # Each cycle gives a slot's phase in it, and has the phases that are passed over.
        self.cycles: list[tuple[Callable[[Array], Array], Array]] = []
        self.is_steady = False
        self.longest_holiday = 1
        if (self.end - ticks[0]) // self.step <= _MOST_SLOTS:
            slots = np.arange(ticks[0], self.end + 1, self.step)
            if is_dated and len(slots) > len(ticks):
                self._find_cycles(ticks, slots)
            open_slots = slots[self._is_open(slots)]
            self.is_steady = len(ticks) >= 0.8 * len(open_slots)
            steps = np.diff(open_slots.searchsorted(ticks))
            if (steps > 1).sum() >= 2:
                self.longest_holiday = min(int(steps.max()), _LONGEST_HOLIDAY)

    def steps_to(self, times: Array) -> Array:
        """Count the steps from the last value to each of these later times, which are in order."""
        ticks = self._ticks(times)
        if not self.is_steady:
            return self._uneven_steps(np.diff(ticks, prepend=self.end)).cumsum()
        slot_numbers = np.round((ticks - self.end) / self.step).astype(np.int64).clip(1)
        if slot_numbers[-1] > _MOST_SLOTS:
            return np.asarray(slot_numbers)
        is_open = self._is_open(self.end + self.step * np.arange(1, slot_numbers[-1] + 1))
        is_open[slot_numbers - 1] = True
        steps = np.diff(is_open.cumsum()[slot_numbers - 1], prepend=0)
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
                ticks = slots[self._is_open(slots)][:count]
                if len(ticks) == count:
                    break
        else:
            ticks = self.end + (self._usual_step() * np.arange(1, count + 1)).astype(np.int64)
        if not self.is_monthly:
            return np.asarray(ticks + self.last - self.end)
        starts = np.append(self.end, ticks).astype("datetime64[M]").astype("datetime64[us]")
        return np.asarray(self.last + (starts[1:] - starts[0]).astype(np.int64))

    def _ticks(self, times: Array) -> Array:
        """Return the times as the series counts them: by the month, by the day or exactly."""
        return _months(times) if self.is_monthly else times // self.unit * self.unit

    def _find_cycles(self, ticks: Array, slots: Array) -> None:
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
        for phase_of, min_count in cycles:
            used_phases = np.unique(phase_of(ticks))
            if len(used_phases) <= 0.75 * len(ticks):
                phases, counts = np.unique(phase_of(slots), return_counts=True)
                self.cycles.append(
                    (phase_of, np.setdiff1d(phases[counts >= min_count], used_phases))
                )

    def _is_open(self, slots: Array) -> Array:
        """Say of each slot whether the series may have a value in it."""
        is_open = np.ones(len(slots), bool)
        for phase_of, closed in self.cycles:
            is_open &= ~np.isin(phase_of(slots), closed)
        return is_open

    def _usual_step(self) -> float:
        """Return the mean gap between values, leaving out the unusually long gaps."""
        return float(self.gaps[self.gaps <= 1.5 * np.median(self.gaps)].mean())

    def _uneven_steps(self, gaps: Array) -> Array:
        """Return the steps in each gap. A gap like those that the series often has is one step."""
        known_gaps = np.sort(self.gaps)
        similar_counts = known_gaps.searchsorted(1.25 * gaps, "right") - known_gaps.searchsorted(
            0.75 * gaps
        )
        steps = np.round(gaps / self._usual_step()).astype(np.int64).clip(1)
        return np.where((similar_counts >= 2) | (gaps <= np.quantile(known_gaps, 0.95)), 1, steps)
