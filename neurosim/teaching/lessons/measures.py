"""The named numbers that a lesson can read from the snapshot on screen.

A lesson uses a measure in two ways: as a goal ("accuracy is at least 0.9"), and in its text, where
"{accuracy}" is replaced by the present value. The keys of `MEASURES` are saved in lesson files.
"""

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
from neurosim.project.schema.lesson import Condition, GoalTask

# In a formula, the braces after _ or ^ only hold a subscript or a power together.
_PLACEHOLDER = re.compile(r"(?<![_^])\{(\w+)\}")
# A weight counts as near 0 if it is smaller than this.
_TINY_WEIGHT = 0.01


class Estimate(NamedTuple):
    """A score that the window has not yet measured on all rows. It reaches no goal."""

    value: float | None


# Returns a number, an Estimate, or None if the project has no such thing.
MeasureReader = Callable[[Snapshot, Project], Any]


class Measure(NamedTuple):
    """One number that lessons can refer to."""

    # Its name in the lesson editor, not yet translated.
    title: str
    read: MeasureReader
    to_text: Callable[[Any], str] = show
    # It says how the project is set up and nothing of what it computes, so it is never hidden.
    is_given: bool = False


def is_reached(goal: GoalTask, snapshot: Snapshot, project: Project) -> bool:
    """Return whether all of a goal's conditions hold. A goal without any is never reached."""
    if not goal.when:
        return False
    return all(_holds(condition, snapshot, project) for condition in goal.when)


def fill_in_measures(
    text: str, snapshot: Snapshot, project: Project, hide_results: bool = False
) -> str:
    """Return a text with each {measure} replaced by its value.

    With `hide_results`, or while a question is open, one that could give an answer away is "?".
    """
    hide_results = hide_results or snapshot.has_open_question

    def replacement(placeholder: re.Match[str]) -> str:
        measure = MEASURES.get(placeholder[1])
        if measure is None:
            return placeholder[0]
        if hide_results and not measure.is_given:
            return "?"
        value = measure.read(snapshot, project)
        if isinstance(value, Estimate):
            if value.value is None:
                return "…"
            return marked(measure.to_text(value.value), is_estimate=True)
        return "?" if value is None else measure.to_text(value)

    return _PLACEHOLDER.sub(replacement, text)


def _holds(condition: Condition, snapshot: Snapshot, project: Project) -> bool:
    measure = MEASURES.get(condition.measure)
    if measure is None:
        return False
    value = measure.read(snapshot, project)
    if value is None or isinstance(value, Estimate):
        return False
    is_high_enough = condition.at_least is None or value >= condition.at_least
    is_low_enough = condition.at_most is None or value <= condition.at_most
    return bool(is_high_enough and is_low_enough)


def _score_reader(data_set: int, name: str) -> MeasureReader:
    """Return a reader of one score, such as "loss", of the training or the validation set."""
    return lambda snapshot, _: _score(snapshot.scores_at(snapshot.position.step), data_set, name)


def _best_loss(snapshot: Snapshot, _: Project) -> Any:
    best_epoch = snapshot.record.best_epoch
    if best_epoch is None:
        return None
    scores = snapshot.scores_at(best_epoch * snapshot.compiled.training_count)
    return _score(scores, VALIDATION, "loss")


def _score(scores: Scores, data_set: int, name: str) -> Any:
    value = getattr(scores.report(data_set), name, None)
    return Estimate(value) if scores.is_estimate else value


def _two_class_predictions(snapshot: Snapshot) -> SetPredictions | None:
    """Return the validation set's predictions, if there are any and they choose between two."""
    compiled = snapshot.compiled
    if compiled.takes_threshold and compiled.examples.counts[VALIDATION]:
        return outcomes(snapshot, VALIDATION, 0)
    return None


def _second_class_reader(name: str) -> MeasureReader:
    """Return a reader of the second class's "recall" or "precision" on the validation set."""

    def read(snapshot: Snapshot, _: Project) -> float | None:
        predictions = _two_class_predictions(snapshot)
        if not predictions:
            return None
        counts = ClassCounts.of(predictions.actual, predictions.predicted, 1)
        value: float | None = getattr(counts, name)
        return value

    return read


def _lowest_recall(snapshot: Snapshot, project: Project) -> float | None:
    """Return the lowest recall among the groups that the Groups pane opens on."""
    predictions = _two_class_predictions(snapshot)
    if not predictions:
        return None
    columns = grouping_columns(project.data)
    if not columns:
        return None
    recalls = [
        ClassCounts.of(group.actual, group.predicted, 1).recall
        for group in groups(snapshot.compiled, predictions, columns[0])
    ]
    return min((recall for recall in recalls if recall is not None), default=None)


