"""A column of controls for some of the project's settings, and a section that folds away."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QWidget

from neurosim.language import read_number, show_count, show_full, tr
from neurosim.project.settings.catalogue import CONTROLS
from neurosim.project.settings.setting import Setting
from neurosim.project.settings.value_types import ChoiceType, NumberType, SwitchType, TextType
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice, TextField

_FIELD_WIDTH = 148


def labelled(text: str, field: QWidget, tip: str = "") -> QWidget:
    """Return a row with a label on the left and the field on the right."""
    if isinstance(field, Choice):
        # A list may be wider, to show a long name whole.
        field.setMinimumWidth(theme.control_px(_FIELD_WIDTH))
    else:
        field.setFixedWidth(theme.control_px(_FIELD_WIDTH))
    label = factory.label(text)
    label.setToolTip(factory.as_tip(tip))
    layout = factory.row(label, factory.with_name_and_tip(field, text, tip))
    layout.setStretch(0, 1)
    return factory.container(layout)


class SettingsForm(QWidget):
    """A control for each of the settings with these keys, shown while the setting applies."""

    def __init__(self, session: Session, keys: Iterable[str]) -> None:
        super().__init__()
        self._session = session
        self.fields: dict[str, QWidget] = {}
        self._rows: dict[str, QWidget] = {}
        for key in keys:
            setting = CONTROLS[key]
            field = self._make_field(setting)
            self.fields[key] = field
            if isinstance(field, QCheckBox):
                self._rows[key] = factory.with_name_and_tip(
                    field, tr(setting.title), tr(setting.tip)
                )
            else:
                self._rows[key] = labelled(tr(setting.title), field, tr(setting.tip))
        self.setLayout(factory.column(*self._rows.values()))

    def refresh(self) -> bool:
        """Show the project's values, and return whether any control is visible."""
        session = self._session
        for key, field in self.fields.items():
            setting = CONTROLS[key]
            is_shown = bool(setting.applies(session.project)) and key not in session.hidden
            self._rows[key].setVisible(is_shown)
            if is_shown:
                field.setEnabled(not session.locked & {key, "settings"})
                self._show_value(setting, field)
        return not all(row.isHidden() for row in self._rows.values())

    def _make_field(self, setting: Setting) -> QWidget:
        match setting.value_type:
            case SwitchType():
                box = QCheckBox(tr(setting.title))
                box.clicked.connect(lambda is_checked: self._pick(setting, is_checked))
                return box
            case ChoiceType():
                return Choice(partial(self._pick, setting))
            case TextType():
                return TextField(partial(self._set, setting))
            case NumberType() as number_type:
                field = TextField(lambda text: self._set(setting, _read_field(number_type, text)))
                if number_type.is_optional:
                    field.setPlaceholderText(tr("none"))
                return field

    def _show_value(self, setting: Setting, field: QWidget) -> None:
        project = self._session.project
        value = setting.get(project)
        match setting.value_type, field:
            case SwitchType(), QCheckBox() as box:
                box.setChecked(value)
            case ChoiceType(titles), Choice() as choice:
                if setting.offered_choices:
                    titles = setting.offered_choices(project)
                choice.present({option: tr(title) for option, title in titles.items()}, value)
            case TextType(), TextField() as text_field:
                text_field.present(value)
            case NumberType() as number_type, TextField() as text_field:
                text_field.present(_field_text(number_type, value))

    def _set(self, setting: Setting, value: object) -> None:
        """Edit the project. An InputError goes to the caller, so that a text field can show it."""
        if value != setting.get(self._session.project):
            self._session.edit(lambda project: setting.set_from_control(project, value))

    def _pick(self, setting: Setting, value: object) -> None:
        """Edit the project, and put the control back if the value is refused."""
        if not self._session.attempt(partial(self._set, setting, value)):
            self.refresh()


def _read_field(number_type: NumberType, text: str) -> float | None:
    """Return the number in a text field. Unlike a flag, it means None by being empty, not by 0."""
    if not number_type.is_optional:
        return number_type.parse(text)
    return read_number(text) if text.strip() else None


def _field_text(number_type: NumberType, value: Any) -> str:
    if value is None:
        return ""
    if number_type.is_whole and not number_type.is_optional:
        return show_count(value)
    return show_full(value)


class Fold(QWidget):
    """A heading that opens onto its content. While it is closed, one line sums that up."""

    def __init__(self, title: str, content: QWidget) -> None:
        super().__init__()
        self._content = content
        self.button = factory.tool_button(
            title, lambda: self.set_open(content.isHidden()), style="fold"
        )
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
