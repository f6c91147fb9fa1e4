"""Finding the table among a sheet's cells, without the titles, totals and footnotes around it.

    Marks of class 3B         a title
    name   maths  art         the header
    Ada    8      7           an example
    Bo     6      9           an example
    Mean   7      8           a summary row
    Source: the register      a footnote

`cell_grid` explains codes, rows, lines, the tail, and numeric and wordy cells.
"""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import ImportChoices
from neurosim.data.importing.formats.cell_grid import CellGrid, ColumnHeading, Indices, no_table
from neurosim.data.importing.formats.declared_columns import wrong_cell_count
from neurosim.data.importing.layout.header import (
    TOP_ROWS,
    is_comment,
    is_units_row,
    names_the_index,
    read_header,
    table_start,
    with_units,
)
from neurosim.data.importing.layout.total_rows import summary_rows
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.data.sentences.detecting import are_sentences
from neurosim.language import InputError, tr, trn
from neurosim.language.user_text import first_few, short

# A footnote has a colon, is long, or starts with * or a bracket.
_REMARK = re.compile(r":|.{30}|^[*(]")
_MOST_TITLES = 10_000


@dataclass
class TableRegion:
    """The part of a grid that holds examples: the rows in `codes`, then the grid's tail."""

    grid: CellGrid
    # Shape (examples, columns).
    codes: Indices
    # The line in the file of each row of `codes`.
    lines: Indices
    columns: list[ColumnHeading]
    # The line of its names. It is None if there are none, and 0 if the source declares them.
    header: int | None
    notes: list[str]
    # Whether rows that sum up the others were left out.
    has_totals: bool = False
    # Its first column has no name, as when a program has saved its rows' numbers.
    has_index: bool = False

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def proven_marks(self) -> str:
        """The decimal marks that its cells prove."""
        return self.grid.proven_marks(self.codes)

    def texts(self, index: int) -> list[str]:
        """Return the cells of a column as they are written."""
        head = [self.grid.texts[code] for code in self.codes[:, index].tolist()]
        tail = self.grid.tail[:, index].tolist() if len(self.grid.tail) else []
        return head + [tidy(float(number)) for number in tail]

    def __len__(self) -> int:
        return len(self.codes) + len(self.grid.tail)


def find_table(
    grid: CellGrid,
    choices: ImportChoices,
    expected: Collection[str] = (),
    inputs: Mapping[str, bool] = {},
) -> TableRegion:
    """Find the header and the examples among a sheet's cells.

    For new examples, `expected` has the project's folded names, which give the header away, and
    `inputs` says of each input's folded name whether it holds words.
    """
    if not len(grid.codes):
        raise no_table()
    grid = grid.for_decimal_mark(choices.decimal)
    if grid.declared:
        return _declared_table(grid, choices)
    start, has_header = table_start(grid, choices, expected)
    columns, first = read_header(grid, start) if has_header else ([], start)
    is_example = _possible_examples(grid, range(start, first))
    if (
        has_header
        and first < len(is_example)
        and not is_example[first]
        and is_units_row(grid, first)
    ):
        columns = with_units(columns, grid.row(first))
    if has_header and names_the_index(grid, first):
        columns[0] = ColumnHeading(grid.row(first)[0])
        is_example[first] = False
        first += 1
    header_rows = range(start, first)
    has_totals = _drop_totals_and_footnotes(grid, is_example, choices)
    if inputs and not choices.totals:
        is_example |= _rows_with_inputs(grid, header_rows, columns, inputs)
    rows = np.flatnonzero(is_example)
    if not len(rows):
        raise InputError(tr("The table has a header, but no examples under it."))

    is_skipped = ~is_example
    is_skipped[start:first] = False
    notes = [_skipped_note(grid, np.flatnonzero(is_skipped))] if is_skipped.any() else []
    if has_header and grid.separator and _has_row_names(grid, start, rows):
        columns = [ColumnHeading(""), *columns[:-1]]
    elif grid.separator:
        notes += _check_lengths(grid, rows, start if has_header else None)

    # A column with neither a name nor any value is dropped.
    codes = grid.codes[rows]
    is_kept = np.logical_or(codes.any(axis=0), len(grid.tail) > 0)
    if has_header:
        is_kept |= [bool(column.name) for column in columns]
        columns = [column for column, keep in zip(columns, is_kept, strict=True) if keep]
    else:
        names = [*(f"x{number}" for number in range(1, int(is_kept.sum()))), "y"]
        columns = [ColumnHeading(name) for name in names]
        notes.append(tr("The file has no header: the columns are {names}.", names=first_few(names)))
    return TableRegion(
        grid=grid,
        codes=codes if is_kept.all() else codes[:, is_kept],
        lines=grid.lines[rows],
        columns=_with_unique_names(columns),
        header=int(grid.lines[start]) if has_header else None,
        notes=notes,
        has_totals=has_totals,
        has_index=not columns[0].name,
    )


