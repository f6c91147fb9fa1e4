"""The diagnoses of how well a network fits: too little, too closely, or not at all.

Each public function returns what it found, or None if the run does not have that fault.
"""

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.diagnoses import remedies
from neurosim.lab.diagnoses.evidence import BaselineComparison, BaselineModel, Evidence
from neurosim.lab.diagnoses.remedies import Finding
from neurosim.lab.evaluation import baseline_models
from neurosim.lab.evaluation.kinds import evaluation_for
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD
from neurosim.lab.score_texts import marked
from neurosim.language import show, show_count, show_percent, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.presets.defaults import project_for
from neurosim.project.presets.families import model_of
from neurosim.project.target_coding import is_truth_table

# A smaller set is an exercise for the pencil, and proves nothing.
_LEAST_ROWS = 20
_BASELINES = (
    (baseline_models.nearest, tr_noop("Copying from the nearest examples gets {score}.")),
    (baseline_models.straight, tr_noop("A straight-line fit gets {score}.")),
)


def underfitting(evidence: Evidence) -> Finding | None:
    """Find a high loss that cannot be mere noise, because a simple baseline does clearly better."""
    compiled = evidence.compiled
    if not evidence.has_had_epochs or compiled.is_perceptron_or_adaline:
        return None
    if evidence.smoothed_loss < 0.03 * evidence.guessing_loss:
        return None
    # Any baseline that sees an autoencoder's inputs has been handed its targets.
    if compiled.training_count < _LEAST_ROWS or compiled.project.data.autoencode:
        return None
    # A baseline knows nothing of tokens or of positions.
    if compiled.project.data.has_tokens or evidence.architecture.answers_each_position:
        return None
    for baseline, sentence in _BASELINES:
        # A threshold far from the middle costs any network accuracy, which is no fault of its fit.
        lost = _lost_comparisons(evidence, baseline, USUAL_THRESHOLD)
        if lost and evidence.threshold != USUAL_THRESHOLD:
            lost = _lost_comparisons(evidence, baseline, evidence.threshold)
        if not lost:
            continue
        worst = min(lost, key=_error_ratio)
        sentences = [
            _network_score_text(evidence, worst),
            tr(sentence, score=_score_text(evidence, worst.head, worst.baseline_errors)),
            *_reasons_for_underfitting(evidence),
        ]
        return Finding(" ".join(sentences), remedies.stronger_network(compiled.project))
    return None


def _error_ratio(comparison: BaselineComparison) -> float:
    return float(comparison.baseline_errors.mean() / comparison.network_errors.mean())


def _lost_comparisons(
    evidence: Evidence, baseline: BaselineModel, threshold: float
) -> list[BaselineComparison]:
    comparisons = evidence.compare_with(baseline, threshold)
    return [comparison for comparison in comparisons if _is_lost(evidence, comparison)]


def _is_lost(evidence: Evidence, comparison: BaselineComparison) -> bool:
    """Return whether the baseline wins by a gap that matters, and is too large to be chance."""
    compiled = evidence.compiled
    head = evidence.architecture.heads[comparison.head]
    gaps = comparison.network_errors - comparison.baseline_errors
    if head.is_class:
        least_gap = 0.05
    else:
        least_gap = 0.1 * compiled.target_values[: compiled.training_count, head.first].var()
    chance_gap = 2.5 * gaps.std() / np.sqrt(len(gaps))
    return bool(gaps.mean() > max(least_gap, 0.25 * comparison.network_errors.mean(), chance_gap))


def _score_text(evidence: Evidence, head: int, errors: Array) -> str:
    """Return the accuracy or the RMSE for one target, from the errors on the compared rows."""
    target = evidence.compiled.targets[head]
    if target.is_class:
        text = show_percent(1 - errors.mean())
    else:
        text = show(np.sqrt(errors.mean()) * target.spread, 3)
    return marked(text, is_estimate=len(errors) < evidence.compiled.training_count)


