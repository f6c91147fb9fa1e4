"""Drawing, spraying, moving and erasing a plot's points, even while the network trains."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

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
from neurosim.ui.state.commands.data_edits import change_data
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import flat_choice

if TYPE_CHECKING:
    from neurosim.ui.plots.parts.points import PointsView

TOOLS = {
    "draw": (tr_noop("Draw"), tr_noop("Click or drag on the plot to add examples")),
    "spray": (tr_noop("Spray"), tr_noop("Click or drag on the plot to add clouds of examples")),
    "move": (tr_noop("Move"), tr_noop("Drag an example to another place")),
    "erase": (tr_noop("Erase"), tr_noop("Click or drag over examples to delete them")),
}
# In pixels: between two dabs of a stroke, a spray's spread, and the eraser's reach.
_GAP, _SPREAD, _REACH = 14, 13, 12
_SPRAYED = 5
_MOST_CLASSES = 10


class Brush(QWidget):
    """The row of tools. With none of them on, a click tries a point on the network."""

    def __init__(self, view: "PointsView", heights: bool = False) -> None:
        """With `heights`, the plot's vertical axis is the target."""
        super().__init__()
        self._view, self._session, self._heights = view, view.session, heights
        self.tool, self._class_index = "", 0
        self.tools = {
            key: factory.tool(tr(name), partial(self._toggle, key), tr(tip))
            for key, (name, tip) in TOOLS.items()
        }
        for button in self.tools.values():
            button.setCheckable(True)
        self.classes = flat_choice(self._pick, tr("Class"), tr("The class of the new examples."))
        self.setLayout(factory.row(*self.tools.values(), self.classes, None, spacing=0))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._stroke: object = None
        self._last, self._held = QPointF(), -1
        view.plot.viewport().installEventFilter(self)

    def choose(self, tool: str) -> None:
        self.tool = tool
        self.refresh()

    def refresh(self) -> None:
        session, targets = self._session, self._session.snapshot.compiled.targets
        target, unlocked = targets[0], session.allows("edit_data")
        # A click must say all there is to say about a new example's targets.
        adds = len(session.project.data.targets) == 1 and (self._heights or bool(target.levels))
        offered = [key for key in TOOLS if unlocked and (adds or key in ("move", "erase"))]
        self.tool = self.tool if self.tool in offered else ""
        self.setVisible(unlocked)
        for key, button in self.tools.items():
            button.setVisible(key in offered)
            button.setChecked(key == self.tool)
        self.classes.setVisible(sorts := self.tool in ("draw", "spray") and not self._heights)
        if sorts:
            before = (
                ""
                if target.data.rows.words[target.columns[0]]
                else f"{session.formatter.column_name(target.name)} = "
            )
            names = {index: before + name for index, name in enumerate(target.classes)}
            if len(names) < _MOST_CLASSES and not session.snapshot.compiled.has_step_rule:
                names[len(names)] = tr("new class")
            self._class_index = min(self._class_index, len(names) - 1)
            self.classes.present(names, self._class_index)
        shape = Qt.CursorShape.CrossCursor if self.tool else Qt.CursorShape.ArrowCursor
        self._view.plot.viewport().setCursor(shape)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent) or not self.tool:
            return False
        place, left = event.position(), bool(event.buttons() & Qt.MouseButton.LeftButton)
        if left and event.type() != QEvent.Type.MouseMove:
            self._stroke, self._held = object(), -1
            plane = self._session.plane
            self._session.set_plane(replace(plane, pinned=tuple(plane.bounds)))
            if (index := self._view.nearest(self._view.points, *self._point(place))) is not None:
                self._held = int(self._view.rows[index])
        elif not left:
            self._stroke = None
        elif self.tool in ("draw", "spray") and (place - self._last).manhattanLength() < _GAP:
            return True
        if self._stroke:
            self._last = place
            if not self._session.attempt(partial(self._dab, place)):
                self._stroke = None
        return True

    def _toggle(self, tool: str) -> None:
        self.choose("" if tool == self.tool else tool)

    def _pick(self, index: int) -> None:
        self._class_index = index

    def _point(self, place: QPointF) -> Array:
        point = self._view.view_box.mapSceneToView(self._view.plot.mapToScene(place.toPoint()))
        return np.array([point.x(), point.y()])

    def _dab(self, place: QPointF) -> None:
        data, point = self._session.project.data, self._point(place)
        pixel = self._view.pixel * theme.scale
        if self.tool == "erase":
            near = np.hypot(*((self._view.points - point) / pixel).T) < _REACH
            data = without_rows(data, self._view.rows[near].tolist())
        elif self.tool == "move":
            for cells in self._cells(point[None])[: self._held >= 0]:
                data = with_cells(data, self._held, {c: cells[c] for c in self._placed()})
        else:
            offsets = (
                SeededRandom(0)
                .normal(RandomStream.POINTS, len(data.rows), 2 * _SPRAYED)
                .reshape(-1, 2)
            )
            points = point + offsets * _SPREAD * pixel if self.tool == "spray" else point[None]
            data = self._with_points(data, self._cells(points))
        if data is not self._session.project.data:
            change_data(self, self._session, data, carry=True, stroke=self._stroke)
            # While it races, a view may skip a frame, and its rows would be the old table's.
            self._view.refresh()

    def _placed(self) -> list[int]:
        """The columns that a place on the plot stands for."""
        plane = self._session.plane
        target = self._session.snapshot.compiled.targets[self._view.target]
        return [*plane.axes, *target.columns[: self._heights]]

    def _cells(self, points: Array) -> Array:
        """Rows for those of the points that lie inside the plot."""
        plane, spans = self._session.plane, self._view.view_box.viewRange()
        low, high = np.array(spans).T
        inside = points[((points >= low) & (points <= high)).all(axis=1)].tolist()
        tidy = np.reshape([list(map(rounded, point, low, high)) for point in inside], (-1, 2))
        known, cells = varied_columns(plane.examples), plane.cells(tidy[:, : len(plane.axes)])
        rows = np.full_like(cells, np.nan)
        rows[:, known] = cells[:, known]
        if self._heights:
            rows[:, self._placed()[-1]] = tidy[:, 1]
        return rows

    def _with_points(self, data: Data, cells: Array) -> Data:
        target = self._session.snapshot.compiled.targets[0]
        column, codes = target.columns[0], target.codes
        if not len(cells):
            return data
        if not self._heights and self._class_index < len(codes):
            cells[:, column] = codes[self._class_index]
        elif not self._heights:
            taken = {word.upper() for word in data.rows.words[column]}
            letter = next(letter for letter in "ABCDEFGHIJK" if letter not in taken)
            name = letter if taken else str(codes[-1] + 1)
            data, cells[:, column] = with_class(data, column, name)
        return with_more_rows(data, cells)
