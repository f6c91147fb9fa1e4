"""Why a file could not be opened or saved, in the user's language."""

import errno
import os

from neurosim.language.words import InputError, later, tr

_TROUBLES = {
    errno.ENOENT: later("there is no such file or folder."),
    errno.ENOTDIR: later("there is no such file or folder."),
    errno.EACCES: later("permission is denied."),
    errno.EPERM: later("permission is denied."),
    errno.EISDIR: later("it is a folder."),
    errno.ENOSPC: later("the disk is full."),
    errno.EFBIG: later("the disk takes no file this large."),
    errno.EROFS: later("the disk is read-only."),
}


def cannot_open(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(tr("Cannot open “{path}”: {cause}", path=os.fspath(path), cause=_why(error)))


def cannot_save(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(tr("Cannot save “{path}”: {cause}", path=os.fspath(path), cause=_why(error)))


def _why(error: OSError) -> str:
    return tr(_TROUBLES[error.errno]) if error.errno in _TROUBLES else error.strerror or str(error)
