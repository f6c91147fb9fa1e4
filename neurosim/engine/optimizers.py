"""The update: from a batch's gradient g to a change in each weight.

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

# Adam's β₁ and β₂: how much of its running means of g and of g² it keeps at each update.
ADAM_FIRST = 0.9
ADAM_SECOND = 0.999
# Added to a gradient's length before dividing by it, as PyTorch does.
CLIP_EPSILON = 1e-6


class OptimizerState:
    """An optimizer's settings and working arrays, for one network or for a stack.

    `values` holds the parameters, and then each vector that the optimizer remembers. In a stack,
    each setting is a column with a value for each network.
    """

    def __init__(
        self, architecture: Architecture, trainings: Sequence[Training], values: Array
    ) -> None:
        # Settings are held as arrays, because NumPy takes its own numbers faster than Python's.
        def setting(by_network: list[float]) -> Array:
            column = convert(by_network, architecture.dtype)
            is_stack = values.ndim > 2
            return column.reshape(-1, 1) if is_stack else column.reshape(())

        def old_and_new_shares(decays: list[float]) -> tuple[Array, Array]:
            return setting(decays), setting([1 - decay for decay in decays])

        self._architecture = architecture
        self._trainings = trainings
        self.optimizer = OPTIMIZERS[trainings[0].optimizer]
        self.is_plain_descent = all(training.is_plain_descent for training in trainings)
        self.updates = 0

        self.weights = values[0]
        self.memory = list(values[1:])
        self.gradient, self.change, self.scratch = np.zeros((3, *values.shape[1:]), values.dtype)

        self.negative_rate = setting([-training.rate for training in trainings])
        self._has_schedule = any(training.has_schedule for training in trainings)
        self.momentum = setting([training.momentum for training in trainings])
        self.epsilon = setting([epsilon_of(training) for training in trainings])
        self.rmsprop_shares = old_and_new_shares([training.decay for training in trainings])
        self.adam_mean_shares = old_and_new_shares([ADAM_FIRST])
        self.adam_square_shares = old_and_new_shares([ADAM_SECOND])

        l1 = [training.l1 for training in trainings]
        l2 = [training.l2 for training in trainings]
        self._l1 = setting(l1) * self.weight_mask if any(l1) else None
        self._l2 = setting(l2) * self.weight_mask if any(l2) else None

        self._longest_gradient = None
        if any(training.clip for training in trainings):
            self._longest_gradient = setting([training.clip or np.inf for training in trainings])
        # What clipping multiplied the latest gradient by.
        self.clip_factor = np.ones(self.negative_rate.shape)

    @cached_property
    def weight_mask(self) -> Array:
        """A vector over the parameters, with 1 for a weight and 0 for a bias or a layer's state."""
        architecture = self._architecture
        mask = np.zeros(self.gradient.shape[-1], self.gradient.dtype)
        for spec, matrix in zip(architecture.specs, architecture.matrices(mask), strict=True):
            matrix[: spec.bias_row] = 1
        return mask

    def begin_update(self, number: int, updates_per_epoch: int) -> None:
        """Note the update's number, counted from 1, and take its rate from any schedule."""
        self.updates = number
        if self._has_schedule:
            epochs = number / updates_per_epoch
            negative_rates = [-training.rate_at(epochs) for training in self._trainings]
            self.negative_rate.reshape(-1)[:] = negative_rates

    def compute_gradient(
        self, gradient_sum: Array, batch_scale: Array, movable: Array | None = None
    ) -> None:
        """Set g = clip(batch_scale · gradient_sum) + l1 · sign(w) + l2 · w."""
        multiply(gradient_sum, batch_scale, self.gradient)
        if self._longest_gradient is not None:
            # Weights that cannot move do not count towards the length.
            counted = self.gradient if movable is None else self.gradient * movable
            length = sqrt(np.vecdot(counted, counted)).reshape(self._longest_gradient.shape)
            self.clip_factor = np.minimum(self._longest_gradient / (length + CLIP_EPSILON), 1)
            self.gradient *= self.clip_factor
        if self._l1 is not None:
            np.sign(self.weights, self.scratch)
            self.scratch *= self._l1
            self.gradient += self.scratch
        if self._l2 is not None:
            multiply(self.weights, self._l2, self.scratch)
            self.gradient += self.scratch


def sgd(state: OptimizerState) -> None:
    """Set change = −rate · g."""
    multiply(state.gradient, state.negative_rate, state.change)


def momentum(state: OptimizerState) -> None:
    """Update the velocity, v ← momentum · v − rate · g, and set change = v."""
    (velocity,) = state.memory
    sgd(state)
    velocity *= state.momentum
    velocity += state.change
    state.change[...] = velocity


def rmsprop(state: OptimizerState) -> None:
    """Update r ← decay · r + (1 − decay) · g², and set change = −rate · g / √(r + epsilon)."""
    (mean_square,) = state.memory
    scratch = state.scratch
    square(state.gradient, scratch)
    _update_running_mean(mean_square, scratch, state.rmsprop_shares, scratch)
    add(mean_square, state.epsilon, scratch)
    sqrt(scratch, scratch)
    sgd(state)
    state.change /= scratch


def adam(state: OptimizerState) -> None:
    """Update the running means m of g and r of g², and set change = −rate · m̂ / (√r̂ + epsilon).

    The means start at 0, so they are corrected: m̂ = m / (1 − β₁ᵗ) and r̂ = r / (1 − β₂ᵗ).
    """
    mean, mean_square = state.memory
    scratch = state.scratch
    _update_running_mean(mean, state.gradient, state.adam_mean_shares, scratch)
    square(state.gradient, scratch)
    _update_running_mean(mean_square, scratch, state.adam_square_shares, scratch)
    divide(mean_square, 1 - ADAM_SECOND**state.updates, scratch)
    sqrt(scratch, scratch)
    scratch += state.epsilon
    divide(mean, scratch, state.change)
    state.change *= state.negative_rate / (1 - ADAM_FIRST**state.updates)


def _update_running_mean(
    mean: Array, new: Array, shares: tuple[Array, Array], scratch: Array
) -> None:
    """Set mean ← old share · mean + new share · new, overwriting `scratch` on the way."""
    old_share, new_share = shares
    multiply(new, new_share, scratch)
    mean *= old_share
    mean += scratch


class Optimizer(NamedTuple):
    """A rule that turns the gradient into a change in each weight."""

    compute_change: Callable[[OptimizerState], None]
    # How many numbers it remembers for each weight.
    memory: int = 0
    # Its epsilon when the settings give none.
    epsilon: float = 0


OPTIMIZERS: dict[str, Optimizer] = {
    "sgd": Optimizer(sgd),
    "momentum": Optimizer(momentum, memory=1),
    "rmsprop": Optimizer(rmsprop, memory=1, epsilon=1e-7),
    "adam": Optimizer(adam, memory=2, epsilon=1e-8),
}


def epsilon_of(training: Training) -> float:
    """Return the epsilon in force: the one that the settings give, or the optimizer's own."""
    return training.epsilon or OPTIMIZERS[training.optimizer].epsilon