def _drop_totals_and_footnotes(
    grid: CellGrid, is_example: NDArray[np.bool_], choices: ImportChoices
) -> bool:
    """Clear `is_example` for footnotes and summary rows. Return whether any summary was found."""
    if len(grid.tail) or not is_example.any():
        return False
    is_example[_first_footnote(grid, np.flatnonzero(is_example)) :] = False
    if choices.totals is False:
        return False
    totals = summary_rows(grid, np.flatnonzero(is_example), choices.totals)
    if totals:
        is_example[totals] = False
        # More notes may stand between the examples and their total.
        is_example[_first_footnote(grid, np.flatnonzero(is_example)) :] = False
    return bool(totals)


def _declared_table(grid: CellGrid, choices: ImportChoices) -> TableRegion:
    """Take every row of a source that states its own columns. Totals are skipped on request."""
    rows = np.arange(len(grid.codes))
    totals = summary_rows(grid, rows, True) if choices.totals else []
    rows = np.delete(rows, totals)
    notes = [*grid.notes, _skipped_note(grid, np.array(totals))] if totals else [*grid.notes]
    return TableRegion(
        grid=grid,
        codes=grid.codes[rows],
        lines=grid.lines[rows],
        columns=_with_unique_names(grid.declared),
        header=0,
        notes=notes,
        has_totals=bool(totals),
    )


def _rows_with_inputs(
    grid: CellGrid, header: range, columns: Sequence[ColumnHeading], inputs: Mapping[str, bool]
) -> NDArray[np.bool_]:
    """Mark the rows under the header that give a value to any input.

    Among new examples, each of these must get an answer, even if it looks like a title or a
    footnote.
    """
    has_input = np.zeros(len(grid.codes), bool)
    for index, column in enumerate(columns):
        if (holds_words := inputs.get(fold(column.name))) is not None:
            cells = grid.codes[:, index]
            has_input |= cells > 0 if holds_words else grid.numeric[cells]
    if not columns and len(inputs) == grid.codes.shape[1] == 1 and all(inputs.values()):
        has_input[:] = True
    for row in header:
        has_input &= (grid.codes != grid.codes[row]).any(axis=1)
    has_input[: header.stop] = False
    return has_input


def _skipped_note(grid: CellGrid, rows: Indices) -> str:
    """Return the note that lists the skipped rows, each by its line and its first text."""
    lines = [
        f"{grid.lines[row]} (“{short(next(filter(None, grid.row(row))))}”)" for row in rows[:5]
    ]
    return trn(
        "{n} line is not an example and was skipped: {lines}.",
        "{n} lines are not examples and were skipped: {lines}.",
        len(rows),
        lines=", ".join(lines + (["…"] if len(rows) > 5 else [])),
    )


