"""The pictures that a user gives the window: dropped, pasted, or picked in a file dialog."""

import io
from functools import partial

from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.data.photos.album import Album, read_album, read_entries
from neurosim.data.photos.listing import SUFFIXES, FileEntry
from neurosim.language import InputError, tr
from neurosim.ui.widgets import dialogs, waiting
from neurosim.ui.widgets.mime_data import FilesOrImage, files_or_image_in

# A pasted picture is made this small before it is handed to the reader.
_PASTED_SIDE = 768


def pasted() -> FilesOrImage:
    if not (given := files_or_image_in(QApplication.clipboard().mimeData())):
        raise InputError(tr("There is no picture to paste. Copy one first."))
    return given


def picked(parent: QWidget, title: str) -> list[str]:
    return dialogs.files_to_open(parent, title, {tr("Pictures"): SUFFIXES})


def album_of(parent: QWidget, given: FilesOrImage, aspect: float = 1) -> Album:
    """With progress and Cancel."""
    if isinstance(given, QImage):
        read = partial(read_entries, [_entry(given)], aspect=aspect)
    else:
        read = partial(read_album, given, aspect=aspect)
    return waiting.wait_for(parent, tr("Reading the pictures…"), read)


def _entry(image: QImage) -> FileEntry:
    if max(image.width(), image.height()) > _PASTED_SIDE:
        modes = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(_PASTED_SIDE, _PASTED_SIDE, *modes)
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(image)
    raw = bytes(buffer.data().data())
    return FileEntry((tr("Pasted picture"),), len(raw), partial(io.BytesIO, raw))
