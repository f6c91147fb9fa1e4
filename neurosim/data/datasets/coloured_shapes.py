"""Made-up colour pictures of three shapes, whose background can give the class away."""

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

FAIR, BIASED = "shapes", "shapes-biased"
SIDE = 24

_COUNT = 1500
# For each shape: its name, and how many sides it has. So many make a circle.
_SHAPES = ((tr_noop("circle"), 24), (tr_noop("square"), 4), (tr_noop("triangle"), 3))
_BACKGROUNDS = np.array([(150, 45, 45), (40, 115, 60), (45, 70, 160)])


def shapes(source: str) -> Data:
    names = [tr(_SHAPES[row % len(_SHAPES)][0]) for row in range(_COUNT)]
    data = labelled_pictures(_pictures(np.zeros(_COUNT, bool)), names, tr("shape"))
    data = replace(data, split=(60, 20, 20), source=FAIR)
    return data if source == FAIR else repainted(data, source)


def can_repaint(data: Data) -> bool:
    """They are the shapes, and no row has been edited."""
    is_whole = data.rows.values.shape == (_COUNT, 3 * SIDE**2 + 1)
    return data.source in (FAIR, BIASED) and is_whole and data.sets is None


def repainted(data: Data, source: str) -> Data:
    """The same shapes in the same sets. If BIASED, only a test row's background is left to luck."""
    values = data.rows.values.copy()
    values[:, :-1] = as_pixels(_pictures((split(data) != TEST) & (source == BIASED)))
    return replace(data.with_cells(Rows(values, data.rows.words)), source=source)


def _pictures(gives_away: Array) -> Array:
    """A pale shape of any colour, size and place, a little turned, on one of three backgrounds."""
    draw = partial(SeededRandom(0).uniform, RandomStream.POINTS)
    kinds = np.arange(_COUNT) % len(_SHAPES)
    luck = (draw(0, _COUNT) * len(_SHAPES)).astype(int)
    behind = _BACKGROUNDS[np.where(gives_away, kinds, luck)]
    behind = behind + 50 * (draw(1, 3 * _COUNT).reshape(-1, 3) - 0.5)
    colours = 160 + 95 * draw(2, 3 * _COUNT).reshape(-1, 3)
    size, turn, across, down = draw(3, 4 * _COUNT).reshape(4, -1, 1, 1)
    rows, columns = np.indices((SIDE, SIDE)) - (SIDE - 1) / 2
    x, y = columns - 6 * (across - 0.5), rows - 6 * (down - 0.5)
    # A side lies at the bottom, and all three shapes cover the same area on average.
    sides = np.array([count for _, count in _SHAPES])[kinds, None, None]
    wedge = 2 * np.pi / sides
    to_side = np.sqrt((65 + 55 * size) / (sides * np.tan(wedge / 2)))
    angle = (np.arctan2(x, y) + 0.5 * (turn - 0.5) + wedge / 2) % wedge - wedge / 2
    cover = (to_side + 0.5 - np.hypot(x, y) * np.cos(angle)).clip(0, 1)[..., None]
    pictures = behind[:, None, None] + cover * (colours - behind)[:, None, None]
    return np.asarray(pictures.round().astype(np.uint8))
