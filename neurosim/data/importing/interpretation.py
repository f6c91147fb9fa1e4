"""The second stage of reading: from raw cells and the user's choices to a table and its notes."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from neurosim.data.base import Data
from neurosim.data.choices import (
    AUTOMATIC,
    Ambiguous,
    ImportChoices,
    ImportQuestion,
    Role,
    column_at,
    position,
)
from neurosim.data.importing.columns import roles as defaults
from neurosim.data.importing.columns.column_reader import ColumnReader, ColumnSummary, Values
from neurosim.data.importing.columns.notes import job_notes, table_notes
from neurosim.data.importing.columns.renamed_targets import without_renamed_targets
from neurosim.data.importing.columns.survey import Survey
from neurosim.data.importing.formats.cell_grid import Progress, no_table, part
from neurosim.data.importing.formats.loading import Path, Source, choose_sheet, load, load_text
from neurosim.data.importing.jobs.series_tables import series_from
from neurosim.data.importing.jobs.table_jobs import assigned_columns
from neurosim.data.importing.jobs.time_jobs import TimeJob, time_job
from neurosim.data.importing.layout.option_lists import expanded, found_options
from neurosim.data.importing.layout.row_groups import selected, with_groups_filled
from neurosim.data.importing.layout.table_region import TableRegion, find_table
from neurosim.data.kinds.changing import in_fitting_kind
from neurosim.data.options import Wording
from neurosim.data.pictures.data import PictureData, fits_image
from neurosim.data.rows import Rows, is_binary
from neurosim.data.table.data import TableData
from neurosim.language import InputError, tr
from neurosim.language.user_text import few

FEWEST_TO_SPLIT = 30


class ImportedTable(NamedTuple):
    data: Data
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]
    # Both are empty for text.
    sheets: tuple[str, ...]
    sheet: str
    # The line of the names, if there is one; and whether rows that sum up others were skipped.
    header: int | None
    has_totals: bool
    # It is a series, or a table whose rows follow each other in time.
    is_about_time: bool


def read_data(
    path: Path, choices: ImportChoices = AUTOMATIC, progress: Progress | None = None
) -> ImportedTable:
    """`progress` is told the share done, and may raise to cancel."""
    if progress is None:
        return interpret(load(path), choices)
    return interpret(load(path, part(progress, 0, 0.8)), choices, part(progress, 0.8, 1))


def read_text(text: str, choices: ImportChoices = AUTOMATIC) -> ImportedTable:
    return interpret(load_text(text), choices)


def interpret(
    source: Source, choices: ImportChoices = AUTOMATIC, progress: Progress | None = None
) -> ImportedTable:
    """Raises Ambiguous with every question that the table's sheet gives rise to."""
    sheet, asked = choose_sheet(source, choices), list[ImportQuestion]()
    while True:
        try:
            reading = _interpreted(source, sheet, choices, progress, asked)
        except Ambiguous as doubt:
            asked += doubt.questions
            if doubt.questions[0].answers[0].flag not in ("--header", "--totals", "--merged"):
                break
            # The table's outline is in doubt. Its columns are looked at under the likelier one.
            choices = choices.answered(doubt.questions[0].answers[0])
        except InputError:
            if not asked:
                raise
            break
        else:
            if not asked:
                return reading
            break
    raise Ambiguous(asked)


def _interpreted(
    source: Source,
    sheet: str,
    choices: ImportChoices,
    progress: Progress | None,
    asked: list[ImportQuestion],
) -> ImportedTable:
    table = with_groups_filled(find_table(source[sheet], choices), choices)
    table, where = selected(table, choices.where)
    table, lists, choices = _with_lists(table, choices)
    kinds = {column_at(name, table.names): kind for name, kind in choices.kinds.items()}
    reader = ColumnReader(table, choices, any(q.answers[0].flag == "--header" for q in asked))
    survey = Survey(reader, kinds, _given_roles(table, choices), progress)
    if len(table.names) == 1 and survey.values[0].words:
        raise no_table()

    job = time_job(survey, choices)
    if job and job.forecast is not None:
        data, more_notes = series_from(survey, job, choices.past)
        columns = [
            column._replace(role="target" if index == job.forecast else "ignored")
            for index, column in enumerate(survey.columns)
        ]
    else:
        data, columns, more_notes = _plain_table(survey, job, choices)
    read_as = replace(data.read_as or reader.read_as, lists=tuple(lists.items()), where=where)
    notes = [tr("The table is on the sheet “{name}”.", name=sheet)] if len(source) > 1 else []
    if progress:
        progress(1)
    return ImportedTable(
        replace(data, read_as=read_as),
        tuple(columns),
        (*notes, *table.notes, *reader.notes, *more_notes),
        tuple(filter(None, source)),
        sheet,
        table.header,
        table.has_totals,
        job is not None,
    )


