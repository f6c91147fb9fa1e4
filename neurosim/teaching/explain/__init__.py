"""Where each number comes from: one sentence and one formula, over the engine's own numbers."""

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

_EXPLAINERS: dict[Kind, Callable[[TraceView, Quantity], Explanation]] = {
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
    return _EXPLAINERS[quantity.kind](trace_view, quantity)


def leading_to(trace_view: TraceView, q: Quantity) -> list[Quantity]:
    """A number; or, for the output of a layer with no activation, those that make it."""
    architecture = trace_view.formatter.architecture
    if q.kind != "output" or architecture.specs[q.layer].has_activation:
        return [q]
    inner = (k for k in architecture.specs[q.layer].inner if not k.is_backward and k.key is None)
    return [*(trace_view.inner(q, each) for each in inner), q.like("sum")]


def quantities_at(snapshot: Snapshot, trace_view: TraceView) -> list[Quantity]:
    """The numbers that the latest stage worked out, in order."""
    architecture, compiled, last = (
        snapshot.architecture,
        snapshot.compiled,
        snapshot.architecture.depth - 1,
    )
    stage = snapshot.stage
    if stage is None:
        if not snapshot.trace.update:
            outputs = floats(snapshot.trace.layers[last].output[architecture.heads[0].span, 0])
            # Of a sequence, the last position's answer.
            step, position = architecture.heads[0].positions, trace_view.positions(last, 0)[-1]
            column = int(outputs[position::step].argmax()) if architecture.heads[0].levels else 0
            stage = Stage("predict", last, column * step + position)
        elif compiled.is_neuron and snapshot.reached(Stage("update")):
            stage = Stage("update")
        else:
            stage = Stage("loss")
    q = Quantity("sum", stage.layer, stage.unit, example=snapshot.column)
    if stage.layer == INPUTS:
        inputs = range(min(architecture.sizes[0], _MOST_LINES))
        return [
            *filter(trace_view.has, (Quantity("input", 0, unit, 0, q.example) for unit in inputs))
        ]
    if stage.phase == "update":
        bias = architecture.specs[q.layer].bias_row
        sources = [
            *range(min(bias, _MOST_LINES - 1)),
            *[bias] * architecture.specs[q.layer].has_bias,
        ]
        kinds: list[Kind] = ["change", "new"]
        return [q._replace(kind=kind, source=source) for source in sources for kind in kinds]
    if stage.phase == "loss":
        misses = range(min(architecture.sizes[-1], _MOST_LINES) if compiled.has_step_rule else 0)
        return [*(q._replace(kind="miss", unit=unit) for unit in misses), q.like("loss")]
    inner = [
        each
        for source in range(len(architecture.inner))
        if trace_view.has(each := q._replace(kind="inner", source=source))
        and (own := trace_view.formatter.stage(each)).phase == stage.phase
        and (own.part == "inner") == (stage.part == "inner")
    ][-_MOST_LINES:]
    if stage.part == "inner":
        return inner
    if stage.phase == "backward":
        return [
            *filter(trace_view.has, (q.like("error"), q.like("slope"), q.like("delta"))),
            *inner,
        ]
    kinds = [stage.part] if stage.part else ["sum", "output"]
    kinds += ["passed"] if stage.part != "sum" else []
    return [*filter(trace_view.has, (*inner, *map(q.like, kinds)))]
