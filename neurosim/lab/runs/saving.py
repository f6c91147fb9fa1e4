"""Copying runs into a project for saving, and bringing them back to life."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING
from neurosim.data.table import Numbers
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Training
from neurosim.engine.trainer import TrainerState
from neurosim.lab.runs.history import ACCURACY, Curves
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.scoring import CurveScorer
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project, SavedRun

# Settings that may change in mid-run. Any other edit starts a new run.
LIVE_SETTINGS = (
    *("rate", "l1", "l2", "momentum", "decay", "epsilon"),
    *("train_biases", "patience", "epochs", "clip", "warm_up", "cool_down"),
)
_FILE_BYTES = 8 * 2**20
_REPLAY_SECONDS = 3


class Opened(NamedTuple):
    project: Project
    run: Run
    shown: int
    kept: tuple[Run, ...]


def same_run(one: Project, other: Project) -> bool:
    """Whether two projects differ only in their weights and in what may change in mid-run."""

    def core(project: Project) -> object:
        live = {name: getattr(one.training, name) for name in LIVE_SETTINGS}
        *hidden, output = map(edits.forgotten, project.network.layers)
        network = replace(project.network, layers=(*hidden, replace(output, units=None)))
        return project.data, network, replace(project.training, **live), project.conventions

    return core(one) == core(other)


def with_runs(project: Project, run: Run, shown: int, kept: Sequence[Run] = ()) -> Project:
    return replace(
        project,
        run=_saved(
            run,
            shown,
            project,
            not np.array_equal(run.compiled.start, CompiledProject(project).start),
        ),
        runs=tuple(_saved(other, other.result_step, project) for other in kept),
    )


def opened(saved: Project) -> Opened:
    """A run that no longer fits the project, as after editing the file, joins those kept."""
    project = replace(saved, run=None, runs=())
    compiled = CompiledProject(project)
    kept = tuple(_revived(record, project) for record in saved.runs)
    if saved.run:
        run = _revived(saved.run, project)
        same_start = saved.run.carried or np.array_equal(compiled.start, run.compiled.start)
        if same_start and same_run(project, run.compiled.project):
            return Opened(project, run, min(saved.run.shown, run.step), kept)
        kept += (run,) if run.step else ()
    return Opened(project, Run(compiled), 0, kept)


def _saved(run: Run, shown: int, project: Project, carried: bool = False) -> SavedRun:
    start, step = run.compiled.project, run.step
    updates = run.compiled.updates_at(step)
    checkpoints = run.checkpoints.until(updates)
    checkpoints.thin(_FILE_BYTES)
    states = checkpoints.states
    # The moments that will be shown first must not depend on how another processor rounds.
    for mark in {updates, run.compiled.updates_at(shown)} - {state.updates for state in states}:
        run.reader.seek(mark, run.checkpoints)
        states.append(run.reader.trainer.save())
    states.sort(key=lambda state: state.updates)
    values = np.array([state.values for state in states])
    if values.dtype == object:
        values = np.vectorize(lambda v: "{}/{}".format(*Fraction(v).as_integer_ratio()))(values)
    source_states = np.array([state.source_state for state in states])
    return SavedRun(
        start.network,
        start.training,
        start.conventions,
        step,
        shown,
        Numbers(run.curves.scores[: step // run.compiled.training_count + 1].copy()),
        Numbers(np.array([(state.updates, state.mistakes) for state in states])),
        Numbers(values),
        run.changes,
        run.verdict,
        run.name,
        None if start.data == project.data else start.data,
        carried,
        Numbers(source_states) if source_states.size else None,
    )


def _revived(record: SavedRun, project: Project) -> Run:
    start = replace(
        project,
        data=record.data or project.data,
        network=record.network,
        training=record.training,
        conventions=record.conventions,
    )
    fresh = Run(CompiledProject(start))
    compiled, checkpoints = fresh.compiled, fresh.checkpoints
    try:
        values = _numbers(record.checkpoints.array, compiled.architecture.dtype)
        marks, scores = record.marks.array.astype(float), record.curves.array.astype(float)
        source_states = np.zeros((len(values), 0))
        if record.source_states:
            source_states = record.source_states.array.astype(float)
        moments = [change.update for change in record.changes]
        places = [i for c in record.changes for i in (*c.frozen, *c.cut, *dict(c.weights))]
        sound = (
            values.shape[1:] == checkpoints.states[0].values.shape
            and source_states.shape == (len(values), len(checkpoints.states[0].source_state))
            and np.isfinite(source_states).all()
            and marks.shape == (len(values), 2)
            and (abs(marks) < 2**62).all()
            and marks[0, 0] == 0
            and (np.diff(marks[:, 0]) > 0).all()
            and marks[-1, 0] == compiled.updates_at(record.step)
            and scores.shape
            == (record.step // compiled.training_count + 1, *fresh.curves.scores.shape[1:])
            and np.isfinite(scores[:, 0, 0]).all()
            and moments == sorted(set(moments))
            and all(place < compiled.architecture.parameter_count for place in places)
            and all(same_run(start, replace(start, training=c.training)) for c in record.changes)
            and all(_is_as_exact(compiled, change.training) for change in record.changes)
        )
    except (ValueError, IndexError, ZeroDivisionError):
        sound = False
    if not sound:
        raise InputError(tr("run: the saved run does not fit its own network and data."))
    checkpoints.states = [
        TrainerState(int(updates), values[index], int(mistakes), source_states[index])
        for index, (updates, mistakes) in enumerate(marks)
    ]
    run = Run(compiled, record.changes, (record.step, Curves(scores), checkpoints))
    run.verdict, run.name = record.verdict, record.name
    if any(head.levels for head in compiled.architecture.heads):
        _measure_gaps(run, record.shown)
    return run


def _measure_gaps(run: Run, shown: int) -> None:
    """Fill in the accuracies that a file lacks; of a long run, those that are quick to reach."""
    compiled, scores, reader = run.compiled, run.curves.scores, run.reader
    gaps = np.flatnonzero(np.isnan(scores[:, TRAINING, ACCURACY])).tolist()
    if not gaps:
        return
    scorer = CurveScorer(compiled)
    if run.updates * run.seconds_per_update + len(gaps) * scorer.seconds > _REPLAY_SECONDS:
        marks = (state.updates // compiled.per_epoch for state in run.checkpoints.states)
        gaps = sorted({*marks, shown // compiled.training_count} & {*gaps})
    for epoch in gaps:
        reader.seek(epoch * compiled.per_epoch, run.checkpoints)
        if not epoch:
            reader.take_changes()
        scores[epoch, :, ACCURACY] = scorer.score([reader.trainer.effective_weights]).scores[
            0, :, ACCURACY
        ]


def _is_as_exact(compiled: CompiledProject, training: Training) -> bool:
    exact = compiled.architecture.dtype == "object"
    return (
        not exact
        or CompiledProject(replace(compiled.project, training=training)).architecture.dtype
        == "object"
    )


def _numbers(values: Array, dtype: str) -> Array:
    if dtype == "object":
        pairs = (str(text).split("/") for text in values.flat)
        exact = [Fraction(int(above), int(below)) for above, below in pairs]
        return np.array(exact, object).reshape(values.shape)
    with np.errstate(over="ignore"):
        numbers = values.astype(dtype)
    if not np.isfinite(numbers[:, 0]).all():
        raise ValueError
    # JSON has no infinity, which an optimizer's squares can reach, and wrote null for it.
    return np.where(np.isnan(numbers), np.inf, numbers)
