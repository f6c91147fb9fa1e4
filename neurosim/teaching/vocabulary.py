"""What users read for the engine's names."""

from neurosim.data.table import Data
from neurosim.engine.layers import Plan
from neurosim.engine.layers.pooling import PoolingPlan
from neurosim.engine.layers.window import WindowPlan
from neurosim.engine.shape import Shape
from neurosim.language import later, tr
from neurosim.project.families import models_for
from neurosim.project.parts import Layer
from neurosim.project.plans import shown_shape
from neurosim.teaching.activations import WRITINGS
from neurosim.teaching.kinds import TELLINGS

ACTIVATION_NAMES = {key: each.name for key, each in WRITINGS.items()} | {"auto": later("by target")}
RULE_NAMES = {
    "backprop": later("Backpropagation"),
    "perceptron": later("Perceptron"),
    "adaline": "ADALINE",
}
OPTIMIZER_NAMES = {
    "sgd": later("Plain SGD"),
    "momentum": "Momentum",
    "rmsprop": "RMS-Prop",
    "adam": "Adam",
}
START_NAMES = {
    "auto": later("Automatic"),
    "glorot": "Glorot",
    "he": "He",
    "small": later("Small uniform"),
    "zeros": later("All zeros"),
}
SET_NAMES = (later("training"), later("validation"), later("test"), later("no target"))
PHASE_NAMES = {
    "predict": later("predict"),
    "loss": later("loss"),
    "backward": later("backward"),
    "update": later("update"),
}
KIND_NAMES = {
    "number": later("number"),
    "category": later("category"),
    "text": later("text"),
    "words": later("words"),
    "date": later("date"),
}
ROLE_NAMES = {"input": later("input"), "target": later("target"), "ignored": later("ignored")}
SETTING_NAMES = {
    "rate": later("Learning rate"),
    "l1": later("L1 penalty"),
    "l2": later("L2 penalty"),
    "momentum": "Momentum μ",
    "decay": later("Decay ρ"),
    "epsilon": "ε",
    "train_biases": later("The biases learn"),
    "clip": later("Clip the gradient at"),
    "warm_up": later("Warm-up (epochs)"),
    "cool_down": later("Cool-down (epochs)"),
    "patience": later("Early stopping (epochs)"),
}


def activation_names(shape: Shape, layer: int) -> str:
    """A layer's activations; or its kind, if that leaves no choice of them."""
    if not shape.plans[layer].has_activation:
        return tr(TELLINGS[shape.plans[layer].kind].name)
    names = dict.fromkeys(name for name, _ in shape.stretches(layer))
    return ", ".join(tr(ACTIVATION_NAMES[name]) for name in names)


def model_names(data: Data) -> dict[str, str]:
    """For `tr`: the families that suit this data, each by what it is there."""
    names = {model: MODEL_NAMES[model] for model in models_for(data)}
    if data.text or data.sentences:
        names["dense"] = later("Table of pairs") if data.text else later("Word counts")
    return {str(model): name for model, name in names.items()}


def layer_title(layer: Layer) -> str:
    """The same, as the project words it."""
    names = [tr(ACTIVATION_NAMES[name]) for name in layer.activations]
    if layer.kind == "recurrent":
        names.insert(0, tr(TELLINGS[layer.kind].name))
    return ", ".join(names) or tr(TELLINGS[layer.kind].name)


TAKE_NAMES = {"max": later("maximum"), "mean": later("mean")}
MODEL_NAMES = {
    "dense": later("Dense"),
    "convolution": later("Convolutional"),
    "recurrent": later("Recurrent"),
    "lstm": "LSTM",
    "transformer": "Transformer",
}


def kind_words(plan: Plan) -> list[str]:
    """A layer's kind; and its window, with any stride and padding, if it has one."""
    name = tr(TELLINGS[plan.kind].name)
    if not isinstance(plan, WindowPlan):
        return [name]
    size, stride, padding = plan.window
    take = (
        {"max": "max ", "mean": tr("mean") + " "}[plan.take]
        if isinstance(plan, PoolingPlan)
        else ""
    )
    words = [name, take + shown_shape(size)]
    if stride != (size if isinstance(plan, PoolingPlan) else (1, 1)):
        words.append(tr("stride {n}", n=shown_shape([*dict.fromkeys(stride)])))
    if any(padding):
        words.append(tr("padding {n}", n=shown_shape([*dict.fromkeys(padding)])))
    return words
