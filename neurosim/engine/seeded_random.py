"""Random numbers that can be found again: each has an address, so any step can be replayed.

Only the bit generator's raw words are used, since NumPy keeps those the same in every version.
"""

import math
from enum import IntEnum

import numpy as np

from neurosim.engine.arithmetic import Array

# The stride of NumPy's own `jumped`, which keeps streams far apart.
_STRIDE = 0x9E3779B97F4A7C15F39CC0605CEDC835


class RandomStream(IntEnum):
    """What random numbers are used for. Each use has numbers of its own."""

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
    """The random numbers of one seed, which can be asked for in any order.

    A number's address is a `stream`, a `key` within it (an epoch, a layer or a column), and a
    position. Each method returns `count` numbers, after passing over the first `skip`.
    """

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._generator: np.random.PCG64DXSM | None = None
        self._position = 0

    def words(self, stream: RandomStream, key: int, count: int, skip: int = 0) -> Array:
        """Return raw random integers of 64 bits."""
        if self._generator is None:
            self._generator = np.random.PCG64DXSM(self._seed)
        start = (key * 256 + stream) * _STRIDE + skip
        self._generator.advance((start - self._position) % 2**128)
        self._position = start + count
        return np.asarray(self._generator.random_raw(count))

    def uniform(self, stream: RandomStream, key: int, count: int, skip: int = 0) -> Array:
        """Return numbers that are evenly spread between 0 and 1."""
        # The top 53 bits are as many as a float holds.
        return (self.words(stream, key, count, skip) >> 11) * 2.0**-53

    def normal(self, stream: RandomStream, key: int, count: int, skip: int = 0) -> Array:
        """Return normal numbers with mean 0 and deviation 1, by Box and Muller's method."""
        for_radius, for_angle = self.uniform(stream, key, 2 * count, 2 * skip).reshape(-1, 2).T
        radius = np.sqrt(-2 * np.log1p(-for_radius))
        return np.asarray(radius * np.cos(2 * np.pi * for_angle))

    def order(self, stream: RandomStream, key: int, count: int) -> Array:
        """Return a shuffle of 0 … count − 1."""
        return self.words(stream, key, count).argsort()

    def dropout_mask(self, key: int, first: int, examples: int, units: int, share: float) -> Array:
        """Return whether dropout keeps each unit, as [example, unit], if it drops this share.

        `first` is the first example's position in its epoch.
        """
        # A word of 64 bits holds the draws of four units.
        words_per_example = math.ceil(units / 4)
        words = self.words(
            RandomStream.DROPOUT, key, examples * words_per_example, first * words_per_example
        )
        draws = words.view("<u2").reshape(examples, -1)[:, :units]
        return draws >= min(round(share * 2**16), 2**16 - 1)
