import numpy as np

from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.lab.experiments.folds import Folds, FoldsInOrder


def test_all_other_folds_are_learned_while_one_is_held_out():
    folds = Folds(rows=np.arange(4), fold_of=np.array([2, 0, 1, 0]))
    assert folds.sets_holding_out(0).tolist() == [TRAINING, VALIDATION, TRAINING, VALIDATION]


def test_nothing_that_follows_a_fold_in_order_is_learned_while_it_is_held_out():
    folds = FoldsInOrder(rows=np.arange(4), fold_of=np.array([-1, 0, 1, 2]))
    assert folds.sets_holding_out(1).tolist() == [TRAINING, TRAINING, VALIDATION, TEST]
