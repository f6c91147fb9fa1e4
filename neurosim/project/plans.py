"""From a project's layers to the engine's plans. Each refusal names the layer and the key."""

from collections.abc import Sequence

import numpy as np

from neurosim.engine.layers import INPUTS, PLANS, Plan
from neurosim.engine.shape import Shape
from neurosim.language import show_count, show_list, tr
from neurosim.project.checks import BadKey
from neurosim.project.document import MOST_UNITS, MOST_WEIGHTS, Layer


def layer_number(index: int) -> str:
    """To end a message, since a key's brackets count from 0 where `from` counts from 1."""
    return f" ({tr('layer {n}', n=index + 1)})"


def _bad(index: int, key: str, cause: str) -> BadKey:
    return BadKey(f"network.layers[{index}].{key}", cause, layer_number(index))


def width(layer: Layer) -> int:
    """A layer's own number of units; 0 if it leaves that to the data or to what it reads."""
    if layer.weights is None or not layer.has_own_units:
        return layer.units or 0
    return int(np.atleast_1d(layer.weights.array).shape[-1])


def tied(layers: Sequence[Layer], index: int) -> set[int]:
    """The layers that must be as wide as this one, with itself."""
    groups = [{k, *layer.reads(k)} for k, layer in enumerate(layers) if not layer.has_own_units]
    found = {index}
    while more := {k for group in groups if group & found for k in group} - found:
        found |= more
    return found


def check_wiring(layers: Sequence[Layer]) -> None:
    """All that can be told without the data."""
    last = len(layers) - 1
    for index, layer in enumerate(layers):
        _check_sources(index, layer)
        _check_activation(index, layer, index == last)
    if not layers[last].has_own_units:
        raise _bad(last, "kind", tr("The last layer must be dense."))
    for index, layer in enumerate(layers[:last]):
        readers = [other for k, other in enumerate(layers) if index in other.reads(k)]
        if not readers:
            cause = tr("Nothing reads layer {n}. List it in “from”, or remove it.", n=index + 1)
            raise _bad(index + 1, "from", cause)
        if layer.off and not all(reader.has_own_units for reader in readers):
            cause = tr("A unit can be switched off only if all that read it are dense layers.")
            raise _bad(index, "off", cause)
    if layers[last].dropout or layers[last].off:
        key = "dropout" if layers[last].dropout else "off"
        raise _bad(last, key, tr("The output layer must keep all of its units."))


def plans_of(layers: Sequence[Layer], inputs: int, outputs: int) -> tuple[Plan, ...]:
    """For layers whose wiring is sound. Their weights may not fit yet."""
    sizes, plans = {INPUTS: inputs}, []
    for index, layer in enumerate(layers):
        reads = layer.reads(index)
        widths = tuple(sizes[k] for k in reads)
        if layer.has_own_units:
            sizes[index] = outputs if index == len(layers) - 1 else width(layer)
            if not 0 < sizes[index] <= MOST_UNITS:
                cause = tr("Give the layer from 1 to {n} units, or its weights.", n=MOST_UNITS)
                raise _bad(index, "units", cause)
        elif len(set(widths)) > 1:
            cause = tr(
                "The layers that it reads must have one size, and they have: {sizes}.",
                sizes=show_list(map(show_count, widths)),
            )
            raise _bad(index, "from", cause)
        else:
            sizes[index] = widths[0]
        plans.append(PLANS[layer.kind](reads, widths, sizes[index], layer.activation or "identity"))
    if sum(plan.count for plan in plans) > MOST_WEIGHTS:
        cause = tr("A network has at most {n} weights.", n=show_count(MOST_WEIGHTS))
        raise BadKey("network.layers", cause)
    return tuple(plans)


def check_numbers(layers: Sequence[Layer], plans: Sequence[Plan]) -> None:
    for index, (layer, plan) in enumerate(zip(layers, plans, strict=True)):
        if misfit := misfit_of(layer, plan):
            raise _bad(index, *misfit)


def misfit_of(layer: Layer, plan: Plan) -> tuple[str, str] | None:
    """The first key whose value does not fit the layer's size, and why."""
    each_unit = tr("It needs a number for each unit ({n}).", n=plan.units)
    if layer.units not in (None, plan.units):
        return "units", tr("It must be {n}, to fit the rest.", n=plan.units)
    if isinstance(layer.activation, tuple) and len(layer.activation) != plan.units:
        return "activation", tr("A list needs a name for each unit ({n}).", n=plan.units)
    for key in ("weights", "biases", "frozen", "cut"):
        if not plan.rows and getattr(layer, key):
            return key, tr("A layer of this kind has no weights.")
    if layer.weights is not None and layer.weights.array.shape != plan.written_shape:
        by_input = tr(
            "It needs a row for each input ({inputs}), with a number for each unit ({units}).",
            inputs=plan.bias,
            units=plan.units,
        )
        return "weights", by_input if plan.has_own_units else each_unit
    if layer.biases is not None and layer.biases.array.shape != (plan.units,):
        return "biases", each_unit
    for key, numbers in (("weights", layer.weights), ("biases", layer.biases)):
        if numbers and not (numbers.array.dtype.kind == "f" and np.isfinite(numbers.array).all()):
            return key, tr("It must hold numbers only.")
    for key, links in (("frozen", layer.frozen), ("cut", layer.cut)):
        if any(source >= plan.bias or unit >= plan.units for source, unit in links):
            return key, tr("It names a unit that does not exist.")
    if any(unit >= plan.units for unit in layer.off):
        return "off", tr("It names a unit that does not exist.")
    return None


def check_outputs(shape: Shape) -> None:
    last, plan = shape.depth - 1, shape.plans[-1]
    if isinstance(plan.activation, tuple) and any(
        name != shape.activation(last, unit) for unit, name in enumerate(plan.activation)
    ):
        raise _bad(last, "activation", tr("The units of one target must share an activation."))


def _check_sources(index: int, layer: Layer) -> None:
    kind, reads = PLANS[layer.kind], layer.reads(index)
    if any(k >= index for k in reads):
        cause = tr(
            "It can read only what comes before it: from 0, the inputs, to {most}. It names {n}.",
            most=index,
            n=max(reads) + 1,
        )
    elif len(set(reads)) < len(reads):
        cause = tr("It names a layer twice.")
    elif len(reads) < kind.least_reads:
        cause = tr("List the layers that it reads: at least {n}.", n=kind.least_reads)
    elif kind.most_reads and len(reads) > kind.most_reads:
        cause = tr("List the layers that it reads: at most {n}.", n=kind.most_reads)
    else:
        return
    raise _bad(index, "from", cause)


def _check_activation(index: int, layer: Layer, is_last: bool) -> None:
    if not layer.has_own_units:
        if layer.activation is None:
            return
        cause = tr("A layer of this kind has no activation.")
    elif not layer.activation:
        cause = tr("This key is missing.")
    elif layer.activation == "auto" and not is_last:
        cause = tr("Only the output layer can be “auto”.")
    elif isinstance(layer.activation, tuple) and "softmax" in layer.activation and not is_last:
        cause = tr("Softmax takes a whole layer, so it cannot stand in a list.")
    else:
        return
    raise _bad(index, "activation", cause)
