"""The explanation of one number, and its HTML, in which each operand is a link to its own."""

import math
from functools import partial
from typing import Any, NamedTuple

from neurosim.language import read_number, show
from neurosim.language.numbers import MINUS
from neurosim.teaching.notation.formulas import Term
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.notation.trace_view import TraceView


class ExplanationHtml(NamedTuple):
    """The pieces of a line such as "z = w · x = 0.5 · 2 = 1", in order.

    `sign` is "=", or "←" for a value that replaces an old one. `formula` is in symbols, and
    `numbers` is the same with their values. `equals` is "≈" if rounding makes the line inexact.
    A piece that would only repeat another is empty.
    """

    name: str
    sign: str
    formula: str
    numbers: str
    equals: str
    result: str


class Explanation(NamedTuple):
    """Says where one number comes from, in a sentence and a formula."""

    quantity: Quantity
    sentence: str
    # None for a number that was given rather than worked out.
    formula: Term | None = None

    def as_html(self, trace_view: TraceView, unfold: bool = False) -> ExplanationHtml:
        """Return the formula written out. With `unfold`, long sums show all of their terms."""
        q = self.quantity
        name = trace_view.formatter.symbol(q).html
        result = trace_view.formatter.show(trace_view.value(q))
        if self.formula is None:
            return ExplanationHtml(name, sign="=", formula="", numbers="", equals="", result=result)
        in_symbols = partial(_leaf_in_symbols, trace_view, q)
        in_numbers = partial(_leaf_in_numbers, trace_view)
        if self.formula.form == "because":
            # The result is shown anyway, so only the condition is worth writing.
            _, condition = self.formula.parts
            reason = f"{condition.html(in_symbols)}: &nbsp;{condition.html(in_numbers)}"
            return ExplanationHtml(
                name, sign="", formula=reason, numbers="", equals="⇒", result=result
            )
        # A new weight, or an optimizer's running mean or mean square, replaces its old value.
        replaces_old_value = q.kind in ("new", "mean", "square")
        is_single_number = not self.formula.form
        return ExplanationHtml(
            name,
            sign="←" if replaces_old_value else "=",
            formula=self.formula.html(in_symbols, unfold),
            numbers="" if is_single_number else self.formula.html(in_numbers, unfold),
            equals="=" if _calculator_result(trace_view, self.formula) == result else "≈",
            result=result,
        )


def _leaf_in_symbols(trace_view: TraceView, explained: Quantity, leaf: Term) -> tuple[str, bool]:
    """Return the symbol of an operand or a constant, and whether it begins with a minus sign."""
    q = leaf.quantity
    if q is None:
        return (leaf.name, False) if leaf.name else _leaf_in_numbers(trace_view, leaf)
    symbol = trace_view.formatter.operand_symbol(q)
    # An output's formula has only one sum, which needs no subscript, unless it is a softmax.
    is_only_sum = (
        explained.kind == "output"
        and q == explained.with_kind("sum")
        and trace_view.activation(explained) != "softmax"
    )
    text = symbol.base if is_only_sum else symbol.html
    if explained.kind in WEIGHT_KINDS and q.kind not in WEIGHT_KINDS and trace_view.trace.size > 1:
        # A weight's formula draws on the whole batch, so each operand names its example.
        text += f"<sup>({q.example + 1})</sup>"
    return link_to(q, text), False


def _leaf_in_numbers(trace_view: TraceView, leaf: Term) -> tuple[str, bool]:
    """Return the value of an operand or a constant, and whether it begins with a minus sign."""
    if leaf.quantity:
        text = trace_view.formatter.show(trace_view.value(leaf.quantity))
        return link_to(leaf.quantity, text), text.startswith(MINUS)
    text = show(leaf.value, max(trace_view.formatter.notation.digits, 6))
    return text, text.startswith(MINUS)


def _calculator_result(trace_view: TraceView, formula: Term) -> str:
    """Return what a calculator gives for the rounded operands, or "" if it gives an error."""

    def as_shown(q: Quantity) -> float:
        value = trace_view.value(q)
        return read_number(trace_view.formatter.show(value)) if math.isfinite(value) else math.nan

    try:
        return trace_view.formatter.show(formula.evaluate(as_shown))
    except (ArithmeticError, ValueError):
        return ""


def link_to(q: Quantity, text: str) -> str:
    """Return an HTML link whose address is a quantity, such as "sum,0,1,0,0"."""
    return f'<a href="{",".join(map(str, q))}">{text}</a>'


def linked_quantity(link: str) -> Quantity:
    """Return the quantity whose address `link_to` wrote."""
    kind: Any
    kind, *indices = link.split(",")
    return Quantity(kind, *map(int, indices))
