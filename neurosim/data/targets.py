"""Targets: the columns that a network predicts, and how their cells map to its output units.

A number takes one unit and may be scaled. Two classes take one unit, and more take a unit each.
`fit_targets` chooses this for the output layer's activation, and returns a `Target` for each thing
that is predicted.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from neurosim.data.base import Data
from neurosim.data.columns import class_name, textbook_name
from neurosim.data.examples import examples_of
from neurosim.data.preparation.inputs import class_targets, number_targets
from neurosim.data.rows import Rows, int_if_whole
from neurosim.data.table.data import TableData
from neurosim.data.tokens import token_indices, token_name
from neurosim.engine.activations import ACTIVATIONS, ActivationName
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, show_count, tr

MOST_CLASSES = 1000

TargetKind = Literal["number", "yes_no", "category"]
OutputName = ActivationName | Literal["auto"]
# The output activation that suits each kind of target, which "auto" chooses.
DEFAULT_ACTIVATIONS: dict[TargetKind, ActivationName] = {
    "number": "identity",
    "yes_no": "sigmoid",
    "category": "softmax",
}


@dataclass(frozen=True)
class Target:
    """One thing that the network predicts, and how its cells map to output units."""

    data: Data
    # One column; or several columns of numbers: those that one softmax shares, or a picture.
    columns: tuple[int, ...]
    activation: ActivationName
    # The cell value of each class, when one column holds the classes.
    codes: tuple[float, ...] = ()
    # What the output should be for "no" and for "yes", when there are classes.
    no_yes_values: tuple[float, float] | None = None
    # A number is given to the network as (cell − mean) / spread.
    mean: float = 0
    spread: float = 1
    # With a target at each position: every position's columns. `columns` are the first's.
    position_columns: tuple[tuple[int, ...], ...] = ()
    # The classes' names, when those are tokens or are shared by the positions. Then `codes` are
    # indices into these.
    words: tuple[str, ...] = ()

    def at(self, position: int) -> "Target":
        """Return the target of one position alone."""
        return replace(self, columns=self.position_columns[position], position_columns=())

    @property
    def is_numbered(self) -> bool:
        """Whether the engine gets each position's class as an index, rather than one-hot."""
        return (
            self.is_category
            and self.activation == "softmax"
            and len(self.position_columns) == len(self.data.targets)
        )

    @property
    def labels(self) -> list[Any]:
        """The classes as the table's cells have them."""
        words = self.words or self.data.column_words(self.columns[0])
        return [words[int(code)] if words else int_if_whole(code) for code in self.codes]

    @property
    def name(self) -> str:
        """The name under which the target is shown."""
        if self.position_columns and self.data.target_tokens:
            return tr("next token")
        if self.position_columns:
            # The first position's column, such as y₁, without its number.
            return self.at(0).name.rstrip("₁ 1") or "y"
        if len(self.columns) > 1 and not self.is_class:
            return tr("picture")
        return ", ".join(textbook_name(self.data.column_name(column)) for column in self.columns)

    @property
    def is_class(self) -> bool:
        """Whether the answer is a class, even if its cells are plain numbers such as 0 and 1."""
        return self.no_yes_values is not None

    @property
    def is_category(self) -> bool:
        """Whether the cells are names or codes of classes, and not numbers used as they stand."""
        return bool(self.words) or self.data.is_category(self.columns[0])

    @property
    def is_bounded(self) -> bool:
        """Whether the activation keeps the output within limits, as a sigmoid does."""
        return ACTIVATIONS[self.activation].bounded

    @property
    def units(self) -> int:
        """The number of output units that the target takes, at each position."""
        if self.is_category and (len(self.codes) > 2 or self.activation == "softmax"):
            return len(self.codes)
        return len(self.columns)

    @property
    def classes(self) -> list[str]:
        """The classes' names as they are shown."""
        if len(self.columns) > 1:
            return [textbook_name(self.data.column_name(column)) for column in self.columns]
        if self.words:
            return [token_name(word) for word in self.words]
        return [class_name(self.data, self.columns[0], code) for code in self.codes]

    def encode(self, values: Array) -> Array:
        """Return what the output units should give for these rows of cells."""
        if self.is_numbered:
            return self._cells(values, [column for (column,) in self.position_columns])
        if self.position_columns:
            by_position = [
                self.at(position).encode(values) for position in range(len(self.position_columns))
            ]
            return np.stack(by_position, axis=-1).reshape(len(values), -1)
        return self._encode_cells(self._cells(values, self.columns))

    def encode_table(self) -> Array:
        """Return what the output units should give for each row of the data."""
        if self.words or self.position_columns:
            return self.encode(self.data.rows.values)
        return self._encode_cells(self.data.cells_in_columns(self.columns).astype(float))

    def _encode_cells(self, cells: Array) -> Array:
        """Return what the output units should give for cells of the target's own columns."""
        if not (self.is_category and self.no_yes_values):
            return number_targets(cells, self.mean, self.spread)
        # With one unit for two classes, the unit says whether it is the last class.
        return class_targets(cells, self.codes[-self.units :], *self.no_yes_values)

    def _cells(self, values: Array, columns: Sequence[int]) -> Array:
        """Return these columns of the rows as numbers: indices into `words`, if there are any."""
        if self.words:
            return token_indices(values, self.data.rows.words, columns, self.words)
        return values[:, columns].astype(float)

    def decode(self, output: Array) -> Array:
        """Return a numeric target's outputs in the column's own units."""
        return output * self.spread + self.mean


