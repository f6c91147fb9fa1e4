"""The HTML of the Layers pane: the network as matrices, or the chain rule for one weight."""

from html import escape
from typing import NamedTuple

from neurosim.language import subscript, tr
from neurosim.teaching.explain import matrix_form
from neurosim.teaching.explain.explanation import link_to
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.blocks import MatrixCells
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.explain.formula_html import result_html
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme


class _FactorRow(NamedTuple):
    """One factor of the chain rule, as four pieces of HTML."""

    symbols: str
    meaning: str
    value: str
    product_so_far: str


class MatrixPage:
    """Writes the session's current numbers at one size of text. Each is a link that selects it."""

    def __init__(self, session: Session, size: float) -> None:
        """`size` multiplies all the font sizes."""
        self._session = session
        self._trace_view = session.trace_view
        self._formatter = self._trace_view.formatter
        self._size = size

    def forward_pass(self) -> str:
        """Return each layer's equation, in symbols and then in matrices of numbers."""
        session, trace_view = self._session, self._trace_view
        html = [f'<div style="{self._font(16)}">{matrix_form.composition(trace_view)}</div>']
        for equation in matrix_form.layer_equations(trace_view, session.snapshot.column):
            formulas = (equation.symbols, *equation.definitions)
            symbols = "; &nbsp; ".join(f"<nobr>{formula}</nobr>" for formula in formulas)
            html.append(f'<div style="margin-top:9px">{symbols}</div>')
            if equation.note:
                html.append(_faint(equation.note))
            html += map(self._line, equation.lines)
            if session.playback.is_playing_fast:
                continue
            if update_lines := matrix_form.step_lines(trace_view, equation, session.is_revealed):
                html.append(_faint(tr("Then the step changed the weights:")))
                html += map(self._line, update_lines)
        return self._page("".join(html))

    def chain_rule(self) -> str:
        """Return the factors of the plotted weight's gradient, or the reason why there are none."""
        formatter, weight = self._formatter, self._session.plotted_weight()
        if not self._trace_view.trace.has_update:
            text = tr("Take a step, and the chain rule's product grows here factor by factor.")
            return self._page(_faint(text))
        if self._session.project.training.rule == "perceptron":
            text = tr("A step has no slope, so the perceptron has no chain rule.")
            return self._page(_faint(text))
        if formatter.architecture.specs[weight.layer].shares_weights:
            text = tr(
                "This weight is used at every position, so its chain rule is a sum of "
                "products, one for each position. Click the weight to see that sum."
            )
            link = link_to(weight.with_kind("gradient"), formatter.symbol(weight).html)
            return self._page(f"{escape(text)}<p>∂{formatter.loss}/∂{link} = Σ δ · x</p>")
        rows = self._factor_rows(weight)
        sign = "−" if formatter.delta_sign < 0 else ""
        factors = " · ".join(f"<nobr>{row.symbols}</nobr>" for row in rows)
        formula = f"{sign}∂{formatter.loss}/∂{formatter.symbol(weight).html} = {factors}"
        note = _faint(tr("For this example alone. z is a layer's sums."))
        return self._page(
            f'<div style="{self._font(16)}">{formula}</div>{note}{self._factor_table(rows)}'
        )

    def _factor_rows(self, weight: Quantity) -> list[_FactorRow]:
        """Return the factors from the loss down to the weight's unit, and then its input."""
        trace_view, formatter = self._trace_view, self._formatter
        rows = [
            _FactorRow(
                factor.symbols,
                escape(factor.meaning),
                self._matrix(factor.values),
                self._matrix(factor.so_far),
            )
            for factor in matrix_form.chain(trace_view, weight)
        ]
        source = None
        if not formatter.is_bias(weight.layer, weight.source):
            explainer = explainer_of(trace_view, weight.layer)
            source = explainer.input_of_row(trace_view, weight, weight.source)
        input_value = trace_view.value(source) if source else formatter.bias_input
        delta = weight._replace(kind="delta", source=0)
        product = "?"
        if self._session.is_revealed(delta):
            product = formatter.show(trace_view.value(delta) * input_value)
        last_row = _FactorRow(
            symbols=f"∂z{subscript(weight.layer + 1)}/∂{formatter.symbol(weight).html}",
            meaning=escape(tr("what comes in")),
            value=self._number(source) if source else formatter.show(input_value),
            product_so_far=result_html(product),
        )
        return [*rows, last_row]

    def _factor_table(self, rows: list[_FactorRow]) -> str:
        titles = "".join(
            f'<td class="faint" style="{self._font(11)}">{escape(title)}</td>'
            for title in (tr("Factor"), "", tr("Value"), tr("Product so far"))
        )
        body = "".join(
            f'<tr><td valign="middle">{"× " if index else ""}{row.symbols}</td>'
            f'<td valign="middle" class="faint" style="{self._font(11)}">{row.meaning}</td>'
            f'<td valign="middle">{row.value}</td>'
            f'<td valign="middle">{row.product_so_far}</td></tr>'
            for index, row in enumerate(rows)
        )
        return (
            f'<table cellpadding="{theme.px(5 * self._size)}" cellspacing="0">'
            f"<tr>{titles}</tr>{body}</table>"
        )

    def _line(self, line: list[MatrixCells | str]) -> str:
        """Write matrices side by side, with their signs and names between them."""
        parts = (part if isinstance(part, str) else self._matrix(part) for part in line)
        cells = "".join(f'<td valign="middle">{part}</td>' for part in parts)
        return f'<table cellpadding="2"><tr>{cells}</tr></table>'

    def _matrix(self, block: MatrixCells) -> str:
        """Write rows of numbers between square brackets, or a single number without them."""
        if len(block) == 1 and len(block[0]) == 1:
            return self._entry(block[0][0])
        cell = '<td align="right" style="white-space:nowrap; padding:2px 4px">{}</td>'
        stroke = f"1px solid {theme.colours.faint}"

        def bracket(side: str) -> str:
            edges = "".join(f"border-{edge}:{stroke};" for edge in ("top", "bottom", side))
            return f'<td rowspan="{len(block)}" style="{edges}font-size:3px"></td>'

        rows = ["".join(cell.format(self._entry(entry)) for entry in row) for row in block]
        if rows:
            rows[0] = bracket("left") + rows[0] + bracket("right")
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<table cellspacing="0" cellpadding="2" style="{self._font(12)}">{body}</table>'

    def _entry(self, entry: Quantity | float | None) -> str:
        """Write one entry of a matrix. None stands for those that are left out."""
        if entry is None:
            return "…"
        return self._number(entry) if isinstance(entry, Quantity) else self._formatter.show(entry)

    def _number(self, quantity: Quantity) -> str:
        if not self._session.is_revealed(quantity):
            return "?"
        text, focus = self._formatter.show(self._trace_view.value(quantity)), self._session.focus
        if focus and focus[:4] == quantity[:4]:
            text = f'<span class="result">{text}</span>'
        return link_to(quantity, text)

    def _page(self, body: str) -> str:
        return f'<div style="{self._font(13)}">{body}</div>'

    def _font(self, pixels: float) -> str:
        return f"font-size:{theme.px(pixels * self._size)}px"


def _faint(text: str) -> str:
    return f'<div class="faint">{escape(text)}</div>'
