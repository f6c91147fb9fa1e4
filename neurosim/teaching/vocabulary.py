"""The words that users read for the code's names of activations, layers, sets and columns.

The tables hold English, which callers pass through `tr`. The functions return translated text.
"""

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import LayerSpec
from neurosim.language import tr, tr_noop
from neurosim.project.schema.network import LayerConfig
from neurosim.teaching.layers import EXPLAINERS
from neurosim.teaching.notation.activations import ACTIVATION_NOTATIONS

ACTIVATION_NAMES = {key: notation.name for key, notation in ACTIVATION_NOTATIONS.items()}
ACTIVATION_NAMES["auto"] = tr_noop("by target")
# The sets into which examples are split, in the order of their numbers in `data/split.py`.
SET_NAMES = (tr_noop("training"), tr_noop("validation"), tr_noop("test"), tr_noop("no target"))
# The phases of learning from one example.
PHASE_NAMES = {
    "predict": tr_noop("predict"),
    "loss": tr_noop("loss"),
    "backward": tr_noop("backward"),
    "update": tr_noop("update"),
}
# What a column of a table may hold, and how the network may use it.
KIND_NAMES = {
    "number": tr_noop("number"),
    "category": tr_noop("category"),
    "text": tr_noop("text"),
    "words": tr_noop("words"),
    "date": tr_noop("date"),
}
ROLE_NAMES = {"input": tr_noop("input"), "target": tr_noop("target"), "ignored": tr_noop("ignored")}


def activation_names(architecture: Architecture, layer: int) -> str:
    """Return a built layer's activations, such as "tanh, ReLU", or its kind if it has none."""
    if not architecture.specs[layer].has_activation:
        return tr(EXPLAINERS[architecture.specs[layer].kind].name)
    names = dict.fromkeys(name for name, _ in architecture.activation_spans(layer))
    return ", ".join(tr(ACTIVATION_NAMES[name]) for name in names)


def layer_title(layer: LayerConfig) -> str:
    """Return a layer's activations as the project names them, or its kind if it has none."""
    return EXPLAINERS[layer.kind].title([tr(ACTIVATION_NAMES[name]) for name in layer.activations])


def kind_words(spec: LayerSpec) -> list[str]:
    """Return the name of a layer's kind, and then any details, such as the size of its window."""
    explainer = EXPLAINERS[spec.kind]
    return [tr(explainer.name), *explainer.detail_words(spec)]
