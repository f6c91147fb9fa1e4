"""What a network has made of words: each one's push on the answer, and its neighbours."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.sentences import words_of
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import true_classes
from neurosim.lab.inspection.hidden_units import first_head_sums
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.compiling.compiled_project import CompiledProject

# At most this many words are tried, or mapped. The vocabulary has the commonest first.
MOST_TRIED = 1500


class Push(NamedTuple):
    """The influence of a word, or of a pair of words, on the answer for one sentence."""

    term: str
    # Its row among the inputs or the embedding's tokens; none if the network does not know it.
    place: int | None
    # By how much it raises the chosen answer's score.
    amount: float = 0
    # The network never read it, because it was filtered out or came too late in the sentence.
    is_left_out: bool = False


class _CountedWordInputs:
    """How words stand in the inputs of a network that has one input for the count of each."""

    def __init__(self, compiled: CompiledProject) -> None:
        assert compiled.encoder.vocabulary
        self.places = compiled.encoder.vocabulary.places
        self.first_place = compiled.encoder.first_word
        self.most_terms = MOST_TRIED

    def remove(self, row: Array, terms: Sequence[str], position: int) -> None:
        """Take one of a sentence's terms out of its row of inputs."""
        if terms[position] in self.places:
            row[self.first_place + self.places[terms[position]]] -= 1

    def write_alone(self, rows: Array) -> None:
        """Make each row a sentence of one word: the first word in the first row, and so on."""
        words = np.arange(len(rows))
        rows[words, self.first_place + words] = 1


class _TokenSequence:
    """How words stand in the inputs of a network that reads their tokens, and then the length."""

    def __init__(self, compiled: CompiledProject) -> None:
        self.first_place = 0
        self.most_terms = compiled.architecture.sequence_length

    def remove(self, row: Array, terms: Sequence[str], position: int) -> None:
        if len(terms) == 1:
            # A sequence cannot be empty, so its only token becomes token 0.
            row[0] = 0
            return
        # The later tokens move up, and the length is one less.
        row[position:-2] = row[position + 1 : -1]
        row[-1] = len(terms) - 1

    def write_alone(self, rows: Array) -> None:
        rows[:, 0] = np.arange(len(rows))


def _word_inputs(compiled: CompiledProject) -> _CountedWordInputs | _TokenSequence:
    if compiled.architecture.sequence_length:
        return _TokenSequence(compiled)
    return _CountedWordInputs(compiled)


def with_sentence(compiled: CompiledProject, cells: Array, sentence: str) -> Rows:
    """Return an example with the other inputs of these cells, and this as its only sentence."""
    data = compiled.project.data
    first, *others = map(data.columns.index, data.sentences)
    values = np.array([cells], float)
    values[0, first] = 0
    values[0, others] = np.nan
    words = list(data.rows.words)
    words[first] = (sentence,)
    return Rows(values, words)


def scores(snapshot: Snapshot, weights: Array, inputs: Array) -> Array:
    """Return [class, example]: each class's sum, less the mean of all the first target's sums."""
    return _against_the_rest(first_head_sums(snapshot.architecture, weights, inputs))


def _against_the_rest(sums: Array) -> Array:
    if len(sums) == 1:
        # A lone unit's sum is the score of its second class, or of its number.
        return np.vstack([-sums, sums])
    return np.asarray(sums - sums.mean(axis=0))


