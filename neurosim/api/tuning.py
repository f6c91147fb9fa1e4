"""Cross-validating combinations of settings, with progress."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from neurosim.api import console
from neurosim.api.options import errors_of_flag
from neurosim.lab.experiments.background_job import is_alike
from neurosim.lab.experiments.trials import read_trials
from neurosim.lab.experiments.tuning import CandidateResult, Tuning
from neurosim.lab.score_texts import progress_text
from neurosim.language import read_whole
from neurosim.project.schema.document import Project, SavedExperiment

_MOST_OUTCOMES = 100


def run_tuning(project: Project, trials: Sequence[str], folds: str, sample: str) -> Tuning:
    """Run a tuning to its end. Each of the trials is a text such as "rate=0.03,0.1"."""
    with errors_of_flag("try"):
        settings = read_trials(trials) if trials else {}
    with errors_of_flag("folds"):
        fold_count = read_whole(folds)
    with errors_of_flag("sample"):
        sample_size = read_whole(sample)
    tuning = Tuning(project, settings, fold_count, sample_size)
    _run_with_progress(tuning)
    return tuning


def with_tuning(project: Project, tuning: Tuning) -> Project:
    """Return the project with this tuning's outcome, in place of any for the same data."""
    typed = tuple((name, "; ".join(values)) for name, values in tuning.trials.items())
    others = [old for old in project.tuning.outcomes if not is_alike(old.data, project.data)]
    outcomes = (tuning.outcome(), *others)[:_MOST_OUTCOMES]
    return replace(project, tuning=SavedExperiment(typed, tuple(tuning.counts.items()), outcomes))


def findings(tuning: Tuning) -> dict[str, Any]:
    """Return what `tune --json` prints."""
    return {"seconds": tuning.seconds, "results": [*map(_record, tuning.results)]}


def _run_with_progress(tuning: Tuning) -> None:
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
