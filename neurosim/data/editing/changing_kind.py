"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.kinds.changing import with_sentences as with_sentences
