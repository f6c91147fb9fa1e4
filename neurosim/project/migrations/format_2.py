"""Bringing a project from format 2 to format 3.

Rows that are copies of each other are kept in one set. Format 2 found them by comparing cells, and
format 3 compares what the network sees, so an old project's split may have to be written down.
"""

import numpy as np

from neurosim.data.base import Data
from neurosim.data.copies import first_with_same_cells, first_with_same_inputs
from neurosim.data.pictures.data import PictureData
from neurosim.data.text.data import TextData
from neurosim.engine.arithmetic import Array
from neurosim.project.migrations.digests_2 import with_digests_marked
from neurosim.project.migrations.photos_2 import first_alike
from neurosim.project.migrations.splits import with_splits_kept
from neurosim.project.schema.document import Project


def from_format_2(project: Project) -> Project:
    """Return a project of format 2 as format 3 holds it."""
    project = with_digests_marked(project)
    return with_splits_kept(project, earlier=copies_in_format_2, later=Data.originals, marked=True)


def copies_in_format_2(data: Data) -> Array:
    """For each row, return the first row that format 2 took it for a copy of."""
    if data.recipe:
        return np.arange(len(data.rows))
    if isinstance(data, PictureData) and data.photos:
        return first_alike(data)
    if isinstance(data, TextData):
        return data.find_copies()
    if data.sentences or data.sequence:
        return first_with_same_cells(data.rows.values, data.column_indices(data.inputs))
    return first_with_same_inputs(data)
