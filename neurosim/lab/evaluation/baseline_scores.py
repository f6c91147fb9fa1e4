"""The scores to beat: what a text or a series gives away without any network."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.data.text.data import TextData
from neurosim.lab.evaluation.forecasts import same_as_last
from neurosim.language import tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject


class Baseline(NamedTuple):
    key: str
    # For `tr`.
    name: str
    loss: float
    rmse: float | None = None


@lru_cache(maxsize=2)
def baselines(compiled: CompiledProject) -> list[Baseline]:
    """On the validation rows, if there are any."""
    data, head = compiled.project.data, compiled.architecture.heads[0]
    set = VALIDATION if compiled.examples.counts[VALIDATION] else TRAINING
    if data.series and head.loss == "squared" and not head.levels:
        rmse = same_as_last(compiled, set)
        loss = (rmse / compiled.targets[0].spread) ** 2 / (
            1 + compiled.architecture.conventions.half
        )
        return [Baseline("same_as_last", tr_noop("the same as last time"), float(loss), rmse)]
    if isinstance(data, TextData) and head.is_numbered and head.loss == "categorical_log":
        return [
            Baseline("blind", tr_noop("a blind guess"), float(np.log(head.units))),
            Baseline("pairs", tr_noop("counting pairs"), _pairs(compiled, data, set)),
        ]
    return []


def _pairs(compiled: CompiledProject, data: TextData, set: int) -> float:
    """The loss of guessing each token from how often it followed the one before in training."""
    kinds, length = compiled.architecture.heads[0].units, compiled.architecture.sequence_length

    def pairs(span: slice) -> tuple[np.ndarray, np.ndarray]:
        wanted = compiled.target_values[span]
        is_scored = wanted[:, length:] > 0
        # Where rows overlap, each pair is counted once.
        is_scored[:-1, data.hop :] = False
        before, after = compiled.inputs[span][:, :length], wanted[:, :length]
        return before[is_scored].astype(int), after[is_scored].astype(int)

    before, after = pairs(compiled.examples.span(TRAINING))
    counts = np.bincount(before * kinds + after, minlength=kinds**2).reshape(kinds, kinds)
    # A pair that was never met still has a chance, by how common its second token is.
    common = (counts.sum(axis=0) + 1) / (len(after) + kinds)
    room = np.count_nonzero(counts, axis=1) + 1
    before, after = pairs(compiled.examples.span(set))
    found = counts[before, after] + room[before] * common[after]
    return float(-np.log(found / (counts.sum(axis=1) + room)[before]).mean())
