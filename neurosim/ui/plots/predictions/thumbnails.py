"""A grid of small pictures of what several networks have learned, for the Race and Compare panes.

Each shows the examples with a network's decision regions, fitted surface or fitted curve, for its
first target. They are painted directly with `QPainter`, and have no axes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from neurosim.data.split import VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.network import Network
from neurosim.lab.input_plane import Plane, has_plane, padded, varied_columns
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.plots.parts.classes import class_shades, classes_of_rows
from neurosim.ui.plots.parts.legend import LegendEntry, draw_symbol, symbol_of
from neurosim.ui.plots.parts.plot_view import as_xy
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme

MOST_THUMBNAILS = 16
_MOST_EXAMPLES = 200
# How many multiplications to spend on all of the pictures together.
_FLOPS_BUDGET = 5e7
_TITLE_HEIGHT = 18


class NetworkThumbnail(NamedTuple):
    """A network to draw a picture of."""

    # The picture's title, with the colour and the symbol of the same network's curve.
    entry: LegendEntry
    compiled: CompiledProject
    weights: Array


def has_thumbnail(compiled: CompiledProject) -> bool:
    """Return whether a project has inputs that can be the axes of a picture."""
    return has_plane(compiled.project.data) and bool(varied_columns(compiled.examples))


class ThumbnailGrid(QWidget):
    """The pictures, each under its title. It hides itself when it has none."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tiles: Sequence[NetworkThumbnail] = ()
        # The pictures of the last painting, by everything that they depend on.
        self._pixmaps: dict[object, QPixmap] = {}
        self.setAccessibleName(tr("What each network has learned"))

    def present(self, tiles: Sequence[NetworkThumbnail]) -> None:
        """Show those of these networks that can be pictured, or the last few if there are many."""
        self.tiles = [tile for tile in tiles if has_thumbnail(tile.compiled)][-MOST_THUMBNAILS:]
        self.setVisible(bool(self.tiles))
        is_slice = self._session.plane.is_slice
        self.setToolTip(tr("A slice: the other inputs are held fixed.") if is_slice else "")
        self.update()

    def boxes(self) -> list[QRectF]:
        """Return each picture's square, in the grid that makes them largest."""
        count = len(self.tiles)
        if not count:
            return []
        title_height = theme.px(_TITLE_HEIGHT)
        gap = theme.px(8)

        def size_with(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min(self.width() / columns - gap, self.height() / rows - title_height - gap / 2)

        columns = max(range(1, count + 1), key=size_with)
        size = math.floor(max(size_with(columns), 8))
        column_width = self.width() / columns
        boxes = []
        for index in range(count):
            row, column = divmod(index, columns)
            left = math.floor(column * column_width + (column_width - gap - size) / 2)
            top = row * (size + title_height + gap // 2) + title_height
            boxes.append(QRectF(left, top, size, size))
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        old_pixmaps = self._pixmaps
        self._pixmaps = {}
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12))
            for tile, box in zip(self.tiles, self.boxes(), strict=True):
                weights_hash = hash(floats(tile.weights).tobytes())
                key = tile.compiled, weights_hash, box.width(), self._session.plane
                self._pixmaps[key] = old_pixmaps.get(key) or self._render(tile, round(box.width()))
                painter.drawPixmap(box.topLeft(), self._pixmaps[key])
                painter.setPen(theme.pen(theme.colours.line))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)
                _paint_title(painter, tile.entry, box)

    def _render(self, tile: NetworkThumbnail, size: int) -> QPixmap:
        """Return one network's picture, `size` pixels square."""
        ratio = self.devicePixelRatioF()
        pixmap = QPixmap(round(size * ratio), round(size * ratio))
        pixmap.setDevicePixelRatio(ratio)
        pixmap.fill(theme.colour(theme.colours.card))
        plane = self._session.plane.carried_to(tile.compiled.examples)
        affordable_points = _FLOPS_BUDGET / tile.compiled.architecture.flops / len(self.tiles)
        grid_side = int(np.clip(np.sqrt(affordable_points), 12, 96))
        with QPainter(pixmap) as painter:
            hints = QPainter.RenderHint
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            _paint_network(painter, tile, plane, grid_side, size)
        return pixmap


