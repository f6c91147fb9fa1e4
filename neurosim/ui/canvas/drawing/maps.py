"""Painting a layer's feature maps and filters, and framing the cells that feed a selected cell.

A "tile" is one map or one filter, drawn as a grid of shaded cells.
"""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.spec import ReceptiveField
from neurosim.lab.inspection.hidden_units import fields_behind
from neurosim.language import show_count, show_shape, tr, trn
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.vocabulary import activation_names
from neurosim.ui.canvas.drawing.base import CENTRE, NORMAL, PALE, SMALL, layer_of
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.map_tiles import is_colour
from neurosim.ui.widgets import shading, theme

# The least side of a cell that holds its number.
_LEAST_NUMBERED_CELL = 22
# The heights of the arrow between a filter's old and new weights, and of its bias's line.
_ARROW_HEIGHT = 16
_BIAS_HEIGHT = 18

# A function that writes a number in a cell.
_CellWriter = Callable[[QRectF, Quantity], None]


class MapsDrawing(WeightDrawing):
    """Adds the methods that paint convolutions, poolings and the picture that they read."""

    def draw_maps(self, layer: int) -> None:
        """Draw a layer's maps and filters, with their numbers if the cells are large enough."""
        tiles = self.geometry.column(layer).tiles
        shape = self.architecture.output_shape(layer)
        _, rows, columns = shape
        first, values = self._shown_values(layer)
        has_numbers = tiles.maps[0].width() / columns >= theme.px(_LEAST_NUMBERED_CELL)
        image = self._maps_image(first, values.reshape(shape), is_pale=has_numbers)
        writes_numbers = has_numbers and not is_colour(self.architecture, layer)
        for channel, box in enumerate(tiles.maps):
            first_cell = first._replace(unit=channel * rows * columns)
            tile = HitRegion(box, first_cell, cells=(rows, columns))
            self._draw_tile(tile, image, channel, self._write_cell if writes_numbers else None)
            self.occupy(box)
        bounds = tiles.bounds
        if tiles.filters:
            bounds |= self._draw_filters(layer)
        self.occupy(tiles.bounds)
        if has_numbers and layer != INPUTS:
            notes = self._notes(layer, shows_deltas=first.kind == "delta")
            self._draw_notes(notes, self.geometry.column(layer).x, bottom=bounds.top())

    def draw_map_captions(self, layer: int) -> None:
        """Write under a layer its kind, its shape and its count of weights."""
        x = self.geometry.column(layer).x
        line_pitch = self.line_height(SMALL, leading=3) + 0.5
        for index, line in enumerate(self._caption_lines(layer)):
            centre = QPointF(x, self.geometry.captions_top + theme.px(8) + line_pitch * index)
            is_title = index == 0
            wordings = [line, line.replace(" ", "")]
            if is_title:
                wordings.append(line[:4] + ".")
            for text in wordings:
                if self.text_width(text, SMALL) < self.geometry.gap:
                    self.draw_caption(centre, text, colour=self.colours.ink if is_title else "")
                    break

    def draw_receptive_fields(self) -> None:
        """Frame the lit or active cell, the patches that it comes from, and any lit weight."""
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(theme.pen(self.colours.accent, 2))
        if cell := self._highlighted_cell():
            for layer, field in fields_behind(self.architecture, cell).items():
                self._frame_field(layer, field)
        lit_weights = [q for q in self.lit if q.kind in WEIGHT_KINDS]
        for q in lit_weights:
            for region in self.hit_regions:
                if region.holds(q):
                    self.painter.drawRect(region.cell_of(q).box)

    def _highlighted_cell(self) -> UnitAddress | None:
        """Return the unit under the pointer, or else the selected one, or else the active one."""
        for q in reversed(self.lit):
            if q.kind not in WEIGHT_KINDS and q.kind != "loss":
                return UnitAddress(layer_of(q), q.unit)
        stage = self.snapshot.stage
        if stage and stage.phase in ("predict", "backward") and stage.layer != INPUTS:
            return UnitAddress(stage.layer, stage.unit)
        return None

    def _frame_field(self, layer: int, field: ReceptiveField) -> None:
        maps = self.geometry.column(layer).tiles.maps
        _, rows, columns = self.architecture.output_shape(layer)
        # The three channels of a colour picture share one tile.
        channels = [0] if len(maps) == 1 else field.channels
        for channel in channels:
            box = maps[channel]
            cell_width = box.width() / columns
            cell_height = box.height() / rows
            patch = QRectF(
                box.left() + field.columns.start * cell_width,
                box.top() + field.rows.start * cell_height,
                len(field.columns) * cell_width,
                len(field.rows) * cell_height,
            )
            self.painter.drawRect(patch)

    def _caption_lines(self, layer: int) -> list[str]:
        shape = self.architecture.output_shape(layer)
        if layer == INPUTS:
            is_grey = shape[0] == 1
            return [tr("picture"), show_shape(shape[1:] if is_grey else shape)]
        spec = self.architecture.specs[layer]
        lines = [tr(EXPLAINERS[spec.kind].name), show_shape(shape)]
        if spec.rows:
            count = spec.bias_row * spec.columns
            if self.session.project.network.layers[layer].learns:
                lines.append(trn("{n} weight", "{n} weights", count))
            else:
                lines.append(f"{show_count(count)} · {tr('frozen')}")
        return lines

    def _notes(self, layer: int, shows_deltas: bool) -> list[str]:
        """Return what else one must know to work a layer's numbers out."""
        spec = self.architecture.specs[layer]
        notes: list[str] = []
        has_header = self.geometry.viewport.top() > 0
        if not has_header:
            # The layer's controls would have given its window and its activation.
            notes += EXPLAINERS[spec.kind].detail_words(spec)
            if spec.has_activation:
                notes.append(activation_names(self.architecture, layer))
        notes += EXPLAINERS[spec.kind].canvas_notes(spec)
        if shows_deltas:
            notes.append(tr("the maps show δ"))
        elif factor := self.dropout_factor_text(layer):
            notes.append(f"dropout {factor}")
        return notes

    def _draw_notes(self, notes: list[str], x: float, bottom: float) -> None:
        """Write the notes on one line if they fit, or else one above another."""
        height = self.line_height(SMALL, leading=4)
        centre = QPointF(x, bottom - height / 2 - 1)
        joined = ", ".join(notes)
        lines = [joined] if self.text_width(joined, SMALL) < self.geometry.gap else notes
        for line in lines:
            if line and centre.y() - height / 2 >= self.geometry.viewport.top():
                self.draw_caption(centre, line)
            centre -= QPointF(0, height)

    def _shown_values(self, layer: int) -> tuple[Quantity, Array]:
        """Return the first cell's quantity, and every cell's value, with 0 for those not revealed.

        They are the layer's outputs, or its deltas while the backward pass is in it.
        """
        trace = self.trace_view.trace
        example = self.snapshot.column
        if layer == INPUTS:
            return self.quantity("input"), trace.layers[0].input[:-1, example]
        stage = self.snapshot.stage
        if stage and (stage.layer != layer or stage.phase not in ("predict", "backward")):
            # The stage is at work somewhere else.
            stage = None
        if stage and stage.phase == "backward" and not self.snapshot.has_open_question:
            first = self.quantity("delta", layer)
            values = trace.delta(layer)[:, example] * self.formatter.delta_sign
        else:
            first = self.quantity("output", layer)
            values = trace.layers[layer].passed[:, example].copy()
        if not self.session.is_revealed(first._replace(unit=len(values) - 1)):
            revealed_count = stage.unit + 1 if stage and stage.part != "sum" else 0
            values[revealed_count:] = 0
        return first, values

    def _maps_image(self, first: Quantity, values: Array, is_pale: bool) -> QImage:
        """Return maps of shape (channels, rows, columns), one under another and on one scale."""
        values = np.nan_to_num(values)
        is_picture = first.kind == "input" and len(values) in (1, 3)
        if is_picture and not is_pale and values.min() >= 0:
            return shading.picture(self.snapshot.compiled, values)
        shades = values.reshape(-1, values.shape[-1]) / (abs(values).max() or 1)
        colour = self.colours.backward if first.kind == "delta" else self.colours.ink
        return self.shaded_image(shades, colour, PALE if is_pale else 1)

    def _draw_filters(self, layer: int) -> QRectF:
        """Draw a layer's filters as they were before the step, and return the room they take."""
        spec = self.architecture.specs[layer]
        tiles = self.geometry.column(layer).tiles
        weights = self._filter_weights(layer, self.trace_view.trace.before)
        _, channels, rows, columns = weights.shape
        cell_width = tiles.filters[0].width() / columns
        has_numbers = cell_width >= theme.px(_LEAST_NUMBERED_CELL) and channels == 1
        image = shading.filters(weights, PALE if has_numbers else 1)
        taken = QRectF()
        for index, box in enumerate(tiles.filters):
            tile = HitRegion(box, self.quantity("weight", layer, index), cells=(rows, columns))
            if has_numbers and self._is_drawn_twice(tile):
                box = self._draw_old_and_new_filter(tile, image)
            else:
                self._draw_tile(tile, image, index, self.draw_weight_cell if has_numbers else None)
            self.occupy(box)
            taken |= box
            if has_numbers:
                bottoms = box.bottom(), tiles.maps[index].bottom()
                places = [QPointF(box.center().x(), y + theme.px(9)) for y in bottoms]
                self.draw_bias(places, tile.quantity._replace(source=spec.bias_row))
        return taken

    def _filter_weights(self, layer: int, weights: Array) -> Array:
        """Return a layer's part of all the weights, as (filters, channels, rows, columns)."""
        spec = self.architecture.specs[layer]
        return spec.to_file(self.architecture.matrices(weights)[layer][: spec.bias_row])

    def _is_drawn_twice(self, tile: HitRegion) -> bool:
        """Say whether this is a lone filter that has changed, with room for it before and after."""
        spec = self.architecture.specs[tile.quantity.layer]
        needed = 2 * tile.box.height() + theme.px(_ARROW_HEIGHT + _BIAS_HEIGHT)
        if spec.columns > 1 or needed > self.geometry.captions_top - self.geometry.area.top():
            return False
        return any(self.new_weight(tile.cell(row).quantity) for row in range(spec.bias_row))

    def _draw_old_and_new_filter(self, tile: HitRegion, image: QImage) -> QRectF:
        """Draw a filter, an arrow, and under it the new filter. Return the room they take."""
        update = self.trace_view.trace.update
        assert update
        shift = (tile.box.height() + theme.px(_ARROW_HEIGHT)) / 2
        old = tile._replace(box=tile.box.translated(0, -shift))
        new = tile._replace(
            box=tile.box.translated(0, shift), quantity=tile.quantity.with_kind("new")
        )
        new_image = shading.filters(self._filter_weights(tile.quantity.layer, update.after), PALE)
        self._draw_tile(old, image, 0, self._write_cell)
        self._draw_tile(new, new_image, 0, self._write_cell)
        between = QRectF(old.box.bottomLeft(), new.box.topRight())
        self.draw_text(between, "↓", NORMAL, self.colours.accent, bold=True)
        self.painter.setPen(theme.pen(self.colours.accent, 1.5))
        self.painter.drawRect(new.box)
        return old.box | new.box

    def _write_cell(self, box: QRectF, q: Quantity) -> None:
        has_fitted = self.draw_value(box, q, is_cell=True)
        if not has_fitted and q.kind == "new":
            # On a projector, type smaller than the usual least is better than a blank.
            self.painter.setFont(theme.font(8.5))
            self.painter.setPen(theme.colour(self.colours.ink))
            self.painter.drawText(box, CENTRE, self.number_text(q, digits=2))
        self.cross_out_if_silent(box, q)

    def _draw_tile(
        self, tile: HitRegion, image: QImage, index: int, write: _CellWriter | None
    ) -> None:
        """Draw the tile at `index` among those stacked in `image`, and `write` in each cell."""
        self.hit_regions.append(tile)
        viewport = self.geometry.viewport
        if not tile.box.intersects(viewport):
            return
        painter = self.painter
        rows, columns = tile.cells
        self.draw_image(tile.box, image.copy(0, index * rows, columns, rows))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        if write:
            for cell in map(tile.cell, range(rows * columns)):
                if cell.box.intersects(viewport):
                    painter.setPen(theme.pen(self.colours.line))
                    painter.drawRect(cell.box)
                    write(cell.box, cell.quantity)
        painter.setPen(theme.pen(self.colours.faint, alpha=0.6))
        painter.drawRect(tile.box)
