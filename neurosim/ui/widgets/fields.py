"""The controls that take a value: a slider, a line to type in, and a list to pick from."""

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
from neurosim.ui.widgets.factory import as_tip, described, restyle

# The rows by which a key that ends an editor's typing moves on.
_ROWS = {Qt.Key.Key_Return: 1, Qt.Key.Key_Enter: 1, Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class Slider(QSlider):
    """A click anywhere on it takes the handle there."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = theme.ui(17)
        place, span = round(event.position().x()) - handle // 2, self.width() - handle
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), place, span))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class TextField(QLineEdit):
    """A line to type in. What `accept` refuses is marked in place, and changes nothing."""

    def __init__(self, accept: Callable[[str], object], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._accept = accept
        self._shown, self._is_accepting = "", False
        self.refusal = ""
        self.textEdited.connect(self._watch_clicks)

    def present(self, text: str) -> None:
        """Show the value in force, unless the user is typing another."""
        self._shown = text
        if not self.isModified() and text != self.text():
            self.setText(text)
            self.setCursorPosition(0)

    def commit(self) -> bool:
        if self.isModified() and self.text() != self._shown:
            # Accepting may hide this field, and losing the focus must not accept it again.
            self.setModified(False)
            self._is_accepting = True
            try:
                self._accept(self.text())
            except InputError as error:
                self.setModified(True)
                self._mark(error.cause)
                return False
            finally:
                self._is_accepting = False
        self.revert()
        return True

    def leave(self) -> None:
        """Something else is about to happen: what has been typed counts first."""
        self.commit()

    def revert(self) -> None:
        _application().removeEventFilter(self)
        self.setText(self._shown)
        self._mark("")

    def finished(self) -> None:
        """Enter has been accepted, or Escape pressed."""
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if self.commit():
                self.finished()
        elif event.key() == Qt.Key.Key_Escape and (self.isModified() or not self.hasFrame()):
            self.revert()
            self.finished()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A click on a button leaves the focus here, yet what was typed must count first."""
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
        away = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
        if not self.isVisible():
            # What it stood for has gone.
            self.revert()
        elif event.reason() not in away and not self.commit():
            # The tooltip stays for a while, to say why the old value is back.
            self.setText(self._shown)
            restyle(self, "refused", False)

    def _watch_clicks(self) -> None:
        _application().installEventFilter(self)

    def _mark(self, refusal: str) -> None:
        if refusal or self.refusal:
            QToolTip.showText(
                self.mapToGlobal(QPoint(0, self.height() - 12)), as_tip(refusal), self
            )
        self.refusal = refusal
        restyle(self, "refused", bool(refusal))


class Editor(TextField):
    """A field that floats over a number until Enter, Tab, Escape or a click elsewhere."""

    # What was typed has been taken, and the user goes on by these many rows and columns.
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
        """It grows to hold its text, and stays inside its parent."""
        self.ensurePolished()
        room = self.parentWidget() or self
        needed = self.fontMetrics().horizontalAdvance(self.text()) + theme.px(24)
        width = min(max(over.width(), needed, theme.px(70)), room.width())
        left = min(max(over.center().x() - width // 2, 0), room.width() - width)
        self.setGeometry(left, over.top(), width, over.height())
        self.show()
        self.setFocus()
        if typed:
            self.insert(typed)

    def leave(self) -> None:
        """And it closes, since the number that it floats over may be gone afterwards."""
        super().leave()
        self.finished()

    def finished(self) -> None:
        self._owner.setFocus()
        self.hide()
        self.deleteLater()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ROWS:
            self._go_on(_ROWS[Qt.Key(event.key())], 0)
        else:
            super().keyPressEvent(event)
            # The table or the canvas underneath must not move away from it.
            event.accept()

    def focusNextPrevChild(self, next: bool) -> bool:
        if self.isVisible() and self.hasFocus():
            self._go_on(0, 1 if next else -1)
        return True

    def _go_on(self, down: int, across: int) -> None:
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
    """A list to pick from, which tells only of the user's own picks."""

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
        if options != self.options:
            self.options = dict(options)
            self.clear()
            self.addItems(list(options.values()))
        self.setCurrentIndex(list(options).index(value) if value in options else -1)

    def sizeHint(self) -> QSize:
        """As wide as the name that it shows, within reason. It may be given less."""
        text = self.fontMetrics().horizontalAdvance(self.currentText())
        line = self.fontMetrics().height()
        return QSize(min(text + round(2.3 * line), 14 * line), super().sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint().boundedTo(QSize(theme.ui(70), theme.ui(100)))

    def paintEvent(self, event: QPaintEvent) -> None:
        """Qt would cut a long name in mid-letter."""
        option = QStyleOptionComboBox()
        self.initStyleOption(option)
        room = self.style().subControlRect(
            QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField, self
        )
        option.currentText = self.fontMetrics().elidedText(  # type: ignore[attr-defined]
            self.currentText(), Qt.TextElideMode.ElideMiddle, room.width()
        )
        painter = QStylePainter(self)
        with painter:
            painter.drawComplexControl(QStyle.ComplexControl.CC_ComboBox, option)
            painter.drawControl(QStyle.ControlElement.CE_ComboBoxLabel, option)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + theme.ui(24))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change the settings that pass under the pointer."""
        event.ignore()


def flat_choice(picked: Callable[[Any], object], name: str, tip: str = "") -> Choice:
    """A quiet list, beside a plot or a table."""
    return described(Choice(picked, flat=True), name, tip)


def _application() -> QObject:
    application = QApplication.instance()
    assert application
    return application
