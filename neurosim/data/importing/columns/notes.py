"""What to tell the user about a table that has been read."""

from collections.abc import Iterator, Sequence

import numpy as np

from neurosim.data.base import Data
from neurosim.data.choices import ImportChoices
from neurosim.data.importing.columns.column_reader import ColumnSummary
from neurosim.data.importing.columns.renamed_targets import renamed_targets
from neurosim.language import tr, trn
from neurosim.language.user_text import few


def table_notes(
    data: Data,
    columns: Sequence[ColumnSummary],
    idle: list[int],
    constant: list[int],
    choices: ImportChoices,
) -> Iterator[str]:
    """`idle` columns seemed of no use, and `constant` ones hold a single value."""
    targets = [i for i, column in enumerate(columns) if column.role == "target"]
    inputs = [i for i, column in enumerate(columns) if column.role == "input"]
    yield trn(
        "The target is {names}.", "The targets are {names}.", len(targets), names=few(data.targets)
    )
    if len(targets) == 1 and not choices.targets and (group := _one_hot(data, targets[0])):
        yield tr(
            "The columns {names} look like one category, one-hot encoded. "
            "If they are, make them all targets.",
            names=few(group),
        )
    for index in targets:
        if lone := _lone_classes(data, index):
            yield tr("Only one row has the class {names}: is it misspelt?", names=few(lone))
    if ignored := [columns[i].name for i in idle if columns[i].role == "ignored"]:
        yield tr(
            "Ignored as identifiers, dates, free text or nearly empty: {names}.", names=few(ignored)
        )
    if not inputs:
        yield tr("No column is left as an input: a network needs at least one.")
    if same := [columns[i].name for i in constant if columns[i].role != "ignored"]:
        yield tr("The same value in every row, so nothing to learn: {names}.", names=few(same))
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
            names=few([f"{column.name} ({column.missing})" for column in gaps]),
        )
    if not data.split[1]:
        yield tr("The table is too small to split, so every row is used for training.")


def job_notes(data: Data, renaming: Sequence[str]) -> Iterator[str]:
    """The `renaming` columns were left out because they are the target in another spelling."""
    if data.sentences:
        yield tr("Read as words, which are counted: {names}.", names=few(data.sentences))
    if renaming:
        yield tr(
            "Left out, because it gives the answer away under another name: {names}.",
            names=few(renaming),
        )
    if remaining := renamed_targets(data):
        yield tr(
            "The score will say nothing, since the answer stands in the inputs: {names}.",
            names=few(remaining),
        )
    if data.by_time:
        yield tr("The rows are put in the order of their dates, and the latest are held out.")


def _lone_classes(data: Data, column: int) -> list[str]:
    """Those with a single row, in a column whose classes have ten rows each on average."""
    words, cells = data.rows.words[column], data.rows.values[:, column]
    if not 2 < len(words) <= len(cells) / 10:
        return []
    counts = np.bincount(cells[cells == cells].astype(int))
    return [f"“{words[k]}”" for k in np.flatnonzero(counts == 1)]


def _one_hot(data: Data, last: int) -> Sequence[str]:
    """The columns up to `last` that hold exactly one 1 in each row, if there are three or more."""
    values = data.rows.values[:1000]
    for first in range(last - 2, max(last - 30, 0), -1):
        group = values[:, first : last + 1]
        if np.isin(group, (0, 1)).all() and (group.sum(axis=1) == 1).all():
            return data.columns[first : last + 1]
    return ()
