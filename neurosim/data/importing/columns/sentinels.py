"""Numbers such as −999, which instruments and surveys write where they have no value."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from neurosim.data.preparation.spelling import tidy

Floats = NDArray[np.float64]

_USUAL = re.compile(r"-1|-[1-9]0{2,}|-9(\.9+)?|-?9+[7-9](\.9+|\.25)?|-32768")


def suspects(values: Floats) -> Iterator[float]:
    """A column's values that are usual for the purpose, and lie far from all the others."""
    for value in (values.min(), values.max()) if len(values) >= 8 else ():
        if not _USUAL.fullmatch(tidy(float(value))):
            continue
        # −999 may mean “no answer”, and −998 “does not know”.
        alike = abs(values - value) <= (2 if abs(value) > 900 else 0)
        rest = values[~alike]
        times = len(values) - len(rest)
        if len(np.unique(rest)) < 4:
            continue
        gap = abs(rest - value).min() / np.ptp(rest)
        if value < 0 <= rest.min() and times > 1:
            # The only number below zero needs less of a gap.
            gap = np.inf if value < -9 else 2 * gap * (rest.min() > 2)
        if gap > (1 if times > 1 else 3) and (times > 1 or not 0 < value < 900):
            yield from np.unique(values[alike]).tolist()
