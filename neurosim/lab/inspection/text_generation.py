"""A language model at work: the next token's probabilities, and writing by picking from them."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from neurosim.data import text
from neurosim.data.examples import EncodedExamples
from neurosim.data.preparation.sentences import lower_case
from neurosim.data.rows import Rows
from neurosim.data.split import TRAINING, VALIDATION
from neurosim.data.tokens import NEW_LINE, UNKNOWN, token_name
from neurosim.engine.arithmetic import Array
from neurosim.engine.network import Network
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import InputError, tr
from neurosim.language.user_text import few
from neurosim.project.compiling.compiled_project import CompiledProject

USUAL_TEMPERATURE = 0.8
MOST_WRITTEN = 100_000
# A shorter stretch of a book is common property.
_LEAST_COPIED = {"letters": 20, "words": 6}


def can_write(compiled: CompiledProject) -> bool:
    """Its target is one of its own tokens. In a made-up test of memory, that is not the next."""
    return (
        bool(compiled.project.data.tokens and not compiled.project.data.recipe)
        and compiled.targets[0].words == (*compiled.encoder.tokens,)
        and compiled.targets[0].activation == "softmax"
    )


def read_by(compiled: CompiledProject) -> text.By:
    """Tokens that come from no text are letters if each is a single one."""
    if own := compiled.project.data.text:
        return own.by
    return "letters" if all(len(token) == 1 for token in compiled.encoder.tokens) else "words"


class TextGenerator:
    """Tokens are given by their places in the vocabulary."""

    def __init__(self, compiled: CompiledProject, weights: Array) -> None:
        if not can_write(compiled):
            raise InputError(tr("This network does not predict the next token of a text."))
        self.compiled, self.tokens, self._text = (
            compiled,
            compiled.encoder.tokens,
            compiled.project.data.text,
        )
        self.by = read_by(compiled)
        self._places = {token: place for place, token in enumerate(self.tokens)}
        self._network = Network(compiled.architecture, weights, 1)

    def read(self, start: str) -> list[int]:
        """Raises InputError for a token that the network does not have."""
        if self._text:
            pieces = text.pieces(lower_case(start).replace("\r\n", NEW_LINE), self.by)
        else:
            is_spelled = self.by == "letters"
            pieces = (
                [k for k in start if k != " " or k in self._places] if is_spelled else start.split()
            )
            pieces = [k if k in self._places else k.lower() for k in pieces]
        if unknown := [token_name(k) for k in dict.fromkeys(pieces) if k not in self._places]:
            raise InputError(
                tr("The network has never met these tokens: {tokens}", tokens=few(unknown))
            )
        return [self._places[piece] for piece in pieces]

    def spelled(self, numbers: Sequence[int]) -> list[str]:
        """Each token as it is written, with any space in front of it."""
        return text.spaced((self.tokens[number] for number in numbers), self.by)

    def in_sight(self, numbers: Sequence[int]) -> list[int]:
        """What the network reads of a text: its end, back at most to the start of a list's item."""
        # Every text begins after a new line, which is token 0.
        every = [0, *numbers] if self._text or not numbers else [*numbers]
        seen = every[-self.compiled.architecture.sequence_length :]
        if self._text and self._text.is_list and 0 in seen:
            return seen[len(seen) - 1 - seen[::-1].index(0) :]
        return seen

    def question(self, number: int) -> list[int]:
        """Of a text that asks: one of the questions that were held out, up to its answer."""
        if not (self._text and self._text.asks in self._places):
            return []
        sets, cells = self.compiled.examples.sets, self.compiled.project.data.rows.values
        rows = np.flatnonzero(sets == (VALIDATION if (sets == VALIDATION).any() else TRAINING))
        row = cells[rows[number % len(rows)], 1 : self.compiled.architecture.sequence_length]
        return [*map(int, row[: np.argmax(row == self._places[self._text.asks]) + 1])]

    def as_example(self, numbers: Sequence[int]) -> Rows:
        """What it reads of them, as a row of the project's table."""
        data, seen = self.compiled.project.data, self.in_sight(numbers)
        cells, words = np.full((1, len(data.columns)), np.nan), [*data.rows.words]
        for column, number in zip(self.compiled.encoder.columns.tolist(), seen, strict=False):
            cells[0, column], words[column] = number, (*self.tokens,)
        return Rows(cells, words)

    def probabilities(self, numbers: Sequence[int], temperature: float = 1) -> Array:
        """Of each token to come next: the softmax of the sums divided by the temperature."""
        sums = self._sums(numbers)
        if self._text and UNKNOWN in self._places:
            # It stands for all the rare words, and none of them can be written.
            sums[self._places[UNKNOWN]] = -np.inf
        return _softmax(sums, temperature)

    def outputs(self, numbers: Sequence[int]) -> Array:
        """Return the network's own probabilities, which the canvas shows, with no temperature."""
        return _softmax(self._sums(numbers), 1)

    def _sums(self, numbers: Sequence[int]) -> Array:
        """Return the output layer's sums for the token that comes after these."""
        architecture, seen = self.compiled.architecture, self.in_sight(numbers)
        input = np.zeros((architecture.sequence_length + 1, 1), architecture.dtype)
        input[: len(seen), 0], input[-1] = seen, len(seen)
        with np.errstate(all="ignore"):
            self._network.forward(input)
        sums = self._network.last.sum[:, len(seen) - 1 if architecture.answers_each_position else 0]
        return np.asarray(np.nan_to_num(sums.astype(float)))

    def write(self, start: Sequence[int], length: int, temperature: float, seed: int) -> list[int]:
        """The start and so many more. Each pick has its own random number, found by its place."""
        numbers = [*start]
        for draw in SeededRandom(seed).uniform(RandomStream.WRITING, 0, length, len(start)):
            shares = self.probabilities(
                numbers[-self.compiled.architecture.sequence_length :], temperature
            )
            edges = shares.cumsum()
            numbers.append(min(int(edges.searchsorted(draw * edges[-1], "right")), len(edges) - 1))
        return numbers

    def copied(self, numbers: Sequence[int]) -> Array:
        """Whether each token lies in a stretch, or is in an item, that the training rows have."""
        marks = np.zeros(len(numbers), bool)
        if not self._text:
            return marks
        learned, own = _learned(self.compiled.examples), "".join(map(chr, numbers))
        if self._text.is_list:
            first = 0
            for item in own.split("\0")[:-1]:
                marks[first : first + len(item)] = f"\0{item}\0" in learned
                first += len(item) + 1
            return marks
        least = _LEAST_COPIED[self.by]
        for first in range(len(own) - least + 1):
            if own[first : first + least] in learned:
                marks[first : first + least] = True
        return marks

    def copied_spans(self, typed: str) -> list[tuple[int, int]]:
        """Where those tokens stand in a text."""
        tidy = lower_case(typed)
        if not self._text or len(tidy) != len(typed):
            return []
        found = [*re.finditer("(?s)." if self.by == "letters" else text.PIECE, tidy)]
        numbers = [self._places.get(match[0], len(self.tokens)) for match in found]
        marked = groupby(zip(found, self.copied(numbers), strict=True), lambda pair: pair[1])
        runs = ([*run] for is_copied, run in marked if is_copied)
        return [(run[0][0].start(), run[-1][0].end()) for run in runs]


def _softmax(sums: Array, temperature: float) -> Array:
    """Turn sums into shares. At temperature 0 the largest takes all."""
    if not temperature:
        return np.asarray(np.arange(len(sums)) == sums.argmax(), float)
    with np.errstate(all="ignore"):
        raised = np.exp((sums - sums.max()) / temperature)
    return np.asarray(raised / raised.sum())


@lru_cache(maxsize=1)
def _learned(examples: EncodedExamples) -> str:
    """The training rows' tokens in the text's order, a character each."""
    numbers = text.in_order(examples.data, examples.sets == TRAINING)
    return str(numbers.astype("<u2").tobytes(), "utf-16-le") + "\0"
