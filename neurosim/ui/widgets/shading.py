"""Arrays of responses as pictures, in the theme's colours."""

from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from neurosim.data.pictures.layouts import pixels_to_pictures
from neurosim.engine.arithmetic import Array
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.widgets import theme


def image(pixels: Array) -> QImage:
    """A picture of 0xffRRGGBB values, whose first row is the top. Channels are stacked."""
    rows = np.ascontiguousarray(pixels, np.uint32).reshape(-1, pixels.shape[-1])
    height, width = rows.shape
    return QImage(rows.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


def inked(picture: Array) -> QImage:
    """From 0 to 1: the light of each colour; or dark ink on white paper.

    That holds in every theme, or a grey photo would be its own negative.
    """
    light = picture if picture.ndim == 3 else 1 - picture[..., None].repeat(3, axis=2)
    levels = np.round(np.nan_to_num(light).clip(0, 1) * 255).astype(np.uint32)
    return image(0xFF000000 | levels[..., 0] << 16 | levels[..., 1] << 8 | levels[..., 2])


def picture(compiled: CompiledProject, maps: Array) -> QImage:
    """The inputs of one example, as the network has them."""
    data = compiled.project.data
    return inked(
        pixels_to_pictures(data, maps[None] / (1 if data.scale else compiled.encoder.brightest))[0]
    )


def filters(weights: Array, strength: float) -> QImage:
    """A layer's filters one under another, each on its own scale. Three grids make a colour."""
    shades = np.nan_to_num(weights / (abs(weights).max(axis=(1, 2, 3), keepdims=True) + 1e-30))
    if weights.shape[1] == 3:
        return inked(np.moveaxis(0.5 + shades / 2, 1, -1).reshape(-1, weights.shape[-1], 3))
    return image(two_sided(shades, strength, theme.colours.negative, theme.colours.ink))


def veil(strengths: Array, name: str) -> QImage:
    """One colour, from clear at 0 to nearly opaque at 1."""
    alphas = (np.nan_to_num(strengths) * 230).astype(np.uint32)
    rows = np.ascontiguousarray(alphas << 24 | QColor(name).rgb() & 0xFFFFFF)
    height, width = rows.shape
    return QImage(rows.data, width, height, QImage.Format.Format_ARGB32).copy()


def two_sided(values: Array, strength: float, low: str = "", high: str = "") -> Array:
    """−1 is the first class's colour, 0 the card's, and +1 the second class's."""
    ramps = _ramps(
        (low or theme.class_colour(0), high or theme.class_colour(1)), theme.colours.card, strength
    )
    levels = (np.fmax(np.minimum(values, 1), -1) * (values == values) * 255).astype(int)
    return np.asarray(np.concatenate([ramps[0, :0:-1], ramps[1]])[levels + 255])


def by_class(classes: Array, sureness: Array, strength: float) -> Array:
    """Each class in its colour, fading to the card's as sureness falls to 0."""
    ramps = _ramps(theme.colours.classes, theme.colours.card, strength)
    levels = (np.fmax(np.minimum(sureness, 1), 0) * 255).astype(int)
    return np.asarray(ramps[classes % len(ramps), levels])


@lru_cache(maxsize=16)
def _ramps(names: tuple[str, ...], ground: str, strength: float) -> Array:
    colours = np.array([[c.red(), c.green(), c.blue()] for c in map(QColor, (ground, *names))])
    shares = np.linspace(0, strength, 256)[None, :, None]
    mixed = np.round(colours[0] + shares * (colours[1:, None] - colours[0])).astype(np.uint32)
    return np.asarray(0xFF000000 | mixed[..., 0] << 16 | mixed[..., 1] << 8 | mixed[..., 2])
