"""Words as people type them: with stray spaces, in any case, with or without accents."""

import re
import unicodedata
from collections.abc import Sequence

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad\x1a"))


def tidy(cell: str | float) -> str:
    """Return a cell as text, without stray spaces or invisible characters."""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    return " ".join(cell.split())


def fold(text: str) -> str:
    """Drop the case and the accents of a text, so that Sì, SI and si' compare as equal."""
    if text.isascii() and "'" not in text:
        return tidy(text).lower()
    plain = unicodedata.normalize("NFD", tidy(text).casefold().replace("’", "'"))
    return re.sub(r"[\u0300-\u036f]|(?<=\w[aeiou])'$", "", plain)


def place_of(name: str, names: Sequence[str]) -> int | None:
    """Find a name as it is written, or else in any case. Of two alike, the first counts."""
    if name in names:
        return names.index(name)
    folded = [fold(other) for other in names]
    return folded.index(fold(name)) if fold(name) in folded else None
