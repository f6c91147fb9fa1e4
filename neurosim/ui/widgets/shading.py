"""Turning arrays of numbers into pictures.

`two_sided` and `by_class` give each number a colour, packed into an integer as 0xAARRGGBB, and
`image` makes a QImage of such integers. A `strength` of 1 allows the full colour, and a lower one
keeps it paler, so that text or points can be read on top.
"""

from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from neurosim.data.pictures.layouts import pixels_to_pictures
from neurosim.engine.arithmetic import Array
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.widgets import theme


def image(pixels: Array) -> QImage:
    """Return an image of packed colours, (..., width). Leading axes are stacked downwards."""
    rows = np.ascontiguousarray(pixels, np.uint32).reshape(-1, pixels.shape[-1])
    height, width = rows.shape
    return QImage(rows.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


def inked(picture: Array) -> QImage:
    """Return an image of values from 0 to 1, either (height, width, 3) in RGB or (height, width).

    A grey value is an amount of ink: 0 is white and 1 is black. That holds in the dark theme too,
    or a grey photo would be its own negative.
    """
    rgb = picture if picture.ndim == 3 else 1 - picture[..., None].repeat(3, axis=2)
    levels = np.round(np.nan_to_num(rgb).clip(0, 1) * 255).astype(np.uint32)
    return image(_pack_opaque(levels))


def picture(compiled: CompiledProject, maps: Array) -> QImage:
    """Return the image of one example, from its pixels as the network receives them."""
    data = compiled.project.data
    brightest = 1 if data.scale else compiled.encoder.brightest
    return inked(pixels_to_pictures(data, maps[None] / brightest)[0])


def filters(weights: Array, strength: float) -> QImage:
    """Return an image of filters (filters, channels, height, width), one under another.

    Each is scaled by its own largest weight. Three channels are shown together, as RGB.
    """
    shades = np.nan_to_num(weights / (abs(weights).max(axis=(1, 2, 3), keepdims=True) + 1e-30))
    if weights.shape[1] == 3:
        return inked(np.moveaxis(0.5 + shades / 2, 1, -1).reshape(-1, weights.shape[-1], 3))
    return image(two_sided(shades, strength, theme.colours.negative, theme.colours.ink))


def overlay(strengths: Array, colour: str) -> QImage:
    """Return an overlay of one colour, from clear where a strength is 0 to nearly opaque at 1."""
    alphas = (np.nan_to_num(strengths) * 230).astype(np.uint32)
    rows = np.ascontiguousarray(alphas << 24 | (QColor(colour).rgb() & 0xFFFFFF))
    height, width = rows.shape
    return QImage(rows.data, width, height, QImage.Format.Format_ARGB32).copy()


def two_sided(values: Array, strength: float, low: str = "", high: str = "") -> Array:
    """Return a packed colour for each value: `low` at −1, the background at 0, and `high` at 1.

    The colours default to those of the first two classes. NaN gets the background.
    """
    ends = (low or theme.class_colour(0), high or theme.class_colour(1))
    to_low, to_high = _ramps(ends, theme.colours.card, strength)
    # It has 511 colours, for the levels from −255 to 255.
    palette = np.concatenate([to_low[:0:-1], to_high])
    # Only NaN differs from itself. `np.isnan` would refuse an array of exact fractions.
    clipped = np.where(values != values, 0, np.fmax(np.minimum(values, 1), -1))
    levels = (clipped * 255).astype(int)
    return np.asarray(palette[levels + 255])


def by_class(classes: Array, confidence: Array, strength: float) -> Array:
    """Return each class's packed colour, fading to the background as confidence falls to 0."""
    ramps = _ramps(theme.colours.classes, theme.colours.card, strength)
    levels = (np.fmax(np.minimum(confidence, 1), 0) * 255).astype(int)
    return np.asarray(ramps[classes % len(ramps), levels])


@lru_cache(maxsize=16)
def _ramps(colours: tuple[str, ...], background: str, strength: float) -> Array:
    """Return 256 packed shades from the background to each colour, as (colours, 256)."""
    rgb = np.array([[c.red(), c.green(), c.blue()] for c in map(QColor, (background, *colours))])
    start = rgb[0]
    ends = rgb[1:, None]
    shares = np.linspace(0, strength, 256)[None, :, None]
    return _pack_opaque(np.round(start + shares * (ends - start)).astype(np.uint32))


def _pack_opaque(rgb: Array) -> Array:
    """Pack levels from 0 to 255, (..., 3), into integers 0xFFRRGGBB."""
    return np.asarray(0xFF000000 | rgb[..., 0] << 16 | rgb[..., 1] << 8 | rgb[..., 2])
