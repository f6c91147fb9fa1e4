"""The canvas as a picture: laying the network out, zooming and painting it."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QWidget

from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.connecting import Connector
from neurosim.ui.canvas.drawing import motion
from neurosim.ui.canvas.drawing.base import Drawing
from neurosim.ui.canvas.drawing.folded import FoldedDrawing, folded_geometry
from neurosim.ui.canvas.drawing.network import NetworkDrawing
from neurosim.ui.canvas.drawing.neuron import NeuronDrawing
from neurosim.ui.canvas.drawing.unrolled import UnrolledDrawing
from neurosim.ui.canvas.header import Header
from neurosim.ui.canvas.layout.geometry import Geometry, margins_of
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.sequence_columns import SequenceLayout
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

MOST_ZOOM = 40


class Surface(QWidget):
    layout_of_units: Geometry
    connector: Connector

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.header = Header(self, session)
        self.spots: list[HitRegion] = []
        self.buttons: list[tuple[QRectF, Callable[[], object]]] = []
        self.zoom = 1.0
        # The share of the zoomed picture that lies to the left of and above the middle of the view.
        self._centre = QPointF(0.5, 0.5)
        self._state: tuple[object, ...] = ()
        self._hover: Quantity | None = None
        self._position = session.snapshot.position
        self._flow = QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=motion.MILLISECONDS
        )
        self._flow.valueChanged.connect(lambda _: self.update())

    def refresh(self) -> None:
        session, position = self.session, self.session.snapshot.position
        if position != self._position:
            self._flow.stop()
            is_next = 0 <= position.step - self._position.step <= session.snapshot.compiled.batch
            if (
                session.animates
                and position > self._position
                and is_next
                and not session.playback.racing
            ):
                self._flow.start()
        self._position = position
        self._lay_out()
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """A factor of 0 fits the whole network."""
        old, self.zoom = self.zoom, min(max(self.zoom * factor, 1), MOST_ZOOM)
        offset = (about or QRectF(self.rect()).center()) - QRectF(self.rect()).center()
        self._pan(offset * (1 - self.zoom / old))

    def paintEvent(self, event: QPaintEvent) -> None:
        self._lay_out()
        geometry = self.layout_of_units
        flowing = self._flow.state() == QVariantAnimation.State.Running
        with QPainter(self) as painter:
            painter.setRenderHints(
                painter.RenderHint.Antialiasing | painter.RenderHint.SmoothPixmapTransform
            )
            painter.setClipRect(geometry.sight)
            drawing = self._kind_of_drawing(
                painter,
                self.session,
                geometry,
                self._hover,
                self._flow.currentValue() if flowing else 1,
            )
            drawing.draw()
            drawing.travellers()
            if self.underMouse() or self.connector.source is not None:
                self.connector.paint(painter)
        self.spots, self.buttons = drawing.spots, drawing.buttons

    @property
    def _kind_of_drawing(self) -> type[Drawing]:
        if self.session.snapshot.architecture.sequence_length:
            return FoldedDrawing if self.session.viewpoint.is_folded else UnrolledDrawing
        return NeuronDrawing if self.layout_of_units.is_close_up else NetworkDrawing

    def spot_at(self, point: QPointF) -> HitRegion | None:
        spot = next((spot for spot in reversed(self.spots) if spot.box.contains(point)), None)
        if not spot and (link := self.layout_of_units.link_at(point)):
            q = Quantity("weight", link.layer, link.unit, link.source, self.session.snapshot.column)
            return HitRegion(QRectF(point, point), q)
        if not spot:
            return None
        # A slow network's canvas may have been painted for the example before.
        spot = spot.at(point)
        return spot._replace(quantity=spot.quantity._replace(example=self.session.snapshot.column))

    def _pan(self, moved: QPointF) -> None:
        edge = 0.5 / self.zoom
        x = self._centre.x() - moved.x() / (self.width() * self.zoom)
        y = self._centre.y() - moved.y() / (self.height() * self.zoom)
        self._centre = QPointF(min(max(x, edge), 1 - edge), min(max(y, edge), 1 - edge))
        self.update()

    def _lay_out(self) -> None:
        session, compiled = self.session, self.session.snapshot.compiled
        state = (
            compiled,
            self.size(),
            self.zoom,
            self._centre,
            session.hidden,
            session.locked,
            theme.scale,
            compiled.architecture.sequence_length
            and (session.viewpoint, session.snapshot.trace, session.snapshot.column),
        )
        if state == self._state:
            return
        self._state, self._hover = (
            state,
            self._hover
            if self._state and compiled.architecture.sequence_length and self._state[0] is compiled
            else None,
        )
        sizes, margins = compiled.architecture.sizes, margins_of(session.formatter, self.width())
        # A tall layer needs height to show its units, and has little use for as much width.
        most = MOST_ZOOM if compiled.architecture.has_positions else max(2, len(sizes) / 3)
        width = self.width() * min(self.zoom, most)
        top = self.header.height((width - sum(margins) - theme.px(68)) / (len(sizes) - 1))
        sight = QRectF(0, top, self.width(), self.height() - top)
        area = QRectF(0, 0, width, (sight.height() - theme.px(12)) * self.zoom)
        travel = 1 - 1 / self.zoom or 1
        across, down = (
            (c - 0.5 / self.zoom) / travel for c in (self._centre.x(), self._centre.y())
        )
        spare = sight.height() - theme.px(12) - area.height()
        area.moveTo(across * (sight.width() - width), top + theme.px(10) + down * spare)
        if not compiled.architecture.sequence_length:
            self.layout_of_units = Geometry(compiled.architecture, area, sight, margins, self.zoom)
        elif session.viewpoint.is_folded:
            self.layout_of_units = folded_geometry(compiled.architecture, area, sight, self.zoom)
        else:
            self.layout_of_units = SequenceLayout(session, area, sight)
        self.connector = Connector(self, session, self.layout_of_units)
        self.header.place(self.layout_of_units)
