"""The mistakes that students usually make, each with the wrong number it gives and a hint.

For example, a student who forgets the bias gets the right sum minus the bias. If that is what they
typed, `checking.py` asks "Have you counted the bias?". No hint gives the answer away.
"""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.language import tr, tr_noop
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.layers import explainer_of
from neurosim.teaching.layers.explainer import Misreading
from neurosim.teaching.notation.markup import plain_html
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepTable

# Returns a quantity's value at one of the run's examples: the engine's value, or a student's.
ValueLookup = Callable[[int, Quantity], float]

_WRONG_SIGN = tr_noop("Check the sign: which is taken from which?")
_OLD_WEIGHTS = tr_noop("Use the weights as the last example left them.")
_TOO_SOON = tr_noop("The new weights count only from the next example.")
# For each kind of number, the kinds of its operands in which a slip is looked for too.
_SEARCHED_OPERANDS = {
    "output": ("sum",),
    "new": ("change", "delta"),
    "change": ("delta",),
    "gradient": ("delta",),
}
_MOST_OPERANDS = 4


class Slip(NamedTuple):
    """One usual mistake in one blank."""

    # The name of the wrong rule. It is the same in every blank where that rule could be used.
    rule: str
    # The number that a student who makes this mistake arrives at.
    value: float
    hint: str


class _Calculation(NamedTuple):
    """One number to work out, with access to the numbers that it is worked out from."""

    table: StepTable
    example: int
    quantity: Quantity
    lookup: ValueLookup

    @property
    def trace_view(self) -> TraceView:
        return self.table.trace_view(self.example)

    @property
    def result(self) -> float:
        """The number that comes out with no slip."""
        return self.value(self.quantity)

    def value(self, quantity: Quantity) -> float:
        """Return any number of the same example."""
        return self.lookup(self.example, quantity)

    def related(self, kind: Kind) -> float:
        """Return another number of the same unit or weight."""
        return self.value(self.quantity.with_kind(kind))

    def with_operands(self, value_of: Callable[[Quantity], float]) -> float:
        """Return the result of the same formula with other values for its operands."""
        formula = general_formula(self.trace_view, self.quantity)
        return formula.evaluate(value_of) if formula else self.result

    def with_weights(self, weight_of: Callable[[Quantity], float]) -> float:
        """Return the result of the same formula with other weights."""
        return self.with_operands(
            lambda operand: weight_of(operand) if operand.kind == "weight" else self.value(operand)
        )


def usual_slips(table: StepTable, blank: Blank, lookup: ValueLookup) -> Iterator[Slip]:
    """Yield the slips in a blank itself, and then those in an operand, carried through to it."""
    calculation = _Calculation(table, blank.example, blank.quantity, lookup)
    kind = blank.quantity.kind
    # A student's own numbers may be far too large, or divide by zero.
    with contextlib.suppress(ArithmeticError, ValueError):
        if kind in _SLIPS_BY_KIND:
            yield from _SLIPS_BY_KIND[kind](calculation)
        yield Slip("opposite sign", -calculation.result, tr(_WRONG_SIGN))
    if kind in _SEARCHED_OPERANDS:
        yield from _slips_in_operands(calculation)


def first_line(trace_view: TraceView, quantity: Quantity) -> str:
    """Return a number's formula as plain text, with the numbers put in and no result."""
    written = explain(trace_view, quantity).as_html(trace_view)
    parts = [part for part in (written.formula, written.numbers) if part]
    return plain_html(f"{written.name} {written.sign} {' = '.join(parts)}")


def reminder(trace_view: TraceView, quantity: Quantity) -> str:
    """Return a sentence on how a number is found, in words that do not depend on the answer."""
    is_simple = trace_view.trace.training.is_plain_descent and trace_view.trace.size == 1
    if (
        quantity.kind == "change"
        and trace_view.formatter.compiled.is_perceptron_or_adaline
        and is_simple
    ):
        return tr("The change is the rate, times the unit's error, times this weight's input.")
    return explain(trace_view, quantity).sentence


def _slips_in_operands(calculation: _Calculation) -> Iterator[Slip]:
    """Yield what the right formula gives after a usual slip in one of its operands."""
    formula = general_formula(calculation.trace_view, calculation.quantity)
    if formula is None:
        return

    def value_after_slip(slipped: Quantity, slip: Slip, operand: Quantity) -> float:
        return slip.value if operand == slipped else calculation.value(operand)

    kinds = _SEARCHED_OPERANDS[calculation.quantity.kind]
    operands = [operand for operand in dict.fromkeys(formula.operands()) if operand.kind in kinds]
    for operand in operands[:_MOST_OPERANDS]:
        blank = Blank(calculation.example, operand)
        for slip in usual_slips(calculation.table, blank, calculation.lookup):
            with contextlib.suppress(ArithmeticError, ValueError):
                value = formula.evaluate(partial(value_after_slip, operand, slip))
                yield Slip(f"{operand.kind}: {slip.rule}", value, slip.hint)


def _sum_slips(calculation: _Calculation) -> Iterator[Slip]:
    quantity = calculation.quantity
    formatter = calculation.trace_view.formatter
    spec = formatter.architecture.specs[quantity.layer]
    if spec.rows and spec.has_bias and spec.columns_per_unit <= 1:
        column = spec.column_of(quantity.unit)
        bias = quantity._replace(kind="weight", unit=column, source=spec.bias_row)
        added = formatter.bias_input * calculation.value(bias)
        right_sum = calculation.result
        yield Slip("no bias", right_sum - added, tr("Have you counted the bias?"))
        yield Slip("bias subtracted", right_sum - 2 * added, tr("Check the sign of the bias."))
    yield from _misreading_slips(calculation)
    yield from _with_new_weights(calculation)
    for rule, earlier in _earlier_examples(calculation):
        stale_sum = calculation.with_weights(partial(calculation.lookup, earlier))
        yield Slip(rule, stale_sum, tr(_OLD_WEIGHTS))


