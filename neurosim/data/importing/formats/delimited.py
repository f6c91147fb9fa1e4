"""Reading text whose columns are separated by tabs, semicolons, bars, commas or spaces.

The separator and the quotation mark are guessed from a *sample* of the first rows. The *head* of
the text is its first block. If all that follows the head is plain numbers, NumPy reads that part
much faster, as the grid's `tail`.
"""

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
    grid_from_rows,
    no_table,
    scaled_progress,
)
from neurosim.data.preparation.cells import LARGEST, is_number, parse_number
from neurosim.data.preparation.spelling import tidy
from neurosim.language import InputError, tr

# Commas and spaces also occur inside cells, so they come last.
SEPARATORS = "\t;|, "
# How many characters are read at a time.
BLOCK = 500_000
SAMPLE_ROWS = 200
LONGEST_LINE = 2_000_000

Result = TypeVar("Result")


def read_delimited(text: str, progress: Progress) -> CellGrid:
    """Return the cells of a text whose lines end in \\n alone."""
    head = next(_blocks(text), "")
    sample = _sample(head)
    # Excel accepts a first line such as "sep=;".
    stated = re.match(r'"?sep=([^"\n])"?.*\n', head)
    separator = stated[1] if stated else _guess_separator(sample)
    has_doubled_tabs = separator == "\t" and _has_doubled_tabs(sample)
    line_count = text.count("\n") + 1

    def read_cells(text: str, progress: Progress) -> CellGrid:
        def read_quoted_by(quote: str) -> CellGrid:
            lines = (line for block in _blocks(text) for line in _lines(block))
            rows = _rows(lines, separator, quote)
            if stated:
                rows = islice(rows, 1, None)
            if has_doubled_tabs:
                rows = ((line, [cell for cell in row if cell.strip()]) for line, row in rows)
            return grid_from_rows(rows, line_count, progress)

        grid = _read_with_likely_quote(read_quoted_by, sample, separator)
        grid.separator = separator
        return grid

    if len(head) < len(text):
        width, _ = _usual_width(_sample_rows(sample, separator))
        if line_count > 1000 and not re.search(r"\n\s*\n", head):
            check_size(line_count - 1, width)
        # Try the fast way. If anything is unusual, the whole text is read cell by cell below.
        with suppress(InputError, ValueError):
            grid = read_cells(head, scaled_progress(progress, 0, 0))
            mark = grid.proven_marks(grid.codes) or ("." if separator == "," else "")
            grid.tail = _read_tail(text, len(head), grid, mark, line_count, progress)
            check_size(len(grid.codes) + len(grid.tail), width)
            if grid.tail.dtype != np.uint8:
                grid.tail_mark = mark
                grid.read_without_tail = cache(partial(read_cells, text, lambda share: None))
            return grid
    return read_cells(text, progress)


def _sample(head: str) -> list[str]:
    """Return the lines of the first rows. A quoted cell, such as a review, may have many lines."""
    sample: list[str] = []
    rows = quotes = 0
    for line in head.split("\n"):
        if line.strip() and (line[0] != "#" or quotes % 2):
            sample.append(line)
            quotes += line.count('"')
            if quotes % 2 == 0:
                # No quotation is open, so this line ends a row.
                rows += 1
        if rows == SAMPLE_ROWS or len(sample) == 25 * SAMPLE_ROWS:
            break
    return sample


def _blocks(text: str, start: int = 0) -> Iterator[str]:
    """Yield the text in pieces of about BLOCK characters that end at the end of a line."""
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        if end - start > BLOCK + LONGEST_LINE:
            raise no_table()
        yield text[start:end]
        start = end


def _lines(block: str) -> list[str]:
    return block.removesuffix("\n").split("\n")


class _OpenQuote(InputError):
    """A quotation mark opens a cell and nothing closes it."""

    def __init__(self, line: int) -> None:
        super().__init__(
            tr("Line {line}: a quotation mark is not closed, or a cell is far too long.", line=line)
        )


