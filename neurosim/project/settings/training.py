"""The settings that say how a network is trained."""

from msgspec.structs import replace

from neurosim.engine.losses import LOG_LOSSES
from neurosim.engine.settings import Training
from neurosim.language import InputError, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.project.schema.network import LayerConfig
from neurosim.project.settings.setting import Condition, Setting
from neurosim.project.settings.value_types import (
    NUMBER,
    OPTIONAL_NUMBER,
    SWITCH,
    WHOLE_NUMBER,
    ChoiceType,
    NumberType,
)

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


def uses_backprop(project: Project) -> bool:
    return project.training.rule == "backprop"


def _uses_optimizer(*optimizers: str) -> Condition:
    return lambda project: project.training.optimizer in optimizers


def _can_use_log_loss(project: Project) -> bool:
    activations = project.network.layers[-1].activations
    return any(name in LOG_LOSSES or name == "auto" for name in activations)


def set_epochs(project: Project, epochs: object, is_fresh: bool = False) -> Project:
    """Check a number of epochs, and set it as `edits.set_epochs` does."""
    return edits.set_epochs(project, checked(Training, "epochs", epochs), is_fresh)


def _start_again_from_seed(project: Project, seed: int) -> Project:
    return edits.new_start(project, checked(Training, "seed", seed))


def _set_dropout(project: Project, share: float) -> Project:
    share = checked(LayerConfig, "dropout", share)
    if share and not project.network.dropout_layer_indices:
        raise InputError(tr("Dropout needs a hidden layer."))
    return edits.set_dropout(project, share)


def _set_decision_threshold(project: Project, probability: float) -> Project:
    if not CompiledProject(project).takes_threshold:
        raise InputError(
            tr("A threshold needs one target of two classes, and their probabilities.")
        )
    return replace(project, threshold=checked(Project, "threshold", probability))


