"""The order in which one example's numbers are revealed, and stepping through it."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from neurosim.engine.layers import INPUTS
from neurosim.engine.shape import Shape
from neurosim.project.document import Grain
from neurosim.project.problem import Problem

Phase = Literal["predict", "loss", "backward", "update"]


class Stage(NamedTuple):
    phase: Phase
    layer: int = 0
    unit: int = 0
    # Softmax needs all of its sums before any output, so there the two are stages of their own.
    part: Literal["", "sum", "output"] = ""


class Position(NamedTuple):
    """`step` examples are done, and `stage` stages of the next."""

    step: int = 0
    stage: int = 0


def stages_at(problem: Problem, step: int) -> dict[Stage, int]:
    """The stages of the example that follows `step` others, each with its number from 1."""
    ends_batch = problem.updates_at(step + 1) > problem.updates_at(step)
    return _stages(problem.shape, problem.has_step_rule, ends_batch)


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
    depth = {"phase": 1, "layer": 2, "unit": 4}[grain]
    ends = [n for n in range(1, len(stages)) if stages[n - 1][:depth] != stages[n][:depth]]
    if forward:
        return next((Position(step, n) for n in ends if n > stage), Position(step + 1))
    return Position(step, max((n for n in ends if n < stage), default=0))


@lru_cache(maxsize=8)
def _stages(shape: Shape, step_rule: bool, ends_batch: bool) -> dict[Stage, int]:
    def units(phase: Phase, layer: int) -> Iterator[Stage]:
        plan = shape.plans[layer]
        return (
            Stage(phase, layer, unit)
            for unit in range(plan.columns if phase == "update" else plan.units)
        )

    order = [Stage("predict", INPUTS)]
    for layer in range(shape.depth):
        outputs = []
        for stage in units("predict", layer):
            shared = shape.activation(layer, stage.unit) == "softmax"
            order.append(stage._replace(part="sum") if shared else stage)
            outputs += [stage._replace(part="output")] if shared else []
        order += outputs
    order.append(Stage("loss"))
    # The perceptron and ADALINE have an error, and nowhere to pass it down to.
    phases: list[Phase] = [] if step_rule else ["backward"]
    if ends_batch:
        phases.append("update")
    for phase in phases:
        layers = (
            k for k in reversed(range(shape.depth)) if phase != "update" or shape.plans[k].rows
        )
        order += [stage for layer in layers for stage in units(phase, layer)]
    return {stage: number for number, stage in enumerate(order, 1)}
