"""The main window, which puts together the menus, the toolbar, the cards and the start screen."""

from functools import partial

from PySide6.QtCore import QByteArray, QLibraryInfo, Qt, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QApplication, QStackedWidget, QWidget

from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import show_percent, tr, translation
from neurosim.ui.files.recovery import Recovery
from neurosim.ui.shell import commands
from neurosim.ui.shell.layout.view_state_transfer import carry_over
from neurosim.ui.shell.layout.window_layout import WindowLayout
from neurosim.ui.shell.menus import Menus
from neurosim.ui.shell.transport import Transport
from neurosim.ui.shell.window_base import MainWindowBase
from neurosim.ui.widgets import factory, preferences, theme
from neurosim.ui.widgets.fields import TextField
from neurosim.ui.widgets.keyboard import focus
from neurosim.ui.widgets.keyboard.pointer import CLICK_KEYS
from neurosim.ui.widgets.mime_data import files_or_image_in


class MainWindow(MainWindowBase):
    """Shows either the start screen or the open project, and handles drops, keys and closing.

    A change of language, theme or text size builds all its widgets again. The session stays.
    """

    transport: Transport
    menus: Menus

    def __init__(self, open_project: OpenProject) -> None:
        super().__init__(open_project)
        self.recovery = Recovery(self, self.session, self.documents)
        self._warning = ""
        # The window's position and size before the presentation began.
        self._geometry_before_presenting = QByteArray()
        self.start_screen: QWidget | None = None
        # It translates Qt's own texts, such as those of the file dialogs.
        self._qt_translator = QTranslator(self)
        self.setAcceptDrops(True)
        self.setMinimumSize(900, 520)
        self.resize(1366, 768)
        self._build()
        self.start_wanted.connect(self.show_start)
        self.work_wanted.connect(self.show_work)
        self.language_wanted.connect(self.set_language)
        self.theme_wanted.connect(self.set_theme)
        self.text_size_wanted.connect(self.set_text_size)
        self.presenting_wanted.connect(self.set_presenting)
        self.recovery.warned.connect(self.warn)
        self.documents.warned.connect(self.warn)
        self.session.changed.connect(self._show_title)
        self.session.data_wanted.connect(self.documents.open)
        self.documents.examples_opened.connect(partial(commands.open_dropped, self))
        self.documents.changed.connect(self._show_title)
        self.documents.begun.connect(self._show_new_work)
        self.session.lesson_finished.connect(self._finish_lesson)

    def show_start(self) -> None:
        """Pause the run, and cover the project with a new start screen."""
        from neurosim.ui.shell.start import StartScreen

        self.session.playback.pause()
        self._remove_start_screen()
        self.start_screen = StartScreen(self)
        self._pages.addWidget(self.start_screen)
        self._pages.setCurrentWidget(self.start_screen)
        self.start_screen.setFocus()

    def show_work(self) -> None:
        """Show the open project, in place of the start screen if that is there."""
        self.has_work = True
        self.window_layout.make_views()
        if self.start_screen:
            self._remove_start_screen()
            self.window_layout.setFocus()

    def warn(self, text: str) -> None:
        """Show a warning across the top until it is closed. An empty text removes it."""
        self._warning = text
        self.warning.setText(text)
        self._warning_bar.setVisible(bool(text))

    def set_language(self, code: str) -> None:
        translation.use(code)
        preferences.remember(language=code)
        self._rebuild()

    def set_theme(self, name: str) -> None:
        self.theme_name = name
        preferences.remember(theme=name)
        self._rebuild()

    def set_text_size(self, size: float) -> None:
        if size != self.text_size:
            self.text_size = size
            preferences.remember(text_size=size)
            self._rebuild()
        text = tr("Text size: {share}", share=show_percent(size))
        QTimer.singleShot(0, self, partial(self.session.say, text))

    def set_presenting(self, presenting: bool) -> None:
        """Start or end a presentation, which is in full screen and has large type."""
        if not self.presenting:
            self._geometry_before_presenting = self.saveGeometry()
        self.presenting = presenting
        # The window's other states stay, so that it comes back as it was.
        full_screen = Qt.WindowState.WindowFullScreen
        if presenting:
            self.setWindowState(self.windowState() | full_screen)
        else:
            self.setWindowState(self.windowState() & ~full_screen)
        self._rescale()
        self.window_layout.present(presenting)
        self.menus.present(presenting)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._rescale() or self.presenting:
            self.window_layout.fit_splitters()

    def setVisible(self, visible: bool) -> None:
        if visible and not self.start_screen:
            self.show_work()
        super().setVisible(visible)

    def closeEvent(self, event: QCloseEvent) -> None:
        # A number that is still being typed is part of the work.
        self.setFocus()
        event.setAccepted(self.documents.ask_to_close_project())
        if event.isAccepted():
            geometry = self._geometry_before_presenting if self.presenting else self.saveGeometry()
            preferences.remember(
                geometry=bytes(geometry.data()), edges=self.window_layout.splitter_sizes
            )
            self.session.close()
            self.recovery.timer.stop()
            self.recovery.discard()

    def focusNextPrevChild(self, next: bool) -> bool:
        focus.order_tab_stops(self._warning_bar, self._pages, self.menus.corner_buttons)
        return super().focusNextPrevChild(next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Handle keys that no control took: Enter or Space presses a button; Escape goes back."""
        button = self.focusWidget()
        if event.key() in CLICK_KEYS and isinstance(button, QAbstractButton):
            button.click()
        elif event.key() != Qt.Key.Key_Escape:
            super().keyPressEvent(event)
        elif self.start_screen and self.has_work:
            self.show_work()
        elif self.window_layout.enlarged:
            self.window_layout.enlarge(None)
        elif self.presenting:
            self.set_presenting(False)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        mime = event.mimeData()
        if mime.hasText() or mime.hasImage() or any(url.isLocalFile() for url in mime.urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.setFocus()
        dropped = event.mimeData()
        if files := files_or_image_in(dropped):
            handle = partial(commands.open_dropped, self, files)
        else:
            handle = partial(self.documents.paste, dropped.text())
        # It is handled later, since the program that it came from waits until this returns.
        QTimer.singleShot(0, self, handle)

    def _rebuild(self) -> None:
        """Make all the widgets again, and put them in the state of the old ones.

        A widget takes its words, colours and sizes when it is made.
        """
        if isinstance(field := self.focusWidget(), TextField):
            field.leave()
        old_cards = self.window_layout.cards
        slide_layout = self.window_layout.picked_slide_layout
        enlarged = self.window_layout.enlarged
        enlarged_name = next((name for name, card in old_cards.items() if card is enlarged), None)
        self._build()
        for name, card in self.window_layout.cards.items():
            carry_over(old_cards[name], card)
        self.window_layout.present(self.presenting, slide_layout)
        if enlarged_name:
            self.window_layout.enlarge(self.window_layout.cards[enlarged_name])
        if self.start_screen:
            self.show_start()
        else:
            self.window_layout.make_views()

    def _rescale(self) -> bool:
        """Scale the views' contents to the window's size, and return whether that changed them."""
        changed = theme.scale_to_window(
            self.width(),
            self.height(),
            self.presenting,
            is_enlarged=bool(self.window_layout.enlarged),
        )
        if changed:
            # Parts go before the views that hold them.
            for part in reversed(self.centralWidget().findChildren(QWidget)):
                if isinstance(part, theme.Scaled):
                    part.rescale()
        return changed

    def _show_new_work(self) -> None:
        self.window_layout.enlarge(None)
        self.show_work()

    def _remove_start_screen(self) -> None:
        if self.start_screen:
            self._pages.setCurrentIndex(0)
            self.start_screen.deleteLater()
            self.start_screen = None

    def _finish_lesson(self) -> None:
        if self.documents.finish_lesson():
            self.show_start()

    def _build(self) -> None:
        """Make the toolbar, the cards and the menus, in place of any earlier ones."""
        theme.apply(self.theme_name, self.text_size)
        theme.scale_to_window(self.width(), self.height(), self.presenting, is_enlarged=False)
        self._translate_qt()
        splitter_sizes = preferences.read().edges
        if old := self.centralWidget():
            splitter_sizes = self.window_layout.splitter_sizes
            old.hide()
            self.menus.detach()
            self.session.changed.disconnect(self.window_layout.follow_session)
        self.setStyleSheet(theme.style_sheet())
        self.transport = Transport(self.session)
        self.window_layout = WindowLayout(self.session, splitter_sizes)
        self.window_layout.rearranged.connect(self._rescale)
        self.setCentralWidget(self._central_widget())
        self.warn(self._warning)
        self.menus = Menus(self)
        self.menus.present(self.presenting)
        self.window_layout.setFocus()
        self._show_title()

    def _translate_qt(self) -> None:
        QApplication.removeTranslator(self._qt_translator)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._qt_translator.load(f"qtbase_{translation.current().code}", folder):
            QApplication.installTranslator(self._qt_translator)

    def _central_widget(self) -> QWidget:
        """Return the warning bar over a stack of pages: the project, and then any start screen."""
        project_page = factory.column(self.transport, self.window_layout, spacing=0)
        project_page.setStretch(1, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(factory.container(project_page))
        self.warning = factory.label(style="bad")
        close = factory.tool_button("×", partial(self.warn, ""), tr("Close this message"))
        self._warning_bar = factory.container(factory.row(self.warning, close, margin=6))
        # It stays empty except on a Mac, whose menu bar has no corner for the buttons.
        self.mac_button_strip = factory.column(spacing=0)
        whole = factory.column(self.mac_button_strip, self._warning_bar, self._pages, spacing=0)
        whole.setStretch(2, 1)
        return factory.container(whole)

    def _show_title(self) -> None:
        mark = "• " if self.documents.is_at_risk else ""
        # Qt takes [*] for a placeholder, unless it is doubled.
        self.setWindowTitle(f"{mark}{self.documents.name.replace('[*]', '[*][*]')} – neurosim")
