"""Sentences as words: splitting them, choosing a vocabulary, and numbering or counting by it."""

import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from neurosim.data.counts import Counts
from neurosim.data.table import Data, Wording, Words, whole
from neurosim.engine.pencil import Array
from neurosim.language import InputError, tr

APOSTROPHES = "[’‘`´ʼ]"
# In turn: an English contraction (don't), an Italian elision (l') or truncation (po'), any other
# word, and an emoji without its skin tone.
WORD = (
    r"[^\W_]+'(?:s|t|m|d|re|ve|ll)\b|[^\W\d_]+'(?=[^\W_])|\b(?:po|mo|be|da|di|fa|va|sta|e)'|[^\W_]+"
    r"|[\u2600-\u27bf\u2b50\U0001f000-\U0001f3fa\U0001f400-\U0001faff]"
)
_WORD, _APOSTROPHES = re.compile(WORD), re.compile(APOSTROPHES)
# In a sequence it stands for every word that is not in the vocabulary.
UNKNOWN = "�"
NEW_LINE = "\n"
_VISIBLE = {" ": "␣", NEW_LINE: "↵", UNKNOWN: "[?]"}


def plain(text: str) -> str:
    """In lower case, with one kind of apostrophe and one way of writing an accent."""
    return _APOSTROPHES.sub("'", unicodedata.normalize("NFC", text).lower())


def words_of(text: str) -> list[str]:
    return _WORD.findall(plain(text))


def token_name(token: str) -> str:
    """As it is shown, even if it is a space."""
    return _VISIBLE.get(token, token)


def are_sentences(cells: Sequence[str], least: float = 1.3) -> bool:
    """Rather than dates, codes or single words: they have more words than this, on average."""
    some = cells[:: len(cells) // 200 + 1]
    spaced = (part for cell in some for part in cell.split())
    return sum(bool(re.match(r"\W*[^\W\d]{2}", part)) for part in spaced) > least * len(some)


def with_sentences(data: Data, kinds: Mapping[str, str]) -> Data:
    """With the columns of the kind "words" read as sentences, and those of other kinds not."""
    every = dict.fromkeys(data.words.columns if data.words else (), "words") | {**kinds}
    columns = tuple(name for name, kind in every.items() if kind == "words")
    for name in columns:
        if not data.rows.words[data.columns.index(name)]:
            raise InputError(tr("Column “{column}” holds no words.", column=name))
    wording = replace(data.words or Wording(columns), columns=columns) if columns else None
    return replace(data, words=wording)


def numbered(values: Array, words: Words, columns: Sequence[int], tokens: Sequence[str]) -> Array:
    """The place among the tokens of each cell of these columns; −1 for an empty one."""
    places, tokens = {token: place for place, token in enumerate(tokens)}, tuple(tokens)
    numbers = np.empty((len(values), len(columns)), np.int32)
    for own, column in zip(numbers.T, columns, strict=True):
        cells, names = values[:, column], words[column]
        given = ~np.isnan(cells)
        if not names:
            seen = np.unique(cells[given])
            cells, names = seen.searchsorted(cells), tuple(str(whole(value)) for value in seen)
        own[...] = np.where(given, cells, -1)
        if names != tokens:
            found = np.array([*(places.get(name, -2) for name in names), -1])[own]
            if (found == -2).any():
                name = names[own[found.argmin()]][:40]
                raise InputError(tr("data.tokens: “{name}” is not among them.", name=name))
            own[...] = found
    return numbers


class Vocabulary:
    """The commonest words of some rows' sentences, the commonest first."""

    def __init__(self, data: Data, rows: Array) -> None:
        assert data.words
        self._columns = [*map(data.columns.index, data.sentences)]
        self.left_out = {word for text in data.words.left_out for word in words_of(text)}
        self.has_pairs = data.words.pairs and not data.sequence
        found: Counter[str] = Counter()
        for texts in self._texts(data.rows.values[rows], data.rows.words):
            found.update(self.terms(texts))
        # A pair that was met once says nothing new. In a sequence, words that were met once teach
        # the network what to do with one that it has never met.
        is_large = len(rows) > 100
        self.words = [UNKNOWN] * bool(data.sequence) + [
            word
            for word, count in found.most_common(data.words.size)
            if count > 1 or not (is_large and (data.sequence or " " in word))
        ]
        self.places = {word: place for place, word in enumerate(self.words)}
        self.counts = np.array([found[word] for word in self.words])

    def terms(self, texts: Iterable[str]) -> list[str]:
        """The words of these sentences that are not left out; then their pairs, if those count."""
        terms = []
        for text in texts:
            words = words_of(text)
            words = (
                [word for word in words if word not in self.left_out] if self.left_out else words
            )
            terms += words + ([*map(" ".join, pairwise(words))] if self.has_pairs else [])
        return terms

    def counted(self, values: Array, words: Words) -> Counts:
        found, starts, places = array("i"), [0], self.places
        for texts in self._texts(values, words):
            found.extend([places[term] for term in self.terms(texts) if term in places])
            starts.append(len(found))
        return Counts(np.array(found, np.int32), np.array(starts))

    def numbered(self, values: Array, words: Words, length: int) -> Array:
        """Each row's first words by their places, and then −1."""
        numbers = np.full((len(values), length), -1, np.int32)
        for own, texts in zip(numbers, self._texts(values, words), strict=True):
            found = [self.places.get(term, 0) for term in self.terms(texts)[:length]] or [0]
            own[: len(found)] = found
        return numbers

    def _texts(self, values: Array, words: Words) -> Iterator[list[str]]:
        for cells in values[:, self._columns].tolist():
            yield [
                words[c][int(cell)]
                for c, cell in zip(self._columns, cells, strict=True)
                if cell == cell
            ]
