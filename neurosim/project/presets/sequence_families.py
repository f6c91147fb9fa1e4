"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.project.presets.defaults import hidden_layers as hidden_layers, models_for as models_for
from neurosim.project.presets.families import BLOCK as BLOCK, MODELS as MODELS, Model as Model, Size as Size, as_read_by as as_read_by, block as block, blocks_of as blocks_of, model_of as model_of, size_of as size_of
