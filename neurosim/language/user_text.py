"""Users' text: read from a file's bytes, cut to fit a message, and kept text in a spreadsheet."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from zipfile import ZipInfo

_ZIP_UTF8_FLAG = 0x800
_MOST_LETTERS = 60


def text_of(raw: bytes) -> str:
    """Decode bytes by their byte-order mark, or else as UTF-8, or else as Windows-1252.

    A byte that fits none of these becomes �.
    """
    import logging

    from bs4 import dammit

    # The same bytes give the same text whichever guessers are installed, and nothing is printed.
    dammit.chardet_module = None
    logging.getLogger(dammit.__name__).disabled = True
    return dammit.UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""


def member_name(member: "ZipInfo") -> str:
    """Return the name of a file in a zip. A Mac writes it in UTF-8 without saying so."""
    with suppress(UnicodeError):
        if not member.flag_bits & _ZIP_UTF8_FLAG:
            return member.filename.encode("cp437").decode()
    return member.filename


def first_few(items: Sequence[object], most: int = 12) -> str:
    """Return the first items of a list for a message, with … if there are more."""
    texts = [short(str(item)) for item in items[:most]]
    if len(items) > most:
        texts.append("…")
    return ", ".join(texts)


def short(text: str) -> str:
    """Return a text cut to fit a message."""
    return text if len(text) <= _MOST_LETTERS else text[: _MOST_LETTERS - 1] + "…"


def spreadsheet_text(text: str) -> str:
    """Return a cell's text, with an apostrophe in front if it could be taken for a formula."""
    starts_like_formula = re.match(r"\s*[=+@-].", text, re.S)
    is_signed_number = re.fullmatch(r"[-+][0-9.,eE+-]+", text)
    return "'" + text if starts_like_formula and not is_signed_number else text
