"""Changing the settings of generated data."""

import pytest

from neurosim.data.datasets.generators import generate, recipe_for
from neurosim.project.presets.defaults import project_for
from neurosim.project.settings.data_setters import set_recipe_field


@pytest.mark.parametrize(
    ("generator", "model", "positions"),
    [("blobs", "dense", None), ("blobs", "lstm", 2), ("first_symbol", "dense", None)],
)
def test_data_that_is_generated_again_is_read_as_before(generator, model, positions):
    project = project_for(generate(recipe_for(generator)), model=model)
    data = set_recipe_field("count", project, 60).data
    assert (len(data.rows), data.sequence, data.tokens) == (60, positions, None)
