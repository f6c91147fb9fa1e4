"""A run: a start, a seed and a list of changes, with the history that lets it be replayed.

Time is counted in three units. A *step* is one example seen, an *update* is one batch learned, and
an *epoch* is one pass through the training examples. `CompiledProject.updates_at` and `step_at`
convert between the first two.

Training goes from `Run.advance` to `Replayer.advance_to`, which applies the user's mid-run changes,
and from there to `Trainer.advance` in the engine, which changes the weights.
"""

import math
import threading
from bisect import bisect_left
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.settings import MOST_EPOCHS, Training
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.early_stopping import EarlyStopping
from neurosim.lab.runs.history import LOSS, MISTAKES, Checkpoints, Curves, Probabilities
from neurosim.lab.runs.replay import Replayer
from neurosim.lab.runs.scoring import CurveScorer, Measurement, sample_sizes
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange, Verdict

# Replaying from one checkpoint to the next should take about this long.
_CHECKPOINT_GAP_SECONDS = 0.008
# The step table shows this many of the newest examples, so they must be quick to replay.
_RECENT_EXAMPLES = 24
# If computing the loss takes less than this, it is checked in the middle of an epoch too.
_QUICK_SCORING_SECONDS = 2e-4


class RunHistory(NamedTuple):
    """The past from which a run goes on: how far it has come, and what it recorded."""

    step: int
    curves: Curves
    checkpoints: Checkpoints


class _EpochEnd(NamedTuple):
    """The end of an epoch, waiting to be scored."""

    updates: int
    weights: Array
    mistakes: int


