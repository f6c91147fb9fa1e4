"""Deciding whether a column of text holds sentences, or only names such as those of people."""

import re
from collections.abc import Sequence

# The commonest articles, prepositions and verbs of English and Italian.
_SMALL_WORDS = frozenset(
    re.findall(
        r"\w+",
        "the a an and of to in is was are for on it not you "
        "il lo la le un una e è che non per con era molto",
    )
)


def _sampled_words(cells: Sequence[str]) -> list[list[str]]:
    """Split some of the cells at their spaces, and keep the parts that have letters."""
    sample = cells[:: len(cells) // 200 + 1]
    return [[part for part in cell.split() if re.match(r"\W*[^\W\d]", part)] for cell in sample]


def mean_words(cells: Sequence[str]) -> float:
    """Return how many words a cell has on average."""
    sampled = _sampled_words(cells)
    return sum(map(len, sampled)) / max(len(sampled), 1)


def are_sentences(cells: Sequence[str]) -> bool:
    """Say whether cells hold sentences. Names are short, capitalised and have few small words."""
    later_words = [word for words in _sampled_words(cells) for word in words[1:]]
    in_lower_case = sum(word.islower() for word in later_words)
    small_words = sum(word.lower() in _SMALL_WORDS for word in later_words)
    if in_lower_case > len(later_words) / 2:
        return mean_words(cells) >= 3
    return small_words > len(later_words) / 4 and mean_words(cells) >= 5
