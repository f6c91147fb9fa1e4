"""An entry of a menu that edits the project, and putting such entries into a menu."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QMenu

from neurosim.project.editing import structure_edits
from neurosim.project.editing.edits import Edit
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory


class MenuAction(NamedTuple):
    """An entry of a menu, with the edit that it makes."""

    text: str
    edit: Edit
    # Whether it is in force already, if it is a setting.
    checked: bool | None = None


def apply_edit(session: Session, edit: Edit) -> None:
    """Make an edit, so that training goes on from the weights on screen."""
    session.attempt(partial(session.edit, edit, carry=True))


def add_actions(session: Session, menu: QMenu, actions: Iterable[MenuAction]) -> None:
    """Add those of the actions whose edit gives a network that can run."""
    for text, edit, checked in actions:
        if structure_edits.is_possible(session.project, edit):
            factory.entry(menu, text, partial(apply_edit, session, edit), checked)


def add_submenu(session: Session, menu: QMenu, title: str, actions: list[MenuAction]) -> None:
    """Add a submenu whose actions are tried out only when it opens, since that takes time."""
    menu.addMenu(factory.live_menu(menu, partial(add_actions, session, actions=actions), title))
