"""A run: a start, a seed and a list of changes, with the history that lets it be replayed."""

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
from neurosim.lab.runs.history import LOSS, MISTAKES, Checkpoints, Curves, Probabilities
from neurosim.lab.runs.replay import Replayer
from neurosim.lab.runs.scoring import CurveScorer, Measurement, sample_sizes
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange, Verdict

# Replaying from one checkpoint to the next should take about this long.
_GAP_SECONDS = 0.008
# The newest rows of the step table, which are the ones on screen.
_RECENT_EXAMPLES = 24


class _End(NamedTuple):
    """An epoch's end that is waiting to be scored."""

    updates: int
    weights: Array
    mistakes: int


class Run:
    """`step` counts the examples seen. One thread may advance a run while others read it."""

    def __init__(
        self,
        compiled: CompiledProject,
        changes: tuple[MidRunChange, ...] = (),
        past: tuple[int, Curves, Checkpoints] | None = None,
    ) -> None:
        self.compiled = compiled
        self.changes = changes
        self.name = ""
        self.verdict: Verdict | None = None
        self._lock = threading.Lock()
        self.probabilities = Probabilities(sum(sample_sizes(compiled)))
        # By the number of updates: the latest measurements on all rows, one for each set.
        self.measurements: dict[int, list[Measurement]] = {}
        self.step, self.curves, self.checkpoints = past or self._begin()

    @property
    def updates(self) -> int:
        return self.compiled.updates_at(self.step)

    @property
    def epochs(self) -> int:
        return self.step // self.compiled.training_count

    @property
    def training(self) -> Training:
        """The settings that it goes on with."""
        return self.changes[-1].training if self.changes else self.compiled.project.training

    @property
    def best_epoch(self) -> int | None:
        """The first epoch with the lowest validation loss."""
        if not self.compiled.examples.counts[VALIDATION]:
            return None
        return int(self.curves.scores[:, VALIDATION, LOSS].argmin())

    @property
    def result_step(self) -> int:
        """The moment whose weights are the outcome: the last, or the best after early stopping."""
        if self.verdict == "stopped_early":
            return (self.best_epoch or 0) * self.compiled.training_count
        return self.step

    def in_force(self, step: int) -> MidRunChange:
        """The settings with which the batch after this step is learned."""
        compiled, updates = self.compiled, self.compiled.updates_at(step)
        earlier = (change for change in reversed(self.changes) if change.update <= updates)
        return next(earlier, None) or compiled.first_change

    def weights(self, step: int) -> Array:
        """The weights and biases once this many examples have been seen."""
        return self.reader.weights(self.compiled.updates_at(step), self.checkpoints)

    def keep_in_reach(self, step: int) -> None:
        """This step, and the rows that lead to it, are about to be shown."""
        steps = max(step - _RECENT_EXAMPLES, 0), step
        self.checkpoints.pin(*map(self.compiled.updates_at, steps))

    @cached_property
    def reader(self) -> Replayer:
        """Replays the past, for the thread that shows it."""
        return Replayer(self.compiled, self.changes)

    @cached_property
    def seconds_per_update(self) -> float:
        compiled = self.compiled
        return time_estimates.update_seconds(
            compiled.architecture, compiled.project.training, compiled.batch
        )

    def put_aside(self) -> None:
        """Let go of the arrays that it works in. They are made again if it is used."""
        for name in ("reader", "_writer", "_scorer"):
            vars(self).pop(name, None)

    def fork(self, step: int, change: MidRunChange | None = None) -> "Run":
        """A run with this one's past up to a step, which goes on from there with a change."""
        updates = self.compiled.updates_at(step)
        changes = [c for c in self.changes if c.update <= updates]
        if change:
            earlier = changes.pop().weights if changes and changes[-1].update == updates else ()
            weights = tuple((dict(earlier) | dict(change.weights)).items())
            changes.append(replace(change, update=updates, weights=weights))
        curves = Curves(self.curves.scores[: step // self.compiled.training_count + 1].copy())
        self.reader.seek(updates, self.checkpoints)
        checkpoints = self.checkpoints.until(updates)
        checkpoints.keep_recent(self.reader.trainer)
        run = Run(self.compiled, tuple(changes), (step, curves, checkpoints))
        run.probabilities.by_epoch = {
            epoch: row for epoch, row in self.probabilities.by_epoch.items() if epoch <= run.epochs
        }
        if change and change.weights and not run._is_finite(run.weights(step)):
            raise InputError(_too_large())
        return run

    def advance(self, step: int) -> None:
        """Train until this many examples have been seen, or until there is a verdict."""
        with self._lock:
            compiled, player = self.compiled, self._writer
            step = min(step, MOST_EPOCHS * compiled.training_count)
            if self.verdict or step <= self.step:
                return
            goal, per_epoch = compiled.updates_at(step), compiled.per_epoch
            recent = goal - math.ceil(_RECENT_EXAMPLES / compiled.batch)
            trainer, checkpoints = player.trainer, self.checkpoints
            player.seek(self.updates, checkpoints)
            if recent <= trainer.updates < goal:
                checkpoints.keep_recent(trainer)
            ends: list[_End] = []
            due, at_once = checkpoints.due, self._scorer.epochs_at_once
            while (updates := trainer.updates) < goal and not self.verdict:
                epoch_end = (updates // per_epoch + 1) * per_epoch
                updates = min([k for k in (goal, epoch_end, due, recent) if k > updates])
                player.advance(updates)
                if updates >= due:
                    checkpoints.add(trainer.save())
                    due = checkpoints.due
                if updates in (recent, goal):
                    checkpoints.keep_recent(trainer)
                if updates == epoch_end:
                    ends.append(
                        end := _End(
                            updates, trainer.effective_weights.copy(), int(trainer.mistakes)
                        )
                    )
                    if len(ends) == at_once or self._is_clean(end):
                        self._record(ends)
                        ends = []
            if ends:
                self._record(ends)
            if (
                not self.verdict
                and goal % per_epoch
                and not self._is_sound(trainer.effective_weights)
            ):
                self._stop_before_overflow(goal)
            if not self.verdict:
                self.step = step

    def seconds_to(self, step: int) -> float:
        """A guess at the wait before a step can be shown, whether it lies ahead or behind."""
        updates = self.compiled.updates_at(step)
        if step > self.step:
            epochs = step // self.compiled.training_count - self.epochs
            scoring = epochs * self._scorer.seconds
            return (updates - self.updates) * self.seconds_per_update + scoring
        return (updates - self.checkpoints.before(updates).updates) * self.seconds_per_update

    def approach(self, step: int, most: int) -> bool:
        """Work towards a step, ahead or behind, by at most some updates. Says if it is there."""
        compiled = self.compiled
        if step > self.step:
            self.advance(min(step, compiled.step_at(self.updates + most)))
            return self.step >= step or self.verdict is not None
        with self._lock:
            goal = compiled.updates_at(max(step - _RECENT_EXAMPLES, 0))
            trainer, nearest = self._writer.trainer, self.checkpoints.before(goal).updates
            start = trainer.updates if nearest <= trainer.updates <= goal else nearest
            self._writer.seek(min(goal, start + most), self.checkpoints)
            if trainer.updates == goal > nearest:
                self.checkpoints.keep_recent(trainer)
            return trainer.updates == goal

    @cached_property
    def _writer(self) -> Replayer:
        return Replayer(self.compiled, self.changes)

    @cached_property
    def _scorer(self) -> CurveScorer:
        return CurveScorer(self.compiled)

    def _begin(self) -> tuple[int, Curves, Checkpoints]:
        self.reader.take_changes()
        trainer = self.reader.trainer
        scores, finite, probabilities = self._scorer.score([trainer.effective_weights])
        if not finite[0]:
            raise InputError(_too_large())
        if probabilities is not None:
            self.probabilities.extend(0, probabilities)
        gap = max(round(_GAP_SECONDS / self.seconds_per_update), 1)
        return 0, Curves(scores), Checkpoints([trainer.save()], gap)

    def _is_clean(self, end: _End) -> bool:
        """A perceptron went through a whole epoch, untouched, with no mistake."""
        if end.mistakes or self.training.rule != "perceptron":
            return False
        start = end.updates - self.compiled.per_epoch
        return not any(start < change.update < end.updates for change in self.changes)

    def _is_finite(self, weights: Array) -> bool:
        return bool(self._scorer.score([weights]).is_finite[0])

    def _is_sound(self, weights: Array) -> bool:
        """In the middle of a large network's epoch, there is time to look at the weights only."""
        if self._scorer.seconds < 2e-4:
            return self._is_finite(weights)
        return bool(np.isfinite(floats(weights)).all())

    def _record(self, ends: list[_End]) -> None:
        """Put these epochs on the curves, as far as the first that ends the run."""
        scores, finite, probabilities = self._scorer.score([end.weights for end in ends])
        if self.compiled.has_step_rule:
            scores[:, TRAINING, MISTAKES] = [end.mistakes for end in ends]
        good = len(ends) if finite.all() else int(finite.argmin())
        patient = self._epochs_of_patience(scores[:good, VALIDATION, LOSS])
        if probabilities is not None and good:
            self.probabilities.extend(len(self.curves.scores), probabilities[: patient or good])
        self.curves.extend(scores[: patient or good])
        self.step = max(self.step, (len(self.curves.scores) - 1) * self.compiled.training_count)
        if patient:
            self._stop(self.updates, "stopped_early")
        elif good < len(ends):
            self._stop_before_overflow(ends[good].updates)
        elif self._is_clean(ends[-1]):
            self._stop(self.updates, "converged")

    def _epochs_of_patience(self, losses: Array) -> int | None:
        """After how many of these new epochs the wait for a better validation loss runs out."""
        patience = self.training.patience
        if not patience or (best := self.best_epoch) is None:
            return None
        past = self.curves.scores[:, VALIDATION, LOSS]
        lowest = past[best]
        for count, loss in enumerate(losses.tolist(), 1):
            epoch = len(past) - 1 + count
            if loss < lowest:
                best, lowest = epoch, loss
            elif epoch - best >= patience:
                return count
        return None

    def _stop_before_overflow(self, overflowed: int) -> None:
        """Find the last update after which the loss is finite."""
        first = (len(self.curves.scores) - 1) * self.compiled.per_epoch

        def overflows(updates: int) -> bool:
            return not self._is_finite(self._writer.weights(updates, self.checkpoints))

        later = range(first + 1, overflowed)
        self._stop(first + bisect_left(later, True, key=overflows), "diverged")

    def _stop(self, updates: int, verdict: Verdict) -> None:
        self.step = self.compiled.step_at(updates)
        self.checkpoints = self.checkpoints.until(updates)
        self.verdict = verdict


def _too_large() -> str:
    return tr("These numbers are too large: the loss cannot be computed.")
