"""The box that says where a number comes from. Each operand in it is a link to its explanation."""

from functools import cache
from html import escape
from itertools import product
from typing import NamedTuple

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from neurosim.engine.settings import Conventions
from neurosim.language import tr
from neurosim.teaching.explain import explain, leading_to, quantities_at
from neurosim.teaching.explain.explanation import linked_quantity
from neurosim.teaching.notation.formulas import UNFOLD
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.explain.formula_html import formulas_html, summary_sentence
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.activation_curve import draw_activation
from neurosim.ui.widgets.rich_text import RichTextView

_BACK = "back"
_USUAL_HEIGHT = 100
_CURVE_WIDTH = 84
_LEAST_WIDTH_FOR_CURVE = 560


class ExplanationView(View):
    """Explains the selected number, or else the numbers of the latest stage."""

    # Its text needs this height.
    height_wanted = Signal(int)

    def __init__(self, view: View, shares: tuple[float, float] = (0.36, 0.44)) -> None:
        """`shares` are of the height of `view`: what it should take, and what it may at most."""
        session = view.session
        super().__init__(session)
        self._view = view
        self._shares = shares
        self.page = RichTextView(tr("Explanation"))
        self.page.followed.connect(self._follow)
        self._curve = _ActivationCurve(session)
        self._box = factory.row(self.page, self._curve)
        self._box.setContentsMargins(theme.px(9), theme.px(4), theme.px(5), theme.px(1))
        layout = factory.row(factory.container(self._box, "box"))
        layout.setContentsMargins(8, 0, 8, 8)
        self.setLayout(layout)
        self.setMinimumHeight(theme.control_px(60))
        # The numbers whose links the user followed, and the one that they led to.
        self._trail: list[Quantity | None] = []
        self._trail_end: Quantity | None = None
        # The snapshot and the number for which the user asked to see a long sum in full.
        self._unfolded_for: object = None
        # The compiled project for which its height was last set.
        self._sized_for: object = None

    def refresh(self) -> None:
        session = self.session
        if session.focus != self._trail_end:
            self._trail.clear()
        if session.playback.is_playing_fast:
            self._show_hint(tr("Training. Pause, and click any number to see where it comes from."))
        elif quantities := self._quantities():
            self._show(quantities)
        else:
            self._show_hint(tr("This number has not been worked out yet."))

    def rescale(self) -> None:
        self._sized_for = None
        self._curve.setFixedWidth(theme.px(_CURVE_WIDTH))
        super().rescale()

    def _quantities(self) -> list[Quantity]:
        """Return the numbers to explain, without those that have not been worked out yet."""
        session, trace_view = self.session, self.session.trace_view
        if session.focus:
            wanted = leading_to(trace_view, session.focus)
        else:
            wanted = quantities_at(session.snapshot, trace_view)
        return [q for q in wanted if trace_view.has(q) and session.is_revealed(q)]

    def _show(self, quantities: list[Quantity]) -> None:
        session, trace_view = self.session, self.session.trace_view
        explanations = [explain(trace_view, q) for q in quantities]
        unfold = self._unfolded_for == (session.snapshot, session.focus)
        lines = [explanation.as_html(trace_view, unfold) for explanation in explanations]
        on_curve = next((q for q in quantities if q.kind in ("output", "slope")), None)
        self._curve.present(on_curve if self.width() > theme.px(_LEAST_WIDTH_FOR_CURVE) else None)
        # The text is measured next, in the width that the curve leaves.
        self._box.activate()
        back = f'<a href="{_BACK}">‹ {escape(tr("back"))}</a> &nbsp; ' if self._trail else ""
        sentence = f'<div class="faint">{back}{escape(summary_sentence(explanations))}</div>'
        sizes = (1, 0.86) if theme.presenting else (1, 0.9, 0.8)
        versions = [sentence + formulas_html(quantities, lines, size) for size in sizes]
        if theme.presenting:
            # On a projector the formula stays large, and the teacher can say the sentence.
            versions.append(back + formulas_html(quantities, lines, sizes[-1]))
        self._show_largest(versions)

    def _show_largest(self, versions: list[str]) -> None:
        """Show the first of these texts that leaves the view its room, and ask for its height."""

        @cache
        def needed(html: str) -> int:
            self.page.present(html)
            return round(self.page.document().size().height()) + theme.px(16)

        usual = theme.px(_USUAL_HEIGHT)
        good, most = (round(share * self._view.height()) for share in self._shares)
        fitting = (
            html
            for limit, html in product((max(good, usual), most), versions)
            if needed(html) <= limit
        )
        html = next(fitting, versions[-1])
        height = max(min(needed(html), most), usual)
        self.page.present(html)
        # It shrinks again only for another network, so that the canvas stays still.
        compiled = self.session.snapshot.compiled
        if height > self.height() or self._sized_for is not compiled:
            self._sized_for = compiled
            self.height_wanted.emit(height)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Backspace and self._trail:
            self._follow(_BACK)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().width() != self.width() and self.isVisible():
            self.refresh()

    def _show_hint(self, text: str) -> None:
        self.page.present(f'<div class="faint">{escape(text)}</div>')
        self._curve.present(None)

    def _follow(self, link: str) -> None:
        session = self.session
        if link == UNFOLD:
            self._unfolded_for = session.snapshot, session.focus
            self.refresh()
            return
        if link == _BACK:
            self._trail_end = self._trail.pop()
        else:
            self._trail.append(session.focus)
            self._trail_end = linked_quantity(link)
        session.select(self._trail_end)


