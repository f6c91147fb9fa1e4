"""The dialog in which photos are sorted into classes, and shown as the network will see them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from neurosim.data.base import Data
from neurosim.data.editing.cells import class_title
from neurosim.data.photos import rows
from neurosim.data.photos.album import Album, Classes, known
from neurosim.data.photos.listing import check_count, holds_photos, is_photo, title_of
from neurosim.data.photos.sorting import Sorting, shared_folder
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, read_whole, show_count, tr, trn
from neurosim.language.user_text import few
from neurosim.ui.data.previews import DataDialog
from neurosim.ui.kinds.pictures.class_box import ClassBox, DropZone
from neurosim.ui.kinds.pictures.photo_sources import album_of
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice, Slider, TextField
from neurosim.ui.widgets.mime_data import FilesOrImage


class PhotosDialog(DataDialog):
    def __init__(self, parent: QWidget, old: Data, use: Callable[[Data, str], object]) -> None:
        """`old` is the open project's data. `use` is given the new data and its title."""
        super().__init__(parent, tr("My pictures"), tr("Use this data"))
        self._old, self._use, self._title = old, use, self.windowTitle()
        self._look, self._has_colour = rows.PhotoFormat.of(old) or rows.PhotoFormat(), False
        # Something has been done here that opening a folder again would not bring back.
        self._is_touched = False
        # The album that the dialog was opened with, and the ways of sorting it into classes.
        self._album = Album([], [])
        self._sortings: list[Sorting] = []
        self._sorting: Sorting | None = None
        self.boxes: list[ClassBox] = []
        self._column = factory.column(spacing=8)
        self._area = factory.scrolling(factory.column(self._column, None))
        self.zone = DropZone()
        self.zone.setLayout(factory.column(self._area))
        self.zone.offered.connect(partial(self._offered, None))
        self.notes = factory.described(
            QPlainTextEdit(readOnly=True, tabChangesFocus=True), tr("Notes")
        )
        self.notes.setFixedHeight(theme.ui(48))
        self.summary = factory.label(style="faint", wrap=False)
        self.own = factory.button(
            tr("Add the project's pictures"), partial(self.attempt, self._add_own)
        )
        more = factory.row(
            factory.button(tr("New class"), partial(self.attempt, self._new_class)),
            factory.button(tr("Add a folder…"), partial(self._offered, None, self._pick_folder)),
            *(self.own, None, self.summary),
        )
        self.own.setVisible(bool(old.photos and rows.PhotoFormat.of(old) and len(old.targets) == 1))
        hint = tr(
            "Below is what the network will see: the middle square of each picture, made small. "
            "The project keeps only that, with no names, dates or places."
        )
        self.lay_out(factory.label(hint), self._look_row(), self.zone, self.notes, more)
        self.resize(parent.window().size().boundedTo(QSize(theme.ui(900), theme.ui(660))))

    def open_with(self, given: FilesOrImage) -> bool:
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
        self._present_sortings()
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
    def _on_screen(self) -> QWidget:
        """The parent for a question or a progress bar, which may come before the dialog shows."""
        return self if self.isVisible() else self.parentWidget() or self

    @property
    def _count(self) -> int:
        return sum(len(box.photos) for box in self.boxes)

    @property
    def _in_colour(self) -> bool:
        if self._look.in_colour is None:
            return self._has_colour or not self._count
        return self._look.in_colour

    def _look_row(self) -> factory.Part:
        tip = tr("More pixels show more detail, but take longer to learn from.")
        self.slider = factory.described(Slider(), tr("Pixels a side"), tip)
        self.slider.setRange(rows.LEAST_SIDE, rows.MOST_SIDE)
        self.slider.setValue(self._look.side)
        self.slider.setFixedWidth(theme.ui(200))
        self.slider.valueChanged.connect(self._set_side)
        self.side = TextField(lambda text: self._set_side(read_whole(text)))
        factory.described(self.side, tr("Pixels a side"), tip).setFixedWidth(theme.ui(52))
        self.colours = factory.described(Choice(self._set_colour), tr("Colour or grey"))
        self.colours.setMinimumWidth(theme.ui(110))
        self.inputs = factory.label(style="faint", wrap=False)
        name = factory.label(tr("Pixels a side"), wrap=False)
        tip = tr("The pictures can be sorted into classes in more than one way.")
        self.sortings = factory.described(Choice(self._sort_again), tr("Classes"), tip)
        self.sortings.setFixedWidth(theme.ui(220))
        label = factory.label(tr("Classes"), wrap=False)
        self._sortings_box = factory.holding(factory.row(label, self.sortings))
        look = (name, self.slider, self.side, self.colours, self.inputs)
        return factory.row(*look, None, self._sortings_box, spacing=10)

    def _present_sortings(self) -> None:
        """Offer the other sortings, until choosing one would undo something done here."""
        is_offered = len(self._sortings) > 1 and not self._is_touched
        self._sortings_box.setVisible(is_offered)
        if is_offered and self._sorting:
            names = {index: few(each.names) for index, each in enumerate(self._sortings)}
            self.sortings.present(names, self._sortings.index(self._sorting))

    def _sort_again(self, index: int) -> None:
        def sort() -> None:
            sorting = self._sortings[index]
            self._check_room(len(sorting.names))
            for box in [*self.boxes]:
                self._discard(box)
            self.notes.clear()
            self._tell(self._album.notes)
            self._take_sorted(self._album, sorting)
            self._is_touched = False

        self.attempt(sort)

    def _set_side(self, side: int) -> None:
        self._look = self._look._replace(side=rows.checked_side(side))
        self.present()

    def _set_colour(self, in_colour: bool) -> None:
        self._look = self._look._replace(in_colour=in_colour)
        self.present()

    def _pick_folder(self) -> FilesOrImage:
        return [*filter(None, [dialogs.folder(self, tr("A folder of pictures"))])]

    def _offered(self, box: ClassBox | None, give: Callable[[], FilesOrImage]) -> None:
        self.attempt(lambda: self._take(give(), box))

    def _take(self, given: FilesOrImage, box: ClassBox | None) -> None:
        """A folder names its own classes, unless it is given to a class that has been begun."""
        if not given:
            return
        if isinstance(given, QImage) or (box is not None and not box.is_blank):
            self._fill(box or self._box_for(""), [each.pixels for each in self._read(given).photos])
            return
        folders = [path for path in given if holds_photos(path) and not is_photo(path)]
        files = [path for path in given if path not in folders]
        # What comes alone to a new dialog must hold all the classes.
        is_alone = not self.isVisible() and len(folders) + bool(files) == 1
        for path in folders:
            self._take_album(self._read([path]), title_of(path), None, is_alone)
        if files:
            self._take_album(self._read(files), "", box, is_alone)

    def _take_album(self, album: Album, title: str, box: ClassBox | None, is_alone: bool) -> None:
        """Sort the photos into classes. If there is only one, it is `box`, or takes `title`."""
        sortings = album.sortings()
        if sorting := self._asked_sorting(sortings, is_alone):
            self._take_sorted(album, sorting)
            if is_alone:
                self._album, self._sortings = album, sortings
            return
        name = shared_folder([photo.parts for photo in album.photos]) or title
        pixels = [photo.pixels for photo in album.photos]
        if name:
            self._take_classes({name: pixels})
        else:
            self._fill(box if box and box.is_blank else self._box_for(""), pixels)

    def _asked_sorting(self, sortings: list[Sorting], is_alone: bool) -> Sorting | None:
        """Return the plausible sorting, and ask if there are several. None stands for one class."""
        # The innermost classes are the likeliest, so they come first and Enter chooses them.
        options: list[Sorting | None] = [each for each in reversed(sortings) if each.is_plausible]
        if sortings and sortings[0].is_by_file_name and not is_alone:
            options.append(None)
        if len(options) < 2:
            return options[0] if options else None
        cause = tr("The pictures can be sorted into classes in more than one way.")
        answers = [few(each.names, 3) if each else tr("All in one class") for each in options]
        answer = dialogs.ask(self._on_screen, f"{cause} {tr('Which are the classes?')}", answers)
        if answer is None:
            raise waiting.Cancelled
        return options[answer]

    def _take_sorted(self, album: Album, sorting: Sorting) -> None:
        classes, notes = album.by_class(sorting)
        self._take_classes(classes)
        self._tell(notes)
        self._sorting = sorting

    def _take_classes(self, classes: Classes) -> None:
        self._check_room(len({*classes, *(b.name.text() for b in self.boxes if not b.is_blank)}))
        for name, photos in classes.items():
            self._fill(self._box_for(name), photos)

    def _read(self, given: FilesOrImage) -> Album:
        album = album_of(self._on_screen, given)
        album.check_not_empty()
        check_count(self._count + len(album.photos))
        self._tell(album.notes)
        return album

    def _tell(self, notes: list[str]) -> None:
        for note in notes:
            self.notes.appendPlainText(note)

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
        box.name.textEdited.connect(self._on_renaming)
        box.removal_wanted.connect(partial(self._remove, box), Qt.ConnectionType.QueuedConnection)
        box.show()
        return box

    def _on_renaming(self) -> None:
        self._is_touched = True
        self._present_sortings()

    def _on_change(self) -> None:
        self._is_touched = True
        self.present()

    def _remove(self, box: ClassBox) -> None:
        question = tr("Remove this class and its pictures? Their files stay where they are.")
        if not box.photos or dialogs.confirm(self, question, tr("Remove")):
            self._discard(box)
            self._on_change()

    def _discard(self, box: ClassBox) -> None:
        self.boxes.remove(box)
        box.hide()
        box.deleteLater()
