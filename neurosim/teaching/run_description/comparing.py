"""The settings in which runs differ, for the table of runs in the window and in the report."""

from collections.abc import Callable, Sequence

import numpy as np

from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.language import tr
from neurosim.teaching.run_description.of_data import DATA_SETTINGS
from neurosim.teaching.run_description.of_training import BRIEF_SETTINGS, TRAINING_SETTINGS
from neurosim.teaching.run_description.setting import DescribedSetting, segments_of

# A title, and a text for each run.
Column = tuple[str, list[str]]


def named_runs(open_project: OpenProject) -> dict[Run, str]:
    """Return the kept runs, oldest first, then the live one if it has an epoch, with names."""
    names = {}
    for number, run in enumerate(open_project.kept, 1):
        names[run] = run.name or tr("Run {n}", n=number)
    if open_project.run.epochs:
        names[open_project.run] = open_project.run.name or tr("This run")
    return names


def differences(runs: Sequence[Run]) -> list[Column]:
    """Return a column for each setting in which the runs differ."""
    segments_by_run = [segments_of(run, run.step) for run in runs]

    def texts_of(setting: DescribedSetting) -> list[str]:
        histories = map(setting.history, segments_by_run)
        return [" → ".join(text for _, text in history) for history in histories]

    settings = (*BRIEF_SETTINGS, *DATA_SETTINGS, *TRAINING_SETTINGS)
    columns: list[Column] = []
    for setting in settings:
        if not setting.is_detail:
            texts = texts_of(setting)
            if len(set(texts) - {""}) > 1:
                columns.append((tr(setting.title), texts))
    for setting in settings:
        if setting.is_detail and _has_twins(columns, len(runs)):
            texts = texts_of(setting)
            if _tells_apart(columns, texts):
                columns.append((tr(setting.title), texts))
    # What no setting explains gets a letter: the same letter is the same thing.
    unexplained: dict[str, Callable[[Run], object]] = {
        tr("Rows"): lambda run: run.compiled.project.data,
        tr("Weights"): _network_and_weight_edits,
    }
    for title, get in unexplained.items():
        values = [get(run) for run in runs]
        if _tells_apart(columns, values):
            columns.append((title, _letters(values)))
    return columns


def _letters(values: Sequence[object]) -> list[str]:
    """Return a letter for each value, from A on. Equal values get the same letter."""
    first_places = [values.index(value) for value in values]
    distinct = sorted(set(first_places))
    # In base 36, the digit for 10 is A.
    return [np.base_repr(10 + distinct.index(place), 36) for place in first_places]


def _rows(columns: list[Column], count: int) -> list[tuple[str, ...]]:
    return [tuple(texts[row] for _, texts in columns) for row in range(count)]


def _has_twins(columns: list[Column], count: int) -> bool:
    """Return whether two runs read the same in all of these columns."""
    return len(set(_rows(columns, count))) < count


def _tells_apart(columns: list[Column], values: Sequence[object]) -> bool:
    """Return whether these values differ for two runs that read the same in all columns."""
    rows = _rows(columns, len(values))
    return any(values[rows.index(row)] != value for row, value in zip(rows, values, strict=True))


def _network_and_weight_edits(run: Run) -> object:
    """Return the network that a run began with, and each later edit of its weights."""
    edits = [
        (change.updates_done, change.weights, change.frozen, change.cut)
        for change in run.changes
        if change.weights or change.frozen or change.cut
    ]
    return run.compiled.project.network, edits
