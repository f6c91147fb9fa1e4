"""How a run's network was built and trained."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from neurosim.data.split import VALIDATION
from neurosim.engine.optimizers import epsilon_of
from neurosim.language import show_count, show_full, show_shape, tr, tr_noop, trn
from neurosim.project.schema.layer_options import OPTION_TYPES
from neurosim.project.settings.catalogue import SETTINGS
from neurosim.project.settings.network import START_NAMES
from neurosim.project.settings.network_setters import filter_counts_text, hidden_widths_text
from neurosim.project.settings.setting import always
from neurosim.project.settings.training import uses_backprop
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.conventions import firing_test, joined
from neurosim.teaching.run_description.setting import (
    OFF,
    DescribedSetting,
    RunSegment,
    setting_line,
    value_text,
)
from neurosim.teaching.vocabulary import activation_names, kind_words, layer_title


def _size(segment: RunSegment) -> str:
    """Return the sizes of the layers, or their number, and the count of weights."""
    architecture = segment.compiled.architecture
    sizes = "-".join(map(str, architecture.sizes))
    if architecture.has_maps_or_sequence:
        sizes = trn("{n} layer", "{n} layers", architecture.depth)
    weights = trn("{n} weight or bias", "{n} weights and biases", architecture.parameter_count)
    return f"{sizes}, {weights}"


def _layers(segment: RunSegment) -> str:
    """Return a numbered description of each layer."""
    architecture = segment.compiled.architecture
    texts = []
    for index, (layer, spec) in enumerate(
        zip(segment.project.network.layers, architecture.specs, strict=True)
    ):
        words = [*kind_words(spec), show_shape(spec.output_shape)]
        words += EXPLAINERS[spec.kind].report_words(spec, layer.options)
        if spec.has_activation:
            words.append(activation_names(architecture, index))
        if spec.sources != (index - 1,):
            sources = (str(read + 1) if read >= 0 else tr("inputs") for read in spec.sources)
            words.append(tr("reads {layers}", layers=" + ".join(sources)))
        texts.append(f"({index + 1}) {', '.join(words)}")
    return joined(texts)


def _activations(segment: RunSegment) -> str:
    """Return the layers' activations in order, without immediate repeats."""
    titles = map(layer_title, segment.project.network.layers)
    return " · ".join(name for name, _ in groupby(titles))


def _start(segment: RunSegment) -> str:
    """Say how the first weights were drawn, and which layers had theirs written instead."""
    network = segment.project.network
    specs = segment.compiled.architecture.specs
    weighted = [index for index, spec in enumerate(specs) if spec.rows]
    given = [index for index in weighted if network.layers[index].weights is not None]
    biases = [index for index in weighted if network.layers[index].biases is not None]
    if given == weighted:
        return tr("typed in, or from earlier training")
    parts = [tr(START_NAMES[network.start])]
    if given:
        parts.append(f"{_layer_numbers(given)}: {tr('typed in, or from earlier training')}")
    if only_biases := [index for index in biases if index not in given]:
        parts.append(f"{_layer_numbers(only_biases)}: {tr('biases typed in')}")
    return joined(parts)


def _layer_numbers(indexes: Sequence[int]) -> str:
    numbers = ", ".join(str(index + 1) for index in indexes)
    if len(indexes) == 1:
        return tr("layer {n}", n=numbers)
    return tr("layers {numbers}", numbers=numbers)


def _some_weights(segment: RunSegment, places: Sequence[int]) -> str:
    """Count some places of the flat vector of weights, and name their layers."""
    if not places:
        return "0"
    offsets = segment.compiled.architecture.offsets
    layers = sorted({bisect_right(offsets, place) - 1 for place in places})
    return f"{show_count(len(places))} ({_layer_numbers(layers)})"


def _typed_weights(segment: RunSegment) -> str:
    places = [place for change in segment.changes for place, _ in change.weights]
    return _some_weights(segment, places)


def _dropout(segment: RunSegment) -> str:
    """Return the one share that all hidden layers drop, or else each layer's own."""
    network = segment.project.network
    shares = {index: layer.dropout for index, layer in enumerate(network.layers) if layer.dropout}
    if not shares:
        return "0"
    if len({*shares.values()}) == 1 and {*shares} == {*network.dropout_layer_indices}:
        return show_full(max(shares.values()))
    return joined(
        f"{show_full(share)} ({_layer_numbers([index])})" for index, share in shares.items()
    )


def _loss(segment: RunSegment) -> str:
    losses = (head.loss for head in segment.compiled.architecture.heads)
    names = (tr("Squared error") if loss == "squared" else tr("Log loss") for loss in losses)
    return ", ".join(dict.fromkeys(names))


def _input_count(segment: RunSegment) -> str:
    return show_count(segment.compiled.architecture.sizes[0])


def _batch_size(segment: RunSegment) -> str:
    return show_count(segment.compiled.batch)


