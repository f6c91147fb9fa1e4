"""Which rows train, which validate and which test."""

import numpy as np

from neurosim.data.table import Data
from neurosim.engine.chance import Chance, Use
from neurosim.engine.pencil import Array

# A row that lacks a target belongs to no set.
TRAINING, VALIDATION, TEST, UNUSED = range(4)


def split(data: Data) -> Array:
    """Each row's set. The choice is seeded, and every set gets its share of every class."""
    targets = data.rows.values[:, [data.columns.index(name) for name in data.targets]]
    usable = ~np.isnan(targets).any(axis=1)
    sets = np.where(usable, TRAINING if data.sets is None else data.sets.array, UNUSED).astype(int)
    if data.sets is None and data.split[TRAINING] < 100:
        rows = spread_out(data, np.flatnonzero(usable), Use.SPLIT)
        sets[rows] = deal(len(rows), data.split)
        # A class with no training row could not be learned.
        classes = strata(data)
        for rare in np.setdiff1d(classes[rows], classes[sets == TRAINING]):
            sets[rows[classes[rows] == rare][0]] = TRAINING
    return sets


def strata(data: Data) -> Array:
    """Each row's class: that of the first target that has classes, else 0."""
    for column in map(data.columns.index, data.targets):
        values = data.rows.values[:, column]
        if data.is_category(column) or np.isin(values[~np.isnan(values)], (-1, 0, 1)).all():
            return np.asarray(np.unique(values, return_inverse=True)[1])
    return np.zeros(len(data.rows), int)


def spread_out(data: Data, rows: Array, use: Use) -> Array:
    """The rows class by class, shuffled within each class: dealing them in turn stratifies."""
    shuffled = rows[Chance(data.seed).order(use, 0, len(rows))]
    return np.asarray(shuffled[np.argsort(strata(data)[shuffled], kind="stable")])


def deal(count: int, shares: tuple[float, float, float]) -> Array:
    """A sequence of sets in which any stretch holds close to each set's share."""

    def evenly(places: int, share: float) -> Array:
        return np.diff(np.floor(np.arange(places + 1) * share + 0.5)) > 0

    held = shares[VALIDATION] + shares[TEST]
    sets = evenly(count, held / 100).astype(int)
    if held:
        sets[sets > 0] += evenly(int(sets.sum()), shares[TEST] / held)
    return sets
