"""Photos as rows of a table: of a new one, or of the table that a network has learned from."""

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
LEAST_SIDE, MOST_SIDE = 4, 56
MOST_CLASSES = 100


class PhotoFormat(NamedTuple):
    """How the network sees a photo. With no `in_colour`, it is grey only if all photos are."""

    side: int = USUAL_SIDE
    in_colour: bool | None = None

    @staticmethod
    def of(data: Data) -> "PhotoFormat | None":
        """That of a table's own pictures, if photos can be given it."""
        channels, height, width = data.maps or (0, 0, 0)
        fits = channels in (1, 3) and height == width and LEAST_SIDE <= width <= MOST_SIDE
        return PhotoFormat(width, channels == 3) if fits else None


def checked_side(side: int) -> int:
    if not LEAST_SIDE <= side <= MOST_SIDE:
        text = tr("A side has from {least} to {most} pixels.", least=LEAST_SIDE, most=MOST_SIDE)
        raise InputError(text)
    return side


def described(count: int, maps: Sequence[int]) -> str:
    channels, height, width = maps
    kind = tr("in colour") if channels == 3 else tr("in grey")
    return f"{trn('{n} picture', '{n} pictures', count)}, {width} × {height}, {kind}"


def has_colour(photos: Iterable[Array]) -> bool:
    return any(np.ptp(photo, axis=2).max() > NOISE for photo in photos)


def network_pixels(photo: Array, height: int, width: int, in_colour: bool) -> Array:
    """From 0 to 255. Three channels hold light; one holds ink, as a drawing does."""
    from neurosim.data.photos.decoding import resized

    small = resized(photo, height, width, in_colour)
    return small if in_colour else 255 - small


def photo_data(classes: Mapping[str, Sequence[Array]], look: PhotoFormat) -> Data:
    """Classes with no photo are left out."""
    names = [name for name, photos in classes.items() for _ in photos]
    photos = [photo for each in classes.values() for photo in each]
    check_count(len(photos))
    if not 2 <= len(set(names)) <= MOST_CLASSES:
        raise InputError(tr("Give pictures to between 2 and {n} classes.", n=MOST_CLASSES))
    in_colour = has_colour(photos) if look.in_colour is None else look.in_colour
    pictures = np.array(
        [network_pixels(photo, look.side, look.side, in_colour) for photo in photos]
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
    path: Path, look: PhotoFormat, progress: Progress, classes_like: str | None = None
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
    return photo_data(classes, look), notes


def classes_in(data: Data) -> Classes:
    """The photos that a table was made of, as small as it keeps them."""
    (target,), classes = map(data.columns.index, data.targets), Classes()
    pixels = data.rows.values[:, [*map(data.columns.index, data.inputs)]]
    pictures = pixels_to_pictures(data, np.nan_to_num(pixels).clip(0, 255).astype(np.uint8))
    for row, picture in enumerate(pictures):
        if (name := data.rows.cell(row, target)) is not None:
            photo = picture if picture.ndim == 3 else np.dstack([255 - picture] * 3)
            classes.setdefault(str(name), []).append(photo)
    return classes


def aspect_of(data: Data) -> float:
    """How photos are cropped for this table."""
    if not data.maps:
        raise InputError(tr("This network has not learned from pictures, so it cannot read any."))
    return data.maps[2] / data.maps[1]


def photo_cells(encoder: Encoder, photos: Sequence[Array]) -> Array:
    """New photos, laid out as the encoder's table is."""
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
