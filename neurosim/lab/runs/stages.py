"""The order in which one example's numbers are revealed, and stepping through it."""

from functools import lru_cache
from typing import Literal, NamedTuple

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS, LayerSpec
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.network import Grain

Phase = Literal["predict", "loss", "backward", "update"]


# The sizes of step that stop inside an example.
FINE_GRAINS = ("unit", "position", "layer", "phase")


class Stage(NamedTuple):
    """The smallest part of an example's working that is revealed at once, such as one sum."""

    phase: Phase
    layer: int = 0
    unit: int = 0
    # Softmax needs all of its sums before any output, so there the two are stages of their own.
    # So are the "inner" values that attention needs of every position.
    part: Literal["", "sum", "output", "inner"] = ""


class Position(NamedTuple):
    """A point in a run, at which `step` examples are done, and `stage` stages of the next."""

    step: int = 0
    stage: int = 0


def stages_at(compiled: CompiledProject, step: int) -> dict[Stage, int]:
    """Return the stages of the example that follows `step` others, each numbered from 1."""
    ends_batch = compiled.updates_at(step + 1) > compiled.updates_at(step)
    return _stages(
        compiled.architecture,
        compiled.is_perceptron_or_adaline,
        ends_batch,
        compiled.length_at(step),
    )


def moved(
    compiled: CompiledProject, position: Position, grain: Grain, forward: bool = True
) -> Position:
    """Return the next position, or the one before, at which a step of this size is complete."""
    if grain not in FINE_GRAINS:
        return _moved_by_examples(compiled, position, grain, forward)
    step, stage = position
    if not forward and not stage:
        if not step:
            return position
        step -= 1
        stage = len(stages_at(compiled, step))
    parts = [
        part_of(compiled.architecture, revealed, grain) for revealed in stages_at(compiled, step)
    ]
    ends = [count for count in range(1, len(parts)) if parts[count - 1] != parts[count]]
    if forward:
        later = [end for end in ends if end > stage]
        return Position(step, later[0]) if later else Position(step + 1)
    earlier = [end for end in ends if end < stage]
    return Position(step, earlier[-1] if earlier else 0)


def _moved_by_examples(
    compiled: CompiledProject, position: Position, grain: Grain, forward: bool
) -> Position:
    """Return the end of the next example, batch or epoch, or of the one before."""
    epoch_size = compiled.training_count
    size = {"example": 1, "batch": compiled.batch, "epoch": epoch_size}[grain]
    step = position.step
    if not forward and not position.stage:
        step = max(step - 1, 0)
    epoch, seen = divmod(step, epoch_size)
    seen -= seen % size
    if forward:
        # An epoch's last batch may be short.
        seen = min(seen + size, epoch_size)
    return Position(epoch * epoch_size + seen)


def part_of(architecture: Architecture, stage: Stage, grain: Grain) -> object:
    """Return a key that neighbouring stages share if one step of this size reveals both."""
    if grain == "phase":
        return stage.phase
    if grain == "unit":
        return stage
    spec = architecture.specs[stage.layer]
    if (
        stage.layer == INPUTS
        or stage.phase in ("loss", "update")
        or stage.part == "inner"
        or not spec.outputs_sequence
    ):
        return stage.phase, stage.layer, stage.part == "inner"
    # The layer is named by a text, so that this key cannot equal one of those above.
    layer = str(stage.layer) if grain == "layer" else None
    return stage.phase, spec.position_of(stage.unit), layer


@lru_cache(maxsize=8)
def _stages(
    architecture: Architecture, is_perceptron_or_adaline: bool, ends_batch: bool, length: int
) -> dict[Stage, int]:
    """Return the numbered stages of one example. `length` is its length, if it is a sequence."""
    layer_groups = _layer_groups(architecture)
    order = [Stage("predict", INPUTS)]
    for layers in layer_groups:
        order += _inner_stages(architecture, "predict", layers[0], length)
        for layer, units in _units_in_order(architecture, layers, length):
            order += _predict_stages(architecture, layer, units)

    order.append(Stage("loss"))

    # The perceptron and ADALINE have an error, and nowhere to pass it down to.
    if not is_perceptron_or_adaline:
        for layers in reversed(layer_groups):
            for layer, units in reversed(_units_in_order(architecture, layers, length)):
                order += [Stage("backward", layer, unit) for unit in units]
            order += _inner_stages(architecture, "backward", layers[0], length)

    if ends_batch:
        for layer in reversed(range(architecture.depth)):
            spec = architecture.specs[layer]
            if spec.rows:
                order += [Stage("update", layer, column) for column in range(spec.columns)]
    return {stage: number for number, stage in enumerate(order, start=1)}


def _layer_groups(architecture: Architecture) -> list[list[int]]:
    """Group the layers that are worked out together, position by position. Others stand alone."""
    groups: list[list[int]] = []
    specs = architecture.specs
    for layer, spec in enumerate(specs):
        continues_sequence = layer and spec.outputs_sequence and specs[layer - 1].outputs_sequence
        if not continues_sequence or _has_inner_stages(spec):
            groups.append([])
        groups[-1].append(layer)
    return groups


def _units_in_order(
    architecture: Architecture, layers: list[int], length: int
) -> list[tuple[int, range]]:
    """Return each layer of a group with its units; for a sequence, one position after another."""
    groups_by_layer = [architecture.specs[layer].units_in_order(length) for layer in layers]
    order: list[tuple[int, range]] = []
    for groups_at_position in zip(*groups_by_layer, strict=True):
        order += zip(layers, groups_at_position, strict=True)
    return order


def _predict_stages(architecture: Architecture, layer: int, units: range) -> list[Stage]:
    """Return a stage for each unit. A softmax unit has a second one, after all of the sums."""
    stages = []
    softmax_outputs = []
    for unit in units:
        if architecture.activation(layer, unit) == "softmax":
            stages.append(Stage("predict", layer, unit, "sum"))
            softmax_outputs.append(Stage("predict", layer, unit, "output"))
        else:
            stages.append(Stage("predict", layer, unit))
    return stages + softmax_outputs


def _inner_stages(architecture: Architecture, phase: Phase, layer: int, length: int) -> list[Stage]:
    """Return the stages of the inner values that a layer needs of all positions at once."""
    if not _has_inner_stages(architecture.specs[layer]):
        return []
    by_position = _units_in_order(architecture, [layer], length)
    return [Stage(phase, layer, unit, "inner") for _, units in by_position for unit in units]


def _has_inner_stages(spec: LayerSpec) -> bool:
    return any(inner.is_apart for inner in spec.inner)
