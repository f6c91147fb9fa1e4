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
# A vocabulary has at most so many tokens. The rarer ones become UNKNOWN.
MOST_TOKENS = 2000
# When a text is cut into words: a word, a new line, or any other sign.
TOKEN_PATTERN = rf"{WORD}|\n|\S"
# The tokens that are written with no space before them, and those with none after them.
NO_SPACE_BEFORE = r"[.,;:!?…)»”\n]"
NO_SPACE_AFTER = r".*[('«“\n]"
_TOKEN = re.compile(TOKEN_PATTERN)


def tidy_text(text: str) -> str:
    """Return a text in lower case, with single spaces, and at most one empty line at a time."""
    text = re.sub(r"[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b\u00ad]", "", lower_case(text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def cut_into_tokens(text: str, by: TokenUnit) -> Sequence[str]:
    """Cut a text into letters, or into words and punctuation marks."""
    return text if by == "letters" else _TOKEN.findall(text)


def with_spaces(tokens: Iterable[str], by: TokenUnit, before: str = NEW_LINE) -> list[str]:
    """Return each token with any space that is written in front of it. `before` precedes all."""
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


def number_tokens(text_tokens: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """Return the vocabulary, which begins with the new line, and each token's place in it."""
    counts = Counter(text_tokens)
    del counts[NEW_LINE]
    common = sorted(token for token, _ in counts.most_common(MOST_TOKENS - 2))
    tokens = (NEW_LINE, *common)
    if len(common) < len(counts) and UNKNOWN not in common:
        tokens += (UNKNOWN,)
    places = {token: place for place, token in enumerate(tokens)}
    unknown_place = places.get(UNKNOWN, 0)
    numbers = (places.get(token, unknown_place) for token in text_tokens)
    return tokens, np.fromiter(numbers, np.float32, len(text_tokens))
