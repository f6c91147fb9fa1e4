"""Typing a project's title, which heads its worksheets, tables and report."""

from msgspec.structs import replace
from PySide6.QtWidgets import QDialog, QLineEdit, QWidget

from neurosim.language import tr
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import TextField


def title_field(session: Session) -> TextField:
    """Return a text field that shows the project's title and edits it."""

    def accept(text: str) -> None:
        _retitle(session, text)
        field.present(session.project.title)

    tip = tr("It heads the worksheets, the exported tables and the report.")
    field = factory.with_name_and_tip(TextField(accept), tr("Title"), tip)
    field.setPlaceholderText(tr("Untitled"))
    field.present(session.project.title)
    return field


def ask_title(parent: QWidget, session: Session) -> None:
    """Ask for a new title in a dialog of its own."""
    dialog = QDialog(parent)
    dialog.setWindowTitle(tr("Title"))
    field = factory.with_name_and_tip(QLineEdit(session.project.title), tr("Title"))
    field.setMinimumWidth(theme.control_px(380))
    field.selectAll()
    hint = factory.label(
        tr("It heads the worksheets, the exported tables and the report."), "faint"
    )
    apply = factory.button(tr("Apply"), dialog.accept, style="primary")
    dialog.setLayout(factory.column(field, hint, dialogs.button_row(dialog, apply), margin=14))
    if dialog.exec():
        _retitle(session, field.text())
    dialog.deleteLater()


def _retitle(session: Session, text: str) -> None:
    session.edit(lambda project: replace(project, title=" ".join(text.split())))
