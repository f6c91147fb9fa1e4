"""Seeded starting weights. Biases start at 0, except in the start called "small"."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

StartName = Literal["auto", "glorot", "he", "small", "zeros"]

# Weights are spread evenly up to this limit, given the layer's inputs and units.
LIMITS: dict[str, Callable[[int, int], float]] = {
    "glorot": lambda inputs, units: math.sqrt(6 / (inputs + units)),
    "he": lambda inputs, units: math.sqrt(6 / inputs),
    "small": lambda inputs, units: 0.5,
    "zeros": lambda inputs, units: 0,
}


@lru_cache(maxsize=8)
def draw(start: StartName, activation: str, inputs: int, units: int, seed: int, key: int) -> Array:
    """Return random weights of shape (inputs + 1, units), with the biases as the last row.

    `key` tells the layers of one network apart. The array is cached, and so is read-only.
    """
    if start == "auto":
        start = _usual_start(activation)
    uniform = SeededRandom(seed).uniform(RandomStream.START, key, (inputs + 1) * units)
    weights: Array = (2 * uniform - 1).reshape(inputs + 1, units) * LIMITS[start](inputs, units)
    if start == "small":
        # Two decimals, so that the first steps can be done by pencil.
        weights = weights.round(2)
    else:
        weights[-1] = 0
    # Adding 0 turns −0 into 0.
    weights += 0.0
    weights.flags.writeable = False
    return weights


def _usual_start(name: str) -> StartName:
    """Return the start that suits an activation."""
    activation = ACTIVATIONS.get(name, ACTIVATIONS["identity"])
    if activation.is_step:
        return "small"
    return "he" if activation.kink else "glorot"
