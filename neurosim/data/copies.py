"""Which rows of a table are copies of each other, and so must be learned or held out together."""

import numpy as np

from neurosim.data import likeness
from neurosim.data.table import Data
from neurosim.engine.chance import Chance, Use
from neurosim.engine.pencil import Array

_FEW = 12
_MOST_SEARCHED = 50
_CACHED_CELLS = 50_000


def originals(data: Data) -> Array:
    """For each row, the first row that it is a copy of; itself if there is none.

    Copies have the same inputs, but for a serial number. One or two inputs are often the same by
    chance, so there the targets must agree too. Where the inputs have so few values that rows must
    repeat, a repeat is one more observation. So is any made-up row, since each is drawn afresh.
    """
    values, alone = data.rows.values, np.arange(len(data.rows))
    if data.recipe or data.is_in_order:
        return alone
    if data.text:
        # A long item of a list takes several rows, and only its first begins with a new line.
        items = np.maximum.accumulate(np.where(values[:, 0] == 0, alone, 0))
        return np.asarray(_first_alike(values, [*range(len(data.columns))])[items])
    if data.sentences or data.sequence:
        return _first_alike(values, [*map(data.columns.index, data.inputs)])
    if data.photos and data.image and data.fits_image():
        return likeness.first_alike(data)
    places = {name: index for index, name in enumerate(data.columns)}
    inputs = [places[name] for name in data.inputs]
    if 3 < len(inputs) <= _MOST_SEARCHED:
        others = [column for column in inputs if not _is_serial(values[:, column])]
        inputs = others if len(others) > 2 else inputs
    firsts = _first_alike(values, inputs)
    different = firsts == alone
    if different.all() or _must_repeat(data, inputs, different):
        return alone
    if len(inputs) > 2:
        return firsts
    return _first_alike(values, inputs + [places[name] for name in data.targets])


def _is_serial(cells: Array) -> bool:
    return bool((cells % 1 == 0).all() and (np.diff(np.sort(cells)) > 0).all())


def _first_alike(values: Array, columns: list[int]) -> Array:
    """Rows are told apart by 64 bits each, which needs no second copy of a large table."""
    factors = Chance(0).words(Use.SPLIT, 1, len(columns)) | np.uint64(1)
    marks = np.empty(len(values), np.uint64)
    step = _CACHED_CELLS // (len(columns) + 1)
    for first in range(0, len(values), step):
        # Adding 0 turns −0 into 0.
        cells = np.add(values[first : first + step].take(columns, axis=1), 0.0, dtype=float)
        cells[np.isnan(cells)] = np.inf
        bits = cells.view(np.uint64)
        for _ in range(2):
            bits ^= bits >> np.uint64(32)
            bits *= factors
        marks[first : first + step] = bits.sum(axis=1)
    _, firsts, groups = np.unique(marks, return_index=True, return_inverse=True)
    return np.asarray(firsts[groups])


def _must_repeat(data: Data, inputs: list[int], different: Array) -> bool:
    """Whether the table has more rows than its inputs have combinations, and has many of them."""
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
