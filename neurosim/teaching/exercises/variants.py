"""Worksheets: the same exercise with other numbers for each student, and the same amount of work.

Many starts are drawn and trained at once, as one stack. A fixed trial of them sets how much work
an exercise should be, and each student gets one that matches it.
"""

import dataclasses
import hashlib
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.batches import TrainingSetup
from neurosim.engine.example_sources import AugmentedSource, TableSource
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.trainer import Trainer
from neurosim.lab.runs.run import Run
from neurosim.language import EpochsError, InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project

MOST_WEIGHTS, MOST_EXAMPLES = 60, 40
# Starts are judged on at most this many epochs.
HORIZON = 40
_TRIAL, _DRAWN, _FIRST = 1024, 256, 32
# This many stacks in a row with nothing new mean that there is nothing more to find.
_MOST_VAIN = 40
# After this many with no new ending, the endings may come round again.
_MOST_REPEATING = 8
# So few weights have too few starts for a class, so the examples change order as well.
_FEW_WEIGHTS = 4
_LARGEST_WEIGHT = 100


class Effort(NamedTuple):
    # The perceptron's first clean epoch; 0 if there is none to reach.
    epochs: int
    # The perceptron's corrections, or how many of another network's weights move.
    changes: int


@lru_cache(maxsize=8)
def named_variant(project: Project, key: str, epochs: int) -> Project:
    """What homework from before 0.2 showed this student, and must still be marked against.

    `is_old`, below, is its way: a correction more or less, and a perceptron's smaller weights.
    """
    compiled, goal = CompiledProject(project), usual_effort(project, epochs, is_old=True)
    for stack in range(1, _MOST_VAIN + 1):
        for start, order, _ in _fitting(compiled, chance_of(key), stack, goal, epochs, is_old=True):
            made = _made(compiled, start, order)
            if not goal.epochs or _converges(Run(CompiledProject(made)), goal.epochs):
                return made
    raise _too_few(0)


def variant_runs(project: Project, key: str | int, epochs: int) -> Iterator[Run]:
    """A run from each different start, for as long as there are new ones; then InputError.

    No two end on the same weights, until all of the endings have been used.
    """
    project = replace(project, run=None, runs=())
    compiled, goal = CompiledProject(project), usual_effort(project, epochs)
    random, seen, endings = chance_of(key), set[bytes](), set[bytes]()
    stack = latest = 0
    while (stack := stack + 1) <= latest + _MOST_VAIN:
        if stack > latest + _MOST_REPEATING:
            endings.clear()
        for start, order, ending in _fitting(compiled, random, stack, goal, epochs):
            if ending in endings:
                continue
            made = _made(compiled, start, order)
            mark = start.tobytes() + made.data.rows.values.tobytes()
            if mark in seen:
                continue
            run = Run(CompiledProject(made))
            if not goal.epochs or _converges(run, goal.epochs):
                seen.add(mark)
                endings.add(ending)
                latest = stack
                yield run
    raise _too_few(len(seen))


def chance_of(key: str | int) -> SeededRandom:
    return SeededRandom(
        int.from_bytes(hashlib.sha256(str(key).encode(errors="replace")).digest()[:16])
    )


def _fitting(
    compiled: CompiledProject,
    random: SeededRandom,
    stack: int,
    goal: Effort,
    epochs: int,
    is_old: bool = False,
) -> Iterator[tuple[Array, Array, bytes]]:
    """Those of a stack that take the work wanted: the start, the order and the last weights."""
    starts, orders = _draw(compiled, random, stack, _DRAWN, is_old)
    horizon = goal.epochs or min(epochs, HORIZON)
    # One student's start is most often among the first few.
    for part in (slice(_FIRST), slice(_FIRST, None)):
        clean, changes, ends = _judge(compiled, starts[part], orders[part], horizon)
        fits = (clean == goal.epochs) & (changes >= 0) & (abs(changes - goal.changes) <= is_old)
        endings = (end.tobytes() for end in ends[fits].round(6) + 0.0)
        yield from zip(starts[part][fits], orders[part][fits], endings, strict=True)


def _too_few(count: int) -> InputError:
    return InputError(
        tr(
            "This project has only {n} different variants of equal work. "
            "Ask for fewer students, or for more epochs.",
            n=count,
        )
    )


@lru_cache(maxsize=8)
def usual_effort(project: Project, epochs: int, is_old: bool = False) -> Effort:
    """What every variant takes. A perceptron that cannot learn its examples has no clean epoch."""
    compiled = CompiledProject(project)
    if (
        compiled.architecture.parameter_count > MOST_WEIGHTS
        or compiled.training_count > MOST_EXAMPLES
    ):
        raise InputError(
            tr(
                "This project is too large to work by hand: it may have {weights} weights and "
                "{examples} training examples at the most.",
                weights=MOST_WEIGHTS,
                examples=MOST_EXAMPLES,
            )
        )
    drawn = _draw(compiled, SeededRandom(0), 0, _TRIAL, is_old)
    if project.training.rule == "perceptron":
        clean, changes, _ = _judge(compiled, *drawn, HORIZON)
        # A start that is right already leaves nothing to learn.
        counts = np.bincount(clean[clean > 1], minlength=HORIZON + 1)
        if counts.any():
            within = counts[: max(epochs, 1) + 1]
            if not within.any():
                least = int(np.flatnonzero(counts)[0])
                text = tr(
                    "This perceptron needs {n} epochs or more to learn and then pass its "
                    "final check.",
                    n=least,
                )
                raise EpochsError(text, least)
            longest = int(np.flatnonzero(2 * within >= within.max())[-1])
            return Effort(longest, int(np.median(changes[clean == longest])))
    _, changes, _ = _judge(compiled, *drawn, min(epochs, HORIZON))
    if (changes < 0).mean() > 0.9:
        raise InputError(tr("The weights grow too large to work by hand. Lower the rate."))
    return Effort(0, int(np.quantile(changes[changes >= 0], 0.7, method="lower")))


