"""`PictureSet`, which holds pictures as one array of pixels, beside their labels.

Pictures can also be seen as a table with a named column for each pixel. That table is made only
when it is asked for: to show the examples, to edit them, or to save them. Training needs none.
"""

import math
import re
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
        # Whether the pixels were taken from a table, as a file's are, which they then keep.
        self.is_from_table = False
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
        pictures.is_from_table = True
        return pictures

    @property
    def flat_pixels(self) -> Array:
        """The pixels with the shape (pictures, channels · height · width)."""
        return self._flat.values

    @property
    def column_count(self) -> int:
        """The number of pixels in a picture, and of labels."""
        return math.prod(self.pixels.shape[1:]) + len(self.label_names)

    @property
    def pixel_places(self) -> Array:
        """The indices of the pixels among `columns`."""
        return np.delete(np.arange(self.column_count), self.label_places)

    @property
    def has_label_named_like_pixel(self) -> bool:
        """Whether a label has a name such as pixel7, which a pixel's column may have too."""
        return any(re.fullmatch(r"(pixel|red|green|blue)\d+", name) for name in self.label_names)

    def cells(self, rows: Array | slice) -> Array:
        """Return these pictures' pixels and labels, with a row each, in the order of `columns`."""
        if self.is_from_table:
            return self.rows.values[rows]
        labels = self.labels.values[rows]
        return np.hstack([self.flat_pixels[rows], labels], dtype=labels.dtype)

    @cached_property
    def label_at(self) -> dict[int, int]:
        """For each label's index among `columns`: its index among `labels`."""
        return {place: label for label, place in enumerate(self.label_places)}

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
        # Pictures that came from a table have kept it, and never get here.
        return Rows(self.cells(slice(None)), self._flat.words + self.labels.words)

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
