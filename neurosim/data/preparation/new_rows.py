"""Finding the dates and the values of a series among the columns of a file to be predicted."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.cells import is_number
from neurosim.data.preparation.date_parts import joined_dates
from neurosim.data.preparation.dates import NO_TIME
from neurosim.data.preparation.inputs import Array
from neurosim.data.preparation.series import History
from neurosim.data.preparation.spelling import fold, place_of


def _is_row_counter(cells: Sequence[str]) -> bool:
    """Say whether a column only numbers the rows."""
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 10 for cell in cells):
        return False
    steps = np.diff([int(cell) for cell in cells])
    return bool((steps == 1).all()) if len(steps) else cells[0] in ("0", "1")


class SeriesRows(NamedTuple):
    """New rows of a series: their times, the column of their values, and the rows to leave out.

    A row is left out if its date cannot be read, or if it belongs to another series.
    """

    times: Array
    value_column: int | None
    left_out: Array


class SeriesColumns(NamedTuple):
    """The names of a series' columns in its training file.

    If that file held several series, `where` has the columns and the values that picked this one.
    """

    date: str
    value: str
    where: Sequence[tuple[str, str]] = ()

    def find(
        self, history: History, header: Sequence[str], columns: Sequence[Sequence[str]]
    ) -> SeriesRows:
        """Find the dates and the values in a file's columns: by name, or by what they hold."""
        value_column = place_of(self.value, header)
        candidates = [index for index in range(len(header)) if index != value_column]
        is_other_series = np.zeros(len(columns[0]), bool)
        for name, wanted in self.where:
            if (index := place_of(name, header)) is not None:
                candidates = [other for other in candidates if other != index]
                is_other_series |= [fold(cell) not in ("", fold(wanted)) for cell in columns[index]]

        date_columns, times = self._dates(history, header, columns, candidates)
        others = [
            index
            for index in candidates
            if index not in date_columns and not _is_row_counter(columns[index])
        ]
        if value_column is None and len(others) == 1 and any(map(is_number, columns[others[0]])):
            value_column = others[0]
        left_out = is_other_series
        if date_columns:
            left_out = left_out | (times == NO_TIME)
        return SeriesRows(np.where(left_out, NO_TIME, times), value_column, left_out)

    def _dates(
        self,
        history: History,
        header: Sequence[str],
        columns: Sequence[Sequence[str]],
        candidates: Sequence[int],
    ) -> tuple[list[int], Array]:
        """Return the indices of the columns that hold the dates, and each row's time."""
        # The dates stood in one column, whose name may have been given a prime to make it unique,
        # or in several, such as "year, month".
        for names in ([self.date.removesuffix("′")], self.date.split(", ")):
            named = [index for name in names if (index := place_of(name, header)) in candidates]
            if len(named) == len(names):
                places = [index for index in named if index is not None]
                texts = joined_dates(names, [columns[index] for index in places])
                return places, history.new_times(texts)
        for index in candidates:
            if not any(columns[index]):
                continue
            times = history.new_times(columns[index])
            found = times[times != NO_TIME]
            are_dates = 2 * len(found) > len(times)
            if are_dates and any(map(is_number, columns[index][:20])):
                # Plain numbers are dates only if they take up where the series left off.
                # The name "t" means that the training file had no dates.
                span = history.times[-1] - history.times[0]
                are_dates = self.date != "t" and abs(found - history.times[-1]).min() < span / 2
            if are_dates:
                return [index], times
        return [], np.full(len(columns[0]), NO_TIME)
