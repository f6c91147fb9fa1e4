"""From each released format to the present one."""

import contextlib

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import Data, Numbers
from neurosim.language import InputError
from neurosim.project import checks
from neurosim.project.document import FORMAT, Project, SavedRun
from neurosim.project.lesson import Page

# The place of the accuracy among a set's scores, in format 1.
_ACCURACY = 1


def from_format_1(project: Project) -> Project:
    def run(saved: SavedRun) -> SavedRun:
        curves = _without_mixed_accuracy(saved.curves, saved.data or project.data)
        return replace(saved, data=saved.data and _with_its_split(saved.data), curves=curves)

    def page(old: Page) -> Page:
        if not (old.scene and old.scene.data):
            return old
        return replace(old, scene=replace(old.scene, data=_with_its_split(old.scene.data)))

    lesson = project.lesson
    return replace(
        project,
        format=FORMAT,
        data=_with_its_split(project.data),
        run=project.run and run(project.run),
        runs=tuple(map(run, project.runs)),
        lesson=lesson and replace(lesson, pages=tuple(map(page, lesson.pages))),
    )


def _with_its_split(data: Data) -> Data:
    """Format 1 dealt every row by itself, even a copy. Where that differs, its sets are kept."""
    # A table that does not fit together is refused later, when it is used.
    with contextlib.suppress(InputError):
        checks.check_data(data)
        sets = split(data, np.arange(len(data.rows)))
        if (sets != split(data)).any():
            sets[sets == UNUSED] = TRAINING
            return replace(data, sets=Numbers(sets.astype(np.uint8)))
    return data


def _without_mixed_accuracy(curves: Numbers, data: Data) -> Numbers:
    """Format 1 took the mean of several targets' accuracies. A run measures a gap again."""
    scores = curves.array
    if len(data.targets) < 2 or scores.dtype.kind != "f" or scores.ndim != 3:
        return curves
    return Numbers(np.where(np.arange(scores.shape[2]) == _ACCURACY, np.nan, scores))
