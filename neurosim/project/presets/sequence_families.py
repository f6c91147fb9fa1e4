"""Networks for sequences, family by family, and the training that suits each."""

import math
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.examples import examples_of
from neurosim.data.split import TRAINING
from neurosim.data.text.data import TextData
from neurosim.engine.settings import Training
from neurosim.project.compiling.layer_specs import width
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig, NetworkConfig

Model = Literal["dense", "convolution", "recurrent", "lstm", "transformer"]
MODELS: tuple[Model, ...] = get_args(Model)
# The first of these kinds that a network has gives its family.
_FAMILIES: dict[str, Model] = {
    "attention": "transformer",
    "lstm": "lstm",
    "recurrent": "recurrent",
    "convolution": "convolution",
    "pooling": "convolution",
}
# The layers of a transformer block.
BLOCK = 8
_FEWEST_UPDATES = {"letters": 900, "words": 400}


class Size(NamedTuple):
    # Of each recurrent layer, or of each transformer block.
    widths: tuple[int, ...]
    heads: int = 2


def model_of(project: Project) -> Model:
    kinds = {layer.kind for layer in project.network.layers}
    return next((model for kind, model in _FAMILIES.items() if kind in kinds), "dense")


def models_for(data: Data) -> tuple[Model, ...]:
    """The families that are worth offering."""
    if data.maps and not data.autoencode:
        return "dense", "convolution"
    is_worded = data.sentences and data.sentences == data.inputs
    is_made = (
        data.recipe and GENERATORS.get(data.recipe.name, GENERATORS["and"]).family == "sequence"
    )
    if data.sequence or data.series or is_worded or is_made:
        return "dense", "recurrent", "lstm", "transformer"
    return ("dense",)


def size_of(network: NetworkConfig) -> Size:
    own = [layer for layer in network.layers if layer.kind in ("recurrent", "lstm", "attention")]
    return Size(
        (*map(width, own),), max((layer.options.get("heads", 1) for layer in own), default=1)
    )


def as_read_by(data: Data, model: Model) -> Data:
    """As a sequence, for a family that reads one; else as plain columns or counts of words."""
    if data.has_target_at_each_position:
        return data
    return data.without_sequence() if model in ("dense", "convolution") else data.as_sequence()


def block(first: int, units: int, heads: int, causal: bool) -> list[LayerConfig]:
    """A transformer's, after `first` layers: attention, then two dense layers, each with a skip."""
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
    """The layers of each transformer block, if it is wired as `block` wires it."""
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


def hidden_layers(data: Data, model: Model, size: Size) -> list[LayerConfig]:
    """All but the output layer."""
    each_position, (units, *_) = data.has_target_at_each_position, size.widths
    layers = [LayerConfig(kind="embedding", units=units)] if data.has_tokens else []
    if model == "transformer":
        layers = [*(layers or [LayerConfig("identity", units)]), LayerConfig(kind="positions")]
        for _ in size.widths:
            layers += block(len(layers), units, size.heads, each_position)
        layers.append(LayerConfig(kind="norm"))
    elif model == "lstm":
        layers += [
            LayerConfig(kind="lstm", units=k).with_options(
                forget_bias=1 if each_position or data.series or data.sentences else 4
            )
            for k in size.widths
        ]
    elif model == "recurrent":
        layers += [LayerConfig("tanh", k, kind="recurrent") for k in size.widths]
    if data.sentences:
        layers[0] = replace(layers[0], dropout=0.4)
    if not each_position:
        layers.append(
            LayerConfig(kind="summary").with_options(take="mean" if data.sentences else "last")
        )
    return layers


def usual_size(data: Data, model: Model) -> Size:
    if not isinstance(data, TextData):
        units = 16 if data.sentences or model == "transformer" or not data.series else 8
        return Size((units,))
    tokens = len(data.rows) * data.hop
    if model == "dense":
        return Size((min(len(data.tokens or ()), 48),))
    if model != "transformer":
        return Size(
            (32 if data.text.asks or tokens < 20_000 else 128 if model == "recurrent" else 96,)
        )
    if data.text.asks:
        return Size((16,), 1)
    is_long = tokens > 100_000 and not data.text.is_list
    return Size((64, 64), 4) if is_long else Size((32, 32) if tokens > 20_000 else (32,))


def usual_training(data: Data, model: Model) -> Training:
    rows = examples_of(data).counts[TRAINING]
    batch = 32 if rows > 2000 and not (data.text and not data.text.is_list) else 16
    per_epoch = math.ceil(rows / batch)
    rate, updates, most = 0.01, 1500, 150
    if data.sentences:
        updates, most = 200, 20
    elif data.series:
        updates = 1000
    elif isinstance(data, TextData) and not data.text.asks:
        updates = 1800 if data.text.is_list else 4000
        # After so many epochs, a short text is being learned by heart.
        most = 8 if data.text.by == "words" else 10 if data.text.is_list else 12
        most *= 2 if most == 12 and model in ("transformer", "dense") else 1
        if data.text.is_list and rows < 100:
            most = math.ceil(_FEWEST_UPDATES["words"] / per_epoch)
        elif data.text.overlap:
            # An epoch reads each token several times. Yet a few verses must get as far as words.
            passes = round(2 * most * data.hop / (data.sequence or 1))
            most = max(min(passes, most), math.ceil(_FEWEST_UPDATES[data.text.by] / per_epoch))
        rate = 0.005 if model == "recurrent" or usual_size(data, model).widths[0] == 64 else rate
    epochs = min(max(round(updates / per_epoch), 1), most)
    warm_up = float(f"{min(100 / per_epoch, epochs / 5):.1g}") if model == "transformer" else 0.0
    return Training(
        optimizer="adam",
        rate=rate,
        batch=batch,
        epochs=epochs,
        shuffle=True,
        clip=1.0 if model in ("recurrent", "lstm") else None,
        warm_up=warm_up,
        cool_down=round(epochs - warm_up, 3) if data.text or data.series or data.sentences else 0.0,
    )
