"""Cells from xlsx, xls and ods workbooks, measured before they are unpacked."""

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
    gather,
    no_table,
    part,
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
    merged: list[Merged]
    widths: Widths


def read_workbook(raw: bytes, progress: Progress) -> dict[str, CellGrid]:
    """Every visible sheet, by name."""
    sheets = {}
    for index, (name, rows, count) in enumerate(_sheets(raw)):
        share = part(progress, index / count, (index + 1) / count)
        sheets[name] = gather(rows.items(), max(rows, default=0), share)
        sheets[name].is_sheet = True
    return sheets


def _sheets(raw: bytes) -> Iterator[tuple[str, dict[int, list[Raw]], int]]:
    """Each sheet's name, its rows that are not blank by number, and how many sheets there are."""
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
            filled = {n: list(map(_raw, row)) for n, row in rows if row.count("") < len(row)}
            _pad(filled, ods[name].widths if name in ods else widths.get(name, {}))
            _fill_down(filled, ods[name].merged if name in ods else sheet.merged_cell_ranges or ())
            yield name, filled, len(names)
    except (InputError, KeyboardInterrupt, GeneratorExit):
        raise
    # A damaged file raises many things, and a panic in Calamine is no Exception.
    except BaseException as error:
        raise InputError(
            tr("This file is not a workbook, or it is damaged or protected by a password.")
        ) from error


def _pad(rows: dict[int, list[Raw]], widths: Widths) -> None:
    """Write each whole number that shows leading zeros as it is shown."""
    for (row, column), width in widths.items():
        cells = rows.get(row + 1, [])
        cell = cells[column] if column < len(cells) else ""
        if isinstance(cell, float) and cell.is_integer() and cell >= 0:
            cells[column] = f"{int(cell):0{width}}"


def _fill_down(rows: dict[int, list[Raw]], merged: Iterable[Merged]) -> None:
    """A cell that is merged over several rows belongs to each of them."""
    numbers, room = list(rows), MOST_SHEET_CELLS
    for (top, column), (bottom, _) in merged:
        covered = numbers[bisect_right(numbers, top + 1) : bisect_right(numbers, bottom + 1)]
        # Only ranges that overlap could cover more.
        if (room := room - len(covered)) < 0:
            raise ValueError
        if column < len(rows.get(top + 1, ())):
            for number in covered:
                rows[number][column] = rows[top + 1][column]


def _raw(cell: object) -> Raw:
    if isinstance(cell, bool):
        return str(cell).upper()
    return float(cell) if isinstance(cell, int | float) else str(cell)


def _inspect(raw: bytes) -> tuple[list[_OdsSheet], dict[str, Widths]]:
    """Refuse what is too large. Return what Calamine leaves out, of an ods and of an xlsx."""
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
            is_ods = info.filename == "content.xml"
            check_size(*_ods_extent(xml, sheets) if is_ods else _xlsx_extent(xml), MOST_SHEET_CELLS)
        return sheets, xlsx_widths(archive)


def _too_large() -> InputError:
    return InputError(
        tr(
            "The workbook is too large: the limit is {size} MB unpacked. Save the table as CSV.",
            size=MOST_UNPACKED // 10**6,
        )
    )


def _xlsx_extent(xml: bytes) -> tuple[int, int]:
    rows, letters = 0, set()
    for match in _XLSX_CELL.finditer(xml):
        rows = max(rows, int(match[2]))
        letters.add(match[1][:8].upper())
    return rows, max(map(column_number, letters), default=0)


def _ods_extent(xml: bytes, sheets: list[_OdsSheet]) -> tuple[int, int]:
    """The rows of all sheets and their widest row. A few bytes may stand for millions of cells.

    Each sheet is added to `sheets`.
    """
    above = rows = columns = top = row = column = spaces = 0
    for match in _ODS_TAG.finditer(xml):
        repeat = _ODS_REPEAT.search(match[3])
        times = int(repeat[1]) if repeat else 1
        if match[2]:
            spaces += times
        elif match[1] == b"-row":
            top, row, column = row, row + times, 0
        elif match[1] == b"-cell":
            if (span := _ODS_SPAN.search(match[3])) and sheets:
                sheets[-1].merged.append(((row - 1, column), (row + int(span[1]) - 2, column)))
            if (width := ods_width(xml, match.end())) and sheets:
                check_size(len(sheets[-1].widths) + (row - top) * times, 1, MOST_SHEET_CELLS)
                places = product(range(top, row), range(column, column + times))
                sheets[-1].widths.update(dict.fromkeys(places, width))
            column += times
            if b"value" in match[3]:
                rows, columns = above + row, max(columns, column)
        else:
            above, row = rows, 0
            sheets.append(_OdsSheet([], {}))
    if spaces > MOST_SHEET_CELLS:
        raise _too_large()
    return rows, columns
