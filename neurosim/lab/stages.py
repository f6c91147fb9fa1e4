"""The order in which one example's numbers are revealed, and stepping through it."""

from functools import lru_cache
from typing import Literal, NamedTuple

from neurosim.engine.layers import INPUTS
from neurosim.engine.shape import Shape
from neurosim.project.parts import Grain
from neurosim.project.problem import Problem

Phase = Literal["predict", "loss", "backward", "update"]


# The sizes of step that stop inside an example.
FINE_GRAINS = ("unit", "position", "layer", "phase")


class Stage(NamedTuple):
    phase: Phase
    layer: int = 0
    unit: int = 0
    # Softmax needs all of its sums before any output, so there the two are stages of their own.
    # So are the "inner" values that attention needs of every position.
    part: Literal["", "sum", "output", "inner"] = ""


class Position(NamedTuple):
    """`step` examples are done, and `stage` stages of the next."""

    step: int = 0
    stage: int = 0


def stages_at(problem: Problem, step: int) -> dict[Stage, int]:
    """The stages of the example that follows `step` others, each with its number from 1."""
    ends_batch = problem.updates_at(step + 1) > problem.updates_at(step)
    return _stages(problem.shape, problem.has_step_rule, ends_batch, problem.length_at(step))


def moved(problem: Problem, position: Position, grain: Grain, forward: bool = True) -> Position:
    """The next position, or the one before, at which a unit, layer, phase … is complete."""
    step, stage = position
    if grain in ("example", "batch", "epoch"):
        size = {"example": 1, "batch": problem.batch, "epoch": problem.count}[grain]
        if not forward and not stage:
            step = max(step - 1, 0)
        epoch, seen = divmod(step, problem.count)
        seen = (seen // size + forward) * size
        return Position(epoch * problem.count + min(seen, problem.count))
    if not forward and not stage:
        if not step:
            return position
        step -= 1
        stage = len(stages_at(problem, step))
    stages = list(stages_at(problem, step))
    parts = [part_of(problem.shape, each, grain) for each in stages]
    ends = [n for n in range(1, len(stages)) if parts[n - 1] != parts[n]]
    if forward:
        return next((Position(step, n) for n in ends if n > stage), Position(step + 1))
    return Position(step, max((n for n in ends if n < stage), default=0))


def part_of(shape: Shape, stage: Stage, grain: Grain) -> object:
    """Equal for neighbouring stages that one step of this size reveals together."""
    if grain in ("phase", "unit"):
        return stage.phase if grain == "phase" else stage
    plan = shape.plans[stage.layer]
    if (
        stage.layer == INPUTS
        or stage.phase in ("loss", "update")
        or stage.part == "inner"
        or not plan.gives_sequence
    ):
        return stage.phase, stage.layer, stage.part == "inner"
    return stage.phase, plan.position_of(stage.unit), grain == "layer" and str(stage.layer)


def _passes(shape: Shape) -> list[list[int]]:
    """The layers that can be worked out together, position by position; any other by itself."""
    passes: list[list[int]] = []
    for layer, plan in enumerate(shape.plans):
        follows = layer and plan.gives_sequence and shape.plans[layer - 1].gives_sequence
        if not follows or any(inner.is_apart for inner in plan.inner):
            passes.append([])
        passes[-1].append(layer)
    return passes


@lru_cache(maxsize=8)
def _stages(shape: Shape, step_rule: bool, ends_batch: bool, length: int) -> dict[Stage, int]:
    def groups(layers: list[int]) -> list[tuple[int, range]]:
        """Each layer, and its units; of a sequence, those of one position after another."""
        if not shape.plans[layers[0]].gives_sequence:
            return [(layers[0], range(shape.plans[layers[0]].units))]
        return [(k, shape.plans[k].at(t)) for t in range(length) for k in layers]

    def apart(phase: Phase, layer: int) -> list[Stage]:
        has_any = any(inner.is_apart for inner in shape.plans[layer].inner)
        units = (unit for _, each in groups([layer]) for unit in each) if has_any else ()
        return [Stage(phase, layer, unit, "inner") for unit in units]

    order = [Stage("predict", INPUTS)]
    for layers in _passes(shape):
        order += apart("predict", layers[0])
        for layer, units in groups(layers):
            outputs = []
            for stage in (Stage("predict", layer, unit) for unit in units):
                shared = shape.activation(layer, stage.unit) == "softmax"
                order.append(stage._replace(part="sum") if shared else stage)
                outputs += [stage._replace(part="output")] if shared else []
            order += outputs
    order.append(Stage("loss"))
    # The perceptron and ADALINE have an error, and nowhere to pass it down to.
    for layers in () if step_rule else reversed(_passes(shape)):
        order += [Stage("backward", k, u) for k, units in reversed(groups(layers)) for u in units]
        order += apart("backward", layers[0])
    for layer, plan in reversed([*enumerate(shape.plans)]) if ends_batch else ():
        order += [Stage("update", layer, unit) for unit in range(plan.columns * bool(plan.rows))]
    return {stage: number for number, stage in enumerate(order, 1)}
