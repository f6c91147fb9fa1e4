"""From a project's layers to the engine's plans. Each refusal names the layer and the key."""

import math
from collections.abc import Sequence

import numpy as np

from neurosim.data.encoding import examples_of
from neurosim.data.table import Data
from neurosim.engine.layers import INPUTS, PLANS, Plan
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.layers.embedding import EmbeddingPlan
from neurosim.engine.layers.lstm import LstmPlan
from neurosim.engine.layers.pooling import PoolingPlan
from neurosim.engine.layers.summary import SummaryPlan
from neurosim.engine.layers.window import Pair, Window
from neurosim.engine.shape import Shape
from neurosim.language import show_count, show_list, tr
from neurosim.project.checks import BadKey
from neurosim.project.document import Project
from neurosim.project.parts import MOST_FILTERS, MOST_UNITS, MOST_WEIGHTS, Layer, Sides

# The keys that only some kinds have. The others have `units`.
_OWN_KEYS = {
    "convolution": {"filters", "size", "stride", "padding"},
    "pooling": {"take", "size", "stride"},
    "summary": {"take"},
    "lstm": {"units", "forget_bias"},
    "attention": {"units", "heads", "causal", "scaled"},
}
_TAKES = {"pooling": ("max", "mean"), "summary": ("last", "mean")}
_OF_SEQUENCES = ("embedding", "positions", "recurrent", "lstm", "attention", "summary")
# The range of a window's numbers.
_LEAST, MOST_SIDE = {"size": 1, "stride": 1, "padding": 0}, 64
# One example's values in all of the layers, and its products on the way forward.
MOST_VALUES, MOST_PRODUCTS = 500_000, 100_000_000


def layer_number(index: int) -> str:
    """To end a message, since a key's brackets count from 0 where `from` counts from 1."""
    return f" ({tr('layer {n}', n=index + 1)})"


def _bad(index: int, key: str, cause: str) -> BadKey:
    return BadKey(f"network.layers[{index}].{key}", cause, layer_number(index))


def width(layer: Layer) -> int:
    """A layer's own number of units; 0 if it leaves that to the data or to what it reads."""
    if layer.weights is None or not layer.is_sized:
        return layer.units or 0
    return int(np.atleast_1d(layer.weights.array).shape[-1]) // PLANS[layer.kind].parts


def tied(layers: Sequence[Layer], index: int) -> set[int]:
    """The layers that must be as wide as this one, with itself."""
    groups = [
        {k, *layer.reads(k)} for k, layer in enumerate(layers) if PLANS[layer.kind].keeps_shape
    ]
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
        _check_keys(index, layer)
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


