"""The order in which one example's numbers are revealed, and stepping through it."""

from functools import lru_cache
from typing import Literal, NamedTuple

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import Grain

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


def stages_at(compiled: CompiledProject, step: int) -> dict[Stage, int]:
    """The stages of the example that follows `step` others, each with its number from 1."""
    ends_batch = compiled.updates_at(step + 1) > compiled.updates_at(step)
    return _stages(
        compiled.architecture, compiled.has_step_rule, ends_batch, compiled.length_at(step)
    )


def moved(
    compiled: CompiledProject, position: Position, grain: Grain, forward: bool = True
) -> Position:
    """The next position, or the one before, at which a unit, layer, phase … is complete."""
    step, stage = position
    if grain in ("example", "batch", "epoch"):
        size = {"example": 1, "batch": compiled.batch, "epoch": compiled.training_count}[grain]
        if not forward and not stage:
            step = max(step - 1, 0)
        epoch, seen = divmod(step, compiled.training_count)
        seen = (seen // size + forward) * size
        return Position(epoch * compiled.training_count + min(seen, compiled.training_count))
    if not forward and not stage:
        if not step:
            return position
        step -= 1
        stage = len(stages_at(compiled, step))
    stages = list(stages_at(compiled, step))
    parts = [part_of(compiled.architecture, each, grain) for each in stages]
    ends = [n for n in range(1, len(stages)) if parts[n - 1] != parts[n]]
    if forward:
        return next((Position(step, n) for n in ends if n > stage), Position(step + 1))
    return Position(step, max((n for n in ends if n < stage), default=0))


def part_of(architecture: Architecture, stage: Stage, grain: Grain) -> object:
    """Equal for neighbouring stages that one step of this size reveals together."""
    if grain in ("phase", "unit"):
        return stage.phase if grain == "phase" else stage
    spec = architecture.specs[stage.layer]
    if (
        stage.layer == INPUTS
        or stage.phase in ("loss", "update")
        or stage.part == "inner"
        or not spec.outputs_sequence
    ):
        return stage.phase, stage.layer, stage.part == "inner"
    return stage.phase, spec.position_of(stage.unit), grain == "layer" and str(stage.layer)


def _passes(architecture: Architecture) -> list[list[int]]:
    """The layers that can be worked out together, position by position; any other by itself."""
    passes: list[list[int]] = []
    for layer, spec in enumerate(architecture.specs):
        follows = layer and spec.outputs_sequence and architecture.specs[layer - 1].outputs_sequence
        if not follows or any(inner.is_apart for inner in spec.inner):
            passes.append([])
        passes[-1].append(layer)
    return passes


@lru_cache(maxsize=8)
def _stages(
    architecture: Architecture, step_rule: bool, ends_batch: bool, length: int
) -> dict[Stage, int]:
    def groups(layers: list[int]) -> list[tuple[int, range]]:
        """Each layer, and its units; of a sequence, those of one position after another."""
        if not architecture.specs[layers[0]].outputs_sequence:
            return [(layers[0], range(architecture.specs[layers[0]].units))]
        return [(k, architecture.specs[k].at(t)) for t in range(length) for k in layers]

    def apart(phase: Phase, layer: int) -> list[Stage]:
        has_any = any(inner.is_apart for inner in architecture.specs[layer].inner)
        units = (unit for _, each in groups([layer]) for unit in each) if has_any else ()
        return [Stage(phase, layer, unit, "inner") for unit in units]

    order = [Stage("predict", INPUTS)]
    for layers in _passes(architecture):
        order += apart("predict", layers[0])
        for layer, units in groups(layers):
            outputs = []
            for stage in (Stage("predict", layer, unit) for unit in units):
                shared = architecture.activation(layer, stage.unit) == "softmax"
                order.append(stage._replace(part="sum") if shared else stage)
                outputs += [stage._replace(part="output")] if shared else []
            order += outputs
    order.append(Stage("loss"))
    # The perceptron and ADALINE have an error, and nowhere to pass it down to.
    for layers in () if step_rule else reversed(_passes(architecture)):
        order += [Stage("backward", k, u) for k, units in reversed(groups(layers)) for u in units]
        order += apart("backward", layers[0])
    for layer, spec in reversed([*enumerate(architecture.specs)]) if ends_batch else ():
        order += [Stage("update", layer, unit) for unit in range(spec.columns * bool(spec.rows))]
    return {stage: number for number, stage in enumerate(order, 1)}
