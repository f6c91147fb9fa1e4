"""The faults that keep a network from learning: in its inputs, its rate, or its units.

Each function returns what it found, or None if the run does not have that fault.
"""

from itertools import product

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import floats
from neurosim.lab.diagnoses import remedies
from neurosim.lab.diagnoses.evidence import Evidence
from neurosim.lab.diagnoses.remedies import USUAL_RATES, Finding
from neurosim.lab.runs.history import LOSS, MISTAKES
from neurosim.language import show, show_count, show_percent, tr
from neurosim.project.presets.families import model_of

# What is spent on replaying a perceptron's last epochs, in search of a repeat.
_REPLAY_SECONDS = 0.02
_MOST_REPLAYED_EPOCHS = 12


def unscaled_inputs(evidence: Evidence) -> Finding | None:
    """Find inputs that are far too large, or all far too small."""
    compiled = evidence.compiled
    data = compiled.project.data
    if data.scale or not data.inputs_are_amounts:
        return None
    sizes = abs(floats(evidence.sample_inputs[:, :-1])).mean(axis=0)
    largest = int(sizes.argmax())
    is_in_trouble = evidence.has_learned_little or evidence.diverged
    are_moderate = sizes[largest] < (10 if is_in_trouble else 100)
    are_tiny = evidence.has_learned_little and 0 < sizes.max() < 0.02
    if are_moderate and not are_tiny:
        return None
    values = floats(compiled.training_table.inputs[:, largest])
    text = tr(
        "“{name}” runs from {low} to {high}. Networks learn best from inputs of about −1 to 1.",
        name=compiled.encoder.names[largest],
        low=show(values.min()),
        high=show(values.max()),
    )
    return Finding(text, remedies.scale_inputs())


def rate_too_high(evidence: Evidence) -> Finding | None:
    """Find a loss that overflows, rises, or jumps about."""
    training = evidence.training
    if training.rule == "perceptron" and not evidence.diverged:
        return None
    text = _overshooting_text(evidence)
    if text is None:
        return None
    usual_rate = USUAL_RATES[training.optimizer]
    if evidence.architecture.is_recurrent and not training.clip:
        reason = tr("In a recurrent layer a gradient can grow at each position.")
        return Finding(f"{text} {reason}", remedies.clip_gradient(min(training.rate, usual_rate)))
    return Finding(text, remedies.set_rate(min(training.rate / 10, usual_rate)))


def _overshooting_text(evidence: Evidence) -> str | None:
    if evidence.diverged:
        rate = show(evidence.training.rate, 8)
        return tr("At the rate {rate}, the loss grew until it overflowed.", rate=rate)

    since = evidence.epoch_of_last_change
    moves = np.diff(evidence.recent_losses)
    worst_expected = max(evidence.losses[since], evidence.guessing_loss)
    has_exploded = evidence.losses[-1] > 100 * worst_expected
    has_risen = len(moves) >= 3 and evidence.smoothed_loss > 1.5 * worst_expected
    if has_exploded or has_risen:
        return tr(
            "Each step overshoots: the loss has risen from {start} to {now}.",
            start=evidence.loss_text(epoch=since),
            now=evidence.loss_text(),
        )

    if evidence.epochs - since >= 20 and (moves > 0).mean() >= 0.3:
        jump = np.median(abs(moves))
        if jump > 0.1 * evidence.guessing_loss:
            return tr(
                "The loss jumps up and down by about {jump} from one epoch to the next.",
                jump=show(jump, 3),
            )
    return None


