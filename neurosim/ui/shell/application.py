"""Starting Qt, and opening the window."""

import gc
import os
import sys

from PySide6.QtCore import QEvent, QLocale, Qt, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from neurosim import RESOURCES, __version__
from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import translation
from neurosim.project import site_settings
from neurosim.project.examples import catalogue
from neurosim.project.files import project_file
from neurosim.teaching.lessons import course
from neurosim.ui.shell.crashes import CrashGuard
from neurosim.ui.shell.window import MainWindow
from neurosim.ui.widgets import focus, number_clicks, preferences, theme


class Application(QApplication):
    """A Mac names the file that was double-clicked in an event, and not on the command line."""

    def __init__(self) -> None:
        # It sends that event for the command line too, and Qt drops those that it knows of.
        super().__init__(["neurosim", *(sys.argv[1:] if sys.platform == "darwin" else ())])
        self._wanted = ""
        self._timer = QTimer(self, singleShot=True, interval=100)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._wanted = event.file()
            self._timer.start()
            return True
        return super().event(event)

    def open_files_in(self, window: MainWindow) -> None:
        def open_when_free() -> None:
            if self.activeModalWidget():
                self._timer.start()
            elif self._wanted:
                # A number that is still being typed is part of the work that this replaces.
                window.setFocus()
                window.documents.open(self._wanted)

        self._timer.timeout.connect(open_when_free)
        self._timer.start()


def start() -> QApplication:
    application = QApplication.instance() or Application()
    assert isinstance(application, QApplication)
    if application.applicationVersion() == __version__:
        # It has been set up, and a second connection would draw a second ring.
        return application
    application.setApplicationName("neurosim")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("neurosim")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(os.path.join(RESOURCES, "icons", "neurosim.svg")))
    application.focusChanged.connect(focus.ring_focus)
    application.focusChanged.connect(number_clicks.watch_field)
    return application


def launch(path: str | None, language: str | None) -> int:
    gc.disable()
    application = start()
    remembered = preferences.read()
    system = next(iter(QLocale.system().uiLanguages()), "")
    translation.use(
        translation.nearest(language or remembered.language or site_settings.language() or system)
    )
    screen = application.primaryScreen().size()
    theme.suit_screen(screen.width(), screen.height())
    window = MainWindow(OpenProject.of(catalogue.EXAMPLES[catalogue.FIRST].project()))
    room = window.screen().availableSize()
    if window.restoreGeometry(remembered.geometry):
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowFullScreen)
    elif room.width() <= 1920:
        window.resize(room)
        window.setWindowState(Qt.WindowState.WindowMaximized)
    sys.excepthook = CrashGuard(window).catch
    is_open = False
    if lesson := path and course.find(path):
        window.documents.open_lesson(lesson)
    elif path and project_file.is_project(path):
        # Before the window shows, so that no view is made for the first example.
        window.documents.open(path)
        is_open = True
    elif not path and not remembered.has_started:
        preferences.remember(has_started=True)
        window.documents.open_lesson(next(iter(course.paths())))
    elif not path:
        window.show_start()
    window.show()
    collect_garbage_here(window)

    def begin() -> None:
        if (window.recovery.offer() or not is_open) and path and not lesson:
            window.documents.open(path)
        if isinstance(application, Application):
            application.open_files_in(window)

    QTimer.singleShot(0, window, begin)
    status = application.exec()
    window.session.playback.close()
    return status


def collect_garbage_here(window: MainWindow) -> None:
    """Left alone, Python's collector may run on the worker's thread and destroy widgets there."""
    gc.disable()
    gc.freeze()
    timer = QTimer(window, singleShot=True, interval=2000)
    timer.timeout.connect(gc.collect)
    window.session.changed.connect(lambda: timer.isActive() or timer.start())