def _has_batches(segment: RunSegment) -> bool:
    return segment.compiled.batch > 1


def _has_validation_rows(segment: RunSegment) -> bool:
    return segment.compiled.examples.counts[VALIDATION] > 0


def _has_maps(segment: RunSegment) -> bool:
    return segment.compiled.architecture.has_maps


def _yes_or_no(is_on: bool) -> str:
    return tr("yes") if is_on else tr("no")


def _uses_squared_error(segment: RunSegment) -> bool:
    return any(head.loss in ("squared", "adaline") for head in segment.compiled.architecture.heads)


_LAYER_KEYS = ("activation", "units", "kind", "sources", *OPTION_TYPES)

# These say the same as the line about the layers, but are short enough for a table of runs.
BRIEF_SETTINGS = (
    setting_line("model"),
    setting_line("hidden", describe=lambda segment: hidden_widths_text(segment.project)),
    setting_line("filters", describe=lambda segment: filter_counts_text(segment.project) or OFF),
    setting_line("activation", describe=_activations),
    DescribedSetting(tr_noop("Inputs"), (), _input_count),
)

_NETWORK_LINES = (
    DescribedSetting(tr_noop("Network"), (), _size, is_detail=True),
    DescribedSetting(
        tr_noop("Layers"),
        tuple(f"LayerConfig.{key}" for key in _LAYER_KEYS),
        _layers,
        is_detail=True,
    ),
    setting_line(
        "start",
        keys=("NetworkConfig.start", "LayerConfig.weights", "LayerConfig.biases"),
        describe=_start,
        is_detail=True,
    ),
)

# A line that `always` applies is given even where the window hides the setting's control.
_TRAINING_LINES = (
    setting_line("seed", describe=lambda segment: str(segment.training.seed), is_basic=True),
    setting_line("rule", applies=always),
    setting_line("optimizer"),
    setting_line("rate", is_basic=True),
    setting_line("warm_up", applies=always),
    setting_line("cool_down", applies=always),
    setting_line("clip", applies=always),
    setting_line("momentum", is_basic=True),
    setting_line("decay", is_basic=True),
    setting_line(
        "epsilon", describe=lambda segment: show_full(epsilon_of(segment.training)), is_detail=True
    ),
    setting_line("batch", describe=_batch_size, applies=always),
    setting_line("shuffle", describe=lambda segment: _yes_or_no(segment.training.shuffle)),
    setting_line(
        "loss",
        title=tr_noop("Loss function"),
        describe=_loss,
        applies=lambda segment: uses_backprop(segment.current_project),
    ),
    setting_line("l1", applies=always),
    setting_line("l2", applies=always),
    setting_line("dropout", keys=("LayerConfig.dropout",), describe=_dropout, applies=always),
    setting_line("input_dropout", applies=always),
    setting_line("patience", applies=_has_validation_rows),
    setting_line(
        "train_biases",
        title=tr_noop("Frozen biases"),
        describe=lambda segment: value_text(not segment.training.train_biases),
    ),
)

_WEIGHT_LINES = (
    DescribedSetting(
        tr_noop("Frozen weights"),
        ("LayerConfig.frozen", "LayerConfig.learns", "MidRunChange.frozen"),
        lambda segment: _some_weights(segment, segment.change.frozen),
    ),
    DescribedSetting(
        tr_noop("Cut weights"),
        ("LayerConfig.cut", "LayerConfig.off", "MidRunChange.cut"),
        lambda segment: _some_weights(segment, segment.change.cut),
    ),
    DescribedSetting(
        tr_noop("Weights typed in mid-run"), ("MidRunChange.weights",), _typed_weights
    ),
)

_CONVENTION_LINES = (
    setting_line(
        "step_at_zero", describe=lambda segment: f"{tr('sum')} {firing_test(segment.compiled)}"
    ),
    setting_line("dead_zone", is_basic=True),
    setting_line(
        "perceptron_update", applies=lambda segment: segment.training.rule == "perceptron"
    ),
    setting_line("batch_rule", title=tr_noop("Gradients of a batch"), applies=_has_batches),
    setting_line(
        "half",
        describe=lambda segment: _yes_or_no(segment.project.conventions.half),
        applies=_uses_squared_error,
    ),
    setting_line("flip_kernel", applies=_has_maps),
)


def _other_training_lines() -> list[DescribedSetting]:
    """Return a plain line for each setting of the training that has none above."""
    # The report gives the epochs that were done, rather than those that were planned.
    described = {"Training.epochs", *(key for line in _TRAINING_LINES for key in line.keys)}
    lines = [
        setting_line(key)
        for key, setting in SETTINGS.items()
        if setting.field and setting.field[0] == "training"
    ]
    return [line for line in lines if described.isdisjoint(line.keys)]


TRAINING_SETTINGS = (
    *_NETWORK_LINES,
    *_TRAINING_LINES,
    *_other_training_lines(),
    *_WEIGHT_LINES,
    *_CONVENTION_LINES,
)
