"""Homework: each student's own starting weights, which make the same work of what is asked.

A pool of starts is trained as one stack, once for the class. A name and a draw then pick among
those that need as many corrections, or move as many weights, in the examples asked about.
"""

import contextlib
import zlib
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from neurosim.engine.chance import Chance, Use
from neurosim.engine.layers.attention import SHARE
from neurosim.engine.learner import Learner
from neurosim.engine.pencil import Array
from neurosim.engine.shape import Shape
from neurosim.language import InputError
from neurosim.project import edits
from neurosim.project.document import Project
from neurosim.project.markbook import Work
from neurosim.project.problem import Problem
from neurosim.teaching import variants

_POOL, _MOST_UPDATES = 2048, 200
# Homework from before 0.2 gave a perceptron that learns within this many epochs.
_NAMED_EPOCHS = 6


def version(start: Project, work: Work, asked: tuple[int, ...]) -> Project:
    """A scene as it starts for this student. A change here would mark old hand-ins wrongly."""
    key = " ".join(sorted(normalize("NFC", work.student).casefold().split()))
    if work.draw is None:
        with contextlib.suppress(InputError):
            return variants.named_variant(start, key, _NAMED_EPOCHS)
    else:
        key += f"#{work.draw}"
        shape, starts, fitting = _pool(start, asked)
        if len(fitting):
            # The nearest that fits, so that a start on the edge of fitting moves nobody else.
            place = int(variants.chance_of(key).words(Use.START, 0, 1)[0]) % _POOL
            own = starts[fitting[fitting.searchsorted(place) - 1]]
            return edits.with_matrices(start, shape.plans, shape.matrices(own))
    # Too large for a pool: a seeded start, in two decimals.
    drawn = edits.new_start(start, zlib.crc32(key.encode(errors="replace")))
    return edits.with_weights(start, Problem(drawn).start.round(2) + 0.0)


@lru_cache(maxsize=32)
def _pool(start: Project, asked: tuple[int, ...]) -> tuple[Shape, Array, Array]:
    """The starts, and the places of those that take the usual amount of work."""
    problem = Problem(start)
    updates = {problem.updates_at(example) for example in asked}
    is_large = problem.shape.count > variants.MOST_WEIGHTS or problem.count > variants.MOST_EXAMPLES
    if is_large or max(updates) > _MOST_UPDATES:
        return problem.shape, np.empty(0), np.empty(0, int)
    starts = variants.draw_starts(problem, Chance(0), 0, _POOL, *_digits(problem))
    learner, effort = variants.stack_of(problem, starts), np.zeros(_POOL, int)
    is_perceptron = start.training.rule == "perceptron"
    for update in range(max(updates) + 1):
        before = learner.parameters.copy()
        learner.advance(1)
        moved = (learner.parameters != before).sum(axis=1) * (update in updates)
        effort += moved > 0 if is_perceptron else moved
    uneven = _uneven_rows(learner)
    sound = variants.are_sound(learner.parameters) & (uneven == uneven.max())
    # Most of the units should be at work, and a perceptron should have something to correct.
    efforts = effort[sound & (effort > 0)]
    usual = (
        np.quantile(efforts, 0.5 if is_perceptron else 0.7, method="lower") if len(efforts) else 0
    )
    return problem.shape, starts, np.flatnonzero(sound & (effort == usual))


def _uneven_rows(learner: Learner) -> Array:
    """For each start. A row of attention whose scores are all alike needs no working."""
    count = np.zeros(_POOL, int)
    for layer in learner.networks[0].layers:
        if shares := [each for key, each in layer.reveal().items() if key.symbol == SHARE.symbol]:
            count += np.count_nonzero(np.ptp(shares, axis=0) > 1e-9, axis=(1, 2))
    return count


def _digits(problem: Problem) -> tuple[int, Array]:
    """Filters and attention keep small whole numbers. Elsewhere a 0 would spare some work."""
    if problem.shape.has_positions and np.array_equal(problem.start, problem.start.round()):
        return 0, np.arange(-1, 3 if problem.shape.has_maps else 2)
    decimals, digits = variants.digits_of(problem)
    return decimals, digits[digits != 0]
