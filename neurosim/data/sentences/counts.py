"""Counts of words, held as the words that occur: memory follows those, and not the vocabulary."""

from array import array
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from neurosim.data.preparation.sentences import Vocabulary
from neurosim.engine.arithmetic import Array

# Rows that would take more cells than this become a true array only when they are used.
_MOST_DENSE_CELLS = 2_100_000


class WordCounts(NamedTuple):
    """The words that occur in each of many rows."""

    # Every row's words, one row after another, by their places in the vocabulary.
    words: Array
    # Where each row begins among those, and where the last one ends.
    starts: Array

    def add_to(self, out: Array, rows: Array) -> None:
        """Add these rows' counts to `out`, which has the shape (rows, vocabulary)."""
        firsts, sizes = self.starts[rows], self.starts[rows + 1] - self.starts[rows]
        owners = np.repeat(np.arange(len(rows)), sizes)
        places = np.arange(len(owners)) + np.repeat(firsts - sizes.cumsum() + sizes, sizes)
        np.add.at(out, (owners, self.words[places]), 1)


class SparseInputs:
    """A stand-in for an array of inputs: the other columns, the counts and the bias's 1.

    Indexing gives a true array, except for a long slice, which gives another stand-in.
    """

    def __init__(self, plain: Array, counts: WordCounts, width: int, rows: Array) -> None:
        self._plain, self._counts, self._rows = plain, counts, rows
        self.shape, self.dtype = (len(rows), width), plain.dtype
        self.nbytes = plain.nbytes + counts.words.nbytes

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        first, *rest = index if isinstance(index, tuple) else (index,)
        rows = self._rows[first]
        if np.ndim(rows) == 0:
            return self._dense(rows[None])[0, *rest]
        if isinstance(first, slice) and not rest and len(rows) * self.shape[1] > _MOST_DENSE_CELLS:
            return SparseInputs(self._plain, self._counts, self.shape[1], rows)
        if not rest:
            return self._dense(rows)
        parts = np.array_split(rows, len(rows) * self.shape[1] // _MOST_DENSE_CELLS + 1)
        return np.concatenate([self._dense(part)[:, *rest].copy() for part in parts])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._dense(self._rows).astype(dtype or self.dtype, copy=False)

    def take(self, rows: Array, axis: int, out: Array, mode: str) -> None:
        """Write these rows into `out`, as `ndarray.take` does when a batch is drawn."""
        self._dense(self._rows[rows], out)

    def _dense(self, rows: Array, out: Array | None = None) -> Array:
        """Return these rows as a true array, written into `out` if that is given."""
        out = np.empty((len(rows), self.shape[1]), self.dtype) if out is None else out
        first = self._plain.shape[1]
        out.fill(0)
        out[:, :first], out[:, -1] = self._plain[rows], 1
        self._counts.add_to(out[:, first:], rows)
        return out


def sparse_counts(vocabulary: Vocabulary, examples: Sequence[Sequence[str]]) -> WordCounts:
    """Count the words of many examples, in memory that does not grow with the vocabulary."""
    places = array("i")
    starts = [0]
    for sentences in examples:
        places.extend(vocabulary.known_places(sentences))
        starts.append(len(places))
    return WordCounts(np.array(places, np.int32), np.array(starts))
