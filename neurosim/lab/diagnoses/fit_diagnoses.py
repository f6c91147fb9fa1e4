"""The diagnoses of how well a network fits: too little, too closely, or not at all."""

from collections.abc import Iterator

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.diagnoses import remedies
from neurosim.lab.diagnoses.evidence import Evidence, Rival
from neurosim.lab.diagnoses.remedies import Finding
from neurosim.lab.evaluation import baseline_models, forecasts
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD
from neurosim.lab.score_texts import marked
from neurosim.language import show, show_count, show_percent, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import project_for
from neurosim.project.presets.sequence_families import model_of
from neurosim.project.target_coding import is_truth_table

# A smaller table is an exercise for the pencil, and proves nothing.
_LEAST_ROWS = 20
_RIVALS = (
    (baseline_models.nearest, tr_noop("Copying from the nearest examples gets {score}.")),
    (baseline_models.straight, tr_noop("A straight-line fit gets {score}.")),
)


def underfitting(e: Evidence) -> Finding:
    """A high loss may be noise. It is not, if a simple rival does clearly better."""
    if not e.has_had_epochs or e.compiled.has_step_rule or e.loss < 0.03 * e.guess:
        return None
    # Any rival that sees an autoencoder's inputs has been handed its targets.
    if e.compiled.training_count < _LEAST_ROWS or e.compiled.project.data.autoencode:
        return None
    # A rival knows nothing of tokens or of positions.
    if e.compiled.project.data.has_tokens or e.architecture.answers_each_position:
        return None
    for rival, sentence in _RIVALS:
        # A threshold far from the middle costs any network accuracy, which is no fault of its fit.
        if not (lost := _lost_contests(e, rival, USUAL_THRESHOLD)):
            continue
        if e.threshold != USUAL_THRESHOLD and not (lost := _lost_contests(e, rival, e.threshold)):
            continue
        index, ours, theirs = min(lost, key=lambda c: c[2].mean() / c[1].mean())
        words = _own_score(e, index, ours), tr(sentence, score=_contest_score(e, index, theirs))
        remedy = remedies.stronger_network(e.compiled.project)
        return " ".join((*words, *_shortcomings(e))), remedy
    return None


def _lost_contests(e: Evidence, rival: Rival, threshold: float) -> list[tuple[int, Array, Array]]:
    return [contest for contest in e.contests(rival, threshold) if _is_lost(e, *contest)]


def _contest_score(e: Evidence, index: int, errors: Array) -> str:
    """Return the accuracy or the RMSE for one target, from the errors on the rows of a contest."""
    target = e.compiled.targets[index]
    if target.levels:
        text = show_percent(1 - errors.mean())
    else:
        text = show(np.sqrt(errors.mean()) * target.spread, 3)
    return marked(text, len(errors) < e.compiled.training_count)


def _own_score(e: Evidence, index: int, errors: Array) -> str:
    """Say how the network does on one target. With no other target, that is the run's score."""
    target, is_alone = e.compiled.targets[index], len(e.compiled.targets) == 1
    score = _contest_score(e, index, errors)
    if target.levels:
        score = e.accuracy_text(TRAINING) if is_alone else score
        text = tr("On training examples it gets {score} right.", score=score)
    else:
        if is_alone and np.isfinite(e.now.rmse[TRAINING]):
            score = show(e.now.rmse[TRAINING], 3)
        text = tr("On training examples its typical error (RMSE) is {score}.", score=score)
    return text if is_alone else f"{target.name}: {text}"


def _is_lost(e: Evidence, index: int, ours: Array, theirs: Array) -> bool:
    """By a gap that matters, and that is too large to be chance."""
    head, gaps = e.architecture.heads[index], ours - theirs
    least = (
        0.05
        if head.levels
        else 0.1 * e.compiled.target_values[: e.compiled.training_count, head.first].var()
    )
    chance = 2.5 * gaps.std() / np.sqrt(len(gaps))
    return bool(gaps.mean() > max(least, 0.25 * ours.mean(), chance))


