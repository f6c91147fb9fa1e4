"""How the settings of the data are written to a project."""

import re

from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.datasets import coloured_shapes
from neurosim.data.datasets.generators import generate
from neurosim.data.kinds.saved import SavedData
from neurosim.data.options import Recipe
from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.language import InputError, read_number, tr
from neurosim.project.editing import edits
from neurosim.project.files.validation_messages import checked
from neurosim.project.schema.document import Project

# What stays when data is generated again with the same columns.
_KEPT_FIELDS = ("split", "seed", "scale", "features", "ignored", "augmentation")


def set_recipe_field(name: str, project: Project, value: object) -> Project:
    """Generate the data again with one field of its recipe changed."""
    old = project.data
    assert old.recipe
    data = generate(replace(old.recipe, **{name: checked(Recipe, name, value)}))
    if data.columns == old.columns:
        data = replace(data, **{field: getattr(old, field) for field in _KEPT_FIELDS})
        data = old.with_layout_for(data)
    return edits.set_data(project, data)


def set_telltale_background(project: Project, is_on: bool) -> Project:
    """Repaint the coloured shapes. A title that only names the data set follows the change."""
    from neurosim.data.datasets.builtin import DATA_SETS

    source = coloured_shapes.BIASED if is_on else coloured_shapes.FAIR
    if project.title == tr(DATA_SETS[project.data.source].title):
        project = replace(project, title=tr(DATA_SETS[source].title))
    return edits.set_rows(project, coloured_shapes.repainted(project.data, source))


def set_split(project: Project, text: str) -> Project:
    """Set the percentages for training, validation and test from a text such as "60,20,20"."""
    shares = [read_number(part) for part in re.split("[,;/]", text)]
    if len(shares) not in (2, 3) or min(shares) < 0:
        raise InputError(tr("Give the shares for training, validation and test, such as 60,20,20."))
    if len(shares) == 2:
        shares.append(0)
    if tuple(shares) == project.data.split:
        return project
    return edits.set_split(project, split=tuple(shares))


def set_held_out_share(subset: int, project: Project, percent: float) -> Project:
    """Set the percentage for validation or for test. Training gets what is left."""
    shares = list(project.data.split)
    shares[subset] = percent
    shares[TRAINING] = 100 - shares[VALIDATION] - shares[TEST]
    if percent < 0 or shares[TRAINING] <= 0:
        raise InputError(tr("The shares must add up to 100, with some for training."))
    return edits.set_split(project, split=tuple(shares))


def set_sequence_length(project: Project, length: int) -> Project:
    """Make the sequences of a text, of sentences or of generated data this long."""
    data = project.data
    length = checked(SavedData, "sequence", length)
    if data.recipe and is_generated_sequence(data):
        generated = generate(replace(data.recipe, length=checked(Recipe, "length", length)))
        return with_new_inputs(project, replace(generated, split=data.split, seed=data.seed))
    return with_new_inputs(project, data.with_length(length))


def is_generated_sequence(data: Data) -> bool:
    return bool(data.recipe and data.sequence)


def with_new_inputs(project: Project, data: Data) -> Project:
    """Take data whose inputs mean something else, and forget the weights learned on the old."""
    if data == project.data:
        return project
    project = edits.with_layers(project, [*map(edits.reset_layer, project.network.layers)])
    return edits.set_rows(project, data)
