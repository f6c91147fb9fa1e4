"""What users read for the engine's names."""

from neurosim.data.table import Data
from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.language import tr, tr_noop
from neurosim.project.compiling.layer_specs import shown_shape
from neurosim.project.presets.sequence_families import models_for
from neurosim.project.schema.network import LayerConfig
from neurosim.teaching.layers import TELLINGS
from neurosim.teaching.notation.activations import WRITINGS

ACTIVATION_NAMES = {key: each.name for key, each in WRITINGS.items()} | {
    "auto": tr_noop("by target")
}
RULE_NAMES = {
    "backprop": tr_noop("Backpropagation"),
    "perceptron": tr_noop("Perceptron"),
    "adaline": "ADALINE",
}
OPTIMIZER_NAMES = {
    "sgd": tr_noop("Plain SGD"),
    "momentum": "Momentum",
    "rmsprop": "RMS-Prop",
    "adam": "Adam",
}
START_NAMES = {
    "auto": tr_noop("Automatic"),
    "glorot": "Glorot",
    "he": "He",
    "small": tr_noop("Small uniform"),
    "zeros": tr_noop("All zeros"),
}
SET_NAMES = (tr_noop("training"), tr_noop("validation"), tr_noop("test"), tr_noop("no target"))
PHASE_NAMES = {
    "predict": tr_noop("predict"),
    "loss": tr_noop("loss"),
    "backward": tr_noop("backward"),
    "update": tr_noop("update"),
}
KIND_NAMES = {
    "number": tr_noop("number"),
    "category": tr_noop("category"),
    "text": tr_noop("text"),
    "words": tr_noop("words"),
    "date": tr_noop("date"),
}
ROLE_NAMES = {"input": tr_noop("input"), "target": tr_noop("target"), "ignored": tr_noop("ignored")}
SETTING_NAMES = {
    "rate": tr_noop("Learning rate"),
    "l1": tr_noop("L1 penalty"),
    "l2": tr_noop("L2 penalty"),
    "momentum": "Momentum μ",
    "decay": tr_noop("Decay ρ"),
    "epsilon": "ε",
    "train_biases": tr_noop("The biases learn"),
    "clip": tr_noop("Clip the gradient at"),
    "warm_up": tr_noop("Warm-up (epochs)"),
    "cool_down": tr_noop("Cool-down (epochs)"),
    "patience": tr_noop("Early stopping (epochs)"),
}


def activation_names(architecture: Architecture, layer: int) -> str:
    """A layer's activations; or its kind, if that leaves no choice of them."""
    if not architecture.specs[layer].has_activation:
        return tr(TELLINGS[architecture.specs[layer].kind].name)
    names = dict.fromkeys(name for name, _ in architecture.stretches(layer))
    return ", ".join(tr(ACTIVATION_NAMES[name]) for name in names)


def model_names(data: Data) -> dict[str, str]:
    """For `tr`: the families that suit this data, each by what it is there."""
    names = {model: MODEL_NAMES[model] for model in models_for(data)}
    if data.text or data.sentences:
        names["dense"] = tr_noop("Table of pairs") if data.text else tr_noop("Word counts")
    return {str(model): name for model, name in names.items()}


def layer_title(layer: LayerConfig) -> str:
    """The same, as the project words it."""
    names = [tr(ACTIVATION_NAMES[name]) for name in layer.activations]
    if layer.kind == "recurrent":
        names.insert(0, tr(TELLINGS[layer.kind].name))
    return ", ".join(names) or tr(TELLINGS[layer.kind].name)


TAKE_NAMES = {"max": tr_noop("maximum"), "mean": tr_noop("mean")}
MODEL_NAMES = {
    "dense": tr_noop("Dense"),
    "convolution": tr_noop("Convolutional"),
    "recurrent": tr_noop("Recurrent"),
    "lstm": "LSTM",
    "transformer": "Transformer",
}


def kind_words(spec: LayerSpec) -> list[str]:
    """A layer's kind; and its window, with any stride and padding, if it has one."""
    name = tr(TELLINGS[spec.kind].name)
    if not isinstance(spec, SlidingWindowSpec):
        return [name]
    size, stride, padding = spec.window
    take = (
        {"max": "max ", "mean": tr("mean") + " "}[spec.take]
        if isinstance(spec, PoolingSpec)
        else ""
    )
    words = [name, take + shown_shape(size)]
    if stride != (size if isinstance(spec, PoolingSpec) else (1, 1)):
        words.append(tr("stride {n}", n=shown_shape([*dict.fromkeys(stride)])))
    if any(padding):
        words.append(tr("padding {n}", n=shown_shape([*dict.fromkeys(padding)])))
    return words
