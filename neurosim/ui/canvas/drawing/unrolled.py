"""The picture of a sequence unrolled, in which each position has a row through the whole network.

`layout/sequence_columns.py` says what the columns are. The base classes paint most of them, and
this module paints an LSTM's gates and what lies between the columns and between the rows.
"""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath

from neurosim.engine.layers import INPUTS
from neurosim.language import subscript
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.attention_grid import AttentionGridDrawing
from neurosim.ui.canvas.drawing.base import NORMAL, ClickArea
from neurosim.ui.canvas.drawing.column_titles import ColumnTitleDrawing
from neurosim.ui.canvas.drawing.row_ends import RowEndsDrawing
from neurosim.ui.canvas.layout.hit_regions import SAME_UNIT, HitRegion
from neurosim.ui.canvas.layout.sequence_columns import GATE_CELLS, SequenceColumn
from neurosim.ui.widgets import theme

# The least room for a weight's label, and for an arrow between two rows.
_LABEL_WIDTH = 42
_LABEL_HEIGHT = 21
_LEAST_ARROW = 7


class UnrolledDrawing(RowEndsDrawing, AttentionGridDrawing, ColumnTitleDrawing):
    """Paints the wires, then the columns, and then the labels between them."""

    def draw(self) -> None:
        self._tint_selected_row()
        self.draw_titles()
        self._make_rows_clickable()
        for before, after in pairwise(self.geometry.table_columns):
            self._draw_wires(before, after)
        self._draw_skip_connections()
        draw_by_kind = {
            "inputs": self.draw_inputs,
            "strip": self.draw_strips,
            "grid": self.draw_attention_grid,
            "gates": self._draw_gates,
            "answer": self.draw_answers,
        }
        for column in self.geometry.table_columns:
            draw_by_kind[column.kind](column)
        for before, column in pairwise(self.geometry.table_columns):
            self._draw_weights_of(column, before)
        self._frame_lit_cells()

    def _tint_selected_row(self) -> None:
        geometry = self.geometry
        stage = self.snapshot.stage
        is_about_all_rows = stage and (stage.phase in ("loss", "update") or stage.layer == INPUTS)
        if self.is_playing_fast or is_about_all_rows:
            return
        height = min(geometry.pitch, geometry.cell_height + theme.px(12))
        top = geometry.row_middle(self.selected_position) - height / 2
        left = geometry.table_columns[0].left - theme.px(6)
        right = geometry.table_columns[-1].right + theme.px(6)
        box = QRectF(left, top, right - left, height)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.tint))
        self.painter.drawRoundedRect(box, theme.px(5), theme.px(5))

    def _make_rows_clickable(self) -> None:
        geometry = self.geometry
        for position in range(self.length):
            top = geometry.top + position * geometry.pitch
            row = QRectF(geometry.area.left(), top, geometry.area.width(), geometry.pitch)
            select = partial(self.session.set_viewpoint, position=position)
            self.click_areas.append(ClickArea(row, select))

    def _frame_lit_cells(self) -> None:
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(theme.pen(self.colours.accent, 2))
        for q in self.lit:
            for region in self.hit_regions:
                if region.holds(q):
                    self.painter.drawRect(region.cell_of(q).box)
                    break

    def _draw_wires(self, before: SequenceColumn, after: SequenceColumn) -> None:
        """Join each row of a column to the row of the next column that it feeds."""
        spec = self.architecture.specs[after.layer]
        if before.layer == after.layer - 1 and before.layer not in spec.sources:
            # It reads only earlier layers, to which a skip connection joins it.
            return
        after_rows = self.rows_of(after.layer)
        takes_last_row = getattr(spec, "take", "") == "last"
        for row in self.rows_of(before.layer):
            end_row = row if row in after_rows else after_rows[0]
            if takes_last_row and row != end_row:
                continue
            is_selected = row == self.selected_position and not self.is_playing_fast
            self.painter.setPen(
                theme.pen(self.colours.accent if is_selected else self.colours.line)
            )
            start = QPointF(before.right, self.geometry.row_middle(row))
            self.painter.drawLine(start, QPointF(after.left, self.geometry.row_middle(end_row)))

    def _draw_skip_connections(self) -> None:
        output_columns = {
            column.layer: column
            for column in self.geometry.table_columns
            if column.kind in ("inputs", "strip", "answer") and not column.inner
        }
        for layer, column in output_columns.items():
            if column.block or layer == INPUTS:
                continue
            for source in self.architecture.specs[layer].sources:
                if source < layer - 1 and source in output_columns:
                    self._draw_skip(output_columns[source], column)

    def _draw_skip(self, source: SequenceColumn, reader: SequenceColumn) -> None:
        """Draw one curve under the last row, which stands for the skip connection of every row."""
        y = self.geometry.row_middle(self.length - 1) + self.geometry.cell_height / 2
        start = QPointF(source.centre_x, y)
        end = QPointF(reader.centre_x, y)
        dip = QPointF(0, theme.px(11))
        path = QPainterPath(start)
        path.cubicTo(start + dip, start + dip, start + dip * 0.8 + QPointF(theme.px(12), 0))
        path.lineTo(end + dip * 0.8 - QPointF(theme.px(14), 0))
        path.cubicTo(end + dip - QPointF(4, 0), end + dip, end - QPointF(2, 0))
        self.painter.strokePath(path, theme.pen(self.colours.accent, 1.5, alpha=0.7))

    def _draw_gates(self, column: SequenceColumn) -> None:
        """Draw the gates and the memory of the selected LSTM unit, at each position."""
        spec = self.architecture.specs[column.layer]
        selected_unit = min(self.session.viewpoint.unit, spec.output_shape[0] - 1)
        first_unit = spec.units_of_column(selected_unit)[0]
        units = slice(first_unit, first_unit + self.length)
        inner = self.trace_view.trace.layers[column.layer].inner
        shades = np.array([inner[cell][units, self.snapshot.column] for cell in GATE_CELLS]).T
        # The memory has no bounds, so it is squashed to between −1 and 1 for shading.
        shades[:, -1] = np.tanh(shades[:, -1])
        self.draw_cell_headings(column, [cell.symbol for cell in GATE_CELLS])
        first = self.trace_view.inner(self.quantity("sum", column.layer, first_unit), GATE_CELLS[0])
        strips = []
        for position in range(self.length):
            box = self.geometry.box(column, position)
            q = first._replace(unit=first_unit + position)
            strips.append(HitRegion(box, q, cells=(1, len(GATE_CELLS)), stride=SAME_UNIT))
        self.draw_shaded(strips, shades, self.colours.good)

    def _draw_weights_of(self, column: SequenceColumn, before: SequenceColumn) -> None:
        """Draw a column's recurrent arrows, weights, bias and dropout, as far as it has any."""
        if column.block:
            return
        spec = self.architecture.specs[column.layer]
        if spec.is_recurrent and column.kind == "strip":
            self._draw_recurrent_arrows(column)
        adds_weights = spec.rows and EXPLAINERS[spec.kind].unit_sign
        has_weights = spec.columns_per_unit or (adds_weights and before.layer in spec.sources)
        if has_weights and before.layer < column.layer:
            self._label_wires(before, column)
        if column.kind in ("strip", "answer") and not column.inner:
            self._draw_bias_and_dropout(column)

    def _draw_recurrent_arrows(self, column: SequenceColumn) -> None:
        """Draw an arrow from each row to the next. It points up while a δ goes back along it."""
        geometry = self.geometry
        if geometry.pitch - geometry.cell_height < theme.px(_LEAST_ARROW):
            return
        x = column.centre_x
        first_recurrent_row = self.architecture.specs[column.layer].widths[0]
        weight = self.quantity("weight", column.layer, 0, first_recurrent_row)
        is_backward = self.is_going_backward
        for upper, lower in pairwise(range(self.length)):
            top = geometry.box(column, upper).bottom()
            bottom = geometry.box(column, lower).top()
            is_active = self.is_active(column.layer, upper if is_backward else lower)
            if is_active:
                self.painter.setPen(theme.pen(self.flow_colour(is_backward), 2.5))
            else:
                self.painter.setPen(theme.pen(self.colours.faint, 1.3))
            self.painter.drawLine(QPointF(x, top), QPointF(x, bottom))
            size = min(theme.px(5), (bottom - top) / 2)
            points_up = is_active and is_backward
            tip = QPointF(x, top if points_up else bottom)
            barb_y = top + size if points_up else bottom - size
            self.painter.drawPolyline([QPointF(x - size, barb_y), tip, QPointF(x + size, barb_y)])
            if bottom - top >= theme.px(_LABEL_HEIGHT):
                self._label_arrow(QPointF(x, (top + bottom) / 2), weight)

    def _label_arrow(self, middle: QPointF, q: Quantity) -> None:
        """Write a lone recurrent weight, or else the matrix's name, to the right of its arrow."""
        is_lone = self.architecture.specs[q.layer].columns == 1
        if is_lone:
            text = f"u = {' → '.join(self.weight_texts(q))}"
        else:
            text = "U" + subscript(q.layer + 1)
        beside = middle + QPointF(self.text_width(text, NORMAL) / 2 + theme.px(13), 0)
        has_fitted = self.draw_weight_pill([beside], [text], q)
        if is_lone and not has_fitted:
            places = [middle + QPointF(theme.px(shift), 0) for shift in (36, 48, 60)]
            self.draw_weight(places, q, name="u")

    def _label_wires(self, before: SequenceColumn, column: SequenceColumn) -> None:
        """Label the layer's weights at each position, to show that all have the same ones."""
        geometry = self.geometry
        if geometry.gap < theme.px(_LABEL_WIDTH) or geometry.pitch < theme.px(_LABEL_HEIGHT):
            return
        spec = self.architecture.specs[column.layer]
        explainer = EXPLAINERS[spec.kind]
        letter = f"{explainer.unit_sign} {self.formatter.weight}".lstrip()
        is_lone = spec.columns == 1 and spec.widths == (1,)
        for position in self.rows_of(column.layer):
            row = explainer.weight_row_at(self.trace_view, int(position), self.snapshot.column)
            q = self.quantity("weight", column.layer, 0, row)
            centre = QPointF((before.right + column.left) / 2, geometry.row_middle(position))
            has_written_value = is_lone and self.draw_weight([centre], q, letter)
            if not has_written_value:
                self.draw_pill([centre], [letter.upper() + subscript(column.layer + 1)], q)

    def _draw_bias_and_dropout(self, column: SequenceColumn) -> None:
        """Write a lone unit's bias over its layer, and dropout's factor under it."""
        spec = self.architecture.specs[column.layer]
        if spec.columns == 1 and spec.has_activation:
            has_targets_on_right = (
                column.kind == "answer" and self.architecture.answers_each_position
            )
            x = column.left + column.width / 5 if has_targets_on_right else column.centre_x
            bias = self.quantity("weight", column.layer, 0, spec.bias_row)
            self.draw_bias([QPointF(x, self.geometry.top - theme.px(9))], bias)
        if factor := self.dropout_factor_text(column.layer):
            last_box = self.geometry.box(column, self.rows_of(column.layer)[-1])
            below = QPointF(column.centre_x, last_box.bottom() + theme.px(8))
            self.draw_caption(below, f"dropout {factor}")
