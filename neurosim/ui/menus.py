"""The menu bar, and with it the keyboard shortcuts."""

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar

from neurosim.language import tr, words
from neurosim.project.examples import EXAMPLES
from neurosim.ui import data_menu, preferences, theme, widgets
from neurosim.ui.canvas.view import NetworkView
from neurosim.ui.transport import fill_grains, fill_paces

if TYPE_CHECKING:
    from neurosim.ui.window import Window

Keys = QKeySequence.StandardKey


class Menus(QMenuBar):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._session = window, window.session
        # Each action that is not always possible, with its test.
        self._conditions: dict[QAction, Callable[[], bool]] = {}
        self._file(self.addMenu(tr("&File")))
        self._edit(self.addMenu(tr("&Edit")))
        data_menu.fill(self, self.addMenu(tr("&Data")), window)
        self._view(self.addMenu(tr("&View")))
        self._run(self.addMenu(tr("&Run")))
        examples = self.addMenu(tr("E&xamples"))
        for key, example in EXAMPLES.items():
            self.add(examples, tr(example.title), partial(window.documents.open_example, key))
        self._session.changed.connect(self._enable)
        self._enable()

    def add(
        self,
        menu: QMenu,
        text: str,
        action: Callable[[], object],
        *keys: str | QKeySequence.StandardKey,
        when: Callable[[], bool] | None = None,
    ) -> QAction:
        def act() -> None:
            # A number that is still being typed counts before anything else happens.
            if isinstance(field := self._window.focusWidget(), widgets.Field):
                field.commit()
            self._session.attempt(action)

        made = widgets.entry(menu, text, act)
        bindings = (
            QKeySequence.keyBindings(k) if isinstance(k, Keys) else [QKeySequence(k)] for k in keys
        )
        made.setShortcuts(list({key.toString(): key for each in bindings for key in each}.values()))
        if when:
            self._conditions[made] = when
        return made

    def _enable(self) -> None:
        for action, possible in self._conditions.items():
            action.setEnabled(possible())

    def _file(self, menu: QMenu) -> None:
        documents = self._window.documents
        self.add(menu, tr("New project"), documents.new, Keys.New)
        self.add(menu, tr("Open…"), documents.open, Keys.Open)
        menu.addMenu(widgets.live_menu(menu, self._fill_recent, tr("Open recent")))
        menu.addSeparator()
        self.add(menu, tr("Save"), documents.save, Keys.Save)
        self.add(menu, tr("Save as…"), documents.save_as, "Ctrl+Shift+S")
        menu.addSeparator()
        self.add(menu, tr("Quit"), self._window.close, "Ctrl+Q")

    def _fill_recent(self, menu: QMenu) -> None:
        for path in preferences.read().recent:
            action = widgets.entry(
                menu, os.path.basename(path), partial(self._window.documents.open, path)
            )
            action.setToolTip(widgets.as_tip(path))
        if menu.isEmpty():
            menu.addAction(tr("No recent files")).setEnabled(False)

    def _edit(self, menu: QMenu) -> None:
        session = self._session
        self.add(menu, tr("Undo"), session.undo, Keys.Undo, when=lambda: session.can_undo)
        self.add(menu, tr("Redo"), session.redo, Keys.Redo, "Ctrl+Y", when=lambda: session.can_redo)

    def _view(self, menu: QMenu) -> None:
        window = self._window
        self.add(menu, tr("Zoom in"), partial(self._zoom, 1.25), Keys.ZoomIn, "Ctrl+=")
        self.add(menu, tr("Zoom out"), partial(self._zoom, 0.8), Keys.ZoomOut)
        self.add(menu, tr("Fit the network"), partial(self._zoom, 0), "Ctrl+0")
        menu.addSeparator()
        presentation = self.add(
            menu, tr("Presentation"), partial(window.set_presenting, not window.presenting), "F11"
        )
        presentation.setCheckable(True)
        presentation.setChecked(window.presenting)
        themes = menu.addMenu(tr("Theme"))
        for name, colours in theme.THEMES.items():
            widgets.entry(
                themes,
                tr(colours.title),
                partial(window.set_theme, name),
                name == window.theme_name,
            )
        languages = menu.addMenu("Lingua · Language")
        for code, language in words.LANGUAGES.items():
            widgets.entry(
                languages,
                language.name,
                partial(window.set_language, code),
                language is words.current(),
            )

    def _zoom(self, factor: float) -> None:
        if "network" not in self._session.hidden:
            view = self._window.desk.view("network")
            assert isinstance(view, NetworkView)
            view.canvas.zoom_by(factor)

    def _run(self, menu: QMenu) -> None:
        session, playback = self._session, self._session.playback
        may_train, may_step = partial(session.allows, "train"), partial(session.allows, "step")
        # A presenter's clicker sends Page Down and Page Up.
        back, forward = (
            (["PgUp", "Left"], ["PgDown", "Right"]) if self._window.presenting else ([], [])
        )
        self.add(menu, tr("Train or pause"), playback.toggle, "F5", when=may_train)
        self.add(
            menu, tr("Step back"), partial(playback.step, None, False), "F6", *back, when=may_step
        )
        self.add(menu, tr("Step forward"), playback.step, "F7", *forward, when=may_step)
        self.add(menu, tr("One epoch"), partial(playback.step, "epoch"), "F8", when=may_step)
        menu.addMenu(widgets.live_menu(menu, partial(fill_grains, session), tr("Size of a step")))
        menu.addMenu(widgets.live_menu(menu, partial(fill_paces, session), tr("Pace")))
        menu.addSeparator()
        self.add(menu, tr("Reset"), session.reset, "Ctrl+R", when=may_step)
        self.add(
            menu,
            tr("New random start"),
            session.new_start,
            "Ctrl+Shift+R",
            when=partial(session.allows, "edit_weights"),
        )
