"""The test set's scores. Weights that have been scored once can be seen again with no new look."""

import re
from functools import lru_cache
from hashlib import blake2b

import numpy as np

from neurosim.data.split import TEST
from neurosim.engine.pencil import Array, floats
from neurosim.lab.moment import Moment
from neurosim.lab.scoring import Report, report
from neurosim.project.document import Project, TestScore
from neurosim.project.problem import Problem


def opened(problem: Problem, weights: Array) -> TestScore:
    scores = report(problem, weights, TEST) or ()
    finite = (score if score is not None and np.isfinite(score) else None for score in scores)
    return TestScore(_digest(problem, weights), *finite)


def seen(project: Project, moment: Moment) -> Report | None:
    """The scores of the weights on screen, if the test set has been opened on them."""
    if not project.test_scores:
        return None
    # A new LSTM had 1 as its forget bias, and a saved one 1.0. Format 2 has digests of both.
    digests = [_digest(moment.problem, moment.weights, point) for point in (".0", "")]
    for score in project.test_scores:
        if score.digest in digests:
            return Report(np.inf if score.loss is None else score.loss, score.accuracy, score.rmse)
    return None


def _digest(problem: Problem, weights: Array, point: str = ".0") -> str:
    return blake2b(_setting(problem, point) + _bytes(floats(weights)), digest_size=16).hexdigest()


@lru_cache(maxsize=2)
def _setting(problem: Problem, point: str) -> bytes:
    """All else that the scores depend on, as the project has it and so on any processor."""
    project, sets = problem.project, problem.examples.sets
    data, conventions = project.data, project.conventions
    words = (
        *(data.inputs, data.targets, data.categories, data.features, data.scale),
        [layer.activation for layer in project.network.layers],
        *([] if project.network.is_plain else [[(p.kind, p.reads) for p in problem.shape.plans]]),
        *(
            re.sub(r"(forget_bias=-?\d+)(\.0)?(?=[,)])", rf"\g<1>{point}", repr(plan))
            for plan in problem.shape.plans
            if plan.shares_weights
        ),
        *([data.words, data.tokens] if data.words or data.tokens else []),
        *(head.cutoff for head in problem.shape.heads if head.cutoff),
        [head.loss for head in problem.shape.heads],
        (conventions.half, conventions.step_at_zero, float(conventions.dead_zone or 0)),
    )
    cells = _bytes(sets) + _bytes(data.rows.values[sets == TEST])
    return blake2b(ascii(words).encode() + cells).digest()


def _bytes(values: Array) -> bytes:
    return bytes(np.nan_to_num(values.astype("<f8") + 0.0, nan=np.inf).tobytes())
