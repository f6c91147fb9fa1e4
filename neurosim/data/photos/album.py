"""Reading many photos at once, and sorting them into the classes that their folders name."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import NamedTuple

from neurosim.data.photos.listing import Entry, check_count, class_depth, listed
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr, trn
from neurosim.language.file_errors import Path

# It is told the share done, and may raise to cancel.
Progress = Callable[[float], None]
# Each class's photos, by its name.
Classes = dict[str, list[Array]]

_MOST_THREADS = 4
_MOST_NAMED = 50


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
        return notes

    def check_not_empty(self) -> None:
        if not self.photos:
            raise InputError("\n".join([tr("No picture could be read."), *self.notes[:5]]))

    def by_class(self) -> tuple[Classes, list[Photo]]:
        """The photos of each subfolder, at any depth; and those that are in none."""
        depth = class_depth([photo.parts for photo in self.photos])
        classes: Classes = {}
        loose = []
        for photo in self.photos:
            if len(photo.parts) > depth + 1 and photo.parts[depth].strip():
                classes.setdefault(known(photo.parts[depth], classes), []).append(photo.pixels)
            else:
                loose.append(photo)
        return classes, loose


def known(name: str, classes: Iterable[str]) -> str:
    """A class's name as it is written already, if it is there in any case."""
    name = " ".join(name.split())
    return next((each for each in classes if each.casefold() == name.casefold()), name)


def read_album(paths: Sequence[Path], progress: Progress, aspect: float = 1) -> Album:
    """Every picture in these folders, zips and files."""
    with ExitStack() as stack:
        entries: list[Entry] = []
        for path in paths:
            entries += stack.enter_context(listed(path))
            check_count(len(entries))
        return read_entries(entries, progress, aspect)


def read_entries(entries: Sequence[Entry], progress: Progress, aspect: float = 1) -> Album:
    # Pillow is loaded only once there is a photo to read.
    from neurosim.data.photos.decoding import decode

    def read(entry: Entry) -> Array | str:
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
