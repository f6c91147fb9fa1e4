"""A project's examples as training needs them: split into sets, and encoded."""

from copy import copy
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.options import Augmentation
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.engine.arithmetic import Array, convert
from neurosim.language import InputError, tr


class EncodedExamples:
    """The data's rows, split into sets and encoded.

    The examples stand set by set, with the training set first. An example's index in that order is
    its "place", and its index in the data is its "row".
    """

    def __init__(self, data: Data) -> None:
        self.data = data
        # For each row of the data: its set.
        self.sets = split(data)
        # For each place: its row.
        self.rows = np.argsort(self.sets, kind="stable")
        # For each row: its place.
        self.places = np.argsort(self.rows)
        # For each set: its number of examples.
        self.counts: list[int] = np.bincount(self.sets, minlength=UNUSED + 1).tolist()
        if not self.counts[TRAINING]:
            raise InputError(tr("No row is left to train on."))
        self.encoder = data.fit_encoder(self.rows[self.span(TRAINING)])
        self._inputs: dict[str, Array] = {}

    def span(self, set_index: int) -> slice:
        """Return the places of one set's examples."""
        return slice(sum(self.counts[:set_index]), sum(self.counts[: set_index + 1]))

    def inputs(self, dtype: str) -> Array:
        """Return every example's inputs, with the shape (examples, inputs + 1).

        The extra input is the bias's 1, or a sequence's length. The dtype "object" gives exact
        numbers.
        """
        if dtype not in self._inputs:
            if dtype == "object":
                self._inputs[dtype] = convert(self.inputs("float64"), dtype)
            else:
                self._inputs[dtype] = self.encoder.encode_table(self.rows, dtype)
        return self._inputs[dtype]


@lru_cache(maxsize=2)
def examples_of(data: Data) -> EncodedExamples:
    """Return the data's examples from a cache, since most edits leave the data as it is."""
    # Augmentation alters no encoding, so these share their arrays with the plain examples.
    examples = copy(_plain_examples(replace(data, augmentation=Augmentation())))
    examples.encoder = copy(examples.encoder)
    examples.data = data
    examples.encoder.data = data
    return examples


_plain_examples = lru_cache(maxsize=2)(EncodedExamples)
