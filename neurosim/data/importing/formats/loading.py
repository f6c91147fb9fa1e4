"""The first stage of reading: from a file or pasted text to sheets of raw cells."""

import os
import re
import stat
from collections.abc import Mapping

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportChoices, ImportQuestion, position
from neurosim.data.importing.formats.cell_grid import CellGrid, Progress, no_table
from neurosim.data.importing.formats.declared_columns import is_arff, read_arff
from neurosim.data.importing.formats.delimited import read_delimited
from neurosim.data.text.data import MOST_LETTERS, too_long
from neurosim.data.text.prose import seems_prose
from neurosim.language import InputError, tr
from neurosim.language.file_errors import cannot_open
from neurosim.language.user_text import few, text_of

# Sheets by name. Text has one sheet, whose name is empty.
Source = Mapping[str, CellGrid]
Path = str | os.PathLike[str]

# For file dialogs. A file is read by what it holds, whatever its name.
SUFFIXES = (".csv", ".tsv", ".txt", ".data", ".dat", ".tab", ".arff", ".xlsx", ".xls", ".ods")
TEXT_SUFFIXES = (".txt", ".md", ".text", ".srt", ".vtt")
MOST_BYTES = 500_000_000

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_CONTROL = re.compile(r"[\x00-\x08]")
# A web page, XML, JSON, PDF or RTF.
_NO_TABLE = re.compile(r"\s*(<[!?]|<html|<table|[{\[]\s*[\"{\[]|%PDF|\{\\rtf)", re.I)


def load(path: Path, progress: Progress | None = None) -> Source:
    """`progress` is told the share done, and may raise to cancel."""
    raw = _bytes(path)
    if not raw:
        raise InputError(tr("The file is empty."))
    if raw.startswith(_WORKBOOKS):
        from neurosim.data.importing.formats.workbook import read_workbook

        return read_workbook(raw, progress or _quiet)
    if not (text := text_of(raw)):
        raise no_table()
    del raw
    return load_text(text, progress)


def is_plain_text(path: Path) -> bool:
    """Rather than a table. A PDF or a word processor's file is meant as text too."""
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
    return not start.startswith(_WORKBOOKS) and seems_prose(text_of(start))


def load_plain(path: Path) -> str:
    """A file of plain text, to be learned as it is."""
    if os.path.isfile(path) and os.path.getsize(path) > 4 * MOST_LETTERS:
        raise too_long()
    raw = _bytes(path)
    if raw.startswith((*_WORKBOOKS, b"%PDF", b"{\\rtf")):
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
    return {"": read(text.removeprefix("\ufeff"), progress or _quiet)}


def choose_sheet(source: Source, choices: ImportChoices) -> str:
    """The sheet asked for, or the only one that holds a table."""
    names = list(source)
    if choices.sheet is not None and names != [""]:
        index = position(choices.sheet, names)
        if index is None:
            raise InputError(
                tr(
                    "There is no sheet “{name}”. The sheets are {all}.",
                    name=choices.sheet,
                    all=few(names),
                )
            )
        return names[index]
    if not names:
        raise no_table()
    ranks = {name: _likeness(grid) for name, grid in source.items()}
    best = [name for name in names if ranks[name] == max(ranks.values())]
    if len(best) > 1 and ranks[best[0]][0]:
        question = tr("Several sheets hold a table. Which one has the examples?")
        raise Ambiguous(
            [ImportQuestion(question, [ImportAnswer(name, "--sheet", name) for name in best])]
        )
    return best[0]


def _likeness(grid: CellGrid) -> tuple[bool, bool, bool]:
    """How much a sheet looks like a table, and not like a page of notes."""
    rows = int(((grid.codes > 0).sum(axis=1) > 1).sum())
    numbers = int(grid.numeric[grid.codes].any(axis=1).sum())
    return rows > 1, rows > 3 or numbers > 1, bool(rows or numbers)


def _bytes(path: Path) -> bytes:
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


def _quiet(share: float) -> None:
    """Progress that nobody watches."""
