"""A read-only view of HTML that the program itself has written."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt, QUrl, Signal
from PySide6.QtGui import QKeyEvent, QTextOption
from PySide6.QtWidgets import QTextBrowser, QWidget

from neurosim.ui.widgets import theme


class RichTextView(QTextBrowser, theme.Scaled):
    """A page of HTML. It loads no files, and a click on a link only emits `followed`."""

    # A link with this address was clicked.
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
        """Take the theme's new sizes. They apply from the next call of `present`."""
        self._html = ""
        small = theme.px(10 if theme.presenting else 12)
        self.setFont(theme.font())
        self.document().setDefaultStyleSheet(
            f"a {{ color: {theme.colours.accent}; text-decoration: none; }}"
            f".faint {{ color: {theme.colours.faint}; font-size: {small}px; }}"
            f".result {{ background: {theme.colours.tint}; font-weight: bold; }}"
        )

    def present(self, html: str) -> None:
        """Show this HTML, and keep the scroll position."""
        if html != self._html:
            self._html = html
            top = self.verticalScrollBar().value()
            self.setHtml(html)
            self.verticalScrollBar().setValue(top)

    def fill(self, html_at_size: Callable[[float], str], sizes: Sequence[float]) -> None:
        """Show the HTML at the first of these sizes that needs no scrolling, or at the last."""
        for size in sizes:
            self.present(html_at_size(size))
            needed = self.document().size()
            room = self.maximumViewportSize()
            if needed.height() <= room.height() and needed.width() <= room.width():
                break

    def focusNextPrevChild(self, next: bool) -> bool:
        """Make Tab go to the next control, and not through the page's links."""
        return QWidget.focusNextPrevChild(self, next)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Make Left and Right go through the links, and leave Backspace to the parent."""
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and "<a " in self._html:
            super().focusNextPrevChild(event.key() == Qt.Key.Key_Right)
        elif event.key() == Qt.Key.Key_Backspace:
            event.ignore()
        else:
            super().keyPressEvent(event)

    def loadResource(self, type: int, name: QUrl | str) -> None:
        """Refuse to load any picture or file that the HTML names."""
