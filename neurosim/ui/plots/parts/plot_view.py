"""The base class of every plot, and the functions that prepare numbers for drawing.

A subclass adds its lines and dots once, in its constructor. Its `refresh` then gives them data,
calls `set_axes` and fills the legend. A "point" is an (x, y) in the units of the axes, not pixels.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from neurosim.engine.arithmetic import Array
from neurosim.language import tr
from neurosim.ui.plots.parts.axis import Axis
from neurosim.ui.plots.parts.legend import Legend
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard.pointer import KeyboardPointer

# Qt's transforms stop working for coordinates larger than this.
_LARGEST_COORDINATE = 1e30
# A click is on a point if it is within this many pixels.
_CLICK_RADIUS = 9


class PlotView(View):
    """A view with two axes and a legend. Any `controls` stand in a row above the plot."""

    picture: QWidget

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session)
        self.x_axis = Axis("bottom")
        self.y_axis = Axis("left")
        # The functions that size the lines and dots. They are called again when the zoom changes.
        self._rescalers: list[Callable[[], object]] = []
        self._ranges: object = None

        axes = {"bottom": self.x_axis, "left": self.y_axis}
        self.plot = pg.PlotWidget(background=theme.colours.card, axisItems=axes, enableMenu=False)
        self.plot.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.plot.hideButtons()
        self.plot.getPlotItem().setContentsMargins(0, 8, 16, 0)
        # This is the rectangle inside the axes. The user cannot pan or zoom it.
        self.view_box = self.plot.getViewBox()
        self.view_box.setMouseEnabled(x=False, y=False)
        self.view_box.disableAutoRange()
        self.plot.scene().sigMouseClicked.connect(self._on_click)

        self.legend = Legend()
        self._plot_and_legend = factory.column(self.plot, self.legend, spacing=0)
        self._plot_and_legend.setStretch(0, 1)
        self.picture = factory.container(self._plot_and_legend)
        control_rows = [factory.row(*controls, spacing=2, margin=2)] if controls else []
        self.main_layout = factory.column(*control_rows, self.picture, None, spacing=0, margin=2)
        self.setLayout(self.main_layout)
        # The spacer under the plot gets only the room that the plot refuses.
        self.main_layout.setStretch(len(control_rows), 10_000)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Keep the plot from growing very tall, and put the legend beside it in a wide card."""
        self.picture.setMaximumHeight(max(round(1.35 * self.width()), theme.px(380)))
        if self.width() > 2.2 * self.height():
            self._plot_and_legend.setDirection(QBoxLayout.Direction.LeftToRight)
            self._plot_and_legend.setStretch(1, 1)
        else:
            self._plot_and_legend.setDirection(QBoxLayout.Direction.TopToBottom)
            self._plot_and_legend.setStretch(1, 0)

    def rescale(self) -> None:
        self.x_axis.rescale()
        self.y_axis.rescale()
        for rescaler in self._rescalers:
            rescaler()
        super().rescale()

    def keep_scaled(self, rescaler: Callable[[], object]) -> None:
        """Call a function that sizes an item, now and whenever the theme's zoom changes."""
        self._rescalers.append(rescaler)
        rescaler()

    def add(self, item: Any) -> Any:
        """Put a pyqtgraph item on the plot, and return it."""
        self.view_box.addItem(item, ignoreBounds=True)
        return item

    def add_line(
        self, colour: str, width: float = 2, dashed: bool = False, alpha: float = 1
    ) -> Any:
        """Add and return an empty `PlotCurveItem`. A NaN in its data leaves a gap."""
        line = pg.PlotCurveItem(antialias=True, connect="finite")
        self.keep_scaled(lambda: line.setPen(theme.pen(colour, width, dashed, alpha)))
        # With a thick pen, one smooth path is a hundred times slower than separate segments.
        line.setSegmentedLineMode("off" if dashed else "on")
        return self.add(line)

    def add_dots(
        self, colour: str, size: float = 8, symbol: str = "o", hollow: bool = False
    ) -> Any:
        """Add and return an empty `ScatterPlotItem`."""
        pen = theme.pen(colour, 2) if hollow else theme.pen(theme.colours.card)
        brush = None if hollow else theme.colour(colour)
        dots = self.add(pg.ScatterPlotItem(symbol=symbol, pen=pen, brush=brush))
        self.keep_scaled(lambda: dots.setSize(theme.px(size)))
        return dots

    def add_bars(self, colour: QColor, width: float) -> Any:
        """Add and return an empty `BarGraphItem`. `width` is in the units of the x axis."""
        return self.add(pg.BarGraphItem(x=[], height=[], width=width, brush=colour, pen=None))

    def set_axes(
        self, x_range: Sequence[float], y_range: Sequence[float], x_title: str, y_title: str
    ) -> None:
        """Set the lowest and highest value, and the title, of each axis."""
        ranges = _drawable_range(x_range), _drawable_range(y_range)
        if ranges != self._ranges:
            self._ranges = ranges
            self.view_box.setRange(xRange=ranges[0], yRange=ranges[1], padding=0)
        self.x_axis.set_title(x_title)
        self.y_axis.set_title(y_title)

    def clicked(self, x: float, y: float) -> None:
        """Respond to a click on this point. By default nothing happens."""

    def enable_keyboard_pointer(self) -> None:
        """Let the user move a pointer over the plot, and click with it, from the keyboard."""
        self.pointer = KeyboardPointer(self.plot.viewport(), tr("Plot"), self._landmark_pixels)

    def landmarks(self) -> Array:
        """Return the points that the keyboard's pointer can jump between, as [point, axis]."""
        return np.zeros((0, 2))

    def point_at(self, position: QPointF) -> Array:
        """Return the point that lies under a mouse position in the plot's widget."""
        point = self.view_box.mapSceneToView(self.plot.mapToScene(position.toPoint()))
        return np.array([point.x(), point.y()])

    @property
    def pixel_size(self) -> Array:
        """A pixel's width and height in the axes' units. pyqtgraph's own figure can be 0."""
        spans = np.diff(self.view_box.viewRange()).ravel()
        return np.asarray(spans / np.maximum([self.view_box.width(), self.view_box.height()], 1))

    def pixel_distances(self, points: Array, x: float, y: float) -> Array:
        """Return how many pixels each of these points is from (x, y) on the screen."""
        offsets = (points - (x, y)) / self.pixel_size
        return np.asarray(np.hypot(offsets[:, 0], offsets[:, 1]))

    def index_under(self, points: Array, x: float, y: float) -> int | None:
        """Return the index of the point that a click at (x, y) hits, or None if it hits none."""
        distances = self.pixel_distances(points, x, y)
        if len(points) and distances.min() < theme.px(_CLICK_RADIUS):
            return int(distances.argmin())
        return None

    def _landmark_pixels(self) -> list[QPointF]:
        to_scene = self.view_box.mapViewToScene
        in_scene = (to_scene(QPointF(x, y)) for x, y in self.landmarks().tolist())
        return [QPointF(self.plot.mapFromScene(position)) for position in in_scene]

    def _on_click(self, event: Any) -> None:
        is_inside = self.view_box.sceneBoundingRect().contains(event.scenePos())
        if is_inside and event.button() == Qt.MouseButton.LeftButton:
            point = self.view_box.mapSceneToView(event.scenePos())
            self.session.attempt(lambda: self.clicked(point.x(), point.y()))


