"""The arrays on which an activation or a loss works."""

import numpy as np

from neurosim.engine.arithmetic import Array, convert
from neurosim.engine.settings import Conventions


class UnitValues:
    """The values of a group of units that share an activation, each as (units, examples)."""

    def __init__(
        self,
        sum: Array,
        output: Array,
        error: Array,
        slope: Array,
        delta: Array,
        conventions: Conventions,
        threshold: float = 0,
    ) -> None:
        self.sum = sum
        self.output = output
        # error is ∂loss/∂output, slope is ∂output/∂sum, and delta is ∂loss/∂sum.
        self.error = error
        self.slope = slope
        self.delta = delta
        self.conventions = conventions
        # NumPy takes its own numbers faster than Python's.
        dtype = sum.dtype.name
        self.zero = np.array(0, dtype)
        self.one = np.array(1, dtype)
        # On many thousands of values, NumPy is quicker with a whole row of zeros than with one.
        self.is_large = sum.size > 4000 and dtype != "object"
        self.zeros = np.zeros(sum.shape[-1], dtype) if self.is_large else self.zero
        self.threshold = convert(threshold, dtype)
        self.dead_zone = convert(conventions.dead_zone or 0, dtype)
        # For each example, softmax keeps its largest sum and its Σ e^(sum − largest) here.
        self.peak, self.total = np.zeros((2, *sum.shape[:-2], 1, sum.shape[-1]), dtype)
