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
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme


class PositionTableSource(CellSource):
    """A sum over a sequence: the lines' names, then a column for each position, then the totals."""

    pinned = (0,)

    def __init__(self, view: "PositionView", table: position_tables.PositionTable) -> None:
        self._view = view
        self._table = table
        self._formatter = view.session.formatter
        self.rows = len(table.lines)
        self.titles = ["", *table.titles, tr("total")]
        longest_name = max((line.title for line in table.lines), key=len)
        self.samples = [longest_name, *[self._formatter.show(-8, 10)] * (len(self.titles) - 1)]
        # All are made now, since the session may have moved on by the time they are painted.
        self._cells = [
            [self._make_cell(row, column) for column in range(len(self.titles))]
            for row in range(self.rows)
        ]

    def cell(self, row: int, column: int) -> CellContent:
        return self._cells[row][column]

    def picked(self, row: int, column: int) -> None:
        if column and (entry := self._entry(row, column)):
            self._view.explain(entry.quantity)

    def _make_cell(self, row: int, column: int) -> CellContent:
        session, colours, line = self._view.session, theme.colours, self._table.lines[row]
        if column == 0:
            return CellContent(line.title, ink=colours.faint, verbatim=True)
        entry = self._entry(row, column)
        if not entry:
            return CellContent()
        if not session.is_revealed(entry.quantity):
            return CellContent("?", ink=colours.faint)
        is_total = column == len(self.titles) - 1
        # A term of a sum has the sum's address, but not its value.
        is_selected = session.focus == entry.quantity and entry.value == session.trace_view.value(
            entry.quantity
        )
        return CellContent(
            self._formatter.show(entry.value, 10),
            (entry.value,),
            ink=colours.accent if is_total else "",
            fill=theme.colour(colours.tint) if is_selected else None,
            bold=line.is_result or is_total,
        )

    def _entry(self, row: int, column: int) -> position_tables.PositionTableCell | None:
        line = self._table.lines[row]
        return [*line.entries, line.total][column - 1]


class PositionView(View):
    """Shows a table or the gates for the open number, with its formula under them if need be."""

    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget()
        self.table.setAccessibleName(tr("This row"))
        self.gates = Gates(session)
        self.explanation = ExplanationView(self, shares=(0.3, 0.92))
        self.corner = self.about = factory.label(style="faint", wrap=False)
        self.setLayout(factory.column(self.table, self.gates, self.explanation, spacing=2))
        # The number that is laid out. It stays so while the selection is what was clicked in it.
        self._open: Quantity | None = None
        self._clicked: Quantity | None = None

    def showEvent(self, event: QShowEvent) -> None:
        self.session.explaining.emit(True)
        super().showEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        self.session.explaining.emit(False)

    def explain(self, q: Quantity) -> None:
        """Select a number of the table, while the table and the canvas stay as they are."""
        session, viewpoint = self.session, self.session.viewpoint
        self._clicked = q
        session.select(q)
        session.viewpoint = viewpoint
        session.changed.emit()

    def refresh(self) -> None:
        session, trace_view = self.session, self.session.trace_view
        if not (self._open and session.focus and session.focus == self._clicked):
            self._open = self._number_to_open()
            self._clicked = None
        q = self._open
        table = None
        spec = q and trace_view.formatter.architecture.specs[q.layer]
        if q and spec and spec.outputs_sequence:
            if q.kind in WEIGHT_KINDS and trace_view.trace.has_update:
                table = position_tables.gradient_over_time(trace_view, q)
            elif q.kind not in WEIGHT_KINDS and isinstance(spec, AttentionSpec):
                table = position_tables.attention_row(trace_view, q)
        has_gates = bool(q and spec and spec.kind == "lstm" and q.kind not in WEIGHT_KINDS)
        self.table.setVisible(table is not None)
        self.gates.setVisible(has_gates)
        self.about.setText(table.about if table else "")
        if table:
            self.table.present(PositionTableSource(self, table))
        if q and has_gates:
            self.gates.present(q)
        has_diagram = table is not None or has_gates
        is_stepping = session.snapshot.stage and not session.snapshot.has_open_question
        self.explanation.setVisible(not has_diagram or bool(session.focus or is_stepping))
        self.explanation.setMaximumHeight(theme.px(88) if has_diagram else 10**6)

    def _number_to_open(self) -> Quantity | None:
        """Return the number to lay out, or None if the selected one needs only a formula."""
        session, snapshot = self.session, self.session.snapshot
        q, stage, specs = session.active_quantity, snapshot.stage, snapshot.architecture.specs
        if not q and stage and stage.phase == "update":
            q = Quantity("weight", stage.layer, stage.unit, example=snapshot.column)
        if q and q.kind not in ("input", "loss") and session.trace_view.has(q):
            if q.kind in WEIGHT_KINDS or specs[q.layer].columns_per_unit > 1:
                return q._replace(example=snapshot.column)
            return None
        return self._sum_in_sight()

    def _sum_in_sight(self) -> Quantity | None:
        """Return a sum of the first LSTM or attention layer, at the viewpoint's position."""
        snapshot, viewpoint = self.session.snapshot, self.session.viewpoint
        position = min(viewpoint.position, snapshot.trace.lengths[snapshot.column] - 1)
        lstms = snapshot.architecture.specs_of_kind(LstmSpec)
        unit_by_layer = {
            layer: spec.units_of_column(min(viewpoint.unit, spec.output_shape[0] - 1))[position]
            for layer, spec in lstms.items()
        }
        if viewpoint.layer is not None:
            attention = snapshot.architecture.specs_of_kind(AttentionSpec)[viewpoint.layer]
            unit_by_layer[viewpoint.layer] = attention.units_of(viewpoint.head, position)[0]
        if not unit_by_layer:
            return None
        layer = min(unit_by_layer)
        return Quantity("sum", layer, unit_by_layer[layer], example=snapshot.column)
