"""`neurosim train`: train until the run has its epochs, and report."""

from argparse import ArgumentParser, Namespace
from contextlib import AbstractContextManager
from typing import Any

from neurosim.cli import opening, output, saving
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.baselines import baselines
from neurosim.lab.bench import Bench
from neurosim.lab.diagnoses import diagnose
from neurosim.lab.judging import Tally
from neurosim.lab.moment import Moment
from neurosim.lab.outcomes import outcomes
from neurosim.lab.score_texts import report_text
from neurosim.lab.scoring import Report, report
from neurosim.lab.stages import Position
from neurosim.lab.verdicts import verdict_text
from neurosim.language import show, tr, trn
from neurosim.project import files, privacy, writing
from neurosim.teaching.vocabulary import SET_NAMES


def declare(parser: ArgumentParser) -> None:
    opening.declare_file(parser)
    parser.add_argument("--save", metavar="OUT", help=tr("save the project with its run"))
    saving.declare_force(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    stamp = writing.stamp(arguments.file)

    def guard() -> AbstractContextManager[None]:
        """The project that was opened may be replaced, unless someone has changed it since."""
        is_own = files.is_project(out) and writing.is_same_file(out, arguments.file)
        return saving.guarding(arguments, None if is_own and writing.stamp(out) == stamp else out)

    bench = opening.open_bench(arguments)
    if out := arguments.save:
        with guard():
            files.check_savable(bench.project, out)
    live = bench.run
    seconds = output.train(live, bench.project.training.epochs)
    weights = live.weights(live.result_step)
    reports = [report(bench.deciding, weights, set) for set in (TRAINING, VALIDATION)]
    rivals = baselines(live.problem)
    to_beat = {each.key: {"loss": each.loss, "rmse": each.rmse} for each in rivals}
    found = diagnose(live, live.result_step, weights, bench.project.training.epochs)
    if out:
        with guard():
            files.save(saved := bench.at(Position(live.result_step)).saved(), out)
        output.tell(filter(None, [privacy.project_warning(saved)]))
    if arguments.json:
        result = {
            "epochs": live.epochs,
            "seconds": seconds,
            "weights": live.problem.shape.count,
            "train": _scores(reports[TRAINING]),
            "validation": _scores(reports[VALIDATION]),
            **({"classes": classes} if (classes := _by_class(bench)) else {}),
            **({"baselines": to_beat} if to_beat else {}),
            "layers": [
                *map(
                    output.layer_weights,
                    live.problem.shape.plans,
                    live.problem.shape.matrices(weights),
                )
            ],
            "diagnoses": [
                {"kind": d.kind, "message": d.message, "remedy": d.remedy and d.remedy.text}
                for d in found
            ],
        }
        print(output.as_json(result))
    else:
        print(trn("{n} epoch in {s} s.", "{n} epochs in {s} s.", live.epochs, s=show(seconds, 3)))
        for name, scores in zip(SET_NAMES, reports, strict=False):
            if scores:
                print(f"{tr(name)}: {report_text(scores)}")
        if bench.deciding is not live.problem:
            text = tr(
                "These shares are for the threshold {value}. Diagnoses use 0.5.",
                value=show(bench.project.threshold),
            )
            print(text)
        for rival in rivals:
            print(f"{tr(rival.name)}: {report_text(Report(rival.loss, None, rival.rmse))}")
        if live.verdict not in (None, "diverged"):
            print(verdict_text(live))
        for each in found:
            remedy = each.remedy and tr("Remedy: {remedy}.", remedy=each.remedy.text)
            print(each.message, remedy or "")
    return output.exit_status(live)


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
