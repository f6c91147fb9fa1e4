"""The controls that take a value: a slider, text fields, and a drop-down list.

A view calls the `present` of a field or a list to show the current value. That never calls back:
the callback given to the constructor hears only of the user's own changes. The slider has Qt's
usual signals, which `setValue` also emits.
"""

from collections.abc import Callable, Mapping
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLineEdit,
    QListView,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolTip,
    QWidget,
)

from neurosim.language import InputError
from neurosim.ui.widgets import theme
from neurosim.ui.widgets.factory import as_tip, restyle, with_name_and_tip

# The keys that close a floating editor, and how many rows down each then moves.
_ROW_STEPS = {Qt.Key.Key_Return: 1, Qt.Key.Key_Enter: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class Slider(QSlider):
    """A horizontal slider whose handle jumps to wherever it is clicked."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = theme.control_px(17)
        x = round(event.position().x()) - handle // 2
        span = self.width() - handle
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), x, span))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class TextField(QLineEdit):
    """A line of text that is passed to `accept` on Enter, or when the user goes elsewhere.

    `accept` refuses a text by raising InputError. The field is then marked, and a tooltip gives the
    reason. Escape brings back the current value.
    """

    def __init__(self, accept: Callable[[str], object], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._accept = accept
        # The text of the value in force, as last given to `present`.
        self._current_text = ""
        self._is_accepting = False
        # Why the typed text was refused, or "".
        self.refusal = ""
        self.textEdited.connect(self._watch_clicks)

    def present(self, text: str) -> None:
        """Show the value in force, unless the user is typing another."""
        self._current_text = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def commit(self) -> bool:
        """Pass the typed text to `accept` if it has changed. Return False if it was refused."""
        if self.isModified() and self.text() != self._current_text:
            # Accepting may hide this field, and losing the focus must not accept it again.
            self.setModified(False)
            self._is_accepting = True
            try:
                self._accept(self.text())
            except InputError as error:
                self.setModified(True)
                self._show_refusal(error.cause)
                return False
            finally:
                self._is_accepting = False
        self.revert()
        return True

    def leave(self) -> None:
        """Commit the typed text, because a command that does not move the focus is about to run."""
        self.commit()

    def revert(self) -> None:
        """Discard the typed text, and show the value in force."""
        _application().removeEventFilter(self)
        self.setText(self._current_text)
        self._show_refusal("")

    def finished(self) -> None:
        """React to the end of typing: Enter was accepted, or Escape pressed."""
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_floating_editor = not self.hasFrame()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.commit():
                self.finished()
        elif event.key() == Qt.Key.Key_Escape and (self.isModified() or is_floating_editor):
            self.revert()
            self.finished()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Give up the focus, and so commit, on a click anywhere else in the application.

        Buttons do not take the focus, yet what was typed must count before they act.
        """
        if (
            isinstance(event, QMouseEvent)
            and event.type() == QEvent.Type.MouseButtonPress
            # The window hears of it first, before it is settled which widget was clicked.
            and isinstance(watched, QWidget)
            and not QApplication.activePopupWidget()
            and not self.rect().contains(self.mapFromGlobal(event.globalPosition().toPoint()))
        ):
            _application().removeEventFilter(self)
            self.clearFocus()
        return False

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        temporary = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
        if not self.isVisible():
            # The value that was being edited is no longer on screen.
            self.revert()
        elif event.reason() not in temporary and not self.commit():
            # The tooltip stays for a while, to say why the old value is back.
            self.setText(self._current_text)
            restyle(self, "refused", False)

    def _watch_clicks(self) -> None:
        _application().installEventFilter(self)

    def _show_refusal(self, refusal: str) -> None:
        """Mark the field and show the reason in a tooltip. An empty reason clears both."""
        if refusal or self.refusal:
            QToolTip.showText(
                self.mapToGlobal(QPoint(0, self.height() - 12)), as_tip(refusal), self
            )
        self.refusal = refusal
        restyle(self, "refused", bool(refusal))


class FloatingEditor(TextField):
    """A temporary field over a number of a table or a drawing. It deletes itself on closing.

    It closes on Enter, Tab, Up, Down, Escape or a click elsewhere. `owner` gets the focus back.
    """

    # The text was accepted, and the user wants to move on by this many rows and columns.
    went_on = Signal(int, int)

    def __init__(
        self, parent: QWidget, text: str, accept: Callable[[str], object], owner: QWidget
    ) -> None:
        super().__init__(accept, parent)
        self._owner = owner
        self.setAccessibleName(owner.accessibleName())
        self.setFrame(False)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.present(text)
        self.selectAll()

    def open(self, over: QRect, typed: str = "") -> None:
        """Show the field over a rectangle of its parent. `typed` replaces the selected text.

        The field is wide enough for its text, but stays inside the parent.
        """
        self.ensurePolished()
        parent = self.parentWidget() or self
        needed = self.fontMetrics().horizontalAdvance(self.text()) + theme.px(24)
        width = min(max(over.width(), needed, theme.px(70)), parent.width())
        left = min(max(over.center().x() - width // 2, 0), parent.width() - width)
        self.setGeometry(left, over.top(), width, over.height())
        self.show()
        self.setFocus()
        if typed:
            self.insert(typed)

    def leave(self) -> None:
        """Commit and close, since the command may remove the number underneath."""
        super().leave()
        self.finished()

    def finished(self) -> None:
        self._owner.setFocus()
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ROW_STEPS:
            self._commit_and_move(_ROW_STEPS[Qt.Key(event.key())], 0)
        else:
            super().keyPressEvent(event)
            # The table or the canvas underneath must not move away from it.
            event.accept()

    def focusNextPrevChild(self, next: bool) -> bool:
        if self.isVisible() and self.hasFocus():
            self._commit_and_move(0, 1 if next else -1)
        return True

    def _commit_and_move(self, down: int, across: int) -> None:
        if self.commit():
            self.finished()
            self.went_on.emit(down, across)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        # Accepting may open a dialog, whose events must not delete this under it.
        if not self.isModified() and not self._is_accepting:
            self.hide()
            self.deleteLater()


class Choice(QComboBox):
    """A drop-down list of keys, each shown by a label. `picked` gets the key of a user's pick."""

    def __init__(self, picked: Callable[[Any], object], flat: bool = False) -> None:
        super().__init__()
        if flat:
            self.setObjectName("flat")
            self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)
        self.currentTextChanged.connect(self.updateGeometry)
        self.options: dict[Any, str] = {}
        self.setView(QListView())
        self.setMaxVisibleItems(30)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda index: picked(list(self.options)[index]))

    def present(self, options: Mapping[Any, str], value: Any) -> None:
        """Offer these labels by key, and select the key `value`, or nothing if it is absent."""
        if list(options.items()) != list(self.options.items()):
            self.options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(value) if value in options else -1)

    def sizeHint(self) -> QSize:
        """Return a size that fits the selected label, up to a limit."""
        text_width = self.fontMetrics().horizontalAdvance(self.currentText())
        line_height = self.fontMetrics().height()
        width = min(text_width + round(2.3 * line_height), 14 * line_height)
        return QSize(width, super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(theme.control_px(70), theme.control_px(100)))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Shorten a long label with an ellipsis, where Qt would cut it in mid-letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        text_box = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(  # type: ignore[attr-defined]
            self.currentText(), Qt.TextElideMode.ElideMiddle, text_box.width()
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + theme.control_px(24))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Ignore the wheel, so that scrolling a panel does not change the settings on it."""
        event.ignore()


def flat_choice(picked: Callable[[Any], object], name: str, tip: str = "") -> Choice:
    """Return a drop-down list with no border, to stand beside a plot or a table."""
    return with_name_and_tip(Choice(picked, flat=True), name, tip)


def _application() -> QObject:
    application = QApplication.instance()
    assert application
    return application
