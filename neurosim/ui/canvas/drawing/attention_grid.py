"""The square grid that shows, in each position's row, its share of attention for each position."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.attention import SHARE, AttentionSpec
from neurosim.language import show, tr
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import NORMAL, RIGHT, SMALL, ClickArea
from neurosim.ui.canvas.drawing.strips import LEAST_NUMBERED_WIDTH, StripDrawing
from neurosim.ui.canvas.layout.hit_regions import SAME_UNIT, HitRegion
from neurosim.ui.canvas.layout.sequence_columns import SequenceColumn
from neurosim.ui.canvas.viewpoint import is_head_off
from neurosim.ui.widgets import shading, theme

_LEAST_NUMBERED_HEIGHT = 14
# A cell with a larger share is so dark that its number must be light.
_DARK_SHARE = 0.6
# Shares are raised to this power for shading, so that small ones can be seen.
_GAMMA = 0.8
_THUMBNAIL_SIDE = 30
_THUMBNAIL_GAP = 6
# The thumbnails may take this much width even under a narrower grid.
_THUMBNAILS_WIDTH = 140


class AttentionGridDrawing(StripDrawing):
    """Adds the method that paints an attention layer's grid."""

    def draw_attention_grid(self, column: SequenceColumn) -> None:
        """Draw the selected head's grid, with a thumbnail of every head's if there is room."""
        geometry = self.geometry
        layer = column.layer
        spec = self.architecture.specs_of_kind(AttentionSpec)[layer]
        head = self.session.viewpoint.head
        firsts = [self._first_share(layer, spec, position) for position in range(self.length)]
        is_revealed = np.array([self.session.is_revealed(first) for first in firsts])
        shares = self.trace_view.trace.attention(layer, self.snapshot.column)
        # The shape is (heads, queries, keys).
        shares = np.nan_to_num(shares[:, : self.length, : self.length])
        shares = np.where(is_revealed[:, None], shares, 0)

        self.draw_cell_headings(column, geometry.position_names)
        grid = QRectF(column.left, geometry.top, column.width, geometry.pitch * self.length)
        self._draw_shares(grid, shares[head], is_head_off(self.session, layer, head))
        cell_width = column.width / self.length
        rows = []
        for position, first in enumerate(firsts):
            key_count = len(spec.keys_of(position, self.length))
            top = grid.top() + position * geometry.pitch
            box = QRectF(grid.left(), top, key_count * cell_width, geometry.pitch)
            row = HitRegion(box, first, cells=(1, key_count), stride=SAME_UNIT)
            rows.append(row)
            masked = QRectF(box.topRight(), QPointF(grid.right(), box.bottom()))
            self.painter.fillRect(masked, theme.colour(self.colours.shade))
            self._write_shares(row, position, shares[head, position, :key_count], cell_width)
        self.hit_regions += rows

        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(theme.pen(self.colours.line))
        self.painter.drawRect(grid)
        self.painter.setPen(theme.pen(self.colours.accent, 1.5))
        self.painter.drawRect(rows[self.selected_position].box)
        if spec.causal:
            self._explain_mask(grid, cell_width)
        self.occupy(grid)
        if geometry.bottom < geometry.area.bottom():
            self._draw_thumbnails(column, shares, top=grid.bottom() + theme.px(10))

    def _first_share(self, layer: int, spec: AttentionSpec, position: int) -> Quantity:
        """Return the share that a position gives to the first one, in the selected head."""
        unit = spec.units_of(self.session.viewpoint.head, position)[0]
        return self.trace_view.inner(self.quantity("sum", layer, unit), SHARE._replace(key=0))

    def _write_shares(
        self, row: HitRegion, position: int, shares: Array, cell_width: float
    ) -> None:
        """Write the numbers of one row, if they fit and it is on screen."""
        is_wide_enough = cell_width >= theme.px(LEAST_NUMBERED_WIDTH)
        is_tall_enough = self.geometry.pitch >= theme.px(_LEAST_NUMBERED_HEIGHT)
        if not (is_wide_enough and is_tall_enough and row.box.intersects(self.geometry.viewport)):
            return
        is_revealed = self.session.is_revealed(row.quantity)
        size = NORMAL if cell_width > theme.px(33) else 10
        is_selected = position == self.selected_position
        for key, share in enumerate(shares):
            colour = self.colours.on_accent if share > _DARK_SHARE else self.colours.ink
            text = show(round(float(share), 2), 2, 2) if is_revealed else "?"
            self.draw_text(row.cell(key).box, text, size, colour, bold=is_selected)

    def _explain_mask(self, grid: QRectF, cell_width: float) -> None:
        """Say in the masked part of the first row why it is empty, if there is room."""
        note = tr("no position sees a later one")
        room = grid.width() - 2 * cell_width - theme.px(8)
        if self.text_width(note, SMALL) < room and self.geometry.pitch >= theme.px(13):
            corner = QPointF(grid.right() - 4, grid.top() + self.geometry.pitch)
            box = QRectF(grid.topLeft(), corner)
            self.draw_text(box, note, SMALL, self.colours.faint, align=RIGHT)

    def _draw_thumbnails(self, column: SequenceColumn, shares: Array, top: float) -> None:
        """Draw a small grid for each head, which a click selects."""
        gap = theme.px(_THUMBNAIL_GAP)
        room = max(column.width, theme.px(_THUMBNAILS_WIDTH))
        side = min(theme.px(_THUMBNAIL_SIDE), room / len(shares) - gap)
        left = column.left + (column.width - len(shares) * (side + gap) + gap) / 2
        for head, head_shares in enumerate(shares):
            box = QRectF(left + head * (side + gap), top, side, side)
            self._draw_shares(box, head_shares, is_head_off(self.session, column.layer, head))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            if head == self.session.viewpoint.head:
                self.painter.setPen(theme.pen(self.colours.accent, 2))
            else:
                self.painter.setPen(theme.pen(self.colours.faint))
            self.painter.drawRect(box)
            self.click_areas.append(ClickArea(box, partial(self.session.set_viewpoint, head=head)))
        label_box = QRectF(left - theme.px(66), top, theme.px(60), side)
        self.draw_text(label_box, tr("heads"), SMALL, self.colours.faint, align=RIGHT)

    def _draw_shares(self, box: QRectF, shares: Array, is_off: bool) -> None:
        """Shade a box with one head's (queries, keys), in grey and crossed out if it is off."""
        colour = self.colours.faint if is_off else self.colours.accent
        self.draw_image(box, shading.image(shading.two_sided(shares**_GAMMA, 1, colour, colour)))
        if is_off:
            self.cross_out(box)
