"""What the drawings of a neuron and of a network share: numbers, pills and connections."""

import math
from collections.abc import Callable, Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QRegion

from neurosim.engine.layers import INPUTS
from neurosim.lab.runs.stages import Stage, part_of
from neurosim.language import show, tr
from neurosim.language.numbers import DUST
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.ui.canvas.drawing.motion import motion_at
from neurosim.ui.canvas.layout.geometry import Geometry, Link
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

CENTRE = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class Drawing:
    """One painting of the session's moment. It leaves `spots` behind."""

    def __init__(
        self,
        painter: QPainter,
        session: Session,
        geometry: Geometry,
        hover: Quantity | None,
        time: float,
    ) -> None:
        self.painter, self.session, self.geometry = painter, session, geometry
        self.snapshot, self.trace_view = session.snapshot, session.trace_view
        self.formatter, self.architecture = self.trace_view.formatter, session.snapshot.architecture
        self.racing = session.playback.racing
        self.lit = [q for q in (session.active_quantity, hover) if q]
        self.motion = motion_at(self.snapshot, time)
        # Where no label may go any more.
        self._taken = QRegion()
        self._least = theme.LEAST_NUMBER if theme.presenting else 0
        self.spots: list[HitRegion] = []
        # Places that hold no number, and what a click on each does.
        self.buttons: list[tuple[QRectF, Callable[[], object]]] = []
        self.colours = theme.colours

    def draw(self) -> None:
        raise NotImplementedError

    def quantity(self, kind: Kind, layer: int = 0, unit: int = 0, source: int = 0) -> Quantity:
        return Quantity(kind, layer, unit, source, self.snapshot.column)

    def unit_quantity(self, layer: int, unit: int) -> Quantity:
        return self.quantity("input" if layer == INPUTS else "output", max(layer, 0), unit)

    def own_number(self, q: Quantity) -> str | None:
        """A scaled number in the user's own units."""
        if (value := self.trace_view.unscaled(q)) is None:
            return None
        return self.formatter.show_own(value) if self.session.is_revealed(q) else "?"

    def occupy(self, box: QRectF) -> None:
        self._taken += box.toRect()

    def claim(self, box: QRectF) -> bool:
        """Take the room for a label, unless it would cover something or be cut off."""
        area, inner = self.geometry.area, box.toRect().adjusted(1, 1, -1, -1)
        inside = area.left() <= box.left() and box.right() <= area.right()
        low = max(area.bottom(), self.geometry.sight.bottom()) + 1
        if not inside or box.bottom() > low or self._taken.intersects(inner):
            return False
        self.occupy(box)
        return True

    def inked(self, line: QRectF, text: str, size: float, right: bool = False) -> QRectF:
        """The part of a line that a text fills."""
        spare = max(line.width() - self.width(text, size), 0)
        return line.adjusted(spare * right, 0, -spare * (not right), 0)

    def caption(
        self, centre: QPointF, text: str, size: float, ink: str = "", ground: QColor | None = None
    ) -> QRectF | None:
        """Words with no frame. Returns their box, if there was room."""
        box = QRectF(0, 0, self.width(text, size) + 4, theme.px(max(size, self._least) + 3))
        box.moveCenter(centre)
        if not self.claim(box):
            return None
        if ground:
            self.painter.fillRect(box, ground)
        self.text(box, text, size, ink or self.colours.faint)
        return box

    def number(self, q: Quantity, digits: int | None = None) -> str:
        if not self.session.is_revealed(q):
            return "?"
        value = self.trace_view.value(q)
        if digits is None:
            return self.formatter.show(value)
        # Inside a unit there is no room for an exponent.
        digits = min(digits, self.formatter.notation.digits)
        return "≈0" if DUST < abs(value) < 0.5 * 10**-digits else show(value, digits)

    def is_active(self, layer: int, unit: int) -> bool:
        """The latest step worked on this unit."""
        stage = self.snapshot.stage
        if not stage or stage.phase == "loss":
            return False
        if layer < 0:
            return stage.layer < 0
        grain = self.session.project.view.grain
        mine = Stage(stage.phase, layer, unit, "sum" if stage.phase == "predict" else "")
        if grain in ("phase", "layer", "position"):
            is_along = part_of(self.architecture, mine, grain) == part_of(
                self.architecture, stage, grain
            )
        else:
            is_along = mine[:3] == stage[:3]
        return is_along and self.snapshot.reached(mine)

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

    def cross_out(self, box: QRectF) -> None:
        """Cross a box with lines thin enough for a number in it to be read."""
        self.painter.setPen(theme.pen(self.colours.negative, 1.3, alpha=0.6))
        self.painter.drawLines([box.topLeft(), box.bottomRight(), box.topRight(), box.bottomLeft()])

    def cross_out_if_silent(self, box: QRectF, q: Quantity) -> None:
        """Mark a unit that passes on 0, because it is switched off or dropout has dropped it."""
        if q.kind not in ("input", "output"):
            return
        layer = INPUTS if q.kind == "input" else q.layer
        off = () if layer == INPUTS else self.session.project.network.layers[layer].off
        is_off = off and self.architecture.specs[layer].column_of(q.unit) in off
        if is_off or not self.trace_view.dropout_factor(layer, q.unit, q.example):
            self.cross_out(box)

    def kept_factor(self, layer: int) -> str:
        """Return what dropout multiplies the outputs that it keeps by, such as "× 2", if any."""
        if layer == INPUTS or self.racing or self.trace_view.trace.layers[layer].keep is None:
            return ""
        share = self.snapshot.compiled.project.network.layers[layer].dropout
        return f"× {self.formatter.show(1 / (1 - share))}"

    def mark_kept(self, box: QRectF, q: Quantity) -> None:
        """Write dropout's factor on the way out of a hidden unit that it has kept."""
        factor = self.kept_factor(q.layer) if q.kind == "output" else ""
        if factor and self.trace_view.dropout_factor(q.layer, q.unit, q.example):
            beside = QPointF(box.right() + self.width(factor, 11) / 2 + 4, box.center().y())
            self.caption(beside, factor, 11, self.colours.ink, theme.colour(self.colours.card))

    def text(
        self,
        box: QRectF,
        text: str,
        size: float,
        ink: str,
        bold: bool = False,
        align: Qt.AlignmentFlag = CENTRE,
    ) -> None:
        self.painter.setFont(theme.font(size := max(size, self._least), bold))
        self.painter.setPen(theme.colour(ink))
        if len(text) * size * 0.7 * theme.scale > box.width():
            text = self.painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, round(box.width())
            )
        self.painter.drawText(box, align, text)

    def width(self, text: str, size: float, bold: bool = False) -> int:
        self.painter.setFont(theme.font(max(size, self._least), bold))
        return self.painter.fontMetrics().horizontalAdvance(text) + 1

    def value_in(self, box: QRectF, q: Quantity, bold: bool = True) -> str:
        """Write a number inside a unit, with as many decimals as its size has room for."""
        room = box.width() / theme.scale
        usual, most = (
            (15, 10) if room > 62 else (13, 4) if room > 54 else (11, 3) if room > 44 else (11, 2)
        )
        if self.geometry.is_close_up or (q.kind == "input" and self.geometry.labels):
            usual, most = 15, 10
        usual, most = (usual, most) if bold else (13, 4)
        usual = usual if box.height() > theme.px(20) else min(usual, 12)
        settings = [(usual, most), (11, most), (11, 4), (11, 3), (11, 2), (9.5, 2), (8, 2)]
        if q.kind == "new":
            # A step is often too small to show in two decimals.
            settings.insert(4, (9.5, 3))
        for size, digits in settings:
            text = self.number(q, min(digits, most))
            if self.width(text, size, bold) <= box.width() - 2:
                self.text(box, text, size, self.colours.ink, bold)
                return text
        return ""

    def pill(self, places: Iterable[QPointF], lines: list[str], q: Quantity, ink: str = "") -> bool:
        """In the first of these places that is free. With two lines, the first is the old value."""
        width = max(self.width(line, 12) for line in lines) + theme.px(10)
        height = theme.px(19 if len(lines) == 1 else 29)
        boxes = (QRectF(p.x() - width / 2, p.y() - height / 2, width, height) for p in places)
        if (box := next(filter(self.claim, boxes), None)) is None:
            return False
        lit = self.is_lit(q)
        self.painter.setPen(
            theme.pen(self.colours.accent if lit else ink or self.colours.line, 1 + lit)
        )
        self.painter.setBrush(theme.colour(self.colours.tint if lit else self.colours.card))
        self.painter.drawRoundedRect(box, theme.px(9), theme.px(9))
        if len(lines) > 1:
            self.text(box.adjusted(0, 1, 0, -height / 2), lines[0], 11, self.colours.faint)
        last = box.adjusted(0, (len(lines) - 1) * (height / 2 - 3), 0, 0)
        self.text(last, lines[-1], 12, ink or self.colours.ink)
        self.spots.append(HitRegion(box, q, " ".join(lines)))
        return True

    def picture(self, box: QRectF, image: QImage) -> None:
        """With sharp cells. Give it a whole image: Qt's SVG writer cannot draw a part of one."""
        hint = self.painter.RenderHint.SmoothPixmapTransform
        self.painter.save()
        self.painter.setRenderHint(hint, False)
        # In a PDF, an image is as faint as the brush.
        self.painter.setBrush(Qt.GlobalColor.black)
        self.painter.drawImage(box, image)
        self.painter.restore()

    def connections(self, links: list[Link]) -> None:
        """Thickness is size. Negative is dashed, cut is dotted, and frozen has a bar."""
        if not links:
            return
        painter, colours, layer = self.painter, self.colours, links[0].layer
        matrix = self.snapshot.matrices[layer]
        weights, usual = matrix.tolist(), float(abs(matrix).max(initial=0))
        usual = (usual or 1) if self.geometry.is_close_up else max(usual, 1.5)
        thickest = 4 if len(links) <= 20 else 3 if len(links) <= 100 else 1.5
        thickest = min(thickest, self.geometry.gap / 14)
        cut, own = self.trace_view.trace.cut, self.session.project.network.layers[layer]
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
            weight = weights[link.source][link.unit] * self.formatter.sign(q)
            # Qt draws a line of width 1 ten times faster than any other.
            size = round(16 * math.sqrt(abs(weight) / usual)) / 16
            pen = theme.pen(
                colours.negative if weight < 0 else colours.ink,
                width if (width := thickest * size**2) > 1.4 else 1,
                weight < 0,
                0.16 + 0.6 * size,
            )
            if cut and self.architecture.index(layer, link.source, link.unit) in cut:
                pen = theme.pen(colours.faint, 1, alpha=0.6)
                pen.setDashPattern([1, 5])
            painter.setPen(pen)
            painter.drawPath(link.path)
            if not own.learns or (link.source, link.unit) in frozen:
                painter.setPen(theme.pen(colours.accent, 2))
                for t in (0.1, 0.12):
                    painter.drawLine(link.at(t) - QPointF(0, 6), link.at(t) + QPointF(0, 6))
        if self.motion and self.motion.phase == "update":
            self._flash(self._in_motion(links))

    def travellers(self) -> None:
        """A dot on each connection that a value or a delta is on its way along, over the labels."""
        if not (motion := self.motion) or motion.phase == "update":
            return
        backward = motion.phase == "backward"
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.back if backward else self.colours.accent))
        for links in map(self._in_motion, self.geometry.links):
            radius = theme.px(5 if len(links) <= 20 else 2.5)
            for link in links:
                along = 1 - motion.progress if backward else motion.progress
                self.painter.drawEllipse(link.path.pointAtPercent(along), radius, radius)

    def _in_motion(self, links: list[Link]) -> list[Link]:
        if self.snapshot.stage:
            return list(filter(self.carries, links))
        return [link for link in links if self.motion and self.motion.layer in (None, link.layer)]

    def _flash(self, links: list[Link]) -> None:
        """The weights that have just changed."""
        trace = self.trace_view.trace
        if self.motion and trace.update and self.snapshot.column == trace.size - 1:
            strength = round(0.55 * math.sin(math.pi * self.motion.progress), 2)
            width = 9 if len(links) <= 20 else 1
            self.painter.setPen(theme.pen(self.colours.accent, width, alpha=strength))
            for link in links:
                if link.source >= 0 and trace.update.change[self.architecture.index(*link[:3])]:
                    self.painter.drawPath(link.path)

    def carries(self, link: Link) -> bool:
        """The latest step sent something along it."""
        stage = self.snapshot.stage
        if stage and stage.phase == "backward":
            return link.origin.layer >= 0 and self.is_active(*link.origin)
        return self.is_active(link.layer, link.unit)

    def _glow(self, link: Link, q: Quantity) -> str:
        if self.lit and self.is_lit(q):
            return self.colours.accent
        if self.snapshot.stage and self.carries(link):
            return (
                self.colours.back
                if self.snapshot.stage.phase == "backward"
                else self.colours.accent
            )
        return ""

    def outline(self, q: Quantity, layer: int, unit: int, wins: bool = False) -> None:
        """Set the pen for a unit's border."""
        if self.is_active(layer, unit) or self.is_lit(q):
            backward = (
                self.snapshot.stage
                and self.snapshot.stage.phase == "backward"
                and not self.is_lit(q)
            )
            self.painter.setPen(
                theme.pen(self.colours.back if backward else self.colours.accent, 3)
            )
        else:
            self.painter.setPen(theme.pen(self.colours.ink, 2.6 if wins else 1.3))

    def input_label(self, box: QRectF, unit: int, pitch: float) -> None:
        """An input's name. If it is scaled, it says so, and gives the example's own value."""
        name = self.formatter.unit_name(INPUTS, unit)
        own = self.own_number(self.quantity("input", unit=unit))
        if own is None:
            self.input_name(box, name)
            return
        lines = [name, f"= {own}", tr("scaled →")][: max(int(pitch // theme.px(15)), 1)]
        if len(lines) == 1:
            room = (
                box.left() - self.geometry.area.left() - self.width(f" = {own}", 11) - theme.px(11)
            )
            name = self.painter.fontMetrics().elidedText(
                name, Qt.TextElideMode.ElideMiddle, round(room)
            )
            lines = [f"{name} = {own}"]
        for number, line in enumerate(lines):
            down = theme.px(15) * (number - (len(lines) - 1) / 2)
            self.input_name(box.translated(0, down), line, 11)

    def input_name(self, box: QRectF, name: str, size: float = 0) -> None:
        size = size or (15 if len(name) < 6 and box.height() > theme.px(20) else 11)
        line = QRectF(self.geometry.area.left() + 3, 0, 0, theme.px(max(size, self._least) + 2))
        line.setRight(box.left() - theme.px(6))
        line.moveTop(box.center().y() - line.height() / 2)
        if self.claim(self.inked(line, name, size, right=True)):
            self.text(line, name, size, self.colours.faint, align=RIGHT)
