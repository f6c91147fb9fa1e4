"""How each of a project's columns reads a new cell: in a file, in a field or in a script."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from neurosim.data.preparation.cells import MISSING, MISSING_NUMBER, MONEY, parse_number
from neurosim.data.preparation.errors import Unknown, Unreadable, UnsureMark, WrongUnit
from neurosim.data.preparation.inputs import Array
from neurosim.data.preparation.notations import read_notation
from neurosim.data.preparation.spelling import fold


def missing_numbers(words: Iterable[str]) -> list[float]:
    """Return the numbers among the words that mean "missing", so that -1 also covers -1.0."""
    numbers = []
    for word in words:
        point, comma, unit = parse_number(word)
        values = {value for value in (point, comma) if not math.isnan(value)}
        if len(values) == 1 and not unit:
            numbers.append(values.pop())
    return sorted(numbers)


class NumberColumn(NamedTuple):
    """A column of numbers, and how they were written in the training file."""

    name: str
    # Such as "cm", "%" or "/10". It is None if the project does not know how its file was written.
    unit: str | None = ""
    # The decimal mark, "." or ",". It is empty if the training file did not show it.
    decimal: str = ""
    # How many digits its largest number has before the decimal mark, or 0 if none exceeds 1.
    digits: int = 0
    # More cells that mean "missing", such as "-999".
    missing: Sequence[str] = ()
    has_school_marks: bool = False

    @property
    def has_thousands(self) -> bool:
        """Say whether the numbers are so large that 1.234 could be in the thousands."""
        return self.digits > 2

    def decimal_mark(self, unsure: str, column_marks: str, file_marks: str, separator: str) -> str:
        """Choose the decimal mark for the `unsure` cells, such as 1.234, or none if it is in doubt.

        The marks given are those that other cells prove, in this column and in the whole file.
        """
        marks = column_marks or file_marks
        if self.decimal and not column_marks:
            separates_thousands = ("," if self.decimal == "." else ".") in unsure
            is_likely = marks in ("", self.decimal) and (
                self.has_thousands or not separates_thousands
            )
            return self.decimal if is_likely else ""
        if not marks and separator in (",", " ") and "," not in unsure:
            return "."
        return marks if len(marks) == 1 else ""

    def read(self, text: str, mark: str) -> float:
        """Return the number in a cell, or NaN if it is missing."""
        if fold(text) in MISSING_NUMBER or fold(text) in self.missing:
            return math.nan
        point, comma, unit = parse_number(text)
        if math.isnan(point) and math.isnan(comma):
            value = self._spelled_out(text)
            return math.nan if value in missing_numbers(self.missing) else value
        # This is false if either reading is NaN.
        has_two_readings = abs(point - comma) > 0
        if has_two_readings and not mark:
            raise UnsureMark("It is not clear which decimal mark “{text}” has.", text=text)
        uses_point = math.isnan(comma) or (mark == "." and not math.isnan(point))
        value = point if uses_point else comma
        if value in missing_numbers(self.missing):
            return math.nan
        if value != 0:
            self._check_unit(text, unit)
        return value

    def without_stand_ins(self, values: Array) -> Array:
        """Put NaN in place of the numbers that stand for a missing value, such as -999."""
        return np.where(np.isin(values, missing_numbers(self.missing)), np.nan, values)

    def _spelled_out(self, text: str) -> float:
        """Read a school mark, a score or a labelled step, or raise an error."""
        value = read_notation(text, self.unit or "", self.has_school_marks)
        if value is None:
            raise Unreadable("“{text}” is not a number like the others.", text=text[:60])
        return value

    def _check_unit(self, text: str, unit: str) -> None:
        """Raise an error if a cell's unit is not the one that the training examples had."""
        if self.unit is None or unit == self.unit:
            return
        if self.unit == "%":
            raise WrongUnit("“{text}” needs a % sign, as the examples had.", text=text)
        if self.unit and unit:
            raise WrongUnit(
                "“{text}” is not in {unit}, as the examples were.", text=text, unit=self.unit
            )
        if unit and unit not in self._hidden_units():
            raise WrongUnit("“{text}” has a unit, and the examples had none.", text=text)

    def _hidden_units(self) -> set[str]:
        """Return the units that bare numbers may have had: a workbook hides money and per cent."""
        words = re.split(r"[\s_()\[\],]", self.name)[1:]
        units_in_name = {parse_number(f"1 {word}")[2] for word in words} - {"%"}
        units = units_in_name | set(MONEY)
        if self.digits == 0:
            units.add("%")
        return units


class CategoryColumn(NamedTuple):
    """A column of words, in which a cell stands for its place among the known ones."""

    name: str
    known: Sequence[str]
    missing: Sequence[str] = ()

    def reader(self) -> Callable[[str], float]:
        """Return a function that gives the place of a cell's category, or NaN if it is missing."""
        exact = {word: place for place, word in enumerate(self.known)}
        loose = {fold(word): place for word, place in exact.items()}

        def read(text: str) -> float:
            if text in exact:
                return exact[text]
            if fold(text) in MISSING or fold(text) in self.missing:
                return math.nan
            if fold(text) not in loose:
                raise never_seen(text, self.name, self.known)
            return loose[fold(text)]

        return read


class CodeColumn(NamedTuple):
    """A column of numbers that are the codes of categories."""

    name: str
    known: Sequence[float]
    missing: Sequence[str] = ()

    def reader(self) -> Callable[[str], float]:
        """Return a function that gives the code in a cell, or NaN if it is missing."""
        numbers = NumberColumn(self.name, unit=None, missing=self.missing)
        known = set(self.known)

        def read(text: str) -> float:
            with suppress(Unreadable):
                code = numbers.read(text, ".")
                if math.isnan(code) or code in known:
                    return code
            raise never_seen(text, self.name, [f"{code:.15g}" for code in self.known[:13]])

        return read


def ticked_options(text: str, separator: str) -> dict[str, str]:
    """Return the options that a cell lists, by their spelling without case and accents."""
    return {fold(part): part.strip() for part in text.split(separator)}


class OptionColumn(NamedTuple):
    """One option of a form's question, whose cells list the ticked options: "Bike;Golf"."""

    name: str
    question: str
    separator: str
    option: str
    options: Sequence[str]

    def reader(self) -> Callable[[str], float]:
        """Return a function that gives 1 if a cell lists this option, and otherwise 0."""
        known = {fold(option) for option in self.options}

        def read(text: str) -> float:
            ticked = ticked_options(text, self.separator)
            for folded, part in ticked.items():
                if folded not in known and folded not in MISSING_NUMBER:
                    raise never_seen(part, self.question, self.options)
            return float(fold(self.option) in ticked)

        return read


InputColumn = NumberColumn | CategoryColumn | CodeColumn | OptionColumn


def never_seen(text: str, column: str, known: Sequence[str]) -> Unknown:
    """Make the error for a category that the training file did not have."""
    return Unknown(
        "The network has never seen “{text}” in “{column}”. It knows {known}.",
        text=text[:60],
        column=column,
        known=", ".join(known[:12]) + (", …" if len(known) > 12 else ""),
    )
