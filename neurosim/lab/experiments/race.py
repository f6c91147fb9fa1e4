"""A race: a few settings train together, from the same start and order, over one or more seeds."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.lab.experiments import stacks
from neurosim.lab.experiments.background_job import BackgroundJob
from neurosim.lab.experiments.trials import SETTINGS, Trials, candidates
from neurosim.lab.runs.early_stopping import EarlyStopping
from neurosim.lab.runs.history import LOSS, MISTAKES
from neurosim.lab.runs.scoring import CurveScorer, Measurement, is_sampled
from neurosim.language import InputError, show_count, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.overrides import hidden_widths
from neurosim.project.presets.sequence_families import models_for
from neurosim.project.schema.document import Project, Verdict

MOST_LANES, MOST_SEEDS = 8, 25
# Every network is in memory at once, with a point on its curves for each epoch.
_MOST_POINTS, _MOST_WEIGHTS = 2_000_000, 20_000_000
_VERDICTS: tuple[Verdict | None, ...] = (None, "diverged", "stopped_early")


class Runner:
    """One candidate from one seed."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.compiled = compiled
        self.verdict: Verdict | None = None
        # By epoch and by set: the loss and the accuracy. The first `points` epochs are known.
        self.scores = np.full((compiled.project.training.epochs + 1, 2, MISTAKES), np.nan)
        self.points = 0
        # The epoch whose weights these are: the latest, or the best after early stopping.
        self.epoch, self.weights = 0, compiled.start
        self._best_weights = compiled.start
        self._early_stopping: EarlyStopping | None = None
        # Where the curves are from a sample: the scores of its final weights on all rows, by set.
        self.result = np.full((2, MISTAKES), np.nan)

    @property
    def is_estimate(self) -> bool:
        """Its outcome is known only from the curves' sample."""
        is_measured = not np.isnan(self.result[TRAINING, LOSS])
        return is_sampled(self.compiled) and not is_measured and self.verdict != "diverged"

    def outcome(self, set: int, score: int) -> float:
        """Return a score of its weights as they are now. One that diverged has the worst."""
        if self.verdict == "diverged":
            return np.inf if score == LOSS else 0
        if np.isnan(self.result[TRAINING, LOSS]):
            return float(self.scores[self.epoch, set, score])
        return float(self.result[set, score])

    @property
    def going(self) -> bool:
        return not self.verdict and self.points < len(self.scores)

    def record(self, scores: Array, finite: bool, weights: Array) -> None:
        if not finite:
            self.verdict = "diverged"
            return
        epoch, patience = self.points, self.compiled.project.training.patience
        self.scores[epoch] = scores[:, :MISTAKES]
        self.epoch, self.weights, self.points = epoch, weights, epoch + 1
        if self._early_stopping:
            self._early_stopping.add_epoch(scores[VALIDATION, LOSS])
            if self._early_stopping.best_epoch == epoch:
                self._best_weights = weights
            if self._early_stopping.should_stop:
                self.verdict = "stopped_early"
                self.epoch = self._early_stopping.best_epoch
                self.weights = self._best_weights
        elif patience and self.compiled.examples.counts[VALIDATION]:
            self._early_stopping = EarlyStopping(patience, self.scores[:1, VALIDATION, LOSS])


