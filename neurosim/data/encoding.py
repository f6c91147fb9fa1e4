"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.columns import pretty as pretty, class_name as class_name
from neurosim.data.encoder import Encoder as Encoder
from neurosim.data.examples import EncodedExamples as EncodedExamples, examples_of as examples_of
