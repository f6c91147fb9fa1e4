"""One neuron's line, before and after the step, with its equation. It can be dragged."""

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


def has_line(snapshot: Snapshot, plane: Plane) -> bool:
    """One neuron sorts by two plain inputs."""
    encoder = snapshot.compiled.encoder
    plain = len(encoder.names) == len(plane.axes) == 2 and np.isnan(encoder.codes).all()
    return bool(
        plain
        and not encoder.formulas
        and snapshot.compiled.is_neuron
        and snapshot.architecture.heads[0].levels
    )


def coefficients(snapshot: Snapshot, weights: Array) -> Array:
    """a, b and c of the line a·x₁ + b·x₂ + c = 0, in the data's own units."""
    encoder, head = snapshot.compiled.encoder, snapshot.architecture.heads[0]
    middle = sum(head.levels or ()) / 2
    edge = threshold(head) if ACTIVATIONS[head.activation].bounded else middle
    edge = math.log(head.cutoff / (1 - head.cutoff)) if head.cutoff else edge
    if not encoder.data.scale and not edge:
        return weights
    slopes = floats(weights)[:2] / encoder.spread
    return np.array([*slopes, float(weights[2]) - slopes @ encoder.mean - edge])


def equation(formatter: NotationFormatter, line: Array, names: Sequence[str]) -> str:
    terms = [
        (value, formatter.show(abs(value)) + name)
        for value, name in zip(line, [*(f"·{n}" for n in names), ""], strict=True)
    ]
    text = "".join(
        f" {'−' if value < 0 else '+'} {term}"
        for value, term in terms
        if formatter.show(value) != "0"
    )
    return (text[3:] if text.startswith(" +") else "−" + text[3:] if text else "0") + " = 0"


class NeuronLine:
    def __init__(self, view: PlotView) -> None:
        self._view, self._session = view, view.session
        self.before = view.add_line(theme.colours.faint, 1.5, dashed=True)
        self.truth = view.add_line(theme.colours.good, 2.5, dashed=True)
        self.now = view.add_line(theme.colours.ink)
        self.equation = view.add(_Equation())
        self.handles = [view.add(_Handle(partial(self._drag, index))) for index in range(2)]
        # The handles' places, which stay under the pointer while one is dragged.
        self.grips = np.zeros((0, 2))
        self._dragging = False

    def refresh(self, across: Sequence[float], up: Sequence[float]) -> list[LegendEntry]:
        session, snapshot, plane = self._session, self._session.snapshot, self._session.plane
        ends: dict[Any, Array] = {self.before: np.zeros((0, 2)), self.now: np.zeros((0, 2))}
        keys, text = [], ""
        if has_line(snapshot, plane):
            order = [list(snapshot.compiled.encoder.columns).index(axis) for axis in plane.axes] + [
                2
            ]
            lines = {self.now: ("", snapshot.weights, theme.colours.ink, "line")}
            old = snapshot.trace.before
            if not session.playback.racing and (old != snapshot.weights).any():
                lines = {
                    self.before: (tr("before") + ": ", old, theme.colours.faint, "dashed"),
                    self.now: (tr("after") + ": ", snapshot.weights, theme.colours.ink, "line"),
                }
            for item, (word, weights, colour, mark) in lines.items():
                line = coefficients(snapshot, weights)[order]
                ends[item] = crossing(line, across, up)
                text = (
                    equation(session.formatter, line, plane.names)
                    if any(line[:2])
                    else tr("no line: both weights are 0")
                )
                keys.append(LegendEntry(word + text, colour, mark))
        recipe = session.project.data.recipe
        is_line = recipe and recipe.name == "line" and plane.axes == (0, 1)
        ends[self.truth] = crossing(np.array(TRUE_LINE), across, up)[: 2 * bool(is_line)]
        if is_line:
            keys.append(LegendEntry(tr("the true line"), theme.colours.good, "dashed"))
        for item, points in ends.items():
            item.setData(*points.T)
        is_read = len(ends[self.now]) and not session.playback.racing
        self.equation.present(text if is_read else "", ends[self.now], self._view.landmarks())
        if not self._dragging:
            points = ends[self.now]
            self.grips = np.array([[0.8, 0.2], [0.2, 0.8]]) @ points if len(points) else points
        movable = (
            len(self.grips) > 0 and session.allows("edit_weights") and not session.playback.racing
        )
        for index, handle in enumerate(self.handles):
            handle.setVisible(movable)
            if movable:
                handle.setData(pos=self.grips[index, None], size=theme.px(11))
        return keys

    def _drag(self, index: int, event: Any) -> None:
        """Turn the line about the other handle, keeping the weights' size and each side."""
        session, snapshot = self._session, self._session.snapshot
        self._dragging = not event.isFinish()
        point = self._view.view_box.mapSceneToView(event.scenePos())
        self.grips[index] = point.x(), point.y()
        encoder = snapshot.compiled.encoder
        first, second = encoder.encode(session.plane.cells(self.grips))[:, :2]
        weights = floats(snapshot.weights).astype(float)
        normal = np.array([second[1] - first[1], first[0] - second[0]])
        if length := np.hypot(*normal):
            size = max(np.hypot(*weights[:2]), 0.5) * (1 if normal @ weights[:2] >= 0 else -1)
            slopes = np.round(normal / length * size, 2)
            # What the sum must be on the line: 0, or ADALINE's threshold.
            edge = -float(coefficients(snapshot, np.zeros(3))[2])
            values = [
                *slopes.tolist(),
                round(edge - float(slopes @ second if index == 0 else slopes @ first), 2),
            ]
            session.attempt(
                lambda: session.set_weights(dict(enumerate(v + 0.0 for v in values)), merge="line")
            )


