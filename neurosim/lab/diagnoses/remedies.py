"""The edits that diagnoses offer. Each is meant for a run that starts again."""

from typing import NamedTuple

from msgspec.structs import replace

from neurosim.engine.activations import ActivationName
from neurosim.language import show, show_count, tr
from neurosim.project.compiling.layer_specs import width
from neurosim.project.editing import edits
from neurosim.project.overrides import OVERRIDES
from neurosim.project.presets.defaults import project_for
from neurosim.project.presets.sequence_families import as_read_by, model_of
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig

# A rate at which each optimizer seldom goes wrong, on scaled inputs.
USUAL_RATES = {"sgd": 0.1, "momentum": 0.01, "rmsprop": 0.003, "adam": 0.003}


class Remedy(NamedTuple):
    text: str
    edit: edits.Edit
    # The controls that it does the work of, which a lesson may have locked.
    keys: tuple[str, ...]


# A diagnosis's evidence in words, and what to do about it.
Finding = tuple[str, Remedy | None] | None


def rate(value: float) -> Remedy:
    value = float(f"{value:.3g}")
    return Remedy(
        tr("Set the rate to {rate}", rate=show(value, 8)),
        lambda project: edits.setting(project, "training", rate=value),
        ("rate",),
    )


def clip(rate: float) -> Remedy:
    return Remedy(
        tr("Clip the gradient at 1, with the rate {rate}", rate=show(rate, 8)),
        lambda project: edits.setting(project, "training", clip=1.0, rate=rate),
        ("clip", "rate"),
    )


def lstm() -> Remedy:
    return Remedy(tr("Use an LSTM"), lambda p: OVERRIDES["model"].apply(p, "lstm"), ("model",))


def scale() -> Remedy:
    return Remedy(
        tr("Scale the inputs"), lambda p: edits.setting(p, "data", scale=True), ("scale",)
    )


def stop_early(patience: int) -> Remedy:
    return Remedy(
        tr("Stop early, after {n} epochs with no gain", n=show_count(patience)),
        lambda project: edits.setting(project, "training", patience=patience),
        ("patience",),
    )


def random_start() -> Remedy:
    return Remedy(tr("Start from small random weights"), _redrawn, ("edit_weights", "start"))


def activation(text: str, old: ActivationName, new: ActivationName) -> Remedy:
    def renewed(layer: LayerConfig) -> LayerConfig:
        if isinstance(names := layer.activation, tuple):
            return replace(layer, activation=tuple(new if k == old else k for k in names))
        return replace(layer, activation=new) if names == old else layer

    def edit(project: Project) -> Project:
        *hidden, output = project.network.layers
        return _redrawn(edits.with_layers(project, [*map(renewed, hidden), output]))

    return Remedy(text, edit, ("edit_layers",))


def usual_network(project: Project) -> Remedy | None:
    """What a new table of this data would get; nothing, if that is what has just failed."""

    def edit(project: Project) -> Project:
        usual = project_for(project.data, model=model_of(project))
        data = as_read_by(project.data, model_of(project))
        project = replace(project, data=data, network=usual.network, training=usual.training)
        return edits.setting(project, "conventions", perceptron_update="error")

    if project.data.autoencode:
        return None
    usual, hidden = edit(project), len(project.network.layers) > 1
    same_training = usual.training == replace(project.training, seed=0)
    if same_training and usual.network.layers[:-1] == project.network.layers[:-1]:
        return None
    text = tr("Use the usual network and settings") if hidden else tr("Add a hidden layer")
    return Remedy(text, edit, ("edit_layers", "rule"))


def stronger_network(project: Project) -> Remedy | None:
    """The usual network; or, for one that has no less than that, more of everything."""
    if project.network.windows or project.data.sequence:
        return usual_network(project)
    usual = project_for(project.data, model="dense")
    widths, units = (
        [width(k) for k in project.network.chosen.values()],
        width(usual.network.layers[0]) or 16,
    )
    ours, theirs = project.training, usual.training
    if (
        min(widths, default=0) < units
        or ours.optimizer != theirs.optimizer
        or ours.epochs < theirs.epochs
        or ours.l1 + ours.l2 > theirs.l2
    ):
        return usual_network(project)
    if len(widths) > 1 and min(widths) >= 2 * units and ours.epochs >= 3 * theirs.epochs:
        return None
    training = replace(theirs, epochs=3 * theirs.epochs, l2=float(f"{theirs.l2 / 10:.2g}"))

    def edit(project: Project) -> Project:
        project = replace(project, network=replace(usual.network, start="auto"), training=training)
        return edits.set_hidden(project, [2 * units] * 2, "relu")

    text = tr(
        "Train two layers of {units} units for {epochs} epochs",
        units=2 * units,
        epochs=show_count(training.epochs),
    )
    return Remedy(text, edit, ("edit_layers", "rule", "epochs", "l2"))


def _redrawn(project: Project) -> Project:
    """With weights drawn afresh, and no rate high enough to ruin them again."""
    training = project.training
    project = edits.setting(edits.new_start(project, training.seed), "network", start="auto")
    usual = USUAL_RATES[training.optimizer]
    return edits.setting(project, "training", rate=usual) if training.rate > 10 * usual else project
