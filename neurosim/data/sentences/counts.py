"""Sparse storage for counts of words, which are nearly all 0.

A full array would have a column for each word of the vocabulary. Here only the words that occur are
kept, and a batch's rows are written out in full when training asks for them.
"""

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
        firsts = self.starts[rows]
        sizes = self.starts[rows + 1] - firsts
        # For each word of these rows: its row of `out`, and its index in `self.words`.
        out_rows = np.repeat(np.arange(len(rows)), sizes)
        indices = np.arange(len(out_rows)) + np.repeat(firsts - sizes.cumsum() + sizes, sizes)
        np.add.at(out, (out_rows, self.words[indices]), 1)


class SparseInputs:
    """A stand-in for an array of inputs: the other columns, the counts and the bias's 1.

    Indexing gives a true array, except for a long slice, which gives another stand-in.
    """

    def __init__(self, plain: Array, counts: WordCounts, width: int, rows: Array) -> None:
        # The inputs that are not counts of words, for all the examples.
        self._plain = plain
        self._counts = counts
        # Which of those examples this array has.
        self._rows = rows
        self.shape = (len(rows), width)
        self.dtype = plain.dtype
        self.nbytes = plain.nbytes + counts.words.nbytes

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        row_index, *column_index = index if isinstance(index, tuple) else (index,)
        rows = self._rows[row_index]
        if np.ndim(rows) == 0:
            return self._dense(rows[None])[0, *column_index]
        if (
            isinstance(row_index, slice)
            and not column_index
            and len(rows) * self.shape[1] > _MOST_DENSE_CELLS
        ):
            return SparseInputs(self._plain, self._counts, self.shape[1], rows)
        if not column_index:
            return self._dense(rows)
        # Only some columns are wanted, so the rows are written out a part at a time.
        parts = np.array_split(rows, len(rows) * self.shape[1] // _MOST_DENSE_CELLS + 1)
        return np.concatenate([self._dense(part)[:, *column_index].copy() for part in parts])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return self._dense(self._rows).astype(dtype or self.dtype, copy=False)

    def take(self, rows: Array, axis: int, out: Array, mode: str) -> None:
        """Write these rows into `out`, as `ndarray.take` does when a batch is drawn."""
        self._dense(self._rows[rows], out)

    def _dense(self, rows: Array, out: Array | None = None) -> Array:
        """Return these rows as a true array, written into `out` if that is given."""
        out = np.empty((len(rows), self.shape[1]), self.dtype) if out is None else out
        first_word = self._plain.shape[1]
        out.fill(0)
        out[:, :first_word] = self._plain[rows]
        out[:, -1] = 1
        self._counts.add_to(out[:, first_word:], rows)
        return out


def sparse_counts(vocabulary: Vocabulary, examples: Sequence[Sequence[str]]) -> WordCounts:
    """Count the words of many examples, in memory that does not grow with the vocabulary."""
    places = array("i")
    starts = [0]
    for sentences in examples:
        places.extend(vocabulary.known_places(sentences))
        starts.append(len(places))
    return WordCounts(np.array(places, np.int32), np.array(starts))
