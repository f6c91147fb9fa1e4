"""A click on a field that holds one number selects all of it, so that typing replaces it."""

import re

from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

# Such as 8, −0,5, 1/3, 1e-4, 10,000 or 20%. In a list or a formula, a click places the cursor.
_ONE_NUMBER = re.compile(r"[-+−]?[.,]?\d+([.,/]\d*)*([eE][-+−]?\d+)?%?")


class _NumberSelector(QObject):
    """Watches the clicks on a field for as long as that has the focus."""

    def __init__(self, field: QLineEdit) -> None:
        super().__init__(field)
        self._pressed_at = QPointF()
        self._was_typed_in = False
        field.textEdited.connect(self._note_typing)
        field.installEventFilter(self)

    def eventFilter(self, field: QObject, event: QEvent) -> bool:
        if not isinstance(field, QLineEdit):
            return False
        if event.type() == QEvent.Type.FocusOut and not field.hasFocus():
            field.removeEventFilter(self)
            self.deleteLater()
        elif isinstance(event, QMouseEvent) and event.button() == Qt.MouseButton.LeftButton:
            if event.type() == QEvent.Type.MouseButtonRelease:
                self._select(field, event.position())
            else:
                self._pressed_at = event.position()
        return False

    def _note_typing(self) -> None:
        self._was_typed_in = True

    def _select(self, field: QLineEdit, released_at: QPointF) -> None:
        """Select the number, unless a part was dragged over or the user is correcting it."""
        distance = (released_at - self._pressed_at).manhattanLength()
        is_drag = distance >= QApplication.startDragDistance()
        is_correcting = self._was_typed_in and field.isModified()
        if _ONE_NUMBER.fullmatch(field.text().strip()) and not (is_drag or is_correcting):
            field.selectAll()


def watch_field(old: QWidget | None, new: QWidget | None) -> None:
    """Start to watch the clicks on a text field that has just got the focus.

    This is connected to the application's `focusChanged`, and so reaches every dialog's fields.
    """
    if isinstance(new, QLineEdit):
        _NumberSelector(new)
