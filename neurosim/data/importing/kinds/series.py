"""Reading the rows that continue a series: new dates, with or without their values."""

import numpy as np

from neurosim.data.choices import ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid
from neurosim.data.importing.kinds.table import NewExamples, TableReader
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.importing.new_columns import NewColumnReader
from neurosim.data.new_cells import cause_of, number_column
from neurosim.data.options import ReadAs
from neurosim.data.preparation.date_parts import split_date
from neurosim.data.preparation.dates import NO_TIME
from neurosim.data.preparation.errors import Unreadable
from neurosim.data.preparation.new_rows import SeriesColumns
from neurosim.data.preparation.spelling import fold, place_of
from neurosim.data.rows import Rows
from neurosim.data.series.data import DATE, VALUE, SeriesData
from neurosim.language import InputError, tr

_DATE_ORDERS = {"day": "dmy", "month": "mdy", "year": "ymd"}


class SeriesReader(TableReader):
    """The reader of new rows for a series: whole rows of its table, or only dates and values."""

    data: SeriesData

    def read(self, table: TableRegion, choices: ImportChoices) -> NewExamples:
        if {*map(fold, self.data.inputs)} <= {*map(fold, table.names)}:
            return super().read(table, choices)
        notes = [] if table.header is None else list(table.notes)
        return _read_continuation(table, self.data, choices, notes)

    def _adjusted(
        self, grid: CellGrid, choices: ImportChoices, names: set[str]
    ) -> tuple[CellGrid, ImportChoices]:
        if len(grid.codes) and any(split_date(cell) for cell in grid.row(0) if len(cell) > 4):
            # A first row that has a date is no header, unless the user says so.
            choices = choices.but(header=bool(choices.header))
        return grid, choices


def _read_continuation(
    table: TableRegion, data: SeriesData, choices: ImportChoices, notes: list[str]
) -> NewExamples:
    """Read new dates and values into the series' DATE and VALUE columns. The rest stay NaN.

    A date is stored as its time, in microseconds.
    """
    history = data.history()
    name = data.columns[VALUE]
    if choices.dates:
        history = history._replace(orders=(_DATE_ORDERS[choices.dates],))
    series_columns = SeriesColumns(data.columns[DATE], name, (data.read_as or ReadAs()).where)
    all_columns = tuple(range(len(table.columns)))
    found = series_columns.find(history, table.names, [table.texts(index) for index in all_columns])
    cells = np.full((len(table), len(data.columns)), np.nan)
    reader = NewColumnReader(table, choices)
    cells[:, DATE] = np.where(found.times == NO_TIME, np.nan, found.times)
    if found.value_column is not None:
        values = reader.read(found.value_column, number_column(data, VALUE))
        reader.questions.raise_if_any()
        cells[:, VALUE] = np.where(found.left_out, np.nan, values)
        if place_of(name, table.names) is None and table.header is not None:
            other = table.names[found.value_column]
            notes.append(tr("“{other}” is taken as “{name}”.", other=other, name=name))
    cause = tr("It has no date that can be read, or it belongs to another series.")
    unknown = dict.fromkeys(np.flatnonzero(found.left_out).tolist(), cause)
    windows = data.windows
    try:
        joined_values, places = history.joined(found.times, cells[:, VALUE])
    except Unreadable as error:
        raise InputError(cause_of(error)) from error
    too_early = np.flatnonzero(~windows.can_predict(joined_values, places))
    cause = tr("It needs a date, and {n} values before it.", n=windows.past)
    unknown = dict.fromkeys(too_early.tolist(), cause) | unknown
    return NewExamples(Rows(cells), (*notes, *reader.notes), unknown, table, all_columns)
