"""Which rows train, which validate and which test."""

from collections.abc import Callable
from functools import partial

import numpy as np

from neurosim.data.base import Data
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# A row that lacks a target belongs to no set.
TRAINING, VALIDATION, TEST, UNUSED = range(4)


def split(data: Data, firsts: Array | None = None) -> Array:
    """Return each row's set. The choice is seeded, and every set gets its share of every class.

    `firsts` gives each row's original, in place of `data.originals()`.
    """
    usable = data.is_usable()
    sets = np.where(usable, TRAINING if data.sets is None else data.sets.array, UNUSED).astype(int)
    if data.sets is not None or data.split[TRAINING] >= 100:
        return _without_overlap(data, sets)
    if data.is_in_order:
        # The same dates are held out, however far back a series looks.
        has_target = data.has_target()
        ends = np.round(np.cumsum(data.split[:TEST]) / 100 * has_target.sum())
        sets[usable] = np.searchsorted(ends, has_target.cumsum() - 1, side="right")[usable]
        return _without_overlap(data, sets)
    if firsts is None:
        firsts = data.originals()
    order = stratified_order(data, np.flatnonzero(usable), RandomStream.SPLIT)
    sets[order] = assign_with_copies(order, firsts, partial(_interleaved_sets, shares=data.split))
    # One row with very many copies would be most of a set that is held out.
    sizes = np.bincount(firsts)
    has_many_copies = sizes[firsts] > max(len(order) / 20, 3 * sizes[sizes > 0].mean())
    sets[usable & has_many_copies] = TRAINING
    # A class with no training row could not be learned.
    classes = data.strata()
    for rare in np.setdiff1d(classes[order], classes[sets == TRAINING]):
        first_row = order[classes[order] == rare][0]
        sets[usable & (firsts == firsts[first_row])] = TRAINING
    return sets


def assign_with_copies(order: Array, firsts: Array, turns: Callable[[int], Array]) -> Array:
    """Return the set or fold of each row in `order`. Copies follow the first of them.

    `turns(count)` gives the sets or folds of so many rows, one after another.
    """
    _, leaders, groups = np.unique(firsts[order], return_index=True, return_inverse=True)
    parts = turns(len(order))
    if len(order) - len(leaders) > len(order) // 50:
        # So many followers would upset the shares, unless only the leaders take turns.
        parts[np.sort(leaders)] = turns(len(leaders))
    return np.asarray(parts[leaders][groups])


def stratified_order(data: Data, rows: Array, use: RandomStream) -> Array:
    """Return the rows class by class, shuffled within each, so that taking turns stratifies."""
    shuffled = rows[SeededRandom(data.seed).order(use, 0, len(rows))]
    return np.asarray(shuffled[np.argsort(data.strata()[shuffled], kind="stable")])


def stratified_sample(data: Data, rows: Array, most: int) -> Array:
    """Return about `most` of these rows, with every class, which every nth row might miss."""
    if len(rows) <= most:
        return rows
    order = stratified_order(data, rows, RandomStream.SAMPLE)
    first_of_each = np.unique(data.strata()[order], return_index=True)[1]
    evenly = np.linspace(0, len(rows) - 1, max(most - len(first_of_each), 1)).astype(int)
    return np.sort(order[list({*first_of_each.tolist(), *evenly.tolist()})])


def _without_overlap(data: Data, sets: Array) -> Array:
    """Take the rows that reach into the next set out of their own."""
    reach = data.overlapping_rows
    if reach:
        for first in np.flatnonzero(np.diff(sets)) + 1:
            sets[max(first - reach, 0) : first] = UNUSED
    return sets


def _interleaved_sets(count: int, shares: tuple[float, float, float]) -> Array:
    """Return `count` sets in such an order that any run of them holds close to each set's share."""

    def evenly(places: int, share: float) -> Array:
        return np.diff(np.floor(np.arange(places + 1) * share + 0.5)) > 0

    held = shares[VALIDATION] + shares[TEST]
    sets = evenly(count, held / 100).astype(int)
    if held:
        sets[sets > 0] += evenly(int(sets.sum()), shares[TEST] / held)
    return sets
