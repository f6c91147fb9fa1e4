"""The menu bar, and with it the keyboard shortcuts."""

import os
from bisect import bisect_left
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence, QShortcut
from PySide6.QtWidgets import QMenu, QMenuBar

from neurosim.data.datasets.builtin import DATA_SETS, GeneratedDataSet, TextDataSet
from neurosim.data.datasets.generators import GENERATORS
from neurosim.data.datasets.patients import WOMEN
from neurosim.language import tr, translation
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.ui.canvas.menus import context_menus
from neurosim.ui.canvas.view import NetworkView
from neurosim.ui.shell import commands
from neurosim.ui.shell.layout.slide_layout import SLIDE_LAYOUTS, SlideLayout
from neurosim.ui.shell.transport import fill_grains, fill_paces
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.state.cards import CARD_TITLES
from neurosim.ui.widgets import factory, preferences, theme
from neurosim.ui.widgets.fields import TextField
from neurosim.ui.widgets.keyboard import mnemonics
from neurosim.ui.widgets.keyboard.shortcuts import platform_shortcut

StandardKey = QKeySequence.StandardKey


class Menus(QMenuBar):
    """The window's menu bar. It is made again when the language, theme or text size changes."""

    def __init__(self, window: MainWindowBase) -> None:
        super().__init__()
        self._window = window
        self._session = window.session
        # Each action that is not always possible, with its test.
        self._conditions: dict[QAction, Callable[[], bool]] = {}
        # The keys that work only in a presentation.
        self._presentation_keys: list[QShortcut] = []
        self._add_file_entries(self.addMenu(tr("&File")))
        self._add_edit_entries(self.addMenu(tr("&Edit")))
        self._add_data_entries(self.addMenu(tr("&Data")))
        self._add_view_entries(self.addMenu(tr("&View")))
        self._add_run_entries(self.addMenu(tr("&Run")))
        self._add_lessons_entries(self.addMenu(tr("&Lessons")))
        examples = self.addMenu(tr("E&xamples"))
        for key, example in EXAMPLES.items():
            self.add(examples, tr(example.title), partial(window.documents.open_example, key))
        self._add_help_entries(self.addMenu(tr("&Help")))
        free_play = factory.tool_button(
            tr("Free play"),
            window.documents.play_freely,
            tr("The whole simulator, with nothing hidden"),
        )
        lessons = factory.tool_button(tr("All lessons"), window.start_wanted.emit)
        self._slide_button = factory.menu_tool(
            tr("On the wall"),
            self._fill_slide_layouts,
            tr("The keys 1 to 6 pick what the class sees"),
        )
        self.corner_buttons = factory.container(
            factory.row(self._slide_button, lessons, free_play, margin=2)
        )
        for menu in self.findChildren(QMenu):
            mnemonics.assign(menu)
        # Qt hands the corner of the bar it replaces on to this one, so the corner comes second.
        window.setMenuBar(self)
        if self.isNativeMenuBar():
            # The bar at the top of a Mac's screen has no corner.
            window.mac_button_strip.addWidget(self.corner_buttons, 0, Qt.AlignmentFlag.AlignRight)
        else:
            self.setCornerWidget(self.corner_buttons)
        self.corner_buttons.show()
        self._session.changed.connect(self._update_enabled)
        self._update_enabled()

    def add(
        self,
        menu: QMenu,
        text: str,
        action: Callable[[], object],
        *keys: str | QKeySequence.StandardKey,
        when: Callable[[], bool] | None = None,
    ) -> QAction:
        """Add an entry with its shortcuts. It is enabled only while `when` returns true.

        An entry with a `when` acts on the open project, and so first closes the start screen.
        """

        def act() -> None:
            if isinstance(field := self._window.focusWidget(), TextField):
                field.leave()
            if when:
                # It acts on the work, which the start screen may be covering.
                self._window.work_wanted.emit()
            self._session.attempt(action)

        entry = factory.entry(menu, text, act)
        bindings = (
            QKeySequence.keyBindings(key)
            if isinstance(key, StandardKey)
            else [platform_shortcut(key)]
            for key in keys
        )
        entry.setShortcuts(
            list({key.toString(): key for each in bindings for key in each}.values())
        )
        if when:
            self._conditions[entry] = when
        return entry

    def present(self, presenting: bool) -> None:
        """Switch a presentation's button and keys on or off."""
        self._presentation.setChecked(presenting)
        self._slide_button.setVisible(presenting)
        self.setCornerWidget(self.cornerWidget())
        for key in self._presentation_keys:
            key.setEnabled(presenting)

    def detach(self) -> None:
        """Disconnect this bar from the window, which is about to get a new one."""
        self.present(False)
        self._session.changed.disconnect(self._update_enabled)
        self.corner_buttons.hide()
        self.corner_buttons.deleteLater()

    def _update_enabled(self) -> None:
        for action, possible in self._conditions.items():
            action.setEnabled(possible())

    def _add_file_entries(self, menu: QMenu) -> None:
        documents = self._window.documents
        self.add(menu, tr("New project…"), documents.new, StandardKey.New)
        self.add(menu, tr("Open…"), documents.open, StandardKey.Open)
        menu.addMenu(factory.live_menu(menu, self._fill_recent, tr("Open recent")))
        menu.addSeparator()
        self.add(menu, tr("Save"), documents.save, StandardKey.Save)
        self.add(menu, tr("Save as…"), documents.save_as, "Ctrl+Shift+S")
        self.add(menu, tr("Title…"), partial(commands.ask_title, self._window))
        menu.addSeparator()
        exports = factory.live_menu(
            menu, partial(commands.fill_export_menu, self._window), tr("Export")
        )
        self._conditions[menu.addMenu(exports)] = partial(self._session.allows, "export")
        menu.addSeparator()
        self.add(menu, tr("Quit"), self._window.close, "Ctrl+Q")

    def _fill_recent(self, menu: QMenu) -> None:
        for path in preferences.read().recent:
            action = factory.entry(
                menu, os.path.basename(path), partial(self._window.documents.open, path)
            )
            action.setToolTip(factory.as_tip(path))
        if menu.isEmpty():
            menu.addAction(tr("No recent files")).setEnabled(False)

    def _add_edit_entries(self, menu: QMenu) -> None:
        session = self._session
        self.add(menu, tr("Undo"), session.undo, StandardKey.Undo, when=lambda: session.can_undo)
        self.add(
            menu,
            tr("Redo"),
            session.redo,
            StandardKey.Redo,
            "Ctrl+Y",
            when=lambda: session.can_redo,
        )

    def _add_data_entries(self, menu: QMenu) -> None:
        window = self._window
        add = partial(self.add, when=partial(self._session.allows, "edit_data"))
        add(menu, tr("Open a data file…"), window.documents.open)
        add(menu, tr("Open a folder of pictures…"), partial(commands.open_pictures, window))
        add(menu, tr("Open a text…"), partial(commands.open_text, window))
        add(
            menu,
            tr("Paste a table or a text"),
            partial(commands.paste_table, window),
            StandardKey.Paste,
        )
        real = menu.addMenu(tr("Real data sets"))
        made_up = menu.addMenu(tr("Made-up pictures"))
        patients = menu.addMenu(tr("Made-up patients"))
        sequences = menu.addMenu(tr("Words, series and sequences"))
        for key, data_set in DATA_SETS.items():
            submenu = {GeneratedDataSet: made_up, TextDataSet: sequences}.get(type(data_set), real)
            submenu = patients if key in WOMEN else submenu
            add(submenu, tr(data_set.title), partial(commands.pick_data, window, key))
        formulas = menu.addMenu(tr("Data from a formula"))
        for key, generator in GENERATORS.items():
            if generator.formula or generator.family == "sequence":
                add(
                    formulas if generator.formula else sequences,
                    tr(generator.title),
                    partial(commands.pick_data, window, key),
                )
        add(menu, tr("Draw your own points"), partial(commands.draw_points, window))
        add(menu, tr("Draw your own symbols…"), partial(commands.draw_symbols, window))
        add(menu, tr("Collect your own pictures…"), partial(commands.collect_pictures, window))
        menu.addSeparator()
        self.add(
            menu,
            tr("Predict a folder of pictures…"),
            partial(commands.predict_pictures, window),
            when=lambda: self._session.project.data.kind == "pictures",
        )
        add(menu, tr("Inputs and targets…"), partial(commands.choose_columns, window))
        self.add(
            menu,
            tr("Make the inputs the targets"),
            partial(context_menus.autoencode, self._session),
            when=partial(context_menus.may_autoencode, self._session),
        )
        self.add(menu, tr("Predict a file…"), partial(commands.predict_file, window))

    def _add_view_entries(self, menu: QMenu) -> None:
        window = self._window
        self.add(
            menu, tr("Larger text"), partial(self._step_text_size, 1), StandardKey.ZoomIn, "Ctrl+="
        )
        self.add(menu, tr("Smaller text"), partial(self._step_text_size, -1), StandardKey.ZoomOut)
        self.add(menu, tr("Usual text size"), partial(window.text_size_wanted.emit, 1), "Ctrl+0")
        menu.addSeparator()
        self.add(menu, tr("Zoom in"), partial(self._zoom, 1.25), "Alt++", "Alt+=")
        self.add(menu, tr("Zoom out"), partial(self._zoom, 0.8), "Alt+-")
        self.add(menu, tr("Fit the network"), partial(self._zoom, 0), "Alt+0")
        menu.addSeparator()
        self._add_panels_entries(menu.addMenu(tr("Panels")))
        self._presentation = self.add(
            menu,
            tr("Presentation"),
            lambda: window.presenting_wanted.emit(not window.presenting),
            "F11",
        )
        self._presentation.setCheckable(True)
        menu.addMenu(factory.live_menu(menu, self._fill_slide_layouts, tr("On the wall")))
        for number, slide in enumerate(SLIDE_LAYOUTS, 1):
            self._add_presentation_key(str(number), partial(self._show_slide, slide))
        factory.entry(menu, tr("Animate each step"), self._toggle_animation, self._session.animates)
        themes = menu.addMenu(tr("Theme"))
        for name, colours in theme.THEMES.items():
            factory.entry(
                themes,
                tr(colours.title),
                partial(window.theme_wanted.emit, name),
                name == window.theme_name,
            )
        languages = menu.addMenu("Lingua · Language")
        for code, language in translation.LANGUAGES.items():
            factory.entry(
                languages,
                language.name,
                partial(window.language_wanted.emit, code),
                language is translation.current(),
            )

    def _step_text_size(self, steps: int) -> None:
        """Move this many places along the list of text sizes."""
        sizes = theme.TEXT_SIZES
        place = min(max(bisect_left(sizes, self._window.text_size) + steps, 0), len(sizes) - 1)
        self._window.text_size_wanted.emit(sizes[place])

    def _toggle_animation(self) -> None:
        self._session.animates = not self._session.animates
        preferences.remember(animates=self._session.animates)

    def _add_presentation_key(self, keys: str, action: Callable[[], object]) -> None:
        self._presentation_keys.append(key := QShortcut(QKeySequence(keys), self))
        key.activated.connect(partial(self._session.attempt, action))

    def _fill_slide_layouts(self, menu: QMenu) -> None:
        window_layout = self._window.window_layout
        for number, slide in enumerate(SLIDE_LAYOUTS, 1):
            text = f"{number}  {tr(slide.title)}"
            show = partial(self._show_slide, slide)
            entry = factory.entry(
                menu,
                text,
                show,
                bool(window_layout.slide and window_layout.slide.title == slide.title),
            )
            entry.setEnabled(bool(slide.cards(window_layout.offered)))

    def _show_slide(self, slide: SlideLayout) -> None:
        """Start a presentation if there is none, and show this layout of cards."""
        if not self._window.presenting:
            self._window.presenting_wanted.emit(True)
        if slide.cards(self._window.window_layout.offered):
            self._window.window_layout.present(True, slide)
        else:
            self._session.say(tr("This page has no such view."))

    def _add_panels_entries(self, menu: QMenu) -> None:
        window_layout = self._window.window_layout
        add = partial(self.add, menu, when=lambda: True)
        for number, (key, title) in enumerate(CARD_TITLES.items(), 1):
            add(tr(title), partial(window_layout.enter, window_layout.cards[key]), f"Ctrl+{number}")
        menu.addSeparator()
        add(tr("Next tab"), lambda: window_layout.focused_card.turn(1), "Ctrl+Tab")
        add(tr("Previous tab"), lambda: window_layout.focused_card.turn(-1), "Ctrl+Shift+Tab")
        add(
            tr("Fill the window, or go back"),
            lambda: window_layout.enlarge(window_layout.focused_card),
            "Ctrl+E",
        )
        for key, text, across, down in (
            ("Left", tr("Move its edge left"), -1, 0),
            ("Right", tr("Move its edge right"), 1, 0),
            ("Up", tr("Move its edge up"), 0, -1),
            ("Down", tr("Move its edge down"), 0, 1),
        ):
            add(text, partial(window_layout.move_edge, across, down), f"Alt+Shift+{key}")

    def _zoom(self, factor: float) -> None:
        """Zoom the network's drawing by a factor. A factor of 0 fits it to its card."""
        if self._session.offers("network"):
            view = self._window.window_layout.view("network")
            assert isinstance(view, NetworkView)
            view.canvas.zoom_by(factor)

    def _add_run_entries(self, menu: QMenu) -> None:
        session = self._session
        playback = self._session.playback
        may_train = partial(session.allows, "train")
        may_step = partial(session.allows, "step")
        # A presenter's clicker sends Page Down and Page Up.
        for keys in ("PgDown", "Right"):
            self._add_presentation_key(keys, self._window.clicker.forward)
        for keys in ("PgUp", "Left"):
            self._add_presentation_key(keys, self._window.clicker.back)
        self.add(menu, tr("Train or pause"), playback.toggle, "F5", when=may_train)
        self.add(menu, tr("Step back"), partial(playback.step, None, False), "F6", when=may_step)
        self.add(menu, tr("Step forward"), playback.step, "F7", when=may_step)
        self.add(menu, tr("One epoch"), partial(playback.step, "epoch"), "F8", when=may_step)
        menu.addMenu(factory.live_menu(menu, partial(fill_grains, session), tr("Size of a step")))
        menu.addMenu(factory.live_menu(menu, partial(fill_paces, session), tr("Pace")))
        menu.addSeparator()
        self.add(menu, tr("Reset"), session.reset, "Ctrl+R", when=may_step)
        self.add(
            menu,
            tr("New random start"),
            session.new_start,
            "Ctrl+Shift+R",
            when=partial(session.allows, "edit_weights"),
        )

    def _add_lessons_entries(self, menu: QMenu) -> None:
        window = self._window
        session = self._session

        def turn(pages: int) -> None:
            session.lesson_runner.turn_by(pages)

        def has_page(pages: int) -> bool:
            return session.lesson_runner.has_page(pages)

        def is_not_homework() -> bool:
            return not session.lesson_runner.is_homework

        self.add(menu, tr("All lessons"), window.start_wanted.emit, "Ctrl+L")
        self.add(menu, tr("Free play"), window.documents.play_freely)
        for text, pages, key in (
            (tr("Next page"), 1, "Alt+Right"),
            (tr("Previous page"), -1, "Alt+Left"),
        ):
            self.add(menu, text, partial(turn, pages), key, when=partial(has_page, pages))
        menu.addSeparator()
        self.add(
            menu,
            tr("Write or edit a lesson"),
            partial(commands.write_lesson, window),
            when=is_not_homework,
        )
        self.add(menu, tr("New class test…"), partial(commands.new_class_test, window))
        self.add(
            menu,
            tr("Hand out as homework or a test…"),
            partial(commands.hand_out, window),
            when=is_not_homework,
        )
        self.add(
            menu, tr("Mark the hand-ins…"), partial(commands.mark, window), when=is_not_homework
        )
        self.add(
            menu,
            tr("Worksheets…"),
            partial(commands.print_worksheets, window),
            when=partial(session.allows, "export"),
        )

    def _add_help_entries(self, menu: QMenu) -> None:
        show = partial(commands.show_help, self._window)
        self.add(menu, tr("Teacher's guide"), partial(show, tr("Teacher's guide"), "guide"), "F1")
        self.add(menu, tr("Glossary"), partial(show, tr("Glossary"), "glossary"))
        self.add(menu, tr("Keyboard shortcuts"), partial(show, tr("Keyboard shortcuts"), ""))
        menu.addSeparator()
        self.add(menu, tr("About neurosim"), partial(commands.show_about, self._window))
