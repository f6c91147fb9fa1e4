"""A printed document, which is a list of blocks that `ui/files/paper` sets on pages."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from neurosim.export.paper.blocks import Block
from neurosim.export.paper.long_table import LongTable
from neurosim.export.progress import Progress

# Type of this size, in points, is widely spaced and never slanted.
LARGE_PRINT_SIZE = 14


class Sheet(NamedTuple):
    """One document, which starts on a new page and numbers its own pages."""

    blocks: Sequence[Block | LongTable]
    # This stands at the foot of every page, opposite the page's number.
    footer: str = ""
    font_size: float = 10
    # If set, each part is an exercise, which starts a new page rather than be split.
    keeps_parts_whole: bool = False
    is_landscape: bool = False


class Typesetter(Protocol):
    """A function that makes one PDF of some sheets. It needs Qt, so `ui` passes it in."""

    def __call__(self, sheets: Sequence[Sheet], progress: Progress = None) -> bytes: ...
