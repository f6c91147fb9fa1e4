"""Handing out and marking, as a teacher does them."""

from pathlib import Path

from PySide6.QtCore import QPoint

from neurosim.ui.homework.hand_out_dialog import HandOutDialog
from neurosim.ui.homework.marks_dialog import MarksDialog
from tests.ui import driving as d


def handed_out(window, place, names=""):
    """Returns the project that anyone may open."""
    d.choose(window.menus, "Lessons", "Hand out as homework or a test…")
    dialog = window.findChild(HandOutDialog)
    dialog.names.field.setPlainText(names)
    d.click(dialog.boxes["paper"], QPoint(8, 10))
    d.answer(place)
    d.click(d.named(dialog, "Choose a folder and save…"))
    folder = Path(window.documents.path).parent
    return folder / "For the students" / f"{folder.name}.neurosim"


def marking(window, folder=None):
    d.choose(window.menus, "Lessons", "Mark the hand-ins…")
    dialog = next(each for each in window.findChildren(MarksDialog) if each.isVisible())
    if folder:
        d.answer(folder)
        d.click(d.named(dialog, "Add a folder…"))
    dialog.activateWindow()
    d.settle()
    return dialog