def with_explanation(view: View, main: QWidget) -> ExplanationView:
    """Lay a view out as its main widget over an explanation box, and return the box."""
    box = ExplanationView(view)
    splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=4, childrenCollapsible=False)
    splitter.addWidget(main)
    splitter.addWidget(box)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes([theme.px(200), theme.px(_USUAL_HEIGHT)])
    box.height_wanted.connect(
        lambda height: splitter.setSizes([sum(splitter.sizes()) - height, height])
    )
    view.setLayout(factory.column(splitter))
    return box


class _CurvePoint(NamedTuple):
    """All that is drawn of one unit's activation."""

    activation: str
    conventions: Conventions
    threshold: float
    # The unit's sum and its output.
    point: tuple[float, float]
    slope: float | None


class _ActivationCurve(QWidget):
    """The activation's curve, with a unit's point on it and, in the backward pass, its slope."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._shown: _CurvePoint | None = None
        self.setFixedWidth(theme.px(_CURVE_WIDTH))

    def present(self, quantity: Quantity | None) -> None:
        """Show the unit that a number belongs to, or hide if there is none or it has no curve."""
        # The numbers are taken now, since the session may have moved on by the time it is painted.
        self._shown = self._read(quantity) if quantity else None
        self.setVisible(self._shown is not None)
        self.update()

    def _read(self, quantity: Quantity) -> _CurvePoint | None:
        trace_view = self._session.trace_view
        activation = trace_view.activation(quantity)
        if activation == "softmax":
            return None
        unit_sum, output = quantity.with_kind("sum"), quantity.with_kind("output")
        slope = quantity.with_kind("slope")
        has_slope = trace_view.has(slope) and self._session.is_revealed(slope)
        return _CurvePoint(
            activation,
            trace_view.formatter.architecture.conventions,
            trace_view.threshold(quantity),
            point=(float(trace_view.value(unit_sum)), float(trace_view.value(output))),
            slope=float(trace_view.value(slope)) if has_slope else None,
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._shown:
            return
        activation, conventions, threshold, point, slope = self._shown
        box = QRectF(6, 10, self.width() - 14, min(self.height() - 24, theme.px(70)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_activation(painter, box, activation, conventions, threshold, point, slope)
