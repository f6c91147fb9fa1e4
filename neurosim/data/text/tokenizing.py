"""Cutting a text into tokens, numbering them, and joining them into a text again."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from neurosim.data.preparation.sentences import WORD, lower_case
from neurosim.data.tokens import NEW_LINE, UNKNOWN
from neurosim.engine.arithmetic import Array

TokenUnit = Literal["letters", "words"]
# The rarer ones become UNKNOWN.
MOST_TOKENS = 2000
TOKEN_PATTERN = rf"{WORD}|\n|\S"
# No space is written before the first of these, nor after the second.
NO_SPACE_BEFORE, NO_SPACE_AFTER = r"[.,;:!?…)»”\n]", r".*[('«“\n]"
_PIECE = re.compile(TOKEN_PATTERN)


def tidy_text(text: str) -> str:
    """Return a text in lower case, with single spaces, and at most one empty line at a time."""
    text = re.sub(r"[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b\u00ad]", "", lower_case(text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def cut_into_tokens(text: str, by: TokenUnit) -> Sequence[str]:
    """Cut a text into letters, or into words and punctuation marks."""
    return text if by == "letters" else _PIECE.findall(text)


def with_spaces(tokens: Iterable[str], by: TokenUnit, before: str = NEW_LINE) -> list[str]:
    """Return each token as it is written, with any space in front of it."""
    written = []
    for token in tokens:
        touches = (
            by == "letters"
            or re.fullmatch(NO_SPACE_BEFORE, token)
            or re.fullmatch(NO_SPACE_AFTER, before)
        )
        written.append(token if touches else " " + token)
        before = token
    return written


def seems_list(text: str) -> bool:
    """Return whether a text has several lines, of about three words or fewer."""
    lines = [line for line in text[:200_000].splitlines() if line.strip()]
    return len(lines) > 1 and sum(len(line.split()) for line in lines) <= 3.3 * len(lines)


def number_tokens(found: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """Return the vocabulary, which begins with the new line, and each token's place in it."""
    counts = Counter(found)
    del counts[NEW_LINE]
    common = sorted(token for token, _ in counts.most_common(MOST_TOKENS - 2))
    tokens = (NEW_LINE, *common)
    if len(common) < len(counts) and UNKNOWN not in common:
        tokens += (UNKNOWN,)
    places = {token: place for place, token in enumerate(tokens)}
    other = places.get(UNKNOWN, 0)
    numbers = (places.get(token, other) for token in found)
    return tokens, np.fromiter(numbers, np.float32, len(found))
