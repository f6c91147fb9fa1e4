"""The update: from a batch's gradient to a change in each weight.

As in `activations.py`, a NumPy call writes its result into its last argument.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy import add, divide, multiply, sqrt, square

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, convert
from neurosim.engine.settings import Training

ADAM_FIRST, ADAM_SECOND = 0.9, 0.999
# Added to a gradient's length before dividing by it, as PyTorch does.
CLIP_EPSILON = 1e-6


class OptimizerState:
    """An optimizer's settings and its working arrays. Each setting has a value a network."""

    def __init__(
        self, architecture: Architecture, trainings: Sequence[Training], state: Array
    ) -> None:
        def setting(values: list[float]) -> Array:
            column = convert(values, architecture.dtype)
            return column.reshape(-1, 1) if state.ndim > 2 else column.reshape(())

        def shares(kept: list[float]) -> tuple[Array, Array]:
            return setting(kept), setting([1 - share for share in kept])

        self.optimizer = OPTIMIZERS[trainings[0].optimizer]
        self.downhill = setting([-t.rate for t in trainings])
        self.momentum = setting([t.momentum for t in trainings])
        self.decay = shares([t.decay for t in trainings])
        self.epsilon = setting([epsilon_of(t) for t in trainings])
        # NumPy takes its own numbers faster than Python's.
        self.mean_shares, self.square_shares = shares([ADAM_FIRST]), shares([ADAM_SECOND])
        self.weights, self.memory = state[0], list(state[1:])
        self.g, self.change, self.spare = np.zeros((3, *state.shape[1:]), state.dtype)
        self.updates = 0
        self._architecture = architecture
        l1, l2 = [t.l1 for t in trainings], [t.l2 for t in trainings]
        self.l1 = setting(l1) * self.penalised if any(l1) else None
        self.l2 = setting(l2) * self.penalised if any(l2) else None
        self.plain = all(training.is_plain for training in trainings)
        clips = [t.clip or np.inf for t in trainings]
        self._clip = setting(clips) if any(t.clip for t in trainings) else None
        # What clipping multiplied the latest gradient by.
        self.clipped = np.ones(self.downhill.shape)
        self._scheduled = trainings if any(t.has_schedule for t in trainings) else ()

    @cached_property
    def penalised(self) -> Array:
        """1 for a weight and 0 for a bias."""
        ones = np.ones(self._architecture.parameter_count, self.g.dtype)
        for spec, matrix in zip(
            self._architecture.specs, self._architecture.matrices(ones), strict=True
        ):
            matrix[spec.bias_row :] = 0
        return ones

    def schedule(self, epochs: float) -> None:
        if self._scheduled:
            self.downhill.reshape(-1)[:] = [-t.rate_at(epochs) for t in self._scheduled]

    def gradient(self, total: Array, share: Array, movable: Array | None = None) -> None:
        """g = the batch's share of its total gradient, clipped, + l1 · sign(w) + l2 · w"""
        multiply(total, share, self.g)
        if self._clip is not None:
            g = self.g if movable is None else self.g * movable
            length = sqrt(np.vecdot(g, g)).reshape(self._clip.shape)
            self.clipped = np.minimum(self._clip / (length + CLIP_EPSILON), 1)
            self.g *= self.clipped
        if self.l1 is not None:
            np.sign(self.weights, self.spare)
            self.spare *= self.l1
            self.g += self.spare
        if self.l2 is not None:
            multiply(self.weights, self.l2, self.spare)
            self.g += self.spare


def sgd(d: OptimizerState) -> None:
    """change = −rate · g"""
    multiply(d.g, d.downhill, d.change)


def momentum(d: OptimizerState) -> None:
    """v ← momentum · v − rate · g, and change = v"""
    (velocity,) = d.memory
    sgd(d)
    velocity *= d.momentum
    velocity += d.change
    d.change[...] = velocity


def rmsprop(d: OptimizerState) -> None:
    """r ← decay · r + (1 − decay) · g², and change = −rate · g / √(r + epsilon)"""
    (squares,) = d.memory
    square(d.g, d.spare)
    _blend(squares, d.spare, d.decay, d.spare)
    add(squares, d.epsilon, d.spare)
    sqrt(d.spare, d.spare)
    sgd(d)
    d.change /= d.spare


def adam(d: OptimizerState) -> None:
    """Running means of g and g², corrected for having started at 0: −rate · m̂ / (√r̂ + epsilon)"""
    mean, squares = d.memory
    _blend(mean, d.g, d.mean_shares, d.spare)
    square(d.g, d.spare)
    _blend(squares, d.spare, d.square_shares, d.spare)
    divide(squares, 1 - ADAM_SECOND**d.updates, d.spare)
    sqrt(d.spare, d.spare)
    d.spare += d.epsilon
    divide(mean, d.spare, d.change)
    d.change *= d.downhill / (1 - ADAM_FIRST**d.updates)


def _blend(mean: Array, new: Array, shares: tuple[Array, Array], out: Array) -> None:
    """mean ← kept · mean + taken · new. `out` is room to work in."""
    kept, taken = shares
    multiply(new, taken, out)
    mean *= kept
    mean += out


class Optimizer(NamedTuple):
    change: Callable[[OptimizerState], None]
    # How many numbers it remembers for each weight.
    memory: int = 0
    epsilon: float = 0


OPTIMIZERS = {
    "sgd": Optimizer(sgd),
    "momentum": Optimizer(momentum, memory=1),
    "rmsprop": Optimizer(rmsprop, memory=1, epsilon=1e-7),
    "adam": Optimizer(adam, memory=2, epsilon=1e-8),
}


def epsilon_of(training: Training) -> float:
    return training.epsilon or OPTIMIZERS[training.optimizer].epsilon
