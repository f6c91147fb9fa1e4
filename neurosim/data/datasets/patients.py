"""Made-up patients, whose heart attacks show in one way in men and in another in women.

A network that is trained on few women misses their heart attacks, which shows how data causes bias.
The idea is a real one; the numbers are invented, and far tidier than medicine's.
"""

import numpy as np

from neurosim.data.base import Data
from neurosim.data.rows import Cell, Rows
from neurosim.data.table.data import TableData
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import tr

# For each data set's key: the share of women.
WOMEN = {"heart": 0.1, "heart-balanced": 0.5}
_COUNT = 2000
_ILL_SHARE = 0.4
# The mean and the standard deviation of two symptoms, chest pain and breathlessness, from 0 to 10.
# They are indexed by [is a woman, is ill, symptom].
_MEANS = np.array([[(2.5, 4.8), (7, 4.8)], [(2.5, 2), (2.9, 6.3)]])
_DEVIATIONS = np.array([[(1, 1.9), (1, 1.9)], [(1, 0.9), (1, 0.9)]])


def patients(key: str) -> Data:
    """Return the table for a key of `WOMEN`. It lists each patient's sex, but not as an input."""
    # Each patient takes 15 random numbers: for the sex, the illness, six a symptom, and the age.
    draws = SeededRandom(0).uniform(RandomStream.POINTS, 0, 15 * _COUNT).reshape(_COUNT, 15)
    is_woman = (draws[:, 0] < WOMEN[key]).astype(int)
    is_ill = (draws[:, 1] < _ILL_SHARE).astype(int)
    # The sum of six uniform numbers is nearly normal. This gives it mean 0 and deviation 1.
    normal = (draws[:, 2:14].reshape(_COUNT, 2, 6).sum(axis=-1) - 3) * 2**0.5
    symptoms = _MEANS[is_woman, is_ill] + _DEVIATIONS[is_woman, is_ill] * normal
    symptoms = symptoms.clip(0, 10).round(1)
    women, men = tr("women"), tr("men")
    yes, no = tr("yes"), tr("no")
    rows: list[list[Cell]] = []
    for patient, (pain, breathlessness) in enumerate(symptoms.tolist()):
        age = 40 + int(45 * draws[patient, 14])
        sex = women if is_woman[patient] else men
        rows.append([pain, breathlessness, age, sex, yes if is_ill[patient] else no])
    columns = tuple(tr("chest pain, breathlessness, age, sex, heart attack").split(", "))
    return TableData(
        columns,
        Rows.of(rows),
        targets=columns[-1:],
        ignored=columns[3:4],
        scale=True,
        # Half for training, half for validation, and no test set.
        split=(50, 50, 0),
        source=key,
    )
