"""Pencil arithmetic: a sum that is zero on paper is zero here.

In binary 0.1 + 0.2 − 0.3 is not 0, and a step would fire wrongly. A classroom perceptron therefore
runs on arrays of exact fractions. Other networks with a step or a kink run on floats, and settle
each sum that misses the threshold by no more than the rounding of its own terms.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# The engine's arrays hold float64, float32, or objects that are exact fractions.
Array = NDArray[Any]
Floats = NDArray[np.float64]

# The most that rounding is taken to move a sum, relative to the sizes of its terms.
ROUNDING = 1e-12


@lru_cache(maxsize=4096)
def on_paper(value: float) -> Fraction:
    """Return the number that a person meant: 1/10 for 0.1, and 1/3 for 0.333…"""
    # A float that needs more than 15 digits was not typed as a decimal, but may be a fraction.
    if float(f"{value:.15g}") != value:
        simple = Fraction(value).limit_denominator(10**6)
        if float(simple) == value:
            return simple
    return Fraction(repr(value))


def convert(values: ArrayLike, dtype: str) -> Array:
    """Return the values as an array of "float64", "float32", or "object" for exact fractions."""
    array = np.asarray(values)
    if dtype != "object":
        return floats(array).astype(dtype, copy=False)
    if array.dtype == object:
        return array
    exact = [on_paper(value) for value in array.astype(float).ravel().tolist()]
    return np.array(exact, dtype=object).reshape(array.shape)


def floats(array: Array) -> Array:
    """Return an array of fractions as floats, and any other array unchanged."""
    if array.dtype != object:
        return array
    return within_range(array).astype(float)


def within_range(array: Array) -> Array:
    """Return a copy in which any fraction that is too large for a float has become infinite."""
    if array.dtype != object:
        return array.copy()
    return np.array([_within_range(value) for value in array.flat], object).reshape(array.shape)


def _within_range(value: Fraction) -> Fraction | float:
    if abs(value) < 1e308:
        return value
    return math.inf if value > 0 else -math.inf


def any_typed(values: Array) -> bool:
    """Return whether some of these values look typed (0.25, 1/3) rather than drawn or learned."""
    return any(0 < abs(on_paper(value).numerator) < 10**7 for value in values.ravel().tolist())


def settle(sums: Array, terms: Array, tie: Array | float) -> None:
    """Set to `tie`, in place, each sum that differs from it only by rounding.

    `terms` has, for each sum, the total of the absolute values of its terms.
    """
    np.copyto(sums, tie, where=np.abs(sums - tie) < ROUNDING * terms)
