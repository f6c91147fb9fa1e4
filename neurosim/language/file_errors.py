"""Why a file could not be opened or saved, in the user's language."""

import errno
import os
import sys

from neurosim.language.translation import InputError, tr, tr_noop

_DENIED = tr_noop("permission is denied.")
_FOLDER = tr_noop("it is a folder.")
_FULL = tr_noop("the disk is full.")
_READ_ONLY = tr_noop("the disk is read-only.")
_IN_USE = tr_noop("it is open in another program. Close it there, and try again.")
_IN_USE_OR_DENIED = tr_noop(
    "it is open in another program, such as Excel, or permission is denied. "
    "Close it there, and try again."
)
_AWAY = tr_noop(
    "its drive or network folder cannot be reached. Check the connection, and try again."
)

_TROUBLES: dict[int | None, str] = {
    errno.ENOENT: tr_noop("there is no such file or folder."),
    errno.ENOTDIR: tr_noop("there is no such file or folder."),
    errno.EACCES: _DENIED,
    errno.EPERM: _DENIED,
    errno.EISDIR: _FOLDER,
    errno.ENOSPC: _FULL,
    errno.EDQUOT: _FULL,
    errno.EFBIG: tr_noop("the disk takes no file this large."),
    errno.EROFS: _READ_ONLY,
    errno.EBUSY: _IN_USE,
    **dict.fromkeys((errno.ESTALE, errno.ENODEV, errno.ENOTCONN, errno.ETIMEDOUT), _AWAY),
    **dict.fromkeys(
        (errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ENETDOWN, errno.ENETUNREACH), _AWAY
    ),
}
# By Windows's own codes, which say more than the errno that Python makes of them.
_WINDOWS_TROUBLES: dict[int | None, str] = {
    19: _READ_ONLY,
    123: tr_noop("Windows does not allow that name."),
    1295: _FULL,
    **dict.fromkeys((32, 33, 1224), _IN_USE),
    **dict.fromkeys((21, 51, 53, 55, 59, 64, 67, 121, 1167, 1222, 1231, 1232), _AWAY),
}

Path = str | os.PathLike[str]


def cannot_open(path: Path, error: OSError) -> InputError:
    cause = _why(path, error, os.R_OK)
    return InputError(tr("Cannot open “{path}”: {cause}", path=os.fspath(path), cause=cause))


def cannot_save(path: Path, error: OSError) -> InputError:
    cause = _why(path, error, os.W_OK)
    return InputError(tr("Cannot save “{path}”: {cause}", path=os.fspath(path), cause=cause))


def _why(path: Path, error: OSError, access: int) -> str:
    trouble = _on_windows(path, error, access) if sys.platform == "win32" else None
    trouble = trouble or _TROUBLES.get(error.errno)
    return tr(trouble) if trouble else error.strerror or str(error)


def _on_windows(path: Path, error: OSError, access: int) -> str | None:
    """`open` loses Windows's code, so the file is asked about again, by a call that keeps it."""
    code = getattr(error, "winerror", None)
    if trouble := _WINDOWS_TROUBLES.get(code or _code_for(path)):
        return trouble
    if error.errno == errno.EACCES and os.path.isfile(path) and os.access(path, access):
        return _IN_USE_OR_DENIED
    if error.errno == errno.EACCES and not code and os.path.isdir(path):
        return _FOLDER
    # All that is left of a connection that broke in mid-file.
    return _AWAY if error.errno == errno.EINVAL and not code else None


def _code_for(path: Path) -> int | None:
    try:
        os.stat(path)
    except OSError as error:
        return getattr(error, "winerror", None)
    return None
