"""What a network should do with each column, unless the user or the file says otherwise."""

import math
import re
from collections.abc import Mapping, Sequence

import numpy as np

from neurosim.data.choices import Role
from neurosim.data.importing.columns.column_reader import Floats
from neurosim.data.importing.formats.cell_grid import no_table
from neurosim.data.preparation.spelling import fold
from neurosim.data.rows import is_binary

# Whole numbers up to this many, each of which recurs, are class codes.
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
    return bool(_IDENTIFIER.fullmatch(name))


def named_as_text(name: str) -> bool:
    return bool(_TEXT.fullmatch(fold(name)))


def named_as_name(name: str) -> bool:
    """Say whether a column is called as those of people's names or addresses are."""
    return bool(_NAME.fullmatch(fold(name)))


def named_as_label(name: str) -> bool:
    return bool(_LABEL.fullmatch(fold(name)))


def is_identifier(name: str, index: int, values: Floats, is_unnamed: bool) -> bool:
    """Whether numbers only tell the rows apart: by their name, or by counting them at the left."""
    known = values[values == values]
    if len(known) < 3 or not (index == 0 or named_as_identifier(name)) or not _whole(known):
        return False
    differ = len(np.unique(known)) > 0.9 * len(values)
    if named_as_identifier(name) or (_COUNTER.fullmatch(name) and differ):
        return differ
    # Tables that were joined count from 0 again, and rows that were deleted leave gaps.
    steps = np.diff(known)
    mostly_counts = (steps == 1).mean() > 0.5
    if is_unnamed:
        are_years = known.min() >= 1800 and known.max() <= 2100
        return bool(mostly_counts or (differ and known.min() >= 0)) and not are_years
    is_likely = name.lower().endswith("id") or (len(known) >= 20 and known[0] < 10)
    has_gaps = is_likely and (steps > 0).all() and mostly_counts
    counts = len(known) > 4 and known[0] in (0, 1) and (steps == 1).all()
    return bool(counts or has_gaps) and name not in ("x", "t")


def is_class_code(values: Floats) -> bool:
    codes, counts = np.unique(values[values == values], return_counts=True)
    if is_binary(codes):
        return True
    return 1 < len(codes) <= MOST_CODES and _whole(codes) and bool(counts.min() > 1)


def picture(inputs: Sequence[str]) -> tuple[int, int] | None:
    """The height and width of a square picture: MNIST's, or any whose inputs are called pixels."""
    side = math.isqrt(len(inputs))
    pixels = side == 28 or all(name.lower().startswith(("pix", "px")) for name in inputs)
    return (side, side) if pixels and side**2 == len(inputs) and 2 <= side <= 100 else None


def assign(
    names: Sequence[str], given: Mapping[int, Role], idle: set[int], identifiers: Sequence[int]
) -> list[Role]:
    """`idle` columns are ignored, but one of the `identifiers` serves if no other input is left."""
    roles: list[Role] = [
        given.get(index, "ignored" if index in idle else "input") for index in range(len(names))
    ]
    free = [index for index, role in enumerate(roles) if role == "input" and index not in given]
    if "target" not in roles:
        free = free or [index for index, role in enumerate(roles) if role == "input"]
        if not free:
            raise no_table()
        # Pictures are saved with the label first, then the numbered pixels.
        pixels = len(free) > 60 and names[free[-1]][-1].isdigit()
        roles[free[0] if pixels and named_as_label(names[free[0]]) else free[-1]] = "target"
    spare = [index for index in identifiers if index not in given]
    if "input" not in roles and spare:
        roles[spare[-1]] = "input"
    return roles


def _whole(values: Floats) -> bool:
    return bool((values == np.round(values)).all())