def _plain_table(
    survey: Survey, job: TimeJob | None, choices: ImportChoices
) -> tuple[Data, list[ColumnSummary], list[str]]:
    """Return a table that is no series, its columns and its notes. A `job` orders it by time."""
    columns = assigned_columns(survey)
    matrix = _matrix(survey.reader.table, survey.values)
    if job:
        matrix = matrix[np.argsort(job.dated.times, kind="stable")]
    rows = Rows(matrix, [values.words for values in survey.values])
    data = data_of(rows, columns)
    honest = without_renamed_targets(data, kept=[survey.names[index] for index in survey.given])
    if renaming := [name for name in honest.ignored if name not in data.ignored]:
        columns = [k._replace(role="ignored") if k.name in renaming else k for k in columns]
        data = data_of(rows, columns)
    data = replace(data, by_time=bool(job and data.split[1]))

    idle = sorted(survey.idle - survey.given.keys())
    notes = list(table_notes(data, columns, idle, survey.constant, choices))
    notes += job_notes(data, renaming)
    return data, columns, notes


def _with_lists(
    table: TableRegion, choices: ImportChoices
) -> tuple[TableRegion, dict[str, str], ImportChoices]:
    """With a column for each option of a list; and each such list's separator."""
    names, lists = table.names, {}
    roles = {position(name, names): role for name, role in choices.roles.items()}
    settled = {position(name, names) for name in (*choices.kinds, *choices.targets)}
    has_target = choices.targets or "target" in choices.roles.values()
    for index, column in enumerate(table.columns):
        if index in settled or roles.get(index, "input") != "input" or column.kind or column.role:
            continue
        # A last column of a few different lists is a target's classes.
        is_last = index == len(names) - 1 and not has_target and index not in roles
        if (found := found_options(table, index)) and not (
            is_last and len(np.unique(table.codes[:, index])) <= defaults.MOST_CODES
        ):
            lists[index] = found
    table = expanded(table, lists)
    if len(set(table.names)) < len(table.names):
        raise InputError(
            tr("“{name}” stands twice.", name=Counter(table.names).most_common(1)[0][0])
        )
    table.notes += [
        tr(
            "“{column}” lists options, and each is an input: {options}.",
            column=names[i],
            options=few(options),
        )
        for i, (_, options) in lists.items()
    ]

    def named(column: str) -> str:
        """A column's number is its number in the file."""
        return column if (index := position(column, names)) is None else names[index]

    choices = choices.but(
        targets=tuple(map(named, choices.targets)),
        kinds={named(name): kind for name, kind in choices.kinds.items()},
        roles={
            named(n): role for n, role in choices.roles.items() if position(n, names) not in lists
        },
    )
    return table, {names[index]: separator for index, (separator, _) in lists.items()}, choices


def _given_roles(table: TableRegion, choices: ImportChoices) -> dict[int, Role]:
    """The user's roles over the file's. A chosen target takes the place of a declared one."""
    chosen: dict[int, Role] = {column_at(name, table.names): "target" for name in choices.targets}
    chosen |= {column_at(name, table.names): role for name, role in choices.roles.items()}
    replaced = "target" if "target" in chosen.values() else None
    declared = {i: c.role for i, c in enumerate(table.columns) if c.role and c.role != replaced}
    return declared | chosen


def _matrix(table: TableRegion, read: Sequence[Values]) -> NDArray[Any]:
    """A large table of pixels takes half the memory, and loses nothing, in single precision."""
    tail = table.grid.tail
    pixels = len(tail) > 0 and tail.dtype == np.uint8
    small = pixels and all(
        ((v.head >= 0) & (v.head < 2**24) & (v.head % 1 == 0)).all() for v in read
    )
    matrix = np.empty((len(table), len(read)), np.float32 if small else np.float64)
    if len(tail):
        matrix[len(table.codes) :] = tail
    for index, values in enumerate(read):
        matrix[: len(values.head), index] = values.head
    return matrix


def _is_truth_table(rows: Rows, columns: Sequence[ColumnSummary]) -> bool:
    """Say whether the inputs are all 0 or 1, and the rows have every combination once."""
    inputs = [index for index, column in enumerate(columns) if column.role == "input"]
    numbers = [index for index in inputs if not rows.words[index]]
    if len(rows) != 2 ** len(inputs) or not is_binary(rows.values[:, numbers]):
        return False
    return len(np.unique(rows.values[:, inputs], axis=0)) == len(rows)


def data_of(rows: Rows, columns: Sequence[ColumnSummary]) -> Data:
    inputs = [i for i, column in enumerate(columns) if column.role == "input"]
    # In a truth table, no row can be guessed from the others.
    small = len(rows) < FEWEST_TO_SPLIT or _is_truth_table(rows, columns)
    numbers = [i for i in inputs if not rows.words[i]]
    is_logic = small and is_binary(rows.values[:, numbers])
    sentences = tuple(column.name for column in columns if column.kind == "words")
    # Counts of words are never scaled.
    is_counts = sentences and not any(c.kind == "number" and c.role != "ignored" for c in columns)
    table = TableData(
        words=Wording(sentences) if sentences else None,
        columns=tuple(column.name for column in columns),
        rows=rows,
        targets=tuple(column.name for column in columns if column.role == "target"),
        ignored=tuple(column.name for column in columns if column.role == "ignored"),
        categories=tuple(c.name for c in columns if c.kind == "category" and c.mean is not None),
        scale=not (is_logic or is_counts),
        split=(100, 0, 0) if small else (60, 20, 20),
    )
    image = defaults.picture(table.inputs)
    if image and fits_image(table, image):
        return PictureData.of(table, image)
    return in_fitting_kind(table)
