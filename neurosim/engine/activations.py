"""Activations, each beside its derivative.

`forward` turns a unit's sum into its output. `backward` turns the error that reaches the unit into
its delta: the error times the activation's slope. Until then, `delta` serves as scratch space.

NumPy writes each result into the last argument, so `multiply(a, b, c)` is c = a · b. On a few units
that is a fifth quicker than naming it with `out=`.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy import add, divide, exp, multiply, negative, reciprocal, square, subtract

from neurosim.engine.settings import Conventions
from neurosim.engine.unit_values import UnitValues

LEAK = 0.01


class Activation(NamedTuple):
    """An activation's two functions, and what the rest of the program must know about it."""

    forward: Callable[[UnitValues], None]
    backward: Callable[[UnitValues], None]
    # The outputs that stand for "no" and for "yes".
    no_yes_values: tuple[float, float] = (0, 1)
    # The output is discontinuous at the threshold, as a step's is.
    is_step: bool = False
    # The slope is discontinuous at 0, as ReLU's is.
    kink: bool = False
    # Every output lies within the no_yes_values.
    bounded: bool = True


def step(units: UnitValues) -> None:
    """output = 1 past the threshold, else 0"""
    fires = np.greater_equal if units.conventions.step_at_zero else np.greater
    units.output[...] = np.where(fires(units.sum, units.threshold), units.one, units.zero)


def sign(units: UnitValues) -> None:
    """output = 1 past the threshold, else −1; but 0 within any dead zone"""
    step(units)
    units.output[...] = 2 * units.output - 1
    if units.conventions.dead_zone is not None:
        units.output[abs(units.sum) <= units.dead_zone] = 0


def flat_backward(units: UnitValues) -> None:
    """slope = 0, since a step and a sign are flat on both sides of the threshold"""
    units.slope.fill(0)
    units.delta.fill(0)


def identity(units: UnitValues) -> None:
    units.output[...] = units.sum


def identity_backward(units: UnitValues) -> None:
    units.slope.fill(1)
    units.delta[...] = units.error


def sigmoid(units: UnitValues) -> None:
    """output = 1 / (1 + e^−sum)"""
    # Going by way of `delta` is three times as quick, on a lone number, as working in place.
    negative(units.sum, units.delta)
    exp(units.delta, units.output)
    add(units.one, units.output, units.delta)
    reciprocal(units.delta, units.output)


def sigmoid_backward(units: UnitValues) -> None:
    """slope = output · (1 − output)"""
    subtract(units.one, units.output, units.delta)
    multiply(units.output, units.delta, units.slope)
    multiply(units.error, units.slope, units.delta)


def tanh(units: UnitValues) -> None:
    np.tanh(units.sum, units.output)


def tanh_backward(units: UnitValues) -> None:
    """slope = 1 − output²"""
    square(units.output, units.delta)
    subtract(units.one, units.delta, units.slope)
    multiply(units.error, units.slope, units.delta)


def relu(units: UnitValues) -> None:
    """output = max(sum, 0)"""
    np.maximum(units.sum, units.zeros, out=units.output)


def relu_backward(units: UnitValues) -> None:
    """slope = 1 where the output is positive, else 0"""
    # Both give the same numbers, and each is the quicker at its size.
    if units.is_large:
        np.greater(units.output, units.zero, units.slope)
    else:
        np.sign(units.output, units.slope)
    multiply(units.error, units.slope, units.delta)


def leaky_relu(units: UnitValues) -> None:
    """output = max(sum, leak · sum)"""
    multiply(units.sum, LEAK, units.output)
    np.maximum(units.sum, units.output, out=units.output)


def leaky_relu_backward(units: UnitValues) -> None:
    """slope = 1 where the sum is positive, else the leak"""
    np.sign(units.sum, units.delta)
    np.maximum(units.delta, LEAK, out=units.slope)
    multiply(units.error, units.slope, units.delta)


def softmax(units: UnitValues) -> None:
    """output = e^sum / Σ e^sum"""
    # Subtracting the largest sum from each changes no output, and prevents an overflow.
    np.maximum.reduce(units.sum, axis=-2, keepdims=True, out=units.peak)
    subtract(units.sum, units.peak, units.output)
    exp(units.output, units.output)
    np.add.reduce(units.output, axis=-2, keepdims=True, out=units.total)
    divide(units.output, units.total, units.output)


def softmax_backward(units: UnitValues) -> None:
    """Each sum moves every output, so delta = output · (error − Σ error · output)."""
    shared = (units.error * units.output).sum(axis=-2, keepdims=True)
    multiply(units.output, units.error - shared, units.delta)


ActivationName = Literal[
    "step", "sign", "identity", "sigmoid", "tanh", "relu", "leaky_relu", "softmax"
]
ACTIVATIONS = {
    "step": Activation(step, flat_backward, is_step=True),
    "sign": Activation(sign, flat_backward, no_yes_values=(-1, 1), is_step=True),
    "identity": Activation(identity, identity_backward, bounded=False),
    "sigmoid": Activation(sigmoid, sigmoid_backward),
    "tanh": Activation(tanh, tanh_backward, no_yes_values=(-1, 1)),
    "relu": Activation(relu, relu_backward, kink=True, bounded=False),
    "leaky_relu": Activation(leaky_relu, leaky_relu_backward, kink=True, bounded=False),
    "softmax": Activation(softmax, softmax_backward),
}
JUMPS = tuple(name for name, activation in ACTIVATIONS.items() if activation.is_step)


def dead_zone(activation: str, conventions: Conventions) -> float | None:
    """Return how far from 0 a sum gives the output 0. Only the sign can have such a zone."""
    return conventions.dead_zone if activation == "sign" else None
