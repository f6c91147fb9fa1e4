"""An explanation, and how it is written out."""

import math
from typing import Any, NamedTuple

from neurosim.language import read_number, show
from neurosim.language.numbers import MINUS
from neurosim.teaching.formulas import Term
from neurosim.teaching.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.working import Working


class Written(NamedTuple):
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

    def written(self, working: Working, unfold: bool = False) -> Written:
        book, q = working.book, self.quantity
        name, result = book.symbol(q).html, book.show(working.value(q))
        if self.formula is None:
            return Written(name, "=", "", "", "", result)

        def in_symbols(term: Term) -> tuple[str, bool]:
            if not term.quantity:
                return (term.name, False) if term.name else in_numbers(term)
            symbol = book.operand_symbol(term.quantity)
            is_own_sum = term.quantity == q.like("sum") and working.activation(q) != "softmax"
            text = symbol.base if is_own_sum and q.kind == "output" else symbol.html
            if (
                q.kind in WEIGHT_KINDS
                and working.trace.size > 1
                and term.quantity.kind not in WEIGHT_KINDS
            ):
                text += f"<sup>({term.quantity.example + 1})</sup>"
            return link_to(term.quantity, text), False

        def in_numbers(term: Term) -> tuple[str, bool]:
            if term.quantity:
                text = book.show(working.value(term.quantity))
                return link_to(term.quantity, text), text.startswith(MINUS)
            text = show(term.value, max(book.notation.digits, 6))
            return text, text.startswith(MINUS)

        formula, numbers = (self.formula.html(leaf, unfold) for leaf in (in_symbols, in_numbers))
        renews = q.kind in ("new", "mean", "square")
        equals = "=" if self._pencil_result(working) == result else "≈"
        if self.formula.form == "because":
            # The result is already at the front, so only the condition is worth repeating.
            test = self.formula.parts[1]
            reason = f"{test.html(in_symbols)}: &nbsp;{test.html(in_numbers)}"
            return Written(name, "", reason, "", "⇒", result)
        numbers = numbers if self.formula.form else ""
        return Written(name, "←" if renews else "=", formula, numbers, equals, result)

    def _pencil_result(self, working: Working) -> str:
        """What a calculator gives for the operands as they are shown."""
        assert self.formula

        def as_shown(q: Quantity) -> float:
            value = working.value(q)
            return read_number(working.book.show(value)) if math.isfinite(value) else math.nan

        try:
            return working.book.show(self.formula.work(as_shown))
        except (ArithmeticError, ValueError):
            return ""


def link_to(q: Quantity, text: str) -> str:
    return f'<a href="{",".join(map(str, q))}">{text}</a>'


def linked_quantity(link: str) -> Quantity:
    kind: Any
    kind, *places = link.split(",")
    return Quantity(kind, *map(int, places))
