"""Translation, and showing and reading numbers."""

from neurosim.language.numbers import (
    read_number,
    read_whole,
    show,
    show_count,
    show_full,
    show_list,
    show_percent,
    show_shape,
    subscript,
)
from neurosim.language.translation import EpochsError, InputError, tr, tr_noop, trn

__all__ = [
    "EpochsError",
    "InputError",
    "read_number",
    "read_whole",
    "show",
    "show_count",
    "show_full",
    "show_list",
    "show_percent",
    "show_shape",
    "subscript",
    "tr",
    "tr_noop",
    "trn",
]
