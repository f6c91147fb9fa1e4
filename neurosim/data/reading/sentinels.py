"""Numbers such as −999, which instruments and surveys write where they have no value."""

import re

import numpy as np
from numpy.typing import NDArray

from neurosim.data.spelling import tidy

Floats = NDArray[np.float64]

_USUAL = re.compile(r"-1|-[1-9]0{2,}|-9+(\.9+)?|9{2,}(\.9+)?|-32768")


def suspect(values: Floats) -> float | None:
    """A column's value that is usual for the purpose, and lies far from all the others."""
    for value in (values.min(), values.max()) if len(values) >= 8 else ():
        if not _USUAL.fullmatch(tidy(float(value))):
            continue
        rest = values[values != value]
        times = len(values) - len(rest)
        if len(np.unique(rest)) < 4:
            continue
        gap = abs(rest - value).min() / np.ptp(rest)
        if value < 0 <= rest.min() and times > 1:
            # The only number below zero needs less of a gap.
            gap = np.inf if value < -9 else 2 * gap * (rest.min() > 2)
        if gap > (1 if times > 1 else 3):
            return float(value)
    return None
