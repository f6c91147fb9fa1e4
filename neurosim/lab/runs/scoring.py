"""Scoring weights: on a sample for the points of the curves, and on all rows for a number."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import (
    Scorer,
    evaluations,
    example_weights_of,
    share_right,
    true_classes,
    true_classes_by_head,
)
from neurosim.engine.network import Network
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.lab.runs import time_estimates
from neurosim.lab.runs.history import HEADS, LOSS, MISTAKES
from neurosim.project.compiling.compiled_project import CompiledProject

# A pass over every row of a large set would add a third to each epoch, so curves use a sample.
SAMPLE = 2000
_LARGE_NETWORK_TRAINING_SAMPLE = 400
_MOST_SAMPLED_POSITIONS = 26_000
# Small networks are scored for several epochs in one pass, of about this many unit values.
_VALUES_PER_PASS = 80_000
_MOST_EPOCHS_PER_PASS = 128


def sample_sizes(compiled: CompiledProject) -> list[int]:
    """Return how many training rows, and how many validation rows, the curves are measured on."""
    architecture = compiled.architecture
    training, validation = compiled.examples.counts[: VALIDATION + 1]
    if architecture.answers_each_position and architecture.dtype == "float32":
        # Each position is as good as an example, and costs as much.
        most = _MOST_SAMPLED_POSITIONS // architecture.sequence_length
        return [min(training, most // 4), min(validation, most)]
    is_large = architecture.dtype == "float32" or architecture.has_maps_or_sequence
    most_training = _LARGE_NETWORK_TRAINING_SAMPLE if is_large else SAMPLE
    return [min(training, most_training), min(validation, SAMPLE)]


def is_sampled(compiled: CompiledProject) -> bool:
    """Return whether the curves leave out any training or validation row."""
    return sample_sizes(compiled) != compiled.examples.counts[: VALIDATION + 1]


def curve_rows(compiled: CompiledProject) -> list[Array]:
    """Return the places of the training and the validation rows that the curves are measured on."""
    rows_by_set = []
    for set_index, size in enumerate(sample_sizes(compiled)):
        span = compiled.examples.span(set_index)
        rows = np.arange(span.start, span.stop)
        if len(rows) > size:
            order = SeededRandom(0).order(RandomStream.SAMPLE, set_index, len(rows))
            rows = np.sort(rows[order[:size]])
        rows_by_set.append(rows)
    return rows_by_set


def predicted_classes(architecture: Architecture, probabilities: Array, threshold: float) -> Array:
    """Return True where a probability gives the second class, in the network's own precision."""
    probabilities = probabilities.astype(architecture.dtype, copy=False)
    if architecture.conventions.step_at_zero:
        return probabilities >= threshold
    return probabilities > threshold


def accuracy_at(
    compiled: CompiledProject, rows: Array | slice, probabilities: Array, threshold: float
) -> Array:
    """Return the share of these rows that is right at a threshold.

    The last axis of `probabilities` has one for each row.
    """
    actual = true_classes(compiled.architecture.heads[0], compiled.target_values[rows].T)
    predicted = predicted_classes(compiled.architecture, probabilities, threshold)
    return np.asarray((predicted == actual).mean(axis=-1))


class CurvePoints(NamedTuple):
    """The scores of several sets of weights. Each array has a row for each."""

    # Of shape [weights, set, score], as the curves are, but with no count of mistakes yet.
    scores: Array
    # Whether the weights and their losses are all finite.
    is_finite: Array
    # The second class's probability on each of the curves' rows, if a threshold applies.
    probabilities: Array | None


class CurveScorer:
    """Computes the points of the curves, always on the same sample of rows."""

    def __init__(self, compiled: CompiledProject) -> None:
        architecture = compiled.architecture
        rows_by_set = curve_rows(compiled)
        rows = np.concatenate(rows_by_set)
        set_sizes = [len(set_rows) for set_rows in rows_by_set]
        self._scorer = Scorer(
            architecture, compiled.inputs[rows], compiled.target_values[rows], set_sizes
        )
        self._sets_with_rows = 2 if set_sizes[VALIDATION] else 1
        self._row_count = len(rows)
        self._takes_threshold = compiled.takes_threshold
        # How many sets of weights are best scored in one call, and the time that each takes.
        self.epochs_at_once = _epochs_per_pass(architecture, len(rows))
        self.seconds = time_estimates.pass_seconds(architecture, len(rows))

    def score(self, weights: list[Array]) -> CurvePoints:
        """Score each of these flat vectors of weights, all in one pass."""
        stack = np.array(weights)
        probabilities = None
        if self._takes_threshold:
            probabilities = np.empty((len(stack), self._row_count), self._scorer.architecture.dtype)
        scores = self._scorer.score(stack, probabilities)
        is_finite = np.isfinite(scores[:, : self._sets_with_rows, LOSS]).all(axis=1)
        is_finite &= np.isfinite(floats(stack)).all(axis=1)
        # The curves have one more column than the scorer gives, for the mistakes.
        points = np.full((*scores.shape[:-1], scores.shape[-1] + 1), np.nan)
        points[..., :MISTAKES] = scores[..., :MISTAKES]
        points[..., HEADS:] = scores[..., MISTAKES:]
        return CurvePoints(points, np.asarray(is_finite), probabilities)


