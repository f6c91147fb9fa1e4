"""Turning decoded photos into data: a new set of pictures, or rows for a trained network."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.encoder import Encoder
from neurosim.data.photos.album import NOISE, Classes, Progress, is_blank, read_album
from neurosim.data.photos.listing import check_count
from neurosim.data.photos.sorting import chosen_sorting, flag_advice
from neurosim.data.pictures.data import labelled_pictures
from neurosim.data.pictures.layouts import as_pixels, border, cells_of, pixels_to_pictures
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.file_errors import Path
from neurosim.language.name_order import natural_key

TARGET = "class"
USUAL_SIDE = 32
# Three channels of the largest must fit in a table's columns.
MOST_SIDE = 56
LEAST_SIDE = 4
MOST_CLASSES = 100


class PhotoFormat(NamedTuple):
    """The size and the colour in which the network sees a photo.

    If `in_colour` is None, the photos are grey only if all of them are.
    """

    side: int = USUAL_SIDE
    in_colour: bool | None = None

    @staticmethod
    def of(data: Data) -> "PhotoFormat | None":
        """Return the format of the data's pictures, or None if photos cannot be given it."""
        channels, height, width = data.maps or (0, 0, 0)
        fits = channels in (1, 3) and height == width and LEAST_SIDE <= width <= MOST_SIDE
        return PhotoFormat(width, channels == 3) if fits else None


def checked_side(side: int) -> int:
    """Return a picture's side as it is, or raise InputError if it is out of range."""
    if not LEAST_SIDE <= side <= MOST_SIDE:
        text = tr("A side has from {least} to {most} pixels.", least=LEAST_SIDE, most=MOST_SIDE)
        raise InputError(text)
    return side


def describe_pictures(count: int, maps: Sequence[int]) -> str:
    """Return a phrase such as "40 pictures, 32 × 32, in colour"."""
    channels, height, width = maps
    kind = tr("in colour") if channels == 3 else tr("in grey")
    return f"{trn('{n} picture', '{n} pictures', count)}, {width} × {height}, {kind}"


def has_colour(photos: Iterable[Array]) -> bool:
    """Say whether any pixel of these photos is not grey."""
    return any(np.ptp(photo, axis=2).max() > NOISE for photo in photos)


def network_pixels(photo: Array, height: int, width: int, in_colour: bool) -> Array:
    """Return a photo at this size, from 0 to 255.

    In colour, 255 is full light. In grey it is full ink, as in a drawing, so black and white swap.
    """
    from neurosim.data.photos.decoding import resized

    small = resized(photo, height, width, in_colour)
    return small if in_colour else 255 - small


def photo_data(classes: Mapping[str, Sequence[Array]], photo_format: PhotoFormat) -> Data:
    """Make data from each class's photos. Classes with no photo are left out."""
    names = [name for name, photos in classes.items() for _ in photos]
    photos = [photo for class_photos in classes.values() for photo in class_photos]
    check_count(len(photos))
    if not 2 <= len(set(names)) <= MOST_CLASSES:
        raise InputError(tr("Give pictures to between 2 and {n} classes.", n=MOST_CLASSES))
    in_colour = has_colour(photos) if photo_format.in_colour is None else photo_format.in_colour
    pictures = np.array(
        [network_pixels(photo, photo_format.side, photo_format.side, in_colour) for photo in photos]
    )
    if is_blank(pictures if in_colour else pictures[..., None]):
        raise InputError(
            tr(
                "All the pictures are blank, so there is nothing to learn. "
                "The network sees only the middle square of each."
            )
        )
    # In their natural order, class 2 comes before class 10.
    order = sorted(sorted(set(names)), key=natural_key)
    return replace(labelled_pictures(pictures, names, TARGET, classes=order), photos=True)


def read_photos(
    path: Path, photo_format: PhotoFormat, progress: Progress, classes_like: str | None = None
) -> tuple[Data, list[str]]:
    """Read a folder or a zip of photos that are sorted into classes. Return the table and notes.

    If they can be sorted in several ways, `classes_like` names a class of the one that is meant.
    """
    album = read_album([path], progress)
    album.check_not_empty()
    sortings, notes = album.sortings(), album.notes
    if not sortings:
        advice = tr(
            "Put the pictures in one folder, with a subfolder for each of the classes, or name "
            "them after their classes: cat1.jpg, cat2.jpg, dog1.jpg…"
        )
        raise InputError("\n".join([f"{advice} {tr('At least two are needed.')}", *notes[:5]]))
    sorting = chosen_sorting(sortings, classes_like)
    classes, sorting_notes = album.by_class(sorting)
    notes += sorting_notes
    if classes_like is None:
        notes += [flag_advice(other, sortings) for other in sortings if other is not sorting]
    return photo_data(classes, photo_format), notes


def classes_in(data: Data) -> Classes:
    """Return the photos that the data was made of, by class, as small as it keeps them."""
    (target,) = data.column_indices(data.targets)
    classes: Classes = {}
    pixels = data.rows.values[:, data.column_indices(data.inputs)]
    pictures = pixels_to_pictures(data, np.nan_to_num(pixels).clip(0, 255).astype(np.uint8))
    for row, picture in enumerate(pictures):
        if (name := data.rows.cell(row, target)) is not None:
            photo = picture if picture.ndim == 3 else np.dstack([255 - picture] * 3)
            classes.setdefault(str(name), []).append(photo)
    return classes


def aspect_of(data: Data) -> float:
    """Return the width over the height of the data's pictures, to which new photos are cropped."""
    if not data.maps:
        raise InputError(tr("This network has not learned from pictures, so it cannot read any."))
    return data.maps[2] / data.maps[1]


def photo_cells(encoder: Encoder, photos: Sequence[Array]) -> Array:
    """Return new photos as rows of cells, like those of the pictures that the encoder knows."""
    data = encoder.data
    channels, height, width = data.maps or ()
    pictures = np.array(
        [network_pixels(photo, height, width, channels == 3) for photo in photos], np.float32
    )
    if channels != 3 and not data.photos:
        # Digits and drawings stand on nothing, so the ink is what differs from the paper.
        pictures = abs(pictures - np.median(border(pictures), axis=1)[:, None, None])
        pictures *= 255 / np.maximum(pictures.max(axis=(1, 2), keepdims=True), 32)
    return cells_of(encoder, as_pixels(pictures) * np.float32(encoder.brightest / 255))
