"""Cells from text whose columns are separated by tabs, semicolons, bars, commas or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neurosim.data.reading.cells import LARGEST, is_number
from neurosim.data.reading.grid import Grid, Progress, check_size, gather, no_table, part
from neurosim.language import InputError, tr

# Commas and spaces also occur inside cells, so they come last.
SEPARATORS = "\t;|, "
# Characters read at a time. In a longer file, NumPy reads what follows the first block.
BLOCK = 500_000
SAMPLE = 200
LONGEST_LINE = 2_000_000


def read_delimited(text: str, progress: Progress) -> Grid:
    """`text` has only \\n at the ends of its lines."""
    head = next(_blocks(text), "")
    lines = head.split("\n")
    sample = list(islice((line for line in lines if line.strip() and line[0] != "#"), SAMPLE))
    stated = re.match(r'"?sep=([^"\n])"?.*\n', head)
    separator = stated[1] if stated else _separator(sample)
    padded = separator == "\t" and _padded(sample)
    total = text.count("\n") + 1

    def cells(lines: Iterable[str], progress: Progress) -> Grid:
        rows: Iterator[tuple[int, list[str]]] = islice(_rows(lines, separator), bool(stated), None)
        if padded:
            rows = ((line, [cell for cell in row if cell.strip()]) for line, row in rows)
        grid = gather(rows, total, progress)
        grid.separator = separator
        return grid

    if len(head) < len(text):
        width = _shape(_split(sample, separator))[0]
        if total > 1000 and not re.search(r"\n\s*\n", head):
            check_size(total - 1, width)
        with suppress(InputError, ValueError):
            grid = cells(lines, part(progress, 0, 0))
            grid.tail = _plain_numbers(text, len(head), grid, total, progress)
            check_size(len(grid.codes) + len(grid.tail), width)
            return grid
    return cells((line for block in _blocks(text) for line in _lines(block)), progress)


def _blocks(text: str, start: int = 0) -> Iterator[str]:
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        if end - start > BLOCK + LONGEST_LINE:
            raise no_table()
        yield text[start:end]
        start = end


def _lines(block: str) -> list[str]:
    return block.removesuffix("\n").split("\n")


def _reader(lines: Iterable[str], separator: str) -> Any:
    if separator == " ":
        lines = (" ".join(line.split()) for line in lines)
    ended = (line + "\n" for line in lines)
    return csv.reader(ended, delimiter=separator or "\0", skipinitialspace=True)


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = _reader(lines, separator)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            # A quote left open swallows the lines after it, separators and all.
            if reader.line_num > line and any(_swallowed(cell, separator, row) for cell in row):
                break
            if row:
                yield line, row
            line = reader.line_num + 1
        else:
            return
    raise InputError(
        tr("Line {line}: a quotation mark is not closed, or a cell is far too long.", line=line)
    )


def _swallowed(cell: str, separator: str, row: list[str]) -> bool:
    inner = cell.split("\n")[1:]
    whole_rows = sum(line.count(separator) >= max(len(row) - 1, 1) for line in inner)
    unclosed = cell is row[-1] and cell.endswith("\n")
    return bool(inner) and (unclosed or (separator != " " and whole_rows >= max(len(inner), 2)))


def _split(sample: list[str], separator: str) -> list[list[str]]:
    try:
        return list(_reader(sample, separator))
    except csv.Error:
        return []


def _shape(rows: list[list[str]]) -> tuple[int, float]:
    """The usual number of cells in a row, and the share of rows that have it."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    width = max(counts, key=lambda width: (counts[width], width), default=1)
    return width, counts[width] / max(len(rows), 1)


def _separator(sample: list[str]) -> str:
    """The separator that makes a table of the sample; none for a single column."""
    if len(sample) > 1 and all(map(is_number, sample[1:])) and not re.search("[\t;|,]", sample[0]):
        # Under a lone name, 3,25 is one number.
        spaced = all(" " in line.strip() for line in sample[1:]) or "\t" in sample[1]
        if not spaced:
            return ""
    scores = {"": 0.3}
    commas = _shape(_split(sample, ","))[1]
    for separator in SEPARATORS:
        rows = _split(sample, separator)
        width, regular = _shape(rows)
        if width == 1:
            continue
        inside_cells = commas == 1 and len(rows[0]) == 1
        if inside_cells or (separator == "\t" and _is_spacing(rows)):
            continue
        if separator not in ", " and sum(len(row) > 1 for row in rows) >= 0.6 * len(rows):
            return separator
        cells = [cell for row in rows[-20:] for cell in row[:30]]
        numbers = sum(is_number(cell) and not cell.endswith(",") for cell in cells) / len(cells)
        if separator == " ":
            # Any prose has spaces, and 1, 2, 3 is separated by its commas.
            regular -= 0.3 + any(cell.endswith(",") for row in rows[-2:] for cell in row)
        scores[separator] = regular + numbers * (regular > 0)
    return max(scores, key=scores.__getitem__)


def _is_spacing(rows: list[list[str]]) -> bool:
    """Whether tabs only follow another separator, or mix with spaces between the numbers."""
    if all(cell.endswith((",", ";")) for row in rows for cell in row[:-1]):
        return True
    spaced = (cell for row in rows for cell in row[:30] if " " in cell and not is_number(cell))
    return 4 * sum(all(map(is_number, cell.split())) for cell in spaced) > len(rows)


def _padded(sample: list[str]) -> bool:
    """Whether tabs were doubled to align the columns, and stand for no missing cell."""
    rows = [(len(row), sum(bool(c.strip()) for c in row)) for row in _split(sample, "\t")]
    table = [(length, filled) for length, filled in rows if filled > 1]
    return len({length for length, _ in table}) > 1 and len({filled for _, filled in table}) == 1


def _plain_numbers(
    text: str, start: int, head: Grid, total: int, progress: Progress
) -> NDArray[Any]:
    """The lines from `start` on, in the narrowest exact type. ValueError unless all are plain."""
    if "%" in head.units:
        # A bare number under per cents must be pointed out.
        raise ValueError
    marks = head.marks(head.codes) or ("." if head.separator == "," else "")
    width = head.codes.shape[1]
    check_size(total // 2, width)
    tail: NDArray[Any] = np.empty((total, width), np.uint8)
    filled = 0
    for block in _blocks(text, start):
        start += len(block)
        if "." in block and marks != ".":
            raise ValueError
        if block.isspace():
            continue
        lines = _lines(block.replace(",", ".") if marks == "," != head.separator else block)
        options: dict[str, Any] = {"delimiter": head.separator.strip(" ") or None, "ndmin": 2}
        try:
            numbers = np.loadtxt(lines, tail.dtype, comments=None, **options)
        except ValueError:
            numbers = np.loadtxt(lines, np.float64, comments=None, **options)
            tail = tail.astype(np.float64)
        if numbers.shape[1] != width or not float(np.abs(numbers).max()) <= LARGEST:
            raise ValueError
        tail[filled : filled + len(numbers)] = numbers
        filled += len(numbers)
        progress(start / len(text))
    return tail[:filled]
