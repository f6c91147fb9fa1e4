"""The few questions that must be answered before going on."""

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


def ask(
    parent: QWidget | None, question: str, answers: Sequence[str], risky: bool = False
) -> int | None:
    """The index of the answer chosen, or None for Cancel. Enter gives the first, unless `risky`."""
    box = _box(parent, question, QMessageBox.Icon.Question)
    buttons = [
        box.addButton(factory.as_label(text), QMessageBox.ButtonRole.AcceptRole) for text in answers
    ]
    box.setEscapeButton(cancel := box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole))
    box.setDefaultButton(cancel if risky else buttons[0])
    box.exec()
    chosen = next((i for i, button in enumerate(buttons) if button is box.clickedButton()), None)
    box.deleteLater()
    return chosen


def confirm(parent: QWidget, question: str, verb: str) -> bool:
    """Before something is destroyed."""
    return ask(parent, question, [verb], risky=True) == 0


def agrees(parent: QWidget, warning: str) -> bool:
    """Whether to go on, in spite of a warning if there is one."""
    return not warning or ask(parent, warning, [tr("Go on")]) == 0


def warn(parent: QWidget, text: str) -> None:
    box = _box(parent, text, QMessageBox.Icon.Warning)
    box.exec()
    box.deleteLater()


def guarded(parent: QWidget, action: Callable[[], object]) -> bool:
    """Do something with files. If it fails, say why; the open project stays."""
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
    """Do something that takes a number of epochs. If another would do, offer that."""
    try:
        return action(epochs)
    except EpochsError as error:
        verb = trn("Use {n} epoch", "Use {n} epochs", error.epochs)
        if ask(parent, str(error), [verb]) is None:
            raise waiting.Cancelled from error
        return action(error.epochs)


def file_to_open(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> str:
    """`kinds` gives the extensions for each description. Cancel returns an empty name."""
    dialog = _file_dialog(parent, title, {**kinds, tr("All files"): [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog)


def files_to_open(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> list[str]:
    dialog = _file_dialog(parent, title, {**kinds, tr("All files"): [""]})
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    names = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return names


def file_to_save(parent: QWidget, title: str, name: str, kinds: Mapping[str, Sequence[str]]) -> str:
    dialog = _file_dialog(parent, title, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    suffixes = dict(zip(dialog.nameFilters(), (each[0] for each in kinds.values()), strict=True))
    dialog.filterSelected.connect(lambda kind: dialog.setDefaultSuffix(suffixes[kind]))
    dialog.setDefaultSuffix(next(iter(suffixes.values())))
    name = "".join("_" if letter in '<>:"/\\|?*.' else letter for letter in name[:80])
    # Given a folder's name, such as that of the photos, the dialog would only open it.
    dialog.selectFile(f"{name} 2" if os.path.isdir(dialog.directory().filePath(name)) else name)
    chosen = _chosen(dialog)
    if not chosen or chosen.lower().endswith(tuple(s for each in kinds.values() for s in each)):
        return chosen
    # "rate 0.1" has a dot but no extension.
    chosen += suffixes[dialog.selectedNameFilter()]
    question = tr("“{name}” exists already. Replace it?", name=os.path.basename(chosen))
    return "" if os.path.exists(chosen) and not confirm(parent, question, tr("Replace")) else chosen


def folder(parent: QWidget, title: str) -> str:
    dialog = _file_dialog(parent, title, {})
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _chosen(dialog)


def buttons(dialog: QDialog, go: QPushButton, leave: str = "") -> QWidget:
    """A dialog's foot, in the platform's order. `leave` names its way out, if not Cancel."""
    box = QDialogButtonBox()
    box.addButton(
        factory.button(leave or tr("Cancel"), dialog.reject), QDialogButtonBox.ButtonRole.RejectRole
    )
    box.addButton(go, QDialogButtonBox.ButtonRole.AcceptRole)
    go.setDefault(True)
    return box


def _box(parent: QWidget | None, text: str, icon: QMessageBox.Icon) -> QMessageBox:
    box = QMessageBox(icon, "neurosim", text, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def _file_dialog(parent: QWidget, title: str, kinds: Mapping[str, Sequence[str]]) -> QFileDialog:
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    # The last folder may have been on a USB stick.
    folders = (*map(os.path.dirname, preferences.read().recent), documents)
    start = next(filter(os.path.isdir, folders), os.path.expanduser("~"))
    dialog = QFileDialog(parent, title, start)
    dialog.setNameFilters(
        [f"{kind} ({' '.join('*' + s for s in each)})" for kind, each in kinds.items()]
    )
    return dialog


def _chosen(dialog: QFileDialog) -> str:
    name = dialog.selectedFiles()[0] if dialog.exec() else ""
    dialog.deleteLater()
    return name
