"""The files of a folder or of a zip, and of the zips inside it."""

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
    # Its folders, inside the one that was opened, and then its own name.
    parts: tuple[str, ...]
    size: int
    open: Callable[[], Any]

    @property
    def name(self) -> str:
        return "/".join(self.parts)


class _PastLimit(InputError):
    """It refuses all that was opened, even if it is met in a zip inside that."""


class _TooMany(_PastLimit):
    def __init__(self) -> None:
        text = tr("There are too many files: the limit is {n}.", n=show_count(MOST_FILES))
        super().__init__(text)


class _ZipFile(io.BufferedReader):
    """`zipfile` takes a zip's whole index in one read, however many names it has."""

    is_listed = False

    def read(self, size: int | None = -1, /) -> bytes:
        if not self.is_listed and (size or 0) > _MOST_INDEX_BYTES:
            raise _TooMany
        return super().read(size)


def is_photo(path: Path) -> bool:
    """By its name, even if it is of a kind that cannot be read."""
    return os.fspath(path).lower().endswith(_PHOTO_SUFFIXES + _UNREADABLE_SUFFIXES)


def is_zip(path: Path) -> bool:
    """Say whether its name is that of a zip."""
    return os.fspath(path).lower().endswith(ZIP_SUFFIXES)


def holds_photos(path: Path) -> bool:
    """A folder, a photo or a zip, rather than a table. Workbooks are zips too."""
    if os.path.isdir(path) or is_photo(path):
        return True
    is_named_zip = is_zip(path)
    if not os.path.isfile(path):
        return False
    try:
        with _zip(path) as archive:
            names = archive.namelist()
    except InputError:
        return is_named_zip
    return not _WORKBOOK_PARTS & {*names} and (is_named_zip or any(map(is_photo, names)))


def title_of(path: Path) -> str:
    name = os.path.basename(os.path.abspath(path))
    return _text(name if os.path.isdir(path) else _stem(name))


@contextmanager
def open_entries(path: Path) -> Iterator[list[FileEntry]]:
    """In the order of their names, without litter. A lone file is a list of one."""
    with ExitStack() as stack:
        try:
            if os.path.isdir(path):
                entries = [*_in_folder(os.fspath(path))]
            elif is_photo(path) or not holds_photos(path):
                entries = [_on_disk(os.fspath(path), (os.path.basename(path),))]
            else:
                entries = _in_zip(stack.enter_context(_zip(path)))
                _check_growth(_size_of(entries) - os.path.getsize(path))
            check_count(len(entries))
            entries = _with_zips_opened(entries, stack)
        except OSError as error:
            raise cannot_open(error.filename or path, error) from error
        yield sorted(entries, key=lambda entry: entry.parts)


def check_count(files: int) -> None:
    if files > MOST_FILES:
        raise _TooMany


def _with_zips_opened(entries: list[FileEntry], stack: ExitStack) -> list[FileEntry]:
    """Replace each zip of photos by its files, as if it were a folder of the zip's name."""
    folders = {entry.parts[:end] for entry in entries for end in range(1, len(entry.parts))}
    if sum(is_zip(entry.name) for entry in entries) > MOST_INNER_ZIPS:
        limit = show_count(MOST_INNER_ZIPS)
        raise _PastLimit(tr("There are too many zips: the limit is {n}.", n=limit))
    opened: list[FileEntry] = []
    growth = 0
    for entry in entries:
        *around, name = entry.parts
        # A zip that has been unpacked where it lies would give each photo twice.
        is_packed = is_zip(name) and (*around, os.path.splitext(name)[0]) not in folders
        inner = _inside(entry, stack) if is_packed else []
        if any(is_photo(each.name) for each in inner):
            opened += [each._replace(parts=(*around, _stem(name), *each.parts)) for each in inner]
            growth += _size_of(inner) - entry.size
        else:
            opened.append(entry)
        check_count(len(opened))
        _check_growth(growth)
    return opened


def _inside(entry: FileEntry, stack: ExitStack) -> list[FileEntry]:
    """Return the files of an inner zip. One that cannot be read has none, and is named later."""
    try:
        file = stack.enter_context(entry.open())
        if isinstance(file, zipfile.ZipExtFile):
            # Each step back in a packed file would unpack it again from its start.
            copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            shutil.copyfileobj(file, copy)
            file = copy
        return _in_zip(stack.enter_context(_archive(file)))
    except _PastLimit:
        raise
    except (InputError, PermissionError, *_ZIP_DAMAGE):
        return []


def _size_of(entries: Sequence[FileEntry]) -> int:
    return sum(entry.size for entry in entries)


def _check_growth(growth: int) -> None:
    if growth > MOST_UNPACKED_BYTES:
        limit = show_count(MOST_UNPACKED_BYTES // 10**6)
        raise _PastLimit(tr("The zip would grow by over {n} MB when unpacked.", n=limit))


def _stem(name: str) -> str:
    stem = os.path.splitext(name)[0]
    return _SAMPLES.sub("", stem) if is_zip(name) else stem


def _in_folder(top: str) -> Iterator[FileEntry]:
    waiting, seen, count = [top], set[str](), 0
    while waiting:
        folder = waiting.pop()
        # A link may lead back to a folder around it.
        if (real := os.path.realpath(folder)) in seen:
            continue
        seen.add(real)
        with os.scandir(folder) as found:
            for each in found:
                if (count := count + 1) > _MOST_NAMES:
                    raise _TooMany
                if _is_litter(each.name):
                    continue
                if each.is_dir():
                    waiting.append(each.path)
                elif each.is_file():
                    yield _on_disk(each.path, PurePath(each.path).relative_to(top).parts)


def _on_disk(path: str, parts: Sequence[str]) -> FileEntry:
    return FileEntry(tuple(map(_text, parts)), os.path.getsize(path), partial(io.FileIO, path))


@contextmanager
def _zip(path: Path) -> Iterator[zipfile.ZipFile]:
    with ExitStack() as stack:
        try:
            archive = stack.enter_context(_archive(stack.enter_context(io.FileIO(path))))
        except OSError as error:
            raise cannot_open(path, error) from error
        yield archive


@contextmanager
def _archive(raw: Any) -> Iterator[zipfile.ZipFile]:
    with _ZipFile(raw) as file:
        try:
            archive = zipfile.ZipFile(file)
        except _ZIP_DAMAGE as error:
            raise InputError(tr("The zip is damaged or incomplete.")) from error
        file.is_listed = True
        with archive:
            yield archive


def _in_zip(archive: zipfile.ZipFile) -> list[FileEntry]:
    entries = []
    for member in archive.infolist():
        *folders, name = _text(member_name(member)).replace("\\", "/").split("/")
        parts = (*(folder for folder in folders if folder.strip(".")), name)
        if not name or any(map(_is_litter, parts)):
            continue
        # Other methods cannot be unpacked a little at a time.
        is_usual = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if member.flag_bits & 1 or not is_usual:
            raise InputError(tr("The zip has a password or an unusual packing. Unpack it first."))
        entries.append(FileEntry(parts, member.file_size, partial(archive.open, member)))
    return entries


def _is_litter(name: str) -> bool:
    return name.startswith(".") or name.lower() in _LITTER


def _text(name: str) -> str:
    """A file's name need not be valid text, and a Mac keeps accents apart from their letters."""
    return unicodedata.normalize("NFC", name.encode(errors="replace").decode())
