"""Many networks trained in few passes: those that can share the engine's calls are stacked."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from neurosim.data.options import Augmentation
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.engine.trainer import Trainer
from neurosim.lab.runs import time_estimates
from neurosim.language import InputError, show, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.compiling.layer_specs import specs_of
from neurosim.project.schema.document import Project

MOST_SECONDS = 3600
# A stack's weights and one batch's values should stay in the processor's cache.
_STACK_NUMBERS = 120_000
# Heavy work is cut into at most this many stacks, for threads to share.
_MOST_PARTS_FOR_THREADS = 4
_SLICE_SECONDS = 0.02
# What augmentation costs for each input of each example.
_AUGMENT_SECONDS = 3e-8


def compile_all(projects: Iterable[Project], threshold: float) -> Iterator[CompiledProject]:
    """Compile each project, to decide at this threshold.

    Equal starts and targets are held once, so memory does not grow with the candidates.
    """
    arrays_by_content: dict[object, Array] = {}

    def shared(array: Array) -> Array:
        if array.dtype == object:
            return array
        key = array.shape, array.dtype, blake2b(array.tobytes()).digest()
        return arrays_by_content.setdefault(key, array)

    for project in projects:
        compiled = CompiledProject(project)
        compiled.start = shared(compiled.start)
        compiled.target_values = shared(compiled.target_values)
        yield compiled.with_threshold(threshold)


def group_into_stacks(
    compiled_projects: Sequence[CompiledProject], same_data: bool = False
) -> list[list[int]]:
    """Return the indices of the projects that make up each stack, earliest first.

    With `same_data`, only projects that have the very same examples share a stack.
    """
    groups: dict[object, list[int]] = defaultdict(list)
    for index, compiled in enumerate(compiled_projects):
        training = compiled.project.training
        key = (
            compiled.architecture,
            compiled.training_count,
            compiled.batch,
            compiled.switches,
            training.optimizer,
            # Plain descent rounds differently, so mixing would make a result depend on its company.
            training.is_plain_descent,
            compiled.examples if same_data else None,
        )
        groups[key].append(index)
    stacks = []
    for indices in groups.values():
        count = _stack_count(compiled_projects[indices[0]], networks=len(indices))
        stacks += [part.tolist() for part in np.array_split(indices, count)]
    return sorted(stacks)


def _stack_count(compiled: CompiledProject, networks: int) -> int:
    """Return into how many stacks so many networks like this one are cut."""
    numbers = networks * time_estimates.update_numbers(compiled.architecture, compiled.batch)
    for_cache = math.ceil(numbers / _STACK_NUMBERS)
    # Heavy work is cut up in any case: threads share it, and the first results come sooner.
    for_threads = min(int(_heaviness([compiled] * networks)), _MOST_PARTS_FOR_THREADS)
    for_threads -= for_threads % 2
    return min(max(for_cache, for_threads), networks)


class Stack:
    """Trains together the networks of one group from `group_into_stacks`."""

    def __init__(self, compiled_projects: Sequence[CompiledProject]) -> None:
        first = compiled_projects[0]
        setups = [compiled.training_setup for compiled in compiled_projects]
        starts = np.array([compiled.start for compiled in compiled_projects])
        self.trainer = Trainer(first.architecture, setups, starts if len(starts) > 1 else starts[0])
        frozen, cut = first.switches
        if frozen or cut:
            self.trainer.configure([setup.training for setup in setups], frozen, cut)
        self._updates_per_epoch = first.updates_per_epoch
        self._seconds_per_update = seconds_per_update(compiled_projects)

    @property
    def weights(self) -> Array:
        """The weights now, of shape [network, parameter]."""
        return np.atleast_2d(self.trainer.effective_weights)

    def train(self, epochs: int) -> Iterator[float]:
        """Train up to this epoch in short slices, and yield the estimated seconds of each."""
        goal = epochs * self._updates_per_epoch
        slice_updates = max(round(_SLICE_SECONDS / self._seconds_per_update), 1)
        while self.trainer.updates < goal:
            updates = min(goal - self.trainer.updates, slice_updates)
            self.trainer.advance(updates)
            yield updates * self._seconds_per_update


def seconds_per_update(compiled_projects: Sequence[CompiledProject]) -> float:
    """Estimate the time of one update of the stack that these projects make."""
    first = compiled_projects[0]
    return time_estimates.update_seconds(
        first.architecture, first.project.training, first.batch, len(compiled_projects)
    )


def is_heavy(compiled_projects: Sequence[CompiledProject]) -> bool:
    """Return whether a stack's time goes inside NumPy, where threads do not wait for each other."""
    is_exact = compiled_projects[0].architecture.dtype == "object"
    return not is_exact and _heaviness(compiled_projects) >= 1


def _heaviness(compiled_projects: Sequence[CompiledProject]) -> float:
    """Return the time of a stack's update, in units of five times what its calls alone cost."""
    calls = compiled_projects[0].architecture.calls
    return seconds_per_update(compiled_projects) / (5 * time_estimates.STACK_CALL_SECONDS * calls)


def check_time(base: CompiledProject, projects: Iterable[Project], rows: int, times: int) -> None:
    """Raise InputError if training each project on so many rows, so many times, would take hours.

    The projects are variations on `base`.
    """
    seconds = 0.0
    # The networks of a stack share their calls, so only the longest training pays for them.
    call_seconds_by_stack: dict[object, float] = defaultdict(float)
    for project in projects:
        training = project.training
        architecture = _architecture_of(project, base)
        batch = min(training.batch, rows)
        updates = training.epochs * math.ceil(rows / batch)
        arithmetic = time_estimates.arithmetic_seconds(architecture, training, batch)
        random_draws = _random_draw_seconds(project, batch, inputs=base.architecture.sizes[0])
        seconds += times * updates * (arithmetic + random_draws)

        stack = architecture.specs, batch, training.optimizer
        call_seconds = updates * time_estimates.STACK_CALL_SECONDS * architecture.calls
        call_seconds_by_stack[stack] = max(call_seconds_by_stack[stack], call_seconds)
    seconds += sum(call_seconds_by_stack.values())
    if seconds > MOST_SECONDS:
        raise InputError(
            tr(
                "This would take about {hours} hours, and the limit is one. "
                "Try fewer values, fewer epochs or a smaller network.",
                hours=show(seconds / 3600, 1),
            )
        )


def _architecture_of(project: Project, base: CompiledProject) -> Architecture:
    """Return a variation's architecture, without compiling it if its inputs are those of `base`."""
    if not (project.data.has_fixed_inputs and base.project.data.has_fixed_inputs):
        return CompiledProject(project).architecture
    inputs, *_, outputs = base.architecture.sizes
    return replace(base.architecture, specs=specs_of(project, inputs, outputs))


def _random_draw_seconds(project: Project, batch: int, inputs: int) -> float:
    """Estimate an update's time for dropout and augmentation, which each network does alone."""
    dropout_layers = sum(1 for layer in project.network.layers if layer.dropout)
    seconds = time_estimates.STACK_CALL_SECONDS * dropout_layers
    if project.data.augmentation != Augmentation():
        seconds += _AUGMENT_SECONDS * batch * inputs
    return seconds
