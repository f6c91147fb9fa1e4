"""Tuning by k-fold cross-validation. Each fold is scaled and filled from its own training rows."""

import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.columns import class_name
from neurosim.data.rows import Numbers, Rows
from neurosim.data.split import TEST, VALIDATION, shared_out, spread_out
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.seeded_random import RandomStream
from neurosim.lab.experiments import stacks
from neurosim.lab.experiments.background_job import BackgroundJob
from neurosim.lab.experiments.trials import Candidate, Trials, candidates
from neurosim.lab.runs.scoring import SetScores, report
from neurosim.language import InputError, show_count, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project

MOST_CANDIDATES, MOST_FOLDS = 1000, 20
# Every fold holds its own encoding of the table.
_MOST_CELLS = 250_000_000
_MOST_THREADS = 4
_EXPLODED = 1000


class Result(NamedTuple):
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
    """Making one only checks the request; `run` or `start` does the work."""

    def __init__(self, project: Project, trials: Trials, folds: int = 5, sample: int = 0) -> None:
        super().__init__(project, trials)
        if "patience" in trials:
            raise InputError(
                tr("Early stopping would peek at the fold that is held out. Try epochs instead.")
            )
        if sample < 0:
            raise InputError(tr("A random sample needs at least one combination."))
        base = CompiledProject(project)
        self.folds, self._sample = folds, sample
        # The table's rows that take part, and the fold in which each is held out.
        self.rows, self.fold_of = deal_folds(base, folds)
        # Weights that are written in the project may have been learned from any row.
        fresh = edits.new_start(project, project.training.seed)
        fresh = edits.setting(fresh, "training", patience=None)
        self.candidates = candidates(fresh, trials, MOST_CANDIDATES, sample)
        if any(len(c.project.data.rows) != len(project.data.rows) for c in self.candidates):
            raise InputError(
                tr("These settings cut the text into different rows. Race them instead.")
            )
        learned = len(self.rows) - len(self.rows) // folds
        stacks.check_time(base, (c.project for c in self.candidates), learned, folds)
        rules = {(p.training.rule, p.network.layers[-1].activation) for _, p in self.candidates}
        # Different rules and outputs measure different losses.
        self.by_accuracy = len(rules) > 1 and any(head.levels for head in base.architecture.heads)
        self._reports: dict[int, SetScores] = {}
        self._results: dict[int, Result] = {}
        self._lock = threading.Lock()

    @property
    def results(self) -> list[Result]:
        """Those that have all of their folds, best first."""

        def rank(result: Result) -> tuple[bool, float, float]:
            if result.diverged:
                return True, 0, 0
            return False, -(result.accuracy or 0) * self.by_accuracy, result.loss

        with self._lock:
            return sorted((self._results[place] for place in sorted(self._results)), key=rank)

    @property
    def best(self) -> Result | None:
        return next((result for result in self.results if not result.diverged), None)

    @property
    def counts(self) -> dict[str, int]:
        return {"folds": self.folds, "sample": self._sample}

    def findings(self) -> list[Array]:
        """A row for each fold that has been scored: its place, and its scores."""
        with self._lock:
            rows = [(place, *self._reports[place]) for place in sorted(self._reports)]
            return [np.array(rows, float)] if self._results else []

    def take(self, findings: Sequence[Array]) -> None:
        for place, loss, *others in findings[0].tolist():
            accuracy, rmse = (None if np.isnan(score) else score for score in others)
            self._enter(int(place), SetScores(loss, accuracy, rmse))

    def run(self) -> None:
        compiled_projects = self._problems()
        groups = [] if self.cancelled else stacks.grouped(compiled_projects)
        members = [[compiled_projects[place] for place in group] for group in groups]
        self.expect(sum(map(_seconds, members)))
        heavy = any(map(stacks.is_heavy, members))
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS) if heavy else 1) as pool:
            try:
                list(pool.map(self._train, groups, members))
            except BaseException:
                self.cancel()
                raise

    def _problems(self) -> list[CompiledProject]:
        """Candidate by candidate, and fold by fold."""
        rows: dict[Rows, Rows] = {}
        for _, project in self.candidates:
            if (whole := project.data.rows) not in rows:
                rows[whole] = Rows(whole.values[self.rows], whole.words)

        def folded(project: Project, sets: Numbers) -> Project:
            data = replace(project.data.with_cells(rows[project.data.rows]), sets=sets)
            # A fold may lack a category, and so an input.
            return edits.set_rows(project, data)

        # What follows a stretch of a series must not be learned before that is predicted.
        is_later = TEST * self.project.data.is_in_order
        sets = [
            Numbers((self.fold_of == fold) * VALIDATION + (self.fold_of > fold) * is_later)
            for fold in range(self.folds)
        ]
        projects = [candidate.project for candidate in self.candidates]
        # Those with the same data follow each other, and so share one encoding of it.
        order = sorted(
            np.ndindex(len(projects), self.folds),
            key=lambda pair: (pair[1], repr(projects[pair[0]].data.augmentation)),
        )
        rounds = (folded(projects[i], sets[fold]) for i, fold in order)
        compiled_projects = stacks.problems_of(rounds, self.project.threshold)
        made = dict(
            zip(order, takewhile(lambda _: not self.cancelled, compiled_projects), strict=False)
        )
        return [made[pair] for pair in sorted(made)]

    def _train(self, places: list[int], compiled_projects: list[CompiledProject]) -> None:
        if self.cancelled:
            return
        stack = stacks.Stack(compiled_projects)
        for epochs in sorted({compiled.project.training.epochs for compiled in compiled_projects}):
            for seconds in stack.train(epochs):
                if not self.advanced(seconds):
                    return
            for place, compiled, weights in zip(
                places, compiled_projects, stack.weights, strict=True
            ):
                if compiled.project.training.epochs == epochs:
                    self._record(place, compiled, weights)

    def _record(self, place: int, compiled: CompiledProject, weights: Array) -> None:
        scores = report(compiled, weights, VALIDATION)
        assert scores
        if not np.isfinite(floats(weights)).all() or _has_exploded(compiled, scores.loss):
            scores = scores._replace(loss=np.nan)
        self._enter(place, scores)

    def _enter(self, place: int, scores: SetScores) -> None:
        index = place // self.folds
        with self._lock:
            self._reports[place] = scores
            own = range(index * self.folds, (index + 1) * self.folds)
            if all(each in self._reports for each in own):
                self._results[index] = _summed(
                    self.candidates[index], [self._reports[each] for each in own]
                )


