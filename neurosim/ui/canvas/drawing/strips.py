"""What the parts of an unrolled sequence share: titles, and a strip of cells in each row."""

from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QApplication

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers import INPUTS
from neurosim.language import tr
from neurosim.project.presets.families import BLOCK
from neurosim.teaching.layers import EXPLAINERS
from neurosim.ui.canvas.drawing.subtitles import layer_detail
from neurosim.ui.canvas.drawing.weights import WeightDrawing
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.sequence_columns import SequenceColumn, SequenceLayout
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.widgets import factory, shading, theme

# The least width and height of a cell that holds its number.
_NUMBERED = 25, 13


class StripDrawing(WeightDrawing):
    geometry: SequenceLayout

    @cached_property
    def length(self) -> int:
        return len(self.geometry.names)

    @cached_property
    def position(self) -> int:
        return min(self.session.viewpoint.position, self.length - 1)

    def rows_of(self, layer: int) -> Sequence[float]:
        """A summary, and all that follows it, has one: level with what it takes."""
        if len(self.architecture.output_shape(layer)) == 2:
            return range(self.length)
        is_mean = any(getattr(spec, "take", "") == "mean" for spec in self.architecture.specs)
        return [(self.length - 1) / (1 + is_mean)]

    def titles(self) -> None:
        """A click on one opens its layer's menu."""
        geometry, top = self.geometry, self.geometry.area.top() - theme.px(6)
        may_edit = self.session.allows("edit_layers") and not theme.presenting
        for station in geometry.stations:
            (title, detail), spare = self._title(station), min(geometry.gap, theme.px(60)) / 2 - 1
            box = QRectF(station.left - spare, top, station.width + 2 * spare, theme.px(16))
            box.setLeft(max(box.left(), geometry.area.left()))
            box.setRight(min(box.right(), geometry.area.right()))
            ways = [f"{title} ▾"] * may_edit + [title, title[:5] + ".", title[:3] + ".", title[:1]]
            if text := next((k for k in ways if self.width(k, 12, True) <= box.width()), ""):
                self.text(box, text, 12, self.colours.ink, True)
            if not theme.presenting and self.width(detail, 11) <= box.width():
                self.text(box.translated(0, theme.px(14)), detail, 11, self.colours.faint)
            if may_edit:
                self.buttons.append(
                    (box.adjusted(0, 0, 0, theme.px(14)), partial(self._menu, station.layer))
                )
        for position in range(self.length):
            row = QRectF(
                geometry.area.left(),
                geometry.top + position * geometry.pitch,
                geometry.area.width(),
                geometry.pitch,
            )
            self.buttons.append((row, partial(self.session.set_viewpoint, position=position)))

    def subheads(self, station: SequenceColumn, names: Sequence[str]) -> None:
        """Over each of a station's cells, if there is room."""
        wide = min(station.width / len(names), station.width)
        box = QRectF(
            station.left,
            self.geometry.middle(0) - self.geometry.tall / 2 - theme.px(17),
            wide,
            theme.px(16),
        )
        box.moveBottom(self.geometry.top if station.kind == "grid" else box.bottom())
        for number, name in enumerate(names):
            size = next((k for k in (12, 10, 8) if self.width(name, k) <= wide - 2), 8)
            if self.width(name[:2], size) <= wide + 2:
                self.text(
                    box.translated(number * wide, 0).adjusted(-1, 0, 1, 0),
                    name,
                    size,
                    self.colours.faint,
                )
                middle = box.center().x() + number * wide
                inked = min(self.width(name, size), wide)
                self.occupy(QRectF(middle - inked / 2, box.top(), inked, box.height()))

    def strips(self, station: SequenceColumn) -> None:
        """A layer's outputs; or its deltas, while the way back has reached it."""
        layer, trace, stage = station.layer, self.trace_view.trace, self.snapshot.stage
        rows, stride = (
            self.rows_of(layer),
            self.architecture.sequence_length
            if len(self.architecture.output_shape(layer)) == 2
            else 1,
        )
        first = self.unit_quantity(layer, 0)
        if station.inner:
            first, values = (
                self.trace_view.inner(first, station.inner),
                trace.layers[layer].inner[station.inner],
            )
        else:
            values = trace.layers[0].input[:-1] if layer == INPUTS else trace.layers[layer].passed
        values = np.array(values[:, self.snapshot.column].reshape(-1, stride).T[: len(rows)], float)
        firsts = [first._replace(unit=t) for t in range(len(rows))]
        is_back = stage and stage.phase == "backward" and first.kind == "output"
        last = (values.shape[1] - 1) * stride
        known = (
            [self.session.is_revealed(q._replace(kind="delta", unit=q.unit + last)) for q in firsts]
            if is_back
            else []
        )
        # The row whose δ a question waits for shows that it is not known yet.
        asked = self.snapshot.has_open_question and self.session.active_quantity
        waits = asked.unit % stride if asked and asked[:2] == ("delta", layer) else None
        back = [t for t, is_known in enumerate(known) if is_known or t == waits]
        spots = [
            HitRegion(
                self.geometry.box(station, row),
                q.like("delta") if t in back else q,
                "",
                (1, values.shape[1]),
                stride,
            )
            for t, (row, q) in enumerate(zip(rows, firsts, strict=True))
        ]
        ahead = [t for t in range(len(rows)) if t not in back]
        self.shaded(
            [spots[t] for t in ahead],
            values[ahead] / (np.nan_to_num(abs(values)).max() or 1),
            self.colours.ink,
        )
        if back:
            deltas = (
                trace.delta(layer)[:, self.snapshot.column].reshape(-1, stride).T[back]
                * self.formatter.delta_sign
                * np.array(known)[back, None]
            )
            self.shaded(
                [spots[t] for t in back],
                deltas / (np.nan_to_num(abs(deltas)).max() or 1),
                self.colours.back,
            )

    def shaded(self, spots: list[HitRegion], shades: Array, ink: str) -> None:
        """A row of cells for each spot, from −1 to 1. Numbers that are not known yet are blank."""
        if not spots:
            return
        painter, box, count = self.painter, spots[0].box, shades.shape[1]
        has_numbers = box.width() / count >= theme.px(_NUMBERED[0]) and box.height() >= theme.px(
            _NUMBERED[1]
        )
        known = [self.session.is_revealed(spot.cell(count - 1).quantity) for spot in spots]
        shades = np.nan_to_num(shades) * np.array(known)[:, None]
        image = shading.image(
            shading.two_sided(shades, 0.3 if has_numbers else 1, self.colours.negative, ink)
        )
        for row, spot in enumerate(spots):
            self.spots.append(spot)
            self.occupy(spot.box)
            if not spot.box.intersects(self.geometry.sight):
                continue
            self.picture(spot.box, image.copy(0, row, count, 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for cell in map(spot.cell, range(count * has_numbers)):
                painter.setPen(theme.pen(self.colours.line))
                painter.drawRect(cell.box)
                self.value_in(cell.box, cell.quantity, False)
                self.cross_out_if_silent(cell.box, cell.quantity)
            q = spot.quantity
            is_active = (
                q.kind != "input" and self.snapshot.stage and self.is_active(q.layer, q.unit)
            )
            edge = (
                self.colours.back
                if q.kind == "delta"
                else self.colours.accent
                if is_active
                else self.colours.faint
            )
            painter.setPen(theme.pen(edge, 2 if is_active else 1, alpha=1 if is_active else 0.5))
            painter.drawRect(spot.box)
            if (
                has_numbers
                and q.kind == "delta"
                and self.geometry.pitch - box.height() > theme.px(14)
            ):
                self.caption(
                    spot.box.topLeft() + QPointF(theme.px(5), -theme.px(8)),
                    "δ",
                    11,
                    self.colours.back,
                )

    def _title(self, station: SequenceColumn) -> tuple[str, str]:
        layer, data = station.layer, self.session.project.data
        spec = self.architecture.specs[layer]
        kind = kind_ui(data)
        if station.kind == "inputs":
            is_scaled = data.scale and not data.has_tokens
            return tr(kind.input_heading), tr("scaled") if is_scaled else ""
        if station.kind == "answer" and kind.output_headings:
            heading, subheading = kind.output_headings
            return tr(heading), tr(subheading)
        if station.kind == "answer":
            is_scaled = self.formatter.is_scaled(self.quantity("target", layer))
            if is_scaled and self.architecture.answers_each_position:
                return tr("Output"), f"{layer_detail(self.architecture, layer)}, {tr('scaled')}"
            return tr("Output"), layer_detail(self.architecture, layer)
        if station.kind == "grid":
            return tr("Attention"), tr("who looks at whom")
        if station.kind == "gates":
            unit = self.formatter.row_name(
                layer, min(self.session.viewpoint.unit, spec.output_shape[0] - 1)
            )
            return tr("Gates and memory"), tr("of {unit}", unit=unit)
        if station.inner:
            return tr(EXPLAINERS[spec.kind].words[station.inner.symbol]), ""
        if station.block:
            inside = self.architecture.output_shape(layer - 2)[0]
            is_chosen = self.session.viewpoint.layer == layer - BLOCK + 2
            return tr(
                "Block {n}", n=station.block
            ), f"{spec.output_shape[0]}→{inside}→{spec.output_shape[0]}" * is_chosen
        if spec.kind == "positions" and not any(
            k.layer == layer - 1 for k in self.geometry.stations
        ):
            return tr("Embedding"), tr("and position")
        name = EXPLAINERS[spec.kind].sequence_title()
        return name[0].upper() + name[1:], layer_detail(self.architecture, layer)

    def _menu(self, layer: int) -> None:
        parent = QApplication.activeWindow() or QApplication.topLevelWidgets()[0]
        menu = factory.live_menu(
            parent, partial(context_menus.fill_layer, self.session, layer=layer)
        )
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(QCursor.pos())
