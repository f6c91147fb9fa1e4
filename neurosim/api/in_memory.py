"""Examples that are in memory: arrays, a data frame, a dict of columns or a list of rows."""

import math
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from neurosim.api.keywords import is_several
from neurosim.data.base import Data
from neurosim.data.importing import ColumnSummary, Source
from neurosim.data.importing.columns.roles import is_class_code
from neurosim.data.importing.formats.cell_grid import Declared, check_size, gather
from neurosim.data.importing.interpretation import data_of
from neurosim.data.pictures.data import PictureData
from neurosim.data.preparation.spelling import tidy
from neurosim.data.rows import Rows
from neurosim.data.saved import SavedData
from neurosim.data.table.data import SequenceData
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, tr
from neurosim.project.files.validation_messages import checked

Columns = dict[str, list[Any]]


def columns_of(table: Any) -> Columns | None:
    """By name; None for an array, which has no names."""
    if hasattr(table, "columns") or isinstance(table, Mapping):
        names = [*getattr(table, "columns", table)]
        if len({*map(str, names)}) < len(names):
            raise InputError(tr("Two columns have the same name."))
        if isinstance(table, Mapping) and not any(map(is_several, table.values())):
            return columns_of([table])
        columns = {str(name): [*np.atleast_1d(np.array(table[name], object))] for name in names}
    elif isinstance(table, Sequence) and table and all(isinstance(row, Mapping) for row in table):
        names = [*dict.fromkeys(name for row in table for name in row)]
        columns = {str(name): [row.get(name) for row in table] for name in names}
    else:
        return None
    _check_lengths(*map(len, columns.values()))
    return columns


def coded(table: Any) -> list[str]:
    """The columns that a data frame holds as categories of numbers."""
    kinds = zip(getattr(table, "columns", ()), getattr(table, "dtypes", ()), strict=False)
    levels = {str(name): getattr(kind, "categories", None) for name, kind in kinds}
    return [name for name, own in levels.items() if own is not None and own.dtype.kind in "iuf"]


def source_of(columns: Columns) -> Source:
    """Make a sheet whose cells are read as a file's would be. Its layout needs no guessing."""
    rows = [[_cell(value) for value in row] for row in zip(*columns.values(), strict=True)]
    # The rows are numbered as if they stood under a header.
    grid = gather(enumerate(rows, 2), len(rows), lambda _: None)
    grid.is_sheet = True
    grid.declared = [Declared(tidy(name)) for name in columns]
    return {"": grid}


def spelled_as(columns: Columns, data: Data) -> Columns:
    """True and 1 are one value, which is written as the table has it."""
    known = dict(zip(data.columns, data.rows.words, strict=True))

    def spelled(name: str, value: Any) -> Any:
        if (words := known.get(name)) is None or not isinstance(value, numbers.Real | np.bool_):
            return value
        if words and {*words} <= {"True", "False"}:
            return bool(value) if value in (0, 1) else value
        return value if words else float(value)

    return {name: [spelled(name, k) for k in values] for name, values in columns.items()}


def holds_anything(row: Iterable[Any]) -> bool:
    return any(str(_cell(value)).strip() for value in row)


def with_targets(columns: Columns, targets: Any) -> tuple[Columns, list[str]]:
    """And the targets' names."""
    more = _target_columns(targets)
    if twice := columns.keys() & more.keys():
        raise InputError(tr("“{name}” stands twice.", name=min(twice)))
    _check_lengths(*map(len, (columns | more).values()))
    return columns | more, [*more]


def array_data(inputs: Any, targets: Any, is_sequence: bool) -> Data:
    """Every column is used as it is. Inputs with more than two axes are pictures or sequences."""
    if targets is None:
        raise InputError(tr("Give the targets too: neurosim.open(inputs, targets)."))
    flat, shape = numbers_of(inputs), np.shape(inputs)[1:]
    named = _target_columns(targets)
    _check_lengths(len(flat), *map(len, named.values()))
    aims = Rows.of(
        [
            [None if cell == "" else cell for cell in map(_cell, row)]
            for row in zip(*named.values(), strict=True)
        ]
    )
    _check_finite(aims.values)
    columns = [ColumnSummary(f"x{k + 1}", "number", "input", 0, 0) for k in range(flat.shape[1])]
    for name, values, words in zip(named, aims.values.T, aims.words, strict=True):
        is_class = words or is_class_code(values)
        columns.append(
            ColumnSummary(
                name, "category" if is_class else "number", "target", 0, None if words else 0
            )
        )
    rows = Rows(np.hstack([flat, aims.values]), [*[()] * flat.shape[1], *aims.words])
    data = data_of(rows, columns)
    if is_sequence and shape:
        return SequenceData.of(data, checked(SavedData, "sequence", shape[0]))
    return PictureData.of(data, checked(SavedData, "image", shape)) if shape[1:] else data


def numbers_of(inputs: Any) -> Array:
    """A row an example."""
    flat = matrix_of(inputs, float)
    check_size(*flat.shape)
    _check_finite(flat)
    return flat


def _check_finite(rows: Array) -> None:
    if (is_bad := np.isinf(rows).any(axis=1)).any():
        raise InputError(tr("Row {row} holds an infinite number.", row=int(is_bad.argmax()) + 1))


def matrix_of(values: Any, kind: type) -> Array:
    try:
        array: Array = np.array(values, kind)
        return array.reshape(len(array), -1)
    except (TypeError, ValueError) as error:
        text = tr(
            "An array needs a row of numbers for each example. For words, give a data frame or "
            "dicts."
        )
        raise InputError(text) from error


def _target_columns(targets: Any) -> Columns:
    if named := columns_of(targets):
        return named
    columns = matrix_of(targets, object).T
    return {f"y{k if len(columns) > 1 else ''}": [*each] for k, each in enumerate(columns, 1)}


def _check_lengths(*lengths: int) -> None:
    if len({*lengths}) != 1 or not lengths[0]:
        raise InputError(
            tr("Every column needs a value for each example, and there must be one at the least.")
        )


def _cell(value: Any) -> str | float:
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        return "" if math.isnan(value) else float(value)
    # The last two are how pandas writes a gap.
    is_gap = value is None or type(value).__name__ in ("NAType", "NaTType")
    return "" if is_gap else str(value).removesuffix(" 00:00:00")