def _read_with_likely_quote(
    read: Callable[[str], Result], sample: list[str], separator: str
) -> Result:
    """Call `read` with the quotation mark that the sample uses, or with "" if one is left open."""
    text = "\n".join(sample)
    edge = re.escape(separator or "\n")
    # Weka puts cells between apostrophes, as in 5,'New York',yes.
    has_apostrophes = re.search(rf"(?m)(^|{edge})'[^'\n]*[ {edge}][^'\n]*'({edge}|$)", text)
    try:
        return read("'" if has_apostrophes and not re.search(rf'(?m)(^|{edge}) *"', text) else '"')
    except _OpenQuote:
        # Commas and spaces occur inside cells, where only quotation marks can explain them.
        if separator in (",", " "):
            raise
    return read("")


def _rows(lines: Iterable[str], separator: str, quote: str) -> Iterator[tuple[int, list[str]]]:
    """Yield each row's first line number and its cells. Raise _OpenQuote for a stray quote.

    The csv module does not complain of one: it silently joins the following lines into one cell.
    """
    last_line = ""

    def lines_with_ends() -> Iterator[str]:
        nonlocal last_line
        for last_line in lines:
            yield (" ".join(last_line.split()) if separator == " " else last_line) + "\n"

    reader = csv.reader(
        lines_with_ends(),
        delimiter=separator or "\0",
        skipinitialspace=True,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        escapechar="\\" if quote == "'" else None,
    )
    closing = re.compile(rf"{quote}\s*({re.escape(separator or chr(0))}|$)")
    line = 1
    row_count = quoted_rows = width = 0
    with suppress(csv.Error):
        # Each `break` means that the row which starts at `line` has an open quote.
        for row in reader:
            spans_lines = reader.line_num > line
            if spans_lines and not closing.search(last_line):
                break
            # A quote left open swallows the lines after it, separators and all. In a file that
            # quotes most of its rows, the rows that were swallowed would have closed it.
            quotes_its_rows = quoted_rows > max(row_count / 2, 1)
            if (
                spans_lines
                and not quotes_its_rows
                and _has_swallowed_rows(row, separator, width or len(row))
            ):
                break
            row_count += 1
            if quote and quote in last_line:
                quoted_rows += 1
            if reader.line_num == line and row and row[-1].endswith("\n"):
                break
            if row:
                width = len(row)
                yield line, row
            line = reader.line_num + 1
        else:
            return
    raise _OpenQuote(line)


def _has_swallowed_rows(row: list[str], separator: str, width: int) -> bool:
    """Say whether the lines inside a cell have just the separators of rows of this width."""
    if separator in ("", " "):
        return False
    separators_per_row = max(width - 1, 1)
    for cell in row:
        breaks = cell.count("\n")
        # Two lines of prose may well hold a comma.
        fewest_breaks = 2 if separator == "," and separators_per_row < 3 else 1
        are_rows = all(
            line.count(separator) == separators_per_row for line in cell.split("\n")[1:-1]
        )
        if (
            breaks >= fewest_breaks
            and are_rows
            and cell.count(separator) >= breaks * separators_per_row
        ):
            return True
    return False


def _sample_rows(sample: list[str], separator: str) -> list[list[str]]:
    """Split the sample into rows of cells.

    The sample may end inside a quoted cell, so the rows before an open quote will do if they are
    many.
    """

    def quoted_by(quote: str) -> list[list[str]]:
        rows: list[list[str]] = []
        with suppress(_OpenQuote):
            rows.extend(row for _, row in _rows(sample, separator, quote))
            return rows
        return rows if len(rows) > 20 or not quote else quoted_by("")

    return _read_with_likely_quote(quoted_by, sample, separator)


