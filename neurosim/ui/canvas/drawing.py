"""What the drawings of a neuron and of a network share: numbers, pills and connections."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from neurosim.lab.stages import Stage
from neurosim.language import show
from neurosim.language.numbers import DUST
from neurosim.teaching.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.ui.canvas.geometry import Geometry, Link
from neurosim.ui.kit import theme
from neurosim.ui.state.session import Session

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Spot(NamedTuple):
    """A number on the canvas: it can be clicked, and reached with the arrow keys."""

    box: QRectF
    quantity: Quantity
    text: str = ""


class Drawing:
    """One painting of the session's moment. It leaves `spots` behind."""

    def __init__(
        self,
        painter: QPainter,
        session: Session,
        geometry: Geometry,
        hover: Quantity | None,
        flow: float,
    ) -> None:
        self.painter, self.session, self.geometry = painter, session, geometry
        self.moment, self.working = session.moment, session.working
        self.book, self.shape = self.working.book, session.moment.shape
        self.racing = session.playback.racing
        self.lit = [q for q in (session.focus, hover) if q]
        # How far the values have travelled along the active connections, from 0 to 1.
        self.flow = flow
        self.spots: list[Spot] = []
        self.colours = theme.colours

    def draw(self) -> None:
        raise NotImplementedError

    def quantity(self, kind: Kind, layer: int = 0, unit: int = 0, source: int = 0) -> Quantity:
        return Quantity(kind, layer, unit, source, self.moment.column)

    def number(self, q: Quantity, digits: int | None = None) -> str:
        if not self.session.knows(q):
            return "?"
        value = self.working.value(q)
        if digits is None:
            return self.book.show(value)
        # Inside a unit there is no room for an exponent.
        digits = min(digits, self.book.notation.digits)
        return "≈0" if DUST < abs(value) < 0.5 * 10**-digits else show(value, digits)

    def is_active(self, layer: int, unit: int) -> bool:
        """The latest step worked on this unit."""
        stage = self.moment.stage
        if not stage or stage.phase == "loss":
            return False
        depth = {"phase": 1, "layer": 2}.get(self.session.project.view.grain, 3)
        if layer < 0:
            return stage.layer < 0
        mine = Stage(stage.phase, layer, unit, "sum" if stage.phase == "predict" else "")
        return mine[:depth] == stage[:depth] and self.moment.reached(mine)

    def is_lit(self, q: Quantity) -> bool:
        """It is selected, or under the pointer."""
        if not self.lit:
            return False
        if q.kind in WEIGHT_KINDS:
            return any(k.kind in WEIGHT_KINDS and k[1:4] == q[1:4] for k in self.lit)
        group: tuple[str, ...] = (
            ("inner", "sum", "output", "passed")
            if not self.geometry.is_close_up and q.kind == "output"
            else (q.kind,)
        )
        group = ("error", "slope", "delta") if q.kind == "delta" else group
        return any(k.kind in group and k[1:3] == q[1:3] for k in self.lit)

    def weight_texts(self, q: Quantity) -> list[str]:
        """Its value; and its new one, once this example has changed it."""
        new = q.like("new")
        if not (self.working.has(new) and self.moment.reached(new.stage)):
            return [self.number(q)]
        if self.racing:
            return [self.number(new)]
        return list(dict.fromkeys([self.number(q), self.number(new)]))

    def text(
        self,
        box: QRectF,
        text: str,
        size: float,
        ink: str,
        bold: bool = False,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        self.painter.setFont(theme.font(size, bold))
        self.painter.setPen(theme.colour(ink))
        if len(text) * size * 0.7 * theme.scale > box.width():
            text = self.painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, round(box.width())
            )
        self.painter.drawText(box, align, text)

    def width(self, text: str, size: float, bold: bool = False) -> int:
        self.painter.setFont(theme.font(size, bold))
        return self.painter.fontMetrics().horizontalAdvance(text) + 1

    def value_in(self, box: QRectF, q: Quantity) -> str:
        """Write a number inside a unit, with as many decimals as its size has room for."""
        room = box.width() / theme.scale
        usual, most = (
            (15, 10) if room > 62 else (13, 4) if room > 54 else (11, 3) if room > 44 else (11, 2)
        )
        if self.geometry.is_close_up or (q.kind == "input" and self.geometry.labels):
            usual, most = 15, 10
        for size, digits in ((usual, most), (11, most), (11, 4), (11, 2), (10, 1)):
            text = self.number(q, min(digits, most))
            if self.width(text, size, True) <= box.width() - 2:
                self.text(box, text, size, self.colours.ink, True)
                return text
        return ""

    def pill(self, centre: QPointF, lines: list[str], q: Quantity, ink: str = "") -> None:
        """With two lines, the first is the old value."""
        width = max(self.width(line, 12) for line in lines) + theme.px(12)
        height = theme.px(21 if len(lines) == 1 else 29)
        box = QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)
        lit = self.is_lit(q)
        self.painter.setPen(
            theme.pen(self.colours.accent if lit else ink or self.colours.line, 1 + lit)
        )
        self.painter.setBrush(theme.colour(self.colours.tint if lit else self.colours.card))
        self.painter.drawRoundedRect(box, theme.px(10), theme.px(10))
        if len(lines) > 1:
            self.text(box.adjusted(0, 1, 0, -height / 2), lines[0], 11, self.colours.faint)
        last = box.adjusted(0, (len(lines) - 1) * (height / 2 - 3), 0, 0)
        self.text(last, lines[-1], 12, ink or self.colours.ink)
        self.spots.append(Spot(box, q, " ".join(lines)))

    def connections(self, links: list[Link]) -> None:
        """Thickness is size. Negative is dashed, cut is dotted, and frozen has a bar."""
        if not links:
            return
        painter, colours, layer = self.painter, self.colours, links[0].layer
        matrix = self.moment.matrices[layer]
        weights, usual = matrix.tolist(), float(abs(matrix).max(initial=0))
        usual = (usual or 1) if self.geometry.is_close_up else max(usual, 1.5)
        thickest = 4 if len(links) <= 20 else 3 if len(links) <= 100 else 1.5
        thickest = min(thickest, self.geometry.gap / 14)
        cut, own = self.working.trace.cut, self.session.project.network.layers[layer]
        frozen = {(source % len(matrix), unit) for source, unit in own.frozen}
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for link in links:
            q = self.quantity("weight", layer, link.unit, link.source)
            if glow := self._glow(link, q):
                painter.setPen(theme.pen(glow, 10, alpha=0.2))
                painter.drawPath(link.path)
            if link.source < 0:
                painter.setPen(theme.pen(colours.accent, 1, alpha=0.8))
                painter.drawPath(link.path)
                continue
            weight = weights[link.source][link.unit] * self.book.sign(q)
            # Qt draws a line of width 1 ten times faster than any other.
            size = math.sqrt(abs(weight) / usual)
            pen = theme.pen(
                colours.negative if weight < 0 else colours.ink,
                width if (width := thickest * size**2) > 1.4 else 1,
                weight < 0,
                0.16 + 0.6 * size,
            )
            if cut and self.shape.index(layer, link.source, link.unit) in cut:
                pen = theme.pen(colours.faint, 1, alpha=0.6)
                pen.setDashPattern([1, 5])
            painter.setPen(pen)
            painter.drawPath(link.path)
            if not own.learns or (link.source, link.unit) in frozen:
                painter.setPen(theme.pen(colours.accent, 2))
                for t in (0.1, 0.12):
                    painter.drawLine(link.at(t) - QPointF(0, 6), link.at(t) + QPointF(0, 6))
        if self.flow < 1 and (stage := self.moment.stage) and stage.phase != "update":
            backward = stage.phase == "backward"
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.colour(colours.back if backward else colours.accent))
            for link in filter(self.carries, links):
                painter.drawEllipse(link.at(1 - self.flow if backward else self.flow), 5, 5)

    def carries(self, link: Link) -> bool:
        """The latest step sent something along it."""
        stage = self.moment.stage
        if stage and stage.phase == "backward":
            return link.origin.layer >= 0 and self.is_active(*link.origin)
        return self.is_active(link.layer, link.unit)

    def _glow(self, link: Link, q: Quantity) -> str:
        if self.lit and self.is_lit(q):
            return self.colours.accent
        if self.moment.stage and self.carries(link):
            return (
                self.colours.back if self.moment.stage.phase == "backward" else self.colours.accent
            )
        return ""

    def outline(self, q: Quantity, layer: int, unit: int) -> None:
        """Set the pen for a unit's border."""
        if self.is_active(layer, unit) or self.is_lit(q):
            backward = (
                self.moment.stage and self.moment.stage.phase == "backward" and not self.is_lit(q)
            )
            self.painter.setPen(
                theme.pen(self.colours.back if backward else self.colours.accent, 3)
            )
        else:
            self.painter.setPen(theme.pen(self.colours.ink, 1.3))

    def input_name(self, box: QRectF, name: str) -> None:
        room = QRectF(self.geometry.sight.left() + 4, box.center().y() - 12, 0, 24)
        room.setRight(box.left() - theme.px(7))
        self.text(
            room,
            name,
            15 if len(name) < 6 and box.height() > 20 else 11,
            self.colours.faint,
            align=RIGHT,
        )
