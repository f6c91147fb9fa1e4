"""The picture on a lesson's page: reading it from a file, and showing it."""

from PySide6.QtCore import QBuffer, QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neurosim.language import InputError, tr
from neurosim.project.schema.lesson import MOST_PICTURE_BYTES
from neurosim.ui.widgets import theme

SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".gif")
# A picture is shrunk until its longer side has no more pixels than this.
_MAX_SIDE = 640


def read_picture(path: str) -> bytes:
    """Return a picture file's contents as a PNG that is small enough to store in a lesson."""
    reader = QImageReader(path)
    reader.setAutoTransform(True)
    image = reader.read()
    if image.isNull():
        raise InputError(tr("This file is not a picture that neurosim can read."))
    if max(image.width(), image.height()) > _MAX_SIDE:
        image = _scaled_to_fit(image, QSize(_MAX_SIDE, _MAX_SIDE))
    # Drawn afresh, it carries none of the file's notes, such as where a photo was taken.
    plain = QImage(image.size(), QImage.Format.Format_RGB32)
    plain.fill(Qt.GlobalColor.white)
    with QPainter(plain) as painter:
        painter.drawImage(0, 0, image)
    buffer = QBuffer()
    plain.save(buffer, "PNG")  # type: ignore[call-overload]
    assert buffer.size() <= MOST_PICTURE_BYTES
    return bytes(buffer.data().data())


class PictureBox(QWidget):
    """Shows a PNG, centred, with neither side longer than the page is wide.

    A damaged or huge one shows nothing.
    """

    def __init__(self, png: bytes, description: str) -> None:
        super().__init__()
        buffer = QBuffer()
        buffer.setData(QByteArray(png))
        reader = QImageReader(buffer, QByteArray(b"png"))
        reader.setAutoDetectImageFormat(False)
        size = reader.size()
        self.image = (
            reader.read() if max(size.width(), size.height()) <= 4 * _MAX_SIDE else QImage()
        )
        self.setAccessibleName(description or tr("Picture"))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._size_at_width(width).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        size = self._size_at_width(self.width())
        with QPainter(self) as painter:
            box = QRectF((self.width() - size.width()) // 2, 0, size.width(), size.height())
            painter.drawImage(box, _scaled_to_fit(self.image, size * self.devicePixelRatio()))

    def _size_at_width(self, width: int) -> QSize:
        if self.image.isNull():
            return QSize(0, 0)
        side = min(width, theme.px(max(self.image.width(), self.image.height())))
        return self.image.size().scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio)


def _scaled_to_fit(image: QImage, size: QSize) -> QImage:
    return image.scaled(
        size, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
