"""The tools with which the user draws, sprays, moves and erases examples on a scatter plot.

They edit the project's data, even while the network trains. A "stroke" is one drag of the mouse,
and all of its edits are undone together.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from neurosim.data.base import Data
from neurosim.data.editing.cells import with_cells, with_class, with_more_rows, without_rows
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.lab.input_plane import rounded, varied_columns
from neurosim.language import tr, tr_noop
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

# Each tool's label and tooltip.
_TOOLS = {
    "draw": (tr_noop("Draw"), tr_noop("Click or drag on the plot to add examples")),
    "spray": (tr_noop("Spray"), tr_noop("Click or drag on the plot to add clouds of examples")),
    "move": (tr_noop("Move"), tr_noop("Drag an example to another place")),
    "erase": (tr_noop("Erase"), tr_noop("Click or drag over examples to delete them")),
}
_ADDING_TOOLS = ("draw", "spray")
# These three are in pixels. A stroke adds examples again once the mouse has moved by the gap.
_STROKE_GAP = 14
_SPRAY_DEVIATION = 13
_ERASER_RADIUS = 12
_POINTS_PER_SPRAY = 5
_MOST_CLASSES = 10


class Brush(QWidget):
    """A row of tool buttons. While one is on, it takes over the mouse events of a view's plot."""

    def __init__(self, view: PointsView, y_is_target: bool = False) -> None:
        """With `y_is_target`, the vertical axis is a numeric target instead of a second input."""
        super().__init__()
        self._view = view
        self._session = view.session
        self._y_is_target = y_is_target
        # The key of the tool that is on, or "" if none is.
        self.tool = ""
        # The class of new examples. One past the last class means that a class is to be added.
        self._class_index = 0
        # A token that identifies the stroke under way, or None between strokes.
        self._stroke: object = None
        self._last_position = QPointF()
        # The row of the example on which the stroke began, if it began on one.
        self._grabbed_row: int | None = None

        self.tools = {
            key: factory.tool_button(tr(label), partial(self._toggle, key), tr(tip))
            for key, (label, tip) in _TOOLS.items()
        }
        for button in self.tools.values():
            button.setCheckable(True)
        self.classes = flat_choice(
            self._choose_class, tr("Class"), tr("The class of the new examples.")
        )
        self.setLayout(factory.row(*self.tools.values(), self.classes, None, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        view.plot.viewport().installEventFilter(self)

    def choose(self, tool: str) -> None:
        """Turn on the tool with this key, or none if it is ""."""
        self.tool = tool
        self.refresh()

    def refresh(self) -> None:
        """Show the tools that suit the data, and turn off one that no longer does."""
        offered = self._offered_tools()
        if self.tool not in offered:
            self.tool = ""
        self.setVisible(bool(offered))
        for key, button in self.tools.items():
            button.setVisible(key in offered)
            button.setChecked(key == self.tool)

        needs_class = self.tool in _ADDING_TOOLS and not self._y_is_target
        self.classes.setVisible(needs_class)
        if needs_class:
            names = self._class_names()
            self._class_index = min(self._class_index, len(names) - 1)
            self.classes.present(dict(enumerate(names)), self._class_index)
        cursor = Qt.CursorShape.CrossCursor if self.tool else Qt.CursorShape.ArrowCursor
        self._view.plot.viewport().setCursor(cursor)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not self.tool:
            return False
        position = event.position()
        if not event.buttons() & Qt.MouseButton.LeftButton:
            self._stroke = None
        elif event.type() != QEvent.Type.MouseMove:
            self._begin_stroke(position)
        elif self.tool in _ADDING_TOOLS:
            distance_moved = (position - self._last_position).manhattanLength()
            if distance_moved < _STROKE_GAP:
                return True
        if self._stroke:
            self._last_position = position
            if not self._session.attempt(partial(self._apply_tool, position)):
                self._stroke = None
        return True

    def _offered_tools(self) -> list[str]:
        if not self._session.allows("edit_data"):
            return []
        # Examples can be added only if a click and the chosen class give all of their targets.
        has_one_target = len(self._session.project.data.targets) == 1
        has_classes = self._session.snapshot.compiled.targets[0].is_class
        can_add = has_one_target and (self._y_is_target or has_classes)
        return [key for key in _TOOLS if can_add or key not in _ADDING_TOOLS]

    def _class_names(self) -> list[str]:
        """Return the name of each class, followed by "new class" if one can be added."""
        compiled = self._session.snapshot.compiled
        target = compiled.targets[0]
        has_words = target.data.rows.words[target.columns[0]]
        prefix = "" if has_words else f"{self._session.formatter.column_name(target.name)} = "
        names = [prefix + name for name in target.classes]
        if len(names) < _MOST_CLASSES and not compiled.is_perceptron_or_adaline:
            names.append(tr("new class"))
        return names

    def _toggle(self, tool: str) -> None:
        self.choose("" if tool == self.tool else tool)

    def _choose_class(self, index: int) -> None:
        self._class_index = index

    def _begin_stroke(self, position: QPointF) -> None:
        self._stroke = object()
        self._grabbed_row = None
        # The axes would otherwise follow the data, and slide away under the mouse.
        plane = self._session.plane
        self._session.set_plane(replace(plane, pinned=tuple(plane.bounds)))
        x, y = self._view.point_at(position)
        index = self._view.index_under(self._view.points, x, y)
        if index is not None:
            self._grabbed_row = int(self._view.rows[index])

    def _apply_tool(self, position: QPointF) -> None:
        """Edit the data once, with the current tool at this position of the mouse."""
        data = self._session.project.data
        point = self._view.point_at(position)
        if self.tool == "erase":
            edited = self._erased(data, point)
        elif self.tool == "move":
            edited = self._moved(data, point)
        elif self.tool == "spray":
            edited = self._with_examples(data, self._sprayed_points(data, point))
        else:
            edited = self._with_examples(data, point[None])
        if edited is not data:
            change_data(self, self._session, edited, carry=True, stroke=self._stroke)
            # While training races, a view may skip a refresh, and its rows would be the old data's.
            self._view.refresh()

    def _erased(self, data: Data, point: Array) -> Data:
        offsets = (self._view.points - point) / (self._view.pixel_size * theme.scale)
        is_near = np.hypot(offsets[:, 0], offsets[:, 1]) < _ERASER_RADIUS
        return without_rows(data, self._view.rows[is_near].tolist())

    def _moved(self, data: Data, point: Array) -> Data:
        rows = self._rows_at(point[None])
        if self._grabbed_row is None or not len(rows):
            return data
        cells = {column: rows[0, column] for column in self._plotted_columns()}
        return with_cells(data, self._grabbed_row, cells)

    def _sprayed_points(self, data: Data, centre: Array) -> Array:
        """Return a cloud of points around a centre. The number of rows decides its random shape."""
        random = SeededRandom(0)
        offsets = random.normal(RandomStream.POINTS, len(data.rows), 2 * _POINTS_PER_SPRAY)
        pixel_size = self._view.pixel_size * theme.scale
        return np.asarray(centre + offsets.reshape(-1, 2) * _SPRAY_DEVIATION * pixel_size)

    def _with_examples(self, data: Data, points: Array) -> Data:
        """Return the data with a new example, of the chosen class, at each of these points."""
        rows = self._rows_at(points)
        if not len(rows):
            return data
        if not self._y_is_target:
            target = self._session.snapshot.compiled.targets[0]
            column = target.columns[0]
            if self._class_index < len(target.codes):
                code = target.codes[self._class_index]
            else:
                # A new class gets the first free letter, or the next number if they are numbers.
                words = {word.upper() for word in data.rows.words[column]}
                letter = next(letter for letter in "ABCDEFGHIJK" if letter not in words)
                name = letter if words else str(target.codes[-1] + 1)
                data, code = with_class(data, column, name)
            rows[:, column] = code
        return with_more_rows(data, rows)

    def _plotted_columns(self) -> list[int]:
        """Return the column of the data that each axis of the plot stands for."""
        columns = list(self._session.plane.axes)
        if self._y_is_target:
            target = self._session.snapshot.compiled.targets[self._view.target_index]
            columns.append(target.columns[0])
        return columns

    def _rows_at(self, points: Array) -> Array:
        """Return a row of cells for each point that is inside the axes. Unknown cells are NaN."""
        plane = self._session.plane
        low, high = np.array(self._view.view_box.viewRange()).T
        inside = points[((points >= low) & (points <= high)).all(axis=1)]
        rounded_points = np.reshape(
            [list(map(rounded, point, low, high)) for point in inside.tolist()], (-1, 2)
        )
        cells = plane.cells(rounded_points[:, : len(plane.axes)])
        input_columns = varied_columns(plane.examples)
        rows = np.full_like(cells, np.nan)
        rows[:, input_columns] = cells[:, input_columns]
        if self._y_is_target:
            rows[:, self._plotted_columns()[-1]] = rounded_points[:, 1]
        return rows
