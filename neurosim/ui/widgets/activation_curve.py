"""A small drawing of an activation's curve, with a unit's point on it and the slope there."""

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
    reach = 1.0 if ACTIVATIONS[name].jump else 4.0
    reach = min(
        max(
            reach,
            1.25 * abs(point[0] - threshold) if point else 0,
            2 * (conventions.dead_zone or 0),
        ),
        1e30,
    )
    sums, outputs = _curve(name, conventions, threshold, reach)
    low, high = float(outputs.min()), float(outputs.max())

    def at(x: float, y: float) -> QPointF:
        across = (x - threshold + reach) / (2 * reach)
        return QPointF(
            box.left() + across * box.width(),
            box.bottom() - (y - low) / (high - low) * box.height(),
        )

    painter.save()
    painter.setClipRect(box.adjusted(-5, -5, 5, 5), Qt.ClipOperation.IntersectClip)
    painter.setPen(theme.pen(theme.colours.line))
    painter.drawLine(at(sums[0], 0), at(sums[-1], 0))
    painter.drawLine(at(0, low), at(0, high))
    painter.setPen(theme.pen(theme.colours.ink, 1.5))
    painter.drawPolyline([at(x, y) for x, y in zip(sums.tolist(), outputs.tolist(), strict=True)])
    if point and abs(point[0] - threshold) <= reach:
        (x, y), run = point, reach / 2
        if slope is not None:
            painter.setPen(theme.pen(theme.colours.back, 1.5))
            painter.drawLine(at(x - run, y - slope * run), at(x + run, y + slope * run))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(theme.colours.accent))
        painter.drawEllipse(at(x, y), 4, 4)
    painter.restore()


@lru_cache(maxsize=8)
def _curve(
    name: str, conventions: Conventions, threshold: float, reach: float
) -> tuple[Array, Array]:
    edges = np.array([0, conventions.dead_zone or 0, -(conventions.dead_zone or 0)])
    offsets = [np.linspace(-reach, reach, 41), edges - reach * 1e-6, edges + reach * 1e-6]
    sums = np.unique(np.concatenate(offsets))[None] + threshold
    output, error, slope, delta = np.zeros((4, *sums.shape))
    units = UnitValues(sums, output, error, slope, delta, conventions, threshold)
    with np.errstate(all="ignore"):
        ACTIVATIONS[name].forward(units)
    return sums[0], units.output[0]
