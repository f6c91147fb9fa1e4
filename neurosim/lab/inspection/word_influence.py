"""What a network has made of words: each one's push on the answer, and its neighbours."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.sentences import words_of
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import evaluations, true_classes
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.project.compiling.compiled_project import CompiledProject

# No more words are tried, or mapped: the vocabulary has the commonest first.
MOST_TRIED = 1500


class Push(NamedTuple):
    term: str
    # Its row among the inputs or the embedding's tokens; none if the network does not know it.
    place: int | None
    # By how much it raises the chosen answer's score.
    amount: float = 0
    is_left_out: bool = False


def with_sentence(compiled: CompiledProject, cells: Array, sentence: str) -> Rows:
    """An example with the other inputs of these cells, and this as its only sentence."""
    data = compiled.project.data
    first, *others = map(data.columns.index, data.sentences)
    values, words = np.array([cells], float), [*data.rows.words]
    values[0, first], values[0, others], words[first] = 0, np.nan, (sentence,)
    return Rows(values, words)


def scores(snapshot: Snapshot, weights: Array, inputs: Array) -> Array:
    """A row for each class of the first target: its sum, less the mean of all the classes' sums.

    One unit's sum is the score of its second class, or of its number. So there that is the sum.
    """
    networks = evaluations(snapshot.architecture, weights, inputs)
    sums = np.hstack([np.array(floats(k.heads[0].units.sum), float) for _, k in networks])
    return _against_the_rest(sums)


def _against_the_rest(sums: Array) -> Array:
    return np.vstack([-sums, sums]) if len(sums) == 1 else sums - sums.mean(axis=0)


def pushes(snapshot: Snapshot, side: int) -> list[Push]:
    """For the sentence on screen: what a class's score would lose without each of its words."""
    encoder, trace = snapshot.compiled.encoder, snapshot.trace
    vocabulary, texts = encoder.vocabulary, trace.texts(snapshot.column)
    assert vocabulary
    whole = floats(encoder.encode(trace.cells[snapshot.column, None], words=trace.words))[0]
    terms = vocabulary.terms(texts)[: snapshot.architecture.sequence_length or MOST_TRIED]
    inputs = np.tile(whole, (len(terms) + 1, 1))
    for number, (row, term) in enumerate(zip(inputs[1:], terms, strict=True)):
        if snapshot.architecture.sequence_length and len(terms) > 1:
            row[number:-2], row[-1] = whole[number + 1 : -1], len(terms) - 1
        elif snapshot.architecture.sequence_length:
            row[0] = 0
        elif term in vocabulary.places:
            row[encoder.first_word + vocabulary.places[term]] -= 1
    own = scores(snapshot, trace.before, inputs)[side]
    first = 0 if snapshot.architecture.sequence_length else encoder.first_word
    places = (vocabulary.places.get(term) for term in terms)
    found = [
        Push(term, place if place is None else first + place, own[0] - without)
        for term, place, without in zip(terms, places, own[1:], strict=True)
    ]
    # Words that were left out, or came too late, go back among the others.
    single = [push for push in found if " " not in push.term]
    words = [
        single.pop(0) if single and single[0].term == word else Push(word, None, is_left_out=True)
        for text in texts
        for word in words_of(text)
    ]
    return words + [push for push in found if " " in push.term and push.place is not None]


def word_scores(snapshot: Snapshot) -> tuple[list[str], Array]:
    """Words; and by class, the push of each when it is the whole of a sentence."""
    encoder, architecture = snapshot.compiled.encoder, snapshot.architecture
    assert encoder.vocabulary
    words = encoder.vocabulary.words
    if architecture.depth == 1:
        weights = snapshot.matrices[0][encoder.first_word : -1, architecture.heads[0].span].T
        return words, _against_the_rest(weights)
    count = min(len(words), MOST_TRIED)
    inputs = np.zeros((count + 1, architecture.sizes[0] + 1), np.float32)
    inputs[:, -1] = 1
    if architecture.sequence_length:
        inputs[1:, 0] = range(count)
    else:
        inputs[range(1, count + 1), range(encoder.first_word, encoder.first_word + count)] = 1
    found = scores(snapshot, snapshot.weights, inputs)
    return words[:count], found[:, 1:] - found[:, :1]


def embedding_of(snapshot: Snapshot) -> Array:
    """A row a token."""
    layer = next(
        k for k, spec in enumerate(snapshot.architecture.specs) if spec.kind == "embedding"
    )
    return np.asarray(np.nan_to_num(snapshot.matrices[layer]), float)


@lru_cache(maxsize=2)
def usage(compiled: CompiledProject) -> tuple[Array, Array | None]:
    """How often the training rows have each token; and, if there are two classes, the share of
    those times that were in a row of the second.
    """
    inputs, kinds = compiled.inputs[: compiled.training_count], len(compiled.encoder.tokens)
    is_present = np.arange(compiled.architecture.sequence_length) < inputs[:, -1:]
    tokens, head = inputs[:, :-1][is_present].astype(int), compiled.architecture.heads[0]
    counts = np.bincount(tokens, minlength=kinds)
    if not compiled.encoder.vocabulary or not head.levels or len(compiled.targets[0].classes) != 2:
        return counts, None
    classes = true_classes(head, compiled.target_values[: compiled.training_count].T)
    seconds = np.bincount(tokens, classes.repeat(is_present.sum(axis=1)), kinds)
    return counts, seconds / counts.clip(1)


def neighbours(rows: Array, token: int, count: int) -> list[tuple[int, float]]:
    """The other rows that lie nearest to this one, with their distances."""
    distances = np.linalg.norm(rows - rows[token], axis=1)
    nearest = (k for k in distances.argsort(kind="stable")[: count + 1].tolist() if k != token)
    return [(k, float(distances[k])) for k in nearest][:count]
