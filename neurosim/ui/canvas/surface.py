"""The canvas as a picture: laying the network out, zooming and painting it."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.connecting import Connector
from neurosim.ui.canvas.drawing import motion
from neurosim.ui.canvas.header import Header
from neurosim.ui.canvas.layout.geometry import Geometry, margins_of
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.styles import MOST_ZOOM, style_of
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme


class Surface(QWidget):
    """Shows the network. `Canvas` adds what the mouse and the keys do."""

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
            drawing_class = style_of(self.session).drawing(self.session, geometry)
            drawing = drawing_class(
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
        """Work out where everything stands, unless nothing that this depends on has changed."""
        session = self.session
        compiled = session.snapshot.compiled
        style = style_of(session)
        state = (
            compiled,
            self.size(),
            self.zoom,
            self._centre,
            session.hidden,
            session.locked,
            theme.scale,
            style.layout_state(session),
        )
        if state == self._state:
            return
        is_same_network = bool(self._state) and self._state[0] is compiled
        if not (is_same_network and style.keeps_hover):
            self._hover = None
        self._state = state

        width = self.width() * min(self.zoom, style.most_widening(compiled.architecture))
        margins = sum(margins_of(session.formatter, self.width()))
        top = self.header.height((width - margins - theme.px(68)) / compiled.architecture.depth)
        sight = QRectF(0, top, self.width(), self.height() - top)
        area = self._zoomed_area(sight, width)
        self.layout_of_units = style.geometry(session, area, sight, self.zoom)
        self.connector = Connector(self, session, self.layout_of_units)
        self.header.place(self.layout_of_units)

    def _zoomed_area(self, sight: QRectF, width: float) -> QRectF:
        """Return where the whole picture lies, of which the part in `sight` is on screen."""
        unzoomed_height = sight.height() - theme.px(12)
        area = QRectF(0, 0, width, unzoomed_height * self.zoom)
        travel = 1 - 1 / self.zoom or 1
        across = (self._centre.x() - 0.5 / self.zoom) / travel
        down = (self._centre.y() - 0.5 / self.zoom) / travel
        spare_height = unzoomed_height - area.height()
        area.moveTo(
            across * (sight.width() - width), sight.top() + theme.px(10) + down * spare_height
        )
        return area
