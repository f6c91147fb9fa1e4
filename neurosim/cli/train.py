"""`neurosim train`: train until the run has its epochs, and report."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from neurosim.api import opening
from neurosim.api.model import Model
from neurosim.cli import DIVERGED, flags, output, saving
from neurosim.lab.baselines import baselines
from neurosim.lab.bench import Bench
from neurosim.lab.run_scores import uses_threshold
from neurosim.lab.score_texts import report_text, threshold_text
from neurosim.lab.scoring import Report
from neurosim.lab.verdicts import verdict_text
from neurosim.language import show, tr, trn
from neurosim.project import files, writing
from neurosim.teaching.vocabulary import SET_NAMES


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    parser.add_argument("--save", metavar="OUT", help=tr("save the project with its run"))
    saving.declare_force(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    stamp = writing.stamp(arguments.file)

    def may_replace() -> bool:
        """The project that was opened may be, unless someone has changed it since."""
        is_own = files.is_project(out) and writing.is_same_file(out, arguments.file)
        return bool(arguments.force or (is_own and writing.stamp(out) == stamp))

    model = Model(opening.open_bench(arguments))
    if out := arguments.save:
        with writing.sparing(() if may_replace() else [out]):
            files.check_savable(model.bench.project, out)
    result = model.train()
    if out:
        model.save(out, may_replace())
    if arguments.json:
        print(output.as_json(dict(result)))
    else:
        print(*_lines(model.bench, result), sep="\n")
    return DIVERGED if model.bench.run.verdict == "diverged" else 0


def _lines(bench: Bench, result: Mapping[str, Any]) -> Iterator[str]:
    live = bench.run
    yield trn(
        "{n} epoch in {s} s.", "{n} epochs in {s} s.", live.epochs, s=show(result["seconds"], 3)
    )
    threshold = bench.project.threshold
    where = f" {threshold_text(threshold)}" if uses_threshold(live.problem, threshold) else ""
    for name, scores in zip(SET_NAMES, (result["train"], result["validation"]), strict=False):
        if scores:
            loss = math.inf if scores["loss"] is None else scores["loss"]
            text = report_text(Report(loss, scores["accuracy"], scores.get("rmse")))
            yield f"{tr(name)}: {text}{where}"
    for rival in baselines(live.problem):
        yield f"{tr(rival.name)}: {report_text(Report(rival.loss, None, rival.rmse))}"
    if live.verdict not in (None, "diverged"):
        yield verdict_text(live)
    for each in result["diagnoses"]:
        remedy = each["remedy"] and tr("Remedy: {remedy}.", remedy=each["remedy"])
        yield f"{each['message']} {remedy or ''}"
