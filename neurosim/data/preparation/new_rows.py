"""Finding what a network needs among the columns of a new file."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.cells import is_number
from neurosim.data.preparation.date_parts import joined_dates
from neurosim.data.preparation.dates import NO_TIME
from neurosim.data.preparation.inputs import Array
from neurosim.data.preparation.series import History
from neurosim.data.preparation.spelling import fold, place_of


def _counts_rows(cells: Sequence[str]) -> bool:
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
    """The names of a series' columns. `where` has those that picked it out from several."""

    date: str
    value: str
    where: Sequence[tuple[str, str]] = ()

    def find(
        self, history: History, header: Sequence[str], columns: Sequence[Sequence[str]]
    ) -> SeriesRows:
        """Find the dates and the values in a file's columns: by name, or by what they hold."""
        value = place_of(self.value, header)
        free = [index for index in range(len(header)) if index != value]
        is_other_series = np.zeros(len(columns[0]), bool)
        for name, wanted in self.where:
            if (index := place_of(name, header)) is not None:
                free = [other for other in free if other != index]
                is_other_series |= [fold(cell) not in ("", fold(wanted)) for cell in columns[index]]

        dates, times = self._dates(history, header, columns, free)
        others = [
            index for index in free if index not in dates and not _counts_rows(columns[index])
        ]
        if value is None and len(others) == 1 and any(map(is_number, columns[others[0]])):
            value = others[0]
        left_out = is_other_series | (times == NO_TIME) if dates else is_other_series
        return SeriesRows(np.where(left_out, NO_TIME, times), value, left_out)

    def _dates(
        self,
        history: History,
        header: Sequence[str],
        columns: Sequence[Sequence[str]],
        free: Sequence[int],
    ) -> tuple[list[int], Array]:
        for names in ([self.date.removesuffix("′")], self.date.split(", ")):
            named = [index for name in names if (index := place_of(name, header)) in free]
            if len(named) == len(names):
                places = [index for index in named if index is not None]
                texts = joined_dates(names, [columns[index] for index in places])
                return places, history.new_times(texts)
        for index in free:
            if not any(columns[index]):
                continue
            times = history.new_times(columns[index])
            found = times[times != NO_TIME]
            are_dates = 2 * len(found) > len(times)
            if are_dates and any(map(is_number, columns[index][:20])):
                # Plain numbers are dates only if they take up where the series left off.
                span = history.times[-1] - history.times[0]
                are_dates = self.date != "t" and abs(found - history.times[-1]).min() < span / 2
            if are_dates:
                return [index], times
        return [], np.full(len(columns[0]), NO_TIME)
