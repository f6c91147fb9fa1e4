"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.kinds.saved import SavedData as SavedData
