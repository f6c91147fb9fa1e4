"""Each number's formula for any weights, and writing a formula out on one line.

An explanation states only the case that came up ("1, because 0.2 ≥ 0"). A spreadsheet that is
recomputed, and a student who has yet to compute, need every case.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from neurosim.engine.activations import ACTIVATIONS, LEAK
from neurosim.engine.network import threshold
from neurosim.teaching.explain import Scene, explain
from neurosim.teaching.formulas import FORMS, Term, apply, operand
from neurosim.teaching.quantities import Quantity

# Besides those of FORMS: "if" takes a test and two values, and "pencil" marks a value whose
# rounding dust must not decide a tie.
_BINDS = {name: form.binds for name, form in FORMS.items()} | {"if": 9, "pencil": 9}
# How tightly the parts of a form must bind to need no brackets: the first, then the others.
_NEEDS = {"add": (1, 2), "times": (2, 3), "minus": (2, 2), "over": (2, 3), "power": (4, 4)}


class _AnyCase(Scene):
    """A scene in which no term drops out for being 0."""

    def value(self, q: Quantity) -> Any:
        return 1 if q.kind in ("miss", "target") else super().value(q)


def rule(scene: Scene, q: Quantity) -> Term | None:
    """None for a number that is given, such as a frozen weight's change."""
    if q.kind in ("output", "slope"):
        kind, z = ACTIVATIONS[scene.activation(q)], apply("pencil", operand(q.like("sum")))
        if q.kind == "output" and kind.jump:
            return _jump(scene, q, z)
        if q.kind == "slope" and kind.kink:
            leak = LEAK * (scene.activation(q) == "leaky_relu")
            return apply("if", apply("above", z, 0), 1, leak)
    term = explain(_AnyCase(*scene), q).formula
    by_target = scene.book.shape.conventions.perceptron_update == "target"
    if term and by_target and q.kind in ("change", "gradient") and scene.loss_of(q) == "perceptron":
        return _on_mistakes(term)
    return term


def _jump(scene: Scene, q: Quantity, z: Term) -> Term:
    shape = scene.book.shape
    no, yes = ACTIVATIONS[scene.activation(q)].levels
    if no and (zone := shape.conventions.dead_zone) is not None:
        lower = apply("if", apply("below", z, -zone), no, 0)
        return apply("if", apply("above", z, zone), yes, lower)
    edge = threshold(shape.head(q.unit)) if scene.loss_of(q) else 0
    test = "at_least" if shape.conventions.step_at_zero else "above"
    return apply("if", apply(test, z, edge), yes, no)


def _on_mistakes(term: Term) -> Term:
    if term.quantity and term.quantity.kind == "target":
        return apply("if", apply("differs", operand(term.quantity.like("miss")), 0), term, 0)
    return replace(term, parts=tuple(map(_on_mistakes, term.parts)))


def one_line(
    term: Term, spellings: Mapping[str, str], leaf: Callable[[Term], str], needs: int = 0
) -> str:
    """A form's spelling has {} for each part; that of "add" or "times" goes between the parts."""
    if not term.form:
        text = leaf(term)
        return f"({text})" if needs > 1 and text[0] in "-−" else text
    first, other = _NEEDS.get(term.form, (0, 0))
    spelling = spellings[term.form]
    if term.form == "add":
        text = one_line(term.parts[0], spellings, leaf)
        for part in term.parts[1:]:
            taken = part.form == "minus"
            text += spellings["less"] if taken else spelling
            text += one_line(part.parts[0] if taken else part, spellings, leaf, other)
    else:
        # A spreadsheet reads −a^2 as (−a)^2.
        first = 4 if term.form == "minus" and term.parts[0].form == "power" else first
        parts = [
            one_line(p, spellings, leaf, other if k else first) for k, p in enumerate(term.parts)
        ]
        text = spelling.join(parts) if term.form == "times" else spelling.format(*parts)
    return f"({text})" if _BINDS[term.form] < needs else text
