"""One class of photos in the making: its name, and its pictures as the network will see them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from neurosim.data.photos.rows import seen
from neurosim.engine.arithmetic import Array
from neurosim.language import show_count, tr, trn
from neurosim.ui.kinds.pictures.photo_sources import pasted, picked
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.mime_data import FilesOrImage, files_or_image_in
from neurosim.ui.widgets.shading import inked


class DropZone(QWidget):
    """A widget that takes dropped pictures. Its signal carries a function that gives them."""

    offered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if files_or_image_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        given = files_or_image_in(event.mimeData())
        # A move would have the file manager delete the photos.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        # The program that they came from waits until this returns.
        QTimer.singleShot(0, self, lambda: self.offered.emit(lambda: given))


class ClassBox(DropZone):
    changed = Signal()
    removal_wanted = Signal()

    def __init__(self, name: str = "") -> None:
        super().__init__()
        self.photos: list[Array] = []
        self.name = QLineEdit(name, placeholderText=tr("Name of the class"))
        self.name.setAcceptDrops(False)
        factory.described(self.name, tr("Name of the class")).setFixedWidth(theme.ui(190))
        self.count = factory.label(style="faint", wrap=False)
        self.gallery = Gallery(tr("Pictures"), tr("Drop or paste this class's pictures here."))
        self.gallery.setWrapping(False)
        self.gallery.setFixedHeight(theme.px(80) + theme.ui(14))
        self.remove = factory.tool(
            tr("Remove the picture"), self._remove, tr("Remove the picture that is selected")
        )
        self.gallery.selectionModel().selectionChanged.connect(self._enable)
        add = partial(picked, self, tr("Add pictures"))
        head = factory.row(
            *(self.name, self.count, None, self.remove),
            factory.tool(tr("Add pictures…"), partial(self._offer, add)),
            factory.tool(tr("Paste"), partial(self._offer, pasted)),
            factory.tool("×", self.removal_wanted.emit, tr("Remove the class")),
        )
        card = factory.holding(factory.column(head, self.gallery, spacing=2, margin=8), "card")
        self.setLayout(factory.column(card))
        for part in (self.name, self.gallery):
            part.installEventFilter(self)

    @property
    def is_blank(self) -> bool:
        return not (self.photos or self.name.text().strip())

    def present(self, side: int, in_colour: bool) -> None:
        photos = tuple(self.photos)

        def tile(index: int) -> GalleryTile:
            picture = seen(photos[index], side, side, in_colour) / 255
            return GalleryTile(inked(picture), show_count(index + 1))

        self.gallery.present(len(photos), tile)
        self.count.setText(trn("{n} picture", "{n} pictures", len(photos)))
        self._enable()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Pictures may be pasted while the name is still being typed."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        is_erasing = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        if event.matches(QKeySequence.StandardKey.Paste) and (
            watched is self.gallery or files_or_image_in(QApplication.clipboard().mimeData())
        ):
            self._offer(pasted)
        elif watched is self.gallery and is_erasing:
            self._remove()
        else:
            return False
        return True

    def _offer(self, give: Callable[[], FilesOrImage]) -> None:
        self.offered.emit(give)

    def _enable(self) -> None:
        self.remove.setVisible(bool(self.gallery.selectedIndexes()))

    def _remove(self) -> None:
        for index in self.gallery.selectedIndexes():
            del self.photos[index.row()]
            self.changed.emit()
            self.gallery.setCurrentIndex(self.gallery.model().index(index.row(), 0))
