"""New photos for a network: one to try, or many whose answers are looked through and saved."""

import os
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from neurosim.data.photos.album import Album, Photo
from neurosim.data.photos.rows import aspect_of, photo_cells
from neurosim.data.pictures.layouts import shaped
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation.predictions import photo_rows
from neurosim.language import InputError, show, tr, trn
from neurosim.ui.kinds.pictures.photo_sources import album_of
from neurosim.ui.state.session import Session
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.widgets import dialogs, factory, theme, waiting
from neurosim.ui.widgets.mime_data import FilesOrImage
from neurosim.ui.widgets.shading import inked


def photo_to_try(parent: QWidget, session: Session, given: FilesOrImage) -> Array | None:
    """The only one; or the one that is clicked among the answers for them all."""
    session.playback.pause()
    data = session.project.data
    album = album_of(parent, given, aspect_of(data))
    album.check_not_empty()
    if data.autoencode or (len(album.photos) == 1 and not album.skipped):
        return album.photos[0].pixels
    chosen = PredictionsDialog(parent, session, album).run()
    return chosen.pixels if chosen else None


def probe(session: Session, photo: Array) -> None:
    if not session.allows("edit_inputs"):
        raise InputError(tr("This page of the lesson takes no new examples."))
    session.probe(photo_cells(session.snapshot.compiled.encoder, [photo])[0])


class PredictionsDialog(QDialog):
    # The photo that was clicked, to be tried on its own.
    chosen: Photo | None = None

    def __init__(self, parent: QWidget, session: Session, album: Album) -> None:
        compiled, weights = session.snapshot.compiled, session.snapshot.weights

        def predict(progress: waiting.Progress) -> list[tuple[object, ...]]:
            lines: list[tuple[object, ...]] = []
            for line in photo_rows(compiled, weights, album.photos):
                progress(len(lines) / len(album.photos))
                lines.append(line)
            return lines

        header, *rows = waiting.wait_for(parent, tr("Reading the pictures…"), predict)
        super().__init__(parent, modal=True)
        self.setWindowTitle(tr("What the network says"))
        self._header, self._rows = [*map(str, header)], rows
        self._session, self._photos, self._encoder = session, album.photos, compiled.encoder
        self.gallery = Gallery(tr("Pictures"))
        self.gallery.present(len(rows), self._tile)
        self.gallery.picked = self._choose
        count = factory.label(trn("{n} picture", "{n} pictures", len(rows)), "heading", wrap=False)
        hint = tr("Under each picture is the network's answer. Click one to try it on its own.")
        top = factory.row(count, factory.label(hint, "faint"), spacing=12)
        top.setStretch(1, 1)
        self.notes = QPlainTextEdit("\n".join(album.notes), readOnly=True, tabChangesFocus=True)
        factory.described(self.notes, tr("Notes")).setFixedHeight(theme.ui(64))
        save = partial(dialogs.guarded, self, self._save)
        foot = dialogs.buttons(
            self,
            factory.button(tr("Save the predictions") + "…", save, style="primary"),
            tr("Close"),
        )
        card = factory.holding(factory.column(self.gallery, margin=6), "card")
        self.setLayout(factory.column(top, card, self.notes, foot, spacing=10, margin=14))
        self.notes.setVisible(bool(album.notes))
        self.resize(parent.window().size().boundedTo(QSize(theme.ui(860), theme.ui(560))))

    def run(self) -> Photo | None:
        self.exec()
        self.deleteLater()
        return self.chosen

    def _tile(self, index: int) -> GalleryTile:
        encoder, (name, answer, *_) = self._encoder, self._rows[index]
        pixels = photo_cells(encoder, [self._photos[index].pixels])[:, encoder.columns]
        said = show(answer, 2) if isinstance(answer, float) else str(answer)
        picture = shaped(encoder.data, pixels / encoder.brightest)[0]
        return GalleryTile(inked(picture), said, theme.colours.ink, f"{name} → {said}")

    def _choose(self, index: int) -> None:
        self.chosen = self._photos[index]
        self.accept()

    def _save(self) -> None:
        from neurosim.export.spreadsheets.plain_tables import write_table

        kinds = {"Excel": [".xlsx"], "CSV": [".csv"]}
        if out := dialogs.file_to_save(self, tr("Save the predictions"), tr("Predictions"), kinds):
            write_table(out, self._header, self._rows)
            self._session.say(tr("Saved “{name}”.", name=os.path.basename(out)))
            self.accept()
