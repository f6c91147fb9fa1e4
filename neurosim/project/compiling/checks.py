"""What a project must satisfy beyond the types of its keys. Each message names the key."""

from collections.abc import Sequence

from neurosim.data.checks import BadKey
from neurosim.data.targets import Target
from neurosim.engine.activations import JUMPS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.losses import LOG_LOSSES
from neurosim.language import show_count, tr
from neurosim.project.schema.document import Project

# The values of one batch, for every unit, must fit in an old PC's memory.
MOST_BATCH_VALUES = 50_000_000


def check_rule(project: Project) -> None:
    """Raise BadKey if the learning rule or the loss does not suit the network or the data."""
    network = project.network
    is_backprop = project.training.rule == "backprop"
    if not is_backprop and (len(network.layers) > 1 or network.output not in JUMPS):
        raise BadKey(
            "training.rule",
            tr("A perceptron or an ADALINE is a single layer with a step or a sign."),
        )
    project.data.check_training(is_backprop, network.input_dropout)
    may_give_probabilities = any(
        name in LOG_LOSSES or name == "auto" for name in network.layers[-1].activations
    )
    if project.training.loss == "log" and not may_give_probabilities:
        raise BadKey("training.loss", tr("Log loss needs a sigmoid or a softmax output."))
    if project.conventions.perceptron_update == "target" and network.output == "step":
        raise BadKey(
            "conventions.perceptron_update",
            tr("Updating by the target needs a sign, whose targets are −1 and +1."),
        )


def check_batch(architecture: Architecture, batch: int) -> None:
    """Raise BadKey if a batch of this size would take too much memory."""
    if batch * architecture.values > MOST_BATCH_VALUES:
        most = show_count(MOST_BATCH_VALUES // architecture.values)
        raise BadKey("training.batch", tr("This network takes batches of at most {n}.", n=most))


def check_targets(
    architecture: Architecture, targets: Sequence[Target], target_values: Array
) -> None:
    """Raise BadKey if log loss is used on targets that are not probabilities.

    `target_values` has the shape (examples, output units).
    """
    for head, target in zip(architecture.heads, targets, strict=True):
        if head.is_numbered:
            continue
        values = target_values[:, head.span].reshape(len(target_values), -1, head.positions)
        if head.loss in LOG_LOSSES.values() and ((values < 0) | (values > 1)).any():
            cause = tr(
                "Log loss needs targets from 0 to 1, and “{name}” has others. "
                "Choose another output activation, or squared error.",
                name=target.name,
            )
            raise BadKey("training.loss", cause)
        if head.loss == "categorical_log" and (abs(values.sum(axis=1) - 1) > 1e-6).any():
            raise BadKey("data.targets", tr("With softmax, each row's targets must add up to 1."))
