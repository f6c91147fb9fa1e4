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
    **{known.name.lower(): code for code, known in translation.LANGUAGES.items()},
}


class SiteSettings(NamedTuple):
    """What the lab's settings file says. A setting that it leaves out is empty."""

    # The file that was read; empty if there is none.
    path: str = ""
    language: str = ""
    lessons: str = ""
    # A mistake costs only its own line, and `neurosim check` reports it.
    mistakes: tuple[str, ...] = ()


def language() -> str:
    """Return the code of the lab's language, or "" if it sets none."""
    return read().language


def lessons_folder() -> str:
    """Return the path of the teacher's folder, or "". It may be out of reach at the moment."""
    return read().lessons


def place() -> str:
    """Return the path where the file belongs: for an installed copy, in the program's folder."""
    return os.path.abspath(os.environ.get("NEUROSIM_SETTINGS") or os.path.join(sys.prefix, NAME))


def read() -> SiteSettings:
    """Read the settings file, if there is one. Any trouble is listed among the mistakes."""
    # Notepad adds .txt, and Explorer then hides it.
    path = next(filter(os.path.isfile, (place(), place() + ".txt")), "")
    if not path:
        return SiteSettings()
    try:
        with open(path, "rb") as file:
            raw = file.read(_MOST_BYTES)
    except OSError:
        return SiteSettings(path, mistakes=(tr("This user cannot read the file."),))
    return _parse(path, text_of(raw))


def _parse(path: str, text: str) -> SiteSettings:
    """Return the settings in the text of the file at `path`. The last line for a key counts."""
    language_code = ""
    lessons = ""
    mistakes = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if not line or line.startswith(("#", ";", "[")):
            continue
        name, equals, value = (part.strip().strip("\"'“”") for part in line.partition("="))
        key = _KEYS.get(name.lower())
        if not key or not equals or not value.isprintable():
            mistakes.append(tr("Line {n} should start with language = or lessons =", n=number))
        elif not value:
            continue
        elif key == "lessons":
            folder = os.path.expanduser(os.path.expandvars(value))
            lessons = os.path.normpath(os.path.join(os.path.dirname(path), folder))
        elif code := _language_code(value):
            language_code = code
        else:
            codes = ", ".join(translation.LANGUAGES)
            mistakes.append(
                tr("Line {n}: the language should be one of {codes}.", n=number, codes=codes)
            )
    return SiteSettings(path, language_code, lessons, tuple(mistakes))


def _language_code(name: str) -> str | None:
    """Return our code for a name such as "Italiano" or "it-CH", or None if it is unknown."""
    without_region = name.lower().replace("-", "_").partition("_")[0]
    return _LANGUAGES.get(without_region)