class Run:
    """The training of one network, which can be shown again as it was at any step.

    One thread may advance a run while others read it. Training therefore publishes the curves
    first, then `step`, and then `verdict`.
    """

    def __init__(
        self,
        compiled: CompiledProject,
        changes: tuple[MidRunChange, ...] = (),
        history: RunHistory | None = None,
    ) -> None:
        self.compiled = compiled
        self.changes = changes
        self.name = ""
        # Why it stopped by itself, if it has.
        self.verdict: Verdict | None = None
        self._lock = threading.Lock()
        self.probabilities = Probabilities(sum(sample_sizes(compiled)))
        # The latest measurements on all rows, by the number of updates. Each has one for each set.
        self.measurements: dict[int, list[Measurement]] = {}
        history = history or self._history_at_start()
        self.step = history.step
        self.curves = history.curves
        self.checkpoints = history.checkpoints

    def advance(self, step: int) -> None:
        """Train until this many examples have been seen, or until there is a verdict."""
        with self._lock:
            step = min(step, MOST_EPOCHS * self.compiled.training_count)
            if self.verdict or step <= self.step:
                return
            goal = self.compiled.updates_at(step)
            self._train_to(goal)
            # The end of an epoch has been checked already, when it was scored.
            is_mid_epoch = goal % self.compiled.updates_per_epoch != 0
            if not self.verdict and is_mid_epoch and self._has_overflowed():
                self._stop_before_overflow(goal)
            if not self.verdict:
                self.step = step

    def _train_to(self, goal: int) -> None:
        """Train up to this many updates, pausing to take checkpoints and to score each epoch."""
        replayer = self._training_replayer
        trainer = replayer.trainer
        checkpoints = self.checkpoints
        per_epoch = self.compiled.updates_per_epoch

        replayer.seek(self.updates, checkpoints)
        first_recent = goal - math.ceil(_RECENT_EXAMPLES / self.compiled.batch)
        if first_recent <= trainer.updates < goal:
            checkpoints.keep_recent(trainer)

        # A small network's epochs are scored several at a time, which is much faster.
        unscored: list[_EpochEnd] = []
        epochs_at_once = self._scorer.epochs_at_once
        next_checkpoint = checkpoints.next_due
        while trainer.updates < goal and not self.verdict:
            epoch_end = (trainer.updates // per_epoch + 1) * per_epoch
            pause = min(goal, epoch_end)
            if trainer.updates < next_checkpoint < pause:
                pause = next_checkpoint
            if trainer.updates < first_recent < pause:
                pause = first_recent

            replayer.advance_to(pause)

            if pause >= next_checkpoint:
                checkpoints.add(trainer.save())
                next_checkpoint = checkpoints.next_due
            if pause in (first_recent, goal):
                checkpoints.keep_recent(trainer)
            if pause == epoch_end:
                end = _EpochEnd(pause, trainer.effective_weights.copy(), int(trainer.mistakes))
                unscored.append(end)
                if len(unscored) == epochs_at_once or self._has_converged(end):
                    self._record_epochs(unscored)
                    unscored = []
        if unscored:
            self._record_epochs(unscored)

    def _record_epochs(self, ends: list[_EpochEnd]) -> None:
        """Score these epochs and add them to the curves, as far as the first that ends the run."""
        scores, is_finite, probabilities = self._scorer.score([end.weights for end in ends])
        if self.compiled.is_perceptron_or_adaline:
            scores[:, TRAINING, MISTAKES] = [end.mistakes for end in ends]
        finite_count = len(ends) if is_finite.all() else int(is_finite.argmin())
        early_stop = self._epochs_until_early_stop(scores[:finite_count, VALIDATION, LOSS])
        kept_count = early_stop or finite_count

        if probabilities is not None and kept_count:
            self.probabilities.extend(len(self.curves.scores), probabilities[:kept_count])
        self.curves.extend(scores[:kept_count])
        last_epoch = len(self.curves.scores) - 1
        self.step = max(self.step, last_epoch * self.compiled.training_count)

        if early_stop:
            self._stop(self.updates, "stopped_early")
        elif finite_count < len(ends):
            self._stop_before_overflow(ends[finite_count].updates)
        elif self._has_converged(ends[-1]):
            self._stop(self.updates, "converged")

    @property
    def updates(self) -> int:
        """How many batches it has learned."""
        return self.compiled.updates_at(self.step)

    @property
    def epochs(self) -> int:
        """How many whole epochs it has done."""
        return self.step // self.compiled.training_count

    @property
    def training(self) -> Training:
        """The settings after the last change, with which it goes on."""
        return self.changes[-1].training if self.changes else self.compiled.project.training

    @property
    def best_epoch(self) -> int | None:
        """The first epoch with the lowest validation loss, or None with no validation rows."""
        if not self.compiled.examples.counts[VALIDATION]:
            return None
        return int(self.curves.scores[:, VALIDATION, LOSS].argmin())

    @property
    def result_step(self) -> int:
        """The step whose weights are the outcome: the last, or the best after early stopping."""
        if self.verdict == "stopped_early":
            return (self.best_epoch or 0) * self.compiled.training_count
        return self.step

    def settings_at(self, step: int) -> MidRunChange:
        """Return the settings with which the batch after this step is learned."""
        updates = self.compiled.updates_at(step)
        for change in reversed(self.changes):
            if change.updates_done <= updates:
                return change
        return self.compiled.first_change

    def weights(self, step: int) -> Array:
        """Return the flat weights and biases as they were after this many examples."""
        return self.viewing_replayer.weights(self.compiled.updates_at(step), self.checkpoints)

    def fork(self, step: int, change: MidRunChange | None = None) -> "Run":
        """Return a run with this one's past up to a step, which goes on from there with a change.

        Raises InputError if the change sets weights that make the loss overflow.
        """
        updates = self.compiled.updates_at(step)
        changes = tuple(earlier for earlier in self.changes if earlier.updates_done <= updates)
        if change:
            changes = _with_change(changes, replace(change, updates_done=updates))

        epochs = step // self.compiled.training_count
        curves = Curves(self.curves.scores[: epochs + 1].copy())
        self.viewing_replayer.seek(updates, self.checkpoints)
        checkpoints = self.checkpoints.until(updates)
        checkpoints.keep_recent(self.viewing_replayer.trainer)

        run = Run(self.compiled, changes, RunHistory(step, curves, checkpoints))
        run.probabilities.by_epoch = {
            epoch: row for epoch, row in self.probabilities.by_epoch.items() if epoch <= epochs
        }
        if change and change.weights and not run._has_finite_loss(run.weights(step)):
            raise _overflow_error()
        return run

    def approach(self, step: int, most_updates: int) -> bool:
        """Do a limited amount of work towards showing a step, and return whether it is reached.

        A step ahead needs training. A step behind needs a checkpoint shortly before it.
        """
        compiled = self.compiled
        if step > self.step:
            self.advance(min(step, compiled.step_at(self.updates + most_updates)))
            return self.step >= step or self.verdict is not None
        with self._lock:
            goal = compiled.updates_at(max(step - _RECENT_EXAMPLES, 0))
            trainer = self._training_replayer.trainer
            nearest = self.checkpoints.before(goal).updates
            start = trainer.updates if nearest <= trainer.updates <= goal else nearest
            self._training_replayer.seek(min(goal, start + most_updates), self.checkpoints)
            is_reached = trainer.updates == goal
            if is_reached and goal > nearest:
                self.checkpoints.keep_recent(trainer)
            return is_reached

    def pin_checkpoints_for(self, step: int) -> None:
        """Hold on to the checkpoints that show this step, and the examples just before it."""
        first_recent = max(step - _RECENT_EXAMPLES, 0)
        self.checkpoints.pin(self.compiled.updates_at(first_recent), self.compiled.updates_at(step))

    def seconds_to(self, step: int) -> float:
        """Estimate the wait before a step can be shown, whether it lies ahead or behind."""
        updates = self.compiled.updates_at(step)
        if step > self.step:
            epochs = step // self.compiled.training_count - self.epochs
            scoring = epochs * self._scorer.seconds
            return (updates - self.updates) * self.seconds_per_update + scoring
        return (updates - self.checkpoints.before(updates).updates) * self.seconds_per_update

    @cached_property
    def seconds_per_update(self) -> float:
        """An estimate of the time that learning one batch takes."""
        compiled = self.compiled
        return time_estimates.update_seconds(
            compiled.architecture, compiled.project.training, compiled.batch
        )

    @cached_property
    def viewing_replayer(self) -> Replayer:
        """The replayer of the thread that shows the run."""
        return Replayer(self.compiled, self.changes)

    @cached_property
    def _training_replayer(self) -> Replayer:
        """The replayer of the thread that trains the run."""
        return Replayer(self.compiled, self.changes)

    @cached_property
    def _scorer(self) -> CurveScorer:
        return CurveScorer(self.compiled)

    def free_buffers(self) -> None:
        """Free the arrays that it works in. They are made again if it is used."""
        for cached_name in ("viewing_replayer", "_training_replayer", "_scorer"):
            vars(self).pop(cached_name, None)

    def _history_at_start(self) -> RunHistory:
        self.viewing_replayer.apply_change()
        trainer = self.viewing_replayer.trainer
        scores, is_finite, probabilities = self._scorer.score([trainer.effective_weights])
        if not is_finite[0]:
            raise _overflow_error()
        if probabilities is not None:
            self.probabilities.extend(0, probabilities)
        gap = max(round(_CHECKPOINT_GAP_SECONDS / self.seconds_per_update), 1)
        return RunHistory(0, Curves(scores), Checkpoints([trainer.save()], gap))

    def _has_converged(self, end: _EpochEnd) -> bool:
        """Return whether a perceptron made no mistake in an epoch that the user left alone."""
        if end.mistakes or self.training.rule != "perceptron":
            return False
        start = end.updates - self.compiled.updates_per_epoch
        return not any(start < change.updates_done < end.updates for change in self.changes)

    def _epochs_until_early_stop(self, validation_losses: Array) -> int | None:
        """Return after how many of these new epochs early stopping ends the run, if it does."""
        patience = self.training.patience
        if not patience or not self.compiled.examples.counts[VALIDATION]:
            return None
        early_stopping = EarlyStopping(patience, self.curves.scores[:, VALIDATION, LOSS])
        for count, loss in enumerate(validation_losses.tolist(), start=1):
            early_stopping.add_epoch(loss)
            if early_stopping.should_stop:
                return count
        return None

    def _has_finite_loss(self, weights: Array) -> bool:
        return bool(self._scorer.score([weights]).is_finite[0])

    def _has_overflowed(self) -> bool:
        """Check the newest weights. For a large network, there is no time to check the loss too."""
        weights = self._training_replayer.trainer.effective_weights
        if self._scorer.seconds < _QUICK_SCORING_SECONDS:
            return not self._has_finite_loss(weights)
        return not np.isfinite(floats(weights)).all()

    def _stop_before_overflow(self, overflowed: int) -> None:
        """Stop at the last update with a finite loss, given a later one at which it is not."""
        last_scored = (len(self.curves.scores) - 1) * self.compiled.updates_per_epoch

        def overflows(updates: int) -> bool:
            return not self._has_finite_loss(
                self._training_replayer.weights(updates, self.checkpoints)
            )

        finite_count = bisect_left(range(last_scored + 1, overflowed), True, key=overflows)
        self._stop(last_scored + finite_count, "diverged")

    def _stop(self, updates: int, verdict: Verdict) -> None:
        self.step = self.compiled.step_at(updates)
        self.checkpoints = self.checkpoints.until(updates)
        self.verdict = verdict


def _with_change(changes: tuple[MidRunChange, ...], new: MidRunChange) -> tuple[MidRunChange, ...]:
    """Append a change. It replaces one made at the same update, but keeps that one's weights."""
    weights: dict[int, float] = {}
    if changes and changes[-1].updates_done == new.updates_done:
        weights.update(changes[-1].weights)
        changes = changes[:-1]
    weights.update(new.weights)
    return (*changes, replace(new, weights=tuple(weights.items())))


def _overflow_error() -> InputError:
    return InputError(tr("These numbers are too large: the loss cannot be computed."))
