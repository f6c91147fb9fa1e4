"""Words as people type them: with stray spaces, in any case, with or without accents."""

import re
import unicodedata

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\u00ad\x1a"))


def tidy(cell: str | float) -> str:
    """A cell as text, without stray spaces."""
    if not isinstance(cell, str):
        return f"{cell:.15g}"
    if not (cell.isascii() and cell.isprintable()):
        cell = unicodedata.normalize("NFC", cell.translate(_INVISIBLE))
    return " ".join(cell.split())


def fold(text: str) -> str:
    """What Sì, sì, SI and si' have in common."""
    plain = unicodedata.normalize("NFD", tidy(text).casefold().replace("’", "'"))
    return re.sub(r"[\u0300-\u036f]|(?<=\w[aeiou])'$", "", plain)
