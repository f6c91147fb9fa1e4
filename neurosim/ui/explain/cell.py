"""The pane that opens a cell of a map: patch × filter = products. It explains other numbers too."""

from functools import partial

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu

from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.language import tr
from neurosim.teaching.explain.window_grids import laid_out
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.ui.explain.explanation import ExplanationView
from neurosim.ui.explain.grids import Grids
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import Editor, flat_choice


class CellView(View):
    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The cell that was open last, the number that is open now, and the channel shown.
        self._cell: Quantity | None = None
        self.open: Quantity | None = None
        self._channel = 0
        self.picture = self.grids = Grids()
        self.grids.picked.connect(self._pick)
        self.grids.slid.connect(self._slide)
        self.explanation = ExplanationView(self, (0.92, 0.92))
        self.about, self.sentence = (
            factory.label(style="strong", wrap=False),
            factory.label(style="faint"),
        )
        self.channels = flat_choice(self._show_channel, tr("Channel"))
        self.formula = factory.tool(tr("As a formula"), self.refresh)
        self.formula.setCheckable(True)
        self.filters = factory.menu_tool(
            tr("Filters"), self._fill_filters, tr("Try a well-known filter")
        )
        self.corner = factory.holding(
            factory.row(self.about, self.channels, self.filters, self.formula, spacing=2)
        )
        layout = factory.column(self.grids, self.explanation, self.sentence, spacing=2, margin=7)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def start_afresh(self) -> None:
        self._cell, self._channel = None, 0

    def showEvent(self, event: QShowEvent) -> None:
        self.session.explaining.emit(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.explaining.emit(False)

    def refresh(self) -> None:
        session, formatter = self.session, self.session.formatter
        q = self.open = self._in_hand()
        spec = formatter.architecture.specs[q.layer]
        channels = self._filter_channels(q.layer)
        self._channel = min(self._channel, max(channels - 1, 0))
        layout = laid_out(session.trace_view, q, self._channel, session.is_revealed)
        self.formula.setVisible(layout is not None)
        layout = None if self.formula.isChecked() else layout
        for part in (self.grids, self.sentence, self.about):
            part.setVisible(layout is not None)
        self.explanation.setVisible(layout is None)
        self.channels.setVisible(layout is not None and channels > 1 and q.kind not in WEIGHT_KINDS)
        self.filters.setVisible(bool(layout and channels) and session.allows("edit_weights"))
        if layout:
            self.grids.present(layout, formatter.notation.digits)
            self.about.setText(layout.about)
            self.sentence.setText(layout.sentence)
            names = {k: formatter.map_name(spec.sources[0], k) for k in range(channels)}
            self.channels.present(names, self._channel)

    def _filter_channels(self, layer: int) -> int:
        """Return how many grids each of a layer's filters has, or 0 if it has no filters."""
        spec = self.session.snapshot.architecture.specs[layer]
        return spec.input_shapes[0][0] if isinstance(spec, ConvolutionSpec) else 0

    def _in_hand(self) -> Quantity:
        """The selected number or the latest step's. Failing those, the cell that was open."""
        session, snapshot = self.session, self.session.snapshot
        q, stage, specs = session.active_quantity, snapshot.stage, snapshot.architecture.specs
        if not q and stage and stage.layer >= 0:
            kinds = {"predict": "output", "loss": "loss", "backward": "delta", "update": "gradient"}
            q = Quantity(kinds[stage.phase], stage.layer, stage.unit, 0, snapshot.column)  # type: ignore[arg-type]
        is_filter = q and q.kind == "weight" and self._filter_channels(q.layer)
        map_layers = [layer for layer, spec in enumerate(specs) if spec.outputs_maps]
        if q and not (is_filter and not session.trace_view.has(q.like("gradient"))):
            if q.kind in ("sum", "output") and q.layer in map_layers:
                self._cell = q
            return q
        cell = self._cell
        if cell and not (cell.layer in map_layers and cell.unit < specs[cell.layer].units):
            cell = None
        if q and not (
            cell and cell.layer == q.layer and specs[q.layer].column_of(cell.unit) == q.unit
        ):
            cell = self._strongest(q.layer, q.unit)
        if q and q.source < specs[q.layer].bias_row:
            self._channel = q.source * specs[q.layer].input_shapes[0][0] // specs[q.layer].bias_row
        return (cell or self._strongest(map_layers[0], 0))._replace(example=snapshot.column)

    def _strongest(self, layer: int, column: int) -> Quantity:
        """Of a large map. A small one starts at its first cell, as a pencil does."""
        snapshot = self.session.snapshot
        cells = snapshot.architecture.specs[layer].uses(column)
        sums = snapshot.trace.layers[layer].sum[cells.start : cells.stop, snapshot.column]
        is_large = len(cells) > 25 and not snapshot.has_open_question
        return Quantity("output", layer, cells[int(np.argmax(sums)) if is_large else 0])

    def _pick(self, q: Quantity, box: QRectF) -> None:
        """A weight or a pixel is typed where it stands. Any other number is followed."""
        session = self.session
        if (text := number_edits.value_text(session, q)) is None:
            session.select(q)
            return
        cell = self.open
        editor = Editor(self.grids, text, partial(self._type, q, cell), self.grids)
        editor.setAccessibleName(session.trace_view.name(q))
        editor.open(box.toRect())

    def _type(self, q: Quantity, cell: Quantity | None, text: str) -> None:
        self._cell = cell if cell and cell.kind not in WEIGHT_KINDS else self._cell
        number_edits.type_value(self.session, q, text)

    def _slide(self, down: int, across: int) -> None:
        """To the next cell of the map, or to the next weight of the filter."""
        if not (q := self.open):
            return
        spec = self.session.snapshot.architecture.specs[q.layer]
        is_weight = q.kind in WEIGHT_KINDS
        shape = spec.file_shape[1:] if is_weight else spec.output_shape
        cell = np.unravel_index(min(q.source, spec.bias_row - 1) if is_weight else q.unit, shape)
        moved = int(
            np.ravel_multi_index(tuple(np.add(cell, (0, down, across))), shape, mode="clip")
        )
        self.session.select(q._replace(source=moved) if is_weight else q._replace(unit=moved))

    def _show_channel(self, channel: int) -> None:
        self._channel = channel
        self.refresh()

    def _fill_filters(self, menu: QMenu) -> None:
        q = self._in_hand()
        if self._filter_channels(q.layer):
            number_edits.fill_filters(self.session, menu, q)
