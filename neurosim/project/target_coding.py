"""What a table's targets are like, and its 0 and 1 written as −1 and 1."""

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Rows, is_binary
from neurosim.data.targets import PARTNERS, Kind, OutputName, kind_of
from neurosim.engine.arithmetic import Array


def usual_output_activation(data: Data) -> OutputName:
    """Return the output activation that the targets call for."""
    if data.rebuilds_pictures:
        return "sigmoid" if data.scale else "identity"
    if has_bipolar_targets(data):
        return "tanh"
    kinds = set(target_kinds(data))
    return PARTNERS[kinds.pop()] if len(kinds) == 1 else "auto"


def is_truth_table(data: Data) -> bool:
    """Return whether this is a small table of 0 and 1, or of −1 and 1."""
    return _is_plain(data) and is_binary(data.rows.values)


def recoded(data: Data, false: float, whole: bool = False) -> Data:
    """Return a truth table with this number for "false". Any other data stays as it is.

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
    """Return whether this is a small table of unscaled numbers with one target."""
    return not (
        data.sequence
        or len(data.rows) > 256
        or any(data.rows.words)
        or data.scale
        or data.targets[1:]
    )


def target_kinds(data: Data) -> list[Kind]:
    """Return the kind of each target. Those that are all the next token count as one."""
    targets = data.targets[:1] if data.target_tokens else data.targets
    return [kind_of(data, column) for column in data.places(targets)]


def numeric_targets(data: Data) -> Array:
    """Return the cells of the targets that are no categories, without those that are missing."""
    columns = [c for c in map(data.columns.index, data.targets) if not data.is_category(c)]
    cells = data.rows.values[:, columns]
    return np.asarray(cells[~np.isnan(cells)])


def has_bipolar_targets(data: Data) -> bool:
    """Return whether the targets that are numbers are all −1 or 1, with at least one −1."""
    numbers = numeric_targets(data)
    return bool((numbers == -1).any() and is_binary(numbers))
