"""Rows that each sum up one part of a table, as a region does its provinces."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def subtotals(values: Floats) -> list[int]:
    """Their places, with the grand total's. Only parts that cover the whole table count."""
    if values.shape[1] < 2 or len(values) < 6:
        return []
    last = len(values) - 1
    return _after_parts(values) or [last - place for place in _after_parts(values[::-1])]


def _after_parts(values: Floats) -> list[int]:
    found: list[int] = []
    first = 0
    # Each part is followed by its sum, and the last perhaps by the sum of them all.
    while (ends := _are_equal(np.cumsum(values[first:-1], axis=0)[1:], values[first + 2 :])).any():
        found.append(first := first + 2 + int(ends.argmax()))
        first += 1
    has_total = first == len(values) - 1 and _are_equal(values[found].sum(axis=0), values[-1])
    if len(found) > 1 and (has_total or first == len(values)):
        return [*found, *range(first, len(values))]
    # Or the sums of all the parts stand together, between the rows and their total.
    before, total = np.cumsum(values[:-1], axis=0), values[-1]
    last = int((whole := _are_equal(before, total)).argmax())
    if whole.any() and _are_equal(before[-1], 2 * total) and 2 * last >= len(values) - 1:
        return [*range(last + 1, len(values))]
    return []


def _are_equal(one: Floats, other: Floats) -> NDArray[np.bool_]:
    return np.asarray((np.isclose(one, other, rtol=1e-6) & (other != 0)).all(axis=-1))
