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
SHUFFLES = 5


class ClassCounts(NamedTuple):
    """One class against the rest. A score with nothing to divide by is None."""

    found: int
    missed: int
    false_alarms: int
    others: int

    @staticmethod
    def of(actual: Array, predicted: Array, kind: int) -> "ClassCounts":
        is_one, is_said = actual == kind, predicted == kind
        cells = is_one & is_said, is_one & ~is_said, ~is_one & is_said, ~is_one & ~is_said
        return ClassCounts(*(int(cell.sum()) for cell in cells))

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
        return _share(self.false_alarms, self.others)


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None


class Roc(NamedTuple):
    """A point for each threshold that makes a difference, from the highest down."""

    thresholds: Array
    alarm_rates: Array
    recalls: Array

    @property
    def area(self) -> float:
        return float(np.trapezoid(self.recalls, self.alarm_rates))


def roc(found: SetPredictions) -> Roc | None:
    """For the second of two classes. It needs examples of both."""
    if found.chances is None or len(np.unique(found.actual)) < 2:
        return None
    lowered, places = np.unique(-np.nan_to_num(found.chances), return_inverse=True)
    counts = (np.append(0, np.bincount(places, found.actual == k).cumsum()) for k in (0, 1))
    return Roc(np.append(1, -lowered), *(each / each[-1] for each in counts))


class GroupScores(NamedTuple):
    name: str
    # How many of its rows there are to learn from.
    learned: int
    # The outcomes of its examples in the set that is judged.
    actual: Array
    predicted: Array


def grouping_columns(data: Data) -> list[int]:
    """Any but a target or a sentence. Categories come first, and of those the ignored ones."""
    unfit = {*data.targets, *data.sentences, *(data.inputs if data.image or data.sequence else ())}
    columns = (k for k, name in enumerate(data.columns) if name not in unfit)
    inputs = {*data.inputs}
    return sorted(
        columns,
        key=lambda k: (not 0 < len(data.rows.words[k]) <= 20, data.columns[k] in inputs),
    )


def groups(compiled: CompiledProject, found: SetPredictions, column: int) -> Iterator[GroupScores]:
    """The largest in training first, unless they are numbers."""
    data = compiled.project.data
    cells, is_learned = data.rows.values[:, column], compiled.examples.sets == TRAINING
    known = np.isfinite(cells)
    levels = np.unique(cells[known])
    if data.is_category(column) or len(levels) <= _MOST_LEVELS:
        words = data.rows.words[column]
        names = [words[int(level)] if words else show(level) for level in levels.tolist()]
        places = levels.searchsorted(cells)
    else:
        edges = np.unique(np.quantile(cells[known], (0.25, 0.5, 0.75), method="higher"))
        ends = [show(edge) for edge in edges.tolist()]
        inner = (f"≥ {low}, < {high}" for low, high in pairwise(ends))
        names, places = (
            [f"< {ends[0]}", *inner, f"≥ {ends[-1]}"],
            edges.searchsorted(cells, "right"),
        )
    places = np.where(known, places, len(names))
    names.append(tr("missing"))
    sizes, own = np.bincount(places[is_learned], minlength=len(names)), places[found.rows]
    present = np.union1d(np.flatnonzero(sizes), own)
    if data.rows.words[column]:
        present = present[np.argsort(-sizes[present], kind="stable")]
    for place in present.tolist():
        yield GroupScores(
            names[place],
            int(sizes[place]),
            found.actual[own == place],
            found.predicted[own == place],
        )


def score(actual: Array, predicted: Array, is_class: bool) -> float:
    """The share right, or else the RMSE."""
    return float(
        np.mean(actual == predicted) if is_class else np.mean((actual - predicted) ** 2) ** 0.5
    )


def importances(
    compiled: CompiledProject, weights: Array, found: SetPredictions, target: int
) -> dict[int, float]:
    """By column: the share right that is lost, or the RMSE gained, when its cells are shuffled.

    A category's one-hot inputs move together, and formulas follow their columns.
    """
    cells, is_class = (
        compiled.project.data.rows.values[found.rows],
        bool(compiled.targets[target].levels),
    )
    usual, harms = score(found.actual, found.predicted, is_class), {}
    orders = [
        SeededRandom(0).order(RandomStream.SAMPLE, turn, len(cells)) for turn in range(SHUFFLES)
    ]
    for column in varied_columns(compiled.examples):
        shuffled = np.tile(cells, (SHUFFLES, 1))
        shuffled[:, column] = cells[np.concatenate(orders), column]
        # A formula may have no value for a mixture that no example has.
        sound = (
            np.isfinite(compiled.encoder.encode(shuffled)).all(axis=1)
            if compiled.encoder.formulas
            else slice(None)
        )
        _, outputs, classes = predict(compiled, weights, shuffled[sound])[target]
        actual = np.tile(found.actual, SHUFFLES)[sound]
        now = score(actual, outputs[0] if classes is None else classes, is_class)
        harms[column] = usual - now if is_class else now - usual
    return harms
