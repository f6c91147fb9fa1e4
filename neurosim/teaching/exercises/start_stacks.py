"""Drawing many sets of starting weights that suit a pencil, and training them all at once.

A *start* is one flat vector of starting weights, and a *stack* is many networks that one Trainer
trains side by side. Worksheets (`variants.py`) and homework (`student_starts.py`) both use a stack
to find the starts that give students the same amount of work.
"""

import dataclasses
import hashlib
import math
from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.batches import TrainingSetup
from neurosim.engine.example_sources import AugmentedSource, TableSource
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.engine.trainer import Trainer
from neurosim.project.compiling.compiled_project import CompiledProject

# The largest project that can be worked by hand, and the largest weight.
MOST_WEIGHTS = 60
MOST_EXAMPLES = 40
_LARGEST_WEIGHT = 100


class WeightDigits(NamedTuple):
    """The values that a starting weight may have: one of `digits`, divided by 10 ** `decimals`."""

    decimals: int
    digits: Array


def is_too_large_for_pencil(compiled: CompiledProject) -> bool:
    too_many_weights = compiled.architecture.parameter_count > MOST_WEIGHTS
    return too_many_weights or compiled.training_count > MOST_EXAMPLES


def random_for(key: str | int) -> SeededRandom:
    """Return random numbers that depend only on a name or a seed."""
    hashed = hashlib.sha256(str(key).encode(errors="replace")).digest()
    return SeededRandom(int.from_bytes(hashed[:16]))


def has_whole_weights(compiled: CompiledProject) -> bool:
    """Return whether all of the teacher's starting weights are whole numbers."""
    return np.array_equal(compiled.start, compiled.start.round())


def usual_digits(compiled: CompiledProject) -> WeightDigits:
    """Return the one-digit starting weights that suit a project."""
    training = compiled.project.training
    if training.rule == "perceptron" and training.rate:
        # Whole steps of the rate must be able to carry a weight across its range.
        decimals = min(max(-math.floor(math.log10(training.rate)), 0), 4)
        return WeightDigits(decimals, np.arange(-9, 10))
    if compiled.architecture.sequence_length and has_whole_weights(compiled):
        # A sequence has so many sums that whole numbers are kept whole.
        return WeightDigits(0, np.arange(-1, 3))
    return WeightDigits(1, np.setdiff1d(np.arange(-9, 10), 0))


def draw_starts(
    compiled: CompiledProject,
    random: SeededRandom,
    stack_number: int,
    count: int,
    allowed: WeightDigits,
) -> Array:
    """Return random starts, of shape (count, weights). Each stack number gives different ones.

    Weights that cannot learn keep the teacher's values.
    """
    architecture = compiled.architecture
    words = random.words(RandomStream.START, stack_number, count * architecture.parameter_count)
    digits = allowed.digits[words % len(allowed.digits)]
    starts = digits.reshape(count, -1) / 10**allowed.decimals

    is_fixed = np.zeros(architecture.parameter_count, bool)
    frozen, cut = compiled.switches
    is_fixed[[*frozen, *cut]] = True
    if not compiled.project.training.train_biases:
        # The matrices are views of `is_fixed`.
        for spec, matrix in zip(architecture.specs, architecture.matrices(is_fixed), strict=True):
            matrix[spec.bias_row :] = True
    starts[:, is_fixed] = compiled.start[is_fixed]
    return np.asarray(starts)


def stack_trainer(compiled: CompiledProject, starts: Array, orders: Array | None = None) -> Trainer:
    """Return a Trainer, on floats, with a network for each row of `starts`.

    `orders`, of shape (starts, examples), gives each network its own order of the examples.
    """
    setup = compiled.training_setup
    inputs = floats(compiled.training_table.inputs)
    targets = floats(compiled.training_table.targets)

    def setup_on(table: TableSource) -> TrainingSetup:
        source = AugmentedSource(table, compiled.augment) if compiled.augment else table
        return dataclasses.replace(setup, source=source)

    if orders is None:
        setups = [setup_on(TableSource(inputs, targets))] * len(starts)
    else:
        setups = [setup_on(TableSource(inputs[order], targets[order])) for order in orders]
    trainer = Trainer(dataclasses.replace(compiled.architecture, dtype="float64"), setups, starts)
    frozen, cut = compiled.switches
    trainer.configure([setup.training] * len(starts), frozen, cut)
    return trainer


def have_small_weights(weights: Array) -> Array:
    """Return, for each row of (networks, weights), whether it is small enough to use by hand."""
    return np.asarray((abs(weights) < _LARGEST_WEIGHT).all(axis=1))
