"""Where the feature maps of a layer stand, each to the right of the filter that makes it."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.spec import FilterShape
from neurosim.ui.widgets import theme

# Up to this side a map is drawn to be read cell by cell, and its filter has cells of the same size.
_SMALL_SIDE = 8
# These are in pixels.
_LARGEST_CELL = 40
_SMALLEST_CELL = 0.05
_LARGEST_MAP = 130
_GAP = 4
_BIAS_HEIGHT = 18
# A filter's height as a share of a large map's, and a pooled map's as a share of its source's.
_FILTER_SHARE = 0.62
_POOLED_SHARE = 0.85
# Up to this many small filters have their biases written under them.
_MOST_BIASES = 3


class Tiles(NamedTuple):
    """The rectangles of one layer's maps and filters, in the order of its channels."""

    maps: tuple[QRectF, ...] = ()
    # None are drawn if a filter has several grids, unless those are a colour picture's.
    filters: tuple[QRectF, ...] = ()

    @property
    def bounds(self) -> QRectF:
        whole = QRectF()
        for box in self.maps + self.filters:
            whole |= box
        return whole


def is_small_map(shape: tuple[int, ...]) -> bool:
    """Return whether maps of shape (channels, rows, columns) are to be read cell by cell."""
    return max(shape[1:]) <= _SMALL_SIDE


def is_colour(architecture: Architecture, layer: int) -> bool:
    """Return whether this is an input whose three channels are drawn as one colour picture."""
    return layer == INPUTS and architecture.output_shape(layer)[0] == 3


def pooled_tiles(architecture: Architecture, layer: int, source: Tiles, x: float) -> Tiles:
    """Place a pooling's maps around `x`, each level with its source map and a little smaller."""
    _, rows, columns = architecture.output_shape(layer)
    first = source.maps[0]
    cell_side = _POOLED_SHARE * min(first.width() / columns, first.height() / rows)
    lefts = sorted({box.left() for box in source.maps})
    step_x = cell_side * columns + theme.px(_GAP)
    maps = []
    for source_box in source.maps:
        steps_from_middle = lefts.index(source_box.left()) - (len(lefts) - 1) / 2
        box = QRectF(0, 0, cell_side * columns, cell_side * rows)
        box.moveCenter(QPointF(x + step_x * steps_from_middle, source_box.center().y()))
        maps.append(box)
    return Tiles(tuple(maps))


def fitted_tiles(architecture: Architecture, layer: int, room: QRectF, zoom: float) -> Tiles:
    """Place a layer's maps and filters in `room`, in as many columns as make them largest."""
    shape = architecture.output_shape(layer)
    channels, map_height, map_width = shape
    count = 1 if is_colour(architecture, layer) else channels
    # The sizes of maps and filters are counted in the map's cells, and the gaps in pixels.
    filter_height = filter_width = filter_gap = 0.0
    column_gap = row_gap = theme.px(_GAP)
    if drawn_filter := _drawn_filter_shape(architecture, layer):
        reads_small_maps = is_small_map(architecture.specs[layer].input_shapes[0])
        scale = 1 if reads_small_maps else _FILTER_SHARE * map_height / drawn_filter.height
        filter_height = scale * drawn_filter.height
        filter_width = scale * drawn_filter.width
        filter_gap = column_gap * (4 if is_small_map(shape) else 1.5)
        if reads_small_maps and 1 < count <= _MOST_BIASES:
            row_gap = theme.px(_BIAS_HEIGHT)
    pair_width = map_width + filter_width
    pair_height = max(map_height, filter_height)
    largest_cell = _largest_cell(architecture, layer, zoom)

    def cell_side(columns: int) -> float:
        rows = math.ceil(count / columns)
        by_width = ((room.width() + column_gap) / columns - column_gap - filter_gap) / pair_width
        by_height = ((room.height() + row_gap) / rows - row_gap) / pair_height
        return min(by_width, by_height, largest_cell)

    # Of equally good arrangements, `max` takes the first, which has the fewest columns.
    columns = max(range(1, count + 1), key=lambda columns: round(cell_side(columns), 2))
    rows = math.ceil(count / columns)
    side = max(cell_side(columns), _SMALLEST_CELL)
    step_x = side * pair_width + filter_gap + column_gap
    step_y = side * pair_height + row_gap
    left = room.center().x() - (columns * step_x - column_gap) / 2
    top = room.center().y() - (rows * step_y - row_gap) / 2
    maps = []
    filters = []
    for channel in range(count):
        column, row = divmod(channel, rows)
        x = left + step_x * column
        middle = top + step_y * (row + 0.5) - row_gap / 2
        filter_top = middle - side * filter_height / 2
        filters.append(QRectF(x, filter_top, side * filter_width, side * filter_height))
        map_left = x + side * filter_width + filter_gap
        map_top = middle - side * map_height / 2
        maps.append(QRectF(map_left, map_top, side * map_width, side * map_height))
    return Tiles(tuple(maps), tuple(filters) if drawn_filter else ())


def _drawn_filter_shape(architecture: Architecture, layer: int) -> FilterShape | None:
    """Return the shape of a layer's filters, if it has some and each can be drawn as a picture."""
    if layer == INPUTS:
        return None
    spec = architecture.specs[layer]
    shape = spec.filter_shape
    if shape and (shape.channels == 1 or is_colour(architecture, spec.sources[0])):
        return shape
    return None


def _largest_cell(architecture: Architecture, layer: int, zoom: float) -> float:
    if is_small_map(architecture.output_shape(INPUTS)):
        return zoom * theme.px(_LARGEST_CELL)
    longer_side = max(architecture.output_shape(layer)[1:])
    return zoom * theme.scale * min(_LARGEST_CELL, _LARGEST_MAP / longer_side)
