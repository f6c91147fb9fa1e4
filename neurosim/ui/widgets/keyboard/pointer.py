"""A pointer that the keys move, so that what is done with the mouse can be done without one."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.language import tr
from neurosim.ui.widgets import theme

# The direction of each arrow key, on the screen.
ARROWS = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}
# The keys that act as a click.
CLICK_KEYS = (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space)
# The keys that jump to the next or the previous item.
JUMPS = {Qt.Key.Key_PageDown: 1, Qt.Key.Key_PageUp: -1}
# How many pixels an arrow key moves the pointer, without Ctrl and with it.
_STEP = 10
_FINE_STEP = 2


class KeyboardPointer(QWidget):
    """A crosshair that sends mouse events to `surface`, such as a plot or the drawing pad.

    Tab reaches it. Arrows move it, Enter clicks, and Shift holds the button down. It covers the
    surface while it has the focus, and is one invisible pixel otherwise.
    """

    def __init__(
        self, surface: QWidget, name: str, landmarks: Callable[[], Sequence[QPointF]] = tuple
    ) -> None:
        """`landmarks` returns the points between which Page Down and Page Up jump."""
        super().__init__(surface)
        self._surface = surface
        self._landmarks = landmarks
        # Where the crosshair is, in the surface's pixels.
        self.place = QPointF()
        self._landmark_index = -1
        self._is_down = False
        self.setAccessibleName(name)
        self.setAccessibleDescription(tr("Arrows move · Enter clicks · Shift drags"))
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.resize(1, 1)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.resize(self._surface.size())
        if self.place.isNull():
            self.place = QRectF(self.rect()).center()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._set_button(False)
        self.resize(1, 1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        modifiers = event.modifiers()
        self.resize(self._surface.size())
        if key in ARROWS:
            self._set_button(bool(modifiers & Qt.KeyboardModifier.ShiftModifier))
            step = _FINE_STEP if modifiers & Qt.KeyboardModifier.ControlModifier else _STEP
            self._move(self.place + ARROWS[key] * theme.px(step))
        elif key in CLICK_KEYS:
            # End any drag, and then press and release.
            self._set_button(False)
            self._set_button(True)
            self._set_button(False)
        elif key in JUMPS and (places := self._landmarks()):
            self._set_button(False)
            self._landmark_index = (self._landmark_index + JUMPS[key]) % len(places)
            self._move(places[self._landmark_index])
        else:
            super().keyPressEvent(event)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift:
            self._set_button(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        """Draw the crosshair with a pale outline, and a line of instructions at the top."""
        if not self.hasFocus():
            return
        with QPainter(self) as painter:
            for colour, width in ((theme.colours.card, 5), (theme.colours.ink, 2)):
                painter.setPen(theme.pen(colour, width))
                for direction in ARROWS.values():
                    painter.drawLine(
                        self.place + direction * 4, self.place + direction * theme.px(13)
                    )
            painter.setFont(theme.font(11))
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            box = painter.boundingRect(
                self.rect().adjusted(8, 4, -8, 0), flags, self.accessibleDescription()
            )
            painter.fillRect(box.adjusted(-4, 0, 4, 1), theme.colour(theme.colours.card))
            painter.drawText(box, flags, self.accessibleDescription())

    def _move(self, to: QPointF) -> None:
        self.place = QPointF(
            min(max(to.x(), 1), self.width() - 1), min(max(to.y(), 1), self.height() - 1)
        )
        self._send(QEvent.Type.MouseMove, Qt.MouseButton.NoButton)
        self.update()

    def _set_button(self, down: bool) -> None:
        """Press or release the left mouse button, unless it is in that state already."""
        if down != self._is_down:
            self._is_down = down
            kind = QEvent.Type.MouseButtonPress if down else QEvent.Type.MouseButtonRelease
            self._send(kind, Qt.MouseButton.LeftButton)

    def _send(self, kind: QEvent.Type, button: Qt.MouseButton) -> None:
        held = Qt.MouseButton.LeftButton if self._is_down else Qt.MouseButton.NoButton
        on_screen = self._surface.mapToGlobal(self.place)
        event = QMouseEvent(
            kind, self.place, on_screen, button, held, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(self._surface, event)
