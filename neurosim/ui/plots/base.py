"""What all plots share: the frame, axes in the user's language, points by class, and the legend."""

import math
from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFontMetrics, QImage, QPainter, QPaintEvent, QResizeEvent, QTransform
from PySide6.QtWidgets import QGraphicsItem, QWidget

from neurosim.engine.pencil import Array
from neurosim.language import show, show_count
from neurosim.ui import theme, widgets
from neurosim.ui.session import Session
from neurosim.ui.view import View

SYMBOLS = ("s", "o", "t1", "d", "star", "t", "p", "h", "+", "x")
# Beyond this, Qt's transforms lose their footing.
LARGEST = 1e30


def symbol_of(index: int) -> str:
    return SYMBOLS[index % len(SYMBOLS)]


class Key(NamedTuple):
    """An entry of the legend. `mark` is a symbol, "line", "dashed" or nothing."""

    text: str
    colour: str = ""
    mark: str = ""
    hollow: bool = False


class Legend(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[Key] = ()
        self._places: list[QPointF] = []

    def present(self, keys: Sequence[Key]) -> None:
        if keys != self.keys:
            self.keys = keys
            self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, height = theme.px(10), theme.px(17)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(12))
            for key, place in zip(self.keys, self._places, strict=True):
                middle = place + QPointF(theme.px(8), height / 2)
                if key.mark in Symbols:
                    painter.setPen(theme.pen(key.colour, 1.2))
                    painter.setBrush(theme.colour(theme.colours.card if key.hollow else key.colour))
                    painter.drawPath(
                        QTransform(size, 0, 0, size, middle.x(), middle.y()).map(Symbols[key.mark])
                    )
                elif key.mark:
                    painter.setPen(theme.pen(key.colour, 2, key.mark == "dashed"))
                    painter.drawLine(middle - QPointF(8, 0), middle + QPointF(8, 0))
                left = place.x() + theme.px(20) * bool(key.mark)
                text = painter.fontMetrics().elidedText(
                    key.text, Qt.TextElideMode.ElideRight, round(self.width() - left)
                )
                painter.setPen(theme.colour(theme.colours.ink if key.mark else theme.colours.faint))
                painter.drawText(
                    QRectF(left, place.y(), self.width(), height),
                    Qt.AlignmentFlag.AlignVCenter,
                    text,
                )

    def _lay_out(self) -> None:
        measure, height = QFontMetrics(theme.font(12)).horizontalAdvance, theme.px(17)
        x, y, self._places = 10, 0, []
        for key in self.keys:
            width = measure(key.text) + theme.px(20) * bool(key.mark)
            if x > 10 and x + width > self.width():
                x, y = 10, y + height
            self._places.append(QPointF(x, y))
            x += width + theme.px(10)
        self.setFixedHeight(y + height + 3 if self.keys else 0)
        self.update()


class Axis(pg.AxisItem):
    def __init__(self, orientation: str) -> None:
        super().__init__(
            orientation, pen=theme.pen(theme.colours.line), textPen=theme.pen(theme.colours.faint)
        )
        # It counts epochs, or holds the logarithms of its values.
        self.whole = self.logarithmic = False
        self._name = ""
        self.setStyle(
            tickFont=theme.font(11),
            maxTickLevel=0,
            tickLength=3,
            hideOverlappingLabels=orientation == "bottom",
        )
        self.enableAutoSIPrefix(False)
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)

    def name(self, text: str) -> None:
        if text != self._name:
            self._name = text
            self.label.setFont(theme.font(12))
            self.setLabel(escape(text), color=theme.colours.faint)
            # pyqtgraph centres a name only when the axis changes size.
            self.resizeEvent()

    def tickSpacing(self, minVal: float, maxVal: float, size: float) -> list[tuple[float, float]]:
        rough = (
            abs(maxVal - minVal)
            * theme.px(48 if self.orientation == "bottom" else 26 if size < 200 else 44)
            / max(size, 1)
            or 1
        )
        power = 10.0 ** math.floor(math.log10(rough))
        spacing = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)
        return [
            (
                max(spacing, 1)
                if self.whole or (self.logarithmic and maxVal - minVal > 2)
                else spacing,
                0,
            )
        ]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.whole:
            return [show_count(round(value)) for value in values]
        if self.logarithmic:
            return [show(10**v, 2) if -2 <= v < 4 else f"1e{show(v, 1)}" for v in values]
        return [show(value, max(4, math.ceil(-math.log10(spacing)))) for value in values]


