"""A setting as the window offers it: its words, when it applies, and how it edits a project."""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.overrides import OVERRIDES
from neurosim.project.schema.document import Project

Test = Callable[[Project], object]
# "optional" is a number that may be left empty.
Kind = Literal["number", "whole", "optional", "switch", "text"] | Mapping[Any, str]


class Control(NamedTuple):
    label: str
    tip: str
    kind: Kind
    get: Callable[[Project], Any]
    put: Callable[[Project, Any], Project]
    applies: Test = lambda project: True
    # For a choice whose options depend on the project.
    options: Callable[[Project], Mapping[Any, str]] | None = None


def override_control(
    name: str, label: str, tip: str, kind: Kind, get: Callable[[Project], Any], applies: Test
) -> Control:
    """It does what the flag of this name does."""

    def put(project: Project, value: Any) -> Project:
        text = ("off", "on")[value] if kind == "switch" else str(value)
        return OVERRIDES[name].apply(project, text)

    return Control(label, tip, kind, get, put, applies)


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