def _network_score_text(evidence: Evidence, comparison: BaselineComparison) -> str:
    """Say how the network does on one target. With no other target, that is the run's score."""
    target = evidence.compiled.targets[comparison.head]
    is_only_target = len(evidence.compiled.targets) == 1
    score = _score_text(evidence, comparison.head, comparison.network_errors)
    if target.is_class:
        if is_only_target:
            score = evidence.accuracy_text(TRAINING)
        text = tr("On training examples it gets {score} right.", score=score)
    else:
        if is_only_target and np.isfinite(evidence.scores_now.rmse[TRAINING]):
            score = show(evidence.scores_now.rmse[TRAINING], 3)
        text = tr("On training examples its typical error (RMSE) is {score}.", score=score)
    return text if is_only_target else f"{target.name}: {text}"


def _reasons_for_underfitting(evidence: Evidence) -> list[str]:
    """Return the likely reasons, found by comparing the project with the usual one for its data."""
    project = evidence.compiled.project
    usual = CompiledProject(project_for(project.data, model=model_of(project)))
    usual_training = usual.project.training
    if evidence.training.l1 + evidence.training.l2 > max(5 * usual_training.l2, 0.005):
        return [tr("The penalty may be too strong.")]

    is_falling = evidence.losses[-1] < 0.95 * evidence.losses[evidence.epochs * 3 // 4]
    updates = evidence.epochs * evidence.compiled.updates_per_epoch
    was_brief = updates < usual_training.epochs * usual.updates_per_epoch / 4
    needs_time = is_falling or was_brief
    is_small = sum(evidence.architecture.sizes[1:-1]) < sum(usual.architecture.sizes[1:-1]) / 2
    reasons = []
    if is_small or not needs_time:
        reasons.append(tr("It may need more units."))
    if needs_time:
        reasons.append(tr("It may need more epochs."))
    return reasons


def overfitting(evidence: Evidence) -> Finding | None:
    """Find a validation loss that has risen clearly while the training loss went on falling."""
    compiled = evidence.compiled
    if (
        not compiled.examples.counts[VALIDATION]
        or compiled.is_perceptron_or_adaline
        or evidence.epochs < 10
    ):
        return None
    validation_losses = evidence.scores[:, VALIDATION, LOSS]
    best = int(validation_losses.argmin())
    # These are medians, so that neither one lucky epoch nor one spike counts.
    at_best = np.median(validation_losses[max(best - 2, 0) : best + 3])
    lately = np.median(validation_losses[-len(evidence.recent_losses) :])
    rise = min(lately, validation_losses[-1]) - at_best
    training_loss = evidence.smoothed_loss
    guessing_loss = evidence.guessing_loss
    is_large = rise > max(0.3 * at_best, 0.2 * guessing_loss) and training_loss < 0.6 * lately
    # On easy data, a rise that is small beside the guess may still double the validation loss.
    is_memorised = rise > max(0.5 * at_best, 0.02 * guessing_loss) and training_loss < 0.1 * lately
    if not ((is_large or is_memorised) and training_loss < evidence.losses[best]):
        return None
    text = tr(
        "Since epoch {best} the validation loss has risen from {low} to {high}, "
        "while the training loss fell from {start} to {now}.",
        best=show_count(best),
        low=evidence.loss_text(VALIDATION, best, digits=3),
        high=evidence.loss_text(VALIDATION, digits=3),
        start=evidence.loss_text(TRAINING, best, digits=3),
        now=evidence.loss_text(TRAINING, digits=3),
    )
    return Finding(text, remedies.stop_early(_patience_to_reach(validation_losses[: best + 1])))


def _patience_to_reach(validation_losses: Array) -> int:
    """Return a multiple of ten epochs that outlasts every pause between two record lows."""
    lowest_so_far = np.minimum.accumulate(validation_losses)
    record_epochs = np.flatnonzero(np.diff(lowest_so_far, prepend=np.inf))
    longest_pause = int(np.diff(record_epochs).max(initial=0))
    return 10 * (longest_pause // 10 + 1)


def stuck(evidence: Evidence) -> Finding | None:
    """Find a truth table with a row that stays wrong. It has no noise, so that is a failure."""
    project = evidence.compiled.project
    earlier_lowest = evidence.losses[: evidence.epochs * 3 // 4 + 1].min()
    is_flat = (
        evidence.is_over and evidence.epochs >= 50 and evidence.losses.min() > 0.95 * earlier_lowest
    )
    has_wrong_row = evidence.scores[-1, TRAINING, ACCURACY] < 1
    if not (is_flat and has_wrong_row and is_truth_table(project.data)):
        return None
    # The curves are at the usual threshold, and the user's may get every row right.
    if not evidence.scores_now.values[TRAINING, ACCURACY] < 1:
        return None
    text = tr(
        "The loss has stopped falling at {loss}, with only {share} of the rows right.",
        loss=evidence.loss_text(digits=3),
        share=evidence.accuracy_text(TRAINING),
    )
    return Finding(text, remedies.usual_network(project))


def repeating_last_value(evidence: Evidence) -> Finding | None:
    """Find a forecast that does no better than copying the latest value, despite good curves."""
    compiled = evidence.compiled
    has_validation = compiled.examples.counts[VALIDATION] > 0
    if not (evidence.is_over and has_validation):
        return None
    baseline_rmse = evaluation_for(compiled).last_value_rmse(VALIDATION)
    if not baseline_rmse:
        return None
    loss = evidence.scores_now.values[VALIDATION, LOSS]
    mean_squared_error = 2 * loss if evidence.architecture.conventions.half else loss
    network_rmse = np.sqrt(mean_squared_error) * compiled.targets[0].spread
    if network_rmse < 0.97 * baseline_rmse:
        return None
    text = tr(
        "Its typical error on the validation dates is {ours}, and “the same as last time” has "
        "{theirs}. The past may say little about the next change.",
        ours=marked(show(network_rmse, 3), evidence.scores_now.is_estimate),
        theirs=show(baseline_rmse, 3),
    )
    return Finding(text, remedy=None)


def guessing(evidence: Evidence) -> Finding | None:
    """Find an accuracy that is hardly above that of always answering the commonest class."""
    if not evidence.is_over:
        return None
    return _guessing_on(evidence, TRAINING) or _guessing_on(evidence, VALIDATION)


def _guessing_on(evidence: Evidence, set_index: int) -> Finding | None:
    commonest = evidence.commonest_class_accuracy(set_index)
    if commonest is None or commonest == 1:
        return None
    enough = commonest + 0.1 * (1 - commonest)
    if not evidence.scores_now.values[set_index, ACCURACY] <= enough:
        return None
    right = evidence.accuracy_text(set_index)
    share = show_percent(commonest)

    usual = evidence.scores_at_usual_threshold
    if usual.values[set_index, ACCURACY] > enough:
        # The network has learned, so another one would be no remedy.
        text = tr(
            "At the threshold {value} its {set} accuracy is {right}, and always answering the "
            "commonest class gets {share}. At {middle} it gets {usual}.",
            value=show(evidence.threshold),
            set=tr("training") if set_index == TRAINING else tr("validation"),
            right=right,
            share=share,
            middle=show(USUAL_THRESHOLD),
            usual=marked(show_percent(usual.values[set_index, ACCURACY]), usual.is_estimate),
        )
        return Finding(text, remedy=None)
    if set_index == TRAINING:
        text = tr(
            "It gets {right} of the training examples right. "
            "Always answering the commonest class gets {share}.",
            right=right,
            share=share,
        )
        return Finding(text, remedies.usual_network(evidence.compiled.project))
    if evidence.compiled.examples.counts[set_index] < _LEAST_ROWS:
        return None
    text = tr(
        "It gets {right} of the validation examples right, and the commonest class gets "
        "{share}. The inputs may say little about the target.",
        right=right,
        share=share,
    )
    return Finding(text, remedy=None)
