"""Pasting a small block of numbers, as it is copied from a spreadsheet, a book or a program."""

import re
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from neurosim.data.base import Data
from neurosim.data.editing.cells import with_rows
from neurosim.data.editing.columns import renamed
from neurosim.data.split import TRAINING, split
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, read_number

# More rows than this are a data set, and no exercise.
MOST_ROWS = 200
_MOST_LETTERS = 200_000


class PastedBlock(NamedTuple):
    """A matrix of numbers from the clipboard."""

    numbers: Array
    # The words above the numbers, if there were any.
    names: list[str]


def read_block(text: str) -> PastedBlock | None:
    """Read a rectangle of numbers, with at most some words above and beside it, or return None."""
    if len(text) > _MOST_LETTERS:
        return None
    rows = _split_cells(text)
    names = rows.pop(0) if rows and all(map(_is_word, rows[0])) else []
    if rows and all(_is_word(row[0]) for row in rows):
        rows = [row[1:] for row in rows]
        names = names[1:]
    is_rectangle = len({len(row) for row in rows}) == 1 and len(rows[0]) > 0
    if not is_rectangle or not all(_is_number(cell) for row in rows for cell in row):
        return None
    return PastedBlock(np.array([[*map(read_number, row)] for row in rows]), names)


def is_hand_typed(data: Data) -> bool:
    """Return whether this is a small table of numbers that came from no file or generator."""
    if data.recipe or data.source or data.read_as or data.scale or data.maps:
        return False
    has_categories = data.categories or any(data.rows.words)
    return not has_categories and len(data.rows) <= MOST_ROWS


def with_examples(data: Data, block: PastedBlock) -> Data | None:
    """Return a hand-typed table with the block's rows in place of its own.

    The block may hold all of the table's columns, or only its inputs. If it does not fit, the
    result is None.
    """
    numbers, names = block
    count, width = numbers.shape
    # Unless the block names them, its columns are the inputs and then the targets.
    order = list(dict.fromkeys((*data.inputs, *data.targets)))[:width]
    if len(order) != width or width not in (len(data.inputs), len(data.columns)):
        return None
    if not is_hand_typed(data) or count > MOST_ROWS or len(names) not in (0, width):
        return None
    has_same_names = sorted(names) == sorted(order)
    columns = [data.columns.index(name) for name in (names if has_same_names else order)]
    values = np.zeros((count, len(data.columns)))
    values[:, columns] = numbers
    data = with_rows(replace(data, sets=None), values, np.full(count, TRAINING))
    if names and not has_same_names:
        # The columns get temporary names first, since a new name may be another column's now.
        temporary = [f"{name}\N{PRIME}{place}" for place, name in enumerate(order)]
        for old, new in zip(order + temporary, temporary + names, strict=True):
            data = renamed(data, old, new)
    return data


def with_block(data: Data, row: int, columns: list[int], numbers: Array) -> Data:
    """Write numbers from this row down. Rows past the end are new, and are for training."""
    new_rows = max(row + len(numbers) - len(data.rows), 0)
    values = np.vstack([data.rows.values, np.zeros((new_rows, len(data.columns)))])
    values[row : row + len(numbers), columns] = numbers
    sets = np.concatenate([split(data), np.full(new_rows, TRAINING)])
    return with_rows(data, values, sets, range(row, row + len(numbers)))


def _split_cells(text: str) -> list[list[str]]:
    """Cut pasted text into rows of cells, by whichever brackets and separators it uses."""
    is_list = text.lstrip().startswith("[")
    text = re.sub(r"[\[\]]", "", re.sub(r"\]\s*,?\s*\[", "\n", text))
    lines = [_unbracketed(line.strip(" ,;")) for line in text.splitlines() if line.strip(" \t,;")]
    for separator in (r"\t", ";", r",?\s+"):
        if any(re.search(separator, line) for line in lines):
            break
    else:
        # A comma parts the numbers only where nothing else does, and is no decimal mark.
        has_commas = is_list or any("," in line and not _is_number(line) for line in lines)
        separator = "," if has_commas else r"\t"
    return [[cell.strip() for cell in re.split(separator, line)] for line in lines]


def _unbracketed(line: str) -> str:
    """Take the round brackets from a row. Around one number they may be an accountant's minus."""
    match = re.fullmatch(r"\(([^()]*)\)", line)
    return match[1] if match and not _is_number(match[1]) else line


def _is_number(text: str) -> bool:
    try:
        read_number(text)
    except InputError:
        return False
    return True


def _is_word(text: str) -> bool:
    """Return whether a cell is a heading: neither a number nor a mistyped one."""
    return not _is_number(text) and not re.fullmatch(r"[\W0-9]*[0-9][\W0-9]*", text)
