"""The box that says where a number comes from. Each operand in it is a link to its own story."""

from functools import cache
from html import escape
from itertools import product

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSplitter, QWidget

from neurosim.engine.settings import Conventions
from neurosim.language import tr
from neurosim.teaching.explain import Explanation, explain, leading_to, quantities_at
from neurosim.teaching.explain.explanation import ExplanationHtml, linked_quantity
from neurosim.teaching.notation.formulas import UNFOLD
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.activation_curve import draw_activation
from neurosim.ui.widgets.rich_text import RichTextView

_BACK = "back"
# Of the height of the view that it explains: a good share, and the most.
_SHARES = 0.36, 0.44
_USUAL_HEIGHT = 100


class ExplanationView(View):
    # The height that its text needs.
    wants = Signal(int)

    def __init__(self, view: View, shares: tuple[float, float] = _SHARES) -> None:
        super().__init__(session := view.session)
        self._view, self._shares = view, shares
        self.page, self._curve = RichTextView(tr("Explanation")), _Curve(session)
        self.page.followed.connect(self._follow)
        self._box = box = factory.row(self.page, self._curve)
        box.setContentsMargins(theme.px(9), theme.px(4), theme.px(5), theme.px(1))
        layout = factory.row(factory.holding(box, "box"))
        layout.setContentsMargins(8, 0, 8, 8)
        self.setLayout(layout)
        self.setMinimumHeight(theme.ui(60))
        # The numbers that the user came through, and the one that the trail leads to.
        self._trail: list[Quantity | None] = []
        self._end: Quantity | None = None
        self._unfolded: object = None
        self._sized_for: object = None

    def refresh(self) -> None:
        session = self.session
        if session.focus != self._end:
            self._trail.clear()
        if session.playback.racing:
            self._show_hint(tr("Training. Pause, and click any number to see where it comes from."))
            return
        trace_view, focus = session.trace_view, session.focus
        shown = (
            leading_to(trace_view, focus) if focus else quantities_at(session.snapshot, trace_view)
        )
        if not (shown := [q for q in shown if trace_view.has(q) and session.knows(q)]):
            self._show_hint(tr("This number has not been worked out yet."))
            return
        explanations = [explain(trace_view, q) for q in shown]
        unfold = self._unfolded == (session.snapshot, focus)
        lines = [explanation.written(trace_view, unfold) for explanation in explanations]
        back = f'<a href="{_BACK}">‹ {escape(tr("back"))}</a> &nbsp; ' if self._trail else ""
        curved = (q for q in shown if q.kind in ("output", "slope"))
        self._curve.present(next(curved, None) if self.width() > theme.px(560) else None)
        self._box.activate()
        sentence = f'<div class="faint">{back}{escape(_sentence(explanations))}</div>'
        sizes = (1, 0.86) if theme.presenting else (1, 0.9, 0.8)
        versions = [sentence + _body(shown, lines, size) for size in sizes]
        # On the wall the formula stays large, and the teacher can say the sentence.
        self._fit(versions + [back + _body(shown, lines, sizes[-1])] * theme.presenting)

    def rescale(self) -> None:
        self._sized_for = None
        self._curve.setFixedWidth(theme.px(84))
        super().rescale()

    def _fit(self, versions: list[str]) -> None:
        """Show the largest version that leaves the view its room, and ask for its height."""

        @cache
        def needed(html: str) -> int:
            self.page.present(html)
            return round(self.page.document().size().height()) + theme.px(16)

        good, most = (round(share * self._view.height()) for share in self._shares)
        for limit, html in product((max(good, theme.px(_USUAL_HEIGHT)), most), versions):
            if (height := needed(html)) <= limit:
                break
        self.page.present(html)
        # It shrinks again only for another network, so that the canvas stays still.
        height, compiled = (
            max(min(height, most), theme.px(_USUAL_HEIGHT)),
            self.session.snapshot.compiled,
        )
        if height > self.height() or self._sized_for is not compiled:
            self._sized_for = compiled
            self.wants.emit(height)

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
            self._unfolded = session.snapshot, session.focus
            self.refresh()
            return
        if link == _BACK:
            self._end = self._trail.pop()
        else:
            self._trail.append(session.focus)
            self._end = linked_quantity(link)
        session.select(self._end)


