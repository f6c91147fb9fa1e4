"""The base class of the main window: the part of it that menus, commands and dialogs may use.

MainWindow imports those modules, so they cannot import it. They read the attributes here, and ask
for anything else by a signal.
"""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QBoxLayout, QMainWindow

from neurosim.lab.runs.open_project import OpenProject
from neurosim.ui.files.documents import Documents
from neurosim.ui.shell.layout.window_layout import WindowLayout
from neurosim.ui.state.commands.clicker import Clicker
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import preferences


class MainWindowBase(QMainWindow):
    """Holds the session and the user's display settings. MainWindow handles its signals."""

    # These ask for the start screen, and for the open project in its place.
    start_wanted = Signal()
    work_wanted = Signal()
    # These ask for a new value of a display setting.
    language_wanted = Signal(str)
    theme_wanted = Signal(str)
    text_size_wanted = Signal(float)
    presenting_wanted = Signal(bool)

    # Both are made anew when the language, the theme or the size of type changes.
    window_layout: WindowLayout
    # A strip at the very top, which holds the menu bar's buttons on a Mac.
    mac_button_strip: QBoxLayout

    def __init__(self, open_project: OpenProject) -> None:
        super().__init__()
        self.session = Session(open_project)
        self.documents = Documents(self, self.session)
        remembered = preferences.read()
        self.theme_name: str = remembered.theme
        self.text_size = remembered.text_size
        self.session.animates = remembered.animates
        self.clicker = Clicker(self.session)
        self.presenting = False
        # Something has been opened, to which the start screen can go back.
        self.has_work = False
