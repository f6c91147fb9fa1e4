"""Why a run stopped by itself, in words."""

from neurosim.lab.runs.run import Run
from neurosim.language import show, show_count, tr


def verdict_text(run: Run) -> str:
    """Return the sentences that explain a run's verdict, or "" if it has none."""
    if run.verdict == "converged":
        return tr(
            "Epoch {epoch} had no errors, so the perceptron has stopped.",
            epoch=show_count(run.epochs),
        )
    if run.verdict == "stopped_early":
        return tr(
            "Stopped early: the validation loss was lowest at epoch {best}, "
            "and these are that epoch's weights.",
            best=show_count(run.best_epoch or 0),
        )
    if run.verdict == "diverged":
        return tr(
            "Training diverged in epoch {epoch}: at the rate {rate}, each step overshoots by more "
            "than the one before. It stopped at the last weights whose loss is finite. "
            "Lower the rate and start again.",
            epoch=show_count(run.epochs + 1),
            rate=show(run.training.rate, 6),
        )
    return ""
