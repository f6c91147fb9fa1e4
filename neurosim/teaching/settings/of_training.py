"""How a run's network was built and trained."""

from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Any

from neurosim.data.split import VALIDATION
from neurosim.engine.layers import Plan
from neurosim.engine.layers.attention import AttentionPlan
from neurosim.engine.layers.summary import SummaryPlan
from neurosim.engine.optimizers import epsilon_of
from neurosim.lab.trials import SETTINGS
from neurosim.language import later, show_count, show_full, tr, trn
from neurosim.project.families import model_of, models_for
from neurosim.project.parts import Layer
from neurosim.project.plans import shown_shape
from neurosim.teaching.conventions import firing_test, joined
from neurosim.teaching.settings.setting import OFF, Setting, Stretch, always, value_text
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
    shape = stretch.problem.shape
    sizes = "-".join(map(str, shape.sizes))
    if shape.has_positions:
        sizes = trn("{n} layer", "{n} layers", shape.depth)
    return f"{sizes}, {trn('{n} weight or bias', '{n} weights and biases', shape.count)}"


def _layers(stretch: Stretch) -> str:
    shape, texts = stretch.problem.shape, []
    for index, (layer, plan) in enumerate(
        zip(stretch.project.network.layers, shape.plans, strict=True)
    ):
        words = [*kind_words(plan), shown_shape(plan.gives), *_options(layer, plan)]
        if plan.has_activation:
            words.append(activation_names(shape, index))
        if plan.reads != (index - 1,):
            sources = (str(read + 1) if read >= 0 else tr("inputs") for read in plan.reads)
            words.append(tr("reads {layers}", layers=" + ".join(sources)))
        texts.append(f"({index + 1}) {', '.join(words)}")
    return joined(texts)


def _options(layer: Layer, plan: Plan) -> list[str]:
    """Return the words for the choices that only some kinds of layer have."""
    if isinstance(plan, AttentionPlan):
        words = [trn("{n} head", "{n} heads", plan.heads)]
        words += [tr("no position looks ahead")] if plan.causal else []
        return words if plan.scaled else [*words, tr("unscaled scores")]
    if isinstance(plan, SummaryPlan):
        return [tr(TAKE_NAMES[plan.take]) if plan.take in TAKE_NAMES else tr("the last position")]
    if layer.forget_bias is not None:
        return [tr("forget gates start at {bias}", bias=show_full(layer.forget_bias))]
    return []


def _activations(stretch: Stretch) -> str:
    titles = map(layer_title, stretch.project.network.layers)
    return " · ".join(name for name, _ in groupby(titles))


def _start(stretch: Stretch) -> str:
    """Say how the first weights were drawn, and which layers had theirs written instead."""
    network, plans = stretch.project.network, stretch.problem.shape.plans
    weighted = [index for index, plan in enumerate(plans) if plan.rows]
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
    offsets = stretch.problem.shape.offsets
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
    losses = (head.loss for head in stretch.problem.shape.heads)
    names = (tr("Squared error") if loss == "squared" else tr("Log loss") for loss in losses)
    return ", ".join(dict.fromkeys(names))


def _training(
    title: str,
    key: str,
    applies: Callable[[Stretch], object] = always,
    names: Mapping[Any, str] | None = None,
) -> Setting:
    """Make the setting for one key of the training."""
    return Setting(
        title, (f"Training.{key}",), lambda s: value_text(getattr(s.training, key), names), applies
    )


def _convention(
    title: str,
    key: str,
    applies: Callable[[Stretch], object],
    names: Mapping[Any, str] | None = None,
) -> Setting:
    """Make the setting for one of the textbook's conventions."""

    def describe(stretch: Stretch) -> str:
        return value_text(getattr(stretch.project.conventions, key), names)

    return Setting(title, (f"Conventions.{key}",), describe, applies)


def _input_count(stretch: Stretch) -> str:
    return show_count(stretch.problem.shape.sizes[0])


def _batch_size(stretch: Stretch) -> str:
    return show_count(stretch.problem.batch)


def _has_batches(stretch: Stretch) -> bool:
    return stretch.problem.batch > 1


def _validates(stretch: Stretch) -> bool:
    return stretch.problem.examples.counts[VALIDATION] > 0


def _has_maps(stretch: Stretch) -> bool:
    return stretch.problem.shape.has_maps


def _descends(stretch: Stretch) -> bool:
    return stretch.training.rule == "backprop"


def _uses(*optimizers: str) -> Callable[[Stretch], bool]:
    return lambda stretch: stretch.training.optimizer in optimizers


