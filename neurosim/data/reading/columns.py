"""From the cells of one column to its values: numbers, or positions in a list of words."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import Ambiguous, Answer, Choices, Kind, Role, typed
from neurosim.data.reading.cells import DATE, MISSING, number
from neurosim.data.reading.layout import Table
from neurosim.data.spelling import fold, tidy
from neurosim.language import InputError, show_full, tr, trn
from neurosim.language.plain import few, short

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


class Column(NamedTuple):
    name: str
    kind: Kind
    role: Role
    missing: int
    # None for a column of words.
    mean: float | None


@dataclass
class Values:
    """A column as it was read. `head` stops short where the grid's tail serves unchanged."""

    kind: Kind
    head: Floats
    words: tuple[str, ...] = ()


class Cells:
    """The distinct cells of a column, how often each occurs, and which one each row holds."""

    def __init__(self, table: Table, index: int) -> None:
        self.table, self.index, self.name = table, index, table.columns[index].name
        self.codes, self.rows, self.counts = np.unique(
            table.codes[:, index], return_inverse=True, return_counts=True
        )

    def texts(self, which: Mask | slice = slice(None)) -> list[str]:
        return [self.table.grid.texts[code] for code in self.codes[which].tolist()]

    def first(self, which: Mask) -> tuple[int, str, int]:
        """The line, text and code of the first of these cells."""
        row = which[self.rows].argmax()
        code = int(self.codes[self.rows[row]])
        return int(self.table.lines[row]), self.table.grid.texts[code], code


