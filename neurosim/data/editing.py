"""Changing a table's cells and rows. No other row moves to another set."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import Data, Numbers, Rows
from neurosim.engine.pencil import Array
from neurosim.language import InputError, read_number, tr


def read_cell(data: Data, column: int, text: str) -> float:
    """What a typed cell holds: a number, or the code of one of the column's words."""
    words = [word.casefold() for word in data.rows.words[column]]
    if not words:
        return read_number(text)
    if text.strip() in data.rows.words[column]:
        return data.rows.words[column].index(text.strip())
    if text.strip().casefold() not in words:
        known = ", ".join(data.rows.words[column][:12])
        raise InputError(tr("“{text}” is not one of: {known}.", text=text[:40], known=known))
    return words.index(text.strip().casefold())


def with_cells(data: Data, row: int, cells: dict[int, float]) -> Data:
    values = data.rows.values.astype(float)
    values[row, list(cells)] = list(cells.values())
    return _with_rows(data, values, split(data))


def with_more_rows(data: Data, cells: Array) -> Data:
    """New rows are for training."""
    sets = np.concatenate([split(data), np.full(len(cells), TRAINING)])
    return _with_rows(data, np.vstack([data.rows.values, cells]), sets)


def without_rows(data: Data, rows: Sequence[int]) -> Data:
    return _with_rows(data, np.delete(data.rows.values, rows, axis=0), np.delete(split(data), rows))


def _with_rows(data: Data, values: Array, sets: Array) -> Data:
    rows = Rows(values, data.rows.words)
    if rows == data.rows:
        return data
    sets = np.where(sets == UNUSED, TRAINING, sets)
    pinned = Numbers(sets.astype(np.uint8)) if data.split[TRAINING] < 100 or sets.any() else None
    return replace(data, rows=rows, sets=pinned, recipe=None)
