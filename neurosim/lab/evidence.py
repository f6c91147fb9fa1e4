"""What diagnoses look at: a run's curves up to a moment, and its units on a sample of rows."""

from functools import cached_property

import numpy as np

from neurosim.data.split import TRAINING
from neurosim.engine.network import Network
from neurosim.engine.pencil import Array, floats
from neurosim.engine.scores import evaluate, true_classes
from neurosim.lab.history import LOSS
from neurosim.lab.run import Run

# The sample shrinks for a large network, so that a look costs a few milliseconds.
_PRODUCTS, _LEAST_ROWS, _MOST_ROWS = 5e7, 64, 2000
_MOST_RECENT = 200


class Evidence:
    def __init__(self, run: Run, step: int, weights: Array, planned: int) -> None:
        self.run, self.problem, self.weights = run, run.problem, floats(weights)
        change = run.in_force(step)
        self.shape, self.training = run.problem.shape, change.training
        self.rate = change.training.rate
        self.epochs = step // run.problem.count
        self.scores = run.curves.scores[: self.epochs + 1]
        self.losses = self.scores[:, TRAINING, LOSS]
        self.diverged = run.verdict == "diverged" and step >= run.step
        # Slow progress is no fault until the run has had the epochs that it was given.
        self.is_over = self.epochs >= max(planned, 10)
        # What happened before the latest change says nothing of the settings in force.
        self.since = change.update // run.problem.per_epoch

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
        wanted, loss = floats(self.problem.wanted[self._rows(_MOST_ROWS)]).astype(float), 0.0
        for head in self.shape.heads:
            shares = wanted[:, head.span].mean(axis=0)
            if head.loss.endswith("log"):
                shares = np.append(shares, 1 - shares) if head.loss == "binary_log" else shares
                loss -= (shares[shares > 0] * np.log(shares[shares > 0])).sum()
            else:
                loss += wanted[:, head.span].var(axis=0).sum() / (1 + self.shape.conventions.half)
        return float(loss or self.losses[0])

    @property
    def is_poor(self) -> bool:
        """It has had some time, and has learned little."""
        return (self.is_over or self.epochs >= 100) and self.loss > 0.5 * self.guess

    @cached_property
    def inputs(self) -> Array:
        rows = int(np.clip(_PRODUCTS / self.shape.count, _LEAST_ROWS, _MOST_ROWS))
        return self.problem.inputs[self._rows(rows if self.shape.dtype != "object" else 16)]

    @cached_property
    def network(self) -> Network:
        return evaluate(self.shape, self.weights, self.inputs)

    def commonest(self, set: int) -> float | None:
        """The accuracy of always answering a set's commonest class."""
        wanted = self.problem.wanted[self.problem.examples.span(set)].T
        classes = [true_classes(head, wanted) for head in self.shape.heads if head.levels]
        if not classes or not wanted.size:
            return None
        return float(np.mean([np.bincount(each).max() / len(each) for each in classes]))

    def _rows(self, most: int) -> Array:
        count = self.problem.count
        return np.linspace(0, count - 1, min(count, most)).round().astype(int)
