"""Splitting the rows into the training, validation and test sets.

The split is seeded and stratified: the rows are shuffled within each class, and the sets then take
turns. Copies of a row stay in one set. Data that is in order of time holds out its end instead.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from neurosim.data.base import Data
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream, SeededRandom

# A row that lacks a target belongs to no set.
TRAINING, VALIDATION, TEST, UNUSED = range(4)


def split(data: Data, originals: Array | None = None) -> Array:
    """Return each row's set: TRAINING, VALIDATION, TEST or UNUSED.

    `originals` gives the row that each row is a copy of, in place of `data.originals()`.
    """
    is_usable = data.is_usable()
    fixed_sets = TRAINING if data.sets is None else data.sets.array
    sets = np.where(is_usable, fixed_sets, UNUSED).astype(int)
    if data.sets is not None or data.split[TRAINING] >= 100:
        return _without_overlap(data, sets)
    if data.is_in_order:
        sets[is_usable] = _sets_in_order(data)[is_usable]
        return _without_overlap(data, sets)
    if originals is None:
        originals = data.originals()
    order = stratified_order(data, np.flatnonzero(is_usable), RandomStream.SPLIT)
    take_turns = partial(_interleaved_sets, shares=data.split)
    sets[order] = assign_with_copies(order, originals, take_turns)
    # One row with very many copies would be most of a set that is held out.
    sizes = np.bincount(originals)
    has_many_copies = sizes[originals] > max(len(order) / 20, 3 * sizes[sizes > 0].mean())
    sets[is_usable & has_many_copies] = TRAINING
    # A class with no training row could not be learned.
    classes = data.strata()
    for rare_class in np.setdiff1d(classes[order], classes[sets == TRAINING]):
        first_row = order[classes[order] == rare_class][0]
        sets[is_usable & (originals == originals[first_row])] = TRAINING
    return sets


def _sets_in_order(data: Data) -> Array:
    """Return each row's set if the first rows train, the next validate and the last test."""
    # All rows with a target count, so the same dates are held out however far back a series looks.
    has_target = data.has_target()
    ends = np.round(np.cumsum(data.split[:TEST]) / 100 * has_target.sum())
    return np.asarray(np.searchsorted(ends, has_target.cumsum() - 1, side="right"))


def assign_with_copies(order: Array, originals: Array, take_turns: Callable[[int], Array]) -> Array:
    """Return the set or fold of each row in `order`. Copies get that of the first of them.

    `take_turns(count)` gives the sets or folds of so many rows, one after another.
    """
    _, leaders, groups = np.unique(originals[order], return_index=True, return_inverse=True)
    parts = take_turns(len(order))
    if len(order) - len(leaders) > len(order) // 50:
        # So many copies would upset the shares, unless only the first of each group takes a turn.
        parts[np.sort(leaders)] = take_turns(len(leaders))
    return np.asarray(parts[leaders][groups])


def stratified_order(data: Data, rows: Array, stream: RandomStream) -> Array:
    """Return the rows class by class, shuffled within each, so that taking turns stratifies."""
    shuffled = rows[SeededRandom(data.seed).order(stream, 0, len(rows))]
    return np.asarray(shuffled[np.argsort(data.strata()[shuffled], kind="stable")])


def stratified_sample(data: Data, rows: Array, most: int) -> Array:
    """Return about `most` of these rows, with every class in its share and at least once."""
    if len(rows) <= most:
        return rows
    order = stratified_order(data, rows, RandomStream.SAMPLE)
    first_of_each = np.unique(data.strata()[order], return_index=True)[1]
    evenly = np.linspace(0, len(rows) - 1, max(most - len(first_of_each), 1)).astype(int)
    return np.sort(order[list({*first_of_each.tolist(), *evenly.tolist()})])


def _without_overlap(data: Data, sets: Array) -> Array:
    """Mark as UNUSED the last rows of each set, if they share cells with the next set's first."""
    reach = data.overlapping_rows
    if reach:
        for first in np.flatnonzero(np.diff(sets)) + 1:
            sets[max(first - reach, 0) : first] = UNUSED
    return sets


def _interleaved_sets(count: int, shares: tuple[float, float, float]) -> Array:
    """Return `count` sets in such an order that any run of them holds close to each set's share."""
    sets = np.full(count, TRAINING)
    held_out_share = shares[VALIDATION] + shares[TEST]
    if held_out_share:
        held_out = np.flatnonzero(_pick_evenly(count, held_out_share / 100))
        is_test = _pick_evenly(len(held_out), shares[TEST] / held_out_share)
        sets[held_out] = np.where(is_test, TEST, VALIDATION)
    return sets


def _pick_evenly(count: int, share: float) -> Array:
    """Return `count` booleans, of which this share are true, as evenly spaced as can be."""
    return np.diff(np.floor(np.arange(count + 1) * share + 0.5)) > 0
