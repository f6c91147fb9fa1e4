"""Finding the rows of a table that repeat others, and would flatter a score if held out."""

import numpy as np

from neurosim.data.columns import NamedColumns
from neurosim.data.rows import Rows
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

_FEW = 12
_MOST_SEARCHED = 50
_CACHED_CELLS = 50_000


def first_with_same_inputs(data: NamedColumns) -> Array:
    """Return for each row the first row that has the same inputs, but for a serial number.

    One or two inputs are often the same by chance, so there the targets must agree too. Where the
    inputs have so few values that rows must repeat, a repeat is one more observation.
    """
    values = data.rows.values
    inputs = data.places(data.inputs)
    if 3 < len(inputs) <= _MOST_SEARCHED:
        others = [column for column in inputs if not _is_serial(values[:, column])]
        inputs = others if len(others) > 2 else inputs
    firsts = first_with_same_cells(values, inputs)
    themselves = np.arange(len(values))
    different = firsts == themselves
    if different.all() or _must_repeat(data, inputs, different):
        return themselves
    if len(inputs) > 2:
        return firsts
    return first_with_same_cells(values, inputs + data.places(data.targets))


def with_cells_as_seen(data: NamedColumns) -> NamedColumns:
    """Fill each missing category as training will, and drop the digits that only rounding made."""
    if len(data.inputs) > _MOST_SEARCHED:
        return data
    seen = data.rows.values.astype(float)
    for column in data.places(data.inputs):
        cells = seen[:, column]
        known = cells[~np.isnan(cells)]
        if not len(known):
            continue
        if not data.is_category(column):
            largest = abs(known).max() or 1
            cells[:] = cells.round(int(np.clip(11 - np.log10(largest), 0, 300)))
        elif len(known) < len(cells):
            codes, counts = np.unique(known, return_counts=True)
            cells[np.isnan(cells)] = codes[counts.argmax()]
    return data.with_cells(Rows(seen, data.rows.words))


def _is_serial(cells: Array) -> bool:
    """Return whether the cells are whole numbers that all differ, as serial numbers are."""
    return bool((cells % 1 == 0).all() and (np.diff(np.sort(cells)) > 0).all())


def first_with_same_cells(values: Array, columns: list[int]) -> Array:
    """Return for each row the first row that has the same cells in these columns, or itself."""
    # Rows are told apart by a hash of 64 bits, which needs no second copy of a large table.
    factors = SeededRandom(0).words(RandomStream.SPLIT, 1, len(columns)) | np.uint64(1)
    hashes = np.empty(len(values), np.uint64)
    step = _CACHED_CELLS // (len(columns) + 1)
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


def _must_repeat(data: NamedColumns, inputs: list[int], different: Array) -> bool:
    """Return whether the table has more rows than its inputs have combinations, and has many."""
    count = int(different.sum())
    enough = min(len(data.rows), 2 * count)
    # The rows that the columns so far do not tell apart share a group.
    groups, combinations, varied = np.zeros(count, int), 1.0, 0
    for column in inputs:
        seen, levels = np.unique(data.rows.values[different, column], return_inverse=True)
        before = int(groups.max()) + 1
        pairs, groups = np.unique(groups * len(seen) + levels, return_inverse=True)
        seen, most = seen[~np.isnan(seen)], np.bincount(pairs // len(seen)).max()
        if len(seen) > _FEW and not data.is_category(column):
            # Numbers that go in steps of 0.01 could have taken any such step within their range.
            steps = float(np.ptp(seen)) / float(np.diff(seen).min()) + 1
            combinations *= int(most) * steps / len(seen)
        elif len(pairs) == before + 1:
            # It marks out one more kind, as each column of a one-hot category does.
            combinations += 1
        else:
            # A region adds nothing to its town.
            combinations *= int(most)
        varied += len(seen) > max(count / 2, 4) and not data.is_category(column)
        # A few doses repeat, whatever lies between them.
        if (combinations >= enough and count > _FEW) or (varied > 1 and count <= _FEW):
            return False
    return True
