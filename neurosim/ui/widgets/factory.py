"""Functions that make labels, buttons, menus and layouts in the program's style.

A `style` argument becomes the widget's object name, by which resources/style.qss selects it. A
`tip` is a tooltip. Spacings and margins are in pixels before `theme.control_px` scales them.
"""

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

from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard import mnemonics
from neurosim.ui.widgets.keyboard.focus import tab_stops

AnyWidget = TypeVar("AnyWidget", bound=QWidget)
# An item of a row or a column: a widget, a layout, or None for a stretch that takes spare room.
Part = QWidget | QLayout | None


def as_tip(text: str) -> str:
    """Return plain text as a tooltip's HTML, which shows it literally and wraps its lines."""
    return f"<qt>{escape(text)}</qt>" if text else ""


def as_label(text: str) -> str:
    """Return text for a button or a menu, with & doubled so that Qt does not hide it."""
    return text.replace("&", "&&")


def with_name_and_tip(widget: AnyWidget, name: str, tip: str = "") -> AnyWidget:
    """Give a widget its name for screen readers and its tooltip, and return the widget."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(tip)
    widget.setToolTip(as_tip(tip or name))
    return widget


def relabel(button: QAbstractButton, text: str, context: str = "") -> None:
    """Change a button's text. A screen reader says the `context` and then the new text."""
    button.setText(as_label(text))
    button.setAccessibleName(": ".join(filter(None, (context, text.strip()))))


def label(text: str = "", style: str = "", wrap: bool = True) -> QLabel:
    """Return a label that never reads HTML. `style` is faint, strong, heading, good or bad."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    widget.setObjectName(style)
    return widget


def html_label(html: str = "", style: str = "") -> QLabel:
    """Return a label that shows HTML. Any text of a user's must be escaped first."""
    widget = label(html, style)
    widget.setTextFormat(Qt.TextFormat.RichText)
    return widget


def hint(text: str) -> QLabel:
    """Return a faint, centred label, with which an empty view tells the user what to do."""
    widget = label(text, "faint")
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def button(text: str, action: Callable[[], object], tip: str = "", style: str = "") -> QPushButton:
    """Return a push button that calls `action`. A click on it does not take the focus."""
    widget = QPushButton(as_label(text))
    widget.setObjectName(style)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: action())
    return with_name_and_tip(widget, text, tip)


def tool_button(
    text: str, action: Callable[[], object] | None = None, tip: str = "", style: str = "flat"
) -> QToolButton:
    """Return a tool button that calls `action`. By default it has no border."""
    widget = QToolButton()
    widget.setText(as_label(text))
    widget.setObjectName(style)
    if action:
        widget.clicked.connect(lambda: action())
    # A lone symbol, such as ×, means nothing to a screen reader.
    name = text if len(text) > 1 else tip
    return with_name_and_tip(widget, name, tip)


def menu_tool(
    text: str, fill: Callable[[QMenu], object], tip: str = "", style: str = "flat"
) -> QToolButton:
    """Return a tool button with a menu, whose entries `fill` adds each time that it opens."""
    widget = tool_button(text, tip=tip, style=style)
    widget.setIcon(theme.icon("open", theme.colours.faint))
    widget.setIconSize(QSize(theme.control_px(11), theme.control_px(11)))
    widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    # This puts the arrow icon after the text.
    widget.setLayoutDirection(Qt.LayoutDirection.RightToLeft)
    widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    menu = live_menu(widget, fill)
    widget.setMenu(menu)
    # Qt would leave the button lit, as if the pointer were still over it.
    menu.aboutToHide.connect(lambda: widget.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))
    return widget


def live_menu(parent: QWidget, fill: Callable[[QMenu], object], title: str = "") -> QMenu:
    """Return a menu that is emptied, and filled again by `fill`, each time that it opens."""
    menu = QMenu(title, parent, toolTipsVisible=True)
    menu.setLayoutDirection(Qt.LayoutDirection.LeftToRight)

    def refill() -> None:
        menu.clear()
        fill(menu)
        mnemonics.assign(menu)

    menu.aboutToShow.connect(refill)
    return menu


def entry(
    menu: QMenu, text: str, action: Callable[[], object], checked: bool | None = None
) -> QAction:
    """Add an entry to a menu, and return it. It can be ticked unless `checked` is None."""
    item = menu.addAction(as_label(text))
    item.setCheckable(checked is not None)
    item.setChecked(bool(checked))
    item.triggered.connect(lambda: action())
    return item


def row(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    """Return a layout of the parts from left to right."""
    return _add_parts(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 6, margin: int = 0) -> QBoxLayout:
    """Return a layout of the parts from top to bottom."""
    return _add_parts(QVBoxLayout(), parts, spacing, margin)


def _add_parts(
    layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margin: int
) -> QBoxLayout:
    layout.setSpacing(theme.control_px(spacing))
    pixels = theme.control_px(margin)
    layout.setContentsMargins(pixels, pixels, pixels, pixels)
    for part in parts:
        if part is None:
            layout.addStretch(1)
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


def container(layout: QLayout, style: str = "") -> QWidget:
    """Return a plain widget that contains a layout. `style` is box, task or card."""
    widget = QWidget()
    widget.setObjectName(style)
    widget.setAttribute(Qt.WidgetAttribute.WA_StyledBackground, bool(style))
    widget.setLayout(layout)
    return widget


def scrolling(layout: QLayout, name: str = "") -> QScrollArea:
    """Return an area in which a layout scrolls up and down.

    Give a `name` if it holds text to read. Tab then stops at it, so that the arrows can scroll.
    """
    area = QScrollArea(widgetResizable=True)
    area.setAccessibleName(name)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus if name else Qt.FocusPolicy.NoFocus)
    inner = container(layout)
    area.setWidget(inner)
    inner.setAutoFillBackground(False)
    return area


def restyle(widget: QWidget, name: str, value: bool) -> None:
    """Set a property on which the style sheet depends, and apply the style again."""
    if bool(widget.property(name)) != value:
        widget.setProperty(name, value)
        widget.style().polish(widget)
        widget.update()


class Slot(QWidget):
    """A placeholder in a layout for one widget, which can be replaced by another."""

    def __init__(self) -> None:
        super().__init__()
        self.content = QWidget()
        self._layout = column(self.content)
        self.setLayout(self._layout)

    def fill(self, content: QWidget) -> None:
        """Replace the content. If the old had the focus, the same tab stop of the new gets it."""
        old = self.content
        self.content = content
        focused = self.window().focusWidget()
        old_stops = list(tab_stops(old))
        old.hide()
        old.deleteLater()
        self._layout.addWidget(content)
        content.show()
        if focused in old_stops and (new_stops := list(tab_stops(content))):
            index = min(old_stops.index(focused), len(new_stops) - 1)
            new_stops[index].setFocus()
