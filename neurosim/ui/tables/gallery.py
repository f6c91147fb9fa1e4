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
from neurosim.ui.widgets.keyboard_pointer import CLICKS
from neurosim.ui.widgets.shading import inked


class GalleryTile(NamedTuple):
    image: QImage
    caption: str
    ink: str = ""
    tip: str = ""


def paint_picture(painter: QPainter, box: QRect, image: QImage, frame: str = "") -> None:
    """With sharp pixels, in its own proportions."""
    fitted = QRect(
        box.topLeft(), image.size().scaled(box.size(), Qt.AspectRatioMode.KeepAspectRatio)
    )
    fitted.moveCenter(box.center())
    painter.drawImage(fitted, image)
    painter.setPen(theme.pen(frame or theme.colours.line))
    painter.drawRect(fitted.toRectF().adjusted(0.5, 0.5, -0.5, -0.5))


class Thumbnail(QWidget):
    def __init__(self, side: int) -> None:
        super().__init__()
        self.image = QImage()
        self.setFixedSize(theme.ui(side), theme.ui(side))

    def present(self, image: QImage) -> None:
        self.image = image
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            paint_picture(painter, self.rect(), self.image)


class _Model(QAbstractListModel):
    count = 0
    tile: Callable[[int], GalleryTile]

    def rowCount(self, parent: Index | None = None) -> int:
        return self.count

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.ToolTipRole:
            return factory.as_tip(self.tile(index.row()).tip)
        return self.tile(index.row()).caption if role == Role.DisplayRole else None


class _Painter(QStyledItemDelegate):
    def __init__(self, model: _Model, across: int) -> None:
        super().__init__(model)
        self._model, self._across = model, across
        # Of the captions.
        self.lines = 1

    @property
    def _size(self) -> QSize:
        return QSize(self._across * theme.px(56), theme.px(56))

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return self._size + QSize(theme.px(8), theme.px(8 + 16 * self.lines))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        fields: Any = option
        tile, box, gap = self._model.tile(index.row()), fields.rect, theme.px(4)
        if fields.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.fillRect(box, theme.colour(theme.colours.accent, 0.2))
        square = QRect(QPoint(box.x() + gap, box.y() + gap), self._size)
        paint_picture(painter, square, tile.image, tile.ink)
        painter.setFont(theme.font(12))
        painter.setPen(theme.colour(tile.ink or theme.colours.faint))
        text = "\n".join(
            painter.fontMetrics().elidedText(line, Qt.TextElideMode.ElideRight, box.width())
            for line in tile.caption.split("\n")
        )
        painter.drawText(
            box.adjusted(0, self._size.height() + gap, 0, 0), Qt.AlignmentFlag.AlignCenter, text
        )


class Gallery(QListView, theme.Scaled):
    def __init__(self, name: str, empty: str = "", across: int = 1) -> None:
        """A tile has room for `across` pictures side by side."""
        super().__init__()
        self._hint = factory.hint(empty)
        self.viewport().setLayout(factory.column(self._hint))
        self.setAccessibleName(name)
        self.picked: Callable[[int], object] = lambda index: None
        self._model = _Model(self)
        self.setModel(self._model)
        self._painter = _Painter(self._model, across)
        self.setItemDelegate(self._painter)
        self.setFlow(QListView.Flow.LeftToRight)
        self.setResizeMode(QListView.ResizeMode.Adjust)
        self.setFrameShape(QListView.Shape.NoFrame)
        self.setWrapping(True)
        self.setUniformItemSizes(True)
        self.clicked.connect(lambda index: self.picked(index.row()))

    def rescale(self) -> None:
        self.reset()

    def present(self, count: int, tile: Callable[[int], GalleryTile]) -> None:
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
        """These places of the outcomes. Picking one tries it on the network."""
        compiled = session.snapshot.compiled
        images = kind_ui(compiled.project.data).example_images
        assert images
        names = [*compiled.targets[target].classes, "0"]
        # Two digits fit side by side, but two words do not.
        gap, lines = ("\n", 2) if max(map(len, names)) > 2 else (" ", 1)
        if lines != self._painter.lines:
            self._painter.lines = lines
            self.reset()

        def tile(index: int) -> GalleryTile:
            row, actual, predicted = (part[order[index]] for part in found[:3])
            image = inked(images.of_rows(compiled.examples, row[None])[0])
            classes = compiled.targets[target].levels
            should, said = (names[v] if classes else show(v, 2) for v in (actual, predicted))
            tip = tr(
                "Row {row}: it is {actual}, and the network says {predicted}.",
                row=show_count(row + 1),
                actual=should,
                predicted=said,
            )
            if should == said:
                return GalleryTile(image, f"{should}{gap}✓", "", tip)
            ink = theme.colours.negative if classes else ""
            return GalleryTile(image, f"{should}{gap}→ {said}", ink, tip)

        self.picked = lambda index: session.probe(int(found.rows[order[index]]))
        self.present(len(order), tile)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in CLICKS and self.currentIndex().isValid():
            self.picked(self.currentIndex().row())
        else:
            super().keyPressEvent(event)
