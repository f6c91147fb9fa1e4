"""A network: numbers where there is room, pictures of the units' responses, bands for hundreds."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QTransform

from neurosim.engine.arithmetic import floats
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.spec import Form
from neurosim.language import show_count, tr, trn
from neurosim.ui.canvas.drawing.labels import LabelledDrawing
from neurosim.ui.canvas.drawing.maps import MapsDrawing
from neurosim.ui.canvas.layout.geometry import LayerColumn
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.state import responses
from neurosim.ui.widgets import shading, theme

# The least sides of a unit that holds its number, and of one that holds its picture over that.
_NUMBERED, _BOTH = 23, 44


# A sheet stands for more connections than can be drawn. Between maps it is paler.
_SHEET_OPACITY: dict[Form, float] = {"vector": 0.07, "maps": 0.045}


class NetworkDrawing(LabelledDrawing, MapsDrawing):
    def draw(self) -> None:
        geometry = self.geometry
        for spec, column in zip(self.architecture.specs, geometry.columns[1:], strict=True):
            if spec.inner:
                self._enclose(column)
        for source, layer in geometry.sheets:
            (self._sheet if source == layer - 1 else self._bundle)(source, layer)
        for links in geometry.links:
            self.connections(links)
        self._pictures = responses.pictures(self.snapshot, self.session.plane, 0.62)
        for layer, column in enumerate(geometry.columns, INPUTS):
            if column.tiles.maps:
                self.maps(layer)
            elif column.is_band:
                self._band(layer, column)
            else:
                for unit in geometry.in_sight(column):
                    self._unit(layer, unit, column)
        self.labels()
        for layer, column in enumerate(geometry.columns, INPUTS):
            if column.tiles.maps:
                self.captions(layer)
        self.fields()
        for source, layer in geometry.sheets:
            if source == layer - 1 and not geometry.columns[layer + 1].tiles.maps:
                self._count(source, layer)

    def _unit(self, layer: int, unit: int, column: LayerColumn) -> None:
        painter, box, q = self.painter, column.box(unit), self.unit_quantity(layer, unit)
        side, strip = box.width() / theme.scale, QRectF(box)
        has_picture, has_number = bool(self._pictures), side >= _NUMBERED + 13 * theme.presenting
        if has_picture and has_number:
            is_wanted = (
                self.snapshot.stage or self.snapshot.compiled.is_pencil_sized or self.is_lit(q)
            )
            has_number = not self.racing and bool(side >= _BOTH or is_wanted)
            has_picture = side >= _BOTH or not has_number
        corner = box.width() / (7 if self._pictures else 2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(self.colours.shade if layer < 0 else self.colours.card))
        if has_picture:
            if has_number:
                # The whole picture stands over the number.
                painter.drawRoundedRect(box, corner, corner)
                strip.setTop(box.bottom() - theme.px(18))
            picture = QRectF(box.topLeft(), strip.topRight()) if has_number else box
            painter.setBrush(_picture_brush(self._pictures[layer + 1], unit, picture))
            if has_number:
                painter.drawRoundedRect(picture, corner, corner)
                painter.setBrush(Qt.BrushStyle.NoBrush)
        elif not has_number and self.session.is_revealed(q):
            # With no room for its number, a unit is as dark as it is large, up to 1.
            painter.drawEllipse(box)
            value = float(np.nan_to_num(float(self.trace_view.value(q))))
            ink = self.colours.negative if value < 0 else self.colours.ink
            painter.setBrush(theme.colour(ink, round(0.8 * min(abs(value), 1), 1)))
        self.outline(q, layer, unit, self.is_winner(layer, unit))
        painter.drawRoundedRect(box, corner, corner)
        self.occupy(box)
        self.spots.append(HitRegion(box, q, self.value_in(strip, q) if has_number else ""))
        self.cross_out_if_silent(box, q)

    def _band(self, layer: int, column: LayerColumn) -> None:
        trace, box = self.trace_view.trace, self._outline_of(layer)
        last = self.unit_quantity(layer, column.units - 1)
        values = trace.layers[layer].passed if layer >= 0 else trace.layers[0].input[:-1]
        shades = floats(values[:, self.snapshot.column]).astype(float)
        if layer < 0:
            shades = responses.centred(shades, "identity")
        else:
            shades = responses.centred_layer(shades, self.architecture, layer)
        size = self._picture_size(layer)
        known = self.session.is_revealed(last)
        if size and (layer >= 0 or values.min() >= 0):
            image = shading.picture(
                self.snapshot.compiled, np.where(known, floats(values[:, self.snapshot.column]), 0)
            )
        else:
            shades = (shades * known).reshape(-1, size[-1] if size else 1)
            image = shading.image(
                shading.two_sided(shades, 1, self.colours.negative, self.colours.ink)
            )
        self.picture(box, image)
        self.painter.setPen(theme.pen(self.colours.ink, 1.3))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(box)
        self.occupy(box)
        self.spots.append(
            band := HitRegion(box, last._replace(unit=0), cells=(image.height(), image.width()))
        )
        for q in filter(band.holds, self.lit):
            self.painter.setPen(theme.pen(self.colours.accent, 2))
            self.painter.drawRect(band.part(q).box.adjusted(-2, -1, 2, 1))
        if layer < 0 and not size:
            self.input_name(QRectF(box.left(), box.center().y(), 1, 1), show_count(column.units))

    def _picture_size(self, layer: int) -> tuple[int, ...] | None:
        """Pixels are drawn as a picture: the inputs, and an autoencoder's outputs."""
        data = self.session.project.data
        is_pixels = layer == INPUTS or (data.autoencode and layer == self.architecture.depth - 1)
        column = self.geometry.columns[layer + 1]
        is_drawn_whole = is_pixels and column.is_band and not column.tiles.maps
        return data.example_shape if is_drawn_whole and data.maps else None

    def _outline_of(self, layer: int) -> QRectF:
        box, side = self.geometry.columns[layer + 1].bounds, theme.px(84)
        if not self._picture_size(layer):
            return box
        left = (
            max(box.right() - side, self.geometry.area.left() + 3)
            if layer == INPUTS
            else box.left()
        )
        return QRectF(left, box.center().y() - side / 2, side, side)

    def _enclose(self, column: LayerColumn) -> None:
        """Units that are worked out together stand on one tint."""
        box, pad = (
            column.box(0).united(column.box(column.units - 1)),
            min(theme.px(6), self.geometry.gap / 8),
        )
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.accent, 0.14))
        self.painter.drawRoundedRect(box.adjusted(-pad, -pad, pad, pad), 2 * pad, 2 * pad)

    def _bundle(self, source: int, layer: int) -> None:
        """A skip with too many connections to draw is one thick line."""
        path = self.geometry.detour(UnitAddress(source, 0), layer)
        corner = self._outline_of(layer).topLeft()
        path.quadTo(corner.x(), path.currentPosition().y(), corner.x() + 4, corner.y())
        self.painter.strokePath(path, theme.pen(self.colours.accent, 4, alpha=0.45))

    def _sheet(self, source: int, layer: int) -> None:
        before, after, motion = self._outline_of(source), self._outline_of(layer), self.motion
        corners = [before.topRight(), after.topLeft(), after.bottomLeft(), before.bottomRight()]
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(
            theme.colour(self.colours.ink, _SHEET_OPACITY[self.architecture.form])
        )
        # So pale an edge shows no steps, and smoothing it would take a fifth of the frame.
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        self.painter.drawPolygon(corners)
        self.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        stage = self.snapshot.stage
        if motion and motion.phase in ("predict", "backward"):
            backward = motion.phase == "backward"
            if layer == (stage.layer + backward if stage else motion.layer):
                t = 1 - motion.progress if backward else motion.progress
                ink = self.colours.back if backward else self.colours.accent
                self.painter.setPen(theme.pen(ink, 4, alpha=0.6))
                top, bottom = (corners[a] * (1 - t) + corners[b] * t for a, b in ((0, 1), (3, 2)))
                self.painter.drawLine(top, bottom)

    def _count(self, source: int, layer: int) -> None:
        spec = self.architecture.specs[layer]
        left, right = self._outline_of(source).right(), self._outline_of(layer).left()
        count = spec.units * max(spec.bias_row, 0)
        text = trn("{n} weight", "{n} weights", count) if count else ""
        lines = [text] if self.width(text, 12) < right - left else text.split()
        lines += [] if self.session.project.network.layers[layer].learns else [tr("frozen")]
        centre = QPointF((left + right) / 2, self.geometry.sight.center().y())
        for number, line in enumerate(lines):
            if not self.caption(centre + QPointF(0, number * theme.px(16)), line, 12):
                return


def _picture_brush(pictures: QImage, unit: int, box: QRectF) -> QBrush:
    # Half a pixel of each edge is left out, or smoothing would blend in the next unit's picture.
    across, down = (side / (responses.SIDE - 1) for side in (box.width(), box.height()))
    top = box.top() - (unit * responses.SIDE + 0.5) * down
    brush = QBrush(pictures)
    brush.setTransform(QTransform(across, 0, 0, down, box.left() - 0.5 * across, top))
    return brush
