"""The dialog that asks for a class's worksheets."""

import os
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QPlainTextEdit,
)

from neurosim.export.worksheets import usual_epochs
from neurosim.language import read_whole, tr
from neurosim.ui import dialogs, tasks, widgets
from neurosim.ui.panels.form import labelled
from neurosim.ui.printing import write_worksheets

if TYPE_CHECKING:
    from neurosim.ui.window import Window


class WorksheetDialog(QDialog):
    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.setWindowTitle(tr("Worksheets"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._window = window
        usual = {
            tr("Students"): 25,
            tr("Epochs"): usual_epochs(window.session.project),
            tr("Seed"): 0,
        }
        self.fields = {name: QLineEdit(str(value)) for name, value in usual.items()}
        self.names = widgets.described(QPlainTextEdit(tabChangesFocus=True), tr("Names"))
        self.names.setPlaceholderText(
            tr("The students' names, one on each line, if you want them printed")
        )
        self.names.textChanged.connect(self._count_names)
        write = widgets.button(
            tr("Choose a folder and save…"),
            partial(window.documents.guarded, self._write),
            style="primary",
        )
        intro = widgets.label(
            tr(
                "Each student gets the open project with other starting numbers. "
                "The key is a separate file."
            )
        )
        tips = {tr("Seed"): tr("Another seed gives the class other numbers.")}
        rows = (labelled(name, field, tips.get(name, "")) for name, field in self.fields.items())
        buttons = dialogs.buttons(self, write)
        self.setLayout(widgets.column(intro, *rows, self.names, buttons, margin=14))

    def _typed_names(self) -> list[str]:
        return [line.strip() for line in self.names.toPlainText().splitlines() if line.strip()]

    def _count_names(self) -> None:
        students, count = self.fields[tr("Students")], len(self._typed_names())
        students.setEnabled(not count)
        students.setText(str(count) if count else students.text())

    def _write(self) -> None:
        count, epochs, seed = (read_whole(field.text()) for field in self.fields.values())
        names = self._typed_names()
        if not (folder := dialogs.folder(self, tr("Worksheets"))):
            return
        there = (os.path.join(folder, name) for name in ("worksheets.pdf", "key.pdf"))
        question = tr("This folder already has worksheets. Replace them?")
        if any(map(os.path.exists, there)) and not dialogs.confirm(self, question, tr("Replace")):
            return
        project = self._window.session.project
        notes = tasks.wait_for(
            self,
            tr("Exporting…"),
            lambda progress: write_worksheets(
                project, count, seed, epochs, folder, progress, names
            ),
        )
        self._window.session.say(
            " ".join([tr("worksheets.pdf and key.pdf are in “{folder}”.", folder=folder), *notes])
        )
        self.accept()
