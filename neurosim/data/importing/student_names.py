"""The students' names, from a class list: a name on each line, or a table of any kind."""

import re

import numpy as np

from neurosim.data.choices import AUTOMATIC, ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid
from neurosim.data.importing.formats.loading import Source, choose_sheet
from neurosim.data.importing.layout.table_region import find_table
from neurosim.data.preparation.spelling import fold
from neurosim.engine.arithmetic import Array

_WORD = (
    r"(cog)?nom[ei]|nominativ[oi]|(alunn|alliev|student)[aeio]?(/[aeio])?|students|pupils?"
    r"|(sur|fore|(first|last|given|family|full|middle) ?)?names?"
)
_HEADING = re.compile(rf"({_WORD})(('s| e| and| dell[oa']| complet[oi]| of|[ ,/_-]|({_WORD})))*:?")
_NO_NAME = re.compile(r"(class[e]?|elenco|list) .*[0-9]|points possible")
# A gradebook has rows about its columns under the header, with these where a surname would be.
_ABOUT_COLUMNS = re.compile(
    r"(due )?dates?|(max(imum)? )?points?( possible)?|class average|open"
    r"|data( di consegna)?|scadenza|punti|punteggio( massimo)?|media( della classe)?|apri"
)
_MOST_ABOUT_COLUMNS = 4


def names_in(source: Source, choices: ImportChoices = AUTOMATIC) -> list[str]:
    grid = source[choose_sheet(source, choices)]
    rows, columns = grid.codes, np.flatnonzero(grid.wordy[grid.codes].any(axis=0))
    header = None if choices.header is False else _header(grid, choices)
    if grid.separator == " ":
        # The spaces were those inside the names.
        rows, columns = rows[0 if header is None else header + 1 :], np.arange(rows.shape[1])
    elif header is not None:
        line = int(grid.lines[header])
        table = find_table(grid, choices.but(header=True, header_row=line))
        named = [i for i, name in enumerate(table.names) if _HEADING.fullmatch(fold(name))]
        worded = np.flatnonzero(grid.wordy[table.codes].any(axis=0)).tolist()
        rows, columns = table.codes, np.array([i for i in named if i in worded] or worded, int)
    else:
        # A column of single letters or of addresses is no part of the names.
        texts = {k: [grid.texts[code] for code in rows[:, k]] for k in columns.tolist()}
        own = [k for k, each in texts.items() if any(len(t) > 1 and "@" not in t for t in each)]
        columns = np.array(own or columns, int)
    if header is not None:
        top = enumerate(rows[:_MOST_ABOUT_COLUMNS, columns])
        rows = np.delete(rows, [k for k, row in top if _is_about_columns(grid, row)], axis=0)
    joint = ", " if grid.separator == "," and header is None else " "
    names = (joint.join(grid.texts[code] for code in row if code) for row in rows[:, columns])
    names = (re.sub(r"^[0-9]{1,3}[.)]? (?=\D)", "", name) for name in names)
    return [name for name in names if name and not _NO_NAME.match(fold(name))]


def _is_about_columns(grid: CellGrid, codes: Array) -> bool:
    words = " ".join(grid.texts[code] for code in codes if code)
    return bool(_ABOUT_COLUMNS.fullmatch(fold(words)))


def _header(grid: CellGrid, choices: ImportChoices) -> int | None:
    """Among names alone, only its words tell a header from the first student."""
    for row in range(min(len(grid.codes), 20)):
        cells = [" ".join(grid.row(row))] if grid.separator == " " else grid.row(row)
        is_chosen = grid.lines[row] == choices.header_row
        if is_chosen or (not choices.header_row and any(map(_HEADING.fullmatch, map(fold, cells)))):
            return row
    return 0 if choices.header else None
