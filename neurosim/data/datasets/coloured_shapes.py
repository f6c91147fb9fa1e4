"""Made-up colour pictures of circles, squares and triangles.

In the FAIR data set the backgrounds are random. In the BIASED one each shape has a background of
its own, except in the test set. So a network can learn the background instead of the shape, and
then fails the test.
"""

from functools import partial

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.pictures.data import labelled_pictures
from neurosim.data.pictures.layouts import as_pixels
from neurosim.data.rows import Rows
from neurosim.data.split import TEST, split
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import tr, tr_noop

# The keys of the two data sets.
FAIR = "shapes"
BIASED = "shapes-biased"
SIDE = 24

_COUNT = 1500
# For each shape: its name, and how many sides it has. A circle is drawn with 24.
_SHAPES = ((tr_noop("circle"), 24), (tr_noop("square"), 4), (tr_noop("triangle"), 3))
_BACKGROUNDS = np.array([(150, 45, 45), (40, 115, 60), (45, 70, 160)])


def shapes(source: str) -> Data:
    """Return the data set whose key is `source`: FAIR or BIASED."""
    names = [tr(_SHAPES[row % len(_SHAPES)][0]) for row in range(_COUNT)]
    data = labelled_pictures(_pictures(np.zeros(_COUNT, bool)), names, tr("shape"))
    data = replace(data, split=(60, 20, 20), source=FAIR)
    return data if source == FAIR else repainted(data, source)


def can_repaint(data: Data) -> bool:
    """Return whether the data is one of these two sets, with no row edited."""
    is_whole = data.rows.values.shape == (_COUNT, 3 * SIDE**2 + 1)
    return data.source in (FAIR, BIASED) and is_whole and data.sets is None


def repainted(data: Data, source: str) -> Data:
    """Return the same shapes in the same sets, with the backgrounds of FAIR or of BIASED."""
    has_class_background = (split(data) != TEST) & (source == BIASED)
    values = data.rows.values.copy()
    values[:, :-1] = as_pixels(_pictures(has_class_background))
    return replace(data.with_cells(Rows(values, data.rows.words)), source=source)


def _pictures(has_class_background: Array) -> Array:
    """Return all the pictures, with the shape (count, SIDE, SIDE, 3).

    Each is a pale shape of a random colour, size and place, a little turned.
    """
    uniform = partial(SeededRandom(0).uniform, RandomStream.POINTS)
    classes = np.arange(_COUNT) % len(_SHAPES)
    random_backgrounds = (uniform(0, _COUNT) * len(_SHAPES)).astype(int)
    backgrounds = _BACKGROUNDS[np.where(has_class_background, classes, random_backgrounds)]
    backgrounds = backgrounds + 50 * (uniform(1, 3 * _COUNT).reshape(-1, 3) - 0.5)
    colours = 160 + 95 * uniform(2, 3 * _COUNT).reshape(-1, 3)
    size, turn, across, down = uniform(3, 4 * _COUNT).reshape(4, -1, 1, 1)

    # Each pixel's position, measured from the centre of its shape.
    rows, columns = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    x = columns - 6 * (across - 0.5)
    y = rows - 6 * (down - 0.5)
    # A regular polygon is a wedge for each side. One side lies at the bottom.
    sides = np.array([count for _, count in _SHAPES])[classes, None, None]
    wedge = 2 * np.pi / sides
    # All three shapes cover the same area on average.
    area = 65 + 55 * size
    centre_to_side = np.sqrt(area / (sides * np.tan(wedge / 2)))
    angle_in_wedge = (np.arctan2(x, y) + 0.5 * (turn - 0.5) + wedge / 2) % wedge - wedge / 2
    # The share of each pixel that the shape covers, which smooths its edge.
    cover = (centre_to_side + 0.5 - np.hypot(x, y) * np.cos(angle_in_wedge)).clip(0, 1)[..., None]
    pictures = backgrounds[:, None, None] + cover * (colours - backgrounds)[:, None, None]
    return np.asarray(pictures.round().astype(np.uint8))
