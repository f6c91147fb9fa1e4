"""Which rows of a table are copies of each other, and so must be learned or held out together."""

import numpy as np

from neurosim.data.table import Data
from neurosim.engine.chance import Chance, Use
from neurosim.engine.pencil import Array

_FEW = 12
_CACHED_CELLS = 50_000


def originals(data: Data) -> Array:
    """For each row, the first row that it is a copy of; itself if there is none.

    Copies have the same inputs. One or two inputs are often the same by chance, so there the
    targets must agree too. Where the inputs have so few values that rows must repeat, a repeat
    is one more observation, and no copy. So is any made-up row, since each is drawn afresh.
    """
    values, alone = data.rows.values, np.arange(len(data.rows))
    if data.recipe:
        return alone
    places = {name: index for index, name in enumerate(data.columns)}
    inputs = [places[name] for name in data.inputs]
    firsts = _first_alike(values, inputs)
    different = firsts == alone
    if different.all() or _must_repeat(data, inputs, different):
        return alone
    if len(inputs) > 2:
        return firsts
    return _first_alike(values, inputs + [places[name] for name in data.targets])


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
    enough = min(len(data.rows), 8 * count)
    combinations, varied = 1.0, 0
    for column in inputs:
        cells = data.rows.values[different, column].astype(float)
        seen = np.unique(cells[~np.isnan(cells)], return_counts=True)[0]
        # Numbers that go in steps of 0.01 could have taken any such step within their range.
        is_stepped = len(seen) > _FEW and not data.is_category(column)
        steps = float(np.ptp(seen)) / float(np.diff(seen).min()) + 1 if is_stepped else len(seen)
        combinations *= steps or 1
        varied += len(seen) > max(count / 2, 4)
        # A few doses, or one category that is one-hot encoded, repeat whatever their combinations.
        if combinations >= enough and (count > _FEW or varied > 2):
            return False
    return True
