"""Deciding whether a table is about time, and if it is, whether to forecast it.

    date, sales                 a series: each value is forecast from the earlier ones
    date, rain, wind, sales     about time, but the job is unclear, so the user is asked
    date, country, sales        several series, so the user is asked which country
    name, birthday, height      it has dates, but is not about time

Columns are given by index. `usable` lists those that a network could use, apart from the dates, and
`numbers` those of them that hold numbers. `choices.past` overrides the guess: a positive number
makes a series, and 0 a table.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion
from neurosim.data.importing.columns.date_columns import RowTimes, date_columns, reversals
from neurosim.data.importing.columns.roles import named_as_identifier, named_as_label
from neurosim.data.importing.columns.survey import ColumnSurvey
from neurosim.data.preparation.date_parts import DAY, SECOND
from neurosim.data.preparation.dates import NO_TIME
from neurosim.data.preparation.spelling import fold
from neurosim.data.series.data import usual_past
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr

# Nobody would forecast from fewer dates, if the table has another use.
_FEWEST_TO_ASK = 20
# Fewer years than this are taken as the x of a curve.
_FEWEST_YEARS = 20
# A count of days or seconds is the x of a curve, unless it has so many rows.
_FEWEST_COUNTED = 30
_FEWEST_DATES = 5
_FEWEST_IN_A_SERIES = 10
# Google Forms and Microsoft Forms give these names to the time at which an answer was sent.
_FORM_NAME = re.compile(
    "timestamp|informazioni cronologiche|(start|completion) time|ora di (inizio|completamento)"
)
_CALENDAR_NAME = re.compile("year|yr|anno|quarter|qtr|trimestre|month|mnth|mese|day|giorno")


class TimeJob(NamedTuple):
    """The job of a table that is about time.

    With a column to `forecast`, it is a series. Without, it is a table whose rows are sorted by
    date.
    """

    dates: RowTimes
    forecast: int | None = None
    # The other columns that a network could have used.
    unused: tuple[int, ...] = ()


def time_job(survey: ColumnSurvey, choices: ImportChoices) -> TimeJob | None:
    """Return None for a table that is not about time. Raise Ambiguous if it has two likely jobs."""
    found = date_columns(survey, choices)
    dates = found[0] if found else None
    usable = _usable_columns(survey, found)
    if choices.past:
        return _requested_series(survey, choices, dates, usable)
    if not dates:
        # A lone column of numbers can only be predicted from its own earlier values.
        is_lone = len(survey.names) - len(survey.constant) == len(usable) == 1
        is_long = survey.row_count >= _FEWEST_IN_A_SERIES
        is_series = is_lone and is_long and choices.past is None and survey.is_number(usable[0])
        return TimeJob(_in_file_order(survey), usable[0]) if is_series else None
    usable = [index for index in usable if not _is_nearly_constant(survey, index)]
    # Reviews have dates too, but they are about their class or their rating.
    has_label = any(
        survey.holds_classes(index) or named_as_label(survey.names[index]) for index in usable
    )
    if (survey.sentences and has_label) or not usable:
        return None
    return _guessed_job(survey, choices, dates, usable)


def _usable_columns(survey: ColumnSurvey, found: Sequence[RowTimes]) -> list[int]:
    """Return the columns that a network could use, apart from the dates that were `found`."""
    calendar = _calendar_columns(survey, found[0], found[1:]) if found else set()
    usable = [
        index
        for index in range(len(survey.names))
        if survey.is_informative(index)
        and (index not in calendar or index in _stated_targets(survey))
    ]
    if usable or not found or survey.reader.table.has_index:
        return usable
    # Beside dates alone, values that go 0, 1, 2 are the series, though they look like row numbers.
    spare = set(survey.identifiers) - calendar - survey.stated_roles.keys()
    return [index for index in spare if not named_as_identifier(survey.names[index])]


def _calendar_columns(survey: ColumnSurvey, dates: RowTimes, more: Sequence[RowTimes]) -> set[int]:
    """Return the columns of the dates, and those that only say them again, such as the weekday."""
    calendar = set(dates.columns)
    order = np.argsort(dates.times, kind="stable")
    for other in more:
        if not other.is_count and not reversals(other.times[order]):
            calendar |= set(other.columns)
    if not dates.orders:
        return calendar
    days = (dates.times // DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    weekday = days.astype(int) % 7
    month = months.astype(int) % 12
    year = months.astype(int) // 12
    day_of_month = (days - months).astype(int)
    parts = (weekday, month, year, day_of_month)
    for index, name in enumerate(survey.names):
        if index not in calendar and _CALENDAR_NAME.search(fold(name)):
            codes = np.unique(survey.cells(index), return_inverse=True)[1]
            # The column follows from a part if pairing the two makes no more distinct values.
            if any(len(np.unique(codes * 1000 + part)) == len(np.unique(part)) for part in parts):
                calendar.add(index)
    return calendar


def _stated_targets(survey: ColumnSurvey) -> list[int]:
    return [index for index, role in survey.stated_roles.items() if role == "target"]


def _is_nearly_constant(survey: ColumnSurvey, index: int) -> bool:
    """Say whether a column of words says the same in nearly every row, as a unit or a flag does."""
    if survey.columns[index].kind != "category" or index in survey.stated_roles:
        return False
    cells = survey.cells(index)
    counts = np.unique(cells[~np.isnan(cells)], return_counts=True)[1]
    return bool(counts.max(initial=0) >= 0.95 * counts.sum())


def _in_file_order(survey: ColumnSurvey) -> RowTimes:
    """Return the times 1, 2, 3 … for a table that has no dates."""
    return RowTimes((), np.arange(1, survey.row_count + 1) * SECOND)


def _requested_series(
    survey: ColumnSurvey, choices: ImportChoices, dates: RowTimes | None, usable: list[int]
) -> TimeJob:
    """Make a series of any table, since the user has said how far it should look back."""
    numbers = [index for index in usable if survey.is_number(index)]
    chosen = _stated_targets(survey) or numbers[-1:]
    if len(chosen) != 1 or chosen[0] not in numbers:
        raise InputError(tr("A series needs one column of numbers to predict."))
    dates = dates or _in_file_order(survey)
    if dates.error:
        raise dates.error
    if (group := _group_column(survey, dates, chosen[0], usable)) is not None:
        raise _which_group_question(survey, group, may_be_table=False)
    return TimeJob(dates, chosen[0], tuple(index for index in usable if index != chosen[0]))


def _guessed_job(
    survey: ColumnSurvey, choices: ImportChoices, dates: RowTimes, usable: list[int]
) -> TimeJob | None:
    """Guess the job of a table that has dates, or raise the question that settles it."""
    numbers = [index for index in usable if survey.is_number(index)]
    targets = _stated_targets(survey)
    candidates = [index for index in numbers if not targets or targets == [index]]
    # Giving the dates a role, as with `--input year`, says that the table is no series.
    is_said_to_be_table = choices.past == 0 or any(
        index in survey.stated_roles for index in dates.columns
    )
    may_forecast = bool(candidates) and not is_said_to_be_table
    is_lone_number = usable == numbers[:1]
    group = _group_column(survey, dates, (candidates or usable)[-1], usable)
    if group is None and not _is_about_time(survey, dates, numbers, is_lone_number):
        return None

    # With plain numbers for times, such as years, one column of numbers may be a curve y(x).
    is_curve = is_lone_number and (not dates.orders or is_said_to_be_table)
    is_plain_series = is_lone_number and not dates.is_count and may_forecast
    is_too_short = survey.row_count < _FEWEST_TO_ASK and not is_plain_series
    if (is_curve and not may_forecast) or is_too_short:
        return None
    if dates.error:
        raise dates.error
    if not may_forecast:
        return TimeJob(dates)
    if group is not None:
        raise _which_group_question(survey, group, may_be_table=True)
    if is_plain_series and (dates.regularity >= 0.5 or _is_logbook(survey, dates, numbers)):
        return TimeJob(dates, numbers[0])
    raise _forecast_or_table_question(survey, dates, candidates)


def _is_about_time(
    survey: ColumnSurvey, dates: RowTimes, numbers: Sequence[int], is_lone_number: bool
) -> bool:
    """Say whether a table that holds no groups follows one thing through time."""
    if dates.is_count:
        fewest = _FEWEST_COUNTED
    elif not dates.orders:
        fewest = _FEWEST_YEARS
    else:
        fewest = _FEWEST_DATES if dates.is_one_per_row else _FEWEST_IN_A_SERIES
    if len(dates.distinct) < fewest:
        return False
    if not dates.has_year or dates.is_count:
        return dates.is_one_per_row and dates.regularity >= 0.5
    if not is_lone_number:
        return dates.is_one_per_row and _is_logbook(survey, dates, numbers)
    if any(survey.columns[index].kind == "text" for index in survey.unusable - set(dates.columns)):
        # The rows have names, so they may be people with their birthdays.
        return _is_logbook(survey, dates, numbers)
    # Years that repeat are a quantity, as in the year and the price of cars. 2-1 may be a score.
    is_surely_date = bool(dates.orders) and len(dates.last_date) > len("10-10")
    return dates.is_one_per_row or is_surely_date


def _is_logbook(survey: ColumnSurvey, dates: RowTimes, numbers: Sequence[int]) -> bool:
    """Say whether the rows record one thing through time, unlike birthdays or a form's answers.

    A weather log has its dates in order, or evenly spaced, or each value close to the last.
    """
    is_in_order = reversals(dates.times) <= survey.row_count / 10
    is_form = any(_FORM_NAME.fullmatch(fold(survey.names[index])) for index in dates.columns)
    is_daily = not dates.orders or not (dates.distinct % DAY).any()
    if is_in_order and is_daily:
        return True
    if dates.regularity >= (0.5 if is_in_order else 0.9) and (is_daily or not is_form):
        return True
    order = np.argsort(dates.times, kind="stable")
    return is_in_order and any(_is_autocorrelated(survey.cells(index)[order]) for index in numbers)


def _is_autocorrelated(values: Array) -> bool:
    """Say whether each value is more like the one before it than chance would make it."""
    values = values[~np.isnan(values)]
    if len(values) < 4 or not values[1:].std() or not values[:-1].std():
        return False
    correlation = np.corrcoef(values[1:], values[:-1])[0, 1]
    return bool(correlation > min(max(0.3, 4 / np.sqrt(len(values))), 0.9))


def _group_column(
    survey: ColumnSurvey, dates: RowTimes, value_column: int, usable: Sequence[int]
) -> int | None:
    """Find the column that parts the rows into several series, as a country does, if any does."""
    if len(dates.distinct) < _FEWEST_IN_A_SERIES:
        return None
    has_time = dates.times != NO_TIME
    # For each column with few distinct values, the index of each row's value among them.
    labels = {}
    for index in sorted(set(range(len(survey.names))) - {value_column, *dates.columns}):
        cells = np.nan_to_num(survey.cells(index)[has_time], nan=-1)
        if not (cells % 1).any():
            codes = np.unique(cells, return_inverse=True)[1]
            if 0 < codes.max() < len(codes) / _FEWEST_IN_A_SERIES:
                labels[index] = codes
    times = dates.times[has_time]
    if len(times) - len(dates.distinct) >= _FEWEST_DATES:
        return _column_separating_rows(times, labels) if dates.regularity >= 0.5 else None
    # Sensors that are read in turn (A, B, C, A, B, C) each have times of their own.
    for index in usable:
        if index not in labels or not survey.values[index].words:
            continue
        turns = labels[index][np.argsort(times, kind="stable")]
        count = labels[index].max() + 1
        if (turns[count:] == turns[:-count]).mean() > 0.9 and (np.diff(turns) != 0).mean() > 0.9:
            return index
    return None


def _column_separating_rows(times: Array, labels: dict[int, Array]) -> int | None:
    """Return the column that best tells apart the rows that share a date, or None.

    It may take several, such as country and product. They are added one by one, best first, until
    nearly every row has a key of its own. A key numbers a combination of the date and the chosen
    columns, and a group numbers a combination of the chosen columns alone.
    """

    def split_by(groups: Array, index: int) -> Array:
        pairs = groups * (labels[index].max() + 1) + labels[index]
        return np.asarray(np.unique(pairs, return_inverse=True)[1])

    keys = np.unique(times, return_inverse=True)[1]
    groups = np.zeros(len(times), int)
    date_count = keys.max() + 1
    chosen: list[int] = []
    while len(times) - (keys.max() + 1) > 0.04 * (len(times) - date_count):
        gains = {index: split_by(keys, index).max() - keys.max() for index in labels}
        if max(gains.values(), default=0) == 0:
            return None
        best = max(gains, key=gains.__getitem__)
        chosen.append(best)
        keys = split_by(keys, best)
        groups = split_by(groups, best)
        # Each group must have a fair share of the dates, or it tells rows apart only by chance.
        if len(times) / (groups.max() + 1) < max(_FEWEST_IN_A_SERIES, date_count / 5):
            return None
    return chosen[0]


def _table_answer() -> ImportAnswer:
    return ImportAnswer(
        tr("Treat it as a table: predict one column from the others"), "--past", "0"
    )


def _which_group_question(survey: ColumnSurvey, index: int, may_be_table: bool) -> Ambiguous:
    name = survey.names[index]
    values = [text for text in dict.fromkeys(survey.texts(index)) if text]
    column = str(index + 1) if "=" in name else name
    text = tr(
        "This file holds several series, one for each value of “{column}”. "
        "Which one do you want to forecast?",
        column=name,
    )
    answers = [ImportAnswer(value, "--where", f"{column}={value}") for value in values]
    return Ambiguous(
        [ImportQuestion(text, [*answers, _table_answer()] if may_be_table else answers)]
    )


def _forecast_or_table_question(
    survey: ColumnSurvey, dates: RowTimes, candidates: Sequence[int]
) -> Ambiguous:
    past = str(usual_past(dates.distinct, bool(dates.orders)))
    answers = [
        ImportAnswer(
            tr("Forecast “{column}” from its earlier values", column=survey.names[index]),
            "--past",
            past,
            also=ImportAnswer("", "--target", survey.names[index]),
        )
        for index in candidates
    ]
    text = tr(
        "The rows follow each other in time, by “{column}”. What should the network do?",
        column=", ".join(survey.names[index] for index in dates.columns),
    )
    return Ambiguous([ImportQuestion(text, [*answers, _table_answer()])])
