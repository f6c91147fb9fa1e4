"""Users' text: read from a file's bytes, cut to fit a message, and kept text in a spreadsheet."""

import re
from collections.abc import Sequence


def text_of(raw: bytes) -> str:
    """Empty if the bytes are no text."""
    from charset_normalizer import from_bytes

    # Left to guess among all encodings, it turns a short Windows file's "età" into "etŕ".
    # The threshold lets through text that is mostly digits and punctuation.
    best = from_bytes(raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10).best()
    return str(best or "").removeprefix("\ufeff")


def few(items: Sequence[object], most: int = 12) -> str:
    """The start of a list, for a message."""
    return ", ".join([*(short(str(i)) for i in items[:most]), *(["…"] * (len(items) > most))])


def short(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"


def spreadsheet_text(text: str) -> str:
    """A cell that no spreadsheet takes for a formula: an apostrophe goes in front if need be."""
    risky = re.match(r"\s*[=+@-].", text, re.S) and not re.fullmatch(r"[-+][0-9.,eE+-]+", text)
    return "'" + text if risky else text
