"""The curved lines that join two units, and where along them their weights are written."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainterPath

from neurosim.engine.layers import UnitAddress
from neurosim.ui.widgets import theme

# The `row` of a link that carries no weight, such as a term of a residual sum.
NO_WEIGHT = -1
# A weight's layer, row and unit.
WeightKey = tuple[int, int, int]

# The width and height of a label with an old and a new value, and of one with a single value.
_LARGE_LABEL = (70, 30)
_SMALL_LABEL = (56, 19)
_MOST_SMALL_LABELS = 6
# A click counts if it is within this many pixels of one of the points sampled along a link.
_CLICK_DISTANCE = 6
_SAMPLES = 80


class Link(NamedTuple):
    """The line from the unit `origin` to a `unit` of `layer`."""

    layer: int
    # The row of its weight in the layer's matrix, or NO_WEIGHT.
    row: int
    unit: int
    origin: UnitAddress
    # The ends of its last curve, which begins after any layers that it skips.
    start: QPointF
    end: QPointF
    # The whole line, from the origin.
    path: QPainterPath

    @property
    def has_weight(self) -> bool:
        return self.row >= 0

    @property
    def weight_key(self) -> WeightKey:
        return self.layer, self.row, self.unit

    def point_at(self, t: float) -> QPointF:
        """Return the point on the last curve, where `t` is 0 at `start` and 1 at `end`."""
        span = self.end - self.start
        across, down = _curve_shares(t)
        return self.start + QPointF(span.x() * across, span.y() * down)


def add_curve(path: QPainterPath, end: QPointF) -> None:
    """Extend a path to `end` with an S-shaped curve that is horizontal at both ends."""
    start = path.currentPosition()
    middle = (start.x() + end.x()) / 2
    path.cubicTo(middle, start.y(), middle, end.y(), end.x(), end.y())


def _curve_shares(t: float) -> tuple[float, float]:
    """Return how much of its width and of its height the curve of `add_curve` has covered."""
    return 1.5 * t - 1.5 * t * t + t**3, 3 * t * t - 2 * t**3


def nearest_link(links: list[Link], point: QPointF) -> Link | None:
    """Return the link that passes nearest to a point, if it is near enough to be clicked."""
    candidates = [link for link in links if link.start.x() < point.x() < link.end.x()]
    if not candidates:
        return None
    shares = np.array([_curve_shares(step / (_SAMPLES - 1)) for step in range(_SAMPLES)])
    starts = np.array([(link.start.x(), link.start.y()) for link in candidates])
    ends = np.array([(link.end.x(), link.end.y()) for link in candidates])
    samples = starts + (ends - starts) * shares[:, None]  # (samples, links, 2)
    distances = np.hypot(samples[..., 0] - point.x(), samples[..., 1] - point.y()).min(axis=0)
    return candidates[int(distances.argmin())] if distances.min() < _CLICK_DISTANCE else None


def place_labels(
    links: list[Link], fractions_of: Callable[[Link], tuple[float, ...]]
) -> dict[WeightKey, QPointF] | None:
    """Return a centre for each link's label so that none overlap, or None if there is no room.

    `fractions_of` gives the places to try along a link, best first. A label gets room for an old
    and a new value, but if there are only a few links, room for one value will do.
    """
    places = _place_labels_of_size(links, fractions_of, _LARGE_LABEL)
    if places is None and len(links) <= _MOST_SMALL_LABELS:
        return _place_labels_of_size(links, fractions_of, _SMALL_LABEL)
    return places


def _place_labels_of_size(
    links: list[Link], fractions_of: Callable[[Link], tuple[float, ...]], size: tuple[int, int]
) -> dict[WeightKey, QPointF] | None:
    width, height = map(theme.px, size)
    places: dict[WeightKey, QPointF] = {}
    flattest_first = sorted(links, key=lambda link: abs(link.end.y() - link.start.y()))
    for link in flattest_first:
        for centre in map(link.point_at, fractions_of(link)):
            clears_units = link.start.x() + width / 2 <= centre.x() <= link.end.x() - width / 2
            if clears_units and all(
                abs(centre.x() - other.x()) >= width or abs(centre.y() - other.y()) >= height
                for other in places.values()
            ):
                places[link.weight_key] = centre
                break
    return places if len(places) == len(links) else None
