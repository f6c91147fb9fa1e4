"""The notes that tell the user how a table will be used: its target, its gaps, what is ignored."""

from collections.abc import Iterator, Sequence

import numpy as np

from neurosim.data.base import Data
from neurosim.data.choices import ImportChoices, Role
from neurosim.data.importing.columns.column_reader import ColumnSummary
from neurosim.data.importing.columns.renamed_targets import renamed_targets
from neurosim.data.importing.columns.survey import ColumnSurvey
from neurosim.language import tr, trn
from neurosim.language.user_text import first_few


def table_notes(
    data: Data,
    columns: Sequence[ColumnSummary],
    survey: ColumnSurvey,
    choices: ImportChoices,
    giveaways: Sequence[str],
) -> list[str]:
    """Return all the notes on a table that is no series.

    `giveaways` names the columns that were left out because they only rename the target.
    """
    return [
        *_target_notes(data, columns, choices),
        *_column_notes(data, columns, survey),
        *_training_notes(data, giveaways),
    ]


def _target_notes(
    data: Data, columns: Sequence[ColumnSummary], choices: ImportChoices
) -> Iterator[str]:
    targets = _with_role(columns, "target")
    yield trn(
        "The target is {names}.",
        "The targets are {names}.",
        len(targets),
        names=first_few(data.targets),
    )
    if len(targets) == 1 and not choices.targets and (group := _one_hot_group(data, targets[0])):
        yield tr(
            "The columns {names} look like one category, one-hot encoded. "
            "If they are, make them all targets.",
            names=first_few(group),
        )
    for index in targets:
        if lone := _lone_classes(data, index):
            yield tr("Only one row has the class {names}: is it misspelt?", names=first_few(lone))


def _column_notes(
    data: Data, columns: Sequence[ColumnSummary], survey: ColumnSurvey
) -> Iterator[str]:
    """Yield the notes on columns that are ignored or constant, and on missing values."""
    inputs = _with_role(columns, "input")
    targets = _with_role(columns, "target")
    unusable = sorted(survey.unusable - survey.stated_roles.keys())
    if ignored := [columns[i].name for i in unusable if columns[i].role == "ignored"]:
        yield tr(
            "Ignored as identifiers, dates, free text or nearly empty: {names}.",
            names=first_few(ignored),
        )
    if not inputs:
        yield tr("No column is left as an input: a network needs at least one.")
    if same := [columns[i].name for i in survey.constant if columns[i].role != "ignored"]:
        yield tr(
            "The same value in every row, so nothing to learn: {names}.", names=first_few(same)
        )
    if lost := int(np.isnan(data.rows.values[:, targets]).any(axis=1).sum()):
        yield trn(
            "{n} row has no target, and is left out of training.",
            "{n} rows have no target, and are left out of training.",
            lost,
        )
    if gaps := [columns[i] for i in inputs if columns[i].missing]:
        yield trn(
            "{n} missing input will be filled in from the training rows: {names}.",
            "{n} missing inputs will be filled in from the training rows: {names}.",
            sum(column.missing for column in gaps),
            names=first_few([f"{column.name} ({column.missing})" for column in gaps]),
        )


def _training_notes(data: Data, giveaways: Sequence[str]) -> Iterator[str]:
    """Yield the notes on how the rows are split, and on what the network will learn from."""
    if not data.split[1]:
        yield tr("The table is too small to split, so every row is used for training.")
    if data.sentences:
        yield tr("Read as words, which are counted: {names}.", names=first_few(data.sentences))
    if giveaways:
        yield tr(
            "Left out, because it gives the answer away under another name: {names}.",
            names=first_few(giveaways),
        )
    if remaining := renamed_targets(data):
        yield tr(
            "The score will say nothing, since the answer stands in the inputs: {names}.",
            names=first_few(remaining),
        )
    if data.by_time:
        yield tr("The rows are put in the order of their dates, and the latest are held out.")


def _with_role(columns: Sequence[ColumnSummary], role: Role) -> list[int]:
    return [index for index, column in enumerate(columns) if column.role == role]


def _lone_classes(data: Data, column: int) -> list[str]:
    """Return the classes with a single row, if the classes have ten rows or more on average."""
    words = data.rows.words[column]
    cells = data.rows.values[:, column]
    if not 2 < len(words) <= len(cells) / 10:
        return []
    counts = np.bincount(cells[~np.isnan(cells)].astype(int))
    return [f"“{words[index]}”" for index in np.flatnonzero(counts == 1)]


def _one_hot_group(data: Data, last: int) -> Sequence[str]:
    """Return the three or more columns ending at `last` that have one 1 in each row, or ()."""
    values = data.rows.values[:1000]
    for first in range(last - 2, max(last - 30, 0), -1):
        group = values[:, first : last + 1]
        if np.isin(group, (0, 1)).all() and (group.sum(axis=1) == 1).all():
            return data.columns[first : last + 1]
    return ()
