"""Features: more inputs, made from the columns with one click or a typed formula."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from neurosim.data.columns import textbook_name
from neurosim.language import tr
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import TextField

# Column names no longer than `_SHORT_NAME` leave room for so many buttons in a row.
_SHORT_NAME = 3
_BUTTONS_IN_A_ROW = 3


class Features(QWidget):
    """Has a button for each feature of the plot's two inputs, and for every feature in use."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons: dict[str, QToolButton] = {}
        tip = tr("A formula over the columns, such as x1² + x2², which becomes one more input.")
        self.field = factory.with_name_and_tip(TextField(self._add_typed), tr("New feature"), tip)
        self.field.setPlaceholderText(tr("Type a formula and press Enter"))
        self._slot = factory.Slot()
        self.setLayout(factory.column(self._slot, self.field))

    def refresh(self) -> None:
        session = self._session
        data = session.project.data
        names = [
            _name_in_formula(data.columns[axis])
            for axis in session.plane.axes
            if not data.is_category(axis)
        ]
        are_short = all(len(name) <= _SHORT_NAME for name in names)
        suggested = _suggested_formulas(names, are_short)
        formulas = list(dict.fromkeys([*suggested, *data.features]))
        if formulas != list(self.buttons):
            self._make_buttons(formulas, narrow_count=len(suggested) if are_short else 0)
        for formula, button in self.buttons.items():
            button.setChecked(formula in data.features)
        self.setEnabled(session.allows("edit_data") and session.allows("features"))

    def _make_buttons(self, formulas: list[str], narrow_count: int) -> None:
        """Make a button for each formula. The first `narrow_count` stand side by side."""
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        self.buttons = {}
        for index, formula in enumerate(formulas):
            toggle = partial(self._session.attempt, partial(self._toggle, formula))
            tip = tr("Use this as an input, or stop using it")
            button = factory.tool_button(formula, toggle, tip, style="")
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            if index < narrow_count:
                row, column = divmod(index, _BUTTONS_IN_A_ROW)
                grid.addWidget(button, row, column)
            else:
                grid.addWidget(button, index, 0, 1, _BUTTONS_IN_A_ROW)
            self.buttons[formula] = button
        self._slot.fill(factory.container(grid))

    def _add_typed(self, text: str) -> None:
        formula = text.strip()
        if formula and formula not in self._session.project.data.features:
            self._toggle(formula)

    def _toggle(self, formula: str) -> None:
        data = self._session.project.data
        if formula in data.features:
            features = tuple(other for other in data.features if other != formula)
        else:
            features = (*data.features, formula)
        try:
            change_data(self, self._session, replace(data, features=features))
        finally:
            # A click has already checked the button, even if the feature is refused.
            self.refresh()


def _name_in_formula(column: str) -> str:
    """Return a column's name, in quotes if it would otherwise be read as a number."""
    name = textbook_name(column)
    return f'"{name}"' if name[:1].isdigit() else name


def _suggested_formulas(names: list[str], are_short: bool) -> list[str]:
    """Return the square and the sine of each of these columns, and the product of two."""
    formulas = [f"{name}²" for name in names]
    if len(names) == 2:
        formulas.append("·".join(names))
    return formulas + [f"sin {name}" if are_short else f"sin({name})" for name in names]
