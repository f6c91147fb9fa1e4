"""Reading many photos at once, and sorting them into the classes that their paths name."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

import numpy as np

from neurosim.data.photos.listing import FileEntry, check_count, open_entries
from neurosim.data.photos.sorting import Sorting, sortings_of
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.file_errors import Path
from neurosim.language.user_text import first_few

# A function that is called with the share done, and may raise to cancel.
Progress = Callable[[float], None]
# Each class's photos, by its name.
Classes = dict[str, list[Array]]

_MOST_THREADS = 4
# The notes name at most so many of the files that were skipped.
_MOST_NAMED = 50
# Saving a picture may move pixels that were equal this far apart.
NOISE = 3


class Photo(NamedTuple):
    """One decoded photo, whose `pixels` have the shape (height, width, 3)."""

    # Its folders, and then its file's name.
    parts: tuple[str, ...]
    pixels: Array

    @property
    def name(self) -> str:
        return "/".join(self.parts)


class Album(NamedTuple):
    """The photos that were read, and the files that could not be."""

    photos: list[Photo]
    # Each file that was skipped, and why.
    skipped: list[tuple[str, str]]

    @property
    def notes(self) -> list[str]:
        """Sentences that tell the user which files were skipped and which pictures are blank."""
        notes = [
            tr("Skipped “{name}”: {cause}.", name=name, cause=cause)
            for name, cause in self.skipped[:_MOST_NAMED]
        ]
        if more := len(self.skipped[_MOST_NAMED:]):
            notes.append(trn("{n} more file was skipped.", "{n} more files were skipped.", more))
        if blank := [photo.name for photo in self.photos if is_blank(photo.pixels)]:
            notes.append(
                trn(
                    "{n} picture is blank, or all one colour: {names}.",
                    "{n} pictures are blank, or all one colour: {names}.",
                    len(blank),
                    names=first_few(blank),
                )
            )
        return notes

    def check_not_empty(self) -> None:
        """Raise InputError, with the first few causes, if no photo could be read."""
        if not self.photos:
            raise InputError("\n".join([tr("No picture could be read."), *self.notes[:5]]))

    def sortings(self) -> list[Sorting]:
        """Return the ways in which the photos' paths sort them into two or more classes."""
        return sortings_of([photo.parts for photo in self.photos])

    def by_class(self, sorting: Sorting) -> tuple[Classes, list[str]]:
        """Return each class's photos, and notes on how they were sorted and which have no class."""
        classes: Classes = {name: [] for name in sorting.names}
        unsorted = []
        for photo, name in zip(self.photos, sorting.classes, strict=True):
            if name is None:
                unsorted.append(photo.name)
            else:
                classes[name].append(photo.pixels)
        notes = [sorting.note] if sorting.note else []
        if unsorted:
            notes.append(
                trn(
                    "{n} picture is in no class, and was skipped: {names}.",
                    "{n} pictures are in no class, and were skipped: {names}.",
                    len(unsorted),
                    names=first_few(unsorted),
                )
            )
        return classes, notes


def is_blank(pictures: Array) -> bool:
    """Say whether all the pixels are one colour. The last axis is that of the channels."""
    channels = (pictures[..., channel] for channel in range(pictures.shape[-1]))
    return all(np.ptp(channel) <= NOISE for channel in channels)


def existing_class_name(name: str, classes: Iterable[str]) -> str:
    """Return the class that has this name in any case, or else the name without stray spaces."""
    name = " ".join(name.split())
    return next((other for other in classes if other.casefold() == name.casefold()), name)


def read_album(paths: Sequence[Path], progress: Progress, aspect: float = 1) -> Album:
    """Read every picture in these folders, zips and files, cropped to this width over height."""
    with ExitStack() as stack:
        entries: list[FileEntry] = []
        for path in paths:
            entries += stack.enter_context(open_entries(path))
            check_count(len(entries))
        return read_entries(entries, progress, aspect)


def read_entries(entries: Sequence[FileEntry], progress: Progress, aspect: float = 1) -> Album:
    """Decode these files on several threads. Any that fail are listed as skipped."""
    # Pillow is loaded only once there is a photo to read.
    from neurosim.data.photos.decoding import decode

    def read(entry: FileEntry) -> Array | str:
        """Return a file's pixels, or the reason why it cannot be read."""
        try:
            return decode(entry, aspect)
        except InputError as error:
            return str(error)

    album = Album(photos=[], skipped=[])
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for done, (entry, found) in enumerate(zip(entries, pool.map(read, entries), strict=True)):
            if isinstance(found, str):
                album.skipped.append((entry.name, found))
            else:
                album.photos.append(Photo(entry.parts, found))
            progress((done + 1) / len(entries))
    finally:
        pool.shutdown(cancel_futures=True)
    return album
