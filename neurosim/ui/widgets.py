"""Small widgets in the house style, and short ways to lay them out."""

from collections.abc import Callable, Mapping
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QAction, QFocusEvent, QKeyEvent, QMouseEvent, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QListView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QStylePainter,
    QToolButton,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from neurosim.language import InputError
from neurosim.ui import theme

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
# A widget, a layout, or None for the room left over.
Part = QWidget | QLayout | None


def as_tip(text: str) -> str:
    """Tooltips are HTML, so users' text must be escaped; that also makes them wrap."""
    return f"<qt>{escape(text)}</qt>" if text else ""


def as_label(text: str) -> str:
    """Buttons and menus take & for a shortcut's mark."""
    return text.replace("&", "&&")


def described(widget: AnyWidget, name: str, tip: str = "") -> AnyWidget:
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tip(tip or name))
    return widget


def label(text: str = "", style: str = "", wrap: bool = True) -> QLabel:
    """Plain text, whatever it holds. `style` is faint, strong, heading, good or bad."""
    made = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setObjectName(style)
    return made


def hint(text: str) -> QLabel:
    """What an empty view says to do."""
    made = label(text, "faint")
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


def button(text: str, action: Callable[[], object], tip: str = "", style: str = "") -> QPushButton:
    made = QPushButton(as_label(text))
    made.setObjectName(style)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    made.clicked.connect(lambda: action())
    return described(made, text, tip)


def tool(
    text: str, action: Callable[[], object] | None = None, tip: str = "", style: str = "flat"
) -> QToolButton:
    made = QToolButton()
    made.setText(as_label(text))
    made.setObjectName(style)
    if action:
        made.clicked.connect(lambda: action())
    return described(made, text if len(text) > 1 else tip, tip)


def menu_tool(
    text: str, fill: Callable[[QMenu], object], tip: str = "", style: str = "flat"
) -> QToolButton:
    """A button whose menu is filled each time that it opens."""
    made = tool(text, tip=tip, style=style)
    made.setIcon(theme.icon("open", theme.colours.faint))
    made.setIconSize(QSize(theme.px(11), theme.px(11)))
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(live_menu(made, fill))
    return made


def live_menu(parent: QWidget, fill: Callable[[QMenu], object], title: str = "") -> QMenu:
    menu = QMenu(title, parent, toolTipsVisible=True)
    menu.setLayoutDirection(Qt.LayoutDirection.LeftToRight)

    def refill() -> None:
        menu.clear()
        fill(menu)

    menu.aboutToShow.connect(refill)
    return menu


def entry(
    menu: QMenu, text: str, action: Callable[[], object], checked: bool | None = None
) -> QAction:
    made = menu.addAction(as_label(text))
    made.setCheckable(checked is not None)
    made.setChecked(bool(checked))
    made.triggered.connect(lambda: action())
    return made


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    return _filled(QVBoxLayout(), parts, spacing, margin)


def _filled(layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def holding(layout: QLayout, style: str = "") -> QWidget:
    """A widget around a layout. `style` is box, task or card."""
    made = QWidget()
    made.setObjectName(style)
    made.setAttribute(Qt.WidgetAttribute.WA_StyledBackground, bool(style))
    made.setLayout(layout)
    return made


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inner := holding(layout))
    inner.setAutoFillBackground(False)
    return area


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


class Slider(QSlider):
    """A click anywhere on it takes the handle there."""

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        handle = 16
        place, span = round(event.position().x()) - handle // 2, self.width() - handle
        self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), place, span))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)


class Field(QLineEdit):
    """A line to type in. What `accept` refuses is marked in place, and changes nothing."""

    def __init__(self, accept: Callable[[str], object], parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._accept = accept
        self._shown = ""
        self.refusal = ""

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
            try:
                self._accept(self.text())
            except InputError as error:
                self.setModified(True)
                self._mark(str(getattr(error, "cause", error)))
                return False
        self.revert()
        return True

    def revert(self) -> None:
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

    def _mark(self, refusal: str) -> None:
        if refusal or self.refusal:
            QToolTip.showText(
                self.mapToGlobal(QPoint(0, self.height() - 12)), as_tip(refusal), self
            )
        self.refusal = refusal
        restyle(self, "refused", bool(refusal))


class Editor(Field):
    """A field that floats over a number until Enter, Escape or a click elsewhere."""

    def __init__(
        self, parent: QWidget, text: str, accept: Callable[[str], object], owner: QWidget
    ) -> None:
        super().__init__(accept, parent)
        self._owner = owner
        self.setFrame(False)
        self.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.present(text)
        self.selectAll()

    def open(self, typed: str = "") -> None:
        self.show()
        self.setFocus()
        if typed:
            self.insert(typed)

    def finished(self) -> None:
        self._owner.setFocus()
        self.hide()
        self.deleteLater()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if not self.isModified():
            self.hide()
            self.deleteLater()


class Choice(QComboBox):
    """A list to pick from, which tells only of the user's own picks."""

    def __init__(self, picked: Callable[[Any], object]) -> None:
        super().__init__()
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
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + theme.px(24))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Scrolling a panel must not change the settings that pass under the pointer."""
        event.ignore()
