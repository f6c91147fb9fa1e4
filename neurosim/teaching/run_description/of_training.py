"""How a run's network was built and trained."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

from neurosim.data.split import VALIDATION
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.attention import AttentionSpec
from neurosim.engine.layers.summary import SummarySpec
from neurosim.engine.optimizers import epsilon_of
from neurosim.lab.experiments.trials import SETTINGS
from neurosim.language import show_count, show_full, tr, tr_noop, trn
from neurosim.project.compiling.layer_specs import shown_shape
from neurosim.project.presets.sequence_families import model_of, models_for
from neurosim.project.schema.network import LayerConfig
from neurosim.teaching.notation.conventions import firing_test, joined
from neurosim.teaching.run_description.setting import (
    OFF,
    DescribedSetting,
    Stretch,
    always,
    value_text,
)
from neurosim.teaching.vocabulary import (
    MODEL_NAMES,
    OPTIMIZER_NAMES,
    RULE_NAMES,
    START_NAMES,
    TAKE_NAMES,
    activation_names,
    kind_words,
    layer_title,
)


def _size(stretch: Stretch) -> str:
    architecture = stretch.compiled.architecture
    sizes = "-".join(map(str, architecture.sizes))
    if architecture.has_positions:
        sizes = trn("{n} layer", "{n} layers", architecture.depth)
    weights = trn("{n} weight or bias", "{n} weights and biases", architecture.parameter_count)
    return f"{sizes}, {weights}"


def _layers(stretch: Stretch) -> str:
    architecture, texts = stretch.compiled.architecture, []
    for index, (layer, spec) in enumerate(
        zip(stretch.project.network.layers, architecture.specs, strict=True)
    ):
        words = [*kind_words(spec), shown_shape(spec.output_shape), *_options(layer, spec)]
        if spec.has_activation:
            words.append(activation_names(architecture, index))
        if spec.sources != (index - 1,):
            sources = (str(read + 1) if read >= 0 else tr("inputs") for read in spec.sources)
            words.append(tr("reads {layers}", layers=" + ".join(sources)))
        texts.append(f"({index + 1}) {', '.join(words)}")
    return joined(texts)


def _options(layer: LayerConfig, spec: LayerSpec) -> list[str]:
    """Return the words for the choices that only some kinds of layer have."""
    if isinstance(spec, AttentionSpec):
        words = [trn("{n} head", "{n} heads", spec.heads)]
        words += [tr("no position looks ahead")] if spec.causal else []
        return words if spec.scaled else [*words, tr("unscaled scores")]
    if isinstance(spec, SummarySpec):
        return [tr(TAKE_NAMES[spec.take]) if spec.take in TAKE_NAMES else tr("the last position")]
    if layer.forget_bias is not None:
        return [tr("forget gates start at {bias}", bias=show_full(layer.forget_bias))]
    return []


def _activations(stretch: Stretch) -> str:
    titles = map(layer_title, stretch.project.network.layers)
    return " · ".join(name for name, _ in groupby(titles))


def _start(stretch: Stretch) -> str:
    """Say how the first weights were drawn, and which layers had theirs written instead."""
    network, specs = stretch.project.network, stretch.compiled.architecture.specs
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


def _some_weights(stretch: Stretch, places: Sequence[int]) -> str:
    """Count some places of the flat vector of weights, and name their layers."""
    if not places:
        return "0"
    offsets = stretch.compiled.architecture.offsets
    layers = sorted({bisect_right(offsets, place) - 1 for place in places})
    return f"{show_count(len(places))} ({_layer_numbers(layers)})"


def _typed_weights(stretch: Stretch) -> str:
    places = [place for change in stretch.changes for place, _ in change.weights]
    return _some_weights(stretch, places)


def _dropout(stretch: Stretch) -> str:
    network = stretch.project.network
    shares = {index: layer.dropout for index, layer in enumerate(network.layers) if layer.dropout}
    if not shares:
        return "0"
    if len({*shares.values()}) == 1 and {*shares} == {*network.dropped}:
        return show_full(max(shares.values()))
    return joined(f"{show_full(share)} ({_layer_numbers([k])})" for k, share in shares.items())


def _loss(stretch: Stretch) -> str:
    losses = (head.loss for head in stretch.compiled.architecture.heads)
    names = (tr("Squared error") if loss == "squared" else tr("Log loss") for loss in losses)
    return ", ".join(dict.fromkeys(names))


def _training(
    title: str,
    key: str,
    applies: Callable[[Stretch], object] = always,
    names: Mapping[Any, str] | None = None,
) -> DescribedSetting:
    """Make the setting for one key of the training."""
    return DescribedSetting(
        title, (f"Training.{key}",), lambda s: value_text(getattr(s.training, key), names), applies
    )


def _convention(
    title: str,
    key: str,
    applies: Callable[[Stretch], object],
    names: Mapping[Any, str] | None = None,
) -> DescribedSetting:
    """Make the setting for one of the textbook's conventions."""

    def describe(stretch: Stretch) -> str:
        return value_text(getattr(stretch.project.conventions, key), names)

    return DescribedSetting(title, (f"Conventions.{key}",), describe, applies)


def _input_count(stretch: Stretch) -> str:
    return show_count(stretch.compiled.architecture.sizes[0])


def _batch_size(stretch: Stretch) -> str:
    return show_count(stretch.compiled.batch)


def _has_batches(stretch: Stretch) -> bool:
    return stretch.compiled.batch > 1


def _validates(stretch: Stretch) -> bool:
    return stretch.compiled.examples.counts[VALIDATION] > 0


