"""The settings that make the notation and the arithmetic match a textbook's."""

from neurosim.engine.losses import LOG_LOSSES
from neurosim.language import tr_noop
from neurosim.project.schema.document import Project
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.training import uses_backprop
from neurosim.project.settings.value_types import OPTIONAL_NUMBER, SWITCH, WHOLE_NUMBER, ChoiceType


def _has_activation(project: Project, name: str) -> bool:
    return any(name in layer.activations for layer in project.network.layers)


def _may_use_squared_error(project: Project) -> bool:
    activations = project.network.layers[-1].activations
    return project.training.loss == "squared" or any(name not in LOG_LOSSES for name in activations)


SETTINGS = (
    Setting(
        key="symbols",
        title=tr_noop("Symbols"),
        value_type=ChoiceType(
            {"auto": tr_noop("Automatic"), "handout": "v, b, m, y′", "poole": "w, b, η, ŷ"}
        ),
        field=("notation", "symbols"),
        tip=tr_noop("The letters of the handout, or those of Poole and Mackworth."),
        group="notation",
    ),
    Setting(
        key="threshold",
        title=tr_noop("Threshold θ, not bias"),
        value_type=SWITCH,
        field=("notation", "threshold"),
        tip=tr_noop("Write the sum as Σw·x − θ, where θ is minus the bias."),
        group="notation",
    ),
    Setting(
        key="delta",
        title=tr_noop("Sign of δ"),
        value_type=ChoiceType(
            {"slope": tr_noop("output − target"), "error": tr_noop("target − output")}
        ),
        field=("notation", "delta"),
        applies=uses_backprop,
        tip=tr_noop("Whether δ is the slope of the loss or its opposite."),
        group="notation",
    ),
    Setting(
        key="digits",
        title=tr_noop("Decimals shown"),
        value_type=WHOLE_NUMBER,
        field=("notation", "digits"),
        tip=tr_noop("The arithmetic always keeps all of its digits."),
        group="notation",
    ),
    Setting(
        key="step_at_zero",
        title=tr_noop("Output 1 if"),
        value_type=ChoiceType({1: tr_noop("sum ≥ threshold"), 0: tr_noop("sum > threshold")}),
        field=("conventions", "step_at_zero"),
        applies=lambda project: (
            _has_activation(project, "step") or _has_activation(project, "sign")
        ),
        tip=tr_noop("What a step gives when its sum is exactly at the threshold."),
        group="conventions",
    ),
    Setting(
        key="dead_zone",
        title=tr_noop("Dead zone"),
        value_type=OPTIONAL_NUMBER,
        field=("conventions", "dead_zone"),
        applies=lambda project: _has_activation(project, "sign"),
        tip=tr_noop("The sign gives 0 for a sum this close to 0. Empty is none."),
        group="conventions",
    ),
    Setting(
        key="perceptron_update",
        title=tr_noop("Update by"),
        value_type=ChoiceType({"error": tr_noop("the error"), "target": tr_noop("the target")}),
        field=("conventions", "perceptron_update"),
        applies=lambda project: (
            project.training.rule == "perceptron" and _has_activation(project, "sign")
        ),
        tip=tr_noop("What multiplies the rate and the input after a mistake."),
        group="conventions",
    ),
    Setting(
        key="batch_rule",
        title=tr_noop("A batch takes"),
        value_type=ChoiceType({"mean": tr_noop("their mean"), "sum": tr_noop("their sum")}),
        field=("conventions", "batch"),
        applies=lambda project: project.training.batch > 1,
        tip=tr_noop("How the gradients of a batch's examples are combined."),
        group="conventions",
    ),
    Setting(
        key="half",
        title=tr_noop("½ in squared error"),
        value_type=SWITCH,
        field=("conventions", "half"),
        applies=_may_use_squared_error,
        tip=tr_noop("Without the ½, the slope is twice as large."),
        group="conventions",
    ),
    Setting(
        key="flip_kernel",
        title=tr_noop("Flip the filters"),
        value_type=SWITCH,
        field=("conventions", "flip_kernel"),
        applies=lambda project: bool(project.network.layers_with_option("filters")),
        tip=tr_noop(
            "Turn each filter by half a circle before it is laid on its patch, as some books do."
        ),
        group="conventions",
    ),
)
