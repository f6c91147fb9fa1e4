"""The keyboard's focus: the order in which Tab moves it, and a ring that shows where it is."""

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
from neurosim.ui.widgets.keyboard.pointer import ARROWS, JUMPS

# The window property that says that a key has moved the focus since the last click. Qt's own
# attribute for this does not outlast `setFocus` in every version.
_MOVED_BY_KEYS = "by_keys"


def tab_stops(widget: QWidget) -> Iterator[QWidget]:
    """Yield the controls that Tab can reach in a widget, in the order of their layout."""
    if widget.isVisible() and widget.isEnabled() and not widget.isWindow():
        if widget.focusPolicy() & Qt.FocusPolicy.TabFocus and not widget.focusProxy():
            yield widget
        if not isinstance(widget, QComboBox):
            for part in _children_in_order(widget):
                yield from tab_stops(part)


def order_tab_stops(*areas: QWidget) -> None:
    """Make Tab go through these areas in turn, and through each in the order of its layout.

    Qt's own order is that in which widgets were made, and views are made on first use.
    """
    for first, second in pairwise(stop for area in areas for stop in tab_stops(area)):
        QWidget.setTabOrder(first, second)


def enter(*areas: QWidget) -> None:
    """Give the focus, with its ring, to the first tab stop in these areas."""
    if stop := next((stop for area in areas for stop in tab_stops(area)), None):
        stop.window().setProperty(_MOVED_BY_KEYS, True)
        stop.setFocus(Qt.FocusReason.TabFocusReason)


def _children_in_order(widget: QWidget) -> list[QWidget]:
    """Return the widgets directly inside a widget, in the order in which they are laid out."""
    if isinstance(widget, QSplitter):
        parts = [widget.widget(index) for index in range(widget.count())]
    elif isinstance(widget, QAbstractScrollArea):
        parts = [widget.widget()] if isinstance(widget, QScrollArea) else [widget.viewport()]
    elif layout := widget.layout():
        parts = list(_widgets_in(layout))
    else:
        children = (child for child in widget.children() if isinstance(child, QWidget))
        parts = sorted(children, key=QWidget.x)
    return [part for part in parts if part]


def _widgets_in(layout: QLayout) -> Iterator[QWidget]:
    """Yield the widgets of a layout and of the layouts nested in it."""
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _widgets_in(inner)


class FocusRing(QWidget):
    """An outline over the widget that has the focus. It deletes itself when the focus goes."""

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
            # In a presentation these keys are shortcuts that step the run. A control with the
            # ring keeps them for itself.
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
    """Put a ring on the newly focused widget, if a key has moved the focus since the last click.

    This is connected to the application's `focusChanged`.
    """
    if new and new.focusPolicy() & Qt.FocusPolicy.TabFocus and not QApplication.activePopupWidget():
        window = new.window()
        tabbed = Qt.WidgetAttribute.WA_KeyboardFocusChange
        by_keys = bool(window.property(_MOVED_BY_KEYS)) or window.testAttribute(tabbed)
        by_keys = by_keys and not QApplication.mouseButtons()
        window.setProperty(_MOVED_BY_KEYS, by_keys)
        window.setAttribute(tabbed, by_keys)
        if by_keys:
            FocusRing(new)
