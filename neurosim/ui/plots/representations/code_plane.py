"""The plane of an autoencoder's two middle units, and what each of its points decodes to."""

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QBoxLayout

from neurosim.data.columns import class_name
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.arithmetic import Array
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection import reconstruction
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.lab.inspection.reconstruction import Rebuilt
from neurosim.language import show, show_list, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.tables.gallery import Thumbnail
from neurosim.ui.tables.reconstructions import rebuilt_cell
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.shading import inked

_MOST_CLASSES = 10


class _Decoded(TableSource):
    def __init__(self, session: Session, rebuilt: list[Rebuilt]) -> None:
        self._formatter, self._rebuilt, self.rows = session.formatter, rebuilt, len(rebuilt)
        self.titles, self.samples = ["", tr("Output")], ["x₁₀", "8.88"]

    def cell(self, row: int, column: int) -> CellContent:
        rebuilt = self._rebuilt[row]
        return (
            rebuilt_cell(rebuilt, 0)
            if column
            else CellContent(self._formatter.column_name(rebuilt.name))
        )


class CodePlaneView(PointsView):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The point that was dragged to; none while it follows the example on the canvas.
        self._dragged_point: Array | None = None
        self.decoded: list[Rebuilt] = []
        self.place, self.image, self.table = (
            factory.label(style="strong"),
            Thumbnail(170),
            TableWidget(),
        )
        self.table.setAccessibleName(tr("What the point decodes to"))
        hint = factory.label(tr("Drag across the plane to decode each point."), "faint")
        side = factory.holding(factory.column(hint, self.place, self.image, self.table, None))
        side.setFixedWidth(theme.ui(170))
        column, beside = self.layout(), side.layout()
        assert isinstance(column, QBoxLayout)
        assert isinstance(beside, QBoxLayout)
        beside.setStretchFactor(self.table, 100)
        column.setDirection(QBoxLayout.Direction.LeftToRight)
        column.addLayout(factory.row(side, margin=8))
        column.setStretch(0, 1)
        self.plot.viewport().installEventFilter(self)

    def refresh(self) -> None:
        snapshot, formatter = self.session.snapshot, self.session.formatter
        layer = reconstruction.middle(snapshot.compiled)
        assert layer is not None
        rows = seen_rows(snapshot.compiled, 600)
        self.legend.present(self._show(rows, reconstruction.encoded(snapshot, rows)))
        # A bounded unit's whole range, or codes that start alike would look far apart.
        kind = ACTIVATIONS[snapshot.architecture.activation(layer, 0)]
        reach = np.array(kind.levels if kind.bounded else ())
        across, up = (padded(np.append(values, reach)) for values in self.points.T)
        self.set_axes(across, up, formatter.unit_name(layer, 0), formatter.unit_name(layer, 1))
        own = snapshot.trace.layers[layer].output[:, snapshot.column].astype(float)
        self._decode(
            own
            if self._dragged_point is None or snapshot.probe is not None
            else self._dragged_point
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            point = self.view_box.mapSceneToView(self.plot.mapToScene(event.position().toPoint()))
            self.drag_to(point)
        return False

    def drag_to(self, point: QPointF) -> None:
        self._dragged_point = np.clip(
            [point.x(), point.y()], *np.array(self.view_box.viewRange()).T
        )
        if self.session.snapshot.probe is not None:
            self.session.probe(None)
        self._decode(self._dragged_point)

    def _show(self, rows: Array, points: Array) -> list[LegendEntry]:
        """The points take their colours from a class that the network was never told."""
        data = self.session.project.data
        for column in filter(data.is_category, map(data.columns.index, reversed(data.ignored))):
            codes, classes = np.unique(data.rows.values[rows, column], return_inverse=True)
            if len(codes) <= _MOST_CLASSES and not np.isnan(codes).any():
                names = [class_name(data, column, code) for code in codes]
                return self.show_classes(rows, points, classes, names)
        return self.show_classes(rows, points, np.full(len(rows), -1), [])

    def _decode(self, point: Array) -> None:
        compiled = self.session.snapshot.compiled
        self.decoded = reconstruction.decoded(self.session.snapshot, point[None])
        self.show_ring(point)
        self.place.setText(f"({show_list(show(round(value, 2), 2) for value in point)}) →")
        images = kind_ui(compiled.project.data).example_images
        self.image.setVisible(images is not None)
        self.table.setVisible(images is None)
        if images:
            values = np.array([column.values for column in self.decoded])
            self.image.present(inked(images.of_reconstructions(compiled, values)[0]))
        else:
            self.table.present(_Decoded(self.session, self.decoded))
