"""The plane, or the line, on which data is plotted, and a network's responses all over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from neurosim.data.base import Data
from neurosim.data.columns import pretty
from neurosim.data.examples import EncodedExamples
from neurosim.data.split import TEST
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import evaluate
from neurosim.engine.network import Network


@dataclass(frozen=True)
class Plane:
    """With more inputs than axes it is a slice: each other column is held at one value."""

    examples: EncodedExamples
    # One or two columns of the table.
    axes: tuple[int, ...]
    held: tuple[tuple[int, float], ...] = ()
    # Which of the targets is plotted.
    target: int = 0
    # Bounds that stay put while points are drawn.
    pinned: tuple[tuple[float, float], ...] = ()

    @staticmethod
    def of(examples: EncodedExamples) -> "Plane":
        return Plane(examples, tuple(varied_columns(examples)[:2]))

    def carried_to(self, examples: EncodedExamples) -> "Plane":
        """The same axes and held values on edited data, if it has the same columns."""
        old, new = self.examples, examples
        if _layout(old) != _layout(new):
            return Plane.of(examples)
        plane = replace(self, examples=examples)
        if self.pinned:
            low, high = np.array(self.pinned).T
            points = plane.points[plane.rows]
            if new.data.recipe or (points < low).any() or (points > high).any():
                return replace(plane, pinned=())
        return plane

    def with_axis(self, which: int, column: int) -> "Plane":
        """Choosing the other axis's column swaps the two."""
        axes = [self.axes[which] if axis == column else axis for axis in self.axes]
        axes[which] = column
        return replace(self, axes=tuple(axes), pinned=())

    def holding(self, column: int, value: float) -> "Plane":
        return replace(self, held=tuple((dict(self.held) | {column: value}).items()))

    def through(self, cells: Array) -> "Plane":
        """The slice in which this example lies."""
        filled = self.examples.encoder.filled(cells)
        others = (column for column in varied_columns(self.examples) if column not in self.axes)
        return replace(self, held=tuple((column, float(filled[column])) for column in others))

    def levels(self, column: int) -> Array:
        """The different values that a column has in the rows in sight."""
        cells = self.examples.data.rows.values[self.rows, column]
        return np.unique(np.where(np.isnan(cells), self.examples.encoder.fill[column], cells))

    @property
    def names(self) -> list[str]:
        return [pretty(self.examples.data.columns[axis]) for axis in self.axes]

    @property
    def is_slice(self) -> bool:
        return len(varied_columns(self.examples)) > len(self.axes)

    @cached_property
    def rows(self) -> Array:
        """The rows to plot. The test set stays out of sight."""
        return np.flatnonzero(self.examples.sets < TEST)

    @cached_property
    def points(self) -> Array:
        """Every row's place, with a column an axis."""
        cells = self.examples.data.rows.values[:, self.axes]
        return np.where(np.isnan(cells), self.examples.encoder.fill[list(self.axes)], cells)

    @cached_property
    def bounds(self) -> list[tuple[float, float]]:
        points = self.points[self.rows]
        margin = 0.5 if len(points) <= 8 else 0.1
        return list(self.pinned) or [padded(values, margin) for values in points.T]

    def cells(self, points: Array) -> Array:
        """Whole rows of cells for points of the plane."""
        cells = np.tile(self.examples.encoder.fill, (len(points), 1))
        for column, value in self.held:
            cells[:, column] = value
        cells[:, self.axes] = points
        for axis in filter(self.examples.data.is_category, self.axes):
            levels = self.levels(axis)
            cells[:, axis] = levels[np.searchsorted((levels[1:] + levels[:-1]) / 2, cells[:, axis])]
        return cells

    def tidy(self, x: float, y: float) -> Array:
        """A point that was clicked, as one row with no more digits than a pointer can mean."""
        point = [rounded(value, *span) for value, span in zip((x, y), self.bounds, strict=False)]
        return self.cells(np.array([point]))[:, self.axes]

    def ticks(self, side: int) -> list[Array]:
        """The middles of a grid's squares, along each axis."""
        return [low + (high - low) * (np.arange(side) + 0.5) / side for low, high in self.bounds]

    def respond(self, architecture: Architecture, weights: Array, side: int) -> Network:
        """A network that has predicted a grid, row by row from the bottom left."""
        # A picture needs few digits, unless a tie at a step or an overflow is at stake.
        jumps = any(
            ACTIVATIONS[a].jump
            for a in (*architecture.hidden_activations, architecture.heads[0].activation)
        )
        rough = (
            len(self.axes) == 2
            and not jumps
            and abs(weights).max() < 1e4
            and abs(np.array(self.bounds)).max() < 1e4
        )
        architecture = _in_precision(architecture, "float32" if rough else "float64")
        return evaluate(architecture, weights, _grid(self, side, architecture.dtype))


@lru_cache(maxsize=6)
def _grid(plane: Plane, side: int, dtype: str) -> Array:
    points = np.column_stack([axis.ravel() for axis in np.meshgrid(*plane.ticks(side))])
    return np.asfortranarray(plane.examples.encoder.encode(plane.cells(points), dtype))


@lru_cache(maxsize=2)
def varied_columns(examples: EncodedExamples) -> list[int]:
    """The columns that the network depends on, those of numbers first."""
    data, encoder = examples.data, examples.encoder
    used = {*data.inputs, *(name for formula in encoder.formulas for name in formula.names)}
    return sorted((i for i, name in enumerate(data.columns) if name in used), key=data.is_category)


def has_plane(data: Data) -> bool:
    """Two pixels, two positions or two words make no plane worth plotting."""
    return not (data.image or data.sequence or data.series or data.sentences)


def _layout(examples: EncodedExamples) -> object:
    data = examples.data
    return data.columns, data.targets, data.categories, varied_columns(examples)


def rounded(value: float, low: float, high: float) -> float:
    """To about a hundredth of a range, or finer."""
    return round(value, 2 - math.floor(math.log10(high - low or 1))) + 0.0


def padded(values: Array, margin: float = 0.1) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    room = (high - low) * margin or max(abs(high) * margin, 0.5)
    return low - room, high + room


def crossing(line: Array, across: Sequence[float], up: Sequence[float]) -> Array:
    """The two points at which a line leaves the plot; none if it misses it."""
    a, b, c = floats(line).astype(float)
    with np.errstate(all="ignore"):
        points = np.array(
            [(x, -(a * x + c) / b) for x in across] + [(-(b * y + c) / a, y) for y in up]
        )
    low, high = np.array([across, up]).T
    inside = points[((points >= low - 1e-9) & (points <= high + 1e-9)).all(axis=1)]
    return np.unique(inside, axis=0)[[0, -1]] if len(inside) else inside


@lru_cache(maxsize=4)
def _in_precision(architecture: Architecture, dtype: str) -> Architecture:
    """A shape remembers what it has worked out, so each frame gets the same one."""
    return replace(architecture, dtype=dtype)
