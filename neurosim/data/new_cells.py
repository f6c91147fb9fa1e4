"""Reading a new cell, typed or from a file, in the way that the training file's cells were read.

The readers themselves are in `preparation/columns.py`, which knows nothing of projects. This module
sets them up from a project's data.
"""

from collections.abc import Sequence

import numpy as np

from neurosim.data.choices import position
from neurosim.data.columns import NamedColumns
from neurosim.data.options import ReadAs
from neurosim.data.preparation.cells import is_number, parse_number
from neurosim.data.preparation.columns import (
    CategoryColumn,
    CodeColumn,
    InputColumn,
    NumberColumn,
    OptionColumn,
    missing_numbers,
)
from neurosim.data.preparation.errors import Unreadable, WrongUnit
from neurosim.data.preparation.notations import are_marks, is_mark
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.data.rows import int_if_whole
from neurosim.language import InputError, read_number, tr


class MissingMarkers:
    """The cells that the user has said mean "missing", in the column at `index`.

    Each entry is WORD, which holds for all columns, or COLUMN=WORD.
    """

    def __init__(self, entries: Sequence[str], names: Sequence[str], index: int) -> None:
        # The words that were given for this column alone, as they were written.
        self.column_words: list[str] = []
        # All the words that hold for this column, without case and accents.
        self.words: set[str] = set()
        for entry in entries:
            name, equals, word = entry.rpartition("=")
            named_column = position(name, names) if equals else None
            if named_column is None:
                self.words.add(fold(entry))
            elif named_column == index:
                self.words.add(fold(word))
                self.column_words.append(word)
        self.numbers = missing_numbers(self.words)


def cause_of(error: Unreadable) -> str:
    """Say why a cell cannot be read, in the user's language."""
    return tr(error.message, **error.values)


def option_name(question: str, option: str) -> str:
    """Name the column that says whether one option of a form's question was ticked."""
    return f"{question}: {option}"


def number_column(data: NamedColumns, column: int) -> NumberColumn:
    """Return the reader for new cells of a column of numbers."""
    read_as = data.read_as or ReadAs()
    cells = data.rows.values[:, column]
    # A table that was written by hand, or saved in format 1, may have lost its units.
    knows_unit = data.read_as or data.source or data.recipe
    largest = np.fmax.reduce(abs(cells), initial=0)
    had_marks = any(is_mark(text) for text, _ in read_as.spellings)
    return NumberColumn(
        data.columns[column],
        unit=data.unit(column) if knows_unit else None,
        decimal=read_as.decimal or "",
        digits=0 if largest <= 1 else len(str(int(largest))),
        missing=sorted(MissingMarkers(read_as.missing, data.columns, column).words),
        has_school_marks=had_marks and are_marks(cells),
    )


def describe_column(data: NamedColumns, column: int, tokens: Sequence[str]) -> InputColumn:
    """Return the reader for a column's new cells. If there are `tokens`, each input holds one."""
    name = data.columns[column]
    read_as = data.read_as or ReadAs()
    missing = sorted(MissingMarkers(read_as.missing, data.columns, column).words)
    for question, separator in read_as.lists:
        prefix = option_name(question, "")
        if name.startswith(prefix):
            options = [
                other.removeprefix(prefix) for other in data.columns if other.startswith(prefix)
            ]
            return OptionColumn(name, question, separator, name.removeprefix(prefix), options)
    if tokens and name not in data.targets and name not in data.ignored:
        # Any token may stand at any position.
        return CategoryColumn(name, list(tokens), missing)
    if data.rows.words[column]:
        return CategoryColumn(name, data.rows.words[column], missing)
    if name in data.categories:
        codes = np.unique(data.rows.values[:, column])
        return CodeColumn(name, [int_if_whole(code) for code in codes[~np.isnan(codes)]], missing)
    return number_column(data, column)


def read_typed(data: NamedColumns, column: int, text: str) -> float:
    """Read a number that is typed into a field. A field shows its unit, so there 10 is 10%."""
    reader = number_column(data, column)
    text = tidy(text)
    point, comma, unit = parse_number(text)
    if reader.decimal and reader.has_thousands:
        mark = reader.decimal
    else:
        # Among small numbers, 1,234 and 1.234 both have three decimals.
        mark = "," if abs(comma) < abs(point) else "."
    if text in ("-", "−", "."):
        # It is the start of a number, and no missing value.
        return read_number(text)
    try:
        if reader.unit == "%" and is_number(text) and not unit:
            return float(f"{reader._replace(unit='').read(text, mark) / 100:.15g}")
        return reader.read(text, mark)
    except WrongUnit as error:
        raise InputError(cause_of(error)) from error
    except Unreadable as error:
        if (reader.unit or "").startswith("/"):
            raise InputError(cause_of(error)) from error
    # A field also takes a fraction.
    value = read_number(text)
    return float(f"{value / 100:.15g}") if reader.unit == "%" else value


def as_typed(data: NamedColumns, column: int, text: str) -> str:
    """Write a number's text in a form that `read_typed` reads back as that number."""
    point, comma, _ = parse_number(text)
    is_unsure = abs(point - comma) > 0 and number_column(data, column).has_thousands
    # 1.2340 cannot be taken for thousands, as 1.234 can.
    return f"{text}0" if is_unsure else text
