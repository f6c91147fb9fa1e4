"""Guessing each column's role (input, target or ignored) from its name and its values.

The names are matched in English and in Italian.
"""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from neurosim.data.choices import Role
from neurosim.data.importing.columns.column_reader import Floats
from neurosim.data.importing.formats.cell_grid import no_table
from neurosim.data.preparation.spelling import fold
from neurosim.data.rows import is_binary

# A column with up to so many different whole numbers, each of which recurs, holds class codes.
MOST_CODES = 12

_IDENTIFIER = re.compile(
    r"(?i:(.*[ _.])?id|id[ _.].*|matricola|codice|index|indice|#|n[°ºro]\.?|n\.|unnamed: 0"
    r"|rownames|riga|row)|.*[a-z]I[Dd]"
)
# These name an identifier only in the first column.
_COUNTER = re.compile(
    r"(?i)([cfopsu]|object|row|user|case|record|student|patient|subject|sample|customer|hh)id"
    r"|(.*[ _.])?(no|nr|number)\.?|num(\.|ero)?|obs|case|record|key|prog(r\w*)?\.?"
)
_LABEL = re.compile(
    r"y|(.*[ _.])?(labels?|etichetta|class|classe|digit|cifra|target|sentiment|polarity|rating"
    r"|stars|stelle|voto|score|punteggio|category|categoria|spam)([ _.]?(name|text|id))?"
)
_TEXT = re.compile(
    r"(.*[ _.])?(text|testo|review|recensione|message|messaggio|comment|commento|sentence|frase"
    r"|headline|tweet)s?"
)
_NAME = re.compile(
    r"(.*[ _.])?((sur|user|full)?name|(cog)?nome|nominativo|address|indirizzo|street)"
)


def named_as_identifier(name: str) -> bool:
    """Say whether a name is like "id", "PassengerId" or "index"."""
    return bool(_IDENTIFIER.fullmatch(name))


def named_as_text(name: str) -> bool:
    """Say whether a name is like "review" or "message"."""
    return bool(_TEXT.fullmatch(fold(name)))


def named_as_name(name: str) -> bool:
    """Say whether a name is like "surname" or "address", whose words are no sentences."""
    return bool(_NAME.fullmatch(fold(name)))


def named_as_label(name: str) -> bool:
    """Say whether a name is a usual one for a target, like "y", "class" or "rating"."""
    return bool(_LABEL.fullmatch(fold(name)))


def is_identifier(name: str, index: int, values: Floats, is_unnamed: bool) -> bool:
    """Say whether a column's numbers only tell the rows apart, like a student's number.

    It must be named like an identifier, or be the first column and count the rows. `is_unnamed`
    says that the header had no name for the first column, as when pandas saves its index.
    """
    known = values[~np.isnan(values)]
    if len(known) < 3 or not (index == 0 or named_as_identifier(name)) or not _are_whole(known):
        return False
    mostly_differ = len(np.unique(known)) > 0.9 * len(values)
    if named_as_identifier(name) or (_COUNTER.fullmatch(name) and mostly_differ):
        return mostly_differ
    # Tables that were joined count from 0 again, and rows that were deleted leave gaps.
    steps = np.diff(known)
    mostly_counts = (steps == 1).mean() > 0.5
    if is_unnamed:
        are_years = known.min() >= 1800 and known.max() <= 2100
        return bool(mostly_counts or (mostly_differ and known.min() >= 0)) and not are_years
    is_likely = name.lower().endswith("id") or (len(known) >= 20 and known[0] < 10)
    counts_with_gaps = is_likely and (steps > 0).all() and mostly_counts
    counts_exactly = len(known) > 4 and known[0] in (0, 1) and (steps == 1).all()
    # Under x or t, the numbers 0, 1, 2 are the input of a curve.
    return bool(counts_exactly or counts_with_gaps) and name not in ("x", "t")


def is_class_code(values: Floats) -> bool:
    """Say whether numbers stand for classes, as 0, 1 and 2 may for three species."""
    codes, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if is_binary(codes):
        return True
    return 1 < len(codes) <= MOST_CODES and _are_whole(codes) and bool(counts.min() > 1)


def picture_size(inputs: Sequence[str]) -> tuple[int, int] | None:
    """Return the height and width of the square picture that the inputs form, or None.

    They form one if they are 28 × 28, as in MNIST, or if they are all called pixels.
    """
    side = math.isqrt(len(inputs))
    are_pixels = side == 28 or all(name.lower().startswith(("pix", "px")) for name in inputs)
    return (side, side) if are_pixels and side**2 == len(inputs) and 2 <= side <= 100 else None


def assign_roles(
    names: Sequence[str], stated: Mapping[int, Role], unusable: set[int], identifiers: Sequence[int]
) -> list[Role]:
    """Return every column's role. Unless one is `stated`, the last input becomes the target.

    `unusable` columns are ignored, but one of the `identifiers` serves if no other input is left.
    """
    roles: list[Role] = [
        stated.get(index, "ignored" if index in unusable else "input")
        for index in range(len(names))
    ]
    candidates = [
        index for index, role in enumerate(roles) if role == "input" and index not in stated
    ]
    if "target" not in roles:
        candidates = candidates or [index for index, role in enumerate(roles) if role == "input"]
        if not candidates:
            raise no_table()
        # Pictures are saved with the label first, then the numbered pixels.
        are_pixels = len(candidates) > 60 and names[candidates[-1]][-1].isdigit()
        roles[
            candidates[0] if are_pixels and named_as_label(names[candidates[0]]) else candidates[-1]
        ] = "target"
    spare = [index for index in identifiers if index not in stated]
    if "input" not in roles and spare:
        roles[spare[-1]] = "input"
    return roles


def _are_whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())
