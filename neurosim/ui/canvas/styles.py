"""What the canvas does differently for a network of vectors, of maps and of sequences."""

from PySide6.QtCore import QRectF

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers.spec import Form
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.drawing.connections import ConnectionDrawing
from neurosim.ui.canvas.drawing.folded import FoldedDrawing, FoldedGeometry
from neurosim.ui.canvas.drawing.network import NetworkDrawing
from neurosim.ui.canvas.drawing.neuron import NeuronDrawing
from neurosim.ui.canvas.drawing.unrolled import UnrolledDrawing
from neurosim.ui.canvas.layout.geometry import Geometry
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.layout.margins import side_margins
from neurosim.ui.canvas.layout.sequence_columns import SequenceLayout
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

MOST_ZOOM = 40


class CanvasStyle:
    """Shows each layer as a column of units. The subclasses show maps and sequences."""

    # The layers have controls above them, and rings below them to drag a connection from.
    has_layer_controls = True
    # The caption gives the layers' sizes, and a key to the lines.
    explains_columns = True
    # The number under the pointer stays lit when the same network is laid out again.
    keeps_hover = False

    def layout_state(self, session: Session) -> object:
        """Return whatever the layout depends on, besides the network and the canvas itself."""
        return None

    def most_widening(self, architecture: Architecture) -> float:
        """Return how many times wider zooming may make the picture."""
        # A tall layer needs height to show its units, and has little use for as much width.
        return max(2, len(architecture.sizes) / 3)

    def geometry(self, session: Session, area: QRectF, viewport: QRectF, zoom: float) -> Geometry:
        """Lay the network out in `area`, of which `viewport` is on screen."""
        margins = side_margins(session.snapshot.compiled, round(viewport.width()))
        return Geometry(session.snapshot.architecture, area, viewport, margins, zoom)

    def drawing(self, session: Session, geometry: Geometry) -> type[ConnectionDrawing]:
        """Return the class that paints this layout."""
        return NeuronDrawing if geometry.is_close_up else NetworkDrawing

    def fallback_region(
        self, session: Session, geometry: Geometry, q: Quantity
    ) -> HitRegion | None:
        """Return the place that a selected number borrows when there is no room to draw it."""
        if q.kind not in ("weight", "inner"):
            return None
        unit = session.snapshot.architecture.specs[q.layer].units_of_column(q.unit)[0]
        return HitRegion(geometry.column(q.layer).box(unit), q)

    def panes_about(self, session: Session, q: Quantity) -> list[str]:
        """Return the keys of the panes that a click on this number brings forward."""
        is_hidden_unit = q.kind == "output" and (q.layer, q.unit) == session.hidden_unit
        if is_hidden_unit and not session.snapshot.compiled.is_pencil_sized:
            return ["favourites"]
        return []

    def leaves_out_explanation(self, session: Session) -> bool:
        """Return whether the picture needs the room that the explanation under it would take."""
        return False


class MapsCanvasStyle(CanvasStyle):
    """Shows the maps of convolutions and poolings as pictures, and other layers as columns."""

    explains_columns = False

    def most_widening(self, architecture: Architecture) -> float:
        return MOST_ZOOM

    def panes_about(self, session: Session, q: Quantity) -> list[str]:
        panes = super().panes_about(session, q)
        if session.snapshot.architecture.shows_maps(q.layer) and not theme.presenting:
            panes.append("cell")
        return panes

    def leaves_out_explanation(self, session: Session) -> bool:
        # A lesson that wants the cells explained lists the pane for that.
        return not session.offers("cell")


class SequenceCanvasStyle(CanvasStyle):
    """Shows a row for each position or, when folded, the layers once with their loops."""

    # Each layer has its menu in its title.
    has_layer_controls = False
    explains_columns = False
    keeps_hover = True

    def layout_state(self, session: Session) -> object:
        return session.viewpoint, session.snapshot.trace, session.snapshot.column

    def most_widening(self, architecture: Architecture) -> float:
        return MOST_ZOOM

    def geometry(self, session: Session, area: QRectF, viewport: QRectF, zoom: float) -> Geometry:
        if session.viewpoint.is_folded:
            return FoldedGeometry(session.snapshot.architecture, area, viewport, zoom)
        return SequenceLayout(session, area, viewport)

    def drawing(self, session: Session, geometry: Geometry) -> type[ConnectionDrawing]:
        return FoldedDrawing if session.viewpoint.is_folded else UnrolledDrawing

    def fallback_region(
        self, session: Session, geometry: Geometry, q: Quantity
    ) -> HitRegion | None:
        return HitRegion(geometry.column(q.layer).box(0), q)

    def panes_about(self, session: Session, q: Quantity) -> list[str]:
        return [] if theme.presenting else ["position"]

    def leaves_out_explanation(self, session: Session) -> bool:
        has_subject = session.active_quantity or session.snapshot.stage
        # A lesson that wants the positions explained lists the pane for that.
        return not (has_subject and session.offers("position"))


_STYLES: dict[Form, CanvasStyle] = {
    "vector": CanvasStyle(),
    "maps": MapsCanvasStyle(),
    "sequence": SequenceCanvasStyle(),
}


def style_of(session: Session) -> CanvasStyle:
    """Return the style for the network on screen."""
    return _STYLES[session.snapshot.architecture.form]
