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
    live, architecture = open_project.run, open_project.run.compiled.architecture
    weights = live.weights(live.result_step)
    to_beat = {
        each.key: {"loss": each.loss, "rmse": each.rmse} for each in baselines(live.compiled)
    }
    planned, threshold = open_project.project.training.epochs, open_project.project.threshold
    scores = scores_at(live, live.result_step, threshold)
    found = diagnose(live, live.result_step, weights, planned, threshold)
    return {
        "epochs": live.epochs,
        "seconds": seconds,
        "weights": architecture.parameter_count,
        "train": _scores(scores.report(TRAINING)),
        "validation": _scores(scores.report(VALIDATION)),
        **({"classes": classes} if (classes := _by_class(open_project)) else {}),
        **({"baselines": to_beat} if to_beat else {}),
        "layers": [*map(layer_weights, architecture.specs, architecture.matrices(weights))],
        "diagnoses": [
            {"kind": d.kind, "message": d.message, "remedy": d.remedy and d.remedy.text}
            for d in found
        ],
    }


def _by_class(open_project: OpenProject) -> dict[str, dict[str, float | None]]:
    """Of a lone target, on the validation rows if there are any."""
    snapshot = Snapshot(
        open_project.run,
        Position(open_project.run.result_step),
        threshold=open_project.project.threshold,
    )
    (target, *others), counts = snapshot.compiled.targets, snapshot.compiled.examples.counts
    if others or not target.levels or snapshot.architecture.answers_each_position:
        return {}
    found = outcomes(snapshot, VALIDATION if counts[VALIDATION] else TRAINING, 0)
    tallies = (ClassCounts.of(found.actual, found.predicted, k) for k in range(len(target.classes)))
    return {
        name: {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1}
        for name, tally in zip(target.classes, tallies, strict=True)
    }


def _scores(scores: SetScores | None) -> dict[str, Any] | None:
    if scores is None:
        return None
    return {
        key: value for key, value in scores._asdict().items() if key != "rmse" or value is not None
    }
