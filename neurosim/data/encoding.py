"""Fitting a table's preparation on its training rows, and running it on all of them."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from neurosim.data.counts import Counted
from neurosim.data.preparation.inputs import TableInputs, number_sequences, token_sequences
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import MOST_CELLS, MOST_COLUMNS, Augmentation, Data, Words
from neurosim.data.words import fit_vocabulary, numbered, sentences_of, sparse_counts
from neurosim.engine.arithmetic import Array, convert
from neurosim.language import InputError, show_count, show_full, subscript, tr

if TYPE_CHECKING:
    from neurosim.data.formulas import Formula

_CHUNK_CELLS = 1_000_000
# So many cells stay in the processor's cache on their way from the table to the inputs.
_CACHED_CELLS = 50_000


def pretty(name: str) -> str:
    """A name as a textbook prints it: x₁ for x1."""
    match = re.fullmatch(r"([xy])([1-9][0-9]*)", name)
    return match[1] + subscript(int(match[2])) if match else name


def class_name(data: Data, column: int, code: float) -> str:
    words = data.rows.words[column]
    return words[int(code)] if words else show_full(code).replace("-", "−")


class Encoder:
    """Fitted on some rows of a table (the training rows), and then applied to any.

    New rows may have sentences of their own. `words` then says what their cells stand for.
    """

    # Only in a sequence: the tokens, in the order of an embedding's rows.
    tokens: Sequence[str] = ()

    def __init__(self, data: Data, rows: Array) -> None:
        self.data, self._rows = data, rows
        values = data.rows.values
        positions = {name: index for index, name in enumerate(data.columns)}
        # For each input: its name, its column and, if it is one-hot, the code that switches it on.
        self.names: list[str] = []
        columns: list[int] = []
        codes: list[float] = []
        commonest: dict[int, float] = {}
        for name in self._plain_columns():
            column = positions[name]
            levels = [np.nan]
            if data.is_category(column):
                cells = values[rows, column]
                seen, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
                if len(seen):
                    commonest[column] = seen[counts.argmax()]
                # One input tells two values apart.
                levels = seen[1:].tolist() if len(seen) == 2 else seen.tolist()
            for code in levels:
                hot = "" if np.isnan(code) else f" = {class_name(data, column, code)}"
                self.names.append(pretty(name) + hot)
                columns.append(column)
                codes.append(code)
        self.names += data.features
        # The counts of words come last.
        self.first_word = len(self.names)
        self.vocabulary = fit_vocabulary(data, rows) if data.sentences else None
        self.names += self._counted()
        self._check_size()
        self.columns, self.codes = np.array(columns, int), np.array(codes)
        self._hot = np.flatnonzero(~np.isnan(self.codes))

        # A missing number is filled with its column's mean, a category with the commonest.
        self.fill = np.zeros(len(data.columns))
        self.fill[:] = _mean(self._chunks())
        self.fill[list(commonest)] = list(commonest.values())
        self.fill[[positions[name] for name in data.sentences]] = np.nan
        self.mean, self.spread = np.zeros(len(self.names)), np.ones(len(self.names))
        features = [formula.evaluate for formula in self.formulas]
        self.table = TableInputs(data.columns, self.fill, self.columns, self.codes, features)
        if data.scale:
            self._fit_scale()
            own = slice(self.first_word)
            self.table = self.table._replace(mean=self.mean[own], spread=self.spread[own])

    def encode(self, values: Array, dtype: str = "float64", words: Words = ()) -> Array:
        """Rows of cells as rows of inputs, with the bias's 1 last."""
        inputs = np.zeros((len(values), len(self.names) + 1), dtype.replace("object", "float64"))
        inputs[:, : self.first_word], inputs[:, -1] = self.scaled(values), 1
        if self.vocabulary:
            sentences = sentences_of(self.data, values, words)
            inputs[:, self.first_word : -1] = self.vocabulary.counts(sentences, "float32")
        return convert(inputs, dtype)

    def scaled(self, values: Array) -> Array:
        """The inputs, but for any counts of words."""
        inputs = np.empty((len(values), self.first_word))
        step = _CHUNK_CELLS // max(values.shape[1], self.first_word)
        with np.errstate(all="ignore"):
            for first in range(0, len(values), step):
                inputs[first : first + step] = self.table.scaled(values[first : first + step])
        return inputs

    def filled(self, values: Array) -> Array:
        return self.table.filled(values)

    def unscaled(self, values: Array) -> Array:
        return self.table.unscaled(values)

    @cached_property
    def formulas(self) -> "list[Formula]":
        if not self.data.features:
            return []
        from neurosim.data.formulas import parse

        data = self.data
        names = [n for i, n in enumerate(data.columns) if not data.rows.words[i]]
        return [parse(text, [n for n in names if n not in data.targets]) for text in data.features]

    @cached_property
    def brightest(self) -> float:
        """The largest pixel of the training rows; or that a photo could have."""
        if self.data.photos:
            return 255
        peaks = np.fmax.reduce([np.fmax.reduce(abs(chunk)) for chunk in self._chunks()])
        return float(np.nan_to_num(peaks[self.columns]).max()) or 1

    @cached_property
    def deviation(self) -> Array:
        """Each input's standard deviation over the training rows; 0 for a category's."""
        with np.errstate(all="ignore"):
            squares = _mean((self.unscaled(c) - self._centre) ** 2 for c in self._chunks())
        squares[self._hot] = 0
        return np.sqrt(squares)

    @cached_property
    def _centre(self) -> Array:
        return _mean(map(self.unscaled, self._chunks()))

    def _chunks(self) -> Iterator[Array]:
        rows, step = self._rows, _CHUNK_CELLS // max(len(self.data.columns), len(self.names))
        return (self.data.rows.values[rows[i : i + step]] for i in range(0, len(rows), step))

    def _fit_scale(self) -> None:
        """Numbers get mean 0 and standard deviation 1. Pixels share one scale, from 0 to 1."""
        if self.data.image:
            self.spread[:] = self.brightest
            return
        own = slice(self.first_word)
        if self.data.sequence or self.data.series:
            # So do all positions, since it is the same thing that stands at each.
            width = 1 if self.data.series else self.first_word // (self.data.sequence or 1)
            for inputs in np.arange(self.first_word).reshape(width, -1):
                cells = self.data.rows.values[self._rows[:, None], self.columns[inputs]]
                if len(known := cells[~np.isnan(cells)].astype(float)):
                    self.mean[inputs], self.spread[inputs] = (
                        known.mean(),
                        _spread(known.std(), known.mean()),
                    )
            return
        self.spread[own] = _spread(self.deviation, self._centre)
        self.mean[own] = self._centre
        self.mean[self._hot] = 0

    def _plain_columns(self) -> Sequence[str]:
        """Those that give inputs by themselves, in the order of the inputs."""
        sentences = self.data.sentences
        return [name for name in self.data.inputs if name not in sentences]

    def _counted(self) -> Sequence[str]:
        return self.vocabulary.words if self.vocabulary else ()

    def _check_size(self) -> None:
        count = len(self.names)
        if not count and self.vocabulary:
            raise InputError(tr("The training rows have no word left to count."))
        if not count:
            raise InputError(tr("The data has no input column."))
        if count > MOST_COLUMNS or self.first_word * len(self.data.rows) > MOST_CELLS:
            raise InputError(
                tr(
                    "These columns make {count} inputs, which is too many. "
                    "Ignore the columns that have many different categories.",
                    count=show_count(count),
                )
            )


