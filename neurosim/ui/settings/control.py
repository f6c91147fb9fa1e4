"""A setting as the window offers it: its words, when it applies, and how it edits a project."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from neurosim.project import edits
from neurosim.project.complaints import checked
from neurosim.project.document import Project

Test = Callable[[Project], object]
# "optional" is a number that may be left empty.
Kind = Literal["number", "whole", "optional", "switch"] | Mapping[Any, str]


class Control(NamedTuple):
    label: str
    tip: str
    kind: Kind
    get: Callable[[Project], Any]
    put: Callable[[Project, Any], Project]
    applies: Test = lambda project: True


def key_control(
    section: edits.Section,
    key: str,
    label: str,
    tip: str,
    kind: Kind,
    applies: Test = lambda p: True,
) -> Control:
    def put(project: Project, value: Any) -> Project:
        return edits.setting(
            project, section, **{key: checked(type(getattr(project, section)), key, value)}
        )

    return Control(label, tip, kind, lambda p: getattr(getattr(p, section), key), put, applies)
