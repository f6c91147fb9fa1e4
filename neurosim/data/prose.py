"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.text.prose import main_text as main_text, seems_prose as seems_prose
