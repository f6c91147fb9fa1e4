"""Which photos format 2 took for copies: those that were only resized or saved again."""

import numpy as np

from neurosim.data.base import Data
from neurosim.engine.arithmetic import Array

# A copy differs from its original by less than this share of its own contrast.
_CLOSE = 0.15
# And rounding alone moves a pixel, from 0 to 255, by about this much.
_ROUNDING = 0.6
# Pictures are first compared in so many blocks a side.
_BLOCKS = 8
_ROWS_AT_ONCE = 256


def first_alike(data: Data) -> Array:
    """For each row, the first photo that it is a copy of; itself if there is none."""
    places = {name: index for index, name in enumerate(data.columns)}
    columns, count = [places[name] for name in data.inputs], len(data.rows)
    stretches = np.array_split(np.arange(count), -(-count // _ROWS_AT_ONCE))

    def maps(rows: Array) -> Array:
        pixels = np.nan_to_num(data.rows.values[rows].take(columns, axis=1))
        return np.asarray(pixels.reshape(len(rows), *data.maps or ()))

    sketches = np.concatenate([_sketches(maps(rows)) for rows in stretches])
    sketches -= sketches.mean(axis=0)
    halves, firsts = (sketches**2).sum(axis=1) / 2, np.arange(count)
    for rows in stretches:
        # Half the squared distance to each earlier row, less a part that is the same for them all.
        stop = rows[-1] + 1
        distances = halves[:stop] - sketches[rows] @ sketches[:stop].T
        distances[np.arange(stop) >= rows[:, None]] = np.inf
        nearest = distances.argmin(axis=1)
        is_copy = _are_copies(maps(rows), maps(nearest))
        for row, earlier in zip(rows[is_copy], nearest[is_copy], strict=True):
            firsts[row] = firsts[earlier]
    return firsts


def _sketches(maps: Array) -> Array:
    for axis in (2, 3):
        step = -(-maps.shape[axis] // _BLOCKS)
        maps = np.add.reduceat(maps, np.arange(0, maps.shape[axis], step), axis=axis)
    return maps.reshape(len(maps), -1)


def _are_copies(ones: Array, others: Array) -> Array:
    contrast = np.sqrt(ones.var(axis=(2, 3)).mean(axis=1))
    difference = np.sqrt(((ones - others) ** 2).mean(axis=(1, 2, 3)))
    return np.asarray(difference <= _CLOSE * contrast + _ROUNDING)
