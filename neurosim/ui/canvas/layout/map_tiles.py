"""Where the maps of a layer stand, each beside its filter."""

import math
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.ui.widgets import theme

# Up to this side a map is drawn to be read cell by cell, and its filter has cells of the same size.
PENCIL_SIDE = 8
_LARGEST_CELL, _LARGEST_MAP, _FILTER_SHARE, _POOLED_SHARE = 40, 130, 0.62, 0.85


class Tiles(NamedTuple):
    maps: tuple[QRectF, ...] = ()
    # None are drawn if a filter has several grids, unless those are a colour picture's.
    filters: tuple[QRectF, ...] = ()

    @property
    def bounds(self) -> QRectF:
        whole = QRectF()
        for box in self.maps + self.filters:
            whole |= box
        return whole


def is_colour(architecture: Architecture, layer: int) -> bool:
    return layer == INPUTS and architecture.output_shape(layer)[0] == 3


def pooled_tiles(architecture: Architecture, layer: int, source: Tiles, x: float) -> Tiles:
    """Each map level with the one that it comes from, and smaller."""
    _, height, width = architecture.output_shape(layer)
    first = source.maps[0]
    cell = _POOLED_SHARE * min(first.width() / width, first.height() / height)
    lefts = sorted({box.left() for box in source.maps})
    step, maps = cell * width + theme.px(4), []
    for box in source.maps:
        across = lefts.index(box.left()) - (len(lefts) - 1) / 2
        maps.append(QRectF(0, 0, cell * width, cell * height))
        maps[-1].moveCenter(QPointF(x + step * across, box.center().y()))
    return Tiles(tuple(maps))


def tiles_of(architecture: Architecture, layer: int, room: QRectF, zoom: float) -> Tiles:
    """In as many columns as make them largest."""
    channels, height, width = architecture.output_shape(layer)
    count, spec = (
        1 if is_colour(architecture, layer) else channels,
        architecture.specs[max(layer, 0)],
    )
    # The filter's height and width, in the map's cells.
    tall = wide = 0.0
    is_drawn = layer != INPUTS and (
        spec.input_shapes[0][0] == 1 or is_colour(architecture, spec.sources[0])
    )
    if is_drawn and isinstance(spec, ConvolutionSpec):
        is_small = max(spec.input_shapes[0][1:]) <= PENCIL_SIDE
        scale = 1 if is_small else _FILTER_SHARE * height / spec.window.size[0]
        tall, wide = (side * scale for side in spec.window.size)
    gap = theme.px(4)
    # A few small filters have their biases written under them.
    has_biases = bool(wide) and 1 < count <= 3 and max(spec.input_shapes[0][1:]) <= PENCIL_SIDE
    row_gap = theme.px(18) if has_biases else gap
    between = gap * (1.5 if max(height, width) > PENCIL_SIDE else 4) * bool(wide)
    largest = zoom * theme.scale * min(_LARGEST_CELL, _LARGEST_MAP / max(height, width))
    largest = (
        zoom * theme.px(_LARGEST_CELL)
        if max(architecture.output_shape(INPUTS)[1:]) <= PENCIL_SIDE
        else largest
    )

    def cell(across: int) -> float:
        down = math.ceil(count / across)
        by_width = ((room.width() + gap) / across - gap - between) / (width + wide)
        return min(
            by_width, ((room.height() + row_gap) / down - row_gap) / max(height, tall), largest
        )

    across = max(range(1, count + 1), key=lambda k: (round(cell(k), 2), -k))
    side, down = max(cell(across), 0.05), math.ceil(count / across)
    step_x, step_y = side * (width + wide) + between + gap, side * max(height, tall) + row_gap
    left = room.center().x() - (across * step_x - gap) / 2
    top = room.center().y() - (down * step_y - row_gap) / 2
    maps, filters = [], []
    for number in range(count):
        x, y = left + step_x * (number // down), top + step_y * (number % down + 0.5) - row_gap / 2
        filters.append(QRectF(x, y - side * tall / 2, side * wide, side * tall))
        maps.append(
            QRectF(x + side * wide + between, y - side * height / 2, side * width, side * height)
        )
    return Tiles(tuple(maps), tuple(filters) if wide else ())
