"""From a file's raw cells and the user's choices to `Data`, with notes on what was guessed.

`_interpret_sheet` runs steps 2 to 4 of those that the package's docstring lists.
"""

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
from neurosim.data.importing.columns.column_reader import ColumnReader, ColumnSummary, ColumnValues
from neurosim.data.importing.columns.notes import table_notes
from neurosim.data.importing.columns.renamed_targets import without_renamed_targets
from neurosim.data.importing.columns.roles import MOST_CODES, picture_size
from neurosim.data.importing.columns.survey import ColumnSurvey
from neurosim.data.importing.formats.cell_grid import Progress, no_table, scaled_progress
from neurosim.data.importing.formats.loading import Path, Source, choose_sheet, load, load_text
from neurosim.data.importing.jobs.series_tables import series_from
from neurosim.data.importing.jobs.table_jobs import assigned_columns
from neurosim.data.importing.jobs.time_jobs import TimeJob, time_job
from neurosim.data.importing.layout.option_lists import (
    OptionList,
    find_option_list,
    with_option_columns,
)
from neurosim.data.importing.layout.row_groups import filter_rows, with_groups_filled
from neurosim.data.importing.layout.table_region import TableRegion, find_table
from neurosim.data.kinds.changing import in_fitting_kind
from neurosim.data.options import Wording
from neurosim.data.pictures.data import PictureData, fits_image
from neurosim.data.rows import Rows, is_binary
from neurosim.data.table.data import TableData
from neurosim.language import InputError, tr
from neurosim.language.user_text import first_few

# A table with fewer rows is used whole for training, with no validation or test rows.
FEWEST_TO_SPLIT = 30
# The answers to these flags decide which cells make up the table.
_LAYOUT_FLAGS = ("--header", "--totals", "--merged")


class ImportedTable(NamedTuple):
    """The data read from a file, with what the import dialog and the commands show of it."""

    data: Data
    columns: tuple[ColumnSummary, ...]
    notes: tuple[str, ...]
    # A workbook's sheets, and the one that was read. Both are empty for a text file.
    sheets: tuple[str, ...]
    sheet: str
    # The line of the names, if there is one.
    header: int | None
    # Whether rows that sum up others were skipped.
    has_totals: bool
    # It is a series, or a table whose rows follow each other in time.
    is_about_time: bool


def read_data(
    path: Path, choices: ImportChoices = AUTOMATIC, progress: Progress | None = None
) -> ImportedTable:
    """Read a file as a table or a series. Raise Ambiguous if the user must choose how."""
    if progress is None:
        return interpret(load(path), choices)
    return interpret(
        load(path, scaled_progress(progress, 0, 0.8)), choices, scaled_progress(progress, 0.8, 1)
    )


def read_text(text: str, choices: ImportChoices = AUTOMATIC) -> ImportedTable:
    """Read a table that is given as text, as if it were a file."""
    return interpret(load_text(text), choices)


def interpret(
    source: Source, choices: ImportChoices = AUTOMATIC, progress: Progress | None = None
) -> ImportedTable:
    """Read a loaded file as a table or a series, or raise Ambiguous with all its questions.

    After a question about the layout, reading starts again with the likelier answer. That finds
    the questions about the columns too, so that the user can answer all at once.
    """
    sheet = choose_sheet(source, choices)
    questions: list[ImportQuestion] = []
    while True:
        is_header_in_doubt = any(question.answers[0].flag == "--header" for question in questions)
        try:
            imported = _interpret_sheet(source, sheet, choices, progress, is_header_in_doubt)
        except Ambiguous as error:
            questions += error.questions
            likelier = error.questions[0].answers[0]
            if likelier.flag in _LAYOUT_FLAGS:
                choices = choices.answered(likelier)
                continue
        except InputError:
            # After an assumed answer, the fault may lie in that answer, so the question is asked.
            if not questions:
                raise
        if questions:
            raise Ambiguous(questions)
        return imported


def _interpret_sheet(
    source: Source,
    sheet: str,
    choices: ImportChoices,
    progress: Progress | None,
    is_header_in_doubt: bool,
) -> ImportedTable:
    table = with_groups_filled(find_table(source[sheet], choices), choices)
    table, where = filter_rows(table, choices.where)
    table, separators, choices = _expand_option_lists(table, choices)
    kinds = {column_at(name, table.names): kind for name, kind in choices.kinds.items()}
    reader = ColumnReader(table, choices, by_number=is_header_in_doubt)
    survey = ColumnSurvey(reader, kinds, _stated_roles(table, choices), progress)
    if len(table.names) == 1 and survey.values[0].words:
        raise no_table()

    job = time_job(survey, choices)
    if job and job.forecast is not None:
        data, job_notes = series_from(survey, job, choices.past)
        columns = [
            column._replace(role="target" if index == job.forecast else "ignored")
            for index, column in enumerate(survey.columns)
        ]
    else:
        data, columns, job_notes = _plain_table(survey, job, choices)
    read_as = replace(data.read_as or reader.read_as, lists=tuple(separators.items()), where=where)
    notes = [tr("The table is on the sheet “{name}”.", name=sheet)] if len(source) > 1 else []
    if progress:
        progress(1)
    return ImportedTable(
        data=replace(data, read_as=read_as),
        columns=tuple(columns),
        notes=(*notes, *table.notes, *reader.notes, *job_notes),
        sheets=tuple(filter(None, source)),
        sheet=sheet,
        header=table.header,
        has_totals=table.has_totals,
        is_about_time=job is not None,
    )


