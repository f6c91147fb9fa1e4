"""Getting pictures from the user: from the clipboard or a file dialog, and read into an album."""

import io
from functools import partial

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.data.importing import SUFFIXES
from neurosim.data.photos.album import Album, read_album, read_entries
from neurosim.data.photos.listing import FileEntry
from neurosim.language import InputError, tr
from neurosim.ui.widgets import dialogs, waiting
from neurosim.ui.widgets.mime_data import FilesOrImage, files_or_image_in

# A pasted picture is made this small before it is handed to the reader.
_PASTED_SIDE = 768


def clipboard_pictures() -> FilesOrImage:
    """Return the files or the image that were copied. Raises InputError if there are none."""
    files = files_or_image_in(QApplication.clipboard().mimeData())
    if not files:
        raise InputError(tr("There is no picture to paste. Copy one first."))
    return files


def ask_for_pictures(parent: QWidget, title: str) -> list[str]:
    """Return the paths that the user picks in a file dialog, which are none if they cancel."""
    return dialogs.files_to_open(parent, title, {tr("Pictures"): SUFFIXES})


def load_album(parent: QWidget, files: FilesOrImage, aspect: float = 1) -> Album:
    """Read pictures behind a progress dialog, cropping each to this aspect ratio.

    Raises InputError if none of them can be read, and Cancelled if the user gives up.
    """
    if isinstance(files, QImage):
        read = partial(read_entries, [_as_png_file(files)], aspect=aspect)
    else:
        read = partial(read_album, files, aspect=aspect)
    album = waiting.wait_for(parent, tr("Reading the pictures…"), read)
    album.check_not_empty()
    return album


def _as_png_file(image: QImage) -> FileEntry:
    """Return an image as a file in memory, so that it is read just as a photo on disk is."""
    if max(image.width(), image.height()) > _PASTED_SIDE:
        image = image.scaled(
            _PASTED_SIDE,
            _PASTED_SIDE,
            Qt.AspectRatioMode.KeepAspectRatio,
            Qt.TransformationMode.SmoothTransformation,
        )
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    png = bytes(buffer.data().data())
    return FileEntry((tr("Pasted picture"),), len(png), partial(io.BytesIO, png))
