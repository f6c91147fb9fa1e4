"""The usual picture of a network, with a column for each layer.

A unit shows its number, or a small picture of its response across the plane of two inputs, or both.
A layer with too many units to draw is a "band", which has one shaded stripe for each. Two layers
with too many connections to draw are joined by a "sheet", which is a pale four-sided shape.
"""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QImage, QPainter, QTransform

from neurosim.engine.arithmetic import floats
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.spec import Form
from neurosim.language import show_count, tr, trn
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.base import LEAST_NUMBERED_UNIT, NORMAL
from neurosim.ui.canvas.drawing.labels import LabelledDrawing
from neurosim.ui.canvas.drawing.maps import MapsDrawing
from neurosim.ui.canvas.layout.geometry import LayerColumn
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.state import responses
from neurosim.ui.widgets import shading, theme

# The least sides of a unit that holds its number on a projector, and of one that holds its
# picture over its number.
_LEAST_PROJECTED_SIDE = 36
_LEAST_SIDE_FOR_BOTH = 44
_NUMBER_HEIGHT = 18
_RESPONSE_STRENGTH = 0.62
# The side of a band that is drawn as the picture that its pixels make.
_PICTURE_SIDE = 84
_SHEET_OPACITY: dict[Form, float] = {"vector": 0.07, "maps": 0.045}