def _shortcomings(e: Evidence) -> Iterator[str]:
    """The likely reasons for underfitting."""
    usual = CompiledProject(
        project_for(e.compiled.project.data, model=model_of(e.compiled.project))
    )
    settings = usual.project.training
    if e.training.l1 + e.training.l2 > max(5 * settings.l2, 0.005):
        yield tr("The penalty may be too strong.")
        return
    falling = e.losses[-1] < 0.95 * e.losses[e.epochs * 3 // 4]
    brief = e.epochs * e.compiled.per_epoch < settings.epochs * usual.per_epoch / 4
    if sum(e.architecture.sizes[1:-1]) < sum(usual.architecture.sizes[1:-1]) / 2 or not (
        falling or brief
    ):
        yield tr("It may need more units.")
    if falling or brief:
        yield tr("It may need more epochs.")


def overfitting(e: Evidence) -> Finding:
    if not e.compiled.examples.counts[VALIDATION] or e.compiled.has_step_rule or e.epochs < 10:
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
        low=e.loss_text(VALIDATION, best, digits=3),
        high=e.loss_text(VALIDATION, digits=3),
        start=e.loss_text(TRAINING, best, digits=3),
        now=e.loss_text(TRAINING, digits=3),
    ), remedies.stop_early(patience)


def stuck(e: Evidence) -> Finding:
    """A truth table has no noise, so a row that stays wrong is a failure."""
    right, earlier = e.scores[-1, TRAINING, ACCURACY], e.losses[: e.epochs * 3 // 4 + 1].min()
    flat = e.is_over and e.epochs >= 50 and e.losses.min() > 0.95 * earlier
    if not (flat and right < 1 and is_truth_table(e.compiled.project.data)):
        return None
    if not e.now.values[TRAINING, ACCURACY] < 1:
        return None
    return tr(
        "The loss has stopped falling at {loss}, with only {share} of the rows right.",
        loss=e.loss_text(digits=3),
        share=e.accuracy_text(TRAINING),
    ), remedies.usual_network(e.compiled.project)


def repeating(e: Evidence) -> Finding:
    """Its curves may look well, while the network has only learned to copy the latest value."""
    if not (
        e.compiled.project.data.series and e.is_over and e.compiled.examples.counts[VALIDATION]
    ):
        return None
    ours = np.sqrt(e.now.values[VALIDATION, LOSS] * (1 + e.architecture.conventions.half))
    ours, theirs = (
        ours * e.compiled.targets[0].spread,
        forecasts.same_as_last(e.compiled, VALIDATION),
    )
    if ours < 0.97 * theirs or not theirs:
        return None
    return tr(
        "Its typical error on the validation dates is {ours}, and “the same as last time” has "
        "{theirs}. The past may say little about the next change.",
        ours=marked(show(ours, 3), e.now.is_estimate),
        theirs=show(theirs, 3),
    ), None


def guessing(e: Evidence) -> Finding:
    for set in (TRAINING, VALIDATION) if e.is_over else ():
        if (commonest := e.commonest(set)) is None or commonest == 1:
            continue
        enough = commonest + 0.1 * (1 - commonest)
        if not e.now.values[set, ACCURACY] <= enough:
            continue
        shares = {"right": e.accuracy_text(set), "share": show_percent(commonest)}
        if (usual := e.now_at_usual_threshold).values[set, ACCURACY] > enough:
            # The network has learned, so another one would be no remedy.
            return tr(
                "At the threshold {value} its {set} accuracy is {right}, and always answering the "
                "commonest class gets {share}. At {middle} it gets {usual}.",
                value=show(e.threshold),
                set=tr("training") if set == TRAINING else tr("validation"),
                middle=show(USUAL_THRESHOLD),
                usual=marked(show_percent(usual.values[set, ACCURACY]), usual.is_estimate),
                **shares,
            ), None
        if set == TRAINING:
            return tr(
                "It gets {right} of the training examples right. "
                "Always answering the commonest class gets {share}.",
                **shares,
            ), remedies.usual_network(e.compiled.project)
        if e.compiled.examples.counts[set] >= 20:
            return tr(
                "It gets {right} of the validation examples right, and the commonest class gets "
                "{share}. The inputs may say little about the target.",
                **shares,
            ), None
    return None
