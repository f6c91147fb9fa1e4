"""The scores to beat: what a text or a series gives away without any network."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.series.data import SeriesData
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.data.text.data import TextData
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.forecasts import same_as_last
from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject


class Baseline(NamedTuple):
    """The score of one simple way of answering."""

    key: str
    # It is in English, to be passed through `tr`.
    name: str
    loss: float
    rmse: float | None = None


@lru_cache(maxsize=2)
def baselines(compiled: CompiledProject) -> list[Baseline]:
    """Return the baselines that suit the data, on the validation rows or else the training rows."""
    data = compiled.project.data
    head = compiled.architecture.heads[0]
    set_index = VALIDATION if compiled.examples.counts[VALIDATION] else TRAINING
    if isinstance(data, SeriesData) and head.loss == "squared" and not head.levels:
        rmse = same_as_last(compiled, set_index)
        loss = (rmse / compiled.targets[0].spread) ** 2
        if compiled.architecture.conventions.half:
            loss /= 2
        return [Baseline("same_as_last", tr_noop("the same as last time"), float(loss), rmse)]
    if isinstance(data, TextData) and head.is_numbered and head.loss == "categorical_log":
        return [
            Baseline("blind", tr_noop("a blind guess"), float(np.log(head.units))),
            Baseline(
                "pairs", tr_noop("counting pairs"), _pair_counting_loss(compiled, data, set_index)
            ),
        ]
    return []


def _pair_counting_loss(compiled: CompiledProject, data: TextData, set_index: int) -> float:
    """Return the loss of guessing each token by how often it followed the previous in training."""
    vocabulary = compiled.architecture.heads[0].units
    previous, following = _token_pairs(compiled, data, TRAINING)
    counts = np.bincount(previous * vocabulary + following, minlength=vocabulary**2)
    counts = counts.reshape(vocabulary, vocabulary)
    # A pair that was never met still has a chance, by how common its second token is. A token that
    # has had many different followers sets more extra counts aside for that.
    frequencies = (counts.sum(axis=0) + 1) / (len(following) + vocabulary)
    extra_counts = np.count_nonzero(counts, axis=1) + 1
    totals = counts.sum(axis=1) + extra_counts

    previous, following = _token_pairs(compiled, data, set_index)
    smoothed = counts[previous, following] + extra_counts[previous] * frequencies[following]
    return float(-np.log(smoothed / totals[previous]).mean())


def _token_pairs(compiled: CompiledProject, data: TextData, set_index: int) -> tuple[Array, Array]:
    """Return each token of a set that has a target, and the token that follows it."""
    length = compiled.architecture.sequence_length
    span = compiled.examples.span(set_index)
    targets = compiled.target_values[span]
    is_scored = targets[:, length:] > 0
    # Where rows overlap, each pair is counted once.
    is_scored[:-1, data.hop :] = False
    previous = compiled.inputs[span][:, :length]
    following = targets[:, :length]
    return previous[is_scored].astype(int), following[is_scored].astype(int)
