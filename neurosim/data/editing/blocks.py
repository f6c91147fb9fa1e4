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
    numbers: Array
    # The words above the numbers, if there were any.
    names: list[str]


def read_block(text: str) -> PastedBlock | None:
    """None unless it is a rectangle of numbers, with at most some words above and to the left."""
    if len(text) > _MOST_LETTERS:
        return None
    is_list = text.lstrip().startswith("[")
    text = re.sub(r"[\[\]]", "", re.sub(r"\]\s*,?\s*\[", "\n", text))
    lines = [line.strip(" ,;") for line in text.splitlines() if line.strip(" \t,;")]
    # Round brackets may hold a row. Around one number they could be an accountant's minus.
    held = (re.fullmatch(r"\(([^()]*)\)", line) for line in lines)
    lines = [m[1] if m and not _is_number(m[1]) else k for m, k in zip(held, lines, strict=True)]
    # A comma parts the numbers only where nothing else does, and where it can be no decimal mark.
    is_list = is_list or any("," in line and not _is_number(line) for line in lines)
    marks = [mark for mark in (r"\t", ";", r",?\s+") if any(re.search(mark, k) for k in lines)]
    mark = marks[0] if marks else "," if is_list else r"\t"
    rows = [[cell.strip() for cell in re.split(mark, line)] for line in lines]
    names = rows.pop(0) if rows and all(map(_is_word, rows[0])) else []
    if rows and all(_is_word(row[0]) for row in rows):
        rows, names = [row[1:] for row in rows], names[1:]
    if (
        len({*map(len, rows)}) != 1
        or not rows[0]
        or not all(_is_number(c) for r in rows for c in r)
    ):
        return None
    return PastedBlock(np.array([[*map(read_number, row)] for row in rows]), names)


def is_typed(data: Data) -> bool:
    """A small table of numbers that came from no file, generator or data set."""
    is_own = not (data.recipe or data.source or data.read_as or data.scale) and not data.maps
    return is_own and not (data.categories or any(data.rows.words) or len(data.rows) > MOST_ROWS)


def with_examples(data: Data, block: PastedBlock) -> Data | None:
    """A typed table with these rows instead: all of its columns, or its inputs. None if no fit."""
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
    """With numbers written from this row down. Rows past the end are new, and for training."""
    more = max(row + len(numbers) - len(data.rows), 0)
    values = np.vstack([data.rows.values, np.zeros((more, len(data.columns)))])
    values[row : row + len(numbers), columns] = numbers
    sets = np.concatenate([split(data), np.full(more, TRAINING)])
    return with_rows(data, values, sets, range(row, row + len(numbers)))


def _is_number(text: str) -> bool:
    try:
        read_number(text)
    except InputError:
        return False
    return True


def _is_word(text: str) -> bool:
    return not _is_number(text) and not re.fullmatch(r"[\W0-9]*[0-9][\W0-9]*", text)
