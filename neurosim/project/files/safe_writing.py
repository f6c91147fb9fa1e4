"""Writing a file so that neither a failure nor a mistyped name destroys another.

Every file is first written as a draft in the same folder, and then moved over the real name. A
command can also protect existing files with `sparing`, unless the user gave --force.
"""

import contextlib
import filecmp
import glob
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import IO

from neurosim.language import InputError, tr
from neurosim.language.file_errors import cannot_save

Path = str | os.PathLike[str]

# A virus scanner or an indexer holds a new file for a moment, and Windows will not move it then.
_RETRY_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0)
_ABANDONED_SECONDS = 3600

# The paths that `sparing` protects at the moment.
_spared: set[str] = set()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file to write, which replaces `path` at the end. A failure leaves that whole."""
    with _draft(path) as (draft, final):
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if _is_spared(path) and not filecmp.cmp(draft, final, shallow=False):
            raise _exists_already(path)
        with contextlib.suppress(OSError):
            os.chmod(draft, os.stat(final).st_mode)
        for pause in _RETRY_PAUSES:
            with contextlib.suppress(PermissionError):
                return os.replace(draft, final)
            time.sleep(pause)
        os.replace(draft, final)


def write_together(contents: Mapping[Path, bytes]) -> None:
    """Write several files. None is replaced until all are allowed and have been drafted."""
    with contextlib.ExitStack() as drafts:
        for path, content in contents.items():
            check_writable(path, content)
            file = drafts.enter_context(replacing(path))
            file.write(content)
            file.flush()


@contextlib.contextmanager
def sparing(paths: Iterable[Path]) -> Iterator[None]:
    """Within this context, refuse to replace these files, except by the very same bytes."""
    _spared.update(os.fspath(path) for path in paths)
    try:
        yield
    finally:
        _spared.clear()


def check_writable(path: Path, start: bytes = b"") -> None:
    """Raise InputError now if a file could not be written after the work.

    `start` is how its contents will begin. A spared file that begins otherwise is refused.
    """
    with _draft(path) as (draft, final):
        open(draft, "xb").close()
        if _is_spared(path):
            with open(final, "rb") as file:
                if file.read(len(start)) != start:
                    raise _exists_already(path)


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def stamp(path: Path) -> object:
    """Return a value that changes whenever the file is written, or None if there is no file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[tuple[str, str]]:
    """Yield a temporary path to write to, and the file's real path. Remove the draft afterwards."""
    try:
        final = os.path.realpath(path)
        if os.path.exists(final):
            # Replacing would get round a read-only file's protection.
            open(final, "r+b").close()
        folder = os.path.dirname(final)
        _remove_abandoned_drafts(folder)
        draft = os.path.join(folder, f".neurosim-{os.urandom(6).hex()}.part")
        try:
            yield draft, final
        finally:
            with contextlib.suppress(OSError):
                os.remove(draft)
    except OSError as error:
        raise cannot_save(path, error) from error


def _remove_abandoned_drafts(folder: str) -> None:
    """Remove the drafts of programs that were killed as they wrote."""
    for name in glob.glob(f".neurosim-{'[0-9a-f]' * 12}.part", root_dir=folder):
        with contextlib.suppress(OSError):
            if time.time() - os.path.getmtime(os.path.join(folder, name)) > _ABANDONED_SECONDS:
                os.remove(os.path.join(folder, name))


def _is_spared(path: Path) -> bool:
    """Return whether `sparing` protects this file, and it has something to lose."""
    return os.fspath(path) in _spared and os.path.exists(path) and os.path.getsize(path) > 0


def _exists_already(path: Path) -> InputError:
    return InputError(
        tr(
            "“{name}” exists already, and holds something else. "
            "Choose another name, or add --force to replace it.",
            name=os.fspath(path),
        )
    )
