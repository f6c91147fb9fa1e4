"""The latent space of an autoencoder whose middle layer has two units.

The outputs of those two units are an example's "code", so each example is a point of a plane. The
user can drag to any point of it, and see what the rest of the network decodes that point to.
"""

import numpy as np
from PySide6.QtCore import QEvent, QObject, Qt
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
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.shading import inked

_MOST_EXAMPLES = 600
_MOST_CLASSES = 10
_SIDE_PANEL_WIDTH = 170


class CodePlaneView(PointsView):
    """Plots the examples' codes, beside a picture or a table of what one point decodes to."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # Until the user drags to a point, the code of the example on the canvas is decoded.
        self._dragged_point: Array | None = None

        # This label gives the coordinates of the point that is decoded.
        self.place = factory.label(style="strong")
        self.image = Thumbnail(_SIDE_PANEL_WIDTH)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("What the point decodes to"))
        hint = factory.label(tr("Drag across the plane to decode each point."), "faint")
        side_layout = factory.column(hint, self.place, self.image, self.table, None)
        side_layout.setStretchFactor(self.table, 100)
        side_panel = factory.container(side_layout)
        side_panel.setFixedWidth(theme.control_px(_SIDE_PANEL_WIDTH))

        self.main_layout.setDirection(QBoxLayout.Direction.LeftToRight)
        self.main_layout.addLayout(factory.row(side_panel, margin=8))
        self.main_layout.setStretch(0, 1)
        self.plot.viewport().installEventFilter(self)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        layer = reconstruction.middle(snapshot.compiled)
        assert layer is not None
        rows = seen_rows(snapshot.compiled, _MOST_EXAMPLES)
        self.legend.present(self._plot_codes(rows, reconstruction.encoded(snapshot, rows)))

        # The axes span all of a bounded activation's range, or similar codes would look far apart.
        activation = ACTIVATIONS[snapshot.architecture.activation(layer, 0)]
        limits = np.array(activation.no_yes_values if activation.bounded else ())
        x_range, y_range = (padded(np.append(values, limits)) for values in self.points.T)
        unit_name = self.session.formatter.unit_name
        self.set_axes(x_range, y_range, unit_name(layer, 0), unit_name(layer, 1))

        if self._dragged_point is None or snapshot.probe is not None:
            self._show_decoded(
                snapshot.trace.layers[layer].output[:, snapshot.column].astype(float)
            )
        else:
            self._show_decoded(self._dragged_point)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QMouseEvent) and event.buttons() & Qt.MouseButton.LeftButton:
            self._drag_to(self.point_at(event.position()))
        return False

    def _drag_to(self, point: Array) -> None:
        low, high = np.array(self.view_box.viewRange()).T
        self._dragged_point = np.clip(point, low, high)
        if self.session.snapshot.probe is not None:
            self.session.probe(None)
        self._show_decoded(self._dragged_point)

    def _plot_codes(self, rows: Array, codes: Array) -> list[LegendEntry]:
        """Draw the points, and return the legend's entries.

        They are coloured by the last ignored column that has a few classes, if there is one. That
        shows whether the network has grouped the examples without being given their classes.
        """
        data = self.session.project.data
        for name in reversed(data.ignored):
            column = data.columns.index(name)
            if not data.is_category(column):
                continue
            values, classes = np.unique(data.rows.values[rows, column], return_inverse=True)
            if len(values) <= _MOST_CLASSES and not np.isnan(values).any():
                class_names = [class_name(data, column, value) for value in values]
                return self.show_classes(rows, codes, classes, class_names)
        return self.show_without_classes(rows, codes)

    def _show_decoded(self, point: Array) -> None:
        """Ring a point, and show its decoding in the side panel."""
        snapshot = self.session.snapshot
        decoded = reconstruction.decoded(snapshot, point[None])
        self.show_ring(point)
        self.place.setText(f"({show_list(show(round(value, 2), 2) for value in point)}) →")
        images = kind_ui(snapshot.compiled.project.data).example_images
        self.image.setVisible(images is not None)
        self.table.setVisible(images is None)
        if images:
            values = np.array([column.values for column in decoded])
            self.image.present(inked(images.of_reconstructions(snapshot.compiled, values)[0]))
        else:
            self.table.present(_DecodedSource(self.session, decoded))


class _DecodedSource(CellSource):
    """A row for each column of the data, with its name and the value that it was decoded to."""

    def __init__(self, session: Session, decoded: list[Rebuilt]) -> None:
        self._formatter = session.formatter
        self._decoded = decoded
        self.rows = len(decoded)
        self.titles = ["", tr("Output")]
        self.samples = ["x₁₀", "8.88"]

    def cell(self, row: int, column: int) -> CellContent:
        rebuilt = self._decoded[row]
        if column == 0:
            return CellContent(self._formatter.column_name(rebuilt.name))
        return rebuilt_cell(rebuilt, 0)
