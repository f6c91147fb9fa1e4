"""The canvas as a picture: laying the network out, zooming, animating and painting it."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, QVariantAnimation
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.connecting import Connector
from neurosim.ui.canvas.drawing import motion
from neurosim.ui.canvas.drawing.base import ClickArea
from neurosim.ui.canvas.header import CanvasHeader
from neurosim.ui.canvas.layout.geometry import HALF_UNIT, Geometry
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.margins import side_margins
from neurosim.ui.canvas.styles import MOST_ZOOM, style_of
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

_TOP_PADDING = 10
_BOTTOM_PADDING = 2


class _LayoutInputs(NamedTuple):
    """Everything that the layout depends on."""

    compiled: CompiledProject
    size: QSize
    zoom: float
    centre: QPointF
    # The controls that a lesson has hidden or locked.
    hidden: frozenset[str]
    locked: frozenset[str]
    scale: float
    style_state: object


class CanvasSurface(QWidget):
    """Shows the network. `Canvas` adds what the mouse and the keys do."""

    network_layout: Geometry
    connector: Connector

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.header = CanvasHeader(self, session)
        # These two are left by the latest painting.
        self.hit_regions: list[HitRegion] = []
        self.click_areas: list[ClickArea] = []
        self.zoom = 1.0
        # The share of the zoomed picture that lies to the left of and above the middle of the view.
        self._centre = QPointF(0.5, 0.5)
        self._layout_inputs: _LayoutInputs | None = None
        self._hover: Quantity | None = None
        self._shown_position = session.snapshot.position
        self._animation = QVariantAnimation(
            self, startValue=0.0, endValue=1.0, duration=motion.MILLISECONDS
        )
        self._animation.valueChanged.connect(lambda _: self.update())

    def refresh(self) -> None:
        """Show the session's snapshot, with an animation if it is one step on from the last."""
        session = self.session
        old = self._shown_position
        new = session.snapshot.position
        if new != old:
            self._animation.stop()
            is_next = new > old and new.step - old.step <= session.snapshot.compiled.batch
            if is_next and session.animates and not session.playback.is_playing_fast:
                self._animation.start()
        self._shown_position = new
        self._lay_out()
        self.update()

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """Multiply the zoom, within its limits, so that the point `about` stays where it is."""
        old_zoom = self.zoom
        self.zoom = min(max(old_zoom * factor, 1), MOST_ZOOM)
        middle = QRectF(self.rect()).center()
        offset = (about or middle) - middle
        self._pan(offset * (1 - self.zoom / old_zoom))

    def zoom_to_fit(self) -> None:
        """Zoom out until the whole network is on screen."""
        self.zoom_by(0)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._lay_out()
        geometry = self.network_layout
        is_animating = self._animation.state() == QVariantAnimation.State.Running
        time = self._animation.currentValue() if is_animating else 1
        drawing_class = style_of(self.session).drawing(self.session, geometry)
        with QPainter(self) as painter:
            painter.setRenderHints(
                painter.RenderHint.Antialiasing | painter.RenderHint.SmoothPixmapTransform
            )
            painter.setClipRect(geometry.viewport)
            drawing = drawing_class(painter, self.session, geometry, self._hover, time)
            drawing.draw()
            drawing.draw_moving_dots()
            if self.underMouse() or self.connector.source is not None:
                self.connector.paint(painter)
        self.hit_regions = drawing.hit_regions
        self.click_areas = drawing.click_areas

    def hit_region_at(self, point: QPointF) -> HitRegion | None:
        """Return the topmost number at a point, or else the weight of a link that passes by."""
        example = self.session.snapshot.column
        for region in reversed(self.hit_regions):
            if region.box.contains(point):
                cell = region.cell_at(point)
                # A slow network's canvas may have been painted for the example before.
                return cell._replace(quantity=cell.quantity._replace(example=example))
        if link := self.network_layout.link_at(point):
            weight = Quantity("weight", link.layer, link.unit, link.row, example)
            return HitRegion(QRectF(point, point), weight)
        return None

    def _pan(self, moved: QPointF) -> None:
        """Move the picture by so many pixels, but no further than to its edges."""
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
        old_inputs = self._layout_inputs
        self._layout_inputs = _LayoutInputs(
            compiled=compiled,
            size=self.size(),
            zoom=self.zoom,
            centre=self._centre,
            hidden=session.hidden,
            locked=session.locked,
            scale=theme.scale,
            style_state=style.layout_state(session),
        )
        if self._layout_inputs == old_inputs:
            return
        is_same_network = old_inputs is not None and old_inputs.compiled is compiled
        if not (is_same_network and style.keeps_hover):
            self._hover = None

        width = self.width() * min(self.zoom, style.most_widening(compiled.architecture))
        margins = sum(side_margins(compiled, self.width())) + theme.px(2 * HALF_UNIT)
        header_height = self.header.height(gap=(width - margins) / compiled.architecture.depth)
        viewport = QRectF(0, header_height, self.width(), self.height() - header_height)
        area = self._zoomed_area(viewport, width)
        self.network_layout = style.geometry(session, area, viewport, self.zoom)
        self.connector = Connector(self, session, self.network_layout)
        self.header.place(self.network_layout)

    def _zoomed_area(self, viewport: QRectF, width: float) -> QRectF:
        """Return where the whole picture lies, of which the part in `viewport` is on screen."""
        unzoomed_height = viewport.height() - theme.px(_TOP_PADDING + _BOTTOM_PADDING)
        height = unzoomed_height * self.zoom
        # How far the picture is scrolled each way, from 0 to 1.
        scroll_range = 1 - 1 / self.zoom or 1
        scroll_x = (self._centre.x() - 0.5 / self.zoom) / scroll_range
        scroll_y = (self._centre.y() - 0.5 / self.zoom) / scroll_range
        left = scroll_x * (viewport.width() - width)
        top = viewport.top() + theme.px(_TOP_PADDING) + scroll_y * (unzoomed_height - height)
        return QRectF(left, top, width, height)
