"""A table's sentences: telling them from names, choosing a vocabulary, and counting by it."""

import re
from array import array
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from neurosim.data.counts import Counts
from neurosim.data.preparation.sentences import Vocabulary, words_of
from neurosim.data.table import Data, Wording, Words, whole
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr

# In a sequence it stands for every word that is not in the vocabulary.
UNKNOWN = "�"
NEW_LINE = "\n"
_SMALL_WORDS = {
    *(
        "the",
        "a",
        "an",
        "and",
        "of",
        "to",
        "in",
        "is",
        "was",
        "are",
        "for",
        "on",
        "it",
        "not",
        "you",
    ),
    *("il", "lo", "la", "le", "un", "una", "e", "è", "che", "non", "per", "con", "era", "molto"),
}
_VISIBLE = {" ": "␣", NEW_LINE: "↵", UNKNOWN: "[?]"}


def token_name(token: str) -> str:
    """As it is shown, even if it is a space."""
    return _VISIBLE.get(token, token)


def _sampled_words(cells: Sequence[str]) -> list[list[str]]:
    """Split some of the cells at their spaces, and keep the parts that have letters."""
    some = cells[:: len(cells) // 200 + 1]
    return [[part for part in cell.split() if re.match(r"\W*[^\W\d]", part)] for cell in some]


def mean_words(cells: Sequence[str]) -> float:
    """Return how many words a cell has on average."""
    sampled = _sampled_words(cells)
    return sum(map(len, sampled)) / max(len(sampled), 1)


def are_sentences(cells: Sequence[str]) -> bool:
    """Say whether cells hold sentences. Names are short, capitalised and have few small words."""
    later_words = [word for words in _sampled_words(cells) for word in words[1:]]
    in_lower_case = sum(word.islower() for word in later_words)
    small = sum(word.lower() in _SMALL_WORDS for word in later_words)
    if in_lower_case > len(later_words) / 2:
        return mean_words(cells) >= 3
    return small > len(later_words) / 4 and mean_words(cells) >= 5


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


def sentences_of(data: Data, cells: Array, words: Words = ()) -> list[list[str]]:
    """List the sentences of each row of cells. New rows bring their own `words`."""
    columns = [data.columns.index(name) for name in data.sentences]
    texts = [(words or data.rows.words)[column] for column in columns]
    return [
        [known[int(cell)] for known, cell in zip(texts, row, strict=True) if cell == cell]
        for row in cells[:, columns].tolist()
    ]


def left_out_words(wording: Wording) -> set[str]:
    return {word for text in wording.left_out for word in words_of(text)}


def fit_vocabulary(data: Data, rows: Array) -> Vocabulary:
    """Choose the commonest words of these rows' sentences, the commonest first."""
    assert data.words
    left_out, has_pairs = left_out_words(data.words), data.words.pairs and not data.sequence
    splitter = Vocabulary((), left_out, has_pairs)
    found: Counter[str] = Counter()
    for sentences in sentences_of(data, data.rows.values[rows]):
        found.update(splitter.terms(sentences))
    # A pair that was met once says nothing new. In a sequence, words that were met once teach
    # the network what to do with one that it has never met.
    is_large = len(rows) > 100
    words = [
        word
        for word, count in found.most_common(data.words.size)
        if count > 1 or not (is_large and (data.sequence or " " in word))
    ]
    return Vocabulary([UNKNOWN, *words] if data.sequence else words, left_out, has_pairs)


def sparse_counts(vocabulary: Vocabulary, examples: Sequence[Sequence[str]]) -> Counts:
    """Count the words of many examples, in memory that does not grow with the vocabulary."""
    places, starts = array("i"), [0]
    for sentences in examples:
        places.extend(vocabulary.known_places(sentences))
        starts.append(len(places))
    return Counts(np.array(places, np.int32), np.array(starts))
