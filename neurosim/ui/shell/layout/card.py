"""A card: one panel of the window, with a tab for each of its panes.

A pane is an entry of ui/state/panes.py. Its view is made when it is first shown.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QStackedLayout, QWidget

from neurosim.language import tr
from neurosim.ui.state.cards import suits
from neurosim.ui.state.panes import Pane
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard import focus

_TAB_STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Card(QWidget):
    """A row of tabs over a stack of views. Only the panes that apply to the project get a tab."""

    # The button was clicked that makes the card fill the window, or go back.
    enlarge_clicked = Signal()

    def __init__(self, session: Session, panes: Sequence[Pane], can_enlarge: bool = True) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session = session
        self.panes = {pane.key: pane for pane in panes}
        self.views: dict[str, View] = {}
        # The keys of the panes that apply now, and of the one in front.
        self.offered: list[str] = []
        self.current = ""
        # The user's own pick, to come back to whenever it applies.
        self._wanted = ""
        # What `follow_session` last saw, so that it does nothing if that has not changed.
        self._state: object = None
        self._page: object = None

        self.tabs = {
            pane.key: factory.tool_button(tr(pane.title), partial(self.open, pane.key), style="tab")
            for pane in panes
        }
        for tab in self.tabs.values():
            tab.setCheckable(True)
            tab.setToolTip("")
        self.more = factory.menu_tool(tr("More"), self._fill_more, tr("More views"))
        self.enlarge = factory.tool_button(
            "", self.enlarge_clicked.emit, tr("Fill the window with this panel, or go back")
        )
        self.show_enlarged(False)
        self._corner = factory.row(spacing=0)
        parts = (*self.tabs.values(), self.more, None, self._corner)
        head = factory.row(*parts, *([self.enlarge] if can_enlarge else []), spacing=4)
        head.setContentsMargins(theme.control_px(8), 0, theme.control_px(4), 0)
        self._head = factory.container(head, "cardHead")
        self._head.setFixedHeight(theme.control_px(33))
        self._head.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._stack = QStackedLayout()
        column = factory.column(self._head, self._stack, spacing=0, margin=1)
        column.setStretch(1, 1)
        self.setLayout(column)
        self.setMinimumSize(theme.control_px(180), theme.control_px(110))
        for watched in (self._head, *self.tabs.values()):
            watched.installEventFilter(self)

    def show_enlarged(self, enlarged: bool) -> None:
        """Set the icon of the button that enlarges the card or shrinks it again."""
        self.enlarge.setIcon(theme.icon("shrink" if enlarged else "enlarge", theme.colours.faint))

    def open(self, key: str) -> None:
        """Select a pane's tab: now if the pane applies, and otherwise as soon as it does."""
        self._wanted = key
        self._state = None
        self.follow_session()

    @contextmanager
    def pictured(self, key: str) -> Iterator[QWidget]:
        """Bring a pane to the front for a while, and yield the widget to export as its picture."""
        before = self._wanted
        self.open(key)
        try:
            view = self.front()
            assert view
            # A view that has just been made needs a few turns to find its size.
            for _ in range(3):
                QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
            yield view.picture or view
        finally:
            self.open(before)

    def enter(self) -> None:
        """Give the keyboard's focus to the current view, or else to the tabs."""
        if view := self.front():
            focus.enter(view, self._head)

    def turn(self, tabs: int) -> None:
        """Move this many tabs to the right, wrapping round, and give that tab the focus."""
        if self.offered:
            self.open(self.offered[(self.offered.index(self.current) + tabs) % len(self.offered)])
            focus.enter(self.tabs[self.current])

    def follow_session(self) -> None:
        """Work out which panes apply to the project and the lesson's page, and which is current."""
        session = self._session
        compiled = session.snapshot.record.compiled
        page = session.lesson_runner.page
        state = (compiled, session.hidden, session.shown_panes, page, session.lesson_runner.editing)
        if self._state == state:
            return
        self._state = state
        if page is not self._page:
            self._page = page
            listed = ("lesson", *page.panes) if page else ()
            self._wanted = next((key for key in listed if key in self.panes), "")
        self.offered = [
            key for key, pane in self.panes.items() if session.offers(key) and suits(pane, compiled)
        ]
        self.current = (
            self._wanted if self._wanted in self.offered else next(iter(self.offered), "")
        )
        if self.views:
            self.front()

    def view(self, key: str) -> View:
        """Return a pane's view, made now if it is wanted for the first time."""
        if key not in self.views:
            view = self.views[key] = self.panes[key].make(self._session)
            self._stack.addWidget(view)
            if view.corner:
                self._corner.addWidget(view.corner)
        return self.views[key]

    def front(self) -> View | None:
        """Bring the current pane's view to the front, and return it."""
        if self.current:
            self.view(self.current)
        shown = self._stack.currentWidget()
        focused = self.window().focusWidget()
        for key, view in self.views.items():
            if view.corner:
                view.corner.setVisible(key == self.current)
        if self.current:
            self._stack.setCurrentWidget(self.views[self.current])
            self.enlarge.setAccessibleDescription(tr(self.panes[self.current].title))
        self._fit_tabs()
        if (
            shown is not self._stack.currentWidget()
            and focused
            and shown
            and shown.isAncestorOf(focused)
        ):
            self.tabs[self.current].setFocus()
        return self.views.get(self.current)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if watched is self._head:
            # The room for tabs changes with the card's width, and with the controls in its corner.
            if event.type() in (QEvent.Type.Resize, QEvent.Type.LayoutRequest):
                self._fit_tabs()
        elif (
            isinstance(event, QKeyEvent)
            and event.type() == QEvent.Type.KeyPress
            and event.key() in _TAB_STEPS
        ):
            self.turn(_TAB_STEPS[Qt.Key(event.key())])
            return True
        return False

    def _fit_tabs(self) -> None:
        """Show the tabs that fit, always with the current one. The rest go in a menu."""
        corner = self.views[self.current].corner if self.current in self.views else None
        beside = [widget for widget in (corner, self.enlarge) if widget and widget.parent()]
        room = (
            self.width()
            - theme.control_px(16)
            - sum(widget.sizeHint().width() + 4 for widget in beside)
        )
        widths = {key: self.tabs[key].sizeHint().width() + 4 for key in self.offered}
        shown = list(self.offered)
        if sum(widths.values()) > room:
            room -= self.more.sizeHint().width() + 4
            while len(shown) > 1 and sum(widths[key] for key in shown) > room:
                shown.remove(next(key for key in reversed(shown) if key != self.current))
        for key, tab in self.tabs.items():
            tab.setChecked(key == self.current)
            tab.setVisible(key in shown)
            # Tab stops once in the row, and the arrows go along it.
            policy = Qt.FocusPolicy
            tab.setFocusPolicy(policy.TabFocus if key == self.current else policy.NoFocus)
        self.more.setVisible(len(shown) < len(self.offered))

    def _fill_more(self, menu: QMenu) -> None:
        for key in self.offered:
            factory.entry(
                menu, tr(self.panes[key].title), partial(self.open, key), key == self.current
            )
