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
from neurosim.ui.widgets import number_clicks, preferences, theme
from neurosim.ui.widgets.keyboard import focus


class Application(QApplication):
    """The Qt application, which also opens the files that are double-clicked on a Mac.

    A Mac names such a file in an event, and not on the command line.
    """

    def __init__(self) -> None:
        # It sends that event for the command line too, and Qt drops those that it knows of.
        super().__init__(["neurosim", *(sys.argv[1:] if sys.platform == "darwin" else ())])
        self._path_to_open = ""
        self._timer = QTimer(self, singleShot=True, interval=100)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self._path_to_open = event.file()
            self._timer.start()
            return True
        return super().event(event)

    def open_files_in(self, window: MainWindow) -> None:
        """From now on, open such files in this window, as soon as no dialog is in the way."""

        def open_when_free() -> None:
            if self.activeModalWidget():
                self._timer.start()
            elif self._path_to_open:
                # A number that is still being typed is part of the work that this replaces.
                window.setFocus()
                window.documents.open(self._path_to_open)

        self._timer.timeout.connect(open_when_free)
        self._timer.start()


def start() -> QApplication:
    """Return the Qt application. The first call creates it and sets it up."""
    application = QApplication.instance() or Application()
    assert isinstance(application, QApplication)
    if application.applicationVersion() == __version__:
        # It has been set up, and a second connection would draw a second focus ring.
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
    """Run the window until it is closed, and return the exit status.

    `path` is a project, a data file or the name of a lesson. Without one, the very first launch
    opens the first lesson, and later ones show the start screen.
    """
    gc.disable()
    application = start()
    remembered = preferences.read()
    system_language = next(iter(QLocale.system().uiLanguages()), "")
    wanted_language = language or remembered.language or site_settings.language() or system_language
    translation.use(translation.nearest(wanted_language))
    screen = application.primaryScreen().size()
    theme.scale_to_screen(screen.width(), screen.height())
    window = MainWindow(OpenProject.of(catalogue.EXAMPLES[catalogue.FIRST].project()))
    _restore_geometry(window, remembered.geometry)
    sys.excepthook = CrashGuard(window).catch

    lesson = course.find(path) if path else None
    is_open = False
    if lesson:
        window.documents.open_lesson(lesson)
    elif path and project_file.is_project(path):
        # This comes before the window shows, so that no view is made for the first example.
        window.documents.open(path)
        is_open = True
    elif not path and not remembered.has_started:
        preferences.remember(has_started=True)
        window.documents.open_lesson(next(iter(course.paths())))
    elif not path:
        window.show_start()
    window.show()
    collect_garbage_here(window)

    def after_showing() -> None:
        # Recovered work replaces the project that was opened above, which is then opened again.
        has_recovered = window.recovery.offer()
        if path and not lesson and (has_recovered or not is_open):
            window.documents.open(path)
        if isinstance(application, Application):
            application.open_files_in(window)

    QTimer.singleShot(0, window, after_showing)
    status = application.exec()
    window.session.playback.close()
    return status


def _restore_geometry(window: MainWindow, geometry: bytes) -> None:
    """Put the window where it was last time, or else maximize it unless the screen is huge."""
    available = window.screen().availableSize()
    if window.restoreGeometry(geometry):
        window.setWindowState(window.windowState() & ~Qt.WindowState.WindowFullScreen)
    elif available.width() <= 1920:
        window.resize(available)
        window.setWindowState(Qt.WindowState.WindowMaximized)


def collect_garbage_here(window: MainWindow) -> None:
    """Collect garbage only on this thread, a little while after the session has changed.

    Left alone, Python's collector may run on the training thread and destroy widgets there.
    """
    gc.disable()
    gc.freeze()
    timer = QTimer(window, singleShot=True, interval=2000)
    timer.timeout.connect(gc.collect)

    def collect_soon() -> None:
        if not timer.isActive():
            timer.start()

    window.session.changed.connect(collect_soon)
