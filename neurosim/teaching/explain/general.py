"""Each number's formula for any weights.

An explanation states only the case that came up ("1, because 0.2 ≥ 0"). A spreadsheet that is
recomputed, and a student who has yet to compute, need every case.
"""

from dataclasses import replace
from typing import Any

from neurosim.engine.activations import ACTIVATIONS
from neurosim.teaching.explain import explain
from neurosim.teaching.notation.activations import WRITINGS, jump_formula
from neurosim.teaching.notation.formulas import Term, apply, operand
from neurosim.teaching.notation.quantities import WEIGHT_KINDS, Quantity
from neurosim.teaching.notation.trace_view import TraceView


class _AnyCase(TraceView):
    """A working in which no term drops out because a target is 0 or 1, or an error is 0."""

    @property
    def is_general(self) -> bool:
        return True

    def value(self, q: Quantity) -> Any:
        is_open = (
            q.kind in ("miss", "target") and not self.formatter.architecture.heads[0].is_numbered
        )
        return 0.5 if is_open else super().value(q)


def general_formula(trace_view: TraceView, q: Quantity) -> Term | None:
    """None for a number that is given, such as a frozen weight's change."""
    if q.kind == "input":
        return explain(trace_view, q).formula
    if q.kind in (*WEIGHT_KINDS, "inner") and not trace_view.formatter.compiled.has_step_rule:
        return explain(_AnyCase(*trace_view), q).formula
    activation, conventions = (
        trace_view.activation(q),
        trace_view.formatter.architecture.conventions,
    )
    writing, z = WRITINGS[activation], operand(q.like("sum"))
    if q.kind == "output" and ACTIVATIONS[activation].jump:
        return jump_formula(activation, conventions, trace_view.threshold(q), z)
    if q.kind == "output" and writing.output:
        return writing.output(z)
    if q.kind == "slope" and writing.slope:
        return writing.slope(z, operand(q.like("output")))
    term = explain(_AnyCase(*trace_view), q).formula
    by_target = trace_view.loss_of(q) == "perceptron" and conventions.perceptron_update == "target"
    return _on_mistakes(term) if term and by_target and q.kind in ("change", "gradient") else term


def has_fixed_formula(trace_view: TraceView, q: Quantity) -> bool:
    """Whether all batches of this size and with these settings have the same general formula."""
    if (
        trace_view.formatter.architecture.sequence_length
        or trace_view.trace.training.clip
        or trace_view.trace.training.has_schedule
    ):
        # Tokens, lengths, the clipping and the rate differ from batch to batch.
        return False
    if q.kind in ("input", "target"):
        # The formula of a scaled value holds the example's own cell.
        return False
    if q.kind == "loss":
        # A saturated output's logarithm is taken from the sums.
        return not any(
            head.loss.endswith("log") for head in trace_view.formatter.architecture.heads
        )
    if q.kind == "output":
        # Large sums are shifted first.
        return trace_view.activation(q) != "softmax"
    if q.kind in ("passed", "error"):
        return trace_view.trace.layers[q.layer].keep is None
    # Adam's formula counts the updates.
    return q.kind != "change" or trace_view.trace.training.optimizer != "adam"


def _on_mistakes(term: Term) -> Term:
    if term.quantity and term.quantity.kind == "target":
        return apply("if", apply("differs", operand(term.quantity.like("miss")), 0), term, 0)
    return replace(term, parts=tuple(map(_on_mistakes, term.parts)))
