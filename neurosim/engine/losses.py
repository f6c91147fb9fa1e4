"""Losses, each beside the delta that it gives the output units.

The perceptron and ADALINE are two more entries: they differ from backpropagation only in where the
error is taken.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import subtract

from neurosim.engine.activations import Activation
from neurosim.engine.arithmetic import Array
from neurosim.engine.unit_values import UnitValues


class Loss(NamedTuple):
    """A loss and its derivative. Both take the output units, and targets as [unit, example]."""

    # Returns each unit's part of each example's loss.
    terms: Callable[[UnitValues, Array], Array]
    # Sets each unit's delta, which is ∂loss/∂sum.
    backward: Callable[[UnitValues, Array, Activation], None]


def _square(units: UnitValues, difference: Array) -> Array:
    square: Array = difference * difference
    return square / 2 if units.conventions.half else square


def _square_slope(units: UnitValues, prediction: Array, target: Array, out: Array) -> None:
    subtract(prediction, target, out)
    if not units.conventions.half:
        out *= 2


def squared(units: UnitValues, target: Array) -> Array:
    """Return ½ (target − output)², or the same without the ½."""
    return _square(units, target - units.output)


def squared_backward(units: UnitValues, target: Array, activation: Activation) -> None:
    """Set error = output − target, and delta = error · the activation's slope."""
    _square_slope(units, units.output, target, units.error)
    activation.backward(units)


def binary_log(units: UnitValues, target: Array) -> Array:
    """Return −target · ln(output) − (1 − target) · ln(1 − output), for a sigmoid output."""
    # It is computed from the sum, in a form that cannot overflow.
    terms: Array = (
        np.maximum(units.sum, units.zero)
        - target * units.sum
        + np.log1p(np.exp(-np.abs(units.sum)))
    )
    return terms


def categorical_log(units: UnitValues, target: Array) -> Array:
    """Return −target · ln(output) for a softmax output, computed from the sums."""
    terms: Array = target * (units.peak - units.sum + np.log(units.total))
    return terms


def log_backward(units: UnitValues, target: Array, activation: Activation) -> None:
    """Set delta = output − target. The slopes of the logarithm and of the activation cancel."""
    subtract(units.output, target, units.delta)


def perceptron_backward(units: UnitValues, target: Array, activation: Activation) -> None:
    """Set the delta by Rosenblatt's rule, which takes the error after the step function."""
    subtract(units.output, target, units.error)
    if units.conventions.perceptron_update == "target":
        units.delta[...] = np.where(units.error != 0, -target, units.zero)
    else:
        units.delta[...] = units.error


def adaline(units: UnitValues, target: Array) -> Array:
    """Return ½ (target − sum)². Widrow and Hoff take the error before the step function."""
    return _square(units, target - units.sum)


def adaline_backward(units: UnitValues, target: Array, activation: Activation) -> None:
    """Set delta = sum − target."""
    _square_slope(units, units.sum, target, units.delta)


LOSSES = {
    "squared": Loss(squared, squared_backward),
    "binary_log": Loss(binary_log, log_backward),
    "categorical_log": Loss(categorical_log, log_backward),
    "perceptron": Loss(squared, perceptron_backward),
    "adaline": Loss(adaline, adaline_backward),
}

# The log loss that belongs with an output's activation.
LOG_LOSSES = {"sigmoid": "binary_log", "softmax": "categorical_log"}
