"""The canvas widget: what the mouse and the keys do to the numbers that it shows.

A click selects a number, and opens an editor over it if it can be typed. To "nudge" a number is to
change it by a small step, with the wheel, a drag, or the keys + and −.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QEvent, QPointF, QRect, Qt
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QMenu, QToolTip

from neurosim.lab.runs.snapshot import Snapshot
from neurosim.language import show_full, tr
from neurosim.project.editing import input_output_edits
from neurosim.teaching.notation.quantities import Quantity
from neurosim.ui.canvas.layout.hit_regions import HitRegion
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.canvas.styles import style_of
from neurosim.ui.canvas.surface import CanvasSurface
from neurosim.ui.state.commands import number_edits
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import FloatingEditor
from neurosim.ui.widgets.keyboard import mnemonics
from neurosim.ui.widgets.keyboard.pointer import ARROWS, CLICK_KEYS, JUMPS

_NUDGE = 0.1
_FINE_NUDGE = 0.01
# Qt measures the wheel in eighths of a degree, and one notch is 15 degrees.
_NOTCH = 120
_ZOOM_PER_NOTCH = 1.15
# These are in pixels.
_DRAG_THRESHOLD = 5
_DRAG_PER_NUDGE = 5
_EDITOR_HEIGHT = 27
_TINY_CELL = 20
# The picture is moved if the arrow keys select a number that is nearer than this to its edge.
_EDGE_MARGIN = 40


class _MinusPress(NamedTuple):
    """A press of −. It nudges a number, but a digit straight after it starts a negative number."""

    # The number before the nudge. It is None if the key before was − too.
    old_text: str | None
    # What was shown and selected after the nudge, to tell whether anything has happened since.
    snapshot: Snapshot
    focus: Quantity | None


class Canvas(CanvasSurface):
    """Adds the mouse and the keyboard to the picture of the network."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._press_point = QPointF()
        self._pressed_region: HitRegion | None = None
        self._is_dragging = False
        # Where the pointer was when the drag last had an effect.
        self._drag_point = QPointF()
        self._last_minus: _MinusPress | None = None
        # The number last scrolled over, and the part of a notch that is still to count.
        self._scrolled_quantity: Quantity | None = None
        self._unused_turn = 0
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(theme.control_px(120))
        self.setAccessibleName(tr("Network"))
        self.setAccessibleDescription(
            tr("Arrow keys move between the numbers. Enter types one; + and − nudge it.")
        )

    # The mouse.

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            tip = self._tip_at(QPointF(event.pos()))
            QToolTip.showText(event.globalPos(), factory.as_tip(tip), self)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        self._press_point = point
        self._drag_point = point
        self._pressed_region = self.hit_region_at(point)
        self._is_dragging = False
        layer = self.connector.ring_at(point)
        if layer is not None and event.button() == Qt.MouseButton.LeftButton:
            self.connector.begin(layer, self.connector.rings[layer])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            region = self.hit_region_at(point)
            self._set_hover(region.quantity if region else None)
        elif self.connector.source is not None:
            self.connector.move(point)
        elif self._is_dragging or (point - self._press_point).manhattanLength() > _DRAG_THRESHOLD:
            self._is_dragging = True
            self._drag(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        region = self._pressed_region
        self._pressed_region = None
        if self.connector.source is not None:
            self.connector.finish(event.position())
        elif event.button() == Qt.MouseButton.LeftButton and not self._is_dragging:
            self._click(region, event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hover(None)
        self.update()

    def enterEvent(self, event: QEvent) -> None:
        # The rings are painted only while the pointer is over the canvas.
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """Nudge the number under the pointer, or else zoom. With Ctrl, always zoom."""
        turn = event.angleDelta().y() or event.angleDelta().x()
        region = self.hit_region_at(event.position())
        has_control = event.modifiers() & Qt.KeyboardModifier.ControlModifier
        if has_control or not region or not number_edits.can_nudge(self.session, region.quantity):
            self.zoom_by(_ZOOM_PER_NOTCH ** (turn / _NOTCH), event.position())
            return
        # A touchpad sends small parts of a notch, and no movement at all while fingers rest.
        if region.quantity == self._scrolled_quantity:
            turn += self._unused_turn
        notches = math.trunc(turn / _NOTCH)
        self._scrolled_quantity = region.quantity
        self._unused_turn = turn - notches * _NOTCH
        if notches:
            number_edits.nudge(self.session, region.quantity, notches * _nudge_size(event))

    def _click(self, region: HitRegion | None, point: QPointF) -> None:
        if region:
            self.session.select(region.quantity)
            self._open(region, by_mouse=True)
            return
        for area in self.click_areas:
            if area.box.contains(point):
                area.action()
                return
        self.session.select(None)

    def _drag(self, event: QMouseEvent) -> None:
        """Start a connection, nudge a number or move the picture, according to what was pressed."""
        region = self._pressed_region
        moved = event.position() - self._drag_point
        if region and self._starts_connection(region.quantity):
            self.connector.begin(region.quantity.layer, region.box.center())
        elif region and number_edits.can_nudge(self.session, region.quantity):
            # Dragging to the right or upwards makes it larger.
            nudges = math.trunc((moved.x() - moved.y()) / _DRAG_PER_NUDGE)
            if nudges:
                self._drag_point = event.position()
                number_edits.nudge(self.session, region.quantity, nudges * _nudge_size(event))
        else:
            self._drag_point = event.position()
            self._pan(moved)

    def _starts_connection(self, q: Quantity) -> bool:
        """Return whether dragging this number starts a connection. Zoomed in, a drag pans."""
        return q.kind == "output" and self.zoom == 1 and q.layer in self.connector.rings

    def _set_hover(self, q: Quantity | None) -> None:
        if q != self._hover:
            self._hover = q
            self.setCursor(Qt.CursorShape.PointingHandCursor if q else Qt.CursorShape.ArrowCursor)
            self.update()

    def _tip_at(self, point: QPointF) -> str:
        if self.connector.ring_at(point) is not None:
            return tr("Drag to a later layer, for a skip connection or a residual sum.")
        region = self.hit_region_at(point)
        return self._describe(region.quantity) if region else ""

    def _describe(self, q: Quantity) -> str:
        """Return a number's name and full value, and how to change it."""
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

    # The keyboard.

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        text = event.text()
        region = self._selected_region()
        minus = self._pending_minus()
        if key != Qt.Key.Key_Shift:
            self._last_minus = None
        if key in ARROWS:
            self._move_selection(region, ARROWS[key])
        elif key == Qt.Key.Key_Escape and self.session.focus:
            self.session.select(None)
        elif not region:
            super().keyPressEvent(event)
        elif key in JUMPS:
            self._select(number_edits.next_weight(self.session, region.quantity, JUMPS[key]))
        elif text == "+" and number_edits.can_nudge(self.session, region.quantity):
            number_edits.nudge(self.session, region.quantity, _NUDGE)
        elif text == "-" and number_edits.can_nudge(self.session, region.quantity):
            old_text = None if minus else number_edits.value_text(self.session, region.quantity)
            number_edits.nudge(self.session, region.quantity, -_NUDGE)
            self._last_minus = _MinusPress(old_text, self.session.snapshot, self.session.focus)
        elif text.isdigit() or text in (".", ",", "-"):
            self._start_typing(region, text, minus)
        elif key in (*CLICK_KEYS, Qt.Key.Key_F2):
            self._open(region)
        elif key == Qt.Key.Key_F10 and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            # Only Windows makes a menu key of it.
            self._open_menu(region, region.box.center())
        else:
            super().keyPressEvent(event)

    def _pending_minus(self) -> _MinusPress | None:
        """Return the last key's record, if it was − and nothing else has changed since."""
        minus = self._last_minus
        if minus and (minus.snapshot, minus.focus) == (self.session.snapshot, self.session.focus):
            return minus
        return None

    def _start_typing(self, region: HitRegion, text: str, minus: _MinusPress | None) -> None:
        if minus and minus.old_text is not None:
            # The − was the start of this number, so its nudge is undone.
            undo = partial(number_edits.type_value, self.session, region.quantity, minus.old_text)
            self.session.attempt(undo)
            text = "-" + text
        self._edit_number(region, typed=text)

    def _selected_region(self) -> HitRegion | None:
        """Return the place of the selected number. One that is not drawn may borrow its unit's."""
        q = self.session.focus
        if not q:
            return None
        for grid in self.hit_regions:
            if grid.holds(q):
                return grid.cell_of(q)
        for region in self.hit_regions:
            if region.quantity._replace(example=q.example) == q:
                return region
        return style_of(self.session).fallback_region(self.session, self.network_layout, q)

    def _select(self, q: Quantity) -> None:
        """Select a number, and describe it to a screen reader."""
        self.session.select(q)
        self.setAccessibleDescription(self._describe(q))

    def _move_selection(self, selected: HitRegion | None, direction: QPointF) -> None:
        """Select the nearest number in a direction. With none selected, start at the top left."""
        if selected is None:
            self._select_nearest(self.hit_regions, QPointF(0, 0), direction=QPointF(1, 0))
            return
        box = selected.box
        next_cell = box.center() + QPointF(
            direction.x() * box.width(), direction.y() * box.height()
        )
        others = []
        for region in self.hit_regions:
            if not region.holds(selected.quantity):
                others.append(region)
            elif region.box.contains(next_cell):
                self._select(region.cell_at(next_cell).quantity)
                return
        self._select_nearest(others, box.center(), direction)

    def _select_nearest(self, regions: list[HitRegion], start: QPointF, direction: QPointF) -> None:
        """Select the nearest region that lies ahead, and bring it on screen."""

        def distance(region: HitRegion) -> float:
            offset = region.box.center() - start
            ahead = offset.x() * direction.x() + offset.y() * direction.y()
            aside = offset.y() * direction.x() - offset.x() * direction.y()
            return ahead + 2 * abs(aside) if ahead > 1 else math.inf

        nearest = min(regions, key=distance, default=None)
        if nearest is None or distance(nearest) == math.inf:
            return
        self._select(nearest.quantity)
        viewport = self.network_layout.viewport
        padded = nearest.box.adjusted(-_EDGE_MARGIN, -_EDGE_MARGIN, _EDGE_MARGIN, _EDGE_MARGIN)
        if not viewport.contains(padded):
            self._pan(viewport.center() - nearest.box.center())

    # Menus and editors.

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        point = QPointF(event.pos())
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self._open_menu(self.hit_region_at(point), point)
        else:
            region = self._selected_region()
            self._open_menu(region, region.box.center() if region else point)

    def _open_menu(self, region: HitRegion | None, point: QPointF) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if region:
            self.session.select(region.quantity)
            rename = partial(self._edit_column_name, region)
            context_menus.fill_number(self.session, menu, region.quantity, rename)
            menu.addSeparator()
        factory.entry(menu, tr("Fit the network"), self.zoom_to_fit)
        mnemonics.assign(menu)
        menu.popup(self.mapToGlobal(point.toPoint()))

    def _open(self, region: HitRegion, by_mouse: bool = False) -> None:
        """Bring forward the panes about a number, and open it for typing if it can be typed."""
        session = self.session
        q = region.quantity
        panes = [key for key in style_of(session).panes_about(session, q) if session.offers(key)]
        for key in panes:
            session.pane_wanted.emit(key)
        is_tiny_weight = q.kind == "weight" and region.box.width() < theme.px(_TINY_CELL)
        if by_mouse and is_tiny_weight and "cell" in panes:
            # An editor would cover the whole filter, and the pane has a cell to type in.
            return
        self._edit_number(region)

    def _edit_number(self, region: HitRegion, typed: str = "") -> None:
        text = number_edits.value_text(self.session, region.quantity)
        if text is not None:
            accept = partial(number_edits.type_value, self.session, region.quantity)
            name = self.session.trace_view.name(region.quantity)
            self._open_editor(region, text, accept, name, typed)
        elif typed:
            self.session.say(tr("This number cannot be typed here."), bad=True)

    def _edit_column_name(self, region: HitRegion, name: str) -> None:
        def accept(text: str) -> None:
            rename = partial(input_output_edits.rename_column, old=name, new=text)
            self.session.edit(rename, carry=True)

        self._open_editor(region, name, accept, accessible_name=tr("Name"))

    def _open_editor(
        self,
        region: HitRegion,
        text: str,
        accept: Callable[[str], object],
        accessible_name: str,
        typed: str = "",
    ) -> None:
        """Open a text box over a region. It holds `text`, unless the user has `typed` already."""
        editor = FloatingEditor(self, text, accept, self)
        editor.setFont(theme.font())
        editor.setAccessibleName(accessible_name)
        box = QRect(0, 0, 0, theme.px(_EDITOR_HEIGHT))
        box.moveCenter(region.box.center().toPoint())
        editor.open(box, typed)


def _nudge_size(event: QMouseEvent | QWheelEvent) -> float:
    return _FINE_NUDGE if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else _NUDGE
