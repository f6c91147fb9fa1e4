"""The dialog in which a teacher edits the class list and the school's scale of marks."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from neurosim.export.spreadsheets.registers import SCALE_LABELS
from neurosim.language import InputError, read_number, show_full, tr
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.markbook import MarkScale
from neurosim.teaching.homework.markbook_edits import with_names
from neurosim.ui.files.class_list import ClassList
from neurosim.ui.homework.marking import Marking
from neurosim.ui.settings.form import labelled
from neurosim.ui.widgets import dialogs, factory, theme


class ClassDialog(QDialog):
    """Edits the students' names and the scale. OK stores both in the markbook."""

    def __init__(self, parent: QWidget, marking: Marking) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Class list and scale"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._marking = marking
        scale = marking.register.scale
        self.names = ClassList([work.student for work in marking.markbook.students])
        self.fields = {key: QLineEdit(show_full(getattr(scale, key))) for key in SCALE_LABELS}
        rows = [labelled(tr(SCALE_LABELS[key]), field) for key, field in self.fields.items()]
        ok = factory.button(
            tr("OK"), partial(dialogs.run_showing_errors, self, self._apply), style="primary"
        )
        self.setLayout(factory.column(self.names, *rows, dialogs.button_row(self, ok), margin=14))
        self.resize(theme.control_px(440), theme.control_px(500))

    def _apply(self) -> None:
        values = {}
        for key, field in self.fields.items():
            try:
                values[key] = checked(MarkScale, key, read_number(field.text()))
            except InputError as error:
                raise InputError(f"{tr(SCALE_LABELS[key])}: {error.cause}") from error
        markbook = with_names(self._marking.markbook, self.names.names())
        self._marking.set_markbook(replace(markbook, scale=MarkScale(**values)))
        self.accept()
