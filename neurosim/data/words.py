"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.tokens import UNKNOWN as UNKNOWN, NEW_LINE as NEW_LINE, token_name as token_name, numbered as numbered
from neurosim.data.sentences.encoders import sentences_of as sentences_of, left_out_words as left_out_words
