"""Pencil arithmetic: a sum that is zero on paper is zero here.

In binary 0.1 + 0.2 − 0.3 is not 0, and a step would fire wrongly. A classroom perceptron therefore
runs on arrays of exact fractions. Other networks with a step or a kink run on floats, and settle
each sum that misses the edge by no more than the rounding of its own terms.
"""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]

ROUNDING = 1e-12


@lru_cache(maxsize=4096)
def on_paper(value: float) -> Fraction:
    """The number that a person meant: 1/10 for 0.1, and 1/3 for 0.333…"""
    if float(f"{value:.15g}") != value:
        simple = Fraction(value).limit_denominator(10**6)
        if float(simple) == value:
            return simple
    return Fraction(repr(value))


def convert(values: ArrayLike, dtype: str) -> Array:
    """The values in one of the engine's arithmetics."""
    array = np.asarray(values)
    if dtype != "object":
        return floats(array).astype(dtype, copy=False)
    if array.dtype == object:
        return array
    exact = [on_paper(value) for value in array.astype(float).ravel().tolist()]
    return np.array(exact, dtype=object).reshape(array.shape)


def floats(array: Array) -> Array:
    """An array of fractions as floats, and any other as it is."""
    if array.dtype != object:
        return array
    return within_range(array).astype(float)


def within_range(array: Array) -> Array:
    """A copy in which any fraction too large for a float is infinite, as a float would be."""
    if array.dtype != object:
        return array.copy()
    kept = [v if abs(v) < 1e308 else math.inf if v > 0 else -math.inf for v in array.flat]
    return np.array(kept, object).reshape(array.shape)


def any_typed(values: Array) -> bool:
    """Whether some of these look typed (0.25, 1/3) rather than drawn or learned."""
    return any(0 < abs(on_paper(v).numerator) < 10**7 for v in values.ravel().tolist())


def settle(sums: Array, terms: Array, edge: Array | float) -> None:
    """Put on the edge each sum that only the rounding of its terms keeps off it."""
    np.copyto(sums, edge, where=np.abs(sums - edge) < ROUNDING * terms)