def _first_output_reader(name: str) -> MeasureReader:
    """Return a reader of the first output unit's "sum" or "output" for the example on screen."""
    return lambda snapshot, _: getattr(snapshot.trace.layers[-1], name)[0, snapshot.column]


def _hidden_units(_: Snapshot, project: Project) -> int:
    return sum(width(layer) for layer in project.network.hidden_dense_layers.values())


def _skip_connections(snapshot: Snapshot, _: Project) -> int:
    return sum(len(spec.sources) - 1 for spec in snapshot.architecture.specs)


def _frozen_layers(_: Snapshot, project: Project) -> int:
    return sum(not layer.learns for layer in project.network.layers)


def _own_photos(_: Snapshot, project: Project) -> int:
    return len(project.data.rows) if project.data.photos else 0


def _share_of_tiny_weights(snapshot: Snapshot, _: Project) -> float:
    sizes = np.concatenate([abs(matrix).ravel() for matrix in snapshot.connections])
    return float(np.mean(sizes < _TINY_WEIGHT))


def _show_rmse(value: float) -> str:
    if value >= 100:
        return show(value, 0)
    return show(value, 2 if value >= 1 else 4)


def _given_count(title: str, read: MeasureReader) -> Measure:
    """Return the measure for a whole number that gives no answer away."""
    return Measure(title, read, show_count, is_given=True)


MEASURES = {
    "accuracy": Measure(
        tr_noop("share right, training"), _score_reader(TRAINING, "accuracy"), show_percent
    ),
    "validation_accuracy": Measure(
        tr_noop("share right, validation"), _score_reader(VALIDATION, "accuracy"), show_percent
    ),
    "recall": Measure(
        tr_noop("recall of the second class, validation"),
        _second_class_reader("recall"),
        show_percent,
    ),
    "precision": Measure(
        tr_noop("precision of the second class, validation"),
        _second_class_reader("precision"),
        show_percent,
    ),
    "lowest_recall": Measure(tr_noop("the lowest recall of a group"), _lowest_recall, show_percent),
    "threshold": Measure(tr_noop("Threshold"), lambda _, project: project.threshold, is_given=True),
    "loss": Measure(tr_noop("loss, training"), _score_reader(TRAINING, "loss")),
    "validation_loss": Measure(tr_noop("loss, validation"), _score_reader(VALIDATION, "loss")),
    "best_loss": Measure(tr_noop("lowest validation loss"), _best_loss),
    "best_epoch": Measure(
        tr_noop("best epoch"), lambda snapshot, _: snapshot.record.best_epoch, show_count
    ),
    "rmse": Measure(tr_noop("typical error (RMSE)"), _score_reader(TRAINING, "rmse"), _show_rmse),
    "epochs": _given_count(
        tr_noop("epochs done"),
        lambda snapshot, _: snapshot.position.step // snapshot.compiled.training_count,
    ),
    "steps": _given_count(tr_noop("examples seen"), lambda snapshot, _: snapshot.position.step),
    "converged": Measure(
        tr_noop("the perceptron has stopped (0 or 1)"),
        lambda snapshot, _: snapshot.record.verdict == "converged",
    ),
    "stopped_early": Measure(
        tr_noop("it has stopped early (0 or 1)"),
        lambda snapshot, _: snapshot.record.verdict == "stopped_early",
    ),
    "sum": Measure(tr_noop("the output's sum"), _first_output_reader("sum")),
    "output": Measure(tr_noop("the output"), _first_output_reader("output")),
    "examples": _given_count(
        tr_noop("training examples"), lambda snapshot, _: snapshot.compiled.training_count
    ),
    "inputs": _given_count(
        tr_noop("number of inputs"), lambda snapshot, _: snapshot.architecture.sizes[0]
    ),
    "outputs": _given_count(
        tr_noop("number of outputs"), lambda snapshot, _: snapshot.architecture.sizes[-1]
    ),
    "hidden_units": _given_count(tr_noop("hidden units"), _hidden_units),
    "narrowest": _given_count(
        tr_noop("units of the narrowest layer"),
        lambda snapshot, _: min(snapshot.architecture.sizes[1:]),
    ),
    "skips": _given_count(tr_noop("skip connections"), _skip_connections),
    "weights": _given_count(
        tr_noop("weights and biases"), lambda snapshot, _: snapshot.architecture.parameter_count
    ),
    "frozen_layers": _given_count(tr_noop("frozen layers"), _frozen_layers),
    "photos": _given_count(tr_noop("the user's own photos"), _own_photos),
    "tiny_weights": Measure(
        tr_noop("share of weights near 0"), _share_of_tiny_weights, show_percent
    ),
    "rate": Measure(
        tr_noop("Learning rate"), lambda _, project: project.training.rate, is_given=True
    ),
    "test_opened": Measure(
        tr_noop("times the test set was opened"), lambda _, project: project.test_opened, show_count
    ),
}
