"""Predicting a series: each value from a window of the values before it.

`Windows` cuts the values into windows, and forecasts by feeding each prediction back in. `History`
is the series that was trained on, and places the dates of a new file within it or after it. Times
are whole numbers of microseconds, and a "place" is an index into the values.
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.date_parts import DAY, SECOND
from neurosim.data.preparation.dates import NO_TIME, ORDERS, read_times
from neurosim.data.preparation.errors import Unreadable
from neurosim.data.preparation.inputs import Array
from neurosim.data.preparation.timeline import Timeline

MOST_AHEAD = 10_000


def exact_times(labels: Sequence[str] | Array) -> Array:
    """Return the times of a series' rows, from dates with the year first or from plain numbers."""
    if isinstance(labels[0], str):
        return np.array(labels, "datetime64[us]").astype(np.int64)
    return np.asarray(np.round(np.asarray(labels, float) * SECOND), np.int64)


def mean_by_time(times: Array, values: Array) -> tuple[Array, Array]:
    """Return the different times in order, and the mean of the values given for each, or NaN."""
    unique_times, places = np.unique(times, return_inverse=True)
    totals = np.bincount(places, np.nan_to_num(values))
    counts = np.bincount(places, ~np.isnan(values))
    return unique_times, np.where(counts > 0, totals / counts.clip(1), np.nan)


def carried_forward(values: Array) -> Array:
    """Put the value before it in place of each missing one."""
    latest_known = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))
    return np.asarray(values[latest_known])


class Windows(NamedTuple):
    """Each value is predicted from the `past` values before it.

    If they are `relative`, all are measured from the latest, so the network predicts a change.
    """

    past: int
    relative: bool = False

    def before(self, values: Array) -> Array:
        """Return the values before each one. The shape is (values, past), with NaN at the start."""
        padded = np.concatenate([np.full(self.past, np.nan), carried_forward(values)[:-1]])
        return np.lib.stride_tricks.sliding_window_view(padded, self.past)

    def origins(self, windows: Array) -> Array:
        """Return the value from which each window, and its prediction, is measured."""
        return windows[:, -1] if self.relative else np.zeros(len(windows))

    def measured(self, values: Array, origins: Array) -> Array:
        """Measure values from their origins. 315.7 - 315.1 is 0.6, whatever binary makes of it."""
        changes = values - origins
        largest = np.fmax.reduce(abs(changes), axis=None, initial=0)
        if not self.relative or not 0 < largest < np.inf:
            return np.asarray(changes)
        return np.round(changes, 10 - int(np.log10(largest)))

    def predict(self, windows: Array, network: Callable[[Array], Array]) -> Array:
        """Predict the value after each window. `network` takes the windows as they are measured."""
        origins = self.origins(windows)
        return np.asarray(network(self.measured(windows, origins[:, None])) + origins)

    def forecast(self, values: Array, count: int, network: Callable[[Array], Array]) -> Array:
        """Predict so many more values, each from the ones before it, true or predicted."""
        series = np.append(carried_forward(values)[-self.past :], np.full(count, np.nan))
        with np.errstate(all="ignore"):
            for step in range(count):
                window = series[None, step : step + self.past]
                if not np.isfinite(window).all():
                    break
                series[step + self.past] = self.predict(window, network)[0]
        return series[self.past :]

    def can_predict(self, known: Array, places: Array) -> Array:
        """Say of each place whether enough of the known values come before it."""
        first = np.flatnonzero(~np.isnan(known)).min(initial=len(known))
        return np.asarray(np.minimum(places, len(known)) >= first + self.past)

    def predict_at(self, known: Array, places: Array, network: Callable[[Array], Array]) -> Array:
        """Predict the values at these places, which may lie beyond the known ones, or give NaN."""
        ahead = int(places.max()) + 1 - len(known)
        if ahead > MOST_AHEAD:
            raise Unreadable("A forecast goes at most {n} values ahead.", n=MOST_AHEAD)
        answers = np.full(len(places), np.nan)
        is_possible = self.can_predict(known, places)
        is_within = is_possible & (places < len(known))
        is_ahead = is_possible & (places >= len(known))
        if is_within.any():
            answers[is_within] = self.predict(self.before(known)[places[is_within]], network)
        if is_ahead.any():
            answers[is_ahead] = self.forecast(known, ahead, network)[places[is_ahead] - len(known)]
        return answers


