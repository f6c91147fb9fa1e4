"""Reading the cells of xlsx, xls and ods workbooks, through the Calamine library.

An xlsx or ods file is a zip archive of XML. That XML is scanned first, to refuse a small file that
would unpack to a huge table, and to find what Calamine leaves out: leading zeros, and the merged
cells of an ods.
"""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from neurosim.data.importing.formats.cell_grid import (
    CellGrid,
    Progress,
    check_size,
    grid_from_rows,
    no_table,
    scaled_progress,
)
from neurosim.data.importing.formats.padded_cells import (
    Widths,
    column_number,
    ods_width,
    xlsx_widths,
)
from neurosim.data.preparation.cells import Raw
from neurosim.language import InputError, tr

# Calamine holds every cell of a sheet's bounding box, empty or not.
MOST_SHEET_CELLS = 10_000_000
MOST_UNPACKED = 400_000_000

_XLSX_CELL = re.compile(rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]+)(\d+)["'][^<>]*(?<!/)>""")
_ODS_TAG = re.compile(rb"<(?:table:(?:covered-)?table(-row|-cell|)|text:(s))(?=[\s/>])([^<>]*)>")
_ODS_REPEAT = re.compile(rb"""(?:-repeated|text:c)=["'](\d+)""")
_ODS_SPAN = re.compile(rb"""rows-spanned=["'](\d+)""")

# The row and the column, from 0, of a range's first cell and of its last.
Merged = tuple[tuple[int, int], tuple[int, int]]


class _OdsSheet(NamedTuple):
    """The merged cells and the zero-padded cells of one sheet of an ods file."""

    merged: list[Merged]
    widths: Widths


def read_workbook(raw: bytes, progress: Progress) -> dict[str, CellGrid]:
    """Return every visible sheet, by name."""
    sheets = {}
    for index, (name, rows, count) in enumerate(_sheets(raw)):
        share = scaled_progress(progress, index / count, (index + 1) / count)
        sheets[name] = grid_from_rows(rows.items(), max(rows, default=0), share)
        sheets[name].is_sheet = True
    return sheets


def _sheets(raw: bytes) -> Iterator[tuple[str, dict[int, list[Raw]], int]]:
    """Yield each sheet's name, its filled rows by line number, and the number of sheets."""
    try:
        ods_sheets, widths = _inspect(raw) if raw.startswith(b"PK") else ([], {})
        book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
        names = [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]
        ods = dict(zip(book.sheet_names, ods_sheets, strict=False))
        for name in names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=not ods)
            check_size(sheet.total_height, sheet.total_width, MOST_SHEET_CELLS)
            rows = enumerate(sheet.to_python(skip_empty_area=False), 1)
            filled = {
                line: list(map(_raw_cell, row)) for line, row in rows if row.count("") < len(row)
            }
            _restore_leading_zeros(
                filled, ods[name].widths if name in ods else widths.get(name, {})
            )
            _fill_merged_cells(
                filled, ods[name].merged if name in ods else sheet.merged_cell_ranges or ()
            )
            yield name, filled, len(names)
    except (InputError, KeyboardInterrupt, GeneratorExit):
        raise
    # A damaged file raises many things, and a panic in Calamine is no Exception.
    except BaseException as error:
        raise InputError(
            tr("This file is not a workbook, or it is damaged or protected by a password.")
        ) from error


def _restore_leading_zeros(rows: dict[int, list[Raw]], widths: Widths) -> None:
    """Write each whole number that shows leading zeros as it is shown."""
    for (row, column), width in widths.items():
        cells = rows.get(row + 1, [])
        cell = cells[column] if column < len(cells) else ""
        if isinstance(cell, float) and cell.is_integer() and cell >= 0:
            cells[column] = f"{int(cell):0{width}}"


def _fill_merged_cells(rows: dict[int, list[Raw]], merged: Iterable[Merged]) -> None:
    """Copy a cell that is merged over several rows into each of them."""
    lines = list(rows)
    cells_left = MOST_SHEET_CELLS
    for (top, column), (bottom, _) in merged:
        covered = lines[bisect_right(lines, top + 1) : bisect_right(lines, bottom + 1)]
        cells_left -= len(covered)
        if cells_left < 0:
            # Only ranges that overlap could cover so many, so the file is damaged.
            raise ValueError
        if column < len(rows.get(top + 1, ())):
            for line in covered:
                rows[line][column] = rows[top + 1][column]


def _raw_cell(cell: object) -> Raw:
    """Return a cell as a float if it is a number, and otherwise as text."""
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(cell) if isinstance(cell, int | float) else str(cell)


def _inspect(raw: bytes) -> tuple[list[_OdsSheet], dict[str, Widths]]:
    """Refuse an archive that is too large. Return an ods's sheets and an xlsx's padded cells."""
    sheets: list[_OdsSheet] = []
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        parts = archive.infolist()
        if sum(info.file_size for info in parts) > MOST_UNPACKED:
            raise _too_large()
        if "xl/workbook.bin" in archive.namelist():
            raise no_table()
        for info in parts:
            with archive.open(info) as file:
                xml = file.read(info.file_size)
            if info.filename == "content.xml":
                rows, columns = _ods_extent(xml, sheets)
            else:
                rows, columns = _xlsx_extent(xml)
            check_size(rows, columns, MOST_SHEET_CELLS)
        return sheets, xlsx_widths(archive)


def _too_large() -> InputError:
    return InputError(
        tr(
            "The workbook is too large: the limit is {size} MB unpacked. Save the table as CSV.",
            size=MOST_UNPACKED // 10**6,
        )
    )


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    """Return the last row and the last column, from 1, that have a cell in this XML."""
    rows, letters = 0, set()
    for match in _XLSX_CELL.finditer(xml):
        rows = max(rows, int(match[2]))
        letters.add(match[1][:8].upper())
    return rows, max(map(column_number, letters), default=0)


def _ods_extent(xml: bytes, sheets: list[_OdsSheet]) -> tuple[int, int]:
    """Return the number of rows in all the sheets and the widest row. Add each sheet to `sheets`.

    A tag may say that it is repeated, so a few bytes can stand for millions of cells or spaces.
    """
    rows = columns = spaces = rows_in_earlier_sheets = 0
    # The current row tag stands for the rows from `row_start` up to, but not including, `row_end`.
    row_start = row_end = column = 0
    for match in _ODS_TAG.finditer(xml):
        tag_ending, is_space, attributes = match.groups()
        repeat = _ODS_REPEAT.search(attributes)
        times = int(repeat[1]) if repeat else 1
        if is_space:
            spaces += times
        elif tag_ending == b"-row":
            row_start = row_end
            row_end += times
            column = 0
        elif tag_ending == b"-cell":
            if (span := _ODS_SPAN.search(attributes)) and sheets:
                top = row_end - 1
                sheets[-1].merged.append(((top, column), (top + int(span[1]) - 1, column)))
            if (width := ods_width(xml, match.end())) and sheets:
                padded_count = len(sheets[-1].widths) + (row_end - row_start) * times
                check_size(padded_count, 1, MOST_SHEET_CELLS)
                places = product(range(row_start, row_end), range(column, column + times))
                sheets[-1].widths.update(dict.fromkeys(places, width))
            column += times
            if b"value" in attributes:
                rows = rows_in_earlier_sheets + row_end
                columns = max(columns, column)
        else:
            # A new sheet starts.
            rows_in_earlier_sheets = rows
            row_end = 0
            sheets.append(_OdsSheet([], {}))
    if spaces > MOST_SHEET_CELLS:
        raise _too_large()
    return rows, columns
