"""The decision boundary of a single neuron with two inputs, which is a straight line.

`RegionsView` draws it over its picture, with its equation, and dashed where it was before the
latest update. The user can turn it by two handles, which sets the neuron's weights.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QTransform

from neurosim.data.datasets.generators import TRUE_LINE
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.network import threshold
from neurosim.lab.input_plane import Plane, crossing
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.language import tr
from neurosim.teaching.notation.quantities import NotationFormatter
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView
from neurosim.ui.widgets import theme

_NO_POINTS = np.zeros((0, 2))
# Each row mixes the line's two ends, to put a handle a fifth of the way from one of them.
_HANDLE_MIX = np.array([[0.8, 0.2], [0.2, 0.8]])
# The equation keeps clear of a sample of at most this many examples.
_MOST_POINTS_TO_AVOID = 60


class NeuronLine:
    """The lines, the equation and the handles, as items that it adds to a view's plot."""

    def __init__(self, view: PlotView) -> None:
        self._view = view
        self._session = view.session
        self.before = view.add_line(theme.colours.faint, 1.5, dashed=True)
        self.truth = view.add_line(theme.colours.good, 2.5, dashed=True)
        self.now = view.add_line(theme.colours.ink)
        self.equation = view.add(_EquationLabel())
        self.handles = [view.add(_LineHandle(partial(self._drag, index))) for index in range(2)]
        # Where the handles are. During a drag they follow the mouse, and not the rounded weights.
        self.handle_points: Array = _NO_POINTS
        self._is_dragging = False

    def refresh(self, x_range: Sequence[float], y_range: Sequence[float]) -> list[LegendEntry]:
        """Draw the lines across these ranges of the axes, and return the legend's entries."""
        snapshot = self._session.snapshot
        is_playing_fast = self._session.playback.is_playing_fast
        entries = []
        ends: Array = _NO_POINTS
        old_ends: Array = _NO_POINTS
        text = ""
        if _has_line(snapshot, self._session.plane):
            ends, text = self._ends_and_equation(snapshot.weights, x_range, y_range)
            old_weights = snapshot.trace.before
            if not is_playing_fast and (old_weights != snapshot.weights).any():
                old_ends, old_text = self._ends_and_equation(old_weights, x_range, y_range)
                entries = [
                    LegendEntry(f"{tr('before')}: {old_text}", theme.colours.faint, "dashed"),
                    LegendEntry(f"{tr('after')}: {text}", theme.colours.ink, "line"),
                ]
            else:
                entries = [LegendEntry(text, theme.colours.ink, "line")]
        self.before.setData(*old_ends.T)
        self.now.setData(*ends.T)
        entries += self._show_true_line(x_range, y_range)

        is_readable = len(ends) > 0 and not is_playing_fast
        self.equation.present(text if is_readable else "", ends, self._view.landmarks())
        self._show_handles(ends)
        return entries

    def _ends_and_equation(
        self, weights: Array, x_range: Sequence[float], y_range: Sequence[float]
    ) -> tuple[Array, str]:
        """Return where the line of these weights leaves the plot, and its equation."""
        snapshot = self._session.snapshot
        plane = self._session.plane
        # The axes may hold the two inputs in either order. The constant stays last.
        input_columns = list(snapshot.compiled.encoder.columns)
        order = [*(input_columns.index(column) for column in plane.axes), 2]
        coefficients = _line_coefficients(snapshot, weights)[order]
        if any(coefficients[:2]):
            text = _equation_text(self._session.formatter, coefficients, plane.names)
        else:
            text = tr("no line: both weights are 0")
        return crossing(coefficients, x_range, y_range), text

    def _show_true_line(
        self, x_range: Sequence[float], y_range: Sequence[float]
    ) -> list[LegendEntry]:
        """Draw the line that the data was generated from, if any. Return its legend's entries."""
        recipe = self._session.project.data.recipe
        if not (recipe and recipe.name == "line" and self._session.plane.axes == (0, 1)):
            self.truth.setData(*_NO_POINTS.T)
            return []
        self.truth.setData(*crossing(np.array(TRUE_LINE), x_range, y_range).T)
        return [LegendEntry(tr("the true line"), theme.colours.good, "dashed")]

    def _show_handles(self, ends: Array) -> None:
        if not self._is_dragging:
            self.handle_points = _HANDLE_MIX @ ends if len(ends) else _NO_POINTS
        is_movable = (
            len(self.handle_points) > 0
            and self._session.allows("edit_weights")
            and not self._session.playback.is_playing_fast
        )
        for index, handle in enumerate(self.handles):
            handle.setVisible(is_movable)
            if is_movable:
                handle.setData(pos=self.handle_points[index, None], size=theme.px(11))

    def _drag(self, handle_index: int, event: Any) -> None:
        """Turn the line about the other handle, keeping the weights' size and each class's side."""
        session = self._session
        snapshot = session.snapshot
        self._is_dragging = not event.isFinish()
        point = self._view.view_box.mapSceneToView(event.scenePos())
        self.handle_points[handle_index] = point.x(), point.y()

        # These are the two handles as inputs of the neuron, which may be scaled.
        cells = session.plane.cells(self.handle_points)
        first, second = snapshot.compiled.encoder.encode(cells)[:, :2]
        normal = np.array([second[1] - first[1], first[0] - second[0]])
        length = np.hypot(*normal)
        if not length:
            return
        old_weights = floats(snapshot.weights).astype(float)[:2]
        size = max(np.hypot(*old_weights), 0.5)
        signed_size = size if normal @ old_weights >= 0 else -size
        weights = np.round(normal / length * signed_size, 2)

        # What the sum must be on the line: 0, or ADALINE's threshold.
        boundary_sum = -float(_line_coefficients(snapshot, np.zeros(3))[2])
        pivot = second if handle_index == 0 else first
        bias = round(boundary_sum - float(weights @ pivot), 2)
        # Adding 0.0 turns −0.0 into 0.0.
        values = {index: value + 0.0 for index, value in enumerate([*weights.tolist(), bias])}
        session.attempt(lambda: session.set_weights(values, merge="line"))


