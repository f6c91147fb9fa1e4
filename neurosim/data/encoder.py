"""Turning rows of cells into a network's inputs, by a preparation fitted on the training rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from neurosim.data.columns import NamedColumns, class_name, textbook_name
from neurosim.data.noise import normal_noise
from neurosim.data.options import Augmentation
from neurosim.data.preparation.inputs import TableInputs, number_sequences
from neurosim.data.preparation.sentences import Vocabulary
from neurosim.data.rows import MOST_CELLS, MOST_COLUMNS, Words
from neurosim.engine.arithmetic import Array, convert
from neurosim.engine.example_sources import Augment
from neurosim.engine.seeded_random import SeededRandom
from neurosim.language import InputError, show_count, tr

if TYPE_CHECKING:
    from neurosim.data.formulas import Formula

# A large table is worked through in chunks of so many cells, to save memory.
_CHUNK_CELLS = 1_000_000
# So many cells stay in the processor's cache on their way from the table to the inputs.
_CACHED_CELLS = 50_000


class PlainInputs(NamedTuple):
    """The inputs that columns give by themselves, without features or words."""

    # For each input: its column, and the code that switches it on if it is one-hot, or else NaN.
    columns: Array
    codes: Array
    # For each column of categories: the code of its commonest one.
    commonest: dict[int, float]


class Encoder:
    """The encoder of a plain table, which those of the other kinds extend.

    It is fitted on some rows (the training rows), and then applied to any. It fills in missing
    cells, makes categories one-hot, works out the features, and scales. The inputs come in this
    order: those of the plain columns, the features, and any that are made from words or tokens.
    """

    # If the inputs are tokens: all of them, in the order of an embedding's rows.
    tokens: Sequence[str] = ()
    # If the inputs are made from sentences: the words that are known.
    vocabulary: Vocabulary | None = None

    def __init__(self, data: NamedColumns, rows: Array) -> None:
        self.data = data
        self._training_rows = rows
        self._plain = self._plain_inputs()
        self.columns = self._plain.columns
        self.codes = self._plain.codes
        # The index of the first input that is made from words or tokens. Those come last.
        self.first_word = len(self.columns) + len(data.features)
        self._word_names = self._word_inputs()
        self.input_count = self.first_word + len(self._word_names)
        self._check_size()
        self._one_hot = np.flatnonzero(~np.isnan(self.codes))

        # A missing number is filled with its column's mean, a category with the commonest.
        self.fill = np.zeros(data.column_count)
        self.fill[:] = _mean(self._chunks())
        self.fill[list(self._plain.commonest)] = list(self._plain.commonest.values())
        # The network sees each input as (input − mean) / spread.
        self.mean = np.zeros(self.input_count)
        self.spread = np.ones(self.input_count)
        features = [formula.evaluate for formula in self.formulas]
        # Only features look columns up by name.
        column_names = data.columns if features else ()
        self.table = TableInputs(column_names, self.fill, self.columns, self.codes, features)
        if data.scale:
            self._fit_scale()
            plain = slice(self.first_word)
            self.table = self.table._replace(mean=self.mean[plain], spread=self.spread[plain])

    def encode(self, values: Array, dtype: str = "float64", words: Words = ()) -> Array:
        """Return the inputs for rows of cells, with the shape (rows, inputs + 1).

        The last input is the bias's 1. If the rows have sentences or tokens that the table lacks,
        `words` says what their cells stand for.
        """
        inputs = np.zeros((len(values), self.input_count + 1), dtype.replace("object", "float64"))
        inputs[:, : self.first_word] = self.scaled(values)
        inputs[:, -1] = 1
        self._write_word_inputs(inputs[:, self.first_word : -1], values, words)
        return convert(inputs, dtype)

    def encode_table(self, order: Array, dtype: str) -> Array:
        """Return the inputs for all the rows of the data, in the given order of rows."""
        width = self.input_count + 1
        return self._encode_in_chunks(lambda cells: self.encode(cells, dtype), order, width, dtype)

    def scaled(self, values: Array) -> Array:
        """Return the inputs for rows of cells, without any that are made from words."""
        inputs = np.empty((len(values), self.first_word))
        step = _rows_holding(_CHUNK_CELLS, max(values.shape[1], self.first_word))
        with np.errstate(all="ignore"):
            for first in range(0, len(values), step):
                inputs[first : first + step] = self.table.scaled(values[first : first + step])
        return inputs

    def filled(self, values: Array) -> Array:
        """Return rows of cells with the missing ones filled in."""
        return self.table.filled(values)

    def completed(self, cells: Array) -> Array:
        """Return a row of cells that was typed in part, with what stands in for the rest."""
        return self.filled(cells)

    def token_of(self, value: float) -> str | None:
        """Return the token that an input's value stands for, as it is shown; None for a number."""
        return None

    def inputs_before_scaling(self, values: Array) -> Array:
        """Return the inputs for rows of cells, in the columns' own units."""
        return self.table.unscaled(values)

    def readable_row(self) -> Array:
        """Return some row of cells that can be encoded, whatever words the other rows bring."""
        return np.asarray(self.data.cells_in_rows(self._training_rows[:1])[0])

    def columns_with_ranges(self) -> list[int]:
        """Return the columns in which a value unlike the training rows' is worth a warning."""
        return list(dict.fromkeys(self.columns.tolist()))

    def augmenter(self, settings: Augmentation | None = None) -> Augment | None:
        """Return the function that alters training inputs, or None if these settings alter nothing.

        The settings are the data's own unless they are given.
        """
        noise = (settings or self.data.augmentation).noise
        return partial(self._add_noise, noise) if noise else None

    @cached_property
    def names(self) -> list[str]:
        """Each input's name, such as "mass" or "island = Dream"."""
        data = self.data
        names = []
        for column, code in zip(
            self._plain.columns.tolist(), self._plain.codes.tolist(), strict=True
        ):
            suffix = "" if np.isnan(code) else f" = {class_name(data, column, code)}"
            names.append(textbook_name(data.columns[column]) + suffix)
        return [*names, *data.features, *self._word_names]

    @cached_property
    def formulas(self) -> "list[Formula]":
        """The parsed features."""
        data = self.data
        if not data.features:
            return []
        from neurosim.data.formulas import parse

        names = [
            name
            for name, words in zip(data.columns, data.rows.words, strict=True)
            if not words and name not in data.targets
        ]
        return [parse(text, names) for text in data.features]

    @cached_property
    def brightest(self) -> float:
        """The largest size of any input cell in the training rows, or 1 if all are 0."""
        peaks = np.fmax.reduce([np.fmax.reduce(abs(chunk)) for chunk in self._chunks()])
        return float(np.nan_to_num(peaks[self.columns]).max()) or 1

    @cached_property
    def deviation(self) -> Array:
        """Each input's standard deviation over the training rows, or 0 for a category's."""
        with np.errstate(all="ignore"):
            squares = _mean(
                (self.inputs_before_scaling(chunk) - self._centre) ** 2 for chunk in self._chunks()
            )
        squares[self._one_hot] = 0
        return np.sqrt(squares)

    @cached_property
    def _centre(self) -> Array:
        """Each input's mean over the training rows."""
        return _mean(map(self.inputs_before_scaling, self._chunks()))

    def _plain_inputs(self) -> PlainInputs:
        """Return an input for each column of numbers, and one for each category that was seen."""
        data = self.data
        columns: list[int] = []
        codes: list[float] = []
        commonest: dict[int, float] = {}
        for column in data.column_indices(tuple(self._plain_columns())):
            # A column of numbers gives one input, which has no code.
            levels = [np.nan]
            if data.is_category(column):
                cells = data.rows.values[self._training_rows, column]
                seen, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
                if len(seen):
                    commonest[column] = seen[counts.argmax()]
                # One input tells two values apart.
                levels = seen[1:].tolist() if len(seen) == 2 else seen.tolist()
            columns += [column] * len(levels)
            codes += levels
        return PlainInputs(np.array(columns, int), np.array(codes), commonest)

    def _plain_columns(self) -> Sequence[str]:
        """Return the columns that give inputs by themselves, in the order of the inputs."""
        return self.data.inputs

    def _word_inputs(self) -> Sequence[str]:
        """Return the names of the inputs that are made from words or tokens."""
        return ()

    def _write_word_inputs(self, out: Array, values: Array, words: Words) -> None:
        """Write into `out` the inputs that are made from words. A plain table has none."""

    def _fit_scale(self) -> None:
        """Give each number mean 0 and standard deviation 1."""
        plain = slice(self.first_word)
        self.spread[plain] = _safe_spread(self.deviation, self._centre)
        self.mean[plain] = self._centre
        self.mean[self._one_hot] = 0

    def _fit_shared_scales(self, groups: int) -> None:
        """Cut the inputs into so many equal groups, and give all those of a group one scale."""
        for inputs in np.arange(self.first_word).reshape(groups, -1):
            cells = self.data.rows.values[self._training_rows[:, None], self.columns[inputs]]
            known = cells[~np.isnan(cells)].astype(float)
            if len(known):
                self.mean[inputs] = known.mean()
                self.spread[inputs] = _safe_spread(known.std(), known.mean())

    def _add_noise(
        self, noise: float, inputs: Array, random: SeededRandom, epoch: int, first: int
    ) -> None:
        """Add noise to the numbers in place. Categories stay, and features follow their columns.

        `inputs` are consecutive rows of an epoch, and `first` is the position in it of the first.
        """
        sizes = noise * self.deviation / self.spread
        count, width = inputs.shape
        inputs += normal_noise(random, epoch, first, count, width) * sizes
        if not self.formulas:
            return
        cells = inputs * self.spread + self.mean
        numbers = np.flatnonzero(np.isnan(self.codes))
        named = {self.data.columns[self.columns[place]]: cells[:, place] for place in numbers}
        for place, formula in enumerate(self.formulas, len(self.columns)):
            if formula.names and set(formula.names) <= set(named):
                values = (formula.evaluate(named) - self.mean[place]) / self.spread[place]
                np.copyto(inputs[:, place], values, where=np.isfinite(values))

    def _chunks(self) -> Iterator[Array]:
        """Yield the cells of the training rows, a few at a time."""
        rows = self._training_rows
        step = _rows_holding(_CHUNK_CELLS, max(self.data.column_count, self.input_count))
        for first in range(0, len(rows), step):
            yield self.data.cells_in_rows(rows[first : first + step])

    def _encode_in_chunks(
        self, encode: Callable[[Array], Array], order: Array, width: int, dtype: str
    ) -> Array:
        """Apply `encode` to all the data's rows, and return the results in this order of rows.

        Raise InputError if an input is not finite, as a feature may not be.
        """
        inputs = np.empty((len(order), width), dtype)
        places = np.argsort(order)
        step = _rows_holding(_CACHED_CELLS, width)
        for first in range(0, len(inputs), step):
            cells = self.data.cells_in_rows(slice(first, first + step))
            with np.errstate(over="ignore"):
                part = encode(cells).astype(dtype, copy=False)
            if not np.isfinite(part).all():
                row, column = np.argwhere(~np.isfinite(part))[0]
                raise InputError(
                    tr(
                        "The input “{name}” has no finite value in row {row}.",
                        name=self.names[column],
                        row=first + row + 1,
                    )
                )
            inputs[places[first : first + step]] = part
        return inputs

    def _has_too_many_inputs(self) -> bool:
        """Return whether the inputs are more than a table may have columns."""
        return self.input_count > MOST_COLUMNS

    def _check_size(self) -> None:
        """Raise InputError if there is no input, or if there are too many."""
        count = self.input_count
        if not count:
            raise InputError(tr("The data has no input column."))
        if self._has_too_many_inputs() or self.first_word * self.data.row_count > MOST_CELLS:
            raise InputError(
                tr(
                    "These columns make {count} inputs, which is too many. "
                    "Ignore the columns that have many different categories.",
                    count=show_count(count),
                )
            )


