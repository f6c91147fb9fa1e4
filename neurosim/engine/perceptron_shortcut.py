"""A shortcut that changes no number: a perceptron passes over the examples that it gets right."""

import numpy as np

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import ROUNDING, Array
from neurosim.engine.batches import BatchLoader

_MOST_EXAMPLES_AHEAD = 128


def applies(architecture: Architecture, loader: BatchLoader) -> bool:
    """Return whether this is a lone perceptron on floats, which takes one example at a time."""
    return (
        len(loader.setups) == 1
        and loader.batch_size == 1
        and architecture.heads[0].loss == "perceptron"
        and architecture.dtype == "float64"
    )


def count_surely_right(
    architecture: Architecture, parameters: Array, loader: BatchLoader, update: int, most: int
) -> int:
    """Return how many examples in a row, from this update on, would change no weight."""
    count = min(most, _MOST_EXAMPLES_AHEAD)
    inputs, targets = loader.loaded_examples(update, count)
    (weights,) = architecture.matrices(parameters)
    low, high = ACTIVATIONS[architecture.heads[0].activation].no_yes_values
    sums = inputs.dot(weights)
    is_right = np.where(sums > 0, high, low) == targets
    # A sum near 0 might round the other way in the network itself, or lie in the dead zone.
    dead_zone = architecture.conventions.dead_zone or 0
    margin = 10 * ROUNDING * abs(inputs).dot(abs(weights)) + dead_zone
    is_sure = (is_right & (abs(sums) > margin)).all(axis=1)
    first_unsure = int(is_sure.argmin())
    return count if is_sure[first_unsure] else first_unsure
