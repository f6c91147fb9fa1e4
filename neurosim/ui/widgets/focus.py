"""Where the keyboard is: the order in which Tab goes, and a ring that shows it."""

from collections.abc import Iterator
from itertools import pairwise

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QLayout,
    QPushButton,
    QScrollArea,
    QSplitter,
    QWidget,
)

from neurosim.ui.widgets import theme
from neurosim.ui.widgets.keyboard_pointer import ARROWS, JUMPS

# A window's property: the focus has been moved by key since the last click. Qt's own mark for
# this does not outlast `setFocus` in every version.
_BY_KEYS = "by_keys"


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """What Tab can reach in a widget, in the order in which it is laid out."""
    if widget.isVisible() and widget.isEnabled() and not widget.isWindow():
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        if not isinstance(widget, QComboBox):
            for part in _parts(widget):
                yield from tab_stops(part)


def order_tab_stops(*areas: QWidget) -> None:
    """Qt's own order is that in which widgets were made, and views are made on first use."""
    for first, second in pairwise(stop for area in areas for stop in tab_stops(area)):
        QWidget.setTabOrder(first, second)


def enter(*areas: QWidget) -> None:
    """Give the focus to the first control of the first of these that has one."""
    if stop := next((stop for area in areas for stop in tab_stops(area)), None):
        stop.window().setProperty(_BY_KEYS, True)
        stop.setFocus(Qt.FocusReason.TabFocusReason)


def _parts(widget: QWidget) -> list[QWidget]:
    if isinstance(widget, QSplitter):
        parts = [widget.widget(index) for index in range(widget.count())]
    elif isinstance(widget, QAbstractScrollArea):
        parts = [widget.widget()] if isinstance(widget, QScrollArea) else [widget.viewport()]
    elif layout := widget.layout():
        parts = list(_laid_out(layout))
    else:
        children = (child for child in widget.children() if isinstance(child, QWidget))
        parts = sorted(children, key=QWidget.x)
    return [part for part in parts if part]


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _laid_out(inner)


class Ring(QWidget):
    """It lies over the widget that has the focus, and goes when the focus does."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.resize(widget.size())
        widget.installEventFilter(self)
        self.show()

    def eventFilter(self, widget: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(widget, QWidget):
            self.resize(widget.size())
        elif event.type() == QEvent.Type.FocusOut:
            self.hide()
            self.deleteLater()
        elif (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.ShortcutOverride
            and event.key() in (*ARROWS, *JUMPS)
            and not event.modifiers()
            and not isinstance(widget, QPushButton)
        ):
            # In a presentation these keys step the run, unless a control is being worked by keys.
            event.accept()
            return True
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The inner line sets it off from a button of its own colour.
            for colour, inset, width in (
                (theme.colours.card, 2.5, 1),
                (theme.colours.accent, 1, 2),
            ):
                painter.setPen(theme.pen(colour, width))
                box = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
                painter.drawRoundedRect(box, 6 - inset, 6 - inset)


def ring_focus(old: QWidget | None, new: QWidget | None) -> None:
    """For the application's `focusChanged`. The ring shows from a Tab until the next click."""
    if new and new.focusPolicy() & Qt.FocusPolicy.TabFocus and not QApplication.activePopupWidget():
        window, tabbed = new.window(), Qt.WidgetAttribute.WA_KeyboardFocusChange
        by_keys = bool(window.property(_BY_KEYS)) or window.testAttribute(tabbed)
        by_keys = by_keys and not QApplication.mouseButtons()
        window.setProperty(_BY_KEYS, by_keys)
        window.setAttribute(tabbed, by_keys)
        if by_keys:
            Ring(new)
