"""Changing a table's cells, rows and classes. No other row moves to another set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.columns import class_name
from neurosim.data.new_cells import as_typed, read_typed
from neurosim.data.preparation.spelling import place_of, tidy
from neurosim.data.rows import Numbers, Rows
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, read_number, tr
from neurosim.language.user_text import first_few


def read_cell(data: Data, column: int, text: str) -> float:
    """Read a typed cell as the table's file was read. Return a number, a word's code or NaN."""
    words = data.rows.words[column]
    word = tidy(text)
    if not word:
        return np.nan
    if not words:
        return read_typed(data, column, text) if data.read_as else read_number(text)
    if (place := place_of(word, words)) is not None:
        return place
    raise InputError(tr("“{text}” is not one of: {known}.", text=text[:40], known=first_few(words)))


def cell_text(data: Data, column: int, cell: float) -> str:
    """Return the text that an editor of this cell starts with, which `read_cell` reads back."""
    if np.isnan(cell):
        return ""
    if data.rows.words[column] or not data.read_as:
        return class_name(data, column, cell)
    is_percentage = data.unit(column) == "%"
    text = class_name(data, column, cell * 100 if is_percentage else cell)
    return as_typed(data, column, text) + ("%" if is_percentage else "")


def with_words(rows: Rows, column: int, more: Sequence[str]) -> Rows:
    """Return the same cells, with more words that this column may hold."""
    words = list(rows.words)
    words[column] = tuple(dict.fromkeys((*words[column], *more)))
    return Rows(rows.values, words)


def with_typed_word(data: Data, column: int, text: str) -> Data:
    """Return the data with the words that a column needs before `read_cell` can read this text.

    Those are a new sentence, or all the tokens of a sequence. Other data is returned as it is.
    """
    words = data.new_words(column, text)
    return data.with_cells(with_words(data.rows, column, words)) if words else data


def with_cells(data: Data, row: int, cells: dict[int, float]) -> Data:
    """Return the data with these values, by column, written into one row."""
    values = data.rows.values.astype(_dtype_for(data, np.array([*cells.values()])))
    values[row, list(cells)] = list(cells.values())
    return with_rows(data, values, split(data), [row])


def with_more_rows(data: Data, cells: Array) -> Data:
    """Append rows. They are for training, unless they are copies of rows that are not."""
    sets = np.concatenate([split(data), np.full(len(cells), TRAINING)])
    values = np.vstack([data.rows.values, cells], dtype=_dtype_for(data, cells))
    return with_rows(data, values, sets, range(len(data.rows), len(values)))


def without_rows(data: Data, rows: Sequence[int]) -> Data:
    """Return the data without the rows at these indices, or raise InputError if that is all."""
    if len(set(rows)) == len(data.rows):
        raise InputError(tr("No row is left to train on."))
    return with_rows(data, np.delete(data.rows.values, rows, axis=0), np.delete(split(data), rows))


def checked_class_name(typed: str) -> str:
    """Return a typed name for a class without stray spaces, or raise InputError if it is empty."""
    if not typed.strip():
        raise InputError(tr("Give the class a name."))
    return " ".join(typed.split())


def with_class(data: Data, column: int, name: str) -> tuple[Data, float]:
    """Return the data ready for rows of this class, which may be new, and the class's code."""
    words = data.rows.words[column]
    name = checked_class_name(name)
    if not words:
        categories = dict.fromkeys((*data.categories, data.columns[column]))
        return replace(data, categories=tuple(categories)), read_number(name)
    if name.casefold() in map(str.casefold, words):
        return data, read_cell(data, column, name)
    all_words = list(data.rows.words)
    all_words[column] = (*words, name)
    return data.with_cells(Rows(data.rows.values, all_words)), len(words)


def _dtype_for(data: Data, cells: Array) -> np.dtype[Any]:
    """Return the table's own dtype if it holds these cells exactly, and otherwise float64."""
    dtype = data.rows.values.dtype
    with np.errstate(over="ignore"):
        exact = np.array_equal(cells.astype(dtype), cells, equal_nan=True)
    return dtype if exact else np.dtype(float)


def with_copies_together(data: Data, moving: Sequence[int] | None = None) -> Data:
    """If the sets are fixed, move these rows, or else all, into the set of the rows they copy."""
    if data.sets is None:
        return data
    originals = data.originals()
    sets = data.sets.array
    may_move = np.full(len(sets), moving is None)
    may_move[list(moving or ())] = True
    # Each group follows its first row that stays, or else its first.
    order = np.argsort(may_move, kind="stable")
    groups, leaders = np.unique(originals[order], return_index=True)
    group_sets = sets[order[leaders[np.searchsorted(groups, originals)]]]
    return replace(data, sets=Numbers(np.where(may_move, group_sets, sets)))


def with_rows(data: Data, values: Array, sets: Array, changed: Sequence[int] = ()) -> Data:
    """Return the data with other cells, and with each row fixed in the set that `sets` gives it.

    A row that is listed as `changed` moves to another set if it has become a copy of a row there.
    """
    rows = Rows(values, data.rows.words)
    if rows == data.rows:
        return data
    rebuilt = data.rebuilt_from(rows)
    if rebuilt is not None:
        return rebuilt
    sets = np.where(sets == UNUSED, TRAINING, sets)
    has_held_out_rows = data.split[TRAINING] < 100 or sets.any()
    fixed_sets = Numbers(sets.astype(np.uint8)) if has_held_out_rows else None
    edited = replace(data.with_cells(rows), sets=fixed_sets, recipe=None)
    return with_copies_together(edited, changed)
