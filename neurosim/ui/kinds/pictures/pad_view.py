"""The pane in which the network reads a drawing or a photo."""

from functools import partial

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QCheckBox

from neurosim.data.editing.cells import with_class, with_more_rows
from neurosim.data.photos.rows import photo_cells
from neurosim.data.pictures.drawing import DrawingStyle
from neurosim.data.pictures.layouts import as_pixels, cells_of, pixels_to_pictures, shifted_sideways
from neurosim.engine.arithmetic import Array
from neurosim.language import show_count, tr
from neurosim.ui.data.answers import AnswerBars
from neurosim.ui.kinds.pictures.pad import Pad, class_field
from neurosim.ui.kinds.pictures.photo_predictions import photo_to_try
from neurosim.ui.kinds.pictures.photo_sources import ask_for_pictures
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Thumbnail
from neurosim.ui.widgets import dialogs, factory, theme
from neurosim.ui.widgets.fields import Slider
from neurosim.ui.widgets.mime_data import FilesOrImage
from neurosim.ui.widgets.shading import inked


class PadView(View):
    """A drawing pad beside the network's answer. A drawing can be added to the training set."""

    rest_seconds = 0.1
    is_prompt = True

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # How the data set's pictures are drawn, and the examples on which that was measured.
        self._hand = DrawingStyle()
        self._measured_examples: object = None
        # The drawing's cells while they are being tried, so that they are worked out once.
        self._cells_being_tried: Array | None = None
        # A pen sends more moves than there are frames, so they are gathered and tried together.
        self._try_timer = QTimer(self, singleShot=True, interval=0)
        self._try_timer.timeout.connect(self._try_drawing)

        self.pad = Pad()
        self.pad.drawn.connect(self._try_timer.start)
        self.seen = Thumbnail(64)
        self.seen.setToolTip(tr("As the network sees it"))
        self.answers = AnswerBars(most_bars=3)
        self._results = factory.column(self.seen, self.answers)
        self._pad_and_results = factory.row(self.pad, self._results, spacing=10)
        self._pad_and_results.setStretch(0, 5)
        self._pad_and_results.setStretch(1, 3)
        rows = self._slider_row(), self._options_row(), self._adding_row()
        layout = factory.column(self._pad_and_results, *rows, spacing=4, margin=8)
        layout.setStretch(0, 1)
        self.setLayout(layout)

    def _slider_row(self) -> QBoxLayout:
        tip = tr("Slide the drawing left or right by some pixels. Does the answer hold?")
        self.slide = factory.with_name_and_tip(Slider(), tr("Move"), tip)
        self.slide.valueChanged.connect(lambda: self._try_timer.start())
        self._slide_value = factory.label(style="faint", wrap=False)
        self._slide_value.setMinimumWidth(theme.control_px(18))
        return factory.row(factory.label(tr("Move"), wrap=False), self.slide, self._slide_value)

    def _options_row(self) -> QBoxLayout:
        self.centre = QCheckBox(tr("Centre the drawing"))
        self.centre.setChecked(True)
        self.centre.clicked.connect(self._try_drawing)
        tip = tr("Move the drawing to the middle, and give it the size of the training pictures.")
        factory.with_name_and_tip(self.centre, self.centre.text(), tip)
        tip = tr("Try one photo, or several. You can also drop them on the window.")
        open_photos = partial(dialogs.run_showing_errors, self, self._open_photos)
        self.open = factory.tool_button(tr("Open a photo…"), open_photos, tip)
        return factory.row(self.centre, None, self.open)

    def _adding_row(self) -> QBoxLayout:
        clear = factory.button(tr("Clear"), self.pad.clear, tr("Clear the pad"))
        add = partial(self.session.attempt, self._add_to_data)
        self.name = class_field()
        self.name.returnPressed.connect(add)
        self.add = factory.button(tr("Add"), add, tr("Make the drawing one more training example"))
        return factory.row(clear, self.name, self.add)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Put the answer under the pad in a tall card, and beside it in any other."""
        across = QBoxLayout.Direction.LeftToRight
        down = QBoxLayout.Direction.TopToBottom
        is_tall = self.height() > 1.2 * self.width()
        self._pad_and_results.setDirection(down if is_tall else across)
        self._results.setDirection(across if is_tall else down)

    def start_afresh(self) -> None:
        # A drawing stays on the pad from one page of a lesson to the next.
        if self.session.project.page is None:
            self.pad.strokes = []
            self.pad.photo = None
            self.slide.setValue(0)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        examples = snapshot.compiled.examples
        if examples is not self._measured_examples:
            self._measured_examples = examples
            self._hand = DrawingStyle.of(examples)
            farthest = self._hand.shape[1] // 4
            self.slide.setRange(-farthest, farthest)
        self._slide_value.setText(show_count(self.slide.value()))
        self.slide.setEnabled(not self.pad.is_blank)
        cells = self._cells() if self._cells_being_tried is None else self._cells_being_tried
        pixels = cells[None, examples.encoder.columns] / self._hand.ink
        self.seen.present(inked(pixels_to_pictures(examples.data, pixels)[0]))
        self.answers.present(snapshot, None if self.pad.is_blank else cells)
        self.centre.setEnabled(self.pad.photo is None)
        for control in (self.name, self.add):
            control.setEnabled(self._can_add_to_data())

    def try_photos(self, files: FilesOrImage) -> None:
        """Put a photo on the pad. Among several, the user sees all the answers and picks one."""
        if not files:
            return
        photo = photo_to_try(self, self.session, files)
        if photo is not None:
            self.pad.set_photo(photo)

    def _open_photos(self) -> None:
        self.try_photos(ask_for_pictures(self, tr("Photos to predict")))

    def _cells(self) -> Array:
        """Return what is on the pad as a row of the table, `[column]`, moved by the slider."""
        compiled = self.session.snapshot.compiled
        encoder = compiled.encoder
        if self.pad.photo is not None:
            cells = photo_cells(encoder, [self.pad.photo])
        else:
            drawing = self._hand.drawn(self.pad.strokes, centred=self.centre.isChecked())
            cells = cells_of(encoder, as_pixels(self._hand.painted(drawing)[None]))
        pixels = cells[:, encoder.columns]
        cells[:, encoder.columns] = shifted_sideways(
            compiled.project.data, pixels, self.slide.value()
        )
        return np.asarray(cells[0], float)

    def _try_drawing(self) -> None:
        """Show the answer, and have the other views follow unless that would stop the training."""
        session = self.session
        if self.pad.is_blank:
            self.slide.setValue(0)
        if self.pad.is_blank or session.playback.busy or not session.allows("edit_inputs"):
            self.refresh()
            return
        self._cells_being_tried = self._cells()
        try:
            session.probe(self._cells_being_tried)
        finally:
            self._cells_being_tried = None

    def _can_add_to_data(self) -> bool:
        compiled = self.session.snapshot.compiled
        has_one_label = len(compiled.targets) == 1 and compiled.targets[0].is_category
        # Among other pictures, a photo would be handed out with no warning.
        may_join = self.pad.photo is None or compiled.project.data.photos
        return has_one_label and may_join and self.session.allows("edit_data")

    def _add_to_data(self) -> None:
        self.pad.check_not_blank()
        session = self.session
        cells = self._cells()
        (label_column,) = session.snapshot.compiled.targets[0].columns
        data, class_code = with_class(session.project.data, label_column, self.name.text())
        cells[label_column] = class_code
        change_data(self, session, with_more_rows(data, cells[None]), carry=True)
        self.pad.clear()
