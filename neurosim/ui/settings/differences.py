"""The settings in which runs differ, by the names that their controls have. It needs no Qt."""

from collections.abc import Callable, Sequence
from itertools import groupby
from textwrap import shorten

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.data.table import Data
from neurosim.lab.bench import Bench
from neurosim.lab.run import Run
from neurosim.lab.scoring import report
from neurosim.lab.trials import SETTINGS
from neurosim.language import show, show_count, show_full, show_percent, tr
from neurosim.project.document import Project
from neurosim.teaching.vocabulary import SET_NAMES, layer_title
from neurosim.ui.settings.control import Control
from neurosim.ui.settings.controls import CONTROLS

_MOST_LETTERS = 40
# These change no run, or have a column of their own.
_UNLISTED = ("symbols", "threshold", "delta", "digits", "epochs")


def named_runs(bench: Bench) -> dict[Run, str]:
    """The kept runs, oldest first, then the live one if it has an epoch; each with its name."""
    runs = {run: run.name or tr("Run {n}", n=n) for n, run in enumerate(bench.kept, 1)}
    return runs | ({bench.run: bench.run.name or tr("This run")} if bench.run.epochs else {})


def runs_table(bench: Bench) -> dict[str, list[str]]:
    """For a report, by the columns' titles. Each run is scored on all rows, at its result."""
    own, runs = _table_of(bench.project.data), named_runs(bench)
    runs = {run: name for run, name in runs.items() if _table_of(run.problem.project.data) == own}
    if len(runs) < 2:
        return {}
    columns = {"": [*runs.values()]}
    for title, texts in differences([*runs]):
        columns[title] = [shorten(text, _MOST_LETTERS, placeholder=" …") for text in texts]
    columns[tr("Epochs")] = [show_count(run.result_step // run.problem.count) for run in runs]
    for set in (TRAINING, VALIDATION):
        found = [report(run.problem, run.weights(run.result_step), set) for run in runs]
        losses = [show(each.loss) if each else "" for each in found]
        shares = [
            "" if not each or each.accuracy is None else show_percent(each.accuracy)
            for each in found
        ]
        for name, texts in ((tr("Loss"), losses), (tr("Accuracy"), shares)):
            columns |= {f"{name}\n{tr(SET_NAMES[set])}": texts} if any(texts) else {}
    return columns


def _table_of(data: Data) -> object:
    """The same for runs on one table or text, however it is cut, split or scaled."""
    return (
        data.text.body if data.text else (data.source, data.columns[: 2 if data.series else None])
    )


def differences(runs: Sequence[Run]) -> list[tuple[str, list[str]]]:
    """A title, and a text for each run, for each setting in which the runs differ."""
    histories = [_history(run) for run in runs]
    starts = [run.problem.project for run in runs]
    columns = [
        (tr(SETTINGS["hidden"].title), [SETTINGS["hidden"].get(start) for start in starts]),
        (tr("Activation"), [_activations(start) for start in starts]),
        (tr("Inputs"), [show_count(run.problem.shape.sizes[0]) for run in runs]),
    ]
    for key, control in CONTROLS.items():
        if key not in _UNLISTED:
            texts = [
                " → ".join(t for t, _ in groupby(_text(control, p) for p in h)) for h in histories
            ]
            if len(set(texts) - {""}) > 1:
                columns.append((tr(control.label), texts))
    columns = [column for column in columns if len(set(column[1])) > 1]
    # What no setting explains gets a letter: the same letter is the same thing.
    rows = list(zip(*(texts for _, texts in columns), strict=True)) or [()] * len(runs)
    unexplained: dict[str, Callable[[Run], object]] = {
        tr("Data"): lambda run: run.problem.project.data,
        tr("Weights"): lambda run: (
            run.problem.project.network,
            [
                (c.update, c.weights, c.frozen, c.cut)
                for c in run.changes
                if any((c.weights, c.frozen, c.cut))
            ],
        ),
    }
    for title, get in unexplained.items():
        values = [get(run) for run in runs]
        if any(values[rows.index(row)] != value for row, value in zip(rows, values, strict=True)):
            firsts = [values.index(value) for value in values]
            kinds = sorted(set(firsts))
            columns.append((title, [np.base_repr(10 + kinds.index(i), 36) for i in firsts]))
    return columns


def _history(run: Run) -> list[Project]:
    """Its settings at the start, and after each change that it went on to learn with."""
    start = run.problem.project
    return [
        start,
        *(replace(start, training=c.training) for c in run.changes if c.update < run.updates),
    ]


def _activations(project: Project) -> str:
    return " · ".join(name for name, _ in groupby(map(layer_title, project.network.layers)))


def _text(control: Control, project: Project) -> str:
    if not control.applies(project):
        return ""
    value = control.get(project)
    if not isinstance(control.kind, str):
        return tr(control.kind[value])
    if control.kind == "switch" or value is None:
        return "✓" if value else "–"
    return (value or "–") if isinstance(value, str) else show_full(value)
