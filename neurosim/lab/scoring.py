"""A run's scores: quick ones for each epoch's point on the curves, and full ones for a report."""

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
    truth_of,
)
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


class CurveScorer:
    def __init__(self, problem: Problem) -> None:
        sets = []
        for set, size in enumerate(sample_sizes(problem)):
            span = problem.examples.span(set)
            rows = np.arange(span.start, span.stop)
            if len(rows) > size:
                rows = np.sort(rows[Chance(0).order(Use.SAMPLE, set, len(rows))[:size]])
            sets.append(rows)
        rows, shape = np.concatenate(sets), problem.shape
        self._scorer = Scorer(shape, problem.inputs[rows], problem.wanted[rows], [*map(len, sets)])
        self._sets = 2 if len(sets[VALIDATION]) else 1
        room = _PASS_VALUES // (len(rows) * shape.values)
        # A power of two, as the scorer's stacks are.
        self.epochs_at_once = (
            1 if shape.dtype == "object" else min(2 ** (max(room, 1).bit_length() - 1), 128)
        )
        self.seconds = cost.pass_seconds(shape, len(rows))

    def score(self, weights: list[Array]) -> tuple[Array, Array]:
        """Rows for the curves, with no count of mistakes yet; and whether each row is finite."""
        stack = np.array(weights)
        scores = self._scorer.score(stack)
        finite = np.isfinite(scores[:, : self._sets, 0]).all(axis=1)
        finite &= np.isfinite(floats(stack)).all(axis=1)
        rows = np.full((*scores.shape[:-1], scores.shape[-1] + 1), np.nan)
        rows[..., :MISTAKES], rows[..., HEADS:] = scores[..., :MISTAKES], scores[..., MISTAKES:]
        return rows, np.asarray(finite)


class Report(NamedTuple):
    loss: float
    # None when no target is a class, or when none is a number.
    accuracy: float | None
    rmse: float | None


def report(problem: Problem, weights: Array, set: int) -> Report | None:
    """The scores on every row of a set; None if it has none."""
    span = problem.examples.span(set)
    if span.start == span.stop:
        return None
    shape, targets = problem.shape, problem.wanted[span]
    # For each example: its loss, its share right, and its mean square miss.
    found = np.zeros((3, len(targets)))
    numbers = [k for k, target in enumerate(problem.targets) if not target.is_category]
    with np.errstate(all="ignore"):
        for part, network in evaluations(shape, weights, problem.inputs[span]):
            wanted = targets[part].T
            found[0, part] = sum(floats(loss).astype(float) for loss in network.losses(wanted))
            if truth := truth_of(shape, wanted):
                found[1, part] = share_right(network, wanted, truth)
            for index in numbers:
                laid = network.by_position(wanted)[0] if shape.answers_each_position else wanted
                head = network.heads[index]
                misses = floats(head.units.output).astype(float) - floats(head.own(laid))
                squares = ((misses * problem.targets[index].spread) ** 2).mean(axis=0)
                found[2, part] += network.mean_by_example(squares, wanted) / len(numbers)
        loss, right, square = np.average(
            found, axis=1, weights=counts_of(shape, targets.T)
        ).tolist()
    has_classes = any(head.levels for head in shape.heads)
    return Report(loss, right if has_classes else None, square**0.5 if numbers else None)
