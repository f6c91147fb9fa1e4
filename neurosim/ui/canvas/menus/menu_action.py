"""An entry of a layer's menu."""

from typing import NamedTuple

from neurosim.project.editing.edits import Edit


class MenuAction(NamedTuple):
    text: str
    edit: Edit
    # Whether it is in force already, if it is a setting.
    checked: bool | None = None
