"""Changing a table's cells, rows and classes. No other row moves to another set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import Data, Numbers, Rows
from neurosim.engine.pencil import Array
from neurosim.language import InputError, read_number, tr
from neurosim.language.plain import few


def read_cell(data: Data, column: int, text: str) -> float:
    """What a typed cell holds: a number, the code of one of the column's words, or nothing."""
    words, word = data.rows.words[column], text.strip()
    if not word:
        return np.nan
    if not words:
        return read_number(text)
    if word in words:
        return words.index(word)
    caseless = [known.casefold() for known in words]
    if word.casefold() in caseless:
        return caseless.index(word.casefold())
    raise InputError(tr("“{text}” is not one of: {known}.", text=text[:40], known=few(words)))


def with_cells(data: Data, row: int, cells: dict[int, float]) -> Data:
    values = data.rows.values.astype(_holding(data, np.array([*cells.values()])))
    values[row, list(cells)] = list(cells.values())
    return _with_rows(data, values, split(data))


def with_more_rows(data: Data, cells: Array) -> Data:
    """New rows are for training."""
    sets = np.concatenate([split(data), np.full(len(cells), TRAINING)])
    return _with_rows(data, np.vstack([data.rows.values, cells], dtype=_holding(data, cells)), sets)


def without_rows(data: Data, rows: Sequence[int]) -> Data:
    if len(set(rows)) == len(data.rows):
        raise InputError(tr("No row is left to train on."))
    return _with_rows(data, np.delete(data.rows.values, rows, axis=0), np.delete(split(data), rows))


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


def _with_rows(data: Data, values: Array, sets: Array) -> Data:
    rows = Rows(values, data.rows.words)
    if rows == data.rows:
        return data
    sets = np.where(sets == UNUSED, TRAINING, sets)
    pinned = Numbers(sets.astype(np.uint8)) if data.split[TRAINING] < 100 or sets.any() else None
    return replace(data, rows=rows, sets=pinned, recipe=None)
