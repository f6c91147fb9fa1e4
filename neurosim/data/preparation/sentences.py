"""From sentences to their words, and from words to counts or to places in a vocabulary."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from neurosim.data.preparation.inputs import Array

# In turn: an English contraction (don't), an Italian elision (l') or truncation (po'), any other
# word, and an emoji without its skin tone.
WORD = (
    r"[^\W_]+'(?:s|t|m|d|re|ve|ll)\b|[^\W\d_]+'(?=[^\W_])|\b(?:po|mo|be|da|di|fa|va|sta|e)'|[^\W_]+"
    r"|[\u2600-\u27bf\u2b50\U0001f000-\U0001f3fa\U0001f400-\U0001faff]"
)
_WORD = re.compile(WORD)
_APOSTROPHES = re.compile("[’‘`´ʼ]")


def lower_case(text: str) -> str:
    """Put a text in lower case, with one kind of apostrophe and one way of writing an accent."""
    return _APOSTROPHES.sub("'", unicodedata.normalize("NFC", text).lower())


def words_of(text: str) -> list[str]:
    """Split a text into its words, in lower case and without punctuation."""
    return _WORD.findall(lower_case(text))


class Vocabulary:
    """The words that a network knows. An example is given as a list of its sentences."""

    def __init__(
        self, words: Sequence[str], left_out: Iterable[str] = (), has_pairs: bool = False
    ) -> None:
        self.words = list(words)
        # Each word's index in `words`.
        self.places = {word: place for place, word in enumerate(words)}
        self.left_out = set(left_out)
        self.has_pairs = has_pairs

    def terms(self, sentences: Iterable[str]) -> list[str]:
        """List the words that are not left out, and then their pairs if those count."""
        terms = []
        for sentence in sentences:
            words = words_of(sentence)
            if self.left_out:
                words = [word for word in words if word not in self.left_out]
            terms += words
            if self.has_pairs:
                terms += map(" ".join, pairwise(words))
        return terms

    def known_places(self, sentences: Iterable[str]) -> list[int]:
        """List the place in the vocabulary of each term that it has."""
        places = self.places
        return [places[term] for term in self.terms(sentences) if term in places]

    def counts(self, examples: Sequence[Iterable[str]], dtype: str = "float64") -> Array:
        """Count how often each word stands in each example. The shape is (examples, words)."""
        counts = np.zeros((len(examples), len(self.words)), dtype)
        for row, sentences in zip(counts, examples, strict=True):
            np.add.at(row, self.known_places(sentences), 1)
        return counts

    def tokens(self, examples: Sequence[Iterable[str]], length: int) -> Array:
        """Number the first words of each example. An unknown word is 0, and padding is -1."""
        tokens = np.full((len(examples), length), -1, np.int32)
        for row, sentences in zip(tokens, examples, strict=True):
            places = [self.places.get(term, 0) for term in self.terms(sentences)[:length]]
            if not places:
                # A sequence cannot be empty, so it gets one unknown word.
                places = [0]
            row[: len(places)] = places
        return tokens
