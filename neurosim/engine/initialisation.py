"""Seeded starting weights. Biases start at 0, except in a small start."""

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
    """A layer's weights, with its biases as the last row. Copy it to change it."""
    if start == "auto":
        kind = ACTIVATIONS.get(activation, ACTIVATIONS["identity"])
        start = "small" if kind.jump else "he" if kind.kink else "glorot"
    spread = 2 * SeededRandom(seed).uniform(RandomStream.START, key, (inputs + 1) * units) - 1
    weights: Array = spread.reshape(inputs + 1, units) * LIMITS[start](inputs, units)
    if start == "small":
        # Two decimals, so that the first steps can be done by pencil.
        weights = weights.round(2)
    else:
        weights[-1] = 0
    # Adding 0 turns −0 into 0.
    weights += 0.0
    weights.flags.writeable = False
    return weights
