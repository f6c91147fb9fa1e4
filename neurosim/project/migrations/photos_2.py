"""Which photos format 2 took for copies: those that were only resized or saved again.

This is that release's rule, kept so that an old project gets its old split. It must not change.
"""

import math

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
    """Return for each row the first photo that it is a copy of, or the row itself."""
    columns = data.column_indices(data.inputs)
    count = len(data.rows)
    chunks = np.array_split(np.arange(count), math.ceil(count / _ROWS_AT_ONCE))

    def pictures(rows: Array) -> Array:
        pixels = np.nan_to_num(data.rows.values[rows].take(columns, axis=1))
        return np.asarray(pixels.reshape(len(rows), *data.maps or ()))

    thumbnails = np.concatenate([_thumbnails(pictures(rows)) for rows in chunks])
    thumbnails -= thumbnails.mean(axis=0)
    half_squared_norms = (thumbnails**2).sum(axis=1) / 2
    originals = np.arange(count)
    for rows in chunks:
        # Half the squared distance to each earlier row, less a part that is the same for them all.
        stop = rows[-1] + 1
        distances = half_squared_norms[:stop] - thumbnails[rows] @ thumbnails[:stop].T
        distances[np.arange(stop) >= rows[:, None]] = np.inf
        nearest = distances.argmin(axis=1)
        is_copy = _are_copies(pictures(rows), pictures(nearest))
        for row, earlier in zip(rows[is_copy], nearest[is_copy], strict=True):
            originals[row] = originals[earlier]
    return originals


def _thumbnails(pictures: Array) -> Array:
    """Return a row of sums over blocks for each of the pictures [picture, channel, row, column]."""
    for axis in (2, 3):
        step = math.ceil(pictures.shape[axis] / _BLOCKS)
        pictures = np.add.reduceat(pictures, np.arange(0, pictures.shape[axis], step), axis=axis)
    return pictures.reshape(len(pictures), -1)


def _are_copies(ones: Array, others: Array) -> Array:
    """Return for each pair of pictures whether they differ so little as to be copies."""
    contrast = np.sqrt(ones.var(axis=(2, 3)).mean(axis=1))
    difference = np.sqrt(((ones - others) ** 2).mean(axis=(1, 2, 3)))
    return np.asarray(difference <= _CLOSE * contrast + _ROUNDING)
