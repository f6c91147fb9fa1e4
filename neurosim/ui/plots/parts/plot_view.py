"""What all plots share: the frame, lines, dots, pictures, and clicks in their own units."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from neurosim.engine.arithmetic import Array
from neurosim.language import tr
from neurosim.ui.plots.parts.axis import Axis
from neurosim.ui.plots.parts.legend import Legend
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard_pointer import Pointer

# Beyond this, Qt's transforms lose their footing.
LARGEST = 1e30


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
    picture: QWidget

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session)
        self.x_axis, self.y_axis = Axis("bottom"), Axis("left")
        # For each line and each set of dots: what gives it its size.
        self._sizers: list[Callable[[], object]] = []
        axes = {"bottom": self.x_axis, "left": self.y_axis}
        self.plot = pg.PlotWidget(background=theme.colours.card, axisItems=axes, enableMenu=False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.hideButtons()
        self.plot.getPlotItem().setContentsMargins(0, 8, 16, 0)
        self.view_box = self.plot.getViewBox()
        self.view_box.setMouseEnabled(False, False)
        self.view_box.disableAutoRange()
        self.plot.scene().sigMouseClicked.connect(self._on_click)
        self.legend = Legend()
        self._with_legend = factory.column(self.plot, self.legend, spacing=0)
        self._with_legend.setStretch(0, 1)
        self.picture = factory.holding(self._with_legend)
        top = [factory.row(*controls, spacing=2, margin=2)] if controls else []
        self.setLayout(layout := factory.column(*top, self.picture, None, spacing=0, margin=2))
        layout.setStretch(len(top), 10_000)
        self._range: object = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a flat card the legend stands beside the plot. A tall one does not stretch it."""
        self.picture.setMaximumHeight(max(round(1.35 * self.width()), theme.px(380)))
        is_flat, ways = self.width() > 2.2 * self.height(), QBoxLayout.Direction
        self._with_legend.setDirection(ways.LeftToRight if is_flat else ways.TopToBottom)
        self._with_legend.setStretch(1, int(is_flat))

    def rescale(self) -> None:
        for sizer in (self.x_axis.rescale, self.y_axis.rescale, *self._sizers):
            sizer()
        super().rescale()

    def sized(self, sizer: Callable[[], object]) -> None:
        """Call it now, and whenever the scale changes."""
        self._sizers.append(sizer)
        sizer()

    def enable_keyboard_pointer(self) -> None:
        """For a plot on which a click does something."""
        self.pointer = Pointer(self.plot.viewport(), tr("Plot"), self._landmark_places)

    def landmarks(self) -> Array:
        """The points, in the axes' own units, that the keys can jump to."""
        return np.zeros((0, 2))

    def clicked(self, x: float, y: float) -> None:
        """A click inside the axes, in their own units."""

    def add(self, item: Any) -> Any:
        self.view_box.addItem(item, ignoreBounds=True)
        return item

    def add_line(
        self, colour: str, width: float = 2, dashed: bool = False, alpha: float = 1
    ) -> Any:
        line = pg.PlotCurveItem(antialias=True, connect="finite")
        self.sized(lambda: line.setPen(theme.pen(colour, width, dashed, alpha)))
        # One smooth path of a thick pen is a hundred times slower than its segments.
        line.setSegmentedLineMode("off" if dashed else "on")
        return self.add(line)

    def add_dots(
        self, colour: str, size: float = 8, symbol: str = "o", hollow: bool = False
    ) -> Any:
        pen = theme.pen(colour, 2) if hollow else theme.pen(theme.colours.card)
        brush = None if hollow else theme.colour(colour)
        dots = self.add(pg.ScatterPlotItem(symbol=symbol, pen=pen, brush=brush))
        self.sized(lambda: dots.setSize(theme.px(size)))
        return dots

    def set_axes(
        self, across: Sequence[float], up: Sequence[float], x_name: str, y_name: str
    ) -> None:
        ranges = _drawable(across), _drawable(up)
        if ranges != self._range:
            self._range = ranges
            self.view_box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self.x_axis.name(x_name)
        self.y_axis.name(y_name)

    @property
    def pixel(self) -> Array:
        """A pixel's width and height in the axes' units. pyqtgraph's own figure can be 0."""
        spans = np.diff(self.view_box.viewRange()).ravel()
        return np.asarray(spans / np.maximum([self.view_box.width(), self.view_box.height()], 1))

    def nearest(self, points: Array, x: float, y: float) -> int | None:
        """Which of these points is under the pointer."""
        distances = np.hypot(*((points - (x, y)) / self.pixel).T)
        return int(distances.argmin()) if len(points) and distances.min() < theme.px(9) else None

    def _landmark_places(self) -> list[QPointF]:
        points = (self.view_box.mapViewToScene(QPointF(x, y)) for x, y in self.landmarks().tolist())
        return [QPointF(self.plot.mapFromScene(point)) for point in points]

    def _on_click(self, event: Any) -> None:
        if (
            event.button() == Qt.MouseButton.LeftButton
            and self.view_box.sceneBoundingRect().contains(event.scenePos())
        ):
            point = self.view_box.mapSceneToView(event.scenePos())
            self.session.attempt(lambda: self.clicked(point.x(), point.y()))


def clip_for_drawing(values: ArrayLike) -> Array:
    return np.asarray(np.clip(np.asarray(values, float), -LARGEST, LARGEST))


def _drawable(span: Sequence[float]) -> tuple[float, float]:
    low, high = np.nan_to_num(clip_for_drawing(span)).tolist()
    room = max(abs(low), abs(high), 1e-9) * 1e-6
    return (low, high) if high - low > room else (low - max(room, 0.5), high + max(room, 0.5))


_MOST_POINTS = 300


def downsample(values: Array, most: int = _MOST_POINTS) -> tuple[Array, Array]:
    """Epochs and values to draw. Each stretch keeps its lowest and its highest, so spikes show."""
    size = 2 ** math.ceil(math.log2(max(2 * len(values) / most, 1)))
    epochs = np.arange(len(values))
    if size > 2:
        stretches = values[: len(values) // size * size].reshape(-1, size)
        extremes = np.array([stretches.argmin(axis=1), stretches.argmax(axis=1)])
        chosen = (extremes + size * np.arange(len(stretches))).ravel()
        epochs = np.unique(np.concatenate([chosen, [0, len(values) - 1]]))
    return epochs, values[epochs]
