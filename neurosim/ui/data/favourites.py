"""The examples that excite a hidden unit most: the one that was selected last."""

import numpy as np

from neurosim.data.pictures import pictures_of
from neurosim.engine.layers import INPUTS, Place
from neurosim.lab import inside
from neurosim.language import show, show_count, tr
from neurosim.ui.data.table import DataSource
from neurosim.ui.kit import theme, widgets
from neurosim.ui.kit.shading import inked
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery, Tile
from neurosim.ui.tables.source import Look, Picked
from neurosim.ui.tables.table import Table

_SHOWN = 24


class _Ranked(Picked):
    """The unit's output, and then the example."""

    def __init__(self, view: "FavouritesView", name: str) -> None:
        super().__init__(DataSource(view, False), view.rows)
        self._values, self._book = view.values, view.session.book
        self.titles, self.samples = [name, *self.titles], [self._book.show(-8, 10), *self.samples]

    def look(self, row: int, column: int) -> Look:
        if column:
            return super().look(row, column - 1)
        value = self._values[row]
        return Look(self._book.show(value, 10), (value,), theme.colours.accent, bold=True)

    def picked(self, row: int, column: int) -> None:
        super().picked(row, 0)


class FavouritesView(View):
    rest_seconds = 0.5

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.rows, self.values, self._units = np.zeros(0, int), np.zeros(0), np.zeros(0, int)
        self.heading = widgets.label(style="faint")
        self.gallery, self.table = Gallery(tr("Examples")), Table()
        self.table.setAccessibleName(tr("Examples"))
        self.gallery.picked = lambda index: session.probe(int(self.rows[index]))
        self.setLayout(widgets.column(self.heading, self.gallery, self.table, spacing=2, margin=6))
        self._found: object = None

    def refresh(self) -> None:
        session, moment = self.session, self.session.moment
        (layer, unit), problem = session.hidden_unit, moment.problem
        if self._found != (
            found := (
                moment.run,
                moment.position.step,
                layer,
                moment.shape.plans[layer].column_of(unit),
            )
        ):
            self._found = found
            self.rows, self.values, self._units = inside.favourites(
                moment, session.hidden_unit, _SHOWN
            )
        plan = moment.shape.plans[layer]
        name = session.book.holder_name(layer, plan.column_of(unit))
        text = tr(
            "The examples that give {unit} its highest outputs. Click another unit.", unit=name
        )
        if plan.gives_maps:
            text = tr(
                "The patches that give {map} its highest values. Click another map.", map=name
            )
        if not self.values.any():
            text = tr("{unit} gives 0 for every example. Click another unit.", unit=name)
        self.heading.setText(text)
        self.gallery.setVisible(is_pictures := problem.project.data.image is not None)
        self.table.setVisible(not is_pictures)
        if is_pictures:
            self.gallery.present(len(self.rows), self._tile)
        else:
            self.table.present(_Ranked(self, name))

    def _tile(self, index: int) -> Tile:
        row = self.rows[index, None]
        moment, cell = (
            self.session.moment,
            Place(self.session.hidden_unit.layer, self._units[index]),
        )
        picture = pictures_of(moment.problem.examples, row)[0]
        if field := inside.fields_behind(moment.shape, cell).get(INPUTS):
            picture = picture[np.ix_(field.rows, field.columns)]
        image = inked(picture)
        return Tile(image, show(self.values[index], 2), tip=tr("row {n}", n=show_count(row[0] + 1)))