class NetworkDrawing(LabelledDrawing, MapsDrawing):
    """Paints the connections, then the layers, and then the labels."""

    def draw(self) -> None:
        geometry = self.geometry
        self._draw_connections()
        self._draw_layers()
        self.draw_labels()
        for layer, column in enumerate(geometry.columns, INPUTS):
            if column.tiles.maps:
                self.draw_map_captions(layer)
        self.draw_receptive_fields()
        for source, layer in geometry.sheets:
            if source == layer - 1 and not geometry.column(layer).tiles.maps:
                self._draw_weight_count(source, layer)

    def _draw_connections(self) -> None:
        for layer, spec in enumerate(self.architecture.specs):
            if spec.inner:
                self._draw_backdrop(self.geometry.column(layer))
        for source, layer in self.geometry.sheets:
            if source == layer - 1:
                self._draw_sheet(source, layer)
            else:
                self._draw_skip_bundle(source, layer)
        for links in self.geometry.links:
            self.draw_links(links)

    def _draw_layers(self) -> None:
        pictures = responses.pictures(self.snapshot, self.session.plane, _RESPONSE_STRENGTH)
        for layer, column in enumerate(self.geometry.columns, INPUTS):
            if column.tiles.maps:
                self.draw_maps(layer)
            elif column.is_band:
                self._draw_band(layer, column)
            else:
                layer_pictures = pictures[layer + 1] if pictures else None
                for unit in self.geometry.visible_units(column):
                    self._draw_unit(layer, unit, column.box(unit), layer_pictures)

    def _draw_unit(self, layer: int, unit: int, box: QRectF, pictures: QImage | None) -> None:
        """Draw a circle, or a rounded square if there are `pictures` of the units' responses."""
        painter = self.painter
        q = self.unit_quantity(layer, unit)
        side = box.width() / theme.scale
        has_number = self._shows_number(q, side, can_show_picture=pictures is not None)
        radius = box.width() / (2 if pictures is None else 7)
        number_box = QRectF(box)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(self.colours.shade if layer == INPUTS else self.colours.card))
        if pictures is not None and not has_number:
            painter.setBrush(_picture_brush(pictures, unit, box))
        elif pictures is not None and side >= _LEAST_SIDE_FOR_BOTH:
            # The whole picture stands over the number.
            painter.drawRoundedRect(box, radius, radius)
            number_box.setTop(box.bottom() - theme.px(_NUMBER_HEIGHT))
            picture_box = QRectF(box.topLeft(), number_box.topRight())
            painter.setBrush(_picture_brush(pictures, unit, picture_box))
            painter.drawRoundedRect(picture_box, radius, radius)
            painter.setBrush(Qt.BrushStyle.NoBrush)
        elif not has_number and self.session.is_revealed(q):
            # With no room for its number, a unit is as dark as its value is large, up to 1.
            painter.drawEllipse(box)
            value = float(np.nan_to_num(float(self.trace_view.value(q))))
            colour = self.colours.negative if value < 0 else self.colours.ink
            painter.setBrush(theme.colour(colour, round(0.8 * min(abs(value), 1), 1)))
        self.set_outline_pen(q, layer, unit, self.is_winner(layer, unit))
        painter.drawRoundedRect(box, radius, radius)
        self.occupy(box)
        text = self.draw_value(number_box, q) if has_number else ""
        self.hit_regions.append(HitRegion(box, q, text))
        self.cross_out_if_silent(box, q)

    def _shows_number(self, q: Quantity, side: float, can_show_picture: bool) -> bool:
        if side < (_LEAST_PROJECTED_SIDE if theme.presenting else LEAST_NUMBERED_UNIT):
            return False
        if not can_show_picture:
            return True
        if self.is_playing_fast:
            return False
        # With room for only one of the two, the number is shown when someone may be checking it.
        is_followed = self.snapshot.stage is not None or self.snapshot.compiled.is_pencil_sized
        return side >= _LEAST_SIDE_FOR_BOTH or is_followed or self.is_lit(q)

    def _draw_band(self, layer: int, column: LayerColumn) -> None:
        box = self._layer_box(layer)
        image = self._band_image(layer, column)
        self.draw_image(box, image)
        self.painter.setPen(theme.pen(self.colours.ink, 1.3))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(box)
        self.occupy(box)
        band = HitRegion(box, self.unit_quantity(layer, 0), cells=(image.height(), image.width()))
        self.hit_regions.append(band)
        for q in filter(band.holds, self.lit):
            self.painter.setPen(theme.pen(self.colours.accent, 2))
            self.painter.drawRect(band.cell_of(q).box.adjusted(-2, -1, 2, 1))
        if layer == INPUTS and not self._picture_shape(layer):
            self.draw_left_of(QRectF(box.left(), box.center().y(), 1, 1), show_count(column.units))

    def _band_image(self, layer: int, column: LayerColumn) -> QImage:
        """Return an image with a pixel for each unit, which is blank until all are revealed."""
        layers = self.trace_view.trace.layers
        batch = layers[0].input[:-1] if layer == INPUTS else layers[layer].passed
        values = floats(batch[:, self.snapshot.column])
        is_revealed = self.session.is_revealed(self.unit_quantity(layer, column.units - 1))
        shape = self._picture_shape(layer)
        if shape and (layer != INPUTS or batch.min() >= 0):
            return shading.picture(self.snapshot.compiled, np.where(is_revealed, values, 0))
        if not is_revealed:
            shades = np.zeros(len(values))
        elif layer == INPUTS:
            shades = responses.centred(values.astype(float), "identity")
        else:
            shades = responses.centred_layer(values.astype(float), self.architecture, layer)
        return self.shaded_image(shades.reshape(-1, shape[-1] if shape else 1), self.colours.ink)

    def _picture_shape(self, layer: int) -> tuple[int, ...] | None:
        """Return a picture's shape if this band is its pixels, as inputs or as an autoencoder's."""
        data = self.session.project.data
        is_pixels = layer == INPUTS or (data.autoencode and layer == self.architecture.depth - 1)
        column = self.geometry.column(layer)
        is_drawn_whole = is_pixels and column.is_band and not column.tiles.maps
        return data.example_shape if is_drawn_whole and data.maps else None

    def _layer_box(self, layer: int) -> QRectF:
        """Return the rectangle around a layer, which is a square if it is drawn as a picture."""
        box = self.geometry.column(layer).bounds
        if not self._picture_shape(layer):
            return box
        side = theme.px(_PICTURE_SIDE)
        left = box.left()
        if layer == INPUTS:
            left = max(box.right() - side, self.geometry.area.left() + 3)
        return QRectF(left, box.center().y() - side / 2, side, side)

    def _draw_backdrop(self, column: LayerColumn) -> None:
        """Tint the area behind units that are worked out together, such as a normalisation's."""
        box = column.box(0).united(column.box(column.units - 1))
        pad = min(theme.px(6), self.geometry.gap / 8)
        self.painter.setPen(Qt.PenStyle.NoPen)
        self.painter.setBrush(theme.colour(self.colours.accent, 0.14))
        self.painter.drawRoundedRect(box.adjusted(-pad, -pad, pad, pad), 2 * pad, 2 * pad)

    def _draw_skip_bundle(self, source: int, layer: int) -> None:
        """Draw one thick line for a skip connection that has too many links to draw."""
        path = self.geometry.detour(UnitAddress(source, 0), layer)
        corner = self._layer_box(layer).topLeft()
        path.quadTo(corner.x(), path.currentPosition().y(), corner.x() + 4, corner.y())
        self.painter.strokePath(path, theme.pen(self.colours.accent, 4, alpha=0.45))

    def _draw_sheet(self, source: int, layer: int) -> None:
        """Draw a sheet, and the line that sweeps across it while a step is animated."""
        painter = self.painter
        before = self._layer_box(source)
        after = self._layer_box(layer)
        corners = [before.topRight(), after.topLeft(), after.bottomLeft(), before.bottomRight()]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(self.colours.ink, _SHEET_OPACITY[self.architecture.form]))
        # So pale an edge shows no steps, and smoothing it would take a fifth of the frame.
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.drawPolygon(corners)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.motion and layer == self._layer_being_crossed():
            t = self.motion.fraction_from_left
            top = before.topRight() * (1 - t) + after.topLeft() * t
            bottom = before.bottomRight() * (1 - t) + after.bottomLeft() * t
            painter.setPen(theme.pen(self.flow_colour(self.motion.is_backward), 4, alpha=0.6))
            painter.drawLine(top, bottom)

    def _layer_being_crossed(self) -> int | None:
        """Return the layer whose weights the animated values or deltas are passing through."""
        if not self.motion or self.motion.phase not in ("predict", "backward"):
            return None
        stage = self.snapshot.stage
        if not stage:
            return self.motion.layer
        # A layer's deltas come back through the weights of the next one.
        return stage.layer + 1 if self.motion.is_backward else stage.layer

    def _draw_weight_count(self, source: int, layer: int) -> None:
        """Write on a sheet how many weights it stands for, and whether they are frozen."""
        spec = self.architecture.specs[layer]
        left = self._layer_box(source).right()
        right = self._layer_box(layer).left()
        count = spec.units * max(spec.bias_row, 0)
        text = trn("{n} weight", "{n} weights", count) if count else ""
        lines = [text] if self.text_width(text, NORMAL) < right - left else text.split()
        if not self.session.project.network.layers[layer].learns:
            lines.append(tr("frozen"))
        centre = QPointF((left + right) / 2, self.geometry.viewport.center().y())
        for index, line in enumerate(lines):
            if not self.draw_caption(centre + QPointF(0, index * theme.px(16)), line, NORMAL):
                return


def _picture_brush(pictures: QImage, unit: int, box: QRectF) -> QBrush:
    """Return a brush that fills `box` with one unit's part of its layer's stacked pictures."""
    # Half a pixel of each edge is left out, or smoothing would blend in the next unit's picture.
    scale_x = box.width() / (responses.SIDE - 1)
    scale_y = box.height() / (responses.SIDE - 1)
    left = box.left() - 0.5 * scale_x
    top = box.top() - (unit * responses.SIDE + 0.5) * scale_y
    brush = QBrush(pictures)
    brush.setTransform(QTransform(scale_x, 0, 0, scale_y, left, top))
    return brush
