"""A student's starting weights in homework from before 0.2, which has a name but no draw.

Those weights were the first worksheet variant for the name, under looser rules than today's: the
work could be one correction more or less than usual, and a perceptron's weights were smaller.
"""

from functools import lru_cache

import numpy as np

from neurosim.lab.runs.run import Run
from neurosim.language import InputError
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import Project
from neurosim.teaching.exercises import start_stacks, variants
from neurosim.teaching.exercises.start_stacks import WeightDigits
from neurosim.teaching.exercises.student_starts import name_key, seeded_start
from neurosim.teaching.exercises.variants import Effort

# A student's perceptron learned within this many epochs.
_EPOCHS = 6


def named_start(project: Project, student: str) -> Project:
    """Return a scene's project as it was shown to this student, and must still be marked."""
    key = name_key(student)
    try:
        return named_variant(project, key, _EPOCHS)
    except InputError:
        return seeded_start(project, key)


@lru_cache(maxsize=8)
def named_variant(project: Project, key: str, epochs: int) -> Project:
    """Return the first variant for a key that takes about the usual work, or raise InputError."""
    compiled = CompiledProject(project)
    effort = _usual_effort(project, epochs)
    digits = _digits(compiled)
    random = start_stacks.random_for(key)
    for number in range(1, variants.MOST_FRUITLESS_STACKS + 1):
        parts = variants.trained_stack(compiled, random, number, digits, effort.epochs or epochs)
        for trained in parts:
            is_near = (trained.changes >= 0) & (abs(trained.changes - effort.changes) <= 1)
            fits = (trained.epochs == effort.epochs) & is_near
            for start, order in zip(trained.starts[fits], trained.orders[fits], strict=True):
                variant = variants.variant_project(compiled, start, order)
                if not effort.epochs:
                    return variant
                if variants.converges_in(Run(CompiledProject(variant)), effort.epochs):
                    return variant
    raise variants.too_few_variants(0)


@lru_cache(maxsize=8)
def _usual_effort(project: Project, epochs: int) -> Effort:
    compiled = CompiledProject(project)
    return variants.sampled_effort(compiled, _digits(compiled), epochs)


def _digits(compiled: CompiledProject) -> WeightDigits:
    """Return today's digits, but for a perceptron only those within three steps of its rate."""
    usual = start_stacks.usual_digits(compiled)
    training = compiled.project.training
    if training.rule != "perceptron" or not training.rate:
        return usual
    largest = min(max(round(3 * training.rate * 10**usual.decimals), 5), 9)
    return WeightDigits(usual.decimals, np.arange(-largest, largest + 1))
