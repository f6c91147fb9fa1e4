"""Listing the files of a folder or of a zip, and of the zips inside it, without reading them.

Files that systems leave behind, such as Thumbs.db and hidden files, are called litter and are left
out. Limits on the number and the size of the files guard against a huge folder or a zip bomb.
"""

import io
import os
import re
import shutil
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

from neurosim.language import InputError, show_count, tr
from neurosim.language.file_errors import Path, cannot_open
from neurosim.language.user_text import member_name

MOST_FILES = 10_000
# How much larger than its file a zip may be, once it is unpacked.
MOST_UNPACKED_BYTES = 1_000_000_000
# Each zip that is inside a folder or another zip stays open while it is read.
MOST_INNER_ZIPS = 200

_PHOTO_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".heic", ".heif")
_UNREADABLE_SUFFIXES = (".avif", ".tif", ".tiff", ".dng")
# A project of Teachable Machine is a zip too.
ZIP_SUFFIXES = (".zip", ".tm")
# For file dialogs. A file is read by what it holds, whatever its name.
SUFFIXES = _PHOTO_SUFFIXES + ZIP_SUFFIXES

_LITTER = {
    *("thumbs.db", "ehthumbs.db", "desktop.ini", "__macosx", "icon\r", "@eadir"),
    # Teachable Machine's settings.
    "manifest.json",
}
# Teachable Machine saves a class as "cat-samples.zip", and a browser may add " (1)".
_SAMPLES = re.compile(r"(?<=.)-samples( ?\(\d+\))?$")
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "content.xml"}
_ZIP_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)
# Litter and folders are not counted as files, but the search through them must end too.
_MOST_NAMES = 5 * MOST_FILES
_MOST_INDEX_BYTES = 200 * _MOST_NAMES


class FileEntry(NamedTuple):
    """A file on disk or in a zip. `open()` returns it as a binary file of `size` bytes."""

    # Its folders, inside the one that was opened, and then its own name.
    parts: tuple[str, ...]
    size: int
    open: Callable[[], Any]

    @property
    def name(self) -> str:
        return "/".join(self.parts)


class _LimitError(InputError):
    """An error that refuses everything that was opened, even if an inner zip raises it."""


class _TooManyFilesError(_LimitError):
    def __init__(self) -> None:
        text = tr("There are too many files: the limit is {n}.", n=show_count(MOST_FILES))
        super().__init__(text)


class _IndexLimitedFile(io.BufferedReader):
    """A zip's file that refuses a huge index, which `zipfile` would take in a single read."""

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listed and (size or 0) > _MOST_INDEX_BYTES:
            raise _TooManyFilesError
        return super().read(size)


def is_photo(path: Path) -> bool:
    """Say whether a file's name is that of a picture, even of a kind that cannot be read."""
    return os.fspath(path).lower().endswith(_PHOTO_SUFFIXES + _UNREADABLE_SUFFIXES)


def is_zip(path: Path) -> bool:
    """Say whether its name is that of a zip."""
    return os.fspath(path).lower().endswith(ZIP_SUFFIXES)


def holds_photos(path: Path) -> bool:
    """Say whether a path is a folder, a photo or a zip, and not a table. Workbooks are zips too."""
    if os.path.isdir(path) or is_photo(path):
        return True
    is_named_zip = is_zip(path)
    if not os.path.isfile(path):
        return False
    try:
        with _open_zip(path) as archive:
            names = archive.namelist()
    except InputError:
        return is_named_zip
    if not _WORKBOOK_PARTS.isdisjoint(names):
        return False
    return is_named_zip or any(map(is_photo, names))


def title_of(path: Path) -> str:
    """Return the name of a folder, or of a file without its suffix."""
    name = os.path.basename(os.path.abspath(path))
    return _valid_text(name if os.path.isdir(path) else _stem(name))


@contextmanager
def open_entries(path: Path) -> Iterator[list[FileEntry]]:
    """Yield the files of a folder or a zip, sorted by name, or a lone file as a list of one.

    The zips stay open, and their files can be read, until the `with` block ends.
    """
    with ExitStack() as stack:
        try:
            if os.path.isdir(path):
                entries = [*_folder_entries(os.fspath(path))]
            elif is_photo(path) or not holds_photos(path):
                entries = [_disk_entry(os.fspath(path), (os.path.basename(path),))]
            else:
                entries = _zip_entries(stack.enter_context(_open_zip(path)))
                _check_growth(_size_of(entries) - os.path.getsize(path))
            check_count(len(entries))
            entries = _with_zips_opened(entries, stack)
        except OSError as error:
            raise cannot_open(error.filename or path, error) from error
        yield sorted(entries, key=lambda entry: entry.parts)


def check_count(files: int) -> None:
    """Raise InputError if these are more files than the limit."""
    if files > MOST_FILES:
        raise _TooManyFilesError


