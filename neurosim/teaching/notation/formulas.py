"""A formula as a small tree, which can be written with symbols or with numbers, or evaluated.

Python's operators build the tree: `operand(weight) * operand(value) + 1` is an "add" whose parts
are a "times" and a number. The name of such an operation is the term's form: see `FORMS`.
"""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple

from neurosim.language import show_list, trn
from neurosim.teaching.notation.quantities import Quantity

# A sum with more terms than this shows its first three and its last, until it is unfolded.
_MOST_TERMS = 5
_FIRST_TERMS = 3
# The address of the link that unfolds such a sum.
UNFOLD = "unfold"
# Rounding to so many decimals removes floating-point error, so that ties fall as on paper.
PENCIL_DECIMALS = 11


class TermKind(NamedTuple):
    """How one form is evaluated, and how it is written as HTML."""

    evaluate: Callable[..., float]
    # The parts go into the braces. For "add" and "times", this goes between the parts.
    text: str
    # The higher this is, the more tightly the form binds.
    precedence: int = 9
    # A part whose precedence is lower than this gets brackets.
    part_precedence: int = 0


def _exp(x: float) -> float:
    """Return e to the x, or infinity where that would overflow."""
    return math.exp(x) if x < 709 else math.inf


def _comparison(holds: Callable[[float, float], bool], sign: str) -> TermKind:
    """Return a form whose value is 1 if a comparison holds, and else 0."""
    return TermKind(lambda a, b: float(holds(a, b)), f"{{}} {sign} {{}}", precedence=0)


FORMS = {
    "add": TermKind(lambda *terms: math.fsum(terms), " + ", precedence=1, part_precedence=1),
    "times": TermKind(lambda *factors: math.prod(factors), " · ", precedence=2, part_precedence=2),
    "minus": TermKind(lambda a: -a, "−{}", precedence=1, part_precedence=2),
    "over": TermKind(lambda a, b: a / b, "{} / {}", precedence=2, part_precedence=3),
    "power": TermKind(lambda a, b: a**b, "{}<sup>{}</sup>", precedence=3),
    "exp": TermKind(_exp, "e<sup>{}</sup>", precedence=3),
    "ln": TermKind(math.log, "ln({})"),
    "root": TermKind(math.sqrt, "√({})"),
    "tanh": TermKind(math.tanh, "tanh({})"),
    "sigmoid": TermKind(lambda z: 1 / (1 + _exp(-z)), "σ({})"),
    "abs": TermKind(abs, "|{}|"),
    "sign": TermKind(lambda a: float((a > 0) - (a < 0)), "sgn({})"),
    "max": TermKind(lambda *values: max(values), "max({})"),
    "at_least": _comparison(lambda a, b: a >= b, "≥"),
    "above": _comparison(lambda a, b: a > b, "&gt;"),
    "at_most": _comparison(lambda a, b: a <= b, "≤"),
    "below": _comparison(lambda a, b: a < b, "&lt;"),
    "differs": _comparison(lambda a, b: a != b, "≠"),
    # A value, and the condition that gave it. It is NaN if the condition does not hold.
    "because": TermKind(
        lambda value, holds: value if holds else math.nan, "{} &nbsp;({})", precedence=0
    ),
    # A test, the value if it holds, and the value if not. It is shown by `Term.taken_branch`.
    "if": TermKind(lambda holds, yes, no: yes if holds else no, ""),
    # A value that is about to be compared, and so is rounded first.
    "pencil": TermKind(lambda a: round(a, PENCIL_DECIMALS), "{}"),
}
_OPPOSITES = {"at_least": "below", "above": "at_most", "at_most": "above", "below": "at_least"}

# Writes an operand or a number as HTML, and says whether it is shown with a minus sign.
LeafWriter = Callable[["Term"], tuple[str, bool]]


