"""Features: more inputs, made from the columns with one click or a typed formula."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QToolButton, QWidget

from neurosim.data.columns import pretty
from neurosim.language import tr
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.fields import TextField

# Names no longer than this leave room for three buttons in a row.
_SHORT = 3


class Features(QWidget):
    """The buttons are for the plot's two inputs, and for every feature in use."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.buttons: dict[str, QToolButton] = {}
        self.field = factory.described(
            TextField(self._type),
            tr("New feature"),
            tr("A formula over the columns, such as x1² + x2², which becomes one more input."),
        )
        self.field.setPlaceholderText(tr("Type a formula and press Enter"))
        self._slot = factory.Slot()
        self.setLayout(factory.column(self._slot, self.field))

    def refresh(self) -> None:
        data, plane = self._session.project.data, self._session.plane
        names = [pretty(data.columns[axis]) for axis in plane.axes if not data.is_category(axis)]
        names = [f'"{name}"' if name[:1].isdigit() else name for name in names]
        short = all(len(name) <= _SHORT for name in names)
        offered = [*(f"{name}²" for name in names), *(["·".join(names)] if len(names) == 2 else [])]
        offered += [f"sin {name}" if short else f"sin({name})" for name in names]
        if list(self.buttons) != (texts := list(dict.fromkeys([*offered, *data.features]))):
            self._build(texts, len(offered) if short else 0)
        for text, button in self.buttons.items():
            button.setChecked(text in data.features)
        self.setEnabled(self._session.allows("edit_data") and self._session.allows("features"))

    def _build(self, texts: list[str], small: int) -> None:
        grid, self.buttons = QGridLayout(), {}
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(4)
        for index, text in enumerate(texts):
            toggle = partial(self._session.attempt, partial(self._toggle, text))
            button = self.buttons[text] = factory.tool(
                text, toggle, tr("Use this as an input, or stop using it"), ""
            )
            button.setCheckable(True)
            button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            grid.addWidget(
                button, *((*divmod(index, 3), 1, 1) if index < small else (index, 0, 1, 3))
            )
        self._slot.fill(factory.holding(grid))

    def _type(self, text: str) -> None:
        if text.strip() and text.strip() not in self._session.project.data.features:
            self._toggle(text.strip())

    def _toggle(self, text: str) -> None:
        data = self._session.project.data
        features = tuple(other for other in data.features if other != text)
        features += (text,) * (text not in data.features)
        try:
            change_data(self, self._session, replace(data, features=features))
        finally:
            self.refresh()
