"""What users read for the engine's names."""

from neurosim.language import later
from neurosim.teaching.activations import WRITINGS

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
KIND_NAMES = {"number": later("number"), "category": later("category"), "text": later("text")}
ROLE_NAMES = {"input": later("input"), "target": later("target"), "ignored": later("ignored")}
SETTING_NAMES = {
    "rate": later("Learning rate"),
    "l1": later("L1 penalty"),
    "l2": later("L2 penalty"),
    "momentum": "Momentum μ",
    "decay": later("Decay ρ"),
    "epsilon": "ε",
    "train_biases": later("The biases learn"),
    "patience": later("Early stopping (epochs)"),
}