def digits_of(compiled: CompiledProject, is_old: bool = False) -> tuple[int, Array]:
    """A start's number of decimals, and the digits that it may have."""
    architecture, project = compiled.architecture, compiled.project
    rate = project.training.rate
    if project.training.rule == "perceptron" and rate:
        # Whole steps of the rate must be able to carry a weight across its range.
        decimals = min(max(-math.floor(math.log10(rate)), 0), 4)
        reach = min(max(round(3 * rate * 10**decimals), 5), 9) if is_old else 9
        return decimals, np.arange(-reach, reach + 1)
    if architecture.sequence_length and np.array_equal(compiled.start, compiled.start.round()):
        # A sequence has so many sums that whole numbers are kept whole.
        return 0, np.arange(-1, 3)
    return 1, np.setdiff1d(np.arange(-9, 10), 0)


def draw_starts(
    compiled: CompiledProject,
    random: SeededRandom,
    stack: int,
    count: int,
    decimals: int,
    digits: Array,
) -> Array:
    """Weights that cannot learn keep the teacher's values."""
    architecture, project = compiled.architecture, compiled.project
    picks = random.words(RandomStream.START, stack, count * architecture.parameter_count) % len(
        digits
    )
    starts = digits[picks].reshape(count, -1) / 10**decimals
    fixed = np.zeros(architecture.parameter_count, bool)
    fixed[[place for places in compiled.switches for place in places]] = True
    for spec, matrix in zip(architecture.specs, architecture.matrices(fixed), strict=True):
        matrix[spec.bias_row :] |= not project.training.train_biases
    starts[:, fixed] = compiled.start[fixed]
    return np.asarray(starts)


def stack_of(compiled: CompiledProject, starts: Array, orders: Array | None = None) -> Trainer:
    """It learns from all of the starts at once, on floats."""
    member = compiled.training_setup
    inputs = floats(compiled.training_table.inputs)
    targets = floats(compiled.training_table.targets)

    def setup_on(table: TableSource) -> TrainingSetup:
        source = AugmentedSource(table, compiled.augment) if compiled.augment else table
        return dataclasses.replace(member, source=source)

    if orders is None:
        members = [setup_on(TableSource(inputs, targets))] * len(starts)
    else:
        members = [setup_on(TableSource(inputs[order], targets[order])) for order in orders]
    trainer = Trainer(dataclasses.replace(compiled.architecture, dtype="float64"), members, starts)
    trainer.configure([member.training] * len(starts), *compiled.switches)
    return trainer


def are_sound(weights: Array) -> Array:
    """For each member: its weights are still small enough to work with by hand."""
    return np.asarray((abs(weights) < _LARGEST_WEIGHT).all(axis=1))


def _draw(
    compiled: CompiledProject, random: SeededRandom, stack: int, count: int, is_old: bool
) -> tuple[Array, Array]:
    """Starts of one digit each, and orders of the training examples."""
    starts = draw_starts(compiled, random, stack, count, *digits_of(compiled, is_old))
    if compiled.architecture.parameter_count > _FEW_WEIGHTS or compiled.training_count < len(
        compiled.project.data.rows
    ):
        return starts, np.tile(np.arange(compiled.training_count), (count, 1))
    draws = random.words(RandomStream.ORDER, stack, count * compiled.training_count)
    return starts, draws.reshape(count, -1).argsort()


def _judge(
    compiled: CompiledProject, starts: Array, orders: Array, epochs: int
) -> tuple[Array, Array, Array]:
    """Each start's `Effort` and last weights. Its changes are −1 if those get out of hand."""
    trainer = stack_of(compiled, starts, orders)
    clean, corrections = np.zeros((2, len(starts)), int)
    for epoch in range(1, epochs + 1):
        trainer.advance(compiled.per_epoch)
        corrections += trainer.mistakes * (clean == 0)
        clean[(clean == 0) & (trainer.mistakes == 0)] = epoch
    ends = trainer.parameters
    if compiled.project.training.rule == "perceptron":
        return clean, corrections, ends
    return 0 * clean, np.where(are_sound(ends), (ends != starts).sum(axis=1), -1), ends


def _made(compiled: CompiledProject, start: Array, order: Array) -> Project:
    project = edits.with_weights(compiled.project, start)
    rows = project.data.rows
    if len(order) < len(rows):
        return project
    return replace(project, data=project.data.with_cells(Rows(rows.values[order], rows.words)))


def _converges(run: Run, epochs: int) -> bool:
    """The stack ran on floats; the student's own run, in pencil arithmetic, has the last word."""
    run.advance(epochs * run.compiled.training_count)
    return run.verdict == "converged" and run.epochs == epochs
