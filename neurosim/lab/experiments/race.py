"""A race: a few settings train together, from the same start and order, over one or more seeds.

Each candidate setting has a *lane*, and a lane has a *runner* for each seed.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.experiments import stacks
from neurosim.lab.experiments.background_job import BackgroundJob
from neurosim.lab.experiments.trials import Trials, candidates
from neurosim.lab.runs.early_stopping import EarlyStopping
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.scoring import CurveScorer, Measurement, is_sampled
from neurosim.language import InputError, show_count, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project, Verdict

MOST_LANES = 8
MOST_SEEDS = 25
# Every network is in memory at once, with a point on its curves for each epoch.
_MOST_POINTS = 2_000_000
_MOST_WEIGHTS = 20_000_000
# A verdict is saved as its index here.
_VERDICTS: tuple[Verdict | None, ...] = (None, "diverged", "stopped_early")
# Of the curves' scores, a race keeps the first two.
_SCORES = (LOSS, ACCURACY)


class Runner:
    """The progress of one candidate from one seed."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.verdict: Verdict | None = None
        # The curves, as [epoch, set, score]. The first `points` epochs are known.
        self.scores = np.full((compiled.project.training.epochs + 1, 2, len(_SCORES)), np.nan)
        self.points = 0
        # The weights and their epoch: the latest, or the best after early stopping.
        self.epoch = 0
        self.weights = compiled.start
        # If the curves come from a sample: the final weights' scores on all rows, as [set, score].
        self.result = np.full((2, len(_SCORES)), np.nan)
        self._early_stopping: EarlyStopping | None = None
        self._best_weights = compiled.start

    @property
    def is_running(self) -> bool:
        return not self.verdict and self.points < len(self.scores)

    @property
    def is_estimate(self) -> bool:
        """Whether its outcome is known only from the curves' sample."""
        is_measured = not np.isnan(self.result[TRAINING, LOSS])
        return is_sampled(self.compiled) and not is_measured and self.verdict != "diverged"

    def outcome(self, set_index: int, score: int) -> float:
        """Return a score of its weights as they are now. One that diverged has the worst."""
        if self.verdict == "diverged":
            return np.inf if score == LOSS else 0
        if np.isnan(self.result[TRAINING, LOSS]):
            return float(self.scores[self.epoch, set_index, score])
        return float(self.result[set_index, score])

    def record_epoch(self, scores: Array, is_finite: bool, weights: Array) -> None:
        """Take the scores [set, score] and the weights of the next epoch, which may end it."""
        if not is_finite:
            self.verdict = "diverged"
            return
        epoch = self.points
        self.scores[epoch] = scores[:, : len(_SCORES)]
        self.epoch = epoch
        self.weights = weights
        self.points = epoch + 1
        if epoch == 0:
            # Unlike the project's start, these have 0 for any connection that is cut.
            self._best_weights = weights
            patience = self.compiled.project.training.patience
            if patience and self.compiled.examples.counts[VALIDATION]:
                self._early_stopping = EarlyStopping(patience, self.scores[:1, VALIDATION, LOSS])
        elif self._early_stopping:
            self._early_stopping.add_epoch(scores[VALIDATION, LOSS])
            if self._early_stopping.best_epoch == epoch:
                self._best_weights = weights
            if self._early_stopping.should_stop:
                self.verdict = "stopped_early"
                self.epoch = self._early_stopping.best_epoch
                self.weights = self._best_weights


class _RunnerStack(NamedTuple):
    """Runners that are trained and scored in the same calls."""

    runners: list[Runner]
    stack: stacks.Stack
    scorer: CurveScorer

    @property
    def is_running(self) -> bool:
        return any(runner.is_running for runner in self.runners)

    def record_epoch(self) -> None:
        weights = list(self.stack.weights.copy())
        points = self.scorer.score(weights)
        for index, runner in enumerate(self.runners):
            if runner.is_running:
                runner.record_epoch(points.scores[index], points.is_finite[index], weights[index])


