"""The usual slips: the number that each would give, and a hint that gives no answer away."""

import contextlib
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from neurosim.engine.activations import ACTIVATIONS, dead_zone
from neurosim.engine.layers.attention import KEY, QUERY, SCORE
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.language import tr, tr_noop
from neurosim.teaching.exercises.blanks import Blank
from neurosim.teaching.explain import explain
from neurosim.teaching.explain.general import general_formula
from neurosim.teaching.notation.markup import plain_html
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView
from neurosim.teaching.step_table import StepTable

# Gives a number of one example: the engine's, or the one that a student had in hand.
Numbers = Callable[[int, Quantity], float]

_WRONG_SIGN = tr_noop("Check the sign: which is taken from which?")
_OLD_WEIGHTS = tr_noop("Use the weights as the last example left them.")
_TOO_SOON = tr_noop("The new weights count only from the next example.")
# For each kind of number, the kinds of its operands in which a slip is looked for too.
_CARRIED = {
    "output": ("sum",),
    "new": ("change", "delta"),
    "change": ("delta",),
    "gradient": ("delta",),
}
_MOST_OPERANDS = 4


class Slip(NamedTuple):
    # Names the wrong rule. It is the same in every cell where that rule could be used.
    rule: str
    value: float
    hint: str


class _Cell(NamedTuple):
    """One number to work out, and the numbers that it is worked out from."""

    table: StepTable
    example: int
    quantity: Quantity
    numbers: Numbers

    @property
    def trace_view(self) -> TraceView:
        return self.table.trace_view(self.example)

    def value(self, quantity: Quantity) -> float:
        return self.numbers(self.example, quantity)

    def related(self, kind: Kind) -> float:
        """Return another number of the same unit or weight."""
        return self.value(self.quantity.like(kind))

    def reworked(self, value_of: Callable[[Quantity], float]) -> float:
        """Work the cell's formula out with other values for its operands."""
        formula = general_formula(self.trace_view, self.quantity)
        return formula.evaluate(value_of) if formula else self.value(self.quantity)

    def with_weights(self, weight_of: Callable[[Quantity], float]) -> float:
        """Work the cell's formula out with other weights."""
        return self.reworked(lambda q: weight_of(q) if q.kind == "weight" else self.value(q))


def usual_slips(table: StepTable, blank: Blank, numbers: Numbers) -> Iterator[Slip]:
    """Yield the slips in a number itself, and then those in an operand, carried through to it."""
    cell = _Cell(table, blank.example, blank.quantity, numbers)
    kind = blank.quantity.kind
    # A student's own numbers may be far too large, or divide by zero.
    with contextlib.suppress(ArithmeticError, ValueError):
        if kind in _SLIPS:
            yield from _SLIPS[kind](cell)
        yield Slip("opposite sign", -cell.value(blank.quantity), tr(_WRONG_SIGN))
    formula = general_formula(cell.trace_view, blank.quantity) if kind in _CARRIED else None
    if formula is None:
        return
    operands = [q for q in dict.fromkeys(formula.operands()) if q.kind in _CARRIED[kind]]
    for operand in operands[:_MOST_OPERANDS]:
        for slip in usual_slips(table, blank._replace(quantity=operand), numbers):
            with contextlib.suppress(ArithmeticError, ValueError):
                value = formula.evaluate(partial(_but_for, cell, operand, slip.value))
                yield Slip(f"{operand.kind}: {slip.rule}", value, slip.hint)


def _but_for(cell: _Cell, slipped: Quantity, value: float, q: Quantity) -> float:
    return value if q == slipped else cell.value(q)


def first_line(trace_view: TraceView, q: Quantity) -> str:
    """Return a number's formula as plain text, with the numbers put in and no result."""
    written = explain(trace_view, q).as_html(trace_view)
    parts = filter(None, (written.formula, written.numbers))
    return plain_html(f"{written.name} {written.sign} {' = '.join(parts)}")


def reminder(trace_view: TraceView, q: Quantity) -> str:
    """Say how a number is found, in words that do not depend on the answer."""
    is_simple = trace_view.trace.training.is_plain_descent and trace_view.trace.size == 1
    if q.kind == "change" and trace_view.formatter.compiled.has_step_rule and is_simple:
        return tr("The change is the rate, times the unit's error, times this weight's input.")
    return explain(trace_view, q).sentence


def _of_sum(cell: _Cell) -> Iterator[Slip]:
    q, formatter = cell.quantity, cell.trace_view.formatter
    spec = formatter.architecture.specs[q.layer]
    if spec.rows and spec.has_bias and spec.columns_per_unit <= 1:
        bias = q._replace(kind="weight", unit=spec.column_of(q.unit), source=spec.bias_row)
        added = formatter.bias_input * cell.value(bias)
        yield Slip("no bias", cell.value(q) - added, tr("Have you counted the bias?"))
        yield Slip("bias subtracted", cell.value(q) - 2 * added, tr("Check the sign of the bias."))
    if spec.kind == "recurrent" and spec.position_of(q.unit):
        alone = cell.reworked(lambda k: 0 if k[:2] == ("output", q.layer) else cell.value(k))
        yield Slip("no memory", alone, tr("Have you counted the outputs of the position before?"))
    if isinstance(spec, ConvolutionSpec):
        turned = cell.with_weights(lambda weight: cell.value(_opposite(spec, weight)))
        yield Slip("turned filter", turned, tr("Check which way round the filter lies."))
    yield from _with_new_weights(cell)
    for rule, earlier in _earlier_examples(cell):
        yield Slip(rule, cell.with_weights(partial(cell.numbers, earlier)), tr(_OLD_WEIGHTS))


