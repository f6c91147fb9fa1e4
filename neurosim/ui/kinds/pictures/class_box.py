"""One class of photos in the making: its name, and its pictures as the network will see them."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from neurosim.data.photos.rows import network_pixels
from neurosim.engine.arithmetic import Array
from neurosim.language import show_count, tr, trn
from neurosim.ui.kinds.pictures.photo_sources import ask_for_pictures, clipboard_pictures
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.mime_data import files_or_image_in
from neurosim.ui.widgets.shading import inked


class DropZone(QWidget):
    """A widget that takes dropped pictures."""

    # It carries a function that returns the files or the image, and not those themselves, so that
    # the receiver can show any error in getting them.
    offered = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if files_or_image_in(event.mimeData()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        files = files_or_image_in(event.mimeData())
        # A move would have the file manager delete the photos.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        # The program that they came from waits until this returns.
        QTimer.singleShot(0, self, lambda: self.offered.emit(lambda: files))


class ClassBox(DropZone):
    """A card with a class's name, a strip of its photos, and buttons to add and remove them."""

    # A photo has been removed.
    changed = Signal()
    # The user wants the whole class removed.
    removal_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.photos: list[Array] = []
        self.name = QLineEdit(placeholderText=tr("Name of the class"))
        self.name.setAcceptDrops(False)
        factory.with_name_and_tip(self.name, tr("Name of the class")).setFixedWidth(
            theme.control_px(190)
        )
        self.count = factory.label(style="faint", wrap=False)
        self.gallery = Gallery(tr("Pictures"), tr("Drop or paste this class's pictures here."))
        self.gallery.setWrapping(False)
        self.gallery.setFixedHeight(theme.px(80) + theme.control_px(14))
        tip = tr("Remove the picture that is selected")
        self.remove = factory.tool_button(tr("Remove the picture"), self._remove_selected, tip)
        self.gallery.selectionModel().selectionChanged.connect(self._show_remove_button)
        heading = factory.row(
            self.name,
            self.count,
            None,
            self.remove,
            factory.tool_button(tr("Add pictures…"), self._add_files),
            factory.tool_button(tr("Paste"), self._paste),
            factory.tool_button("×", self.removal_wanted.emit, tr("Remove the class")),
        )
        card = factory.container(factory.column(heading, self.gallery, spacing=2, margin=8), "card")
        self.setLayout(factory.column(card))
        self.name.installEventFilter(self)
        self.gallery.installEventFilter(self)

    @property
    def is_blank(self) -> bool:
        return not (self.photos or self.name.text().strip())

    def present(self, side: int, in_colour: bool) -> None:
        """Show the photos with so many pixels a side, in colour or in grey."""
        photos = tuple(self.photos)

        def tile(index: int) -> GalleryTile:
            picture = network_pixels(photos[index], side, side, in_colour) / 255
            return GalleryTile(inked(picture), show_count(index + 1))

        self.gallery.present(len(photos), tile)
        self.count.setText(trn("{n} picture", "{n} pictures", len(photos)))
        self._show_remove_button()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Handle Paste and Delete. Pictures may be pasted while the name is still being typed."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        is_in_gallery = watched is self.gallery
        is_paste = event.matches(QKeySequence.StandardKey.Paste)
        if is_paste and (is_in_gallery or files_or_image_in(QApplication.clipboard().mimeData())):
            self._paste()
            return True
        if is_in_gallery and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove_selected()
            return True
        return False

    def _add_files(self) -> None:
        self.offered.emit(partial(ask_for_pictures, self, tr("Add pictures")))

    def _paste(self) -> None:
        self.offered.emit(clipboard_pictures)

    def _show_remove_button(self) -> None:
        self.remove.setVisible(bool(self.gallery.selectedIndexes()))

    def _remove_selected(self) -> None:
        for index in self.gallery.selectedIndexes():
            del self.photos[index.row()]
            self.changed.emit()
            self.gallery.setCurrentIndex(self.gallery.model().index(index.row(), 0))