class History(NamedTuple):
    """A series' own times and values, and how its dates were written.

    `orders` are the ways that read its dates equally well, of which the first was taken.
    `last_date` is one of those dates as it was written, and `offset` its time zone's.
    """

    times: Array
    values: Array
    is_dated: bool = True
    orders: Sequence[str] = ()
    last_date: str = ""
    offset: int | None = None

    def new_times(self, texts: Sequence[str]) -> Array:
        """Read new dates as the series' own were read, or else in the way that fits them best."""
        if not self.is_dated:
            return self._new_numbers(texts)
        readings = [self._read(texts, order) for order in self.orders]
        for times, order in zip(readings, self.orders, strict=True):
            times[times != NO_TIME] += self._shift(order)
        if all((times == NO_TIME).any() for times in readings):
            readings += [self._read(texts, order) for order in ORDERS]

        fewest_unread = min(self._misfit(times)[0] for times in readings)
        in_own_orders = readings[: len(self.orders)]
        preferred = [times for times in in_own_orders if self._misfit(times)[0] == fewest_unread]
        return min(preferred or readings, key=self._misfit)

    def _misfit(self, times: Array) -> tuple[int, float]:
        """Return how many dates were not read, and how far the rest lie from the series' end."""
        found = times[times != NO_TIME]
        distance = np.median(abs(found - self.times[-1])) if len(found) else 0
        return len(times) - len(found), float(distance)

    def _read(self, texts: Sequence[str], order: str) -> Array:
        """Read dates in one order. Any that lack a year or a day are put near the series' own."""
        cycle = DAY if order == "clock" else 365 * DAY
        first = int(self.times[0])
        last = int(self.times[-1])
        earliest = first if last - first < 0.9 * cycle else last - cycle // 2
        times = read_times(texts, order, earliest, self.offset)
        if order in ("dm", "md") and (times == NO_TIME).any():
            # A 29 February shows that the series' year was a leap year.
            for years in (1, 2, 3):
                later = read_times([self.last_date, *texts], order, earliest + years * cycle)
                if (later != NO_TIME).all():
                    return np.asarray(later[1:] - later[0] + last)
        return times

    def _shift(self, order: str) -> int:
        """Say how far the series' own dates would have moved, had they been read in this order."""
        taken = self._read([self.last_date], self.orders[0])[0]
        other = self._read([self.last_date], order)[0]
        return 0 if NO_TIME in (taken, other) else int(taken - other)

    def _new_numbers(self, texts: Sequence[str]) -> Array:
        """Read the times of a series that counts them in plain numbers, such as years."""
        times = np.full(len(texts), NO_TIME)
        are_years = 1000 <= self.times[0] // SECOND <= 2200
        for row, text in enumerate(texts):
            number = re.sub(r"^([0-9]{4})[-/–].*", r"\1", text) if are_years else text
            if re.fullmatch(r"-?[0-9]{1,12}([.,][0-9]+)?", number):
                times[row] = round(float(number.replace(",", ".")) * SECOND)
        return times

    def joined(self, times: Array, values: Array) -> tuple[Array, Array]:
        """Merge new rows into the series. Return its values, and each new row's index among them.

        The values end with the last known one. Up to there, a gap between dates is passed over, as
        in training. A later date lies as many steps ahead as the series would have had dates. A row
        without a time has the index -1. If no row has one, the rows follow each other: as a series
        of their own if they have values, and otherwise after the end of this one.
        """
        has_time = times != NO_TIME
        if not has_time.any() and np.isnan(values).all():
            return self.values, len(self.values) + np.arange(len(values))
        if not has_time.any():
            end = np.flatnonzero(~np.isnan(values))[-1] + 1
            return values[:end], np.arange(len(values))
        new_times, new_values = mean_by_time(times[has_time], values[has_time])
        all_times = np.union1d(self.times, new_times)
        series = np.full(len(all_times), np.nan)
        series[all_times.searchsorted(self.times)] = self.values
        is_given = ~np.isnan(new_values)
        series[all_times.searchsorted(new_times[is_given])] = new_values[is_given]

        end = np.flatnonzero(~np.isnan(series))[-1] + 1
        places = np.arange(len(series))
        if end < len(series):
            timeline = Timeline(all_times[:end], self.is_dated)
            places[end:] = end - 1 + timeline.steps_to(all_times[end:])
        return series[:end], np.where(has_time, places[all_times.searchsorted(times)], -1)
