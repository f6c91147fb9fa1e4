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
from neurosim.language.user_text import few

# It is told the share done, and may raise to cancel.
Progress = Callable[[float], None]
# Each class's photos, by its name.
Classes = dict[str, list[Array]]

_MOST_THREADS = 4
_MOST_NAMED = 50
# Saving a picture may move pixels that were equal this far apart.
NOISE = 3


class Photo(NamedTuple):
    # As `Entry.parts`.
    parts: tuple[str, ...]
    pixels: Array

    @property
    def name(self) -> str:
        return "/".join(self.parts)


class Album(NamedTuple):
    photos: list[Photo]
    # Each file that was skipped, and why.
    skipped: list[tuple[str, str]]

    @property
    def notes(self) -> list[str]:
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
                    names=few(blank),
                )
            )
        return notes

    def check_not_empty(self) -> None:
        if not self.photos:
            raise InputError("\n".join([tr("No picture could be read."), *self.notes[:5]]))

    def sortings(self) -> list[Sorting]:
        """Return the ways in which the photos' paths sort them into two or more classes."""
        return sortings_of([photo.parts for photo in self.photos])

    def by_class(self, sorting: Sorting) -> tuple[Classes, list[str]]:
        """Return each class's photos, and notes on how they were sorted and which have no class."""
        classes: Classes = {name: [] for name in sorting.names}
        loose = []
        for photo, name in zip(self.photos, sorting.classes, strict=True):
            if name is None:
                loose.append(photo.name)
            else:
                classes[name].append(photo.pixels)
        notes = [sorting.note] if sorting.note else []
        if loose:
            notes.append(
                trn(
                    "{n} picture is in no class, and was skipped: {names}.",
                    "{n} pictures are in no class, and were skipped: {names}.",
                    len(loose),
                    names=few(loose),
                )
            )
        return classes, notes


def is_blank(pictures: Array) -> bool:
    """Say whether all the pixels are one colour. The last axis is that of the channels."""
    channels = (pictures[..., channel] for channel in range(pictures.shape[-1]))
    return all(np.ptp(channel) <= NOISE for channel in channels)


def existing_class_name(name: str, classes: Iterable[str]) -> str:
    """A class's name as it is written already, if it is there in any case."""
    name = " ".join(name.split())
    return next((each for each in classes if each.casefold() == name.casefold()), name)


def read_album(paths: Sequence[Path], progress: Progress, aspect: float = 1) -> Album:
    """Every picture in these folders, zips and files."""
    with ExitStack() as stack:
        entries: list[FileEntry] = []
        for path in paths:
            entries += stack.enter_context(open_entries(path))
            check_count(len(entries))
        return read_entries(entries, progress, aspect)


def read_entries(entries: Sequence[FileEntry], progress: Progress, aspect: float = 1) -> Album:
    # Pillow is loaded only once there is a photo to read.
    from neurosim.data.photos.decoding import decode

    def read(entry: FileEntry) -> Array | str:
        try:
            return decode(entry, aspect)
        except InputError as error:
            return str(error)

    album, pool = Album([], []), ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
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