class Picture(pg.GraphicsObject):
    """An image stretched smoothly over a rectangle of the plot, first row at the bottom."""

    def __init__(self) -> None:
        super().__init__()
        self.image, self._box = QImage(), QRectF()
        self.setZValue(-10)

    def present(self, image: QImage, across: Sequence[float], up: Sequence[float]) -> None:
        self.prepareGeometryChange()
        self.image, self._box = image, QRectF(QPointF(across[0], up[0]), QPointF(across[1], up[1]))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self._box, self.image)


class PlotView(View):
    def __init__(self, session: Session, *controls: widgets.Part) -> None:
        super().__init__(session)
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        self.y_axis.setWidth(theme.px(52))
        self.x_axis.setHeight(theme.px(36))
        axes = {"bottom": self.x_axis, "left": self.y_axis}
        self.plot = pg.PlotWidget(background=theme.colours.card, axisItems=axes, enableMenu=False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.hideButtons()
        self.plot.getPlotItem().setContentsMargins(0, 8, 16, 0)
        self.area = self.plot.getViewBox()
        self.area.setMouseEnabled(False, False)
        self.area.disableAutoRange()
        self.plot.scene().sigMouseClicked.connect(self._on_click)
        self.legend = Legend()
        self.picture = widgets.holding(widgets.column(self.plot, self.legend, spacing=0))
        top = [widgets.row(*controls, spacing=2, margin=2)] if controls else []
        self.setLayout(widgets.column(*top, self.picture, spacing=0, margin=2))
        self._range: object = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """A plot that has a tall card to itself is not stretched out of shape."""
        self.setContentsMargins(0, 0, 0, max(self.height() - round(1.4 * self.width()), 0))

    def clicked(self, x: float, y: float) -> None:
        """A click inside the axes, in their own units."""

    def add(self, item: Any) -> Any:
        self.area.addItem(item, ignoreBounds=True)
        return item

    def add_line(
        self, colour: str, width: float = 2, dashed: bool = False, alpha: float = 1
    ) -> Any:
        line = pg.PlotCurveItem(
            pen=theme.pen(colour, width, dashed, alpha), antialias=True, connect="finite"
        )
        # One smooth path of a thick pen is a hundred times slower than its segments.
        line.setSegmentedLineMode("off" if dashed else "on")
        return self.add(line)

    def add_dots(
        self, colour: str, size: float = 8, symbol: str = "o", hollow: bool = False
    ) -> Any:
        pen = theme.pen(colour, 2) if hollow else theme.pen(theme.colours.card)
        brush = None if hollow else theme.colour(colour)
        return self.add(
            pg.ScatterPlotItem(size=theme.px(size), symbol=symbol, pen=pen, brush=brush)
        )

    def frame(self, across: Sequence[float], up: Sequence[float], x_name: str, y_name: str) -> None:
        ranges = _drawable(across), _drawable(up)
        if ranges != self._range:
            self._range = ranges
            self.area.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self.x_axis.name(x_name)
        self.y_axis.name(y_name)

    def nearest(self, points: Array, x: float, y: float) -> int | None:
        """Which of these points is under the pointer."""
        distances = np.hypot(*((points - (x, y)) / self.area.viewPixelSize()).T)
        return int(distances.argmin()) if len(points) and distances.min() < theme.px(9) else None

    def _on_click(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self.area.sceneBoundingRect().contains(
            event.scenePos()
        ):
            point = self.area.mapSceneToView(event.scenePos())
            self.session.attempt(lambda: self.clicked(point.x(), point.y()))


def tame(values: ArrayLike) -> Array:
    return np.asarray(np.clip(np.asarray(values, float), -LARGEST, LARGEST))


def _drawable(span: Sequence[float]) -> tuple[float, float]:
    low, high = np.nan_to_num(tame(span)).tolist()
    room = max(abs(low), abs(high), 1e-9) * 1e-6
    return (low, high) if high - low > room else (low - max(room, 0.5), high + max(room, 0.5))
