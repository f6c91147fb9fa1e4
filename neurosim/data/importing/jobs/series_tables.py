"""Turning a table into a series: one column's values in the order of their dates, with notes."""

from collections.abc import Iterator

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.importing.columns.date_columns import RowTimes
from neurosim.data.importing.columns.survey import ColumnSurvey
from neurosim.data.importing.jobs.time_jobs import TimeJob
from neurosim.data.preparation.date_parts import SECOND
from neurosim.data.preparation.dates import NO_TIME, written_times
from neurosim.data.preparation.series import mean_by_time
from neurosim.data.rows import Rows, int_if_whole
from neurosim.data.series.data import series_of
from neurosim.engine.arithmetic import Array
from neurosim.language import show_count, tr, trn
from neurosim.language.user_text import first_few


def series_from(survey: ColumnSurvey, job: TimeJob, past: int | None) -> tuple[Data, list[str]]:
    """Return the series of the job's column, and the notes on how it was made."""
    assert job.forecast is not None
    dates = job.dates
    name = survey.names[job.forecast]
    has_time = dates.times != NO_TIME
    times, values = mean_by_time(dates.times[has_time], survey.cells(job.forecast)[has_time])
    if dates.orders:
        rows = Rows(np.column_stack([range(len(times)), values]), [written_times(times), ()])
    else:
        rows = Rows(np.column_stack([times / SECOND, values]))
    date_name = ", ".join(survey.names[index] for index in dates.columns) or "t"
    if date_name == name:
        date_name += "′"
    data = series_of((date_name, name), rows, past)
    read_as = replace(
        survey.reader.read_as,
        date_orders=dates.orders,
        last_date=dates.last_date,
        utc_offset=None if dates.offset is None else dates.offset // (60 * SECOND),
    )
    assert data.series
    notes = [
        tr(
            "This is a series: each value of “{name}” is predicted from the {n} before it. "
            "The latest values are held out.",
            name=name,
            n=data.series.past,
        )
    ]
    if data.series.relative:
        notes.append(tr("It drifts, so the network predicts the change from the latest value."))
    notes += _date_notes(dates)
    notes += _step_notes(dates.times[has_time], values, bool(dates.orders))
    if job.unused:
        names = first_few([survey.names[index] for index in job.unused])
        notes.append(tr("These columns are left out: {names}.", names=names))
    return replace(data, read_as=read_as), notes


def _date_notes(dates: RowTimes) -> Iterator[str]:
    if not dates.columns:
        yield tr("No dates were found, so the rows are taken in the file's order.")
    if not dates.has_year:
        first = written_times(dates.distinct[:1])[0]
        yield tr("The file names no year, so its dates are counted from {year}.", year=first[:4])
    for text in dates.unread[:3]:
        yield tr("“{text}” is not a date like the others.", text=text[:40])
    if lost := int((dates.times == NO_TIME).sum()):
        yield trn(
            "{n} row has no date, and is left out.",
            "{n} rows have no date, and are left out.",
            lost,
        )


def _step_notes(times: Array, values: Array, is_dated: bool) -> Iterator[str]:
    """Yield notes on repeated dates, gaps and missing values.

    `times` has an entry for each row, and `values` one for each distinct time.
    """
    distinct, counts = np.unique(times, return_counts=True)

    def count_and_first_date(places: Array) -> dict[str, str]:
        if is_dated:
            # Other dates go with it, so that it is written in as much detail as the series needs.
            date = written_times(distinct[[places[0], 0, -1, len(distinct) // 2]])[0]
        else:
            date = str(int_if_whole(distinct[places[0]] / SECOND))
        return {"n": show_count(len(places)), "date": date}

    if len(repeated := np.flatnonzero(counts > 1)):
        yield tr(
            "Dates that stand more than once: {n}, the first of them {date}. "
            "Each gets the mean of its values.",
            **count_and_first_date(repeated),
        )
    steps = np.diff(distinct)
    if len(steps) and len(gaps := np.flatnonzero(steps > 1.5 * np.median(steps))):
        yield tr(
            "Gaps between the dates: {n}, the first of them after {date}. "
            "The values are taken as if they followed each other.",
            **count_and_first_date(gaps),
        )
    if len(empty := np.flatnonzero(np.isnan(values))):
        yield tr(
            "Dates with no value: {n}, the first of them {date}. "
            "As an input, the value before stands in.",
            **count_and_first_date(empty),
        )
