"""Choosing a vocabulary from the training sentences, and encoding sentences by it."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from neurosim.data.columns import NamedColumns
from neurosim.data.encoder import Encoder
from neurosim.data.options import Wording
from neurosim.data.preparation.sentences import Vocabulary, words_of
from neurosim.data.rows import Words
from neurosim.data.sentences.counts import SparseInputs, sparse_counts
from neurosim.data.tokens import UNKNOWN, TokenEncoder
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, subscript, tr


class CountEncoder(Encoder):
    """An encoder that counts each word of the vocabulary, after any inputs of other columns."""

    vocabulary: Vocabulary

    def __init__(self, data: NamedColumns, rows: Array, wording: Wording) -> None:
        self.vocabulary = _fit_vocabulary(data, rows, wording, is_sequence=False)
        super().__init__(data, rows)
        self.fill[data.column_indices(data.sentences)] = np.nan

    def encode_table(self, order: Array, dtype: str) -> Array:
        """Return a stand-in for the array of inputs, which holds only the words that occur."""
        plain = self._encode_in_chunks(self.scaled, order, self.first_word, dtype)
        sentences = sentences_of(self.data, self.data.rows.values[order])
        counts = sparse_counts(self.vocabulary, sentences)
        inputs: Array = SparseInputs(plain, counts, self.input_count + 1, np.arange(len(plain)))[:]
        return inputs

    def readable_row(self) -> Array:
        return np.full(len(self.data.columns), np.nan)

    def _plain_columns(self) -> Sequence[str]:
        sentences = self.data.sentences
        return [name for name in self.data.inputs if name not in sentences]

    def _word_inputs(self) -> Sequence[str]:
        return self.vocabulary.words

    def _write_word_inputs(self, out: Array, values: Array, words: Words) -> None:
        out[...] = self.vocabulary.counts(sentences_of(self.data, values, words), "float32")

    def _check_size(self) -> None:
        if not self.input_count:
            raise InputError(tr("The training rows have no word left to count."))
        super()._check_size()


class WordEncoder(TokenEncoder):
    """An encoder that gives a sentence's words one by one, as their places in the vocabulary."""

    vocabulary: Vocabulary

    def __init__(self, data: NamedColumns, rows: Array, wording: Wording, length: int) -> None:
        self.vocabulary = _fit_vocabulary(data, rows, wording, is_sequence=True)
        self._length = length
        super().__init__(data, rows, self.vocabulary.words)

    def _token_numbers(self, values: Array, words: Words) -> Array:
        return self.vocabulary.tokens(sentences_of(self.data, values, words), self._length)

    def _word_inputs(self) -> Sequence[str]:
        return [f"x{subscript(position + 1)}" for position in range(self._length)]


def sentences_of(data: NamedColumns, cells: Array, words: Words = ()) -> list[list[str]]:
    """List the sentences of each row of cells. New rows bring their own `words`."""
    columns = data.column_indices(data.sentences)
    texts = [(words or data.rows.words)[column] for column in columns]
    # Only NaN, an empty cell, differs from itself.
    return [
        [known[int(cell)] for known, cell in zip(texts, row, strict=True) if cell == cell]
        for row in cells[:, columns].tolist()
    ]


def left_out_words(wording: Wording) -> set[str]:
    """Return the words that the user has chosen to ignore, spelled as sentences' words are."""
    return {word for text in wording.left_out for word in words_of(text)}


def _fit_vocabulary(
    data: NamedColumns, rows: Array, wording: Wording, is_sequence: bool
) -> Vocabulary:
    """Choose the commonest words of these rows' sentences, the commonest first."""
    left_out = left_out_words(wording)
    has_pairs = wording.pairs and not is_sequence
    splitter = Vocabulary((), left_out, has_pairs)
    counts: Counter[str] = Counter()
    for sentences in sentences_of(data, data.rows.values[rows]):
        counts.update(splitter.terms(sentences))
    # A pair that was met once says nothing new. In a sequence, words that were met once teach
    # the network what to do with one that it has never met.
    is_large = len(rows) > 100
    words = []
    for word, count in counts.most_common(wording.size):
        is_pair = " " in word
        is_dropped = count == 1 and is_large and (is_sequence or is_pair)
        if not is_dropped:
            words.append(word)
    return Vocabulary([UNKNOWN, *words] if is_sequence else words, left_out, has_pairs)
