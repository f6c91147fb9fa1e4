"""Reading what a class has handed in: files, folders, and zips as a school's platform gives them.

A hand-in is a student's project, or the small JSON file that the assignment's web page saves.
Nothing in it is trusted: only a name, a draw, a time and the answers are taken. A file that cannot
be read still gives a `HandIn`, whose `trouble` says why.
"""

import contextlib
import io
import json
import os
import re
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from functools import partial
from typing import IO, NamedTuple

import msgspec
from msgspec.structs import replace

from neurosim.language import InputError, show_count, tr
from neurosim.language.file_errors import cannot_open
from neurosim.language.user_text import member_name, text_of
from neurosim.project.files import folders, project_file
from neurosim.project.files.safe_writing import is_same_file
from neurosim.project.schema.markbook import MOST_HAND_INS, MOST_NAME_LETTERS, HandIn, StudentWork
from neurosim.teaching.lessons.digests import digest

# A hand-in may hold a student's own photos. Its answers are far smaller.
MOST_BYTES = 100 * 2**20
MOST_ANSWERS = 20_000
MOST_ANSWER_LETTERS = 200_000
# The class's zip has a member for each student, which may be a zip of a file or two.
_DEEPEST_ZIPS = 2
_MOST_FILES_IN_INNER_ZIP = 20
# What a student typed into Moodle's own box, beside their file.
_MOODLE_TEXT = re.compile("_assignsubmission_(onlinetext|comments)")
# All that opening a damaged file or zip can raise.
_READ_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class _SubmittedFile(NamedTuple):
    """A file on disk or in a zip, which has not been read yet."""

    # Its path from the folder or the zip that the teacher chose.
    name: str
    open: Callable[[], IO[bytes]]
    date: datetime | None


def read_hand_ins(
    paths: Sequence[str],
    progress: Callable[[float], object] = lambda _: None,
    skipped: Sequence[str] = (),
) -> list[HandIn]:
    """Return a hand-in for each file in these files, folders and zips.

    `skipped` lists files to pass over, such as the teacher's original in the same folder.
    """
    found: list[_SubmittedFile | HandIn] = []
    for path in paths:
        _check_can_open(path)
        for file in _walk(path, skipped):
            found.append(file)
            if len(found) > MOST_HAND_INS:
                raise wrong_count_error()
    hand_ins: list[HandIn] = []
    for number, file in enumerate(found):
        if isinstance(file, HandIn):
            hand_ins.append(file)
        else:
            hand_ins += _read(file, partial(progress, number / len(found)))
    if not 0 < len(hand_ins) <= MOST_HAND_INS:
        raise wrong_count_error()
    return hand_ins


def wrong_count_error() -> InputError:
    """Return the error for no hand-ins, or too many."""
    return InputError(tr("Choose a folder with from 1 to {n} hand-ins.", n=MOST_HAND_INS))


def _check_can_open(path: str) -> None:
    try:
        if os.path.isdir(path):
            os.listdir(path)
        else:
            _open_binary(path).close()
    except OSError as error:
        raise cannot_open(path, error) from error


def _walk(root: str, skipped: Sequence[str]) -> Iterator[_SubmittedFile | HandIn]:
    """Yield a file, or all the files under a folder. One that cannot be listed gives a HandIn."""
    root_name = "" if os.path.isdir(root) else os.path.basename(root)
    waiting = [(root, root_name)]
    # A link may lead back to a folder that is being read.
    visited_folders = set()
    while waiting:
        path, name = waiting.pop()
        try:
            if not os.path.isdir(path):
                if not any(is_same_file(path, other) for other in skipped):
                    date = _local_date(os.path.getmtime(path))
                    yield _SubmittedFile(name, partial(_open_binary, path), date)
            elif os.path.realpath(path) not in visited_folders:
                visited_folders.add(os.path.realpath(path))
                prefix = f"{name}/" if name else ""
                for child in reversed(folders.files_in(path) + folders.folders_in(path)):
                    waiting.append((child, prefix + os.path.basename(child)))
        except OSError as error:
            yield HandIn(file=_valid_text(name), trouble=str(cannot_open(name, error)))


