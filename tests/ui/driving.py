"""Using the window as a person does: clicks, keys, menus and dialogs."""

import time

from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QFileDialog, QLineEdit, QMenu, QWidget

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier


def settle():
    for _ in range(3):
        QApplication.processEvents()


def wait_until(test, seconds=60):
    """Unlike QTest.qWait, this lets other Python threads run meanwhile."""
    deadline = time.monotonic() + seconds
    while not test():
        assert time.monotonic() < deadline
        QApplication.processEvents()
        time.sleep(0.002)
    settle()


def click(widget, place=None):
    assert widget.isVisible()
    place = widget.rect().center() if place is None else QPointF(place).toPoint()
    QTest.mouseClick(widget, LEFT, PLAIN, place)
    settle()


def drag(widget, *places):
    points = [QPointF(place).toPoint() for place in places]
    QTest.mousePress(widget, LEFT, PLAIN, points[0])
    for point in points[1:]:
        # pyqtgraph drops moves that come too close together.
        time.sleep(0.015)
        QTest.mouseMove(widget, point)
    QTest.mouseRelease(widget, LEFT, PLAIN, points[-1])
    settle()


def scroll(widget, place, notches, keys=PLAIN):
    turn, phase = QPoint(0, 120 * notches), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(place, place, QPoint(), turn, Qt.MouseButton.NoButton, keys, phase, False)
    QApplication.sendEvent(widget, event)
    settle()


def press(window, *keys):
    for key in keys:
        if not QApplication.activeModalWidget():
            # With no window manager, nothing gives the focus back after a dialog or a menu.
            window.activateWindow()
            settle()
        QTest.keySequence(QApplication.focusWidget() or window, QKeySequence(key))
        settle()


def type_in(field, text):
    """Replace the text of a field, or of whatever has the focus, and press Enter."""
    field = field or QApplication.focusWidget()
    field.setFocus()
    field.selectAll()
    QTest.keyClick(field, Qt.Key.Key_Delete)
    if text.isascii():
        QTest.keyClicks(field, text)
    else:
        field.insert(text)
    QTest.keyClick(field, Qt.Key.Key_Return)
    settle()


def named(parent, name, kind=QWidget):
    """The visible widget that a screen reader would call by this name."""
    settle()
    found = [w for w in parent.findChildren(kind) if w.isVisible() and w.accessibleName() == name]
    assert found, name
    return found[0]


def pick(choice, text):
    """Choose from a drop-down list, with the keys."""
    choice.showPopup()
    choice.view().setCurrentIndex(choice.model().index(index := choice.findText(text), 0))
    assert index >= 0, text
    QTest.keyClick(choice.view(), Qt.Key.Key_Return)
    settle()


def choose(menu, *path):
    """Follow entries through a menu bar, a menu or a button's menu."""
    menu = menu.menu() if isinstance(menu, QAbstractButton) else menu
    for text in path:
        if isinstance(menu, QMenu):
            menu.aboutToShow.emit()
        action = next(a for a in menu.actions() if a.text().replace("&", "") == text)
        assert action.isEnabled()
        owners = (o for o in menu.findChildren(QMenu) if o.menuAction() == action)
        menu = next(owners, None)
    action.trigger()
    settle()


def answer(*replies):
    """Answer the next dialogs in turn: a button's text, a path, or a function of the dialog.

    Returns a list that fills with what each dialog said.
    """
    said, waiting, seen = [], list(replies), [QApplication.activeModalWidget()]
    timer = QTimer(QApplication.instance(), interval=5)

    def look():
        dialog = QApplication.activeModalWidget()
        if not dialog or dialog in seen or dialog.objectName() == "progress":
            return
        seen.append(dialog)
        reply = waiting.pop(0)
        if not waiting:
            timer.stop()
            timer.deleteLater()
        said.append(dialog.text() if hasattr(dialog, "text") else dialog.windowTitle())
        QTimer.singleShot(0, lambda: give(dialog, reply))

    def give(dialog, reply):
        try:
            if callable(reply):
                reply(dialog)
            elif isinstance(dialog, QFileDialog):
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
                dialog.accept()
            else:
                buttons = dialog.findChildren(QAbstractButton)
                next(b for b in buttons if b.text().replace("&", "") == reply).click()
        except BaseException:
            dialog.reject()
            raise

    timer.timeout.connect(look)
    timer.start()
    return said


def train(window):
    """Press Train, flat out, and wait until it has stopped and been scored."""
    window.session.set_view(pace="flat_out")
    click(window.transport.train)
    wait_until(lambda: not window.session.playback.busy)
    wait_until(lambda: window.session.meter.is_idle)


def pane(window, key):
    view = window.window_layout.view(key)
    settle()
    return view


def spot(window, kind, *place):
    """The middle of a number on the canvas, and what it reads."""
    canvas = pane(window, "network").canvas
    canvas.repaint()
    found = next(s for s in canvas.hit_regions if s.quantity[: 1 + len(place)] == (kind, *place))
    return found.box.center(), found.text


def cells(table):
    """Every row as the table's model gives it; a heading as its two texts."""
    model = table.model()
    return [
        table.source.heading(row)
        or [model.index(row, c).data() for c in range(model.columnCount())]
        for row in range(model.rowCount())
    ]


def click_cell(table, row, column):
    index = table.model().index(row, column)
    table.scrollTo(index)
    click(table.viewport(), table.visualRect(index).center())


def on_plot(view, x, y):
    """The place in a plot's widget of a point in the plot's own units."""
    return view.plot.mapFromScene(view.view_box.mapViewToScene(QPointF(x, y)))
