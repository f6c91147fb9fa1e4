"""Homework: each student's own starting weights, which make the same work of what is asked.

A pool of starts is trained as one stack, once for the class. A name and a draw then pick among
those that need as many corrections, or move as many weights, in the examples asked about.
"""

import contextlib
import zlib
from functools import lru_cache
from unicodedata import normalize

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.attention import SHARE
from neurosim.engine.layers.spec import Form
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.trainer import Trainer
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.project.schema.markbook import StudentWork
from neurosim.teaching.exercises import variants

_POOL, _MOST_UPDATES = 2048, 200
# Homework from before 0.2 gave a perceptron that learns within this many epochs.
_NAMED_EPOCHS = 6


def version(start: Project, work: StudentWork, asked: tuple[int, ...]) -> Project:
    """A scene as it starts for this student. A change here would mark old hand-ins wrongly."""
    key = " ".join(sorted(normalize("NFC", work.student).casefold().split()))
    if work.draw is None:
        with contextlib.suppress(InputError):
            return variants.named_variant(start, key, _NAMED_EPOCHS)
    else:
        key += f"#{work.draw}"
        architecture, starts, fitting = _pool(start, asked)
        if len(fitting):
            # The nearest that fits, so that a start on the edge of fitting moves nobody else.
            place = int(variants.chance_of(key).words(RandomStream.START, 0, 1)[0]) % _POOL
            own = starts[fitting[fitting.searchsorted(place) - 1]]
            return edits.with_matrices(start, architecture.specs, architecture.matrices(own))
    # Too large for a pool: a seeded start, in two decimals.
    drawn = edits.new_start(start, zlib.crc32(key.encode(errors="replace")))
    return edits.with_weights(start, CompiledProject(drawn).start.round(2) + 0.0)


@lru_cache(maxsize=32)
def _pool(start: Project, asked: tuple[int, ...]) -> tuple[Architecture, Array, Array]:
    """The starts, and the places of those that take the usual amount of work."""
    compiled = CompiledProject(start)
    updates = {compiled.updates_at(example) for example in asked}
    is_large = (
        compiled.architecture.parameter_count > variants.MOST_WEIGHTS
        or compiled.training_count > variants.MOST_EXAMPLES
    )
    if is_large or max(updates) > _MOST_UPDATES:
        return compiled.architecture, np.empty(0), np.empty(0, int)
    starts = variants.draw_starts(compiled, SeededRandom(0), 0, _POOL, *_digits(compiled))
    trainer, effort = variants.stack_of(compiled, starts), np.zeros(_POOL, int)
    is_perceptron = start.training.rule == "perceptron"
    for update in range(max(updates) + 1):
        before = trainer.parameters.copy()
        trainer.advance(1)
        moved = (trainer.parameters != before).sum(axis=1) * (update in updates)
        effort += moved > 0 if is_perceptron else moved
    uneven = _uneven_rows(trainer)
    sound = variants.are_sound(trainer.parameters) & (uneven == uneven.max())
    # Most of the units should be at work, and a perceptron should have something to correct.
    efforts = effort[sound & (effort > 0)]
    usual = (
        np.quantile(efforts, 0.5 if is_perceptron else 0.7, method="lower") if len(efforts) else 0
    )
    return compiled.architecture, starts, np.flatnonzero(sound & (effort == usual))


def _uneven_rows(trainer: Trainer) -> Array:
    """For each start. A row of attention whose scores are all alike needs no working."""
    count = np.zeros(_POOL, int)
    for layer in trainer.networks[0].layers:
        if shares := [each for key, each in layer.reveal().items() if key.symbol == SHARE.symbol]:
            count += np.count_nonzero(np.ptp(shares, axis=0) > 1e-9, axis=(1, 2))
    return count


# Filters and attention that start with whole numbers keep small ones.
_WHOLE_DIGITS: dict[Form, range] = {"maps": range(-1, 3), "sequence": range(-1, 2)}


def _digits(compiled: CompiledProject) -> tuple[int, Array]:
    """Return the number of decimals of a student's weights, and the digits that they may have."""
    whole_digits = _WHOLE_DIGITS.get(compiled.architecture.form)
    if whole_digits and np.array_equal(compiled.start, compiled.start.round()):
        return 0, np.array(whole_digits)
    decimals, digits = variants.digits_of(compiled)
    # A 0 would spare the student some work.
    return decimals, digits[digits != 0]
