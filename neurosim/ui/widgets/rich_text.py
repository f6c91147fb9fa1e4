"""A page of rich text of our own making. It loads nothing, and its links only send a signal."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QKeyEvent, QTextOption
from PySide6.QtWidgets import QTextBrowser, QWidget

from neurosim.ui.widgets import theme


class RichTextView(QTextBrowser, theme.Scaled):
    followed = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        # Qt would break a line in the middle of a number.
        self.setWordWrapMode(QTextOption.WrapMode.WordWrap)
        self._html = ""
        self.document().setDocumentMargin(3)
        self.anchorClicked.connect(lambda url: self.followed.emit(url.toString()))
        self.rescale()

    def rescale(self) -> None:
        """Its view presents it afresh."""
        self._html, small = "", theme.px(10 if theme.presenting else 12)
        self.setFont(theme.font())
        self.document().setDefaultStyleSheet(
            f"a {{ color: {theme.colours.accent}; text-decoration: none; }}"
            f".faint {{ color: {theme.colours.faint}; font-size: {small}px; }}"
            f".result {{ background: {theme.colours.tint}; font-weight: bold; }}"
        )

    def present(self, html: str) -> None:
        if html != self._html:
            self._html, top = html, self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(top)

    def fill(self, written: Callable[[float], str], sizes: Sequence[float]) -> None:
        """Present a text at the first of these sizes at which all of it is in sight."""
        for size in sizes:
            self.present(written(size))
            needed, room = self.document().size(), self.maximumViewportSize()
            if needed.height() <= room.height() and needed.width() <= room.width():
                break

    def focusNextPrevChild(self, next: bool) -> bool:
        """Tab passes the page by, however many links it has."""
        return QWidget.focusNextPrevChild(self, next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and "<a " in self._html:
            super().focusNextPrevChild(event.key() == Qt.Key.Key_Right)
        elif event.key() == Qt.Key.Key_Backspace:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def loadResource(self, type: int, name: QUrl | str) -> None:
        return None
