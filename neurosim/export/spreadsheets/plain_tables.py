"""Any plain table as a CSV file or a workbook, in which text stays text."""

import contextlib
import csv
import io
import math
import os
import tempfile
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from neurosim.language import InputError, show_count, show_full, tr
from neurosim.language.translation import current
from neurosim.language.user_text import spreadsheet_text
from neurosim.project.files.safe_writing import Path, replacing

# Each cell is a text, a number or None. The first row is the header.
Table = Iterable[Sequence[Any]]

# These are the limits of the .xlsx format.
_MOST_ROWS = 2**20
MOST_COLUMNS = 2**14
HEADER_STYLE = {"bold": True, "bottom": 1, "bg_color": "#EEF1F5"}


def write_table(path: Path, header: Sequence[str], rows: Table) -> None:
    """Write a table as CSV or as a workbook, as the path's extension says."""
    writer = WRITERS.get(os.path.splitext(path)[1].lower())
    if writer is None:
        raise unknown_suffix(path, WRITERS)
    writer(path, chain([header], rows))


def unknown_suffix(path: Path, known: Iterable[str]) -> InputError:
    """Return the error for a path that ends in none of the known extensions."""
    return InputError(
        tr("“{path}” must end in one of: {all}.", path=os.fspath(path), all=", ".join(known))
    )


def write_csv(path: Path, rows: Table) -> None:
    """Write CSV with the separators that a spreadsheet in the user's language expects."""

    def cell_text(cell: Any) -> str:
        if cell is None or isinstance(cell, str):
            return spreadsheet_text(cell or "")
        return show_full(cell)

    with replacing(path) as file:
        text = io.TextIOWrapper(file, "utf-8-sig", errors="replace", newline="")
        try:
            writer = csv.writer(text, delimiter=current().list_mark.strip())
            writer.writerows(map(cell_text, row) for row in rows)
        finally:
            text.detach()


@contextlib.contextmanager
def workbook(path: Path) -> Iterator[Any]:
    """Open an XlsxWriter workbook that streams its rows, so they must be written in order."""
    import xlsxwriter

    with (
        replacing(path) as file,
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
    ):
        # XlsxWriter leaves its zip open when it fails. One in memory can always be closed later.
        zip_in_memory = io.BytesIO()
        book = xlsxwriter.Workbook(zip_in_memory, {"constant_memory": True, "tmpdir": scratch})
        try:
            # With a fixed date, the same table gives the same bytes.
            book.set_properties({"created": datetime(2000, 1, 1)})
            yield book
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            cause = error.args[0]
            # These frames hold the zip, which must be closed while `zip_in_memory` is still open.
            traceback.clear_frames(cause.__traceback__)
            raise cause from error
        finally:
            _close_scratch_files(book)
        file.write(zip_in_memory.getbuffer())


def _close_scratch_files(book: Any) -> None:
    """Close what a failed workbook left open, or Python would report the failure once more."""
    for sheet in book.worksheets():
        for scratch_file in (sheet.fh, sheet.row_data_fh):
            with contextlib.suppress(OSError):
                scratch_file.close()


def write_cell(sheet: Any, row: int, column: int, cell: Any, style: Any = None) -> None:
    """Write a text or a finite number, never as a formula. Anything else leaves the cell empty."""
    if isinstance(cell, str):
        # XlsxWriter would take <r>…</r> for its own markup.
        sheet.write_string(row, column, cell + (" " if cell.endswith("</r>") else ""), style)
    elif cell is not None and math.isfinite(cell):
        sheet.write_number(row, column, float(cell), style)


def _write_xlsx(path: Path, rows: Table) -> None:
    with workbook(path) as book:
        sheet = book.add_worksheet(tr("Table"))
        header = book.add_format(HEADER_STYLE)
        sheet.freeze_panes(1, 0)
        widths: dict[int, int] = {}
        for number, row in enumerate(rows):
            if number >= _MOST_ROWS or len(row) > MOST_COLUMNS:
                raise InputError(
                    tr(
                        "A workbook holds {rows} rows and {columns} columns. Save it as CSV.",
                        rows=show_count(_MOST_ROWS),
                        columns=show_count(MOST_COLUMNS),
                    )
                )
            for column, cell in enumerate(row):
                write_cell(sheet, number, column, cell, header if number == 0 else None)
                if isinstance(cell, str):
                    widths[column] = max(widths.get(column, 8), min(len(cell), 50))
        for column, width in widths.items():
            sheet.set_column(column, column, width + 2)


WRITERS: dict[str, Callable[[Path, Table], None]] = {".csv": write_csv, ".xlsx": _write_xlsx}
