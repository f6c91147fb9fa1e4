"""A small graph of an activation function, with a unit's point on it and the slope there."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Conventions
from neurosim.engine.unit_values import UnitValues
from neurosim.ui.widgets import theme


def draw_activation(
    painter: QPainter,
    box: QRectF,
    name: str,
    conventions: Conventions,
    threshold: float = 0,
    point: tuple[float, float] | None = None,
    slope: float | None = None,
) -> None:
    """Draw the activation called `name` inside `box`, with the threshold in the middle.

    `point` is a unit's (sum, output), shown as a dot. `slope` adds the tangent at that point.
    """
    half_range = _half_range(name, conventions, threshold, point)
    sums, outputs = _sample_curve(name, conventions, threshold, half_range)
    low = float(outputs.min())
    high = float(outputs.max())

    def to_pixels(x: float, y: float) -> QPointF:
        share_of_width = (x - threshold + half_range) / (2 * half_range)
        return QPointF(
            box.left() + share_of_width * box.width(),
            box.bottom() - (y - low) / (high - low) * box.height(),
        )

    painter.save()
    painter.setClipRect(box.adjusted(-5, -5, 5, 5), Qt.ClipOperation.IntersectClip)
    # The two axes, and then the curve.
    painter.setPen(theme.pen(theme.colours.line))
    painter.drawLine(to_pixels(sums[0], 0), to_pixels(sums[-1], 0))
    painter.drawLine(to_pixels(0, low), to_pixels(0, high))
    painter.setPen(theme.pen(theme.colours.ink, 1.5))
    painter.drawPolyline(
        [to_pixels(x, y) for x, y in zip(sums.tolist(), outputs.tolist(), strict=True)]
    )
    if point and abs(point[0] - threshold) <= half_range:
        x, y = point
        if slope is not None:
            dx = half_range / 2
            painter.setPen(theme.pen(theme.colours.backward, 1.5))
            painter.drawLine(to_pixels(x - dx, y - slope * dx), to_pixels(x + dx, y + slope * dx))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.colours.accent))
        painter.drawEllipse(to_pixels(x, y), 4, 4)
    painter.restore()


def _half_range(
    name: str, conventions: Conventions, threshold: float, point: tuple[float, float] | None
) -> float:
    """Return how far the graph goes on each side of the threshold, so that all is in sight."""
    usual = 1.0 if ACTIVATIONS[name].is_step else 4.0
    for_point = 1.25 * abs(point[0] - threshold) if point else 0
    for_dead_zone = 2 * (conventions.dead_zone or 0)
    return min(max(usual, for_point, for_dead_zone), 1e30)


@lru_cache(maxsize=8)
def _sample_curve(
    name: str, conventions: Conventions, threshold: float, half_range: float
) -> tuple[Array, Array]:
    """Return ascending sums around the threshold, and the activation's output for each."""
    # A sample just before and just after each possible jump makes the jump look vertical.
    dead_zone = conventions.dead_zone or 0
    jumps = np.array([0, dead_zone, -dead_zone])
    gap = half_range * 1e-6
    offsets = [np.linspace(-half_range, half_range, 41), jumps - gap, jumps + gap]
    sums = np.unique(np.concatenate(offsets))[None] + threshold
    output, error, slope, delta = np.zeros((4, *sums.shape))
    units = UnitValues(sums, output, error, slope, delta, conventions, threshold)
    with np.errstate(all="ignore"):
        ACTIVATIONS[name].forward(units)
    return sums[0], units.output[0]
