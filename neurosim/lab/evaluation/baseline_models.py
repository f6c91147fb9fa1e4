"""Two simple ways of answering without a network, which show how much the inputs can tell.

Neither sees the answer of the row that it is asked about, so neither does well on noise.
Inputs have a row an example and no column for the bias; `asked` lists some of those rows.
"""

from collections.abc import Iterator

import numpy as np

from neurosim.engine.arithmetic import Array

_NEIGHBOURS = (1, 3, 9)
# With more inputs than this, a fit would keep the window waiting.
_MOST_FITTED = 200


def nearest(inputs: Array, wanted: Array, asked: Array) -> Iterator[Array]:
    """The mean answer of the nearest rows, for each of a few numbers of neighbours."""
    inputs = inputs - inputs.mean(axis=0)
    sizes = (inputs**2).sum(axis=1)
    distances = sizes[asked, None] + sizes - 2 * inputs[asked] @ inputs.T
    # A copy of the row would give its answer away.
    distances[distances <= 1e-9 * sizes[asked, None]] = np.inf
    if np.isfinite(distances).sum(axis=1).min() < max(_NEIGHBOURS):
        return
    total = np.zeros_like(wanted[asked])
    for count in range(1, max(_NEIGHBOURS) + 1):
        closest = distances.argmin(axis=1)
        distances[np.arange(len(asked)), closest] = np.inf
        total += wanted[closest]
        if count in _NEIGHBOURS:
            yield total / count


def straight(inputs: Array, wanted: Array, asked: Array) -> Iterator[Array]:
    """The answer of the least-squares fit to all of the other rows."""
    rows, columns = inputs.shape
    if columns > min(_MOST_FITTED, rows / 3) or not np.isfinite((inputs**2).sum()):
        return
    centred, mean = inputs - inputs.mean(axis=0), wanted.mean(axis=0)
    spread = centred[asked] @ np.linalg.pinv(centred.T @ centred, hermitian=True)
    errors = wanted[asked] - mean - spread @ (centred.T @ (wanted - mean))
    # The share of a row's fitted value that comes from its own answer.
    own = (spread * centred[asked]).sum(axis=1, keepdims=True) + 1 / rows
    yield wanted[asked] - errors / np.maximum(1 - own, 1e-6)
