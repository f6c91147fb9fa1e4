"""The examples that excite a hidden unit most: the unit that was selected last."""

from functools import partial

import numpy as np

from neurosim.engine.layers import INPUTS, UnitAddress
from neurosim.lab.inspection import hidden_units
from neurosim.language import show, show_count, tr
from neurosim.ui.data.example_table import ExampleTableSource
from neurosim.ui.state.data_kinds import ExampleImages, kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, GalleryTile
from neurosim.ui.tables.source import CellContent, RowSubset
from neurosim.ui.tables.table import TableWidget
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.shading import inked

_MOST_EXAMPLES = 24


class _RankedSource(RowSubset):
    """Some rows of the table of examples, with a first column for the unit's output."""

    def __init__(self, view: "FavouritesView", unit_name: str) -> None:
        super().__init__(ExampleTableSource(view), view.rows)
        self._outputs = view.values
        self._formatter = view.session.formatter
        self.titles = [unit_name, *self.titles]
        self.samples = [self._formatter.show(-8, 10), *self.samples]

    def cell(self, row: int, column: int) -> CellContent:
        if column > 0:
            return super().cell(row, column - 1)
        output = self._outputs[row]
        text = self._formatter.show(output, 10)
        return CellContent(text, (output,), ink=theme.colours.accent, bold=True)

    def picked(self, row: int, column: int) -> None:
        super().picked(row, 0)


class FavouritesView(View):
    """Lists the examples that give a unit its highest outputs, or the patches that do for a map."""

    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # For each example: its row, the output that it gives, and the unit of a map that gives it.
        self.rows = np.zeros(0, int)
        self.values = np.zeros(0)
        self._units = np.zeros(0, int)
        # The snapshot and the unit for which those were found.
        self._found_for: object = None
        self.heading = factory.label(style="faint")
        self.gallery = Gallery(tr("Examples"))
        self.gallery.picked = lambda index: session.probe(int(self.rows[index]))
        self.table = TableWidget()
        self.table.setAccessibleName(tr("Examples"))
        self.setLayout(factory.column(self.heading, self.gallery, self.table, spacing=2, margin=6))

    def refresh(self) -> None:
        session = self.session
        snapshot = session.snapshot
        layer, unit = session.hidden_unit
        spec = snapshot.architecture.specs[layer]
        # All the units of a map share one column of weights, and have the same favourites.
        weight_column = spec.column_of(unit)
        wanted = (snapshot.record.id, snapshot.position.step, layer, weight_column)
        if wanted != self._found_for:
            self._found_for = wanted
            self.rows, self.values, self._units = hidden_units.favourites(
                snapshot, session.hidden_unit, _MOST_EXAMPLES
            )
        name = session.formatter.weight_column_name(layer, weight_column)
        self.heading.setText(self._heading_text(name, is_map=spec.outputs_maps))
        images = kind_ui(snapshot.compiled.project.data).example_images
        self.gallery.setVisible(images is not None)
        self.table.setVisible(images is None)
        if images:
            self.gallery.present(len(self.rows), partial(self._tile, images))
        else:
            self.table.present(_RankedSource(self, name))

    def _heading_text(self, name: str, is_map: bool) -> str:
        if not self.values.any():
            return tr("{unit} gives 0 for every example. Click another unit.", unit=name)
        if is_map:
            return tr(
                "The patches that give {map} its highest values. Click another map.", map=name
            )
        return tr(
            "The examples that give {unit} its highest outputs. Click another unit.", unit=name
        )

    def _tile(self, images: ExampleImages, index: int) -> GalleryTile:
        """Return an example's picture, cut down to the patch that the unit can see."""
        snapshot = self.session.snapshot
        row = self.rows[index]
        picture = images.of_rows(snapshot.compiled.examples, np.array([row]))[0]
        unit = UnitAddress(self.session.hidden_unit.layer, self._units[index])
        if field := hidden_units.fields_behind(snapshot.architecture, unit).get(INPUTS):
            picture = picture[np.ix_(field.rows, field.columns)]
        tip = tr("row {n}", n=show_count(row + 1))
        return GalleryTile(inked(picture), show(self.values[index], 2), tip=tip)
