"""Reading the students' names from a class list, for worksheets, handouts and marking.

The list may have a name on each line, or be any table with a column such as "Surname", as a
gradebook has. English and Italian headings are known.
"""

import re

import numpy as np

from neurosim.data.choices import AUTOMATIC, ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid, Indices
from neurosim.data.importing.formats.loading import Source, choose_sheet
from neurosim.data.importing.layout.table_region import find_table
from neurosim.data.preparation.spelling import fold
from neurosim.engine.arithmetic import Array

_NAME_WORD = (
    r"(cog)?nom[ei]|nominativ[oi]|(alunn|alliev|student)[aeio]?(/[aeio])?|students|pupils?"
    r"|(sur|fore|(first|last|given|family|full|middle) ?)?names?"
)
# Such as "Name", "Student's name" and "Cognome e nome".
_NAME_HEADING = re.compile(
    rf"({_NAME_WORD})(('s| e| and| dell[oa']| complet[oi]| of|[ ,/_-]|({_NAME_WORD})))*:?"
)
# Such as the title "Class 3B".
_NOT_A_NAME = re.compile(r"(class[e]?|elenco|list) .*[0-9]|points possible")
# A gradebook has rows about its columns under the header, with these where a surname would be.
_ABOUT_COLUMNS = re.compile(
    r"(due )?dates?|(max(imum)? )?points?( possible)?|class average|open"
    r"|data( di consegna)?|scadenza|punti|punteggio( massimo)?|media( della classe)?|apri"
)
_MOST_ABOUT_COLUMNS = 4


def read_student_names(source: Source, choices: ImportChoices = AUTOMATIC) -> list[str]:
    """Return the students' names in the file's order. A name in several columns is joined."""
    grid = source[choose_sheet(source, choices)]
    header = None if choices.header is False else _header_row(grid, choices)
    codes = _name_cells(grid, header, choices)
    if header is not None:
        top = enumerate(codes[:_MOST_ABOUT_COLUMNS])
        codes = np.delete(
            codes, [row for row, cells in top if _is_about_columns(grid, cells)], axis=0
        )
    # With no header, the comma of "Rossi, Anna" was part of the name.
    joiner = ", " if grid.separator == "," and header is None else " "
    names = []
    for cells in codes:
        name = joiner.join(grid.texts[code] for code in cells if code)
        # Drop the number from "12. Anna Rossi".
        name = re.sub(r"^[0-9]{1,3}[.)]? (?=\D)", "", name)
        if name and not _NOT_A_NAME.match(fold(name)):
            names.append(name)
    return names


def _name_cells(grid: CellGrid, header: int | None, choices: ImportChoices) -> Indices:
    """Return the codes of the cells that hold the names, with a row for each student."""
    if grid.separator == " ":
        # The spaces were those inside the names.
        return grid.codes if header is None else grid.codes[header + 1 :]
    if header is not None:
        table = find_table(grid, choices.but(header=True, header_row=int(grid.lines[header])))
        wordy = np.flatnonzero(grid.wordy[table.codes].any(axis=0)).tolist()
        named = [column for column in wordy if _NAME_HEADING.fullmatch(fold(table.names[column]))]
        return table.codes[:, named or wordy]
    wordy = np.flatnonzero(grid.wordy[grid.codes].any(axis=0)).tolist()
    # A column of single letters or of email addresses is no part of the names.
    name_columns = []
    for column in wordy:
        texts = (grid.texts[code] for code in grid.codes[:, column])
        if any(len(text) > 1 and "@" not in text for text in texts):
            name_columns.append(column)
    return grid.codes[:, name_columns or wordy]


def _is_about_columns(grid: CellGrid, codes: Array) -> bool:
    """Say whether a row's name cells say something like "Due date" or "Class average"."""
    words = " ".join(grid.texts[code] for code in codes if code)
    return bool(_ABOUT_COLUMNS.fullmatch(fold(words)))


def _header_row(grid: CellGrid, choices: ImportChoices) -> int | None:
    """Return the header's row, or None.

    A list has no numbers to show where it starts, so the header is known by words such as "Name".
    """
    for row in range(min(len(grid.codes), 20)):
        cells = [" ".join(grid.row(row))] if grid.separator == " " else grid.row(row)
        is_chosen = grid.lines[row] == choices.header_row
        if is_chosen or (
            not choices.header_row and any(map(_NAME_HEADING.fullmatch, map(fold, cells)))
        ):
            return row
    return 0 if choices.header else None
