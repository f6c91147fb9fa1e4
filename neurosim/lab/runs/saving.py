"""Copying runs into a project for saving, and rebuilding them when the project is opened."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Numbers
from neurosim.data.split import TRAINING
from neurosim.engine.arithmetic import Array
from neurosim.engine.trainer import TrainerState
from neurosim.lab.runs.history import ACCURACY, LOSS, Checkpoints, Curves
from neurosim.lab.runs.run import Run, RunHistory
from neurosim.lab.runs.scoring import CurveScorer
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import MidRunChange, Project, SavedRun

# Settings that may change in mid-run. Any other edit starts a new run.
LIVE_SETTINGS = (
    "rate",
    "l1",
    "l2",
    "momentum",
    "decay",
    "epsilon",
    "train_biases",
    "patience",
    "epochs",
    "clip",
    "warm_up",
    "cool_down",
)
# The room that one run's checkpoints may take in a file.
_MOST_CHECKPOINT_BYTES = 8 * 2**20
# Opening a file may spend this long on replaying, to fill in missing accuracies.
_MOST_REPLAY_SECONDS = 3


class RestoredRuns(NamedTuple):
    """A saved project, taken apart into the project itself and its runs."""

    project: Project
    run: Run
    # The step of the live run that was on screen.
    shown_step: int
    kept: tuple[Run, ...]


def same_run(one: Project, other: Project) -> bool:
    """Return whether two projects differ only in weights and in what may change in mid-run."""
    live_settings = {name: getattr(one.training, name) for name in LIVE_SETTINGS}

    def fixed_parts(project: Project) -> object:
        *hidden, output = map(edits.reset_layer, project.network.layers)
        network = replace(project.network, layers=(*hidden, replace(output, units=None)))
        training = replace(project.training, **live_settings)
        return project.data, network, training, project.conventions

    return fixed_parts(one) == fixed_parts(other)


def with_runs(project: Project, run: Run, shown_step: int, kept: Sequence[Run] = ()) -> Project:
    """Return the project with its live run and its kept runs inside it, ready to be saved."""
    is_carried = not np.array_equal(run.compiled.start, CompiledProject(project).start)
    return replace(
        project,
        run=_save_run(run, shown_step, project, is_carried=is_carried),
        runs=tuple(_save_run(other, other.result_step, project) for other in kept),
    )


def restore_runs(saved: Project) -> RestoredRuns:
    """Rebuild the runs of a saved project. If it has no live run, start one.

    A live run that no longer fits the project, as after editing the file, joins those kept.
    """
    project = replace(saved, run=None, runs=())
    compiled = CompiledProject(project)
    kept = tuple(_restore_run(saved_run, project) for saved_run in saved.runs)
    if saved.run:
        run = _restore_run(saved.run, project)
        same_start = saved.run.carried or np.array_equal(compiled.start, run.compiled.start)
        if same_start and same_run(project, run.compiled.project):
            return RestoredRuns(project, run, min(saved.run.shown, run.step), kept)
        if run.step:
            kept = (*kept, run)
    return RestoredRuns(project, Run(compiled), 0, kept)


def _save_run(run: Run, shown_step: int, project: Project, is_carried: bool = False) -> SavedRun:
    start = run.compiled.project
    # Another thread may be training, so the step is read once.
    step = run.step
    states = _checkpoints_to_save(run, step, shown_step)
    source_states = np.array([state.source_state for state in states])
    epochs = step // run.compiled.training_count
    return SavedRun(
        network=start.network,
        training=start.training,
        conventions=start.conventions,
        step=step,
        shown=shown_step,
        curves=Numbers(run.curves.scores[: epochs + 1].copy()),
        checkpoint_counts=Numbers(np.array([(state.updates, state.mistakes) for state in states])),
        checkpoints=Numbers(_encode_values(np.array([state.values for state in states]))),
        changes=run.changes,
        verdict=run.verdict,
        name=run.name,
        data=None if start.data == project.data else start.data,
        carried=is_carried,
        source_states=Numbers(source_states) if source_states.size else None,
    )


def _checkpoints_to_save(run: Run, step: int, shown_step: int) -> list[TrainerState]:
    updates = run.compiled.updates_at(step)
    checkpoints = run.checkpoints.until(updates)
    checkpoints.thin(_MOST_CHECKPOINT_BYTES)
    states = checkpoints.states
    # The steps that will be shown first must not depend on how another processor rounds.
    needed = {updates, run.compiled.updates_at(shown_step)}
    for missing in needed - {state.updates for state in states}:
        run.viewing_replayer.seek(missing, run.checkpoints)
        states.append(run.viewing_replayer.trainer.save())
    return sorted(states, key=lambda state: state.updates)


def _restore_run(saved: SavedRun, project: Project) -> Run:
    """Rebuild one run. Raises InputError if its parts do not fit each other."""
    start = replace(
        project,
        data=saved.data or project.data,
        network=saved.network,
        training=saved.training,
        conventions=saved.conventions,
    )
    # A run that has not been trained shows which shapes the saved arrays must have.
    untrained = Run(CompiledProject(start))
    compiled = untrained.compiled
    try:
        states = _read_checkpoints(saved, untrained)
        curves = _read_curves(saved, untrained)
        _check_changes(saved.changes, compiled)
    except (ValueError, IndexError, ZeroDivisionError):
        raise InputError(tr("run: the saved run does not fit its own network and data.")) from None
    checkpoints = Checkpoints(states, untrained.checkpoints.gap)
    run = Run(compiled, saved.changes, RunHistory(saved.step, curves, checkpoints))
    run.verdict = saved.verdict
    run.name = saved.name
    if any(head.is_class for head in compiled.architecture.heads):
        _fill_in_accuracies(run, saved.shown)
    return run


def _read_checkpoints(saved: SavedRun, untrained: Run) -> list[TrainerState]:
    compiled = untrained.compiled
    first = untrained.checkpoints.states[0]

    values = _decode_values(saved.checkpoints.array, compiled.architecture.dtype)
    _require(values.shape[1:] == first.values.shape)

    counts = saved.checkpoint_counts.array.astype(float)
    _require(counts.shape == (len(values), 2) and (abs(counts) < 2**62).all())
    updates, mistakes = counts.T
    _require(updates[0] == 0 and updates[-1] == compiled.updates_at(saved.step))
    _require((np.diff(updates) > 0).all())

    source_states = np.zeros((len(values), 0))
    if saved.source_states:
        source_states = saved.source_states.array.astype(float)
    _require(source_states.shape == (len(values), len(first.source_state)))
    _require(np.isfinite(source_states).all())

    return [
        TrainerState(
            updates=int(updates[index]),
            values=values[index],
            mistakes=int(mistakes[index]),
            source_state=source_states[index],
        )
        for index in range(len(values))
    ]


def _read_curves(saved: SavedRun, untrained: Run) -> Curves:
    scores = saved.curves.array.astype(float)
    epochs = saved.step // untrained.compiled.training_count
    _require(scores.shape == (epochs + 1, *untrained.curves.scores.shape[1:]))
    _require(np.isfinite(scores[:, TRAINING, LOSS]).all())
    return Curves(scores)


def _check_changes(changes: Sequence[MidRunChange], compiled: CompiledProject) -> None:
    """Raise ValueError unless the changes are in order, and could all be made in mid-run."""
    updates = [change.updates_done for change in changes]
    _require(updates == sorted(set(updates)))
    for change in changes:
        indices = (*change.frozen, *change.cut, *dict(change.weights))
        _require(all(index < compiled.architecture.parameter_count for index in indices))
        changed = replace(compiled.project, training=change.training)
        _require(same_run(compiled.project, changed))
        if compiled.architecture.dtype == "object":
            # A run on exact fractions cannot go on with settings that need floats.
            _require(CompiledProject(changed).architecture.dtype == "object")


def _require(condition: bool | np.bool) -> None:
    if not condition:
        raise ValueError


def _fill_in_accuracies(run: Run, shown_step: int) -> None:
    """Compute the accuracies that a file lacks; of a long run, those that are quick to reach."""
    compiled = run.compiled
    scores = run.curves.scores
    missing = np.flatnonzero(np.isnan(scores[:, TRAINING, ACCURACY])).tolist()
    if not missing:
        return
    scorer = CurveScorer(compiled)
    if run.updates * run.seconds_per_update + len(missing) * scorer.seconds > _MOST_REPLAY_SECONDS:
        quick = {state.updates // compiled.updates_per_epoch for state in run.checkpoints.states}
        quick.add(shown_step // compiled.training_count)
        missing = sorted(quick.intersection(missing))
    for epoch in missing:
        run.viewing_replayer.seek(epoch * compiled.updates_per_epoch, run.checkpoints)
        # Except at the start, the curves' point comes before a change made at that update.
        if epoch == 0:
            run.viewing_replayer.apply_change()
        points = scorer.score([run.viewing_replayer.trainer.effective_weights])
        scores[epoch, :, ACCURACY] = points.scores[0, :, ACCURACY]


def _encode_values(values: Array) -> Array:
    """Return checkpoints' values as a file holds them: an exact fraction is a text like "1/3"."""
    if values.dtype != object:
        return values
    fractions = [Fraction(value) for value in values.flat]
    texts = [f"{fraction.numerator}/{fraction.denominator}" for fraction in fractions]
    return np.array(texts).reshape(values.shape)


def _decode_values(values: Array, dtype: str) -> Array:
    """Reverse `_encode_values`. Raises ValueError if a weight is not a finite number."""
    if dtype == "object":
        pairs = (str(text).split("/") for text in values.flat)
        exact = [Fraction(int(numerator), int(denominator)) for numerator, denominator in pairs]
        return np.array(exact, object).reshape(values.shape)
    with np.errstate(over="ignore"):
        numbers = values.astype(dtype)
    _require(np.isfinite(numbers[:, 0]).all())
    # JSON has no infinity, which an optimizer's squares can reach, and wrote null for it.
    return np.where(np.isnan(numbers), np.inf, numbers)
