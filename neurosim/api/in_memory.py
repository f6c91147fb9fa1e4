"""Examples that are in memory: arrays, a data frame, a dict of columns or a list of rows."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from neurosim.api.keywords import is_collection
from neurosim.data.base import Data
from neurosim.data.importing import ColumnSummary, Source
from neurosim.data.importing.columns.roles import is_class_code
from neurosim.data.importing.formats.cell_grid import ColumnHeading, check_size, grid_from_rows
from neurosim.data.importing.interpretation import data_of
from neurosim.data.kinds.saved import SavedData
from neurosim.data.pictures.data import PictureData
from neurosim.data.preparation.spelling import tidy
from neurosim.data.rows import Rows
from neurosim.data.table.data import SequenceData
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr
from neurosim.project.files.validation_messages import checked

Columns = dict[str, list[Any]]


def columns_of(table: Any) -> Columns | None:
    """Return a table's columns by name, or None for an array, which has no names."""
    if hasattr(table, "columns") or isinstance(table, Mapping):
        names = [*getattr(table, "columns", table)]
        if len({*map(str, names)}) < len(names):
            raise InputError(tr("Two columns have the same name."))
        if isinstance(table, Mapping) and not any(map(is_collection, table.values())):
            return columns_of([table])
        columns = {str(name): [*np.atleast_1d(np.array(table[name], object))] for name in names}
    elif isinstance(table, Sequence) and table and all(isinstance(row, Mapping) for row in table):
        names = [*dict.fromkeys(name for row in table for name in row)]
        columns = {str(name): [row.get(name) for row in table] for name in names}
    else:
        return None
    _check_lengths(*map(len, columns.values()))
    return columns


def numeric_categories(table: Any) -> list[str]:
    """Return the names of the columns that a data frame holds as categories of numbers."""
    dtypes = zip(getattr(table, "columns", ()), getattr(table, "dtypes", ()), strict=False)
    levels = {str(name): getattr(dtype, "categories", None) for name, dtype in dtypes}
    return [
        name for name, values in levels.items() if values is not None and values.dtype.kind in "iuf"
    ]


def source_of(columns: Columns) -> Source:
    """Make a sheet whose cells are read as a file's would be. Its layout needs no guessing."""
    rows = [[_cell(value) for value in row] for row in zip(*columns.values(), strict=True)]
    # The rows are numbered as if they stood under a header.
    grid = grid_from_rows(enumerate(rows, 2), len(rows), lambda _: None)
    grid.is_sheet = True
    grid.declared = [ColumnHeading(tidy(name)) for name in columns]
    return {"": grid}


def spelled_as(columns: Columns, data: Data) -> Columns:
    """Write True and 1, which are one value in Python, as the project's data writes them."""
    words_by_column = dict(zip(data.columns, data.rows.words, strict=True))

    def spelled(name: str, value: Any) -> Any:
        words = words_by_column.get(name)
        if words is None or not isinstance(value, numbers.Real | np.bool_):
            return value
        if words and {*words} <= {"True", "False"}:
            return bool(value) if value in (0, 1) else value
        return value if words else float(value)

    return {name: [spelled(name, value) for value in values] for name, values in columns.items()}


def holds_anything(row: Iterable[Any]) -> bool:
    """Return whether any cell of a row is not empty."""
    return any(str(_cell(value)).strip() for value in row)


def with_targets(columns: Columns, targets: Any) -> tuple[Columns, list[str]]:
    """Return the columns with the targets added, and the targets' names."""
    target_columns = _target_columns(targets)
    if twice := columns.keys() & target_columns.keys():
        raise InputError(tr("“{name}” stands twice.", name=min(twice)))
    _check_lengths(*map(len, (columns | target_columns).values()))
    return columns | target_columns, [*target_columns]


def array_data(inputs: Any, targets: Any, is_sequence: bool) -> Data:
    """Return the data for arrays of inputs and targets, with every column used as it is.

    Inputs with more than two axes are pictures, or sequences if `is_sequence`.
    """
    if targets is None:
        raise InputError(tr("Give the targets too: neurosim.open(inputs, targets)."))
    flat = numbers_of(inputs)
    shape = np.shape(inputs)[1:]
    named = _target_columns(targets)
    _check_lengths(len(flat), *map(len, named.values()))
    target_rows = Rows.of(
        [
            [None if cell == "" else cell for cell in map(_cell, row)]
            for row in zip(*named.values(), strict=True)
        ]
    )
    _check_finite(target_rows.values)
    columns = [ColumnSummary(f"x{k + 1}", "number", "input", 0, 0) for k in range(flat.shape[1])]
    for name, values, words in zip(named, target_rows.values.T, target_rows.words, strict=True):
        is_class = words or is_class_code(values)
        columns.append(
            ColumnSummary(
                name, "category" if is_class else "number", "target", 0, None if words else 0
            )
        )
    rows = Rows(np.hstack([flat, target_rows.values]), [*[()] * flat.shape[1], *target_rows.words])
    data = data_of(rows, columns)
    if is_sequence and shape:
        return SequenceData.of(data, checked(SavedData, "sequence", shape[0]))
    return PictureData.of(data, checked(SavedData, "image", shape)) if shape[1:] else data


def numbers_of(inputs: Any) -> Array:
    """Return the inputs as finite numbers or gaps, of shape (examples, values)."""
    flat = matrix_of(inputs, float)
    check_size(*flat.shape)
    _check_finite(flat)
    return flat


def _check_finite(rows: Array) -> None:
    is_bad = np.isinf(rows).any(axis=1)
    if is_bad.any():
        raise InputError(tr("Row {row} holds an infinite number.", row=int(is_bad.argmax()) + 1))


def matrix_of(values: Any, dtype: type) -> Array:
    """Return the values as an array of this dtype, of shape (examples, values)."""
    try:
        array: Array = np.array(values, dtype)
        return array.reshape(len(array), -1)
    except (TypeError, ValueError) as error:
        text = tr(
            "An array needs a row of numbers for each example. For words, give a data frame or "
            "dicts."
        )
        raise InputError(text) from error


def _target_columns(targets: Any) -> Columns:
    """Return the targets by name. Those of an array are named y, or y1, y2 and so on."""
    if named := columns_of(targets):
        return named
    columns = matrix_of(targets, object).T
    if len(columns) == 1:
        return {"y": list(columns[0])}
    return {f"y{number}": list(column) for number, column in enumerate(columns, 1)}


def _check_lengths(*lengths: int) -> None:
    if len({*lengths}) != 1 or not lengths[0]:
        raise InputError(
            tr("Every column needs a value for each example, and there must be one at the least.")
        )


def _cell(value: Any) -> str | float:
    """Return a value as a spreadsheet's cell would hold it: a number, a text or ""."""
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return "" if math.isnan(value) else float(value)
    # The last two are how pandas writes a gap.
    is_gap = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "" if is_gap else str(value).removesuffix(" 00:00:00")
