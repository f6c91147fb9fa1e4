"""Judging a network beyond its share right: by class, by threshold, by group and by input."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from neurosim.data.base import Data
from neurosim.data.split import TRAINING
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.lab.evaluation.predictions import predict
from neurosim.lab.evaluation.set_predictions import SetPredictions
from neurosim.lab.input_plane import varied_columns
from neurosim.language import show, tr
from neurosim.project.compiling.compiled_project import CompiledProject

# A column of numbers with more different values than this is cut into quarters.
_MOST_LEVELS = 8
# An input's importance is the mean over this many shuffles.
SHUFFLES = 5


class ClassCounts(NamedTuple):
    """The counts for one class against the rest. A score with nothing to divide by is None."""

    # The true positives, false negatives, false positives and true negatives.
    found: int
    missed: int
    false_alarms: int
    others: int

    @staticmethod
    def of(actual: Array, predicted: Array, positive_class: int) -> "ClassCounts":
        """Count the outcomes for one class, from each example's actual and predicted class."""
        is_actual = actual == positive_class
        is_predicted = predicted == positive_class
        return ClassCounts(
            found=int((is_actual & is_predicted).sum()),
            missed=int((is_actual & ~is_predicted).sum()),
            false_alarms=int((~is_actual & is_predicted).sum()),
            others=int((~is_actual & ~is_predicted).sum()),
        )

    @property
    def recall(self) -> float | None:
        return _share(self.found, self.missed)

    @property
    def precision(self) -> float | None:
        return _share(self.found, self.false_alarms)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.found, self.missed + self.false_alarms)

    @property
    def alarm_rate(self) -> float | None:
        """The false positive rate."""
        return _share(self.false_alarms, self.others)


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None


class Roc(NamedTuple):
    """A ROC curve: a point for each threshold that makes a difference, from the highest down."""

    thresholds: Array
    alarm_rates: Array
    recalls: Array

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.recalls, self.alarm_rates))


def roc(answers: SetPredictions) -> Roc | None:
    """Return the ROC curve of the second of two classes, or None without examples of both."""
    if answers.chances is None or len(np.unique(answers.actual)) < 2:
        return None
    # Negating the probabilities makes `unique` sort them from the highest down.
    negated, ranks = np.unique(-np.nan_to_num(answers.chances), return_inverse=True)

    def share_above_each_threshold(actual_class: int) -> Array:
        counts = np.append(0, np.bincount(ranks, answers.actual == actual_class).cumsum())
        return np.asarray(counts / counts[-1])

    return Roc(
        thresholds=np.append(1, -negated),
        alarm_rates=share_above_each_threshold(0),
        recalls=share_above_each_threshold(1),
    )


class GroupScores(NamedTuple):
    """The answers for the examples that share a value in one column, such as an age group."""

    name: str
    # How many of its rows there are to learn from.
    learned: int
    # The outcomes of its examples in the set that is judged.
    actual: Array
    predicted: Array


def grouping_columns(data: Data) -> list[int]:
    """Return the columns that can divide examples into groups: any but a target or a sentence.

    Those with a few categories come first, and of those the ones that are not inputs.
    """
    inputs = set(data.inputs)
    unfit = {*data.targets, *data.sentences}
    if data.example_shape:
        unfit |= inputs

    def rank(column: int) -> tuple[bool, bool]:
        has_few_categories = 0 < len(data.rows.words[column]) <= 20
        return not has_few_categories, data.columns[column] in inputs

    columns = [column for column, name in enumerate(data.columns) if name not in unfit]
    return sorted(columns, key=rank)


def groups(
    compiled: CompiledProject, answers: SetPredictions, column: int
) -> Iterator[GroupScores]:
    """Divide the answers by a column: numbers in order, or else the largest in training first."""
    data = compiled.project.data
    names, group_of_row = _group_rows(data, column)
    training_groups = group_of_row[compiled.examples.sets == TRAINING]
    training_sizes = np.bincount(training_groups, minlength=len(names))
    group_of_answer = group_of_row[answers.rows]
    present = np.union1d(np.flatnonzero(training_sizes), group_of_answer)
    if data.rows.words[column]:
        present = present[np.argsort(-training_sizes[present], kind="stable")]
    for group in present.tolist():
        yield GroupScores(
            name=names[group],
            learned=int(training_sizes[group]),
            actual=answers.actual[group_of_answer == group],
            predicted=answers.predicted[group_of_answer == group],
        )


def _group_rows(data: Data, column: int) -> tuple[list[str], Array]:
    """Return the names of a column's groups, with "missing" last, and each row's group."""
    cells = data.rows.values[:, column]
    is_known = np.isfinite(cells)
    levels = np.unique(cells[is_known])
    if data.is_category(column) or len(levels) <= _MOST_LEVELS:
        words = data.rows.words[column]
        names = [words[int(level)] if words else show(level) for level in levels.tolist()]
        group_of_row = levels.searchsorted(cells)
    else:
        quartiles = np.unique(np.quantile(cells[is_known], (0.25, 0.5, 0.75), method="higher"))
        edges = [show(quartile) for quartile in quartiles.tolist()]
        between = [f"≥ {low}, < {high}" for low, high in pairwise(edges)]
        names = [f"< {edges[0]}", *between, f"≥ {edges[-1]}"]
        group_of_row = quartiles.searchsorted(cells, "right")
    return [*names, tr("missing")], np.where(is_known, group_of_row, len(names))


def score(actual: Array, predicted: Array, is_class: bool) -> float:
    """Return the share right for a class, or the RMSE for a number."""
    if is_class:
        return float(np.mean(actual == predicted))
    return float(np.mean((actual - predicted) ** 2) ** 0.5)


def importances(
    compiled: CompiledProject, weights: Array, answers: SetPredictions, target: int
) -> dict[int, float]:
    """Return for each column the share right that is lost, or the RMSE gained, by shuffling it.

    A category's one-hot inputs move together, and formulas follow their columns.
    """
    cells = compiled.project.data.rows.values[answers.rows]
    is_class = compiled.targets[target].is_class
    usual_score = score(answers.actual, answers.predicted, is_class)
    random = SeededRandom(0)
    orders = [random.order(RandomStream.SAMPLE, turn, len(cells)) for turn in range(SHUFFLES)]
    harms = {}
    for column in varied_columns(compiled.examples):
        shuffled = np.tile(cells, (SHUFFLES, 1))
        shuffled[:, column] = cells[np.concatenate(orders), column]
        actual = np.tile(answers.actual, SHUFFLES)
        if compiled.encoder.formulas:
            # A formula may have no value for a mixture that no example has.
            has_value = np.isfinite(compiled.encoder.encode(shuffled)).all(axis=1)
            shuffled = shuffled[has_value]
            actual = actual[has_value]
        _, outputs, classes = predict(compiled, weights, shuffled)[target]
        new_score = score(actual, outputs[0] if classes is None else classes, is_class)
        harms[column] = usual_score - new_score if is_class else new_score - usual_score
    return harms
