"""Painting a layer of an unrolled sequence as strips: one row of shaded cells for each position."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import PALE
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.sequence_columns import (
    CELL_HEADINGS_HEIGHT,
    SequenceColumn,
    SequenceLayout,
)
from neurosim.ui.widgets import theme

# The least width and height of a cell that holds its number.
LEAST_NUMBERED_WIDTH = 25
_LEAST_NUMBERED_HEIGHT = 13
# The sizes of type to try for a cell's heading.
_HEADING_SIZES = (12, 10, 8)


class StripDrawing(WeightDrawing):
    """Adds what all the columns of an unrolled sequence need."""

    geometry: SequenceLayout

    @cached_property
    def length(self) -> int:
        """The number of positions in this example, and so of rows."""
        return len(self.geometry.position_names)

    @cached_property
    def selected_position(self) -> int:
        return min(self.session.viewpoint.position, self.length - 1)

    def outputs_sequence(self, layer: int) -> bool:
        return len(self.architecture.output_shape(layer)) == 2

    def rows_of(self, layer: int) -> Sequence[float]:
        """Return the rows in which a layer is drawn.

        A summary, and all that follows it, has only one. That is the last row if it takes the last
        position, and halfway down if it takes the mean.
        """
        if self.outputs_sequence(layer):
            return range(self.length)
        last = self.length - 1
        is_mean = any(getattr(spec, "take", "") == "mean" for spec in self.architecture.specs)
        return [last / 2 if is_mean else last]

    def draw_cell_headings(self, column: SequenceColumn, names: Sequence[str]) -> None:
        """Write a name over each of a column's cells, if at least two of its letters fit."""
        geometry = self.geometry
        width = column.width / len(names)
        top = geometry.box(column, 0).top() - theme.px(CELL_HEADINGS_HEIGHT)
        first_box = QRectF(column.left, top, width, theme.px(16))
        if column.kind == "grid":
            first_box.moveBottom(geometry.top)
        for index, name in enumerate(names):
            fitting = (size for size in _HEADING_SIZES if self.text_width(name, size) <= width - 2)
            size = next(fitting, _HEADING_SIZES[-1])
            if self.text_width(name[:2], size) > width + 2:
                continue
            box = first_box.translated(index * width, 0)
            self.draw_text(box.adjusted(-1, 0, 1, 0), name, size, self.colours.faint)
            filled = min(self.text_width(name, size), width)
            self.occupy(QRectF(box.center().x() - filled / 2, box.top(), filled, box.height()))

    def draw_strips(self, column: SequenceColumn) -> None:
        """Draw a layer's outputs, or its deltas in the rows that the backward pass has reached."""
        layer = column.layer
        rows = self.rows_of(layer)
        # A sequence's units are numbered with the positions running fastest.
        stride = self.architecture.sequence_length if self.outputs_sequence(layer) else 1
        first, batch = self._shown_values(column)
        values = np.array(self._by_position(batch, stride)[: len(rows)], float)
        cells = (1, values.shape[1])
        strips = []
        for position, row in enumerate(rows):
            box = self.geometry.box(column, row)
            strips.append(HitRegion(box, first._replace(unit=position), cells=cells, stride=stride))

        has_deltas = self.is_going_backward and first.kind == "output"
        delta_rows = []
        output_rows = []
        for position, strip in enumerate(strips):
            if has_deltas and self._shows_deltas(strip):
                delta_rows.append(position)
            else:
                output_rows.append(position)
        output_strips = [strips[position] for position in output_rows]
        self.draw_shaded(output_strips, _normalised(values)[output_rows], self.colours.ink)
        if delta_rows:
            deltas = self._by_position(self.trace_view.trace.delta(layer), stride)[delta_rows]
            delta_strips = [_as_deltas(strips[position]) for position in delta_rows]
            deltas = self._hide_unrevealed(delta_strips, deltas * self.formatter.delta_sign)
            self.draw_shaded(delta_strips, _normalised(deltas), self.colours.backward)

    def draw_shaded(self, strips: list[HitRegion], shades: Array, colour: str) -> None:
        """Draw strips with `shades` from −1 to 1, of shape (strips, cells), and their numbers."""
        if not strips:
            return
        count = shades.shape[1]
        box = strips[0].box
        is_wide_enough = box.width() / count >= theme.px(LEAST_NUMBERED_WIDTH)
        has_numbers = is_wide_enough and box.height() >= theme.px(_LEAST_NUMBERED_HEIGHT)
        shades = self._hide_unrevealed(strips, np.nan_to_num(shades))
        image = self.shaded_image(shades, colour, PALE if has_numbers else 1)
        for row, strip in enumerate(strips):
            self.hit_regions.append(strip)
            self.occupy(strip.box)
            if not strip.box.intersects(self.geometry.viewport):
                continue
            self.draw_image(strip.box, image.copy(0, row, count, 1))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            if has_numbers:
                self._draw_numbers(strip, count)
            self._draw_border(strip)
            has_room_above = self.geometry.pitch - box.height() > theme.px(14)
            if has_numbers and strip.quantity.kind == "delta" and has_room_above:
                corner = strip.box.topLeft() + QPointF(theme.px(5), -theme.px(8))
                self.draw_caption(corner, "δ", colour=self.colours.backward)

    def _shown_values(self, column: SequenceColumn) -> tuple[Quantity, Array]:
        """Return a column's first quantity, and all of its values as (units, examples)."""
        layers = self.trace_view.trace.layers
        first = self.unit_quantity(column.layer, 0)
        if column.layer == INPUTS:
            return first, layers[0].input[:-1]
        if column.inner:
            values = layers[column.layer].inner[column.inner]
            return self.trace_view.inner(first, column.inner), values
        return first, layers[column.layer].passed

    def _by_position(self, batch: Array, positions: int) -> Array:
        """Return this example's part of (units, examples), as (positions, cells)."""
        return batch[:, self.snapshot.column].reshape(-1, positions).T

    def _shows_deltas(self, strip: HitRegion) -> bool:
        """Return whether a strip's deltas are revealed, or a question waits for one of them."""
        if self._is_strip_revealed(_as_deltas(strip)):
            return True
        asked = self.session.active_quantity if self.snapshot.has_open_question else None
        if not asked or asked.kind != "delta" or asked.layer != strip.quantity.layer:
            return False
        return asked.unit % strip.stride == strip.quantity.unit

    def _is_strip_revealed(self, strip: HitRegion) -> bool:
        _, count = strip.cells
        return self.session.is_revealed(strip.cell(count - 1).quantity)

    def _hide_unrevealed(self, strips: list[HitRegion], values: Array) -> Array:
        """Return values of shape (strips, cells), with 0 in each strip that is not revealed."""
        is_revealed = np.array([self._is_strip_revealed(strip) for strip in strips])
        return np.where(is_revealed[:, None], values, 0)

    def _draw_numbers(self, strip: HitRegion, count: int) -> None:
        for cell in map(strip.cell, range(count)):
            self.painter.setPen(theme.pen(self.colours.line))
            self.painter.drawRect(cell.box)
            self.draw_value(cell.box, cell.quantity, is_cell=True)
            self.cross_out_if_silent(cell.box, cell.quantity)

    def _draw_border(self, strip: HitRegion) -> None:
        q = strip.quantity
        is_delta = q.kind == "delta"
        if q.kind != "input" and self.is_active(q.layer, q.unit):
            pen = theme.pen(self.flow_colour(is_backward=is_delta), 2)
        else:
            pen = theme.pen(self.colours.backward if is_delta else self.colours.faint, alpha=0.5)
        self.painter.setPen(pen)
        self.painter.drawRect(strip.box)


def _as_deltas(strip: HitRegion) -> HitRegion:
    return strip._replace(quantity=strip.quantity.with_kind("delta"))


def _normalised(values: Array) -> Array:
    """Return values divided by the size of the largest, so that they lie from −1 to 1."""
    return values / (np.nan_to_num(abs(values)).max() or 1)
