"""Scoring weights: on a sample for the points of the curves, and on all rows for a number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.engine.chance import Chance, Use
from neurosim.engine.pencil import Array, floats
from neurosim.engine.scores import (
    Scorer,
    counts_of,
    evaluations,
    share_right,
    true_classes,
    truth_of,
)
from neurosim.engine.shape import Shape
from neurosim.lab import cost
from neurosim.lab.history import HEADS, MISTAKES
from neurosim.project.problem import Problem

# A pass over every row of a large set would add a third to each epoch, so curves use a sample.
SAMPLE = 2000
_LARGE_TRAINING_SAMPLE = 400
_POSITIONS = 26_000
# Small networks are scored for several epochs in one pass, of about this many unit values.
_PASS_VALUES = 80_000


def sample_sizes(problem: Problem) -> list[int]:
    """How many rows of each set the curves are measured on."""
    training, validation = problem.examples.counts[: VALIDATION + 1]
    is_large = problem.shape.dtype == "float32" or problem.shape.has_positions
    most = _LARGE_TRAINING_SAMPLE if is_large else SAMPLE
    if problem.shape.answers_each_position and problem.shape.dtype == "float32":
        # Each position is as good as an example, and costs as much.
        most = _POSITIONS // problem.shape.length
        return [min(training, most // 4), min(validation, most)]
    return [min(training, most), min(validation, SAMPLE)]


def is_sampled(problem: Problem) -> bool:
    return sample_sizes(problem) != problem.examples.counts[: VALIDATION + 1]


def curve_rows(problem: Problem) -> list[Array]:
    """Return the places of the training and the validation rows that the curves are measured on."""
    sets = []
    for set, size in enumerate(sample_sizes(problem)):
        span = problem.examples.span(set)
        rows = np.arange(span.start, span.stop)
        if len(rows) > size:
            rows = np.sort(rows[Chance(0).order(Use.SAMPLE, set, len(rows))[:size]])
        sets.append(rows)
    return sets


def predicted_classes(shape: Shape, probabilities: Array, threshold: float) -> Array:
    """Return True where a probability gives the second class, in the network's own precision."""
    probabilities = probabilities.astype(shape.dtype, copy=False)
    if shape.conventions.step_at_zero:
        return probabilities >= threshold
    return probabilities > threshold


def accuracy_at(problem: Problem, rows: Array | slice, probabilities: Array, cut: float) -> Array:
    """Return the share of these rows that is right at the threshold `cut`.

    The last axis of `probabilities` has one for each row.
    """
    actual = true_classes(problem.shape.heads[0], problem.wanted[rows].T)
    predicted = predicted_classes(problem.shape, probabilities, cut)
    return np.asarray((predicted == actual).mean(axis=-1))


class CurvePoints(NamedTuple):
    """The scores of several sets of weights. Each array has a row for each."""

    # Rows for the curves, with no count of mistakes yet.
    scores: Array
    is_finite: Array
    # The second class's probability on each of the curves' rows, if a threshold applies.
    probabilities: Array | None


class CurveScorer:
    def __init__(self, problem: Problem) -> None:
        sets = curve_rows(problem)
        rows, shape = np.concatenate(sets), problem.shape
        self._scorer = Scorer(shape, problem.inputs[rows], problem.wanted[rows], [*map(len, sets)])
        self._sets = 2 if len(sets[VALIDATION]) else 1
        self._row_count, self._takes_threshold = len(rows), problem.takes_threshold
        room = _PASS_VALUES // (len(rows) * shape.values)
        # A power of two, as the scorer's stacks are.
        self.epochs_at_once = (
            1 if shape.dtype == "object" else min(2 ** (max(room, 1).bit_length() - 1), 128)
        )
        self.seconds = cost.pass_seconds(shape, len(rows))

    def score(self, weights: list[Array]) -> CurvePoints:
        stack, probabilities = np.array(weights), None
        if self._takes_threshold:
            probabilities = np.empty((len(stack), self._row_count), self._scorer.shape.dtype)
        scores = self._scorer.score(stack, probabilities)
        finite = np.isfinite(scores[:, : self._sets, 0]).all(axis=1)
        finite &= np.isfinite(floats(stack)).all(axis=1)
        rows = np.full((*scores.shape[:-1], scores.shape[-1] + 1), np.nan)
        rows[..., :MISTAKES], rows[..., HEADS:] = scores[..., :MISTAKES], scores[..., MISTAKES:]
        return CurvePoints(rows, np.asarray(finite), probabilities)


class Report(NamedTuple):
    loss: float
    # None when no target is a class, or when none is a number.
    accuracy: float | None
    rmse: float | None


class Measurement:
    """The scores of some weights on every row of a set, which must not be empty.

    They are ready once `work` has been run through.
    """

    def __init__(self, problem: Problem, weights: Array, set: int) -> None:
        self._problem, self._weights, self._span = problem, weights, problem.examples.span(set)
        self.report = Report(np.nan, None, None)
        self.head_losses: list[float] = []
        self._probabilities = np.zeros(0)

    def work(self) -> Iterator[None]:
        """Go through the rows, and yield after each part so that the caller may do other things."""
        problem, shape = self._problem, self._problem.shape
        targets = problem.wanted[self._span]
        # For each example: its loss, its share right, and its mean square miss.
        found = np.zeros((3, len(targets)))
        counts, head_totals = counts_of(shape, targets.T), np.zeros(len(shape.heads))
        numbers = [k for k, target in enumerate(problem.targets) if not target.is_category]
        if problem.takes_threshold:
            self._probabilities = np.empty(len(targets), shape.dtype)
        for part, network in evaluations(shape, self._weights, problem.inputs[self._span]):
            with np.errstate(all="ignore"):
                wanted = targets[part].T
                losses = [floats(loss).astype(float) for loss in network.losses(wanted)]
                found[0, part] = sum(losses)
                head_totals += [loss @ counts[part] for loss in losses]
                if truth := truth_of(shape, wanted):
                    found[1, part] = share_right(network, wanted, truth)
                for index in numbers:
                    laid = network.by_position(wanted)[0] if shape.answers_each_position else wanted
                    head = network.heads[index]
                    misses = floats(head.units.output).astype(float) - floats(head.own(laid))
                    squares = ((misses * problem.targets[index].spread) ** 2).mean(axis=0)
                    found[2, part] += network.mean_by_example(squares, wanted) / len(numbers)
            if problem.takes_threshold:
                self._probabilities[part] = network.heads[0].units.output[-1]
            yield
        with np.errstate(all="ignore"):
            loss, right, square = np.average(found, axis=1, weights=counts).tolist()
        has_classes = any(head.levels for head in shape.heads)
        self.report = Report(loss, right if has_classes else None, square**0.5 if numbers else None)
        self.head_losses = (head_totals / counts.sum()).tolist()

    def at_threshold(self, threshold: float) -> Report:
        """Return the scores at another threshold, which takes no new pass through the network."""
        accuracy = accuracy_at(self._problem, self._span, self._probabilities, threshold)
        return self.report._replace(accuracy=float(accuracy))


def report(problem: Problem, weights: Array, set: int) -> Report | None:
    """The scores on every row of a set; None if it has none."""
    if not problem.examples.counts[set]:
        return None
    measurement = Measurement(problem, weights, set)
    for _ in measurement.work():
        pass
    return measurement.report