class Reader:
    """Reads the columns of a table, and keeps notes on what it took them to mean."""

    def __init__(self, table: Table, choices: Choices, predicting: bool = False) -> None:
        """When `predicting`, a network has already fixed each column's kind and role."""
        self.table, self.grid, self.choices = table, table.grid, choices
        self._predicting = predicting
        self._notes: list[str] = []
        # The cells that stood for a missing value, and the columns where they did.
        self._absent: dict[str, list[str]] = {}
        self._missing = {fold(word) for word in choices.missing}
        stand_ins = [number(tidy(word))[:2] for word in choices.missing]
        self._stand_ins = [value for pair in stand_ins for value in pair if value == value]

    @property
    def notes(self) -> list[str]:
        missing = [
            tr(
                "“{text}” was taken as a missing value in: {columns}.",
                text=text,
                columns=few(names),
            )
            for text, names in self._absent.items()
        ]
        return self._notes + missing

    def whole(self, index: int, values: Values) -> Floats:
        if len(values.head) == len(self.table):
            return values.head
        return np.concatenate([values.head, self.grid.tail[:, index]])

    def read(self, index: int, kind: Kind | None, used: bool = True) -> Values:
        """`kind` is what the user or the file said. A column that is not used raises no doubt."""
        cells = Cells(self.table, index)
        numeric = self.grid.numeric[cells.codes]
        words = self._wordy(cells)
        numbers = int(cells.counts[numeric].sum()) + len(self.grid.tail)
        others = int(cells.counts[words].sum())
        if kind == "text" or (kind == "category" and others):
            return self.words(cells, kind)
        if not numbers and others and kind == "number":
            raise InputError(tr("Column “{column}” holds no numbers.", column=cells.name))
        if others and kind is None:
            # Sizes such as 2, 3, 4 and "more" all recur; codes such as 113803 and A/5 vary.
            sizes = numeric.sum() <= 10 and cells.counts[words].min() > 2 and others * 6 > numbers
            codes = words.sum() > 10 and words.sum() * 5 > numeric.sum()
            if others > numbers or sizes or codes or not used:
                return self.words(cells, None)
        elif not numbers and kind != "number":
            return self.words(cells, kind)
        return self.numbers(cells, kind, used)

    def _note_absent(self, text: str, cells: Cells) -> None:
        names = self._absent.setdefault(text, [])
        if cells.name not in names[-1:]:
            names.append(cells.name)

    def _wordy(self, cells: Cells) -> Mask:
        words = self.grid.wordy[cells.codes]
        if self._missing:
            words[words] = [fold(text) not in self._missing for text in cells.texts(words)]
        return words

    def words(self, cells: Cells, kind: Kind | None) -> Values:
        tail, places = np.unique(self.grid.tail[:, cells.index], return_inverse=True)
        texts = [*cells.texts(), *(tidy(float(value)) for value in tail)]
        rows = np.concatenate([cells.rows, places + len(cells.codes)])
        keep = {*map(tidy, (*self.choices.keep, *self.table.columns[cells.index].words))}
        missing = MISSING | self._missing
        groups: dict[tuple[str, bool], Counter[str]] = {}
        for text, count in zip(texts, np.bincount(rows).tolist(), strict=True):
            key = text if text in keep else fold(text)
            if text and (text in keep or key not in missing):
                groups.setdefault((key, text in keep), Counter())[text] += count
            elif text:
                self._note_absent(text, cells)
        usual = {max(sorted(group), key=group.__getitem__): group for group in groups.values()}
        words = sorted(usual)
        places_of = {text: place for place, word in enumerate(words) for text in usual[word]}
        values = np.array([places_of.get(text, np.nan) for text in texts], float)[rows]
        present = int((values == values).sum())
        dates = 2 * sum(bool(DATE.fullmatch(word)) for word in words[:100]) > len(words[:100])
        varied = len(words) == present > 2 or len(words) > max(present / 2, 12) or len(words) > 200
        kind = kind or ("text" if dates or varied else "category")
        merged = [" = ".join(sorted(group)) for group in usual.values() if len(group) > 1]
        if merged and kind == "category":
            self._notes.append(
                tr(
                    "In column “{column}” these spellings are one category: {words}.",
                    column=cells.name,
                    words=few(merged),
                )
            )
        return Values(kind, values, tuple(words))

    def numbers(self, cells: Cells, kind: Kind | None, used: bool) -> Values:
        point, comma = self.grid.point[cells.codes], self.grid.comma[cells.codes]
        values = np.where(np.isnan(point), comma, point)
        doubtful = np.abs(point - comma) > 0
        if doubtful.any() and self._decimal(cells, doubtful, used) == ",":
            values[doubtful] = comma[doubtful]
        odd = self._wordy(cells) | self._other_units(cells, values)
        if odd.any() and kind == "category":
            return self.words(cells, kind)
        if odd.any() and used:
            self._mistyped(cells, odd, kind)
        values[odd | np.isin(values, self._stand_ins)] = np.nan
        for text in filter(None, cells.texts(np.isnan(values) & ~odd)):
            self._note_absent(text, cells)
        column = Values(kind or "number", values[cells.rows])
        if self._stand_ins:
            column.head = self.whole(cells.index, column)
            standing_in = np.isin(column.head, self._stand_ins)
            for value in np.unique(column.head[standing_in]).tolist():
                self._note_absent(tidy(value), cells)
            column.head[standing_in] = np.nan
        return column

    def _decimal(self, cells: Cells, doubtful: Mask, used: bool) -> str:
        """The mark of cells such as 1.234: as chosen, else as the column or the table proves."""
        mark = self.choices.decimal or self.grid.marks(cells.codes) or self.table.marks
        # The tail was read long before, by the mark that the file proves.
        overruled = self.choices.decimal not in (None, self.table.marks or ".")
        if used and overruled and (self.grid.tail[:, cells.index] % 1).any():
            raise InputError(
                tr(
                    "In a file this large, column “{column}” cannot have another decimal mark "
                    "than the other numbers.",
                    column=cells.name,
                )
            )
        if len(mark) == 1:
            return mark
        line, text, code = cells.first(doubtful)
        plain = self.grid.separator in (",", " ") and "," not in "".join(cells.texts(doubtful))
        if not used or (plain and not mark):
            return "."
        raise Ambiguous(
            tr(
                "Row {row}, column “{column}”: “{text}” is {point} if the decimal mark is the "
                "point, and {comma} if it is the comma. Which is it?",
                row=line,
                column=cells.name,
                text=text,
                point=show_full(self.grid.point[code]),
                comma=show_full(self.grid.comma[code]),
            ),
            {
                "--decimal point": Answer(tr("Decimal point"), self.choices.but(decimal=".")),
                "--decimal comma": Answer(tr("Decimal comma"), self.choices.but(decimal=",")),
            },
        )

    def _other_units(self, cells: Cells, values: Floats) -> Mask:
        """Cells such as 170 cm among metres. A bare number fits any unit but per cent."""
        units = [self.grid.units[code] for code in cells.codes.tolist()]
        if not any(units):
            return np.zeros(len(units), bool)
        counted = np.abs(values) > 0
        tally: Counter[str] = Counter()
        for unit, count in zip(units, (cells.counts * counted).tolist(), strict=True):
            tally[unit] += count
        if "%" not in tally:
            del tally[""]
        usual = max(tally, key=tally.__getitem__)
        if usual == "%":
            self._notes.append(tr("In column “{column}”, 50% is read as 0.5.", column=cells.name))
        fitting = {usual} if usual == "%" else {usual, ""}
        return np.where(counted, [unit not in fitting for unit in units], False)

    def _mistyped(self, cells: Cells, odd: Mask, kind: Kind | None) -> None:
        line, text, _ = cells.first(odd)
        name = cells.name
        fault = trn(
            "Row {row}, column “{column}”: “{text}” is not a number like the others.",
            "Row {row}, column “{column}”: “{text}” is not a number like the others "
            "({n} such cells).",
            int(cells.counts[odd].sum()),
            row=line,
            column=name,
            text=short(text),
        )
        if kind == "number":
            self._notes.append(f"{fault} {tr('Such cells are taken as missing.')}")
            return
        answers = {
            typed("--kind", f"{name}=number"): Answer(
                tr("Take such cells as missing"), self.choices.with_kind(name, "number")
            )
        }
        if not self._predicting:
            answers[typed("--kind", f"{name}=category")] = Answer(
                tr("Read the column as categories"), self.choices.with_kind(name, "category")
            )
            answers[typed("--ignore", name)] = Answer(
                tr("Ignore the column"), self.choices.with_role(name, "ignored")
            )
        raise Ambiguous(f"{fault} {tr('Correct the file, or choose how to read it.')}", answers)
