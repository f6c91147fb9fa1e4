"""Keeping an old project's split into sets, where today's rule would split it otherwise."""

from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Numbers
from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError
from neurosim.project.schema.document import Project
from neurosim.project.schema.stored_data import with_each_replaced

# It returns, for each row of a table, the first row that it counts as a copy of.
CopyRule = Callable[[Data], Array]


def with_splits_kept(
    project: Project, earlier: CopyRule, later: CopyRule, marked: bool = False
) -> Project:
    """Return the project with `sets` written down wherever the two rules give different splits.

    Each row keeps the set that the `earlier` rule gave it. With `marked`, the sets are flagged as
    added, so that the digest by which a lesson recognises its hand-ins leaves them out.
    """

    @cache
    def with_sets(data: Data) -> Data:
        if data.sets is not None or data.split[TRAINING] >= 100 or data.is_in_order:
            return data
        try:
            data.check()
        except InputError:
            # A table that does not fit together is refused later, when it is used.
            return data
        sets = split(data, earlier(data))
        if (sets == split(data, later(data))).all():
            return data
        sets[sets == UNUSED] = TRAINING
        return replace(data, sets=Numbers(sets.astype(np.uint8)), sets_added=marked)

    return with_each_replaced(project, Data, with_sets)
