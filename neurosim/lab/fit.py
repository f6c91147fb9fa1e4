"""The diagnoses of how well a network fits: too little, too closely, or not at all."""

from collections.abc import Iterator

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.pencil import Array
from neurosim.lab import forecasts, remedies, rivals
from neurosim.lab.evidence import Evidence
from neurosim.lab.history import ACCURACY, LOSS
from neurosim.lab.remedies import Finding
from neurosim.language import later, show, show_count, show_percent, tr
from neurosim.project.defaults import project_for
from neurosim.project.families import model_of
from neurosim.project.problem import Problem
from neurosim.project.recoding import is_truth_table

# A smaller table is an exercise for the pencil, and proves nothing.
_LEAST_ROWS = 20
_RIVALS = (
    (rivals.nearest, later("Copying from the nearest examples gets {score}.")),
    (rivals.straight, later("A straight-line fit gets {score}.")),
)


def underfitting(e: Evidence) -> Finding:
    """A high loss may be noise. It is not, if a simple rival does clearly better."""
    if not e.has_had_epochs or e.problem.has_step_rule or e.loss < 0.03 * e.guess:
        return None
    # Any rival that sees an autoencoder's inputs has been handed its targets.
    if e.problem.count < _LEAST_ROWS or e.problem.project.data.autoencode:
        return None
    # A rival knows nothing of tokens or of positions.
    if e.problem.project.data.has_tokens or e.shape.answers_each_position:
        return None
    for rival, sentence in _RIVALS:
        lost = [contest for contest in e.contests(rival) if _is_lost(e, *contest)]
        if lost:
            index, ours, theirs = min(lost, key=lambda c: c[2].mean() / c[1].mean())
            target = e.problem.targets[index]
            scores = [
                show_percent(1 - errors.mean())
                if target.levels
                else show(np.sqrt(errors.mean()) * target.spread, 3)
                for errors in (ours, theirs)
            ]
            text = (
                tr("On training examples it gets {score} right.", score=scores[0])
                if target.levels
                else tr(
                    "On training examples its typical error (RMSE) is {score}.", score=scores[0]
                )
            )
            words = text, tr(sentence, score=scores[1]), *_shortcomings(e)
            return " ".join(words), remedies.stronger_network(e.problem.project)
    return None


def _is_lost(e: Evidence, index: int, ours: Array, theirs: Array) -> bool:
    """By a gap that matters, and that is too large to be chance."""
    head, gaps = e.shape.heads[index], ours - theirs
    least = 0.05 if head.levels else 0.1 * e.problem.wanted[: e.problem.count, head.first].var()
    chance = 2.5 * gaps.std() / np.sqrt(len(gaps))
    return bool(gaps.mean() > max(least, 0.25 * ours.mean(), chance))


def _shortcomings(e: Evidence) -> Iterator[str]:
    """The likely reasons for underfitting."""
    usual = Problem(project_for(e.problem.project.data, model=model_of(e.problem.project)))
    settings = usual.project.training
    if e.training.l1 + e.training.l2 > max(5 * settings.l2, 0.005):
        yield tr("The penalty may be too strong.")
        return
    falling = e.losses[-1] < 0.95 * e.losses[e.epochs * 3 // 4]
    brief = e.epochs * e.problem.per_epoch < settings.epochs * usual.per_epoch / 4
    if sum(e.shape.sizes[1:-1]) < sum(usual.shape.sizes[1:-1]) / 2 or not (falling or brief):
        yield tr("It may need more units.")
    if falling or brief:
        yield tr("It may need more epochs.")


def overfitting(e: Evidence) -> Finding:
    if not e.problem.examples.counts[VALIDATION] or e.problem.has_step_rule or e.epochs < 10:
        return None
    held = e.scores[:, VALIDATION, LOSS]
    best = int(held.argmin())
    # Medians, so that neither one lucky epoch nor one spike counts.
    then, now = np.median(held[max(best - 2, 0) : best + 3]), np.median(held[-len(e.recent) :])
    rise = min(now, held[-1]) - then
    large = rise > max(0.3 * then, 0.2 * e.guess) and e.loss < 0.6 * now
    # On easy data, a rise that is small beside the guess may still double the validation loss.
    by_heart = rise > max(0.5 * then, 0.02 * e.guess) and e.loss < 0.1 * now
    if not ((large or by_heart) and e.loss < e.losses[best]):
        return None
    gains = np.flatnonzero(np.diff(np.minimum.accumulate(held[: best + 1]), prepend=np.inf))
    # Long enough to sit out every pause on the way to the best epoch.
    patience = 10 * (int(np.diff(gains).max(initial=0)) // 10 + 1)
    return tr(
        "Since epoch {best} the validation loss has risen from {low} to {high}, "
        "while the training loss fell from {start} to {now}.",
        best=show_count(best),
        low=show(held[best], 3),
        high=show(held[-1], 3),
        start=show(e.losses[best], 3),
        now=show(e.losses[-1], 3),
    ), remedies.stop_early(patience)


def stuck(e: Evidence) -> Finding:
    """A truth table has no noise, so a row that stays wrong is a failure."""
    right, earlier = e.scores[-1, TRAINING, ACCURACY], e.losses[: e.epochs * 3 // 4 + 1].min()
    flat = e.is_over and e.epochs >= 50 and e.losses.min() > 0.95 * earlier
    if not (flat and right < 1 and is_truth_table(e.problem.project.data)):
        return None
    return tr(
        "The loss has stopped falling at {loss}, with only {share} of the rows right.",
        loss=show(e.losses[-1], 3),
        share=show_percent(right),
    ), remedies.usual_network(e.problem.project)


def repeating(e: Evidence) -> Finding:
    """Its curves may look well, while the network has only learned to copy the latest value."""
    if not (e.problem.project.data.series and e.is_over and e.problem.examples.counts[VALIDATION]):
        return None
    ours = np.sqrt(e.scores[-1, VALIDATION, LOSS] * (1 + e.shape.conventions.half))
    ours, theirs = ours * e.problem.targets[0].spread, forecasts.same_as_last(e.problem, VALIDATION)
    if ours < 0.97 * theirs or not theirs:
        return None
    return tr(
        "Its typical error on the validation dates is {ours}, and “the same as last time” has "
        "{theirs}. The past may say little about the next change.",
        ours=show(ours, 3),
        theirs=show(theirs, 3),
    ), None


def guessing(e: Evidence) -> Finding:
    for set in (TRAINING, VALIDATION) if e.is_over else ():
        right, commonest = e.scores[-1, set, ACCURACY], e.commonest(set)
        if commonest is None or commonest == 1 or right > commonest + 0.1 * (1 - commonest):
            continue
        shares = {"right": show_percent(right), "share": show_percent(commonest)}
        if set == TRAINING:
            return tr(
                "It gets {right} of the training examples right. "
                "Always answering the commonest class gets {share}.",
                **shares,
            ), remedies.usual_network(e.problem.project)
        if e.problem.examples.counts[set] >= 20:
            return tr(
                "It gets {right} of the validation examples right, and the commonest class gets "
                "{share}. The inputs may say little about the target.",
                **shares,
            ), None
    return None
