"""A gallery of pictures, each beside what an autoencoder makes of it."""

from functools import cache

import numpy as np

from neurosim.lab.inspection.reconstruction import as_pictures, reconstructed
from neurosim.language import show_count, tr
from neurosim.teaching.vocabulary import SET_NAMES
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.tables.reconstructions import shown_rows
from neurosim.ui.widgets import factory
from neurosim.ui.widgets.shading import inked


class RebuiltPicturesView(View):
    """Shows originals and their reconstructions in pairs. A click tries one on the network."""

    rest_seconds = 0.2

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.gallery = Gallery(tr("Reconstructions"), across=2)
        self.picture = self.gallery
        self.hint = factory.label(style="faint")
        self.setLayout(factory.column(self.gallery, self.hint, spacing=2, margin=6))

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        compiled = snapshot.compiled
        set_index, rows = shown_rows(self.session)
        set_name = tr(SET_NAMES[set_index])
        self.hint.setText(
            tr("Left: the original ({set}). Right: its reconstruction.", set=set_name)
        )
        cells = compiled.project.data.rows.values[rows]
        originals = as_pictures(compiled, cells[:, compiled.encoder.columns].T)
        pixels = np.array([column.values for column in reconstructed(snapshot, rows)])
        rebuilt = as_pictures(compiled, pixels)

        @cache
        def tile(index: int) -> GalleryTile:
            pair = np.hstack([originals[index], rebuilt[index]])
            return GalleryTile(inked(pair), tr("row {n}", n=show_count(rows[index] + 1)))

        self.gallery.picked = lambda index: self.session.probe(int(rows[index]))
        self.gallery.present(len(rows), tile)
