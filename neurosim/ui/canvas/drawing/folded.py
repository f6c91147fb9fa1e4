"""The picture of a recurrent network folded: each layer is drawn once, with loops back to itself.

The units show their values at the selected position of the sequence.
"""

from dataclasses import replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.add import AddSpec
from neurosim.engine.layers.dense import DenseSpec
from neurosim.engine.layers.spec import LayerSpec
from neurosim.language import tr
from neurosim.teaching.explain.position_tables import position_names
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import LEAST_NUMBERED_UNIT, MEDIUM, NORMAL, SMALL
from neurosim.ui.canvas.drawing.column_titles import layer_subtitle
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.geometry import Geometry, LayerColumn
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.links import NO_WEIGHT, Link
from neurosim.ui.canvas.layout.margins import Margins
from neurosim.ui.widgets import theme

# A layer with more units has one loop for them all.
_MOST_LOOPED_UNITS = 4
# With more units, or more links, the weights are not written out.
_MOST_LABELLED_UNITS = 2
_MOST_LABELLED_LINKS = 6
_TITLES_HEIGHT = 46
# How far below the top the middles of the two lines of a title are.
_TITLE_Y = 3
_SUBTITLE_Y = 19
_SIDE_MARGIN = 30
# How far a loop's control points stand from its ends.
_LOOP_REACH = 34
_LOOP_PEN_WIDTH = 1.8


class FoldedGeometry(Geometry):
    """Lays out the dense network that one position goes through."""

    def __init__(
        self, architecture: Architecture, area: QRectF, viewport: QRectF, zoom: float
    ) -> None:
        specs = tuple(_at_one_position(spec) for spec in architecture.specs)
        under_titles = area.adjusted(0, theme.px(_TITLES_HEIGHT), 0, -theme.px(4))
        margins = Margins(left=theme.px(_SIDE_MARGIN), right=theme.px(_SIDE_MARGIN))
        super().__init__(replace(architecture, specs=specs), under_titles, viewport, margins, zoom)
        self.area = area

    def link_at(self, point: QPointF) -> Link | None:
        """Return None. Not every line is one weight here, so only labels can be clicked."""
        return None


def _at_one_position(spec: LayerSpec) -> LayerSpec:
    """Return a layer of vectors that is wired as this layer of sequences is at one position."""
    spec_class = DenseSpec if spec.columns_per_unit else AddSpec
    input_shapes = tuple(shape[:1] for shape in spec.input_shapes)
    return spec_class(spec.sources, input_shapes, spec.output_shape[:1])


def _has_one_weight_per_link(spec: LayerSpec) -> bool:
    # A line into an LSTM is four weights, and one into an embedding is any token's.
    return spec.columns_per_unit == 1 and spec.has_bias


class _LoopCurve(NamedTuple):
    """The curve of a recurrent connection."""

    path: QPainterPath
    end: QPointF
    # The direction in which its label is moved to get clear of it.
    outwards: QPointF


