"""A shortcut that changes no number: a perceptron passes over the examples that it gets right."""

import numpy as np

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.batches import Dealer
from neurosim.engine.pencil import ROUNDING, Array
from neurosim.engine.shape import Shape

_FARTHEST = 128


def applies(shape: Shape, dealer: Dealer) -> bool:
    """To a lone perceptron on floats, which takes one example at a time."""
    is_lone = len(dealer.members) == 1 and dealer.size == 1
    return is_lone and shape.heads[0].loss == "perceptron" and shape.dtype == "float64"


def surely_right(shape: Shape, parameters: Array, dealer: Dealer, update: int, most: int) -> int:
    """How many of the next examples it gets right, and so learns nothing from."""
    count = min(most, _FARTHEST)
    inputs, targets = dealer.upcoming(update, count)
    (weights,) = shape.matrices(parameters)
    no, yes = ACTIVATIONS[shape.heads[0].activation].levels
    sums = inputs.dot(weights)
    doubt = 10 * ROUNDING * abs(inputs).dot(abs(weights)) + (shape.conventions.dead_zone or 0)
    right = np.where(sums > 0, yes, no) == targets
    sure = (right & (abs(sums) > doubt)).all(axis=1)
    first_unsure = int(sure.argmin())
    return count if sure[first_unsure] else first_unsure
