"""The description of one setting, which the commands, the window and the report all read."""

from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any, Literal

from msgspec import Struct

from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project
from neurosim.project.settings.value_types import ValueType

Condition = Callable[[Project], object]
Setter = Callable[[Project, Any], Project]
# The groups of controls that the Network and Training panels lay out.
ControlGroup = Literal[
    "family",
    "start",
    "training",
    "schedule",
    "early stopping",
    "regularisation",
    "notation",
    "conventions",
]


def always(_: object) -> bool:
    return True


class Setting(Struct, frozen=True, kw_only=True):
    """One thing that a user can set in a project. All of its texts are untranslated.

    A setting with a `help` is a flag of the commands and a keyword in Python. One with a `tip`
    is a control in the window. One with `trial_values` can be compared in a race or a tuning.
    """

    # Saved lessons name their controls by this key, so it must not change.
    key: str
    title: str = ""
    value_type: ValueType
    # The project's field that holds the value, as in ("training", "rate"). The field's annotation
    # gives the range. Any other setting needs a getter and a setter, which override the field.
    field: tuple[edits.Section, str] | None = None
    getter: Callable[[Project], Any] | None = None
    setter: Setter | None = None
    # Whether it means anything for a project. If not, its control is hidden.
    applies: Condition = always

    # As a flag. Saved lessons and experiments hold the name, which is by default the key with
    # dashes for its underscores.
    help: str = ""
    flag_name: str = ""

    # As a control.
    tip: str = ""
    group: ControlGroup | None = None
    # This replaces the setter where the control does more than the flag.
    control_setter: Setter | None = None
    # For a choice, this returns the titles to offer if they depend on the project.
    offered_choices: Callable[[Project], Mapping[Any, str]] | None = None

    # In races and tunings: values that are worth a first try, a title if it differs there, and
    # whether the window offers to try it.
    trial_values: str = ""
    trial_title: str = ""
    can_try: Condition = always

    @property
    def flag(self) -> str:
        """The name of its flag, without the leading dashes."""
        return self.flag_name or self.key.replace("_", "-")

    @property
    def title_in_trials(self) -> str:
        return self.trial_title or self.title

    def get(self, project: Project) -> Any:
        """Return the value that a project has for this setting."""
        if self.getter:
            return self.getter(project)
        assert self.field
        return attrgetter(".".join(self.field))(project)

    def get_as_flag(self, project: Project) -> Any:
        """Return a project's value as the flag would give it, such as "on" for True."""
        return self.value_type.as_flag_value(self.get(project))

    def set(self, project: Project, value: Any) -> Project:
        """Return the project with this value, or raise InputError if it cannot take it."""
        if self.setter:
            return self.setter(project, value)
        assert self.field
        section, name = self.field
        value = checked(type(getattr(project, section)), name, value)
        return edits.setting(project, section, **{name: value})

    def set_from_text(self, project: Project, text: str) -> Project:
        """Return the project with the value that a flag's text stands for."""
        return self.set(project, self.value_type.parse(text))

    def set_from_control(self, project: Project, value: Any) -> Project:
        """Return the project with a value that was entered in the window."""
        if self.control_setter:
            return self.control_setter(project, value)
        return self.set(project, value)
