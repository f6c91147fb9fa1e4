"""New photos for a network: one to try, or many whose answers are looked through and saved."""

import os
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QPlainTextEdit, QWidget

from neurosim.data.photos.album import Album, Photo
from neurosim.data.photos.rows import aspect_of, photo_cells
from neurosim.data.pictures import shaped
from neurosim.engine.pencil import Array
from neurosim.lab.predictions import photo_rows
from neurosim.language import InputError, show, tr, trn
from neurosim.ui.data.given import Given, album_of
from neurosim.ui.kit import dialogs, theme, waiting, widgets
from neurosim.ui.kit.shading import inked
from neurosim.ui.state.session import Session
from neurosim.ui.tables.gallery import Gallery, Tile


def photo_to_try(parent: QWidget, session: Session, given: Given) -> Array | None:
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
    session.probe(photo_cells(session.moment.problem.encoder, [photo])[0])


class PredictionsDialog(QDialog):
    # The photo that was clicked, to be tried on its own.
    chosen: Photo | None = None

    def __init__(self, parent: QWidget, session: Session, album: Album) -> None:
        problem, weights = session.moment.problem, session.moment.weights

        def predict(progress: waiting.Progress) -> list[tuple[object, ...]]:
            lines: list[tuple[object, ...]] = []
            for line in photo_rows(problem, weights, album.photos):
                progress(len(lines) / len(album.photos))
                lines.append(line)
            return lines

        header, *rows = waiting.wait_for(parent, tr("Reading the pictures…"), predict)
        super().__init__(parent, modal=True)
        self.setWindowTitle(tr("What the network says"))
        self._header, self._rows = [*map(str, header)], rows
        self._session, self._photos, self._encoder = session, album.photos, problem.encoder
        self.gallery = Gallery(tr("Pictures"))
        self.gallery.present(len(rows), self._tile)
        self.gallery.picked = self._choose
        count = widgets.label(trn("{n} picture", "{n} pictures", len(rows)), "heading", wrap=False)
        hint = tr("Under each picture is the network's answer. Click one to try it on its own.")
        top = widgets.row(count, widgets.label(hint, "faint"), spacing=12)
        top.setStretch(1, 1)
        self.notes = QPlainTextEdit("\n".join(album.notes), readOnly=True, tabChangesFocus=True)
        widgets.described(self.notes, tr("Notes")).setFixedHeight(theme.ui(64))
        save = partial(dialogs.guarded, self, self._save)
        foot = dialogs.buttons(
            self,
            widgets.button(tr("Save the predictions") + "…", save, style="primary"),
            tr("Close"),
        )
        card = widgets.holding(widgets.column(self.gallery, margin=6), "card")
        self.setLayout(widgets.column(top, card, self.notes, foot, spacing=10, margin=14))
        self.notes.setVisible(bool(album.notes))
        self.resize(parent.window().size().boundedTo(QSize(theme.ui(860), theme.ui(560))))

    def run(self) -> Photo | None:
        self.exec()
        self.deleteLater()
        return self.chosen

    def _tile(self, index: int) -> Tile:
        encoder, (name, answer, *_) = self._encoder, self._rows[index]
        pixels = photo_cells(encoder, [self._photos[index].pixels])[:, encoder.columns]
        said = show(answer, 2) if isinstance(answer, float) else str(answer)
        picture = shaped(encoder.data, pixels / encoder.brightest)[0]
        return Tile(inked(picture), said, theme.colours.ink, f"{name} → {said}")

    def _choose(self, index: int) -> None:
        self.chosen = self._photos[index]
        self.accept()

    def _save(self) -> None:
        from neurosim.export.sheets import write_table

        kinds = {"Excel": [".xlsx"], "CSV": [".csv"]}
        if out := dialogs.file_to_save(self, tr("Save the predictions"), tr("Predictions"), kinds):
            write_table(out, self._header, self._rows)
            self._session.say(tr("Saved “{name}”.", name=os.path.basename(out)))
            self.accept()
