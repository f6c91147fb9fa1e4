"""Scores, and how a tuning or a race stands, in words, for the window and the command alike."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from neurosim.lab.experiments.trials import value_text
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD
from neurosim.lab.runs.scoring import SetScores
from neurosim.language import show, show_percent, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.settings.catalogue import TRIAL_SETTINGS

# A command that only trains has no need to load the experiments.
if TYPE_CHECKING:
    from neurosim.lab.experiments.background_job import BackgroundJob
    from neurosim.lab.experiments.tuning import CandidateResult, Tuning


def progress_text(job: "BackgroundJob") -> str:
    """Return how far a job has come and how long it has left, or how it ended."""
    if not job.running:
        done = tr("Done in {s} s.", s=show(job.seconds, 1 if job.seconds > 1 else 2))
        return done if job.finished else tr("Stopped before the end.")
    share = f"{int(100 * job.share)}%"
    left = job.seconds_left
    if left is None:
        return share
    if left < 90:
        return tr("{share}, about {n} s left", share=share, n=int(left) + 1)
    return tr("{share}, about {n} min left", share=share, n=round(left / 60))


def marked(text: str, is_estimate: bool) -> str:
    """Put “≈” before a score that was not measured on all rows."""
    return f"≈\u00a0{text}" if is_estimate else text


def threshold_text(threshold: float) -> str:
    return tr("at the threshold {value}", value=show(threshold))


def threshold_column(
    takes_threshold: Sequence[bool], measured_at: float, in_force: float
) -> dict[str, list[str]]:
    """Return a table's column of thresholds, unless the usual one goes without saying."""
    if measured_at == in_force == USUAL_THRESHOLD or not any(takes_threshold):
        return {}
    return {tr("Threshold"): [show(measured_at) if takes else "–" for takes in takes_threshold]}


def result_columns(
    tuning: "Tuning", results: Sequence["CandidateResult"], threshold: float = USUAL_THRESHOLD
) -> dict[str, list[str]]:
    """Return a table's columns by title: the settings, then each score's mean ± deviation.

    `threshold` is the one in force now, which may not be the tuning's.
    """
    columns = {
        tr(TRIAL_SETTINGS[name].title_in_trials): [
            value_text(result.candidate.texts[name]) for result in results
        ]
        for name in tuning.trials
    }
    columns[tr("Loss")] = [_loss_text(result) for result in results]
    if any(result.accuracy is not None for result in results):
        columns[tr("Accuracy")] = [_accuracy_text(result) for result in results]
        if {threshold, tuning.project.threshold} != {USUAL_THRESHOLD}:
            takes = _take_threshold(results)
            columns |= threshold_column(takes, tuning.project.threshold, threshold)
    elif any(result.rmse is not None for result in results):
        columns["RMSE"] = [
            "" if result.rmse is None else show(result.rmse, 3, 3) for result in results
        ]
    return columns


def report_text(scores: SetScores) -> str:
    """Return a set's loss, with its accuracy or else its RMSE, on one line."""
    parts = [f"{tr('loss')} {show(scores.loss)}"]
    if scores.accuracy is not None:
        parts.append(tr("{share} right", share=show_percent(scores.accuracy)))
    elif scores.rmse is not None:
        parts.append(tr("typical error (RMSE) {error}", error=show(scores.rmse)))
    return " · ".join(parts)


def _take_threshold(results: Sequence["CandidateResult"]) -> list[bool]:
    """Return whether each candidate has a threshold. That depends on its output alone."""
    projects = [result.candidate.project for result in results]
    one_of_each = {project.network.output: project for project in projects}
    takes = {
        output: CompiledProject(project).takes_threshold for output, project in one_of_each.items()
    }
    return [takes[project.network.output] for project in projects]


def _loss_text(result: "CandidateResult") -> str:
    if result.diverged:
        return tr("diverged")
    return f"{show(result.loss, 3, 3)} ± {show(round(result.spread, 3), 3, 3)}"


def _accuracy_text(result: "CandidateResult") -> str:
    spread = show(round(100 * (result.accuracy_spread or 0), 1), 1, 1)
    return "" if result.accuracy is None else f"{show_percent(result.accuracy)} ± {spread}"