class BackgroundImage(pg.GraphicsObject):
    """An image stretched smoothly behind a plot's other items, with its first row at the bottom."""

    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self._box = QRectF()
        self.setZValue(-10)

    def present(self, image: QImage, x_range: Sequence[float], y_range: Sequence[float]) -> None:
        """Show an image over these ranges of the axes."""
        self.prepareGeometryChange()
        self.image = image
        self._box = QRectF(QPointF(x_range[0], y_range[0]), QPointF(x_range[1], y_range[1]))
        self.update()

    def boundingRect(self) -> QRectF:
        return self._box

    def paint(self, painter: QPainter, *_: object) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(self._box, self.image)


def clip_for_drawing(values: ArrayLike) -> Array:
    """Return the values as floats that are small enough for Qt to draw. A NaN stays NaN."""
    floats = np.asarray(values, float)
    return np.asarray(np.clip(floats, -_LARGEST_COORDINATE, _LARGEST_COORDINATE))


def as_xy(points: Array) -> Array:
    """Return points that have one or two coordinates as [point, 2]. A missing y is 0."""
    return np.column_stack([points, np.zeros(len(points))])[:, :2]


def downsample(values: Array, most_points: int = 300) -> tuple[Array, Array]:
    """Return the indices and the values of the points of a long curve that are worth drawing.

    The curve is cut into blocks. Each keeps its lowest and highest value, so spikes still show.
    """
    block_size = 2 ** math.ceil(math.log2(max(2 * len(values) / most_points, 1)))
    indices = np.arange(len(values))
    if block_size > 2:
        blocks = values[: len(values) // block_size * block_size].reshape(-1, block_size)
        extremes = np.array([blocks.argmin(axis=1), blocks.argmax(axis=1)])
        chosen = (extremes + block_size * np.arange(len(blocks))).ravel()
        indices = np.unique(np.concatenate([chosen, [0, len(values) - 1]]))
    return indices, values[indices]


def _drawable_range(ends: Sequence[float]) -> tuple[float, float]:
    """Return a range with finite ends, widened if they are nearly equal."""
    low, high = np.nan_to_num(clip_for_drawing(ends)).tolist()
    least_width = max(abs(low), abs(high), 1e-9) * 1e-6
    if high - low > least_width:
        return low, high
    margin = max(least_width, 0.5)
    return low - margin, high + margin
