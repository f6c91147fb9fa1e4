"""The examples that excite a hidden unit most: the one that was selected last."""

from functools import partial

import numpy as np

from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.lab.inspection import hidden_units
from neurosim.language import show, show_count, tr
from neurosim.ui.data.table import DataSource
from neurosim.ui.state.data_kinds import ExampleImages, kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.tables.source import CellContent, RowSubset
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.shading import inked

_SHOWN = 24


class _Ranked(RowSubset):
    """The unit's output, and then the example."""

    def __init__(self, view: "FavouritesView", name: str) -> None:
        super().__init__(DataSource(view, False), view.rows)
        self._values, self._formatter = view.values, view.session.formatter
        self.titles, self.samples = (
            [name, *self.titles],
            [self._formatter.show(-8, 10), *self.samples],
        )

    def cell(self, row: int, column: int) -> CellContent:
        if column:
            return super().cell(row, column - 1)
        value = self._values[row]
        return CellContent(
            self._formatter.show(value, 10), (value,), theme.colours.accent, bold=True
        )

    def picked(self, row: int, column: int) -> None:
        super().picked(row, 0)


class FavouritesView(View):
    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows, self.values, self._units = np.zeros(0, int), np.zeros(0), np.zeros(0, int)
        self.heading = factory.label(style="faint")
        self.gallery, self.table = Gallery(tr("Examples")), TableWidget()
        self.table.setAccessibleName(tr("Examples"))
        self.gallery.picked = lambda index: session.probe(int(self.rows[index]))
        self.setLayout(factory.column(self.heading, self.gallery, self.table, spacing=2, margin=6))
        self._found: object = None

    def refresh(self) -> None:
        session, snapshot = self.session, self.session.snapshot
        (layer, unit), compiled = session.hidden_unit, snapshot.compiled
        if self._found != (
            found := (
                snapshot.record.id,
                snapshot.position.step,
                layer,
                snapshot.architecture.specs[layer].column_of(unit),
            )
        ):
            self._found = found
            self.rows, self.values, self._units = hidden_units.favourites(
                snapshot, session.hidden_unit, _SHOWN
            )
        spec = snapshot.architecture.specs[layer]
        name = session.formatter.holder_name(layer, spec.column_of(unit))
        text = tr(
            "The examples that give {unit} its highest outputs. Click another unit.", unit=name
        )
        if spec.outputs_maps:
            text = tr(
                "The patches that give {map} its highest values. Click another map.", map=name
            )
        if not self.values.any():
            text = tr("{unit} gives 0 for every example. Click another unit.", unit=name)
        self.heading.setText(text)
        images = kind_ui(compiled.project.data).example_images
        self.gallery.setVisible(images is not None)
        self.table.setVisible(images is None)
        if images:
            self.gallery.present(len(self.rows), partial(self._tile, images))
        else:
            self.table.present(_Ranked(self, name))

    def _tile(self, images: ExampleImages, index: int) -> GalleryTile:
        row = self.rows[index, None]
        snapshot, cell = (
            self.session.snapshot,
            UnitAddress(self.session.hidden_unit.layer, self._units[index]),
        )
        picture = images.of_rows(snapshot.compiled.examples, row)[0]
        if field := hidden_units.fields_behind(snapshot.architecture, cell).get(INPUTS):
            picture = picture[np.ix_(field.rows, field.columns)]
        image = inked(picture)
        return GalleryTile(
            image, show(self.values[index], 2), tip=tr("row {n}", n=show_count(row[0] + 1))
        )
