"""`PictureSet`, which holds pictures as one array of pixels, beside their labels.

The rest of the program also sees pictures as a table with a column for each pixel, and saves them
so. That table is made only when it is asked for.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array


class TableLayout(NamedTuple):
    """The columns of the table that pictures came from, and where their labels stood in it."""

    columns: tuple[str, ...]
    label_places: tuple[int, ...]


class PictureSet:
    """Pictures of one size and their labels, such as their classes. It is read-only.

    `pixels` has the shape (pictures, channels, height, width). A pixel has no name and no column
    until `columns` or `rows` is asked for.
    """

    def __init__(
        self,
        pixels: Array,
        label_names: tuple[str, ...],
        labels: Rows,
        layout: TableLayout | None = None,
    ) -> None:
        self.pixels = pixels
        self.pixels.flags.writeable = False
        self.label_names = label_names
        self.labels = labels
        # None for the usual layout: the numbered pixels, and then the labels.
        self._layout = layout
        # The same pixels with a row a picture, as which they are compared.
        self._flat = Rows(pixels.reshape(len(pixels), -1))

    @staticmethod
    def from_table(
        columns: tuple[str, ...], rows: Rows, label_places: list[int], maps: tuple[int, ...]
    ) -> "PictureSet":
        """Take all the columns but the labels as pixels, without a copy if they stand together."""
        places = np.delete(np.arange(len(columns)), label_places)
        if places[-1] - places[0] + 1 == len(places):
            pixels = rows.values[:, places[0] : places[-1] + 1]
        else:
            pixels = rows.values.take(places, axis=1)
        names = tuple(columns[place] for place in label_places)
        labels = Rows(rows.values[:, label_places], [rows.words[place] for place in label_places])
        is_usual = columns == _pixel_names(maps) + names
        layout = None if is_usual else TableLayout(columns, tuple(label_places))
        pictures = PictureSet(pixels.reshape(len(rows), *maps), names, labels, layout)
        # The table exists already, so it fills the two cached properties.
        pictures.columns = columns
        pictures.rows = rows
        return pictures

    @property
    def label_places(self) -> list[int]:
        """The indices of the labels among `columns`."""
        if self._layout:
            return list(self._layout.label_places)
        first = math.prod(self.pixels.shape[1:])
        return list(range(first, first + len(self.label_names)))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """A name for each pixel and each label."""
        if self._layout:
            return self._layout.columns
        return _pixel_names(self.pixels.shape[1:]) + self.label_names

    @cached_property
    def rows(self) -> Rows:
        """The pictures as a table with these `columns`."""
        # Pictures with a layout came from a table, and have kept it.
        values = np.hstack([self._flat.values, self.labels.values], dtype=self.labels.values.dtype)
        return Rows(values, self._flat.words + self.labels.words)

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        return (
            isinstance(other, PictureSet)
            and self.pixels.shape == other.pixels.shape
            and self.label_names == other.label_names
            and self._layout == other._layout
            and self.labels == other.labels
            and self._flat == other._flat
        )

    def __hash__(self) -> int:
        return hash(self.pixels.shape)


def _pixel_names(maps: tuple[int, ...]) -> tuple[str, ...]:
    """Return the usual names of the pixels: pixel0, pixel1, … or red0, …, green0, …, blue0, …."""
    channels, height, width = maps
    if channels != 3:
        return tuple(f"pixel{number}" for number in range(channels * height * width))
    colours = ("red", "green", "blue")
    return tuple(f"{colour}{number}" for colour in colours for number in range(height * width))
