"""Targets: what kind each is, which output units answer for it, and the way back to its units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from neurosim.data.base import Data
from neurosim.data.columns import class_name, pretty
from neurosim.data.examples import examples_of
from neurosim.data.preparation.inputs import class_targets, number_targets
from neurosim.data.rows import Rows, whole
from neurosim.data.table.data import TableData
from neurosim.data.tokens import numbered, token_name
from neurosim.engine.activations import ACTIVATIONS, ActivationName
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, show_count, tr

MOST_CLASSES = 1000

Kind = Literal["number", "yes_no", "category"]
OutputName = ActivationName | Literal["auto"]
PARTNERS: dict[Kind, ActivationName] = {
    "number": "identity",
    "yes_no": "sigmoid",
    "category": "softmax",
}


@dataclass(frozen=True)
class Target:
    data: Data
    # One column; or several columns of numbers: those that one softmax shares, or a picture.
    columns: tuple[int, ...]
    activation: ActivationName
    # The cell value of each class, when one column holds the classes.
    codes: tuple[float, ...] = ()
    # What the output should be for "no" and for "yes", when there are classes.
    levels: tuple[float, float] | None = None
    mean: float = 0
    spread: float = 1
    # With a target at each position: every position's columns. `columns` are the first's.
    places: tuple[tuple[int, ...], ...] = ()
    # The classes' names, when those are tokens or are shared by the positions. `codes` count them.
    words: tuple[str, ...] = ()

    def at(self, position: int) -> "Target":
        return replace(self, columns=self.places[position], places=())

    @property
    def is_numbered(self) -> bool:
        """The engine is given each position's class by its number."""
        return (
            self.is_category
            and self.activation == "softmax"
            and len(self.places) == len(self.data.targets)
        )

    @property
    def labels(self) -> list[Any]:
        """The classes as the table's cells have them."""
        words = self.words or self.data.rows.words[self.columns[0]]
        return [words[int(code)] if words else whole(code) for code in self.codes]

    @property
    def name(self) -> str:
        if self.places:
            return (
                tr("next token")
                if self.data.target_tokens
                else self.at(0).name.rstrip("₁ 1") or "y"
            )
        if len(self.columns) > 1 and not self.levels:
            return tr("picture")
        return ", ".join(pretty(self.data.columns[column]) for column in self.columns)

    @property
    def is_category(self) -> bool:
        """The cells are names or codes of classes, rather than numbers used as they stand."""
        return bool(self.words) or self.data.is_category(self.columns[0])

    @property
    def is_bounded(self) -> bool:
        return ACTIVATIONS[self.activation].bounded

    @property
    def units(self) -> int:
        if self.is_category and (len(self.codes) > 2 or self.activation == "softmax"):
            return len(self.codes)
        return len(self.columns)

    @property
    def classes(self) -> list[str]:
        if len(self.columns) > 1:
            return [pretty(self.data.columns[column]) for column in self.columns]
        if self.words:
            return [*map(token_name, self.words)]
        return [class_name(self.data, self.columns[0], code) for code in self.codes]

    def encode(self, values: Array) -> Array:
        """What the output units should give for these rows of cells."""
        if self.is_numbered:
            return self._cells(values, [column for (column,) in self.places])
        if self.places:
            each = [self.at(position).encode(values) for position in range(len(self.places))]
            return np.stack(each, axis=-1).reshape(len(values), -1)
        cells = self._cells(values, self.columns)
        if not (self.is_category and self.levels):
            return number_targets(cells, self.mean, self.spread)
        return class_targets(cells, self.codes[-self.units :], *self.levels)

    def _cells(self, values: Array, columns: Sequence[int]) -> Array:
        if self.words:
            return numbered(values, self.data.rows.words, columns, self.words)
        return values[:, columns].astype(float)

    def decode(self, output: Array) -> Array:
        """A numeric target's outputs in the column's own units."""
        return output * self.spread + self.mean


def kind_of(data: Data, column: int) -> Kind:
    if data.sequence and (words := _class_words(data, [*map(data.columns.index, data.targets)])):
        return "category" if len(words) > 2 or data.tokens == words else "yes_no"
    codes = _codes(data, column)
    if data.is_category(column):
        return "category" if len(codes) > 2 else "yes_no"
    return "yes_no" if codes == (0, 1) else "number"


def fit_targets(
    data: Data,
    output: OutputName | tuple[ActivationName, ...],
    rows: Array,
    at_each_position: bool = False,
) -> list[Target]:
    """The targets for an output activation. A number's scale comes from these rows alone."""
    columns = tuple(data.columns.index(name) for name in data.targets)
    if at_each_position:
        return _of_positions(data, np.reshape(columns, (data.positions, -1)), output, rows)
    if len(columns) == 1 and (tokens := _token_classes(data, columns, output)):
        return [Target(data, columns, "softmax", (*range(len(tokens)),), (0, 1), words=tokens)]
    if data.rebuilds_pictures and isinstance(output, str):
        # The pixels share one scale, as they do on the way in.
        spread = examples_of(data).encoder.brightest if data.scale else 1
        return [Target(data, columns, "identity" if output == "auto" else output, spread=spread)]
    if not isinstance(output, str):
        # Each target takes the activation of its first unit.
        targets: list[Target] = []
        for column in columns:
            first = min(sum(target.units for target in targets), len(output) - 1)
            targets.append(_fit(data, column, output[first], rows))
        return targets
    if output == "softmax" and not any(map(data.is_category, columns)):
        if len(columns) == 1:
            raise InputError(
                tr("Softmax needs a category as its target, or one target column for each class.")
            )
        return [Target(data, columns, output, levels=(0, 1))]
    return [
        _fit(data, column, PARTNERS[kind_of(data, column)] if output == "auto" else output, rows)
        for column in columns
    ]


