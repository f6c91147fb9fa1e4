"""The plane, or the line, on which data is plotted, and a network's responses all over it."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from neurosim.data.encoding import Examples, pretty
from neurosim.data.split import TEST
from neurosim.engine.network import Network
from neurosim.engine.pencil import Array
from neurosim.engine.scores import evaluate
from neurosim.engine.settings import Shape


@dataclass(frozen=True)
class Plane:
    """With more inputs than axes it is a slice: each other column is held at one value."""

    examples: Examples
    # One or two columns of the table.
    axes: tuple[int, ...]
    held: tuple[tuple[int, float], ...] = ()

    @staticmethod
    def of(examples: Examples) -> "Plane":
        return Plane(examples, tuple(varied_columns(examples)[:2]))

    def carried_to(self, examples: Examples) -> "Plane":
        """The same axes and held values on edited data, if it has the same columns."""
        old, new = self.examples, examples
        if old.data.columns == new.data.columns and varied_columns(old) == varied_columns(new):
            return replace(self, examples=examples)
        return Plane.of(examples)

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
        return [padded(values, 0.5 if len(points) <= 8 else 0.1) for values in points.T]

    def cells(self, points: Array) -> Array:
        """Whole rows of cells for points of the plane."""
        cells = np.tile(self.examples.encoder.fill, (len(points), 1))
        for column, value in self.held:
            cells[:, column] = value
        cells[:, self.axes] = points
        return cells

    def tidy(self, x: float, y: float) -> Array:
        """A point that was clicked, as one row with no more digits than a pointer can mean."""
        point = []
        for value, axis, (low, high) in zip((x, y), self.axes, self.bounds, strict=False):
            digits = (
                0
                if self.examples.data.is_category(axis)
                else 2 - math.floor(math.log10(high - low))
            )
            point.append(round(value, digits) + 0.0)
        return np.array([point])

    def ticks(self, side: int) -> list[Array]:
        """The middles of a grid's squares, along each axis."""
        return [low + (high - low) * (np.arange(side) + 0.5) / side for low, high in self.bounds]

    def respond(self, shape: Shape, weights: Array, side: int) -> Network:
        """A network that has predicted a grid, row by row from the bottom left."""
        shape = replace(shape, dtype=shape.dtype.replace("object", "float64"))
        return evaluate(shape, weights, _grid(self, side, shape.dtype))


@lru_cache(maxsize=6)
def _grid(plane: Plane, side: int, dtype: str) -> Array:
    points = np.column_stack([axis.ravel() for axis in np.meshgrid(*plane.ticks(side))])
    return np.asfortranarray(plane.examples.encoder.encode(plane.cells(points), dtype))


@lru_cache(maxsize=2)
def varied_columns(examples: Examples) -> list[int]:
    """The columns that the network depends on, those of numbers first."""
    data, encoder = examples.data, examples.encoder
    used = {*data.inputs, *(name for formula in encoder.formulas for name in formula.names)}
    return sorted((i for i, name in enumerate(data.columns) if name in used), key=data.is_category)


def padded(values: Array, margin: float = 0.1) -> tuple[float, float]:
    low, high = float(values.min()), float(values.max())
    room = (high - low) * margin or max(abs(high) * margin, 0.5)
    return low - room, high + room
