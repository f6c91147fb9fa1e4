"""Plots that show the examples as points: a shape and a colour a class, hollow for validation."""

from itertools import zip_longest
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QBoxLayout, QGraphicsItem, QWidget

from neurosim.data.columns import class_name
from neurosim.data.split import TEST, VALIDATION
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import true_classes
from neurosim.language import show_count, tr
from neurosim.ui.plots.parts.legend import LegendEntry, symbol_of
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme

_MOST_KEYS = 10


class PointsView(PlotView):
    """Clicking a point tries that example on the network."""

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session, *controls)
        self.rows, self.points = np.zeros(0, int), np.zeros((0, 2))
        # Which of the targets gives the points their classes.
        self.target = 0
        self._groups: dict[tuple[int, bool], Any] = {}
        self.ring = self.add_dots(theme.colours.accent, 24, hollow=True)
        self.ring.setZValue(5)
        self.enable_keyboard_pointer()

    def surround(self, tools: QWidget, *beside: QWidget, below: QWidget | None = None) -> None:
        """Put controls that need the finished plot over it, and under it."""
        column, top = self.layout(), factory.row(tools, *beside, spacing=0)
        assert isinstance(column, QBoxLayout)
        top.setStretch(0, 1)
        column.insertLayout(0, top)
        if below:
            column.addWidget(below)

    def show_points(self, rows: Array, points: Array) -> list[LegendEntry]:
        """Draw these rows at these places. Returns their entries for the legend."""
        compiled = self.session.snapshot.compiled
        head, target = compiled.architecture.heads[self.target], compiled.targets[self.target]
        if not head.levels:
            return self.show_classes(rows, points, np.full(len(rows), -1), [])
        wanted = floats(compiled.target_values[compiled.examples.places[rows]]).T
        symbol, names = self.session.formatter.column_name(target.name), target.classes[:_MOST_KEYS]
        if not (target.data.rows.words[target.columns[0]] or target.columns[1:] or len(names) > 6):
            names = [f"{symbol} = {name}" for name in names]
        return self.show_classes(rows, points, true_classes(head, wanted).astype(int), names)

    def show_classes(
        self, rows: Array, points: Array, classes: Array, names: list[str]
    ) -> list[LegendEntry]:
        """The same with a class for each row, or −1 for none."""
        compiled = self.session.snapshot.compiled
        self.rows, self.points = rows, clip_for_drawing(points)
        held = compiled.examples.sets[rows] == VALIDATION
        size = 14 if len(rows) <= 16 else 8 if len(rows) <= 600 else 5
        size = round(size * theme.scale**0.6)
        for key in {*self._groups, *zip(classes.tolist(), held.tolist(), strict=True)}:
            chosen = self.points[(classes == key[0]) & (held == key[1])]
            self._group(*key).setData(pos=chosen, size=size)
        keys = [
            LegendEntry(name, theme.class_colour(i), symbol_of(i)) for i, name in enumerate(names)
        ]
        keys = keys or [LegendEntry(tr("training"), theme.colours.ink, "o")]
        keys += (
            [LegendEntry(tr("validation"), theme.colours.faint, "o", True)] if held.any() else []
        )
        if len(rows) < sum(compiled.examples.counts[:TEST]):
            keys.append(LegendEntry(tr("{n} of the examples", n=show_count(len(rows)))))
        return keys

    def name_levels(self) -> None:
        """An axis of categories is marked with their names."""
        plane = self.session.plane
        data = plane.examples.data
        for axis, column in zip_longest((self.x_axis, self.y_axis), plane.axes):
            named = column is not None and data.is_category(column)
            codes = plane.levels(column).tolist()[:30] if named else []
            axis.setTicks(
                [[(c, class_name(data, column, c)[:10]) for c in codes]] if named else None
            )
            if axis is self.y_axis:
                axis.depth = 92 if named else 56
                axis.rescale()

    def tint_points(self, shades: Array) -> None:
        """Colour the points of a numeric target, one 0xffRRGGBB value each."""
        held = self.session.snapshot.compiled.examples.sets[self.rows] == VALIDATION
        colours = {shade: QColor(shade) for shade in set(shades.tolist())}
        # pyqtgraph draws a symbol once for each pen or brush, so points of one shade share theirs.
        if rings := self._groups.get((-1, True)):
            # A middling value has the card's own colour, and its ring would be lost.
            depth = 130 if theme.colour(theme.colours.card).lightnessF() > 0.5 else 50
            pens = {shade: theme.pen(c.darker(depth).name(), 2) for shade, c in colours.items()}
            rings.setPen([pens[shade] for shade in shades[held].tolist()])
        if dots := self._groups.get((-1, False)):
            brushes = {shade: QBrush(colour) for shade, colour in colours.items()}
            dots.setBrush([brushes[shade] for shade in shades[~held].tolist()])
            dots.setPen(theme.pen(theme.colours.ink))

    def show_ring(self, point: Array | None) -> None:
        shown = (
            point is not None
            and not self.session.playback.racing
            and bool(np.isfinite(point).all())
        )
        self.ring.setVisible(shown)
        if shown:
            self.ring.setData(pos=clip_for_drawing(np.array([point])))

    def landmarks(self) -> Array:
        return self.points

    def clicked(self, x: float, y: float) -> None:
        if (index := self.nearest(self.points, x, y)) is not None:
            self.session.probe(int(self.rows[index]))
        else:
            self.clicked_beside(x, y)

    def clicked_beside(self, x: float, y: float) -> None:
        """A click on no point."""

    def try_point(self, x: float, y: float) -> None:
        """Set the network's inputs to a point of the plane."""
        if self.session.allows("edit_inputs"):
            self.session.probe(self.session.plane.cells(self.session.plane.tidy(x, y))[0])

    def _group(self, index: int, hollow: bool) -> Any:
        if (index, hollow) not in self._groups:
            colour, card = (
                theme.class_colour(index) if index >= 0 else theme.colours.ink,
                theme.colours.card,
            )
            group = pg.ScatterPlotItem(
                symbol=symbol_of(index) if index >= 0 else "o",
                pen=theme.pen(colour if hollow else card, 1.2 if hollow else 0.8),
                brush=theme.colour(card if hollow else colour),
            )
            group.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            self._groups[index, hollow] = self.add(group)
        return self._groups[index, hollow]
