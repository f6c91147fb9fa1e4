"""What is going wrong with a run, in plain words, with the evidence and a remedy."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.layers.pooling import PoolingSpec
from neurosim.lab.diagnoses import fit_diagnoses, remedies
from neurosim.lab.diagnoses.evidence import Evidence
from neurosim.lab.diagnoses.remedies import USUAL_RATES, Finding, Remedy
from neurosim.lab.runs.history import LOSS, MISTAKES
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD, ScoreSource, scores_at
from neurosim.language import show, show_count, show_percent, tr, tr_noop
from neurosim.project.presets.sequence_families import model_of

# What is spent on replaying a perceptron's last epochs, in search of a repeat.
_REPLAY_SECONDS = 0.02


class Diagnosis(NamedTuple):
    kind: str
    title: str
    evidence: str
    remedy: Remedy | None

    @property
    def message(self) -> str:
        return f"{self.title}. {self.evidence}"


def diagnose(
    run: Run,
    step: int,
    weights: Array,
    planned: int,
    threshold: float = USUAL_THRESHOLD,
    source: ScoreSource = scores_at,
) -> list[Diagnosis]:
    """For a run at a step, with that step's weights, that is meant to last `planned` epochs.

    Causes come before their symptoms.
    """
    evidence = Evidence(run, step, weights, planned, threshold, source)
    if run.verdict == "converged" or not (evidence.epochs or evidence.diverged):
        return []
    found: list[Diagnosis] = []
    with np.errstate(all="ignore"):
        for kind, title, look, unless in _CHECKS:
            if not any(each.kind in unless for each in found) and (finding := look(evidence)):
                found.append(Diagnosis(kind, tr(title), *finding))
    return found


def _unscaled(e: Evidence) -> Finding:
    if (data := e.compiled.project.data).scale or data.has_tokens or data.sentences:
        return None
    sizes = abs(floats(e.inputs[:, :-1])).mean(axis=0)
    largest, troubled = int(sizes.argmax()), e.is_poor or e.diverged
    if sizes[largest] < (10 if troubled else 100) and not (e.is_poor and 0 < sizes.max() < 0.02):
        return None
    values = floats(e.compiled.training_table.inputs[:, largest])
    return tr(
        "“{name}” runs from {low} to {high}. Networks learn best from inputs of about −1 to 1.",
        name=e.compiled.encoder.names[largest],
        low=show(values.min()),
        high=show(values.max()),
    ), remedies.scale()


def _too_high(e: Evidence) -> Finding:
    if e.training.rule == "perceptron" and not e.diverged:
        return None
    start, moves = e.losses[e.since], np.diff(e.recent)
    worst = max(start, e.guess)
    if e.diverged:
        text = tr("At the rate {rate}, the loss grew until it overflowed.", rate=show(e.rate, 8))
    elif e.losses[-1] > 100 * worst or (len(moves) >= 3 and e.loss > 1.5 * worst):
        text = tr(
            "Each step overshoots: the loss has risen from {start} to {now}.",
            start=e.loss_text(epoch=e.since),
            now=e.loss_text(),
        )
    elif (
        e.epochs - e.since >= 20
        and (moves > 0).mean() >= 0.3
        and (jump := np.median(abs(moves))) > 0.1 * e.guess
    ):
        text = tr(
            "The loss jumps up and down by about {jump} from one epoch to the next.",
            jump=show(jump, 3),
        )
    else:
        return None
    if e.architecture.is_recurrent and not e.training.clip:
        return (
            f"{text} {tr('In a recurrent layer a gradient can grow at each position.')}",
            remedies.clip(min(e.rate, USUAL_RATES[e.training.optimizer])),
        )
    return text, remedies.rate(min(e.rate / 10, USUAL_RATES[e.training.optimizer]))


def _cycling(e: Evidence) -> Finding:
    run, count, mistakes = e.run, e.compiled.training_count, e.scores[1:, TRAINING, MISTAKES]
    if e.training.rule != "perceptron" or not mistakes[-1:].any() or not e.rate:
        return None
    affordable = int(_REPLAY_SECONDS / (run.seconds_per_update * e.compiled.per_epoch))
    epochs = range(max(e.epochs - min(affordable, 12), e.since), e.epochs + 1)
    # Only if all epochs meet the same examples does one repeat prove that the rest will repeat.
    if len(epochs) > 1 and not e.compiled.member.varies:
        *earlier, last = (run.weights(epoch * count) for epoch in epochs)
        for epoch, weights in reversed(list(zip(epochs, earlier, strict=False))):
            if np.array_equal(weights, last):
                return tr(
                    "Epoch {now} ended with the same weights as epoch {then}, so the errors will "
                    "repeat for ever: it has found no line that separates the classes.",
                    now=show_count(e.epochs),
                    then=show_count(epoch),
                ), remedies.usual_network(e.compiled.project)
    half = e.epochs // 2
    if (
        e.is_over
        and half >= 25
        and mistakes[half:].mean() > 0.9 * mistakes[half // 2 : half].mean()
    ):
        return tr(
            "The errors have not fallen in the last {n} epochs. "
            "Perhaps no straight line separates the classes.",
            n=show_count(e.epochs - half),
        ), remedies.usual_network(e.compiled.project)
    return None


def _linear(e: Evidence) -> Finding:
    # A normalisation divides by a spread and a pooling picks, which no linear layer can do.
    bends = any(
        isinstance(spec, PoolingSpec) and spec.take == "max" for spec in e.architecture.specs
    )
    # In a sequence they also carry values from one position to another.
    if (
        e.architecture.hidden_activations != {"identity"}
        or e.architecture.inner
        or bends
        or e.architecture.sequence_length
    ):
        return None
    return tr(
        "Every hidden layer has the identity as its activation, "
        "so together they can do no more than a single layer."
    ), remedies.activation(tr("Use tanh"), "identity", "tanh")


def _identical(e: Evidence) -> Finding:
    starts, nows = e.architecture.matrices(e.compiled.start), e.architecture.matrices(e.weights)
    for index in e.compiled.project.network.activated:
        start, now, layer = starts[index], nows[index], index + 1
        # One number for each unit's weights: units that began equal end up side by side.
        marks = np.cos(np.arange(len(start))) @ start
        order = marks.argsort()
        pairs = np.flatnonzero(np.diff(marks[order]) < 1e-12)
        twins = pairs[np.isclose(now[:, order[pairs]], now[:, order[pairs + 1]]).all(axis=0)]
        if len(twins):
            return tr(
                "{n} units of hidden layer {layer} began with the same weights as another, "
                "so they get the same updates and stay copies.",
                n=len({*twins, *(twins + 1)}),
                layer=layer,
            ), remedies.random_start()
    return None


def _units_with(e: Evidence, layer: int, activation: str) -> list[int]:
    units, stretches = range(e.architecture.specs[layer].units), e.architecture.stretches(layer)
    return [unit for name, span in stretches if name == activation for unit in units[span]]


def _dead(e: Evidence) -> Finding:
    for index in range(e.architecture.depth - 1):
        if len(units := _units_with(e, index, "relu")):
            # A filter is dead when all of its map is.
            spec = e.architecture.specs[index]
            columns = [spec.column_of(unit) for unit in units[:: spec.positions]]
            dead = e.network.outputs(index)[units].reshape(len(columns), -1).max(axis=1) == 0
            if e.training.l1 or e.training.l2:
                # A penalty shrinks a spare unit's weights to 0, and leaky ReLU would not help it.
                dead &= abs(e.architecture.matrices(e.weights)[index][:, columns]).max(axis=0) > 0.5
            if dead.all() or (dead.mean() >= 0.5 and e.is_poor):
                return tr(
                    "{n} of the {all} units of hidden layer {layer} give 0 for every example "
                    "looked at. Their slope is 0, so they cannot learn.",
                    n=int(dead.sum()),
                    all=len(dead),
                    layer=index + 1,
                ), remedies.activation(tr("Use leaky ReLU"), "relu", "leaky_relu")
    return None


def _saturated(e: Evidence) -> Finding:
    # Log loss cancels the output's slope, so there a flat output does no harm.
    head = e.architecture.heads[0]
    counts_output = head.loss == "squared" and len(e.architecture.heads) == 1
    for index, activation in product(
        range(e.architecture.depth - 1 + counts_output), ("sigmoid", "tanh")
    ):
        if len(units := _units_with(e, index, activation)) and e.is_poor:
            values = e.network.outputs(index)[units]
            flat = (abs(2 * values - 1 if activation == "sigmoid" else values) > 0.99).mean()
            if flat >= 0.9:
                return tr(
                    "{share} of the outputs of layer {layer} lie on the flat ends of the "
                    "activation, where almost no gradient gets through.",
                    share=show_percent(flat),
                    layer=index + 1,
                ), remedies.random_start()
    return None


def _fading(e: Evidence) -> Finding:
    is_plain = (
        model_of(e.compiled.project) == "recurrent" and not e.architecture.answers_each_position
    )
    held = e.scores[-1, VALIDATION, LOSS]
    if not (is_plain and e.is_over and (e.is_poor or held > e.guess)) or not e.fading > 30:
        return None
    return tr(
        "Going back from the last position to the first, the error becomes {times} times smaller. "
        "So little is learned from the start of a sequence.",
        times=show(float(f"{min(e.fading, 1e30):.2g}"), 0),
    ), remedies.lstm()


def _too_low(e: Evidence) -> Finding:
    usual, losses = USUAL_RATES[e.training.optimizer], e.losses[e.since :]
    if not (e.is_over and e.is_poor and len(losses) > 10) or e.rate > usual / 3:
        return None
    fall, lately = losses[0] - losses[-1], losses[len(losses) * 3 // 4] - losses[-1]
    steady = fall > 0 and lately > 0.05 * fall and e.training.rule != "perceptron"
    if not steady and e.rate > usual / 50:
        return None
    return tr(
        "In {n} epochs at the rate {rate}, the loss has only gone from {start} to {now}.",
        n=show_count(len(losses) - 1),
        rate=show(e.rate, 8),
        start=e.loss_text(epoch=e.since),
        now=e.loss_text(),
    ), remedies.rate(usual)


_CAUSES = (
    "rate_too_high",
    "cycling",
    "identical_units",
    "dead_units",
    "saturated_units",
    "fading_gradient",
)
# Each kind, its title, its test, and the kinds that would explain it better.
_CHECKS: tuple[tuple[str, str, Callable[[Evidence], Finding], tuple[str, ...]], ...] = (
    ("unscaled_inputs", tr_noop("The inputs are not scaled"), _unscaled, ()),
    ("rate_too_high", tr_noop("The rate is too high"), _too_high, ()),
    ("cycling", tr_noop("The perceptron is cycling"), _cycling, ()),
    ("linear_layers", tr_noop("The hidden layers are all linear"), _linear, ()),
    ("identical_units", tr_noop("Some units are identical"), _identical, ()),
    ("dead_units", tr_noop("ReLU units have died"), _dead, ("identical_units",)),
    ("saturated_units", tr_noop("Units are saturated"), _saturated, ()),
    ("fading_gradient", tr_noop("The error fades on its way back"), _fading, ("rate_too_high",)),
    ("rate_too_low", tr_noop("The rate is too low"), _too_low, (*_CAUSES, "unscaled_inputs")),
    (
        "overfitting",
        tr_noop("The network is overfitting"),
        fit_diagnoses.overfitting,
        ("rate_too_high", "fading_gradient"),
    ),
    (
        "underfitting",
        tr_noop("The network is underfitting"),
        fit_diagnoses.underfitting,
        (*_CAUSES, "unscaled_inputs", "linear_layers", "rate_too_low", "overfitting"),
    ),
    (
        "guessing",
        tr_noop("Training is stuck"),
        fit_diagnoses.stuck,
        ("rate_too_high", "rate_too_low", "cycling"),
    ),
    (
        "guessing",
        tr_noop("No better than guessing"),
        fit_diagnoses.guessing,
        (*_CAUSES, "rate_too_low", "guessing"),
    ),
    (
        "guessing",
        tr_noop("No better than the last value"),
        fit_diagnoses.repeating,
        (*_CAUSES, "rate_too_low", "underfitting", "overfitting"),
    ),
)
