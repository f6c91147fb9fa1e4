"""Putting names in the order that people expect."""

import re


def natural_key(name: str) -> tuple[list[str | tuple[int, str]], str]:
    """Return a key that sorts names alphabetically, but their numbers by value: 1, 2, 10."""
    pieces: list[str | tuple[int, str]] = []
    # Text and digits alternate, beginning with text, so like is always compared with like.
    for place, piece in enumerate(re.split(r"([0-9]+)", name)):
        if place % 2 == 0:
            pieces.append(piece.casefold())
        else:
            digits = piece.lstrip("0")
            pieces.append((len(digits), digits))
    return pieces, name