class _EquationLabel(pg.GraphicsObject):
    """A text written along the line, where it covers the fewest points, if the plot has room."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self._line_ends: Array = _NO_POINTS
        self._points_to_avoid: Array = _NO_POINTS
        self.setZValue(4)

    def present(self, text: str, line_ends: Array, points_to_avoid: Array) -> None:
        """Show a text beside the line between two points. An empty text shows nothing."""
        self.prepareGeometryChange()
        self.text = text
        self._line_ends = line_ends
        stride = len(points_to_avoid) // _MOST_POINTS_TO_AVOID + 1
        self._points_to_avoid = points_to_avoid[::stride]
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def paint(self, painter: QPainter, *_: object) -> None:
        if not self.text:
            return
        for font_size in (12, 10, 8.5):
            if self._paint_if_it_fits(painter, theme.font(font_size, bold=True)):
                break

    def _paint_if_it_fits(self, painter: QPainter, font: QFont) -> bool:
        """Paint the text in this font, and return whether there was room for it."""
        plot_to_pixels = painter.worldTransform()
        ends = (plot_to_pixels.map(QPointF(*end)) for end in self._line_ends.tolist())
        left_end, right_end = sorted(ends, key=QPointF.x)
        line = QLineF(left_end, right_end)
        # The boxes are measured from the middle of the line, with x running along it.
        line_to_pixels = QTransform.fromTranslate(line.center().x(), line.center().y())
        line_to_pixels.rotate(-line.angle())

        text_box = QRectF(QFontMetrics(font).boundingRect(self.text)).adjusted(-3, 0, 4, 0)
        distance = text_box.height() / 2 + theme.px(13)
        candidates = (
            text_box.translated(QPointF(along * line.length(), side * distance) - text_box.center())
            for along in (0, 0.15, -0.15, 0.3, -0.3)
            for side in (-1, 1)
        )
        in_sight = plot_to_pixels.mapRect(self.viewRect())
        fitting = [box for box in candidates if in_sight.contains(line_to_pixels.mapRect(box))]
        if not fitting:
            return False

        plot_to_line = plot_to_pixels * line_to_pixels.inverted()[0]
        points = [plot_to_line.map(QPointF(*point)) for point in self._points_to_avoid.tolist()]
        margin = theme.px(9)

        def points_covered(box: QRectF) -> int:
            return sum(map(box.adjusted(-margin, -margin, margin, margin).contains, points))

        best = min(fitting, key=points_covered)
        painter.setWorldTransform(line_to_pixels)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(best, theme.colour(theme.colours.card, 0.7))
        painter.setFont(font)
        painter.setPen(theme.colour(theme.colours.ink))
        painter.drawText(best, Qt.AlignmentFlag.AlignCenter, self.text)
        return True


class _LineHandle(pg.ScatterPlotItem):
    """A diamond that passes on the events of a drag that began on it."""

    def __init__(self, on_drag: Callable[[Any], None]) -> None:
        super().__init__(
            pen=theme.pen(theme.colours.ink, 1.5),
            brush=theme.colour(theme.colours.card),
            symbol="d",
        )
        self._on_drag = on_drag
        self.setZValue(6)
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setToolTip(tr("Drag to move the line"))

    def mouseDragEvent(self, event: Any) -> None:
        if not event.isStart() or len(self.pointsAt(event.buttonDownPos())):
            event.accept()
            self._on_drag(event)


def _has_line(snapshot: Snapshot, plane: Plane) -> bool:
    """Return whether the network is one neuron that classifies by exactly two numeric columns."""
    encoder = snapshot.compiled.encoder
    has_two_numbers = len(encoder.names) == len(plane.axes) == 2 and np.isnan(encoder.codes).all()
    return bool(
        has_two_numbers
        and not encoder.formulas
        and snapshot.compiled.is_single_neuron
        and snapshot.architecture.heads[0].is_class
    )


def _line_coefficients(snapshot: Snapshot, weights: Array) -> Array:
    """Return a, b and c of the boundary a·x₁ + b·x₂ + c = 0, in the data's unscaled units."""
    encoder = snapshot.compiled.encoder
    head = snapshot.architecture.heads[0]
    # This is the neuron's sum at which its answer changes from one class to the other.
    if head.cutoff:
        boundary_sum = math.log(head.cutoff / (1 - head.cutoff))
    elif ACTIVATIONS[head.activation].bounded:
        boundary_sum = threshold(head)
    else:
        boundary_sum = sum(head.no_yes_values or ()) / 2
    if not encoder.data.scale and not boundary_sum:
        return weights
    slopes = floats(weights)[:2] / encoder.spread
    return np.array([*slopes, float(weights[2]) - slopes @ encoder.mean - boundary_sum])


def _equation_text(
    formatter: NotationFormatter, coefficients: Array, input_names: Sequence[str]
) -> str:
    """Return an equation such as "−2·x₁ + 1·x₂ + 1 = 0". Terms that round to 0 are left out."""
    suffixes = [*(f"·{name}" for name in input_names), ""]
    text = ""
    for value, suffix in zip(coefficients, suffixes, strict=True):
        if formatter.show(value) == "0":
            continue
        if text:
            text += " − " if value < 0 else " + "
        elif value < 0:
            text = "−"
        text += formatter.show(abs(value)) + suffix
    return f"{text or '0'} = 0"
