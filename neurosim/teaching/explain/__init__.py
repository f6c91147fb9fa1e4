"""Explanations of where each number comes from: one sentence and one formula for each.

`explain` is the way in. It picks a function of `forward.py`, `backward.py` or `update.py` by the
kind of number. Those leave to `teaching/layers` whatever depends on the kind of layer.
"""

from collections.abc import Callable

from neurosim.engine.arithmetic import floats
from neurosim.engine.layers import INPUTS
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Stage
from neurosim.teaching.explain import backward, forward, update
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.notation.quantities import Kind, Quantity
from neurosim.teaching.notation.trace_view import TraceView

__all__ = ["Explanation", "explain", "leading_to", "quantities_at"]

# A stage with more weights or inputs than this explains the first few; the rest are a click away.
_MOST_LINES = 8

_EXPLAIN_BY_KIND: dict[Kind, Callable[[TraceView, Quantity], Explanation]] = {
    "input": forward.input_value,
    "target": forward.target,
    "weight": forward.weight,
    "inner": forward.inner,
    "sum": forward.unit_sum,
    "output": forward.output,
    "passed": forward.passed,
    "loss": backward.loss,
    "miss": backward.miss,
    "error": backward.error,
    "slope": backward.slope,
    "delta": backward.delta,
    "gradient": update.gradient,
    "change": update.change,
    "new": update.new_weight,
    "mean": update.mean,
    "square": update.square,
    "old_mean": update.remembered,
    "old_square": update.remembered,
}


def explain(trace_view: TraceView, quantity: Quantity) -> Explanation:
    """Return the sentence and the formula for one number of a batch."""
    return _EXPLAIN_BY_KIND[quantity.kind](trace_view, quantity)


def leading_to(trace_view: TraceView, q: Quantity) -> list[Quantity]:
    """Return the numbers to explain when a user asks about one.

    That is the number itself, unless it is the output of a layer with no activation. Such an output
    merely repeats its sum, so the inner values and the sum are explained instead.
    """
    spec = trace_view.spec(q.layer)
    if q.kind != "output" or spec.has_activation:
        return [q]
    inner_values = [
        trace_view.inner(q, inner)
        for inner in spec.inner
        if not inner.is_backward and inner.key is None
    ]
    return [*inner_values, q.with_kind("sum")]


def quantities_at(snapshot: Snapshot, trace_view: TraceView) -> list[Quantity]:
    """Return the numbers that the snapshot's latest stage worked out, in order."""
    stage = snapshot.stage or _default_stage(snapshot, trace_view)
    q = Quantity("sum", stage.layer, stage.unit, example=snapshot.column)
    if stage.layer == INPUTS:
        units = range(min(snapshot.architecture.sizes[0], _MOST_LINES))
        inputs = (Quantity("input", unit=unit, example=q.example) for unit in units)
        return list(filter(trace_view.has, inputs))
    if stage.phase == "update":
        return _update_quantities(trace_view, q)
    if stage.phase == "loss":
        return _loss_quantities(trace_view, q)
    inner_values = _inner_quantities(trace_view, q, stage)
    if stage.part == "inner":
        return inner_values
    if stage.phase == "backward":
        candidates = [
            q.with_kind("error"),
            q.with_kind("slope"),
            q.with_kind("delta"),
            *inner_values,
        ]
    elif stage.part == "sum":
        candidates = [*inner_values, q.with_kind("sum")]
    elif stage.part == "output":
        candidates = [*inner_values, q.with_kind("output"), q.with_kind("passed")]
    else:
        candidates = [
            *inner_values,
            q.with_kind("sum"),
            q.with_kind("output"),
            q.with_kind("passed"),
        ]
    return list(filter(trace_view.has, candidates))


def _default_stage(snapshot: Snapshot, trace_view: TraceView) -> Stage:
    """Return the stage to explain when the user is not part of the way through an example."""
    if snapshot.trace.has_update:
        if snapshot.compiled.is_single_neuron and snapshot.reached(Stage("update")):
            return Stage("update")
        return Stage("loss")
    # A prediction is explained by its first head's winning output, at any sequence's last position.
    head = snapshot.architecture.heads[0]
    last_layer = snapshot.architecture.depth - 1
    outputs = floats(snapshot.trace.layers[last_layer].output[head.span, 0])
    position = trace_view.positions(last_layer, 0)[-1]
    winner = int(outputs[position :: head.positions].argmax()) if head.is_class else 0
    return Stage("predict", last_layer, winner * head.positions + position)


def _update_quantities(trace_view: TraceView, q: Quantity) -> list[Quantity]:
    """Return the change and the new value of a unit's first weights, and of its bias."""
    spec = trace_view.spec(q.layer)
    sources = list(range(min(spec.bias_row, _MOST_LINES - 1)))
    if spec.has_bias:
        sources.append(spec.bias_row)
    kinds: list[Kind] = ["change", "new"]
    return [q._replace(kind=kind, source=source) for source in sources for kind in kinds]


def _loss_quantities(trace_view: TraceView, q: Quantity) -> list[Quantity]:
    """Return the loss, after each output's error if the rule is a perceptron's or an ADALINE's."""
    misses = []
    if trace_view.compiled.is_perceptron_or_adaline:
        units = range(min(trace_view.architecture.sizes[-1], _MOST_LINES))
        misses = [q._replace(kind="miss", unit=unit) for unit in units]
    return [*misses, q.with_kind("loss")]


def _inner_quantities(trace_view: TraceView, q: Quantity, stage: Stage) -> list[Quantity]:
    """Return the last few of a unit's inner values that this stage reveals."""
    revealed = []
    for source in range(len(trace_view.architecture.inner)):
        inner = q._replace(kind="inner", source=source)
        if not trace_view.has(inner):
            continue
        inner_stage = trace_view.formatter.stage(inner)
        is_same_part = (inner_stage.part == "inner") == (stage.part == "inner")
        if inner_stage.phase == stage.phase and is_same_part:
            revealed.append(inner)
    return revealed[-_MOST_LINES:]
