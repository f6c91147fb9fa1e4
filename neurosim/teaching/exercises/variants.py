"""Variants for worksheets: one exercise with other starting weights for each student.

To be fair, every variant takes the same amount of work. `usual_effort` trains a fixed sample of
starts to find how much work is typical. `variant_runs` then draws stack after stack of starts (see
`start_stacks.py`), and keeps those that take exactly that much.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.lab.runs.run import Run
from neurosim.language import EpochsError, InputError, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.editing import edits
from neurosim.project.schema.document import Project
from neurosim.teaching.exercises import start_stacks
from neurosim.teaching.exercises.start_stacks import MOST_EXAMPLES, MOST_WEIGHTS, WeightDigits

# Starts are compared on at most this many epochs.
_MOST_EPOCHS = 40
# The sizes of the sample that sets the usual effort, and of each stack that is searched.
_SAMPLE_SIZE = 1024
_STACK_SIZE = 256
# This many of a stack are trained first, since one student's start is usually among them.
_FIRST_PART = 32
# The search gives up after this many stacks in a row with nothing new.
MOST_FRUITLESS_STACKS = 40
# After this many, a variant may end on the same weights as an earlier one.
_STACKS_BEFORE_REPEATING = 8
# So few weights have too few starts for a class, so the examples change order as well.
_FEW_WEIGHTS = 4


class Effort(NamedTuple):
    """How much work an exercise takes."""

    # The perceptron's first epoch without a mistake; 0 if there is none to reach.
    epochs: int
    # How many corrections the perceptron makes, or how many of another network's weights move.
    changes: int


class TrainedStarts(NamedTuple):
    """Some starts, and what training made of them. Every array has a row for each start."""

    starts: Array
    # The order in which the training examples are shown.
    orders: Array
    # The two numbers of an `Effort`. `changes` is −1 where the weights grew too large.
    epochs: Array
    changes: Array
    final_weights: Array


def variant_runs(project: Project, key: str | int, epochs: int) -> Iterator[Run]:
    """Yield a run for each new variant, and raise InputError when there are no more.

    The same key gives the same variants. No two end on the same weights, until all of the possible
    endings have been used.
    """
    project = replace(project, run=None, runs=())
    compiled = CompiledProject(project)
    effort = usual_effort(project, epochs)
    digits = start_stacks.usual_digits(compiled)
    random = start_stacks.random_for(key)
    used_variants: set[bytes] = set()
    used_endings: set[bytes] = set()
    stack_number = 1
    last_fruitful = 0
    while stack_number <= last_fruitful + MOST_FRUITLESS_STACKS:
        if stack_number > last_fruitful + _STACKS_BEFORE_REPEATING:
            used_endings.clear()
        parts = trained_stack(compiled, random, stack_number, digits, effort.epochs or epochs)
        for start, order, ending in _with_effort(parts, effort):
            if ending in used_endings:
                continue
            variant = variant_project(compiled, start, order)
            identity = start.tobytes() + variant.data.rows.values.tobytes()
            if identity in used_variants:
                continue
            run = Run(CompiledProject(variant))
            if not effort.epochs or converges_in(run, effort.epochs):
                used_variants.add(identity)
                used_endings.add(ending)
                last_fruitful = stack_number
                yield run
        stack_number += 1
    raise too_few_variants(len(used_variants))


@lru_cache(maxsize=8)
def usual_effort(project: Project, epochs: int) -> Effort:
    """Return the work that every variant of a project takes, within this many epochs."""
    compiled = CompiledProject(project)
    return sampled_effort(compiled, start_stacks.usual_digits(compiled), epochs)


def sampled_effort(compiled: CompiledProject, digits: WeightDigits, epochs: int) -> Effort:
    """Return the typical work of a fixed sample of starts with these digits.

    Raise InputError if the project cannot be worked by hand.
    """
    if start_stacks.is_too_large_for_pencil(compiled):
        raise InputError(
            tr(
                "This project is too large to work by hand: it may have {weights} weights and "
                "{examples} training examples at the most.",
                weights=MOST_WEIGHTS,
                examples=MOST_EXAMPLES,
            )
        )
    starts, orders = _draw(compiled, SeededRandom(0), 0, _SAMPLE_SIZE, digits)
    if compiled.project.training.rule == "perceptron":
        effort = _effort_to_converge(_train(compiled, starts, orders, _MOST_EPOCHS), epochs)
        if effort is not None:
            return effort
    changes = _train(compiled, starts, orders, min(epochs, _MOST_EPOCHS)).changes
    if (changes < 0).mean() > 0.9:
        raise InputError(tr("The weights grow too large to work by hand. Lower the rate."))
    typical_changes = np.quantile(changes[changes >= 0], 0.7, method="lower")
    return Effort(epochs=0, changes=int(typical_changes))


def trained_stack(
    compiled: CompiledProject,
    random: SeededRandom,
    stack_number: int,
    digits: WeightDigits,
    epochs: int,
) -> Iterator[TrainedStarts]:
    """Draw one stack of starts, and yield it trained: first a small part, and then the rest."""
    starts, orders = _draw(compiled, random, stack_number, _STACK_SIZE, digits)
    for part in (slice(_FIRST_PART), slice(_FIRST_PART, None)):
        yield _train(compiled, starts[part], orders[part], min(epochs, _MOST_EPOCHS))


def variant_project(compiled: CompiledProject, start: Array, order: Array) -> Project:
    """Return the project with these starting weights and, if all its rows train, this order."""
    project = edits.with_weights(compiled.project, start)
    rows = project.data.rows
    if len(order) < len(rows):
        return project
    return replace(project, data=project.data.with_cells(Rows(rows.values[order], rows.words)))


def converges_in(run: Run, epochs: int) -> bool:
    """Train a perceptron's run, and return whether it stops after exactly this many epochs.

    The stack ran on floats, so the student's own run, in exact arithmetic, must confirm it.
    """
    run.advance(epochs * run.compiled.training_count)
    return run.verdict == "converged" and run.epochs == epochs


def too_few_variants(count: int) -> InputError:
    """Return the error for a search that has run out after finding this many."""
    return InputError(
        tr(
            "This project has only {n} different variants of equal work. "
            "Ask for fewer students, or for more epochs.",
            n=count,
        )
    )


def _with_effort(
    parts: Iterator[TrainedStarts], effort: Effort
) -> Iterator[tuple[Array, Array, bytes]]:
    """Yield the start, the order and the final weights of each that takes exactly this effort."""
    for trained in parts:
        fits = (trained.epochs == effort.epochs) & (trained.changes == effort.changes)
        # Adding 0.0 turns −0.0 into 0.0, so that equal weights have equal bytes.
        endings = (weights.tobytes() for weights in trained.final_weights[fits].round(6) + 0.0)
        yield from zip(trained.starts[fits], trained.orders[fits], endings, strict=True)


def _effort_to_converge(sample: TrainedStarts, most_epochs: int) -> Effort | None:
    """Return a typical effort of the perceptrons that converge, or None if none of them does."""
    # A start that is right in its first epoch leaves nothing to learn.
    count_by_epochs = np.bincount(sample.epochs[sample.epochs > 1], minlength=_MOST_EPOCHS + 1)
    if not count_by_epochs.any():
        return None
    allowed_counts = count_by_epochs[: max(most_epochs, 1) + 1]
    if not allowed_counts.any():
        least = int(np.flatnonzero(count_by_epochs)[0])
        text = tr(
            "This perceptron needs {n} epochs or more to learn and then pass its final check.",
            n=least,
        )
        raise EpochsError(text, least)
    # Take the most epochs that are at least half as common as the commonest number.
    epochs = int(np.flatnonzero(2 * allowed_counts >= allowed_counts.max())[-1])
    return Effort(epochs, changes=int(np.median(sample.changes[sample.epochs == epochs])))


def _draw(
    compiled: CompiledProject,
    random: SeededRandom,
    stack_number: int,
    count: int,
    digits: WeightDigits,
) -> tuple[Array, Array]:
    """Return starts of shape (count, weights), and orders of shape (count, examples)."""
    starts = start_stacks.draw_starts(compiled, random, stack_number, count, digits)
    examples = compiled.training_count
    holds_rows_out = examples < len(compiled.project.data.rows)
    if compiled.architecture.parameter_count > _FEW_WEIGHTS or holds_rows_out:
        return starts, np.tile(np.arange(examples), (count, 1))
    words = random.words(RandomStream.ORDER, stack_number, count * examples)
    return starts, words.reshape(count, -1).argsort()


def _train(compiled: CompiledProject, starts: Array, orders: Array, epochs: int) -> TrainedStarts:
    trainer = start_stacks.stack_trainer(compiled, starts, orders)
    clean_epoch = np.zeros(len(starts), int)
    corrections = np.zeros(len(starts), int)
    for epoch in range(1, epochs + 1):
        trainer.advance(compiled.updates_per_epoch)
        is_learning = clean_epoch == 0
        corrections += np.where(is_learning, trainer.mistakes, 0)
        clean_epoch[is_learning & (trainer.mistakes == 0)] = epoch
    final_weights = trainer.parameters
    if compiled.project.training.rule == "perceptron":
        return TrainedStarts(starts, orders, clean_epoch, corrections, final_weights)
    moved = (final_weights != starts).sum(axis=1)
    changes = np.where(start_stacks.have_small_weights(final_weights), moved, -1)
    return TrainedStarts(starts, orders, np.zeros_like(clean_epoch), changes, final_weights)
