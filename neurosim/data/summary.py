"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.editing.roles import columns_of as columns_of, with_columns as with_columns
