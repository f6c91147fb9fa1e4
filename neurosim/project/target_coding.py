"""What a table's targets are like, and its 0 and 1 written as −1 and 1."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Rows, is_binary
from neurosim.data.targets import PARTNERS, OutputName, kind_of
from neurosim.engine.arithmetic import Array


def partner_of(data: Data) -> OutputName:
    """The output activation that the targets call for."""
    if data.autoencode and data.image:
        return "sigmoid" if data.scale else "identity"
    if has_bipolar_targets(data):
        return "tanh"
    kinds = set(target_kinds(data))
    return PARTNERS[kinds.pop()] if len(kinds) == 1 else "auto"


def is_truth_table(data: Data) -> bool:
    return _is_plain(data) and is_binary(data.rows.values)


def recoded(data: Data, false: float, whole: bool = False) -> Data:
    """A truth table with this number for "false". Any other data stays as it is.

    A few rows of 1 and −1 may be an exercise's own numbers, so only their target is recoded.
    """
    values = data.rows.values
    is_target = np.isin(data.columns, data.targets)
    if not (_is_plain(data) and all(is_binary(values[:, k]) for k in (is_target, ~is_target))):
        return data
    whole = whole or bool(data.recipe) or len(values) >= 2 ** len(data.inputs)
    if whole and not is_binary(values):
        return data
    recipe = data.recipe and replace(data.recipe, bipolar=false < 0)
    rows = Rows(np.where((values != 1) & (is_target | whole), false, values))
    return data if rows == data.rows else replace(data.with_cells(rows), recipe=recipe)


def _is_plain(data: Data) -> bool:
    return not (
        data.sequence
        or len(data.rows) > 256
        or any(data.rows.words)
        or data.scale
        or data.targets[1:]
    )


def target_kinds(data: Data) -> list[Any]:
    return [
        kind_of(data, data.columns.index(name)) for name in data.targets[: 1 if data.text else None]
    ]


def numeric_targets(data: Data) -> Array:
    """The cells of the targets that are no categories, without those that are missing."""
    columns = [c for c in map(data.columns.index, data.targets) if not data.is_category(c)]
    cells = data.rows.values[:, columns]
    return np.asarray(cells[~np.isnan(cells)])


def has_bipolar_targets(data: Data) -> bool:
    numbers = numeric_targets(data)
    return bool((numbers == -1).any() and is_binary(numbers))
