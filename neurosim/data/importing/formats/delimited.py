"""Cells from text whose columns are separated by tabs, semicolons, bars, commas or spaces."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from neurosim.data.importing.formats.cell_grid import (
    CellGrid,
    Progress,
    check_size,
    gather,
    no_table,
    part,
)
from neurosim.data.preparation.cells import LARGEST, is_number, parse_number
from neurosim.data.preparation.spelling import tidy
from neurosim.language import InputError, tr

# Commas and spaces also occur inside cells, so they come last.
SEPARATORS = "\t;|, "
# Characters read at a time. In a longer file, NumPy reads what follows the first block.
BLOCK = 500_000
SAMPLE = 200
LONGEST_LINE = 2_000_000

Result = TypeVar("Result")


def read_delimited(text: str, progress: Progress) -> CellGrid:
    """`text` has only \\n at the ends of its lines."""
    head = next(_blocks(text), "")
    sample = _sample(head)
    stated = re.match(r'"?sep=([^"\n])"?.*\n', head)
    separator = stated[1] if stated else _separator(sample)
    padded = separator == "\t" and _padded(sample)
    total = text.count("\n") + 1

    def cells(text: str, progress: Progress) -> CellGrid:
        def quoted_by(quote: str) -> CellGrid:
            lines = (line for block in _blocks(text) for line in _lines(block))
            rows = islice(_rows(lines, separator, quote), bool(stated), None)
            tight = ((line, [cell for cell in row if cell.strip()]) for line, row in rows)
            return gather(tight if padded else rows, total, progress)

        grid = _with_quotes(quoted_by, sample, separator)
        grid.separator = separator
        return grid

    if len(head) < len(text):
        width = _shape(_split(sample, separator))[0]
        if total > 1000 and not re.search(r"\n\s*\n", head):
            check_size(total - 1, width)
        with suppress(InputError, ValueError):
            grid = cells(head, part(progress, 0, 0))
            mark = grid.marks(grid.codes) or ("." if separator == "," else "")
            grid.tail = _plain_numbers(text, len(head), grid, mark, total, progress)
            check_size(len(grid.codes) + len(grid.tail), width)
            if grid.tail.dtype != np.uint8:
                grid.again = mark, cache(partial(cells, text, lambda share: None))
            return grid
    return cells(text, progress)


def _sample(head: str) -> list[str]:
    """Return the lines of the first rows. A quoted cell, such as a review, may have many lines."""
    sample: list[str] = []
    rows = quotes = 0
    for line in head.split("\n"):
        if line.strip() and (line[0] != "#" or quotes % 2):
            sample.append(line)
            quotes += line.count('"')
            rows += quotes % 2 == 0
        if rows == SAMPLE or len(sample) == 25 * SAMPLE:
            break
    return sample


def _blocks(text: str, start: int = 0) -> Iterator[str]:
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        if end - start > BLOCK + LONGEST_LINE:
            raise no_table()
        yield text[start:end]
        start = end


def _lines(block: str) -> list[str]:
    return block.removesuffix("\n").split("\n")


class _OpenQuote(InputError):
    def __init__(self, line: int) -> None:
        super().__init__(
            tr("Line {line}: a quotation mark is not closed, or a cell is far too long.", line=line)
        )


def _with_quotes(read: Callable[[str], Result], sample: list[str], separator: str) -> Result:
    """Read by the quotation mark that the sample shows; or by none, if one is left open."""
    text, edge = "\n".join(sample), re.escape(separator or "\n")
    # Weka puts cells between apostrophes.
    single = re.search(rf"(?m)(^|{edge})'[^'\n]*[ {edge}][^'\n]*'({edge}|$)", text)
    try:
        return read("'" if single and not re.search(rf'(?m)(^|{edge}) *"', text) else '"')
    except _OpenQuote:
        # Commas and spaces occur inside cells, where only quotation marks can explain them.
        if separator in (",", " "):
            raise
    return read("")


def _rows(lines: Iterable[str], separator: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    last = ""

    def ended() -> Iterator[str]:
        nonlocal last
        for last in lines:
            yield (" ".join(last.split()) if separator == " " else last) + "\n"

    reader = csv.reader(
        ended(),
        delimiter=separator or "\0",
        skipinitialspace=True,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        escapechar="\\" if quote == "'" else None,
    )
    closing = re.compile(rf"{quote}\s*({re.escape(separator or chr(0))}|$)")
    line, count, quoted, width = 1, 0, 0, 0
    with suppress(csv.Error):
        for row in reader:
            # A quote left open swallows the lines after it, separators and all.
            # In a file that quotes its rows, the rows that were swallowed would have closed it.
            is_long, quotes_its_rows = reader.line_num > line, quoted > max(count / 2, 1)
            if is_long and not closing.search(last):
                break
            if is_long and not quotes_its_rows and _swallows(row, separator, width or len(row)):
                break
            count, quoted = count + 1, quoted + (bool(quote) and quote in last)
            if reader.line_num == line and row and row[-1].endswith("\n"):
                break
            if row:
                width = len(row)
                yield line, row
            line = reader.line_num + 1
        else:
            return
    raise _OpenQuote(line)


def _swallows(row: list[str], separator: str, width: int) -> bool:
    """Say whether the lines inside a cell have just the separators of rows of this width."""
    for cell in row if separator.strip(" ") else ():
        breaks, needed = cell.count("\n"), max(width - 1, 1)
        # Two lines of prose may well hold a comma.
        fewest = 2 if separator == "," and needed < 3 else 1
        are_rows = all(line.count(separator) == needed for line in cell.split("\n")[1:-1])
        if breaks >= fewest and are_rows and cell.count(separator) >= breaks * needed:
            return True
    return False


def _split(sample: list[str], separator: str) -> list[list[str]]:
    """The sample may end inside a cell, so the rows before an open quote will do."""

    def quoted_by(quote: str) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(_OpenQuote):
            rows.extend(row for _, row in _rows(sample, separator, quote))
            return rows
        return rows if len(rows) > 20 or not quote else quoted_by("")

    return _with_quotes(quoted_by, sample, separator)


def _shape(rows: list[list[str]]) -> tuple[int, float]:
    """The usual number of cells in a row, and the share of rows that have it."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    width = max(counts, key=lambda width: (counts[width], width), default=1)
    return width, counts[width] / max(len(rows), 1)


