"""Whether a table is about time; and if it is, whether to forecast it or to ask."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion
from neurosim.data.importing.columns.date_columns import Dated, date_columns, reversals
from neurosim.data.importing.columns.roles import named_as_identifier, named_as_label
from neurosim.data.importing.columns.survey import Survey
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
_FEWEST_DATES, _FEWEST_IN_A_SERIES = 5, 10
_FORM_NAME = re.compile(
    "timestamp|informazioni cronologiche|(start|completion) time|ora di (inizio|completamento)"
)
_CALENDAR_NAME = re.compile("year|yr|anno|quarter|qtr|trimestre|month|mnth|mese|day|giorno")


class TimeJob(NamedTuple):
    """A table about time. It is a series if it has a column to `forecast`."""

    dated: Dated
    forecast: int | None = None
    # The other columns that a network could have used.
    unused: tuple[int, ...] = ()


def time_job(survey: Survey, choices: ImportChoices) -> TimeJob | None:
    """Return None for a table that is not about time. Raise Ambiguous if it has two likely jobs."""
    found = date_columns(survey, choices)
    dated = found[0] if found else None
    calendar = _calendar_columns(survey, dated, found[1:]) if dated else set()
    others = [
        index
        for index in range(len(survey.names))
        if survey.is_informative(index) and (index not in calendar or index in _targets(survey))
    ]
    if dated and not others:
        # Values that go 0, 1, 2 look like the numbers of the rows.
        spare = set(survey.identifiers) - calendar - survey.given.keys()
        is_named = not survey.reader.table.has_index
        others = [k for k in spare if is_named and not named_as_identifier(survey.names[k])]
    if choices.past:
        return _asked_for(survey, choices, dated, others)
    if not dated:
        is_lone = len(survey.names) - len(survey.constant) == len(others) == 1
        is_long = survey.row_count >= _FEWEST_IN_A_SERIES
        is_series = is_lone and is_long and choices.past is None and survey.is_number(others[0])
        return TimeJob(_in_file_order(survey), others[0]) if is_series else None
    others = [index for index in others if not _is_nearly_constant(survey, index)]
    # Reviews have dates too, but they are about their class or their rating.
    has_label = any(survey.holds_classes(k) or named_as_label(survey.names[k]) for k in others)
    if (survey.sentences and has_label) or not others:
        return None
    return _recognised(survey, choices, dated, others)


def _calendar_columns(survey: Survey, dated: Dated, more: Sequence[Dated]) -> set[int]:
    """Return the columns of the dates, and those that only say them again, such as the weekday."""
    calendar, order = set(dated.columns), np.argsort(dated.times, kind="stable")
    for other in more:
        if not other.is_count and not reversals(other.times[order]):
            calendar |= set(other.columns)
    if not dated.orders:
        return calendar
    days = (dated.times // DAY).astype("datetime64[D]")
    months = days.astype("datetime64[M]")
    parts = [days.astype(int) % 7, months.astype(int) % 12, months.astype(int) // 12]
    parts.append((days - months).astype(int))
    for index, name in enumerate(survey.names):
        if index not in calendar and _CALENDAR_NAME.search(fold(name)):
            codes = np.unique(survey.cells(index), return_inverse=True)[1]
            if any(len(np.unique(codes * 1000 + part)) == len(np.unique(part)) for part in parts):
                calendar.add(index)
    return calendar


def _targets(survey: Survey) -> list[int]:
    return [index for index, role in survey.given.items() if role == "target"]


def _is_nearly_constant(survey: Survey, index: int) -> bool:
    """Say whether a column of words says the same in nearly every row, as a unit or a flag does."""
    if survey.columns[index].kind != "category" or index in survey.given:
        return False
    cells = survey.cells(index)
    counts = np.unique(cells[~np.isnan(cells)], return_counts=True)[1]
    return bool(counts.max(initial=0) >= 0.95 * counts.sum())


def _in_file_order(survey: Survey) -> Dated:
    return Dated((), np.arange(1, survey.row_count + 1) * SECOND)


def _asked_for(
    survey: Survey, choices: ImportChoices, dated: Dated | None, others: list[int]
) -> TimeJob:
    """Make a series of any table, since the user has said how far it should look back."""
    numbers = [index for index in others if survey.is_number(index)]
    chosen = _targets(survey) or numbers[-1:]
    if len(chosen) != 1 or chosen[0] not in numbers:
        raise InputError(tr("A series needs one column of numbers to predict."))
    dated = dated or _in_file_order(survey)
    if dated.doubt:
        raise dated.doubt
    if (group := _group_column(survey, dated, chosen[0], others)) is not None:
        raise _which_group(survey, group, may_be_table=False)
    return TimeJob(dated, chosen[0], tuple(index for index in others if index != chosen[0]))


def _recognised(
    survey: Survey, choices: ImportChoices, dated: Dated, others: list[int]
) -> TimeJob | None:
    """Tell the job of a table that has dates from the table itself."""
    numbers = [index for index in others if survey.is_number(index)]
    targets = _targets(survey)
    candidates = [index for index in numbers if not targets or targets == [index]]
    is_said_to_be_table = choices.past == 0 or any(k in survey.given for k in dated.columns)
    may_forecast = bool(candidates) and not is_said_to_be_table
    is_lone_number = others == numbers[:1]
    group = _group_column(survey, dated, (candidates or others)[-1], others)
    if group is None and not _is_about_time(survey, dated, numbers, is_lone_number):
        return None

    is_curve = is_lone_number and (not dated.orders or is_said_to_be_table)
    is_plain_series = is_lone_number and not dated.is_count and may_forecast
    if (is_curve and not may_forecast) or (
        survey.row_count < _FEWEST_TO_ASK and not is_plain_series
    ):
        return None
    if dated.doubt:
        raise dated.doubt
    if not may_forecast:
        return TimeJob(dated)
    if group is not None:
        raise _which_group(survey, group, may_be_table=True)
    if is_plain_series and (dated.pace >= 0.5 or _is_a_log(survey, dated, numbers)):
        return TimeJob(dated, numbers[0])
    raise _forecast_or_table(survey, dated, candidates)


def _is_about_time(
    survey: Survey, dated: Dated, numbers: Sequence[int], is_lone_number: bool
) -> bool:
    """Say whether a table that holds no groups follows one thing through time."""
    if dated.is_count:
        fewest = _FEWEST_COUNTED
    elif not dated.orders:
        fewest = _FEWEST_YEARS
    else:
        fewest = _FEWEST_DATES if dated.is_one_a_row else _FEWEST_IN_A_SERIES
    if len(dated.different) < fewest:
        return False
    if not dated.has_year or dated.is_count:
        return dated.is_one_a_row and dated.pace >= 0.5
    if not is_lone_number:
        return dated.is_one_a_row and _is_a_log(survey, dated, numbers)
    if any(survey.columns[k].kind == "text" for k in survey.idle - set(dated.columns)):
        # The rows have names, so they may be people with their birthdays.
        return _is_a_log(survey, dated, numbers)
    # Years that repeat are a quantity, as in the year and the price of cars. 2-1 may be a score.
    is_surely_date = bool(dated.orders) and len(dated.last_date) > len("10-10")
    return dated.is_one_a_row or is_surely_date


def _is_a_log(survey: Survey, dated: Dated, numbers: Sequence[int]) -> bool:
    """Say whether the rows follow one thing through time, unlike birthdays or a form's answers."""
    is_in_order = reversals(dated.times) <= survey.row_count / 10
    is_form = any(_FORM_NAME.fullmatch(fold(survey.names[index])) for index in dated.columns)
    is_daily = not dated.orders or not (dated.different % DAY).any()
    if is_in_order and is_daily:
        return True
    if dated.pace >= (0.5 if is_in_order else 0.9) and (is_daily or not is_form):
        return True
    order = np.argsort(dated.times, kind="stable")
    return is_in_order and any(_has_memory(survey.cells(index)[order]) for index in numbers)


