"""The dialog in which photos are sorted into classes, and shown as the network will see them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from neurosim.data.editing import class_title
from neurosim.data.photos import rows
from neurosim.data.photos.album import Album, Classes, known
from neurosim.data.photos.listing import check_count, holds_photos, is_photo, title_of
from neurosim.data.table import Data
from neurosim.engine.pencil import Array
from neurosim.language import InputError, read_whole, show_count, tr, trn
from neurosim.ui.data.class_box import ClassBox, DropZone
from neurosim.ui.data.given import Given, album_of
from neurosim.ui.data.previews import DataDialog
from neurosim.ui.kit import dialogs, theme, waiting, widgets
from neurosim.ui.kit.fields import Choice, Field, Slider


class PhotosDialog(DataDialog):
    def __init__(self, parent: QWidget, old: Data, use: Callable[[Data, str], object]) -> None:
        """`old` is the open project's data. `use` is given the new data and its title."""
        super().__init__(parent, tr("My pictures"), tr("Use this data"))
        self._old, self._use, self._title = old, use, self.windowTitle()
        self._look, self._has_colour = rows.Look.of(old) or rows.Look(), False
        # Something has been done here that opening a folder again would not bring back.
        self._is_touched = False
        self.boxes: list[ClassBox] = []
        self._column = widgets.column(spacing=8)
        self._area = widgets.scrolling(widgets.column(self._column, None))
        self.zone = DropZone()
        self.zone.setLayout(widgets.column(self._area))
        self.zone.offered.connect(partial(self._offered, None))
        self.notes = widgets.described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Skipped files")
        )
        self.notes.setFixedHeight(theme.ui(48))
        self.summary = widgets.label(style="faint", wrap=False)
        self.own = widgets.button(
            tr("Add the project's pictures"), partial(self.attempt, self._add_own)
        )
        more = widgets.row(
            widgets.button(tr("New class"), partial(self.attempt, self._new_class)),
            widgets.button(tr("Add a folder…"), partial(self._offered, None, self._pick_folder)),
            *(self.own, None, self.summary),
        )
        self.own.setVisible(bool(old.photos and rows.Look.of(old) and len(old.targets) == 1))
        hint = tr(
            "Below is what the network will see: the middle square of each picture, made small. "
            "The project keeps only that, with no names, dates or places."
        )
        self.lay_out(widgets.label(hint), self._look_row(), self.zone, self.notes, more)
        self.resize(parent.window().size().boundedTo(QSize(theme.ui(900), theme.ui(660))))

    def open_with(self, given: Given) -> bool:
        """What cannot be read is refused before the dialog is shown."""
        try:
            self._take(given, None)
        except (InputError, waiting.Cancelled):
            self.deleteLater()
            raise
        if not isinstance(given, QImage) and len(given) == 1 and not is_photo(given[0]):
            self._title = title_of(given[0])
        self._is_touched = False
        return self.run()

    def present(self) -> None:
        while len(self.boxes) < 2:
            self._add_box()
        side, in_colour = self._look.side, self._in_colour
        for box in self.boxes:
            box.present(side, in_colour)
        self.side.present(show_count(side))
        self.slider.setValue(side)
        self.colours.present({True: tr("Colour"), False: tr("Grey")}, in_colour)
        inputs = side * side * (3 if in_colour else 1)
        self.inputs.setText(trn("{n} input", "{n} inputs", inputs))
        self.summary.setText(trn("{n} picture", "{n} pictures", self._count))
        self.notes.setVisible(bool(self.notes.toPlainText()))

    def finish(self) -> None:
        classes = Classes()
        for box in (box for box in self.boxes if box.photos):
            if not box.name.text().strip():
                box.name.setFocus()
                self._area.ensureWidgetVisible(box)
            classes.setdefault(known(class_title(box.name.text()), classes), []).extend(box.photos)
        look = self._look._replace(in_colour=self._in_colour)

        def make(progress: waiting.Progress) -> Data:
            data = rows.photo_data(classes, look)
            progress(1)
            return data

        self._use(waiting.wait_for(self, tr("Preparing the data…"), make), self._title)

    def reject(self) -> None:
        question = tr("Leave without using these pictures?")
        if not (self._is_touched and self._count) or dialogs.confirm(self, question, tr("Leave")):
            super().reject()

    @property
    def _count(self) -> int:
        return sum(len(box.photos) for box in self.boxes)

    @property
    def _in_colour(self) -> bool:
        if self._look.in_colour is None:
            return self._has_colour or not self._count
        return self._look.in_colour

    def _look_row(self) -> widgets.Part:
        tip = tr("More pixels show more detail, but take longer to learn from.")
        self.slider = widgets.described(Slider(), tr("Pixels a side"), tip)
        self.slider.setRange(rows.LEAST_SIDE, rows.MOST_SIDE)
        self.slider.setValue(self._look.side)
        self.slider.setFixedWidth(theme.ui(200))
        self.slider.valueChanged.connect(self._set_side)
        self.side = Field(lambda text: self._set_side(read_whole(text)))
        widgets.described(self.side, tr("Pixels a side"), tip).setFixedWidth(theme.ui(52))
        self.colours = widgets.described(Choice(self._set_colour), tr("Colour or grey"))
        self.colours.setMinimumWidth(theme.ui(110))
        self.inputs = widgets.label(style="faint", wrap=False)
        name = widgets.label(tr("Pixels a side"), wrap=False)
        return widgets.row(
            name, self.slider, self.side, self.colours, self.inputs, None, spacing=10
        )

    def _set_side(self, side: int) -> None:
        self._look = self._look._replace(side=rows.checked_side(side))
        self.present()

    def _set_colour(self, in_colour: bool) -> None:
        self._look = self._look._replace(in_colour=in_colour)
        self.present()

    def _pick_folder(self) -> Given:
        return [*filter(None, [dialogs.folder(self, tr("A folder of pictures"))])]

    def _offered(self, box: ClassBox | None, give: Callable[[], Given]) -> None:
        self.attempt(lambda: self._take(give(), box))

    def _take(self, given: Given, box: ClassBox | None) -> None:
        """A folder names its own classes, unless it is given to a class that has been begun."""
        files = given
        if not isinstance(given, QImage) and (box is None or box.is_blank):
            folders = [path for path in given if holds_photos(path) and not is_photo(path)]
            files = [path for path in given if path not in folders]
            for path in folders:
                self._take_folder(self._read([path]), title_of(path))
        if files:
            photos = [photo.pixels for photo in self._read(files).photos]
            self._fill(box or self._box_for(""), photos)

    def _take_folder(self, album: Album, title: str) -> None:
        classes, loose = album.by_class()
        if loose and len(classes) < 2:
            classes = {title: [photo.pixels for photo in album.photos]}
        elif loose:
            self.notes.appendPlainText(rows.loose_note([photo.name for photo in loose]))
        self._take_classes(classes)

    def _take_classes(self, classes: Classes) -> None:
        self._check_room(len({*classes, *(b.name.text() for b in self.boxes if not b.is_blank)}))
        for name, photos in classes.items():
            self._fill(self._box_for(name), photos)

    def _read(self, given: Given) -> Album:
        album = album_of(self if self.isVisible() else self.parentWidget() or self, given)
        album.check_not_empty()
        check_count(self._count + len(album.photos))
        for note in album.notes:
            self.notes.appendPlainText(note)
        return album

    def _fill(self, box: ClassBox, photos: list[Array]) -> None:
        box.photos += photos
        self._has_colour = self._has_colour or rows.has_colour(photos)
        self._is_touched = True

    def _add_own(self) -> None:
        self._take_classes(rows.classes_in(self._old))
        self.own.hide()

    def _box_for(self, name: str) -> ClassBox:
        """The class of that name, or else a blank one, which takes the name."""
        named = {box.name.text(): box for box in self.boxes if box.name.text()}
        if box := named.get(known(name, named)):
            return box
        box = next((box for box in self.boxes if box.is_blank), None) or self._add_box()
        box.name.setText(name)
        box.name.setCursorPosition(0)
        return box

    def _check_room(self, classes: int) -> None:
        if classes > rows.MOST_CLASSES:
            raise InputError(tr("There can be at most {n} classes.", n=rows.MOST_CLASSES))

    def _new_class(self) -> None:
        self._check_room(len(self.boxes) + 1)
        box = self._add_box()
        box.name.setFocus()
        # Once it has been laid out.
        QTimer.singleShot(30, box, partial(self._area.ensureWidgetVisible, box))

    def _add_box(self) -> ClassBox:
        self.boxes.append(box := ClassBox())
        self._column.addWidget(box)
        box.offered.connect(partial(self._offered, box))
        box.changed.connect(self._on_change)
        box.removal_wanted.connect(partial(self._remove, box), Qt.ConnectionType.QueuedConnection)
        box.show()
        return box

    def _on_change(self) -> None:
        self._is_touched = True
        self.present()

    def _remove(self, box: ClassBox) -> None:
        question = tr("Remove this class and its pictures? Their files stay where they are.")
        if not box.photos or dialogs.confirm(self, question, tr("Remove")):
            self.boxes.remove(box)
            box.hide()
            box.deleteLater()
            self._on_change()
