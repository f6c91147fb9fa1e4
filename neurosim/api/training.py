"""What a run has come to: its scores, its weights and its diagnoses."""

from typing import Any

from neurosim.api.records import layer_weights
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.diagnoses.diagnosis import diagnose
from neurosim.lab.evaluation.baseline_scores import baselines
from neurosim.lab.evaluation.metrics import ClassCounts
from neurosim.lab.evaluation.set_predictions import outcomes
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run_scores import scores_at
from neurosim.lab.runs.scoring import SetScores
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.lab.runs.stages import Position


def outcome(open_project: OpenProject, seconds: float) -> dict[str, Any]:
    """Return what `train --json` prints."""
    run = open_project.run
    architecture = run.compiled.architecture
    weights = run.weights(run.result_step)
    baseline_scores = {
        baseline.key: {"loss": baseline.loss, "rmse": baseline.rmse}
        for baseline in baselines(run.compiled)
    }
    planned = open_project.project.training.epochs
    threshold = open_project.project.threshold
    classes = _by_class(open_project)
    scores = scores_at(run, run.result_step, threshold)
    found = diagnose(run, run.result_step, weights, planned, threshold)
    return {
        "epochs": run.epochs,
        "seconds": seconds,
        "weights": architecture.parameter_count,
        "train": _scores(scores.report(TRAINING)),
        "validation": _scores(scores.report(VALIDATION)),
        **({"classes": classes} if classes else {}),
        **({"baselines": baseline_scores} if baseline_scores else {}),
        "layers": [*map(layer_weights, architecture.specs, architecture.matrices(weights))],
        "diagnoses": [
            {"kind": d.kind, "message": d.message, "remedy": d.remedy and d.remedy.text}
            for d in found
        ],
    }


def _by_class(open_project: OpenProject) -> dict[str, dict[str, float | None]]:
    """Return each class's precision, recall and F1, on the validation rows if there are any.

    The result is empty unless the network has one target, with classes.
    """
    snapshot = Snapshot(
        open_project.run,
        Position(open_project.run.result_step),
        threshold=open_project.project.threshold,
    )
    (target, *others), counts = snapshot.compiled.targets, snapshot.compiled.examples.counts
    if others or not target.is_class or snapshot.architecture.answers_each_position:
        return {}
    found = outcomes(snapshot, VALIDATION if counts[VALIDATION] else TRAINING, 0)
    tallies = (ClassCounts.of(found.actual, found.predicted, k) for k in range(len(target.classes)))
    return {
        name: {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1}
        for name, tally in zip(target.classes, tallies, strict=True)
    }


def _scores(scores: SetScores | None) -> dict[str, Any] | None:
    """Return a set's scores as a dict, which has an RMSE only where there is one."""
    if scores is None:
        return None
    return {
        key: value for key, value in scores._asdict().items() if key != "rmse" or value is not None
    }
