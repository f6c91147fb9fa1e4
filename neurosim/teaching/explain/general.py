"""Each number's formula for any weights.

An explanation states only the case that came up ("1, because 0.2 ≥ 0"). A spreadsheet that is
recomputed, and a student who has yet to compute, need every case.
"""

from dataclasses import replace
from typing import Any

from neurosim.engine.activations import ACTIVATIONS
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.update import updates_by_target
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS, jump_formula
from neurosim.teaching.notation.formulas import Term, apply, operand
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.notation.trace_view import TraceView


class _AnyCase(TraceView):
    """A view that reports every target and miss as 0.5, so that no term is left out of a formula.

    Explanations drop the terms that vanish because a target is 0 or 1, or a miss is 0.
    """

    @property
    def is_general(self) -> bool:
        return True

    def value(self, q: Quantity) -> Any:
        if q.kind in ("miss", "target") and not self.architecture.heads[0].is_numbered:
            return 0.5
        return super().value(q)


def general_formula(trace_view: TraceView, q: Quantity) -> Term | None:
    """Return a number's formula with all its cases, or None if the number is simply given."""
    if q.kind == "input":
        return explain(trace_view, q).formula
    any_case = _AnyCase(trace_view.formatter, trace_view.trace)
    if q.kind in (*WEIGHT_KINDS, "inner") and not trace_view.compiled.is_perceptron_or_adaline:
        return explain(any_case, q).formula
    activation = trace_view.activation(q)
    conventions = trace_view.architecture.conventions
    notation = ACTIVATION_NOTATIONS[activation]
    z = operand(q.with_kind("sum"))
    if q.kind == "output" and ACTIVATIONS[activation].is_step:
        return jump_formula(activation, conventions, trace_view.threshold(q), z)
    if q.kind == "output" and notation.output:
        return notation.output(z)
    if q.kind == "slope" and notation.slope:
        return notation.slope(z, operand(q.with_kind("output")))
    formula = explain(any_case, q).formula
    if formula and q.kind in ("change", "gradient") and updates_by_target(trace_view):
        return _only_after_a_mistake(formula)
    return formula


def has_fixed_formula(trace_view: TraceView, q: Quantity) -> bool:
    """Return whether all batches of this size and these settings share a number's general formula.

    A spreadsheet then builds the formula only once.
    """
    training = trace_view.trace.training
    if trace_view.architecture.sequence_length or training.clip or training.has_schedule:
        # Tokens, lengths, the clipping and the rate differ from batch to batch.
        return False
    if q.kind in ("input", "target"):
        # The formula of a scaled value holds the example's own cell.
        return False
    if q.kind == "loss":
        # A saturated output's logarithm is taken from the sums.
        return not any(head.loss.endswith("log") for head in trace_view.architecture.heads)
    if q.kind == "output":
        # Large sums are shifted first.
        return trace_view.activation(q) != "softmax"
    if q.kind in ("passed", "error"):
        return not trace_view.has_dropout(q.layer)
    # Adam's formula counts the updates.
    return q.kind != "change" or training.optimizer != "adam"


def _only_after_a_mistake(term: Term) -> Term:
    """Return a formula in which each target counts as 0 unless the output missed it."""
    if term.quantity and term.quantity.kind == "target":
        return apply("if", apply("differs", operand(term.quantity.with_kind("miss")), 0), term, 0)
    return replace(term, parts=tuple(map(_only_after_a_mistake, term.parts)))
