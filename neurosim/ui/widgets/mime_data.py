"""Reading files or an image from what was dropped on the window or copied to the clipboard."""

from collections.abc import Sequence

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QImage

# The paths of files, folders and zips; or a picture that has no file.
FilesOrImage = Sequence[str] | QImage


def files_or_image_in(mime: QMimeData | None) -> FilesOrImage:
    """Return the local files, or else the image, or else an empty list. No link is followed."""
    if mime is None:
        return []
    paths = [url.toLocalFile() for url in mime.urls() if url.isLocalFile()]
    if paths or not mime.hasImage():
        return paths
    image = QImage(mime.imageData())
    return [] if image.isNull() else image
