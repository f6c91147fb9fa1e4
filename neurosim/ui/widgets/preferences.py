"""What one user's copy remembers between launches. Failing to remember stops nothing."""

import contextlib
import os
import sys
from typing import Annotated, Any, Literal

import msgspec
from msgspec.structs import replace
from PySide6.QtCore import QStandardPaths

from neurosim.language import InputError
from neurosim.project.files.safe_writing import replacing
from neurosim.project.schema.markbook import StudentWork
from neurosim.project.schema.network import Count

MOST_RECENT = 8
_NAME = "preferences.json"


class Progress(msgspec.Struct, frozen=True):
    """How far a lesson has got."""

    page: Count = 0
    done: bool = False
    work: StudentWork = StudentWork()
    # The page and the answers are those of the lesson as it is now, even if it has been rewritten.
    is_current: bool = False
    # When its last page was left with some tasks open: how many were done, and of how many.
    tally: tuple[Count, Count] | None = None


class Preferences(msgspec.Struct, frozen=True, omit_defaults=True):
    has_started: bool = False
    language: str = ""
    theme: Literal["light", "dark", "contrast"] = "light"
    text_size: Annotated[float, msgspec.Meta(ge=0.5, le=3)] = 1.0
    # The window's place and size, as Qt writes them; and its splitters' sizes outside lessons.
    geometry: bytes = b""
    edges: tuple[tuple[Annotated[int, msgspec.Meta(ge=0, le=10**5)], ...], ...] = ()
    animates: bool = True
    recent: tuple[str, ...] = ()
    lessons: dict[str, Progress] = {}
    route: str = "all"


def home() -> str:
    """The folder for this user's preferences, log and recovered work."""
    return homes()[0]


def homes() -> list[str]:
    """On Windows, the folder that follows a user between PCs; then the one that 0.1 wrote in."""
    if chosen := os.environ.get("NEUROSIM_HOME"):
        return [chosen]
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericConfigLocation)
    roaming = os.environ.get("APPDATA") if sys.platform == "win32" else None
    return [os.path.join(place, "neurosim") for place in (roaming, usual) if place]


def read() -> Preferences:
    try:
        own = _stored(home())
    except OSError:
        own = None
    return _with_local(own)


def remember(**values: Any) -> bool:
    """Says whether it worked. A file that cannot be read just now is not written over."""
    try:
        text = msgspec.json.encode(replace(_with_local(_stored(home())), **values))
        os.makedirs(home(), exist_ok=True)
        with replacing(os.path.join(home(), _NAME)) as file:
            file.write(text)
    except (OSError, InputError, UnicodeError):
        return False
    return True


def remember_file(path: str) -> None:
    recent = dict.fromkeys([os.path.abspath(path), *read().recent])
    remember(recent=tuple(recent)[:MOST_RECENT])


def _stored(folder: str) -> Preferences | None:
    try:
        with open(os.path.join(folder, _NAME), "rb") as file:
            return msgspec.json.decode(file.read(), type=Preferences)
    except (FileNotFoundError, ValueError, msgspec.MsgspecError):
        return None


def _with_local(own: Preferences | None) -> Preferences:
    """Each PC that a student has used may hold answers to other lessons."""
    for folder in homes()[1:]:
        with contextlib.suppress(OSError):
            if local := _stored(folder):
                own = own or local
                begun = {
                    name: each
                    for name, each in own.lessons.items()
                    if each.page or each.done or each.work != StudentWork()
                }
                own = replace(own, lessons=own.lessons | local.lessons | begun)
    return own or Preferences()
