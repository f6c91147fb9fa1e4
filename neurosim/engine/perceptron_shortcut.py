"""A shortcut that changes no number: a perceptron passes over the examples that it gets right."""

import numpy as np

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import ROUNDING, Array
from neurosim.engine.batches import BatchLoader

_FARTHEST = 128


def applies(architecture: Architecture, loader: BatchLoader) -> bool:
    """To a lone perceptron on floats, which takes one example at a time."""
    is_lone = len(loader.members) == 1 and loader.size == 1
    return (
        is_lone and architecture.heads[0].loss == "perceptron" and architecture.dtype == "float64"
    )


def surely_right(
    architecture: Architecture, parameters: Array, loader: BatchLoader, update: int, most: int
) -> int:
    """How many of the next examples it gets right, and so learns nothing from."""
    count = min(most, _FARTHEST)
    inputs, targets = loader.upcoming(update, count)
    (weights,) = architecture.matrices(parameters)
    no, yes = ACTIVATIONS[architecture.heads[0].activation].levels
    sums = inputs.dot(weights)
    doubt = 10 * ROUNDING * abs(inputs).dot(abs(weights)) + (
        architecture.conventions.dead_zone or 0
    )
    right = np.where(sums > 0, yes, no) == targets
    sure = (right & (abs(sums) > doubt)).all(axis=1)
    first_unsure = int(sure.argmin())
    return count if sure[first_unsure] else first_unsure
