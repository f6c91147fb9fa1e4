"""The optional settings file beside the program, which applies to every user of a lab."""

import os
import sys
from typing import NamedTuple

from neurosim.language import tr, translation
from neurosim.language.user_text import text_of

NAME = "neurosim.ini"
_MOST_BYTES = 2**16
_KEYS = {"language": "language", "lingua": "language", "lessons": "lessons", "lezioni": "lessons"}
_LANGUAGES = {
    "italian": "it",
    "inglese": "en",
    **{code: code for code in translation.LANGUAGES},
    **{each.name.lower(): code for code, each in translation.LANGUAGES.items()},
}


class SiteSettings(NamedTuple):
    # The file that was read; empty if there is none.
    path: str = ""
    language: str = ""
    lessons: str = ""
    # A mistake costs only its own line, and `neurosim check` reports it.
    mistakes: tuple[str, ...] = ()


def language() -> str:
    """The code of the lab's language, or "" if it sets none."""
    return read().language


def lessons_folder() -> str:
    """The full name of the teacher's folder, or "". It may be out of reach at the moment."""
    return read().lessons


def place() -> str:
    """Where the file belongs. An installed copy's prefix is the program's own folder."""
    return os.path.abspath(os.environ.get("NEUROSIM_SETTINGS") or os.path.join(sys.prefix, NAME))


def read() -> SiteSettings:
    # Notepad adds .txt, and Explorer then hides it.
    path = next(filter(os.path.isfile, (place(), place() + ".txt")), "")
    if not path:
        return SiteSettings()
    try:
        with open(path, "rb") as file:
            raw = file.read(_MOST_BYTES)
    except OSError:
        return SiteSettings(path, mistakes=(tr("This user cannot read the file."),))
    values, mistakes = {}, []
    for number, line in enumerate(map(str.strip, text_of(raw).splitlines()), 1):
        if not line or line.startswith(("#", ";", "[")):
            continue
        name, equals, value = (part.strip().strip("\"'“”") for part in line.partition("="))
        key = _KEYS.get(name.lower())
        if not key or not equals or not value.isprintable():
            mistakes.append(tr("Line {n} should start with language = or lessons =", n=number))
        elif key == "lessons" and value:
            folder = os.path.expanduser(os.path.expandvars(value))
            values[key] = os.path.normpath(os.path.join(os.path.dirname(path), folder))
        elif code := _LANGUAGES.get(value.lower().replace("-", "_").partition("_")[0]):
            values[key] = code
        elif value:
            codes = ", ".join(translation.LANGUAGES)
            mistakes.append(
                tr("Line {n}: the language should be one of {codes}.", n=number, codes=codes)
            )
    return SiteSettings(
        path, values.get("language", ""), values.get("lessons", ""), tuple(mistakes)
    )
