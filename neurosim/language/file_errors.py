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
_UNREACHABLE = tr_noop(
    "its drive or network folder cannot be reached. Check the connection, and try again."
)

_CAUSES: dict[int | None, str] = {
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
    **dict.fromkeys((errno.ESTALE, errno.ENODEV, errno.ENOTCONN, errno.ETIMEDOUT), _UNREACHABLE),
    **dict.fromkeys(
        (errno.EHOSTDOWN, errno.EHOSTUNREACH, errno.ENETDOWN, errno.ENETUNREACH), _UNREACHABLE
    ),
}
# By Windows's own codes, which say more than the errno that Python makes of them.
_WINDOWS_CAUSES: dict[int | None, str] = {
    19: _READ_ONLY,
    123: tr_noop("Windows does not allow that name."),
    1295: _FULL,
    **dict.fromkeys((32, 33, 1224), _IN_USE),
    **dict.fromkeys((21, 51, 53, 55, 59, 64, 67, 121, 1167, 1222, 1231, 1232), _UNREACHABLE),
}

Path = str | os.PathLike[str]


def cannot_open(path: Path, error: OSError) -> InputError:
    """Return the error that tells the user why this file could not be opened."""
    cause = _cause_text(path, error, os.R_OK)
    return InputError(tr("Cannot open “{path}”: {cause}", path=os.fspath(path), cause=cause))


def cannot_save(path: Path, error: OSError) -> InputError:
    """Return the error that tells the user why this file could not be saved."""
    cause = _cause_text(path, error, os.W_OK)
    return InputError(tr("Cannot save “{path}”: {cause}", path=os.fspath(path), cause=cause))


def _cause_text(path: Path, error: OSError, access: int) -> str:
    """Return the translated cause. `access` is os.R_OK or os.W_OK, whichever was needed."""
    cause = _windows_cause(path, error, access) if sys.platform == "win32" else None
    cause = cause or _CAUSES.get(error.errno)
    return tr(cause) if cause else error.strerror or str(error)


def _windows_cause(path: Path, error: OSError, access: int) -> str | None:
    """Return the untranslated cause of an error on Windows, or None if its errno says enough.

    `open` loses Windows's code, so the file is asked about again, by a call that keeps it.
    """
    code = getattr(error, "winerror", None)
    if cause := _WINDOWS_CAUSES.get(code or _windows_code(path)):
        return cause
    if error.errno == errno.EACCES and os.path.isfile(path) and os.access(path, access):
        return _IN_USE_OR_DENIED
    if error.errno == errno.EACCES and not code and os.path.isdir(path):
        return _FOLDER
    # A connection that breaks in the middle of a file leaves only this errno.
    return _UNREACHABLE if error.errno == errno.EINVAL and not code else None


def _windows_code(path: Path) -> int | None:
    """Return Windows's error code for looking up this path, or None if there is no error."""
    try:
        os.stat(path)
    except OSError as error:
        return getattr(error, "winerror", None)
    return None
