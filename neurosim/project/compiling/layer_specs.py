"""From a project's layers to the engine's plans. Each refusal names the layer and the key."""

import math
from collections.abc import Sequence

import numpy as np

from neurosim.data.base import Data
from neurosim.data.checks import BadKey
from neurosim.data.examples import examples_of
from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import INPUTS, LAYER_SPECS, LayerSpec
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.engine.layers.embedding import EmbeddingSpec
from neurosim.engine.layers.lstm import LstmSpec
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.engine.layers.sliding_window import Pair, SlidingWindow
from neurosim.engine.layers.summary import SummarySpec
from neurosim.language import show_count, show_list, tr
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import (
    MOST_FILTERS,
    MOST_UNITS,
    MOST_WEIGHTS,
    LayerConfig,
    Sides,
)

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


def width(layer: LayerConfig) -> int:
    """A layer's own number of units; 0 if it leaves that to the data or to what it reads."""
    if layer.weights is None or not layer.is_sized:
        return layer.units or 0
    return int(np.atleast_1d(layer.weights.array).shape[-1]) // LAYER_SPECS[layer.kind].parts


def tied(layers: Sequence[LayerConfig], index: int) -> set[int]:
    """The layers that must be as wide as this one, with itself."""
    groups = [
        {k, *layer.source_indices(k)}
        for k, layer in enumerate(layers)
        if LAYER_SPECS[layer.kind].keeps_shape
    ]
    found = {index}
    while more := {k for group in groups if group & found for k in group} - found:
        found |= more
    return found


def check_wiring(layers: Sequence[LayerConfig]) -> None:
    """All that can be told without the data."""
    last = len(layers) - 1
    for index, layer in enumerate(layers):
        _check_sources(index, layer)
        _check_activation(index, layer, index == last)
        _check_keys(index, layer)
    if not layers[last].has_own_units:
        raise _bad(last, "kind", tr("The last layer must be dense."))
    for index, layer in enumerate(layers[:last]):
        readers = [other for k, other in enumerate(layers) if index in other.source_indices(k)]
        if not readers:
            cause = tr("Nothing reads layer {n}. List it in “from”, or remove it.", n=index + 1)
            raise _bad(index + 1, "from", cause)
        if layer.off and not all(reader.has_own_units for reader in readers):
            cause = tr("A unit can be switched off only if all that read it are dense layers.")
            raise _bad(index, "off", cause)
    if layers[last].dropout or layers[last].off:
        key = "dropout" if layers[last].dropout else "off"
        raise _bad(last, key, tr("The output layer must keep all of its units."))


def specs_of(project: Project, inputs: int, outputs: int) -> tuple[LayerSpec, ...]:
    """For layers whose wiring is sound. Their weights may not fit yet."""
    layers, flips = project.network.layers, project.conventions.flip_kernel
    data, specs = project.data, []
    first = (inputs // data.sequence, data.sequence) if data.sequence else (inputs,)
    shapes = {INPUTS: data.maps or first}
    for index, layer in enumerate(layers):
        sees = tuple(shapes[k] for k in layer.source_indices(index))
        if data.has_tokens and INPUTS in layer.source_indices(index) and layer.kind != "embedding":
            raise _bad(index, "kind", tr("Only an embedding can read tokens."))
        if layer.is_window:
            spec = _window_plan(index, layer, sees[0], flips)
        elif layer.kind in _OF_SEQUENCES:
            spec = _sequence_plan(index, layer, sees[0], data)
        elif any(len(shape) == 2 for shape in sees):
            spec = _at_each_position(index, layer, sees, outputs if index == len(layers) - 1 else 0)
        else:
            units = outputs if index == len(layers) - 1 else width(layer)
            gives = (
                _own_shape(index, units) if layer.has_own_units else _kept_shape(index, layer, sees)
            )
            spec = LAYER_SPECS[layer.kind](
                layer.source_indices(index), sees, gives, layer.activation or "identity"
            )
        shapes[index] = spec.output_shape
        specs.append(spec)
    if sum(k.units for k in specs) > MOST_VALUES or sum(k.flops for k in specs) > MOST_PRODUCTS:
        cause = tr(
            "This network is too much work. For one example, the limits are {values} values and "
            "{products} products. Use smaller layers, smaller pictures or shorter sequences.",
            values=show_count(MOST_VALUES),
            products=show_count(MOST_PRODUCTS),
        )
        raise BadKey("network.layers", cause)
    if sum(spec.parameter_count for spec in specs) > MOST_WEIGHTS:
        cause = tr("A network has at most {n} weights.", n=show_count(MOST_WEIGHTS))
        raise BadKey("network.layers", cause)
    return tuple(specs)


def shown_shape(shape: Sequence[int]) -> str:
    return " × ".join(map(show_count, shape))


def pair(value: Sides) -> Pair:
    return (value, value) if isinstance(value, int) else value


def filters_of(layer: LayerConfig) -> tuple[int, Pair] | None:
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


def _kept_shape(index: int, layer: LayerConfig, sees: Sequence[tuple[int, ...]]) -> tuple[int, ...]:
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
    index: int, layer: LayerConfig, sees: Sequence[tuple[int, ...]], outputs: int
) -> LayerSpec:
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
    return LAYER_SPECS[layer.kind](
        layer.source_indices(index), (*sees,), gives, layer.activation or "identity"
    )


