"""Activations, each beside its derivative.

`forward` turns a unit's sum into its output. `backward` turns the error that reaches the unit into
its delta: the error times the activation's slope. Until then, `delta` is room to work in.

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
    forward: Callable[[UnitValues], None]
    backward: Callable[[UnitValues], None]
    # The outputs that stand for "no" and for "yes".
    levels: tuple[float, float] = (0, 1)
    # The output leaps at the threshold, or the slope does.
    jump: bool = False
    kink: bool = False
    # Every output lies within the levels.
    bounded: bool = True


def step(u: UnitValues) -> None:
    fires = np.greater_equal if u.conventions.step_at_zero else np.greater
    u.output[...] = np.where(fires(u.sum, u.threshold), u.one, u.zero)


def sign(u: UnitValues) -> None:
    step(u)
    u.output[...] = 2 * u.output - 1
    if u.conventions.dead_zone is not None:
        u.output[abs(u.sum) <= u.dead_zone] = 0


def flat_backward(u: UnitValues) -> None:
    u.slope.fill(0)
    u.delta.fill(0)


def identity(u: UnitValues) -> None:
    u.output[...] = u.sum


def identity_backward(u: UnitValues) -> None:
    u.slope.fill(1)
    u.delta[...] = u.error


def sigmoid(u: UnitValues) -> None:
    """1 / (1 + e^−sum)"""
    # Going by way of `delta` is three times as quick, on a lone number, as working in place.
    negative(u.sum, u.delta)
    exp(u.delta, u.output)
    add(u.one, u.output, u.delta)
    reciprocal(u.delta, u.output)


def sigmoid_backward(u: UnitValues) -> None:
    """slope = output · (1 − output)"""
    subtract(u.one, u.output, u.delta)
    multiply(u.output, u.delta, u.slope)
    multiply(u.error, u.slope, u.delta)


def tanh(u: UnitValues) -> None:
    np.tanh(u.sum, u.output)


def tanh_backward(u: UnitValues) -> None:
    """slope = 1 − output²"""
    square(u.output, u.delta)
    subtract(u.one, u.delta, u.slope)
    multiply(u.error, u.slope, u.delta)


def relu(u: UnitValues) -> None:
    np.maximum(u.sum, u.zeros, out=u.output)


def relu_backward(u: UnitValues) -> None:
    """slope = 1 where the output is positive, else 0"""
    if u.is_large:
        np.greater(u.output, u.zero, u.slope)
    else:
        np.sign(u.output, u.slope)
    multiply(u.error, u.slope, u.delta)


def leaky_relu(u: UnitValues) -> None:
    multiply(u.sum, LEAK, u.output)
    np.maximum(u.sum, u.output, out=u.output)


def leaky_relu_backward(u: UnitValues) -> None:
    """slope = 1 where the sum is positive, else the leak"""
    np.sign(u.sum, u.delta)
    np.maximum(u.delta, LEAK, out=u.slope)
    multiply(u.error, u.slope, u.delta)


def softmax(u: UnitValues) -> None:
    """e^sum / Σ e^sum. Taking the largest sum from each changes nothing, and cannot overflow."""
    np.maximum.reduce(u.sum, axis=-2, keepdims=True, out=u.peak)
    subtract(u.sum, u.peak, u.output)
    exp(u.output, u.output)
    np.add.reduce(u.output, axis=-2, keepdims=True, out=u.total)
    divide(u.output, u.total, u.output)


def softmax_backward(u: UnitValues) -> None:
    """Each sum moves every output, so delta = output · (error − Σ error · output)."""
    shared = (u.error * u.output).sum(axis=-2, keepdims=True)
    multiply(u.output, u.error - shared, u.delta)


ActivationName = Literal[
    "step", "sign", "identity", "sigmoid", "tanh", "relu", "leaky_relu", "softmax"
]
ACTIVATIONS = {
    "step": Activation(step, flat_backward, jump=True),
    "sign": Activation(sign, flat_backward, levels=(-1, 1), jump=True),
    "identity": Activation(identity, identity_backward, bounded=False),
    "sigmoid": Activation(sigmoid, sigmoid_backward),
    "tanh": Activation(tanh, tanh_backward, levels=(-1, 1)),
    "relu": Activation(relu, relu_backward, kink=True, bounded=False),
    "leaky_relu": Activation(leaky_relu, leaky_relu_backward, kink=True, bounded=False),
    "softmax": Activation(softmax, softmax_backward),
}
JUMPS = tuple(name for name, activation in ACTIVATIONS.items() if activation.jump)


def dead_zone(activation: str, conventions: Conventions) -> float | None:
    """Only the sign has one."""
    return conventions.dead_zone if activation == "sign" else None
