"""A sequence unrolled: a row for each position, through all of the network."""

from functools import partial
from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainterPath

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.attention import SHARE, AttentionSpec
from neurosim.engine.layers.lstm import GATES, MEMORY
from neurosim.language import show, subscript, tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import RIGHT
from neurosim.ui.canvas.drawing.row_ends import RowEnds
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.sequence_columns import SequenceColumn
from neurosim.ui.canvas.viewpoint import is_off
from neurosim.ui.widgets import shading, theme


class UnrolledDrawing(RowEnds):
    def draw(self) -> None:
        geometry = self.geometry
        self._band()
        self.titles()
        self._wires()
        for station in geometry.stations:
            draw = {
                "inputs": self.inputs,
                "grid": self._grid,
                "gates": self._gates,
                "answer": self.answers,
            }
            draw.get(station.kind, self.strips)(station)
        for before, station in pairwise(geometry.stations):
            spec = self.architecture.specs[station.layer]
            if spec.is_recurrent and station.kind == "strip":
                self._loops(station)
            adds_weights = spec.rows and EXPLAINERS[spec.kind].unit_sign
            is_added = adds_weights and before.layer in spec.sources
            if (
                (spec.columns_per_unit or is_added)
                and before.layer < station.layer
                and not station.block
            ):
                self._weights(before, station)
            if station.kind in ("strip", "answer") and not (station.inner or station.block):
                self._bias_and_dropout(station)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(theme.pen(self.colours.accent, 2))
        for q in self.lit:
            if spot := next((spot for spot in self.spots if spot.holds(q)), None):
                self.painter.drawRect(spot.part(q).box)

    def _band(self) -> None:
        """Behind the row in hand."""
        geometry, stage = self.geometry, self.snapshot.stage
        if self.racing or (stage and (stage.phase in ("loss", "update") or stage.layer == INPUTS)):
            return
        height = min(geometry.pitch, geometry.tall + theme.px(12))
        left, right = (
            geometry.stations[0].left - theme.px(6),
            geometry.stations[-1].right + theme.px(6),
        )
        box = QRectF(left, geometry.middle(self.position) - height / 2, right - left, height)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.tint))
        self.painter.drawRoundedRect(box, theme.px(5), theme.px(5))

    def _wires(self) -> None:
        geometry, painter = self.geometry, self.painter
        for before, after in pairwise(geometry.stations):
            reads = self.architecture.specs[after.layer].sources
            if before.layer == after.layer - 1 and before.layer not in reads:
                # It reads only earlier layers, to which a skip joins it.
                continue
            for position in self.rows_of(before.layer):
                ends = self.rows_of(after.layer)
                end = position if position in ends else ends[0]
                is_last = getattr(self.architecture.specs[after.layer], "take", "") == "last"
                if is_last and position != end:
                    continue
                is_lit = position == self.position and not self.racing
                painter.setPen(theme.pen(self.colours.accent if is_lit else self.colours.line, 1))
                painter.drawLine(
                    QPointF(before.right, geometry.middle(position)),
                    QPointF(after.left, geometry.middle(end)),
                )
        strips = {
            k.layer: k
            for k in geometry.stations
            if k.kind in ("inputs", "strip", "answer") and not k.inner
        }
        for layer, station in strips.items():
            skipped = (k for k in self.architecture.specs[layer].sources if k < layer - 1)
            for source in () if station.block or layer == INPUTS else skipped:
                if source in strips:
                    self._skip(strips[source], station)

    def _skip(self, source: SequenceColumn, reader: SequenceColumn) -> None:
        """It is drawn once, under the last row."""
        low = self.geometry.middle(self.length - 1) + self.geometry.tall / 2
        start, end = (QPointF(k.left + k.width / 2, low) for k in (source, reader))
        path, dip = QPainterPath(start), QPointF(0, theme.px(11))
        path.cubicTo(start + dip, start + dip, start + dip * 0.8 + QPointF(theme.px(12), 0))
        path.lineTo(end + dip * 0.8 - QPointF(theme.px(14), 0))
        path.cubicTo(end + dip - QPointF(4, 0), end + dip, end - QPointF(2, 0))
        self.painter.strokePath(path, theme.pen(self.colours.accent, 1.5, alpha=0.7))

    def _loops(self, station: SequenceColumn) -> None:
        """The same weights carry each row's outputs to the next, and its δ back."""
        geometry, spec, stage = (
            self.geometry,
            self.architecture.specs[station.layer],
            self.snapshot.stage,
        )
        if geometry.pitch - geometry.tall < theme.px(7):
            return
        x, is_back = station.left + station.width / 2, bool(stage and stage.phase == "backward")
        own = self.quantity("weight", station.layer, 0, spec.widths[0])
        for position in range(1, self.length):
            top, low = (
                geometry.box(station, position - 1).bottom(),
                geometry.box(station, position).top(),
            )
            is_lit = self.is_active(station.layer, position - is_back)
            ink = (
                self.colours.back
                if is_lit and is_back
                else self.colours.accent
                if is_lit
                else self.colours.faint
            )
            tip, way = (top, 1) if is_lit and is_back else (low, -1)
            size = min(theme.px(5), (low - top) / 2)
            self.painter.setPen(theme.pen(ink, 2.5 if is_lit else 1.3))
            self.painter.drawLine(QPointF(x, top), QPointF(x, low))
            self.painter.drawPolyline(
                [QPointF(x + k * size, tip + way * size * abs(k)) for k in (-1, 0, 1)]
            )
            if low - top >= theme.px(21):
                self._loop_label(QPointF(x, (top + low) / 2), own)

    def _loop_label(self, middle: QPointF, q: Quantity) -> None:
        """Write a lone recurrent weight, or else the matrix's name, to the right of its arrow."""
        name = "U" + subscript(q.layer + 1)
        is_lone = self.architecture.specs[q.layer].columns == 1
        text = f"u = {' → '.join(self.weight_texts(q))}" if is_lone else name
        beside = middle + QPointF(self.width(text, 12) / 2 + theme.px(13), 0)
        if not self.weight_lines([beside], [text], q) and is_lone:
            self.weight_pill([middle + QPointF(theme.px(k), 0) for k in (36, 48, 60)], q, "u")

    def _weights(self, before: SequenceColumn, station: SequenceColumn) -> None:
        """Label the layer's weights at each position, to show that all have the same ones."""
        geometry, spec = self.geometry, self.architecture.specs[station.layer]
        if geometry.gap < theme.px(42) or geometry.pitch < theme.px(21):
            return
        explainer = EXPLAINERS[spec.kind]
        letter = f"{explainer.unit_sign} {self.formatter.weight}".lstrip()
        for position in self.rows_of(station.layer):
            row = explainer.weight_row_at(self.trace_view, int(position), self.snapshot.column)
            q = self.quantity("weight", station.layer, 0, row)
            centre = QPointF((before.right + station.left) / 2, geometry.middle(position))
            is_lone = spec.columns == 1 and spec.widths == (1,)
            if not (is_lone and self.weight_pill([centre], q, letter)):
                self.pill([centre], [letter.upper() + subscript(station.layer + 1)], q)

    def _bias_and_dropout(self, station: SequenceColumn) -> None:
        """Write a lone unit's bias over its layer, and dropout's factor under it."""
        geometry, spec = self.geometry, self.architecture.specs[station.layer]
        middle = station.left + station.width / 2
        if spec.columns == 1 and spec.has_activation:
            is_by_row = station.kind == "answer" and self.architecture.answers_each_position
            # The targets stand on the right of such a station.
            across = station.left + station.width / 5 if is_by_row else middle
            bias = self.quantity("weight", station.layer, 0, spec.bias_row)
            self.bias_caption([QPointF(across, geometry.top - theme.px(9))], bias)
        if factor := self.kept_factor(station.layer):
            below = geometry.box(station, self.rows_of(station.layer)[-1]).bottom() + theme.px(8)
            self.caption(QPointF(middle, below), f"dropout {factor}", 11)

    def _gates(self, station: SequenceColumn) -> None:
        """Of one of an LSTM's units."""
        spec, inners = self.architecture.specs[station.layer], (*GATES, MEMORY)
        first = spec.units_of_column(min(self.session.viewpoint.unit, spec.output_shape[0] - 1))[0]
        own = self.trace_view.trace.layers[station.layer].inner
        values = np.array(
            [own[k][first : first + self.length, self.snapshot.column] for k in inners]
        ).T
        values[:, -1] = np.tanh(values[:, -1])
        self.subheads(station, [each.symbol for each in inners])
        cells = self.trace_view.inner(self.quantity("sum", station.layer, first), inners[0])
        spots = [
            HitRegion(self.geometry.box(station, t), cells._replace(unit=first + t), "", (1, 5), 0)
            for t in range(self.length)
        ]
        self.shaded(spots, values, self.colours.good)

    def _grid(self, station: SequenceColumn) -> None:
        geometry = self.geometry
        spec = self.architecture.specs_of_kind(AttentionSpec)[station.layer]
        head = self.session.viewpoint.head
        shares = self.trace_view.trace.attention(station.layer, self.snapshot.column)[
            :, : self.length, : self.length
        ]
        shares, wide = np.nan_to_num(shares), station.width / self.length
        self.subheads(station, geometry.names)
        whole = QRectF(station.left, geometry.top, station.width, geometry.pitch * self.length)
        firsts = [
            self.trace_view.inner(
                self.quantity("sum", station.layer, spec.units_of(head, t)[0]),
                SHARE._replace(key=0),
            )
            for t in range(self.length)
        ]
        known = np.array([*map(self.session.is_revealed, firsts)])
        self._shares(
            whole, shares[head] * known[:, None], is_off(self.session, station.layer, head)
        )
        has_numbers = wide >= theme.px(25) and geometry.pitch >= theme.px(14)
        for position, first in enumerate(firsts):
            keys = len(spec.keys_of(position, self.length))
            box = QRectF(
                whole.left(), whole.top() + position * geometry.pitch, keys * wide, geometry.pitch
            )
            self.spots.append(spot := HitRegion(box, first, "", (1, keys), 0))
            self.painter.fillRect(
                QRectF(box.topRight(), QPointF(whole.right(), box.bottom())),
                theme.colour(self.colours.shade),
            )
            for key in range(keys if has_numbers and box.intersects(geometry.sight) else 0):
                share = shares[head, position, key]
                ink = (
                    self.colours.on_accent if share > 0.6 and known[position] else self.colours.ink
                )
                text = show(round(float(share), 2), 2, 2) if known[position] else "?"
                self.text(
                    spot.cell(key).box,
                    text,
                    12 if wide > theme.px(33) else 10,
                    ink,
                    position == self.position,
                )
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.setPen(theme.pen(self.colours.line))
        self.painter.drawRect(whole)
        self.painter.setPen(theme.pen(self.colours.accent, 1.5))
        self.painter.drawRect(self.spots[self.position - self.length].box)
        note = tr("no position sees a later one")
        if (
            spec.causal
            and self.width(note, 11) < whole.width() - 2 * wide - theme.px(8)
            and geometry.pitch >= theme.px(13)
        ):
            self.text(
                QRectF(whole.topLeft(), QPointF(whole.right() - 4, whole.top() + geometry.pitch)),
                note,
                11,
                self.colours.faint,
                align=RIGHT,
            )
        self.occupy(whole)
        if geometry.foot < geometry.area.bottom():
            self._heads(station, shares * known[:, None], whole.bottom() + theme.px(10))

    def _heads(self, station: SequenceColumn, shares: Array, top: float) -> None:
        """Every head's grid, small. A click chooses one."""
        side = min(theme.px(30), max(station.width, theme.px(140)) / len(shares) - theme.px(6))
        left = station.left + (station.width - len(shares) * (side + theme.px(6)) + theme.px(6)) / 2
        for head, own in enumerate(shares):
            box, is_chosen = (
                QRectF(left + head * (side + theme.px(6)), top, side, side),
                head == self.session.viewpoint.head,
            )
            self._shares(box, own, is_off(self.session, station.layer, head))
            self.painter.setBrush(Qt.BrushStyle.NoBrush)
            self.painter.setPen(
                theme.pen(self.colours.accent if is_chosen else self.colours.faint, 1 + is_chosen)
            )
            self.painter.drawRect(box)
            self.buttons.append((box, partial(self.session.set_viewpoint, head=head)))
        label = QRectF(left - theme.px(66), top, theme.px(60), side)
        self.text(label, tr("heads"), 11, self.colours.faint, align=RIGHT)

    def _shares(self, box: QRectF, shares: Array, is_silent: bool) -> None:
        ink = self.colours.faint if is_silent else self.colours.accent
        self.picture(box, shading.image(shading.two_sided(shares**0.8, 1, ink, ink)))
        if is_silent:
            self.cross_out(box)
