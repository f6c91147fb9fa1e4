"""A page's picture: taking it from a file, and showing it as wide as the page."""

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neurosim.language import InputError, tr
from neurosim.project.schema.lesson import MOST_PICTURE_BYTES
from neurosim.ui.widgets import theme

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif")
_LARGEST = 640


def read_picture(path: str) -> bytes:
    """As a PNG that is small enough to travel inside the lesson."""
    reader = QImageReader(path)
    reader.setAutoTransform(True)
    if (image := reader.read()).isNull():
        raise InputError(tr("This file is not a picture that neurosim can read."))
    if max(image.width(), image.height()) > _LARGEST:
        modes = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        image = image.scaled(_LARGEST, _LARGEST, *modes)
    # Drawn afresh, it carries none of the file's notes, such as where a photo was taken.
    plain = QImage(image.size(), QImage.Format.Format_RGB32)
    plain.fill(Qt.GlobalColor.white)
    with QPainter(plain) as painter:
        painter.drawImage(0, 0, image)
    plain.save(buffer := QBuffer(), "PNG")  # type: ignore[call-overload]
    assert buffer.size() <= MOST_PICTURE_BYTES
    return bytes(buffer.data().data())


class PictureBox(QWidget):
    """Bytes that are no PNG, or too large a one, show nothing."""

    def __init__(self, png: bytes, description: str) -> None:
        super().__init__()
        buffer = QBuffer()
        buffer.setData(QByteArray(png))
        reader = QImageReader(buffer, QByteArray(b"png"))
        reader.setAutoDetectImageFormat(False)
        size = reader.size()
        self.image = reader.read() if max(size.width(), size.height()) <= 4 * _LARGEST else QImage()
        self.setAccessibleName(description or tr("Picture"))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._fitted(width).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self._fitted(self.width())
        with QPainter(self) as painter:
            modes = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            box = QRectF((self.width() - size.width()) // 2, 0, size.width(), size.height())
            painter.drawImage(box, self.image.scaled(size * self.devicePixelRatio(), *modes))

    def _fitted(self, width: int) -> QSize:
        if self.image.isNull():
            return QSize(0, 0)
        side = min(width, theme.px(max(self.image.width(), self.image.height())))
        return self.image.size().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)