def pushes(snapshot: Snapshot, side: int) -> list[Push]:
    """Return what the score of class `side` would lose without each word of the sentence on screen.

    The words come in the sentence's order, and then any pairs of words that the network knows.
    """
    encoder = snapshot.compiled.encoder
    vocabulary = encoder.vocabulary
    assert vocabulary
    word_inputs = _word_inputs(snapshot.compiled)
    texts = snapshot.trace.texts(snapshot.column)
    terms = vocabulary.terms(texts)[: word_inputs.most_terms]
    inputs = _inputs_without_each(snapshot, terms)
    whole_score, *scores_without = scores(snapshot, snapshot.trace.before, inputs)[side]

    first_place = word_inputs.first_place
    read_words = []
    pairs = []
    for term, score_without in zip(terms, scores_without, strict=True):
        place = first_place + vocabulary.places[term] if term in vocabulary.places else None
        push = Push(term, place, whole_score - score_without)
        if " " not in term:
            read_words.append(push)
        elif place is not None:
            pairs.append(push)

    # Words that were left out, or came too late, go back among the others.
    all_words = []
    for text in texts:
        for word in words_of(text):
            if read_words and read_words[0].term == word:
                all_words.append(read_words.pop(0))
            else:
                all_words.append(Push(word, None, is_left_out=True))
    return all_words + pairs


def _inputs_without_each(snapshot: Snapshot, terms: Sequence[str]) -> Array:
    """Return the inputs of the example on screen, and then a row without each of its terms."""
    encoder = snapshot.compiled.encoder
    trace = snapshot.trace
    whole = floats(encoder.encode(trace.cells[snapshot.column, None], words=trace.words))[0]
    inputs = np.tile(whole, (len(terms) + 1, 1))
    word_inputs = _word_inputs(snapshot.compiled)
    for position, row in enumerate(inputs[1:]):
        word_inputs.remove(row, terms, position)
    return inputs


def word_scores(snapshot: Snapshot) -> tuple[list[str], Array]:
    """Return words, and the push of each when it is a whole sentence, as [class, word]."""
    encoder = snapshot.compiled.encoder
    architecture = snapshot.architecture
    assert encoder.vocabulary
    words = encoder.vocabulary.words
    if architecture.depth == 1:
        # With no hidden layer, a word's push is its weight.
        weights = snapshot.matrices[0][encoder.first_word : -1, architecture.heads[0].span].T
        return words, _against_the_rest(weights)
    # The first row has no word, and the others are measured against it.
    count = min(len(words), MOST_TRIED)
    inputs = np.zeros((count + 1, architecture.sizes[0] + 1), np.float32)
    inputs[:, -1] = 1
    _word_inputs(snapshot.compiled).write_alone(inputs[1:])
    by_row = scores(snapshot, snapshot.weights, inputs)
    return words[:count], by_row[:, 1:] - by_row[:, :1]


def embedding_of(snapshot: Snapshot) -> Array:
    """Return the embedding layer's matrix, of shape [token, unit]."""
    layer = [spec.kind for spec in snapshot.architecture.specs].index("embedding")
    return np.asarray(np.nan_to_num(snapshot.matrices[layer]), float)


@lru_cache(maxsize=2)
def usage(compiled: CompiledProject) -> tuple[Array, Array | None]:
    """Return how often the training rows have each token, and how it leans to the second class.

    That is the share of its uses that are in a row of that class; or None, unless the rows are
    sentences of two classes.
    """
    inputs = compiled.inputs[: compiled.training_count]
    token_count = len(compiled.encoder.tokens)
    head = compiled.architecture.heads[0]
    is_present = np.arange(compiled.architecture.sequence_length) < inputs[:, -1:]
    tokens = inputs[:, :-1][is_present].astype(int)
    counts = np.bincount(tokens, minlength=token_count)
    if (
        not compiled.encoder.vocabulary
        or not head.is_class
        or len(compiled.targets[0].classes) != 2
    ):
        return counts, None
    row_classes = true_classes(head, compiled.target_values[: compiled.training_count].T)
    token_classes = row_classes.repeat(is_present.sum(axis=1))
    counts_in_second = np.bincount(tokens, weights=token_classes, minlength=token_count)
    return counts, counts_in_second / counts.clip(1)


def neighbours(rows: Array, token: int, count: int) -> list[tuple[int, float]]:
    """Return the other rows of an embedding that lie nearest to a token's, with their distances."""
    distances = np.linalg.norm(rows - rows[token], axis=1)
    nearest = distances.argsort(kind="stable")[: count + 1].tolist()
    return [(other, float(distances[other])) for other in nearest if other != token][:count]
