"""One unit of an LSTM at one position: the memory's way through, and the gates along it."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neurosim.engine.layers.lstm import GATES, MEMORY
from neurosim.language import tr
from neurosim.teaching.layers import TELLINGS
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

_CENTRE = Qt.AlignmentFlag.AlignCenter


class _Box(NamedTuple):
    """One of the diagram's numbers, as it was when the diagram was presented."""

    title: str
    # Across and down, in the diagram's own units.
    place: tuple[float, float]
    # The memory before the first position is no number of the engine's.
    quantity: Quantity | None
    symbol: str
    text: str
    # How far a gate is open, from 0 to 1.
    opening: float
    is_lit: bool


class Gates(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: list[_Box] = []
        self.boxes: dict[Quantity, QRectF] = {}
        self.setAccessibleName(tr("Gates and memory"))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumHeight(theme.ui(96))

    def present(self, q: Quantity) -> None:
        """Take the numbers now, since the session may have moved on by the time it is painted."""
        trace_view, words = self._session.trace_view, TELLINGS["lstm"].words
        q = q._replace(kind="sum", source=0)
        i, f, g, o, memory = (trace_view.inner(q, each) for each in (*GATES, MEMORY))
        is_first = not trace_view.formatter.architecture.specs[q.layer].position_of(q.unit)
        before = None if is_first else memory._replace(unit=memory.unit - 1)
        self._shown = [
            self._box(before, tr("Memory before"), (0, 0)),
            self._box(f, tr(words["f"]), (0.9, 1), is_gate=True),
            self._box(i, tr(words["i"]), (1.95, 1), is_gate=True),
            self._box(g, tr(words["g"]), (3, 1)),
            self._box(o, tr(words["o"]), (4.45, 1), is_gate=True),
            self._box(memory, tr(words["c"]), (3.15, 0)),
            self._box(q.like("output"), tr("Output"), (5.2, 0)),
        ]
        self.update()

    def _box(
        self, q: Quantity | None, title: str, place: tuple[float, float], is_gate: bool = False
    ) -> _Box:
        session = self._session
        if q is None:
            return _Box(title, place, None, symbol="", text="0", opening=0, is_lit=False)
        value, is_known = float(session.trace_view.value(q)), session.knows(q)
        return _Box(
            title,
            place,
            q,
            symbol=session.trace_view.name(q),
            text=session.formatter.show(value) if is_known else "?",
            opening=value if is_gate and is_known and 0 <= value <= 1 else 0,
            is_lit=bool(session.in_hand and session.in_hand[:4] == q[:4]),
        )

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        for q, box in self.boxes.items():
            if box.contains(event.position()):
                self._session.select(q)
                return

    def paintEvent(self, event: QPaintEvent) -> None:
        self.boxes = {}
        wide = min(self.width() / 6.4, theme.px(124))
        tall = min(self.height() * 0.3, theme.px(42))
        span = min(self.height() - tall - 8, theme.px(130))
        left, high = (self.width() - 6.2 * wide) / 2, (self.height() - span) / 2

        def at(across: float, down: float) -> QPointF:
            return QPointF(left + (across + 0.5) * wide, high + down * span)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(theme.colours.good, 4, alpha=0.6))
            painter.drawLine(at(0, 0), at(3.3, 0))
            painter.setPen(theme.pen(theme.colours.faint, 1.4))
            for way in (
                [(0.9, 1), (0.9, 0)],
                [(1.95, 1), (1.95, 0.5), (3, 0.5), (3, 1)],
                [(2.3, 0.5), (2.3, 0)],
                [(3.3, 0), (5.2, 0)],
                [(4.45, 1), (4.45, 0)],
            ):
                painter.drawPolyline([at(*point) for point in way])
            for sign, place in (
                ("×", (0.9, 0)),
                ("+", (2.3, 0)),
                ("×", (2.3, 0.5)),
                ("×", (4.45, 0)),
                ("tanh", (3.97, 0)),
            ):
                self._sign(painter, at(*place), sign)
            for shown in self._shown:
                box = QRectF(0, 0, wide * 0.96, tall)
                box.moveCenter(at(*shown.place))
                self._number(painter, box, shown)

    def _sign(self, painter: QPainter, centre: QPointF, sign: str) -> None:
        box = QRectF(0, 0, theme.px(20 if len(sign) == 1 else 36), theme.px(20))
        box.moveCenter(centre)
        painter.setPen(theme.pen(theme.colours.faint, 1.4))
        painter.setBrush(theme.colour(theme.colours.card))
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2)
        painter.setFont(theme.font(14 if len(sign) == 1 else 11))
        painter.setPen(theme.colour(theme.colours.ink))
        painter.drawText(box, _CENTRE, sign)

    def _number(self, painter: QPainter, box: QRectF, shown: _Box) -> None:
        """Paint a number in its box. A gate is filled as far as it is open."""
        colours, title, text, is_lit = theme.colours, shown.title, shown.text, shown.is_lit
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.colour(colours.card))
        painter.drawRoundedRect(box, 6, 6)
        if shown.opening:
            painter.setBrush(theme.colour(colours.good, 0.22))
            painter.drawRoundedRect(box.adjusted(0, 0, (shown.opening - 1) * box.width(), 0), 6, 6)
        painter.setPen(theme.pen(colours.accent if is_lit else colours.faint, 1 + is_lit))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRoundedRect(box, 6, 6)
        named = f"{shown.symbol} = {text}" if shown.symbol else text
        for line, shorter, size, ink, down in (
            (title, title, 10.5, colours.faint, 0),
            (named, text, 12, colours.ink, 1),
        ):
            painter.setFont(theme.font(size, bool(down)))
            metrics = painter.fontMetrics()
            line = line if metrics.horizontalAdvance(line) < box.width() - 4 else shorter
            painter.setPen(theme.colour(ink))
            half = QRectF(
                box.left(),
                box.top() + down * (box.height() / 2 - 2),
                box.width(),
                box.height() / 2 + 2,
            )
            painter.drawText(
                half,
                _CENTRE,
                metrics.elidedText(line, Qt.TextElideMode.ElideRight, round(box.width()) - 2),
            )
        if shown.quantity:
            self.boxes[shown.quantity] = box
