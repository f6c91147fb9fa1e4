"""The pane that opens a row of a sequence: attention's sums, an LSTM's gates, or a gradient."""

from PySide6.QtGui import QHideEvent, QShowEvent

from neurosim.engine.layers.attention import AttentionSpec
from neurosim.engine.layers.lstm import LstmSpec
from neurosim.language import tr
from neurosim.teaching.explain import position_tables
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.ui.explain.explanation import ExplanationView
from neurosim.ui.explain.gates import Gates
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme


class LedgerSource(TableSource):
    pinned = (0,)

    def __init__(self, view: "PositionView", ledger: position_tables.PositionTable) -> None:
        self._view, self._ledger, self._formatter = view, ledger, view.session.formatter
        self.rows, self.titles = len(ledger.lines), ["", *ledger.titles, tr("total")]
        number = self._formatter.show(-8, 10)
        self.samples = [
            max((k.title for k in ledger.lines), key=len),
            *[number] * len(self.titles[1:]),
        ]
        # All are taken now, since the session may have moved on by the time they are painted.
        self._looks = [
            [self._look(row, column) for column in range(len(self.titles))]
            for row in range(self.rows)
        ]

    def cell(self, row: int, column: int) -> CellContent:
        return self._looks[row][column]

    def _look(self, row: int, column: int) -> CellContent:
        session, colours, line = self._view.session, theme.colours, self._ledger.lines[row]
        if not column:
            return CellContent(line.title, ink=colours.faint, verbatim=True)
        if not (entry := self._entry(row, column)):
            return CellContent()
        if not session.is_revealed(entry.quantity):
            return CellContent("?", ink=colours.faint)
        is_total = column == len(self.titles) - 1
        is_lit = session.focus == entry.quantity and entry.value == session.trace_view.value(
            entry.quantity
        )
        fill = theme.colour(colours.tint) if is_lit else None
        ink = colours.accent if is_total else ""
        return CellContent(
            self._formatter.show(entry.value, 10),
            (entry.value,),
            ink,
            fill,
            line.is_result or is_total,
        )

    def picked(self, row: int, column: int) -> None:
        if column and (entry := self._entry(row, column)):
            self._view.explain(entry.quantity)

    def _entry(self, row: int, column: int) -> position_tables.PositionTableCell | None:
        line = self._ledger.lines[row]
        return [*line.entries, line.total][column - 1]


class PositionView(View):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.gates = TableWidget(), Gates(session)
        self.table.setAccessibleName(tr("This row"))
        self.explanation = ExplanationView(self, (0.3, 0.92))
        self.corner = self.about = factory.label(style="faint", wrap=False)
        self._layout = factory.column(self.table, self.gates, self.explanation, spacing=2)
        self.setLayout(self._layout)
        # What is laid out; and the number in it that was clicked, for which it stays.
        self._open: Quantity | None = None
        self._clicked: Quantity | None = None

    def showEvent(self, event: QShowEvent) -> None:
        self.session.explaining.emit(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.explaining.emit(False)

    def explain(self, q: Quantity) -> None:
        session, seen = self.session, self.session.viewpoint
        self._clicked = q
        session.select(q)
        session.viewpoint = seen
        session.changed.emit()

    def refresh(self) -> None:
        session, trace_view = self.session, self.session.trace_view
        if not (self._open and session.focus and session.focus == self._clicked):
            self._open, self._clicked = self._in_hand(), None
        q, ledger = self._open, None
        spec = q and trace_view.formatter.architecture.specs[q.layer]
        if q and spec and spec.outputs_sequence:
            if q.kind in WEIGHT_KINDS and trace_view.trace.update:
                ledger = position_tables.gradient_over_time(trace_view, q)
            elif q.kind not in WEIGHT_KINDS and isinstance(spec, AttentionSpec):
                ledger = position_tables.attention_row(trace_view, q)
        has_gates = bool(q and spec and spec.kind == "lstm" and q.kind not in WEIGHT_KINDS)
        self.table.setVisible(ledger is not None)
        self.gates.setVisible(has_gates)
        self.about.setText(ledger.about if ledger else "")
        if ledger:
            self.table.present(LedgerSource(self, ledger))
        if q and has_gates:
            self.gates.present(q)
        is_shared = ledger is not None or has_gates
        is_stepping = session.snapshot.stage and not session.snapshot.has_open_question
        self.explanation.setVisible(not is_shared or bool(session.focus or is_stepping))
        self.explanation.setMaximumHeight(theme.px(88) if is_shared else 10**6)

    def _in_hand(self) -> Quantity | None:
        """The selected number or the latest step's, if that can be laid out; else the row's."""
        session, snapshot, seen = self.session, self.session.snapshot, self.session.viewpoint
        q, stage, specs = session.active_quantity, snapshot.stage, snapshot.architecture.specs
        if not q and stage and stage.phase == "update":
            q = Quantity("weight", stage.layer, stage.unit, 0, snapshot.column)
        if q and q.kind not in ("input", "loss") and session.trace_view.has(q):
            if q.kind in WEIGHT_KINDS or specs[q.layer].columns_per_unit > 1:
                return q._replace(example=snapshot.column)
            return None
        position = min(seen.position, snapshot.trace.lengths[snapshot.column] - 1)
        lstms = snapshot.architecture.specs_of_kind(LstmSpec)
        unit_by_layer = {
            layer: spec.uses(min(seen.unit, spec.output_shape[0] - 1))[position]
            for layer, spec in lstms.items()
        }
        if seen.layer is not None:
            attention = snapshot.architecture.specs_of_kind(AttentionSpec)[seen.layer]
            unit_by_layer[seen.layer] = attention.units_of(seen.head, position)[0]
        if not unit_by_layer:
            return None
        layer = min(unit_by_layer)
        return Quantity("sum", layer, unit_by_layer[layer], example=snapshot.column)
