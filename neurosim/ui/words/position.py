"""The pane that opens a row of a sequence: attention's sums, an LSTM's gates, or a gradient."""

from PySide6.QtGui import QHideEvent, QShowEvent

from neurosim.engine.layers.attention import AttentionPlan
from neurosim.language import tr
from neurosim.teaching import ledgers
from neurosim.teaching.quantities import WEIGHT_KINDS, Quantity
from neurosim.ui.explain.explanation import ExplanationView
from neurosim.ui.explain.gates import Gates
from neurosim.ui.kit import theme, widgets
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import Look, Source
from neurosim.ui.tables.table import Table


class LedgerSource(Source):
    pinned = (0,)

    def __init__(self, view: "PositionView", ledger: ledgers.Ledger) -> None:
        self._view, self._ledger, self._book = view, ledger, view.session.book
        self.rows, self.titles = len(ledger.lines), ["", *ledger.titles, tr("total")]
        number = self._book.show(-8, 10)
        self.samples = [
            max((k.title for k in ledger.lines), key=len),
            *[number] * len(self.titles[1:]),
        ]
        # All are taken now, since the session may have moved on by the time they are painted.
        self._looks = [
            [self._look(row, column) for column in range(len(self.titles))]
            for row in range(self.rows)
        ]

    def look(self, row: int, column: int) -> Look:
        return self._looks[row][column]

    def _look(self, row: int, column: int) -> Look:
        session, colours, line = self._view.session, theme.colours, self._ledger.lines[row]
        if not column:
            return Look(line.title, ink=colours.faint, verbatim=True)
        if not (entry := self._entry(row, column)):
            return Look()
        if not session.knows(entry.quantity):
            return Look("?", ink=colours.faint)
        is_total = column == len(self.titles) - 1
        is_lit = session.focus == entry.quantity and entry.value == session.working.value(
            entry.quantity
        )
        fill = theme.colour(colours.tint) if is_lit else None
        ink = colours.accent if is_total else ""
        return Look(
            self._book.show(entry.value, 10), (entry.value,), ink, fill, line.is_result or is_total
        )

    def picked(self, row: int, column: int) -> None:
        if column and (entry := self._entry(row, column)):
            self._view.explain(entry.quantity)

    def _entry(self, row: int, column: int) -> ledgers.Entry | None:
        line = self._ledger.lines[row]
        return [*line.entries, line.total][column - 1]


class PositionView(View):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table, self.gates = Table(), Gates(session)
        self.table.setAccessibleName(tr("This row"))
        self.explanation = ExplanationView(self, (0.3, 0.92))
        self.corner = self.about = widgets.label(style="faint", wrap=False)
        self._layout = widgets.column(self.table, self.gates, self.explanation, spacing=2)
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
        session, working = self.session, self.session.working
        if not (self._open and session.focus and session.focus == self._clicked):
            self._open, self._clicked = self._in_hand(), None
        q, ledger = self._open, None
        plan = q and working.book.shape.plans[q.layer]
        if q and plan and plan.gives_sequence:
            if q.kind in WEIGHT_KINDS and working.trace.update:
                ledger = ledgers.gradient_over_time(working, q)
            elif q.kind not in WEIGHT_KINDS and isinstance(plan, AttentionPlan):
                ledger = ledgers.attention_row(working, q)
        has_gates = bool(q and plan and plan.kind == "lstm" and q.kind not in WEIGHT_KINDS)
        self.table.setVisible(ledger is not None)
        self.gates.setVisible(has_gates)
        self.about.setText(ledger.about if ledger else "")
        if ledger:
            self.table.present(LedgerSource(self, ledger))
        if q and has_gates:
            self.gates.present(q)
        is_shared = ledger is not None or has_gates
        is_stepping = session.moment.stage and not session.tutor.waiting
        self.explanation.setVisible(not is_shared or bool(session.focus or is_stepping))
        self.explanation.setMaximumHeight(theme.px(88) if is_shared else 10**6)

    def _in_hand(self) -> Quantity | None:
        """The selected number or the latest step's, if that can be laid out; else the row's."""
        session, moment, seen = self.session, self.session.moment, self.session.viewpoint
        q, stage, plans = session.in_hand, moment.stage, moment.shape.plans
        if not q and stage and stage.phase == "update":
            q = Quantity("weight", stage.layer, stage.unit, 0, moment.column)
        if q and q.kind not in ("input", "loss") and session.working.has(q):
            if q.kind in WEIGHT_KINDS or plans[q.layer].parts > 1:
                return q._replace(example=moment.column)
            return None
        position = min(seen.position, moment.trace.lengths[moment.column] - 1)
        for layer, plan in enumerate(plans):
            if isinstance(plan, AttentionPlan) and layer == seen.layer:
                return Quantity(
                    "sum", layer, plan.units_of(seen.head, position)[0], 0, moment.column
                )
            if plan.kind == "lstm":
                unit = plan.uses(min(seen.unit, plan.gives[0] - 1))[position]
                return Quantity("sum", layer, unit, 0, moment.column)
        return None
