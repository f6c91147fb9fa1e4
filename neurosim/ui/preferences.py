"""What one user's copy remembers between launches. Failing to remember stops nothing."""

import contextlib
import os
from typing import Any, Literal

import msgspec
from PySide6.QtCore import QStandardPaths

from neurosim.language import InputError
from neurosim.project.document import Count, Work
from neurosim.project.writing import replacing

MOST_RECENT = 8


class Progress(msgspec.Struct, frozen=True):
    """How far a lesson has got."""

    page: Count = 0
    done: bool = False
    work: Work = Work()


class Preferences(msgspec.Struct, frozen=True, omit_defaults=True):
    has_started: bool = False
    language: str = ""
    theme: Literal["light", "dark", "contrast"] = "light"
    recent: tuple[str, ...] = ()
    lessons: dict[str, Progress] = {}


def home() -> str:
    """The folder for this user's preferences, log and recovered work."""
    place = QStandardPaths.StandardLocation.GenericConfigLocation
    usual = os.path.join(QStandardPaths.writableLocation(place), "neurosim")
    return os.environ.get("NEUROSIM_HOME") or usual


def read() -> Preferences:
    try:
        with open(_path(), "rb") as file:
            return msgspec.json.decode(file.read(), type=Preferences)
    except (OSError, ValueError, msgspec.MsgspecError):
        return Preferences()


def remember(**values: Any) -> None:
    with contextlib.suppress(OSError, InputError, UnicodeError):
        text = msgspec.json.encode(msgspec.structs.replace(read(), **values))
        os.makedirs(home(), exist_ok=True)
        with replacing(_path()) as file:
            file.write(text)


def remember_file(path: str) -> None:
    recent = dict.fromkeys([os.path.abspath(path), *read().recent])
    remember(recent=tuple(recent)[:MOST_RECENT])


def _path() -> str:
    return os.path.join(home(), "preferences.json")