class Race(BackgroundJob):
    """`least_seconds` slows a quick race down enough to be watched."""

    def __init__(
        self, project: Project, trials: Trials, seeds: int = 1, least_seconds: float = 0
    ) -> None:
        super().__init__(project, trials)
        if not 1 <= seeds <= MOST_SEEDS:
            raise InputError(tr("A race takes from 1 to {n} seeds.", n=MOST_SEEDS))
        self.seeds, self._least_seconds = seeds, least_seconds
        # Written weights would be the same for every seed.
        seeded = seeds > 1 or "seed" in trials
        start = edits.new_start(project, project.training.seed) if seeded else project
        self.candidates = candidates(start, trials, MOST_LANES)
        base, projects = (
            CompiledProject(project),
            [candidate.project for candidate in self.candidates],
        )
        stacks.check_time(base, projects, base.training_count, seeds)
        self.epochs = max(each.training.epochs for each in projects)
        if self.epochs * len(projects) * seeds > _MOST_POINTS:
            most = show_count(_MOST_POINTS // (len(projects) * seeds))
            raise InputError(tr("This race can last at most {n} epochs.", n=most))
        if seeds * sum(len(CompiledProject(each).start) for each in projects) > _MOST_WEIGHTS:
            raise InputError(tr("These networks are too large to race so many at once."))
        # A lane a candidate, and in it a runner a seed. Empty until the work begins.
        self.lanes: list[list[Runner]] = []

    @property
    def counts(self) -> dict[str, int]:
        return {"seeds": self.seeds}

    def findings(self) -> list[Array]:
        """Where each runner stands, all their scores, and the weights that each lane pictures."""
        if not (runners := [runner for lane in self.lanes for runner in lane]):
            return []
        states = [(r.points, r.epoch, _VERDICTS.index(r.verdict), *r.result.flat) for r in runners]
        scores = np.concatenate([runner.scores[: runner.points] for runner in runners])
        return [np.array(states), scores, *(floats(lane[0].weights).copy() for lane in self.lanes)]

    def take(self, findings: Sequence[Array]) -> None:
        states, scores, *weights = findings
        runners = self._runners()
        for runner, state in zip(runners, states.tolist(), strict=True):
            points, epoch, verdict = map(int, state[:3])
            # Formats 1 and 2 saved no results.
            if state[3:]:
                runner.result = np.reshape(state[3:], runner.result.shape)
            runner.points, runner.verdict = points, _VERDICTS[verdict]
            runner.epoch = range(max(points, 1))[epoch]
            runner.scores[:points] = scores[:points].reshape(points, *runner.scores.shape[1:])
            scores = scores[points:]
        self._line_up(runners)
        for (first, *_), own in zip(self.lanes, weights, strict=True):
            first.weights = own.reshape(first.weights.shape)

    def _runners(self) -> list[Runner]:
        projects = (
            edits.setting(project, "training", seed=project.training.seed + more)
            for _, project in self.candidates
            for more in range(self.seeds)
        )
        return [
            Runner(compiled) for compiled in stacks.problems_of(projects, self.project.threshold)
        ]

    def _line_up(self, runners: list[Runner]) -> None:
        self.lanes = [runners[i : i + self.seeds] for i in range(0, len(runners), self.seeds)]

    def run(self) -> None:
        runners = self._runners()
        compiled_projects = [runner.compiled for runner in runners]
        heats = [
            (
                stacks.Stack([compiled_projects[place] for place in group]),
                CurveScorer(compiled_projects[group[0]]),
                [runners[place] for place in group],
            )
            for group in stacks.grouped(compiled_projects, same_data=True)
        ]
        self._line_up(runners)
        self.expect(self.epochs + 1)
        for epoch in range(self.epochs + 1):
            heats = [heat for heat in heats if any(runner.going for runner in heat[2])]
            for stack, scorer, members in heats:
                if any(self.cancelled for _ in stack.train(epoch)):
                    return
                weights = list(stack.weights.copy())
                scores, is_finite, _ = scorer.score(weights)
                for runner, *found in zip(members, scores, is_finite, weights, strict=True):
                    if runner.going:
                        runner.record(*found)
            if not (heats and self.advanced(1)):
                break
            self.last_at_least(self._least_seconds)
        for runner in runners:
            if runner.is_estimate and not self.cancelled:
                self._measure(runner)

    def _measure(self, runner: Runner) -> None:
        """Score a runner's final weights on all rows, unless the race is cancelled meanwhile."""
        result = runner.result.copy()
        for set in (TRAINING, VALIDATION):
            if runner.compiled.examples.counts[set]:
                measurement = Measurement(runner.compiled, runner.weights, set)
                if any(self.cancelled for _ in measurement.work()):
                    return
                result[set] = measurement.report.loss, measurement.report.accuracy
        runner.result = result

    def curve(self, lane: int, set: int, score: int, most: int = 300) -> tuple[Array, Array]:
        """Some epochs, and for each the lowest, the median and the highest score over the seeds."""
        runners = self.lanes[lane]
        going = [runner.points for runner in runners if runner.going]
        points = min(going) if going else max(runner.points for runner in runners)
        epochs = np.unique(np.linspace(0, points - 1, min(points, most)).round().astype(int))
        # A seed that has stopped keeps its outcome, so that the median is always of them all.
        values = [
            np.where(epochs < r.points, r.scores[epochs, set, score], r.outcome(set, score))
            for r in runners
        ]
        return epochs, _spread(np.array(values))

    def standing(self, lane: int, set: int, score: int) -> Array:
        """The lowest, the median and the highest score of a lane's weights as they are now."""
        return _spread(np.array([runner.outcome(set, score) for runner in self.lanes[lane]]))


def _spread(values: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.array([values.min(axis=0), np.median(values, axis=0), values.max(axis=0)])


class PresetRace(NamedTuple):
    title: str
    # Its trials, as texts; none if it does not suit the problem.
    trials: Callable[[CompiledProject], list[str]]


def _rates(compiled: CompiledProject) -> list[str]:
    rate = compiled.project.training.rate or 0.1
    return [f"rate={rate / 10:.6g},{rate:.6g},{rate * 10:.6g}"]


def _wide_and_deep(compiled: CompiledProject) -> list[str]:
    """Three layers, and one layer with about as many weights."""
    if compiled.architecture.has_positions:
        return []
    inputs, outputs = compiled.architecture.sizes[0], compiled.architecture.sizes[-1]
    units = min(max([*hidden_widths(compiled.project), 6]), 64)
    weights = (inputs + 1) * units + 2 * (units + 1) * units + units * outputs
    return [f"hidden={round(weights / (inputs + 1 + outputs))},{units}-{units}-{units}"]


def _families(compiled: CompiledProject) -> list[str]:
    models = models_for(compiled.project.data)
    return ["model=" + ",".join(models)] if "lstm" in models else []


def _if(
    suits: Callable[[CompiledProject], object], text: str
) -> Callable[[CompiledProject], list[str]]:
    return lambda compiled: [text] if suits(compiled) else []


READY_MADE = (
    PresetRace(tr_noop("Three rates"), _rates),
    PresetRace(
        tr_noop("SGD, momentum and RMS-Prop"),
        _if(lambda p: not p.has_step_rule, f"optimizer={SETTINGS['optimizer'].usual}"),
    ),
    PresetRace(
        tr_noop("Rosenblatt and ADALINE"),
        _if(
            lambda p: (
                all(h.levels for h in p.architecture.heads) and not p.architecture.sequence_length
            ),
            "rule=perceptron@0.1,adaline@0.01",
        ),
    ),
    PresetRace(tr_noop("Wide and deep"), _wide_and_deep),
    PresetRace(
        tr_noop("Dense and convolutional"),
        _if(lambda p: p.project.data.image, "model=dense,convolution"),
    ),
    PresetRace(tr_noop("The four families"), _families),
    PresetRace(
        tr_noop("With and without pairs of words"),
        _if(
            lambda p: p.project.data.sentences and not p.architecture.sequence_length,
            "pairs=off,on",
        ),
    ),
    PresetRace(
        tr_noop("With and without dropout"),
        _if(lambda p: p.architecture.depth > 1, "dropout=0,0.5"),
    ),
    PresetRace(
        tr_noop("With and without augmentation"),
        _if(lambda p: not (p.project.data.has_tokens or p.project.data.words), "augment=off,on"),
    ),
)
