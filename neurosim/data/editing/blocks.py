"""A small block of numbers, as it is copied from a spreadsheet, a book or a program."""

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


def is_typed(data: Data) -> bool:
    """Return whether this is a small table of numbers that came from no file or generator."""
    is_own = not (data.recipe or data.source or data.read_as or data.scale) and not data.maps
    return is_own and not (data.categories or any(data.rows.words) or len(data.rows) > MOST_ROWS)


def with_examples(data: Data, block: PastedBlock) -> Data | None:
    """Return a typed table with these rows instead, or None if they do not fit.

    The block may hold all of its columns, or only its inputs.
    """
    numbers, names = block
    order = [*dict.fromkeys((*data.inputs, *data.targets))][: numbers.shape[1]]
    fits = len(order) == numbers.shape[1] and len(order) in (len(data.inputs), len(data.columns))
    if not (
        fits and is_typed(data) and len(numbers) <= MOST_ROWS and len(names) in (0, len(order))
    ):
        return None
    is_known = sorted(names) == sorted(order)
    values = np.zeros((len(numbers), len(data.columns)))
    values[:, [*map(data.columns.index, names if is_known else order)]] = numbers
    data = with_rows(replace(data, sets=None), values, np.full(len(values), TRAINING))
    if names and not is_known:
        # By way of other names, since a new one may be what another column is called now.
        passing = [f"{name}\N{PRIME}{place}" for place, name in enumerate(order)]
        for old, new in zip(order + passing, passing + names, strict=True):
            data = renamed(data, old, new)
    return data


def with_block(data: Data, row: int, columns: list[int], numbers: Array) -> Data:
    """Write numbers from this row down. Rows past the end are new, and are for training."""
    more = max(row + len(numbers) - len(data.rows), 0)
    values = np.vstack([data.rows.values, np.zeros((more, len(data.columns)))])
    values[row : row + len(numbers), columns] = numbers
    sets = np.concatenate([split(data), np.full(more, TRAINING)])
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
    return not _is_number(text) and not re.fullmatch(r"[\W0-9]*[0-9][\W0-9]*", text)