def _sequence_plan(index: int, layer: LayerConfig, sees: tuple[int, ...], data: Data) -> LayerSpec:
    if len(sees) != 2:
        raise _bad(index, "from", tr("It needs a sequence to read."))
    units = _own_shape(index, width(layer)) if layer.is_sized else sees[:1]
    gives = units if layer.kind == "summary" else (*units, sees[1])
    own = layer.source_indices(index), (sees,), gives, layer.activation or "identity"
    if layer.kind == "embedding":
        if not data.has_tokens or layer.source_indices(index) != (INPUTS,):
            raise _bad(index, "from", tr("An embedding reads the inputs, and they must be tokens."))
        return EmbeddingSpec(*own, len(examples_of(data).encoder.tokens))
    if layer.kind == "attention":
        if units[0] % (heads := layer.heads or 1):
            raise _bad(
                index, "heads", tr("The heads must share the {n} units equally.", n=units[0])
            )
        return AttentionSpec(*own, heads, bool(layer.causal), layer.scaled is not False)
    if layer.kind == "lstm":
        return LstmSpec(*own, layer.forget_bias or 0)
    if layer.kind == "summary":
        return SummarySpec(*own, "mean" if layer.take == "mean" else "last")
    return LAYER_SPECS[layer.kind](*own)


def _window_plan(index: int, layer: LayerConfig, sees: tuple[int, ...], flips: bool) -> LayerSpec:
    if len(sees) != 3:
        cause = tr("It needs maps to read: a picture, a convolution or a pooling.")
        raise _bad(index, "from", cause)
    if layer.kind == "pooling":
        count, size = sees[0], pair(layer.size or 2)
        window = SlidingWindow(size, pair(layer.stride or size))
    elif (filters := filters_of(layer)) and 0 < filters[0] <= MOST_FILTERS and all(filters[1]):
        count, size = filters
        window = SlidingWindow(size, pair(layer.stride or 1), pair(layer.padding or 0))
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
    own = (
        layer.source_indices(index),
        (sees,),
        (count, *places),
        layer.activation or "identity",
        window,
    )
    return (
        PoolingSpec(*own, "mean" if layer.take == "mean" else "max")
        if layer.kind == "pooling"
        else ConvolutionSpec(*own, flips)
    )


def check_numbers(layers: Sequence[LayerConfig], specs: Sequence[LayerSpec]) -> None:
    for index, (layer, spec) in enumerate(zip(layers, specs, strict=True)):
        if misfit := misfit_of(layer, spec):
            raise _bad(index, *misfit)


def misfit_of(layer: LayerConfig, spec: LayerSpec) -> tuple[str, str] | None:
    """The first key whose value does not fit the layer's size, and why."""
    each_unit = tr("It needs a number for each unit ({n}).", n=spec.columns)
    if isinstance(spec, ConvolutionSpec):
        each_unit = tr("It needs one for each filter ({n}).", n=spec.columns)
        if layer.weights is not None and layer.weights.array.shape != spec.written_shape:
            return "weights", tr(
                "Each filter needs a grid for each channel ({n}).", n=spec.input_shapes[0][0]
            )
        if (
            layer.filters not in (None, spec.columns)
            or pair(layer.size or spec.window.size) != spec.window.size
        ):
            cause = tr("The weights have the shape {shape}.", shape=shown_shape(spec.written_shape))
            return "filters" if layer.filters not in (None, spec.columns) else "size", cause
    units = spec.output_shape[0] if spec.outputs_sequence else spec.units
    if layer.units not in (None, units):
        return "units", tr("It must be {n}, to fit the rest.", n=units)
    if isinstance(layer.activation, tuple) and len(layer.activation) != spec.columns:
        each = tr("A list needs a name for each unit ({n}).", n=units)
        return "activation", each_unit if spec.outputs_maps else each
    for key in ("weights", "biases", "frozen", "cut"):
        if not spec.rows and getattr(layer, key):
            return key, tr("A layer of this kind has no weights.")
    if layer.weights is not None and layer.weights.array.shape != spec.written_shape:
        by_input = tr(
            "It needs a row for each input ({inputs}), with a number for each unit ({units}).",
            inputs=spec.bias_row,
            units=spec.columns,
        )
        if spec.outputs_sequence and not spec.has_own_units:
            return "weights", tr(
                "Their shape must be {shape}.", shape=shown_shape(spec.written_shape)
            )
        return "weights", by_input if spec.has_own_units else each_unit
    if not spec.has_bias and (layer.biases or any(k < 0 for k, _ in layer.frozen + layer.cut)):
        return "biases", tr("A layer of this kind has no biases.")
    if layer.biases is not None and layer.biases.array.shape != (spec.columns,):
        return "biases", each_unit
    for key, numbers in (("weights", layer.weights), ("biases", layer.biases)):
        if numbers and not (numbers.array.dtype.kind == "f" and np.isfinite(numbers.array).all()):
            return key, tr("It must hold numbers only.")
    for key, links in (("frozen", layer.frozen), ("cut", layer.cut)):
        if any(source >= spec.bias_row or unit >= spec.columns for source, unit in links):
            return key, tr("It names a unit that does not exist.")
    if any(unit >= units for unit in layer.off):
        return "off", tr("It names a unit that does not exist.")
    return None


def check_outputs(architecture: Architecture) -> None:
    last, spec = architecture.depth - 1, architecture.specs[-1]
    if isinstance(spec.activation, tuple) and any(
        name != architecture.activation(last, spec.uses(unit)[0])
        for unit, name in enumerate(spec.activation)
    ):
        raise _bad(last, "activation", tr("The units of one target must share an activation."))


def _check_keys(index: int, layer: LayerConfig) -> None:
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


def _check_sources(index: int, layer: LayerConfig) -> None:
    kind, reads = LAYER_SPECS[layer.kind], layer.source_indices(index)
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


def _check_activation(index: int, layer: LayerConfig, is_last: bool) -> None:
    if not LAYER_SPECS[layer.kind].has_activation:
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
