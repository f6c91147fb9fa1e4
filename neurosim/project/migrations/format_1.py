"""Bringing a project from format 1 to format 2."""

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.rows import Numbers
from neurosim.engine.arithmetic import Array
from neurosim.project.migrations.format_2 import copies_in_format_2
from neurosim.project.migrations.splits import with_splits_kept
from neurosim.project.schema.document import Project, SavedRun

# The place of the accuracy among a set's scores, in format 1.
_ACCURACY = 1


def from_format_1(project: Project) -> Project:
    """Return a project of format 1 as format 2 would hold it."""
    live_run = _migrated_run(project.run, project) if project.run else None
    kept_runs = tuple(_migrated_run(run, project) for run in project.runs)
    project = replace(project, run=live_run, runs=kept_runs)
    return with_splits_kept(project, earlier=_copies_in_format_1, later=copies_in_format_2)


def _copies_in_format_1(data: Data) -> Array:
    """Return each row's own index, since format 1 did not keep copies together in one set."""
    return np.arange(len(data.rows))


def _migrated_run(run: SavedRun, project: Project) -> SavedRun:
    return replace(run, curves=_without_mixed_accuracy(run.curves, run.data or project.data))


def _without_mixed_accuracy(curves: Numbers, data: Data) -> Numbers:
    """Return curves [point, set, score] with NaN for the accuracy, if there are several targets.

    Format 1 saved the mean of the targets' accuracies. A run measures again any score that is NaN.
    """
    scores = curves.array
    if len(data.targets) < 2 or scores.dtype.kind != "f" or scores.ndim != 3:
        return curves
    return Numbers(np.where(np.arange(scores.shape[2]) == _ACCURACY, np.nan, scores))
