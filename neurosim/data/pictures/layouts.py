"""Converting between rows of pixels, as a network gets them, and pictures that can be shown.

Pixels have the shape (count, channels · height · width). Pictures have the shape (count, height,
width), or (count, height, width, 3) if they are in colour.
"""

import numpy as np

from neurosim.data.columns import NamedColumns
from neurosim.data.encoder import Encoder
from neurosim.data.examples import EncodedExamples
from neurosim.engine.arithmetic import Array


def pictures_of(examples: EncodedExamples, rows: Array) -> Array:
    """Return these rows of the data as pictures, scaled so that the brightest pixel is 1."""
    data, encoder = examples.data, examples.encoder
    return pixels_to_pictures(
        data, encoder.inputs_before_scaling(data.rows.values[rows]) / encoder.brightest
    )


def pixels_to_pictures(data: NamedColumns, pixels: Array) -> Array:
    """Turn rows of pixels into pictures of shape (count, height, width), or with 3 colours last.

    Three channels are the red, green and blue of each pixel. Any others are averaged, as ink.
    """
    maps = pixels.reshape(len(pixels), *data.maps or ())
    if maps.shape[1] == 3:
        return np.moveaxis(maps, 1, -1)
    return maps[:, 0] if maps.shape[1] == 1 else np.asarray(maps.mean(axis=1))


def as_pixels(pictures: Array) -> Array:
    """Turn pictures back into a row of pixels each, channel by channel."""
    maps = np.moveaxis(pictures, -1, 1) if pictures.ndim == 4 else pictures
    return maps.reshape(len(pictures), -1)


def cells_of(encoder: Encoder, pixels: Array) -> Array:
    """Return rows of cells with these pixels and no labels. One channel fills all the channels."""
    cells = np.full((len(pixels), len(encoder.fill)), np.nan, np.result_type(pixels, np.float32))
    cells[:, encoder.columns] = np.tile(pixels, len(encoder.columns) // pixels.shape[1])
    return cells


def shifted_sideways(data: NamedColumns, pixels: Array, right: int) -> Array:
    """Return rows of pixels moved `right` pixels to the right. The edge fills the gap."""
    maps = pixels.reshape(len(pixels), *data.maps or ())
    return maps.take(np.arange(maps.shape[-1]) - right, -1, mode="clip").reshape(pixels.shape)


def border(pictures: Array) -> Array:
    """Return the pixels along each picture's four edges."""
    edges = pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]
    return np.concatenate(edges, axis=1)