class Race(BackgroundJob):
    """Trains every runner one epoch at a time, so that their curves grow side by side.

    `least_seconds` slows a quick race down enough to be watched.
    """

    def __init__(
        self, project: Project, trials: Trials, seeds: int = 1, least_seconds: float = 0
    ) -> None:
        super().__init__(project, trials)
        if not 1 <= seeds <= MOST_SEEDS:
            raise InputError(tr("A race takes from 1 to {n} seeds.", n=MOST_SEEDS))
        self.seeds = seeds
        self._least_seconds = least_seconds
        start = project
        if seeds > 1 or "seed" in trials:
            # Weights that are written in the project would be the same for every seed.
            start = edits.new_start(project, project.training.seed)
        self.candidates = candidates(start, trials, MOST_LANES)
        self.epochs = max(candidate.project.training.epochs for candidate in self.candidates)
        self._check_size()
        # This is empty until the work begins.
        self.lanes: list[list[Runner]] = []

    def run(self) -> None:
        runners = self._new_runners()
        runner_stacks = _stacked(runners)
        self._put_in_lanes(runners)
        self._begin_progress(total_work=self.epochs + 1)
        for epoch in range(self.epochs + 1):
            runner_stacks = [group for group in runner_stacks if group.is_running]
            if not runner_stacks:
                break
            for group in runner_stacks:
                for _ in group.stack.train(epoch):
                    if self.cancelled:
                        return
                group.record_epoch()
            self._add_progress(1)
            if self.cancelled:
                return
            self._slow_down_to(self._least_seconds)
        for runner in runners:
            if runner.is_estimate and not self.cancelled:
                self._measure(runner)

    def curve(self, lane: int, set_index: int, score: int, most: int = 300) -> tuple[Array, Array]:
        """Return some epochs, and for each the lowest, median and highest score over the seeds."""
        runners = self.lanes[lane]
        running_points = [runner.points for runner in runners if runner.is_running]
        points = min(running_points) if running_points else max(runner.points for runner in runners)
        epochs = np.unique(np.linspace(0, points - 1, min(points, most)).round().astype(int))
        by_seed = []
        for runner in runners:
            # A seed that has stopped keeps its outcome, so that the median is always of them all.
            scores = runner.scores[epochs, set_index, score]
            outcome = runner.outcome(set_index, score)
            by_seed.append(np.where(epochs < runner.points, scores, outcome))
        return epochs, _lowest_median_highest(np.array(by_seed))

    def standing(self, lane: int, set_index: int, score: int) -> Array:
        """Return the lowest, the median and the highest score of a lane's runners now."""
        outcomes = [runner.outcome(set_index, score) for runner in self.lanes[lane]]
        return _lowest_median_highest(np.array(outcomes))

    @property
    def counts(self) -> dict[str, int]:
        return {"seeds": self.seeds}

    def findings(self) -> list[Array]:
        """Return where each runner stands, all their scores, and each lane's first weights."""
        runners = [runner for lane in self.lanes for runner in lane]
        if not runners:
            return []
        states = [
            (runner.points, runner.epoch, _VERDICTS.index(runner.verdict), *runner.result.flat)
            for runner in runners
        ]
        scores = np.concatenate([runner.scores[: runner.points] for runner in runners])
        weights = [floats(lane[0].weights).copy() for lane in self.lanes]
        return [np.array(states), scores, *weights]

    def load_findings(self, findings: Sequence[Array]) -> None:
        from neurosim.project.migrations.races_2 import with_result_columns

        states, scores, *weights_by_lane = findings
        states = with_result_columns(states)
        runners = self._new_runners()
        for runner, state in zip(runners, states.tolist(), strict=True):
            points, epoch, verdict = map(int, state[:3])
            runner.result = np.reshape(state[3:], runner.result.shape)
            runner.points = points
            runner.verdict = _VERDICTS[verdict]
            # Indexing raises IndexError for an epoch that the runner has not reached.
            runner.epoch = range(max(points, 1))[epoch]
            runner.scores[:points] = scores[:points].reshape(points, *runner.scores.shape[1:])
            scores = scores[points:]
        self._put_in_lanes(runners)
        for lane, weights in zip(self.lanes, weights_by_lane, strict=True):
            lane[0].weights = weights.reshape(lane[0].weights.shape)

    def _check_size(self) -> None:
        """Raise InputError if the race would take too much time or memory."""
        base = CompiledProject(self.project)
        projects = [candidate.project for candidate in self.candidates]
        stacks.check_time(base, projects, rows=base.training_count, times=self.seeds)
        runner_count = len(projects) * self.seeds
        if self.epochs * runner_count > _MOST_POINTS:
            most = show_count(_MOST_POINTS // runner_count)
            raise InputError(tr("This race can last at most {n} epochs.", n=most))
        weights_per_seed = sum(len(CompiledProject(project).start) for project in projects)
        if self.seeds * weights_per_seed > _MOST_WEIGHTS:
            raise InputError(tr("These networks are too large to race so many at once."))

    def _new_runners(self) -> list[Runner]:
        """Return a runner for each seed of the first candidate, then of the second, and so on."""
        projects = (
            edits.setting(project, "training", seed=project.training.seed + offset)
            for _, project in self.candidates
            for offset in range(self.seeds)
        )
        compiled_projects = stacks.compile_all(projects, self.project.threshold)
        return [Runner(compiled) for compiled in compiled_projects]

    def _put_in_lanes(self, runners: list[Runner]) -> None:
        starts = range(0, len(runners), self.seeds)
        self.lanes = [runners[first : first + self.seeds] for first in starts]

    def _measure(self, runner: Runner) -> None:
        """Score a runner's final weights on all rows, unless the race is cancelled meanwhile."""
        result = runner.result.copy()
        for set_index in (TRAINING, VALIDATION):
            if runner.compiled.examples.counts[set_index]:
                measurement = Measurement(runner.compiled, runner.weights, set_index)
                for _ in measurement.work():
                    if self.cancelled:
                        return
                result[set_index] = measurement.report.loss, measurement.report.accuracy
        runner.result = result


def _stacked(runners: list[Runner]) -> list[_RunnerStack]:
    all_projects = [runner.compiled for runner in runners]
    runner_stacks = []
    for indices in stacks.group_into_stacks(all_projects, same_data=True):
        members = [runners[index] for index in indices]
        stack = stacks.Stack([runner.compiled for runner in members])
        runner_stacks.append(_RunnerStack(members, stack, CurveScorer(members[0].compiled)))
    return runner_stacks


def _lowest_median_highest(by_seed: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.array([by_seed.min(axis=0), np.median(by_seed, axis=0), by_seed.max(axis=0)])
