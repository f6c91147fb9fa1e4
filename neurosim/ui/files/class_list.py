"""The box in which a class list is typed, pasted or opened."""

import contextlib
from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QPlainTextEdit, QWidget

from neurosim.data.importing import SUFFIXES, load, load_text, read_student_names
from neurosim.language import InputError, tr
from neurosim.ui.widgets import dialogs, factory


class ClassList(QWidget):
    """A text box for students' names, with a button that reads them from a file."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        super().__init__()
        self.field = factory.with_name_and_tip(
            QPlainTextEdit(tabChangesFocus=True), tr("Class list")
        )
        self.field.setPlaceholderText(tr("Type or paste the students' names, one on each line"))
        self._show(names)
        opener = factory.tool_button(
            tr("Open a list…"), partial(dialogs.run_showing_errors, self, self._open)
        )
        top = factory.row(factory.label(tr("Class list"), "strong", wrap=False), None, opener)
        self.setLayout(factory.column(top, self.field, spacing=2))

    def names(self) -> list[str]:
        """Return the names, or raise InputError if the text cannot be read as a list."""
        text = self.field.toPlainText()
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        # A list that was opened, and only added to or cut, is not read as a table again.
        if not lines or self._given & set(lines):
            return lines
        return read_student_names(load_text(text))

    def names_so_far(self) -> list[str]:
        """Return the names, or none while a half-typed line cannot be read."""
        with contextlib.suppress(InputError):
            return self.names()
        return []

    def _show(self, names: Sequence[str]) -> None:
        self._given = {*names}
        self.field.setPlainText("\n".join(names))

    def _open(self) -> None:
        if path := dialogs.file_to_open(self, tr("Class list"), {tr("Tables"): [*SUFFIXES]}):
            self._show(read_student_names(load(path)))
