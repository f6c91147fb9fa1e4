"""The edits that diagnoses offer. Each is meant for a run that starts again."""

from typing import NamedTuple

from msgspec.structs import replace

from neurosim.engine.activations import ActivationName
from neurosim.language import show, show_count, tr
from neurosim.project.compiling.layer_specs import width
from neurosim.project.editing import edits
from neurosim.project.presets.defaults import project_for
from neurosim.project.presets.families import as_read_by, model_of
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig
from neurosim.project.settings.catalogue import apply_flag

# A rate at which each optimizer seldom goes wrong, on scaled inputs.
USUAL_RATES = {"sgd": 0.1, "momentum": 0.01, "rmsprop": 0.003, "adam": 0.003}


class Remedy(NamedTuple):
    """An edit that may cure a fault, with the text of its button."""

    text: str
    edit: edits.Edit
    # The controls that it does the work of, which a lesson may have locked.
    keys: tuple[str, ...]


class Finding(NamedTuple):
    """The evidence of a fault in words, and what to do about it."""

    text: str
    remedy: Remedy | None


def set_rate(rate: float) -> Remedy:
    """Offer this rate, rounded to three digits."""
    rate = float(f"{rate:.3g}")
    return Remedy(
        tr("Set the rate to {rate}", rate=show(rate, 8)),
        lambda project: edits.setting(project, "training", rate=rate),
        ("rate",),
    )


def clip_gradient(rate: float) -> Remedy:
    return Remedy(
        tr("Clip the gradient at 1, with the rate {rate}", rate=show(rate, 8)),
        lambda project: edits.setting(project, "training", clip=1.0, rate=rate),
        ("clip", "rate"),
    )


def use_lstm() -> Remedy:
    return Remedy(
        tr("Use an LSTM"), lambda project: apply_flag(project, "model", "lstm"), ("model",)
    )


def scale_inputs() -> Remedy:
    return Remedy(
        tr("Scale the inputs"),
        lambda project: edits.setting(project, "data", scale=True),
        ("scale",),
    )


def stop_early(patience: int) -> Remedy:
    return Remedy(
        tr("Stop early, after {n} epochs with no gain", n=show_count(patience)),
        lambda project: edits.setting(project, "training", patience=patience),
        ("patience",),
    )


def random_start() -> Remedy:
    return Remedy(
        tr("Start from small random weights"), _with_fresh_weights, ("edit_weights", "start")
    )


def replace_activation(text: str, old: ActivationName, new: ActivationName) -> Remedy:
    """Offer to replace one activation by another in all hidden layers, with fresh weights."""

    def replaced_in(layer: LayerConfig) -> LayerConfig:
        if isinstance(layer.activation, tuple):
            by_unit = tuple(new if name == old else name for name in layer.activation)
            return replace(layer, activation=by_unit)
        return replace(layer, activation=new) if layer.activation == old else layer

    def edit(project: Project) -> Project:
        *hidden, output = project.network.layers
        return _with_fresh_weights(edits.with_layers(project, [*map(replaced_in, hidden), output]))

    return Remedy(text, edit, ("edit_layers",))


def usual_network(project: Project) -> Remedy | None:
    """Offer the default network for this data, unless that is what has just failed."""

    def edit(project: Project) -> Project:
        usual = project_for(project.data, model=model_of(project))
        data = as_read_by(project.data, model_of(project))
        project = replace(project, data=data, network=usual.network, training=usual.training)
        return edits.setting(project, "conventions", perceptron_update="error")

    if project.data.autoencode:
        return None
    usual = edit(project)
    has_hidden = len(project.network.layers) > 1
    same_training = usual.training == replace(project.training, seed=0)
    if same_training and usual.network.layers[:-1] == project.network.layers[:-1]:
        return None
    text = tr("Use the usual network and settings") if has_hidden else tr("Add a hidden layer")
    return Remedy(text, edit, ("edit_layers", "rule"))


def stronger_network(project: Project) -> Remedy | None:
    """Offer the usual network; or, to one that has no less than that, more of everything."""
    if project.network.map_layer_count or project.data.sequence:
        return usual_network(project)
    usual = project_for(project.data, model="dense")
    widths = [width(layer) for layer in project.network.hidden_dense_layers.values()]
    usual_width = width(usual.network.layers[0]) or 16
    current = project.training
    if (
        min(widths, default=0) < usual_width
        or current.optimizer != usual.training.optimizer
        or current.epochs < usual.training.epochs
        or current.l1 + current.l2 > usual.training.l2
    ):
        return usual_network(project)
    if (
        len(widths) > 1
        and min(widths) >= 2 * usual_width
        and current.epochs >= 3 * usual.training.epochs
    ):
        return None
    weaker_l2 = float(f"{usual.training.l2 / 10:.2g}")
    training = replace(usual.training, epochs=3 * usual.training.epochs, l2=weaker_l2)

    def edit(project: Project) -> Project:
        project = replace(project, network=replace(usual.network, start="auto"), training=training)
        return edits.set_hidden(project, [2 * usual_width] * 2, "relu")

    text = tr(
        "Train two layers of {units} units for {epochs} epochs",
        units=2 * usual_width,
        epochs=show_count(training.epochs),
    )
    return Remedy(text, edit, ("edit_layers", "rule", "epochs", "l2"))


def _with_fresh_weights(project: Project) -> Project:
    """Return the project with weights drawn afresh, and no rate high enough to ruin them again."""
    training = project.training
    project = edits.setting(edits.new_start(project, training.seed), "network", start="auto")
    usual_rate = USUAL_RATES[training.optimizer]
    if training.rate > 10 * usual_rate:
        return edits.setting(project, "training", rate=usual_rate)
    return project
