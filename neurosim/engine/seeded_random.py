"""Random numbers that can be found again: each has an address, so any moment can be replayed.

Only the bit generator's raw words are used, since NumPy keeps those the same in every version.
"""

import math
from enum import IntEnum

import numpy as np

from neurosim.engine.arithmetic import Array

# The stride of NumPy's own `jumped`, which keeps streams far apart.
_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835


class RandomStream(IntEnum):
    START = 1
    ORDER = 2
    DROPOUT = 3
    SPLIT = 4
    POINTS = 5
    SAMPLE = 6
    AUGMENT = 7
    FOLDS = 8
    CANDIDATES = 9
    WRITING = 10


class SeededRandom:
    """The random numbers of one seed. `key` picks a stream: an epoch, a layer or a column."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._bits: np.random.PCG64DXSM | None = None
        self._position = 0

    def words(self, use: RandomStream, key: int, count: int, skip: int = 0) -> Array:
        if self._bits is None:
            self._bits = np.random.PCG64DXSM(self._seed)
        start = (key * 256 + use) * _STRIDE + skip
        self._bits.advance((start - self._position) % 2**128)
        self._position = start + count
        return np.asarray(self._bits.random_raw(count))

    def uniform(self, use: RandomStream, key: int, count: int, skip: int = 0) -> Array:
        """Evenly spread between 0 and 1."""
        return (self.words(use, key, count, skip) >> 11) * 2.0**-53

    def normal(self, use: RandomStream, key: int, count: int, skip: int = 0) -> Array:
        """A bell curve with mean 0 and deviation 1, by Box and Muller's method."""
        size, angle = self.uniform(use, key, 2 * count, 2 * skip).reshape(-1, 2).T
        return np.asarray(np.sqrt(-2 * np.log1p(-size)) * np.cos(2 * np.pi * angle))

    def order(self, use: RandomStream, key: int, count: int) -> Array:
        """A shuffle of 0 … count − 1."""
        return self.words(use, key, count).argsort()

    def kept(self, key: int, first: int, examples: int, units: int, share: float) -> Array:
        """Whether dropout keeps each unit, for these examples of an epoch."""
        # A word of 64 bits holds the draws of four units.
        width = math.ceil(units / 4)
        words = self.words(RandomStream.DROPOUT, key, examples * width, first * width)
        draws = words.view("<u2").reshape(examples, -1)[:, :units]
        return draws >= min(round(share * 2**16), 2**16 - 1)
