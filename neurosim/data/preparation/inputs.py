"""From a matrix of cells, with a row for each example, to a network's inputs and targets."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

Array = np.ndarray[Any, Any]


def cell_matrix(
    names: Sequence[str], rows: Sequence[Sequence[Any]], categories: Mapping[str, Sequence[str]]
) -> Array:
    """Turn rows into a matrix. A category becomes its place in its list, and a gap becomes NaN."""
    matrix = np.empty((len(rows), len(names)))
    for index, name in enumerate(names):
        places = {word: place for place, word in enumerate(categories.get(name, ()))}
        cells = (row[index] for row in rows)
        matrix[:, index] = [places.get(cell) if isinstance(cell, str) else cell for cell in cells]
    return matrix


class TableInputs(NamedTuple):
    """Turns cells into inputs: it fills the gaps, one-hot encodes, adds features and scales.

    `names` and `fill` have an item for each column of cells. Input k is the cell in column
    `columns[k]`, or, if `codes[k]` is a number, 1 where that cell equals it and 0 elsewhere.
    """

    names: Sequence[str]
    fill: Array
    columns: Array
    codes: Array
    features: Sequence[Callable[[Mapping[str, Array]], Array]] = ()
    mean: Array | None = None
    spread: Array | None = None

    def filled(self, cells: Array) -> Array:
        """Put the training rows' mean, or their commonest category, in place of each NaN."""
        missing = np.isnan(cells)
        return np.where(missing, self.fill, cells) if missing.any() else cells

    def unscaled(self, cells: Array) -> Array:
        """Return the inputs in the columns' own units. The shape is (examples, inputs)."""
        cells = self.filled(cells)
        inputs = cells.take(self.columns, axis=1).astype(float, copy=False)
        one_hot = np.flatnonzero(~np.isnan(self.codes))
        inputs[:, one_hot] = inputs[:, one_hot] == self.codes[one_hot]
        if not self.features:
            return inputs
        by_name = dict(zip(self.names, cells.T, strict=True))
        feature_values = [
            np.broadcast_to(feature(by_name), len(cells)) for feature in self.features
        ]
        return np.column_stack([inputs, *feature_values])

    def scaled(self, cells: Array) -> Array:
        """Return the inputs as the network sees them. The shape is (examples, inputs)."""
        inputs = self.unscaled(cells)
        if self.mean is not None and self.spread is not None:
            inputs -= self.mean
            inputs /= self.spread
        return inputs


def pad(values: Array, is_given: Array) -> tuple[Array, Array]:
    """Put zeros after each sequence's last given position. Return the sequences and their lengths.

    `values` has the shape (examples, units, positions), and `is_given` (examples, positions).
    """
    positions = np.arange(1, is_given.shape[1] + 1)
    lengths = np.where(is_given, positions, 0).max(axis=1, initial=1)
    return np.where(positions <= lengths[:, None, None], values, 0), lengths


def number_sequences(table: TableInputs, cells: Array, length: int) -> tuple[Array, Array]:
    """Return scaled sequences, with the shape (examples, units, positions), and their lengths."""
    shape = (len(cells), len(table.columns) // length, length)
    is_given = np.asarray(~np.isnan(cells[:, table.columns]).reshape(shape).all(axis=1))
    return pad(table.scaled(cells).reshape(shape), is_given)


def token_sequences(tokens: Array) -> tuple[Array, Array]:
    """Return sequences of tokens and their lengths. In those given, -1 marks an empty position."""
    padded, lengths = pad(tokens.clip(0)[:, None], tokens >= 0)
    return padded[:, 0], lengths


def number_targets(cells: Array, mean: float = 0, spread: float = 1) -> Array:
    """Scale targets that are numbers by the training rows' mean and spread."""
    return (cells - mean) / spread


def class_targets(cells: Array, codes: Sequence[float], no: float = 0, yes: float = 1) -> Array:
    """Turn a column of classes into one output for each code: `yes` where it is, else `no`."""
    return np.where(cells == np.array(codes), yes, no).astype(float)