def deal_folds(compiled: CompiledProject, folds: int) -> tuple[Array, Array]:
    """The training and validation rows, and each one's fold. Folds share every class evenly.

    Those of a series follow each other in time, after a first stretch, −1, that is only learned.
    """
    data, rows = compiled.project.data, np.flatnonzero(compiled.examples.sets < TEST)
    if not 2 <= folds <= MOST_FOLDS:
        raise InputError(tr("Cross-validation takes from 2 to {n} folds.", n=MOST_FOLDS))
    if data.is_in_order and len(rows) >= 2 * (folds + 1):
        return rows, np.arange(len(rows)) * (folds + 1) // len(rows) - 1
    if data.is_in_order:
        raise InputError(tr("This table is too short for {n} folds. Use fewer.", n=folds))
    firsts = data.originals()
    # Copies of a row are one example.
    different = rows[np.unique(firsts[rows], return_index=True)[1]]
    if len(different) < folds:
        raise InputError(
            tr(
                "{folds} folds need at least {folds} examples, and there are {n} outside the test "
                "set. Use fewer folds, or add examples.",
                folds=folds,
                n=len(different),
            )
        )
    for target in (target for target in compiled.targets if target.codes and not target.places):
        column = target.columns[0]
        codes, counts = np.unique(data.rows.values[different, column], return_counts=True)
        if (counts == 1).any():
            raise InputError(
                tr(
                    "The class “{name}” has only one example outside the test set, so it cannot be "
                    "both learned and checked. Add examples of it, or remove it.",
                    name=class_name(data, column, codes[counts.argmin()]),
                )
            )
    if folds * len(rows) * (compiled.encoder.first_word or 1) > _MOST_CELLS:
        message = tr("This table is too large for {n} folds. Use fewer.", n=show_count(folds))
        raise InputError(message)
    fold_of = np.zeros(len(data.rows), int)
    order = spread_out(data, rows, RandomStream.FOLDS)
    fold_of[order] = shared_out(order, firsts, lambda count: np.arange(count) % folds)
    return rows, fold_of[rows]


def _has_exploded(compiled: CompiledProject, loss: float) -> bool:
    """It is on its way to overflowing, and only ran out of epochs first."""
    start = loss > _EXPLODED and report(compiled, compiled.start, VALIDATION)
    return bool(start and loss > _EXPLODED * start.loss)


def _seconds(compiled_projects: Sequence[CompiledProject]) -> float:
    epochs = max(compiled.project.training.epochs for compiled in compiled_projects)
    return epochs * compiled_projects[0].per_epoch * stacks.seconds_per_update(compiled_projects)


def _summed(candidate: Candidate, folds: list[SetScores]) -> Result:
    scores = np.array(folds, float)
    with np.errstate(all="ignore"):
        numbers = np.array([scores.mean(axis=0), scores.std(axis=0)])
    if not np.isfinite(numbers[:, 0]).all():
        return Result(candidate, folds, np.nan, np.nan, None, None, None)
    means, spreads = ([None if np.isnan(x) else x for x in row] for row in numbers[:, 1:].tolist())
    loss, spread = numbers[:, 0].tolist()
    return Result(candidate, folds, loss, spread, means[0], spreads[0], means[1])
