"""One unit of an LSTM at one position: the path of the memory, and the gates along it."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neurosim.engine.layers.lstm import GATES, MEMORY
from neurosim.language import tr
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

_CENTRE = Qt.AlignmentFlag.AlignCenter

# Places in the diagram are (across, down). Across is in widths of a box. Down is 0 on the path of
# the memory, and 1 in the row of the gates.
_MEMORY_PATH = (0, 0), (3.3, 0)
_WIRES: list[list[tuple[float, float]]] = [
    [(0.9, 1), (0.9, 0)],
    [(1.95, 1), (1.95, 0.5), (3, 0.5), (3, 1)],
    [(2.3, 0.5), (2.3, 0)],
    [(3.3, 0), (5.2, 0)],
    [(4.45, 1), (4.45, 0)],
]
_OPERATORS: list[tuple[str, tuple[float, float]]] = [
    ("×", (0.9, 0)),
    ("+", (2.3, 0)),
    ("×", (2.3, 0.5)),
    ("×", (4.45, 0)),
    ("tanh", (3.97, 0)),
]


class _NumberBox(NamedTuple):
    """One of the diagram's numbers, as it was when the diagram was presented."""

    title: str
    place: tuple[float, float]
    # The memory before the first position is no number of the engine's.
    quantity: Quantity | None
    symbol: str
    text: str
    # How far a gate is open, from 0 to 1.
    opening: float
    is_lit: bool


class Gates(QWidget):
    """The usual diagram of an LSTM cell, with its numbers. A click on one selects it."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: list[_NumberBox] = []
        self.boxes: dict[Quantity, QRectF] = {}
        self.setAccessibleName(tr("Gates and memory"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(theme.control_px(96))

    def present(self, q: Quantity) -> None:
        """Show the unit and the position that a number belongs to."""
        # The numbers are taken now, since the session may have moved on by the time it is painted.
        trace_view, words = self._session.trace_view, EXPLAINERS["lstm"].words
        q = q._replace(kind="sum", source=0)
        input_gate, forget_gate, candidate, output_gate, memory = (
            trace_view.inner(q, inner) for inner in (*GATES, MEMORY)
        )
        is_first = not trace_view.formatter.architecture.specs[q.layer].position_of(q.unit)
        before = None if is_first else memory._replace(unit=memory.unit - 1)
        self._shown = [
            self._box(before, tr("Memory before"), (0, 0)),
            self._box(forget_gate, tr(words["f"]), (0.9, 1), is_gate=True),
            self._box(input_gate, tr(words["i"]), (1.95, 1), is_gate=True),
            self._box(candidate, tr(words["g"]), (3, 1)),
            self._box(output_gate, tr(words["o"]), (4.45, 1), is_gate=True),
            self._box(memory, tr(words["c"]), (3.15, 0)),
            self._box(q.with_kind("output"), tr("Output"), (5.2, 0)),
        ]
        self.update()

    def _box(
        self, q: Quantity | None, title: str, place: tuple[float, float], is_gate: bool = False
    ) -> _NumberBox:
        session = self._session
        if q is None:
            return _NumberBox(title, place, None, symbol="", text="0", opening=0, is_lit=False)
        value, is_known = float(session.trace_view.value(q)), session.is_revealed(q)
        return _NumberBox(
            title,
            place,
            q,
            symbol=session.trace_view.name(q),
            text=session.formatter.show(value) if is_known else "?",
            opening=value if is_gate and is_known and 0 <= value <= 1 else 0,
            is_lit=bool(session.active_quantity and session.active_quantity[:4] == q[:4]),
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for q, box in self.boxes.items():
            if box.contains(event.position()):
                self._session.select(q)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        self.boxes = {}
        box_width = min(self.width() / 6.4, theme.px(124))
        box_height = min(self.height() * 0.3, theme.px(42))
        between_rows = min(self.height() - box_height - 8, theme.px(130))
        left = (self.width() - 6.2 * box_width) / 2
        top = (self.height() - between_rows) / 2

        def point_at(place: tuple[float, float]) -> QPointF:
            across, down = place
            return QPointF(left + (across + 0.5) * box_width, top + down * between_rows)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(theme.colours.good, 4, alpha=0.6))
            painter.drawLine(point_at(_MEMORY_PATH[0]), point_at(_MEMORY_PATH[1]))
            painter.setPen(theme.pen(theme.colours.faint, 1.4))
            for wire in _WIRES:
                painter.drawPolyline([point_at(place) for place in wire])
            for sign, place in _OPERATORS:
                self._paint_operator(painter, point_at(place), sign)
            for shown in self._shown:
                box = QRectF(0, 0, box_width * 0.96, box_height)
                box.moveCenter(point_at(shown.place))
                self._paint_number(painter, box, shown)
                if shown.quantity:
                    self.boxes[shown.quantity] = box

    def _paint_operator(self, painter: QPainter, centre: QPointF, sign: str) -> None:
        box = QRectF(0, 0, theme.px(20 if len(sign) == 1 else 36), theme.px(20))
        box.moveCenter(centre)
        painter.setPen(theme.pen(theme.colours.faint, 1.4))
        painter.setBrush(theme.colour(theme.colours.card))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        painter.setFont(theme.font(14 if len(sign) == 1 else 11))
        painter.setPen(theme.colour(theme.colours.ink))
        painter.drawText(box, _CENTRE, sign)

    def _paint_number(self, painter: QPainter, box: QRectF, shown: _NumberBox) -> None:
        """Paint a number in its box, under its title. A gate is filled as far as it is open."""
        colours = theme.colours
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.card))
        painter.drawRoundedRect(box, 6, 6)
        if shown.opening:
            painter.setBrush(theme.colour(colours.good, 0.22))
            painter.drawRoundedRect(box.adjusted(0, 0, (shown.opening - 1) * box.width(), 0), 6, 6)
        painter.setPen(
            theme.pen(colours.accent, 2) if shown.is_lit else theme.pen(colours.faint, 1)
        )
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 6, 6)

        upper = QRectF(box.left(), box.top(), box.width(), box.height() / 2 + 2)
        painter.setFont(theme.font(10.5))
        _write(painter, upper, shown.title, colours.faint)
        painter.setFont(theme.font(12, bold=True))
        text = f"{shown.symbol} = {shown.text}" if shown.symbol else shown.text
        if painter.fontMetrics().horizontalAdvance(text) >= box.width() - 4:
            text = shown.text
        _write(painter, upper.translated(0, box.height() / 2 - 2), text, colours.ink)


def _write(painter: QPainter, box: QRectF, text: str, ink: str) -> None:
    painter.setPen(theme.colour(ink))
    room = round(box.width()) - 2
    painter.drawText(
        box, _CENTRE, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room)
    )
