"""The edits that diagnoses offer. Each is meant for a run that starts again."""

from typing import NamedTuple

from msgspec.structs import replace

from neurosim.engine.activations import ActivationName
from neurosim.language import show, show_count, tr
from neurosim.project import edits
from neurosim.project.defaults import project_for
from neurosim.project.document import Project

# A rate at which each optimizer seldom goes wrong, on scaled inputs.
USUAL_RATES = {"sgd": 0.1, "momentum": 0.01, "rmsprop": 0.003, "adam": 0.003}


class Remedy(NamedTuple):
    text: str
    edit: edits.Edit
    # The controls that it does the work of, which a lesson may have locked.
    keys: tuple[str, ...]


def rate(value: float) -> Remedy:
    value = float(f"{value:.3g}")
    return Remedy(
        tr("Set the rate to {rate}", rate=show(value, 8)),
        lambda project: edits.setting(project, "training", rate=value),
        ("rate",),
    )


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
    def edit(project: Project) -> Project:
        *hidden, output = project.network.layers
        layers = [replace(k, activation=new) if k.activation == old else k for k in hidden]
        return _redrawn(edits.with_layers(project, [*layers, output]))

    return Remedy(text, edit, ("edit_layers",))


def usual_network(project: Project) -> Remedy | None:
    """What a new table of this data would get; nothing, if that is what has just failed."""

    def edit(project: Project) -> Project:
        usual = project_for(project.data)
        project = replace(project, network=usual.network, training=usual.training)
        return edits.setting(project, "conventions", perceptron_update="error")

    usual, hidden = edit(project), len(project.network.layers) > 1
    same_training = usual.training == replace(project.training, seed=0)
    if hidden and same_training and usual.network.layers[0] == project.network.layers[0]:
        return None
    text = tr("Use the usual network and settings") if hidden else tr("Add a hidden layer")
    return Remedy(text, edit, ("edit_layers", "rule"))


def _redrawn(project: Project) -> Project:
    """With weights drawn afresh, and no rate high enough to ruin them again."""
    training = project.training
    project = edits.setting(edits.new_start(project, training.seed), "network", start="auto")
    usual = USUAL_RATES[training.optimizer]
    return edits.setting(project, "training", rate=usual) if training.rate > 10 * usual else project
