"""Changing a table's cells, rows and classes. No other row moves to another set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from neurosim.data import series
from neurosim.data.copies import originals
from neurosim.data.encoding import class_name
from neurosim.data.new_cells import as_typed, read_typed
from neurosim.data.preparation.spelling import place_of, tidy
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import Data, Numbers, Rows
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, read_number, tr
from neurosim.language.user_text import few


def read_cell(data: Data, column: int, text: str) -> float:
    """What a typed cell holds, read as the table's file was: a number, a word's code or nothing."""
    words, word = data.rows.words[column], tidy(text)
    if not word:
        return np.nan
    if not words:
        return read_typed(data, column, text) if data.read_as else read_number(text)
    if (place := place_of(word, words)) is not None:
        return place
    raise InputError(tr("“{text}” is not one of: {known}.", text=text[:40], known=few(words)))


def cell_text(data: Data, column: int, cell: float) -> str:
    """What an editor starts with, and `read_cell` reads back."""
    if np.isnan(cell):
        return ""
    if data.rows.words[column] or not data.read_as:
        return class_name(data, column, cell)
    is_share = data.unit(column) == "%"
    text = class_name(data, column, cell * 100 if is_share else cell)
    return as_typed(data, column, text) + ("%" if is_share else "")


def with_words(rows: Rows, column: int, more: Sequence[str]) -> Rows:
    """Ready for cells of this column that hold other sentences or tokens."""
    words = [*rows.words]
    words[column] = (*dict.fromkeys((*words[column], *more)),)
    return Rows(rows.values, words)


def ready_for(data: Data, column: int, text: str) -> Data:
    """The table, with room for a typed cell that is a new sentence, or any of its tokens."""
    name = data.columns[column]
    if name in data.sentences and tidy(text):
        return replace(data, rows=with_words(data.rows, column, [tidy(text)]))
    if data.tokens and data.rows.words[column] and name in data.inputs:
        return replace(data, rows=with_words(data.rows, column, [*map(str, data.tokens)]))
    return data


def with_cells(data: Data, row: int, cells: dict[int, float]) -> Data:
    values = data.rows.values.astype(_holding(data, np.array([*cells.values()])))
    values[row, list(cells)] = list(cells.values())
    return with_rows(data, values, split(data), [row])


def with_more_rows(data: Data, cells: Array) -> Data:
    """New rows are for training, unless they are copies of rows that are not."""
    sets = np.concatenate([split(data), np.full(len(cells), TRAINING)])
    values = np.vstack([data.rows.values, cells], dtype=_holding(data, cells))
    return with_rows(data, values, sets, range(len(data.rows), len(values)))


def without_rows(data: Data, rows: Sequence[int]) -> Data:
    if len(set(rows)) == len(data.rows):
        raise InputError(tr("No row is left to train on."))
    return with_rows(data, np.delete(data.rows.values, rows, axis=0), np.delete(split(data), rows))


def class_title(typed: str) -> str:
    if not typed.strip():
        raise InputError(tr("Give the class a name."))
    return " ".join(typed.split())


def with_class(data: Data, column: int, name: str) -> tuple[Data, float]:
    """The data, ready for rows of this class, which may be new; and the class's code."""
    words, name = data.rows.words[column], class_title(name)
    if not words:
        categories = dict.fromkeys((*data.categories, data.columns[column]))
        return replace(data, categories=tuple(categories)), read_number(name)
    if name.casefold() in map(str.casefold, words):
        return data, read_cell(data, column, name)
    every = list(data.rows.words)
    every[column] = (*words, name)
    return replace(data, rows=Rows(data.rows.values, every)), len(words)


def _holding(data: Data, cells: Array) -> np.dtype[Any]:
    """A table of pixels stays in single precision for as long as that loses nothing."""
    dtype = data.rows.values.dtype
    with np.errstate(over="ignore"):
        exact = np.array_equal(cells.astype(dtype), cells, equal_nan=True)
    return dtype if exact else np.dtype(float)


def with_copies_together(data: Data, moving: Sequence[int] | None = None) -> Data:
    """If its sets are fixed: with these rows, or else all, in the set of the rows they copy."""
    if data.sets is None:
        return data
    firsts, sets = originals(data), data.sets.array
    may_move = np.full(len(sets), moving is None)
    may_move[list(moving or ())] = True
    # Each group follows its first row that stays, or else its first.
    order = np.argsort(may_move, kind="stable")
    groups, leaders = np.unique(firsts[order], return_index=True)
    led = sets[order[leaders[np.searchsorted(groups, firsts)]]]
    return replace(data, sets=Numbers(np.where(may_move, led, sets)))


def with_rows(data: Data, values: Array, sets: Array, changed: Sequence[int] = ()) -> Data:
    rows = Rows(values, data.rows.words)
    if rows == data.rows:
        return data
    if data.series:
        return series.edited(data, rows)
    sets = np.where(sets == UNUSED, TRAINING, sets)
    pinned = Numbers(sets.astype(np.uint8)) if data.split[TRAINING] < 100 or sets.any() else None
    return with_copies_together(replace(data, rows=rows, sets=pinned, recipe=None), changed)
