"""The scores of a run at one step, on all rows and at the threshold. Every display reads these.

Measuring a large network takes time, so the slow parts are generators that can be worked through
a little at a time. Until they end there is an estimate from the curves, which says that it is one.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.history import ACCURACY, HEADS, LOSS
from neurosim.lab.runs.replay import Replayer
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.scoring import (
    CurveScorer,
    Measurement,
    SetScores,
    accuracy_at,
    curve_rows,
    is_sampled,
)
from neurosim.project.compiling.compiled_project import CompiledProject

USUAL_THRESHOLD = 0.5
_MOST_MEASUREMENTS = 8
# A replay yields after about this long.
_SLICE_SECONDS = 0.005


class Scores(NamedTuple):
    """The scores on the training rows and on the validation rows. What is missing is NaN."""

    # Laid out as one epoch of the curves is: [set, score].
    values: Array
    rmse: Array
    # They come from the curves' sample, or from an earlier step.
    is_estimate: bool = False

    def report(self, set_index: int) -> SetScores | None:
        """Return one set's scores, or None if the set is empty."""
        loss = float(self.values[set_index, LOSS])
        accuracy = float(self.values[set_index, ACCURACY])
        rmse = float(self.rmse[set_index])
        if set_index != TRAINING and np.isnan(loss):
            return None
        return SetScores(
            loss=loss,
            accuracy=None if np.isnan(accuracy) else accuracy,
            rmse=None if np.isnan(rmse) else rmse,
        )


# Gives the scores of a run at a step and a threshold. The window's does not wait for slow ones.
ScoreSource = Callable[[Run, int, float], Scores]


def uses_threshold(compiled: CompiledProject, threshold: float) -> bool:
    """Return whether this threshold gives other answers than the usual one would."""
    return threshold != USUAL_THRESHOLD and compiled.takes_threshold


def scores_at(run: Run, step: int, threshold: float = USUAL_THRESHOLD) -> Scores:
    """Return the scores on all rows, however long they take to measure."""
    if not is_measured(run, step):
        for _ in measuring(run, step):
            pass
    values = np.full(run.curves.scores.shape[1:], np.nan)
    rmse = np.full(len(values), np.nan)
    for set_index, measurement in enumerate(run.measurements[run.compiled.updates_at(step)]):
        report = measurement.report
        if uses_threshold(run.compiled, threshold):
            report = measurement.at_threshold(threshold)
        # NumPy stores None as NaN.
        values[set_index, LOSS], values[set_index, ACCURACY], rmse[set_index] = report
        values[set_index, HEADS:] = measurement.head_losses
    return Scores(values, rmse)


def estimated_scores(run: Run, step: int, threshold: float) -> Scores:
    """Return the curves' point for the last whole epoch, which takes no time."""
    compiled = run.compiled
    epoch = step // compiled.training_count
    values = run.curves.scores[epoch].copy()
    is_estimate = is_sampled(compiled) or step % compiled.training_count > 0
    if uses_threshold(compiled, threshold):
        known = run.probabilities.by_epoch
        nearest = max((earlier for earlier in known if earlier <= epoch), default=None)
        values[:, ACCURACY] = np.nan
        if nearest is not None:
            values[:, ACCURACY] = _accuracies(compiled, known[nearest][None], threshold)[0]
        is_estimate = is_estimate or nearest != epoch
    return Scores(values, np.full(len(values), np.nan), is_estimate)


def is_measured(run: Run, step: int) -> bool:
    """Return whether the run already holds a step's scores on all rows."""
    return run.compiled.updates_at(step) in run.measurements


def seconds_to_measure(run: Run, step: int) -> float:
    """Estimate how long it takes to replay to a step and to go through all rows."""
    rows = run.compiled.examples.counts[TRAINING] + run.compiled.examples.counts[VALIDATION]
    return run.seconds_to(step) + time_estimates.pass_seconds(run.compiled.architecture, rows)


def measuring(run: Run, step: int) -> Iterator[None]:
    """Measure the weights of a step on all rows, and leave the result in the run."""
    compiled = run.compiled
    updates = compiled.updates_at(step)
    replayer = Replayer(compiled, run.changes)
    yield from _seek_in_slices(run, replayer, updates)
    weights = replayer.weights(updates, run.checkpoints)
    sets = [
        set_index for set_index in (TRAINING, VALIDATION) if compiled.examples.counts[set_index]
    ]
    measurements = [Measurement(compiled, weights, set_index) for set_index in sets]
    for measurement in measurements:
        yield from measurement.work()
    # The dictionary is replaced and never altered, because another thread may be reading it.
    latest = [*run.measurements.items()][1 - _MOST_MEASUREMENTS :]
    run.measurements = dict(latest) | {updates: measurements}


def accuracy_curve(run: Run, threshold: float) -> tuple[Array, Array]:
    """Return some epochs, and the accuracy at each of them in an array of shape [epoch, set]."""
    if not uses_threshold(run.compiled, threshold):
        scores = run.curves.scores
        return np.arange(len(scores)), scores[..., ACCURACY]
    known = run.probabilities.by_epoch
    epochs = sorted(known)
    if not epochs:
        return np.zeros(0, int), np.zeros((0, 2))
    probabilities = np.array([known[epoch] for epoch in epochs])
    return np.array(epochs), _accuracies(run.compiled, probabilities, threshold)


def missing_epochs(run: Run) -> list[int]:
    """Return the epochs that `accuracy_curve` lacks at a threshold, as after opening a file."""
    known = run.probabilities.by_epoch
    return [epoch for epoch in run.probabilities.wanted(run.epochs) if epoch not in known]


def replaying_probabilities(run: Run) -> Iterator[None]:
    """Replay the run to find the probabilities of its missing epochs."""
    replayer = Replayer(run.compiled, run.changes)
    scorer = CurveScorer(run.compiled)
    for epoch in missing_epochs(run):
        yield from _seek_in_slices(run, replayer, epoch * run.compiled.updates_per_epoch)
        # Except at the start, the curves' point comes before a change made at that step.
        if not epoch:
            replayer.apply_change()
        probabilities = scorer.score([replayer.trainer.effective_weights]).probabilities
        assert probabilities is not None
        run.probabilities.fill_in(epoch, probabilities[0])
        yield


def _seek_in_slices(run: Run, replayer: Replayer, updates: int) -> Iterator[None]:
    """Take a replayer ahead to this many updates, and yield after each short slice of the work."""
    slice_updates = max(round(_SLICE_SECONDS / run.seconds_per_update), 1)
    start = max(run.checkpoints.before(updates).updates, replayer.trainer.updates)
    replayer.seek(start, run.checkpoints)
    while replayer.trainer.updates < updates:
        replayer.advance_to(min(replayer.trainer.updates + slice_updates, updates))
        yield


def _accuracies(compiled: CompiledProject, probabilities: Array, threshold: float) -> Array:
    """Turn probabilities of shape [epoch, row] into accuracies of shape [epoch, set]."""
    accuracies = np.full((len(probabilities), 2), np.nan)
    first = 0
    for set_index, rows in enumerate(curve_rows(compiled)):
        if len(rows):
            of_set = probabilities[:, first : first + len(rows)]
            accuracies[:, set_index] = accuracy_at(compiled, rows, of_set, threshold)
        first += len(rows)
    return accuracies
