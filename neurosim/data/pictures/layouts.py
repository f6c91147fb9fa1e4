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
    """Return these rows of the data as pictures, in which 1 is full brightness.

    Full brightness is the brightest pixel of the training rows, or 255 for photos.
    """
    encoder = examples.encoder
    pixels = encoder.inputs_before_scaling(examples.data.cells_in_rows(rows))
    return pixels_to_pictures(examples.data, pixels / encoder.brightest)


def pixels_to_pictures(data: NamedColumns, pixels: Array) -> Array:
    """Turn rows of pixels into pictures of shape (count, height, width), or with 3 colours last.

    Three channels are the red, green and blue of each pixel. Any others are averaged, as ink.
    """
    maps = _as_maps(data, pixels)
    if maps.shape[1] == 3:
        return np.moveaxis(maps, 1, -1)
    return maps[:, 0] if maps.shape[1] == 1 else np.asarray(maps.mean(axis=1))


def as_pixels(pictures: Array) -> Array:
    """Turn pictures back into a row of pixels each, channel by channel."""
    maps = np.moveaxis(pictures, -1, 1) if pictures.ndim == 4 else pictures
    return maps.reshape(len(pictures), -1)


def cells_of(encoder: Encoder, pixels: Array) -> Array:
    """Return rows of cells with these pixels and no labels. One channel fills all the channels."""
    shape = (len(pixels), encoder.data.column_count)
    cells = np.full(shape, np.nan, np.result_type(pixels, np.float32))
    cells[:, encoder.columns] = np.tile(pixels, len(encoder.columns) // pixels.shape[1])
    return cells


def shifted_sideways(data: NamedColumns, pixels: Array, right: int) -> Array:
    """Return rows of pixels moved `right` pixels to the right. The edge fills the gap.

    This serves the drawing pad's Move slider. It plays no part in augmentation.
    """
    maps = _as_maps(data, pixels)
    return maps.take(np.arange(maps.shape[-1]) - right, -1, mode="clip").reshape(pixels.shape)


def border(pictures: Array) -> Array:
    """Return the pixels along each picture's four edges."""
    edges = pictures[:, 0], pictures[:, -1], pictures[:, :, 0], pictures[:, :, -1]
    return np.concatenate(edges, axis=1)


def _as_maps(data: NamedColumns, pixels: Array) -> Array:
    """Return rows of pixels in the shape (count, channels, height, width)."""
    assert data.maps is not None
    return pixels.reshape(len(pixels), *data.maps)
