"""A recurrent network folded: each layer once, at the position in hand, with its loops."""

from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath

from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.add import AddPlan
from neurosim.engine.layers.dense import DensePlan
from neurosim.engine.shape import Shape
from neurosim.language import tr
from neurosim.teaching.kinds import TELLINGS
from neurosim.teaching.ledgers import position_names
from neurosim.ui.canvas.drawing import Drawing
from neurosim.ui.canvas.geometry import Column, Geometry, Link
from neurosim.ui.canvas.spots import Spot
from neurosim.ui.kit import shading, theme

# A layer with more units has one loop for them all.
_MOST_LOOPS = 4


class _Folded(Geometry):
    def link_at(self, point: QPointF) -> Link | None:
        """Its weights are reached by their labels, since not every line is one weight."""
        return None


def folded_geometry(shape: Shape, area: QRectF, sight: QRectF, zoom: float) -> Geometry:
    """That of the dense network which one position goes through."""
    plans = (
        (DensePlan if plan.parts else AddPlan)(
            plan.reads, (*(k[:1] for k in plan.sees),), plan.gives[:1]
        )
        for plan in shape.plans
    )
    inside = area.adjusted(0, theme.px(46), 0, -theme.px(4))
    geometry = _Folded(
        replace(shape, plans=(*plans,)), inside, sight, (theme.px(30), theme.px(30)), zoom
    )
    geometry.area = area
    return geometry


class FoldedDrawing(Drawing):
    @cached_property
    def _names(self) -> list[str]:
        return position_names(self.working, self.moment.column)

    @cached_property
    def _position(self) -> int:
        return min(self.session.viewpoint.position, len(self._names) - 1)

    def is_active(self, layer: int, unit: int) -> bool:
        return super().is_active(layer, self._at(layer, unit))

    def draw(self) -> None:
        geometry = self.geometry
        for source, layer in geometry.sheets:
            before, after = (geometry.columns[k + 1].bounds for k in (source, layer))
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(theme.colour(self.colours.ink, 0.06))
            self.painter.drawPolygon(
                [before.topRight(), after.topLeft(), after.bottomLeft(), before.bottomRight()]
            )
        for plan, links in zip(self.shape.plans, geometry.links, strict=True):
            # A line into an LSTM is four weights, and one into an embedding is any token's.
            is_one = plan.parts == 1 and plan.has_bias
            self.connections(links if is_one else [link._replace(source=-1) for link in links])
        for layer, column in enumerate(geometry.columns, INPUTS):
            name = (
                tr("Input") if layer == INPUTS else tr(TELLINGS[self.shape.plans[layer].kind].name)
            )
            name = tr("Output") if layer == self.shape.depth - 1 else name[0].upper() + name[1:]
            self.caption(
                QPointF(column.x, geometry.area.top() + theme.px(3)), name, 12, self.colours.ink
            )
            self._units(layer, column)
        for layer, plan in enumerate(self.shape.plans):
            if plan.is_recurrent:
                self._loops(layer, geometry.columns[layer + 1])
            links = geometry.links[layer] if plan.parts == 1 and plan.has_bias else []
            for link in links if len(links) <= 6 else ():
                q = self.quantity("weight", layer, link.unit, link.source)
                self.pill(map(link.at, geometry.tries(link)), self.weight_texts(q)[-1:], q)
        first = geometry.columns[0]
        text = tr("position {n} of {all}", n=self._position + 1, all=len(self._names))
        self.caption(
            QPointF(max(first.x, self.width(text, 11) / 2 + 8), geometry.area.top() + theme.px(19)),
            text,
            11,
        )

    def _at(self, layer: int, column: int) -> int:
        return (
            column * self.shape.length + self._position
            if len(self.shape.gives(layer)) == 2
            else column
        )

    def _units(self, layer: int, column: Column) -> None:
        quantities = [self.unit_quantity(layer, self._at(layer, k)) for k in range(column.units)]
        if column.is_band:
            values = np.array(
                [self.working.value(q) for q in quantities], float
            ) * self.session.knows(quantities[-1])
            shades = np.nan_to_num(values / (abs(values).max() or 1))[:, None]
            self.picture(
                column.bounds,
                shading.image(
                    shading.two_sided(shades, 1, self.colours.negative, self.colours.ink)
                ),
            )
            stride = quantities[1].unit - quantities[0].unit
            self.spots.append(Spot(column.bounds, quantities[0], "", (column.units, 1), stride))
            return
        for unit, q in enumerate(quantities):
            box = column.box(unit)
            self.outline(q, layer, unit)
            self.painter.setBrush(
                theme.colour(self.colours.shade if layer == INPUTS else self.colours.card)
            )
            self.painter.drawEllipse(box)
            if layer == INPUTS and self.moment.problem.encoder.tokens:
                self.text(box, self._names[self._position], 13, self.colours.ink, True)
            elif box.width() >= theme.px(23):
                self.value_in(box, q)
            self.occupy(box)
            self.spots.append(Spot(box, q))

    def _loops(self, layer: int, column: Column) -> None:
        """From each of the layer's units, one position later, to each of them."""
        plan, painter = self.shape.plans[layer], self.painter
        is_each = column.units <= _MOST_LOOPS and plan.parts == 1
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for source, unit in product(range(column.units if is_each else 1), repeat=2):
            q = self.quantity("weight", layer, unit, plan.widths[0] + source)
            start, end = (column.box(k) if is_each else column.bounds for k in (source, unit))
            reach = theme.px(34)
            if source == unit:
                one, other = (
                    QPointF(
                        start.center().x() + way * start.width() * 0.3,
                        start.top() + start.width() * 0.1 * is_each,
                    )
                    for way in (1, -1)
                )
                bends = one + QPointF(reach * 0.6, -reach), other + QPointF(-reach * 0.6, -reach)
            else:
                way = 1 if source < unit else -1
                one, other = (
                    k.center() + QPointF(way * k.width() * 0.35, sign * way * k.height() * 0.35)
                    for k, sign in ((start, 1), (end, -1))
                )
                out = QPointF(way * reach * 0.6 * abs(source - unit), 0)
                bends = one + out, other + out
            path, weight = QPainterPath(one), float(self.working.value(q)) if is_each else 1
            path.cubicTo(*bends, other)
            ink = (
                self.colours.accent
                if self.is_lit(q) or not is_each
                else self.colours.negative
                if weight < 0
                else self.colours.ink
            )
            painter.strokePath(path, theme.pen(ink, 1.8, weight < 0))
            back = path.pointAtPercent(0.93) - other
            back *= theme.px(8) / (back.manhattanLength() or 1)
            side = QPointF(-back.y(), back.x()) * 0.6
            painter.setPen(theme.pen(ink, 1.8))
            painter.drawPolyline([other + back + side, other, other + back - side])
            if column.units <= 2 or not is_each:
                self.pill(
                    [path.pointAtPercent(0.5)], self.weight_texts(q)[-1:] if is_each else ["U"], q
                )
