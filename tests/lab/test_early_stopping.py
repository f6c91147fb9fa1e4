import numpy as np
import pytest

from neurosim.lab.runs.early_stopping import EarlyStopping


@pytest.mark.parametrize(
    ("losses", "patience", "stop", "best"),
    [
        ([5, 4, 3, 2, 1], 1, None, 4),
        ([5, 6, 7, 1], 2, 2, 0),
        ([5, 6, 4, 6, 6, 1], 2, 4, 2),
        ([5, 4, 4, 4, 1], 2, 3, 1),
    ],
)
@pytest.mark.parametrize("known", [1, 2])
def test_it_stops_so_many_epochs_after_the_first_lowest_loss(losses, patience, stop, best, known):
    early_stopping, stopped_at = EarlyStopping(patience, np.array(losses[:known])), None
    for epoch in range(known, len(losses)):
        early_stopping.add_epoch(losses[epoch])
        if early_stopping.should_stop:
            stopped_at = epoch
            break
    assert (stopped_at, early_stopping.best_epoch) == (stop, best)
