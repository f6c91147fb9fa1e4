"""What a project's column takes from a new example, be it typed, in a file or given to a script."""

import re
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from neurosim.data.choices import position
from neurosim.data.reading.cells import MISSING_NUMBER, MONEY, number
from neurosim.data.reading.notations import are_marks, is_mark, spelled
from neurosim.data.spelling import fold, tidy
from neurosim.data.table import Data, ReadAs
from neurosim.language import InputError, read_number, tr
from neurosim.language.plain import short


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
        # −1 stands for −1.0 too. With a unit, or in doubt as 1.000 is, it stands only for itself.
        readings = [number(word) for word in self.words]
        values = [
            {v for v in (point, comma) if v == v} for point, comma, unit in readings if not unit
        ]
        self.numbers = sorted(each.pop() for each in values if len(each) == 1)


class Trained:
    """One of a project's columns of numbers."""

    def __init__(self, data: Data, column: int) -> None:
        self._data, self._column = data, column
        self.name, self.unit = data.columns[column], data.unit(column)
        self.read_as = data.read_as or ReadAs()
        self.missing = Missing(self.read_as.missing, data.columns, column)
        # A table that was written by hand, or saved in format 1, may have lost its units.
        self.knows_unit = bool(data.read_as or data.source or data.recipe)

    @cached_property
    def largest(self) -> float:
        return float(np.nan_to_num(np.fmax.reduce(abs(self._data.rows.values[:, self._column]))))

    @cached_property
    def is_marks(self) -> bool:
        had_marks = any(is_mark(text) for text, _ in self.read_as.spellings)
        return had_marks and are_marks(self._data.rows.values[:, self._column])

    @property
    def may_group(self) -> bool:
        """Whether 1.234 could be in the thousands here."""
        return self.largest >= 100

    @cached_property
    def units(self) -> set[str]:
        """Those that a number may be written in. A workbook hides money and per cent."""
        if self.unit:
            return {self.unit}
        named = {number(f"1 {word}")[2] for word in re.split(r"[\s_()\[\],]", self.name)[1:]}
        return (named - {"", "%"}) | {*MONEY, *(["%"] if self.largest <= 1 else [])}

    def wrong_unit(self, text: str) -> str:
        if self.unit == "%":
            return tr("“{text}” needs a % sign, as the examples had.", text=short(text))
        if self.unit:
            return tr(
                "“{text}” is not in {unit}, as the examples were.", text=short(text), unit=self.unit
            )
        return tr("“{text}” has a unit, and the examples had none.", text=short(text))

    def typed(self, text: str) -> float:
        """A field shows its unit, so there a bare number is in it: 10 is 10%."""
        text = tidy(text)
        point, comma, unit = number(text)
        if fold(text) in MISSING_NUMBER - {"-", "−", "."} | self.missing.words:
            return np.nan
        if unit and unit not in self.units:
            raise InputError(self.wrong_unit(text))
        if abs(point - comma) > 0:
            by_file = {".": point, ",": comma}.get(self.read_as.decimal or "")
            value = by_file if by_file and self.may_group else min(point, comma, key=abs)
        elif point == point or comma == comma:
            value = point if point == point else comma
        else:
            written = spelled(text, self.unit, self.is_marks)
            if written is None and self.unit.startswith("/"):
                raise InputError(self.wrong_unit(text))
            value = read_number(text) if written is None else written
        if value in self.missing.numbers:
            return np.nan
        return float(f"{value / 100:.15g}") if self.unit == "%" and not unit else value

    def as_typed(self, text: str) -> str:
        """A number's text, in a form that `typed` reads back as that number."""
        point, comma, _ = number(text)
        return text + ("0" if abs(point - comma) > 0 and self.may_group else "")