def _has_memory(values: Array) -> bool:
    """Say whether each value is more like the one before it than chance would make it."""
    values = values[~np.isnan(values)]
    if len(values) < 4 or not values[1:].std() or not values[:-1].std():
        return False
    likeness = np.corrcoef(values[1:], values[:-1])[0, 1]
    return bool(likeness > min(max(0.3, 4 / np.sqrt(len(values))), 0.9))


def _group_column(survey: Survey, dated: Dated, value: int, others: Sequence[int]) -> int | None:
    """Find the column that parts the rows into several series, as a country does, if any does."""
    if len(dated.different) < _FEWEST_IN_A_SERIES:
        return None
    has_time = dated.times != NO_TIME
    labels = {}
    for index in sorted(set(range(len(survey.names))) - {value, *dated.columns}):
        cells = np.nan_to_num(survey.cells(index)[has_time], nan=-1)
        if not (cells % 1).any():
            codes = np.unique(cells, return_inverse=True)[1]
            if 0 < codes.max() < len(codes) / _FEWEST_IN_A_SERIES:
                labels[index] = codes
    times = dated.times[has_time]
    if len(times) - len(dated.different) >= _FEWEST_DATES:
        return _telling_apart(times, labels) if dated.pace >= 0.5 else None
    # Sensors that are read in turn each have times of their own.
    for index in (k for k in others if k in labels and survey.values[k].words):
        turns, count = labels[index][np.argsort(times, kind="stable")], labels[index].max() + 1
        if (turns[count:] == turns[:-count]).mean() > 0.9 and (np.diff(turns) != 0).mean() > 0.9:
            return index
    return None


def _telling_apart(times: Array, labels: dict[int, Array]) -> int | None:
    """Return the first of the columns that tell apart the rows of each date, if any do."""

    def refined(groups: Array, index: int) -> Array:
        pairs = groups * (labels[index].max() + 1) + labels[index]
        return np.asarray(np.unique(pairs, return_inverse=True)[1])

    keys, groups = np.unique(times, return_inverse=True)[1], np.zeros(len(times), int)
    dates, chosen = keys.max() + 1, list[int]()
    while len(times) - keys.max() - 1 > 0.04 * (len(times) - dates):
        gains = {index: refined(keys, index).max() - keys.max() for index in labels}
        if max(gains.values(), default=0) == 0:
            return None
        chosen.append(best := max(gains, key=gains.__getitem__))
        keys, groups = refined(keys, best), refined(groups, best)
        # Each group must have a fair share of the dates, or it tells rows apart only by chance.
        if len(times) / (groups.max() + 1) < max(_FEWEST_IN_A_SERIES, dates / 5):
            return None
    return chosen[0]


def _table_answer() -> ImportAnswer:
    return ImportAnswer(
        tr("Treat it as a table: predict one column from the others"), "--past", "0"
    )


def _which_group(survey: Survey, index: int, may_be_table: bool) -> Ambiguous:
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


def _forecast_or_table(survey: Survey, dated: Dated, candidates: Sequence[int]) -> Ambiguous:
    past = str(usual_past(dated.different, bool(dated.orders)))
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
        column=", ".join(survey.names[index] for index in dated.columns),
    )
    return Ambiguous([ImportQuestion(text, [*answers, _table_answer()])])
