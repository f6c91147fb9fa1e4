"""One neuron, drawn part by part: inputs, weights, sum, activation and output."""

from PySide6.QtCore import QPointF, QRectF

from neurosim.engine.layers import INPUTS
from neurosim.engine.network import threshold
from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.vocabulary import ACTIVATION_NAMES
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.activation_curve import draw_activation


class NeuronDrawing(WeightDrawing):
    def draw(self) -> None:
        inputs, neuron = self.geometry.columns
        links = self.geometry.links[0]
        self.connections(links)
        for source in range(inputs.units - 1):
            self._circle(
                inputs.box(source), self.quantity("input", unit=source), INPUTS, self.colours.shade
            )
            self.input_label(inputs.box(source), source, inputs.pitch)
        fixed = inputs.box(inputs.units - 1)
        self.painter.setPen(theme.pen(self.colours.faint, 1.3))
        self.painter.setBrush(theme.colour(self.colours.shade))
        self.painter.drawEllipse(fixed)
        self.text(fixed, show(self.formatter.bias_input), 15, self.colours.faint, True)
        self.occupy(fixed)
        self.input_name(fixed, tr("fixed"), 11)
        self._right_half(neuron.box(0))
        for link in links:
            q = self.quantity("weight", source=link.source)
            (old, *new), name = self.weight_texts(q), self.trace_view.name(q)
            ways = self.weight_ways(q, name)
            if new:
                ways.insert(0, [f"{name}  {old} → {new[0]}"])
            place = self.geometry.labels[link[:3]]
            for lines in ways:
                clear = link.start.x() + self.width(lines[0], 12) / 2 + theme.px(8)
                places = QPointF(max(place.x(), clear), place.y()), link.at(0.5), link.at(0.25)
                if self.weight_lines(places, lines, q):
                    break

    def _right_half(self, sum_box: QRectF) -> None:
        painter, head = self.painter, self.architecture.heads[0]
        z, y, target = (self.quantity(kind) for kind in ("sum", "output", "target"))
        middle, side = sum_box.center().y(), theme.px(60)
        side = min(side, round((self.geometry.output_x - sum_box.right()) / 1.9))
        output_box = QRectF(self.geometry.output_x - side / 2, middle - side / 2, side, side)
        curve_box = QRectF(
            (sum_box.right() + output_box.left() - side) / 2, middle - side / 2, side, side
        )
        painter.setPen(theme.pen(self.colours.ink, 1.3))
        painter.drawLine(sum_box.center(), output_box.center())
        painter.setBrush(theme.colour(self.colours.card))
        painter.drawRoundedRect(curve_box, theme.px(9), theme.px(9))
        self.occupy(curve_box)
        known = self.session.is_revealed(y)
        point = (
            (float(self.trace_view.value(z)), float(self.trace_view.value(y))) if known else None
        )
        inner = curve_box.adjusted(*map(theme.px, (9, 13, -9, -13)))
        draw_activation(
            painter, inner, head.activation, self.architecture.conventions, threshold(head), point
        )
        self._circle(sum_box, z, 0, self.colours.card)
        says = (
            None if not (known and head.levels) else self.trace_view.value(y) > sum(head.levels) / 2
        )
        self._circle(
            output_box,
            y,
            0,
            self.colours.card,
            "" if says is None else theme.class_colour(int(says)),
        )

        activation = tr(ACTIVATION_NAMES[head.activation])
        if threshold(head):
            activation = tr("step at {edge}", edge=show(threshold(head)))
        captions = (tr("sum"), activation, f"{tr('output')} {self.formatter.output}")
        for box, caption in zip((sum_box, curve_box, output_box), captions, strict=True):
            self.caption(QPointF(box.center().x(), sum_box.bottom() + theme.px(11)), caption, 12)
        if self.trace_view.has(target):
            wrong = (
                known
                and self.snapshot.compiled.has_step_rule
                and self.trace_view.value(target) != self.trace_view.value(y)
            )
            text = tr("target {value}", value=self.own_number(target) or self.number(target))
            self.pill(
                self._around(output_box, sum_box.top() - theme.px(14)),
                [text],
                target,
                self.colours.negative if wrong else "",
            )
        back = self.quantity("miss" if self.snapshot.compiled.has_step_rule else "delta")
        low, high = sum_box.bottom() + theme.px(33), sum_box.top() - theme.px(14)
        places = [*self._around(output_box, low), *self._around(output_box, high)]
        if self.trace_view.trace.update and self.trace_view.has(back):
            text = f"{self.trace_view.name(back)} = {self.number(back)}"
            self.pill(places, [text], back, self.colours.back)
        if (own := self.own_number(y)) is not None:
            self.pill(places, [tr("unscaled: {value}", value=own)], y)

    @staticmethod
    def _around(box: QRectF, y: float) -> list[QPointF]:
        """In line with a box, or as little to the left of that as may be."""
        return [QPointF(box.center().x() - theme.px(shift), y) for shift in range(0, 200, 14)]

    def _circle(self, box: QRectF, q: Quantity, layer: int, fill: str, tint: str = "") -> None:
        self.outline(q, layer, q.unit)
        for brush in (theme.colour(fill), *([theme.colour(tint, 0.22)] if tint else [])):
            self.painter.setBrush(brush)
            self.painter.drawEllipse(box)
        self.occupy(box)
        self.spots.append(HitRegion(box, q, self.value_in(box, q)))
        self.cross_out_if_silent(box, q)