def _earlier_examples(cell: _Cell) -> Iterator[tuple[str, int]]:
    """Yield the examples whose weights a student may go on using for too long."""
    if cell.example:
        yield "weights one example late", cell.example - 1
    if seen := cell.example % cell.table.compiled.training_count:
        yield "weights of the epoch's start", cell.example - seen


def _opposite(spec: ConvolutionSpec, weight: Quantity) -> Quantity:
    """Return the weight that takes this one's place when the filter is turned half a circle."""
    if weight.source == spec.bias_row:
        return weight
    channel, place = divmod(weight.source, spec.area)
    return weight._replace(source=channel * spec.area + spec.area - 1 - place)


def _with_new_weights(cell: _Cell) -> Iterator[Slip]:
    value = cell.with_weights(lambda weight: cell.value(weight.like("new")))
    yield Slip("new weights too soon", value, tr(_TOO_SOON))


def _of_inner(cell: _Cell) -> Iterator[Slip]:
    inner = cell.trace_view.formatter.architecture.inner
    if inner[cell.quantity.source]._replace(key=None) == SCORE:
        other = {inner.index(QUERY): inner.index(KEY), inner.index(KEY): inner.index(QUERY)}
        swapped = cell.reworked(lambda q: cell.value(q._replace(source=other[q.source])))
        hint = tr("The query belongs to the position that looks, and the key to the other.")
        yield Slip("query and key swapped", swapped, hint)


def _of_output(cell: _Cell) -> Iterator[Slip]:
    trace_view, q = cell.trace_view, cell.quantity
    name, total = trace_view.activation(q), cell.related("sum")
    has_zone = dead_zone(name, trace_view.formatter.architecture.conventions) is not None
    if ACTIVATIONS[name].jump and not has_zone and total == trace_view.threshold(q):
        other = sum(ACTIVATIONS[name].levels) - cell.value(q)
        hint = tr("The sum is exactly at the threshold: is the rule ≥ or >?")
        yield Slip("other side of the threshold", other, hint)
    yield Slip("no activation", total, tr("That is the sum. Now apply the activation."))
    if name == "relu":
        yield Slip("step for ReLU", float(total > 0), tr("That is a step. What does ReLU give?"))


def _of_miss(cell: _Cell) -> Iterator[Slip]:
    yield Slip("never negative", abs(cell.value(cell.quantity)), tr(_WRONG_SIGN))


def _of_delta(cell: _Cell) -> Iterator[Slip]:
    trace_view, q = cell.trace_view, cell.quantity
    if not trace_view.has(q.like("slope")):
        return
    hint = tr("Have you multiplied by the activation's slope?")
    yield Slip("no slope", cell.related("error"), hint)
    if not trace_view.loss_of(q):
        for slip in _with_new_weights(cell._replace(quantity=q.like("error"))):
            yield slip._replace(value=slip.value * cell.related("slope"))


def _of_loss(cell: _Cell) -> Iterator[Slip]:
    architecture = cell.trace_view.formatter.architecture
    if architecture.conventions.half and not any(
        head.loss.endswith("log") for head in architecture.heads
    ):
        yield Slip("not halved", 2 * cell.value(cell.quantity), tr("Have you halved it?"))


def _of_change(cell: _Cell) -> Iterator[Slip]:
    rate = cell.trace_view.trace.training.rate or 1
    hint = tr("Have you multiplied by the learning rate?")
    yield Slip("no rate", cell.value(cell.quantity) / rate, hint)

    def without_input(q: Quantity) -> float:
        is_input = q.kind == "input" or (q.kind == "output" and q.layer < cell.quantity.layer)
        return 1 if is_input else cell.value(q)

    hint = tr("Have you multiplied by the weight's input?")
    yield Slip("no input", cell.reworked(without_input), hint)


def _of_new_weight(cell: _Cell) -> Iterator[Slip]:
    old, change = cell.related("weight"), cell.related("change")
    yield Slip("unchanged", old, tr("That is the old weight. Now change it."))
    yield Slip("change alone", change, tr("That is the change. Add it to the old weight."))
    for rule, earlier in _earlier_examples(cell):
        stale = cell.numbers(earlier, cell.quantity.like("weight"))
        yield Slip(rule, stale + change, tr(_OLD_WEIGHTS))


_SLIPS: dict[Kind, Callable[[_Cell], Iterator[Slip]]] = {
    "sum": _of_sum,
    "inner": _of_inner,
    "error": _with_new_weights,
    "output": _of_output,
    "miss": _of_miss,
    "delta": _of_delta,
    "loss": _of_loss,
    "change": _of_change,
    "new": _of_new_weight,
}
