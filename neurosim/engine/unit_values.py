"""A group of units that share an activation, with each of their values for a batch."""

from collections.abc import Sequence

import numpy as np

from neurosim.engine.arithmetic import Array, convert
from neurosim.engine.settings import Conventions


class UnitValues:
    def __init__(
        self,
        sum: Array,
        output: Array,
        work: Array | Sequence[Array],
        conventions: Conventions,
        threshold: float = 0,
    ) -> None:
        self.sum = sum
        self.output = output
        # error is ∂loss/∂output, slope is ∂output/∂sum, and delta is ∂loss/∂sum.
        self.error: Array = work[0]
        self.slope: Array = work[1]
        self.delta: Array = work[2]
        self.conventions = conventions
        # NumPy takes its own numbers faster than Python's.
        dtype = sum.dtype.name
        self.zero, self.one = np.array(0, dtype), np.array(1, dtype)
        # On many thousands of values, NumPy is quicker with a whole row of zeros than with one.
        self.is_large = sum.size > 4000 and dtype != "object"
        self.zeros = np.zeros(sum.shape[-1], dtype) if self.is_large else self.zero
        self.threshold = convert(threshold, dtype)
        self.dead_zone = convert(conventions.dead_zone or 0, dtype)
        # Softmax's largest sum and its total, for each example.
        self.peak, self.total = np.zeros((2, *sum.shape[:-2], 1, sum.shape[-1]), dtype)
