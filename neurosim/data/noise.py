"""Random noise for augmentation, which is the same whenever an epoch is replayed."""

from functools import cache

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

_TABLE_BITS = 12


def normal_noise(random: SeededRandom, epoch: int, first: int, rows: int, inputs: int) -> Array:
    """Return standard normal noise of shape (rows, inputs), for an epoch's rows from `first` on.

    Each random word picks four numbers from a table, which is ten times faster than
    `SeededRandom.normal`.
    """
    width = -(-inputs // 4)
    words = random.words(RandomStream.AUGMENT, 2 * epoch + 1, rows * width, first * width)
    draws = words.view("<u2").reshape(rows, -1)[:, :inputs]
    return np.asarray(_normal_quantiles().take(draws >> (16 - _TABLE_BITS)))


@cache
def _normal_quantiles() -> Array:
    from statistics import NormalDist

    count = 2**_TABLE_BITS
    return np.array([NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)], np.float32)
