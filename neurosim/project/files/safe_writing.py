"""Putting a file on disk, so that neither a failure nor a slip of a name destroys another."""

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
_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0)
_ABANDONED_SECONDS = 3600

_spared: set[str] = set()


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write beside the file, sync, then replace it: a failure leaves the old file whole."""
    with _draft(path) as (draft, final):
        with open(draft, "xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if _is_spared(path) and not filecmp.cmp(draft, final, shallow=False):
            raise _refusal(path)
        with contextlib.suppress(OSError):
            os.chmod(draft, os.stat(final).st_mode)
        for pause in _PAUSES:
            with contextlib.suppress(PermissionError):
                return os.replace(draft, final)
            time.sleep(pause)
        os.replace(draft, final)


def write_together(contents: Mapping[Path, bytes]) -> None:
    """None of these files is replaced before all are known to be allowed, and are on disk."""
    with contextlib.ExitStack() as drafts:
        for path, content in contents.items():
            check_writable(path, content)
            file = drafts.enter_context(replacing(path))
            file.write(content)
            file.flush()


@contextlib.contextmanager
def sparing(paths: Iterable[Path]) -> Iterator[None]:
    """Meanwhile, these files may be replaced only by the very same bytes."""
    _spared.update(os.fspath(path) for path in paths)
    try:
        yield
    finally:
        _spared.clear()


def check_writable(path: Path, start: bytes = b"") -> None:
    """Fail now, rather than after the work. The file to come will begin with `start`."""
    with _draft(path) as (draft, final):
        open(draft, "xb").close()
        if _is_spared(path):
            with open(final, "rb") as file:
                if file.read(len(start)) != start:
                    raise _refusal(path)


def is_same_file(one: Path, other: Path) -> bool:
    try:
        return os.path.samefile(one, other)
    except OSError:
        return False


def stamp(path: Path) -> object:
    """What changes when another program writes the file."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size


@contextlib.contextmanager
def _draft(path: Path) -> Iterator[tuple[str, str]]:
    """A name to write under, and the real name of the file."""
    try:
        final = os.path.realpath(path)
        if os.path.exists(final):
            # Replacing would get round a read-only file's protection.
            open(final, "r+b").close()
        _sweep(folder := os.path.dirname(final))
        draft = os.path.join(folder, f".neurosim-{os.urandom(6).hex()}.part")
        try:
            yield draft, final
        finally:
            with contextlib.suppress(OSError):
                os.remove(draft)
    except OSError as error:
        raise cannot_save(path, error) from error


def _sweep(folder: str) -> None:
    """Remove the drafts of programs that were killed as they wrote."""
    for name in glob.glob(f".neurosim-{'[0-9a-f]' * 12}.part", root_dir=folder):
        with contextlib.suppress(OSError):
            if time.time() - os.path.getmtime(os.path.join(folder, name)) > _ABANDONED_SECONDS:
                os.remove(os.path.join(folder, name))


def _is_spared(path: Path) -> bool:
    return os.fspath(path) in _spared and os.path.exists(path) and os.path.getsize(path) > 0


def _refusal(path: Path) -> InputError:
    return InputError(
        tr(
            "“{name}” exists already, and holds something else. "
            "Choose another name, or add --force to replace it.",
            name=os.fspath(path),
        )
    )