SETTINGS = (
    Setting(
        key="seed",
        title=tr_noop("Seed"),
        value_type=WHOLE_NUMBER,
        field=("training", "seed"),
        help=tr_noop("the seed of all random choices"),
        tip=tr_noop("The same seed gives the same start, order and dropout."),
        group="start",
        control_setter=_start_again_from_seed,
        trial_values="1,2,3",
    ),
    Setting(
        key="train_biases",
        title=tr_noop("The biases learn"),
        value_type=SWITCH,
        field=("training", "train_biases"),
        tip=tr_noop("Without this, each bias keeps its starting value."),
        group="start",
    ),
    Setting(
        key="rule",
        title=tr_noop("Rule"),
        value_type=ChoiceType(RULE_NAMES),
        field=("training", "rule"),
        setter=edits.set_rule,
        applies=lambda project: not project.data.step_rule_refusal(),
        help=tr_noop("the learning rule"),
        tip=tr_noop("How an error becomes a change in the weights."),
        group="training",
        trial_values="perceptron,adaline",
    ),
    Setting(
        key="optimizer",
        title=tr_noop("Optimizer"),
        value_type=ChoiceType(OPTIMIZER_NAMES),
        field=("training", "optimizer"),
        applies=lambda project: uses_backprop(project) or project.training.optimizer != "sgd",
        help=tr_noop("the optimizer"),
        tip=tr_noop("How a gradient becomes a step."),
        group="training",
        trial_values="sgd@0.1,momentum@0.03,rmsprop@0.01",
    ),
    Setting(
        key="rate",
        title=tr_noop("Learning rate"),
        value_type=NUMBER,
        field=("training", "rate"),
        help=tr_noop("the learning rate"),
        tip=tr_noop("The size of each step. It can be changed while training runs."),
        group="training",
        trial_values="0.01,0.1,1",
        trial_title=tr_noop("Rate"),
    ),
    Setting(
        key="warm_up",
        title=tr_noop("Warm-up (epochs)"),
        value_type=NUMBER,
        field=("training", "warm_up"),
        applies=uses_backprop,
        help=tr_noop("the epochs in which the rate rises from 0"),
        tip=tr_noop("The rate rises from 0 during so many epochs."),
        group="schedule",
        trial_values="0,1,5",
    ),
    Setting(
        key="cool_down",
        title=tr_noop("Cool-down (epochs)"),
        value_type=NUMBER,
        field=("training", "cool_down"),
        applies=uses_backprop,
        help=tr_noop("the epochs in which the rate then falls to a tenth"),
        tip=tr_noop(
            "After any warm-up, the rate falls to a tenth during so many epochs. At 0 it stays."
        ),
        group="schedule",
        trial_values="0,10,50",
    ),
    Setting(
        key="clip",
        title=tr_noop("Clip the gradient at"),
        value_type=OPTIONAL_NUMBER,
        field=("training", "clip"),
        applies=uses_backprop,
        help=tr_noop("shorten a longer gradient to this length; 0 for never"),
        tip=tr_noop(
            "A batch's gradient that is longer than this is shortened to it. Empty is never."
        ),
        group="schedule",
        trial_values="0,1",
    ),
    Setting(
        key="momentum",
        title="Momentum μ",
        value_type=NUMBER,
        field=("training", "momentum"),
        applies=_uses_optimizer("momentum"),
        help=tr_noop("the share of its velocity that a weight keeps"),
        tip=tr_noop("The share of its velocity that a weight keeps."),
        group="training",
        trial_values="0.5,0.9,0.99",
    ),
    Setting(
        key="decay",
        title=tr_noop("Decay ρ"),
        value_type=NUMBER,
        field=("training", "decay"),
        applies=_uses_optimizer("rmsprop"),
        tip=tr_noop("The share of the mean square gradient that is kept."),
        group="training",
    ),
    # Only a project file sets this one, but the report names it.
    Setting(
        key="epsilon",
        title="ε",
        value_type=OPTIONAL_NUMBER,
        field=("training", "epsilon"),
        applies=_uses_optimizer("rmsprop", "adam"),
    ),
    Setting(
        key="batch",
        title=tr_noop("Batch size"),
        value_type=WHOLE_NUMBER,
        field=("training", "batch"),
        applies=lambda project: project.training.rule != "perceptron" or project.training.batch > 1,
        help=tr_noop("examples in a batch"),
        tip=tr_noop("How many examples are seen before the weights move."),
        group="training",
        trial_values="4,16,64",
    ),
    Setting(
        key="loss",
        title=tr_noop("Loss"),
        value_type=ChoiceType({"log": tr_noop("Log loss"), "squared": tr_noop("Squared error")}),
        field=("training", "loss"),
        getter=lambda project: project.training.loss or "log",
        applies=_can_use_log_loss,
        tip=tr_noop("How the distance between output and target is measured."),
        group="training",
    ),
    Setting(
        key="epochs",
        title=tr_noop("Stop after (epochs)"),
        value_type=WHOLE_NUMBER,
        field=("training", "epochs"),
        setter=set_epochs,
        help=tr_noop("stop after this many epochs"),
        tip=tr_noop("Train pauses after this many epochs."),
        group="training",
        trial_values="10,50,200",
        trial_title=tr_noop("Epochs"),
    ),
    Setting(
        key="shuffle",
        title=tr_noop("Shuffle each epoch"),
        value_type=SWITCH,
        field=("training", "shuffle"),
        tip=tr_noop("Take the examples in a new random order in each epoch."),
        group="training",
    ),
    Setting(
        key="l1",
        title=tr_noop("L1 penalty"),
        value_type=NUMBER,
        field=("training", "l1"),
        applies=lambda project: uses_backprop(project) or project.training.l1,
        help=tr_noop("the L1 penalty"),
        tip=tr_noop("Pulls every weight towards 0 by the same amount, so many reach it."),
        group="regularisation",
        trial_values="0,0.001,0.01",
    ),
    Setting(
        key="l2",
        title=tr_noop("L2 penalty"),
        value_type=NUMBER,
        field=("training", "l2"),
        applies=lambda project: uses_backprop(project) or project.training.l2,
        help=tr_noop("the L2 penalty"),
        tip=tr_noop("Pulls each weight towards 0 in proportion to its size."),
        group="regularisation",
        trial_values="0,0.001,0.01,0.1",
    ),
    Setting(
        key="dropout",
        title="Dropout",
        value_type=NUMBER,
        getter=lambda project: max(layer.dropout for layer in project.network.layers),
        setter=_set_dropout,
        applies=lambda project: project.network.dropout_layer_indices,
        help=tr_noop("the share of hidden outputs dropped"),
        tip=tr_noop(
            "The share of the hidden units that is dropped at random for each training example."
        ),
        group="regularisation",
        trial_values="0,0.2,0.5",
    ),
    Setting(
        key="input_dropout",
        title=tr_noop("Input dropout"),
        value_type=NUMBER,
        field=("network", "input_dropout"),
        applies=lambda project: (
            (uses_backprop(project) and not project.data.has_tokens)
            or project.network.input_dropout
        ),
        tip=tr_noop("The share of the inputs that is dropped at random for each training example."),
        group="regularisation",
    ),
    Setting(
        key="patience",
        title=tr_noop("Early stopping (epochs)"),
        value_type=NumberType(is_whole=True, is_optional=True),
        field=("training", "patience"),
        applies=lambda project: uses_backprop(project) and project.data.split[1] > 0,
        help=tr_noop("stop early after this many epochs without a better validation loss"),
        tip=tr_noop(
            "Stop after this many epochs without a better validation loss, and go "
            "back to the best. Empty is never."
        ),
        group="early stopping",
        trial_values="0,20",
        trial_title=tr_noop("Early stopping"),
    ),
    Setting(
        key="decision_threshold",
        value_type=NUMBER,
        getter=lambda project: project.threshold,
        setter=_set_decision_threshold,
        help=tr_noop("of two classes, the probability from which the answer is the second"),
        flag_name="threshold",
    ),
)
