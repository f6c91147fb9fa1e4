"""Connecting two layers by dragging from a ring under one of them to a later one."""

from functools import cached_property

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QMenu, QWidget

from neurosim.engine.layers import INPUTS
from neurosim.language import tr
from neurosim.project.editing import structure_edits
from neurosim.ui.canvas.layout.geometry import Geometry, LayerColumn
from neurosim.ui.canvas.menus.context_menus import connection_actions
from neurosim.ui.canvas.menus.menu_action import add_actions, apply_edit
from neurosim.ui.canvas.styles import style_of
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

_RING_RADIUS = 4.5
# The room between a ring's centre and the canvas's edge, or a unit beside it.
_RING_CLEARANCE = 7
_GRAB_DISTANCE = 14


class Connector:
    """Draws the rings and follows a drag from one, for one layout of the canvas."""

    def __init__(self, canvas: QWidget, session: Session, geometry: Geometry) -> None:
        self._canvas = canvas
        self._session = session
        self._geometry = geometry
        # While a line is being dragged: the layer that it comes from, and its two ends.
        self.source: int | None = None
        self._start = QPointF()
        self._end = QPointF()

    @cached_property
    def rings(self) -> dict[int, QPointF]:
        """The centre of the ring under each layer that could be joined to a later one."""
        session = self._session
        can_connect = style_of(session).has_layer_controls and session.allows("edit_layers")
        if self._geometry.is_close_up or not can_connect:
            return {}
        rings = {}
        for layer, column in enumerate(self._geometry.columns[:-1], INPUTS):
            if self._reachable_layers(layer):
                rings[layer] = self._ring_centre(column)
        return rings

    def ring_at(self, point: QPointF) -> int | None:
        """Return the layer whose ring is at a point, if any."""
        for layer, centre in self.rings.items():
            if (centre - point).manhattanLength() < theme.px(_GRAB_DISTANCE):
                return layer
        return None

    def begin(self, layer: int, point: QPointF) -> None:
        """Start to drag a line from a layer."""
        self.source = layer
        self._start = point
        self._end = point

    def move(self, point: QPointF) -> None:
        """Move the free end of the line."""
        self._end = point
        self._canvas.update()

    def finish(self, point: QPointF) -> None:
        """Connect to the layer nearest to a point. If there are two ways to do so, ask which."""
        source = self.source
        self.source = None
        self.move(point)
        if source is None:
            return
        session = self._session
        layer = self._nearest_layer()
        actions = []
        if layer > source:
            for action in connection_actions(session.snapshot.architecture, source, layer):
                if structure_edits.is_possible(session.project, action.edit):
                    actions.append(action)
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
        """Paint the rings and, during a drag, the line and the layers that it could go to."""
        self._paint_rings(painter)
        if self.source is not None:
            self._tint_reachable_layers(painter, self.source)
            painter.setPen(theme.pen(theme.colours.accent, 2.5, dashed=True))
            painter.drawLine(self._start, self._end)

    def _paint_rings(self, painter: QPainter) -> None:
        """Paint each ring, with a small arrow that points to the right."""
        radius = theme.px(_RING_RADIUS)
        painter.setBrush(theme.colour(theme.colours.card))
        painter.setPen(theme.pen(theme.colours.accent, 1.5))
        for centre in self.rings.values():
            tip = centre + QPointF(2.6 * radius, 0)
            painter.drawLine(centre, tip)
            painter.drawPolyline([tip + QPointF(-3, -3), tip, tip + QPointF(-3, 3)])
            painter.drawEllipse(centre, radius, radius)

    def _tint_reachable_layers(self, painter: QPainter, source: int) -> None:
        viewport = self._geometry.viewport
        painter.setPen(Qt.PenStyle.NoPen)
        for layer in self._reachable_layers(source):
            column = self._geometry.column(layer)
            half_width = min(column.size / 2 + 8, self._geometry.gap / 2)
            box = QRectF(column.x - half_width, viewport.top(), 2 * half_width, viewport.height())
            alpha = 0.25 if layer == self._nearest_layer() else 0.1
            painter.setBrush(theme.colour(theme.colours.accent, alpha))
            painter.drawRoundedRect(box, 8, 8)

    def _ring_centre(self, column: LayerColumn) -> QPointF:
        y = self._geometry.viewport.bottom() - theme.px(_RING_CLEARANCE)
        if column.tiles.maps:
            return QPointF(column.x, min(self._geometry.captions_top - theme.px(4), y))
        would_cover_unit = column.box(column.units - 1).bottom() > y - theme.px(6)
        if would_cover_unit:
            return QPointF(column.x + column.size / 2 + theme.px(_RING_CLEARANCE), y)
        return QPointF(column.x, y)

    def _reachable_layers(self, source: int) -> list[int]:
        architecture = self._session.snapshot.architecture
        later = range(source + 1, architecture.depth)
        return [layer for layer in later if connection_actions(architecture, source, layer)]

    def _nearest_layer(self) -> int:
        """Return the layer whose column is nearest to the free end of the line."""
        layers = range(INPUTS, len(self._geometry.columns) - 1)
        return min(layers, key=lambda layer: abs(self._geometry.column(layer).x - self._end.x()))
