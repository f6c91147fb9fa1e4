"""Which rows train, which validate and which test."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from neurosim.data.copies import originals
from neurosim.data.table import Data
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# A row that lacks a target belongs to no set.
TRAINING, VALIDATION, TEST, UNUSED = range(4)


def split(data: Data, firsts: Array | None = None) -> Array:
    """Each row's set. The choice is seeded, and every set gets its share of every class.

    `firsts` says which rows are copies, if not as `originals` does.
    """
    targets = data.rows.values[:, [data.columns.index(name) for name in data.targets]]
    # An autoencoder's targets are its inputs, in which a gap is filled.
    usable = ~np.isnan(targets).any(axis=1) | data.autoencode
    if data.sequence:
        usable = ~np.isnan(targets).all(axis=1)
    has_target = usable.copy()
    if data.series:
        # The first values have too few before them.
        usable &= ~np.isnan(data.rows.values[:, 2 : 2 + data.series.past]).any(axis=1)
    sets = np.where(usable, TRAINING if data.sets is None else data.sets.array, UNUSED).astype(int)
    if data.sets is not None or data.split[TRAINING] >= 100:
        return _kept_apart(data, sets)
    if data.is_in_order:
        # The same dates are held out, however far back a series looks.
        ends = np.round(np.cumsum(data.split[:TEST]) / 100 * has_target.sum())
        sets[usable] = np.searchsorted(ends, has_target.cumsum() - 1, side="right")[usable]
        return _kept_apart(data, sets)
    firsts = originals(data) if firsts is None else firsts
    order = spread_out(data, np.flatnonzero(usable), RandomStream.SPLIT)
    sets[order] = shared_out(order, firsts, partial(deal, shares=data.split))
    # One row with very many copies would be most of a set that is held out.
    sizes = np.bincount(firsts)
    swollen = sizes[firsts] > max(len(order) / 20, 3 * sizes[sizes > 0].mean())
    sets[usable & swollen] = TRAINING
    # A class with no training row could not be learned.
    classes = strata(data)
    for rare in np.setdiff1d(classes[order], classes[sets == TRAINING]):
        sets[usable & (firsts == firsts[order[classes[order] == rare][0]])] = TRAINING
    return sets


def _kept_apart(data: Data, sets: Array) -> Array:
    """Rows of a text that reach into the next set belong to none."""
    if data.text and data.text.overlap:
        reach = math.ceil(data.text.overlap / data.hop)
        for first in np.flatnonzero(np.diff(sets)) + 1:
            sets[max(first - reach, 0) : first] = UNUSED
    return sets


def shared_out(order: Array, firsts: Array, turns: Callable[[int], Array]) -> Array:
    """The set or fold of each row in `order`. Copies follow the first of them."""
    _, leaders, groups = np.unique(firsts[order], return_index=True, return_inverse=True)
    parts = turns(len(order))
    if len(order) - len(leaders) > len(order) // 50:
        # So many followers would upset the shares, unless only the leaders take turns.
        parts[np.sort(leaders)] = turns(len(leaders))
    return np.asarray(parts[leaders][groups])


def strata(data: Data) -> Array:
    """Each row's class: that of the first target that has classes, else 0."""
    for column in map(
        data.columns.index, () if data.sequence and data.targets[1:] else data.targets
    ):
        values = data.rows.values[:, column]
        if data.is_category(column) or np.isin(values[~np.isnan(values)], (-1, 0, 1)).all():
            return np.asarray(np.unique(values, return_inverse=True)[1])
    return np.zeros(len(data.rows), int)


def spread_out(data: Data, rows: Array, use: RandomStream) -> Array:
    """The rows class by class, shuffled within each class: dealing them in turn stratifies."""
    shuffled = rows[SeededRandom(data.seed).order(use, 0, len(rows))]
    return np.asarray(shuffled[np.argsort(strata(data)[shuffled], kind="stable")])


def sample(data: Data, rows: Array, most: int) -> Array:
    """About `most` of these rows, with every class, which every nth row might miss."""
    if len(rows) <= most:
        return rows
    order = spread_out(data, rows, RandomStream.SAMPLE)
    first_of_each = np.unique(strata(data)[order], return_index=True)[1]
    evenly = np.linspace(0, len(rows) - 1, max(most - len(first_of_each), 1)).astype(int)
    return np.sort(order[list({*first_of_each.tolist(), *evenly.tolist()})])


def deal(count: int, shares: tuple[float, float, float]) -> Array:
    """A sequence of sets in which any stretch holds close to each set's share."""

    def evenly(places: int, share: float) -> Array:
        return np.diff(np.floor(np.arange(places + 1) * share + 0.5)) > 0

    held = shares[VALIDATION] + shares[TEST]
    sets = evenly(count, held / 100).astype(int)
    if held:
        sets[sets > 0] += evenly(int(sets.sum()), shares[TEST] / held)
    return sets
