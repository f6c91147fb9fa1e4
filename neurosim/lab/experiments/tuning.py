"""Tuning by k-fold cross-validation. Each fold is scaled and filled from its own training rows."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Numbers, Rows
from neurosim.data.split import VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.experiments import stacks
from neurosim.lab.experiments.background_job import BackgroundJob
from neurosim.lab.experiments.folds import assign_folds
from neurosim.lab.experiments.trials import Candidate, Trials, candidates
from neurosim.lab.runs.scoring import SetScores, score_set
from neurosim.language import InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project

MOST_CANDIDATES = 1000
_MOST_THREADS = 4
# A loss above this, and this many times the loss at the start, counts as diverged.
_EXPLODED = 1000


class CandidateResult(NamedTuple):
    """A candidate's mean scores over the folds, with their standard deviations."""

    candidate: Candidate
    folds: Sequence[SetScores]
    loss: float
    spread: float
    accuracy: float | None
    accuracy_spread: float | None
    rmse: float | None

    @property
    def diverged(self) -> bool:
        return not np.isfinite(self.loss)


class Tuning(BackgroundJob):
    """Trains each candidate once for each fold, and scores it on the fold that was held out.

    Those trainings are numbered candidate by candidate: `candidate * folds + fold`. With `sample`,
    only so many of the candidates are tried, at random.
    """

    def __init__(self, project: Project, trials: Trials, folds: int = 5, sample: int = 0) -> None:
        super().__init__(project, trials)
        if "patience" in trials:
            raise InputError(
                tr("Early stopping would peek at the fold that is held out. Try epochs instead.")
            )
        if sample < 0:
            raise InputError(tr("A random sample needs at least one combination."))
        base = CompiledProject(project)
        self.folds = folds
        self._sample = sample
        self._assigned = assign_folds(base, folds)
        # The table's rows that take part, and the fold in which each is held out.
        self.rows, self.fold_of = self._assigned
        # Weights that are written in the project may have been learned from any row.
        fresh = edits.new_start(project, project.training.seed)
        fresh = edits.setting(fresh, "training", patience=None)
        self.candidates = candidates(fresh, trials, MOST_CANDIDATES, sample)
        projects = [candidate.project for candidate in self.candidates]
        if any(len(other.data.rows) != len(project.data.rows) for other in projects):
            raise InputError(
                tr("These settings cut the text into different rows. Race them instead.")
            )
        training_rows = len(self.rows) - len(self.rows) // folds
        stacks.check_time(base, projects, rows=training_rows, times=folds)
        # Different rules and output activations have different losses, which cannot be compared.
        losses = {(other.training.rule, other.network.layers[-1].activation) for other in projects}
        has_classes = any(head.is_class for head in base.architecture.heads)
        self._ranks_by_accuracy = len(losses) > 1 and has_classes
        self._scores_by_training: dict[int, SetScores] = {}
        self._results_by_candidate: dict[int, CandidateResult] = {}
        self._lock = threading.Lock()

    def run(self) -> None:
        compiled_projects = self._compile_trainings()
        groups = [] if self.cancelled else stacks.group_into_stacks(compiled_projects)
        members = [[compiled_projects[number] for number in group] for group in groups]
        self._begin_progress(total_work=sum(map(_training_seconds, members)))
        threads = 1
        if any(map(stacks.is_heavy, members)):
            threads = min(os.cpu_count() or 1, _MOST_THREADS)
        with ThreadPoolExecutor(threads) as pool:
            try:
                list(pool.map(self._train_stack, groups, members))
            except BaseException:
                self.cancel()
                raise

    @property
    def results(self) -> list[CandidateResult]:
        """The results of the candidates that have all of their folds, best first."""

        def rank(result: CandidateResult) -> tuple[bool, float, float]:
            if result.diverged:
                return True, 0, 0
            accuracy = (result.accuracy or 0) if self._ranks_by_accuracy else 0
            return False, -accuracy, result.loss

        with self._lock:
            by_candidate = self._results_by_candidate
            return sorted((by_candidate[index] for index in sorted(by_candidate)), key=rank)

    @property
    def best(self) -> CandidateResult | None:
        """The best result so far, or None if all have diverged."""
        return next((result for result in self.results if not result.diverged), None)

    @property
    def counts(self) -> dict[str, int]:
        return {"folds": self.folds, "sample": self._sample}

    def findings(self) -> list[Array]:
        """Return a row for each training that has been scored: its number, and its scores."""
        with self._lock:
            if not self._results_by_candidate:
                return []
            rows = [
                (number, *scores) for number, scores in sorted(self._scores_by_training.items())
            ]
            return [np.array(rows, float)]

    def load_findings(self, findings: Sequence[Array]) -> None:
        for number, loss, accuracy, rmse in findings[0].tolist():
            self._add_scores(int(number), SetScores(loss, _unless_nan(accuracy), _unless_nan(rmse)))

    def _compile_trainings(self) -> list[CompiledProject]:
        """Return a compiled project for each training, in order; or fewer, if it is cancelled."""
        projects = [candidate.project for candidate in self.candidates]
        # Candidates that have the same table also share the part of it that is used.
        used_rows: dict[Rows, Rows] = {}
        for project in projects:
            all_rows = project.data.rows
            if all_rows not in used_rows:
                used_rows[all_rows] = Rows(all_rows.values[self.rows], all_rows.words)
        sets_by_fold = [
            Numbers(self._assigned.sets_holding_out(fold)) for fold in range(self.folds)
        ]

        def project_of(number: int) -> Project:
            candidate, fold = divmod(number, self.folds)
            project = projects[candidate]
            data = project.data.with_cells(used_rows[project.data.rows])
            # A fold may lack a category, and so an input.
            return edits.set_rows(project, replace(data, sets=sets_by_fold[fold]))

        def data_key(number: int) -> tuple[int, str]:
            candidate, fold = divmod(number, self.folds)
            return fold, repr(projects[candidate].data.augmentation)

        # Those with the same data are compiled one after another, and so share one encoding of it.
        numbers = sorted(range(len(projects) * self.folds), key=data_key)
        compiled_projects = stacks.compile_all(map(project_of, numbers), self.project.threshold)
        by_number = {}
        for number, compiled in zip(numbers, compiled_projects, strict=True):
            if self.cancelled:
                break
            by_number[number] = compiled
        return [by_number[number] for number in sorted(by_number)]

    def _train_stack(self, numbers: list[int], compiled_projects: list[CompiledProject]) -> None:
        """Train one stack, and score each of its networks when that has had its epochs."""
        if self.cancelled:
            return
        stack = stacks.Stack(compiled_projects)
        for epochs in sorted({compiled.project.training.epochs for compiled in compiled_projects}):
            for seconds in stack.train(epochs):
                self._add_progress(seconds)
                if self.cancelled:
                    return
            networks = zip(numbers, compiled_projects, stack.weights, strict=True)
            for number, compiled, weights in networks:
                if compiled.project.training.epochs == epochs:
                    self._add_scores(number, _validation_scores(compiled, weights))

    def _add_scores(self, number: int, scores: SetScores) -> None:
        """Note one training's scores. A candidate's last fold completes its result."""
        candidate = number // self.folds
        with self._lock:
            self._scores_by_training[number] = scores
            numbers = range(candidate * self.folds, (candidate + 1) * self.folds)
            if all(other in self._scores_by_training for other in numbers):
                folds = [self._scores_by_training[other] for other in numbers]
                self._results_by_candidate[candidate] = _result_of(
                    self.candidates[candidate], folds
                )


