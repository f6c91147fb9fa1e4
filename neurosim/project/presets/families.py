"""The families of network: telling which one a project has, and building those for sequences.

Users choose a family with the setting "model".
"""

import math
from collections.abc import Sequence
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
# The number of layers in a transformer block.
BLOCK = 8


class SequenceSize(NamedTuple):
    """The size of a network that reads a sequence."""

    # The units of each recurrent layer, or of each transformer block.
    widths: tuple[int, ...]
    heads: int = 2


class SequenceStyle(NamedTuple):
    """The details in which networks for sequences differ between the kinds of data."""

    # With a large forget bias, a new LSTM still remembers the first position at the last.
    forget_bias: float = 4
    # The dropout of the first layer, and how the positions become one vector for the answer.
    first_dropout: float = 0
    summary: Literal["last", "mean"] = "last"


def model_of(project: Project) -> ModelFamily:
    """Return the family of a project's network."""
    kinds = {layer.kind for layer in project.network.layers}
    return next((model for kind, model in _FAMILIES.items() if kind in kinds), "dense")


def size_of(network: NetworkConfig) -> SequenceSize:
    """Return the size of a network's recurrent, LSTM or attention layers. It may have none."""
    layers = [layer for layer in network.layers if layer.kind in ("recurrent", "lstm", "attention")]
    return SequenceSize(
        widths=tuple(width(layer) for layer in layers),
        heads=max((layer.options.get("heads", 1) for layer in layers), default=1),
    )


def as_read_by(data: Data, model: ModelFamily) -> Data:
    """Return the data as a sequence if the family reads one, and otherwise as plain columns."""
    if data.has_target_at_each_position:
        return data
    return data.without_sequence() if model in ("dense", "convolution") else data.as_sequence()


def block(first: int, units: int, heads: int, causal: bool) -> list[LayerConfig]:
    """Return a transformer block to follow `first` layers.

    It computes x = x + dense(attention(norm(x))), and then x = x + dense(relu(dense(norm(x)))).
    """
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


_BLOCK_KINDS = [layer.kind for layer in block(0, units=1, heads=1, causal=False)]


def blocks_of(network: NetworkConfig) -> list[range]:
    """Return the indices of the layers of each transformer block that is wired as `block` is."""
    layers = network.layers
    kinds = [layer.kind for layer in layers]
    spans = [
        range(first, first + BLOCK)
        for first in range(len(layers) - BLOCK)
        if kinds[first : first + BLOCK] == _BLOCK_KINDS
    ]
    return [span for span in spans if _is_wired_as_block(layers, span)]


def _is_wired_as_block(layers: Sequence[LayerConfig], span: range) -> bool:
    """Return whether these layers are wired as a block, with only the last read from outside."""
    usual_layers = block(span.start, units=1, heads=1, causal=False)
    for index, usual in zip(span, usual_layers, strict=True):
        if set(layers[index].source_indices(index)) != set(usual.source_indices(index)):
            return False
    for index in range(span.stop, len(layers)):
        if any(source in span[:-1] for source in layers[index].source_indices(index)):
            return False
    return True


def sequence_layers(
    data: Data, model: ModelFamily, size: SequenceSize, style: SequenceStyle
) -> list[LayerConfig]:
    """Return all but the output layer of a network that reads a sequence."""
    at_each_position = data.has_target_at_each_position
    first_width = size.widths[0]
    layers = [LayerConfig(kind="embedding", units=first_width)] if data.has_tokens else []
    if model == "transformer":
        if not layers:
            # With no embedding, a linear layer brings the inputs to the blocks' width.
            layers.append(LayerConfig("identity", first_width))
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