def _usual_width(rows: list[list[str]]) -> tuple[int, float]:
    """Return the usual number of cells in a row, and the share of the rows that have it."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    width = max(counts, key=lambda width: (counts[width], width), default=1)
    return width, counts[width] / max(len(rows), 1)


def _guess_separator(sample: list[str]) -> str:
    """Return the separator that best makes a table of the sample, or "" for a single column."""
    if _is_one_column_of_numbers(sample):
        return ""
    # A separator scores for rows of equal length, and for cells that are numbers.
    scores = {"": 0.3}
    _, regularity_by_commas = _usual_width(_sample_rows(sample, ","))
    for separator in SEPARATORS:
        rows = _sample_rows(sample, separator)
        width, regularity = _usual_width(rows)
        if width == 1:
            continue
        # In "name,sports" over "Ada,Bike;Golf", the semicolon is inside a cell.
        is_inside_cells = regularity_by_commas == 1 and len(rows[0]) == 1
        if is_inside_cells or (separator == "\t" and _are_tabs_only_spacing(rows)):
            continue
        if separator not in ", " and sum(len(row) > 1 for row in rows) >= 0.6 * len(rows):
            return separator
        cells = [cell for row in rows[-20:] for cell in row[:30]]
        numbers = sum(is_number(cell) and not cell.endswith(",") for cell in cells)
        score = regularity
        if separator == " ":
            # Any prose has spaces, and 1, 2, 3 is separated by its commas.
            has_commas = any(cell.endswith(",") for row in rows[-2:] for cell in row)
            score -= 1.3 if has_commas else 0.3
        if score > 0:
            score += numbers / len(cells)
        scores[separator] = score
    return max(scores, key=scores.__getitem__)


def _is_one_column_of_numbers(sample: list[str]) -> bool:
    """Say whether each line under a lone name is one number, as 3,25 is, and as 1 m is."""
    body = sample[1:]
    if not body or not all(map(is_number, body)) or re.search("[\t;|,]", sample[0]):
        return False
    # "1 200" could be one number. If every line has such a space and no unit, they are two.
    has_spaces = all(" " in line.strip() and not parse_number(tidy(line))[2] for line in body)
    return not has_spaces and "\t" not in body[0]


def _are_tabs_only_spacing(rows: list[list[str]]) -> bool:
    """Say whether tabs only follow another separator, or mix with spaces between numbers."""
    if all(cell.endswith((",", ";")) for row in rows for cell in row[:-1]):
        return True
    spaced = (cell for row in rows for cell in row[:30] if " " in cell and not is_number(cell))
    return 4 * sum(all(map(is_number, cell.split())) for cell in spaced) > len(rows)


def _has_doubled_tabs(sample: list[str]) -> bool:
    """Say whether tabs were doubled to align the columns, and stand for no missing cell.

    The rows then differ in length, but all have the same number of filled cells.
    """
    rows = [
        (len(row), sum(bool(cell.strip()) for cell in row)) for row in _sample_rows(sample, "\t")
    ]
    table = [(length, filled) for length, filled in rows if filled > 1]
    return len({length for length, _ in table}) > 1 and len({filled for _, filled in table}) == 1


def _read_tail(
    text: str, start: int, head: CellGrid, marks: str, line_count: int, progress: Progress
) -> NDArray[Any]:
    """Return the numbers from character `start` on: (rows, columns), as bytes if they fit.

    Raise ValueError unless all are plain numbers. `marks` has the decimal marks that the head
    proves.
    """
    if "%" in head.units:
        # A bare number under per cents must be pointed out.
        raise ValueError
    width = head.codes.shape[1]
    check_size(line_count // 2, width)
    tail: NDArray[Any] = np.empty((line_count, width), np.uint8)
    filled = 0
    for block in _blocks(text, start):
        start += len(block)
        if ("." in block and marks != ".") or _has_leading_zero(block, head.separator):
            raise ValueError
        if block.isspace():
            continue
        has_decimal_commas = marks == "," and head.separator != ","
        lines = _lines(block.replace(",", ".") if has_decimal_commas else block)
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


def _has_leading_zero(block: str, separator: str) -> bool:
    """Say whether any cell is like 007. A block that is not ASCII raises ValueError."""
    letters = np.frombuffer(f"\n{block}".encode("ascii"), np.uint8)
    before, first, second = letters[:-2], letters[1:-1], letters[2:]
    starts = (before == ord(separator or " ")) | (before <= ord(" "))
    return bool((starts & (first == ord("0")) & (second - ord("0") < 10)).any())
