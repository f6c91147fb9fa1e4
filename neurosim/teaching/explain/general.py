"""Each number's formula for any weights.

An explanation states only the case that came up ("1, because 0.2 ≥ 0"). A spreadsheet that is
recomputed, and a student who has yet to compute, need every case.
"""

from dataclasses import replace
from typing import Any

from neurosim.engine.activations import ACTIVATIONS
from neurosim.teaching.activations import WRITINGS, jump_formula
from neurosim.teaching.explain import explain
from neurosim.teaching.formulas import Term, apply, operand
from neurosim.teaching.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.working import Working


class _AnyCase(Working):
    """A working in which no term drops out because a target is 0 or 1, or an error is 0."""

    @property
    def is_general(self) -> bool:
        return True

    def value(self, q: Quantity) -> Any:
        is_open = q.kind in ("miss", "target") and not self.book.shape.heads[0].is_numbered
        return 0.5 if is_open else super().value(q)


def general_formula(working: Working, q: Quantity) -> Term | None:
    """None for a number that is given, such as a frozen weight's change."""
    if q.kind == "input":
        return explain(working, q).formula
    if q.kind in (*WEIGHT_KINDS, "inner") and not working.book.problem.has_step_rule:
        return explain(_AnyCase(*working), q).formula
    activation, conventions = working.activation(q), working.book.shape.conventions
    writing, z = WRITINGS[activation], operand(q.like("sum"))
    if q.kind == "output" and ACTIVATIONS[activation].jump:
        return jump_formula(activation, conventions, working.threshold(q), z)
    if q.kind == "output" and writing.output:
        return writing.output(z)
    if q.kind == "slope" and writing.slope:
        return writing.slope(z, operand(q.like("output")))
    term = explain(_AnyCase(*working), q).formula
    by_target = working.loss_of(q) == "perceptron" and conventions.perceptron_update == "target"
    return _on_mistakes(term) if term and by_target and q.kind in ("change", "gradient") else term


def is_steady(working: Working, q: Quantity) -> bool:
    """Whether all batches of this size and with these settings have the same general formula."""
    if (
        working.book.shape.length
        or working.trace.training.clip
        or working.trace.training.has_schedule
    ):
        # Tokens, lengths, the clipping and the rate differ from batch to batch.
        return False
    if q.kind in ("input", "target"):
        # The formula of a scaled value holds the example's own cell.
        return False
    if q.kind == "loss":
        # A saturated output's logarithm is taken from the sums.
        return not any(head.loss.endswith("log") for head in working.book.shape.heads)
    if q.kind == "output":
        # Large sums are shifted first.
        return working.activation(q) != "softmax"
    if q.kind in ("passed", "error"):
        return working.trace.layers[q.layer].keep is None
    # Adam's formula counts the updates.
    return q.kind != "change" or working.trace.training.optimizer != "adam"


def _on_mistakes(term: Term) -> Term:
    if term.quantity and term.quantity.kind == "target":
        return apply("if", apply("differs", operand(term.quantity.like("miss")), 0), term, 0)
    return replace(term, parts=tuple(map(_on_mistakes, term.parts)))
