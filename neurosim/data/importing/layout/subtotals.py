"""Finding subtotals by their numbers alone, as when a region's row adds up its provinces' rows.

Two layouts are known, and each also upside down. Here the sums are in brackets:

    1, 2, (3), 4, 5, (9), (12)      each part is followed by its sum; the grand total is optional
    1, 2, 4, 5, (3), (9), (12)      the sums stand together, before the grand total
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def subtotals(values: Floats) -> list[int]:
    """Return the rows of `values` (rows, columns) that are subtotals or the grand total.

    The parts must cover the whole table and add up in every column, so that chance is ruled out.
    """
    if values.shape[1] < 2 or len(values) < 6:
        return []
    last = len(values) - 1
    return _sums_below_parts(values) or [last - row for row in _sums_below_parts(values[::-1])]


def _sums_below_parts(values: Floats) -> list[int]:
    return _sums_after_each_part(values) or _sums_at_the_end(values)


def _sums_after_each_part(values: Floats) -> list[int]:
    sum_rows: list[int] = []
    start = 0
    while True:
        # A part has at least two rows, so its sum is at `start + 2` or later.
        running_sums = np.cumsum(values[start:-1], axis=0)[1:]
        is_sum = _are_equal(running_sums, values[start + 2 :])
        if not is_sum.any():
            break
        sum_rows.append(start + 2 + int(is_sum.argmax()))
        start = sum_rows[-1] + 1
    has_total = start == len(values) - 1 and _are_equal(values[sum_rows].sum(axis=0), values[-1])
    if len(sum_rows) > 1 and (has_total or start == len(values)):
        return [*sum_rows, *range(start, len(values))]
    return []


def _sums_at_the_end(values: Floats) -> list[int]:
    # The examples add up to the total, and the subtotals after them add up to it once more.
    running_sums = np.cumsum(values[:-1], axis=0)
    total = values[-1]
    reaches_total = _are_equal(running_sums, total)
    last_example = int(reaches_total.argmax())
    are_most_examples = 2 * last_example >= len(values) - 1
    if reaches_total.any() and _are_equal(running_sums[-1], 2 * total) and are_most_examples:
        return [*range(last_example + 1, len(values))]
    return []


def _are_equal(one: Floats, other: Floats) -> NDArray[np.bool_]:
    """Say of each row whether the two agree in every column. Zeros prove nothing, so they fail."""
    return np.asarray((np.isclose(one, other, rtol=1e-6) & (other != 0)).all(axis=-1))
