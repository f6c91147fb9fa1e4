"""A column of controls from the table of settings, and a section that folds away."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from neurosim.language import read_number, read_whole, show_count, show_full, tr
from neurosim.ui.settings.control import Control
from neurosim.ui.settings.controls import CONTROLS
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField


def labelled(text: str, field: QWidget, tip: str = "") -> QWidget:
    # A list may be wider, to show a long name whole.
    (field.setMinimumWidth if isinstance(field, Choice) else field.setFixedWidth)(theme.ui(148))
    name = factory.label(text)
    name.setToolTip(factory.as_tip(tip))
    layout = factory.row(name, factory.described(field, text, tip))
    layout.setStretch(0, 1)
    return factory.holding(layout)


class SettingsForm(QWidget):
    def __init__(self, session: Session, keys: Iterable[str]) -> None:
        super().__init__()
        self._session = session
        self.fields: dict[str, QWidget] = {}
        self._rows: dict[str, QWidget] = {}
        for key in keys:
            control = CONTROLS[key]
            field = self.fields[key] = self._field(control)
            self._rows[key] = (
                field
                if control.kind == "switch"
                else labelled(tr(control.label), field, tr(control.tip))
            )
        self.setLayout(factory.column(*self._rows.values()))

    def refresh(self) -> bool:
        """Says whether any control applies."""
        session, project = self._session, self._session.project
        for key, field in self.fields.items():
            control = CONTROLS[key]
            applies = bool(control.applies(project)) and key not in session.hidden
            self._rows[key].setVisible(applies)
            if not applies:
                continue
            field.setEnabled(not session.locked & {key, "settings"})
            value = control.get(project)
            if isinstance(field, QCheckBox):
                field.setChecked(value)
            elif isinstance(field, TextField) and control.kind == "text":
                field.present(value)
            elif isinstance(field, TextField):
                field.present(
                    ""
                    if value is None
                    else show_count(value)
                    if control.kind == "whole"
                    else show_full(value)
                )
            elif isinstance(field, Choice) and not isinstance(control.kind, str):
                options = control.options(project) if control.options else control.kind
                field.present({option: tr(text) for option, text in options.items()}, value)
        return not all(row.isHidden() for row in self._rows.values())

    def _field(self, control: Control) -> QWidget:
        def put(value: Any) -> None:
            if value != control.get(self._session.project):
                self._session.edit(lambda project: control.put(project, value))

        def picked(value: Any) -> None:
            if not self._session.attempt(partial(put, value)):
                self.refresh()

        if control.kind == "switch":
            box = QCheckBox(tr(control.label))
            box.clicked.connect(picked)
            return factory.described(box, tr(control.label), tr(control.tip))
        if not isinstance(control.kind, str):
            return Choice(picked)
        if control.kind == "text":
            return TextField(put)
        read = read_whole if control.kind == "whole" else read_number
        field = TextField(
            lambda text: put(
                None if control.kind == "optional" and not text.strip() else read(text)
            )
        )
        field.setPlaceholderText(tr("none") if control.kind == "optional" else "")
        return field


class Fold(QWidget):
    """A heading that opens onto its content. While it is closed, one line sums that up."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.button = factory.tool(title, lambda: self.set_open(content.isHidden()), style="fold")
        self.button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.summary = factory.label(style="faint")
        layout = factory.column(factory.row(self.button, None), self.summary, content, spacing=3)
        layout.setContentsMargins(0, 5, 0, 0)
        self.setLayout(layout)
        self.set_open(False)

    def set_open(self, opened: bool) -> None:
        self._content.setVisible(opened)
        self.summary.setVisible(not opened)
        self.button.setIcon(theme.icon("open" if opened else "closed"))