def _plain_table(
    survey: ColumnSurvey, job: TimeJob | None, choices: ImportChoices
) -> tuple[Data, list[ColumnSummary], list[str]]:
    """Return a table that is no series, its columns and its notes. A `job` orders it by time."""
    columns = assigned_columns(survey)
    matrix = _value_matrix(survey.reader.table, survey.values)
    if job:
        matrix = matrix[np.argsort(job.dates.times, kind="stable")]
    rows = Rows(matrix, [values.words for values in survey.values])
    data = data_of(rows, columns)
    stated = [survey.names[index] for index in survey.stated_roles]
    ignored = without_renamed_targets(data, kept=stated).ignored
    giveaways = [name for name in ignored if name not in data.ignored]
    if giveaways:
        columns = [
            column._replace(role="ignored") if column.name in giveaways else column
            for column in columns
        ]
        data = data_of(rows, columns)
    data = replace(data, by_time=bool(job and data.split[1]))
    return data, columns, table_notes(data, columns, survey, choices, giveaways)


def _find_option_lists(table: TableRegion, choices: ImportChoices) -> dict[int, OptionList]:
    """Find the columns that list options, among those that could be inputs and have no set kind."""
    names = table.names
    chosen_roles = {position(name, names): role for name, role in choices.roles.items()}
    settled = {position(name, names) for name in (*choices.kinds, *choices.targets)}
    has_target = choices.targets or "target" in choices.roles.values()
    lists = {}
    for index, column in enumerate(table.columns):
        if (
            index in settled
            or chosen_roles.get(index, "input") != "input"
            or column.kind
            or column.role
        ):
            continue
        found = find_option_list(table, index)
        if not found:
            continue
        # A last column of a few different lists holds the target's classes.
        may_be_target = index == len(names) - 1 and not has_target and index not in chosen_roles
        if not (may_be_target and len(np.unique(table.codes[:, index])) <= MOST_CODES):
            lists[index] = found
    return lists


def _expand_option_lists(
    table: TableRegion, choices: ImportChoices
) -> tuple[TableRegion, dict[str, str], ImportChoices]:
    """Give each option of a column such as "Bike;Golf" a column of its own.

    Return the new table, the separator of each replaced column by name, and the choices with their
    columns given by name, since the columns' numbers in the file no longer hold.
    """
    names = table.names
    lists = _find_option_lists(table, choices)
    table = with_option_columns(table, lists)
    if len(set(table.names)) < len(table.names):
        repeated, _ = Counter(table.names).most_common(1)[0]
        raise InputError(tr("“{name}” stands twice.", name=repeated))
    table.notes += [
        tr(
            "“{column}” lists options, and each is an input: {options}.",
            column=names[index],
            options=first_few(found.options),
        )
        for index, found in lists.items()
    ]

    def name_of(column: str) -> str:
        index = position(column, names)
        return column if index is None else names[index]

    choices = choices.but(
        targets=tuple(map(name_of, choices.targets)),
        kinds={name_of(column): kind for column, kind in choices.kinds.items()},
        roles={
            name_of(column): role
            for column, role in choices.roles.items()
            if position(column, names) not in lists
        },
    )
    return table, {names[index]: found.separator for index, found in lists.items()}, choices


def _stated_roles(table: TableRegion, choices: ImportChoices) -> dict[int, Role]:
    """Return the roles that the user or the file has stated, by column. The user's win.

    If the user has chosen a target, the file's own target loses that role.
    """
    chosen: dict[int, Role] = {column_at(name, table.names): "target" for name in choices.targets}
    chosen |= {column_at(name, table.names): role for name, role in choices.roles.items()}
    replaced = "target" if "target" in chosen.values() else None
    declared = {
        index: column.role
        for index, column in enumerate(table.columns)
        if column.role and column.role != replaced
    }
    return declared | chosen


def _value_matrix(table: TableRegion, columns: Sequence[ColumnValues]) -> NDArray[Any]:
    """Return all the values as one array of shape (examples, columns).

    A large table of pixels takes half the memory, and loses nothing, in single precision.
    """
    tail = table.grid.tail
    are_pixels = len(tail) > 0 and tail.dtype == np.uint8
    fits_float32 = are_pixels and all(
        ((values.head >= 0) & (values.head < 2**24) & (values.head % 1 == 0)).all()
        for values in columns
    )
    matrix = np.empty((len(table), len(columns)), np.float32 if fits_float32 else np.float64)
    if len(tail):
        matrix[len(table.codes) :] = tail
    for index, values in enumerate(columns):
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
    """Return the data for rows whose columns have their roles, with the usual split and scaling.

    It is of the kind that fits: pictures, sentences or a plain table.
    """
    inputs = [index for index, column in enumerate(columns) if column.role == "input"]
    # In a truth table, no row can be guessed from the others.
    is_unsplit = len(rows) < FEWEST_TO_SPLIT or _is_truth_table(rows, columns)
    numbers = [index for index in inputs if not rows.words[index]]
    # The 0 and 1 of a logic gate are not scaled, so that its numbers can be followed by hand.
    is_logic = is_unsplit and is_binary(rows.values[:, numbers])
    sentences = tuple(column.name for column in columns if column.kind == "words")
    # Counts of words are never scaled.
    is_counts = sentences and not any(
        column.kind == "number" and column.role != "ignored" for column in columns
    )
    table = TableData(
        words=Wording(sentences) if sentences else None,
        columns=tuple(column.name for column in columns),
        rows=rows,
        targets=tuple(column.name for column in columns if column.role == "target"),
        ignored=tuple(column.name for column in columns if column.role == "ignored"),
        categories=tuple(
            column.name
            for column in columns
            if column.kind == "category" and column.mean is not None
        ),
        scale=not (is_logic or is_counts),
        split=(100, 0, 0) if is_unsplit else (60, 20, 20),
    )
    image = picture_size(table.inputs)
    if image and fits_image(table, image):
        return PictureData.of(table, image)
    return in_fitting_kind(table)
