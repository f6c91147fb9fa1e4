"""Keeping the split that an earlier release gave a table, where today would deal another."""

from collections.abc import Callable
from functools import cache

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import TRAINING, UNUSED, split
from neurosim.data.table import Data, Numbers
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError
from neurosim.project.compiling import checks
from neurosim.project.schema.document import Project, SavedExperiment, SavedRun
from neurosim.project.schema.lesson import Page

# For each row of a table, the first row that it counts as a copy of.
CopyRule = Callable[[Data], Array]


def with_splits_kept(
    project: Project, earlier: CopyRule, later: CopyRule, marked: bool = False
) -> Project:
    """Write down the sets of each of the project's tables that the two rules deal differently.

    If they are `marked` as added, the digest by which a lesson knows its hand-ins leaves them out.
    """

    @cache
    def kept(data: Data) -> Data:
        if data.sets is not None or data.split[TRAINING] >= 100 or data.is_in_order:
            return data
        try:
            checks.check_data(data)
        except InputError:
            # A table that does not fit together is refused later, when it is used.
            return data
        sets = split(data, earlier(data))
        if (sets == split(data, later(data))).all():
            return data
        sets[sets == UNUSED] = TRAINING
        return replace(data, sets=Numbers(sets.astype(np.uint8)), sets_added=marked)

    def run(saved: SavedRun) -> SavedRun:
        return replace(saved, data=saved.data and kept(saved.data))

    def experiment(saved: SavedExperiment) -> SavedExperiment:
        return replace(saved, outcomes=tuple(replace(k, data=kept(k.data)) for k in saved.outcomes))

    def page(saved: Page) -> Page:
        if not (saved.scene and saved.scene.data):
            return saved
        return replace(saved, scene=replace(saved.scene, data=kept(saved.scene.data)))

    lesson = project.lesson
    return replace(
        project,
        data=kept(project.data),
        run=project.run and run(project.run),
        runs=tuple(run(saved) for saved in project.runs),
        race=experiment(project.race),
        tuning=experiment(project.tuning),
        lesson=lesson and replace(lesson, pages=tuple(page(saved) for saved in lesson.pages)),
    )
