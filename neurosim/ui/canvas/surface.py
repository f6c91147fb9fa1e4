"""The canvas as a picture: laying the network out, zooming and painting it."""

from collections.abc import Callable

from PySide6.QtCore import QPointF, QRectF, QVariantAnimation
from PySide6.QtGui import (
    QPainter,
    QPaintEvent,
)
from PySide6.QtWidgets import QWidget

from neurosim.teaching.quantities import Quantity
from neurosim.ui.canvas import motion
from neurosim.ui.canvas.connecting import Connector
from neurosim.ui.canvas.drawing import Drawing
from neurosim.ui.canvas.folded import FoldedDrawing, folded_geometry
from neurosim.ui.canvas.geometry import Geometry, margins_of
from neurosim.ui.canvas.header import Header
from neurosim.ui.canvas.network import NetworkDrawing
from neurosim.ui.canvas.neuron import NeuronDrawing
from neurosim.ui.canvas.spots import Spot
from neurosim.ui.canvas.stations import Stations
from neurosim.ui.canvas.unrolled import UnrolledDrawing
from neurosim.ui.kit import theme
from neurosim.ui.state.session import Session

MOST_ZOOM = 40


class Surface(QWidget):
    layout_of_units: Geometry
    connector: Connector

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.header = Header(self, session)
        self.spots: list[Spot] = []
        self.buttons: list[tuple[QRectF, Callable[[], object]]] = []
        self.zoom = 1.0
        # The share of the zoomed picture that lies to the left of and above the middle of the view.
        self._centre = QPointF(0.5, 0.5)
        self._state: tuple[object, ...] = ()
        self._hover: Quantity | None = None
        self._position = session.bench.position
        self._flow = QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=motion.MILLISECONDS
        )
        self._flow.valueChanged.connect(lambda _: self.update())

    def refresh(self) -> None:
        session, position = self.session, self.session.bench.position
        if position != self._position:
            self._flow.stop()
            is_next = 0 <= position.step - self._position.step <= session.moment.problem.batch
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
        if self.session.moment.shape.length:
            return FoldedDrawing if self.session.viewpoint.is_folded else UnrolledDrawing
        return NeuronDrawing if self.layout_of_units.is_close_up else NetworkDrawing

    def spot_at(self, point: QPointF) -> Spot | None:
        spot = next((spot for spot in reversed(self.spots) if spot.box.contains(point)), None)
        if not spot and (link := self.layout_of_units.link_at(point)):
            q = Quantity("weight", link.layer, link.unit, link.source, self.session.moment.column)
            return Spot(QRectF(point, point), q)
        if not spot:
            return None
        # A slow network's canvas may have been painted for the example before.
        spot = spot.at(point)
        return spot._replace(quantity=spot.quantity._replace(example=self.session.moment.column))

    def _pan(self, moved: QPointF) -> None:
        edge = 0.5 / self.zoom
        x = self._centre.x() - moved.x() / (self.width() * self.zoom)
        y = self._centre.y() - moved.y() / (self.height() * self.zoom)
        self._centre = QPointF(min(max(x, edge), 1 - edge), min(max(y, edge), 1 - edge))
        self.update()

    def _lay_out(self) -> None:
        session, problem = self.session, self.session.moment.problem
        state = (
            problem,
            self.size(),
            self.zoom,
            self._centre,
            session.hidden,
            session.locked,
            theme.scale,
            problem.shape.length
            and (session.viewpoint, session.moment.trace, session.moment.column),
        )
        if state == self._state:
            return
        self._state, self._hover = (
            state,
            self._hover
            if self._state and problem.shape.length and self._state[0] is problem
            else None,
        )
        sizes, margins = problem.shape.sizes, margins_of(session.book, self.width())
        # A tall layer needs height to show its units, and has little use for as much width.
        most = MOST_ZOOM if problem.shape.has_positions else max(2, len(sizes) / 3)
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
        if not problem.shape.length:
            self.layout_of_units = Geometry(problem.shape, area, sight, margins, self.zoom)
        elif session.viewpoint.is_folded:
            self.layout_of_units = folded_geometry(problem.shape, area, sight, self.zoom)
        else:
            self.layout_of_units = Stations(session, area, sight)
        self.connector = Connector(self, session, self.layout_of_units)
        self.header.place(self.layout_of_units)