class FoldedDrawing(WeightDrawing):
    """Paints the connections, then the layers, and then the loops and the weights."""

    def draw(self) -> None:
        self._draw_connections()
        for layer, column in enumerate(self.geometry.columns, INPUTS):
            self._draw_title(layer, column)
            if column.is_band:
                self._draw_band(layer, column)
            else:
                for unit in range(column.units):
                    self._draw_unit(layer, unit, column.box(unit))
        for layer, spec in enumerate(self.architecture.specs):
            if spec.is_recurrent:
                self._draw_loops(layer)
            links = self.geometry.links[layer]
            if _has_one_weight_per_link(spec) and 0 < len(links) <= _MOST_LABELLED_LINKS:
                for link in links:
                    fractions = (*self.geometry.label_fractions(link), 0.5)
                    self.draw_weight([link.point_at(t) for t in fractions], self.weight_of(link))
                self._draw_biases(layer)
        self._draw_position()

    def is_active(self, layer: int, unit: int) -> bool:
        return super().is_active(layer, self._unfolded_unit(layer, unit))

    @cached_property
    def _position_names(self) -> list[str]:
        return position_names(self.trace_view, self.snapshot.column)

    @cached_property
    def _position(self) -> int:
        return min(self.session.viewpoint.position, len(self._position_names) - 1)

    def _unfolded_unit(self, layer: int, unit: int) -> int:
        """Return the index that a drawn unit has in the real layer, at the selected position."""
        outputs_sequence = len(self.architecture.output_shape(layer)) == 2
        if outputs_sequence:
            return unit * self.architecture.sequence_length + self._position
        return unit

    def _shown_quantity(self, layer: int, unit: int) -> Quantity:
        return self.unit_quantity(layer, self._unfolded_unit(layer, unit))

    def _draw_connections(self) -> None:
        for source, layer in self.geometry.sheets:
            before = self.geometry.column(source).bounds
            after = self.geometry.column(layer).bounds
            corners = [before.topRight(), after.topLeft(), after.bottomLeft(), before.bottomRight()]
            self.painter.setPen(Qt.PenStyle.NoPen)
            self.painter.setBrush(theme.colour(self.colours.ink, 0.06))
            self.painter.drawPolygon(corners)
        for spec, links in zip(self.architecture.specs, self.geometry.links, strict=True):
            if _has_one_weight_per_link(spec):
                self.draw_links(links)
            else:
                self.draw_links([link._replace(row=NO_WEIGHT) for link in links])

    def _draw_title(self, layer: int, column: LayerColumn) -> None:
        if layer == INPUTS:
            title = tr("Input")
        elif layer == self.architecture.depth - 1:
            title = tr("Output")
        else:
            name = tr(EXPLAINERS[self.architecture.specs[layer].kind].name)
            title = name[0].upper() + name[1:]
        top = self.geometry.area.top()
        title_centre = QPointF(column.x, top + theme.px(_TITLE_Y))
        self.draw_caption(title_centre, title, NORMAL, self.colours.ink)
        if layer != INPUTS:
            subtitle_centre = QPointF(column.x, top + theme.px(_SUBTITLE_Y))
            self.draw_caption(subtitle_centre, layer_subtitle(self.architecture, layer))

    def _draw_position(self) -> None:
        """Say under the inputs' title which position is shown."""
        text = tr("position {n} of {all}", n=self._position + 1, all=len(self._position_names))
        x = max(self.geometry.column(INPUTS).x, self.text_width(text, SMALL) / 2 + 8)
        self.draw_caption(QPointF(x, self.geometry.area.top() + theme.px(_SUBTITLE_Y)), text)

    def _draw_band(self, layer: int, column: LayerColumn) -> None:
        """Draw a layer with many units as one shaded stripe for each."""
        quantities = [self._shown_quantity(layer, unit) for unit in range(column.units)]
        values = np.zeros(column.units)
        if self.session.is_revealed(quantities[-1]):
            values = np.array([self.trace_view.value(q) for q in quantities], float)
        shades = np.nan_to_num(values / (abs(values).max() or 1))
        self.draw_image(column.bounds, self.shaded_image(shades[:, None], self.colours.ink))
        stride = quantities[1].unit - quantities[0].unit
        band = HitRegion(column.bounds, quantities[0], cells=(column.units, 1), stride=stride)
        self.hit_regions.append(band)

    def _draw_unit(self, layer: int, unit: int, box: QRectF) -> None:
        q = self._shown_quantity(layer, unit)
        self.set_outline_pen(q, layer, unit)
        fill = self.colours.shade if layer == INPUTS else self.colours.card
        self.painter.setBrush(theme.colour(fill))
        self.painter.drawEllipse(box)
        if layer == INPUTS and self.snapshot.compiled.encoder.tokens:
            token = self._position_names[self._position]
            self.draw_text(box, token, MEDIUM, self.colours.ink, bold=True)
        elif box.width() >= theme.px(LEAST_NUMBERED_UNIT):
            self.draw_value(box, q)
        self.occupy(box)
        self.hit_regions.append(HitRegion(box, q))
        self.cross_out_if_silent(box, q)
        self.draw_dropout_factor(box, q)

    def _draw_biases(self, layer: int) -> None:
        """Write each unit's bias under it or, if there are loops in the way, to its right."""
        spec = self.architecture.specs[layer]
        column = self.geometry.column(layer)
        for unit in range(column.units):
            box = column.box(unit)
            place = QPointF(column.x, box.bottom() + theme.px(9))
            if spec.is_recurrent and column.units > 1:
                y = box.top() if 2 * unit < column.units else box.bottom()
                place = QPointF(box.right() + theme.px(62), y)
            self.draw_bias([place], self.quantity("weight", layer, unit, spec.bias_row))

    def _draw_loops(self, layer: int) -> None:
        """Draw an arrow from each of a layer's units to each of them, or one for them all."""
        spec = self.architecture.specs[layer]
        column = self.geometry.column(layer)
        first_recurrent_row = spec.widths[0]
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        if column.units > _MOST_LOOPED_UNITS or spec.columns_per_unit != 1:
            loop = _self_loop(column.bounds, inset=0, is_below=False)
            self._draw_arrow(loop, self.colours.accent, dashed=False)
            first_weight = self.quantity("weight", layer, 0, first_recurrent_row)
            self.draw_pill([loop.path.pointAtPercent(0.5)], ["U"], first_weight)
            return
        for source, unit in product(range(column.units), repeat=2):
            q = self.quantity("weight", layer, unit, first_recurrent_row + source)
            if source == unit:
                # The last of several units has its loop under it, clear of those between them.
                is_below = 0 < unit == column.units - 1
                loop = _self_loop(column.box(unit), inset=column.size * 0.1, is_below=is_below)
            else:
                loop = _loop_between(column, source, unit)
            is_negative = float(self.trace_view.value(q)) < 0
            colour = self.colours.negative if is_negative else self.colours.ink
            self._draw_arrow(loop, self.colours.accent if self.is_lit(q) else colour, is_negative)
            if column.units <= _MOST_LABELLED_UNITS:
                # A label of two lines would cover the curve, so it stands just outside it.
                distances = (16, 20, 8, 0) if self.new_weight(q) else (0, 8)
                middle = loop.path.pointAtPercent(0.5)
                places = [middle + loop.outwards * theme.px(distance) for distance in distances]
                self.draw_weight(places, q)

    def _draw_arrow(self, loop: _LoopCurve, colour: str, dashed: bool) -> None:
        self.painter.strokePath(loop.path, theme.pen(colour, _LOOP_PEN_WIDTH, dashed))
        backwards = loop.path.pointAtPercent(0.93) - loop.end
        backwards *= theme.px(8) / (backwards.manhattanLength() or 1)
        sideways = QPointF(-backwards.y(), backwards.x()) * 0.6
        base = loop.end + backwards
        self.painter.setPen(theme.pen(colour, _LOOP_PEN_WIDTH))
        self.painter.drawPolyline([base + sideways, loop.end, base - sideways])


