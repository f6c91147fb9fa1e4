"""Laying one grey picture over another, to see whether it is the same photo cropped.

A crop stretches and shifts a picture. Both are found by the method of Lucas and Kanade: take the
difference between the two pictures, and work out from the slopes of the first which small stretch
and shift would explain it best. Brightness and contrast are left out of every comparison.

Pictures have the shape (count, height, width). A framing has the shape (count, 4), and holds the
stretch and the shift downwards, then the stretch and the shift across. Shifts are shares of a side.
Pictures are compared by their "samples": a small square grid of local means of their pixels.
`likeness` uses all this to find the versions of one photo.
"""

from itertools import product

import numpy as np

from neurosim.engine.arithmetic import Array

# Only this share of each side is compared, since a crop may have cut off the rest.
_MIDDLE = 0.75
_UNMOVED = np.array([[1, 0, 1, 0]], np.float32)
# The framings that are tried first, which cover crops of up to a tenth from each side.
_STRETCHES = np.array([0.82, 0.9, 1, 1.11, 1.22], np.float32)
_SHIFTS = np.array([-0.06, -0.03, 0, 0.03, 0.06], np.float32)
FRAMINGS = np.array(
    [
        (stretch, down, stretch, across)
        for stretch, down, across in product(_STRETCHES, _SHIFTS, _SHIFTS)
    ]
)
_LEAST_FRAMING = np.array([0.7, -0.15, 0.7, -0.15], np.float32)
_MOST_FRAMING = np.array([1.4, 0.15, 1.4, 0.15], np.float32)
# Slopes between samples are gentler than the true ones, so a whole correction would overshoot.
_DAMPING = 0.7
# Each sample is a mean of the pixels near it, weighted by a bell of this width, in samples.
_BLUR = 0.6
# Slopes well below this share of a picture's contrast count for little, as they may be noise.
_FAINT_SLOPE = 0.05
# A slope below this, with pixels from 0 to 255, counts as flat.
_FLAT = 0.3


def middles(pictures: Array, side: int, framing: Array = _UNMOVED) -> Array:
    """Return the middle of each picture, under its framing, as `side` by `side` samples."""
    down = _weights(framing[:, 0], framing[:, 1], side, pictures.shape[1])
    across = _weights(framing[:, 2], framing[:, 3], side, pictures.shape[2])
    return np.asarray(down @ pictures @ across.swapaxes(1, 2))


def standardised(samples: Array) -> Array:
    """Give each picture a mean of 0 and a standard deviation of 1."""
    size = samples.shape[-2] * samples.shape[-1]
    flat = samples.reshape(-1, size)
    centred = flat - flat @ np.full((size, 1), 1 / size, np.float32)
    deviation = np.sqrt(np.einsum("ij,ij->i", centred, centred) / size)
    centred /= deviation[:, None] + 0.001
    return np.asarray(centred.reshape(samples.shape))


def framed_every_way(pictures: Array, side: int) -> Array:
    """Return each picture's middle under each of `FRAMINGS`: (count, framings, side, side)."""
    count, height, width = pictures.shape
    samples = np.empty((count, len(_STRETCHES), len(_SHIFTS), len(_SHIFTS), side, side), np.float32)
    for index, stretch in enumerate(_STRETCHES[:, None]):
        # With the weights of all the shifts side by side, one product gives every pair of them.
        down = _weights(stretch, _SHIFTS, side, height).reshape(-1, height)
        across = _weights(stretch, _SHIFTS, side, width).reshape(-1, width)
        tiles = (down @ pictures @ across.T).reshape(count, len(_SHIFTS), side, len(_SHIFTS), side)
        samples[:, index] = tiles.swapaxes(2, 3)
    return samples.reshape(count, len(FRAMINGS), side, side)


