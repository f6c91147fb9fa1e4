"""What a lesson can read off the moment on screen: for its goals, and for numbers in its text."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.evaluation.metrics import ClassCounts, grouping_columns, groups
from neurosim.lab.evaluation.set_predictions import SetPredictions, outcomes
from neurosim.lab.runs.run_scores import Scores
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.score_texts import marked
from neurosim.language import show, show_count, show_percent, tr_noop
from neurosim.project.compiling.layer_specs import width
from neurosim.project.schema.document import Project
from neurosim.project.schema.lesson import GoalTask


class Estimate(NamedTuple):
    """A score that the window has not yet measured on all rows. It reaches no goal."""

    value: float | None


class Measure(NamedTuple):
    title: str
    # None when the project has no such thing.
    read: Callable[[Snapshot, Project], Any]
    write: Callable[[Any], str] = show


def _score(set: int, name: str) -> Callable[[Snapshot, Project], Any]:
    return lambda snapshot, _: _taken(snapshot.scores_at(snapshot.position.step), set, name)


def _best_loss(snapshot: Snapshot, _: Project) -> Any:
    if (best := snapshot.record.best_epoch) is None:
        return None
    return _taken(snapshot.scores_at(best * snapshot.compiled.training_count), VALIDATION, "loss")


def _taken(scores: Scores, set: int, name: str) -> Any:
    value = getattr(scores.report(set), name, None)
    return Estimate(value) if scores.is_estimate else value


def _judged(snapshot: Snapshot) -> SetPredictions | None:
    compiled = snapshot.compiled
    is_judged = compiled.takes_threshold and compiled.examples.counts[VALIDATION]
    return outcomes(snapshot, VALIDATION, 0) if is_judged else None


def _tally(name: str) -> Callable[[Snapshot, Project], Any]:
    return lambda m, _: (
        (found := _judged(m)) and getattr(ClassCounts.of(found.actual, found.predicted, 1), name)
    )


def _lowest_recall(snapshot: Snapshot, project: Project) -> float | None:
    """Of the groups that the Groups pane opens on."""
    if not ((found := _judged(snapshot)) and (columns := grouping_columns(project.data))):
        return None
    each = (
        ClassCounts.of(k.actual, k.predicted, 1)
        for k in groups(snapshot.compiled, found, columns[0])
    )
    return min((tally.recall for tally in each if tally.recall is not None), default=None)


def _unit(name: str) -> Callable[[Snapshot, Project], Any]:
    return lambda snapshot, _: getattr(snapshot.trace.layers[-1], name)[0, snapshot.column]


MEASURES = {
    "accuracy": Measure(
        tr_noop("share right, training"), _score(TRAINING, "accuracy"), show_percent
    ),
    "validation_accuracy": Measure(
        tr_noop("share right, validation"), _score(VALIDATION, "accuracy"), show_percent
    ),
    "recall": Measure(
        tr_noop("recall of the second class, validation"), _tally("recall"), show_percent
    ),
    "precision": Measure(
        tr_noop("precision of the second class, validation"), _tally("precision"), show_percent
    ),
    "lowest_recall": Measure(tr_noop("the lowest recall of a group"), _lowest_recall, show_percent),
    "threshold": Measure(tr_noop("Threshold"), lambda _, p: p.threshold),
    "loss": Measure(tr_noop("loss, training"), _score(TRAINING, "loss")),
    "validation_loss": Measure(tr_noop("loss, validation"), _score(VALIDATION, "loss")),
    "best_loss": Measure(tr_noop("lowest validation loss"), _best_loss),
    "best_epoch": Measure(tr_noop("best epoch"), lambda m, _: m.record.best_epoch, show_count),
    "rmse": Measure(
        tr_noop("typical error (RMSE)"),
        _score(TRAINING, "rmse"),
        lambda v: show(v, 0 if v >= 100 else 2 if v >= 1 else 4),
    ),
    "epochs": Measure(
        tr_noop("epochs done"),
        lambda m, _: m.position.step // m.compiled.training_count,
        show_count,
    ),
    "steps": Measure(tr_noop("examples seen"), lambda m, _: m.position.step, show_count),
    "converged": Measure(
        tr_noop("the perceptron has stopped (0 or 1)"), lambda m, _: m.record.verdict == "converged"
    ),
    "stopped_early": Measure(
        tr_noop("it has stopped early (0 or 1)"), lambda m, _: m.record.verdict == "stopped_early"
    ),
    "sum": Measure(tr_noop("the output's sum"), _unit("sum")),
    "output": Measure(tr_noop("the output"), _unit("output")),
    "examples": Measure(
        tr_noop("training examples"), lambda m, _: m.compiled.training_count, show_count
    ),
    "inputs": Measure(
        tr_noop("number of inputs"), lambda m, _: m.architecture.sizes[0], show_count
    ),
    "outputs": Measure(
        tr_noop("number of outputs"), lambda m, _: m.architecture.sizes[-1], show_count
    ),
    "hidden_units": Measure(
        tr_noop("hidden units"),
        lambda _, p: sum(map(width, p.network.hidden_dense_layers.values())),
        show_count,
    ),
    "narrowest": Measure(
        tr_noop("units of the narrowest layer"),
        lambda m, _: min(m.architecture.sizes[1:]),
        show_count,
    ),
    "skips": Measure(
        tr_noop("skip connections"),
        lambda m, _: sum(len(spec.sources) - 1 for spec in m.architecture.specs),
        show_count,
    ),
    "weights": Measure(
        tr_noop("weights and biases"), lambda m, _: m.architecture.parameter_count, show_count
    ),
    "frozen_layers": Measure(
        tr_noop("frozen layers"),
        lambda _, p: sum(not k.learns for k in p.network.layers),
        show_count,
    ),
    "photos": Measure(
        tr_noop("the user's own photos"), lambda _, p: p.data.photos * len(p.data.rows), show_count
    ),
    "tiny_weights": Measure(
        tr_noop("share of weights near 0"),
        lambda m, _: np.mean(np.concatenate([abs(k).ravel() for k in m.connections]) < 0.01),
        show_percent,
    ),
    "rate": Measure(tr_noop("Learning rate"), lambda _, p: p.training.rate),
    "test_opened": Measure(
        tr_noop("times the test set was opened"), lambda _, p: p.test_opened, show_count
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


def is_reached(goal: GoalTask, snapshot: Snapshot, project: Project) -> bool:
    for condition in goal.when:
        measure = MEASURES.get(condition.measure)
        value = measure and measure.read(snapshot, project)
        low, high = condition.at_least, condition.at_most
        if isinstance(value, Estimate):
            return False
        if value is None or not ((low is None or value >= low) and (high is None or value <= high)):
            return False
    return bool(goal.when)


def fill_in_measures(
    text: str, snapshot: Snapshot, project: Project, discreet: bool = False
) -> str:
    """Return a text with each {measure} replaced by its value.

    With `discreet`, or while a question is open, a measure that could give an answer away is "?".
    """
    discreet = discreet or snapshot.has_open_question

    def value(match: re.Match[str]) -> str:
        if not (measure := MEASURES.get(match[1])):
            return match[0]
        found = None if discreet and match[1] not in _GIVEN else measure.read(snapshot, project)
        if isinstance(found, Estimate):
            return "…" if found.value is None else marked(measure.write(found.value), True)
        return "?" if found is None else measure.write(found)

    # In a formula, the braces after _ or ^ only hold a subscript or a power together.
    return re.sub(r"(?<![_^])\{(\w+)\}", value, text)