def plans_of(project: Project, inputs: int, outputs: int) -> tuple[Plan, ...]:
    """For layers whose wiring is sound. Their weights may not fit yet."""
    layers, flips = project.network.layers, project.conventions.flip_kernel
    data, plans = project.data, []
    first = (inputs // data.sequence, data.sequence) if data.sequence else (inputs,)
    shapes = {INPUTS: data.maps or first}
    for index, layer in enumerate(layers):
        sees = tuple(shapes[k] for k in layer.reads(index))
        if data.has_tokens and INPUTS in layer.reads(index) and layer.kind != "embedding":
            raise _bad(index, "kind", tr("Only an embedding can read tokens."))
        if layer.is_window:
            plan = _window_plan(index, layer, sees[0], flips)
        elif layer.kind in _OF_SEQUENCES:
            plan = _sequence_plan(index, layer, sees[0], data)
        elif any(len(shape) == 2 for shape in sees):
            plan = _at_each_position(index, layer, sees, outputs if index == len(layers) - 1 else 0)
        else:
            units = outputs if index == len(layers) - 1 else width(layer)
            gives = (
                _own_shape(index, units) if layer.has_own_units else _kept_shape(index, layer, sees)
            )
            plan = PLANS[layer.kind](
                layer.reads(index), sees, gives, layer.activation or "identity"
            )
        shapes[index] = plan.gives
        plans.append(plan)
    if sum(k.units for k in plans) > MOST_VALUES or sum(k.products for k in plans) > MOST_PRODUCTS:
        cause = tr(
            "This network is too much work. For one example, the limits are {values} values and "
            "{products} products. Use smaller layers, smaller pictures or shorter sequences.",
            values=show_count(MOST_VALUES),
            products=show_count(MOST_PRODUCTS),
        )
        raise BadKey("network.layers", cause)
    if sum(plan.count for plan in plans) > MOST_WEIGHTS:
        cause = tr("A network has at most {n} weights.", n=show_count(MOST_WEIGHTS))
        raise BadKey("network.layers", cause)
    return tuple(plans)


def shown_shape(shape: Sequence[int]) -> str:
    return " × ".join(map(show_count, shape))


def pair(value: Sides) -> Pair:
    return (value, value) if isinstance(value, int) else value


def filters_of(layer: Layer) -> tuple[int, Pair] | None:
    """A convolution's number of filters and their size, which its weights give if it has any."""
    if layer.weights is not None and layer.weights.array.ndim == 4:
        count, _, tall, wide = layer.weights.array.shape
        return count, (tall, wide)
    return (layer.filters, pair(layer.size)) if layer.filters and layer.size else None


def _own_shape(index: int, units: int) -> tuple[int, ...]:
    if not 0 < units <= MOST_UNITS:
        cause = tr("Give the layer from 1 to {n} units, or its weights.", n=MOST_UNITS)
        raise _bad(index, "units", cause)
    return (units,)


def _kept_shape(index: int, layer: Layer, sees: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
    if len({math.prod(shape) for shape in sees}) == 1 and min(map(len, sees)) == 1:
        return (math.prod(sees[0]),)
    if len(set(sees)) > 1:
        cause = tr(
            "The layers that it reads must have one size, and they have: {sizes}.",
            sizes=show_list(map(shown_shape, sees)),
        )
        raise _bad(index, "from", cause)
    # A normalisation takes a picture's pixels, or all cells of maps, as one vector.
    return (math.prod(sees[0]),) if layer.kind == "norm" else sees[0]


def _at_each_position(
    index: int, layer: Layer, sees: Sequence[tuple[int, ...]], outputs: int
) -> Plan:
    """A dense layer, a sum or a normalisation that reads sequences."""
    if any(len(shape) != 2 for shape in sees):
        raise _bad(index, "from", tr("It cannot read both a sequence and a summary."))
    gives = (
        (*_own_shape(index, outputs or width(layer)), sees[0][1])
        if layer.has_own_units
        else sees[0]
        if len({*sees}) == 1
        else _kept_shape(index, layer, sees)
    )
    return PLANS[layer.kind](layer.reads(index), (*sees,), gives, layer.activation or "identity")


def _sequence_plan(index: int, layer: Layer, sees: tuple[int, ...], data: Data) -> Plan:
    if len(sees) != 2:
        raise _bad(index, "from", tr("It needs a sequence to read."))
    units = _own_shape(index, width(layer)) if layer.is_sized else sees[:1]
    gives = units if layer.kind == "summary" else (*units, sees[1])
    own = layer.reads(index), (sees,), gives, layer.activation or "identity"
    if layer.kind == "embedding":
        if not data.has_tokens or layer.reads(index) != (INPUTS,):
            raise _bad(index, "from", tr("An embedding reads the inputs, and they must be tokens."))
        return EmbeddingPlan(*own, len(examples_of(data).encoder.tokens))
    if layer.kind == "attention":
        if units[0] % (heads := layer.heads or 1):
            raise _bad(
                index, "heads", tr("The heads must share the {n} units equally.", n=units[0])
            )
        return AttentionPlan(*own, heads, bool(layer.causal), layer.scaled is not False)
    if layer.kind == "lstm":
        return LstmPlan(*own, layer.forget_bias or 0)
    if layer.kind == "summary":
        return SummaryPlan(*own, "mean" if layer.take == "mean" else "last")
    return PLANS[layer.kind](*own)


def _window_plan(index: int, layer: Layer, sees: tuple[int, ...], flips: bool) -> Plan:
    if len(sees) != 3:
        cause = tr("It needs maps to read: a picture, a convolution or a pooling.")
        raise _bad(index, "from", cause)
    if layer.kind == "pooling":
        count, size = sees[0], pair(layer.size or 2)
        window = Window(size, pair(layer.stride or size))
    elif (filters := filters_of(layer)) and 0 < filters[0] <= MOST_FILTERS and all(filters[1]):
        count, size = filters
        window = Window(size, pair(layer.stride or 1), pair(layer.padding or 0))
    else:
        cause = tr(
            "Give “filters” (at most {n}) and “size”, or the weights by filter, channel, "
            "row and column.",
            n=MOST_FILTERS,
        )
        raise _bad(
            index, "weights" if layer.weights else "size" if layer.filters else "filters", cause
        )
    if min(places := window.places(*sees[1:])) < 1:
        cause = tr(
            "A window of {size} does not fit in maps of {maps}.",
            size=shown_shape(size),
            maps=shown_shape(sees[1:]),
        )
        raise _bad(index, "size", cause)
    own = layer.reads(index), (sees,), (count, *places), layer.activation or "identity", window
    return (
        PoolingPlan(*own, "mean" if layer.take == "mean" else "max")
        if layer.kind == "pooling"
        else ConvolutionPlan(*own, flips)
    )


def check_numbers(layers: Sequence[Layer], plans: Sequence[Plan]) -> None:
    for index, (layer, plan) in enumerate(zip(layers, plans, strict=True)):
        if misfit := misfit_of(layer, plan):
            raise _bad(index, *misfit)


def misfit_of(layer: Layer, plan: Plan) -> tuple[str, str] | None:
    """The first key whose value does not fit the layer's size, and why."""
    each_unit = tr("It needs a number for each unit ({n}).", n=plan.columns)
    if isinstance(plan, ConvolutionPlan):
        each_unit = tr("It needs one for each filter ({n}).", n=plan.columns)
        if layer.weights is not None and layer.weights.array.shape != plan.written_shape:
            return "weights", tr(
                "Each filter needs a grid for each channel ({n}).", n=plan.sees[0][0]
            )
        if (
            layer.filters not in (None, plan.columns)
            or pair(layer.size or plan.window.size) != plan.window.size
        ):
            cause = tr("The weights have the shape {shape}.", shape=shown_shape(plan.written_shape))
            return "filters" if layer.filters not in (None, plan.columns) else "size", cause
    units = plan.gives[0] if plan.gives_sequence else plan.units
    if layer.units not in (None, units):
        return "units", tr("It must be {n}, to fit the rest.", n=units)
    if isinstance(layer.activation, tuple) and len(layer.activation) != plan.columns:
        each = tr("A list needs a name for each unit ({n}).", n=units)
        return "activation", each_unit if plan.gives_maps else each
    for key in ("weights", "biases", "frozen", "cut"):
        if not plan.rows and getattr(layer, key):
            return key, tr("A layer of this kind has no weights.")
    if layer.weights is not None and layer.weights.array.shape != plan.written_shape:
        by_input = tr(
            "It needs a row for each input ({inputs}), with a number for each unit ({units}).",
            inputs=plan.bias,
            units=plan.columns,
        )
        if plan.gives_sequence and not plan.has_own_units:
            return "weights", tr(
                "Their shape must be {shape}.", shape=shown_shape(plan.written_shape)
            )
        return "weights", by_input if plan.has_own_units else each_unit
    if not plan.has_bias and (layer.biases or any(k < 0 for k, _ in layer.frozen + layer.cut)):
        return "biases", tr("A layer of this kind has no biases.")
    if layer.biases is not None and layer.biases.array.shape != (plan.columns,):
        return "biases", each_unit
    for key, numbers in (("weights", layer.weights), ("biases", layer.biases)):
        if numbers and not (numbers.array.dtype.kind == "f" and np.isfinite(numbers.array).all()):
            return key, tr("It must hold numbers only.")
    for key, links in (("frozen", layer.frozen), ("cut", layer.cut)):
        if any(source >= plan.bias or unit >= plan.columns for source, unit in links):
            return key, tr("It names a unit that does not exist.")
    if any(unit >= units for unit in layer.off):
        return "off", tr("It names a unit that does not exist.")
    return None


def check_outputs(shape: Shape) -> None:
    last, plan = shape.depth - 1, shape.plans[-1]
    if isinstance(plan.activation, tuple) and any(
        name != shape.activation(last, plan.uses(unit)[0])
        for unit, name in enumerate(plan.activation)
    ):
        raise _bad(last, "activation", tr("The units of one target must share an activation."))


def _check_keys(index: int, layer: Layer) -> None:
    for key in (
        "units",
        "filters",
        "size",
        "stride",
        "padding",
        "take",
        "heads",
        "causal",
        "scaled",
        "forget_bias",
    ):
        if (value := getattr(layer, key)) is None:
            continue
        if key not in _OWN_KEYS.get(layer.kind, {"units"}):
            raise _bad(index, key, tr("A layer of this kind has no such key."))
        if key == "take" and value not in (takes := _TAKES[layer.kind]):
            raise _bad(index, key, tr("It must be one of: {values}.", values=", ".join(takes)))
        least = _LEAST.get(key)
        if least is not None and not all(least <= side <= MOST_SIDE for side in pair(value)):
            raise _bad(index, key, tr("It must be {limit}.", limit=f"≥ {least}, ≤ {MOST_SIDE}"))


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
    if not PLANS[layer.kind].has_activation:
        if layer.activation is None:
            return
        cause = tr("A layer of this kind has no activation.")
    elif not layer.activation:
        cause = tr("This key is missing.")
    elif layer.activation == "auto" and not is_last:
        cause = tr("Only the output layer can be “auto”.")
    elif layer.kind == "recurrent" and (
        layer.activation == "softmax" or not isinstance(layer.activation, str)
    ):
        cause = tr("A recurrent layer takes one activation, and not softmax.")
    elif isinstance(layer.activation, tuple) and "softmax" in layer.activation and not is_last:
        cause = tr("Softmax takes a whole layer, so it cannot stand in a list.")
    else:
        return
    raise _bad(index, "activation", cause)
