"""Scoring weights: on a sample for the points of the curves, and on all rows for a number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import (
    Scorer,
    counts_of,
    evaluations,
    share_right,
    true_classes,
    truth_of,
)
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.history import HEADS, MISTAKES
from neurosim.project.compiling.compiled_project import CompiledProject

# A pass over every row of a large set would add a third to each epoch, so curves use a sample.
SAMPLE = 2000
_LARGE_TRAINING_SAMPLE = 400
_POSITIONS = 26_000
# Small networks are scored for several epochs in one pass, of about this many unit values.
_PASS_VALUES = 80_000


def sample_sizes(compiled: CompiledProject) -> list[int]:
    """How many rows of each set the curves are measured on."""
    training, validation = compiled.examples.counts[: VALIDATION + 1]
    is_large = compiled.architecture.dtype == "float32" or compiled.architecture.has_positions
    most = _LARGE_TRAINING_SAMPLE if is_large else SAMPLE
    if compiled.architecture.answers_each_position and compiled.architecture.dtype == "float32":
        # Each position is as good as an example, and costs as much.
        most = _POSITIONS // compiled.architecture.sequence_length
        return [min(training, most // 4), min(validation, most)]
    return [min(training, most), min(validation, SAMPLE)]


def is_sampled(compiled: CompiledProject) -> bool:
    return sample_sizes(compiled) != compiled.examples.counts[: VALIDATION + 1]


def curve_rows(compiled: CompiledProject) -> list[Array]:
    """Return the places of the training and the validation rows that the curves are measured on."""
    sets = []
    for set, size in enumerate(sample_sizes(compiled)):
        span = compiled.examples.span(set)
        rows = np.arange(span.start, span.stop)
        if len(rows) > size:
            rows = np.sort(rows[SeededRandom(0).order(RandomStream.SAMPLE, set, len(rows))[:size]])
        sets.append(rows)
    return sets


def predicted_classes(architecture: Architecture, probabilities: Array, threshold: float) -> Array:
    """Return True where a probability gives the second class, in the network's own precision."""
    probabilities = probabilities.astype(architecture.dtype, copy=False)
    if architecture.conventions.step_at_zero:
        return probabilities >= threshold
    return probabilities > threshold


def accuracy_at(
    compiled: CompiledProject, rows: Array | slice, probabilities: Array, cut: float
) -> Array:
    """Return the share of these rows that is right at the threshold `cut`.

    The last axis of `probabilities` has one for each row.
    """
    actual = true_classes(compiled.architecture.heads[0], compiled.target_values[rows].T)
    predicted = predicted_classes(compiled.architecture, probabilities, cut)
    return np.asarray((predicted == actual).mean(axis=-1))


class CurvePoints(NamedTuple):
    """The scores of several sets of weights. Each array has a row for each."""

    # Rows for the curves, with no count of mistakes yet.
    scores: Array
    is_finite: Array
    # The second class's probability on each of the curves' rows, if a threshold applies.
    probabilities: Array | None


class CurveScorer:
    def __init__(self, compiled: CompiledProject) -> None:
        sets = curve_rows(compiled)
        rows, architecture = np.concatenate(sets), compiled.architecture
        self._scorer = Scorer(
            architecture, compiled.inputs[rows], compiled.target_values[rows], [*map(len, sets)]
        )
        self._sets = 2 if len(sets[VALIDATION]) else 1
        self._row_count, self._takes_threshold = len(rows), compiled.takes_threshold
        room = _PASS_VALUES // (len(rows) * architecture.values)
        # A power of two, as the scorer's stacks are.
        self.epochs_at_once = (
            1 if architecture.dtype == "object" else min(2 ** (max(room, 1).bit_length() - 1), 128)
        )
        self.seconds = time_estimates.pass_seconds(architecture, len(rows))

    def score(self, weights: list[Array]) -> CurvePoints:
        stack, probabilities = np.array(weights), None
        if self._takes_threshold:
            probabilities = np.empty((len(stack), self._row_count), self._scorer.architecture.dtype)
        scores = self._scorer.score(stack, probabilities)
        finite = np.isfinite(scores[:, : self._sets, 0]).all(axis=1)
        finite &= np.isfinite(floats(stack)).all(axis=1)
        rows = np.full((*scores.shape[:-1], scores.shape[-1] + 1), np.nan)
        rows[..., :MISTAKES], rows[..., HEADS:] = scores[..., :MISTAKES], scores[..., MISTAKES:]
        return CurvePoints(rows, np.asarray(finite), probabilities)


class SetScores(NamedTuple):
    loss: float
    # None when no target is a class, or when none is a number.
    accuracy: float | None
    rmse: float | None


class Measurement:
    """The scores of some weights on every row of a set, which must not be empty.

    They are ready once `work` has been run through.
    """

    def __init__(self, compiled: CompiledProject, weights: Array, set: int) -> None:
        self._compiled, self._weights, self._span = compiled, weights, compiled.examples.span(set)
        self.report = SetScores(np.nan, None, None)
        self.head_losses: list[float] = []
        self._probabilities = np.zeros(0)

    def work(self) -> Iterator[None]:
        """Go through the rows, and yield after each part so that the caller may do other things."""
        compiled, architecture = self._compiled, self._compiled.architecture
        targets = compiled.target_values[self._span]
        # For each example: its loss, its share right, and its mean square miss.
        found = np.zeros((3, len(targets)))
        counts, head_totals = counts_of(architecture, targets.T), np.zeros(len(architecture.heads))
        numbers = [k for k, target in enumerate(compiled.targets) if not target.is_category]
        if compiled.takes_threshold:
            self._probabilities = np.empty(len(targets), architecture.dtype)
        for part, network in evaluations(architecture, self._weights, compiled.inputs[self._span]):
            with np.errstate(all="ignore"):
                wanted = targets[part].T
                losses = [floats(loss).astype(float) for loss in network.losses(wanted)]
                found[0, part] = sum(losses)
                head_totals += [loss @ counts[part] for loss in losses]
                if truth := truth_of(architecture, wanted):
                    found[1, part] = share_right(network, wanted, truth)
                for index in numbers:
                    laid = (
                        network.by_position(wanted)[0]
                        if architecture.answers_each_position
                        else wanted
                    )
                    head = network.heads[index]
                    misses = floats(head.units.output).astype(float) - floats(head.own(laid))
                    squares = ((misses * compiled.targets[index].spread) ** 2).mean(axis=0)
                    found[2, part] += network.mean_by_example(squares, wanted) / len(numbers)
            if compiled.takes_threshold:
                self._probabilities[part] = network.heads[0].units.output[-1]
            yield
        with np.errstate(all="ignore"):
            loss, right, square = np.average(found, axis=1, weights=counts).tolist()
        has_classes = any(head.levels for head in architecture.heads)
        self.report = SetScores(
            loss, right if has_classes else None, square**0.5 if numbers else None
        )
        self.head_losses = (head_totals / counts.sum()).tolist()

    def at_threshold(self, threshold: float) -> SetScores:
        """Return the scores at another threshold, which takes no new pass through the network."""
        accuracy = accuracy_at(self._compiled, self._span, self._probabilities, threshold)
        return self.report._replace(accuracy=float(accuracy))


def report(compiled: CompiledProject, weights: Array, set: int) -> SetScores | None:
    """The scores on every row of a set; None if it has none."""
    if not compiled.examples.counts[set]:
        return None
    measurement = Measurement(compiled, weights, set)
    for _ in measurement.work():
        pass
    return measurement.report
