"""Users' text: read from a file's bytes, cut to fit a message, and kept text in a spreadsheet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zipfile import ZipInfo


def text_of(raw: bytes) -> str:
    """By its byte-order mark, or as UTF-8, or as Windows-1252. What fits none is marked with �."""
    import logging

    from bs4 import dammit

    # The same bytes give the same text whichever guessers are installed, and nothing is printed.
    dammit.chardet_module = None
    logging.getLogger(dammit.__name__).disabled = True
    return dammit.UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def member_name(member: "ZipInfo") -> str:
    """Return the name of a file in a zip. A Mac writes it in UTF-8 without saying so."""
    with suppress(UnicodeError):
        if not member.flag_bits & 0x800:
            return member.filename.encode("cp437").decode()
    return member.filename


def few(items: Sequence[object], most: int = 12) -> str:
    """The start of a list, for a message."""
    return ", ".join(
        [*(short(str(i)) for i in items[:most]), *(["…"] if len(items) > most else [])]
    )


def short(text: str) -> str:
    return text if len(text) <= 60 else text[:59] + "…"


def spreadsheet_text(text: str) -> str:
    """A cell that no spreadsheet takes for a formula: an apostrophe goes in front if need be."""
    risky = re.match(r"\s*[=+@-].", text, re.S) and not re.fullmatch(r"[-+][0-9.,eE+-]+", text)
    return "'" + text if risky else text