def with_explanation(view: View, main: QWidget) -> ExplanationView:
    """Lay a view out as its main widget over the explanation box."""
    box = ExplanationView(view)
    splitter = QSplitter(Qt.Orientation.Vertical, handleWidth=4, childrenCollapsible=False)
    splitter.addWidget(main)
    splitter.addWidget(box)
    splitter.setStretchFactor(0, 1)
    splitter.setSizes([theme.px(200), theme.px(_USUAL_HEIGHT)])
    box.wants.connect(lambda height: splitter.setSizes([sum(splitter.sizes()) - height, height]))
    view.setLayout(factory.column(splitter))
    return box


def _sentence(explanations: list[Explanation]) -> str:
    first, last = explanations[0], explanations[-1]
    if first.quantity.kind in ("change", "input"):
        return first.sentence
    return " ".join(dict.fromkeys([first.sentence, last.sentence]))


def _ending(line: ExplanationHtml) -> str:
    result = f'<span class="result">&nbsp;{line.result}&nbsp;</span>'
    if line.equals == "⇒":
        return f"⇒ {line.name} = {result}"
    return f"{line.equals} {result}"


def _opening(line: ExplanationHtml) -> str:
    return line.formula if line.equals == "⇒" else f"{line.name} {line.sign} {line.formula}"


def _body(quantities: list[Quantity], lines: list[ExplanationHtml], size: float) -> str:
    """`size` is the share of the usual size at which the formulas are set."""
    if len(lines) == 1:
        return _in_full(lines[0], theme.px(17 * size))
    return _in_brief(quantities, lines, theme.px(14 * size))


def _in_full(line: ExplanationHtml, pixels: int) -> str:
    numbers = f"<br>= {line.numbers} " if line.numbers else " "
    return (
        f'<div style="font-size:{pixels}px; margin-top:4px">'
        f"{_opening(line)}{numbers}{_ending(line)}</div>"
    )


def _in_brief(quantities: list[Quantity], lines: list[ExplanationHtml], pixels: int) -> str:
    """A line each; but a weight's change and its new value share one."""
    rows: list[str] = []
    for q, line in zip(quantities, lines, strict=True):
        if q.kind == "new":
            rows[-1] += (
                f'<td style="padding-left:16px; white-space:nowrap">{line.name} ← '
                f"{line.numbers} {_ending(line)}</td>"
            )
        else:
            worked = f"{'= ' if line.numbers else ''}{line.numbers} {_ending(line)}"
            # If the line must break, it does so between the symbols and the numbers.
            wraps = "normal" if line.numbers.count("<a") > 6 else "nowrap"
            rows.append(
                f'<td>{_opening(line)} <span style="white-space:{wraps}">{worked}</span></td>'
            )
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    return (
        '<table cellspacing="0" cellpadding="1" '
        f'style="font-size:{pixels}px; margin-top:3px">{body}</table>'
    )


class _Curve(QWidget):
    """The activation's curve, with this unit's point on it and, on the way back, its slope."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        # The arguments for drawing it, all taken at one moment.
        self._drawn: tuple[str, Conventions, float, tuple[float, float], float | None] | None = None
        self.setFixedWidth(theme.px(84))

    def present(self, q: Quantity | None) -> None:
        """Take the numbers now, since the session may have moved on by the time it is painted."""
        self._drawn = None
        if q and (trace_view := self._session.trace_view).activation(q) != "softmax":
            point = (
                float(trace_view.value(q.like("sum"))),
                float(trace_view.value(q.like("output"))),
            )
            slope = None
            if trace_view.has(q.like("slope")) and self._session.knows(q.like("slope")):
                slope = float(trace_view.value(q.like("slope")))
            conventions = trace_view.formatter.architecture.conventions
            self._drawn = (
                trace_view.activation(q),
                conventions,
                trace_view.threshold(q),
                point,
                slope,
            )
        self.setVisible(self._drawn is not None)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._drawn:
            return
        box = QRectF(6, 10, self.width() - 14, min(self.height() - 24, theme.px(70)))
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            draw_activation(painter, box, *self._drawn)