def target_kind(data: Data, column: int) -> TargetKind:
    """Return whether a target column holds numbers, two classes or more."""
    # The positions of a sequence share their classes.
    words = _class_words(data, data.column_indices(data.targets)) if data.sequence else ()
    if words:
        return "category" if len(words) > 2 or data.tokens == words else "yes_no"
    codes = _distinct_values(data, column)
    if data.is_category(column):
        return "category" if len(codes) > 2 else "yes_no"
    return "yes_no" if codes == (0, 1) else "number"


def fit_targets(
    data: Data,
    output: OutputName | tuple[ActivationName, ...],
    rows: Array,
    at_each_position: bool = False,
) -> list[Target]:
    """Return the targets for an output activation, or for a tuple with one for each unit.

    A number's scale comes from these `rows` alone, which are the training rows.
    """
    columns = tuple(data.column_indices(data.targets))
    if at_each_position:
        return _fit_position_targets(data, np.reshape(columns, (data.positions, -1)), output, rows)
    if len(columns) == 1 and (tokens := _token_classes(data, columns, output)):
        return [_token_target(data, columns, tokens)]
    if data.rebuilds_pictures and isinstance(output, str):
        # The pixels share one scale, as they do on the way in.
        spread = examples_of(data).encoder.brightest if data.scale else 1
        return [Target(data, columns, "identity" if output == "auto" else output, spread=spread)]
    if not isinstance(output, str):
        # Each target takes the activation of its first unit.
        targets: list[Target] = []
        for column in columns:
            first = min(sum(target.units for target in targets), len(output) - 1)
            targets.append(_fit_column(data, column, output[first], rows))
        return targets
    if output == "softmax" and not any(map(data.is_category, columns)):
        if len(columns) == 1:
            raise InputError(
                tr("Softmax needs a category as its target, or one target column for each class.")
            )
        return [Target(data, columns, output, no_yes_values=(0, 1))]
    return [
        _fit_column(
            data,
            column,
            DEFAULT_ACTIVATIONS[target_kind(data, column)] if output == "auto" else output,
            rows,
        )
        for column in columns
    ]


def _fit_position_targets(
    data: Data, columns: Array, output: OutputName | tuple[ActivationName, ...], rows: Array
) -> list[Target]:
    """Return the targets of a sequence, whose `columns` have the shape (positions, targets).

    They are fitted as one table, which has a row for each position of each example.
    """
    positions, width = columns.shape
    if width == 1 and (tokens := _token_classes(data, columns[:, 0].tolist(), output)):
        places = tuple(map(tuple, columns.tolist()))
        return [replace(_token_target(data, places[0], tokens), position_columns=places)]
    values = data.rows.values
    pooled_cells = []
    pooled_words = []
    for same_target in columns.T.tolist():
        are_codes = output == "softmax" or data.columns[same_target[0]] in data.categories
        words = _class_words(data, same_target, are_codes=are_codes, may_be_tokens=False)
        cells = values[:, same_target]
        found = token_indices(values, data.rows.words, same_target, words) if words else cells
        pooled_cells.append(np.where(np.isnan(cells), np.nan, found).ravel())
        pooled_words.append(words)
    names = tuple(data.columns[column] for column in columns[0])
    pooled_rows = Rows(np.column_stack(pooled_cells), pooled_words)
    pooled = TableData(names, pooled_rows, targets=names, scale=data.scale)
    training_rows = (rows[:, None] * positions + np.arange(positions)).ravel()
    return [
        replace(
            target,
            data=data,
            columns=tuple(columns[0, target.columns].tolist()),
            position_columns=tuple(map(tuple, columns[:, target.columns].tolist())),
            words=pooled_words[target.columns[0]],
        )
        for target in fit_targets(pooled, output, training_rows)
    ]


