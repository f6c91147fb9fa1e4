"""Pictures of one size, with their classes or other labels."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data, DataKind
from neurosim.data.checks import BadKey, check_columns
from neurosim.data.copies import first_with_same_inputs, first_with_same_pixels
from neurosim.data.encoder import Encoder, PlainInputs
from neurosim.data.options import Augmentation
from neurosim.data.pictures.augmenting import alter_pictures
from neurosim.data.pictures.pixels import PictureSet
from neurosim.data.rows import Rows
from neurosim.data.table.data import TableData
from neurosim.engine.arithmetic import Array
from neurosim.engine.example_sources import Augment
from neurosim.language import InputError, tr


class PictureData(Data, frozen=True):
    """Examples whose inputs are the pixels of a picture, channel by channel and row by row.

    Checking, splitting, encoding and predicting read the arrays in `pictures`. `columns`, `rows`
    and `inputs` make a table with a named column for each pixel, so they are kept for showing,
    editing and saving, and for an autoencoder, whose targets are those columns.
    """

    kind: ClassVar[DataKind] = "pictures"
    can_autoencode: ClassVar[bool] = True

    pictures: PictureSet
    # The shape as it is shown and saved: the height and the width, perhaps after the channels.
    image: tuple[int, ...]

    @staticmethod
    def of(table: Data, image: tuple[int, ...]) -> "PictureData":
        """Return a table with its inputs taken as pixels, or raise BadKey if they do not fit."""
        if not fits_image(table, image):
            raise BadKey("data.image", _pixel_columns_message())
        inputs = set(table.inputs)
        labels = [place for place, name in enumerate(table.columns) if name not in inputs]
        maps = image if len(image) == 3 else (1, *image)
        pictures = PictureSet.from_table(table.columns, table.rows, labels, maps)
        return table.recast(PictureData, pictures=pictures, image=image)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.pictures.columns

    @property
    def rows(self) -> Rows:
        return self.pictures.rows

    def with_cells(self, rows: Rows, columns: tuple[str, ...] | None = None) -> Self:
        labels = self.pictures.label_places
        pictures = PictureSet.from_table(columns or self.columns, rows, labels, self.maps)
        return replace(self, pictures=pictures)

    @property
    def maps(self) -> tuple[int, ...]:
        return self.pictures.pixels.shape[1:]

    @property
    def column_count(self) -> int:
        return self.pictures.column_count

    @property
    def row_count(self) -> int:
        return len(self.pictures.pixels)

    @property
    def input_indices(self) -> list[int]:
        return list(self.pictures.pixel_places.tolist())

    def column_name(self, column: int) -> str:
        label = self.pictures.label_at.get(column)
        return super().column_name(column) if label is None else self.pictures.label_names[label]

    def column_words(self, column: int) -> tuple[str, ...]:
        label = self.pictures.label_at.get(column)
        return super().column_words(column) if label is None else self.pictures.labels.words[label]

    def cells_in_columns(self, columns: Sequence[int]) -> Array:
        label_at = self.pictures.label_at
        if not all(column in label_at for column in columns):
            return super().cells_in_columns(columns)
        return self.pictures.labels.values[:, [label_at[column] for column in columns]]

    def cells_in_rows(self, rows: Array | slice) -> Array:
        return self.pictures.cells(rows)

    def column_indices(self, names: tuple[str, ...]) -> list[int]:
        place_of = dict(zip(self.pictures.label_names, self.pictures.label_places, strict=True))
        if not all(name in place_of for name in names):
            return super().column_indices(names)
        return [place_of[name] for name in names]

    def check(self) -> None:
        if self.only_labels_need_checking():
            check_columns(self._labels())
            return
        super().check()
        has_label_as_input = not set(self.pictures.label_names).isdisjoint(self.inputs)
        if has_label_as_input or not fits_image(self, self.image):
            raise BadKey("data.image", _pixel_columns_message())

    @property
    def is_users_own(self) -> bool:
        return super().is_users_own or not self.source

    def has_target(self) -> Array:
        return super().has_target() if self.autoencode else self._labels().has_target()

    def strata(self) -> Array:
        return super().strata() if self.autoencode else self._labels().strata()

    def find_copies(self) -> Array:
        if self.photos:
            # Every project loads this module, but only photos need the comparison.
            from neurosim.data.pictures.likeness import first_alike

            return first_alike(self.pictures)
        pixels = self.pictures.flat_pixels
        if pixels.shape[1] <= 2:
            # So few pixels are often the same by chance, and the targets are compared too.
            return first_with_same_inputs(self)
        return first_with_same_pixels(pixels)

    def fit_encoder(self, rows: Array) -> Encoder:
        return PictureEncoder(self, rows)

    @property
    def example_shape(self) -> tuple[int, ...]:
        return self.image

    @property
    def movements(self) -> tuple[str, ...]:
        return "shift", "rotate", "flip"

    @property
    def usual_augmentation(self) -> Augmentation:
        return Augmentation(shift=self.image[-1] / 16, rotate=15)

    @property
    def rebuilds_pictures(self) -> bool:
        return self.autoencode

    @property
    def takes_plain_numbers(self) -> bool:
        return True

    @property
    def echoed_columns(self) -> tuple[str, ...]:
        return ()

    def check_columns_may_change(self) -> None:
        raise InputError(_pixel_columns_message())

    def only_labels_need_checking(self) -> bool:
        """Return whether the inputs are the pixels, and no setting names a pixel's column.

        Pictures that came from a table are checked as that table, with its limit on columns.
        """
        pictures = self.pictures
        if pictures.is_from_table or pictures.has_label_named_like_pixel:
            return False
        labels = set(pictures.label_names)
        return (
            not (self.autoencode or self.features)
            and {*self.targets, *self.ignored} == labels
            and {*self.categories, *self.sentence_columns} <= labels
            and math.prod(self.image) == math.prod(self.maps)
        )

    def _labels(self) -> TableData:
        """Return the labels alone as a table, which is all that a check or a split needs."""
        return self.recast(TableData, columns=self.pictures.label_names, rows=self.pictures.labels)


class PictureEncoder(Encoder):
    """An encoder that gives all the pixels one scale, from 0 to 1."""

    data: PictureData

    @cached_property
    def brightest(self) -> float:
        """The largest pixel of the training rows, or the largest that a photo could have."""
        return 255 if self.data.photos else super().brightest

    def columns_with_ranges(self) -> list[int]:
        return []

    def augmenter(self, settings: Augmentation | None = None) -> Augment | None:
        settings = settings or self.data.augmentation
        return None if settings == Augmentation() else partial(alter_pictures, self, settings)

    def _plain_inputs(self) -> PlainInputs:
        columns = self.data.pictures.pixel_places
        return PlainInputs(columns, codes=np.full(len(columns), np.nan), commonest={})

    def _has_too_many_inputs(self) -> bool:
        return self.data.pictures.is_from_table and super()._has_too_many_inputs()

    def _fit_scale(self) -> None:
        self.spread[:] = self.brightest


def fits_image(table: Data, image: tuple[int, ...]) -> bool:
    """Return whether a table's inputs are plain numbers, one for each pixel of this shape."""
    inputs = table.inputs
    has_category = any(map(table.is_category, table.column_indices(inputs)))
    return not has_category and not table.features and len(inputs) == math.prod(image)


