"""Each student's own starting weights in homework, chosen so that all have the same amount of work.

A pool of starts is trained as one stack (see `start_stacks.py`), once for the class. The suitable
ones need the usual number of corrections, or move the usual number of weights, in the examples
that are asked about. A student's name and draw (see `homework/class_lists.py`) pick one of those.

The weights are never saved: marking derives them again. So any change to what this module returns
would mark earlier hand-ins wrongly.
"""

import zlib
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.attention import SHARE
from neurosim.engine.layers.spec import Form
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.trainer import Trainer
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.teaching.exercises import start_stacks
from neurosim.teaching.exercises.start_stacks import WeightDigits

_POOL_SIZE = 2048
# No pool is trained for a question that comes after more updates than this.
_MOST_UPDATES = 200
# Filters and attention that start with whole numbers get these small ones.
_WHOLE_DIGITS: dict[Form, range] = {"maps": range(-1, 3), "sequence": range(-1, 2)}


class _StartPool(NamedTuple):
    """The starts that a class's students choose from."""

    architecture: Architecture
    # Of shape (_POOL_SIZE, weights).
    starts: Array
    # The rows of `starts` that take the usual amount of work, in rising order.
    suitable: Array


def student_start(
    project: Project, student: str, draw: int, asked_examples: tuple[int, ...]
) -> Project:
    """Return a scene's project with this student's starting weights."""
    key = f"{name_key(student)}#{draw}"
    pool = _start_pool(project, asked_examples)
    if pool is None:
        return seeded_start(project, key)
    # The key picks a row of the whole pool, and the suitable row before that one is taken. So if
    # one borderline start is judged differently on another computer, no other student is moved.
    row = int(start_stacks.random_for(key).words(RandomStream.START, 0, 1)[0]) % _POOL_SIZE
    start = pool.starts[pool.suitable[pool.suitable.searchsorted(row) - 1]]
    return edits.with_matrices(project, pool.architecture.specs, pool.architecture.matrices(start))


def name_key(student: str) -> str:
    """Return a name in a form that does not depend on its case or the order of its words."""
    return " ".join(sorted(normalize("NFC", student).casefold().split()))


def seeded_start(project: Project, key: str) -> Project:
    """Return the project with ordinary random weights, seeded by a key, in two decimals."""
    reseeded = edits.new_start(project, zlib.crc32(key.encode(errors="replace")))
    # Adding 0.0 turns −0.0 into 0.0.
    return edits.with_weights(project, CompiledProject(reseeded).start.round(2) + 0.0)


@lru_cache(maxsize=32)
def _start_pool(project: Project, asked_examples: tuple[int, ...]) -> _StartPool | None:
    """Draw and train a pool. Return None if the project is too large, or if no start suits."""
    compiled = CompiledProject(project)
    asked_updates = {compiled.updates_at(example) for example in asked_examples}
    if start_stacks.is_too_large_for_pencil(compiled) or max(asked_updates) > _MOST_UPDATES:
        return None
    starts = start_stacks.draw_starts(compiled, SeededRandom(0), 0, _POOL_SIZE, _digits(compiled))
    trainer = start_stacks.stack_trainer(compiled, starts)
    is_perceptron = project.training.rule == "perceptron"

    effort = np.zeros(_POOL_SIZE, int)
    for update in range(max(asked_updates) + 1):
        before = trainer.parameters.copy()
        trainer.advance(1)
        if update in asked_updates:
            moved_weights = (trainer.parameters != before).sum(axis=1)
            # A perceptron's work is counted in corrections, however many weights each moves.
            effort += np.minimum(moved_weights, 1) if is_perceptron else moved_weights

    uneven_rows = _count_uneven_attention_rows(trainer)
    is_usable = start_stacks.have_small_weights(trainer.parameters)
    is_usable &= uneven_rows == uneven_rows.max()
    # Most of the units should be at work, and a perceptron should have something to correct.
    efforts = effort[is_usable & (effort > 0)]
    quantile = 0.5 if is_perceptron else 0.7
    usual_effort = np.quantile(efforts, quantile, method="lower") if len(efforts) else 0
    suitable = np.flatnonzero(is_usable & (effort == usual_effort))
    return _StartPool(compiled.architecture, starts, suitable) if len(suitable) else None


def _count_uneven_attention_rows(trainer: Trainer) -> Array:
    """Return, for each start, how many rows of attention have shares that are not all equal.

    A row whose scores are all alike needs no working.
    """
    count = np.zeros(_POOL_SIZE, int)
    for layer in trainer.networks[0].layers:
        shares = [array for inner, array in layer.reveal().items() if inner.symbol == SHARE.symbol]
        if shares:
            count += np.count_nonzero(np.ptp(shares, axis=0) > 1e-9, axis=(1, 2))
    return count


def _digits(compiled: CompiledProject) -> WeightDigits:
    whole_digits = _WHOLE_DIGITS.get(compiled.architecture.form)
    if whole_digits and start_stacks.has_whole_weights(compiled):
        return WeightDigits(0, np.array(whole_digits))
    decimals, digits = start_stacks.usual_digits(compiled)
    # A 0 would spare the student some work.
    return WeightDigits(decimals, digits[digits != 0])
