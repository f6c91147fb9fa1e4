"""Many networks trained in few passes: those that can share the engine's calls are stacked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from neurosim.data.table import Augmentation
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
_PARTS_TO_SHARE = 4
_SLICE_SECONDS = 0.02


def problems_of(projects: Iterable[Project], threshold: float) -> Iterator[CompiledProject]:
    """Make problems that decide at this threshold.

    Equal starts and targets are held once, so memory does not grow with the candidates.
    """
    seen: dict[object, Array] = {}

    def once(array: Array) -> Array:
        key = array.shape, array.dtype, blake2b(array.tobytes()).digest()
        return array if array.dtype == object else seen.setdefault(key, array)

    for project in projects:
        compiled = CompiledProject(project)
        compiled.start, compiled.target_values = once(compiled.start), once(compiled.target_values)
        yield compiled.deciding_at(threshold)


def grouped(
    compiled_projects: Sequence[CompiledProject], same_data: bool = False
) -> list[list[int]]:
    """The places of the problems that make each stack, earliest first."""
    groups: dict[object, list[int]] = defaultdict(list)
    for place, compiled in enumerate(compiled_projects):
        training = compiled.project.training
        # Plain descent rounds differently from penalised, so a result would depend on its company.
        plain = training.is_plain
        shared = compiled.architecture, compiled.training_count, compiled.batch, compiled.switches
        groups[shared, training.optimizer, plain, same_data and compiled.examples].append(place)
    stacks = []
    for places in groups.values():
        first = compiled_projects[places[0]]
        numbers = time_estimates.update_numbers(first.architecture, first.batch)
        # Heavy work is cut up in any case: threads share it, and the first results come sooner.
        heavy = min(int(_heaviness([first] * len(places))), _PARTS_TO_SHARE) // 2 * 2
        parts = min(max(-(-len(places) * numbers // _STACK_NUMBERS), heavy), len(places))
        stacks += [part.tolist() for part in np.array_split(places, parts)]
    return sorted(stacks)


class Stack:
    def __init__(self, compiled_projects: Sequence[CompiledProject]) -> None:
        first, starts = (
            compiled_projects[0],
            np.array([compiled.start for compiled in compiled_projects]),
        )
        members = [compiled.member for compiled in compiled_projects]
        self.trainer = Trainer(
            first.architecture, members, starts if len(starts) > 1 else starts[0]
        )
        if any(first.switches):
            self.trainer.configure([member.training for member in members], *first.switches)
        self._per_epoch = first.per_epoch
        self._seconds = seconds_per_update(compiled_projects)

    @property
    def weights(self) -> Array:
        """A row a network."""
        return np.atleast_2d(self.trainer.effective_weights)

    def train(self, epochs: int) -> Iterator[float]:
        """Go on until this epoch, in short slices. Yields the seconds that each was guessed at."""
        stride = max(round(_SLICE_SECONDS / self._seconds), 1)
        while updates := min(epochs * self._per_epoch - self.trainer.updates, stride):
            self.trainer.advance(updates)
            yield updates * self._seconds


def seconds_per_update(compiled_projects: Sequence[CompiledProject]) -> float:
    first = compiled_projects[0]
    return time_estimates.update_seconds(
        first.architecture, first.project.training, first.batch, len(compiled_projects)
    )


def is_heavy(compiled_projects: Sequence[CompiledProject]) -> bool:
    """Most of the time goes inside NumPy, where threads do not wait for each other."""
    return (
        compiled_projects[0].architecture.dtype != "object" and _heaviness(compiled_projects) >= 1
    )


def _heaviness(compiled_projects: Sequence[CompiledProject]) -> float:
    return seconds_per_update(compiled_projects) / (
        5 * time_estimates.STACK_CALL_SECONDS * compiled_projects[0].architecture.calls
    )


def check_time(base: CompiledProject, projects: Iterable[Project], rows: int, times: int) -> None:
    """Refuse hours of work at once: each project is to learn this many rows, this many times."""
    seconds, calls = 0.0, dict[object, float]()
    for project in projects:
        training = project.training
        inputs, *_, outputs = base.architecture.sizes
        is_alike = not (
            project.data.sequence
            or base.architecture.sequence_length
            or project.data.words
            or project.data.series
        )
        architecture = (
            replace(base.architecture, specs=specs_of(project, inputs, outputs))
            if is_alike
            else CompiledProject(project).architecture
        )
        batch = min(training.batch, rows)
        updates = training.epochs * -(-rows // batch)
        # Dropout and augmentation draw their random numbers network by network.
        draws = time_estimates.STACK_CALL_SECONDS * sum(
            bool(layer.dropout) for layer in project.network.layers
        )
        draws += 3e-8 * batch * inputs * (project.data.augmentation != Augmentation())
        seconds += (
            times
            * updates
            * (time_estimates.arithmetic_seconds(architecture, training, batch) + draws)
        )
        stack = architecture.specs, batch, training.optimizer
        calls[stack] = max(
            calls.get(stack, 0), updates * time_estimates.STACK_CALL_SECONDS * architecture.calls
        )
    if (seconds := seconds + sum(calls.values())) > MOST_SECONDS:
        raise InputError(
            tr(
                "This would take about {hours} hours, and the limit is one. "
                "Try fewer values, fewer epochs or a smaller network.",
                hours=show(seconds / 3600, 1),
            )
        )
