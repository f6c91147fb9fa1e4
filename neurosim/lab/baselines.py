"""The scores to beat: what a text or a series gives away without any network."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.lab.forecasts import same_as_last
from neurosim.language import later
from neurosim.project.problem import Problem


class Baseline(NamedTuple):
    key: str
    # For `tr`.
    name: str
    loss: float
    rmse: float | None = None


@lru_cache(maxsize=2)
def baselines(problem: Problem) -> list[Baseline]:
    """On the validation rows, if there are any."""
    data, head = problem.project.data, problem.shape.heads[0]
    set = VALIDATION if problem.examples.counts[VALIDATION] else TRAINING
    if data.series and head.loss == "squared" and not head.levels:
        rmse = same_as_last(problem, set)
        loss = (rmse / problem.targets[0].spread) ** 2 / (1 + problem.shape.conventions.half)
        return [Baseline("same_as_last", later("the same as last time"), float(loss), rmse)]
    if data.text and head.is_numbered and head.loss == "categorical_log":
        return [
            Baseline("blind", later("a blind guess"), float(np.log(head.units))),
            Baseline("pairs", later("counting pairs"), _pairs(problem, set)),
        ]
    return []


def _pairs(problem: Problem, set: int) -> float:
    """The loss of guessing each token from how often it followed the one before in training."""
    kinds, length = problem.shape.heads[0].units, problem.shape.length

    def pairs(span: slice) -> tuple[np.ndarray, np.ndarray]:
        wanted = problem.wanted[span]
        is_scored = wanted[:, length:] > 0
        # Where rows overlap, each pair is counted once.
        is_scored[:-1, problem.project.data.hop :] = False
        before, after = problem.inputs[span][:, :length], wanted[:, :length]
        return before[is_scored].astype(int), after[is_scored].astype(int)

    before, after = pairs(problem.examples.span(TRAINING))
    counts = np.bincount(before * kinds + after, minlength=kinds**2).reshape(kinds, kinds)
    # A pair that was never met still has a chance, by how common its second token is.
    common = (counts.sum(axis=0) + 1) / (len(after) + kinds)
    room = np.count_nonzero(counts, axis=1) + 1
    before, after = pairs(problem.examples.span(set))
    found = counts[before, after] + room[before] * common[after]
    return float(-np.log(found / (counts.sum(axis=1) + room)[before]).mean())
