"""The base class of the scatter plots, in which each example is a point.

Each class has its own symbol and colour, validation examples are hollow, and a ring marks the
example that the canvas shows.
"""

import math
from itertools import zip_longest
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QBrush, QColor
from PySide6.QtWidgets import QGraphicsItem, QWidget

from neurosim.data.columns import class_name
from neurosim.data.split import TEST, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.language import show_count, tr
from neurosim.ui.plots.parts.axis import LEFT_THICKNESS
from neurosim.ui.plots.parts.classes import classes_of_rows
from neurosim.ui.plots.parts.legend import LegendEntry, symbol_of
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme

_NO_CLASS = -1
_MOST_CLASSES_IN_LEGEND = 10
_MOST_CATEGORY_TICKS = 30


class PointsView(PlotView):
    """A scatter plot of examples. A click on one tries it on the network, without learning it."""

    def __init__(self, session: Session, *controls: factory.Part) -> None:
        super().__init__(session, *controls)
        # The rows of the data that are plotted, and where each is, as [point, axis].
        self.rows = np.zeros(0, int)
        self.points = np.zeros((0, 2))
        # Which of the targets gives the points their classes.
        self.target_index = 0
        # There is one ScatterPlotItem for each pair of (class, is validation).
        self._scatter_items: dict[tuple[int, bool], Any] = {}
        self._ring = self.add_dots(theme.colours.accent, 24, hollow=True)
        self._ring.setZValue(5)
        self.enable_keyboard_pointer()

    def add_controls(self, top_left: QWidget, top_right: QWidget, below: QWidget) -> None:
        """Put controls around the plot. This is for those that cannot be made before the plot."""
        top = factory.row(top_left, top_right, spacing=0)
        top.setStretch(0, 1)
        self.main_layout.insertLayout(0, top)
        self.main_layout.addWidget(below)

    def show_points(self, rows: Array, points: Array) -> list[LegendEntry]:
        """Draw these rows at these points, by the target's class. Return the legend's entries."""
        compiled = self.session.snapshot.compiled
        if not compiled.architecture.heads[self.target_index].is_class:
            return self.show_without_classes(rows, points)
        target = compiled.targets[self.target_index]
        names = target.classes[:_MOST_CLASSES_IN_LEGEND]
        has_words = target.data.rows.words[target.columns[0]]
        if not has_words and len(target.columns) == 1 and len(names) <= 6:
            # A class that is only a number reads better as "y = 1".
            column_name = self.session.formatter.column_name(target.name)
            names = [f"{column_name} = {name}" for name in names]
        classes = classes_of_rows(compiled, rows, self.target_index)
        return self.show_classes(rows, points, classes, names)

    def show_without_classes(self, rows: Array, points: Array) -> list[LegendEntry]:
        """Draw these rows at these points, all as circles. Return the legend's entries."""
        return self.show_classes(rows, points, np.full(len(rows), _NO_CLASS), [])

    def show_classes(
        self, rows: Array, points: Array, classes: Array, class_names: list[str]
    ) -> list[LegendEntry]:
        """Draw these rows at these points, each with a class index. Return the legend's entries."""
        examples = self.session.snapshot.compiled.examples
        self.rows = rows
        self.points = clip_for_drawing(points)
        is_validation = examples.sets[rows] == VALIDATION
        size = _point_size(len(rows))
        groups = zip(classes.tolist(), is_validation.tolist(), strict=True)
        # The items of earlier calls are visited too, so that those with no points are emptied.
        for class_index, is_hollow in {*self._scatter_items, *groups}:
            in_group = (classes == class_index) & (is_validation == is_hollow)
            self._scatter_item(class_index, is_hollow).setData(pos=self.points[in_group], size=size)

        entries = [
            LegendEntry(name, theme.class_colour(index), symbol_of(index))
            for index, name in enumerate(class_names)
        ]
        if not entries:
            entries.append(LegendEntry(tr("training"), theme.colours.ink, "o"))
        if is_validation.any():
            entries.append(LegendEntry(tr("validation"), theme.colours.faint, "o", hollow=True))
        if len(rows) < sum(examples.counts[:TEST]):
            entries.append(LegendEntry(tr("{n} of the examples", n=show_count(len(rows)))))
        return entries

    def tint_points(self, shades: Array) -> None:
        """Colour points that have no classes, given one 0xffRRGGBB value for each."""
        is_validation = self.session.snapshot.compiled.examples.sets[self.rows] == VALIDATION
        # pyqtgraph draws a symbol once for each pen or brush, so points of one shade share theirs.
        colours = {shade: QColor(shade) for shade in set(shades.tolist())}
        if hollow_points := self._scatter_items.get((_NO_CLASS, True)):
            # A middling value has the card's own colour, so an outline of it would be invisible.
            is_light_theme = theme.colour(theme.colours.card).lightnessF() > 0.5
            darkening = 130 if is_light_theme else 50
            pens = {
                shade: theme.pen(colour.darker(darkening).name(), 2)
                for shade, colour in colours.items()
            }
            hollow_points.setPen([pens[shade] for shade in shades[is_validation].tolist()])
        if filled_points := self._scatter_items.get((_NO_CLASS, False)):
            brushes = {shade: QBrush(colour) for shade, colour in colours.items()}
            filled_points.setBrush([brushes[shade] for shade in shades[~is_validation].tolist()])
            filled_points.setPen(theme.pen(theme.colours.ink))

    def label_category_axes(self) -> None:
        """Write names instead of numbers along each axis of the session's plane that needs them."""
        plane = self.session.plane
        data = plane.examples.data
        for axis, column in zip_longest((self.x_axis, self.y_axis), plane.axes):
            is_category = column is not None and data.is_category(column)
            if is_category:
                codes = plane.distinct_values(column).tolist()[:_MOST_CATEGORY_TICKS]
                axis.setTicks([[(code, class_name(data, column, code)[:10]) for code in codes]])
            else:
                axis.setTicks(None)
            if axis is self.y_axis:
                axis.thickness = 92 if is_category else LEFT_THICKNESS
                axis.rescale()

    def show_ring(self, point: Array | None) -> None:
        """Put the ring on a point. It is hidden if there is none, and while training races."""
        is_shown = (
            point is not None
            and not self.session.playback.is_playing_fast
            and bool(np.isfinite(point).all())
        )
        self._ring.setVisible(is_shown)
        if is_shown:
            self._ring.setData(pos=clip_for_drawing(np.array([point])))

    def ring_current_example(self, points: Array) -> None:
        """Ring the example that the canvas shows, given the point of each of `self.rows`."""
        matches = points[self.rows == self.session.snapshot.row]
        self.show_ring(matches[0] if len(matches) else None)

    def landmarks(self) -> Array:
        return self.points

    def clicked(self, x: float, y: float) -> None:
        index = self.index_under(self.points, x, y)
        if index is None:
            self.clicked_empty_space(x, y)
        else:
            self.session.probe(int(self.rows[index]))

    def clicked_empty_space(self, x: float, y: float) -> None:
        """Respond to a click that hit no example. By default nothing happens."""

    def probe_point(self, x: float, y: float) -> None:
        """Try the network on the inputs that a point of the session's plane stands for."""
        if self.session.allows("edit_inputs"):
            plane = self.session.plane
            self.session.probe(plane.cells(plane.tidy(x, y))[0])

    def _scatter_item(self, class_index: int, is_hollow: bool) -> Any:
        """Return the item that draws one group of points, adding it to the plot if it is new."""
        if (class_index, is_hollow) not in self._scatter_items:
            has_class = class_index >= 0
            colour = theme.class_colour(class_index) if has_class else theme.colours.ink
            background = theme.colours.card
            item = pg.ScatterPlotItem(
                symbol=symbol_of(class_index) if has_class else "o",
                pen=theme.pen(colour, 1.2) if is_hollow else theme.pen(background, 0.8),
                brush=theme.colour(background if is_hollow else colour),
            )
            item.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
            self._scatter_items[class_index, is_hollow] = self.add(item)
        return self._scatter_items[class_index, is_hollow]


def _point_size(point_count: int) -> int:
    """Return the width of a point in pixels. The more points there are, the smaller they are."""
    if point_count <= 16:
        size = 14
    elif point_count <= 600:
        size = 8
    else:
        size = 5
    # Points grow more slowly than text does when the user zooms.
    return round(size * math.pow(theme.scale, 0.6))