class _Equation(pg.GraphicsObject):
    """Written along the line, where it covers the fewest points, if the plot has room for it."""

    def __init__(self) -> None:
        super().__init__()
        self.text, self._ends, self._marks = "", np.zeros((0, 2)), np.zeros((0, 2))
        self.setZValue(4)

    def present(self, text: str, ends: Array, marks: Array) -> None:
        self.prepareGeometryChange()
        self.text, self._ends, self._marks = text, ends, marks[:: len(marks) // 60 + 1]
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def paint(self, painter: QPainter, *_: object) -> None:
        if self.text:
            any(self._write(painter, theme.font(size, True)) for size in (12, 10, 8.5))

    def _write(self, painter: QPainter, font: QFont) -> bool:
        world = painter.worldTransform()
        line = QLineF(
            *sorted((world.map(QPointF(*end)) for end in self._ends.tolist()), key=QPointF.x)
        )
        box = QRectF(QFontMetrics(font).boundingRect(self.text)).adjusted(-3, 0, 4, 0)
        place = QTransform.fromTranslate(line.center().x(), line.center().y()).rotate(-line.angle())
        gap = box.height() / 2 + theme.px(13)
        boxes = (
            box.translated(QPointF(along * line.length(), side * gap) - box.center())
            for along in (0, 0.15, -0.15, 0.3, -0.3)
            for side in (-1, 1)
        )
        sight, back = world.mapRect(self.viewRect()), world * place.inverted()[0]
        marks, pad = [back.map(QPointF(*mark)) for mark in self._marks.tolist()], theme.px(9)

        def covered(box: QRectF) -> int:
            return sum(map(box.adjusted(-pad, -pad, pad, pad).contains, marks))

        if best := min(
            (k for k in boxes if sight.contains(place.mapRect(k))), key=covered, default=None
        ):
            painter.setWorldTransform(place)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(best, theme.colour(theme.colours.card, 0.7))
            painter.setFont(font)
            painter.setPen(theme.colour(theme.colours.ink))
            painter.drawText(best, Qt.AlignmentFlag.AlignCenter, self.text)
        return best is not None


class _Handle(pg.ScatterPlotItem):
    def __init__(self, drag: Callable[[Any], None]) -> None:
        super().__init__(
            pen=theme.pen(theme.colours.ink, 1.5),
            brush=theme.colour(theme.colours.card),
            symbol="d",
        )
        self._drag = drag
        self.setZValue(6)
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setToolTip(tr("Drag to move the line"))

    def mouseDragEvent(self, event: Any) -> None:
        if not event.isStart() or len(self.pointsAt(event.buttonDownPos())):
            event.accept()
            self._drag(event)
