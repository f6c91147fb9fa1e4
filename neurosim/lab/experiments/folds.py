"""Dividing a table's rows into the folds of a cross-validation. Test rows take no part."""

from typing import NamedTuple

import numpy as np

from neurosim.data.columns import class_name
from neurosim.data.split import TEST, TRAINING, VALIDATION, assign_with_copies, stratified_order
from neurosim.engine.arithmetic import Array
from neurosim.engine.seeded_random import RandomStream
from neurosim.language import InputError, show_count, tr
from neurosim.project.compiling.compiled_project import CompiledProject

MOST_FOLDS = 20
# Every fold holds its own encoding of the table.
_MOST_CELLS = 250_000_000


class Folds(NamedTuple):
    """The table's rows that take part, and the fold in which each of them is held out."""

    rows: Array
    fold_of: Array

    def sets_holding_out(self, fold: int) -> Array:
        """Return the set that each of the rows is in while this fold is held out."""
        return np.where(self.fold_of == fold, VALIDATION, TRAINING)


class FoldsInOrder(Folds):
    """Folds that follow each other in time, after a first part, −1, that is only learned."""

    def sets_holding_out(self, fold: int) -> Array:
        sets = super().sets_holding_out(fold)
        # What follows a part of a series must not be learned before that part is predicted.
        sets[self.fold_of > fold] = TEST
        return sets


def assign_folds(compiled: CompiledProject, folds: int) -> Folds:
    """Divide the training and validation rows into so many folds, or raise InputError."""
    rows = np.flatnonzero(compiled.examples.sets < TEST)
    if not 2 <= folds <= MOST_FOLDS:
        raise InputError(tr("Cross-validation takes from 2 to {n} folds.", n=MOST_FOLDS))
    if compiled.project.data.is_in_order:
        return _folds_in_order(rows, folds)
    return _stratified_folds(compiled, rows, folds)


def _folds_in_order(rows: Array, folds: int) -> FoldsInOrder:
    if len(rows) < 2 * (folds + 1):
        raise InputError(tr("This table is too short for {n} folds. Use fewer.", n=folds))
    return FoldsInOrder(rows, np.arange(len(rows)) * (folds + 1) // len(rows) - 1)


def _stratified_folds(compiled: CompiledProject, rows: Array, folds: int) -> Folds:
    """Return folds of shuffled rows, which share each class evenly."""
    data = compiled.project.data
    # Copies of a row are one example, and stay in one fold.
    originals = data.originals()
    _, first_copies = np.unique(originals[rows], return_index=True)
    _check_enough_examples(compiled, rows[first_copies], folds)
    if folds * len(rows) * (compiled.encoder.first_word or 1) > _MOST_CELLS:
        message = tr("This table is too large for {n} folds. Use fewer.", n=show_count(folds))
        raise InputError(message)
    fold_of = np.zeros(len(data.rows), int)
    order = stratified_order(data, rows, RandomStream.FOLDS)
    fold_of[order] = assign_with_copies(order, originals, lambda count: np.arange(count) % folds)
    return Folds(rows, fold_of[rows])


def _check_enough_examples(compiled: CompiledProject, distinct_rows: Array, folds: int) -> None:
    """Raise InputError unless there is an example for each fold, and two of each class."""
    data = compiled.project.data
    if len(distinct_rows) < folds:
        raise InputError(
            tr(
                "{folds} folds need at least {folds} examples, and there are {n} outside the test "
                "set. Use fewer folds, or add examples.",
                folds=folds,
                n=len(distinct_rows),
            )
        )
    for target in compiled.targets:
        if not target.codes or target.position_columns:
            continue
        column = target.columns[0]
        codes, counts = np.unique(data.rows.values[distinct_rows, column], return_counts=True)
        if (counts == 1).any():
            raise InputError(
                tr(
                    "The class “{name}” has only one example outside the test set, so it cannot be "
                    "both learned and checked. Add examples of it, or remove it.",
                    name=class_name(data, column, codes[counts.argmin()]),
                )
            )
