"""Augmentation: each epoch meets the training rows a little altered, in a way that replays."""

from functools import cache, partial

import numpy as np

from neurosim.data.encoding import Encoder
from neurosim.data.table import Augmentation
from neurosim.engine.arithmetic import Array
from neurosim.engine.example_sources import Augment
from neurosim.engine.seeded_random import RandomStream, SeededRandom

_BELL_BITS = 12
# The flips' random numbers lie far beyond those of the shifts and turns, which they leave alone.
_FLIPS = 2**40


def augmenter(encoder: Encoder, settings: Augmentation | None = None) -> Augment | None:
    """The engine's hook for inputs from this encoder; by default with its data's own settings."""
    settings = settings or encoder.data.augmentation
    if encoder.data.image and settings != Augmentation():
        return partial(_alter_pictures, encoder, settings)
    return partial(_jitter, encoder, settings.noise) if settings.noise else None


def warped(
    pictures: Array, angles: Array, across: Array, down: Array, extend: bool = False
) -> Array:
    """Each picture, or each of its channels, turned clockwise about its middle, then moved.

    What comes into sight is 0; or, with `extend`, the nearest pixel of the edge.
    """
    count, (height, width) = len(pictures), pictures.shape[-2:]
    framed = np.zeros((pictures[0].size // (height * width), count, height + 3, width + 3), "f4")
    framed[..., 1:-2, 1:-2] = pictures.reshape(count, -1, height, width).swapaxes(0, 1)
    if extend:
        framed[..., 0, :], framed[..., -2, :] = framed[..., 1, :], framed[..., -3, :]
        framed[..., 0], framed[..., -2] = framed[..., 1], framed[..., -3]
    cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
    x = np.arange(width) - (width - 1) / 2 - across[:, None]
    y = np.arange(height) - (height - 1) / 2 - down[:, None]

    def source(by_column: Array, by_row: Array, size: int) -> tuple[Array, Array]:
        """Along one axis: the pixel before the place that each pixel comes from, and the rest."""
        by_column = (by_column + (size + 1) / 2).astype(np.float32)
        place = by_column[:, None] + by_row.astype(np.float32)[..., None]
        whole = np.floor(place.clip(0, size + 1, out=place))
        return whole, np.subtract(place, whole, out=place)

    column, right = source(cos * x, sin * y, width)
    row, below = source(-sin * x, cos * y, height)
    index = (row * (width + 3) + column).astype(np.intp)
    index += np.arange(count)[:, None, None] * framed[0, 0].size

    def moved(flat: Array) -> Array:
        a, b, c, d = (flat[step:].take(index, mode="wrap") for step in (0, 1, width + 3, width + 4))
        return _between(_between(a, b, right), _between(c, d, right), below)

    return np.stack([moved(channel.ravel()) for channel in framed], 1).reshape(pictures.shape)


def _between(start: Array, end: Array, share: Array) -> Array:
    end -= start
    end *= share
    end += start
    return end


def _alter_pictures(
    encoder: Encoder,
    settings: Augmentation,
    inputs: Array,
    random: SeededRandom,
    epoch: int,
    first: int,
) -> None:
    count, maps = len(inputs), encoder.data.maps or ()
    if settings.flip:
        rows = random.uniform(RandomStream.AUGMENT, 2 * epoch, count, _FLIPS + first) < 0.5
        inputs[rows] = inputs[rows].reshape(-1, maps[-1])[:, ::-1].reshape(-1, inputs.shape[1])
    if settings.shift or settings.rotate:
        draws = (
            2 * random.uniform(RandomStream.AUGMENT, 2 * epoch, 3 * count, 3 * first).reshape(-1, 3)
            - 1
        )
        most = (np.radians(settings.rotate), settings.shift, settings.shift)
        # A drawing stands on nothing, but a photo's background goes on beyond its edge.
        extend = encoder.data.photos or maps[0] > 1
        angles, across, down = (draws * most).T
        pictures = warped(inputs.reshape(count, *maps), angles, across, down, extend)
        inputs[...] = pictures.reshape(count, -1)
    if settings.noise:
        full = encoder.brightest / encoder.spread[0]
        inputs += _noise(random, epoch, first, *inputs.shape) * np.float32(settings.noise * full)


def _jitter(
    encoder: Encoder, noise: float, inputs: Array, random: SeededRandom, epoch: int, first: int
) -> None:
    """Categories stay as they are, and a feature follows the columns that it is made from."""
    sizes = noise * encoder.deviation / encoder.spread
    inputs += _noise(random, epoch, first, *inputs.shape) * sizes
    if not encoder.formulas:
        return
    cells = inputs * encoder.spread + encoder.mean
    plain = np.flatnonzero(np.isnan(encoder.codes))
    named = {encoder.data.columns[encoder.columns[i]]: cells[:, i] for i in plain}
    for place, formula in enumerate(encoder.formulas, len(encoder.columns)):
        if formula.names and set(formula.names) <= set(named):
            values = (formula.evaluate(named) - encoder.mean[place]) / encoder.spread[place]
            np.copyto(inputs[:, place], values, where=np.isfinite(values))


def _noise(random: SeededRandom, epoch: int, first: int, rows: int, inputs: int) -> Array:
    """Four bell-shaped numbers from each random word: ten times faster than `Chance.normal`."""
    width = -(-inputs // 4)
    words = random.words(RandomStream.AUGMENT, 2 * epoch + 1, rows * width, first * width)
    draws = words.view("<u2").reshape(rows, -1)[:, :inputs]
    return np.asarray(_bell().take(draws >> (16 - _BELL_BITS)))


@cache
def _bell() -> Array:
    from statistics import NormalDist

    count = 2**_BELL_BITS
    return np.array([NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)], np.float32)