def _has(*activations: str) -> Callable[[Stretch], bool]:
    return lambda stretch: any(name in stretch.problem.shape.activations for name in activations)


def _squares(stretch: Stretch) -> bool:
    return any(head.loss in ("squared", "adaline") for head in stretch.problem.shape.heads)


_YES_OR_NO = {True: later("yes"), False: later("no")}
_LAYER_KEYS = (
    *("activation", "units", "kind", "sources", "filters", "size", "stride", "padding"),
    *("take", "heads", "causal", "scaled", "forget_bias"),
)

# The same as the layers, but short enough for a table of runs.
BRIEF_SETTINGS = (
    Setting(
        later("Model"),
        (),
        lambda s: tr(MODEL_NAMES[model_of(s.project)]),
        lambda s: models_for(s.data)[1:],
    ),
    Setting(later("Hidden units"), (), lambda s: SETTINGS["hidden"].get(s.project)),
    Setting(later("Filters"), (), lambda s: SETTINGS["filters"].get(s.project) or OFF),
    Setting(later("Activation"), (), _activations),
    Setting(later("Inputs"), (), _input_count),
)

TRAINING_SETTINGS = (
    Setting(later("Network"), (), _size, is_detail=True),
    Setting(later("Layers"), tuple(f"Layer.{key}" for key in _LAYER_KEYS), _layers, is_detail=True),
    Setting(
        later("Starting weights"),
        ("Network.start", "Layer.weights", "Layer.biases"),
        _start,
        is_detail=True,
    ),
    Setting(later("Seed"), ("Training.seed",), lambda s: str(s.training.seed), is_basic=True),
    _training(later("Rule"), "rule", names=RULE_NAMES),
    _training(
        later("Optimizer"),
        "optimizer",
        lambda s: _descends(s) or s.training.optimizer != "sgd",
        OPTIMIZER_NAMES,
    ),
    _training(later("Learning rate"), "rate")._replace(is_basic=True),
    _training(later("Warm-up (epochs)"), "warm_up"),
    _training(later("Cool-down (epochs)"), "cool_down"),
    _training(later("Clip the gradient at"), "clip"),
    _training("Momentum μ", "momentum", _uses("momentum"))._replace(is_basic=True),
    _training(later("Decay ρ"), "decay", _uses("rmsprop"))._replace(is_basic=True),
    Setting(
        "ε",
        ("Training.epsilon",),
        lambda s: show_full(epsilon_of(s.training)),
        _uses("rmsprop", "adam"),
        is_detail=True,
    ),
    Setting(later("Batch size"), ("Training.batch",), _batch_size),
    _training(later("Shuffle each epoch"), "shuffle", names=_YES_OR_NO),
    Setting(later("Loss function"), ("Training.loss",), _loss, _descends),
    _training(later("L1 penalty"), "l1"),
    _training(later("L2 penalty"), "l2"),
    Setting("Dropout", ("Layer.dropout",), _dropout),
    Setting(
        later("Input dropout"),
        ("Network.input_dropout",),
        lambda s: show_full(s.project.network.input_dropout),
    ),
    _training(
        later("Early stopping (epochs)"),
        "patience",
        _validates,
    ),
    Setting(
        later("Frozen biases"),
        ("Training.train_biases",),
        lambda s: value_text(not s.training.train_biases),
    ),
    Setting(
        later("Frozen weights"),
        ("Layer.frozen", "Layer.learns", "Change.frozen"),
        lambda s: _some_weights(s, s.change.frozen),
    ),
    Setting(
        later("Cut weights"),
        ("Layer.cut", "Layer.off", "Change.cut"),
        lambda s: _some_weights(s, s.change.cut),
    ),
    Setting(later("Weights typed in mid-run"), ("Change.weights",), _typed_weights),
    Setting(
        later("Output 1 if"),
        ("Conventions.step_at_zero",),
        lambda s: f"{tr('sum')} {firing_test(s.problem)}",
        _has("step", "sign"),
    ),
    _convention(later("Dead zone"), "dead_zone", _has("sign"))._replace(is_basic=True),
    _convention(
        later("Update by"),
        "perceptron_update",
        lambda s: s.training.rule == "perceptron",
        {"error": later("the error"), "target": later("the target")},
    ),
    _convention(
        later("Gradients of a batch"),
        "batch",
        _has_batches,
        {"mean": later("their mean"), "sum": later("their sum")},
    ),
    _convention(later("½ in squared error"), "half", _squares, _YES_OR_NO),
    _convention(later("Flip the filters"), "flip_kernel", _has_maps),
)
