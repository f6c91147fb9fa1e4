"""The layer view: the network as matrices, and the chain rule down to the chosen weight."""

from html import escape

from PySide6.QtCore import QEvent, QObject

from neurosim.language import subscript, tr
from neurosim.teaching.explain import matrix_form
from neurosim.teaching.explain.explanation import link_to, linked_quantity
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.blocks import Block
from neurosim.teaching.notation.quantities import Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.ui.explain.explanation import with_explanation
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.state.weight_choice import WeightChoice
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.rich_text import RichTextView

# The text is set as large as its room allows.
_SIZES = (2.2, 1.8, 1.5, 1.25, 1)


class LayerView(View):
    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.page = RichTextView(tr("Layers"))
        self.page.document().setDocumentMargin(10)
        self.page.followed.connect(lambda link: session.select(linked_quantity(link)))
        self.page.installEventFilter(self)
        self._size = 1.0
        with_explanation(self, self.page)
        self.backward = factory.tool(
            tr("Chain rule for"), self.refresh, tr("Show the chain rule's product for one weight")
        )
        self.backward.setCheckable(True)
        self.weight = WeightChoice(session)
        self.corner = factory.holding(factory.row(self.backward, self.weight, spacing=0))

    def refresh(self) -> None:
        session, trace_view = self.session, self.session.trace_view
        self.weight.refresh()
        stage = session.snapshot.stage
        back = self.backward.isChecked() or (stage and stage.phase in ("backward", "update"))

        def written(size: float) -> str:
            self._size = size
            body = self._chain(trace_view) if back else self._forward(trace_view)
            return f'<div style="{self._font(13)}">{body}</div>'

        self.page.present(written(_SIZES[-1]))
        # A long page is slow to set, and is not tried at sizes at which it cannot fit.
        has_room = self.page.document().size().height() < self.page.maximumViewportSize().height()
        if has_room and not session.playback.racing:
            self.page.fill(written, _SIZES)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._later.start()
        return False

    def _font(self, pixels: float) -> str:
        return f"font-size:{theme.px(pixels * self._size)}px"

    def _forward(self, trace_view: TraceView) -> str:
        html = [f'<div style="{self._font(16)}">{matrix_form.composition(trace_view)}</div>']
        for equation in matrix_form.layer_equations(trace_view, self.session.snapshot.column):
            formulas = (equation.symbols, *equation.definitions)
            symbols = "; &nbsp; ".join(f"<nobr>{formula}</nobr>" for formula in formulas)
            html.append(f'<div style="margin-top:9px">{symbols}</div>')
            if equation.note:
                html.append(f'<div class="faint">{escape(equation.note)}</div>')
            steps = (
                []
                if self.session.playback.racing
                else matrix_form.step_lines(trace_view, equation, self.session.knows)
            )
            html += [self._line(trace_view, line) for line in equation.lines]
            if steps:
                html.append(
                    f'<div class="faint">{escape(tr("Then the step changed the weights:"))}</div>'
                )
                html += [self._line(trace_view, line) for line in steps]
        return "".join(html)

    def _line(self, trace_view: TraceView, line: list[Block | str]) -> str:
        """Write blocks of numbers side by side, with their signs and names between them."""
        parts = (part if isinstance(part, str) else self._block(trace_view, part) for part in line)
        cells = "".join(f'<td valign="middle">{part}</td>' for part in parts)
        return f'<table cellpadding="2"><tr>{cells}</tr></table>'

    def _chain(self, trace_view: TraceView) -> str:
        session, formatter = self.session, trace_view.formatter
        q = session.plotted_weight()
        if not trace_view.trace.update or session.project.training.rule == "perceptron":
            text = (
                tr("A step has no slope, so the perceptron has no chain rule.")
                if trace_view.trace.update
                else tr("Take a step, and the chain rule's product grows here factor by factor.")
            )
            return f'<div class="faint">{escape(text)}</div>'
        if formatter.architecture.specs[q.layer].shares_weights:
            text = tr(
                "This weight is used at every position, so its chain rule is a sum of "
                "products, one for each position. Click the weight to see that sum."
            )
            link = link_to(q.like("gradient"), formatter.symbol(q).html)
            return f"{escape(text)}<p>∂{formatter.loss}/∂{link} = Σ δ · x</p>"
        delta, name = q._replace(kind="delta", source=0), formatter.symbol(q).html
        factors = list(matrix_form.chain(trace_view, q))
        rows = [
            (
                f.symbols,
                escape(f.meaning),
                self._block(trace_view, f.values),
                self._block(trace_view, f.so_far),
            )
            for f in factors
        ]
        bias = formatter.is_bias(q.layer, q.source)
        coming = (
            None
            if bias
            else explainer_of(trace_view, q.layer).input_of_row(trace_view, q, q.source)
        )
        carried = trace_view.value(coming) if coming else formatter.bias_input
        value = self._number(trace_view, coming) if coming else formatter.show(carried)
        product = formatter.show(trace_view.value(delta) * carried) if session.knows(delta) else "?"
        last = f"∂z{subscript(q.layer + 1)}/∂{name}"
        rows.append(
            (
                last,
                escape(tr("what comes in")),
                value,
                f'<span class="result">&nbsp;{product}&nbsp;</span>',
            )
        )
        heads = "".join(
            f'<td class="faint" style="{self._font(11)}">{escape(t)}</td>'
            for t in (tr("Factor"), "", tr("Value"), tr("Product so far"))
        )
        body = "".join(
            f'<tr><td valign="middle">{"× " if index else ""}{symbols}</td>'
            f'<td valign="middle" class="faint" style="{self._font(11)}">{meaning}</td>'
            f'<td valign="middle">{values}</td><td valign="middle">{so_far}</td></tr>'
            for index, (symbols, meaning, values, so_far) in enumerate(rows)
        )
        whole = (
            f"{'−' if formatter.delta_sign < 0 else ''}∂{formatter.loss}/∂{name} = "
            + " · ".join(f"<nobr>{row[0]}</nobr>" for row in rows)
        )
        note = escape(tr("For this example alone. z is a layer's sums."))
        return (
            f'<div style="{self._font(16)}">{whole}</div><div class="faint">{note}</div>'
            f'<table cellpadding="{theme.px(5 * self._size)}" cellspacing="0">'
            f"<tr>{heads}</tr>{body}</table>"
        )

    def _block(self, trace_view: TraceView, block: Block) -> str:
        if len(block) == 1 and len(block[0]) == 1:
            return self._cell(trace_view, block[0][0])
        cell = '<td align="right" style="white-space:nowrap; padding:2px 4px">{}</td>'.format
        edge = f"1px solid {theme.colours.faint}"

        def bracket(side: str) -> str:
            edges = "".join(f"border-{each}:{edge};" for each in ("top", "bottom", side))
            return f'<td rowspan="{len(block)}" style="{edges}font-size:3px"></td>'

        rows = ["".join(cell(self._cell(trace_view, q)) for q in row) for row in block]
        if rows:
            rows[0] = bracket("left") + rows[0] + bracket("right")
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        style = self._font(12)
        return f'<table cellspacing="0" cellpadding="2" style="{style}">{body}</table>'

    def _cell(self, trace_view: TraceView, cell: Quantity | float | None) -> str:
        if cell is None:
            return "…"
        return (
            self._number(trace_view, cell)
            if isinstance(cell, Quantity)
            else trace_view.formatter.show(cell)
        )

    def _number(self, trace_view: TraceView, q: Quantity) -> str:
        if not self.session.knows(q):
            return "?"
        text = trace_view.formatter.show(trace_view.value(q))
        lit = self.session.focus and self.session.focus[:4] == q[:4]
        return link_to(q, f'<span class="result">{text}</span>' if lit else text)