def _token_target(data: Data, columns: tuple[int, ...], tokens: tuple[str, ...]) -> Target:
    """Return a target whose softmax chooses one of these tokens."""
    codes = tuple(range(len(tokens)))
    return Target(data, columns, "softmax", codes=codes, no_yes_values=(0, 1), words=tokens)


def _token_classes(data: Data, columns: Sequence[int], output: object) -> tuple[str, ...]:
    """Return the vocabulary, if these columns hold tokens and the output can choose among them."""
    tokens = data.token_names
    if not tokens or output not in ("softmax", "auto"):
        return ()
    classes = _class_words(data, columns, are_codes=output == "softmax")
    return tokens if classes == tokens else ()


def _class_words(
    data: Data, columns: Sequence[int], are_codes: bool = False, may_be_tokens: bool = True
) -> tuple[str, ...]:
    """Return the names of the classes that several columns share, or () if they hold numbers.

    Numbers are classes only if they `are_codes`. If every class is a token of the inputs, and they
    `may_be_tokens`, the whole vocabulary is returned.
    """
    tokens = data.token_names if may_be_tokens else ()
    if tokens and data.target_tokens:
        return tokens
    words = {word for column in columns for word in data.rows.words[column]}
    found = sorted(words)
    if not words and are_codes and (tokens or len(columns) == len(data.targets) or data.categories):
        codes = {code for column in columns for code in _distinct_values(data, column)}
        found = [str(int_if_whole(code)) for code in sorted(codes)]
    if found and set(found) <= set(tokens):
        return tokens
    return tuple(found)


def _fit_column(data: Data, column: int, activation: ActivationName, rows: Array) -> Target:
    """Return the target for one column, with its classes or with its scale over these rows."""
    codes = _distinct_values(data, column)
    levels = ACTIVATIONS[activation].no_yes_values
    name = data.column_name(column)
    if data.is_category(column):
        if words := data.column_words(column):
            # A class that has no example yet, or no longer, keeps its unit.
            codes = tuple(range(len(words)))
        if not 2 <= len(codes) <= MOST_CLASSES:
            raise InputError(
                tr(
                    "A target needs from 2 to {most} classes, and “{name}” has {count}.",
                    most=show_count(MOST_CLASSES),
                    name=name,
                    count=show_count(len(codes)),
                )
            )
        return Target(data, (column,), activation, codes=codes, no_yes_values=levels)
    if activation == "softmax":
        raise InputError(tr("Softmax cannot give the number “{name}”.", name=name))
    # A new column of zeros, beside targets that are numbers, is a number too.
    is_new = len(codes) == 1 and not all(
        set(_distinct_values(data, other)) <= set(levels)
        for other in data.column_indices(data.targets)
    )
    if ACTIVATIONS[activation].bounded and set(codes) <= set(levels) and not is_new:
        # The cells are the activation's own "no" and "yes", so they are two classes.
        return Target(data, (column,), activation, codes=levels, no_yes_values=levels)
    if codes in ((0, 1), (-1, 1)):
        return Target(data, (column,), activation, codes=codes, no_yes_values=(codes[0], codes[1]))
    if not (data.scale and activation == "identity"):
        return Target(data, (column,), activation)
    cells = data.cells_in_columns([column])[rows, 0].astype(float)
    cells = cells[~np.isnan(cells)]
    return Target(data, (column,), activation, mean=cells.mean(), spread=cells.std() or 1)


def _distinct_values(data: Data, column: int) -> tuple[float, ...]:
    """Return the different values of a column, in order."""
    cells = data.cells_in_columns([column])[:, 0]
    # Without the counts, NumPy would take 10 ms to import its masked arrays.
    return tuple(np.unique(cells[~np.isnan(cells)], return_counts=True)[0].tolist())
