"""A project's table described column by column, as the reading of a file is."""

import numpy as np

from neurosim.data.reading import Column, Role
from neurosim.data.table import Data


def columns_of(data: Data) -> tuple[Column, ...]:
    columns = []
    for index, name in enumerate(data.columns):
        cells = data.rows.values[:, index]
        known = cells[~np.isnan(cells)]
        role: Role = (
            "target" if name in data.targets else "ignored" if name in data.ignored else "input"
        )
        mean = float(known.mean(dtype=float)) if len(known) and not data.rows.words[index] else None
        missing = len(cells) - len(known)
        columns.append(
            Column(name, "category" if data.is_category(index) else "number", role, missing, mean)
        )
    return tuple(columns)
