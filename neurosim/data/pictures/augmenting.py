"""Augmenting pictures: each epoch meets them a little altered, in a way that replays."""

import numpy as np

from neurosim.data.encoder import Encoder
from neurosim.data.noise import normal_noise
from neurosim.data.options import Augmentation
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# The flips' random numbers lie far beyond those of the shifts and turns, which they leave alone.
_FLIPS = 2**40


def alter_pictures(
    encoder: Encoder,
    settings: Augmentation,
    inputs: Array,
    random: SeededRandom,
    epoch: int,
    first: int,
) -> None:
    """Flip, turn, shift and add noise to rows of inputs in place: an epoch's, from `first` on."""
    count = len(inputs)
    maps = encoder.data.maps or ()
    if settings.flip:
        rows = random.uniform(RandomStream.AUGMENT, 2 * epoch, count, _FLIPS + first) < 0.5
        inputs[rows] = inputs[rows].reshape(-1, maps[-1])[:, ::-1].reshape(-1, inputs.shape[1])
    if settings.shift or settings.rotate:
        draws = random.uniform(RandomStream.AUGMENT, 2 * epoch, 3 * count, 3 * first)
        limits = (np.radians(settings.rotate), settings.shift, settings.shift)
        angles, across, down = ((2 * draws.reshape(-1, 3) - 1) * limits).T
        # A drawing stands on nothing, but a photo's background goes on beyond its edge.
        extend = encoder.data.photos or maps[0] > 1
        pictures = warped(inputs.reshape(count, *maps), angles, across, down, extend)
        inputs[...] = pictures.reshape(count, -1)
    if settings.noise:
        full_ink = encoder.brightest / encoder.spread[0]
        noise = normal_noise(random, epoch, first, *inputs.shape)
        inputs += noise * np.float32(settings.noise * full_ink)


def warped(
    pictures: Array, angles: Array, across: Array, down: Array, extend: bool = False
) -> Array:
    """Return each picture, or each of its channels, turned clockwise about its middle and moved.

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
        """Return where each pixel comes from along one axis, as a whole part and a fraction."""
        by_column = (by_column + (size + 1) / 2).astype(np.float32)
        place = by_column[:, None] + by_row.astype(np.float32)[..., None]
        whole = np.floor(place.clip(0, size + 1, out=place))
        return whole, np.subtract(place, whole, out=place)

    column, right = source(cos * x, sin * y, width)
    row, below = source(-sin * x, cos * y, height)
    index = (row * (width + 3) + column).astype(np.intp)
    index += np.arange(count)[:, None, None] * framed[0, 0].size

    def moved(flat: Array) -> Array:
        """Interpolate between the four pixels around each place: a and b above, c and d below."""
        a, b, c, d = (flat[step:].take(index, mode="wrap") for step in (0, 1, width + 3, width + 4))
        return _between(_between(a, b, right), _between(c, d, right), below)

    return np.stack([moved(channel.ravel()) for channel in framed], 1).reshape(pictures.shape)


def _between(start: Array, end: Array, share: Array) -> Array:
    """Return start + share · (end − start), in the memory of `end`."""
    end -= start
    end *= share
    end += start
    return end
