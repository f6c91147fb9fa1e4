"""The pictures that a user gives the window: dropped, pasted, or picked in a file dialog."""

import io
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QBuffer, QMimeData, Qt
from PySide6.QtGui import QImage, QImageWriter
from PySide6.QtWidgets import QApplication, QWidget

from neurosim.data.photos.album import Album, read_album, read_entries
from neurosim.data.photos.listing import SUFFIXES, FileEntry
from neurosim.language import InputError, tr
from neurosim.ui.widgets import dialogs, waiting

# Files, folders and zips; or a picture that has no file.
Given = Sequence[str] | QImage

# A pasted picture is made this small before it is handed to the reader.
_PASTED_SIDE = 768


def given_in(mime: QMimeData | None) -> Given:
    """It is empty if there is nothing. A link is never followed."""
    if paths := mime and [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]:
        return paths
    image = QImage(mime.imageData()) if mime and mime.hasImage() else QImage()
    return [] if image.isNull() else image


def pasted() -> Given:
    if not (given := given_in(QApplication.clipboard().mimeData())):
        raise InputError(tr("There is no picture to paste. Copy one first."))
    return given


def picked(parent: QWidget, title: str) -> list[str]:
    return dialogs.files_to_open(parent, title, {tr("Pictures"): SUFFIXES})


def album_of(parent: QWidget, given: Given, aspect: float = 1) -> Album:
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