class SequenceEncoder(Encoder):
    """The encoder of sequences of numbers.

    A "unit" is one of the numbers at each position. With the units a and b and three positions, the
    inputs are a₁ a₂ a₃ b₁ b₂ b₃, and then the example's length.
    """

    def __init__(self, data: NamedColumns, rows: Array, length: int) -> None:
        self._length = length
        self._units = len(data.inputs) // length
        super().__init__(data, rows)

    def encode(self, values: Array, dtype: str = "float64", words: Words = ()) -> Array:
        with np.errstate(all="ignore"):
            sequences, lengths = number_sequences(self.table, values, self._length)
        inputs = sequences.reshape(len(values), self.first_word)
        return convert(np.column_stack([inputs, lengths]), dtype)

    def completed(self, cells: Array) -> Array:
        """Leave the empty cells empty, since they mark the end of the sequence."""
        return cells

    def _plain_columns(self) -> Sequence[str]:
        inputs = self.data.inputs
        return [name for unit in range(self._units) for name in inputs[unit :: self._units]]

    def _fit_scale(self) -> None:
        """Give a unit one scale at all positions, since the same thing stands at each."""
        self._fit_shared_scales(self._units)


def _rows_holding(cells: int, width: int) -> int:
    """Return how many rows of this width hold about so many cells. It is at least 1."""
    return max(cells // max(width, 1), 1)


def _safe_spread(deviation: Array, mean: Array) -> Array:
    """Return the deviation, or 1 for a constant, whose deviation is only rounding."""
    return np.where(deviation > 1e-12 * abs(mean), deviation, 1)


def _mean(chunks: Iterable[Array]) -> Array:
    """Return each column's mean, leaving out what is missing, or 0 if all of it is."""
    total = np.zeros(1)
    count = np.zeros(1)
    for chunk in chunks:
        known = np.isfinite(chunk)
        total = total + (chunk if known.all() else np.where(known, chunk, 0)).sum(0, dtype=float)
        count = count + known.sum(axis=0)
    return np.asarray(total / np.maximum(count, 1))