def _of_positions(
    data: Data, columns: Array, output: OutputName | tuple[ActivationName, ...], rows: Array
) -> list[Target]:
    """`columns` has a row a position. They are fitted as a table with a row for each of those."""
    if columns.shape[1] == 1 and (tokens := _token_classes(data, columns[:, 0].tolist(), output)):
        places, codes = (*map(tuple, columns.tolist()),), (*range(len(tokens)),)
        return [Target(data, places[0], "softmax", codes, (0, 1), places=places, words=tokens)]
    values, cells, words = data.rows.values, [], []
    for own in columns.T.tolist():
        words.append(
            _class_words(
                data, own, output == "softmax" or data.columns[own[0]] in data.categories, False
            )
        )
        found = numbered(values, data.rows.words, own, words[-1]) if words[-1] else values[:, own]
        cells.append(np.where(np.isnan(values[:, own]), np.nan, found).ravel())
    names = tuple(data.columns[column] for column in columns[0])
    pooled = TableData(names, Rows(np.column_stack(cells), words), targets=names, scale=data.scale)
    rows = (rows[:, None] * len(columns) + np.arange(len(columns))).ravel()
    return [
        replace(
            target,
            data=data,
            columns=(*columns[0, target.columns].tolist(),),
            places=(*map(tuple, columns[:, target.columns].tolist()),),
            words=words[target.columns[0]],
        )
        for target in fit_targets(pooled, output, rows)
    ]


def _token_classes(data: Data, columns: Sequence[int], output: object) -> tuple[str, ...]:
    """The vocabulary, if these columns hold tokens and the output can choose among them."""
    tokens = data.token_names
    if not tokens or output not in ("softmax", "auto"):
        return ()
    return tokens if _class_words(data, columns, output == "softmax") == tokens else ()


def _class_words(
    data: Data, columns: Sequence[int], are_codes: bool = False, may_be_tokens: bool = True
) -> tuple[str, ...]:
    """The classes of several columns together. Numbers are classes only if they `are_codes`."""
    tokens = data.token_names if may_be_tokens else ()
    if tokens and data.target_tokens:
        return tokens
    words = {word for column in columns for word in data.rows.words[column]}
    found = sorted(words)
    if not words and are_codes and (tokens or len(columns) == len(data.targets) or data.categories):
        found = [str(whole(code)) for code in sorted({c for k in columns for c in _codes(data, k)})]
    return tokens if found and {*found} <= {*tokens} else (*found,)


def _fit(data: Data, column: int, activation: ActivationName, rows: Array) -> Target:
    codes, levels, name = _codes(data, column), ACTIVATIONS[activation].levels, data.columns[column]
    if data.is_category(column):
        if data.rows.words[column]:
            # A class that has no example yet, or no longer, keeps its unit.
            codes = tuple(range(len(data.rows.words[column])))
        if not 2 <= len(codes) <= MOST_CLASSES:
            raise InputError(
                tr(
                    "A target needs from 2 to {most} classes, and “{name}” has {count}.",
                    most=show_count(MOST_CLASSES),
                    name=name,
                    count=show_count(len(codes)),
                )
            )
        return Target(data, (column,), activation, codes, levels)
    if activation == "softmax":
        raise InputError(tr("Softmax cannot give the number “{name}”.", name=name))
    # A new column of zeros, beside targets that are numbers, is a number too.
    others = (_codes(data, data.columns.index(other)) for other in data.targets)
    is_new = len(codes) == 1 and not all(set(each) <= set(levels) for each in others)
    if ACTIVATIONS[activation].bounded and set(codes) <= set(levels) and not is_new:
        return Target(data, (column,), activation, levels, levels)
    if codes in ((0, 1), (-1, 1)):
        return Target(data, (column,), activation, codes, (codes[0], codes[1]))
    if not (data.scale and activation == "identity"):
        return Target(data, (column,), activation)
    cells = data.rows.values[rows, column].astype(float)
    cells = cells[~np.isnan(cells)]
    return Target(data, (column,), activation, mean=cells.mean(), spread=cells.std() or 1)


def _codes(data: Data, column: int) -> tuple[float, ...]:
    cells = data.rows.values[:, column]
    # Without the counts, NumPy would take 10 ms to import its masked arrays.
    return tuple(np.unique(cells[~np.isnan(cells)], return_counts=True)[0].tolist())
