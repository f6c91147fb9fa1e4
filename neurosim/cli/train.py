"""`neurosim train`: train until the run has all its epochs, and print the scores."""

import math
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from typing import Any

from neurosim.api import opening
from neurosim.api.model import Model
from neurosim.cli import DIVERGED, flags, output, saving
from neurosim.lab.evaluation.baseline_scores import baselines
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run_scores import uses_threshold
from neurosim.lab.runs.scoring import SetScores
from neurosim.lab.runs.stop_reasons import verdict_text
from neurosim.lab.score_texts import report_text, threshold_text
from neurosim.language import show, tr, trn
from neurosim.project.files import project_file, safe_writing


def declare(parser: ArgumentParser) -> None:
    flags.declare_file(parser)
    parser.add_argument("--save", metavar="OUT", help=tr("save the project with its run"))
    saving.declare_force(parser)
    output.declare_json(parser)


def run(arguments: Namespace) -> int:
    out = arguments.save
    stamp = safe_writing.stamp(arguments.file)

    def may_replace() -> bool:
        """Allow replacing the project that was opened, unless someone has changed it since."""
        is_opened_project = project_file.is_project(out) and safe_writing.is_same_file(
            out, arguments.file
        )
        return bool(arguments.force or (is_opened_project and safe_writing.stamp(out) == stamp))

    model = Model(opening.open_file(arguments.file, flags.open_options(arguments)))
    if out:
        with safe_writing.sparing(() if may_replace() else [out]):
            project_file.check_savable(model.open_project.project, out)
    result = model.train()
    if out:
        model.save(out, may_replace())
    if arguments.json:
        print(output.as_json(dict(result)))
    else:
        print(*_lines(model.open_project, result), sep="\n")
    return DIVERGED if model.open_project.run.verdict == "diverged" else 0


def _lines(open_project: OpenProject, result: Mapping[str, Any]) -> Iterator[str]:
    """Yield the lines that report on the training: its time, its scores and its diagnoses."""
    live_run = open_project.run
    yield trn(
        "{n} epoch in {s} s.", "{n} epochs in {s} s.", live_run.epochs, s=show(result["seconds"], 3)
    )
    threshold = open_project.project.threshold
    at_threshold = (
        f" {threshold_text(threshold)}" if uses_threshold(live_run.compiled, threshold) else ""
    )
    scores_by_set = {tr("training"): result["train"], tr("validation"): result["validation"]}
    for name, scores in scores_by_set.items():
        if scores:
            loss = math.inf if scores["loss"] is None else scores["loss"]
            text = report_text(SetScores(loss, scores["accuracy"], scores.get("rmse")))
            yield f"{name}: {text}{at_threshold}"
    for baseline in baselines(live_run.compiled):
        yield f"{tr(baseline.name)}: {report_text(SetScores(baseline.loss, None, baseline.rmse))}"
    if live_run.verdict not in (None, "diverged"):
        yield verdict_text(live_run)
    for diagnosis in result["diagnoses"]:
        remedy = tr("Remedy: {remedy}.", remedy=diagnosis["remedy"]) if diagnosis["remedy"] else ""
        yield f"{diagnosis['message']} {remedy}"
