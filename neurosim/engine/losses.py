"""Losses, each beside the delta that it gives the output units.

`terms` gives each output unit's share of each example's loss. The perceptron and ADALINE are two
more entries: they differ from backpropagation only in where the error is taken.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import subtract

from neurosim.engine.activations import Activation
from neurosim.engine.arithmetic import Array
from neurosim.engine.unit_values import UnitValues


class Loss(NamedTuple):
    terms: Callable[[UnitValues, Array], Array]
    backward: Callable[[UnitValues, Array, Activation], None]


def _square(u: UnitValues, miss: Array) -> Array:
    return miss * miss / 2 if u.conventions.half else miss * miss


def _square_slope(u: UnitValues, guess: Array, target: Array, out: Array) -> None:
    subtract(guess, target, out)
    if not u.conventions.half:
        out *= 2


def squared(u: UnitValues, target: Array) -> Array:
    """½ (target − output)²"""
    return _square(u, target - u.output)


def squared_backward(u: UnitValues, target: Array, activation: Activation) -> None:
    _square_slope(u, u.output, target, u.error)
    activation.backward(u)


def binary_log(u: UnitValues, target: Array) -> Array:
    """−target · ln(output) − (1 − target) · ln(1 − output), from the sum: it cannot overflow."""
    terms: Array = np.maximum(u.sum, u.zero) - target * u.sum + np.log1p(np.exp(-np.abs(u.sum)))
    return terms


def categorical_log(u: UnitValues, target: Array) -> Array:
    """−target · ln(output), from the sums."""
    terms: Array = target * (u.peak - u.sum + np.log(u.total))
    return terms


def log_backward(u: UnitValues, target: Array, activation: Activation) -> None:
    """The slopes of the logarithm and of the sigmoid, or the softmax, cancel."""
    subtract(u.output, target, u.delta)


def perceptron_backward(u: UnitValues, target: Array, activation: Activation) -> None:
    """Rosenblatt takes the error after the step."""
    subtract(u.output, target, u.error)
    if u.conventions.perceptron_update == "target":
        u.delta[...] = np.where(u.error != 0, -target, u.zero)
    else:
        u.delta[...] = u.error


def adaline(u: UnitValues, target: Array) -> Array:
    """½ (target − sum)²: Widrow and Hoff take the error before the step."""
    return _square(u, target - u.sum)


def adaline_backward(u: UnitValues, target: Array, activation: Activation) -> None:
    _square_slope(u, u.sum, target, u.delta)


LOSSES = {
    "squared": Loss(squared, squared_backward),
    "binary_log": Loss(binary_log, log_backward),
    "categorical_log": Loss(categorical_log, log_backward),
    "perceptron": Loss(squared, perceptron_backward),
    "adaline": Loss(adaline, adaline_backward),
}

# The log loss that belongs with an output's activation.
LOG_LOSSES = {"sigmoid": "binary_log", "softmax": "categorical_log"}