def _has_maps(stretch: Stretch) -> bool:
    return stretch.compiled.architecture.has_maps


def _descends(stretch: Stretch) -> bool:
    return stretch.training.rule == "backprop"


def _uses(*optimizers: str) -> Callable[[Stretch], bool]:
    return lambda stretch: stretch.training.optimizer in optimizers


def _has(*activations: str) -> Callable[[Stretch], bool]:
    return lambda stretch: any(
        name in stretch.compiled.architecture.activations for name in activations
    )


def _squares(stretch: Stretch) -> bool:
    return any(head.loss in ("squared", "adaline") for head in stretch.compiled.architecture.heads)


_YES_OR_NO = {True: tr_noop("yes"), False: tr_noop("no")}
_LAYER_KEYS = (
    *("activation", "units", "kind", "sources", "filters", "size", "stride", "padding"),
    *("take", "heads", "causal", "scaled", "forget_bias"),
)

# The same as the layers, but short enough for a table of runs.
BRIEF_SETTINGS = (
    DescribedSetting(
        tr_noop("Model"),
        (),
        lambda s: tr(MODEL_NAMES[model_of(s.project)]),
        lambda s: models_for(s.data)[1:],
    ),
    DescribedSetting(tr_noop("Hidden units"), (), lambda s: SETTINGS["hidden"].get(s.project)),
    DescribedSetting(tr_noop("Filters"), (), lambda s: SETTINGS["filters"].get(s.project) or OFF),
    DescribedSetting(tr_noop("Activation"), (), _activations),
    DescribedSetting(tr_noop("Inputs"), (), _input_count),
)

TRAINING_SETTINGS = (
    DescribedSetting(tr_noop("Network"), (), _size, is_detail=True),
    DescribedSetting(
        tr_noop("Layers"),
        tuple(f"LayerConfig.{key}" for key in _LAYER_KEYS),
        _layers,
        is_detail=True,
    ),
    DescribedSetting(
        tr_noop("Starting weights"),
        ("NetworkConfig.start", "LayerConfig.weights", "LayerConfig.biases"),
        _start,
        is_detail=True,
    ),
    DescribedSetting(
        tr_noop("Seed"), ("Training.seed",), lambda s: str(s.training.seed), is_basic=True
    ),
    _training(tr_noop("Rule"), "rule", names=RULE_NAMES),
    _training(
        tr_noop("Optimizer"),
        "optimizer",
        lambda s: _descends(s) or s.training.optimizer != "sgd",
        OPTIMIZER_NAMES,
    ),
    _training(tr_noop("Learning rate"), "rate")._replace(is_basic=True),
    _training(tr_noop("Warm-up (epochs)"), "warm_up"),
    _training(tr_noop("Cool-down (epochs)"), "cool_down"),
    _training(tr_noop("Clip the gradient at"), "clip"),
    _training("Momentum μ", "momentum", _uses("momentum"))._replace(is_basic=True),
    _training(tr_noop("Decay ρ"), "decay", _uses("rmsprop"))._replace(is_basic=True),
    DescribedSetting(
        "ε",
        ("Training.epsilon",),
        lambda s: show_full(epsilon_of(s.training)),
        _uses("rmsprop", "adam"),
        is_detail=True,
    ),
    DescribedSetting(tr_noop("Batch size"), ("Training.batch",), _batch_size),
    _training(tr_noop("Shuffle each epoch"), "shuffle", names=_YES_OR_NO),
    DescribedSetting(tr_noop("Loss function"), ("Training.loss",), _loss, _descends),
    _training(tr_noop("L1 penalty"), "l1"),
    _training(tr_noop("L2 penalty"), "l2"),
    DescribedSetting("Dropout", ("LayerConfig.dropout",), _dropout),
    DescribedSetting(
        tr_noop("Input dropout"),
        ("NetworkConfig.input_dropout",),
        lambda s: show_full(s.project.network.input_dropout),
    ),
    _training(
        tr_noop("Early stopping (epochs)"),
        "patience",
        _validates,
    ),
    DescribedSetting(
        tr_noop("Frozen biases"),
        ("Training.train_biases",),
        lambda s: value_text(not s.training.train_biases),
    ),
    DescribedSetting(
        tr_noop("Frozen weights"),
        ("LayerConfig.frozen", "LayerConfig.learns", "MidRunChange.frozen"),
        lambda s: _some_weights(s, s.change.frozen),
    ),
    DescribedSetting(
        tr_noop("Cut weights"),
        ("LayerConfig.cut", "LayerConfig.off", "MidRunChange.cut"),
        lambda s: _some_weights(s, s.change.cut),
    ),
    DescribedSetting(
        tr_noop("Weights typed in mid-run"), ("MidRunChange.weights",), _typed_weights
    ),
    DescribedSetting(
        tr_noop("Output 1 if"),
        ("Conventions.step_at_zero",),
        lambda s: f"{tr('sum')} {firing_test(s.compiled)}",
        _has("step", "sign"),
    ),
    _convention(tr_noop("Dead zone"), "dead_zone", _has("sign"))._replace(is_basic=True),
    _convention(
        tr_noop("Update by"),
        "perceptron_update",
        lambda s: s.training.rule == "perceptron",
        {"error": tr_noop("the error"), "target": tr_noop("the target")},
    ),
    _convention(
        tr_noop("Gradients of a batch"),
        "batch",
        _has_batches,
        {"mean": tr_noop("their mean"), "sum": tr_noop("their sum")},
    ),
    _convention(tr_noop("½ in squared error"), "half", _squares, _YES_OR_NO),
    _convention(tr_noop("Flip the filters"), "flip_kernel", _has_maps),
)
