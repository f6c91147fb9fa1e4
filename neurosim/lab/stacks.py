"""Many networks trained in few passes: those that can share the engine's calls are stacked."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b

import numpy as np

from neurosim.data.table import Augmentation
from neurosim.engine.learner import Learner
from neurosim.engine.pencil import Array
from neurosim.lab import cost
from neurosim.language import InputError, show, tr
from neurosim.project.document import Project
from neurosim.project.plans import plans_of
from neurosim.project.problem import Problem

MOST_SECONDS = 3600
# A stack's weights and one batch's values should stay in the processor's cache.
_STACK_NUMBERS = 120_000
_PARTS_TO_SHARE = 4
_SLICE_SECONDS = 0.02


def problems_of(projects: Iterable[Project], threshold: float) -> Iterator[Problem]:
    """Make problems that decide at this threshold.

    Equal starts and targets are held once, so memory does not grow with the candidates.
    """
    seen: dict[object, Array] = {}

    def once(array: Array) -> Array:
        key = array.shape, array.dtype, blake2b(array.tobytes()).digest()
        return array if array.dtype == object else seen.setdefault(key, array)

    for project in projects:
        problem = Problem(project)
        problem.start, problem.wanted = once(problem.start), once(problem.wanted)
        yield problem.deciding_at(threshold)


def grouped(problems: Sequence[Problem], same_data: bool = False) -> list[list[int]]:
    """The places of the problems that make each stack, earliest first."""
    groups: dict[object, list[int]] = defaultdict(list)
    for place, problem in enumerate(problems):
        training = problem.project.training
        # Plain descent rounds differently from penalised, so a result would depend on its company.
        plain = training.is_plain
        shared = problem.shape, problem.count, problem.batch, problem.switches
        groups[shared, training.optimizer, plain, same_data and problem.examples].append(place)
    stacks = []
    for places in groups.values():
        first = problems[places[0]]
        numbers = cost.update_numbers(first.shape, first.batch)
        # Heavy work is cut up in any case: threads share it, and the first results come sooner.
        heavy = min(int(_heaviness([first] * len(places))), _PARTS_TO_SHARE) // 2 * 2
        parts = min(max(-(-len(places) * numbers // _STACK_NUMBERS), heavy), len(places))
        stacks += [part.tolist() for part in np.array_split(places, parts)]
    return sorted(stacks)


class Stack:
    def __init__(self, problems: Sequence[Problem]) -> None:
        first, starts = problems[0], np.array([problem.start for problem in problems])
        members = [problem.member for problem in problems]
        self.learner = Learner(first.shape, members, starts if len(starts) > 1 else starts[0])
        if any(first.switches):
            self.learner.configure([member.training for member in members], *first.switches)
        self._per_epoch = first.per_epoch
        self._seconds = seconds_per_update(problems)

    @property
    def weights(self) -> Array:
        """A row a network."""
        return np.atleast_2d(self.learner.acting)

    def train(self, epochs: int) -> Iterator[float]:
        """Go on until this epoch, in short slices. Yields the seconds that each was guessed at."""
        stride = max(round(_SLICE_SECONDS / self._seconds), 1)
        while updates := min(epochs * self._per_epoch - self.learner.updates, stride):
            self.learner.advance(updates)
            yield updates * self._seconds


def seconds_per_update(problems: Sequence[Problem]) -> float:
    first = problems[0]
    return cost.update_seconds(first.shape, first.project.training, first.batch, len(problems))


def is_heavy(problems: Sequence[Problem]) -> bool:
    """Most of the time goes inside NumPy, where threads do not wait for each other."""
    return problems[0].shape.dtype != "object" and _heaviness(problems) >= 1


def _heaviness(problems: Sequence[Problem]) -> float:
    return seconds_per_update(problems) / (5 * cost.STACK_CALLS * problems[0].shape.calls)


def check_time(base: Problem, projects: Iterable[Project], rows: int, times: int) -> None:
    """Refuse hours of work at once: each project is to learn this many rows, this many times."""
    seconds, calls = 0.0, dict[object, float]()
    for project in projects:
        training = project.training
        inputs, *_, outputs = base.shape.sizes
        is_alike = not (
            project.data.sequence or base.shape.length or project.data.words or project.data.series
        )
        shape = (
            replace(base.shape, plans=plans_of(project, inputs, outputs))
            if is_alike
            else Problem(project).shape
        )
        batch = min(training.batch, rows)
        updates = training.epochs * -(-rows // batch)
        # Dropout and augmentation draw their random numbers network by network.
        draws = cost.STACK_CALLS * sum(bool(layer.dropout) for layer in project.network.layers)
        draws += 3e-8 * batch * inputs * (project.data.augmentation != Augmentation())
        seconds += times * updates * (cost.arithmetic_seconds(shape, training, batch) + draws)
        stack = shape.plans, batch, training.optimizer
        calls[stack] = max(calls.get(stack, 0), updates * cost.STACK_CALLS * shape.calls)
    if (seconds := seconds + sum(calls.values())) > MOST_SECONDS:
        raise InputError(
            tr(
                "This would take about {hours} hours, and the limit is one. "
                "Try fewer values, fewer epochs or a smaller network.",
                hours=show(seconds / 3600, 1),
            )
        )
