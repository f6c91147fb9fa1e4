"""What kind of targets some data has, and recoding a truth table between 0/1 and −1/+1.

Targets of −1 and +1 are called bipolar. They suit a sign or a tanh output, as 0 and 1 suit a step
or a sigmoid.
"""

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Rows, is_binary
from neurosim.data.targets import DEFAULT_ACTIVATIONS, OutputName, TargetKind, target_kind
from neurosim.engine.arithmetic import Array


def usual_output_activation(data: Data) -> OutputName:
    """Return the output activation that suits the targets, or "auto" if they need several."""
    if data.rebuilds_pictures:
        return "sigmoid" if data.scale else "identity"
    if has_bipolar_targets(data):
        return "tanh"
    kinds = set(target_kinds(data))
    return DEFAULT_ACTIVATIONS[kinds.pop()] if len(kinds) == 1 else "auto"


def is_truth_table(data: Data) -> bool:
    """Return whether this is a small table of 0 and 1, or of −1 and 1."""
    return _is_small_and_numeric(data) and is_binary(data.rows.values)


def recoded(data: Data, false: float, whole: bool = False) -> Data:
    """Return a truth table with this number, 0 or −1, for "false". Other data stays as it is.

    A few rows of 1 and −1 may be an exercise's own numbers, so only their target is recoded, unless
    `whole` asks for the inputs too.
    """
    if not _is_small_and_numeric(data):
        return data
    values = data.rows.values
    is_target = np.isin(data.columns, data.targets)
    if not (is_binary(values[:, is_target]) and is_binary(values[:, ~is_target])):
        return data
    has_every_combination = len(values) >= 2 ** len(data.inputs)
    recodes_inputs = whole or bool(data.recipe) or has_every_combination
    if recodes_inputs and not is_binary(values):
        return data
    is_recoded_column = is_target | recodes_inputs
    rows = Rows(np.where((values != 1) & is_recoded_column, false, values))
    if rows == data.rows:
        return data
    recipe = replace(data.recipe, bipolar=false < 0) if data.recipe else None
    return replace(data.with_cells(rows), recipe=recipe)


def _is_small_and_numeric(data: Data) -> bool:
    """Return whether this is a small table of unscaled numbers with one target."""
    return not (
        data.sequence
        or data.row_count > 256
        or data.scale
        or any(data.rows.words)
        or len(data.targets) > 1
    )


def target_kinds(data: Data) -> list[TargetKind]:
    """Return the kind of each target. Those that are all the next token count as one."""
    targets = data.targets[:1] if data.target_tokens else data.targets
    return [target_kind(data, column) for column in data.column_indices(targets)]


def numeric_targets(data: Data) -> Array:
    """Return the cells of the targets that are not categories, leaving out any missing."""
    columns = [
        column for column in data.column_indices(data.targets) if not data.is_category(column)
    ]
    cells = data.cells_in_columns(columns)
    return np.asarray(cells[~np.isnan(cells)])


def has_bipolar_targets(data: Data) -> bool:
    """Return whether the targets that are numbers are all −1 or 1, with at least one −1."""
    numbers = numeric_targets(data)
    return bool((numbers == -1).any() and is_binary(numbers))
