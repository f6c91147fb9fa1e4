"""Arrays of responses as pictures, in the theme's colours."""

from functools import lru_cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from neurosim.engine.pencil import Array
from neurosim.ui.kit import theme


def image(pixels: Array) -> QImage:
    """A picture of 0xffRRGGBB values, whose first row is the top. Channels are stacked."""
    rows = np.ascontiguousarray(pixels, np.uint32).reshape(-1, pixels.shape[-1])
    height, width = rows.shape
    return QImage(rows.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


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
