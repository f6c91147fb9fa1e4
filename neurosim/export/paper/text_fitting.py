"""Measuring a line of text without Qt, and making it fit a width. Lengths are in points."""

import json
import os
import re
from functools import cache, lru_cache

from neurosim import RESOURCES

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_MOST_LETTERS = 400
_BOLD_WIDENING = 1.05
_SMALLEST_SCALE = 0.75


def printable(text: str) -> str:
    """Return the text with a space in place of each control character or invalid one."""
    return _UNPRINTABLE.sub(" ", text)


@lru_cache(maxsize=4096)
def text_width(text: str, size: float) -> float:
    """Return the width of a text in the bundled font.

    A letter that the font lacks is taken to be as wide as it is tall.
    """
    widths = _letter_widths()
    return size * sum(widths.get(letter, 1) for letter in text)


def fit_text(text: str, size: float, max_width: float, bold: bool = False) -> tuple[str, float]:
    """Return a text and a font size that fit a width, shrinking a little before cutting."""
    text = text[:_MOST_LETTERS]
    width = text_width(text, size)
    if bold:
        width *= _BOLD_WIDENING
    if width > max_width:
        size *= max(max_width / width, _SMALLEST_SCALE)
        while len(text) > 2 and text_width(text, size) > max_width + 0.01:
            text = text[:-2] + "…"
    return text, size


@cache
def _letter_widths() -> dict[str, float]:
    """Return each letter's width as a share of the font size. A test holds them to the font."""
    with open(os.path.join(RESOURCES, "fonts", "widths.json"), encoding="utf-8") as file:
        letters_by_width = json.load(file)
    return {
        letter: int(width) / 1000
        for width, letters in letters_by_width.items()
        for letter in letters
    }
