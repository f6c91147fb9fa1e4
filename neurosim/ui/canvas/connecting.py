"""Dragging from a layer to a later one: the rings to drag from, and the line on its way."""

from functools import cached_property

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QWidget

from neurosim.engine.layers import INPUTS
from neurosim.language import tr
from neurosim.project.editing import structure_edits
from neurosim.ui.canvas.layout.geometry import Geometry, LayerColumn
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.canvas.menus.menu_action import add_actions, apply_edit
from neurosim.ui.canvas.styles import style_of
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme


class Connector:
    """Draws the rings and follows a drag from one, for one layout of the canvas."""

    def __init__(self, canvas: QWidget, session: Session, geometry: Geometry) -> None:
        self._canvas, self._session, self._geometry = canvas, session, geometry
        # While a line is being dragged: its layer, and its two ends.
        self.source: int | None = None
        self._start = self._end = QPointF()

    @cached_property
    def rings(self) -> dict[int, QPointF]:
        """Under each layer that could be joined to a later one."""
        geometry = self._geometry
        if (
            geometry.is_close_up
            or not style_of(self._session).has_layer_controls
            or not self._session.allows("edit_layers")
        ):
            return {}
        low = geometry.sight.bottom() - theme.px(7)

        def ring(column: LayerColumn) -> QPointF:
            if column.tiles.maps:
                return QPointF(column.x, min(geometry.foot - theme.px(4), low))
            is_covered = column.box(column.units - 1).bottom() > low - theme.px(6)
            return QPointF(column.x + (column.size / 2 + theme.px(7) if is_covered else 0), low)

        layers = range(INPUTS, len(geometry.columns) - 2)
        return {k: ring(geometry.columns[k + 1]) for k in layers if self._reach(k)}

    def ring_at(self, point: QPointF) -> int | None:
        near = (
            k for k, ring in self.rings.items() if (ring - point).manhattanLength() < theme.px(14)
        )
        return next(near, None)

    def begin(self, layer: int, point: QPointF) -> None:
        self.source, self._start, self._end = layer, point, point

    def move(self, point: QPointF) -> None:
        self._end = point
        self._canvas.update()

    def finish(self, point: QPointF) -> None:
        """With one way to connect, take it; with two, ask."""
        source, self.source, self._end = self.source, None, point
        self._canvas.update()
        if source is None:
            return
        session, layer = self._session, self._aimed_at()
        ways = (
            context_menus.connections(session.snapshot.architecture, source, layer)
            if layer > source
            else ()
        )
        actions = [
            action for action in ways if structure_edits.is_possible(session.project, action.edit)
        ]
        if not actions:
            session.say(tr("Drag to one of the later layers that light up."))
        elif len(actions) == 1:
            apply_edit(session, actions[0].edit)
        else:
            menu = QMenu(self._canvas)
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            add_actions(session, menu, actions)
            menu.popup(self._canvas.mapToGlobal(point.toPoint()))

    def paint(self, painter: QPainter) -> None:
        colours, radius = theme.colours, theme.px(4.5)
        painter.setBrush(theme.colour(colours.card))
        painter.setPen(theme.pen(colours.accent, 1.5))
        for ring in self.rings.values():
            painter.drawLine(ring, tip := ring + QPointF(2.6 * radius, 0))
            painter.drawPolyline([tip + QPointF(-3, -3), tip, tip + QPointF(-3, 3)])
            painter.drawEllipse(ring, radius, radius)
        if self.source is None:
            return
        painter.setPen(Qt.PenStyle.NoPen)
        sight = self._geometry.sight
        for layer in self._reach(self.source):
            column = self._geometry.columns[layer + 1]
            half = min(column.size / 2 + 8, self._geometry.gap / 2)
            painter.setBrush(
                theme.colour(colours.accent, 0.25 if layer == self._aimed_at() else 0.1)
            )
            painter.drawRoundedRect(
                QRectF(column.x - half, sight.top(), 2 * half, sight.height()), 8, 8
            )
        painter.setPen(theme.pen(colours.accent, 2.5, dashed=True))
        painter.drawLine(self._start, self._end)

    def _reach(self, source: int) -> list[int]:
        architecture = self._session.snapshot.architecture
        later = range(source + 1, architecture.depth)
        return [
            layer for layer in later if any(context_menus.connections(architecture, source, layer))
        ]

    def _aimed_at(self) -> int:
        columns = self._geometry.columns
        return INPUTS + min(range(len(columns)), key=lambda k: abs(columns[k].x - self._end.x()))
