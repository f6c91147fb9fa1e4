"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.encoder import Encoder as Encoder
from neurosim.engine.example_sources import Augment
def augmenter(encoder: Encoder) -> Augment | None: return encoder.augmenter()