def labelled_pictures(
    pictures: Array, names: Sequence[str], target: str, classes: Sequence[str] = ()
) -> PictureData:
    """Make data from pictures of shape (count, height, width), or with 3 colours last.

    `names` has each picture's class. The `classes` are in alphabetical order unless they are given.
    """
    classes = classes or sorted(set(names))
    codes = np.array([[classes.index(name)] for name in names], np.float32)
    in_colour = pictures.ndim == 4
    pixels = np.moveaxis(pictures, -1, 1) if in_colour else pictures[:, None]
    # A photo's pixels stay one byte each.
    pixels = pixels.astype(np.uint8 if pixels.dtype == np.uint8 else np.float32, order="C")
    return PictureData(
        PictureSet(pixels, (target,), Rows(codes, [classes])),
        image=pixels.shape[1:] if in_colour else pixels.shape[2:],
        targets=(target,),
        scale=True,
        # With fewer than eight pictures a class, none can be spared for validation.
        split=(75, 25, 0) if len(names) >= 8 * len(classes) else (100, 0, 0),
    )


def symbol_data(pictures: Sequence[Array], names: Sequence[str], target: str) -> PictureData:
    """Make data from labelled drawings. There are few of them, so they are augmented."""
    data = labelled_pictures(np.array(pictures), names, target)
    return replace(data, augmentation=Augmentation(shift=1.5, rotate=15))


def _pixel_columns_message() -> str:
    """Return the message for columns that do not match the picture's shape."""
    return tr("A picture needs one input column for each pixel.")
