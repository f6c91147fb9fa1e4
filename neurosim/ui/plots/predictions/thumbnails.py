"""What several networks have learned, side by side: their regions, surfaces or curves."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from neurosim.data.split import VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import true_classes
from neurosim.lab.input_plane import has_plane, padded, varied_columns
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.language import tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.plots.parts.legend import LegendEntry, draw_mark, symbol_of
from neurosim.ui.plots.predictions.regions import class_shades
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme

MOST_TILES = 16
_MOST_POINTS = 200
# Multiplications to spend on all of the pictures together.
_BUDGET = 5e7


class NetworkThumbnail(NamedTuple):
    key: LegendEntry
    compiled: CompiledProject
    weights: Array


def has_picture(compiled: CompiledProject) -> bool:
    return has_plane(compiled.project.data) and bool(varied_columns(compiled.examples))


class Thumbnails(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.tiles: Sequence[NetworkThumbnail] = ()
        self._drawn: dict[object, QPixmap] = {}
        self.setAccessibleName(tr("What each network has learned"))

    def present(self, tiles: Sequence[NetworkThumbnail]) -> None:
        self.tiles = [tile for tile in tiles if has_picture(tile.compiled)][-MOST_TILES:]
        self.setVisible(bool(self.tiles))
        sliced = self._session.plane.is_slice
        self.setToolTip(tr("A slice: the other inputs are held fixed.") if sliced else "")
        self.update()

    def boxes(self) -> list[QRectF]:
        """Each picture's square, in the grid that makes them largest. Its title goes above."""
        count, title, gap = len(self.tiles), theme.px(18), theme.px(8)

        def side(columns: int) -> float:
            rows = math.ceil(count / columns)
            return min(self.width() / columns - gap, self.height() / rows - title - gap / 2)

        columns = max(range(1, count + 1), key=side, default=1)
        size, pitch = max(side(columns), 8) // 1 if count else 0, self.width() / columns
        return [
            QRectF(
                (i % columns * pitch + (pitch - gap - size) / 2) // 1,
                i // columns * (size + title + gap // 2) + title,
                size,
                size,
            )
            for i in range(count)
        ]

    def paintEvent(self, event: QPaintEvent) -> None:
        earlier, self._drawn, title = self._drawn, {}, theme.px(18)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12))
            for tile, box in zip(self.tiles, self.boxes(), strict=True):
                weights = hash(floats(tile.weights).tobytes())
                state = tile.compiled, weights, box.width(), self._session.plane
                self._drawn[state] = earlier.get(state) or self._picture(tile, round(box.width()))
                painter.drawPixmap(box.topLeft(), self._drawn[state])
                painter.setPen(theme.pen(theme.colours.line))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(box)
                corner = box.topLeft() + QPointF(theme.px(5), -title / 2)
                draw_mark(painter, corner, theme.px(9), tile.key)
                room = QRectF(box.left() + theme.px(13), box.top() - title, box.width(), title)
                text = painter.fontMetrics().elidedText(
                    tile.key.text, Qt.TextElideMode.ElideRight, round(box.width()) - theme.px(8)
                )
                painter.setPen(theme.colour(theme.colours.ink))
                painter.drawText(room, Qt.AlignmentFlag.AlignVCenter, text)

    def _picture(self, tile: NetworkThumbnail, size: int) -> QPixmap:
        compiled, ratio = tile.compiled, self.devicePixelRatioF()
        plane, head = (
            self._session.plane.carried_to(compiled.examples),
            compiled.architecture.heads[0],
        )
        side = int(
            np.clip(np.sqrt(_BUDGET / compiled.architecture.flops / len(self.tiles)), 12, 96)
        )
        network = plane.respond(compiled.architecture, tile.weights, side)
        rows, target = seen_rows(compiled, _MOST_POINTS), compiled.targets[0]
        heights = compiled.project.data.rows.values[rows, target.columns[0]]
        flat, is_curve = len(plane.axes) == 1, len(plane.axes) == 1 and not head.levels
        points = np.column_stack([plane.points[rows], heights * is_curve])[:, :2]
        low, high = np.array([*plane.bounds, padded(heights) if is_curve else (-1, 1)][:2]).T
        with np.errstate(all="ignore"):
            outputs = target.decode(network.last.output[0])
            shares = (2 * outputs - heights.min() - heights.max()) / (np.ptp(heights) or 1)

        def placed(points: Array) -> list[QPointF]:
            unit = np.nan_to_num((points - low) / (high - low)).clip(-9, 9)
            return [QPointF(x * size, (1 - y) * size) for x, y in unit.tolist()]

        picture = QPixmap(round(size * ratio), round(size * ratio))
        picture.setDevicePixelRatio(ratio)
        picture.fill(theme.colour(theme.colours.card))
        wanted = floats(compiled.target_values[compiled.examples.places[rows]]).T
        held = compiled.examples.sets[rows] == VALIDATION
        with QPainter(picture) as painter:
            hints = QPainter.RenderHint
            painter.setRenderHints(hints.Antialiasing | hints.SmoothPixmapTransform)
            if not is_curve:
                shades = class_shades(network) if head.levels else shading.two_sided(shares, 0.75)
                image = shading.image(shades.reshape(1 if flat else side, side)[::-1])
                painter.drawImage(QRectF(0, 0, size, size), image)
            dot = size / (12 if len(rows) <= 16 else 32)
            classes = true_classes(head, wanted).astype(int).tolist()
            for place, index, hollow in zip(placed(points), classes, held, strict=True):
                colour = theme.class_colour(index) if head.levels else theme.colours.faint
                mark = symbol_of(index) if head.levels else "o"
                draw_mark(painter, place, dot, LegendEntry("", colour, mark, hollow))
            if is_curve:
                painter.setPen(theme.pen(tile.key.colour, 2))
                painter.drawPolyline(placed(np.column_stack([plane.ticks(side)[0], outputs])))
        return picture
