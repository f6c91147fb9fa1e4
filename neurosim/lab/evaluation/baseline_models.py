"""Two simple ways of answering without a network, which show how much the inputs can tell.

Neither sees the answer of the row that it is asked about, so neither does well on noise.
Each takes `inputs` [example, input] with no column for the bias, `targets` [example, output], and
the rows that are `asked` about. It yields some answers of shape [asked row, output], or none if it
does not suit the data.
"""

from collections.abc import Iterator

import numpy as np

from neurosim.engine.arithmetic import Array

_NEIGHBOURS = (1, 3, 9)
# With more inputs than this, a fit would keep the window waiting.
_MOST_FITTED_INPUTS = 200


def nearest(inputs: Array, targets: Array, asked: Array) -> Iterator[Array]:
    """Yield the mean target of the nearest rows, for each of a few numbers of neighbours."""
    inputs = inputs - inputs.mean(axis=0)
    squared_lengths = (inputs**2).sum(axis=1)
    # These are squared distances, as [asked row, any row].
    distances = squared_lengths[asked, None] + squared_lengths - 2 * inputs[asked] @ inputs.T
    # A copy of the row would give its answer away.
    distances[distances <= 1e-9 * squared_lengths[asked, None]] = np.inf
    if np.isfinite(distances).sum(axis=1).min() < max(_NEIGHBOURS):
        return
    total = np.zeros_like(targets[asked])
    for count in range(1, max(_NEIGHBOURS) + 1):
        closest = distances.argmin(axis=1)
        distances[np.arange(len(asked)), closest] = np.inf
        total += targets[closest]
        if count in _NEIGHBOURS:
            yield total / count


def straight(inputs: Array, targets: Array, asked: Array) -> Iterator[Array]:
    """Yield the answer of the least-squares fit to all of the other rows."""
    rows, columns = inputs.shape
    if columns > min(_MOST_FITTED_INPUTS, rows / 3) or not np.isfinite((inputs**2).sum()):
        return
    centred = inputs - inputs.mean(axis=0)
    mean = targets.mean(axis=0)
    solved = centred[asked] @ np.linalg.pinv(centred.T @ centred, hermitian=True)
    # One fit to all rows gives the residuals, from which leaving each row out follows exactly.
    residuals = targets[asked] - mean - solved @ (centred.T @ (targets - mean))
    # The share of a row's fitted value that comes from its own answer.
    leverage = (solved * centred[asked]).sum(axis=1, keepdims=True) + 1 / rows
    yield targets[asked] - residuals / np.maximum(1 - leverage, 1e-6)
