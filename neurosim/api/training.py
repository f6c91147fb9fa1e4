"""What a run has come to: its scores, its weights and its diagnoses."""

from typing import Any

from neurosim.api.records import layer_weights
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.baselines import baselines
from neurosim.lab.bench import Bench
from neurosim.lab.diagnoses import diagnose
from neurosim.lab.judging import Tally
from neurosim.lab.moment import Moment
from neurosim.lab.outcomes import outcomes
from neurosim.lab.run_scores import scores_at
from neurosim.lab.scoring import Report
from neurosim.lab.stages import Position


def outcome(bench: Bench, seconds: float) -> dict[str, Any]:
    live, shape = bench.run, bench.run.problem.shape
    weights = live.weights(live.result_step)
    to_beat = {each.key: {"loss": each.loss, "rmse": each.rmse} for each in baselines(live.problem)}
    planned, threshold = bench.project.training.epochs, bench.project.threshold
    scores = scores_at(live, live.result_step, threshold)
    found = diagnose(live, live.result_step, weights, planned, threshold)
    return {
        "epochs": live.epochs,
        "seconds": seconds,
        "weights": shape.count,
        "train": _scores(scores.report(TRAINING)),
        "validation": _scores(scores.report(VALIDATION)),
        **({"classes": classes} if (classes := _by_class(bench)) else {}),
        **({"baselines": to_beat} if to_beat else {}),
        "layers": [*map(layer_weights, shape.plans, shape.matrices(weights))],
        "diagnoses": [
            {"kind": d.kind, "message": d.message, "remedy": d.remedy and d.remedy.text}
            for d in found
        ],
    }


def _by_class(bench: Bench) -> dict[str, dict[str, float | None]]:
    """Of a lone target, on the validation rows if there are any."""
    moment = Moment(bench.run, Position(bench.run.result_step), threshold=bench.project.threshold)
    (target, *others), counts = moment.problem.targets, moment.problem.examples.counts
    if others or not target.levels or moment.shape.answers_each_position:
        return {}
    found = outcomes(moment, VALIDATION if counts[VALIDATION] else TRAINING, 0)
    tallies = (Tally.of(found.actual, found.predicted, k) for k in range(len(target.classes)))
    return {
        name: {"precision": tally.precision, "recall": tally.recall, "f1": tally.f1}
        for name, tally in zip(target.classes, tallies, strict=True)
    }


def _scores(scores: Report | None) -> dict[str, Any] | None:
    if scores is None:
        return None
    return {
        key: value for key, value in scores._asdict().items() if key != "rmse" or value is not None
    }
