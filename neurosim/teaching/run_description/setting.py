"""One line of a run's description, and what it has been in the course of the run."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from neurosim.data.table import Data
from neurosim.engine.settings import Training
from neurosim.lab.runs.run import Run
from neurosim.language import show_count, show_full, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange, Project

# The text of a setting that is switched off.
OFF = "–"
_MOST_NAMES = 20


class Stretch(NamedTuple):
    """A part of a run in which nothing was changed."""

    compiled: CompiledProject
    # All changes so far. The last is the one with which this part begins.
    changes: tuple[MidRunChange, ...]

    @property
    def change(self) -> MidRunChange:
        return self.changes[-1]

    @property
    def training(self) -> Training:
        return self.change.training

    @property
    def project(self) -> Project:
        """The project as the run began."""
        return self.compiled.project

    @property
    def data(self) -> Data:
        return self.project.data

    @property
    def epoch(self) -> int:
        """The epoch in which it begins, counted from 1."""
        return self.change.update // self.compiled.per_epoch + 1


def always(_: Stretch) -> bool:
    return True


class DescribedSetting(NamedTuple):
    # For `tr`.
    title: str
    # The keys of the project file that it speaks for, such as "Training.rate".
    keys: tuple[str, ...]
    describe: Callable[[Stretch], str]
    # Whether it can have any effect, as the momentum has only with its own optimizer.
    applies: Callable[[Stretch], object] = always
    # A report gives it even if it is off, or 0.
    is_basic: bool = False
    # It is long, so a table of runs gives it only if nothing else tells them apart.
    is_detail: bool = False

    def history(self, stretches: list[Stretch]) -> list[tuple[int, str]]:
        """Return each value that it has had, after the epoch in which that began."""
        values: list[tuple[int, str]] = []
        for stretch in filter(self.applies, stretches):
            text = self.describe(stretch)
            if not values or text != values[-1][1]:
                values.append((stretch.epoch, text))
        return values


def stretches_of(run: Run, step: int) -> list[Stretch]:
    """Return the parts of a run that have shaped its weights at a step."""
    updates = run.compiled.updates_at(step)
    changes = [run.in_force(0)]
    for change in run.changes:
        if 0 < change.update < updates:
            changes.append(change)
        elif 0 < change.update == updates and (change.weights or change.cut != changes[-1].cut):
            # Typing or cutting a weight counts at once, but nothing has been learned since.
            before = changes[-1]
            changes.append(
                MidRunChange(updates, before.training, before.frozen, change.cut, change.weights)
            )
    return [Stretch(run.compiled, tuple(changes[: end + 1])) for end in range(len(changes))]


def value_text(value: Any, names: Mapping[Any, str] | None = None) -> str:
    """Write a number, a switch or one of some named choices."""
    if names:
        return tr(names[value])
    if value is None or value is False:
        return OFF
    return "✓" if value is True else show_full(value)


def listed(names: list[str]) -> str:
    """Write the first of some names, and count the rest."""
    text = ", ".join(names[:_MOST_NAMES]) or OFF
    if len(names) > _MOST_NAMES:
        return tr("{names} and {n} more", names=text, n=show_count(len(names) - _MOST_NAMES))
    return text
