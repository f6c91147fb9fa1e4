"""What diagnoses look at: a run's curves up to a step, and its units on a sample of rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING
from neurosim.engine.architecture import OutputHead
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import answer, evaluate, rows_at_once, true_classes
from neurosim.engine.network import Network
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.lab.inspection.error_through_time import errors_back
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import (
    USUAL_THRESHOLD,
    Scores,
    ScoreSource,
    scores_at,
    uses_threshold,
)
from neurosim.lab.runs.scoring import sample_sizes
from neurosim.lab.score_texts import marked
from neurosim.language import show, show_percent

# The sample shrinks for a large network, so that looking at it costs a few milliseconds.
_MOST_FLOPS = 5e7
_LEAST_ROWS = 64
_MOST_ROWS = 2000
_EXACT_ARITHMETIC_ROWS = 16
_MOST_RECENT_EPOCHS = 200
# A baseline model learns from so many cells, and is asked about so many rows.
_MOST_BASELINE_CELLS = 400_000
_MOST_COMPARED_ROWS = 400

# One of the functions in `lab/evaluation/baseline_models.py`.
BaselineModel = Callable[[Array, Array, Array], Iterator[Array]]


class BaselineComparison(NamedTuple):
    """The errors of the network and of a baseline model, for one head, on the same rows.

    For a class an error is 1 or 0. For a number it is the squared difference.
    """

    head: int
    network_errors: Array
    baseline_errors: Array


class Evidence:
    """The facts about a run at one step, each worked out when a diagnosis first asks for it.

    Trends are read from the curves. A score that is quoted is the one on all rows.
    """

    def __init__(
        self,
        run: Run,
        step: int,
        weights: Array,
        planned_epochs: int,
        threshold: float = USUAL_THRESHOLD,
        score_source: ScoreSource = scores_at,
    ) -> None:
        self.run = run
        self._step = step
        self._score_source = score_source
        self.compiled = run.compiled
        self.architecture = run.compiled.architecture
        self.weights = floats(weights)
        self.threshold = threshold if uses_threshold(run.compiled, threshold) else USUAL_THRESHOLD

        change = run.settings_at(step)
        self.training = change.training
        # What happened before the latest change says nothing of the settings in force.
        self.epoch_of_last_change = change.updates_done // run.compiled.updates_per_epoch

        self.epochs = step // run.compiled.training_count
        # The curves so far, as [epoch, set, score], and the training losses among them.
        self.scores = run.curves.scores[: self.epochs + 1]
        self.losses = self.scores[:, TRAINING, LOSS]
        self.diverged = run.verdict == "diverged" and step >= run.step
        # Slow progress is no fault until the run has had the epochs that it was given.
        self.has_had_epochs = self.epochs >= planned_epochs
        self.is_over = self.has_had_epochs and self.epochs >= 10

    @cached_property
    def scores_now(self) -> Scores:
        """The scores of the weights on screen, at the threshold."""
        return self._score_source(self.run, self._step, self.threshold)

    @cached_property
    def scores_at_usual_threshold(self) -> Scores:
        return self._score_source(self.run, self._step, USUAL_THRESHOLD)

    def loss_text(
        self, set_index: int = TRAINING, epoch: int | None = None, digits: int = 4
    ) -> str:
        """Return the loss now, or at the end of an earlier epoch, as it is to be quoted."""
        compiled = self.compiled
        if epoch is None:
            scores = self.scores_now
        elif sample_sizes(compiled)[set_index] < compiled.examples.counts[set_index]:
            scores = self._score_source(self.run, epoch * compiled.training_count, self.threshold)
        else:
            return show(self.scores[epoch, set_index, LOSS], digits)
        return marked(show(scores.values[set_index, LOSS], digits), scores.is_estimate)

    def accuracy_text(self, set_index: int) -> str:
        """Return the accuracy now, as it is to be quoted."""
        scores = self.scores_now
        return marked(show_percent(scores.values[set_index, ACCURACY]), scores.is_estimate)

    @cached_property
    def recent_losses(self) -> Array:
        """The training losses of the last quarter of the epochs since the latest change."""
        since = self.epoch_of_last_change
        count = min(max((self.epochs - since) // 4, 8), _MOST_RECENT_EPOCHS)
        return self.losses[max(self.epochs - count, since) :]

    @cached_property
    def smoothed_loss(self) -> float:
        """The median of the last five training losses, so that a chance spike does not count."""
        last = np.sort(self.recent_losses[-5:])
        return float(last[(len(last) - 1) // 2])

    @cached_property
    def guessing_loss(self) -> float:
        """The loss of the best answer that ignores the inputs."""
        architecture = self.architecture
        targets = floats(self.compiled.target_values[self._sample_rows(_MOST_ROWS)]).astype(float)
        if architecture.answers_each_position:
            # Each position that has a target counts as a row.
            sequences = targets[: 1 + _MOST_ROWS // architecture.sequence_length]
            values, position_shares = self.network.by_position(sequences.T)
            targets = values[:, position_shares[0] > 0].T
        loss = 0.0
        for head in architecture.heads:
            head_targets = targets[:, replace(head, positions=1).span]
            if head.loss.endswith("log"):
                # The best answer is each class's frequency, and its loss is their entropy.
                frequencies = head_targets.mean(axis=0)
                if head.loss == "binary_log":
                    frequencies = np.append(frequencies, 1 - frequencies)
                frequencies = frequencies[frequencies > 0]
                loss -= (frequencies * np.log(frequencies)).sum()
            else:
                # The best answer is the mean, and its squared error is the variance.
                variance = head_targets.var(axis=0).sum()
                loss += variance / 2 if architecture.conventions.half else variance
        return float(loss or self.losses[0])

    @property
    def has_learned_little(self) -> bool:
        """Whether it has had some time, and its loss is still more than half that of guessing."""
        has_had_time = self.is_over or self.epochs >= 100
        return has_had_time and self.smoothed_loss > 0.5 * self.guessing_loss

    @cached_property
    def sample_inputs(self) -> Array:
        """The inputs of as many training rows as the network can predict quickly."""
        architecture = self.architecture
        count = int(np.clip(_MOST_FLOPS / architecture.flops, _LEAST_ROWS, _MOST_ROWS))
        if architecture.has_maps_or_sequence:
            count = min(count, 2 * rows_at_once(architecture))
        if architecture.dtype == "object":
            count = _EXACT_ARITHMETIC_ROWS
        return self.compiled.inputs[self._sample_rows(count)]

    @cached_property
    def network(self) -> Network:
        """A network that has predicted `sample_inputs`."""
        return evaluate(self.architecture, self.weights, self.sample_inputs)

    @cached_property
    def error_fading(self) -> float:
        """How many times smaller a recurrent layer's error is at position 1 than at its largest."""
        rows = self._sample_rows(len(self.sample_inputs))
        sizes, *_ = errors_back(self.compiled, self.weights, rows).values()
        return float(sizes.max() / sizes[0])

    def commonest_class_accuracy(self, set_index: int) -> float | None:
        """Return the accuracy of always answering a set's commonest class, or set of classes."""
        architecture = self.architecture
        targets = self.compiled.target_values[self.compiled.examples.span(set_index)].T
        classes = [true_classes(head, targets) for head in architecture.heads if head.is_class]
        if not classes or not targets.size:
            return None
        if architecture.answers_each_position:
            has_target = targets[-architecture.sequence_length :].ravel() > 0
            classes = [of_head[has_target] for of_head in classes]
        _, counts = np.unique(classes, axis=1, return_counts=True)
        return float(counts.max() / counts.sum())

    def compare_with(
        self, baseline: BaselineModel, threshold: float
    ) -> Iterator[BaselineComparison]:
        """Compare the network with each of a baseline model's answers, on some training rows."""
        architecture = self.architecture
        rows = self._sample_rows(min(_MOST_BASELINE_CELLS // architecture.sizes[0], _MOST_ROWS))
        inputs = floats(self.compiled.inputs[rows]).astype(float)
        targets = floats(self.compiled.target_values[rows]).astype(float)
        affordable = _MOST_FLOPS / max(inputs.size, architecture.flops)
        asked = np.arange(len(rows))[: int(np.clip(affordable, _LEAST_ROWS, _MOST_COMPARED_ROWS))]
        network_outputs = answer(architecture, self.weights, inputs[asked]).outputs
        asked_targets = targets[asked].T
        heads = self.compiled.with_threshold(threshold).architecture.heads
        for baseline_outputs in baseline(inputs[:, :-1], targets, asked):
            for index, head in enumerate(heads):
                yield BaselineComparison(
                    head=index,
                    network_errors=_errors(head, network_outputs, asked_targets),
                    baseline_errors=_errors(head, baseline_outputs.T, asked_targets),
                )

    def _sample_rows(self, most: int) -> Array:
        """Draw training rows at random. Even gaps could fall in step with a table's classes."""
        return SeededRandom(0).order(RandomStream.SAMPLE, 0, self.compiled.training_count)[:most]


def _errors(head: OutputHead, outputs: Array, targets: Array) -> Array:
    """Return each example's error for one head, from arrays of shape [output unit, example]."""
    head_outputs = outputs[head.span]
    if head.no_yes_values is None:
        return np.asarray(((head_outputs - targets[head.span]) ** 2).sum(axis=0))
    if head.units > 1 and not head.cutoff:
        classes = head_outputs.argmax(axis=0)
    else:
        classes = head_outputs[-1] >= (head.cutoff or sum(head.no_yes_values) / 2)
    return np.asarray(classes != true_classes(head, targets), float)
