"""A recurrent network folded: each layer once, at the position in hand, with its loops."""

from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.add import AddSpec
from neurosim.engine.layers.dense import DenseSpec
from neurosim.language import tr
from neurosim.teaching.explain.position_tables import position_names
from neurosim.teaching.layers import EXPLAINERS
from neurosim.ui.canvas.drawing.subtitles import layer_detail
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.geometry import Geometry, LayerColumn, Link
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.widgets import shading, theme

# A layer with more units has one loop for them all.
_MOST_LOOPS = 4


class _Folded(Geometry):
    def link_at(self, point: QPointF) -> Link | None:
        """Its weights are reached by their labels, since not every line is one weight."""
        return None


def folded_geometry(
    architecture: Architecture, area: QRectF, sight: QRectF, zoom: float
) -> Geometry:
    """That of the dense network which one position goes through."""
    specs = (
        (DenseSpec if spec.columns_per_unit else AddSpec)(
            spec.sources, (*(k[:1] for k in spec.input_shapes),), spec.output_shape[:1]
        )
        for spec in architecture.specs
    )
    inside = area.adjusted(0, theme.px(46), 0, -theme.px(4))
    geometry = _Folded(
        replace(architecture, specs=(*specs,)), inside, sight, (theme.px(30), theme.px(30)), zoom
    )
    geometry.area = area
    return geometry


class FoldedDrawing(WeightDrawing):
    @cached_property
    def _names(self) -> list[str]:
        return position_names(self.trace_view, self.snapshot.column)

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
        for spec, links in zip(self.architecture.specs, geometry.links, strict=True):
            # A line into an LSTM is four weights, and one into an embedding is any token's.
            is_one = spec.columns_per_unit == 1 and spec.has_bias
            self.connections(links if is_one else [link._replace(source=-1) for link in links])
        for layer, column in enumerate(geometry.columns, INPUTS):
            name = (
                tr("Input")
                if layer == INPUTS
                else tr(EXPLAINERS[self.architecture.specs[layer].kind].name)
            )
            name = (
                tr("Output") if layer == self.architecture.depth - 1 else name[0].upper() + name[1:]
            )
            self.caption(
                QPointF(column.x, geometry.area.top() + theme.px(3)), name, 12, self.colours.ink
            )
            if layer != INPUTS:
                under_name = QPointF(column.x, geometry.area.top() + theme.px(19))
                self.caption(under_name, layer_detail(self.architecture, layer), 11)
            self._units(layer, column)
        for layer, spec in enumerate(self.architecture.specs):
            if spec.is_recurrent:
                self._loops(layer, geometry.columns[layer + 1])
            links = geometry.links[layer] if spec.columns_per_unit == 1 and spec.has_bias else []
            for link in links if len(links) <= 6 else ():
                q = self.quantity("weight", layer, link.unit, link.source)
                self.weight_pill([*map(link.at, (*geometry.tries(link), 0.5))], q)
            if links and len(links) <= 6:
                self._biases(layer, geometry.columns[layer + 1])
        first = geometry.columns[0]
        text = tr("position {n} of {all}", n=self._position + 1, all=len(self._names))
        self.caption(
            QPointF(max(first.x, self.width(text, 11) / 2 + 8), geometry.area.top() + theme.px(19)),
            text,
            11,
        )

    def _at(self, layer: int, column: int) -> int:
        return (
            column * self.architecture.sequence_length + self._position
            if len(self.architecture.output_shape(layer)) == 2
            else column
        )

    def _units(self, layer: int, column: LayerColumn) -> None:
        quantities = [self.unit_quantity(layer, self._at(layer, k)) for k in range(column.units)]
        if column.is_band:
            values = np.array(
                [self.trace_view.value(q) for q in quantities], float
            ) * self.session.is_revealed(quantities[-1])
            shades = np.nan_to_num(values / (abs(values).max() or 1))[:, None]
            self.picture(
                column.bounds,
                shading.image(
                    shading.two_sided(shades, 1, self.colours.negative, self.colours.ink)
                ),
            )
            stride = quantities[1].unit - quantities[0].unit
            self.spots.append(
                HitRegion(column.bounds, quantities[0], "", (column.units, 1), stride)
            )
            return
        for unit, q in enumerate(quantities):
            box = column.box(unit)
            self.outline(q, layer, unit)
            self.painter.setBrush(
                theme.colour(self.colours.shade if layer == INPUTS else self.colours.card)
            )
            self.painter.drawEllipse(box)
            if layer == INPUTS and self.snapshot.compiled.encoder.tokens:
                self.text(box, self._names[self._position], 13, self.colours.ink, True)
            elif box.width() >= theme.px(23):
                self.value_in(box, q)
            self.occupy(box)
            self.spots.append(HitRegion(box, q))
            self.cross_out_if_silent(box, q)
            self.mark_kept(box, q)

    def _biases(self, layer: int, column: LayerColumn) -> None:
        """Write each unit's bias under it or, if there are loops in the way, to its right."""
        spec = self.architecture.specs[layer]
        for unit in range(column.units):
            box = column.box(unit)
            place = QPointF(column.x, box.bottom() + theme.px(9))
            if spec.is_recurrent and column.units > 1:
                edge = box.top() if 2 * unit < column.units else box.bottom()
                place = QPointF(box.right() + theme.px(62), edge)
            self.bias_caption([place], self.quantity("weight", layer, unit, spec.bias_row))

    def _loops(self, layer: int, column: LayerColumn) -> None:
        """From each of the layer's units, one position later, to each of them."""
        spec, painter = self.architecture.specs[layer], self.painter
        is_each = column.units <= _MOST_LOOPS and spec.columns_per_unit == 1
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for source, unit in product(range(column.units if is_each else 1), repeat=2):
            q = self.quantity("weight", layer, unit, spec.widths[0] + source)
            start, end = (column.box(k) if is_each else column.bounds for k in (source, unit))
            reach = theme.px(34)
            if source == unit:
                # The last of several units has its loop under it, clear of those between them.
                outwards = QPointF(0, 1 if 0 < unit == column.units - 1 else -1)
                depth = start.height() / 2 - (start.width() * 0.1 if is_each else 0)
                foot, half = start.center() + outwards * depth, QPointF(start.width() * 0.3, 0)
                one, other = foot + half, foot - half
                spread = QPointF(reach * 0.6, 0)
                bends = one + outwards * reach + spread, other + outwards * reach - spread
            else:
                way = 1 if source < unit else -1
                one, other = (
                    k.center() + QPointF(way * k.width() * 0.35, sign * way * k.height() * 0.35)
                    for k, sign in ((start, 1), (end, -1))
                )
                out = QPointF(way * reach * 0.6 * abs(source - unit), 0)
                bends, outwards = (one + out, other + out), QPointF(2.6 * way, 0)
            path, weight = QPainterPath(one), float(self.trace_view.value(q)) if is_each else 1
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
            middle = path.pointAtPercent(0.5)
            if not is_each:
                self.pill([middle], ["U"], q)
            elif column.units <= 2:
                # Two lines would cover the curve, so they stand just outside it.
                distances = (16, 20, 8, 0) if self.new_weight(q) else (0, 8)
                self.weight_pill([middle + outwards * theme.px(k) for k in distances], q)
