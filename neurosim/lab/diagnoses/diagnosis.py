"""What is going wrong with a run, in plain words, with the evidence and a remedy."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.lab.diagnoses import fit_diagnoses, training_diagnoses
from neurosim.lab.diagnoses.evidence import Evidence
from neurosim.lab.diagnoses.remedies import Finding, Remedy
from neurosim.lab.runs.run import Run
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD, ScoreSource, scores_at
from neurosim.language import tr, tr_noop


class Diagnosis(NamedTuple):
    """One fault of a run, as it is shown to the user."""

    # The name by which commands and lessons know the fault.
    kind: str
    title: str
    evidence: str
    remedy: Remedy | None

    @property
    def message(self) -> str:
        return f"{self.title}. {self.evidence}"


class _Check(NamedTuple):
    kind: str
    title: str
    find: Callable[[Evidence], Finding | None]
    # It is skipped if one of these kinds has been found, because that would explain it better.
    unless: tuple[str, ...] = ()


def diagnose(
    run: Run,
    step: int,
    weights: Array,
    planned_epochs: int,
    threshold: float = USUAL_THRESHOLD,
    score_source: ScoreSource = scores_at,
) -> list[Diagnosis]:
    """Return the faults of a run at a step, given that step's weights. Causes come first."""
    evidence = Evidence(run, step, weights, planned_epochs, threshold, score_source)
    if run.verdict == "converged" or not (evidence.epochs or evidence.diverged):
        return []
    diagnoses: list[Diagnosis] = []
    with np.errstate(all="ignore"):
        for check in _CHECKS:
            if any(earlier.kind in check.unless for earlier in diagnoses):
                continue
            if finding := check.find(evidence):
                title = tr(check.title)
                diagnoses.append(Diagnosis(check.kind, title, finding.text, finding.remedy))
    return diagnoses


# These faults keep a network from learning, so a poor fit is only their symptom.
_CAUSES = (
    "rate_too_high",
    "cycling",
    "identical_units",
    "dead_units",
    "saturated_units",
    "fading_gradient",
)
_CHECKS = (
    _Check(
        "unscaled_inputs", tr_noop("The inputs are not scaled"), training_diagnoses.unscaled_inputs
    ),
    _Check("rate_too_high", tr_noop("The rate is too high"), training_diagnoses.rate_too_high),
    _Check("cycling", tr_noop("The perceptron is cycling"), training_diagnoses.cycling),
    _Check(
        "linear_layers",
        tr_noop("The hidden layers are all linear"),
        training_diagnoses.linear_layers,
    ),
    _Check(
        "identical_units", tr_noop("Some units are identical"), training_diagnoses.identical_units
    ),
    _Check(
        "dead_units",
        tr_noop("ReLU units have died"),
        training_diagnoses.dead_units,
        unless=("identical_units",),
    ),
    _Check("saturated_units", tr_noop("Units are saturated"), training_diagnoses.saturated_units),
    _Check(
        "fading_gradient",
        tr_noop("The error fades on its way back"),
        training_diagnoses.fading_gradient,
        unless=("rate_too_high",),
    ),
    _Check(
        "rate_too_low",
        tr_noop("The rate is too low"),
        training_diagnoses.rate_too_low,
        unless=(*_CAUSES, "unscaled_inputs"),
    ),
    _Check(
        "overfitting",
        tr_noop("The network is overfitting"),
        fit_diagnoses.overfitting,
        unless=("rate_too_high", "fading_gradient"),
    ),
    _Check(
        "underfitting",
        tr_noop("The network is underfitting"),
        fit_diagnoses.underfitting,
        unless=(*_CAUSES, "unscaled_inputs", "linear_layers", "rate_too_low", "overfitting"),
    ),
    _Check(
        "guessing",
        tr_noop("Training is stuck"),
        fit_diagnoses.stuck,
        unless=("rate_too_high", "rate_too_low", "cycling"),
    ),
    _Check(
        "guessing",
        tr_noop("No better than guessing"),
        fit_diagnoses.guessing,
        unless=(*_CAUSES, "rate_too_low", "guessing"),
    ),
    _Check(
        "guessing",
        tr_noop("No better than the last value"),
        fit_diagnoses.repeating_last_value,
        unless=(*_CAUSES, "rate_too_low", "underfitting", "overfitting"),
    ),
)
