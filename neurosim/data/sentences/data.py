"""A table in which at least one input is a column of sentences."""

from typing import ClassVar, Self

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import ColumnData, Data, DataKind
from neurosim.data.checks import BadKey, check_may_be_sequence
from neurosim.data.copies import first_with_same_cells
from neurosim.data.encoder import Encoder
from neurosim.data.options import Wording
from neurosim.data.preparation.sentences import Vocabulary, words_of
from neurosim.data.preparation.spelling import tidy
from neurosim.data.sentences.encoders import (
    CountEncoder,
    WordEncoder,
    left_out_words,
    sentences_of,
)
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr

# Two people may both write "very good", so shorter sentences are not copies by themselves.
_FEWEST_WORDS_OF_COPY = 3
# Unless the user asks for more, at most so many words of a sentence are read one by one.
_MOST_USUAL_POSITIONS = 64


class SentenceData(ColumnData, frozen=True):
    """Examples with sentences, whose words are counted or, in a sequence, read one by one."""

    kind: ClassVar[DataKind] = "sentences"

    words: Wording
    # How many of a sentence's words are read one by one. None if they are counted.
    sequence: int | None = None

    @staticmethod
    def of(data: Data) -> "SentenceData":
        """Return the columns of other data, some of whose inputs are listed as sentences."""
        return data.recast(
            SentenceData, columns=data.columns, rows=data.rows, sequence=data.sequence
        )

    @property
    def has_tokens(self) -> bool:
        return self.sequence is not None

    def check(self) -> None:
        super().check()
        if self.sequence:
            check_may_be_sequence(self)
            if self.sentences != self.inputs:
                raise BadKey("data.sequence", only_words_message())

    def find_copies(self) -> Array:
        """Group the rows that have the same words, whatever their case, punctuation and order."""
        values = self.rows.values
        splitter = Vocabulary((), left_out_words(self.words))
        others = self.column_indices(
            tuple(name for name in self.inputs if name not in self.sentences)
        )
        same_others = (
            first_with_same_cells(values, others).tolist() if others else [0] * len(values)
        )
        first_rows: dict[tuple[str, int], int] = {}
        originals = []
        for row, sentences in enumerate(sentences_of(self, values)):
            words = sorted(splitter.terms(sentences)[: self.sequence])
            # With so few words, the other inputs must agree too.
            other_inputs = same_others[row] if len(words) < _FEWEST_WORDS_OF_COPY else -1
            originals.append(first_rows.setdefault((" ".join(words), other_inputs), row))
        return np.array(originals)

    def fit_encoder(self, rows: Array) -> Encoder:
        if self.sequence:
            return WordEncoder(self, rows, self.words, self.sequence)
        return CountEncoder(self, rows, self.words)

    def new_words(self, column: int, text: str) -> list[str]:
        sentence = tidy(text)
        return [sentence] if sentence and self.columns[column] in self.sentences else []

    def as_sequence(self) -> Data:
        """Return the data with enough positions for 98% of its sentences."""
        if self.sequence:
            return self
        if self.sentences != self.inputs:
            raise InputError(only_words_message())
        sentences = self.rows.words[self.columns.index(self.inputs[0])]
        sample = sentences[:: len(sentences) // 500 + 1]
        sizes = sorted(len(words_of(sentence)) for sentence in sample)
        length = sizes[len(sizes) * 98 // 100]
        return replace(self, sequence=min(max(length, 2), _MOST_USUAL_POSITIONS))

    def without_sequence(self) -> Data:
        return replace(self, sequence=None)

    @property
    def can_change_length(self) -> bool:
        return self.sequence is not None

    def with_length(self, length: int) -> Self:
        return replace(self, sequence=length) if self.sequence else super().with_length(length)


def only_words_message() -> str:
    """Return the message for a sequence of words that has other inputs too."""
    return tr("A network that reads word by word takes no other input. Ignore the other columns.")
