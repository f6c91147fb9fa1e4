"""Where each number comes from: one sentence and one formula, over the engine's own numbers."""

from collections.abc import Callable

from neurosim.engine.layers import INPUTS
from neurosim.engine.pencil import floats
from neurosim.lab.moment import Moment
from neurosim.lab.stages import Stage
from neurosim.teaching.explain import backward, forward, update
from neurosim.teaching.explain.explanation import Explanation
from neurosim.teaching.quantities import Kind, Quantity
from neurosim.teaching.working import Working

__all__ = ["Explanation", "explain", "leading_to", "quantities_at"]

# A stage with more weights or inputs than this explains the first few; the rest are a click away.
_MOST_LINES = 8

_EXPLAINERS: dict[Kind, Callable[[Working, Quantity], Explanation]] = {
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


def explain(working: Working, quantity: Quantity) -> Explanation:
    return _EXPLAINERS[quantity.kind](working, quantity)


def leading_to(working: Working, q: Quantity) -> list[Quantity]:
    """A number; or, for the output of a layer with no activation, those that make it."""
    shape = working.book.shape
    if q.kind != "output" or shape.plans[q.layer].has_activation:
        return [q]
    inner = (k for k in shape.plans[q.layer].inner if not k.is_backward and k.key is None)
    return [*(working.inner(q, each) for each in inner), q.like("sum")]


def quantities_at(moment: Moment, working: Working) -> list[Quantity]:
    """The numbers that the latest stage worked out, in order."""
    shape, problem, last = moment.shape, moment.problem, moment.shape.depth - 1
    stage = moment.stage
    if stage is None:
        if not moment.trace.update:
            outputs = floats(moment.trace.layers[last].output[shape.heads[0].span, 0])
            # Of a sequence, the last position's answer.
            step, position = shape.heads[0].positions, working.positions(last, 0)[-1]
            column = int(outputs[position::step].argmax()) if shape.heads[0].levels else 0
            stage = Stage("predict", last, column * step + position)
        elif problem.is_neuron and moment.reached(Stage("update")):
            stage = Stage("update")
        else:
            stage = Stage("loss")
    q = Quantity("sum", stage.layer, stage.unit, example=moment.column)
    if stage.layer == INPUTS:
        inputs = range(min(shape.sizes[0], _MOST_LINES))
        return [*filter(working.has, (Quantity("input", 0, unit, 0, q.example) for unit in inputs))]
    if stage.phase == "update":
        bias = shape.plans[q.layer].bias
        sources = [*range(min(bias, _MOST_LINES - 1)), *[bias] * shape.plans[q.layer].has_bias]
        kinds: list[Kind] = ["change", "new"]
        return [q._replace(kind=kind, source=source) for source in sources for kind in kinds]
    if stage.phase == "loss":
        misses = range(min(shape.sizes[-1], _MOST_LINES) if problem.has_step_rule else 0)
        return [*(q._replace(kind="miss", unit=unit) for unit in misses), q.like("loss")]
    inner = [
        each
        for source in range(len(shape.inner))
        if working.has(each := q._replace(kind="inner", source=source))
        and (own := working.book.stage(each)).phase == stage.phase
        and (own.part == "inner") == (stage.part == "inner")
    ][-_MOST_LINES:]
    if stage.part == "inner":
        return inner
    if stage.phase == "backward":
        return [*filter(working.has, (q.like("error"), q.like("slope"), q.like("delta"))), *inner]
    kinds = [stage.part] if stage.part else ["sum", "output"]
    kinds += ["passed"] if stage.part != "sum" else []
    return [*filter(working.has, (*inner, *map(q.like, kinds)))]
