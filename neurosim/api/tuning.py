"""Cross-validating combinations of settings, with progress."""

from collections.abc import Sequence
from typing import Any

from neurosim.api import console
from neurosim.api.opening import blaming
from neurosim.lab.experiments.trials import read_trials
from neurosim.lab.experiments.tuning import CandidateResult, Tuning
from neurosim.lab.score_texts import progress_text
from neurosim.language import read_whole
from neurosim.project.schema.document import Project


def tuned(project: Project, trials: Sequence[str], folds: str, sample: str) -> Tuning:
    """Each of the trials is a text such as "rate=0.03,0.1"."""
    with blaming("try"):
        settings = read_trials(trials) if trials else {}
    with blaming("folds"):
        count = read_whole(folds)
    with blaming("sample"):
        most = read_whole(sample)
    _follow(tuning := Tuning(project, settings, count, most))
    return tuning


def findings(tuning: Tuning) -> dict[str, Any]:
    return {"seconds": tuning.seconds, "results": [*map(_record, tuning.results)]}


def _follow(tuning: Tuning) -> None:
    tuning.start()
    try:
        with console.status_line() as write:
            while tuning.running:
                write(progress_text(tuning))
                tuning.wait(0.5)
    except KeyboardInterrupt:
        tuning.cancel()
        raise
    if tuning.failure:
        raise tuning.failure


def _record(result: CandidateResult) -> dict[str, Any]:
    return {
        "settings": result.candidate.settings,
        "loss": result.loss,
        "accuracy": result.accuracy,
        "spread": result.spread,
        "accuracy_spread": result.accuracy_spread,
        **({} if result.rmse is None else {"rmse": result.rmse}),
        "diverged": result.diverged,
        "folds": [fold.loss for fold in result.folds],
    }
