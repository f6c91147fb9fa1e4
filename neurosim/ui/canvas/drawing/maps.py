"""A layer of maps, with its filters; and the patches that lie behind the cell in hand."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.lab.inspection.hidden_units import ReceptiveField, fields_behind
from neurosim.language import show_count, show_shape, tr, trn
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.vocabulary import activation_names
from neurosim.ui.canvas.drawing.base import CENTRE
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.map_tiles import is_colour
from neurosim.ui.widgets import shading, theme

# The least side of a cell that holds its number.
_NUMBERED = 22
# The heights of the arrow between a filter's old and new weights, and of its bias's line.
_ARROW, _BIAS = 16, 18

_Writer = Callable[[QRectF, Quantity], None]


class MapsDrawing(WeightDrawing):
    def maps(self, layer: int) -> None:
        tiles, shape = self.geometry.columns[layer + 1].tiles, self.architecture.output_shape(layer)
        first, values = self._shown(layer)
        has_numbers = tiles.maps[0].width() / shape[2] >= theme.px(_NUMBERED)
        image = self._image(layer, first, values.reshape(shape), has_numbers)
        for channel, box in enumerate(tiles.maps):
            own = first._replace(unit=channel * shape[1] * shape[2])
            self._tile(
                HitRegion(box, own, cells=shape[1:]),
                image,
                channel,
                self._number_cell
                if has_numbers and not is_colour(self.architecture, layer)
                else None,
            )
            self.occupy(box)
        bounds = tiles.bounds | self._filters(layer) if tiles.filters else tiles.bounds
        self.occupy(tiles.bounds)
        if has_numbers and layer != INPUTS:
            self._notes(layer, first, bounds.top())

    def _notes(self, layer: int, first: Quantity, top: float) -> None:
        """Say over a layer what else one must know to work its numbers out."""
        spec, column = self.architecture.specs[layer], self.geometry.columns[layer + 1]
        notes = []
        if not self.geometry.sight.top():
            # The layer's controls, which give its window and its activation, are not shown.
            notes += EXPLAINERS[spec.kind].detail_words(spec)
            if spec.has_activation:
                notes.append(activation_names(self.architecture, layer))
        notes += EXPLAINERS[spec.kind].canvas_notes(spec)
        if first.kind == "delta":
            notes.append(tr("the maps show δ"))
        elif factor := self.kept_factor(layer):
            notes.append(f"dropout {factor}")
        height = theme.px(max(11, self._least) + 4)
        centre, joined = QPointF(column.x, top - height / 2 - 1), ", ".join(notes)
        for line in [joined] if self.width(joined, 11) < self.geometry.gap else notes:
            if line and centre.y() - height / 2 >= self.geometry.sight.top():
                self.caption(centre, line, 11)
            centre -= QPointF(0, height)

    def fields(self) -> None:
        """Frame the cell in hand, and in every earlier layer the patch that it comes from."""
        stage, cells = self.snapshot.stage, []
        if stage and stage.phase in ("predict", "backward") and stage.layer >= 0:
            cells = [UnitAddress(stage.layer, stage.unit)]
        pointed = [q for q in self.lit if q.kind not in (*WEIGHT_KINDS, "loss")]
        cells = [
            UnitAddress(INPUTS if q.kind == "input" else q.layer, q.unit) for q in pointed[-1:]
        ] or cells
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(theme.pen(self.colours.accent, 2))
        for cell in cells:
            for layer, field in fields_behind(self.architecture, cell).items():
                self._frame(layer, field)
        for q in self.lit:
            for spot in self.spots if q.kind in WEIGHT_KINDS else ():
                if spot.holds(q):
                    self.painter.drawRect(spot.part(q).box)

    def captions(self, layer: int) -> None:
        """Under a layer: its kind, its shape and its count of weights."""
        spec, column = self.architecture.specs[max(layer, 0)], self.geometry.columns[layer + 1]
        lines = [tr("picture") if layer == INPUTS else tr(EXPLAINERS[spec.kind].name)]
        shape = self.architecture.output_shape(layer)
        lines.append(show_shape(shape[shape[0] == 1 and layer == INPUTS :]))
        if layer != INPUTS and spec.rows:
            learns = self.session.project.network.layers[layer].learns
            count = trn("{n} weight", "{n} weights", weights := spec.bias_row * spec.columns)
            lines.append(count if learns else f"{show_count(weights)} · {tr('frozen')}")
        for number, line in enumerate(lines):
            y = (
                self.geometry.foot
                + theme.px(8)
                + (theme.px(max(11, self._least) + 3) + 0.5) * number
            )
            for text in (line, line.replace(" ", ""), line[:4] + "."):
                if self.width(text, 11) < self.geometry.gap and (text[-1] != "." or not number):
                    self.caption(QPointF(column.x, y), text, 11, "" if number else self.colours.ink)
                    break

    def _shown(self, layer: int) -> tuple[Quantity, Array]:
        """Its outputs; or its deltas, while the way back passes through it. 0 where not known."""
        trace, stage, column = self.trace_view.trace, self.snapshot.stage, self.snapshot.column
        if layer == INPUTS:
            return self.quantity("input"), trace.layers[0].input[:-1, column]
        is_here = (
            stage is not None and stage.layer == layer and stage.phase in ("predict", "backward")
        )
        is_back = (
            stage and is_here and stage.phase == "backward" and not self.snapshot.has_open_question
        )
        first = self.quantity("delta" if is_back else "output", layer)
        values = (
            trace.delta(layer) * self.formatter.delta_sign
            if is_back
            else trace.layers[layer].passed
        )
        values = np.array(values[:, column])
        if not self.session.is_revealed(first._replace(unit=len(values) - 1)):
            values[stage.unit + 1 if stage and is_here and stage.part != "sum" else 0 :] = 0
        return first, values

    def _image(self, layer: int, first: Quantity, values: Array, is_pale: bool) -> QImage:
        """All of a layer's maps, one under another, on one scale."""
        values = np.nan_to_num(values)
        if layer == INPUTS and not is_pale and values.min() >= 0 and len(values) in (1, 3):
            return shading.picture(self.snapshot.compiled, values)
        shades = values.reshape(-1, values.shape[-1]) / (abs(values).max() or 1)
        ink = self.colours.back if first.kind == "delta" else self.colours.ink
        return shading.image(
            shading.two_sided(shades, 0.3 if is_pale else 1, self.colours.negative, ink)
        )

    def _filters(self, layer: int) -> QRectF:
        """Draw a layer's filters as they were before the step, and return the room they take."""
        spec, tiles = self.architecture.specs[layer], self.geometry.columns[layer + 1].tiles
        weights = self._filter_weights(layer, self.trace_view.trace.before)
        cell_width = tiles.filters[0].width() / weights.shape[-1]
        has_numbers = cell_width >= theme.px(_NUMBERED) and weights.shape[1] == 1
        image = shading.filters(weights, 0.3 if has_numbers else 1)
        taken = QRectF()
        for column, box in enumerate(tiles.filters):
            spot = HitRegion(box, self.quantity("weight", layer, column), cells=weights.shape[2:])
            if has_numbers and self._is_drawn_twice(spot):
                box = self._old_and_new_filter(spot, image)
            else:
                self._tile(spot, image, column, self.weight_cell if has_numbers else None)
            self.occupy(box)
            taken |= box
            if has_numbers:
                bottoms = box.bottom(), tiles.maps[column].bottom()
                places = [QPointF(box.center().x(), y + theme.px(9)) for y in bottoms]
                self.bias_caption(places, spot.quantity._replace(source=spec.bias_row))
        return taken

    def _filter_weights(self, layer: int, weights: Array) -> Array:
        """Return a layer's part of all the weights, as [filter, channel, row, column]."""
        return self.architecture.specs[layer].to_file(
            self.architecture.matrices(weights)[layer][:-1]
        )

    def _is_drawn_twice(self, spot: HitRegion) -> bool:
        """Say whether this is a lone filter that has changed, with room for it before and after."""
        spec = self.architecture.specs[spot.quantity.layer]
        needed = 2 * spot.box.height() + theme.px(_ARROW + _BIAS)
        if spec.columns > 1 or needed > self.geometry.foot - self.geometry.area.top():
            return False
        return any(self.new_weight(spot.cell(k).quantity) for k in range(spec.bias_row))

    def _old_and_new_filter(self, spot: HitRegion, image: QImage) -> QRectF:
        """Draw a filter, an arrow, and under it the new filter. Return the room they take."""
        update, layer = self.trace_view.trace.update, spot.quantity.layer
        assert update
        shift = (spot.box.height() + theme.px(_ARROW)) / 2
        old = spot._replace(box=spot.box.translated(0, -shift))
        new = HitRegion(spot.box.translated(0, shift), spot.quantity.like("new"), cells=spot.cells)
        self._tile(old, image, 0, self._number_cell)
        new_image = shading.filters(self._filter_weights(layer, update.after), 0.3)
        self._tile(new, new_image, 0, self._number_cell)
        between = QRectF(old.box.bottomLeft(), new.box.topRight())
        self.text(between, "↓", 12, self.colours.accent, bold=True)
        self.painter.setPen(theme.pen(self.colours.accent, 1.5))
        self.painter.drawRect(new.box)
        return old.box | new.box

    def _number_cell(self, box: QRectF, q: Quantity) -> None:
        if not self.value_in(box, q, False) and q.kind == "new":
            # On a projector, type smaller than the usual least is better than a blank.
            self.painter.setFont(theme.font(8.5))
            self.painter.setPen(theme.colour(self.colours.ink))
            self.painter.drawText(box, CENTRE, self.number(q, 2))
        self.cross_out_if_silent(box, q)

    def _tile(self, spot: HitRegion, image: QImage, place: int, write: _Writer | None) -> None:
        """Draw a map or a filter, and with `write` the number in each of its cells."""
        painter, (rows, columns) = self.painter, spot.cells
        if not spot.box.intersects(self.geometry.sight):
            self.spots.append(spot)
            return
        self.picture(spot.box, image.copy(0, place * rows, columns, rows))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for cell in map(spot.cell, range(rows * columns if write else 0)):
            if write and cell.box.intersects(self.geometry.sight):
                painter.setPen(theme.pen(self.colours.line))
                painter.drawRect(cell.box)
                write(cell.box, cell.quantity)
        painter.setPen(theme.pen(self.colours.faint, alpha=0.6))
        painter.drawRect(spot.box)
        self.spots.append(spot)

    def _frame(self, layer: int, field: ReceptiveField) -> None:
        boxes, (_, height, width) = (
            self.geometry.columns[layer + 1].tiles.maps,
            self.architecture.output_shape(layer),
        )
        for box in boxes if len(boxes) == 1 else (boxes[k] for k in field.channels):
            across, down = box.width() / width, box.height() / height
            corner = box.topLeft() + QPointF(field.columns.start * across, field.rows.start * down)
            self.painter.drawRect(
                QRectF(corner.x(), corner.y(), len(field.columns) * across, len(field.rows) * down)
            )
