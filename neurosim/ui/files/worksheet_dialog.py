"""The dialog that asks for a class's worksheets."""

import os
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QLineEdit,
    QWidget,
)

from neurosim.export.homework.worksheets import usual_epochs, worksheet_paths
from neurosim.language import read_whole, tr
from neurosim.project.files import privacy
from neurosim.ui.files.class_list import ClassList
from neurosim.ui.files.printing import write_worksheets
from neurosim.ui.files.project_title import title_field
from neurosim.ui.settings.form import labelled
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, factory, waiting


class WorksheetDialog(QDialog):
    """Asks how many worksheets to make and for whom, and writes them to a folder."""

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Worksheets"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._session = session
        defaults = {
            tr("Students"): 25,
            tr("Epochs"): usual_epochs(session.project),
            tr("Seed"): 0,
        }
        self.fields = {name: QLineEdit(str(value)) for name, value in defaults.items()}
        self.names = ClassList()
        self.names.field.textChanged.connect(self._count_names)
        write = factory.button(
            tr("Choose a folder and save…"),
            partial(dialogs.run_showing_errors, self, self._write),
            style="primary",
        )
        intro = factory.label(
            tr(
                "Each student gets the open project with other starting numbers. "
                "The key is a separate file."
            )
        )
        tips = {tr("Seed"): tr("Another seed gives the class other numbers.")}
        rows = (labelled(name, field, tips.get(name, "")) for name, field in self.fields.items())
        self.title = title_field(session)
        title = factory.row(factory.label(tr("Title"), wrap=False), self.title)
        buttons = dialogs.button_row(self, write)
        self.setLayout(factory.column(intro, title, *rows, self.names, buttons, margin=14))

    def _count_names(self) -> None:
        """Let the class list, if there is one, decide the number of students."""
        students = self.fields[tr("Students")]
        count = len(self.names.names_so_far())
        students.setEnabled(not count)
        students.setText(str(count) if count else students.text())

    def _write(self) -> None:
        self.title.commit()
        count, epochs, seed = (read_whole(field.text()) for field in self.fields.values())
        names = self.names.names()
        if not dialogs.confirm_warning(self, privacy.export_warning(self._session.project)):
            return
        if not (folder := dialogs.choose_folder(self, tr("Worksheets"))):
            return
        paths = worksheet_paths(folder)
        question = tr("This folder already has worksheets. Replace them?")
        if any(map(os.path.exists, paths)) and not dialogs.confirm(self, question, tr("Replace")):
            return
        project = self._session.project

        def write(epochs: int) -> list[str]:
            work = partial(write_worksheets, project, count, seed, epochs, folder, names=names)
            return waiting.wait_for(self, tr("Exporting…"), work)

        notes = dialogs.with_epochs(self, write, epochs)
        sheets, key = map(os.path.basename, paths)
        saved = tr("{sheets} and {key} are in “{folder}”.", sheets=sheets, key=key, folder=folder)
        self._session.say(" ".join([saved, *notes]))
        self.accept()