def _validation_scores(compiled: CompiledProject, weights: Array) -> SetScores:
    """Return the scores on the fold that was held out. The loss is NaN if training diverged."""
    scores = score_set(compiled, weights, VALIDATION)
    assert scores
    if not np.isfinite(floats(weights)).all() or _has_exploded(compiled, scores.loss):
        return scores._replace(loss=np.nan)
    return scores


def _has_exploded(compiled: CompiledProject, loss: float) -> bool:
    """Return whether a loss was on its way to overflowing, and only ran out of epochs first."""
    if not loss > _EXPLODED:
        return False
    at_start = score_set(compiled, compiled.start, VALIDATION)
    return at_start is not None and loss > _EXPLODED * at_start.loss


def _training_seconds(compiled_projects: Sequence[CompiledProject]) -> float:
    """Estimate the time that training these projects as one stack takes."""
    epochs = max(compiled.project.training.epochs for compiled in compiled_projects)
    return (
        epochs
        * compiled_projects[0].updates_per_epoch
        * stacks.seconds_per_update(compiled_projects)
    )


def _result_of(candidate: Candidate, folds: list[SetScores]) -> CandidateResult:
    """Average a candidate's folds. If any diverged, so has the result."""
    # NumPy stores None as NaN.
    scores = np.array(folds, float)
    with np.errstate(all="ignore"):
        loss, accuracy, rmse = scores.mean(axis=0).tolist()
        loss_spread, accuracy_spread, _ = scores.std(axis=0).tolist()
    if not np.isfinite([loss, loss_spread]).all():
        loss = loss_spread = accuracy = accuracy_spread = rmse = np.nan
    return CandidateResult(
        candidate=candidate,
        folds=folds,
        loss=loss,
        spread=loss_spread,
        accuracy=_unless_nan(accuracy),
        accuracy_spread=_unless_nan(accuracy_spread),
        rmse=_unless_nan(rmse),
    )


def _unless_nan(score: float) -> float | None:
    return None if np.isnan(score) else score
