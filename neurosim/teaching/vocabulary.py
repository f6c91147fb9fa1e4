"""What users read for the engine's names."""

from neurosim.engine.architecture import Architecture
from neurosim.engine.layers import LayerSpec
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.engine.layers.sliding_window import SlidingWindowSpec
from neurosim.language import tr, tr_noop
from neurosim.project.compiling.layer_specs import shown_shape
from neurosim.project.schema.network import LayerConfig
from neurosim.project.settings.training import OPTIMIZER_NAMES as OPTIMIZER_NAMES
from neurosim.teaching.layers import TELLINGS
from neurosim.teaching.notation.activations import WRITINGS

ACTIVATION_NAMES = {key: each.name for key, each in WRITINGS.items()} | {
    "auto": tr_noop("by target")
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


def activation_names(architecture: Architecture, layer: int) -> str:
    """A layer's activations; or its kind, if that leaves no choice of them."""
    if not architecture.specs[layer].has_activation:
        return tr(TELLINGS[architecture.specs[layer].kind].name)
    names = dict.fromkeys(name for name, _ in architecture.stretches(layer))
    return ", ".join(tr(ACTIVATION_NAMES[name]) for name in names)


def layer_title(layer: LayerConfig) -> str:
    """The same, as the project words it."""
    names = [tr(ACTIVATION_NAMES[name]) for name in layer.activations]
    if layer.kind == "recurrent":
        names.insert(0, tr(TELLINGS[layer.kind].name))
    return ", ".join(names) or tr(TELLINGS[layer.kind].name)


TAKE_NAMES = {"max": tr_noop("maximum"), "mean": tr_noop("mean")}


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
