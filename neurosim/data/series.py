"""A project's series: a table whose columns are dates, values, and the values before each."""

import numpy as np
from msgspec.structs import replace

from neurosim.data.preparation.date_parts import DAY, SECOND
from neurosim.data.preparation.series import History, Windows, exact_times
from neurosim.data.table import MOST_CELLS, MOST_POSITIONS, Data, ReadAs, Rows, Series
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr
from neurosim.language.numbers import show_count

DATE, VALUE = 0, 1
SPLIT = (70, 15, 15)
# There must be so many values to predict, besides those that only start the series off.
_LEAST_PREDICTED = 4


def series_of(names: tuple[str, str], rows: Rows, past: int | None = None) -> Data:
    """From a column of dates, in order, and one of values."""
    data = Data(names, rows, names[1:], scale=True, split=SPLIT)
    values = rows.values[:, VALUE]
    # Nothing may be chosen from the values that are held out.
    known = values[~np.isnan(values)]
    early = known[: round(len(known) * SPLIT[0] / 100)]
    past = past or usual_past(times(data), is_dated(data))
    return with_past(data, past, _wanders(early))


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
    cells = _cells(data.rows.values[:, DATE], values, Windows(past, relative))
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


def _cells(dates: Array, values: Array, windows: Windows) -> Array:
    """Make a row for each value, with its date, itself and the values before it.

    If those are measured from the latest, the row ends with that one and the change to predict.
    """
    before = windows.before(values)
    if not windows.relative:
        return np.column_stack([dates, values, before])
    latest = windows.origins(before)
    inputs, changes = windows.measured(before, latest[:, None]), windows.measured(values, latest)
    return np.column_stack([dates, values, inputs, latest, changes])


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


def is_dated(data: Data) -> bool:
    """Say whether a series has dates, rather than plain numbers such as years."""
    return bool(data.rows.words[DATE])


def times(data: Data) -> Array:
    """Return each row's exact time."""
    cells = data.rows.values[:, DATE]
    if is_dated(data):
        return np.asarray(exact_times(data.rows.words[DATE])[cells.astype(int)])
    return exact_times(cells)


def windows_of(data: Data) -> Windows:
    assert data.series
    return Windows(data.series.past, data.series.relative)


def history_of(data: Data) -> History:
    """Return all that a forecast needs to know of the project's own series."""
    read_as = data.read_as or ReadAs()
    orders = read_as.date_orders
    if read_as.day_first is not None:
        orders = ("dmy",) if read_as.day_first else ("mdy",)
    offset = None if read_as.utc_offset is None else read_as.utc_offset * 60 * SECOND
    values = data.rows.values[:, VALUE]
    return History(times(data), values, is_dated(data), orders, read_as.last_date, offset)


def has_sound_dates(data: Data) -> bool:
    cells = data.rows.values[:, DATE]
    try:
        return bool((abs(cells) < 1e12).all() and (np.diff(times(data)) > 0).all())
    except (ValueError, OverflowError):
        return False


def usual_past(times: Array, is_dated: bool) -> int:
    """Look back far enough to see a day of hours, two weeks of days or a year of months."""
    days = np.median(np.diff(times)) / DAY if is_dated and len(times) > 1 else 365
    if days < 0.5:
        past = 24
    elif days < 20:
        past = 14
    elif days < 45:
        past = 13
    else:
        past = 9
    return max(min(past, len(times) // 4), 1)


def _wanders(values: Array) -> bool:
    """It has no level that it comes back to, so later values may lie where none did before."""
    if len(values) < 4 or not values[1:].std() or not values[:-1].std():
        return False
    follows = np.corrcoef(values[1:], values[:-1])[0, 1]
    return bool(follows > 0.9 or abs(np.corrcoef(values, np.arange(len(values)))[0, 1]) > 0.5)
