"""A language model at work: the next token's probabilities, and writing by picking from them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from neurosim.data.examples import EncodedExamples
from neurosim.data.preparation.sentences import lower_case
from neurosim.data.rows import Rows
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.data.text.data import TextData
from neurosim.data.text.tokenizing import TOKEN_PATTERN, cut_into_tokens, with_spaces
from neurosim.data.tokens import NEW_LINE, UNKNOWN, token_name
from neurosim.engine.arithmetic import Array
from neurosim.engine.network import Network
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import InputError, tr
from neurosim.language.user_text import first_few
from neurosim.project.compiling.compiled_project import CompiledProject

USUAL_TEMPERATURE = 0.8
MOST_WRITTEN = 100_000
# A passage with fewer tokens than this could be in any book, and does not count as copied.
_LEAST_COPIED = {"letters": 20, "words": 6}


def can_write(compiled: CompiledProject) -> bool:
    """Return whether the network predicts the next token of a text.

    A generated test of memory also has a token as its target, but not the next one.
    """
    data, target = compiled.project.data, compiled.targets[0]
    chooses_token = bool(target.words) and target.words == data.token_names
    return chooses_token and target.activation == "softmax" and not data.recipe


class TextGenerator:
    """Runs a language model one token at a time. A token is given by its index in `tokens`."""

    def __init__(self, compiled: CompiledProject, weights: Array) -> None:
        if not can_write(compiled):
            raise InputError(tr("This network does not predict the next token of a text."))
        self.compiled = compiled
        self.tokens = compiled.encoder.tokens
        data = compiled.project.data
        # How the text was cut, unless the tokens were written into a table by hand.
        self.text = data.text if isinstance(data, TextData) else None
        self.by = data.token_unit
        self._index_of = {token: index for index, token in enumerate(self.tokens)}
        self._network = Network(compiled.architecture, weights, 1)

    def read(self, start: str) -> list[int]:
        """Cut a text into tokens. Raises InputError for one that the network does not have."""
        if self.text:
            pieces = cut_into_tokens(lower_case(start).replace("\r\n", NEW_LINE), self.by)
        else:
            if self.by == "letters":
                pieces = [letter for letter in start if letter != " " or " " in self._index_of]
            else:
                pieces = start.split()
            pieces = [piece if piece in self._index_of else piece.lower() for piece in pieces]
        unknown = [
            token_name(piece) for piece in dict.fromkeys(pieces) if piece not in self._index_of
        ]
        if unknown:
            raise InputError(
                tr("The network has never met these tokens: {tokens}", tokens=first_few(unknown))
            )
        return [self._index_of[piece] for piece in pieces]

    def spelled(self, numbers: Sequence[int]) -> list[str]:
        """Return each token as it is written, with any space in front of it."""
        return with_spaces((self.tokens[number] for number in numbers), self.by)

    def in_sight(self, numbers: Sequence[int]) -> list[int]:
        """Return the last tokens, which the network reads. Of a list, it reads only one item."""
        # Every text begins after a new line, which is token 0.
        whole = [0, *numbers] if self.text or not numbers else [*numbers]
        seen = whole[-self.compiled.architecture.sequence_length :]
        if self.text and self.text.is_list and 0 in seen:
            last_new_line = len(seen) - 1 - seen[::-1].index(0)
            return seen[last_new_line:]
        return seen

    def question(self, number: int) -> list[int]:
        """Return one of the text's held-out questions, up to its answer; or [] if it has none."""
        if not (self.text and self.text.asks in self._index_of):
            return []
        sets = self.compiled.examples.sets
        cells = self.compiled.project.data.rows.values
        set_index = VALIDATION if (sets == VALIDATION).any() else TRAINING
        rows = np.flatnonzero(sets == set_index)
        row = cells[rows[number % len(rows)], 1 : self.compiled.architecture.sequence_length]
        end = np.argmax(row == self._index_of[self.text.asks])
        return [int(token) for token in row[: end + 1]]

    def as_example(self, numbers: Sequence[int]) -> Rows:
        """Return what the network reads of these tokens, as a row of the project's table."""
        data = self.compiled.project.data
        seen = self.in_sight(numbers)
        cells = np.full((1, len(data.columns)), np.nan)
        words = list(data.rows.words)
        for column, number in zip(self.compiled.encoder.columns.tolist(), seen, strict=False):
            cells[0, column] = number
            words[column] = tuple(self.tokens)
        return Rows(cells, words)

    def probabilities(self, numbers: Sequence[int], temperature: float = 1) -> Array:
        """Return each token's probability of coming next: the softmax of sums / temperature."""
        sums = self._sums(numbers)
        if self.text and UNKNOWN in self._index_of:
            # It stands for all the rare words, and none of them can be written.
            sums[self._index_of[UNKNOWN]] = -np.inf
        return _softmax(sums, temperature)

    def outputs(self, numbers: Sequence[int]) -> Array:
        """Return the network's own probabilities, which the canvas shows, with no temperature."""
        return _softmax(self._sums(numbers), 1)

    def _sums(self, numbers: Sequence[int]) -> Array:
        """Return the output layer's sums for the token that comes after these."""
        architecture = self.compiled.architecture
        seen = self.in_sight(numbers)
        inputs = np.zeros((architecture.sequence_length + 1, 1), architecture.dtype)
        inputs[: len(seen), 0] = seen
        inputs[-1] = len(seen)
        with np.errstate(all="ignore"):
            self._network.forward(inputs)
        position = len(seen) - 1 if architecture.answers_each_position else 0
        sums = self._network.last.sum[:, position]
        return np.asarray(np.nan_to_num(sums.astype(float)))

    def write(self, start: Sequence[int], length: int, temperature: float, seed: int) -> list[int]:
        """Return the start and `length` more tokens. Each position has its own random number."""
        numbers = [*start]
        for draw in SeededRandom(seed).uniform(RandomStream.WRITING, 0, length, len(start)):
            context = numbers[-self.compiled.architecture.sequence_length :]
            cumulative = self.probabilities(context, temperature).cumsum()
            picked = int(cumulative.searchsorted(draw * cumulative[-1], "right"))
            numbers.append(min(picked, len(cumulative) - 1))
        return numbers

    def copied(self, numbers: Sequence[int]) -> Array:
        """Return whether each token is in a passage, or a list's item, of the training text."""
        is_copied = np.zeros(len(numbers), bool)
        if not self.text:
            return is_copied
        # With a character for each token, Python's search for strings does the work.
        training_text = _training_text(self.compiled.examples)
        written = "".join(map(chr, numbers))
        if self.text.is_list:
            first = 0
            for item in written.split("\0")[:-1]:
                is_copied[first : first + len(item)] = f"\0{item}\0" in training_text
                first += len(item) + 1
            return is_copied
        least = _LEAST_COPIED[self.by]
        for first in range(len(written) - least + 1):
            if written[first : first + least] in training_text:
                is_copied[first : first + least] = True
        return is_copied

    def copied_spans(self, typed: str) -> list[tuple[int, int]]:
        """Return the start and the end, in characters, of each copied passage of a text."""
        lowered = lower_case(typed)
        if not self.text or len(lowered) != len(typed):
            return []
        pattern = "(?s)." if self.by == "letters" else TOKEN_PATTERN
        matches = list(re.finditer(pattern, lowered))
        numbers = [self._index_of.get(match[0], len(self.tokens)) for match in matches]
        spans = []
        marked = zip(matches, self.copied(numbers), strict=True)
        for is_copied, group in groupby(marked, key=lambda pair: pair[1]):
            if is_copied:
                passage = [match for match, _ in group]
                spans.append((passage[0].start(), passage[-1].end()))
        return spans


def _softmax(sums: Array, temperature: float) -> Array:
    """Turn sums into shares. At temperature 0 the largest takes all."""
    if not temperature:
        return np.asarray(np.arange(len(sums)) == sums.argmax(), float)
    with np.errstate(all="ignore"):
        raised = np.exp((sums - sums.max()) / temperature)
    return np.asarray(raised / raised.sum())


@lru_cache(maxsize=1)
def _training_text(examples: EncodedExamples) -> str:
    """Return the training rows' tokens in the text's order, with a character for each."""
    assert isinstance(examples.data, TextData)
    numbers = examples.data.token_numbers(examples.sets == TRAINING)
    return str(numbers.astype("<u2").tobytes(), "utf-16-le") + "\0"
