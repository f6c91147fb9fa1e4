"""Completing the races that formats 1 and 2 saved, which have no scores on all rows.

A race's first array has a row for each runner. Those formats saved its number of points, its epoch
and its verdict there. Today four more columns hold its loss and its accuracy on each of two sets.
"""

import numpy as np
from msgspec.structs import replace

from neurosim.data.rows import Numbers
from neurosim.project.schema.document import ExperimentResult, Project

_OLD_COLUMNS = 3
_NEW_COLUMNS = 4


def with_races_completed(project: Project) -> Project:
    """Return the project with NaN, which means "not measured", in the columns that a race lacks."""
    if not project.race.outcomes:
        return project
    outcomes = tuple(_completed(outcome) for outcome in project.race.outcomes)
    return replace(project, race=replace(project.race, outcomes=outcomes))


def _completed(race: ExperimentResult) -> ExperimentResult:
    if not race.findings:
        return race
    states = race.findings[0].array
    if states.shape[1:] != (_OLD_COLUMNS,) or states.dtype.kind not in "fiu":
        # It is complete already, or else it is damaged and will be refused when it is shown.
        return race
    unmeasured = np.full((len(states), _NEW_COLUMNS), np.nan)
    return replace(race, findings=(Numbers(np.hstack([states, unmeasured])), *race.findings[1:]))