def _possible_examples(grid: CellGrid, header: range) -> NDArray[np.bool_]:
    """Mark the rows under the header that are no units, comments, titles or repeated headers."""
    codes = grid.codes
    first = header.stop
    keep = np.arange(len(codes)) >= first
    if first >= len(codes):
        return keep
    filled = np.count_nonzero(codes, axis=1)
    usual_filled = np.sort(filled[first:])[(len(codes) - first) // 2]
    for row in header:
        keep &= (codes != codes[row]).any(axis=1)
    number_columns = grid.numeric[codes[first : first + TOP_ROWS]].mean(axis=0) > 0.5
    for row in np.flatnonzero((filled == 1) & keep & (usual_filled > 1))[:_MOST_TITLES].tolist():
        column = int(codes[row].argmax())
        # A word alone, such as "Class 3B", is the title of a block of rows if it stands over a
        # repeated header, or where a number belongs.
        heads_a_block = row + 1 < len(codes) and not keep[row + 1]
        is_astray = number_columns[column] and (
            usual_filled > 2 or grid.texts[codes[row, column]][0].isalpha()
        )
        keep[row] = not (grid.wordy[codes[row, column]] and (heads_a_block or is_astray))
    if header and first + 1 < len(codes) and is_units_row(grid, first):
        keep[first] = not grid.numeric[codes[first + 1, codes[first] > 0]].any()
    usual_length = np.median(grid.lengths[first:])
    hash_codes = [code for code in np.unique(codes[:, 0]).tolist() if grid.texts[code][:1] == "#"]
    for row in np.flatnonzero(np.isin(codes[:, 0], hash_codes)).tolist():
        is_remark = filled[row] == 1 < usual_filled and grid.wordy[codes[row, 0]]
        # "# love it" among sentences fits the table. "# 1" among numbers was commented out.
        fits = (
            filled[row] >= usual_filled > 1
            and not number_columns[0]
            and grid.lengths[row] == usual_length
        )
        keep[row] &= fits or not (is_remark or is_comment(grid, row))
    return keep


def _first_footnote(grid: CellGrid, rows: Indices) -> int:
    """Return the first of the footnotes that end these rows, or the grid's length if none does.

    The last 20 rows are tried from the bottom up, until one looks like an example.
    """
    codes = grid.codes
    first = rows[0]
    first_footnote = len(codes)
    usual_filled = np.sort(np.count_nonzero(codes[rows[:TOP_ROWS]], axis=1))[
        len(rows[:TOP_ROWS]) // 2
    ]
    number_columns = grid.numeric[codes[first]]
    has_seen_stray_words = False
    for row in reversed(rows[1:][-20:].tolist()):
        # A footnote starts with words that no row above has in that column.
        column = int((codes[row] > 0).argmax())
        label = codes[row, column]
        if not grid.wordy[label] or (codes[first:row, column] == label).any():
            break
        filled = np.count_nonzero(codes[row])
        is_mostly_empty = filled <= usual_filled / 2
        has_numbers = grid.numeric[codes[row]].any()

        # "Source: the register" is a remark. A name alone, under other names, is an example whose
        # values are missing.
        above = [grid.texts[code] for code in codes[first:row, column][:TOP_ROWS].tolist()]
        is_remark = number_columns[column] or (
            _REMARK.search(grid.texts[label]) and not are_sentences(above)
        )
        is_lone_remark = filled == 1 < usual_filled and is_remark

        # A legend, such as "abs, absent", has words where the numbers belong.
        if is_mostly_empty and grid.wordy[codes[row, number_columns]].any():
            has_seen_stray_words = True
        is_legend = has_seen_stray_words and is_mostly_empty and not has_numbers

        # After a blank line, a row of another shape is enough, unless the file is double-spaced.
        follows_blank_line = (np.diff(grid.lines[max(first, row - 3) : row + 1]) > 1).any()
        is_set_apart = follows_blank_line and grid.lines[first + 1] == grid.lines[first] + 1
        is_prose = not has_numbers and number_columns.sum() > 1
        is_ragged = grid.lengths[row] != grid.lengths[first] or is_mostly_empty

        if not (is_lone_remark or is_legend or (is_set_apart and (is_ragged or is_prose))):
            break
        first_footnote = row
    return first_footnote


def _has_row_names(grid: CellGrid, header: int, rows: Indices) -> bool:
    """Say whether each row starts with a name or a number for which the header has no cell.

    R writes tables so: "height weight" stands over "1 170 65" and "2 158 51".
    """
    if not (grid.lengths[rows] == grid.lengths[header] + 1).all() or not grid.codes[rows, -1].any():
        return False
    first = grid.codes[rows, 0]
    counted = np.array_equal(grid.point[first], np.arange(1, len(rows) + 1))
    return counted or bool(grid.wordy[first].all() and len(np.unique(first)) == len(rows))


def _check_lengths(grid: CellGrid, rows: Indices, header: int | None) -> list[str]:
    """Refuse a line whose cells would land in the wrong columns. Return a note on short lines.

    A line with too many cells is refused. So is a short one if spaces separate the cells, since any
    of its cells could be the missing one.
    """
    lengths = grid.lengths[rows]
    width = int(np.bincount(lengths).argmax())
    if header is not None and not is_comment(grid, header):
        width = int(grid.lengths[header])
    is_refused = grid.codes[rows, width:].any(axis=1)
    needed = np.flatnonzero(grid.codes[rows, :width].any(axis=0)).max(initial=0) + 1
    is_short = lengths < needed
    if grid.separator == " ":
        is_refused |= is_short
    if is_refused.any():
        raise wrong_cell_count(
            int(grid.lines[rows[is_refused][0]]), int(lengths[is_refused][0]), width
        )
    if not is_short.any():
        return []
    return [
        trn(
            "{n} line has too few cells, so its last ones are missing: {lines}.",
            "{n} lines have too few cells, so their last ones are missing: {lines}.",
            int(is_short.sum()),
            lines=first_few(grid.lines[rows[is_short]][:13].tolist()),
        )
    ]


def _with_unique_names(columns: list[ColumnHeading]) -> list[ColumnHeading]:
    """Return the columns with no name empty or repeated: "", "a", "a" become x1, a, a_2."""
    given = {column.name for column in columns}
    names: dict[str, ColumnHeading] = {}
    copies: dict[str, int] = {}
    for number, column in enumerate(columns, 1):
        name = stem = column.name or f"x{number}"
        while name in names or (name != column.name and name in given):
            copies[stem] = copies.get(stem, 1) + 1
            name = f"{stem}_{copies[stem]}"
        names[name] = column._replace(name=name)
    return list(names.values())
