"""Finding the rows of a table that repeat others, and would flatter a score if held out.

The answer is an array that gives each row the index of the first row like it. For the rows A, B, A,
C it is [0, 1, 0, 3].
"""

from collections.abc import Callable

import numpy as np

from neurosim.data.columns import NamedColumns
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# A column with no more different values than this is treated as a category.
_FEW_VALUES = 12
# Wider tables are not searched, column by column, for serial numbers and rounding errors.
_MOST_INSPECTED_COLUMNS = 50
# So many cells stay in the processor's cache while they are hashed.
_CACHED_CELLS = 50_000


def first_with_same_inputs(data: NamedColumns) -> Array:
    """Return for each row the first row that has the same inputs, ignoring any serial number.

    One or two inputs are often the same by chance, so there the targets must agree too. Where the
    inputs have so few values that rows must repeat, a repeat is one more observation and no copy.
    """
    targets = data.column_indices(data.targets)
    return _first_copies(data.rows.values, data.input_indices, targets, data.is_category)


def first_with_same_pixels(pixels: Array) -> Array:
    """Return `first_with_same_inputs` for pictures of three pixels or more, with a row each."""
    inputs = list(range(pixels.shape[1]))
    return _first_copies(pixels, inputs, targets=[], is_category=lambda column: False)


def _first_copies(
    values: Array, inputs: list[int], targets: list[int], is_category: Callable[[int], bool]
) -> Array:
    """Return `first_with_same_inputs` for a matrix of cells, given the indices of its columns."""
    if 3 < len(inputs) <= _MOST_INSPECTED_COLUMNS:
        without_serials = [column for column in inputs if not _is_serial(values[:, column])]
        inputs = without_serials if len(without_serials) > 2 else inputs
    firsts = first_with_same_cells(values, inputs)
    row_numbers = np.arange(len(values))
    is_original = firsts == row_numbers
    if is_original.all() or _must_repeat(values, inputs, is_category, is_original):
        return row_numbers
    if len(inputs) > 2:
        return firsts
    return first_with_same_cells(values, inputs + targets)


def with_cells_as_seen(data: NamedColumns) -> NamedColumns:
    """Fill each missing category as training will, and drop the digits that only rounding made."""
    if len(data.inputs) > _MOST_INSPECTED_COLUMNS:
        return data
    values = data.rows.values.astype(float)
    for column in data.column_indices(data.inputs):
        cells = values[:, column]
        known = cells[~np.isnan(cells)]
        if not len(known):
            continue
        if not data.is_category(column):
            largest = abs(known).max() or 1
            cells[:] = cells.round(int(np.clip(11 - np.log10(largest), 0, 300)))
        elif len(known) < len(cells):
            codes, counts = np.unique(known, return_counts=True)
            cells[np.isnan(cells)] = codes[counts.argmax()]
    return data.with_cells(Rows(values, data.rows.words))


def _is_serial(cells: Array) -> bool:
    """Return whether the cells are whole numbers that all differ, as serial numbers are."""
    return bool((cells % 1 == 0).all() and (np.diff(np.sort(cells)) > 0).all())


def first_with_same_cells(values: Array, columns: list[int]) -> Array:
    """Return for each row the first row that has the same cells in these columns, or itself."""
    # Rows are told apart by a hash of 64 bits, which needs no second copy of a large table.
    factors = SeededRandom(0).words(RandomStream.SPLIT, 1, len(columns)) | np.uint64(1)
    hashes = np.empty(len(values), np.uint64)
    step = max(_CACHED_CELLS // (len(columns) + 1), 1)
    for first in range(0, len(values), step):
        # Adding 0 turns −0 into 0.
        cells = np.add(values[first : first + step].take(columns, axis=1), 0.0, dtype=float)
        cells[np.isnan(cells)] = np.inf
        bits = cells.view(np.uint64)
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= factors
        hashes[first : first + step] = bits.sum(axis=1)
    _, firsts, groups = np.unique(hashes, return_index=True, return_inverse=True)
    return np.asarray(firsts[groups])


def _must_repeat(
    values: Array, inputs: list[int], is_category: Callable[[int], bool], is_original: Array
) -> bool:
    """Return whether the inputs have so few possible combinations that rows repeat by chance.

    The combinations are estimated column by column, from the rows that are no copies.
    """
    row_count = int(is_original.sum())
    enough_combinations = min(len(values), 2 * row_count)
    # The rows that the columns so far do not tell apart share a group.
    groups = np.zeros(row_count, int)
    combinations = 1.0
    varied_columns = 0
    for column in inputs:
        is_number = not is_category(column)
        levels, codes = np.unique(values[is_original, column], return_inverse=True)
        groups_before = int(groups.max()) + 1
        pairs, groups = np.unique(groups * len(levels) + codes, return_inverse=True)
        # The most parts into which this column divides any one group.
        most_parts = int(np.bincount(pairs // len(levels)).max())
        levels = levels[~np.isnan(levels)]
        if is_number and len(levels) > _FEW_VALUES:
            # Numbers that go in steps of 0.01 could have taken any such step within their range.
            steps = float(np.ptp(levels)) / float(np.diff(levels).min()) + 1
            combinations *= most_parts * steps / len(levels)
        elif len(pairs) == groups_before + 1:
            # It marks out one more group, as each column of a one-hot category does.
            combinations += 1
        else:
            # A column that follows from the others, as a region does from its town, gives 1.
            combinations *= most_parts
        if is_number and len(levels) > max(row_count / 2, 4):
            varied_columns += 1
        if row_count > _FEW_VALUES:
            if combinations >= enough_combinations:
                return False
        # A few different rows, such as the doses of an experiment, repeat whatever values lie
        # between them, unless several columns vary freely.
        elif varied_columns > 1:
            return False
    return True
