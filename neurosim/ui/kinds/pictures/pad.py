"""The pad to draw on, and the pane in which the network reads the drawing, or a photo."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox, QLineEdit, QSizePolicy, QWidget

from neurosim.data.editing.cells import with_class, with_more_rows
from neurosim.data.photos.rows import photo_cells
from neurosim.data.pictures.drawing import Hand
from neurosim.data.pictures.layouts import as_pixels, cells_of, moved, shaped
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, show_count, tr
from neurosim.ui.data.answers import AnswerBars
from neurosim.ui.kinds.pictures.photo_predictions import photo_to_try
from neurosim.ui.kinds.pictures.photo_sources import picked
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Thumbnail, paint_picture
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import Slider
from neurosim.ui.widgets.keyboard_pointer import Pointer
from neurosim.ui.widgets.mime_data import FilesOrImage
from neurosim.ui.widgets.shading import inked


class Pad(QWidget):
    drawn = Signal()
    lifted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.strokes: list[list[tuple[float, float]]] = []
        # A photo lies on the pad until the pen touches it.
        self.photo: Array | None = None
        tip = tr("Draw with the mouse, or with Shift and the arrow keys. A right click clears it.")
        factory.described(self, tr("Drawing pad"), tip)
        self.pointer = Pointer(self, tr("Drawing pad"))
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumSize(theme.ui(90), theme.ui(90))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def square(self) -> QRect:
        side = min(self.width(), self.height())
        return QRect((self.width() - side) // 2, 0, side, side)

    def sizeHint(self) -> QSize:
        return QSize(theme.px(280), theme.px(280))

    @property
    def is_blank(self) -> bool:
        return not self.strokes and self.photo is None

    def clear(self) -> None:
        self.lay(None)

    def lay(self, photo: Array | None) -> None:
        self.strokes, self.photo = [], photo
        self.update()
        self.drawn.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.clear()
        elif event.button() == Qt.MouseButton.LeftButton:
            self.photo = None
            self.strokes.append([])
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.strokes and event.buttons() & Qt.MouseButton.LeftButton:
            place = event.position() - QPointF(self.square.topLeft())
            x, y = np.clip(np.divide([place.x(), place.y()], self.square.width()), 0, 1).tolist()
            self.strokes[-1].append((x, y))
            self.update()
            self.drawn.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.lifted.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.clear()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, square = theme.colours, self.square
        with QPainter(self) as painter:
            if self.photo is not None:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                paint_picture(painter, square, inked(self.photo / 255))
                return
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(theme.pen(colours.line))
            painter.setBrush(theme.colour(colours.shade))
            painter.drawRoundedRect(square.adjusted(1, 1, -1, -1), 8, 8)
            if not self.strokes:
                painter.setPen(theme.colour(colours.faint))
                painter.setFont(theme.font())
                painter.drawText(square, Qt.AlignmentFlag.AlignCenter, tr("Draw here"))
            painter.setClipRect(square)
            painter.translate(square.topLeft())
            painter.scale(square.width(), square.width())
            pen = QPen(theme.colour(colours.ink), 0.04, c=Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
            painter.setPen(pen)
            for stroke in self.strokes:
                painter.drawPoint(QPointF(*stroke[0]))
                painter.drawPolyline([QPointF(*point) for point in stroke])


def class_field() -> QLineEdit:
    field = QLineEdit(maxLength=40, placeholderText=tr("What is it?"))
    return factory.described(field, tr("What is it?"), tr("The name of the drawing's class."))


def check_drawn(pad: Pad) -> None:
    if pad.is_blank:
        raise InputError(tr("Draw something on the pad first."))


class PadView(View):
    rest_seconds = 0.1
    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.pad, self.seen, self.answers = Pad(), Thumbnail(64), AnswerBars(3)
        # A pen sends more moves than there are frames.
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._try)
        self.pad.drawn.connect(self._soon.start)
        self.centre = QCheckBox(tr("Centre the drawing"))
        self.centre.setChecked(True)
        tip = tr("Move the drawing to the middle, and give it the size of the training pictures.")
        factory.described(self.centre, self.centre.text(), tip).clicked.connect(self._try)
        tip = tr("Slide the drawing left or right by some pixels. Does the answer hold?")
        self.slide = factory.described(Slider(), tr("Move"), tip)
        self.slide.valueChanged.connect(lambda: self._soon.start())
        self._slid = factory.label(style="faint", wrap=False)
        self._slid.setMinimumWidth(theme.ui(18))
        add = partial(session.attempt, self._add)
        self.name = class_field()
        self.name.returnPressed.connect(add)
        self.add = factory.button(tr("Add"), add, tr("Make the drawing one more training example"))
        clear = factory.button(tr("Clear"), self.pad.clear, tr("Clear the pad"))
        self.seen.setToolTip(tr("As the network sees it"))
        self._beside = factory.column(self.seen, self.answers)
        top = self._top = factory.row(self.pad, self._beside, spacing=10)
        top.setStretch(0, 5)
        top.setStretch(1, 3)
        self.open = factory.tool(
            tr("Open a photo…"),
            partial(dialogs.guarded, self, self._open),
            tr("Try one photo, or several. You can also drop them on the window."),
        )
        middle = factory.row(self.centre, None, self.open)
        sliding = factory.row(factory.label(tr("Move"), wrap=False), self.slide, self._slid)
        adding = factory.row(clear, self.name, self.add)
        layout = factory.column(top, sliding, middle, adding, spacing=4, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self._examples: object = None
        self._hand = Hand()
        # The drawing's cells while they are being tried, so that they are worked out once.
        self._tried: Array | None = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a tall card the answer stands under the pad."""
        ways = [QBoxLayout.Direction.LeftToRight, QBoxLayout.Direction.TopToBottom]
        is_tall = self.height() > 1.2 * self.width()
        self._top.setDirection(ways[is_tall])
        self._beside.setDirection(ways[not is_tall])

    def refresh(self) -> None:
        session, examples = self.session, self.session.snapshot.compiled.examples
        if examples is not self._examples:
            self._examples, self._hand = examples, Hand.of(examples)
            self.slide.setRange(-(self._hand.shape[1] // 4), self._hand.shape[1] // 4)
        self._slid.setText(show_count(self.slide.value()))
        self.slide.setEnabled(not self.pad.is_blank)
        cells, data = self._cells() if self._tried is None else self._tried, examples.data
        pixels = cells[None, examples.encoder.columns] / self._hand.ink
        self.seen.present(inked(shaped(data, pixels)[0]))
        self.answers.present(session.snapshot, None if self.pad.is_blank else cells)
        self.centre.setEnabled(self.pad.photo is None)
        one_class = [target.is_category for target in session.snapshot.compiled.targets] == [True]
        # Among other pictures, a photo would be handed out with no warning.
        may_join = self.pad.photo is None or data.photos
        for control in (self.name, self.add):
            control.setEnabled(one_class and may_join and session.allows("edit_data"))

    def try_photos(self, given: FilesOrImage) -> None:
        if given and (photo := photo_to_try(self, self.session, given)) is not None:
            self.pad.lay(photo)

    def _open(self) -> None:
        self.try_photos(picked(self, tr("Photos to predict")))

    def _cells(self) -> Array:
        encoder, hand = self.session.snapshot.compiled.encoder, self._hand
        if self.pad.photo is not None:
            cells = photo_cells(encoder, [self.pad.photo])
        else:
            picture = hand.painted(hand.drawn(self.pad.strokes, self.centre.isChecked()))
            cells = cells_of(encoder, as_pixels(picture[None]))
        data = self.session.snapshot.compiled.project.data
        cells[:, encoder.columns] = moved(data, cells[:, encoder.columns], self.slide.value())
        return np.asarray(cells[0], float)

    def _try(self) -> None:
        """The other views follow the drawing too, unless that would stop the training."""
        session = self.session
        if self.pad.is_blank:
            self.slide.setValue(0)
        if not (self.pad.is_blank or session.playback.busy) and session.allows("edit_inputs"):
            self._tried = self._cells()
            try:
                session.probe(self._tried)
            finally:
                self._tried = None
        else:
            self.refresh()

    def start_afresh(self) -> None:
        if self.session.project.page is None:
            self.pad.strokes, self.pad.photo = [], None
            self.slide.setValue(0)

    def _add(self) -> None:
        check_drawn(self.pad)
        session, cells = self.session, self._cells()
        (column,) = session.snapshot.compiled.targets[0].columns
        data, cells[column] = with_class(session.project.data, column, self.name.text())
        change_data(self, session, with_more_rows(data, cells[None]), carry=True)
        self.pad.clear()