def _with_zips_opened(entries: list[FileEntry], stack: ExitStack) -> list[FileEntry]:
    """Replace each zip of photos by its files, as if it were a folder of the zip's name."""
    folders = {entry.parts[:end] for entry in entries for end in range(1, len(entry.parts))}
    if sum(is_zip(entry.name) for entry in entries) > MOST_INNER_ZIPS:
        limit = show_count(MOST_INNER_ZIPS)
        raise _LimitError(tr("There are too many zips: the limit is {n}.", n=limit))
    opened: list[FileEntry] = []
    growth = 0
    for entry in entries:
        *parents, name = entry.parts
        # A zip that has been unpacked where it lies would give each photo twice.
        is_packed = is_zip(name) and (*parents, os.path.splitext(name)[0]) not in folders
        inner = _inner_zip_entries(entry, stack) if is_packed else []
        if any(is_photo(member.name) for member in inner):
            opened += [
                member._replace(parts=(*parents, _stem(name), *member.parts)) for member in inner
            ]
            growth += _size_of(inner) - entry.size
        else:
            opened.append(entry)
        check_count(len(opened))
        _check_growth(growth)
    return opened


def _inner_zip_entries(entry: FileEntry, stack: ExitStack) -> list[FileEntry]:
    """Return the files of an inner zip. One that cannot be read has none, and is named later."""
    try:
        file = stack.enter_context(entry.open())
        if isinstance(file, zipfile.ZipExtFile):
            # Each step back in a packed file would unpack it again from its start.
            copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(file, copy)
            file = copy
        return _zip_entries(stack.enter_context(_open_zip_stream(file)))
    except _LimitError:
        raise
    except (InputError, PermissionError, *_ZIP_DAMAGE):
        return []


def _size_of(entries: Sequence[FileEntry]) -> int:
    return sum(entry.size for entry in entries)


def _check_growth(growth: int) -> None:
    """Raise InputError if unpacking would add more bytes than the limit."""
    if growth > MOST_UNPACKED_BYTES:
        limit = show_count(MOST_UNPACKED_BYTES // 10**6)
        raise _LimitError(tr("The zip would grow by over {n} MB when unpacked.", n=limit))


def _stem(name: str) -> str:
    """Return a file's name without its suffix, and without what Teachable Machine adds to it."""
    stem = os.path.splitext(name)[0]
    return _SAMPLES.sub("", stem) if is_zip(name) else stem


def _folder_entries(top: str) -> Iterator[FileEntry]:
    """Yield the files of a folder and of all its subfolders, without litter."""
    waiting = [top]
    seen: set[str] = set()
    count = 0
    while waiting:
        folder = waiting.pop()
        # A link may lead back to a folder around it.
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        with os.scandir(folder) as found:
            for item in found:
                count += 1
                if count > _MOST_NAMES:
                    raise _TooManyFilesError
                if _is_litter(item.name):
                    continue
                if item.is_dir():
                    waiting.append(item.path)
                elif item.is_file():
                    yield _disk_entry(item.path, PurePath(item.path).relative_to(top).parts)


def _disk_entry(path: str, parts: Sequence[str]) -> FileEntry:
    return FileEntry(
        tuple(map(_valid_text, parts)), os.path.getsize(path), partial(io.FileIO, path)
    )


@contextmanager
def _open_zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(_open_zip_stream(stack.enter_context(io.FileIO(path))))
        except OSError as error:
            raise cannot_open(path, error) from error
        yield archive


@contextmanager
def _open_zip_stream(raw: Any) -> Iterator[zipfile.ZipFile]:
    """Open a binary file as a zip, or raise InputError if it is damaged."""
    with _IndexLimitedFile(raw) as file:
        try:
            archive = zipfile.ZipFile(file)
        except _ZIP_DAMAGE as error:
            raise InputError(tr("The zip is damaged or incomplete.")) from error
        file.is_listed = True
        with archive:
            yield archive


def _zip_entries(archive: zipfile.ZipFile) -> list[FileEntry]:
    """Return the files of a zip without litter, or raise InputError if they cannot be unpacked."""
    entries = []
    for member in archive.infolist():
        *folders, name = _valid_text(member_name(member)).replace("\\", "/").split("/")
        parts = (*(folder for folder in folders if folder.strip(".")), name)
        if not name or any(map(_is_litter, parts)):
            continue
        # Other methods cannot be unpacked a little at a time.
        is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        is_encrypted = member.flag_bits & 1
        if is_encrypted or not is_usual:
            raise InputError(tr("The zip has a password or an unusual packing. Unpack it first."))
        entries.append(FileEntry(parts, member.file_size, partial(archive.open, member)))
    return entries


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def _valid_text(name: str) -> str:
    """Return a file's name as valid text, with the accents that a Mac keeps apart joined on."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