def _separator(sample: list[str]) -> str:
    """The separator that makes a table of the sample; none for a single column."""
    if len(sample) > 1 and all(map(is_number, sample[1:])) and not re.search("[\t;|,]", sample[0]):
        # Under a lone name, 3,25 is one number, and so is 1 m.
        spaced = (
            all(" " in line.strip() and not parse_number(tidy(line))[2] for line in sample[1:])
            or "\t" in sample[1]
        )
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
    text: str, start: int, head: CellGrid, marks: str, total: int, progress: Progress
) -> NDArray[Any]:
    """The lines from `start` on, in the narrowest exact type. ValueError unless all are plain."""
    if "%" in head.units:
        # A bare number under per cents must be pointed out.
        raise ValueError
    width = head.codes.shape[1]
    check_size(total // 2, width)
    tail: NDArray[Any] = np.empty((total, width), np.uint8)
    filled = 0
    for block in _blocks(text, start):
        start += len(block)
        if ("." in block and marks != ".") or _has_codes(block, head.separator):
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
    tail = tail[:filled]
    if filled > 1 and (tail[-1] / 10 > tail[:-1].max(axis=0).clip(1)).any():
        # The last row may be the total of the others.
        raise ValueError
    return tail


def _has_codes(block: str, separator: str) -> bool:
    """Whether a cell has a leading zero, as 007 has."""
    letters = np.frombuffer(f"\n{block}".encode("ascii"), np.uint8)
    before, first, second = letters[:-2], letters[1:-1], letters[2:]
    starts = (before == ord(separator or " ")) | (before <= ord(" "))
    return bool((starts & (first == ord("0")) & (second - ord("0") < 10)).any())
