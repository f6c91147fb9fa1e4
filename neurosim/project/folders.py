"""The projects in a folder, without what systems and other programs leave there."""

import os
import re

from neurosim.project import files

# A Mac's twin of each file on a stick or a share; locks; backups; files still being written.
_STRAY_FILE = re.compile(r"(\._|\.~|~\$).*|.*(\.lock|~|\.part)")
_SYSTEM_FOLDER = re.compile(r"[.$].*|__MACOSX|System Volume Information|RECYCLER|lost\+found", re.I)


def projects_in(folder: str) -> list[str]:
    """Their paths, in order. Raises OSError if the folder cannot be listed."""
    paths = _listed(folder, _STRAY_FILE)
    return [path for path in paths if files.is_project(path) and not os.path.isdir(path)]


def folders_in(folder: str) -> list[str]:
    return list(filter(os.path.isdir, _listed(folder, _SYSTEM_FOLDER)))


def _listed(folder: str, unwanted: re.Pattern[str]) -> list[str]:
    names = sorted(os.listdir(folder))
    return [os.path.join(folder, name) for name in names if not unwanted.fullmatch(name)]
