"""Moved; import these names from the modules below."""

# ruff: noqa
# fmt: off
from neurosim.data.base import Data as Data
from neurosim.data.rows import Rows as Rows, Numbers as Numbers, whole as whole, is_binary as is_binary, Cell as Cell, Words as Words, MOST_ROWS as MOST_ROWS, MOST_COLUMNS as MOST_COLUMNS, MOST_CELLS as MOST_CELLS
from neurosim.data.options import Recipe as Recipe, Augmentation as Augmentation, ReadAs as ReadAs, Wording as Wording, Series as Series, PlainText as PlainText, MOST_POSITIONS as MOST_POSITIONS, MOST_VOCABULARY as MOST_VOCABULARY
