import gc
import threading

import pytest
from PySide6.QtCore import QCoreApplication, QEvent
from PySide6.QtWidgets import QMenu

from neurosim.lab.runs.open_project import OpenProject
from neurosim.language import translation
from neurosim.project.examples import catalogue
from neurosim.ui.shell import application
from neurosim.ui.shell.window import MainWindow
from neurosim.ui.widgets import theme


def close(window):
    """Close a window, and have Qt delete it and its session.

    Whenever PySide deletes an object, it searches all the connections that it knows. Those of a
    session that was left alive would make every later test slower.
    """
    window.session.playback.halt()
    window.session.mark_saved()
    assert window.close()
    window.deleteLater()
    window.session.deleteLater()


@pytest.fixture
def open_window(qapp, qtbot, tmp_path, monkeypatch):
    """Opens the real window on an example's key or on a project. No thread may outlive it."""
    monkeypatch.setenv("NEUROSIM_HOME", str(tmp_path / "home"))
    application.start()
    gc.disable()
    windows = []

    def open_window(project=catalogue.FIRST, language="en"):
        translation.use(language)
        if isinstance(project, str):
            project = catalogue.EXAMPLES[project].project()
        windows.append(window := MainWindow(OpenProject.of(project)))
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        QCoreApplication.processEvents()
        return window

    yield open_window
    while windows:
        close(windows.pop(0))
    # The menus of pyqtgraph's plots have no parent to delete them.
    for widget in qapp.topLevelWidgets():
        if isinstance(widget, QMenu) and widget.parent() is None:
            widget.deleteLater()
    # Off screen, Qt would free what was copied only after Python has gone, and crash.
    qapp.clipboard().clear()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    # The next collection need not go through what has lasted so far.
    gc.freeze()
    gc.enable()
    theme.apply("light")
    assert [t.name for t in threading.enumerate() if t.name == "training"] == []
