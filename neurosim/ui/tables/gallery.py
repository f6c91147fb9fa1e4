"""A scrolling grid of small pictures with captions. Only those in sight are made."""

from collections.abc import Callable
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractListModel, QPoint, QRect, QSize, Qt
from PySide6.QtGui import QImage, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.set_predictions import SetPredictions
from neurosim.language import show, show_count, tr
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.tables.model import Index, Role
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.keyboard.pointer import CLICK_KEYS
from neurosim.ui.widgets.shading import inked


class GalleryTile(NamedTuple):
    """A picture and its caption, with the colour of its frame and text, and a tooltip."""

    image: QImage
    caption: str
    ink: str = ""
    tip: str = ""


def paint_picture(painter: QPainter, box: QRect, image: QImage, frame: str = "") -> None:
    """Paint an image in a frame, as large as fits a box, keeping its shape and sharp pixels."""
    fitted = QRect(
        box.topLeft(), image.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    )
    fitted.moveCenter(box.center())
    painter.drawImage(fitted, image)
    painter.setPen(theme.pen(frame or theme.colours.line))
    painter.drawRect(fitted.toRectF().adjusted(0.5, 0.5, -0.5, -0.5))


class Thumbnail(QWidget):
    """A small square that shows one picture."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.image = QImage()
        self.setFixedSize(theme.control_px(side), theme.control_px(side))

    def present(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_picture(painter, self.rect(), self.image)


class _GalleryModel(QAbstractListModel):
    """Gives Qt the number of tiles, and their captions and tooltips."""

    count = 0
    tile: Callable[[int], GalleryTile]

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.ToolTipRole:
            return factory.as_tip(self.tile(index.row()).tip)
        return self.tile(index.row()).caption if role == Role.DisplayRole else None


class _TileDelegate(QStyledItemDelegate):
    """Paints a tile: its picture, and the caption under it."""

    def __init__(self, model: _GalleryModel, across: int) -> None:
        super().__init__(model)
        self._model = model
        self._across = across
        self.caption_lines = 1

    @property
    def _picture_size(self) -> QSize:
        return QSize(self._across * theme.px(56), theme.px(56))

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._picture_size + QSize(theme.px(8), theme.px(8 + 16 * self.caption_lines))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        # PySide's stubs do not list the option's fields.
        fields: Any = option
        tile, box, gap = self._model.tile(index.row()), fields.rect, theme.px(4)
        if fields.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(box, theme.colour(theme.colours.accent, 0.2))
        square = QRect(QPoint(box.x() + gap, box.y() + gap), self._picture_size)
        paint_picture(painter, square, tile.image, tile.ink)
        painter.setFont(theme.font(12))
        painter.setPen(theme.colour(tile.ink or theme.colours.faint))
        text = "\n".join(
            painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, box.width())
            for line in tile.caption.split("\n")
        )
        painter.drawText(
            box.adjusted(0, self._picture_size.height() + gap, 0, 0),
            Qt.AlignmentFlag.AlignCenter,
            text,
        )


class Gallery(QListView, theme.Scaled):
    """A grid of tiles. It calls `picked` with the index of one that is clicked."""

    def __init__(self, name: str, empty: str = "", across: int = 1) -> None:
        """`empty` shows while there are no tiles. A tile is `across` pictures wide."""
        super().__init__()
        self._hint = factory.hint(empty)
        self.viewport().setLayout(factory.column(self._hint))
        self.setAccessibleName(name)
        self.picked: Callable[[int], object] = lambda index: None
        self._model = _GalleryModel(self)
        self.setModel(self._model)
        self._delegate = _TileDelegate(self._model, across)
        self.setItemDelegate(self._delegate)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.clicked.connect(lambda index: self.picked(index.row()))

    def rescale(self) -> None:
        self.reset()

    def present(self, count: int, tile: Callable[[int], GalleryTile]) -> None:
        """Show this many tiles. `tile` makes one from its index, when it comes into sight."""
        self._model.tile = tile
        self._hint.setVisible(not count)
        if count != self._model.count:
            self._model.beginResetModel()
            self._model.count = count
            self._model.endResetModel()
        self.viewport().update()

    def show_examples(
        self, session: Session, target: int, found: SetPredictions, order: Array
    ) -> None:
        """Show the predictions at the indices in `order`. Picking one tries it on the network."""
        compiled = session.snapshot.compiled
        images = kind_ui(compiled.project.data).example_images
        assert images
        # A prediction of −1 is the "none" of a dead zone, which is written as 0.
        names = [*compiled.targets[target].classes, "0"]
        # Two digits fit side by side, but two words do not.
        gap, lines = ("\n", 2) if max(map(len, names)) > 2 else (" ", 1)
        if lines != self._delegate.caption_lines:
            self._delegate.caption_lines = lines
            self.reset()

        def tile(index: int) -> GalleryTile:
            place = order[index]
            row = found.rows[place]
            image = inked(images.of_rows(compiled.examples, row[None])[0])
            has_classes = compiled.targets[target].is_class
            actual, predicted = (
                names[value] if has_classes else show(value, 2)
                for value in (found.actual[place], found.predicted[place])
            )
            tip = tr(
                "Row {row}: it is {actual}, and the network says {predicted}.",
                row=show_count(row + 1),
                actual=actual,
                predicted=predicted,
            )
            if actual == predicted:
                return GalleryTile(image, f"{actual}{gap}✓", tip=tip)
            ink = theme.colours.negative if has_classes else ""
            return GalleryTile(image, f"{actual}{gap}→ {predicted}", ink, tip)

        self.picked = lambda index: session.probe(int(found.rows[order[index]]))
        self.present(len(order), tile)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CLICK_KEYS and self.currentIndex().isValid():
            self.picked(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
