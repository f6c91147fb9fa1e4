"""The canvas widget: what the mouse and the keys do to the numbers that it shows."""

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QToolTip

from neurosim.language import show_full, tr
from neurosim.project.editing import input_output_edits
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.canvas.styles import style_of
from neurosim.ui.canvas.surface import Surface
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, mnemonics, theme
from neurosim.ui.widgets.fields import Editor
from neurosim.ui.widgets.keyboard_pointer import ARROWS, CLICKS, JUMPS

NUDGE, FINE_NUDGE = 0.1, 0.01
# Qt measures the wheel in eighths of a degree.
_NOTCH = 120


class _Minus(NamedTuple):
    """The last key was −."""

    # The number before its nudge; None if the key before was − too.
    before: str | None
    # The moment and the selection that it left.
    then: object


class Canvas(Surface):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # Where the button went down and where the pointer was last; and on what.
        self._press = self._last = QPointF()
        self._held: HitRegion | None = None
        self._dragged = False
        self._minus: _Minus | None = None
        # The number last scrolled over, and the part of a notch that is still to count.
        self._scrolled: tuple[Quantity | None, int] = (None, 0)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(theme.ui(120))
        self.setAccessibleName(tr("Network"))
        self.setAccessibleDescription(
            tr("Arrow keys move between the numbers. Enter types one; + and − nudge it.")
        )

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            spot = self.spot_at(point := QPointF(event.pos()))
            tip = self._tip(spot.quantity) if spot else ""
            if self.connector.ring_at(point) is not None:
                tip = tr("Drag to a later layer, for a skip connection or a residual sum.")
            QToolTip.showText(event.globalPos(), factory.as_tip(tip), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._press = self._last = event.position()
        self._held, self._dragged = self.spot_at(event.position()), False
        ring = self.connector.ring_at(self._press)
        if ring is not None and event.button() == Qt.MouseButton.LeftButton:
            self.connector.begin(ring, self.connector.rings[ring])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._point_at(spot.quantity if (spot := self.spot_at(point)) else None)
        elif self.connector.source is not None:
            self.connector.move(point)
        elif self._dragged or (point - self._press).manhattanLength() > 5:
            self._dragged = True
            moved, held = point - self._last, self._held
            if (
                held
                and held.quantity.kind == "output"
                and held.quantity.layer in self._unpanned_rings
            ):
                self.connector.begin(held.quantity.layer, held.box.center())
            elif not held or not number_edits.can_nudge(self.session, held.quantity):
                self._last = point
                self._pan(moved)
            elif notches := math.trunc((moved.x() - moved.y()) / 5):
                self._last = point
                number_edits.nudge(self.session, held.quantity, notches * _nudge(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        held, self._held = self._held, None
        if self.connector.source is not None:
            self.connector.finish(event.position())
        elif event.button() == Qt.MouseButton.LeftButton and not self._dragged:
            actions = (act for box, act in self.buttons if box.contains(event.position()))
            if not held and (action := next(actions, None)):
                action()
                return
            self.session.select(held and held.quantity)
            if held:
                self._open(held, by_mouse=True)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)
        self.update()

    def enterEvent(self, event: QEvent) -> None:
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A touchpad sends small parts of a notch, and no movement at all while fingers rest."""
        turn = event.angleDelta().y() or event.angleDelta().x()
        spot = self.spot_at(event.position())
        zooms = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if spot and not zooms and number_edits.can_nudge(self.session, spot.quantity):
            over, rest = self._scrolled
            turn += rest if over == spot.quantity else 0
            notches = math.trunc(turn / _NOTCH)
            self._scrolled = spot.quantity, turn - notches * _NOTCH
            if notches:
                number_edits.nudge(self.session, spot.quantity, notches * _nudge(event))
        else:
            self.zoom_by(1.15 ** (turn / _NOTCH), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, text, spot = Qt.Key(event.key()), event.text(), self._focused()
        # One − alone, and then a digit, is the start of a negative number.
        minus, now = self._minus, (self.session.snapshot, self.session.focus)
        after_minus = minus is not None and minus.then == now
        if key != Qt.Key.Key_Shift:
            self._minus = None
        if key in ARROWS:
            self._move_focus(spot, complex(ARROWS[key].x(), ARROWS[key].y()))
        elif key == Qt.Key.Key_Escape and self.session.focus:
            self.session.select(None)
        elif not spot:
            super().keyPressEvent(event)
        elif key in JUMPS:
            self._go_to(number_edits.next_weight(self.session, spot.quantity, JUMPS[key]))
        elif text in ("+", "-") and number_edits.can_nudge(self.session, spot.quantity):
            before = None if after_minus else number_edits.value_text(self.session, spot.quantity)
            number_edits.nudge(self.session, spot.quantity, NUDGE if text == "+" else -NUDGE)
            if text == "-":
                self._minus = _Minus(before, (self.session.snapshot, self.session.focus))
        elif text.isdigit() or text in (".", ",", "-"):
            if minus and after_minus and minus.before is not None:
                undo = partial(number_edits.type_value, self.session, spot.quantity, minus.before)
                self.session.attempt(undo)
                text = "-" + text
            self._open_editor(spot, text)
        elif key in (*CLICKS, Qt.Key.Key_F2):
            self._open(spot)
        elif key == Qt.Key.Key_F10 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            # Only Windows makes a menu key of it.
            self._open_menu(spot, spot.box.center())
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        place = QPointF(event.pos())
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._open_menu(self.spot_at(place), place)
        else:
            self._open_menu(spot := self._focused(), spot.box.center() if spot else place)

    def _open_menu(self, spot: HitRegion | None, place: QPointF) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if spot:
            self.session.select(spot.quantity)
            context_menus.fill_number(
                self.session, menu, spot.quantity, partial(self._rename, spot)
            )
            menu.addSeparator()
        factory.entry(menu, tr("Fit the network"), partial(self.zoom_by, 0))
        mnemonics.give(menu)
        menu.popup(self.mapToGlobal(place.toPoint()))

    @property
    def _unpanned_rings(self) -> Collection[int]:
        """The layers whose units start a connection when dragged. Zoomed in, a drag pans."""
        return self.connector.rings if self.zoom == 1 else ()

    def _rename(self, spot: HitRegion, name: str) -> None:
        def accept(text: str) -> None:
            self.session.edit(
                partial(input_output_edits.rename_column, old=name, new=text), carry=True
            )

        self._edit_over(spot, name, accept, tr("Name"))

    def _edit_over(
        self,
        spot: HitRegion,
        text: str,
        accept: Callable[[str], object],
        name: str,
        typed: str = "",
    ) -> None:
        editor, box = Editor(self, text, accept, self), QRect(0, 0, 0, theme.px(27))
        editor.setFont(theme.font())
        editor.setAccessibleName(name)
        box.moveCenter(spot.box.center().toPoint())
        editor.open(box, typed)

    def _tip(self, q: Quantity) -> str:
        session = self.session
        if not session.trace_view.has(q) or not session.is_revealed(q):
            return tr("Not worked out yet")
        values = [session.trace_view.value(q)]
        if new := session.trace_view.changed_weight(q, session.is_revealed):
            values.append(session.trace_view.value(new))
        numbers = " → ".join(show_full(value).replace("-", "−") for value in values)
        text = f"{session.trace_view.name(q)} = {numbers}"
        if number_edits.can_nudge(session, q):
            text += ". " + tr("Click to type it; scroll or drag to change it.")
        elif number_edits.value_text(session, q) is not None:
            text += ". " + tr("Click to type it.")
        return text

    def _point_at(self, q: Quantity | None) -> None:
        if q != self._hover:
            self._hover = q
            self.setCursor(Qt.CursorShape.PointingHandCursor if q else Qt.CursorShape.ArrowCursor)
            self.update()

    def _open(self, spot: HitRegion, by_mouse: bool = False) -> None:
        """Bring forward the panes about a number, and open it for typing if it can be typed."""
        session = self.session
        q = spot.quantity
        panes = [key for key in style_of(session).panes_about(session, q) if session.offers(key)]
        for key in panes:
            session.pane_wanted.emit(key)
        is_tiny_weight = q.kind == "weight" and spot.box.width() < theme.px(20)
        if by_mouse and is_tiny_weight and "cell" in panes:
            # An editor would cover the whole filter, and the pane has a cell to type in.
            return
        self._open_editor(spot)

    def _open_editor(self, spot: HitRegion, typed: str = "") -> None:
        text = number_edits.value_text(self.session, spot.quantity)
        if text is not None:
            accept = partial(number_edits.type_value, self.session, spot.quantity)
            self._edit_over(spot, text, accept, self.session.trace_view.name(spot.quantity), typed)
        elif typed:
            self.session.say(tr("This number cannot be typed here."), True)

    def _focused(self) -> HitRegion | None:
        """Return the place of the selected number. One that is not drawn may borrow its unit's."""
        q = self.session.focus
        if not q:
            return None
        if band := next((spot for spot in self.spots if spot.holds(q)), None):
            return band.part(q)
        shown = next((spot for spot in self.spots if spot.quantity[:4] == q[:4]), None)
        return shown or style_of(self.session).stand_in(self.session, self.layout_of_units, q)

    def _go_to(self, q: Quantity) -> None:
        self.session.select(q)
        self.setAccessibleDescription(self._tip(q))

    def _move_focus(self, spot: HitRegion | None, way: complex) -> None:
        """To the nearest number that lies that way."""

        def distance(other: HitRegion) -> float:
            offset = other.box.center() - (spot.box.center() if spot else QPointF())
            turned = complex(offset.x(), offset.y()) / (way if spot else 1)
            return turned.real + 2 * abs(turned.imag) if turned.real > 1 else math.inf

        spots = [k for k in self.spots if not (spot and k.holds(spot.quantity))]
        if spot:
            step = QPointF(way.real * spot.box.width(), way.imag * spot.box.height())
            for band in (k for k in self.spots if k.holds(spot.quantity)):
                if band.box.contains(beyond := spot.box.center() + step):
                    self._go_to(band.at(beyond).quantity)
                    return
        nearest = min(spots, key=distance, default=None)
        if nearest and distance(nearest) < math.inf:
            self._go_to(nearest.quantity)
            if not self.layout_of_units.sight.contains(nearest.box.adjusted(-40, -40, 40, 40)):
                self._pan(self.layout_of_units.sight.center() - nearest.box.center())


def _nudge(event: QMouseEvent | QWheelEvent) -> float:
    return FINE_NUDGE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else NUDGE