@dataclass(frozen=True)
class Term:
    """A formula or a part of one. `apply`, `operand` and `number` make the three sorts.

    An operation has a `form` and `parts`. An operand has the `quantity` whose value it stands for.
    A constant has a `value`, and perhaps a `name` to show when the formula is written in symbols.
    """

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
        # A minus sign stays in front, so that a sum can show "a − b · c".
        if self.form == "minus":
            return -(self.parts[0] * other)
        return self._joined("times", other)

    def __truediv__(self, other: "Term | float") -> "Term":
        return -(self.parts[0] / other) if self.form == "minus" else apply("over", self, other)

    def __pow__(self, other: "Term | float") -> "Term":
        return apply("power", self, other)

    def _joined(self, form: str, other: "Term | float") -> "Term":
        """Return a sum or a product with one more part, rather than one nested in another."""
        parts = self.parts if self.form == form else (self,)
        return apply(form, *parts, other)

    @property
    def terms(self) -> tuple["Term", ...]:
        """The terms of this sum, or the formula alone if it is not a sum."""
        return self.parts if self.form == "add" else (self,)

    def operands(self) -> Iterator[Quantity]:
        """Yield each quantity that the formula reads, from left to right."""
        if self.quantity:
            yield self.quantity
        for part in self.parts:
            yield from part.operands()

    def evaluate(self, value_of: Callable[[Quantity], Any]) -> float:
        """Return the formula's value, given a function for the values of its operands."""
        if self.form:
            return FORMS[self.form].evaluate(*(part.evaluate(value_of) for part in self.parts))
        return float(value_of(self.quantity) if self.quantity else self.value)

    def taken_branch(self, value_of: Callable[[Quantity], Any]) -> "Term":
        """Return the branch of an "if" that these values take, or any other term as it is.

        A branch that is only a constant comes with its reason, as in "1 (z > 0)".
        """
        if self.form != "if":
            return self
        test, if_true, if_false = self.parts
        # The engine has settled its own ties, so its sums are tested as they are.
        sides = [part.parts[0] if part.form == "pencil" else part for part in test.parts]
        if apply(test.form, *sides).evaluate(value_of):
            branch = if_true
            reason = apply(test.form, *sides)
        else:
            branch = if_false
            reason = apply(_OPPOSITES[test.form], *sides)
        if any(branch.operands()):
            return branch.taken_branch(value_of)
        return apply("because", branch, reason)

    def html(self, leaf: LeafWriter, unfold: bool = False) -> str:
        """Return the formula as HTML. With `unfold`, long sums show all of their terms."""
        return _HtmlWriter(leaf, unfold).write(self)


class _HtmlWriter(NamedTuple):
    """Writes terms as HTML, with no more brackets than they need."""

    leaf: LeafWriter
    unfold: bool

    def write(self, term: Term, least_precedence: int = 0) -> str:
        """Return a term's HTML, in brackets if it binds less tightly than its place requires."""
        if term.form:
            text = self._operation(term)
            needs_brackets = FORMS[term.form].precedence < least_precedence
        else:
            text, is_negative = self.leaf(term)
            needs_brackets = is_negative and least_precedence > 0
        return f"({text})" if needs_brackets else text

    def _operation(self, term: Term) -> str:
        form = FORMS[term.form]
        if term.form == "add":
            return self._sum(term.parts)
        if term.form == "over":
            numerator, denominator = term.parts
            return form.text.format(
                self.write(numerator, form.precedence),
                self.write(denominator, form.part_precedence),
            )
        if term.form == "power":
            base, exponent = term.parts
            # The exponent is raised, so it never needs brackets.
            return form.text.format(self.write(base, form.precedence + 1), self.write(exponent))
        parts = [self.write(part, form.part_precedence) for part in term.parts]
        if term.form == "times":
            return form.text.join(parts)
        if term.form == "max":
            return form.text.format(show_list(parts))
        if term.form == "exp":
            # Qt would drop a subscript out of the exponent, down to the line.
            return form.text.format(parts[0].replace("<sub>", "(").replace("</sub>", ")"))
        return form.text.format(*parts)

    def _sum(self, terms: tuple[Term, ...]) -> str:
        if self.unfold or len(terms) <= _MOST_TERMS:
            rest = [self._with_sign(term) for term in terms[1:]]
        else:
            more = trn("{n} more term", "{n} more terms", len(terms) - _FIRST_TERMS - 1)
            rest = [self._with_sign(term) for term in terms[1:_FIRST_TERMS]]
            rest += [f'+ <a href="{UNFOLD}">… {more} …</a>', self._with_sign(terms[-1])]
        return " ".join([self.write(terms[0]), *rest])

    def _with_sign(self, term: Term) -> str:
        """Return a later term of a sum, as "+ a" or as "− a"."""
        if term.form == "minus":
            return "− " + self.write(term.parts[0], FORMS["minus"].part_precedence)
        return "+ " + self.write(term, FORMS["add"].part_precedence)


def operand(quantity: Quantity) -> Term:
    """Return the term that stands for one of a batch's numbers."""
    return Term(quantity=quantity)


def number(value: Any, name: str = "") -> Term:
    """Return a constant. Its `name`, if it has one, is HTML."""
    return Term(value=value, name=name)


def apply(form: str, *parts: Term | float) -> Term:
    """Return one of the `FORMS` applied to these parts."""
    return Term(form, tuple(map(_term, parts)))


def total(terms: Iterable[Term]) -> Term:
    """Return the sum of one or more terms."""
    parts = tuple(terms)
    return Term("add", parts) if len(parts) > 1 else parts[0]


def product(terms: Iterable[Term]) -> Term:
    """Return the product of one or more terms."""
    return reduce(Term.__mul__, terms)


def _term(value: Term | float) -> Term:
    return value if isinstance(value, Term) else number(value)
