"""Where each unit, connection and weight label stands, when every layer is drawn as a column.

Nothing is painted here. Lengths are in pixels, and `theme.px` enlarges them for a projector.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainterPath

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.teaching.step_table import MOST_LISTED
from neurosim.ui.canvas.layout.links import Link, WeightKey, add_curve, nearest_link, place_labels
from neurosim.ui.canvas.layout.map_tiles import Tiles, fitted_tiles, is_small_map, pooled_tiles
from neurosim.ui.canvas.layout.margins import Margins
from neurosim.ui.widgets import theme

# A layer whose units would stand closer than this is drawn as a band.
_LEAST_PITCH = 11
_LARGEST_PITCH = 135
_LARGEST_UNIT = 68
# From a margin to the middle of the nearest column.
HALF_UNIT = 34
_BAND_WIDTH = 34
# Two layers with more connections than this on screen are joined by one sheet.
_MOST_LINKS = 450
# A layer with more weights than this does not have them all written out.
_MOST_LABELS = 36
# Room above and below the layers for the horizontal lanes in which connections skip them.
_LANES_HEIGHT = 16
# Layers that stand closer than this have no room for their units' names.
_LEAST_NAMED_GAP = 44
_TEXT_LINE_HEIGHT = 15
# Room under maps for their kind, shape and count of weights.
_CAPTIONS_HEIGHT = 44
# Room between the maps and those captions for the ring that starts a connection.
_RING_HEIGHT = 11
_NO_TILES = Tiles()


class LayerColumn(NamedTuple):
    """The place of the inputs or of one layer, as a column of evenly spaced units."""

    # The horizontal middle.
    x: float
    top: float
    # The distance from one unit's centre to the next one's.
    pitch: float
    # A unit's diameter, which is also the column's width.
    size: float
    units: int
    # It is empty unless the layer is drawn as maps.
    tiles: Tiles = _NO_TILES

    @property
    def is_band(self) -> bool:
        """Whether its units are drawn as the pixels of an image, and not one by one."""
        return self.pitch < _LEAST_PITCH or bool(self.tiles.maps)

    @property
    def space_between_units(self) -> float:
        return self.pitch - self.size

    @property
    def bounds(self) -> QRectF:
        return QRectF(self.x - self.size / 2, self.top, self.size, self.pitch * self.units)

    def box(self, unit: int) -> QRectF:
        """Return the square in which a unit is drawn."""
        y = self.top + self.pitch * (unit + 0.5)
        return QRectF(self.x - self.size / 2, y - self.size / 2, self.size, self.size)


class Geometry:
    """Lays a network out in `area`, of which the part inside `viewport` is on screen.

    Zooming in gives the same network a larger area, so that more of its details have room.
    """

    def __init__(
        self,
        architecture: Architecture,
        area: QRectF,
        viewport: QRectF,
        margins: Margins,
        zoom: float,
    ) -> None:
        self.area = area
        self.viewport = viewport
        self._specs = architecture.specs
        lanes = 0 if architecture.is_chain else theme.px(_LANES_HEIGHT)
        self._layers_area = area.adjusted(0, lanes, 0, -lanes)
        # Captions stand below this line.
        self.captions_top = self._layers_area.bottom() - theme.px(_CAPTIONS_HEIGHT)

        sizes = architecture.sizes
        # A lone neuron is drawn in parts: its bias as one more input, then sum, step and output.
        self.is_close_up = len(sizes) == 2 and sizes[1] == 1 and sizes[0] <= MOST_LISTED
        unit_counts = (sizes[0] + 1, 1) if self.is_close_up else sizes

        left = area.left() + margins.left + theme.px(HALF_UNIT)
        right = area.right() - margins.right - theme.px(HALF_UNIT)
        # The middle of a close-up's output, which stands apart from its sum.
        self.output_x = right + theme.px(20)
        if self.is_close_up:
            right -= max(0.42 * (right - left), theme.px(140))
        # The distance from one column's middle to the next one's.
        self.gap = (right - left) / (len(unit_counts) - 1)

        tightest_pitch = self._tightest_pitch(architecture, unit_counts)
        # The inputs come first, and then each layer.
        self.columns: list[LayerColumn] = []
        for layer, count in enumerate(unit_counts, INPUTS):
            x = left + (layer + 1) * self.gap
            if architecture.shows_maps(layer):
                self.columns.append(self._maps_column(architecture, layer, count, x, zoom))
            else:
                self.columns.append(self._units_column(layer, count, x, tightest_pitch))

    def column(self, layer: int) -> LayerColumn:
        """Return the column of a layer, or of `INPUTS`."""
        return self.columns[layer + 1]

    def has_room_for_names(self, column: LayerColumn) -> bool:
        """Return whether a line of text fits above each unit of a column."""
        has_height = column.space_between_units >= theme.px(_TEXT_LINE_HEIGHT)
        return has_height and self.gap > theme.px(_LEAST_NAMED_GAP)

    def visible_units(self, column: LayerColumn) -> range:
        """Return the units of a column that are at least partly on screen."""
        first = int((self.viewport.top() - column.top) // column.pitch)
        count = int(self.viewport.height() // column.pitch) + 2
        return range(max(first, 0), min(first + count, column.units))

    @cached_property
    def links(self) -> list[list[Link]]:
        """The links into each layer. Two layers with too many to draw between them have none."""
        by_layer = []
        for layer, spec in enumerate(self._specs):
            links: list[Link] = []
            for source, rows in spec.spans():
                links.extend(self._links_between(source, layer, rows))
            by_layer.append(links)
        return by_layer

    @property
    def weighted_links(self) -> list[Link]:
        """The links of all the layers that carry a weight."""
        return [link for links in self.links for link in links if link.has_weight]

    @cached_property
    def sheets(self) -> list[tuple[int, int]]:
        """Each (source, layer) whose connections are drawn as one pale sheet, and not as links."""
        linked = {(link.origin.layer, link.layer) for links in self.links for link in links}
        return [
            (source, layer)
            for layer, spec in enumerate(self._specs)
            for source in spec.sources
            if (source, layer) not in linked
        ]

    @cached_property
    def weight_labels(self) -> dict[WeightKey, QPointF]:
        """The centre of each weight's label. It is empty unless there is room for every one."""
        if self.sheets:
            return {}
        places: dict[WeightKey, QPointF] = {}
        for links in self.links:
            layer_places = self._place_labels([link for link in links if link.has_weight])
            if layer_places is None:
                return {}
            places |= layer_places
        return places

    def label_fractions(self, link: Link) -> tuple[float, ...]:
        """Return how far along a link its label may stand, from 0 to 1, best first.

        Where links cross, a label would belong to neither, so labels keep to where they fan out.
        """
        if self.is_close_up:
            return (0.36,)
        origin_count = self.column(link.origin.layer).units
        unit_count = self.column(link.layer).units
        if unit_count == 1:
            return 0.4, 0.5, 0.3, 0.6
        if origin_count == 1 or link.start.y() == link.end.y():
            return 0.5, 0.4, 0.3, 0.6
        return 0.7, 0.62, 0.78, 0.3, 0.38, 0.22, 0.5

    def link_at(self, point: QPointF) -> Link | None:
        """Return the link whose weight a click at this point selects, if any."""
        return nearest_link(self.weighted_links, point)

    def detour(self, origin: UnitAddress, layer: int) -> QPainterPath:
        """Return the path from a unit to just past the layers that lie between it and `layer`.

        If there are none, the path is only its starting point.
        """
        column = self.column(origin.layer)
        start = QPointF(column.x + column.size / 2, column.box(origin.unit).center().y())
        path = QPainterPath(start)
        skipped = self.columns[origin.layer + 2 : layer + 1]
        if skipped:
            lane_y = self._lane_y(origin, layer, skipped, start.y())
            add_curve(path, QPointF(skipped[0].x - skipped[0].size / 2, lane_y))
            path.lineTo(skipped[-1].x + skipped[-1].size / 2, lane_y)
        return path

    def _tightest_pitch(self, architecture: Architecture, unit_counts: tuple[int, ...]) -> float:
        """Return the height per unit in the fullest column whose units are comfortably apart."""
        height = self._layers_area.height()
        most_units = 1
        for layer, count in enumerate(unit_counts, INPUTS):
            if not architecture.shows_maps(layer) and height / count >= 2 * _LEAST_PITCH:
                most_units = max(most_units, count)
        return height / most_units

    def _units_column(self, layer: int, count: int, x: float, tightest_pitch: float) -> LayerColumn:
        """Return a vertically centred column, with units no larger than the fullest column's."""
        area = self._layers_area
        pitch_for_gap = max(2.2 * self.gap, theme.px(40))
        pitch = min(area.height() / count, theme.px(_LARGEST_PITCH), pitch_for_gap)
        if self.is_close_up:
            size = min(pitch - 6, theme.px(50)) if layer == INPUTS else theme.px(_LARGEST_UNIT)
        else:
            size = _unit_size(pitch) if pitch >= _LEAST_PITCH else theme.px(_BAND_WIDTH)
            size = min(size, _unit_size(tightest_pitch), max(self.gap * 0.55, 6))
            if tightest_pitch < theme.px(70):
                # Beside a crowded column, a short one is not spread over the whole height.
                pitch = min(pitch, max(tightest_pitch, size + theme.px(26)))
            if 1 < count <= 3 and pitch >= theme.px(84):
                # This leaves room for a name above each unit, and a δ below.
                size = min(size, pitch - theme.px(40))
        top = area.center().y() - pitch * count / 2
        return LayerColumn(x=x, top=top, pitch=pitch, size=size, units=count)

    def _maps_column(
        self, architecture: Architecture, layer: int, count: int, x: float, zoom: float
    ) -> LayerColumn:
        tiles = self._tiles(architecture, layer, x, zoom)
        box = tiles.bounds
        pitch = box.height() / count
        return LayerColumn(x, box.top(), pitch=pitch, size=box.width(), units=count, tiles=tiles)

    def _tiles(self, architecture: Architecture, layer: int, x: float, zoom: float) -> Tiles:
        if layer != INPUTS and not is_small_map(architecture.output_shape(INPUTS)):
            spec = architecture.specs[layer]
            if isinstance(spec, PoolingSpec) and spec.sources != (INPUTS,):
                return pooled_tiles(architecture, layer, self.column(spec.sources[0]).tiles, x)
        area = self._layers_area
        half_width = min(0.46 * self.gap, x - area.left() - 4)
        height = self.captions_top - area.top() - theme.px(_RING_HEIGHT)
        room = QRectF(x - half_width, area.top(), 2 * half_width, height)
        return fitted_tiles(architecture, layer, room, zoom)

    def _lane_y(
        self, origin: UnitAddress, layer: int, skipped: list[LayerColumn], start_y: float
    ) -> float:
        """Return the height at which a connection passes over or under the skipped columns."""
        column = self.column(origin.layer)
        first = skipped[0]
        hop = theme.px(18 if self.gap > theme.px(_LEAST_NAMED_GAP) else 5)
        can_hop = first.units == column.units and first.space_between_units > hop + 8
        if not self._specs[layer].rows and len(skipped) == 1 and can_hop:
            # A term of a residual sum keeps to its own row, and hops over one unit.
            return first.box(origin.unit).top() - hop

        # Outer units take the outer lanes, so that no two cross.
        off_centre = abs(origin.unit + 0.5 - column.units / 2) / column.units
        clearance = theme.px(2 * (_LANES_HEIGHT - 4) * off_centre + min(len(skipped), 4))
        if 2 * origin.unit < column.units:
            top = min(
                other.box(0).top() - theme.px(17 if self.has_room_for_names(other) else 3)
                for other in skipped
            )
            return min(max(top, self._layers_area.top() - 2) - clearance, start_y)
        bottom = max(other.box(other.units - 1).bottom() + theme.px(26) for other in skipped)
        return max(min(bottom, self._layers_area.bottom()) + clearance, start_y)

    def _place_labels(self, links: list[Link]) -> dict[WeightKey, QPointF] | None:
        if len(links) > _MOST_LABELS:
            return None
        if self.is_close_up:
            return {link.weight_key: link.point_at(self.label_fractions(link)[0]) for link in links}
        return place_labels(links, self.label_fractions)

    def _links_between(self, source: int, layer: int, rows: range) -> Iterator[Link]:
        """Yield the links from one source into a layer, unless there are too many to draw."""
        spec = self._specs[layer]
        before = self.column(source)
        after = self.column(layer)
        if before.is_band or after.is_band:
            return

        def count(origins: range, units: range) -> int:
            return len(origins) * len(spec.connections_from(0, rows, units))

        origins = range(before.units)
        units = range(after.units)
        if count(origins, units) > _MOST_LINKS:
            origins = self.visible_units(before)
            units = self.visible_units(after)
            if count(origins, units) > _MOST_LINKS:
                return
        # In a close-up the last origin is the bias's input, whose row comes just past the others.
        for origin in (UnitAddress(source, unit) for unit in origins):
            detour = self.detour(origin, layer)
            for row, unit in spec.connections_from(origin.unit, rows, units):
                end = QPointF(after.x - after.size / 2, after.box(unit).center().y())
                path = QPainterPath(detour)
                add_curve(path, end)
                yield Link(layer, row, unit, origin, detour.currentPosition(), end, path)


def _unit_size(pitch: float) -> float:
    """Return the diameter of units that stand `pitch` apart. Large ones leave room for labels."""
    if pitch < theme.px(52):
        return min(pitch - 4, theme.px(40))
    with_one_label = pitch - theme.px(16)
    with_all_labels = pitch - theme.px(62)
    return min(with_one_label, max(theme.px(56), with_all_labels), theme.px(_LARGEST_UNIT))
