"""Photos as rows of a table: of a new one, or of the table that a network has learned from."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.encoding import Encoder
from neurosim.data.photos.album import Classes, Progress, read_album
from neurosim.data.photos.listing import check_count
from neurosim.data.pictures import as_pixels, border, cells_of, labelled, shaped
from neurosim.data.table import Data
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.file_errors import Path
from neurosim.language.plain import few

TARGET = "class"
USUAL_SIDE = 32
# Three channels of the largest must fit in a table's columns.
LEAST_SIDE, MOST_SIDE = 4, 56
MOST_CLASSES = 100
# Saving a grey picture in colour may move its channels this far apart.
_STILL_GREY = 3


class Look(NamedTuple):
    """How the network sees a photo. With no `in_colour`, it is grey only if all photos are."""

    side: int = USUAL_SIDE
    in_colour: bool | None = None

    @staticmethod
    def of(data: Data) -> "Look | None":
        """That of a table's own pictures, if photos can be given it."""
        channels, height, width = data.maps or (0, 0, 0)
        fits = channels in (1, 3) and height == width and LEAST_SIDE <= width <= MOST_SIDE
        return Look(width, channels == 3) if fits else None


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
    return any(np.ptp(photo, axis=2).max() > _STILL_GREY for photo in photos)


def seen(photo: Array, height: int, width: int, in_colour: bool) -> Array:
    """From 0 to 255. Three channels hold light; one holds ink, as a drawing does."""
    from neurosim.data.photos.decoding import resized

    small = resized(photo, height, width, in_colour)
    return small if in_colour else 255 - small


def photo_data(classes: Mapping[str, Sequence[Array]], look: Look) -> Data:
    """Classes with no photo are left out."""
    names = [name for name, photos in classes.items() for _ in photos]
    photos = [photo for each in classes.values() for photo in each]
    check_count(len(photos))
    if not 2 <= len(set(names)) <= MOST_CLASSES:
        raise InputError(tr("Give pictures to between 2 and {n} classes.", n=MOST_CLASSES))
    in_colour = has_colour(photos) if look.in_colour is None else look.in_colour
    pictures = np.array([seen(photo, look.side, look.side, in_colour) for photo in photos])
    return replace(labelled(pictures, names, TARGET), photos=True)


def read_photos(path: Path, look: Look, progress: Progress) -> tuple[Data, list[str]]:
    """A folder or a zip with a subfolder for each class; and notes on what was left out."""
    album = read_album([path], progress)
    album.check_not_empty()
    (classes, loose), notes = album.by_class(), album.notes
    if len(classes) < 2:
        advice = tr("Put the pictures in one folder, with a subfolder for each of the classes.")
        raise InputError("\n".join([f"{advice} {tr('At least two are needed.')}", *notes[:5]]))
    if loose:
        notes.append(loose_note([photo.name for photo in loose]))
    return photo_data(classes, look), notes


def loose_note(names: Sequence[str]) -> str:
    return trn(
        "{n} picture is in no class's folder, and was skipped: {names}.",
        "{n} pictures are in no class's folder, and were skipped: {names}.",
        len(names),
        names=few(names),
    )


def classes_in(data: Data) -> Classes:
    """The photos that a table was made of, as small as it keeps them."""
    (target,), classes = map(data.columns.index, data.targets), Classes()
    pixels = data.rows.values[:, [*map(data.columns.index, data.inputs)]]
    pictures = shaped(data, np.nan_to_num(pixels).clip(0, 255).astype(np.uint8))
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
    pictures = np.array([seen(photo, height, width, channels == 3) for photo in photos], np.float32)
    if channels != 3 and not data.photos:
        # Digits and drawings stand on nothing, so the ink is what differs from the paper.
        pictures = abs(pictures - np.median(border(pictures), axis=1)[:, None, None])
        pictures *= 255 / np.maximum(pictures.max(axis=(1, 2), keepdims=True), 32)
    return cells_of(encoder, as_pixels(pictures) * np.float32(encoder.brightest / 255))
