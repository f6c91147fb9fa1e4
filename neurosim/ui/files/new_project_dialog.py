"""The dialog of File > New."""

from PySide6.QtWidgets import QDialog, QFormLayout, QLineEdit, QWidget

from neurosim.language import InputError, read_whole, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.examples import catalogue
from neurosim.project.schema.document import Project
from neurosim.project.settings.network_setters import read_widths
from neurosim.ui.widgets import dialogs, factory, theme


class NewProjectDialog(QDialog):
    """Asks for the sizes of a network, and makes a project like a textbook's exercise."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("New project"))
        self.project: Project | None = None
        form = QFormLayout()
        self.fields = []
        for name, text in ((tr("Inputs"), "2"), (tr("Hidden units"), "2"), (tr("Outputs"), "1")):
            field = factory.with_name_and_tip(QLineEdit(text), name)
            self.fields.append(field)
            form.addRow(factory.label(name, wrap=False), field)
        self.fields[0].selectAll()
        hint = tr(
            "For two hidden layers write 4-3, and for none 0. You get sigmoids, log loss and "
            "plain descent, with nothing scaled, split or shuffled. Then type or paste the "
            "weights and examples."
        )
        self.trouble = factory.label(style="bad")
        self.trouble.hide()
        create = factory.button(tr("Create"), self._create, style="primary")
        parts = form, factory.label(hint, "faint"), self.trouble, dialogs.button_row(self, create)
        self.setLayout(factory.column(*parts, margin=14, spacing=10))
        self.setMinimumWidth(theme.control_px(360))

    def run(self) -> Project | None:
        """Show the dialog, and return the new project, or None if the user cancels."""
        self.exec()
        self.deleteLater()
        return self.project

    def _create(self) -> None:
        inputs, hidden, outputs = (field.text() for field in self.fields)
        try:
            project = catalogue.exercise(
                read_whole(inputs), read_widths(hidden), read_whole(outputs)
            )
            self.project = CompiledProject(project).project
        except InputError as error:
            self.trouble.setText(error.cause)
            self.trouble.show()
        else:
            self.accept()
