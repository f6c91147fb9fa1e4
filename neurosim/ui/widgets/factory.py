"""Labels, buttons and menus in the house style, and short ways to lay them out."""

from collections.abc import Callable
from html import escape
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from neurosim.ui.widgets import mnemonics, theme
from neurosim.ui.widgets.focus import tab_stops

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


def relabel(button: QAbstractButton, text: str, context: str = "") -> None:
    """Change a button's text, and with it what a screen reader says, after the `context`."""
    button.setText(as_label(text))
    button.setAccessibleName(": ".join(filter(None, (context, text.strip()))))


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
    made.setIconSize(QSize(theme.ui(11), theme.ui(11)))
    made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    made.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
    made.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    made.setMenu(menu := live_menu(made, fill))
    # Qt would leave the button lit, as if the pointer were still over it.
    menu.aboutToHide.connect(lambda: made.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    return made


def live_menu(parent: QWidget, fill: Callable[[QMenu], object], title: str = "") -> QMenu:
    menu = QMenu(title, parent, toolTipsVisible=True)
    menu.setLayoutDirection(Qt.LayoutDirection.LeftToRight)

    def refill() -> None:
        menu.clear()
        fill(menu)
        mnemonics.give(menu)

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
    layout.setSpacing(theme.ui(spacing))
    layout.setContentsMargins(*[theme.ui(margin)] * 4)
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


def scrolling(layout: QLayout, name: str = "") -> QScrollArea:
    """With a name it holds text to read, and Tab stops at it so that the arrows can scroll."""
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus if name else Qt.FocusPolicy.NoFocus)
    area.setWidget(inner := holding(layout))
    inner.setAutoFillBackground(False)
    return area


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property that the style sheet looks at."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


class Slot(QWidget):
    """A place for a part that is made anew whenever what it shows changes shape."""

    def __init__(self) -> None:
        super().__init__()
        self.content = QWidget()
        self._layout = column(self.content)
        self.setLayout(self._layout)

    def fill(self, content: QWidget) -> None:
        """If the focus was in the old part, it goes to the same place in the new."""
        old, self.content, focused = self.content, content, self.window().focusWidget()
        place = next((n for n, stop in enumerate(tab_stops(old)) if stop is focused), None)
        old.hide()
        old.deleteLater()
        self._layout.addWidget(content)
        content.show()
        if place is not None and (stops := list(tab_stops(content))):
            stops[min(place, len(stops) - 1)].setFocus()
