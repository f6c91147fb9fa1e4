"""Random noise for augmentation, which is the same whenever an epoch is replayed."""

import math
from functools import cache

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# The table of normal numbers has 2**12 entries.
_TABLE_BITS = 12


def normal_noise(random: SeededRandom, epoch: int, first: int, rows: int, inputs: int) -> Array:
    """Return standard normal noise of shape (rows, inputs), for an epoch's rows from `first` on.

    Each random integer of 64 bits picks four numbers from a table, which is ten times faster than
    `SeededRandom.normal`.
    """
    per_row = math.ceil(inputs / 4)
    # The odd keys are for noise. The even ones are for flipping and moving pictures.
    key = 2 * epoch + 1
    bits = random.words(RandomStream.AUGMENT, key, count=rows * per_row, skip=first * per_row)
    draws = bits.view("<u2").reshape(rows, -1)[:, :inputs]
    return np.asarray(_normal_quantiles().take(draws >> (16 - _TABLE_BITS)))


@cache
def _normal_quantiles() -> Array:
    """Return the evenly spaced quantiles of the standard normal distribution."""
    from statistics import NormalDist

    count = 2**_TABLE_BITS
    return np.array([NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)], np.float32)
