"""The plane, or the line, on which data is plotted, and a network's responses all over it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from neurosim.data.base import Data
from neurosim.data.columns import textbook_name
from neurosim.data.examples import EncodedExamples
from neurosim.data.split import TEST
from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import evaluate
from neurosim.engine.network import Network


@dataclass(frozen=True)
class Plane:
    """The one or two columns along which the data is plotted.

    With more inputs than axes it is a slice, in which each other column is held at one value.
    """

    examples: EncodedExamples
    # One or two columns of the table.
    axes: tuple[int, ...]
    # Other columns with their values. One that is not listed is held at its usual value.
    held: tuple[tuple[int, float], ...] = ()
    # Which of the targets is plotted.
    target: int = 0
    # Bounds that stay put while points are drawn.
    pinned: tuple[tuple[float, float], ...] = ()

    @staticmethod
    def of(examples: EncodedExamples) -> "Plane":
        """Return the plane of the first two columns that the network depends on."""
        return Plane(examples, tuple(varied_columns(examples)[:2]))

    def carried_to(self, examples: EncodedExamples) -> "Plane":
        """Return this plane on edited data, or the default one if the columns have changed."""
        if _layout(self.examples) != _layout(examples):
            return Plane.of(examples)
        plane = replace(self, examples=examples)
        if self.pinned:
            low, high = np.array(self.pinned).T
            points = plane.points[plane.rows]
            if examples.data.recipe or (points < low).any() or (points > high).any():
                return replace(plane, pinned=())
        return plane

    def with_axis(self, which: int, column: int) -> "Plane":
        """Put a column on one axis. Choosing the other axis's column swaps the two."""
        axes = [self.axes[which] if axis == column else axis for axis in self.axes]
        axes[which] = column
        return replace(self, axes=tuple(axes), pinned=())

    def holding(self, column: int, value: float) -> "Plane":
        """Return the slice in which a column is held at this value."""
        return replace(self, held=tuple((dict(self.held) | {column: value}).items()))

    def through(self, cells: Array) -> "Plane":
        """Return the slice in which this example lies."""
        filled = self.examples.encoder.filled(cells)
        others = (column for column in varied_columns(self.examples) if column not in self.axes)
        return replace(self, held=tuple((column, float(filled[column])) for column in others))

    def distinct_values(self, column: int) -> Array:
        """Return the different values that a column has in the rows in sight."""
        cells = self.examples.data.rows.values[self.rows, column]
        return np.unique(np.where(np.isnan(cells), self.examples.encoder.fill[column], cells))

    @property
    def names(self) -> list[str]:
        return [textbook_name(self.examples.data.columns[axis]) for axis in self.axes]

    @property
    def is_slice(self) -> bool:
        """Whether the network depends on more columns than are plotted."""
        return len(varied_columns(self.examples)) > len(self.axes)

    @cached_property
    def rows(self) -> Array:
        """The rows to plot. The test set stays out of sight."""
        return np.flatnonzero(self.examples.sets < TEST)

    @cached_property
    def points(self) -> Array:
        """Every row's coordinates, as [row, axis]."""
        cells = self.examples.data.rows.values[:, self.axes]
        return np.where(np.isnan(cells), self.examples.encoder.fill[list(self.axes)], cells)

    @cached_property
    def bounds(self) -> list[tuple[float, float]]:
        """The lowest and the highest value in sight, on each axis."""
        points = self.points[self.rows]
        margin = 0.5 if len(points) <= 8 else 0.1
        return list(self.pinned) or [padded(values, margin) for values in points.T]

    def cells(self, points: Array) -> Array:
        """Return whole rows of cells for points of the plane. A category takes its nearest code."""
        cells = np.tile(self.examples.encoder.fill, (len(points), 1))
        for column, value in self.held:
            cells[:, column] = value
        cells[:, self.axes] = points
        for axis in filter(self.examples.data.is_category, self.axes):
            levels = self.distinct_values(axis)
            midpoints = (levels[1:] + levels[:-1]) / 2
            cells[:, axis] = levels[np.searchsorted(midpoints, cells[:, axis])]
        return cells

    def tidy(self, x: float, y: float) -> Array:
        """Return a clicked point as one row, with no more digits than a pointer can mean."""
        point = [rounded(value, *span) for value, span in zip((x, y), self.bounds, strict=False)]
        return self.cells(np.array([point]))[:, self.axes]

    def ticks(self, side: int) -> list[Array]:
        """Return the middles of a grid's squares along each axis, for `side` squares a side."""
        return [low + (high - low) * (np.arange(side) + 0.5) / side for low, high in self.bounds]

    def respond(self, architecture: Architecture, weights: Array, side: int) -> Network:
        """Return a network that has predicted a grid, row by row from the bottom left."""
        # A picture needs few digits, unless a tie at a step or an overflow is at stake.
        activations = (*architecture.hidden_activations, architecture.heads[0].activation)
        has_step = any(ACTIVATIONS[name].is_step for name in activations)
        can_be_rough = (
            len(self.axes) == 2
            and not has_step
            and abs(weights).max() < 1e4
            and abs(np.array(self.bounds)).max() < 1e4
        )
        architecture = _in_precision(architecture, "float32" if can_be_rough else "float64")
        return evaluate(architecture, weights, _grid(self, side, architecture.dtype))


@lru_cache(maxsize=6)
def _grid(plane: Plane, side: int, dtype: str) -> Array:
    """Return the network's inputs for each square of a grid over the plane."""
    points = np.column_stack([axis.ravel() for axis in np.meshgrid(*plane.ticks(side))])
    return np.asfortranarray(plane.examples.encoder.encode(plane.cells(points), dtype))


@lru_cache(maxsize=2)
def varied_columns(examples: EncodedExamples) -> list[int]:
    """Return the columns that the network depends on, those of numbers first."""
    data = examples.data
    encoder = examples.encoder
    used = {*data.inputs, *(name for formula in encoder.formulas for name in formula.names)}
    columns = [column for column, name in enumerate(data.columns) if name in used]
    return sorted(columns, key=data.is_category)


def has_plane(data: Data) -> bool:
    """Return whether two inputs are worth plotting. Two pixels, positions or words are not."""
    return data.has_separate_inputs


def _layout(examples: EncodedExamples) -> object:
    """Return a key for what the columns are and how they are used."""
    data = examples.data
    return data.columns, data.targets, data.categories, varied_columns(examples)


def rounded(value: float, low: float, high: float) -> float:
    """Round a value to about a hundredth of a range, or finer."""
    # Adding 0.0 turns −0.0 into 0.0.
    return round(value, 2 - math.floor(math.log10(high - low or 1))) + 0.0


def padded(values: Array, margin: float = 0.1) -> tuple[float, float]:
    """Return the range of some values with a margin at each end, even if they are all equal."""
    low = float(values.min())
    high = float(values.max())
    padding = (high - low) * margin or max(abs(high) * margin, 0.5)
    return low - padding, high + padding


def crossing(line: Array, across: Sequence[float], up: Sequence[float]) -> Array:
    """Return the two points where the line a·x + b·y + c = 0 leaves a plot; none if it misses it.

    `across` and `up` are the plot's ranges of x and of y.
    """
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
    """Return a copy with another dtype. It is reused, because it caches what it has worked out."""
    return replace(architecture, dtype=dtype)
