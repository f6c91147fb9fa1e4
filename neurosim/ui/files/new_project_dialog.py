"""File > New: the sizes of a textbook's exercise."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from neurosim.language import InputError, read_whole, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.examples import catalogue
from neurosim.project.schema.document import Project
from neurosim.project.settings.network_setters import read_widths
from neurosim.ui.widgets import dialogs, factory, theme


class NewProjectDialog(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("New project"))
        self.project: Project | None = None
        form = QFormLayout()
        self.fields = []
        for name, text in ((tr("Inputs"), "2"), (tr("Hidden units"), "2"), (tr("Outputs"), "1")):
            self.fields.append(field := factory.described(QLineEdit(text), name))
            form.addRow(factory.label(name, wrap=False), field)
        self.fields[0].selectAll()
        hint = tr(
            "For two hidden layers write 4-3, and for none 0. You get sigmoids, log loss and "
            "plain descent, with nothing scaled, split or shuffled. Then type or paste the "
            "weights and examples."
        )
        self.trouble = factory.label(style="bad")
        self.trouble.hide()
        go = factory.button(tr("Create"), self._create, style="primary")
        parts = form, factory.label(hint, "faint"), self.trouble, dialogs.buttons(self, go)
        self.setLayout(factory.column(*parts, margin=14, spacing=10))
        self.setMinimumWidth(theme.ui(360))

    def run(self) -> Project | None:
        self.exec()
        self.deleteLater()
        return self.project

    def _create(self) -> None:
        inputs, hidden, outputs = (field.text() for field in self.fields)
        try:
            made = catalogue.exercise(read_whole(inputs), read_widths(hidden), read_whole(outputs))
            self.project = CompiledProject(made).project
        except InputError as error:
            self.trouble.setText(error.cause)
            self.trouble.show()
        else:
            self.accept()