def _paint_title(painter: QPainter, entry: LegendEntry, box: QRectF) -> None:
    """Paint an entry's symbol and text above a picture's square."""
    height = theme.px(_TITLE_HEIGHT)
    draw_symbol(painter, box.topLeft() + QPointF(theme.px(5), -height / 2), theme.px(9), entry)
    text = painter.fontMetrics().elidedText(
        entry.text, Qt.TextElideMode.ElideRight, round(box.width()) - theme.px(8)
    )
    text_box = QRectF(box.left() + theme.px(13), box.top() - height, box.width(), height)
    painter.setPen(theme.colour(theme.colours.ink))
    painter.drawText(text_box, Qt.AlignmentFlag.AlignVCenter, text)


def _paint_network(
    painter: QPainter, tile: NetworkThumbnail, plane: Plane, grid_side: int, size: int
) -> None:
    """Paint the examples, and the network's predictions at `grid_side` points along each input."""
    compiled = tile.compiled
    target = compiled.targets[0]
    network = plane.respond(compiled.architecture, tile.weights, grid_side)
    rows = seen_rows(compiled, _MOST_EXAMPLES)
    true_values = compiled.project.data.rows.values[rows, target.columns[0]]
    has_one_input = len(plane.axes) == 1
    has_classes = compiled.architecture.heads[0].is_class

    if has_one_input and not has_classes:
        ranges = [plane.bounds[0], padded(true_values)]
        points = np.column_stack([plane.points[rows], true_values])
        _paint_examples(painter, compiled, rows, _to_pixels(points, ranges, size), size)
        with np.errstate(all="ignore"):
            outputs = target.decode(network.last.output[0])
        curve = np.column_stack([plane.ticks(grid_side)[0], outputs])
        painter.setPen(theme.pen(tile.entry.colour, 2))
        painter.drawPolyline(_to_pixels(curve, ranges, size))
    else:
        shades = (
            class_shades(network) if has_classes else _value_shades(compiled, network, true_values)
        )
        # The grid begins with its bottom row, and an image with its top row.
        image = shading.image(shades.reshape(-1, grid_side)[::-1])
        painter.drawImage(QRectF(0, 0, size, size), image)
        ranges = [plane.bounds[0], (-1, 1)] if has_one_input else plane.bounds
        points = as_xy(plane.points[rows])
        _paint_examples(painter, compiled, rows, _to_pixels(points, ranges, size), size)


def _value_shades(compiled: CompiledProject, network: Network, true_values: Array) -> Array:
    """Return a colour for each numeric prediction, on a scale that spans the true values."""
    with np.errstate(all="ignore"):
        outputs = compiled.targets[0].decode(network.last.output[0])
        scaled = (2 * outputs - true_values.min() - true_values.max()) / (np.ptp(true_values) or 1)
    return shading.two_sided(scaled, 0.75)


def _paint_examples(
    painter: QPainter, compiled: CompiledProject, rows: Array, centres: list[QPointF], size: int
) -> None:
    """Paint the symbol of each row's class at its centre, in a picture `size` pixels square."""
    has_classes = compiled.architecture.heads[0].is_class
    symbol_size = size / (12 if len(rows) <= 16 else 32)
    classes = classes_of_rows(compiled, rows).tolist()
    in_validation = compiled.examples.sets[rows] == VALIDATION
    for centre, class_index, is_hollow in zip(centres, classes, in_validation, strict=True):
        colour = theme.class_colour(class_index) if has_classes else theme.colours.faint
        symbol = symbol_of(class_index) if has_classes else "o"
        draw_symbol(painter, centre, symbol_size, LegendEntry("", colour, symbol, is_hollow))


def _to_pixels(points: Array, ranges: Sequence[tuple[float, float]], size: int) -> list[QPointF]:
    """Return where points fall in a square picture that spans these ranges of x and y."""
    low, high = np.array(ranges).T
    fractions = np.nan_to_num((points - low) / (high - low)).clip(-9, 9)
    return [QPointF(x * size, (1 - y) * size) for x, y in fractions.tolist()]
