"""An explanation, and how it is written out."""

import math
from typing import Any, NamedTuple

from neurosim.language import read_number, show
from neurosim.language.numbers import MINUS
from neurosim.teaching.notation.formulas import Term
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.notation.trace_view import TraceView


class ExplanationHtml(NamedTuple):
    """HTML for: name, sign, formula = numbers, equals, result. What would repeat is empty."""

    name: str
    sign: str
    formula: str
    numbers: str
    equals: str
    result: str


class Explanation(NamedTuple):
    quantity: Quantity
    sentence: str
    # None for a number that was given rather than worked out.
    formula: Term | None = None

    def as_html(self, trace_view: TraceView, unfold: bool = False) -> ExplanationHtml:
        formatter, q = trace_view.formatter, self.quantity
        name, result = formatter.symbol(q).html, formatter.show(trace_view.value(q))
        if self.formula is None:
            return ExplanationHtml(name, "=", "", "", "", result)

        def in_symbols(term: Term) -> tuple[str, bool]:
            if not term.quantity:
                return (term.name, False) if term.name else in_numbers(term)
            symbol = formatter.operand_symbol(term.quantity)
            is_own_sum = term.quantity == q.like("sum") and trace_view.activation(q) != "softmax"
            text = symbol.base if is_own_sum and q.kind == "output" else symbol.html
            if (
                q.kind in WEIGHT_KINDS
                and trace_view.trace.size > 1
                and term.quantity.kind not in WEIGHT_KINDS
            ):
                text += f"<sup>({term.quantity.example + 1})</sup>"
            return link_to(term.quantity, text), False

        def in_numbers(term: Term) -> tuple[str, bool]:
            if term.quantity:
                text = formatter.show(trace_view.value(term.quantity))
                return link_to(term.quantity, text), text.startswith(MINUS)
            text = show(term.value, max(formatter.notation.digits, 6))
            return text, text.startswith(MINUS)

        formula, numbers = (self.formula.html(leaf, unfold) for leaf in (in_symbols, in_numbers))
        renews = q.kind in ("new", "mean", "square")
        equals = "=" if self._pencil_result(trace_view) == result else "≈"
        if self.formula.form == "because":
            # The result is already at the front, so only the condition is worth repeating.
            test = self.formula.parts[1]
            reason = f"{test.html(in_symbols)}: &nbsp;{test.html(in_numbers)}"
            return ExplanationHtml(name, "", reason, "", "⇒", result)
        numbers = numbers if self.formula.form else ""
        return ExplanationHtml(name, "←" if renews else "=", formula, numbers, equals, result)

    def _pencil_result(self, trace_view: TraceView) -> str:
        """What a calculator gives for the operands as they are shown."""
        assert self.formula

        def as_shown(q: Quantity) -> float:
            value = trace_view.value(q)
            return (
                read_number(trace_view.formatter.show(value)) if math.isfinite(value) else math.nan
            )

        try:
            return trace_view.formatter.show(self.formula.work(as_shown))
        except (ArithmeticError, ValueError):
            return ""


def link_to(q: Quantity, text: str) -> str:
    return f'<a href="{",".join(map(str, q))}">{text}</a>'


def linked_quantity(link: str) -> Quantity:
    kind: Any
    kind, *places = link.split(",")
    return Quantity(kind, *map(int, places))
