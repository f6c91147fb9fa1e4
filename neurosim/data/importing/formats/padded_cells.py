"""The cells of a workbook that are formatted with leading zeros, as postal codes are.

Such a cell holds the number 184 and shows 00184. Calamine, the library that reads workbooks, gives
only the number, so the formats are looked up here in the workbook's XML.
"""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

# By row and column, from 0: how many digits a cell shows.
Widths = dict[tuple[int, int], int]

_XLSX_CELL = re.compile(rb"<(?:\w+:)?c\s([^<>]*)(?<!/)>")
_PLACE = re.compile(rb"""\br=["']([A-Z]{1,3})(\d+)""")
_STYLE = re.compile(rb"""\bs=["'](\d+)""")
_ODS_PADDED = re.compile(rb"\s*<text:p>(0[0-9]{1,29})</text:p>")


def xlsx_widths(archive: zipfile.ZipFile) -> dict[str, Widths]:
    """Return the padded cells of each sheet, by the sheet's name."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    # A format such as 00000 pads to five digits. A cell names a style, and the style a format.
    format_widths = {}
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        code = number_format.get("formatCode", "")
        if re.fullmatch("0{2,30}", code):
            format_widths[number_format.get("numFmtId")] = len(code)
    style_widths = {
        index: format_widths[style.get("numFmtId")]
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if style.get("numFmtId") in format_widths
    }
    if not style_widths:
        return {}
    return {
        name: dict(_padded_cells(archive.read(part), style_widths))
        for name, part in _sheet_parts(archive)
    }


def ods_width(xml: bytes, after_tag: int) -> int:
    """Return how many digits the cell that starts here shows, or 0 if it has no leading zero."""
    shown = _ODS_PADDED.match(xml, after_tag)
    return len(shown[1]) if shown else 0


def _sheet_parts(archive: zipfile.ZipFile) -> Iterator[tuple[str, str]]:
    """Yield each sheet's name, and the name of the part of the archive that holds it."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
        yield sheet.get("name", ""), posixpath.join("/xl", targets[link]).lstrip("/")


def _padded_cells(
    xml: bytes, style_widths: dict[int, int]
) -> Iterator[tuple[tuple[int, int], int]]:
    """Yield the (row, column) and the width of each cell of a sheet that has a padding style."""
    for cell in _XLSX_CELL.finditer(xml):
        style = _STYLE.search(cell[1])
        if style and int(style[1]) in style_widths and (place := _PLACE.search(cell[1])):
            yield (int(place[2]) - 1, column_number(place[1]) - 1), style_widths[int(style[1])]


def column_number(letters: bytes) -> int:
    """Return 1 for column A, and 27 for column AA."""
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters)))
