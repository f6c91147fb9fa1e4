"""The pane that opens a cell of a map: patch × filter = products. It explains other numbers too."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu

from neurosim.lab.runs.stages import Phase
from neurosim.language import tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.layers.window_grids import GridBuilder
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.ui.explain.explanation import ExplanationView
from neurosim.ui.explain.grids import Grids
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import FloatingEditor, flat_choice

# The number of a stage that is opened, for each phase.
_KIND_OF_PHASE: dict[Phase, Kind] = {
    "predict": "output",
    "loss": "loss",
    "backward": "delta",
    "update": "gradient",
}
_MOST_CELLS_OF_SMALL_MAP = 25


class CellView(View):
    """Shows a number of a convolution or a pooling as grids, and any other as a formula."""

    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The number that is open now, and the last cell of a map that was.
        self._open: Quantity | None = None
        self._cell: Quantity | None = None
        # The input channel whose patch and filter are shown.
        self._channel = 0
        self.picture = self.grids = Grids()
        self.grids.picked.connect(self._pick)
        self.grids.slid.connect(self._slide)
        self.explanation = ExplanationView(self, shares=(0.92, 0.92))
        self.about = factory.label(style="strong", wrap=False)
        self.sentence = factory.label(style="faint")
        self.channels = flat_choice(self._show_channel, tr("Channel"))
        self.formula = factory.tool_button(tr("As a formula"), self.refresh)
        self.formula.setCheckable(True)
        self.filters = factory.menu_tool(
            tr("Filters"), self._fill_filters, tr("Try a well-known filter")
        )
        self.corner = factory.container(
            factory.row(self.about, self.channels, self.filters, self.formula, spacing=2)
        )
        layout = factory.column(self.grids, self.explanation, self.sentence, spacing=2, margin=7)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def start_afresh(self) -> None:
        self._cell = None
        self._channel = 0

    def showEvent(self, event: QShowEvent) -> None:
        self.session.explaining.emit(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.explaining.emit(False)

    def refresh(self) -> None:
        session, formatter = self.session, self.session.formatter
        q = self._open = self._number_to_open()
        spec = formatter.architecture.specs[q.layer]
        channels = self._filter_channels(q.layer)
        self._channel = min(self._channel, max(channels - 1, 0))
        builder = GridBuilder(session.trace_view, session.is_revealed)
        calculation = EXPLAINERS[spec.kind].window_calculation(builder, q, self._channel)
        self.formula.setVisible(calculation is not None)
        has_grids = calculation is not None and not self.formula.isChecked()
        for part in (self.grids, self.sentence, self.about):
            part.setVisible(has_grids)
        self.explanation.setVisible(not has_grids)
        self.channels.setVisible(has_grids and channels > 1 and q.kind not in WEIGHT_KINDS)
        self.filters.setVisible(has_grids and channels > 0 and session.allows("edit_weights"))
        if calculation and has_grids:
            self.grids.present(calculation, formatter.notation.digits)
            self.about.setText(calculation.about)
            self.sentence.setText(calculation.sentence)
            names = {
                channel: formatter.map_name(spec.sources[0], channel) for channel in range(channels)
            }
            self.channels.present(names, self._channel)

    def _filter_channels(self, layer: int) -> int:
        """Return how many grids each of a layer's filters has, or 0 if it has no filters."""
        shape = self.session.snapshot.architecture.specs[layer].filter_shape
        return shape.channels if shape else 0

    def _number_to_open(self) -> Quantity:
        """Return the selected number or the latest stage's, or else the cell that was open."""
        session, snapshot = self.session, self.session.snapshot
        q, stage, specs = session.active_quantity, snapshot.stage, snapshot.architecture.specs
        if not q and stage and stage.layer >= 0:
            kind = _KIND_OF_PHASE[stage.phase]
            q = Quantity(kind, stage.layer, stage.unit, example=snapshot.column)
        map_layers = [layer for layer, spec in enumerate(specs) if spec.outputs_maps]
        cell = self._cell
        if cell and not (cell.layer in map_layers and cell.unit < specs[cell.layer].units):
            # The network has been edited since.
            cell = None
        if not q:
            cell = cell or self._first_cell(map_layers[0], 0)
            return cell._replace(example=snapshot.column)
        is_filter = q.kind == "weight" and self._filter_channels(q.layer)
        if is_filter and not session.trace_view.has(q.with_kind("gradient")):
            return self._cell_using(q, cell)._replace(example=snapshot.column)
        if q.kind in ("sum", "output") and q.layer in map_layers:
            self._cell = q
        return q

    def _cell_using(self, weight: Quantity, last_cell: Quantity | None) -> Quantity:
        """Turn to a filter's weight's channel, and return a cell that shows the filter at work."""
        spec = self.session.snapshot.architecture.specs[weight.layer]
        if weight.source < spec.bias_row:
            self._channel = weight.source * self._filter_channels(weight.layer) // spec.bias_row
        if (
            last_cell
            and last_cell.layer == weight.layer
            and spec.column_of(last_cell.unit) == weight.unit
        ):
            return last_cell
        return self._first_cell(weight.layer, weight.unit)

    def _first_cell(self, layer: int, channel: int) -> Quantity:
        """Return the strongest cell of a large map. A small one starts where a pencil would."""
        snapshot = self.session.snapshot
        cells = snapshot.architecture.specs[layer].units_of_column(channel)
        if len(cells) <= _MOST_CELLS_OF_SMALL_MAP or snapshot.has_open_question:
            return Quantity("output", layer, cells[0])
        sums = snapshot.trace.layers[layer].sum[cells.start : cells.stop, snapshot.column]
        return Quantity("output", layer, cells[int(np.argmax(sums))])

    def _pick(self, q: Quantity, box: QRectF) -> None:
        """Open an editor over a weight or a pixel that was clicked. Select any other number."""
        session = self.session
        text = number_edits.value_text(session, q)
        if text is None:
            session.select(q)
            return
        editor = FloatingEditor(self.grids, text, partial(self._type, q, self._open), self.grids)
        editor.setAccessibleName(session.trace_view.name(q))
        editor.open(box.toRect())

    def _type(self, q: Quantity, was_open: Quantity | None, text: str) -> None:
        """Set a number to a typed value, and stay on the cell that was open."""
        if was_open and was_open.kind not in WEIGHT_KINDS:
            self._cell = was_open
        number_edits.type_value(self.session, q, text)

    def _slide(self, down: int, across: int) -> None:
        """Select a neighbouring cell of the open map, or weight of the open filter."""
        q = self._open
        if not q:
            return
        spec = self.session.snapshot.architecture.specs[q.layer]
        if q.kind in WEIGHT_KINDS:
            # From the bias, the move starts at the filter's last weight.
            source = min(q.source, spec.bias_row - 1)
            moved = q._replace(source=_neighbour(source, spec.file_shape[1:], down, across))
        else:
            moved = q._replace(unit=_neighbour(q.unit, spec.output_shape, down, across))
        self.session.select(moved)

    def _show_channel(self, channel: int) -> None:
        self._channel = channel
        self.refresh()

    def _fill_filters(self, menu: QMenu) -> None:
        q = self._number_to_open()
        if self._filter_channels(q.layer):
            number_edits.fill_filters(self.session, menu, q)


def _neighbour(index: int, shape: tuple[int, ...], down: int, across: int) -> int:
    """Move a flat index into [channel, row, column] within its channel, stopping at the edges."""
    channel, row, column = np.unravel_index(index, shape)
    return int(np.ravel_multi_index((channel, row + down, column + across), shape, mode="clip"))
