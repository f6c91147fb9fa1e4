"""New photos for a network: one to try, or many whose answers are looked through and saved."""

import os
from functools import partial

from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from neurosim.data.photos.album import Album, Photo
from neurosim.data.photos.rows import aspect_of, photo_cells
from neurosim.data.pictures.layouts import pixels_to_pictures
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.predictions import photo_rows
from neurosim.language import InputError, show, tr, trn
from neurosim.ui.data.dialogs.data_dialog import resize_within_window
from neurosim.ui.kinds.pictures.photo_sources import load_album
from neurosim.ui.state.session import Session
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.mime_data import FilesOrImage
from neurosim.ui.widgets.shading import inked


def photo_to_try(parent: QWidget, session: Session, files: FilesOrImage) -> Array | None:
    """Return the pixels of the only photo given, or else of the one that the user clicks.

    Several photos are shown with the network's answers. Return None if none of them is clicked.
    """
    session.playback.pause()
    data = session.project.data
    album = load_album(parent, files, aspect_of(data))
    if data.autoencode or (len(album.photos) == 1 and not album.skipped):
        return album.photos[0].pixels
    chosen = PredictionsDialog(parent, session, album).run()
    return chosen.pixels if chosen else None


def probe_photo(session: Session, photo: Array) -> None:
    """Make a photo the example that the views show."""
    if not session.allows("edit_inputs"):
        raise InputError(tr("This page of the lesson takes no new examples."))
    session.probe(photo_cells(session.snapshot.compiled.encoder, [photo])[0])


def _answer_table(parent: QWidget, session: Session, album: Album) -> list[tuple[object, ...]]:
    """Return a header, and then a row for each photo that starts with its name and its answer."""
    compiled = session.snapshot.compiled
    weights = session.snapshot.weights

    def predict(progress: waiting.Progress) -> list[tuple[object, ...]]:
        rows: list[tuple[object, ...]] = []
        for row in photo_rows(compiled, weights, album.photos):
            progress(len(rows) / len(album.photos))
            rows.append(row)
        return rows

    return waiting.wait_for(parent, tr("Reading the pictures…"), predict)


class PredictionsDialog(QDialog):
    """Shows photos with the network's answer under each, and can save the answers as a table."""

    def __init__(self, parent: QWidget, session: Session, album: Album) -> None:
        # Predicting comes first, so that cancelling it leaves no dialog behind.
        header, *rows = _answer_table(parent, session, album)
        super().__init__(parent, modal=True)
        self.setWindowTitle(tr("What the network says"))
        self._header = [str(title) for title in header]
        self._rows = rows
        self._session = session
        self._photos = album.photos
        self._encoder = session.snapshot.compiled.encoder
        self._clicked: Photo | None = None

        count = factory.label(trn("{n} picture", "{n} pictures", len(rows)), "heading", wrap=False)
        hint = tr("Under each picture is the network's answer. Click one to try it on its own.")
        heading = factory.row(count, factory.label(hint, "faint"), spacing=12)
        heading.setStretch(1, 1)
        self.gallery = Gallery(tr("Pictures"))
        self.gallery.present(len(rows), self._tile)
        self.gallery.picked = self._choose
        card = factory.container(factory.column(self.gallery, margin=6), "card")
        self.notes = QPlainTextEdit("\n".join(album.notes), readOnly=True, tabChangesFocus=True)
        factory.with_name_and_tip(self.notes, tr("Notes")).setFixedHeight(theme.control_px(64))
        save = partial(dialogs.run_showing_errors, self, self._save)
        save_button = factory.button(tr("Save the predictions") + "…", save, style="primary")
        buttons = dialogs.button_row(self, save_button, tr("Close"))
        self.setLayout(factory.column(heading, card, self.notes, buttons, spacing=10, margin=14))
        self.notes.setVisible(bool(album.notes))
        resize_within_window(self, parent, width=860, height=560)

    def run(self) -> Photo | None:
        """Show the dialog until it is closed, and return the photo that was clicked, if any."""
        self.exec()
        self.deleteLater()
        return self._clicked

    def _tile(self, index: int) -> GalleryTile:
        encoder = self._encoder
        name, answer = self._rows[index][:2]
        caption = show(answer, 2) if isinstance(answer, float) else str(answer)
        pixels = photo_cells(encoder, [self._photos[index].pixels])[:, encoder.columns]
        picture = pixels_to_pictures(encoder.data, pixels / encoder.brightest)[0]
        return GalleryTile(inked(picture), caption, theme.colours.ink, tip=f"{name} → {caption}")

    def _choose(self, index: int) -> None:
        self._clicked = self._photos[index]
        self.accept()

    def _save(self) -> None:
        from neurosim.export.spreadsheets.plain_tables import write_table

        formats = {"Excel": [".xlsx"], "CSV": [".csv"]}
        path = dialogs.file_to_save(self, tr("Save the predictions"), tr("Predictions"), formats)
        if path:
            write_table(path, self._header, self._rows)
            self._session.say(tr("Saved “{name}”.", name=os.path.basename(path)))
            self.accept()
