"""A network: numbers where there is room, pictures of the units' responses, bands for hundreds."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QTransform

from neurosim.engine.layers import INPUTS, Place
from neurosim.engine.pencil import floats
from neurosim.language import show_count, tr, trn
from neurosim.teaching.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.drawing import LEFT, Drawing, Spot
from neurosim.ui.canvas.geometry import Column, Link
from neurosim.ui.kit import shading, theme
from neurosim.ui.state import responses


class NetworkDrawing(Drawing):
    def draw(self) -> None:
        geometry, stage = self.geometry, self.moment.stage
        for plan, column in zip(self.shape.plans, geometry.columns[1:], strict=True):
            if plan.inner:
                self._enclose(column)
        for source, layer in geometry.sheets:
            (self._sheet if source == layer - 1 else self._bundle)(source, layer)
        for links in geometry.links:
            self.connections(links)
        # A unit's picture would hint at the answer to an open question.
        discreet = self.session.tutor.waiting
        self._pictures = (
            [] if discreet else responses.pictures(self.moment, self.session.plane, 0.55)
        )
        for layer, column in enumerate(geometry.columns, INPUTS):
            if column.is_band:
                self._band(layer, column)
            else:
                for unit in geometry.in_sight(column):
                    self._unit(layer, unit, column)
        for links in geometry.links:
            self._weights([link for link in links if link.source >= 0])
        for layer, column in enumerate(geometry.columns[1:]):
            if not column.is_band and column.size >= theme.px(34) and not self.racing:
                for unit in geometry.in_sight(column) if geometry.labels or stage else ():
                    self._delta(layer, unit, column)

    def _unit(self, layer: int, unit: int, column: Column) -> None:
        painter, box = self.painter, column.box(unit)
        q = (
            self.quantity("output", layer, unit)
            if layer >= 0
            else self.quantity("input", unit=unit)
        )
        self.outline(q, layer, unit)
        if self._pictures:
            painter.setBrush(_picture_brush(self._pictures[layer + 1], unit, box))
            painter.drawRoundedRect(box, box.width() / 7, box.width() / 7)
        else:
            painter.setBrush(theme.colour(self.colours.shade if layer < 0 else self.colours.card))
            painter.drawEllipse(box)
        readable = box.width() >= 26 and not (self.racing and self._pictures)
        if not (readable or self._pictures) and self.session.knows(q):
            # With no room for its number, a unit is as dark as it is large, up to 1.
            value = float(np.nan_to_num(float(self.working.value(q))))
            ink = self.colours.negative if value < 0 else self.colours.ink
            painter.setBrush(theme.colour(ink, round(0.8 * min(abs(value), 1), 1)))
            painter.drawEllipse(box)
        self.spots.append(Spot(box, q, self.value_in(box, q) if readable else ""))
        if self._is_silent(layer, unit):
            painter.setPen(theme.pen(self.colours.negative, 2, alpha=0.7))
            painter.drawLines([box.topLeft(), box.bottomRight(), box.topRight(), box.bottomLeft()])
        if layer < 0:
            self.input_name(box, self.book.unit_name(INPUTS, unit))
            return
        if self.geometry.has_names(column):
            self._bias(layer, unit, box)
        if layer == self.shape.depth - 1:
            self._answer(unit, column)

    def _is_silent(self, layer: int, unit: int) -> bool:
        """It is switched off, or dropout has dropped it for this example."""
        trace = self.working.trace
        keep = trace.input_keep if layer < 0 else trace.layers[layer].keep
        dropped = keep is not None and not keep[unit, self.moment.column]
        return dropped or (layer >= 0 and unit in self.session.project.network.layers[layer].off)

    def _bias(self, layer: int, unit: int, box: QRectF) -> None:
        plan = self.shape.plans[layer]
        q = self.quantity("weight", layer, unit, plan.bias)
        text = name = self.book.unit_name(layer, unit)
        if len(self.session.project.network.layers[layer].activations) > 1:
            own = f"{name} · {tr(ACTIVATION_NAMES[self.shape.activation(layer, unit)])}"
            text = name = own if self.width(own, 11) <= self.geometry.gap - 6 else name
        if not plan.rows:
            q, text = self.quantity("sum", layer, unit), f"{name}  (+)"
        elif self.geometry.labels or self.is_lit(q) or self.is_active(layer, unit):
            full = f"{name}  ({self.book.bias} = {' → '.join(self.weight_texts(q))})"
            text = full if self.width(full, 11) <= self.geometry.gap - 6 else name
        width = self.width(text, 11)
        room = QRectF(
            box.center().x() - width / 2 - 3, box.top() - theme.px(15), width + 6, theme.px(14)
        )
        self.painter.fillRect(
            room,
            theme.colour(self.colours.tint)
            if self.is_lit(q)
            else theme.colour(self.colours.card, 0.8),
        )
        self.text(room, text, 11, self.colours.accent if self.is_lit(q) else self.colours.faint)
        self.spots.append(Spot(room, q, text))

    def _delta(self, layer: int, unit: int, column: Column) -> None:
        q, box = self.quantity("delta", layer, unit), column.box(unit)
        if not self.working.has(q) or self.moment.problem.has_step_rule:
            return
        text = f"δ = {self.number(q)}"
        if column.units == 1 or column.pitch - column.size >= theme.px(42):
            self.pill(QPointF(column.x, box.bottom() + theme.px(14)), [text], q, self.colours.back)
        elif (
            layer < self.shape.depth - 1
            and (self.is_active(layer, unit) or self.is_lit(q))
            and self.geometry.gap > theme.px(150)
        ):
            # For the unit in hand alone, and away from the middle, or it would cover a weight.
            upper = unit < column.units / 2
            y = box.top() if upper else box.bottom()
            beside = QPointF(box.right() + self.width(text, 12) / 2 + 8, y)
            self.pill(beside, [text], q, self.colours.back)

    def _answer(self, unit: int, column: Column) -> None:
        """Beside an output: what it stands for, its target, and the example's loss."""
        target, loss = self.quantity("target", self.shape.depth - 1, unit), self.quantity("loss")
        lines: list[tuple[str, Quantity | None]] = [
            (name, None) for name in [self.book.unit_class(unit)] if name
        ]
        if self.working.has(target) and not self.racing:
            lines.append((tr("target {value}", value=self.number(target)), target))
            if column.units == 1:
                lines.append((tr("loss {value}", value=self.number(loss)), loss))
        height = theme.px(16)
        lines = lines[: int(column.pitch // (height - 4))]
        box = column.box(unit)
        for index, (text, q) in enumerate(lines):
            room = QRectF(
                box.right() + 8, box.center().y() + height * (index - len(lines) / 2), 0, height
            )
            room.setRight(max(self.geometry.sight.right() - 2, room.left() + 60))
            self.text(
                room,
                text,
                12,
                self.colours.accent if q and self.is_lit(q) else self.colours.faint,
                align=LEFT,
            )
            if q:
                self.spots.append(Spot(room, q, text))

    def _weights(self, links: list[Link]) -> None:
        """All of a layer's weights if they fit; else those of the unit or link in hand."""
        places = self.geometry.labels
        if links and links[0][:3] not in places:

            def in_hand(link: Link) -> bool:
                unit = self.quantity("output", link.layer, link.unit)
                return self.is_lit(unit._replace(kind="weight", source=link.source)) or self.is_lit(
                    unit
                )

            shown = [
                link
                for link in links
                if in_hand(link) or (self.moment.stage and self.carries(link))
            ]
            places = self.geometry.place_labels(shown[:24])
        for link in links:
            if place := places.get(link[:3]):
                q = self.quantity("weight", link.layer, link.unit, link.source)
                old, *new = self.weight_texts(q)
                stage = self.moment.stage
                if stage and stage.phase == "backward" and self.carries(link):
                    self.pill(place, [f"← {old}"], q, self.colours.back)
                else:
                    self.pill(
                        place,
                        [old, *(f"→ {text}" for text in new)],
                        q,
                        self.colours.accent if new else "",
                    )

    def _band(self, layer: int, column: Column) -> None:
        trace, box = self.working.trace, self._outline_of(layer)
        q = (
            self.quantity("output", layer, column.units - 1)
            if layer >= 0
            else self.quantity("input")
        )
        values = trace.layers[layer].passed if layer >= 0 else trace.layers[0].input[:-1]
        shades = floats(values[:, self.moment.column]).astype(float)
        if layer < 0:
            shades = responses.centred(shades, "identity")
        else:
            shades = responses.centred_layer(shades, self.shape, layer)
        size = self._picture_size(layer)
        shades = shades if layer < 0 or not size else values[:, self.moment.column].clip(0, 1)
        shades = shades * self.session.knows(q)
        picture = shading.two_sided(shades, 1, self.colours.negative, self.colours.ink)
        self.painter.save()
        self.painter.setRenderHint(self.painter.RenderHint.SmoothPixmapTransform, False)
        self.painter.drawImage(box, shading.image(picture.reshape(size or (-1, 1))))
        self.painter.restore()
        self.painter.setPen(theme.pen(self.colours.ink, 1.3))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(box)
        if layer < 0 and not size:
            self.input_name(QRectF(box.left(), box.center().y(), 1, 1), show_count(column.units))

    def _picture_size(self, layer: int) -> tuple[int, int] | None:
        """Pixels are drawn as a picture: the inputs, and an autoencoder's outputs."""
        data = self.session.project.data
        is_pixels = layer == INPUTS or (data.autoencode and layer == self.shape.depth - 1)
        return data.image if is_pixels and self.geometry.columns[layer + 1].is_band else None

    def _outline_of(self, layer: int) -> QRectF:
        box, side = self.geometry.columns[layer + 1].bounds, theme.px(84)
        if not self._picture_size(layer):
            return box
        left = box.right() - side if layer == INPUTS else box.left()
        return QRectF(left, box.center().y() - side / 2, side, side)

    def _enclose(self, column: Column) -> None:
        """Units that are worked out together stand on one tint."""
        box, pad = (
            column.box(0).united(column.box(column.units - 1)),
            min(theme.px(6), self.geometry.gap / 8),
        )
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.accent, 0.14))
        self.painter.drawRoundedRect(box.adjusted(-pad, -pad, pad, pad), 2 * pad, 2 * pad)

    def _bundle(self, source: int, layer: int) -> None:
        """A skip with too many connections to draw is one thick line."""
        path = self.geometry.detour(Place(source, 0), layer)
        corner = self._outline_of(layer).topLeft()
        path.quadTo(corner.x(), path.currentPosition().y(), corner.x() + 4, corner.y())
        self.painter.strokePath(path, theme.pen(self.colours.accent, 4, alpha=0.45))

    def _sheet(self, source: int, layer: int) -> None:
        before, after, plan = (
            self._outline_of(source),
            self._outline_of(layer),
            self.shape.plans[layer],
        )
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.ink, 0.07))
        self.painter.drawPolygon(
            [before.topRight(), after.topLeft(), after.bottomLeft(), before.bottomRight()]
        )
        count = plan.units * max(plan.bias, 0)
        room = QRectF(
            before.right(), self.geometry.sight.center().y() - 10, after.left() - before.right(), 20
        )
        text = trn("{n} weight", "{n} weights", count) if count else ""
        lines = [text] if self.width(text, 12) < room.width() else text.split()
        lines += [] if self.session.project.network.layers[layer].learns else [tr("frozen")]
        for line in lines:
            self.text(room, line, 12, self.colours.faint)
            room.translate(0, theme.px(16))


def _picture_brush(pictures: QImage, unit: int, box: QRectF) -> QBrush:
    # Half a pixel of each edge is left out, or smoothing would blend in the next unit's picture.
    scale = box.width() / (responses.SIDE - 1)
    top = box.top() - (unit * responses.SIDE + 0.5) * scale
    brush = QBrush(pictures)
    brush.setTransform(QTransform(scale, 0, 0, scale, box.left() - 0.5 * scale, top))
    return brush
