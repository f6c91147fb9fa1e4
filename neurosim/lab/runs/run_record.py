"""A read-only record of a run, as far as it had been trained when the record was taken.

A `Run` is changed by the training thread. Code that only shows a run gets a `RunRecord` instead,
which cannot train it, and whose progress and curves stay as they were.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Training
from neurosim.engine.trainer import TrainerState
from neurosim.lab.runs import run_scores
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import Scores, ScoreSource
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange, Verdict

# Gives some epochs of a run, and the accuracy at each for a threshold, as [epoch, set].
AccuracySource = Callable[[Run, float], tuple[Array, Array]]


class RunId:
    """Tells one run from another without giving access to it. It lasts as long as its run."""


_IDS: WeakKeyDictionary[Run, RunId] = WeakKeyDictionary()


def id_of(run: Run) -> RunId:
    """Return the id that every record of this run has."""
    return _IDS.setdefault(run, RunId())


@dataclass(frozen=True)
class RunRecord:
    """The progress, curves and past weights of a run.

    Two records are equal if they are of the same run, and it did not change between them.
    """

    _run: Run
    # The name that the user gave it, if any.
    name: str
    # How many examples it has seen.
    step: int
    # Why it stopped by itself, if it did.
    verdict: Verdict | None
    # The scores at the start and after each epoch, as [epoch, set, score].
    curves: Array = field(compare=False)
    _score_source: ScoreSource = field(compare=False)
    _accuracy_source: AccuracySource = field(compare=False)
    # The step at which a lesson's question waits. See `hiding_from`.
    _hidden_step: int | None = None

    @staticmethod
    def of(
        run: Run,
        score_source: ScoreSource = run_scores.scores_at,
        accuracy_source: AccuracySource = run_scores.accuracy_curve,
    ) -> "RunRecord":
        """Take a record of a run, which another thread may be training."""
        # Training publishes the curves, then the step, then the verdict. Reading them in the
        # opposite order means that the curves always reach as far as the step.
        verdict = run.verdict
        step = run.step
        curves = run.curves.scores.view()
        curves.flags.writeable = False
        return RunRecord(run, run.name, step, verdict, curves, score_source, accuracy_source)

    def hiding_from(self, step: int) -> "RunRecord":
        """Return a record with NaN for the scores from this step on, and the weights after it."""
        curves = self.curves.copy()
        curves[step // self.compiled.training_count :] = np.nan
        return replace(self, curves=curves, _hidden_step=step)

    @property
    def is_up_to_date(self) -> bool:
        """Whether the run still has this name, and has not been trained any further."""
        run = self._run
        return (run.name, run.step, run.verdict) == (self.name, self.step, self.verdict)

    @property
    def id(self) -> RunId:
        return id_of(self._run)

    @property
    def compiled(self) -> CompiledProject:
        """The project as the run began, deciding at the usual threshold."""
        return self._run.compiled

    @property
    def epochs(self) -> int:
        """The number of whole epochs that are done."""
        return self.step // self.compiled.training_count

    @property
    def best_epoch(self) -> int | None:
        """The first epoch with the lowest validation loss, or None if that is not known."""
        if self._hidden_step is not None or not self.compiled.examples.counts[VALIDATION]:
            return None
        return int(self.curves[:, VALIDATION, LOSS].argmin())

    @property
    def result_step(self) -> int:
        """The step whose weights are the outcome: the last, or the best after early stopping."""
        return self._run.result_step if self.verdict else self.step

    @property
    def changes(self) -> tuple[MidRunChange, ...]:
        """The changes of settings and weights that were made during training, in order."""
        return self._run.changes

    @property
    def training(self) -> Training:
        """The settings after the last change."""
        return self._run.training

    @property
    def seconds_per_update(self) -> float:
        """An estimate of the time that learning one batch takes."""
        return self._run.seconds_per_update

    def settings_at(self, step: int) -> MidRunChange:
        """Return the settings with which the batch after this step is learned."""
        return self._run.settings_at(step)

    def example_order(self, epoch: int) -> Array:
        """Return the places of the training examples, in the order in which an epoch takes them."""
        return self._run.viewing_replayer.trainer.loader.order(epoch)

    def weights(self, step: int) -> Array:
        """Return the flat weights and biases once this many examples have been seen."""
        if self._hidden_step is not None and step > self._hidden_step:
            return np.full(self.compiled.architecture.parameter_count, np.nan)
        return self._run.weights(step)

    def checkpoints(self, updates: int) -> list[TrainerState]:
        """Return the trainer's saved states up to this many updates. They need no replay."""
        if self._hidden_step is not None:
            updates = min(updates, self.compiled.updates_at(self._hidden_step))
        return [state for state in self._run.checkpoints.states if state.updates <= updates]

    def scores_at(self, step: int, threshold: float) -> Scores:
        """Return the scores on all rows at a step. The window may give an estimate at first."""
        if self._hides_scores_at(step):
            return self._unknown_scores()
        return self._score_source(self._run, step, threshold)

    def estimated_scores_at(self, step: int, threshold: float) -> Scores:
        """Return the curves' point for the last whole epoch before a step, which takes no time."""
        if self._hides_scores_at(step):
            return self._unknown_scores()
        return run_scores.estimated_scores(self._run, step, threshold)

    def accuracy_curve(self, threshold: float) -> tuple[Array, Array]:
        """Return some epochs, and the accuracy at each of them as [epoch, set]."""
        epochs, accuracies = self._accuracy_source(self._run, threshold)
        if self._hidden_step is not None:
            is_past = epochs < self._hidden_step // self.compiled.training_count
            accuracies = np.where(is_past[:, None], accuracies, np.nan)
        return epochs, accuracies

    def _hides_scores_at(self, step: int) -> bool:
        if self._hidden_step is None:
            return False
        return self.compiled.updates_at(step) >= self.compiled.updates_at(self._hidden_step)

    def _unknown_scores(self) -> Scores:
        values = np.full(self.curves.shape[1:], np.nan)
        return Scores(values, rmse=np.full(len(values), np.nan))
