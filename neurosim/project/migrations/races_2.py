"""Completing a race that format 1 or 2 saved, which has no scores on all rows.

This is done when the race is shown, and not when the file is opened. A race that is only saved
again stays as it was, so a file of format 3 may hold such a race too.
"""

import numpy as np

from neurosim.engine.arithmetic import Array

# For each runner, those formats saved its number of points, its epoch and its verdict. Today four
# more columns hold its loss and its accuracy on each of two sets.
_OLD_COLUMNS = 3
_NEW_COLUMNS = 4


def with_result_columns(states: Array) -> Array:
    """Return a race's array [runner, column], with NaN for "not measured" in any new columns."""
    if states.shape[1:] != (_OLD_COLUMNS,):
        return states
    return np.hstack([states, np.full((len(states), _NEW_COLUMNS), np.nan)])
