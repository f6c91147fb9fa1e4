"""Scores, and how a tuning or a race stands, in words, for the window and the command alike."""

from collections.abc import Sequence

from neurosim.lab.job import Job
from neurosim.lab.scoring import Report
from neurosim.lab.trials import SETTINGS, value_text
from neurosim.lab.tuning import Result, Tuning
from neurosim.language import show, show_percent, tr


def progress_text(job: Job) -> str:
    if not job.running:
        done = tr("Done in {s} s.", s=show(job.seconds, 1 if job.seconds > 1 else 2))
        return done if job.finished else tr("Stopped before the end.")
    share, left = f"{int(100 * job.share)}%", job.seconds_left
    if left is None:
        return share
    if left < 90:
        return tr("{share}, about {n} s left", share=share, n=int(left) + 1)
    return tr("{share}, about {n} min left", share=share, n=round(left / 60))


def result_columns(tuning: Tuning, results: Sequence[Result]) -> dict[str, list[str]]:
    """A table by its titles: the settings, then each score's mean ± standard deviation."""
    columns = {
        tr(SETTINGS[name].title): [value_text(r.candidate.texts[name]) for r in results]
        for name in tuning.trials
    }
    columns[tr("Loss")] = [
        tr("diverged") if r.diverged else f"{show(r.loss, 3, 3)} ± {show(round(r.spread, 3), 3, 3)}"
        for r in results
    ]
    if any(r.accuracy is not None for r in results):
        columns[tr("Accuracy")] = [_accuracy_text(result) for result in results]
    elif any(r.rmse is not None for r in results):
        columns["RMSE"] = ["" if r.rmse is None else show(r.rmse, 3, 3) for r in results]
    return columns


def report_text(scores: Report) -> str:
    parts = [f"{tr('loss')} {show(scores.loss)}"]
    if scores.accuracy is not None:
        parts.append(tr("{share} right", share=show_percent(scores.accuracy)))
    elif scores.rmse is not None:
        parts.append(tr("typical error (RMSE) {error}", error=show(scores.rmse)))
    return " · ".join(parts)


def _accuracy_text(result: Result) -> str:
    spread = show(round(100 * (result.accuracy_spread or 0), 1), 1, 1)
    return "" if result.accuracy is None else f"{show_percent(result.accuracy)} ± {spread}"
