"""The Weights pane: one layer's weights, their gradients or their last changes."""

from functools import partial

import numpy as np

from neurosim.data.editing.blocks import PastedBlock
from neurosim.engine.arithmetic import floats
from neurosim.engine.layers import INPUTS
from neurosim.lab.runs.stages import Position
from neurosim.language import InputError, read_number, show_full, tr, tr_noop
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Kind, Quantity
from neurosim.ui.state.number_edits import set_weights
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

MODES: dict[Kind, str] = {
    "weight": tr_noop("values"),
    "gradient": tr_noop("gradients"),
    "change": tr_noop("last change"),
}


class WeightsSource(TableSource):
    pinned = (0,)

    def __init__(self, session: Session, layer: int, kind: Kind) -> None:
        self.session, self.formatter, self.layer, self.kind = (
            session,
            session.formatter,
            layer,
            kind,
        )
        snapshot, architecture = session.snapshot, session.snapshot.architecture
        # A painting shows the moment for which this source was made, even if that has passed.
        self._snapshot, self._focus = snapshot, session.focus
        self.rows = architecture.specs[layer].rows
        units = range(architecture.specs[layer].columns)
        self.titles = [
            tr("from ↓  to →"),
            *(self.formatter.holder_name(layer, unit) for unit in units),
        ]
        longest = (
            max(snapshot.compiled.encoder.names, key=len)
            if INPUTS in architecture.specs[layer].sources
            else ""
        )
        if architecture.has_positions:
            rows = range(architecture.specs[layer].bias_row)[-200:]
            longest = max((self.formatter.source_name(layer, row) for row in rows), key=len)
        self.samples = [longest, *[self.formatter.show(-88, 10)] * len(units)]
        # In mid-example they are this batch's, as they come; otherwise those of the last update.
        self._pending = bool(snapshot.position.stage) and kind != "weight"
        flat = snapshot.weights if kind == "weight" else None
        if flat is None and (
            trace := snapshot.current_batch if self._pending else snapshot.latest_update
        ):
            assert trace.update
            flat = trace.update.g if kind == "gradient" else trace.update.change
        self._values = None if flat is None else architecture.matrices(flat)[layer]
        if self._values is not None:
            self._largest = float(np.nan_to_num(abs(floats(self._values)).max())) or 1

    def cell(self, row: int, column: int) -> CellContent:
        formatter, colours = self.formatter, theme.colours
        if not column:
            bias = tr("threshold") if formatter.notation.threshold else tr("bias")
            name = formatter.source_name(self.layer, row) or tr("weight")
            return CellContent(bias if formatter.is_bias(self.layer, row) else name, verbatim=True)
        q = self._quantity(row, column)
        if self._values is None or (self._pending and not self._snapshot.reached(q.stage)):
            return CellContent("?", ink=colours.faint)
        value = self._values[row, column - 1] * formatter.sign(q)
        strength = min(abs(float(value)) / self._largest, 1)
        fill = theme.colour(
            colours.negative if value < 0 else colours.ink, 0.2 * np.nan_to_num(strength)
        )
        focus = self._focus
        lit = focus is not None and focus.kind in WEIGHT_KINDS and focus[1:4] == q[1:4]
        return CellContent(
            formatter.show(value, 10), (value,), colours.accent if lit else "", fill, lit
        )

    def editable(self, row: int, column: int) -> str | None:
        if column and self.kind == "weight" and self.session.allows("edit_weights"):
            return show_full(self.cell(row, column).values[0])
        return None

    def edit(self, row: int, column: int, text: str) -> None:
        set_weights(self.session, {self._quantity(row, column): read_number(text)})

    def paste(self, row: int, column: int, block: PastedBlock) -> bool:
        if self.editable(row, max(column, 1)) is None:
            return False
        rows, units = block.numbers.shape
        room = self.rows - row, len(self.titles) - (column := max(column, 1))
        if rows > room[0] or units > room[1]:
            text = tr(
                "The block is {rows} × {columns}, and from this cell there is room for {room}. "
                "It needs a row for each input and a column for each unit.",
                rows=rows,
                columns=units,
                room=f"{room[0]} × {room[1]}",
            )
            raise InputError(text)
        cells = np.ndenumerate(block.numbers)
        set_weights(self.session, {self._quantity(row + k, column + j): v for (k, j), v in cells})
        return True

    def picked(self, row: int, column: int) -> None:
        session = self.session
        if not column:
            return
        compiled, step = session.snapshot.compiled, session.snapshot.position.step
        done = compiled.step_at(compiled.updates_at(step))
        if self.kind != "weight" and done and not self._pending:
            # The number belongs to the batch that last moved the weights.
            session.playback.go_to(Position(done), "picked")
        q = self._quantity(row, column)
        updated = (
            q.kind == "weight"
            and session.trace_view.has(q.like("new"))
            and not session.snapshot.position.stage
            and done == step
        )
        session.select(q.like("new") if updated else q)

    def _quantity(self, row: int, column: int) -> Quantity:
        return Quantity(self.kind, self.layer, column - 1, row, self.session.snapshot.column)


class WeightsView(View):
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
            kind: factory.tool(tr(text), partial(self._show_kind, kind))
            for kind, text in MODES.items()
        }
        for mode in self.modes.values():
            mode.setCheckable(True)
        self.corner = copy_button(self.table, session.say)
        self.setLayout(
            factory.column(
                self.table,
                factory.row(self.layers, None, *self.modes.values(), margin=3, spacing=2),
                spacing=0,
            )
        )

    def refresh(self) -> None:
        session, formatter, focus = self.session, self.session.formatter, self.session.focus
        if focus != self._focus and focus and focus.kind in WEIGHT_KINDS:
            self._layer = focus.layer
        self._focus = focus
        names = {
            k: f"{', '.join(map(formatter.layer_name, spec.sources))} → {formatter.layer_name(k)}"
            for k, spec in enumerate(formatter.architecture.specs)
            if spec.rows
        }
        self._layer = min(names, key=lambda k: abs(k - self._layer))
        self.layers.present(names, self._layer)
        for kind, mode in self.modes.items():
            mode.setChecked(kind == self._kind)
        self.table.present(WeightsSource(session, self._layer, self._kind))

    def start_afresh(self) -> None:
        self._layer, self._kind = 0, "weight"

    def _show_layer(self, layer: int) -> None:
        self._layer = layer
        self.refresh()

    def _show_kind(self, kind: Kind) -> None:
        self._kind = kind
        self.refresh()
