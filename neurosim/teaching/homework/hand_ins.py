"""Reading what a class has handed in: files, folders, and zips as a school's platform gives them.

Nothing in them is trusted. Only a name, a draw, a time and the answers are taken from each.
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
from neurosim.project.schema.markbook import MOST_HAND_INS, HandIn, StudentWork
from neurosim.teaching.homework.assignments import MOST_LETTERS
from neurosim.teaching.lessons.digests import digest

# A hand-in may hold a student's own photos. Its answers are far smaller.
MOST_BYTES = 100 * 2**20
MOST_ANSWERS, MOST_ANSWER_LETTERS = 20_000, 200_000
_DEEPEST_ZIPS = 2
# What a student typed into Moodle's own box, beside their file.
_MOODLE_TEXT = re.compile("_assignsubmission_(onlinetext|comments)")
_ZIP_FAULTS = zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError


class _Found(NamedTuple):
    name: str
    open: Callable[[], IO[bytes]]
    date: datetime | None


def read_hand_ins(
    paths: Sequence[str],
    progress: Callable[[float], object] = lambda _: None,
    passing: Sequence[str] = (),
) -> list[HandIn]:
    """One for each file, with its trouble if it cannot be marked. The teacher's own are passed."""
    found: list[_Found | HandIn] = []
    for path in paths:
        try:
            os.listdir(path) if os.path.isdir(path) else _opened(path).close()
        except OSError as error:
            raise cannot_open(path, error) from error
        for each in _walk(path, passing):
            found.append(each)
            if len(found) > MOST_HAND_INS:
                raise too_many()
    hand_ins: list[HandIn] = []
    for number, each in enumerate(found):
        tick = partial(progress, number / len(found))
        hand_ins += [each] if isinstance(each, HandIn) else _read(each, tick)
    if not 0 < len(hand_ins) <= MOST_HAND_INS:
        raise too_many()
    return hand_ins


def too_many() -> InputError:
    return InputError(tr("Choose a folder with from 1 to {n} hand-ins.", n=MOST_HAND_INS))


def _walk(path: str, passing: Sequence[str]) -> Iterator[_Found | HandIn]:
    """Yield a file; or all of the files in a folder, however deep they lie."""
    waiting, visited = [(path, "" if os.path.isdir(path) else os.path.basename(path))], set()
    while waiting:
        path, name = waiting.pop()
        try:
            if not os.path.isdir(path):
                if not any(is_same_file(path, own) for own in passing):
                    yield _Found(name, partial(_opened, path), _date_of(os.path.getmtime(path)))
            elif (real := os.path.realpath(path)) not in visited:
                # A link may lead back to a folder that is being read.
                visited.add(real)
                for each in reversed(folders.files_in(path) + folders.folders_in(path)):
                    waiting.append((each, "/".join(filter(None, (name, os.path.basename(each))))))
        except OSError as error:
            yield HandIn(file=_text(name), trouble=str(cannot_open(name, error)))


def _date_of(stamp: float | tuple[int, int, int, int, int, int]) -> datetime | None:
    """Read a file's date, or a zip's, in this computer's time zone. Either may be nonsense."""
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if isinstance(stamp, tuple):
            return datetime(*stamp).astimezone()
        return datetime.fromtimestamp(stamp).astimezone()
    return None


def _opened(path: str) -> IO[bytes]:
    return open(path, "rb")


def _read(found: _Found, tick: Callable[[], object], zips: int = 0) -> list[HandIn]:
    tick()
    name = _file_name(found.name)
    try:
        with found.open() as file:
            start = file.read(64)
            file.seek(0)
            is_zipped_project = project_file.is_start_of_project_zip(start)
            if name.lower().endswith(".zip") and not is_zipped_project and zips < _DEEPEST_ZIPS:
                return _unzipped(file, name, tick, zips + 1)
            hand_in = None if is_zipped_project else _from_page(file)
            if hand_in is None and (is_zipped_project or project_file.has_project_name(name)):
                hand_in = _from_project(file)
            if hand_in is not None:
                return [replace(_checked(hand_in), file=name, file_date=found.date, earned=())]
            if _MOODLE_TEXT.search(name):
                return []
            if name.lower().endswith((".html", ".htm")):
                raise InputError(tr("This is a web page, and not the answers that it saves."))
            raise _foreign()
    except InputError as error:
        return [HandIn(file=name, trouble=_text(str(error)))]
    except _ZIP_FAULTS as error:
        is_disks = isinstance(error, OSError) and not zips and error.filename
        trouble = (
            cannot_open(name, error) if isinstance(error, OSError) and is_disks else _damaged()
        )
        return [HandIn(file=name, trouble=str(trouble))]


def _unzipped(file: IO[bytes], name: str, tick: Callable[[], object], zips: int) -> list[HandIn]:
    with zipfile.ZipFile(file) as archive:
        members = [m for m in archive.infolist() if not folders.is_stray_zip_member(m.filename)]
        # A student's own zip holds a file or two, and the class's holds one for each student.
        if len(members) > (MOST_HAND_INS if zips == 1 else 20):
            raise InputError(tr("It holds too many files."))

        def opened(member: zipfile.ZipInfo) -> IO[bytes]:
            _within(member.file_size)
            return io.BytesIO(archive.read(member))

        found = (
            _Found(f"{name}/{member_name(m)}", partial(opened, m), _date_of(m.date_time))
            for m in members
        )
        return [hand_in for each in found for hand_in in _read(each, tick, zips)]


def _file_name(name: str) -> str:
    """Join to their letters the accents that a Mac keeps apart."""
    return unicodedata.normalize("NFC", _text(name))


def _from_page(file: IO[bytes]) -> HandIn | None:
    """Read the answers that a web page saved, whatever the file's name; or find that it is not."""
    content = file.read(20 * MOST_ANSWER_LETTERS)
    if b'"assignment"' not in content.replace(b"\0", b""):
        return None
    try:
        document = json.loads(text_of(content))
        if not isinstance(document, dict) or "assignment" not in document:
            return None
        page = msgspec.convert(document, HandIn)
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise _damaged() from error
    return HandIn(page.assignment[:64], page.work, is_page=True, saved=page.saved)


def _from_project(file: IO[bytes]) -> HandIn:
    _within(file.seek(0, os.SEEK_END))
    file.seek(0)
    project = project_file.read(file, 2 * MOST_BYTES)
    if not project.lesson or not project.lesson.homework:
        raise _foreign()
    return HandIn(digest(project.lesson), project.work)


def _checked(hand_in: HandIn) -> HandIn:
    student, answers = hand_in.work.student, hand_in.work.answers
    if not student.strip():
        raise InputError(tr("It has no student's name."))
    letters = sum(len(key) + len(text) for key, text in answers)
    if len(student) > MOST_LETTERS or len(answers) > MOST_ANSWERS or letters > MOST_ANSWER_LETTERS:
        raise InputError(tr("Its name or its answers are far too long."))
    given = tuple(sorted((_text(k), _text(text)) for k, text in dict(answers).items() if text))
    return replace(hand_in, work=StudentWork(_text(student), given, hand_in.work.draw))


def _text(text: str) -> str:
    """Half of a character could be neither saved nor shown."""
    return text.encode(errors="replace").decode()


def _within(size: int) -> None:
    if size > MOST_BYTES:
        limit = show_count(MOST_BYTES // 2**20)
        raise InputError(tr("It is too large: the limit is {n} MB.", n=limit))


def _foreign() -> InputError:
    return InputError(tr("This is not a hand-in."))


def _damaged() -> InputError:
    return InputError(tr("The file is damaged or incomplete."))
