"""From format 1 to format 2."""

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Numbers
from neurosim.project.migrations.format_2 import copies_in_format_2
from neurosim.project.migrations.splits import with_splits_kept
from neurosim.project.schema.document import Project, SavedRun

# The place of the accuracy among a set's scores, in format 1.
_ACCURACY = 1


def from_format_1(project: Project) -> Project:
    def run(saved: SavedRun) -> SavedRun:
        return replace(
            saved, curves=_without_mixed_accuracy(saved.curves, saved.data or project.data)
        )

    project = replace(
        project, run=project.run and run(project.run), runs=tuple(run(k) for k in project.runs)
    )
    # Format 1 dealt every row by itself, even a copy.
    return with_splits_kept(project, lambda data: np.arange(len(data.rows)), copies_in_format_2)


def _without_mixed_accuracy(curves: Numbers, data: Data) -> Numbers:
    """Format 1 took the mean of several targets' accuracies. A run measures a gap again."""
    scores = curves.array
    if len(data.targets) < 2 or scores.dtype.kind != "f" or scores.ndim != 3:
        return curves
    return Numbers(np.where(np.arange(scores.shape[2]) == _ACCURACY, np.nan, scores))
