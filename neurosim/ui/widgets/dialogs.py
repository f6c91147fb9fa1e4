"""Modal dialogs: questions, warnings, and the choice of a file or a folder."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QPushButton,
    QWidget,
)

from neurosim.language import EpochsError, InputError, tr, trn
from neurosim.ui.widgets import factory, preferences, waiting

Result = TypeVar("Result")
# The extensions of each type of file, by its description: {"Pictures": [".png", ".jpg"]}.
FileTypes = Mapping[str, Sequence[str]]


def ask(
    parent: QWidget | None, question: str, answers: Sequence[str], risky: bool = False
) -> int | None:
    """Ask a question, and return the index of the chosen answer, or None for Cancel.

    Enter chooses the first answer, or Cancel if the question is `risky`.
    """
    box = _message_box(parent, question, QMessageBox.Icon.Question)
    buttons = [
        box.addButton(factory.as_label(text), QMessageBox.ButtonRole.AcceptRole) for text in answers
    ]
    cancel = box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole)
    box.setEscapeButton(cancel)
    box.setDefaultButton(cancel if risky else buttons[0])
    box.exec()
    chosen = next((i for i, button in enumerate(buttons) if button is box.clickedButton()), None)
    box.deleteLater()
    return chosen


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    """Ask before something is destroyed, and return whether the user pressed the `verb` button."""
    return ask(parent, question, [verb], risky=True) == 0


def confirm_warning(parent: QWidget, warning: str) -> bool:
    """Show a warning, and return whether the user goes on. An empty warning shows nothing."""
    return not warning or ask(parent, warning, [tr("Go on")]) == 0


def warn(parent: QWidget, text: str) -> None:
    """Show a message, and wait until the user has closed it."""
    box = _message_box(parent, text, QMessageBox.Icon.Warning)
    box.exec()
    box.deleteLater()


def run_showing_errors(parent: QWidget, action: Callable[[], object]) -> bool:
    """Run an action, and return whether it finished.

    An InputError is shown in a warning and not raised. If the user cancels, nothing is shown.
    """
    try:
        action()
    except InputError as error:
        warn(parent, str(error))
    except waiting.Cancelled:
        pass
    else:
        return True
    return False


def with_epochs(parent: QWidget, action: Callable[[int], Result], epochs: int) -> Result:
    """Return `action(epochs)`. If that asks for another number of epochs, offer to use it.

    Raises Cancelled if the user declines.
    """
    try:
        return action(epochs)
    except EpochsError as error:
        verb = trn("Use {n} epoch", "Use {n} epochs", error.epochs)
        if ask(parent, str(error), [verb]) is None:
            raise waiting.Cancelled from error
        return action(error.epochs)


def file_to_open(parent: QWidget, title: str, file_types: FileTypes) -> str:
    """Ask for an existing file, and return its path, or "" for Cancel."""
    dialog = _file_dialog(parent, title, {**file_types, tr("All files"): [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _run_for_path(dialog)


def files_to_open(parent: QWidget, title: str, file_types: FileTypes) -> list[str]:
    """Ask for existing files, and return their paths, or an empty list for Cancel."""
    dialog = _file_dialog(parent, title, {**file_types, tr("All files"): [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    names = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return names


def file_to_save(parent: QWidget, title: str, name: str, file_types: FileTypes) -> str:
    """Ask where to save, suggesting `name`. Return a path with an extension, or "" for Cancel."""
    dialog = _file_dialog(parent, title, file_types)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    default_suffixes = [suffixes[0] for suffixes in file_types.values()]
    suffix_by_filter = dict(zip(dialog.nameFilters(), default_suffixes, strict=True))
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffix_by_filter[chosen]))
    dialog.setDefaultSuffix(default_suffixes[0])
    name = "".join("_" if letter in '<>:"/\\|?*.' else letter for letter in name[:80])
    # Given a folder's name, such as that of the photos, the dialog would only open it.
    if os.path.isdir(dialog.directory().filePath(name)):
        name += " 2"
    dialog.selectFile(name)

    path = _run_for_path(dialog)
    known_suffixes = tuple(suffix for suffixes in file_types.values() for suffix in suffixes)
    if not path or path.lower().endswith(known_suffixes):
        return path
    # Qt adds no extension to a name with a dot, such as "rate 0.1".
    path += suffix_by_filter[dialog.selectedNameFilter()]
    question = tr("“{name}” exists already. Replace it?", name=os.path.basename(path))
    if os.path.exists(path) and not confirm(parent, question, tr("Replace")):
        return ""
    return path


def choose_folder(parent: QWidget, title: str) -> str:
    """Ask for a folder, and return its path, or "" for Cancel."""
    dialog = _file_dialog(parent, title, {})
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _run_for_path(dialog)


def button_row(dialog: QDialog, accept: QPushButton, cancel_text: str = "") -> QWidget:
    """Return a dialog's row of buttons, `accept` and Cancel, in the platform's order."""
    box = QDialogButtonBox()
    cancel = factory.button(cancel_text or tr("Cancel"), dialog.reject)
    box.addButton(cancel, QDialogButtonBox.ButtonRole.RejectRole)
    box.addButton(accept, QDialogButtonBox.ButtonRole.AcceptRole)
    accept.setDefault(True)
    return box


def _message_box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "neurosim", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _file_dialog(parent: QWidget, title: str, file_types: FileTypes) -> QFileDialog:
    """Return a file dialog that starts in the folder of the most recent file, or in Documents."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    # A recent folder may be gone, if it was on a USB stick.
    folders = (*map(os.path.dirname, preferences.read().recent), documents)
    start = next(filter(os.path.isdir, folders), os.path.expanduser("~"))
    dialog = QFileDialog(parent, title, start)
    dialog.setNameFilters(
        [
            f"{description} ({' '.join('*' + suffix for suffix in suffixes)})"
            for description, suffixes in file_types.items()
        ]
    )
    return dialog


def _run_for_path(dialog: QFileDialog) -> str:
    """Show a file dialog, and return the chosen path, or "" for Cancel."""
    name = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return name