def _misreading_slips(calculation: _Calculation) -> Iterator[Slip]:
    """Yield the slips that are peculiar to the layer's kind, such as turning a filter round."""
    trace_view = calculation.trace_view
    quantity = calculation.quantity

    def misread_value(misreading: Misreading, operand: Quantity) -> float:
        taken = misreading.taken_for(operand)
        return 0 if taken is None else calculation.value(taken)

    for misreading in explainer_of(trace_view, quantity.layer).misreadings(trace_view, quantity):
        value = calculation.with_operands(partial(misread_value, misreading))
        yield Slip(misreading.rule, value, misreading.hint)


def _with_new_weights(calculation: _Calculation) -> Iterator[Slip]:
    """Yield the slip of using this example's updated weights within the same example."""
    value = calculation.with_weights(lambda weight: calculation.value(weight.with_kind("new")))
    yield Slip("new weights too soon", value, tr(_TOO_SOON))


def _earlier_examples(calculation: _Calculation) -> Iterator[tuple[str, int]]:
    """Yield each example whose weights a student may go on using too long, with a rule's name."""
    example = calculation.example
    if example > 0:
        yield "weights one example late", example - 1
    seen_in_epoch = example % calculation.table.compiled.training_count
    if seen_in_epoch > 0:
        yield "weights of the epoch's start", example - seen_in_epoch


def _output_slips(calculation: _Calculation) -> Iterator[Slip]:
    trace_view = calculation.trace_view
    name = trace_view.activation(calculation.quantity)
    weighted_sum = calculation.related("sum")
    has_dead_zone = dead_zone(name, trace_view.formatter.architecture.conventions) is not None
    has_two_levels = ACTIVATIONS[name].is_step and not has_dead_zone
    if has_two_levels and weighted_sum == trace_view.threshold(calculation.quantity):
        other_level = sum(ACTIVATIONS[name].no_yes_values) - calculation.result
        hint = tr("The sum is exactly at the threshold: is the rule ≥ or >?")
        yield Slip("other side of the threshold", other_level, hint)
    yield Slip("no activation", weighted_sum, tr("That is the sum. Now apply the activation."))
    if name == "relu":
        hint = tr("That is a step. What does ReLU give?")
        yield Slip("step for ReLU", float(weighted_sum > 0), hint)


def _miss_slips(calculation: _Calculation) -> Iterator[Slip]:
    """Yield the slip of dropping the sign of target − output."""
    yield Slip("never negative", abs(calculation.result), tr(_WRONG_SIGN))


def _delta_slips(calculation: _Calculation) -> Iterator[Slip]:
    trace_view = calculation.trace_view
    quantity = calculation.quantity
    if not trace_view.has(quantity.with_kind("slope")):
        return
    hint = tr("Have you multiplied by the activation's slope?")
    yield Slip("no slope", calculation.related("error"), hint)
    is_hidden_unit = not trace_view.loss_of(quantity)
    if is_hidden_unit:
        for slip in _with_new_weights(calculation._replace(quantity=quantity.with_kind("error"))):
            yield slip._replace(value=slip.value * calculation.related("slope"))


def _loss_slips(calculation: _Calculation) -> Iterator[Slip]:
    architecture = calculation.trace_view.formatter.architecture
    has_log_loss = any(head.loss.endswith("log") for head in architecture.heads)
    if architecture.conventions.half and not has_log_loss:
        yield Slip("not halved", 2 * calculation.result, tr("Have you halved it?"))


def _change_slips(calculation: _Calculation) -> Iterator[Slip]:
    rate = calculation.trace_view.trace.training.rate or 1
    hint = tr("Have you multiplied by the learning rate?")
    yield Slip("no rate", calculation.result / rate, hint)

    def without_input(operand: Quantity) -> float:
        is_earlier_output = operand.kind == "output" and operand.layer < calculation.quantity.layer
        return 1 if operand.kind == "input" or is_earlier_output else calculation.value(operand)

    hint = tr("Have you multiplied by the weight's input?")
    yield Slip("no input", calculation.with_operands(without_input), hint)


def _new_weight_slips(calculation: _Calculation) -> Iterator[Slip]:
    old_weight = calculation.related("weight")
    change = calculation.related("change")
    yield Slip("unchanged", old_weight, tr("That is the old weight. Now change it."))
    yield Slip("change alone", change, tr("That is the change. Add it to the old weight."))
    for rule, earlier in _earlier_examples(calculation):
        stale_weight = calculation.lookup(earlier, calculation.quantity.with_kind("weight"))
        yield Slip(rule, stale_weight + change, tr(_OLD_WEIGHTS))


_SLIPS_BY_KIND: dict[Kind, Callable[[_Calculation], Iterator[Slip]]] = {
    "sum": _sum_slips,
    "inner": _misreading_slips,
    "error": _with_new_weights,
    "output": _output_slips,
    "miss": _miss_slips,
    "delta": _delta_slips,
    "loss": _loss_slips,
    "change": _change_slips,
    "new": _new_weight_slips,
}
