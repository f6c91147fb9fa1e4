"""Describing a project's columns, so that a new cell is read as the training file's were."""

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
from neurosim.data.rows import whole
from neurosim.language import InputError, read_number, tr


class Missing:
    """The cells that the user has said mean "missing", in one column."""

    def __init__(self, entries: Sequence[str], names: Sequence[str], index: int) -> None:
        # Those for this column alone, and all that hold here.
        self.own: list[str] = []
        self.words: set[str] = set()
        for entry in entries:
            name, equals, word = entry.rpartition("=")
            place = position(name, names) if equals else None
            if place in (None, index):
                self.words.add(fold(entry if place is None else word))
                self.own += [word] if place == index else []
        self.numbers = missing_numbers(self.words)


def cause_of(error: Unreadable) -> str:
    """Say why a cell cannot be read, in the user's language."""
    return tr(error.message, **error.values)


def option_name(question: str, option: str) -> str:
    """Name the column that says whether one option of a form's question was ticked."""
    return f"{question}: {option}"


def number_column(data: NamedColumns, column: int) -> NumberColumn:
    read_as, cells = data.read_as or ReadAs(), data.rows.values[:, column]
    # A table that was written by hand, or saved in format 1, may have lost its units.
    knows_unit = data.read_as or data.source or data.recipe
    largest = np.fmax.reduce(abs(cells), initial=0)
    had_marks = any(is_mark(text) for text, _ in read_as.spellings)
    return NumberColumn(
        data.columns[column],
        unit=data.unit(column) if knows_unit else None,
        decimal=read_as.decimal or "",
        digits=0 if largest <= 1 else len(str(int(largest))),
        missing=sorted(Missing(read_as.missing, data.columns, column).words),
        has_school_marks=had_marks and are_marks(cells),
    )


def describe_column(data: NamedColumns, column: int, tokens: Sequence[str]) -> InputColumn:
    """Describe how a new cell is read. If there are `tokens`, an input holds one of those."""
    name, read_as = data.columns[column], data.read_as or ReadAs()
    missing = sorted(Missing(read_as.missing, data.columns, column).words)
    for question, separator in read_as.lists:
        start = option_name(question, "")
        if name.startswith(start):
            options = [k.removeprefix(start) for k in data.columns if k.startswith(start)]
            return OptionColumn(name, question, separator, name.removeprefix(start), options)
    if tokens and name not in data.targets and name not in data.ignored:
        # Any token may stand at any position.
        return CategoryColumn(name, list(tokens), missing)
    if data.rows.words[column]:
        return CategoryColumn(name, data.rows.words[column], missing)
    if name in data.categories:
        codes = np.unique(data.rows.values[:, column])
        return CodeColumn(name, [whole(code) for code in codes[~np.isnan(codes)]], missing)
    return number_column(data, column)


def read_typed(data: NamedColumns, column: int, text: str) -> float:
    """Read a number that is typed into a field. A field shows its unit, so there 10 is 10%."""
    reader, text = number_column(data, column), tidy(text)
    point, comma, unit = parse_number(text)
    mark = reader.decimal if reader.decimal and reader.has_thousands else ""
    mark = mark or ("," if abs(comma) < abs(point) else ".")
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
    return f"{text}0" if is_unsure else text
