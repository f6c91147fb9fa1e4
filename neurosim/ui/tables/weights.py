"""The Weights pane: one layer's weights, their gradients or their last changes."""

from functools import partial

import numpy as np

from neurosim.data.editing.blocks import PastedBlock
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers import INPUTS
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, read_number, show_full, tr, tr_noop
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.ui.state.commands.number_edits import set_weights
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

MODES: dict[Kind, str] = {
    "weight": tr_noop("values"),
    "gradient": tr_noop("gradients"),
    "change": tr_noop("last change"),
}


class WeightsSource(CellSource):
    """One layer's matrix, with a row for each input and, after the names, a column for each unit.

    It keeps the snapshot for which it was made, since the session may move on before it is painted.
    """

    pinned = (0,)

    def __init__(self, session: Session, layer: int, kind: Kind) -> None:
        self.session = session
        self.formatter = session.formatter
        self.layer = layer
        self.kind = kind
        self._snapshot = session.snapshot
        self._focus = session.focus
        spec = self._snapshot.architecture.specs[layer]
        self.rows = spec.rows
        unit_names = [
            self.formatter.weight_column_name(layer, unit) for unit in range(spec.columns)
        ]
        self.titles = [tr("from ↓  to →"), *unit_names]
        self.samples = [self._longest_input_name(), *[self.formatter.show(-88, 10)] * spec.columns]
        # In the middle of an example, the gradients and changes are those of its own batch, and
        # appear as they are reached. Otherwise they are those of the last update.
        self._is_pending = bool(self._snapshot.position.stage) and kind != "weight"
        self._values = self._matrix()
        self._largest = 1.0
        if self._values is not None:
            self._largest = float(np.nan_to_num(abs(floats(self._values))).max()) or 1

    def cell(self, row: int, column: int) -> CellContent:
        formatter, colours = self.formatter, theme.colours
        if column == 0:
            return CellContent(self._input_name(row), verbatim=True)
        quantity = self._quantity(row, column)
        is_ahead = self._is_pending and not self._snapshot.reached(quantity.stage)
        if self._values is None or is_ahead:
            return CellContent("?", ink=colours.faint)
        value = self._values[row, column - 1] * formatter.sign(quantity)
        strength = np.nan_to_num(min(abs(float(value)) / self._largest, 1))
        focus = self._focus
        is_selected = (
            focus is not None and focus.kind in WEIGHT_KINDS and focus[1:4] == quantity[1:4]
        )
        return CellContent(
            formatter.show(value, 10),
            (value,),
            ink=colours.accent if is_selected else "",
            fill=theme.colour(colours.negative if value < 0 else colours.ink, 0.2 * strength),
            bold=is_selected,
        )

    def editable(self, row: int, column: int) -> str | None:
        if column and self.kind == "weight" and self.session.allows("edit_weights"):
            return show_full(self.cell(row, column).values[0])
        return None

    def edit(self, row: int, column: int, text: str) -> None:
        set_weights(self.session, {self._quantity(row, column): read_number(text)})

    def paste(self, row: int, column: int, block: PastedBlock) -> bool:
        column = max(column, 1)
        if self.editable(row, column) is None:
            return False
        rows, units = block.numbers.shape
        rows_left, units_left = self.rows - row, len(self.titles) - column
        if rows > rows_left or units > units_left:
            text = tr(
                "The block is {rows} × {columns}, and from this cell there is room for {room}. "
                "It needs a row for each input and a column for each unit.",
                rows=rows,
                columns=units,
                room=f"{rows_left} × {units_left}",
            )
            raise InputError(text)
        values = {
            self._quantity(row + down, column + across): value
            for (down, across), value in np.ndenumerate(block.numbers)
        }
        set_weights(self.session, values)
        return True

    def picked(self, row: int, column: int) -> None:
        session = self.session
        if column == 0:
            return
        compiled, step = session.snapshot.compiled, session.snapshot.position.step
        last_update_step = compiled.step_at(compiled.updates_at(step))
        if self.kind != "weight" and last_update_step and not self._is_pending:
            # The number belongs to the batch that last moved the weights.
            session.playback.go_to(Position(last_update_step), "picked")
        quantity = self._quantity(row, column)
        was_just_updated = (
            quantity.kind == "weight"
            and session.trace_view.has(quantity.with_kind("new"))
            and not session.snapshot.position.stage
            and last_update_step == step
        )
        session.select(quantity.with_kind("new") if was_just_updated else quantity)

    def _matrix(self) -> Array | None:
        """Return the numbers to show, as [input, unit], or None before the first update."""
        snapshot = self._snapshot
        if self.kind == "weight":
            return snapshot.architecture.matrices(snapshot.weights)[self.layer]
        trace = snapshot.current_batch if self._is_pending else snapshot.latest_update
        if trace is None:
            return None
        assert trace.update
        flat = trace.update.gradient if self.kind == "gradient" else trace.update.change
        return snapshot.architecture.matrices(flat)[self.layer]

    def _input_name(self, row: int) -> str:
        if self.formatter.is_bias(self.layer, row):
            return tr("threshold") if self.formatter.notation.threshold else tr("bias")
        return self.formatter.source_name(self.layer, row) or tr("weight")

    def _longest_input_name(self) -> str:
        """Return the text by which the first column is measured, if its title may be too short."""
        architecture = self._snapshot.architecture
        spec = architecture.specs[self.layer]
        if architecture.has_maps_or_sequence:
            rows = range(spec.bias_row)[-200:]
            return max((self.formatter.source_name(self.layer, row) for row in rows), key=len)
        if INPUTS in spec.sources:
            return max(self._snapshot.compiled.encoder.names, key=len)
        return ""

    def _quantity(self, row: int, column: int) -> Quantity:
        return Quantity(self.kind, self.layer, column - 1, row, self.session.snapshot.column)


class WeightsView(View):
    """Shows a `WeightsSource`, with controls to choose its layer and its kind of number."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._layer = 0
        self._kind: Kind = "weight"
        self._focus: Quantity | None = None
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Weights"))
        self.layers = flat_choice(
            self._show_layer, tr("Layer"), tr("The layer whose weights are shown")
        )
        self.modes = {
            kind: factory.tool_button(tr(text), partial(self._show_kind, kind))
            for kind, text in MODES.items()
        }
        for mode in self.modes.values():
            mode.setCheckable(True)
        self.corner = copy_button(self.table, session.say)
        controls = factory.row(self.layers, None, *self.modes.values(), margin=3, spacing=2)
        self.setLayout(factory.column(self.table, controls, spacing=0))

    def refresh(self) -> None:
        session, formatter, focus = self.session, self.session.formatter, self.session.focus
        if focus != self._focus and focus and focus.kind in WEIGHT_KINDS:
            self._layer = focus.layer
        self._focus = focus
        names = {}
        for layer, spec in enumerate(formatter.architecture.specs):
            if spec.rows:
                sources = ", ".join(map(formatter.layer_name, spec.sources))
                names[layer] = f"{sources} → {formatter.layer_name(layer)}"
        # After an edit the chosen layer may be gone, or have no weights.
        self._layer = min(names, key=lambda layer: abs(layer - self._layer))
        self.layers.present(names, self._layer)
        for kind, mode in self.modes.items():
            mode.setChecked(kind == self._kind)
        self.table.present(WeightsSource(session, self._layer, self._kind))

    def start_afresh(self) -> None:
        self._layer = 0
        self._kind = "weight"

    def _show_layer(self, layer: int) -> None:
        self._layer = layer
        self.refresh()

    def _show_kind(self, kind: Kind) -> None:
        self._kind = kind
        self.refresh()