def aligned(fixed: Array, pictures: Array, framing: Array, steps: int) -> tuple[Array, Array]:
    """Improve the framing that lays each picture over the samples in `fixed`.

    Return it, and the root mean square of the difference that is left, as a share of the contrast.
    """
    count, side, _ = fixed.shape
    fixed = standardised(fixed)
    solver = _least_squares_solver(fixed)
    difference = fixed - standardised(middles(pictures, side, framing))
    for _ in range(steps):
        correction = (solver @ difference.reshape(count, side * side, 1))[..., 0]
        framing = np.clip(framing + _DAMPING * correction, _LEAST_FRAMING, _MOST_FRAMING)
        difference = fixed - standardised(middles(pictures, side, framing))
    return framing, np.sqrt((difference**2).mean(axis=(1, 2)))


def detail_difference(ones: Array, others: Array) -> Array:
    """Say how much the slopes of two sets of samples differ: 0 if not at all, 1.4 if wholly.

    A faint slope counts nearly as much as a strong one. So two shirts with the same outline still
    differ, by their folds and by the floor that they lie on.
    """
    one = _directions(ones)
    other = _directions(others)
    difference = ((one - other) ** 2).sum(axis=(0, 2, 3))
    size = (one**2 + other**2).sum(axis=(0, 2, 3)) / 2
    return np.asarray(np.sqrt(difference / (size + 1e-6)))


def detailed_share(samples: Array) -> Array:
    """Return the share of each picture that is not flat."""
    return np.asarray((np.hypot(*_slopes(samples)) > _FLAT).mean(axis=(1, 2)))


def _sample_positions(side: int) -> Array:
    """Return where the samples lie along a side, which runs from −0.5 to 0.5."""
    return ((np.arange(side, dtype=np.float32) + 0.5) / side - 0.5) * _MIDDLE


def _weights(stretch: Array, shift: Array, side: int, pixels: int) -> Array:
    """Return each sample's weights for the pixels along one axis: (count, side, pixels)."""
    centres = (_sample_positions(side) * stretch[:, None] + shift[:, None] + 0.5) * pixels - 0.5
    width = _BLUR * max(_MIDDLE * pixels / side, 1) * stretch[:, None, None]
    distances = (np.arange(pixels, dtype=np.float32) - centres[..., None]) / width
    # Weights that are all but 0 would slow the processor down.
    weights = np.exp(-0.5 * np.minimum(distances**2, 60))
    return np.asarray(weights / (weights @ np.ones((pixels, 1), np.float32)))


def _least_squares_solver(fixed: Array) -> Array:
    """Return the matrices that turn a difference into a change of framing, by least squares."""
    count, side, _ = fixed.shape
    down, across = np.gradient(fixed, _MIDDLE / side, axis=(1, 2))
    places = _sample_positions(side)
    # How each sample changes with each of the four numbers of a framing.
    effects = np.stack([down * places[:, None], down, across * places, across], axis=1)
    effects = effects.reshape(count, 4, side * side)
    # Standardising undoes whatever only changes the brightness or the contrast.
    flat = fixed.reshape(count, 1, side * side)
    effects -= effects.mean(axis=2, keepdims=True)
    effects -= (effects * flat).mean(axis=2, keepdims=True) * flat
    # The identity keeps the framing still where the picture says nothing, as along a stripe.
    products = effects @ effects.swapaxes(1, 2) + np.eye(4, dtype=np.float32)
    return np.asarray(np.linalg.inv(products) @ effects)


def _slopes(samples: Array) -> Array:
    """Return the differences of neighbours, down and across: (2, count, side − 1, side − 1)."""
    corner = samples[:, 1:, 1:]
    return np.stack([corner - samples[:, :-1, 1:], corner - samples[:, 1:, :-1]])


def _directions(samples: Array) -> Array:
    """Return the slopes scaled to a length of nearly 1, except for the faint ones."""
    slopes = _slopes(samples)
    faint = _FAINT_SLOPE * samples.std(axis=(1, 2), keepdims=True) + _FLAT
    return np.asarray(slopes / (np.hypot(*slopes) + faint))