def rate_too_low(evidence: Evidence) -> Finding | None:
    """Find a small rate at which the loss is still creeping down when the epochs are used up."""
    training = evidence.training
    usual_rate = USUAL_RATES[training.optimizer]
    since = evidence.epoch_of_last_change
    losses = evidence.losses[since:]
    if not (evidence.is_over and evidence.has_learned_little and len(losses) > 10):
        return None
    if training.rate > usual_rate / 3:
        return None
    whole_fall = losses[0] - losses[-1]
    late_fall = losses[len(losses) * 3 // 4] - losses[-1]
    falls_steadily = (
        whole_fall > 0 and late_fall > 0.05 * whole_fall and training.rule != "perceptron"
    )
    if not falls_steadily and training.rate > usual_rate / 50:
        return None
    text = tr(
        "In {n} epochs at the rate {rate}, the loss has only gone from {start} to {now}.",
        n=show_count(len(losses) - 1),
        rate=show(training.rate, 8),
        start=evidence.loss_text(epoch=since),
        now=evidence.loss_text(),
    )
    return Finding(text, remedies.set_rate(usual_rate))


def cycling(evidence: Evidence) -> Finding | None:
    """Find a perceptron whose weights repeat, or whose mistakes have stopped falling."""
    training = evidence.training
    mistakes = evidence.scores[1:, TRAINING, MISTAKES]
    if training.rule != "perceptron" or not mistakes[-1:].any() or not training.rate:
        return None
    half = evidence.epochs // 2
    twin_epoch = _earlier_epoch_with_same_weights(evidence)
    if twin_epoch is not None:
        text = tr(
            "Epoch {now} ended with the same weights as epoch {then}, so the errors will "
            "repeat for ever: it has found no line that separates the classes.",
            now=show_count(evidence.epochs),
            then=show_count(twin_epoch),
        )
    elif (
        evidence.is_over
        and half >= 25
        and mistakes[half:].mean() > 0.9 * mistakes[half // 2 : half].mean()
    ):
        text = tr(
            "The errors have not fallen in the last {n} epochs. "
            "Perhaps no straight line separates the classes.",
            n=show_count(evidence.epochs - half),
        )
    else:
        return None
    return Finding(text, remedies.usual_network(evidence.compiled.project))


def _earlier_epoch_with_same_weights(evidence: Evidence) -> int | None:
    """Return the latest of a few recent epochs that ended with the same weights as the last."""
    run = evidence.run
    compiled = evidence.compiled
    affordable = int(_REPLAY_SECONDS / (run.seconds_per_update * compiled.updates_per_epoch))
    first = evidence.epochs - min(affordable, _MOST_REPLAYED_EPOCHS)
    earlier_epochs = range(max(first, evidence.epoch_of_last_change), evidence.epochs)
    # Only if all epochs meet the same examples does one repeat prove that the rest will repeat.
    if not earlier_epochs or compiled.training_setup.varies:
        return None
    # Replaying is quickest in the order of the epochs.
    weights = {epoch: run.weights(epoch * compiled.training_count) for epoch in earlier_epochs}
    last = run.weights(evidence.epochs * compiled.training_count)
    for epoch in reversed(earlier_epochs):
        if np.array_equal(weights[epoch], last):
            return epoch
    return None


def linear_layers(evidence: Evidence) -> Finding | None:
    """Find hidden layers that together compute no more than one linear layer could."""
    architecture = evidence.architecture
    is_linear = all(spec.is_linear for spec in architecture.specs)
    if architecture.hidden_activations != {"identity"} or not is_linear:
        return None
    if architecture.sequence_length:
        # There the hidden layers also carry values from one position to another.
        return None
    text = tr(
        "Every hidden layer has the identity as its activation, "
        "so together they can do no more than a single layer."
    )
    return Finding(text, remedies.replace_activation(tr("Use tanh"), old="identity", new="tanh"))


def identical_units(evidence: Evidence) -> Finding | None:
    """Find units of a hidden layer that began with the same weights and still have them."""
    starts = evidence.architecture.matrices(evidence.compiled.start)
    matrices = evidence.architecture.matrices(evidence.weights)
    for layer in evidence.compiled.project.network.hidden_layers_with_activation:
        start = starts[layer]
        now = matrices[layer]
        # Sorting by one number made from each unit's weights puts equal units side by side.
        fingerprints = np.cos(np.arange(len(start))) @ start
        order = fingerprints.argsort()
        began_equal = np.flatnonzero(np.diff(fingerprints[order]) < 1e-12)
        left = now[:, order[began_equal]]
        right = now[:, order[began_equal + 1]]
        still_equal = began_equal[np.isclose(left, right).all(axis=0)]
        if len(still_equal):
            text = tr(
                "{n} units of hidden layer {layer} began with the same weights as another, "
                "so they get the same updates and stay copies.",
                n=len({*still_equal, *(still_equal + 1)}),
                layer=layer + 1,
            )
            return Finding(text, remedies.random_start())
    return None


def dead_units(evidence: Evidence) -> Finding | None:
    """Find a hidden layer in which many ReLU units give 0 for every example of the sample."""
    architecture = evidence.architecture
    for layer in range(architecture.depth - 1):
        units = _units_with_activation(architecture, layer, "relu")
        if not units:
            continue
        # A filter is dead when all of its map is.
        spec = architecture.specs[layer]
        columns = [spec.column_of(unit) for unit in units[:: spec.positions]]
        outputs = evidence.network.outputs(layer)[units]
        is_dead = outputs.reshape(len(columns), -1).max(axis=1) == 0
        if evidence.training.l1 or evidence.training.l2:
            # A penalty shrinks a spare unit's weights to 0, and leaky ReLU would not help it.
            weights = architecture.matrices(evidence.weights)[layer][:, columns]
            is_dead &= abs(weights).max(axis=0) > 0.5
        if is_dead.all() or (is_dead.mean() >= 0.5 and evidence.has_learned_little):
            text = tr(
                "{n} of the {all} units of hidden layer {layer} give 0 for every example "
                "looked at. Their slope is 0, so they cannot learn.",
                n=int(is_dead.sum()),
                all=len(is_dead),
                layer=layer + 1,
            )
            remedy = remedies.replace_activation(tr("Use leaky ReLU"), old="relu", new="leaky_relu")
            return Finding(text, remedy)
    return None


def saturated_units(evidence: Evidence) -> Finding | None:
    """Find a layer whose sigmoid or tanh outputs nearly all lie where the curve is flat."""
    architecture = evidence.architecture
    # Log loss cancels the output's slope, so there a flat output does no harm.
    output_counts = architecture.heads[0].loss == "squared" and len(architecture.heads) == 1
    layers = range(architecture.depth if output_counts else architecture.depth - 1)
    for layer, activation in product(layers, ("sigmoid", "tanh")):
        units = _units_with_activation(architecture, layer, activation)
        if not units or not evidence.has_learned_little:
            continue
        outputs = evidence.network.outputs(layer)[units]
        centred = 2 * outputs - 1 if activation == "sigmoid" else outputs
        flat_share = (abs(centred) > 0.99).mean()
        if flat_share >= 0.9:
            text = tr(
                "{share} of the outputs of layer {layer} lie on the flat ends of the "
                "activation, where almost no gradient gets through.",
                share=show_percent(flat_share),
                layer=layer + 1,
            )
            return Finding(text, remedies.random_start())
    return None


def fading_gradient(evidence: Evidence) -> Finding | None:
    """Find a plain recurrent layer whose error is nearly gone by the first position."""
    is_plain_recurrent = model_of(evidence.compiled.project) == "recurrent"
    if not is_plain_recurrent or evidence.architecture.answers_each_position:
        return None
    if not evidence.is_over:
        return None
    validation_loss = evidence.scores[-1, VALIDATION, LOSS]
    does_badly = evidence.has_learned_little or validation_loss > evidence.guessing_loss
    if not (does_badly and evidence.error_fading > 30):
        return None
    two_digits = float(f"{min(evidence.error_fading, 1e30):.2g}")
    text = tr(
        "Going back from the last position to the first, the error becomes {times} times smaller. "
        "So little is learned from the start of a sequence.",
        times=show(two_digits, 0),
    )
    return Finding(text, remedies.use_lstm())


def _units_with_activation(architecture: Architecture, layer: int, activation: str) -> list[int]:
    all_units = range(architecture.specs[layer].units)
    units: list[int] = []
    for name, span in architecture.activation_spans(layer):
        if name == activation:
            units += all_units[span]
    return units
