"""A series, held as a table in which each value stands beside the values before it.

Looking back over two values, the columns are: date, value, value (t−2), value (t−1). The value is
the target, and the earlier ones are the inputs. In a relative series the inputs are measured from
the latest of them, and two columns follow: that latest value, and the change, which is the target.
"""

from collections.abc import Collection
from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import ColumnData, Data, DataKind, fixed_positions_error, no_positions_error
from neurosim.data.checks import BadKey, check_positions
from neurosim.data.encoder import Encoder, SequenceEncoder
from neurosim.data.options import MOST_POSITIONS, Length, ReadAs
from neurosim.data.preparation.date_parts import DAY, SECOND
from neurosim.data.preparation.series import History, Windows, exact_times
from neurosim.data.rows import MOST_CELLS, Rows
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Record
from neurosim.language import InputError, show_count, tr

# The first two columns. All the others follow from them.
DATE = 0
VALUE = 1
SPLIT = (70, 15, 15)
# There must be so many values to predict, besides those that only start the series off.
_LEAST_PREDICTED = 4


class Series(Record, frozen=True):
    """How many earlier values a series is predicted from, and how they are measured."""

    past: Length
    # Each value is measured from the latest, so that the target is a change.
    relative: bool = False


class SeriesData(ColumnData, frozen=True):
    """Values in the order of their dates, each of which is predicted from those before it."""

    kind: ClassVar[DataKind] = "series"

    series: Series
    # The number of positions, if the earlier values are read one by one.
    sequence: int | None = None

    @property
    def is_dated(self) -> bool:
        """Whether the series has dates, rather than plain numbers such as years."""
        return bool(self.rows.words[DATE])

    @property
    def windows(self) -> Windows:
        """The object that cuts the values into windows of earlier ones, and forecasts."""
        return Windows(self.series.past, self.series.relative)

    def times(self) -> Array:
        """Return each row's exact time."""
        cells = self.rows.values[:, DATE]
        if self.is_dated:
            return np.asarray(exact_times(self.rows.words[DATE])[cells.astype(int)])
        return exact_times(cells)

    def history(self) -> History:
        """Return all that a forecast needs to know of this series."""
        read_as = self.read_as or ReadAs()
        orders = read_as.date_orders
        if read_as.day_first is not None:
            orders = ("dmy",) if read_as.day_first else ("mdy",)
        offset = None if read_as.utc_offset is None else read_as.utc_offset * 60 * SECOND
        values = self.rows.values[:, VALUE]
        return History(self.times(), values, self.is_dated, orders, read_as.last_date, offset)

    def restored(self, cells: Array, targets: Array) -> Array:
        """Turn the targets of these rows, or predictions of them, into the series' own values."""
        # In a relative series, the last column but one holds the latest value.
        return targets + cells[:, -2] if self.series.relative else targets

    def forecast_refusal(self) -> str:
        """Return why the network's answers cannot be fed back in as inputs, or "" if they can.

        A saved project may have earlier values as a category. It still opens and trains.
        """
        for name in self.inputs:
            if name in self.categories:
                return tr(
                    "There is no forecast, because “{name}” is a category. A forecast needs the "
                    "earlier values as numbers.",
                    name=name,
                )
        return ""

    def with_past(self, past: int, relative: bool) -> Self:
        """Return the series with its columns made anew, for looking back over `past` values."""
        self._check_past(past)
        date = self.columns[DATE]
        name = self.columns[VALUE]
        earlier = [f"{name} (t−{back})" for back in range(past, 0, -1)]
        if relative:
            latest = earlier[-1]
            target = f"Δ {name}"
            columns = (date, name, *(f"Δ {column}" for column in earlier), latest, target)
            ignored: tuple[str, ...] = (date, name, latest)
        else:
            target = name
            columns = (date, name, *earlier)
            ignored = (date,)
        values = self.rows.values
        cells = _cells(values[:, DATE], values[:, VALUE], Windows(past, relative))
        return replace(
            self,
            columns=columns,
            rows=Rows(cells, [self.rows.words[DATE], *[()] * (len(columns) - 1)]),
            targets=(target,),
            ignored=ignored,
            sets=None,
            series=Series(past, relative),
            sequence=past if self.sequence else None,
        )

    def check(self) -> None:
        super().check()
        past = self.series.past
        relative = self.series.relative
        if (
            self.inputs != self.columns[2 : 2 + past]
            or self.targets != (self.columns[-1 if relative else VALUE],)
            or len(self.columns) != past + (4 if relative else 2)
            or any(self.rows.words[VALUE:])
            or self.features
        ):
            raise other_inputs_error()
        if not self._has_valid_dates():
            raise BadKey("data.rows", _date_order_message())
        if self.sequence:
            check_positions(self, self.sequence)

    def source_cells(self) -> Rows:
        return Rows(self.rows.values[:, :2])

    def source_key(self) -> object:
        return self.source, self.columns[:2]

    @property
    def is_in_order(self) -> bool:
        return True

    def is_usable(self) -> Array:
        # The first values have too few before them.
        earlier = self.rows.values[:, 2 : 2 + self.series.past]
        return np.asarray(self.has_target() & ~np.isnan(earlier).any(axis=1))

    def fit_encoder(self, rows: Array) -> Encoder:
        if self.sequence:
            return _SeriesSequenceEncoder(self, rows, self.sequence)
        return _SeriesEncoder(self, rows)

    @property
    def given_columns(self) -> tuple[str, ...]:
        return (self.columns[VALUE],)

    @property
    def echoed_columns(self) -> tuple[str, ...]:
        return ()

    def rebuilt_from(self, rows: Rows) -> Self:
        if np.array_equal(rows.values[:, :2], self.rows.values[:, :2], equal_nan=True):
            raise InputError(
                tr("This column follows from “{name}”: edit that.", name=self.columns[VALUE])
            )
        if not (np.diff(rows.values[:, DATE]) > 0).all():
            raise InputError(_date_order_message())
        return replace(self, rows=rows).with_past(self.series.past, self.series.relative)

    def check_columns_may_change(self) -> None:
        raise fixed_positions_error()

    def check_may_be_categories(self, names: Collection[str]) -> None:
        for name in self.inputs:
            # One that is a category already must not stand in the way of other edits.
            if name in names and name not in self.categories:
                text = tr(
                    "“{name}” holds earlier values of the series, so it cannot be a category.",
                    name=name,
                )
                raise InputError(text)

    def as_sequence(self) -> Data:
        if self.sequence:
            return self
        if self.autoencode:
            raise no_positions_error()
        return replace(self, sequence=self.series.past)

    def without_sequence(self) -> Data:
        return replace(self, sequence=None)

    def _check_past(self, past: int) -> None:
        """Raise InputError if the series is too short or too large to look back so far."""
        values = self.rows.values[:, VALUE]
        count = int((~np.isnan(values)).sum())
        training_count = round(count * self.split[0] / 100)
        most = min(
            count - _LEAST_PREDICTED,
            training_count - 2,
            MOST_POSITIONS,
            MOST_CELLS // len(values) - 3,
        )
        if most < 1:
            raise InputError(tr("A series needs at least {n} values.", n=_LEAST_PREDICTED + 1))
        if not 1 <= past <= most:
            text = tr("This series can look back over 1 to {n} values.", n=show_count(most))
            raise InputError(text)

    def _has_valid_dates(self) -> bool:
        """Return whether every date can be read, and is later than the one before."""
        cells = self.rows.values[:, DATE]
        try:
            return bool((abs(cells) < 1e12).all() and (np.diff(self.times()) > 0).all())
        except (ValueError, OverflowError):
            return False

    @property
    def has_fixed_inputs(self) -> bool:
        # How far back it looks is a setting.
        return False


