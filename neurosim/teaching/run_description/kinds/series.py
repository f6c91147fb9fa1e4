"""How a series is described."""

import numpy as np

from neurosim.data.series.data import VALUE
from neurosim.language import show_count, tr
from neurosim.teaching.run_description.kinds.table import TableDescriber
from neurosim.teaching.run_description.setting import (
    OFF,
)


class SeriesDescriber(TableDescriber):
    """A series' gaps are counted once, and not in each column of earlier values."""

    def rows_left_out(self, count: str) -> str:
        return tr("{n}, for having no value or too few before them", n=count)

    def filled_values(self) -> str:
        count = int(np.isnan(self.data.rows.values[:, VALUE]).sum())
        return tr("{n}, with the value before", n=show_count(count)) if count else OFF