def _epochs_per_pass(architecture: Architecture, rows: int) -> int:
    if architecture.dtype == "object":
        return 1
    epochs_that_fit = max(_VALUES_PER_PASS // (rows * architecture.values), 1)
    # It is rounded down to a power of two, as the sizes of the scorer's stacks are.
    return min(1 << (epochs_that_fit.bit_length() - 1), _MOST_EPOCHS_PER_PASS)


class SetScores(NamedTuple):
    """The scores on one set of rows."""

    loss: float
    # None when no target is a class.
    accuracy: float | None
    # In the targets' own units. None when no target is a number.
    rmse: float | None


class Measurement:
    """The scores of some weights on every row of a set, which must not be empty.

    `report` and `head_losses` are ready once `work` has been run through.
    """

    def __init__(self, compiled: CompiledProject, weights: Array, set_index: int) -> None:
        self._compiled = compiled
        self._weights = weights
        self._span = compiled.examples.span(set_index)
        self.report = SetScores(np.nan, None, None)
        self.head_losses: list[float] = []
        self._probabilities = np.zeros(0)

    def work(self) -> Iterator[None]:
        """Go through the rows, and yield after each part so that the caller may do other things."""
        compiled = self._compiled
        architecture = compiled.architecture
        targets = compiled.target_values[self._span]
        example_weights = example_weights_of(architecture, targets.T)
        numeric_heads = [
            head for head, target in enumerate(compiled.targets) if not target.is_category
        ]
        by_example = np.zeros((3, len(targets)))
        example_losses, shares_right, squared_errors = by_example
        head_totals = np.zeros(len(architecture.heads))
        if compiled.takes_threshold:
            self._probabilities = np.empty(len(targets), architecture.dtype)

        for part, network in evaluations(architecture, self._weights, compiled.inputs[self._span]):
            with np.errstate(all="ignore"):
                target = targets[part].T
                losses = [floats(loss).astype(float) for loss in network.losses(target)]
                example_losses[part] = sum(losses)
                head_totals += [loss @ example_weights[part] for loss in losses]
                if classes := true_classes_by_head(architecture, target):
                    shares_right[part] = share_right(network, target, classes)
                for head in numeric_heads:
                    squares = self._squared_errors(network, target, head)
                    squared_errors[part] += squares / len(numeric_heads)
            if compiled.takes_threshold:
                self._probabilities[part] = network.heads[0].units.output[-1]
            yield

        with np.errstate(all="ignore"):
            means = np.average(by_example, axis=1, weights=example_weights)
        loss, accuracy, mean_squared_error = means.tolist()
        has_classes = any(head.is_class for head in architecture.heads)
        self.report = SetScores(
            loss=loss,
            accuracy=accuracy if has_classes else None,
            rmse=mean_squared_error**0.5 if numeric_heads else None,
        )
        self.head_losses = (head_totals / example_weights.sum()).tolist()

    def at_threshold(self, threshold: float) -> SetScores:
        """Return the scores at another threshold, which takes no new pass through the network."""
        accuracy = accuracy_at(self._compiled, self._span, self._probabilities, threshold)
        return self.report._replace(accuracy=float(accuracy))

    def _squared_errors(self, network: Network, target: Array, head_index: int) -> Array:
        """Return each example's mean squared error for one head, in its target's own units."""
        unit_targets = target
        if network.architecture.answers_each_position:
            unit_targets, _ = network.by_position(target)
        head = network.heads[head_index]
        errors = floats(head.units.output).astype(float) - floats(head.select_rows(unit_targets))
        squares = ((errors * self._compiled.targets[head_index].spread) ** 2).mean(axis=0)
        return network.mean_by_example(squares, target)


def score_set(compiled: CompiledProject, weights: Array, set_index: int) -> SetScores | None:
    """Return the scores of some weights on every row of a set, or None if it has no rows."""
    if not compiled.examples.counts[set_index]:
        return None
    measurement = Measurement(compiled, weights, set_index)
    for _ in measurement.work():
        pass
    return measurement.report
