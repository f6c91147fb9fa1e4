"""Painting the links between units, and the dots and flashes that animate a step."""

import math

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPen

from neurosim.engine.layers import INPUTS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import Drawing
from neurosim.ui.canvas.layout.links import Link
from neurosim.ui.widgets import theme

# The more links a layer has, the finer its lines and dots are.
_FEW_LINKS = 20
_MANY_LINKS = 100
# A weight's size is shown in this many steps, so that few different pens are needed.
_STRENGTH_STEPS = 16
# Qt draws a line of width 1 ten times faster than any other, so widths up to this become 1.
_NEARLY_ONE_PIXEL = 1.4
# Where along a frozen link the two strokes of its bar stand.
_BAR_FRACTIONS = (0.1, 0.12)


class ConnectionDrawing(Drawing):
    """Adds the methods that paint links."""

    def weight_of(self, link: Link) -> Quantity:
        return self.quantity("weight", link.layer, link.unit, link.row)

    def is_link_active(self, link: Link) -> bool:
        """Return whether the latest step sent a value or a delta along a link."""
        if self.is_going_backward:
            return link.origin.layer != INPUTS and self.is_active(*link.origin)
        return self.is_active(link.layer, link.unit)

    def draw_links(self, links: list[Link]) -> None:
        """Draw the links into one layer.

        A larger weight has a thicker and darker line. A negative one is dashed, a cut one is
        dotted, and a frozen one has a bar across it.
        """
        if not links:
            return
        painter = self.painter
        layer = links[0].layer
        matrix = self.snapshot.matrices[layer]
        weights = matrix.tolist()
        largest = float(abs(matrix).max(initial=0))
        full_scale = (largest or 1) if self.geometry.is_close_up else max(largest, 1.5)
        thickest = self._thickest_line(len(links))
        cut = self.trace_view.trace.cut
        config = self.session.project.network.layers[layer]
        # The project calls the bias's row −1.
        frozen = {(row % len(matrix), unit) for row, unit in config.frozen}
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for link in links:
            q = self.quantity("weight", layer, link.unit, link.row)
            if glow := self._glow_colour(link, q):
                painter.setPen(theme.pen(glow, 10, alpha=0.2))
                painter.drawPath(link.path)
            if not link.has_weight:
                painter.setPen(theme.pen(self.colours.accent, 1, alpha=0.8))
                painter.drawPath(link.path)
                continue
            weight = weights[link.row][link.unit] * self.formatter.sign(q)
            pen = self._weight_pen(weight, full_scale, thickest)
            if cut and self.architecture.index(*link.weight_key) in cut:
                pen = theme.pen(self.colours.faint, 1, alpha=0.6)
                pen.setDashPattern([1, 5])
            painter.setPen(pen)
            painter.drawPath(link.path)
            if not config.learns or (link.row, link.unit) in frozen:
                self._draw_frozen_bar(link)
        if self.motion and self.motion.phase == "update":
            self._flash_changed_weights(self._moving_links(links), self.motion.progress)

    def draw_moving_dots(self) -> None:
        """Draw a dot on each link that a value or a delta is moving along, over the labels."""
        motion = self.motion
        if not motion or motion.phase == "update":
            return
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.flow_colour(motion.is_backward)))
        fraction = motion.fraction_from_left
        for links in map(self._moving_links, self.geometry.links):
            radius = theme.px(5 if len(links) <= _FEW_LINKS else 2.5)
            for link in links:
                self.painter.drawEllipse(link.path.pointAtPercent(fraction), radius, radius)

    def _thickest_line(self, link_count: int) -> float:
        limit = self.geometry.gap / 14
        if link_count <= _FEW_LINKS:
            return min(4, limit)
        return min(3 if link_count <= _MANY_LINKS else 1.5, limit)

    def _weight_pen(self, weight: float, full_scale: float, thickest: float) -> QPen:
        """Return the pen for a weight. One as large as `full_scale` gets the thickest line."""
        strength = round(_STRENGTH_STEPS * math.sqrt(abs(weight) / full_scale)) / _STRENGTH_STEPS
        width = thickest * strength**2
        return theme.pen(
            self.colours.negative if weight < 0 else self.colours.ink,
            width if width > _NEARLY_ONE_PIXEL else 1,
            dashed=weight < 0,
            alpha=0.16 + 0.6 * strength,
        )

    def _glow_colour(self, link: Link, q: Quantity) -> str:
        """Return the colour of the halo around a lit or active link, or "" for any other."""
        if self.lit and self.is_lit(q):
            return self.colours.accent
        if self.snapshot.stage and self.is_link_active(link):
            return self.flow_colour(self.is_going_backward)
        return ""

    def _draw_frozen_bar(self, link: Link) -> None:
        self.painter.setPen(theme.pen(self.colours.accent, 2))
        half = QPointF(0, 6)
        for middle in map(link.point_at, _BAR_FRACTIONS):
            self.painter.drawLine(middle - half, middle + half)

    def _moving_links(self, links: list[Link]) -> list[Link]:
        if self.snapshot.stage:
            return [link for link in links if self.is_link_active(link)]
        return [link for link in links if self.motion and self.motion.layer in (None, link.layer)]

    def _flash_changed_weights(self, links: list[Link], progress: float) -> None:
        trace = self.trace_view.trace
        ends_batch = self.snapshot.column == trace.size - 1
        if not trace.update or not ends_batch:
            return
        alpha = round(0.55 * math.sin(math.pi * progress), 2)
        width = 9 if len(links) <= _FEW_LINKS else 1
        self.painter.setPen(theme.pen(self.colours.accent, width, alpha=alpha))
        for link in links:
            if link.has_weight and trace.update.change[self.architecture.index(*link.weight_key)]:
                self.painter.drawPath(link.path)
