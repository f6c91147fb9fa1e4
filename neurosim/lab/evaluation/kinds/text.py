"""A text: the losses of guessing blindly, and of counting pairs of tokens."""

import numpy as np

from neurosim.data.split import TRAINING
from neurosim.data.text.data import TextData
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.kinds.table import Baseline, TableEvaluation
from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject


class TextEvaluation(TableEvaluation):
    """A language model has to do better than a table of which token follows which."""

    data: TextData

    def baselines(self, set_index: int) -> list[Baseline]:
        head = self.compiled.architecture.heads[0]
        if not head.is_numbered or head.loss != "categorical_log":
            return []
        pairs = _pair_counting_loss(self.compiled, self.data, set_index)
        return [
            Baseline("blind", tr_noop("a blind guess"), float(np.log(head.units))),
            Baseline("pairs", tr_noop("counting pairs"), pairs),
        ]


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
