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
    # They come from the curves' sample, or from an earlier moment.
    is_estimate: bool = False

    def report(self, set: int) -> SetScores | None:
        """Return one set's scores, or None if the set is empty."""
        loss, accuracy = float(self.values[set, LOSS]), float(self.values[set, ACCURACY])
        rmse = float(self.rmse[set])
        if set != TRAINING and np.isnan(loss):
            return None
        return SetScores(
            loss, None if np.isnan(accuracy) else accuracy, None if np.isnan(rmse) else rmse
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
    for set, measurement in enumerate(run.measurements[run.compiled.updates_at(step)]):
        report = measurement.report
        if uses_threshold(run.compiled, threshold):
            report = measurement.at_threshold(threshold)
        # NumPy stores None as NaN.
        values[set, LOSS], values[set, ACCURACY], rmse[set] = report
        values[set, HEADS:] = measurement.head_losses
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
    return run.compiled.updates_at(step) in run.measurements


def seconds_to_measure(run: Run, step: int) -> float:
    """Guess how long it takes to replay to a step and to go through all rows."""
    rows = run.compiled.examples.counts[TRAINING] + run.compiled.examples.counts[VALIDATION]
    return run.seconds_to(step) + time_estimates.pass_seconds(run.compiled.architecture, rows)


def measuring(run: Run, step: int) -> Iterator[None]:
    """Measure the weights of a step on all rows, and leave the result in the run."""
    compiled, updates = run.compiled, run.compiled.updates_at(step)
    player = Replayer(compiled, run.changes)
    yield from _replaying(run, player, updates)
    weights = player.weights(updates, run.checkpoints)
    sets = [set for set in (TRAINING, VALIDATION) if compiled.examples.counts[set]]
    measurements = [Measurement(compiled, weights, set) for set in sets]
    for measurement in measurements:
        yield from measurement.work()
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
    player, scorer = Replayer(run.compiled, run.changes), CurveScorer(run.compiled)
    for epoch in missing_epochs(run):
        yield from _replaying(run, player, epoch * run.compiled.per_epoch)
        # Except at the start, the curves' point comes before a change made at that moment.
        if not epoch:
            player.take_changes()
        probabilities = scorer.score([player.trainer.effective_weights]).probabilities
        assert probabilities is not None
        run.probabilities.fill_in(epoch, probabilities[0])
        yield


def _replaying(run: Run, player: Replayer, updates: int) -> Iterator[None]:
    stride = max(round(_SLICE_SECONDS / run.seconds_per_update), 1)
    player.seek(
        max(run.checkpoints.before(updates).updates, player.trainer.updates), run.checkpoints
    )
    while player.trainer.updates < updates:
        player.advance(min(player.trainer.updates + stride, updates))
        yield


def _accuracies(compiled: CompiledProject, probabilities: Array, threshold: float) -> Array:
    """Turn probabilities of shape [epoch, row] into accuracies of shape [epoch, set]."""
    accuracies, first = np.full((len(probabilities), 2), np.nan), 0
    for set, rows in enumerate(curve_rows(compiled)):
        if len(rows):
            own = probabilities[:, first : first + len(rows)]
            accuracies[:, set] = accuracy_at(compiled, rows, own, threshold)
        first += len(rows)
    return accuracies
