"""The families of network: telling which one a project has, and building those for sequences."""

import math
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.project.compiling.layer_specs import width
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig

ModelFamily = Literal["dense", "convolution", "recurrent", "lstm", "transformer"]
MODELS: tuple[ModelFamily, ...] = get_args(ModelFamily)
# The first of these kinds that a network has gives its family.
_FAMILIES: dict[str, ModelFamily] = {
    "attention": "transformer",
    "lstm": "lstm",
    "recurrent": "recurrent",
    "convolution": "convolution",
    "pooling": "convolution",
}
# The layers of a transformer block.
BLOCK = 8


class SequenceSize(NamedTuple):
    """The size of a network that reads a sequence."""

    # Of each recurrent layer, or of each transformer block.
    widths: tuple[int, ...]
    heads: int = 2


class SequenceStyle(NamedTuple):
    """The details in which networks for sequences differ between the kinds of data."""

    # With a large one, a new LSTM still remembers the first position at the last.
    forget_bias: float = 4
    first_dropout: float = 0
    summary: Literal["last", "mean"] = "last"


def model_of(project: Project) -> ModelFamily:
    """Return the family of a project's network."""
    kinds = {layer.kind for layer in project.network.layers}
    return next((model for kind, model in _FAMILIES.items() if kind in kinds), "dense")


def size_of(network: NetworkConfig) -> SequenceSize:
    own = [layer for layer in network.layers if layer.kind in ("recurrent", "lstm", "attention")]
    return SequenceSize(
        (*map(width, own),), max((layer.options.get("heads", 1) for layer in own), default=1)
    )


def as_read_by(data: Data, model: ModelFamily) -> Data:
    """Return the data as a sequence if the family reads one, and otherwise as plain columns."""
    if data.has_target_at_each_position:
        return data
    return data.without_sequence() if model in ("dense", "convolution") else data.as_sequence()


def block(first: int, units: int, heads: int, causal: bool) -> list[LayerConfig]:
    """Return a transformer block to follow `first` layers: attention, then two dense layers."""
    return [
        LayerConfig(kind="norm"),
        LayerConfig(kind="attention", units=units).with_options(
            heads=math.gcd(heads, units), causal=causal or None
        ),
        LayerConfig("identity", units),
        LayerConfig(kind="add", sources=(first, first + 3)),
        LayerConfig(kind="norm"),
        LayerConfig("relu", 4 * units),
        LayerConfig("identity", units),
        LayerConfig(kind="add", sources=(first + 4, first + 7)),
    ]


def blocks_of(network: NetworkConfig) -> list[range]:
    """Return the layers of each transformer block, if it is wired as `block` wires it."""
    layers = network.layers

    def is_block(span: range) -> bool:
        usual = zip(span, block(span.start, 1, 1, False), strict=True)
        later = (
            read for k in range(span.stop, len(layers)) for read in layers[k].source_indices(k)
        )
        return all(
            (layers[k].kind, {*layers[k].source_indices(k)}) == (own.kind, {*own.source_indices(k)})
            for k, own in usual
        ) and not any(read in span[:-1] for read in later)

    firsts = (k - 1 for k, layer in enumerate(layers) if layer.kind == "attention")
    spans = (range(k, k + BLOCK) for k in firsts if 0 <= k < len(layers) - BLOCK)
    return [*filter(is_block, spans)]


def sequence_layers(
    data: Data, model: ModelFamily, size: SequenceSize, style: SequenceStyle
) -> list[LayerConfig]:
    """Return all but the output layer of a network that reads a sequence."""
    at_each_position = data.has_target_at_each_position
    first_width = size.widths[0]
    layers = [LayerConfig(kind="embedding", units=first_width)] if data.has_tokens else []
    if model == "transformer":
        layers = layers or [LayerConfig("identity", first_width)]
        layers.append(LayerConfig(kind="positions"))
        for _ in size.widths:
            layers += block(len(layers), first_width, size.heads, causal=at_each_position)
        layers.append(LayerConfig(kind="norm"))
    elif model == "lstm":
        bias = 1 if at_each_position else style.forget_bias
        for units in size.widths:
            layers.append(LayerConfig(kind="lstm", units=units).with_options(forget_bias=bias))
    elif model == "recurrent":
        layers += [LayerConfig("tanh", units, kind="recurrent") for units in size.widths]
    if style.first_dropout:
        layers[0] = replace(layers[0], dropout=style.first_dropout)
    if not at_each_position:
        layers.append(LayerConfig(kind="summary").with_options(take=style.summary))
    return layers