def _local_date(stamp: float | tuple[int, int, int, int, int, int]) -> datetime | None:
    """Return a file's date, or a zip member's, in this computer's time zone; None for nonsense."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if isinstance(stamp, tuple):
            return datetime(*stamp).astimezone()
        return datetime.fromtimestamp(stamp).astimezone()
    return None


def _open_binary(path: str) -> IO[bytes]:
    return open(path, "rb")


def _read(
    submitted: _SubmittedFile, report_progress: Callable[[], object], zip_depth: int = 0
) -> list[HandIn]:
    """Return a file's hand-ins: usually one, many for a zip, and none for Moodle's own notes."""
    report_progress()
    # A Mac keeps accents apart from their letters, and this joins them.
    name = unicodedata.normalize("NFC", _valid_text(submitted.name))
    try:
        with submitted.open() as file:
            is_zipped_project = project_file.is_start_of_project_zip(file.read(64))
            file.seek(0)
            is_archive = name.lower().endswith(".zip") and not is_zipped_project
            if is_archive and zip_depth < _DEEPEST_ZIPS:
                return _read_zip(file, name, report_progress, zip_depth + 1)
            hand_in = _read_project(file) if is_zipped_project else _read_unzipped(file, name)
        if hand_in is None:
            return []
        return [replace(_checked(hand_in), file=name, file_date=submitted.date, earned=())]
    except InputError as error:
        return [HandIn(file=name, trouble=_valid_text(str(error)))]
    except _READ_ERRORS as error:
        if isinstance(error, OSError) and zip_depth == 0 and error.filename:
            return [HandIn(file=name, trouble=str(cannot_open(name, error)))]
        return [HandIn(file=name, trouble=str(_damaged_error()))]


def _read_zip(
    file: IO[bytes], name: str, report_progress: Callable[[], object], zip_depth: int
) -> list[HandIn]:
    with zipfile.ZipFile(file) as archive:
        members = [
            member
            for member in archive.infolist()
            if not folders.is_stray_zip_member(member.filename)
        ]
        most_members = MOST_HAND_INS if zip_depth == 1 else _MOST_FILES_IN_INNER_ZIP
        if len(members) > most_members:
            raise InputError(tr("It holds too many files."))

        def open_member(member: zipfile.ZipInfo) -> IO[bytes]:
            _check_size(member.file_size)
            return io.BytesIO(archive.read(member))

        hand_ins = []
        for member in members:
            submitted = _SubmittedFile(
                name=f"{name}/{member_name(member)}",
                open=partial(open_member, member),
                date=_local_date(member.date_time),
            )
            hand_ins += _read(submitted, report_progress, zip_depth)
        return hand_ins


def _read_unzipped(file: IO[bytes], name: str) -> HandIn | None:
    """Read a web page's answers or a plain project. Return None for Moodle's own notes."""
    hand_in = _read_page_answers(file)
    if hand_in is not None:
        return hand_in
    if project_file.has_project_name(name):
        return _read_project(file)
    if _MOODLE_TEXT.search(name):
        return None
    if name.lower().endswith((".html", ".htm")):
        raise InputError(tr("This is a web page, and not the answers that it saves."))
    raise _not_a_hand_in_error()


def _read_page_answers(file: IO[bytes]) -> HandIn | None:
    """Read the answers that a web page saved, whatever the file's name. Return None if not such."""
    content = file.read(20 * MOST_ANSWER_LETTERS)
    # The zero bytes are those of UTF-16.
    if b'"assignment"' not in content.replace(b"\0", b""):
        return None
    try:
        document = json.loads(text_of(content))
        if not isinstance(document, dict) or "assignment" not in document:
            return None
        claimed = msgspec.convert(document, HandIn)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise _damaged_error() from error
    # Only these fields are taken, so that a student cannot supply their own points.
    return HandIn(claimed.assignment[:64], claimed.work, is_page=True, saved=claimed.saved)


def _read_project(file: IO[bytes]) -> HandIn:
    _check_size(file.seek(0, os.SEEK_END))
    file.seek(0)
    project = project_file.read(file, 2 * MOST_BYTES)
    if not project.lesson or not project.lesson.homework:
        raise _not_a_hand_in_error()
    return HandIn(digest(project.lesson), project.work)


def _checked(hand_in: HandIn) -> HandIn:
    """Return a hand-in with its answers sorted and its empty ones dropped, or raise InputError."""
    work = hand_in.work
    if not work.student.strip():
        raise InputError(tr("It has no student's name."))
    letters = sum(len(key) + len(text) for key, text in work.answers)
    if (
        len(work.student) > MOST_NAME_LETTERS
        or len(work.answers) > MOST_ANSWERS
        or letters > MOST_ANSWER_LETTERS
    ):
        raise InputError(tr("Its name or its answers are far too long."))
    answers = sorted(
        (_valid_text(key), _valid_text(text)) for key, text in dict(work.answers).items() if text
    )
    return replace(hand_in, work=StudentWork(_valid_text(work.student), tuple(answers), work.draw))


def _valid_text(text: str) -> str:
    """Replace each lone surrogate by "?", since it could be neither saved nor shown."""
    return text.encode(errors="replace").decode()


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        limit = show_count(MOST_BYTES // 2**20)
        raise InputError(tr("It is too large: the limit is {n} MB.", n=limit))


def _not_a_hand_in_error() -> InputError:
    return InputError(tr("This is not a hand-in."))


def _damaged_error() -> InputError:
    return InputError(tr("The file is damaged or incomplete."))
