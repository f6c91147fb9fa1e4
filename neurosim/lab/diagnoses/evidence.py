"""What diagnoses look at: a run's curves up to a moment, and its units on a sample of rows."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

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

# The sample shrinks for a large network, so that a look costs a few milliseconds.
_PRODUCTS, _LEAST_ROWS, _MOST_ROWS = 5e7, 64, 2000
_MOST_RECENT = 200
# A rival looks at so many cells, and is asked about so many rows.
_RIVAL_CELLS, _MOST_ASKED = 400_000, 400

Rival = Callable[[Array, Array, Array], Iterator[Array]]


class Evidence:
    """Trends are read from the curves. A score that is quoted is the one on all rows."""

    def __init__(
        self,
        run: Run,
        step: int,
        weights: Array,
        planned: int,
        threshold: float = USUAL_THRESHOLD,
        source: ScoreSource = scores_at,
    ) -> None:
        self._step, self._source = step, source
        self.threshold = threshold if uses_threshold(run.compiled, threshold) else USUAL_THRESHOLD
        self.run, self.compiled, self.weights = run, run.compiled, floats(weights)
        change = run.in_force(step)
        self.architecture, self.training = run.compiled.architecture, change.training
        self.rate = change.training.rate
        self.epochs = step // run.compiled.training_count
        self.scores = run.curves.scores[: self.epochs + 1]
        self.losses = self.scores[:, TRAINING, LOSS]
        self.diverged = run.verdict == "diverged" and step >= run.step
        # Slow progress is no fault until the run has had the epochs that it was given.
        self.has_had_epochs = self.epochs >= planned
        self.is_over = self.has_had_epochs and self.epochs >= 10
        # What happened before the latest change says nothing of the settings in force.
        self.since = change.update // run.compiled.per_epoch

    @cached_property
    def now(self) -> Scores:
        """The scores of the weights on screen, at the threshold."""
        return self._source(self.run, self._step, self.threshold)

    @cached_property
    def now_at_usual_threshold(self) -> Scores:
        return self._source(self.run, self._step, USUAL_THRESHOLD)

    def loss_text(self, set: int = TRAINING, epoch: int | None = None, digits: int = 4) -> str:
        """Return the loss now, or at the end of an earlier epoch, as it is to be quoted."""
        if epoch is None:
            scores = self.now
        elif sample_sizes(self.compiled)[set] < self.compiled.examples.counts[set]:
            scores = self._source(self.run, epoch * self.compiled.training_count, self.threshold)
        else:
            return show(self.scores[epoch, set, LOSS], digits)
        return marked(show(scores.values[set, LOSS], digits), scores.is_estimate)

    def accuracy_text(self, set: int) -> str:
        return marked(show_percent(self.now.values[set, ACCURACY]), self.now.is_estimate)

    @cached_property
    def recent(self) -> Array:
        """The training losses of the last quarter of the run."""
        span = min(max((self.epochs - self.since) // 4, 8), _MOST_RECENT)
        return self.losses[max(self.epochs - span, self.since) :]

    @cached_property
    def loss(self) -> float:
        """The training loss now, with a chance spike smoothed away."""
        return float(np.sort(last := self.recent[-5:])[(len(last) - 1) // 2])

    @cached_property
    def guess(self) -> float:
        """The loss of the best answer that ignores the inputs."""
        wanted, loss = (
            floats(self.compiled.target_values[self._rows(_MOST_ROWS)]).astype(float),
            0.0,
        )
        if self.architecture.answers_each_position:
            values, counted = self.network.by_position(
                wanted[: 1 + 2000 // self.architecture.sequence_length].T
            )
            wanted = values[:, counted[0] > 0].T
        for head in (replace(head, positions=1) for head in self.architecture.heads):
            shares = wanted[:, head.span].mean(axis=0)
            if head.loss.endswith("log"):
                shares = np.append(shares, 1 - shares) if head.loss == "binary_log" else shares
                loss -= (shares[shares > 0] * np.log(shares[shares > 0])).sum()
            else:
                loss += wanted[:, head.span].var(axis=0).sum() / (
                    1 + self.architecture.conventions.half
                )
        return float(loss or self.losses[0])

    @property
    def is_poor(self) -> bool:
        """It has had some time, and has learned little."""
        return (self.is_over or self.epochs >= 100) and self.loss > 0.5 * self.guess

    @cached_property
    def inputs(self) -> Array:
        rows = int(np.clip(_PRODUCTS / self.architecture.flops, _LEAST_ROWS, _MOST_ROWS))
        rows = (
            min(rows, 2 * rows_at_once(self.architecture))
            if self.architecture.has_positions
            else rows
        )
        return self.compiled.inputs[self._rows(rows if self.architecture.dtype != "object" else 16)]

    @cached_property
    def fading(self) -> float:
        """How much smaller the error is at a recurrent layer's first position than at its last."""
        places = self._rows(len(self.inputs))
        sizes, *_ = errors_back(self.compiled, self.weights, places).values()
        return float(sizes.max() / sizes[0])

    @cached_property
    def network(self) -> Network:
        return evaluate(self.architecture, self.weights, self.inputs)

    def commonest(self, set: int) -> float | None:
        """The accuracy of always answering a set's commonest class, or combination of classes."""
        wanted = self.compiled.target_values[self.compiled.examples.span(set)].T
        classes = [true_classes(head, wanted) for head in self.architecture.heads if head.levels]
        if not classes or not wanted.size:
            return None
        if self.architecture.answers_each_position:
            classes = [
                each[wanted[-self.architecture.sequence_length :].ravel() > 0] for each in classes
            ]
        _, counts = np.unique(classes, axis=1, return_counts=True)
        return float(counts.max() / counts.sum())

    def contests(self, rival: Rival, threshold: float) -> Iterator[tuple[int, Array, Array]]:
        """A head's index, then the network's error and a rival's on each of some training rows.

        For a class the error is 1 or 0. For a number it is the square of the miss.
        """
        known = _sample(
            self.compiled.training_count,
            min(_RIVAL_CELLS // self.architecture.sizes[0], _MOST_ROWS),
        )
        inputs = floats(self.compiled.inputs[known]).astype(float)
        wanted = floats(self.compiled.target_values[known]).astype(float)
        affordable = _PRODUCTS / max(inputs.size, self.architecture.flops)
        asked = np.arange(len(known))[: int(np.clip(affordable, _LEAST_ROWS, _MOST_ASKED))]
        ours, truth = answer(self.architecture, self.weights, inputs[asked]), wanted[asked].T
        for theirs in rival(inputs[:, :-1], wanted, asked):
            for index, head in enumerate(self.compiled.deciding_at(threshold).architecture.heads):
                yield index, _errors(head, ours.outputs, truth), _errors(head, theirs.T, truth)

    def _rows(self, most: int) -> Array:
        return _sample(self.compiled.training_count, most)


def _sample(count: int, most: int) -> Array:
    """Drawn, since a table that lists its classes in turn could fall in step with even gaps."""
    return SeededRandom(0).order(RandomStream.SAMPLE, 0, count)[:most]


def _errors(head: OutputHead, outputs: Array, truth: Array) -> Array:
    said = outputs[head.span]
    if not head.levels:
        return np.asarray(((said - truth[head.span]) ** 2).sum(axis=0))
    if head.units > 1 and not head.cutoff:
        classes = said.argmax(axis=0)
    else:
        classes = said[-1] >= (head.cutoff or sum(head.levels) / 2)
    return np.asarray(classes != true_classes(head, truth), float)
