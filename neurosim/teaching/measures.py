"""What a lesson can read off the moment on screen: for its goals, and for numbers in its text."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.judging import Tally, grouping_columns, groups
from neurosim.lab.moment import Moment
from neurosim.lab.outcomes import Outcomes, outcomes
from neurosim.lab.run_scores import Scores
from neurosim.lab.score_texts import marked
from neurosim.language import later, show, show_count, show_percent
from neurosim.project.document import Project
from neurosim.project.lesson import GoalTask
from neurosim.project.plans import width


class Estimate(NamedTuple):
    """A score that the window has not yet measured on all rows. It reaches no goal."""

    value: float | None


class Measure(NamedTuple):
    title: str
    # None when the project has no such thing.
    read: Callable[[Moment, Project], Any]
    write: Callable[[Any], str] = show


def _score(set: int, name: str) -> Callable[[Moment, Project], Any]:
    return lambda moment, _: _taken(moment.scores_at(moment.position.step), set, name)


def _best_loss(moment: Moment, _: Project) -> Any:
    if (best := moment.run.best_epoch) is None:
        return None
    return _taken(moment.scores_at(best * moment.problem.count), VALIDATION, "loss")


def _taken(scores: Scores, set: int, name: str) -> Any:
    value = getattr(scores.report(set), name, None)
    return Estimate(value) if scores.is_estimate else value


def _judged(moment: Moment) -> Outcomes | None:
    problem = moment.problem
    is_judged = problem.takes_threshold and problem.examples.counts[VALIDATION]
    return outcomes(moment, VALIDATION, 0) if is_judged else None


def _tally(name: str) -> Callable[[Moment, Project], Any]:
    return lambda m, _: (
        (found := _judged(m)) and getattr(Tally.of(found.actual, found.predicted, 1), name)
    )


def _lowest_recall(moment: Moment, project: Project) -> float | None:
    """Of the groups that the Groups pane opens on."""
    if not ((found := _judged(moment)) and (columns := grouping_columns(project.data))):
        return None
    each = (Tally.of(k.actual, k.predicted, 1) for k in groups(moment.problem, found, columns[0]))
    return min((tally.recall for tally in each if tally.recall is not None), default=None)


def _unit(name: str) -> Callable[[Moment, Project], Any]:
    return lambda moment, _: getattr(moment.trace.layers[-1], name)[0, moment.column]


MEASURES = {
    "accuracy": Measure(later("share right, training"), _score(TRAINING, "accuracy"), show_percent),
    "validation_accuracy": Measure(
        later("share right, validation"), _score(VALIDATION, "accuracy"), show_percent
    ),
    "recall": Measure(
        later("recall of the second class, validation"), _tally("recall"), show_percent
    ),
    "precision": Measure(
        later("precision of the second class, validation"), _tally("precision"), show_percent
    ),
    "lowest_recall": Measure(later("the lowest recall of a group"), _lowest_recall, show_percent),
    "threshold": Measure(later("Threshold"), lambda _, p: p.threshold),
    "loss": Measure(later("loss, training"), _score(TRAINING, "loss")),
    "validation_loss": Measure(later("loss, validation"), _score(VALIDATION, "loss")),
    "best_loss": Measure(later("lowest validation loss"), _best_loss),
    "best_epoch": Measure(later("best epoch"), lambda m, _: m.run.best_epoch, show_count),
    "rmse": Measure(
        later("typical error (RMSE)"),
        _score(TRAINING, "rmse"),
        lambda v: show(v, 0 if v >= 100 else 2 if v >= 1 else 4),
    ),
    "epochs": Measure(
        later("epochs done"), lambda m, _: m.position.step // m.problem.count, show_count
    ),
    "steps": Measure(later("examples seen"), lambda m, _: m.position.step, show_count),
    "converged": Measure(
        later("the perceptron has stopped (0 or 1)"), lambda m, _: m.run.verdict == "converged"
    ),
    "stopped_early": Measure(
        later("it has stopped early (0 or 1)"), lambda m, _: m.run.verdict == "stopped_early"
    ),
    "sum": Measure(later("the output's sum"), _unit("sum")),
    "output": Measure(later("the output"), _unit("output")),
    "examples": Measure(later("training examples"), lambda m, _: m.problem.count, show_count),
    "inputs": Measure(later("number of inputs"), lambda m, _: m.shape.sizes[0], show_count),
    "outputs": Measure(later("number of outputs"), lambda m, _: m.shape.sizes[-1], show_count),
    "hidden_units": Measure(
        later("hidden units"), lambda _, p: sum(map(width, p.network.chosen.values())), show_count
    ),
    "narrowest": Measure(
        later("units of the narrowest layer"), lambda m, _: min(m.shape.sizes[1:]), show_count
    ),
    "skips": Measure(
        later("skip connections"),
        lambda m, _: sum(len(plan.reads) - 1 for plan in m.shape.plans),
        show_count,
    ),
    "weights": Measure(later("weights and biases"), lambda m, _: m.shape.count, show_count),
    "frozen_layers": Measure(
        later("frozen layers"), lambda _, p: sum(not k.learns for k in p.network.layers), show_count
    ),
    "photos": Measure(
        later("the user's own photos"), lambda _, p: p.data.photos * len(p.data.rows), show_count
    ),
    "tiny_weights": Measure(
        later("share of weights near 0"),
        lambda m, _: np.mean(np.concatenate([abs(k).ravel() for k in m.connections]) < 0.01),
        show_percent,
    ),
    "rate": Measure(later("Learning rate"), lambda _, p: p.training.rate),
    "test_opened": Measure(
        later("times the test set was opened"), lambda _, p: p.test_opened, show_count
    ),
}


# These say how a project is set up, and nothing of what it computes.
_GIVEN = (
    "rate",
    "threshold",
    "examples",
    "inputs",
    "outputs",
    "hidden_units",
    "narrowest",
    "skips",
    "weights",
    "frozen_layers",
    "photos",
    "epochs",
    "steps",
)


def is_reached(goal: GoalTask, moment: Moment, project: Project) -> bool:
    for condition in goal.when:
        measure = MEASURES.get(condition.measure)
        value = measure and measure.read(moment, project)
        low, high = condition.at_least, condition.at_most
        if isinstance(value, Estimate):
            return False
        if value is None or not ((low is None or value >= low) and (high is None or value <= high)):
            return False
    return bool(goal.when)


def filled(text: str, moment: Moment, project: Project, discreet: bool = False) -> str:
    """A text with each {measure} replaced by its value. `discreet` gives no answer away."""

    def value(match: re.Match[str]) -> str:
        if not (measure := MEASURES.get(match[1])):
            return match[0]
        found = None if discreet and match[1] not in _GIVEN else measure.read(moment, project)
        if isinstance(found, Estimate):
            return "…" if found.value is None else marked(measure.write(found.value), True)
        return "?" if found is None else measure.write(found)

    # In a formula, the braces after _ or ^ only hold a subscript or a power together.
    return re.sub(r"(?<![_^])\{(\w+)\}", value, text)