def _self_loop(box: QRectF, inset: float, is_below: bool) -> _LoopCurve:
    """Return a loop over or under a box, whose ends reach `inset` into it to meet a circle."""
    outwards = QPointF(0, 1 if is_below else -1)
    foot = box.center() + outwards * (box.height() / 2 - inset)
    half_span = QPointF(box.width() * 0.3, 0)
    start = foot + half_span
    end = foot - half_span
    reach = theme.px(_LOOP_REACH)
    spread = QPointF(reach * 0.6, 0)
    path = QPainterPath(start)
    path.cubicTo(start + outwards * reach + spread, end + outwards * reach - spread, end)
    return _LoopCurve(path, end, outwards)


def _loop_between(column: LayerColumn, source: int, unit: int) -> _LoopCurve:
    """Return an arc between two units, on the right if it goes down and on the left if up."""
    side = 1 if source < unit else -1
    # This is about where a diagonal from a unit's centre meets its circle.
    offset = side * column.size * 0.35
    start = column.box(source).center() + QPointF(offset, offset)
    end = column.box(unit).center() + QPointF(offset, -offset)
    bulge = QPointF(side * theme.px(_LOOP_REACH) * 0.6 * abs(source - unit), 0)
    path = QPainterPath(start)
    path.cubicTo(start + bulge, end + bulge, end)
    # Labels are wider than they are tall, so they must move further sideways.
    return _LoopCurve(path, end, outwards=QPointF(2.6 * side, 0))
