"""Made-up patients, whose heart attacks show in one way in men and in another in women.

The idea is a real one; the numbers are invented, and far tidier than medicine's.
"""

import numpy as np

from neurosim.data.base import Data
from neurosim.data.rows import Cell, Rows
from neurosim.data.table.data import TableData
from neurosim.engine.seeded_random import RandomStream, SeededRandom
from neurosim.language import tr

# By key: the share of women.
WOMEN = {"heart": 0.1, "heart-balanced": 0.5}
_COUNT, _ILL = 2000, 0.4
# By whether it is a woman, and then whether she or he is ill: the usual pain and breathlessness.
_CENTRES = np.array([[(2.5, 4.8), (7, 4.8)], [(2.5, 2), (2.9, 6.3)]])
_SPREADS = np.array([[(1, 1.9), (1, 1.9)], [(1, 0.9), (1, 0.9)]])


def patients(key: str) -> Data:
    draws = SeededRandom(0).uniform(RandomStream.POINTS, 0, 15 * _COUNT).reshape(_COUNT, 15)
    is_woman, is_ill = (draws[:, :2] < (WOMEN[key], _ILL)).T.astype(int)
    # Six uniform numbers add up to a bell.
    bells = (draws[:, 2:14].reshape(_COUNT, 2, 6).sum(axis=-1) - 3) * 2**0.5
    signs = (_CENTRES[is_woman, is_ill] + _SPREADS[is_woman, is_ill] * bells).clip(0, 10).round(1)
    sexes, answers = (tr("men"), tr("women")), (tr("no"), tr("yes"))
    rows: list[list[Cell]] = [
        [*sign, 40 + int(45 * draw), sexes[woman], answers[ill]]
        for sign, draw, woman, ill in zip(
            signs.tolist(), draws[:, 14], is_woman, is_ill, strict=True
        )
    ]
    columns = (*tr("chest pain, breathlessness, age, sex, heart attack").split(", "),)
    return TableData(
        columns,
        Rows.of(rows),
        targets=columns[-1:],
        ignored=columns[3:4],
        scale=True,
        split=(50, 50, 0),
        source=key,
    )
