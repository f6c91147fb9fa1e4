"""What happens to photos that are dropped on the window, pasted into it or opened."""

import os
from collections.abc import Callable

from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from neurosim.data.base import Data
from neurosim.data.photos.listing import holds_photos, is_photo, is_zip, open_entries
from neurosim.data.photos.sorting import sortings_of
from neurosim.language import tr
from neurosim.language.user_text import first_few
from neurosim.ui.state.data_kinds import FileImporter
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import dialogs, waiting
from neurosim.ui.widgets.mime_data import FilesOrImage


class PhotoImporter(FileImporter):
    """Every data file that is opened is shown to this class, so it imports its dialogs late."""

    def recognises(self, files: FilesOrImage) -> bool:
        return isinstance(files, QImage) or holds_photos(files[0])

    def are_for_training(self, parent: QWidget, files: FilesOrImage) -> bool:
        """Return whether the photos are sorted into classes: as folders or zips, or inside one.

        New photos to predict may well be named after what they show, so then the user is asked.
        """
        if isinstance(files, QImage):
            return False
        if len(files) > 1:
            return all(os.path.isdir(path) or is_zip(path) for path in files)
        with open_entries(files[0]) as entries:
            sortings = sortings_of([entry.parts for entry in entries if is_photo(entry.name)])
        if not sortings or not sortings[0].is_by_file_name:
            return bool(sortings)
        question = tr(
            "These pictures are named after classes: {classes}. What should be done with them?",
            classes=first_few(sortings[0].names),
        )
        answer = dialogs.ask(parent, question, [tr("Predict them"), tr("Learn from them")])
        if answer is None:
            raise waiting.Cancelled
        return answer == 1

    def make_data(
        self, parent: QWidget, files: FilesOrImage, old: Data, use: Callable[[Data, str], object]
    ) -> bool:
        from neurosim.ui.kinds.pictures.photos_dialog import PhotosDialog

        return PhotosDialog(parent, old, use).open_with(files)

    def predict(
        self, parent: QWidget, files: FilesOrImage, session: Session, show: Callable[[str], View]
    ) -> None:
        from neurosim.ui.kinds.pictures.pad_view import PadView
        from neurosim.ui.kinds.pictures.photo_predictions import photo_to_try, probe_photo

        if session.offers("pad") and not session.project.data.autoencode:
            view = show("pad")
            assert isinstance(view, PadView)
            view.try_photos(files)
        elif (photo := photo_to_try(parent, session, files)) is not None:
            probe_photo(session, photo)
