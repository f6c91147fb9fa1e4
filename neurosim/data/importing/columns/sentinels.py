"""Sentinels: numbers such as −999, which instruments and surveys write for a missing value."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from neurosim.data.preparation.spelling import tidy

Floats = NDArray[np.float64]

# The usual ones: −1, −100, −9.9, 98, 99.9, −999, −999.25, −32768 and the like.
_USUAL = re.compile(r"-1|-[1-9]0{2,}|-9(\.9+)?|-?9+[7-9](\.9+|\.25)?|-32768")


def likely_sentinels(values: Floats) -> Iterator[float]:
    """Yield a column's extreme values that are usual sentinels and lie far from all the others."""
    if len(values) < 8:
        return
    for value in (values.min(), values.max()):
        if not _USUAL.fullmatch(tidy(float(value))):
            continue
        # −999 may mean “no answer”, and −998 “does not know”.
        is_alike = abs(values - value) <= (2 if abs(value) > 900 else 0)
        rest = values[~is_alike]
        if len(np.unique(rest)) < 4:
            continue
        # The distance to the nearest other value, as a multiple of the others' range.
        gap = abs(rest - value).min() / np.ptp(rest)
        if is_alike.sum() == 1:
            # A single 99 may be a good score.
            is_sentinel = gap > 3 and not 0 < value < 900
        elif value < 0 <= rest.min():
            # The only number below zero needs less of a gap, but −1 is ordinary beside 0, 1 and 2.
            is_sentinel = value < -9 or (rest.min() > 2 and gap > 0.5)
        else:
            is_sentinel = gap > 1
        if is_sentinel:
            yield from np.unique(values[is_alike]).tolist()
