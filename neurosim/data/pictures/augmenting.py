"""Augmenting pictures: flipping, turning, shifting and adding noise, afresh in each epoch.

The random numbers depend only on the seed, the epoch and a row's position in it. So an epoch that
is rewound and run again meets the same pictures.
"""

import numpy as np

from neurosim.data.encoder import Encoder
from neurosim.data.noise import normal_noise
from neurosim.data.options import Augmentation
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# The flips' random numbers lie far beyond those of the shifts and turns, which they leave alone.
_FLIP_OFFSET = 2**40


def alter_pictures(
    encoder: Encoder,
    settings: Augmentation,
    inputs: Array,
    random: SeededRandom,
    epoch: int,
    first: int,
) -> None:
    """Flip, turn, shift and add noise to rows of inputs, in place.

    The rows follow each other in this epoch, and `first` is the position in it of the first.
    """
    count = len(inputs)
    maps = encoder.data.maps or ()
    if settings.flip:
        draws = random.uniform(RandomStream.AUGMENT, 2 * epoch, count, skip=_FLIP_OFFSET + first)
        is_flipped = draws < 0.5
        pixel_rows = inputs[is_flipped].reshape(-1, maps[-1])
        inputs[is_flipped] = pixel_rows[:, ::-1].reshape(-1, inputs.shape[1])
    if settings.shift or settings.rotate:
        draws = random.uniform(RandomStream.AUGMENT, 2 * epoch, 3 * count, skip=3 * first)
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
    count = len(pictures)
    height, width = pictures.shape[-2:]
    padded = _padded(pictures.reshape(count, -1, height, width), extend)
    # For each pixel of the result, find where it comes from, by undoing the move and the turn.
    cos = np.cos(angles)[:, None]
    sin = np.sin(angles)[:, None]
    x = np.arange(width) - (width - 1) / 2 - across[:, None]
    y = np.arange(height) - (height - 1) / 2 - down[:, None]
    column, share_right = _source_position(cos * x, sin * y, width)
    row, share_below = _source_position(-sin * x, cos * y, height)

    # Interpolate between the four pixels around that place, which are found in a flat channel.
    padded_width = padded.shape[-1]
    index = (row * padded_width + column).astype(np.intp)
    index += np.arange(count)[:, None, None] * padded[0, 0].size
    channels = []
    for channel in padded:
        flat = channel.ravel()
        # Every index is in range. "wrap" only saves the time of checking it.
        top_left = flat.take(index, mode="wrap")
        top_right = flat[1:].take(index, mode="wrap")
        bottom_left = flat[padded_width:].take(index, mode="wrap")
        bottom_right = flat[padded_width + 1 :].take(index, mode="wrap")
        top = _interpolate(top_left, top_right, share_right)
        bottom = _interpolate(bottom_left, bottom_right, share_right)
        channels.append(_interpolate(top, bottom, share_below))
    return np.stack(channels, 1).reshape(pictures.shape)


def _padded(maps: Array, extend: bool) -> Array:
    """Return pictures with a border, in the shape (channels, count, height + 3, width + 3).

    The border is one pixel wide, and is 0 or, with `extend`, a copy of the edge. One more row and
    column of zeros follow, so that every pixel of the border has a neighbour to interpolate with.
    """
    count, channels, height, width = maps.shape
    padded = np.zeros((channels, count, height + 3, width + 3), np.float32)
    padded[..., 1:-2, 1:-2] = maps.swapaxes(0, 1)
    if extend:
        padded[..., 0, :] = padded[..., 1, :]
        padded[..., -2, :] = padded[..., -3, :]
        padded[..., 0] = padded[..., 1]
        padded[..., -2] = padded[..., -3]
    return padded


def _source_position(by_column: Array, by_row: Array, size: int) -> tuple[Array, Array]:
    """Return where each pixel comes from along one padded axis, as a whole part and a fraction.

    Measured from the middle, that is the sum of a term for its column and a term for its row.
    """
    by_column = (by_column + (size + 1) / 2).astype(np.float32)
    position = by_column[:, None] + by_row.astype(np.float32)[..., None]
    whole = np.floor(position.clip(0, size + 1, out=position))
    return whole, np.subtract(position, whole, out=position)


def _interpolate(start: Array, end: Array, share: Array) -> Array:
    """Return start + share · (end − start), in the memory of `end`."""
    end -= start
    end *= share
    end += start
    return end
