"""The dialog in which photos are sorted into classes, and shown as the network will see them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from neurosim.data.base import Data
from neurosim.data.editing.cells import checked_class_name
from neurosim.data.photos import rows
from neurosim.data.photos.album import Album, Classes, existing_class_name
from neurosim.data.photos.listing import check_count, holds_photos, is_photo, title_of
from neurosim.data.photos.sorting import Sorting, shared_folder
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, read_whole, show_count, tr, trn
from neurosim.language.user_text import first_few
from neurosim.ui.data.dialogs.data_dialog import DataDialog, resize_within_window
from neurosim.ui.kinds.pictures.class_box import ClassBox, DropZone
from neurosim.ui.kinds.pictures.photo_sources import load_album
from neurosim.ui.state.commands.data_edits import prepare_data
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.fields import Choice, Slider, TextField
from neurosim.ui.widgets.mime_data import FilesOrImage


class PhotosDialog(DataDialog):
    """Collects photos in a `ClassBox` for each class, and makes a data set of them."""

    def __init__(self, parent: QWidget, old: Data, use: Callable[[Data, str], object]) -> None:
        """`old` is the open project's data. `use` is given the new data and its title."""
        super().__init__(parent, tr("My pictures"), tr("Use this data"))
        self._old_data = old
        self._use = use
        self._title = self.windowTitle()
        self._format = rows.PhotoFormat.of(old) or rows.PhotoFormat()
        self._has_colour_photo = False
        # Something has been done here that opening a folder again would not bring back.
        self._is_edited = False
        # The album that the dialog was opened with, and the ways of sorting it into classes.
        self._album = Album([], [])
        self._sortings: list[Sorting] = []
        self._sorting: Sorting | None = None

        self.boxes: list[ClassBox] = []
        self._box_column = factory.column(spacing=8)
        self._scroll_area = factory.scrolling(factory.column(self._box_column, None))
        self.zone = DropZone()
        self.zone.setLayout(factory.column(self._scroll_area))
        self.zone.offered.connect(partial(self._on_offered, None))
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        factory.with_name_and_tip(self.notes, tr("Notes")).setFixedHeight(theme.control_px(48))
        buttons = self._button_row()
        hint = tr(
            "Below is what the network will see: the middle square of each picture, made small. "
            "The project keeps only that, with no names, dates or places."
        )
        self.lay_out(factory.label(hint), self._format_row(), self.zone, self.notes, buttons)
        resize_within_window(self, parent, width=900, height=660)

    def open_with(self, files: FilesOrImage) -> bool:
        """Run the dialog with these photos in it, and return whether it was accepted.

        If they cannot be read, InputError is raised before the dialog is shown.
        """
        try:
            self._add_files(files, None)
        except (InputError, waiting.Cancelled):
            self.deleteLater()
            raise
        if not isinstance(files, QImage) and len(files) == 1 and not is_photo(files[0]):
            self._title = title_of(files[0])
        self._is_edited = False
        return self.run()

    def present(self) -> None:
        while len(self.boxes) < 2:
            self._add_box()
        side = self._format.side
        in_colour = self._in_colour
        for box in self.boxes:
            box.present(side, in_colour)
        self.side.present(show_count(side))
        self.slider.setValue(side)
        self._present_sortings()
        self.colours.present({True: tr("Colour"), False: tr("Grey")}, in_colour)
        input_count = side * side * (3 if in_colour else 1)
        self.inputs.setText(trn("{n} input", "{n} inputs", input_count))
        self.summary.setText(trn("{n} picture", "{n} pictures", self._photo_count))
        self.notes.setVisible(bool(self.notes.toPlainText()))

    def finish(self) -> None:
        classes = Classes()
        for box in self.boxes:
            if not box.photos:
                continue
            if not box.name.text().strip():
                # The empty name is about to be refused, so the user is taken to it.
                box.name.setFocus()
                self._scroll_area.ensureWidgetVisible(box)
            name = existing_class_name(checked_class_name(box.name.text()), classes)
            classes.setdefault(name, []).extend(box.photos)
        photo_format = self._format._replace(in_colour=self._in_colour)
        data = prepare_data(self, partial(rows.photo_data, classes, photo_format))
        self._use(data, self._title)

    def reject(self) -> None:
        has_work = self._is_edited and self._photo_count
        question = tr("Leave without using these pictures?")
        if not has_work or dialogs.confirm(self, question, tr("Leave")):
            super().reject()

    @property
    def _visible_parent(self) -> QWidget:
        """The parent for a question or a progress bar, which may come before the dialog shows."""
        return self if self.isVisible() else self.parentWidget() or self

    @property
    def _photo_count(self) -> int:
        return sum(len(box.photos) for box in self.boxes)

    @property
    def _in_colour(self) -> bool:
        """Whether to keep colours. Until the user chooses, they are kept unless all is grey."""
        if self._format.in_colour is None:
            return self._has_colour_photo or not self._photo_count
        return self._format.in_colour

    def _format_row(self) -> factory.Part:
        """Make the controls for the pictures' size and colour, and for the way of sorting them."""
        name = tr("Pixels a side")
        tip = tr("More pixels show more detail, but take longer to learn from.")
        self.slider = factory.with_name_and_tip(Slider(), name, tip)
        self.slider.setRange(rows.LEAST_SIDE, rows.MOST_SIDE)
        self.slider.setValue(self._format.side)
        self.slider.setFixedWidth(theme.control_px(200))
        self.slider.valueChanged.connect(self._set_side)
        self.side = TextField(lambda text: self._set_side(read_whole(text)))
        factory.with_name_and_tip(self.side, name, tip).setFixedWidth(theme.control_px(52))
        self.colours = factory.with_name_and_tip(Choice(self._set_colour), tr("Colour or grey"))
        self.colours.setMinimumWidth(theme.control_px(110))
        self.inputs = factory.label(style="faint", wrap=False)

        tip = tr("The pictures can be sorted into classes in more than one way.")
        self.sortings = factory.with_name_and_tip(Choice(self._sort_again), tr("Classes"), tip)
        self.sortings.setFixedWidth(theme.control_px(220))
        label = factory.label(tr("Classes"), wrap=False)
        self._sortings_box = factory.container(factory.row(label, self.sortings))

        controls = self.slider, self.side, self.colours, self.inputs, None, self._sortings_box
        return factory.row(factory.label(name, wrap=False), *controls, spacing=10)

    def _button_row(self) -> factory.Part:
        new_class = factory.button(tr("New class"), partial(self.attempt, self._new_class))
        add_folder = partial(self._on_offered, None, self._ask_for_folder)
        folder = factory.button(tr("Add a folder…"), add_folder)
        add_old = partial(self.attempt, self._add_old_photos)
        self.add_old = factory.button(tr("Add the project's pictures"), add_old)
        old = self._old_data
        if not (old.photos and rows.PhotoFormat.of(old) and len(old.targets) == 1):
            self.add_old.hide()
        self.summary = factory.label(style="faint", wrap=False)
        return factory.row(new_class, folder, self.add_old, None, self.summary)

    def _present_sortings(self) -> None:
        """Offer the other sortings, until choosing one would undo something done here."""
        is_offered = len(self._sortings) > 1 and not self._is_edited
        self._sortings_box.setVisible(is_offered)
        if is_offered and self._sorting:
            names = {
                index: first_few(sorting.names) for index, sorting in enumerate(self._sortings)
            }
            self.sortings.present(names, self._sortings.index(self._sorting))

    def _sort_again(self, index: int) -> None:
        def sort() -> None:
            sorting = self._sortings[index]
            _check_class_count(len(sorting.names))
            for box in list(self.boxes):
                self._delete_box(box)
            self.notes.clear()
            self._add_notes(self._album.notes)
            self._add_sorted(self._album, sorting)
            self._is_edited = False

        self.attempt(sort)

    def _set_side(self, side: int) -> None:
        self._format = self._format._replace(side=rows.checked_side(side))
        self.present()

    def _set_colour(self, in_colour: bool) -> None:
        self._format = self._format._replace(in_colour=in_colour)
        self.present()

    def _ask_for_folder(self) -> FilesOrImage:
        folder = dialogs.choose_folder(self, tr("A folder of pictures"))
        return [folder] if folder else []

    def _on_offered(self, box: ClassBox | None, get_files: Callable[[], FilesOrImage]) -> None:
        self.attempt(lambda: self._add_files(get_files(), box))

    def _add_files(self, files: FilesOrImage, box: ClassBox | None) -> None:
        """Add photos that were given to one box, or to the dialog as a whole.

        A folder names its own classes, unless it is given to a class that has been begun.
        """
        if not files:
            return
        if isinstance(files, QImage) or (box is not None and not box.is_blank):
            box = box or self._box_named("")
            self._add_photos(box, [photo.pixels for photo in self._read(files).photos])
            return
        folders = [path for path in files if holds_photos(path) and not is_photo(path)]
        loose_files = [path for path in files if path not in folders]
        album_count = len(folders) + (1 if loose_files else 0)
        # What comes alone to a new dialog must hold all the classes.
        is_alone = album_count == 1 and not self.isVisible()
        for path in folders:
            self._add_album(self._read([path]), title=title_of(path), box=None, is_alone=is_alone)
        if loose_files:
            self._add_album(self._read(loose_files), title="", box=box, is_alone=is_alone)

    def _add_album(self, album: Album, title: str, box: ClassBox | None, is_alone: bool) -> None:
        """Sort the photos into classes. If there is only one, it is `box`, or takes `title`."""
        sortings = album.sortings()
        if sorting := _choose_sorting(self._visible_parent, sortings, is_alone):
            self._add_sorted(album, sorting)
            if is_alone:
                self._album = album
                self._sortings = sortings
            return
        name = shared_folder([photo.parts for photo in album.photos]) or title
        photos = [photo.pixels for photo in album.photos]
        if name:
            self._add_classes({name: photos})
        else:
            self._add_photos(box if box and box.is_blank else self._box_named(""), photos)

    def _add_sorted(self, album: Album, sorting: Sorting) -> None:
        classes, notes = album.by_class(sorting)
        self._add_classes(classes)
        self._add_notes(notes)
        self._sorting = sorting

    def _add_classes(self, classes: Classes) -> None:
        old_names = {box.name.text() for box in self.boxes if not box.is_blank}
        _check_class_count(len(old_names | classes.keys()))
        for name, photos in classes.items():
            self._add_photos(self._box_named(name), photos)

    def _read(self, files: FilesOrImage) -> Album:
        album = load_album(self._visible_parent, files)
        check_count(self._photo_count + len(album.photos))
        self._add_notes(album.notes)
        return album

    def _add_notes(self, notes: list[str]) -> None:
        for note in notes:
            self.notes.appendPlainText(note)

    def _add_photos(self, box: ClassBox, photos: list[Array]) -> None:
        box.photos += photos
        self._has_colour_photo = self._has_colour_photo or rows.has_colour(photos)
        self._is_edited = True

    def _add_old_photos(self) -> None:
        self._add_classes(rows.classes_in(self._old_data))
        self.add_old.hide()

    def _box_named(self, name: str) -> ClassBox:
        """Return the box of the class with this name, or else a blank one, which takes the name."""
        named = {box.name.text(): box for box in self.boxes if box.name.text()}
        if box := named.get(existing_class_name(name, named)):
            return box
        box = next((box for box in self.boxes if box.is_blank), None) or self._add_box()
        box.name.setText(name)
        box.name.setCursorPosition(0)
        return box

    def _new_class(self) -> None:
        _check_class_count(len(self.boxes) + 1)
        box = self._add_box()
        box.name.setFocus()
        # It can be scrolled to only once it has been laid out.
        QTimer.singleShot(30, box, partial(self._scroll_area.ensureWidgetVisible, box))

    def _add_box(self) -> ClassBox:
        box = ClassBox()
        self.boxes.append(box)
        self._box_column.addWidget(box)
        box.offered.connect(partial(self._on_offered, box))
        box.changed.connect(self._on_removal)
        box.name.textEdited.connect(self._on_renaming)
        remove = partial(self._remove_class, box)
        box.removal_wanted.connect(remove, Qt.ConnectionType.QueuedConnection)
        box.show()
        return box

    def _on_renaming(self) -> None:
        self._is_edited = True
        self._present_sortings()

    def _on_removal(self) -> None:
        self._is_edited = True
        self.present()

    def _remove_class(self, box: ClassBox) -> None:
        question = tr("Remove this class and its pictures? Their files stay where they are.")
        if not box.photos or dialogs.confirm(self, question, tr("Remove")):
            self._delete_box(box)
            self._on_removal()

    def _delete_box(self, box: ClassBox) -> None:
        self.boxes.remove(box)
        box.hide()
        box.deleteLater()


def _choose_sorting(parent: QWidget, sortings: list[Sorting], is_alone: bool) -> Sorting | None:
    """Return the plausible sorting, and ask if there are several. None stands for one class."""
    # The innermost classes are the likeliest, so they come first and Enter chooses them.
    options: list[Sorting | None] = [
        sorting for sorting in reversed(sortings) if sorting.is_plausible
    ]
    if sortings and sortings[0].is_by_file_name and not is_alone:
        options.append(None)
    if len(options) < 2:
        return options[0] if options else None
    cause = tr("The pictures can be sorted into classes in more than one way.")
    answers = [
        first_few(option.names, 3) if option else tr("All in one class") for option in options
    ]
    answer = dialogs.ask(parent, f"{cause} {tr('Which are the classes?')}", answers)
    if answer is None:
        raise waiting.Cancelled
    return options[answer]


def _check_class_count(count: int) -> None:
    if count > rows.MOST_CLASSES:
        raise InputError(tr("There can be at most {n} classes.", n=rows.MOST_CLASSES))
