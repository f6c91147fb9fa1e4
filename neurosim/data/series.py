"""A series as a table: each value beside those before it, from which it is to be predicted."""

from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.dates import in_years
from neurosim.data.table import MOST_CELLS, MOST_POSITIONS, Data, Rows, Series
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr
from neurosim.language.numbers import show_count

DATE, VALUE = 0, 1
SPLIT = (70, 15, 15)
MOST_AHEAD = 10_000
# There must be so many values to predict, besides those that only start the series off.
_LEAST_PREDICTED = 4


def series_of(names: tuple[str, str], rows: Rows, past: int | None = None) -> Data:
    """From a column of dates, in order, and one of values."""
    data = Data(names, rows, names[1:], scale=True, split=SPLIT)
    values = rows.values[:, VALUE]
    # Nothing may be chosen from the values that are held out.
    known = values[~np.isnan(values)]
    early = known[: round(len(known) * SPLIT[0] / 100)]
    return with_past(data, past or _usual_past(data), _wanders(early))


def with_past(data: Data, past: int, relative: bool) -> Data:
    (date, name), values = data.columns[:2], data.rows.values[:, VALUE]
    count = int((~np.isnan(values)).sum())
    learned = round(count * data.split[0] / 100)
    most = min(count - _LEAST_PREDICTED, learned - 2, MOST_POSITIONS, MOST_CELLS // len(values) - 3)
    if most < 1:
        raise InputError(tr("A series needs at least {n} values.", n=_LEAST_PREDICTED + 1))
    if not 1 <= past <= most:
        text = tr("This series can look back over 1 to {n} values.", n=show_count(most))
        raise InputError(text)
    names = [f"{name} (t−{back})" for back in range(past, 0, -1)]
    changes = (*(f"Δ {each}" for each in names), names[-1], f"Δ {name}")
    cells = cells_of(data.rows.values[:, DATE], values, Series(past, relative))
    return replace(
        data,
        columns=(date, name, *(changes if relative else names)),
        rows=Rows(cells, [data.rows.words[DATE], *[()] * (cells.shape[1] - 1)]),
        targets=(changes[-1] if relative else name,),
        ignored=(date, name, names[-1]) if relative else (date,),
        sets=None,
        series=Series(past, relative),
        sequence=data.sequence and past,
    )


def cells_of(dates: Array, values: Array, series: Series) -> Array:
    """A row for each value: its date, itself and those before it.

    If those are measured from the latest, that follows them, and then the change to predict.
    """
    before = _windows(values, series.past)
    if not series.relative:
        return np.column_stack([dates, values, before])
    latest = before[:, -1]
    return np.column_stack(
        [dates, values, _tidy(before - latest[:, None]), latest, _tidy(values - latest)]
    )


def restored(data: Data, cells: Array, targets: Array) -> Array:
    """From these rows' targets, or predictions of them, to the series' own values."""
    return targets + cells[:, -2] if data.series and data.series.relative else targets


def edited(data: Data, rows: Rows) -> Data:
    """With other dates or values. All else follows from those."""
    assert data.series
    if np.array_equal(rows.values[:, :2], data.rows.values[:, :2], equal_nan=True):
        raise InputError(
            tr("This column follows from “{name}”: edit that.", name=data.columns[VALUE])
        )
    if not (np.diff(rows.values[:, DATE]) > 0).all():
        raise InputError(tr("Each row of a series needs a later date than the row before."))
    return with_past(replace(data, rows=rows), data.series.past, data.series.relative)


def filled(values: Array) -> Array:
    """A gap repeats the value before it."""
    return np.asarray(
        values[np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(len(values))))]
    )


def _windows(values: Array, past: int) -> Array:
    """The values before each one."""
    padded = np.concatenate([np.full(past, np.nan), filled(values)[:-1]])
    return np.lib.stride_tricks.sliding_window_view(padded, past)


def times(data: Data) -> Array:
    """Each row's place on an axis: a year, or the number that the table has."""
    cells, words = data.rows.values[:, DATE], data.rows.words[DATE]
    return in_years(words)[cells.astype(int)] if words else cells


class Joined(NamedTuple):
    values: Array
    # Where each of the new rows stands among them.
    places: Array


def joined(data: Data, dates: Array, values: Array) -> Joined:
    """New values among the series' own, by date. A date that is skipped after its end is a gap."""
    own, is_dated = times(data), ~np.isnan(dates)
    seen, places = np.unique(dates[is_dated].round(7), return_inverse=True)
    steps = np.diff(own)
    # Such as a weekend, in a series of working days.
    longest = np.quantile(steps, 0.95)
    step = steps[steps <= 1.5 * longest].mean()
    takes_up = len(seen) and own[0] - MOST_AHEAD * step < seen[0] < own[-1] + MOST_AHEAD * step
    every = np.union1d(seen, own.round(7)) if takes_up else seen
    gaps = np.diff(every, prepend=every[:1])
    is_skipping = (gaps > 1.5 * longest) & (every > own[-1] + 1e-6)
    skipped = np.where(is_skipping, np.round(gaps / step) - 1, 0).clip(0, MOST_AHEAD + 1)
    if skipped.sum() > MOST_AHEAD:
        raise too_far()
    spread = np.arange(len(every)) + skipped.cumsum().astype(int)
    merged, at = np.full(spread.max(initial=-1) + 1, np.nan), spread[every.searchsorted(seen)]
    if takes_up:
        merged[spread[every.searchsorted(own.round(7))]] = data.rows.values[:, VALUE]
    given = means(places, values[is_dated])
    merged[at] = np.where(np.isnan(given), merged[at], given)
    rows = np.zeros(len(dates), int)
    rows[is_dated] = at[places]
    return Joined(merged, rows)


def too_far() -> InputError:
    return InputError(tr("A forecast goes at most {n} values ahead.", n=show_count(MOST_AHEAD)))


def has_sound_dates(data: Data) -> bool:
    try:
        return not np.isnan(data.rows.values[:, DATE]).any() and bool(
            (np.diff(times(data)) > 0).all()
        )
    except ValueError:
        return False


def means(places: Array, values: Array) -> Array:
    """Of the values that share each place. NaN where all of those are missing."""
    totals, counts = (np.bincount(places, k) for k in (np.nan_to_num(values), ~np.isnan(values)))
    return np.where(counts, totals / counts.clip(1), np.nan)


def _tidy(differences: Array) -> Array:
    """315.7 − 315.1 is 0.6, whatever binary makes of it."""
    largest = np.fmax.reduce(abs(differences), axis=None)
    return np.round(differences, 10 - int(np.log10(largest))) if largest > 0 else differences


def _usual_past(data: Data) -> int:
    """Enough to see a year of months, or two weeks of days, or a day of hours."""
    days = (
        float(np.median(np.diff(times(data)))) * 365.25
        if data.rows.words[DATE] and len(data.rows) > 1
        else 365
    )
    past = 24 if days < 0.5 else 14 if days < 20 else 13 if days < 45 else 9
    return max(min(past, len(data.rows) // 4), 1)


def _wanders(values: Array) -> bool:
    """It has no level that it comes back to, so later values may lie where none did before."""
    if len(values) < 4 or not values[1:].std() or not values[:-1].std():
        return False
    follows = np.corrcoef(values[1:], values[:-1])[0, 1]
    return bool(follows > 0.9 or abs(np.corrcoef(values, np.arange(len(values)))[0, 1]) > 0.5)
