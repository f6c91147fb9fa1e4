"""One line of a run's description, and what it has been in the course of the run."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.engine.settings import Training
from neurosim.lab.runs.run import Run
from neurosim.language import show_count, show_full, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.schema.document import MidRunChange, Project
from neurosim.project.settings.catalogue import SETTINGS
from neurosim.project.settings.setting import always
from neurosim.project.settings.value_types import ChoiceType

# The text of a setting that is switched off.
OFF = "–"
_MOST_NAMES = 20


class RunSegment(NamedTuple):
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
    def current_project(self) -> Project:
        """The project with the training that is in force in this part."""
        return replace(self.project, training=self.training)

    @property
    def data(self) -> Data:
        return self.project.data

    @property
    def epoch(self) -> int:
        """The epoch in which it begins, counted from 1."""
        return self.change.updates_done // self.compiled.updates_per_epoch + 1


class DescribedSetting(NamedTuple):
    """One line of a run's description, which is also a column in the table of runs."""

    # Untranslated.
    title: str
    # The keys of the project file that it speaks for, such as "Training.rate".
    keys: tuple[str, ...]
    describe: Callable[[RunSegment], str]
    # Whether it can have any effect, as the momentum has only with its own optimizer.
    applies: Callable[[RunSegment], object] = always
    # A report gives it even if it is off, or 0.
    is_basic: bool = False
    # It is long, so a table of runs gives it only if nothing else tells them apart.
    is_detail: bool = False

    def history(self, segments: list[RunSegment]) -> list[tuple[int, str]]:
        """Return each value that it has had, after the epoch in which that began."""
        values: list[tuple[int, str]] = []
        for segment in filter(self.applies, segments):
            text = self.describe(segment)
            if not values or text != values[-1][1]:
                values.append((segment.epoch, text))
        return values


# The class of each section of a project, as `DescribedSetting.keys` names it.
_STRUCT_NAMES = {
    "training": "Training",
    "conventions": "Conventions",
    "network": "NetworkConfig",
    "data": "Data",
}


def setting_line(
    key: str,
    *,
    title: str = "",
    keys: tuple[str, ...] = (),
    describe: Callable[[RunSegment], str] | None = None,
    applies: Callable[[RunSegment], object] | None = None,
    is_basic: bool = False,
    is_detail: bool = False,
) -> DescribedSetting:
    """Return the line for one of the project's settings.

    Its title, its key in the file, its value and when it applies come from the setting itself,
    unless they are given here.
    """
    setting = SETTINGS[key]
    if setting.field and not keys:
        section, name = setting.field
        keys = (f"{_STRUCT_NAMES[section]}.{name}",)

    def describe_value(segment: RunSegment) -> str:
        value = setting.get(segment.current_project)
        if isinstance(setting.value_type, ChoiceType):
            return tr(setting.value_type.titles[value])
        return value_text(value)

    return DescribedSetting(
        title=title or setting.title,
        keys=keys,
        describe=describe or describe_value,
        applies=applies or (lambda segment: setting.applies(segment.current_project)),
        is_basic=is_basic,
        is_detail=is_detail,
    )


def segments_of(run: Run, step: int) -> list[RunSegment]:
    """Return the parts of a run that have shaped its weights at a step."""
    updates = run.compiled.updates_at(step)
    changes = [run.settings_at(0)]
    for change in run.changes:
        if 0 < change.updates_done < updates:
            changes.append(change)
        elif 0 < change.updates_done == updates and (
            change.weights or change.cut != changes[-1].cut
        ):
            # Typing or cutting a weight counts at once, but nothing has been learned since.
            before = changes[-1]
            changes.append(
                MidRunChange(updates, before.training, before.frozen, change.cut, change.weights)
            )
    return [RunSegment(run.compiled, tuple(changes[: end + 1])) for end in range(len(changes))]


def value_text(value: float | None) -> str:
    """Return the text for a number or a switch."""
    if value is None or value is False:
        return OFF
    return "✓" if value is True else show_full(value)


def listed(names: list[str]) -> str:
    """Return the first few names, and a count of the rest."""
    text = ", ".join(names[:_MOST_NAMES]) or OFF
    if len(names) > _MOST_NAMES:
        return tr("{names} and {n} more", names=text, n=show_count(len(names) - _MOST_NAMES))
    return text
