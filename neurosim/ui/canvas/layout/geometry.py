"""Where each unit, connection and label of the network stands."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetrics, QPainterPath

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.language import tr
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.teaching.step_table import MOST_LISTED
from neurosim.ui.canvas.layout.map_tiles import PENCIL_SIDE, Tiles, pooled_tiles, tiles_of
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.widgets import theme

# A layer whose units would stand closer than this is drawn as a band.
_LEAST_PITCH = 11
# Two layers with more connections than this in sight are joined by one sheet.
MOST_LINKS = 450
# Room above and below the layers for the lanes in which connections skip them.
_LANES = 16
# Layers that stand closer than this have no room for their units' names.
_NAMED = 44
_NO_TILES = Tiles()
# Under maps: their kind, shape and count of weights.
_CAPTIONS = 44
# Between them and the maps: the ring that starts a connection.
_RING = 11


class LayerColumn(NamedTuple):
    """The inputs, or a layer."""

    x: float
    top: float
    pitch: float
    size: float
    units: int
    tiles: Tiles = _NO_TILES

    @property
    def is_band(self) -> bool:
        """Its units are not drawn one by one."""
        return self.pitch < _LEAST_PITCH or bool(self.tiles.maps)

    @property
    def has_labels(self) -> bool:
        """There is room for a line of text above each unit."""
        return self.pitch - self.size >= theme.px(15)

    @property
    def bounds(self) -> QRectF:
        return QRectF(self.x - self.size / 2, self.top, self.size, self.pitch * self.units)

    def box(self, unit: int) -> QRectF:
        y = self.top + self.pitch * (unit + 0.5)
        return QRectF(self.x - self.size / 2, y - self.size / 2, self.size, self.size)


class Link(NamedTuple):
    """`start` is where its last stretch begins, after any layers that it skips."""

    layer: int
    # Its row of weights; −1 if it has no weight.
    source: int
    unit: int
    origin: UnitAddress
    start: QPointF
    end: QPointF
    path: QPainterPath

    def at(self, t: float) -> QPointF:
        span = self.end - self.start
        return self.start + QPointF(
            span.x() * (1.5 * t - 1.5 * t * t + t**3), span.y() * (3 * t * t - 2 * t**3)
        )


class Geometry:
    """Zooming gives the same network more room, and so more detail."""

    def __init__(
        self,
        architecture: Architecture,
        area: QRectF,
        sight: QRectF,
        margins: tuple[float, float],
        zoom: float,
    ) -> None:
        self.sight, self.area, self._specs, sizes = (
            sight,
            area,
            architecture.specs,
            architecture.sizes,
        )
        if not architecture.is_chain:
            area = area.adjusted(0, theme.px(_LANES), 0, -theme.px(_LANES))
        self._area = area
        # One neuron is drawn as the handout does: its bias as an input, then sum, step and output.
        self.is_close_up = len(sizes) == 2 and sizes[1] == 1 and sizes[0] <= MOST_LISTED
        counts = (sizes[0] + 1, 1) if self.is_close_up else sizes
        left, right = (
            area.left() + margins[0] + theme.px(34),
            area.right() - margins[1] - theme.px(34),
        )
        self.output_x = right + theme.px(20)
        if self.is_close_up:
            right -= max(0.42 * (right - left), theme.px(140))
        self.gap = (right - left) / (len(counts) - 1)
        drawn = (n for k, n in enumerate(counts) if not architecture.shows_maps(k - 1))
        tallest = max((n for n in drawn if area.height() / n >= 2 * _LEAST_PITCH), default=1)
        largest = min(_unit_size(area.height() / tallest), max(self.gap * 0.55, 6))
        self.columns = []
        self.foot = area.bottom() - theme.px(_CAPTIONS)
        for index, count in enumerate(counts):
            if architecture.shows_maps(index - 1):
                tiles = self._tiles(architecture, index - 1, x := left + index * self.gap, zoom)
                box = tiles.bounds
                self.columns.append(
                    LayerColumn(x, box.top(), box.height() / count, box.width(), count, tiles)
                )
                continue
            pitch = min(area.height() / count, theme.px(135), max(2.2 * self.gap, theme.px(40)))
            size = (
                min(_unit_size(pitch), largest)
                if pitch >= _LEAST_PITCH
                else min(theme.px(34), largest)
            )
            if self.is_close_up:
                size = theme.px(68) if index else min(pitch - 6, theme.px(50))
            elif area.height() / tallest < theme.px(70):
                pitch = min(pitch, max(area.height() / tallest, size + theme.px(26)))
            if not self.is_close_up and 1 < count <= 3 and pitch >= theme.px(84):
                # Room for a name above each unit, and a δ below.
                size = min(size, pitch - theme.px(40))
            top = area.center().y() - pitch * count / 2
            self.columns.append(LayerColumn(left + index * self.gap, top, pitch, size, count))

    def _tiles(self, architecture: Architecture, layer: int, x: float, zoom: float) -> Tiles:
        area, spec = self._area, architecture.specs[max(layer, 0)]
        is_pooled = layer != INPUTS and isinstance(spec, PoolingSpec) and spec.sources != (INPUTS,)
        if is_pooled and max(architecture.output_shape(INPUTS)[1:]) > PENCIL_SIDE:
            return pooled_tiles(architecture, layer, self.columns[spec.sources[0] + 1].tiles, x)
        half = min(0.46 * self.gap, x - area.left() - 4)
        height = self.foot - area.top() - theme.px(_RING)
        return tiles_of(architecture, layer, QRectF(x - half, area.top(), 2 * half, height), zoom)

    def has_names(self, column: LayerColumn) -> bool:
        return column.has_labels and self.gap > theme.px(_NAMED)

    def in_sight(self, column: LayerColumn) -> range:
        first = int((self.sight.top() - column.top) // column.pitch)
        return range(
            max(first, 0), min(first + int(self.sight.height() // column.pitch) + 2, column.units)
        )

    @cached_property
    def links(self) -> list[list[Link]]:
        """By layer. Two layers with too many to draw between them have none."""
        return [
            [link for source, rows in spec.spans() for link in self._links(layer, source, rows)]
            for layer, spec in enumerate(self._specs)
        ]

    @cached_property
    def sheets(self) -> list[tuple[int, int]]:
        """Those pairs: the layer that is read, and its reader."""
        drawn = {(link.origin.layer, link.layer) for links in self.links for link in links}
        pairs = ((source, k) for k, spec in enumerate(self._specs) for source in spec.sources)
        return [pair for pair in pairs if pair not in drawn]

    def detour(self, origin: UnitAddress, layer: int) -> QPainterPath:
        """From a unit to just past the layers that a connection skips: over them, or under."""
        column, skipped = self.columns[origin.layer + 1], self.columns[origin.layer + 2 : layer + 1]
        start = QPointF(column.x + column.size / 2, column.box(origin.unit).center().y())
        path = QPainterPath(start)
        if not skipped:
            return path
        # Outer units take the outer lanes, so that no two cross.
        is_over = 2 * origin.unit < column.units
        outward = abs(origin.unit + 0.5 - column.units / 2) / column.units
        clearance = theme.px(2 * (_LANES - 4) * outward + min(len(skipped), 4))
        first, above = skipped[0], theme.px(18 if self.gap > theme.px(_NAMED) else 5)
        if (
            not self._specs[layer].rows
            and skipped == [first]
            and first.units == column.units
            and first.pitch - first.size > above + 8
        ):
            # A term of a residual sum keeps to its own row, and hops over one unit.
            lane = first.box(origin.unit).top() - above
        elif is_over:
            edge = min(k.box(0).top() - theme.px(17 if self.has_names(k) else 3) for k in skipped)
            lane = min(max(edge, self._area.top() - 2) - clearance, start.y())
        else:
            edge = max(k.box(k.units - 1).bottom() + theme.px(26) for k in skipped)
            lane = max(min(edge, self._area.bottom()) + clearance, start.y())
        _curve(path, QPointF(skipped[0].x - skipped[0].size / 2, lane))
        path.lineTo(skipped[-1].x + skipped[-1].size / 2, lane)
        return path

    @cached_property
    def labels(self) -> dict[tuple[int, int, int], QPointF]:
        """Where each weight is written; nowhere, unless there is room for every one."""
        places: dict[tuple[int, int, int], QPointF] = {}
        for links in ([k for k in each if k.source >= 0] for each in self.links):
            if self.sheets or len(links) > 36 or len(found := self._placed(links)) < len(links):
                return {}
            places |= found
        return places

    def tries(self, link: Link) -> tuple[float, ...]:
        """Where connections cross, a label belongs to neither: keep to where they fan out."""
        before, after = (self.columns[k + 1].units for k in (link.origin.layer, link.layer))
        if self.is_close_up:
            return (0.36,)
        if min(before, after) == 1 or link.start.y() == link.end.y():
            return 0.4 if after == 1 else 0.5, 0.5, 0.4, 0.3, 0.6
        return 0.7, 0.62, 0.78, 0.3, 0.38, 0.22, 0.5

    def _placed(self, links: list[Link]) -> dict[tuple[int, int, int], QPointF]:
        """With room for old and new values; a few connections make do with room for one."""
        places: dict[tuple[int, int, int], QPointF] = {}
        for size in ((70, 30), (56, 19))[: 1 + (len(links) <= 6)]:
            (width, height), places = map(theme.px, size), {}
            for link in sorted(links, key=lambda link: abs(link.end.y() - link.start.y())):
                for spot in map(link.at, self.tries(link)):
                    clear = link.start.x() + width / 2 <= spot.x() <= link.end.x() - width / 2
                    apart = (
                        abs(spot.x() - p.x()) >= width or abs(spot.y() - p.y()) >= height
                        for p in places.values()
                    )
                    if self.is_close_up or (clear and all(apart)):
                        places[link[:3]] = spot
                        break
            if len(places) == len(links):
                break
        return places

    def link_at(self, point: QPointF) -> Link | None:
        weighted = (k for each in self.links for k in each if k.source >= 0)
        links = [k for k in weighted if k.start.x() < point.x() < k.end.x()]
        if not links:
            return None
        t = np.linspace(0, 1, 80)[:, None]
        x0, y0, x1, y1 = np.array(
            [(k.start.x(), k.start.y(), k.end.x(), k.end.y()) for k in links]
        ).T
        across = x0 + (x1 - x0) * (1.5 * t - 1.5 * t * t + t**3) - point.x()
        distances = np.hypot(across, y0 + (y1 - y0) * (3 * t * t - 2 * t**3) - point.y()).min(
            axis=0
        )
        return links[int(distances.argmin())] if distances.min() < 6 else None

    def _links(self, layer: int, source: int, rows: range) -> Iterator[Link]:
        """Yield the lines from one source into a layer, unless there are too many to draw."""
        spec = self._specs[layer]
        before = self.columns[source + 1]
        after = self.columns[layer + 1]
        if before.is_band or after.is_band:
            return

        def count(origins: range, units: range) -> int:
            return len(origins) * len(spec.connections_from(0, rows, units))

        origins = range(before.units)
        units = range(after.units)
        if count(origins, units) > MOST_LINKS:
            origins = self.in_sight(before)
            units = self.in_sight(after)
            if count(origins, units) > MOST_LINKS:
                return
        # In a close-up the last origin is the bias's input, whose row comes just past the others.
        for origin in (UnitAddress(source, unit) for unit in origins):
            way = self.detour(origin, layer)
            for row, unit in spec.connections_from(origin.unit, rows, units):
                end = QPointF(after.x - after.size / 2, after.box(unit).center().y())
                path = QPainterPath(way)
                _curve(path, end)
                yield Link(layer, row, unit, origin, way.currentPosition(), end, path)


def margins_of(formatter: NotationFormatter, width: int) -> tuple[float, float]:
    """The room beside the first column and the last, for what is written there."""
    compiled, data = formatter.compiled, formatter.compiled.project.data
    measure = QFontMetrics(
        theme.font(theme.LEAST_NUMBER if theme.presenting else 11)
    ).horizontalAdvance
    least = measure(tr("scaled →")) if data.scale else theme.px(30)
    own = theme.px(45) if data.scale and compiled.architecture.sizes[0] > 4 else 0
    names = max(max(map(measure, compiled.encoder.names[:40])) + own, least)
    left = (
        theme.px(20 if compiled.architecture.has_positions else 40)
        if not kind_ui(data).has_input_names
        else min(names, theme.px(160), width // 4)
    )
    if (
        compiled.architecture.shows_maps(INPUTS)
        and max(sides := compiled.architecture.output_shape(INPUTS)[1:]) <= PENCIL_SIDE
    ):
        left = max(left, min(theme.px(21 * sides[1] - 30), width // 8))
    right = theme.px(30 if compiled.is_neuron else 64 if theme.presenting else 96)
    if (head := compiled.architecture.heads[0]).levels and head.units > 1:
        classes = max(map(measure, compiled.targets[0].classes[:40]))
        right = min(classes + theme.px(76), theme.px(130), max(width // 5, theme.px(64)))
    return left, right


def _curve(path: QPainterPath, end: QPointF) -> None:
    start = path.currentPosition()
    middle = (start.x() + end.x()) / 2
    path.cubicTo(middle, start.y(), middle, end.y(), end.x(), end.y())


def _unit_size(pitch: float) -> float:
    if pitch >= theme.px(52):
        return min(pitch - theme.px(16), max(theme.px(56), pitch - theme.px(62)), theme.px(68))
    return min(pitch - 4, theme.px(40))