class SequenceEncoder(Encoder):
    """The inputs go unit by unit, each through all positions. Last comes the example's length."""

    def encode(self, values: Array, dtype: str = "float64", words: Words = ()) -> Array:
        with np.errstate(all="ignore"):
            sequences, lengths = number_sequences(self.table, values, self.data.sequence or 1)
        inputs = sequences.reshape(len(values), self.first_word)
        return convert(np.column_stack([inputs, lengths]), dtype)

    def _plain_columns(self) -> Sequence[str]:
        inputs, width = self.data.inputs, len(self.data.inputs) // (self.data.sequence or 1)
        return [name for unit in range(width) for name in inputs[unit::width]]


class TokenEncoder(Encoder):
    """Each input is a token's number. Last comes the example's length."""

    def __init__(self, data: Data, rows: Array) -> None:
        super().__init__(data, rows)
        self.tokens = self.vocabulary.words if self.vocabulary else [*map(str, data.tokens or ())]
        self.columns = np.resize([*map(data.columns.index, data.inputs)], len(self.names))
        self.codes = np.full(len(self.names), np.nan)
        self.fill[self.columns] = np.nan

    def encode(self, values: Array, dtype: str = "float64", words: Words = ()) -> Array:
        words = words or self.data.rows.words
        if self.vocabulary:
            sentences = sentences_of(self.data, values, words)
            numbers = self.vocabulary.tokens(sentences, len(self.names))
        else:
            numbers = numbered(values, words, self.columns.tolist(), self.tokens)
        return convert(np.column_stack(token_sequences(numbers)), dtype)

    def _plain_columns(self) -> Sequence[str]:
        return ()

    def _counted(self) -> Sequence[str]:
        if self.vocabulary:
            return [f"x{subscript(t + 1)}" for t in range(self.data.sequence or 0)]
        return [*map(pretty, self.data.inputs)]

    def _fit_scale(self) -> None:
        """A token's number is a name, and no quantity."""


