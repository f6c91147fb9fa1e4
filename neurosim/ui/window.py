"""The main window, which only puts the parts together."""

from PySide6.QtCore import QLibraryInfo, QTimer, QTranslator
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QMainWindow

from neurosim.lab.bench import Bench
from neurosim.language import words
from neurosim.ui import preferences, theme, widgets
from neurosim.ui.desk import Desk
from neurosim.ui.documents import Documents
from neurosim.ui.menus import Menus
from neurosim.ui.session import Session
from neurosim.ui.transport import Transport


class Window(QMainWindow):
    desk: Desk
    transport: Transport
    menus: Menus

    def __init__(self, bench: Bench) -> None:
        super().__init__()
        self.session = Session(bench)
        self.documents = Documents(self, self.session)
        self.theme_name: str = preferences.read().theme
        self.presenting = False
        self._qt_words = QTranslator(self)
        self.setAcceptDrops(True)
        self.setMinimumSize(900, 520)
        self.resize(1366, 768)
        self._build()
        self.session.changed.connect(self._show_title)
        self.session.data_wanted.connect(self.documents.open)
        self.documents.changed.connect(self._show_title)

    def set_language(self, code: str) -> None:
        words.use(code)
        preferences.remember(language=code)
        self._rebuild()

    def set_theme(self, name: str) -> None:
        self.theme_name = name
        preferences.remember(theme=name)
        self._rebuild()

    def set_presenting(self, presenting: bool) -> None:
        self.presenting = presenting
        self._rebuild()
        if presenting:
            self.showFullScreen()
        else:
            self.showNormal()

    def closeEvent(self, event: QCloseEvent) -> None:
        # A number that is still being typed is part of the work.
        self.setFocus()
        event.setAccepted(self.documents.may_drop())
        if event.isAccepted():
            self.session.playback.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        path = next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile())
        # The program that it came from waits until this returns.
        QTimer.singleShot(0, self, lambda: self.documents.open(path))

    def _rebuild(self) -> None:
        """Words, colours and sizes are set when a view is made, and the session outlives them."""
        shown = [card.current for card in self.desk.cards.values()]
        self._build()
        for card, key in zip(self.desk.cards.values(), shown, strict=True):
            card.open(key)

    def _build(self) -> None:
        theme.apply(self.theme_name, self.presenting)
        QApplication.removeTranslator(self._qt_words)
        folder = QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
        if self._qt_words.load(f"qtbase_{words.current().code}", folder):
            QApplication.installTranslator(self._qt_words)
        if old := self.centralWidget():
            old.hide()
            self.session.changed.disconnect(self.desk.review)
        self.setStyleSheet(theme.style_sheet())
        self.transport, self.desk = Transport(self.session), Desk(self.session)
        layout = widgets.column(self.transport, self.desk, spacing=0)
        layout.setStretch(1, 1)
        self.setCentralWidget(widgets.holding(layout))
        self.menus = Menus(self)
        self.setMenuBar(self.menus)
        self.desk.setFocus()
        self._show_title()

    def _show_title(self) -> None:
        mark = "• " if self.session.is_unsaved else ""
        self.setWindowTitle(f"{mark}{self.documents.name.replace('[*]', '[*][*]')} – neurosim")
