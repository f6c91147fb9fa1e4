"""Hints that give no answer away: for each usual slip, and for an answer that is just wrong."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.language import later, tr
from neurosim.teaching.exercise import Blank
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.markup import plain_html
from neurosim.teaching.quantities import Kind, Quantity
from neurosim.teaching.steps import StepTable
from neurosim.teaching.working import Working

# What each slip would give, with its hint.
Slips = Iterator[tuple[float, str]]

_WRONG_SIGN = later("Check the sign: which is taken from which?")
_NO_RATE = later("Have you multiplied by the learning rate?")
_TOO_SOON = later("The new weights count only from the next example.")
# By kind: the kinds of its operands in which a slip is looked for.
_CARRIED = {
    "output": ("sum",),
    "new": ("change", "delta"),
    "change": ("delta",),
    "gradient": ("delta",),
}
_MOST_OPERANDS = 4


def usual_slips(table: StepTable, blank: Blank) -> Slips:
    """Those of the number itself; then those of a number that it is made from, carried through."""
    working, q = table.working(blank.example), blank.quantity
    yield from _own_slips(table, blank)
    formula = general_formula(working, q) if q.kind in _CARRIED else None
    made_from = (k for k in formula.operands() if k.kind in _CARRIED[q.kind]) if formula else ()
    for operand in [*dict.fromkeys(made_from)][:_MOST_OPERANDS]:
        for value, hint in usual_slips(table, blank._replace(quantity=operand)):
            assert formula
            with contextlib.suppress(ArithmeticError, ValueError):
                yield formula.work(partial(_but_for, working, operand, value)), hint


def _but_for(working: Working, slipped: Quantity, value: float, q: Quantity) -> float:
    return value if q == slipped else _value(working, q)


def first_line(working: Working, q: Quantity) -> str:
    """Of a number's working, as plain text: its formula with the numbers put in, and no result."""
    written = explain(working, q).written(working)
    parts = filter(None, (written.formula, written.numbers))
    return plain_html(f"{written.name} {written.sign} {' = '.join(parts)}")


def _own_slips(table: StepTable, blank: Blank) -> Slips:
    working, q = table.working(blank.example), blank.quantity
    plan = working.book.shape.plans[q.layer]
    if q.kind == "sum" and plan.rows and plan.has_bias and plan.parts <= 1:
        bias = q._replace(kind="weight", unit=plan.column_of(q.unit), source=plan.bias)
        unbiased = _value(working, q) - working.book.bias_input * _value(working, bias)
        yield unbiased, tr("Have you counted the bias?")
        if blank.example:
            stale = _reworked(working, q, table.working(blank.example - 1), "weight")
            yield stale, tr("Use the weights as the last example left them.")
    if q.kind == "sum" and plan.kind == "recurrent" and plan.position_of(q.unit):
        formula = explain(working, q).formula
        assert formula
        alone = formula.work(lambda k: 0 if k[:2] == ("output", q.layer) else working.value(k))
        yield alone, tr("Have you counted the outputs of the position before?")
    if q.kind in _SLIPS:
        yield from _SLIPS[q.kind](working, q)
    yield -_value(working, q), tr(_WRONG_SIGN)


def reminder(working: Working, q: Quantity) -> str:
    """How a number is found, in words that do not depend on the answer."""
    training = working.trace.training
    plain = training.is_plain
    if (
        q.kind == "change"
        and working.book.problem.has_step_rule
        and plain
        and working.trace.size == 1
    ):
        return tr("The change is the rate, times the unit's error, times this weight's input.")
    return explain(working, q).sentence


def _value(working: Working, q: Quantity) -> float:
    return float(working.value(q))


def _reworked(working: Working, q: Quantity, weights_of: Working, kind: Kind) -> float:
    """A number from other weights: those that a batch met ("weight") or left ("new")."""
    formula = explain(working, q).formula
    assert formula
    return formula.work(
        lambda k: weights_of.value(k.like(kind)) if k.kind == "weight" else working.value(k)
    )


def _with_new_weights(working: Working, q: Quantity) -> Slips:
    yield _reworked(working, q, working, "new"), tr(_TOO_SOON)


def _of_output(working: Working, q: Quantity) -> Slips:
    name, total = working.activation(q), _value(working, q.like("sum"))
    has_zone = dead_zone(name, working.book.shape.conventions) is not None
    if ACTIVATIONS[name].jump and not has_zone and total == working.threshold(q):
        other = sum(ACTIVATIONS[name].levels) - _value(working, q)
        yield other, tr("The sum is exactly at the threshold: is the rule ≥ or >?")
    yield total, tr("That is the sum. Now apply the activation.")


def _of_delta(working: Working, q: Quantity) -> Slips:
    error, slope = q.like("error"), q.like("slope")
    if working.has(slope):
        yield _value(working, error), tr("Have you multiplied by the activation's slope?")
        if not working.loss_of(q):
            yield _reworked(working, error, working, "new") * _value(working, slope), tr(_TOO_SOON)


def _of_loss(working: Working, q: Quantity) -> Slips:
    shape = working.book.shape
    if shape.conventions.half and not any(head.loss.endswith("log") for head in shape.heads):
        yield 2 * _value(working, q), tr("Have you halved it?")


def _of_change(working: Working, q: Quantity) -> Slips:
    yield _value(working, q) / (working.trace.training.rate or 1), tr(_NO_RATE)


def _of_new_weight(working: Working, q: Quantity) -> Slips:
    old, change = _value(working, q.like("weight")), _value(working, q.like("change"))
    yield old, tr("That is the old weight. Now change it.")
    yield old - change, tr(_WRONG_SIGN)
    yield old + change / (working.trace.training.rate or 1), tr(_NO_RATE)
    yield change, tr("That is the change. Add it to the old weight.")


_SLIPS: dict[Kind, Callable[[Working, Quantity], Slips]] = {
    "sum": _with_new_weights,
    "error": _with_new_weights,
    "output": _of_output,
    "delta": _of_delta,
    "loss": _of_loss,
    "change": _of_change,
    "new": _of_new_weight,
}
