"""Opening a file or pasted text, and handing it to the reader of its format.

`load` and `load_text` return the raw cells of a table. `load_plain` returns prose instead, for a
network that learns to write.
"""

import os
import re
import stat
from collections.abc import Mapping

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion, position
from neurosim.data.importing.formats.cell_grid import CellGrid, Progress, no_table
from neurosim.data.importing.formats.declared_columns import is_arff, read_arff
from neurosim.data.importing.formats.delimited import read_delimited
from neurosim.data.text.data import MOST_LETTERS, too_long_error
from neurosim.data.text.prose import seems_prose
from neurosim.language import InputError, tr
from neurosim.language.file_errors import cannot_open
from neurosim.language.user_text import first_few, text_of

# A file's sheets, by name. Text has one sheet, whose name is empty.
Source = Mapping[str, CellGrid]
Path = str | os.PathLike[str]

# These are for file dialogs only. A file is read by what it holds, whatever its name.
SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".arff", ".xlsx", ".xls", ".ods")
TEXT_SUFFIXES = (".txt", ".md", ".text", ".srt", ".vtt")
MOST_BYTES = 500_000_000

# The first bytes of a zip archive (xlsx, ods) and of an old Office file (xls).
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x00-\x08]")
# The start of a web page, XML, JSON, PDF or RTF.
_NO_TABLE = re.compile(r"\s*(<[!?]|<html|<table|[{\[]\s*[\"{\[]|%PDF|\{\\rtf)", re.I)


def load(path: Path, progress: Progress | None = None) -> Source:
    """Return the sheets of a workbook, or the one sheet of a text file."""
    raw = _read_bytes(path)
    if not raw:
        raise InputError(tr("The file is empty."))
    if raw.startswith(_WORKBOOK_SIGNATURES):
        from neurosim.data.importing.formats.workbook import read_workbook

        return read_workbook(raw, progress or _ignore_progress)
    if not (text := text_of(raw)):
        raise no_table()
    del raw
    return load_text(text, progress)


def is_plain_text(path: Path) -> bool:
    """Say whether a file is meant as prose, and not as a table.

    A PDF or a word processor's file counts as prose, so that `load_plain` can say how to convert
    it.
    """
    suffix = os.path.splitext(path)[1].lower()
    if suffix in (".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".epub"):
        return True
    if suffix not in (*TEXT_SUFFIXES, "") or not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            start = file.read(100_000)
    except OSError as error:
        raise cannot_open(path, error) from error
    return not start.startswith(_WORKBOOK_SIGNATURES) and seems_prose(text_of(start))


def load_plain(path: Path) -> str:
    """Return the text of a file of prose. Refuse one that is too long or is not plain text."""
    if os.path.isfile(path) and os.path.getsize(path) > 4 * MOST_LETTERS:
        raise too_long_error()
    raw = _read_bytes(path)
    if raw.startswith((*_WORKBOOK_SIGNATURES, b"%PDF", b"{\\rtf")):
        raise InputError(
            tr(
                "This is a PDF or a word processor's file. Save it as plain text (.txt), "
                "or copy its text and paste it."
            )
        )
    if _CONTROL.search(text := text_of(raw), 0, 100_000) or (raw and not text):
        raise InputError(tr("This file is not plain text."))
    return text


def load_text(text: str, progress: Progress | None = None) -> Source:
    """Return the one sheet of a table that is given as delimited text or as ARFF."""
    if _NO_TABLE.match(text, 0, 1000):
        raise no_table()
    if control := _CONTROL.search(text, 0, 100_000):
        line = text.count("\n", 0, control.start()) + 1
        raise InputError(
            tr("This is not a table of text: line {line} holds binary data.", line=line)
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    read = read_arff if is_arff(text) else read_delimited
    return {"": read(text.removeprefix("\ufeff"), progress or _ignore_progress)}


def choose_sheet(source: Source, choices: ImportChoices) -> str:
    """Return the name of the sheet that the user chose, or that looks most like a table.

    Raise Ambiguous if several hold a table.
    """
    names = list(source)
    if choices.sheet is not None and names != [""]:
        index = position(choices.sheet, names)
        if index is None:
            raise InputError(
                tr(
                    "There is no sheet “{name}”. The sheets are {all}.",
                    name=choices.sheet,
                    all=first_few(names),
                )
            )
        return names[index]
    if not names:
        raise no_table()
    ranks = {name: _table_likeness(grid) for name, grid in source.items()}
    best = [name for name in names if ranks[name] == max(ranks.values())]
    has_several_rows, _, _ = ranks[best[0]]
    if len(best) > 1 and has_several_rows:
        question = tr("Several sheets hold a table. Which one has the examples?")
        raise Ambiguous(
            [ImportQuestion(question, [ImportAnswer(name, "--sheet", name) for name in best])]
        )
    return best[0]


def _table_likeness(grid: CellGrid) -> tuple[bool, bool, bool]:
    """Return a sort key that ranks a sheet with a table above a page of notes."""
    wide_rows = int(((grid.codes > 0).sum(axis=1) > 1).sum())
    rows_with_numbers = int(grid.numeric[grid.codes].any(axis=1).sum())
    return (
        wide_rows > 1,
        wide_rows > 3 or rows_with_numbers > 1,
        bool(wide_rows or rows_with_numbers),
    )


def _read_bytes(path: Path) -> bytes:
    try:
        status = os.stat(path)
        if status.st_size > MOST_BYTES:
            size = MOST_BYTES // 10**6
            raise InputError(tr("The file is too large: the limit is {size} MB.", size=size))
        if not stat.S_ISREG(status.st_mode):
            raise InputError(tr("“{path}” is not a file.", path=os.fspath(path)))
        with open(path, "rb") as file:
            return file.read()
    except OSError as error:
        raise cannot_open(path, error) from error


def _ignore_progress(share: float) -> None:
    """Do nothing, for a caller that shows no progress."""
