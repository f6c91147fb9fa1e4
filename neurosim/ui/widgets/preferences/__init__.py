"""Reading and writing the user's preferences.json. A failure to do either is never an error."""

import contextlib
import os
import sys
from typing import Any

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QStandardPaths

from neurosim.language import InputError
from neurosim.project.files.safe_writing import replacing
from neurosim.ui.widgets.preferences import migrations, schema

MOST_RECENT = 8
_FILE_NAME = "preferences.json"


def home() -> str:
    """Return the folder for this user's preferences, log and recovered work."""
    return homes()[0]


def homes() -> list[str]:
    """Return the folder in use, followed by any in which an earlier release kept its files.

    On Windows the first follows a user between PCs, and the second is where release 0.1 wrote.
    """
    if chosen := os.environ.get("NEUROSIM_HOME"):
        return [chosen]
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation)
    roaming = os.environ.get("APPDATA") if sys.platform == "win32" else None
    return [os.path.join(place, "neurosim") for place in (roaming, usual) if place]


def read() -> schema.Preferences:
    """Return the saved preferences, or the defaults if there are none that can be read."""
    try:
        current = _read_file(home())
    except OSError:
        current = None
    return _with_old_files(current)


def remember(**values: Any) -> bool:
    """Save new values for some fields, and return whether that worked.

    A file that cannot be read just now, perhaps because it is locked, is not written over.
    """
    try:
        text = msgspec.json.encode(replace(_with_old_files(_read_file(home())), **values))
        os.makedirs(home(), exist_ok=True)
        with replacing(os.path.join(home(), _FILE_NAME)) as file:
            file.write(text)
    except (OSError, InputError, UnicodeError):
        return False
    return True


def remember_file(path: str) -> None:
    """Put a file first in the list of recent files."""
    recent = dict.fromkeys([os.path.abspath(path), *read().recent])
    remember(recent=tuple(recent)[:MOST_RECENT])


def _read_file(folder: str) -> schema.Preferences | None:
    """Return a folder's preferences, or None if missing or damaged. Other OSErrors are raised."""
    try:
        with open(os.path.join(folder, _FILE_NAME), "rb") as file:
            return msgspec.json.decode(file.read(), type=schema.Preferences)
    except (FileNotFoundError, ValueError, msgspec.MsgspecError):
        return None


def _with_old_files(current: schema.Preferences | None) -> schema.Preferences:
    """Add what an earlier release left on this PC, and fall back on the defaults."""
    for folder in homes()[1:]:
        with contextlib.suppress(OSError):
            if old := _read_file(folder):
                current = migrations.merge_release_0_1(current, old)
    return current or schema.Preferences()
