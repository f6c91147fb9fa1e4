"""A formula as a small tree, to be written with symbols or with numbers, or worked out."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from neurosim.language import show_list, trn
from neurosim.teaching.notation.quantities import Quantity

# A longer sum shows its first terms and its last, until it is unfolded.
FOLD_ABOVE = 5
UNFOLD = "unfold"
PENCIL_DECIMALS = 11


class TermKind(NamedTuple):
    work: Callable[..., float]
    # Its parts go into the braces. A part that binds less tightly than `needs` gets brackets.
    text: str
    precedence: int = 9
    needs: int = 0


def _exp(x: float) -> float:
    return math.exp(x) if x < 709 else math.inf


def _test(holds: Callable[[float, float], bool], sign: str) -> TermKind:
    return TermKind(lambda a, b: float(holds(a, b)), f"{{}} {sign} {{}}", 0)


FORMS = {
    "add": TermKind(lambda *terms: math.fsum(terms), " + ", 1, 1),
    "times": TermKind(lambda *factors: math.prod(factors), " · ", 2, 2),
    "minus": TermKind(lambda a: -a, "−{}", 1, 2),
    "over": TermKind(lambda a, b: a / b, "{} / {}", 2, 3),
    "power": TermKind(lambda a, b: a**b, "{}<sup>{}</sup>", 3, 4),
    "exp": TermKind(_exp, "e<sup>{}</sup>", 3),
    "ln": TermKind(math.log, "ln({})"),
    "root": TermKind(math.sqrt, "√({})"),
    "tanh": TermKind(math.tanh, "tanh({})"),
    "sigmoid": TermKind(lambda z: 1 / (1 + _exp(-z)), "σ({})"),
    "abs": TermKind(abs, "|{}|"),
    "sign": TermKind(lambda a: float((a > 0) - (a < 0)), "sgn({})"),
    "max": TermKind(lambda *values: max(values), "max({})"),
    "at_least": _test(lambda a, b: a >= b, "≥"),
    "above": _test(lambda a, b: a > b, "&gt;"),
    "at_most": _test(lambda a, b: a <= b, "≤"),
    "below": _test(lambda a, b: a < b, "&lt;"),
    "differs": _test(lambda a, b: a != b, "≠"),
    # A value, and the condition that gave it. It is NaN if the condition does not hold.
    "because": TermKind(lambda value, holds: value if holds else math.nan, "{} &nbsp;({})", 0),
    # A test, the value if it holds, and the value if not. `Term.case` picks one, to be shown.
    "if": TermKind(lambda holds, yes, no: yes if holds else no, ""),
    # A value whose rounding dust must not decide a tie.
    "pencil": TermKind(lambda a: round(a, PENCIL_DECIMALS), "{}"),
}
_OPPOSITES = {"at_least": "below", "above": "at_most", "at_most": "above", "below": "at_least"}


@dataclass(frozen=True)
class Term:
    """An operand (`quantity`), a plain or named number (`value`), or a form applied to parts."""

    form: str = ""
    parts: tuple["Term", ...] = ()
    quantity: Quantity | None = None
    value: Any = None
    name: str = ""

    def __add__(self, other: "Term | float") -> "Term":
        return self._joined("add", other)

    def __sub__(self, other: "Term | float") -> "Term":
        return self + -_term(other)

    def __rsub__(self, other: float) -> "Term":
        return _term(other) - self

    def __neg__(self) -> "Term":
        return self.parts[0] if self.form == "minus" else apply("minus", self)

    def __mul__(self, other: "Term | float") -> "Term":
        if self.form == "minus":
            return -(self.parts[0] * other)
        return self._joined("times", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return -(self.parts[0] / other) if self.form == "minus" else apply("over", self, other)

    def __pow__(self, other: "Term | float") -> "Term":
        return apply("power", self, other)

    def _joined(self, form: str, other: "Term | float") -> "Term":
        return apply(form, *(self.parts if self.form == form else (self,)), other)

    @property
    def terms(self) -> tuple["Term", ...]:
        """What it adds up; itself, if it is no sum."""
        return self.parts if self.form == "add" else (self,)

    def operands(self) -> Iterator[Quantity]:
        if self.quantity:
            yield self.quantity
        for part in self.parts:
            yield from part.operands()

    def work(self, value_of: Callable[[Quantity], Any]) -> float:
        if self.form:
            return FORMS[self.form].work(*(part.work(value_of) for part in self.parts))
        return float(value_of(self.quantity) if self.quantity else self.value)

    def case(self, value_of: Callable[[Quantity], Any]) -> "Term":
        """Of an "if", the branch that these values take. A plain number keeps its reason."""
        if self.form != "if":
            return self
        test, yes, no = self.parts
        # The engine has settled its own ties, so its sums are tested as they are.
        sides = [part.parts[0] if part.form == "pencil" else part for part in test.parts]
        if apply(test.form, *sides).work(value_of):
            branch, reason = yes, apply(test.form, *sides)
        else:
            branch, reason = no, apply(_OPPOSITES[test.form], *sides)
        return branch.case(value_of) if any(branch.operands()) else apply("because", branch, reason)

    def html(self, leaf: Callable[["Term"], tuple[str, bool]], unfold: bool = False) -> str:
        """`leaf` writes an operand or a number, and says whether it is negative."""
        return self._written(leaf, unfold)[0]

    def _written(
        self, leaf: Callable[["Term"], tuple[str, bool]], unfold: bool, needs: int = 0
    ) -> tuple[str, bool]:
        if not self.form:
            text, negative = leaf(self)
            return (f"({text})" if negative and needs else text), negative
        form = FORMS[self.form]

        def part(term: Term, needs: int = form.needs) -> str:
            return term._written(leaf, unfold, needs)[0]

        if self.form == "add":
            folded = len(self.parts) > FOLD_ABOVE and not unfold
            first, *rest = (*self.parts[:3], self.parts[-1]) if folded else self.parts
            tail = [
                f"− {part(t.parts[0], 2)}" if t.form == "minus" else f"+ {part(t)}" for t in rest
            ]
            if folded:
                more = trn("{n} more term", "{n} more terms", len(self.parts) - 4)
                tail.insert(-1, f'+ <a href="{UNFOLD}">… {more} …</a>')
            text = " ".join([part(first, 0), *tail])
        elif self.form == "times":
            text = form.text.join(map(part, self.parts))
        elif self.form == "max":
            text = form.text.format(show_list(map(part, self.parts)))
        elif self.form in ("over", "power"):
            left, right = (2, 3) if self.form == "over" else (4, 0)
            text = form.text.format(part(self.parts[0], left), part(self.parts[1], right))
        elif self.form == "exp":
            # Qt would drop a subscript out of the exponent, down to the line.
            text = form.text.format(
                part(self.parts[0]).replace("<sub>", "(").replace("</sub>", ")")
            )
        else:
            text = form.text.format(*map(part, self.parts))
        return (f"({text})" if form.precedence < needs else text), False


def operand(quantity: Quantity) -> Term:
    return Term(quantity=quantity)


def number(value: Any, name: str = "") -> Term:
    """`name` is HTML."""
    return Term(value=value, name=name)


def apply(form: str, *parts: Term | float) -> Term:
    return Term(form, tuple(map(_term, parts)))


def total(terms: Iterable[Term]) -> Term:
    parts = tuple(terms)
    return Term("add", parts) if len(parts) > 1 else parts[0]


def product(terms: Iterable[Term]) -> Term:
    return reduce(Term.__mul__, terms)


def _term(value: Term | float) -> Term:
    return value if isinstance(value, Term) else number(value)
