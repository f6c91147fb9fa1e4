"""Translation, and showing and reading numbers."""

from neurosim.language.numbers import (
    read_number,
    read_whole,
    show,
    show_count,
    show_full,
    show_list,
    show_percent,
    subscript,
)
from neurosim.language.words import EpochsError, InputError, later, tr, trn

__all__ = [
    "EpochsError",
    "InputError",
    "later",
    "read_number",
    "read_whole",
    "show",
    "show_count",
    "show_full",
    "show_list",
    "show_percent",
    "subscript",
    "tr",
    "trn",
]