def _spread(deviation: Array, mean: Array) -> Array:
    """What a constant has is only rounding, and must not be divided by."""
    return np.where(deviation > 1e-12 * abs(mean), deviation, 1)


def _mean(chunks: Iterable[Array]) -> Array:
    """Each column's mean, leaving out what is missing; 0 if all of it is."""
    total, count = np.zeros(1), np.zeros(1)
    for chunk in chunks:
        known = np.isfinite(chunk)
        total = total + (chunk if known.all() else np.where(known, chunk, 0)).sum(0, dtype=float)
        count = count + known.sum(axis=0)
    return np.asarray(total / np.maximum(count, 1))


class EncodedExamples:
    """A table's rows, split into sets and encoded. They stand set by set, training rows first."""

    def __init__(self, data: Data) -> None:
        self.data = data
        # By row of the table: its set, and its place here. By place here: its row.
        self.sets = split(data)
        self.rows = np.argsort(self.sets, kind="stable")
        self.places = np.argsort(self.rows)
        self.counts: list[int] = np.bincount(self.sets, minlength=UNUSED + 1).tolist()
        if not self.counts[TRAINING]:
            raise InputError(tr("No row is left to train on."))
        kind = TokenEncoder if data.has_tokens else SequenceEncoder if data.sequence else Encoder
        self.encoder = kind(data, self.rows[self.span(TRAINING)])
        self._inputs: dict[str, Array] = {}

    def span(self, set: int) -> slice:
        return slice(sum(self.counts[:set]), sum(self.counts[: set + 1]))

    def inputs(self, dtype: str) -> Array:
        if dtype not in self._inputs:
            exact = dtype == "object"
            inputs = convert(self.inputs("float64"), dtype) if exact else self._encoded(dtype)
            self._inputs[dtype] = inputs
        return self._inputs[dtype]

    def _encoded(self, dtype: str) -> Array:
        encoder, values = self.encoder, self.data.rows.values
        if not encoder.vocabulary or self.data.sequence:
            return self._in_order(
                lambda cells: encoder.encode(cells, dtype), len(encoder.names) + 1, dtype
            )
        plain = self._in_order(encoder.scaled, encoder.first_word, dtype)
        counts = sparse_counts(encoder.vocabulary, sentences_of(self.data, values[self.rows]))
        inputs: Array = Counted(plain, counts, len(encoder.names) + 1, np.arange(len(plain)))[:]
        return inputs

    def _in_order(self, encode: Callable[[Array], Array], width: int, dtype: str) -> Array:
        inputs = np.empty((len(self.rows), width), dtype)
        step = _CACHED_CELLS // max(width, 1)
        for first in range(0, len(inputs), step):
            with np.errstate(over="ignore"):
                part = encode(self.data.rows.values[first : first + step]).astype(dtype, copy=False)
            if not np.isfinite(part).all():
                row, input = np.argwhere(~np.isfinite(part))[0]
                raise InputError(
                    tr(
                        "The input “{name}” has no finite value in row {row}.",
                        name=self.encoder.names[input],
                        row=first + row + 1,
                    )
                )
            inputs[self.places[first : first + step]] = part
        return inputs


@lru_cache(maxsize=2)
def examples_of(data: Data) -> EncodedExamples:
    """Most edits leave the data as it is, and must not pay for encoding it again."""
    # Augmentation alters no encoding, so these share their arrays with the plain examples.
    examples = copy(_plain_examples(replace(data, augmentation=Augmentation())))
    examples.encoder = copy(examples.encoder)
    examples.data = examples.encoder.data = data
    return examples


_plain_examples = lru_cache(maxsize=2)(EncodedExamples)