class _SeriesEncoder(Encoder):
    """An encoder that gives all the inputs one scale, since they are values of one series."""

    def _fit_scale(self) -> None:
        self._fit_shared_scales(1)


class _SeriesSequenceEncoder(_SeriesEncoder, SequenceEncoder):
    """An encoder with one scale, for a network that reads the earlier values one by one."""


def series_of(names: tuple[str, str], rows: Rows, past: int | None = None) -> SeriesData:
    """Make a series from a column of dates, in order, and a column of values.

    It looks back over `past` values, or as many as suit its pace. It is relative if it has a trend.
    """
    bare = SeriesData(names, rows, Series(past=1), targets=names[1:], scale=True, split=SPLIT)
    values = rows.values[:, VALUE]
    # Nothing may be chosen from the values that are held out.
    known = values[~np.isnan(values)]
    early = known[: round(len(known) * SPLIT[0] / 100)]
    past = past or usual_past(bare.times(), bare.is_dated)
    return bare.with_past(past, relative=_has_trend(early))


def other_inputs_error() -> BadKey:
    """Return the error for a series whose columns are not those that it works out itself."""
    return BadKey("data.series", tr("A series' inputs are its earlier values, and nothing else."))


def _date_order_message() -> str:
    return tr("Each row of a series needs a later date than the row before.")


def _cells(dates: Array, values: Array, windows: Windows) -> Array:
    """Make a row for each value, with its date, itself and the values before it.

    If those are measured from the latest, the row ends with that one and the change to predict.
    """
    before = windows.before(values)
    if not windows.relative:
        return np.column_stack([dates, values, before])
    latest = windows.origins(before)
    inputs = windows.measured(before, latest[:, None])
    changes = windows.measured(values, latest)
    return np.column_stack([dates, values, inputs, latest, changes])


def usual_past(times: Array, is_dated: bool) -> int:
    """Return how many values to look back over: a day of hours, 14 days or a year of months."""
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


def _has_trend(values: Array) -> bool:
    """Return whether a series has no level that it comes back to, and may reach new values."""
    if len(values) < 4 or not values[1:].std() or not values[:-1].std():
        return False
    correlation_with_previous = np.corrcoef(values[1:], values[:-1])[0, 1]
    correlation_with_time = np.corrcoef(values, np.arange(len(values)))[0, 1]
    return bool(correlation_with_previous > 0.9 or abs(correlation_with_time) > 0.5)
