"""From the cells of one column to its values: numbers, or positions in a list of words."""

from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import ImportChoices, Kind, Role
from neurosim.data.importing.columns.import_questions import ImportQuestions, Odd
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.new_cells import Missing
from neurosim.data.options import ReadAs
from neurosim.data.preparation import notations
from neurosim.data.preparation.cells import DATE, MISSING, is_number
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.language import InputError, show, tr
from neurosim.language.user_text import few, short

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

# A column with more different words holds prose, and so many odd cells are not remembered.
_MOST_WORDS, _MOST_REMEMBERED = 2000, 50


class ColumnSummary(NamedTuple):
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

    def __init__(self, table: TableRegion, index: int) -> None:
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


class ColumnReader:
    """Reads the columns of a table, and keeps notes on what it took them to mean."""

    def __init__(self, table: TableRegion, choices: ImportChoices, by_number: bool = False) -> None:
        """With `by_number`, the columns' names are in doubt, and no flag may rest on them."""
        self.table, self.grid, self.choices = table, table.grid, choices
        self.doubts = ImportQuestions(table.names, choices.keep, by_number)
        self._notes: list[str] = []
        # The cells that stood for a missing value, and the columns where they did.
        self._absent: dict[str, list[str]] = {}
        self._missing = cache(partial(Missing, choices.missing, table.names))
        # What a new example is to be read by.
        self._units: dict[str, str] = {}
        self._spellings: dict[str, float] = {}
        self._marks: set[str] = set()
        self._odd: list[str] = []

    @property
    def read_as(self) -> ReadAs:
        names, marks = self.table.names, self._marks or set(self.table.marks)
        own = [(name, word) for i, name in enumerate(names) for word in self._missing(i).own]
        words = {word for _, word in own}
        shared = [
            e for e in self.choices.missing if "=" not in e or e.rpartition("=")[2] not in words
        ]
        proved: Any = marks.pop() if len(marks) == 1 else None
        return ReadAs(
            self.choices.decimal or proved,
            (*shared, *map("=".join, own), *self._odd),
            tuple(self._units.items()),
            tuple(self._spellings.items()),
        )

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
        words = self.wordy(cells)
        numeric = self.grid.numeric[cells.codes]
        if kind in (None, "number") and words.any():
            numeric |= ~np.isnan(self._spelled(cells, words)[0])
            words &= ~numeric
        numbers = int(cells.counts[numeric].sum()) + len(self.grid.tail)
        others = int(cells.counts[words].sum())
        if (
            kind in ("text", "words")
            or (kind == "category" and others)
            or self._are_codes(cells, kind)
        ):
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

    def wordy(self, cells: Cells) -> Mask:
        words = self.grid.wordy[cells.codes]
        if missing := self._missing(cells.index).words:
            words[words] = [fold(text) not in missing for text in cells.texts(words)]
        return words

    def _are_codes(self, cells: Cells, kind: Kind | None) -> bool:
        """Whether numbers would lose their spelling, as 010 would."""
        numeric = self.grid.numeric[cells.codes]
        values = self.grid.numbers(cells.codes[numeric])
        # An ARFF file states which of its columns are numbers.
        is_typed = self.grid.declared and not self.grid.is_sheet
        if kind == "number" or (is_typed and not kind) or not len(values):
            return False
        if kind == "category":
            # As classes, 1.1 and 1.10 differ.
            dressed = any(self.grid.units[code] for code in cells.codes.tolist())
            return bool(dressed or (values % 1).any() or self.grid.coded[cells.codes].any())
        if (values % 1).any() or not (coded := self.grid.coded[cells.codes]).any():
            return False
        widths, padded = {*map(len, cells.texts(numeric))}, cells.counts[coded].sum()
        if max(widths) <= 2 and (len(values) > 12 or 2 * len(values) > len(cells.rows)):
            # Hours, days or scores.
            return False
        # One 07 among marks is a slip.
        return bool((len(widths) == 1 and padded > 1) or 5 * padded > cells.counts[numeric].sum())

    def _spelled(self, cells: Cells, words: Mask) -> tuple[Floats, str]:
        """The numbers that words such as 6+ stand for, and the total that scores are out of."""
        values = np.full(len(words), np.nan)
        if not 0 < words.sum() <= _MOST_WORDS:
            return values, ""
        texts, numbers = cells.texts(words), self.grid.numbers(cells.codes)
        numbers = numbers[
            (numbers == numbers) & ~np.isin(numbers, self._missing(cells.index).numbers)
        ]
        way = notations.notation(texts, numbers)
        if way:
            values[words] = [notations.spelled(text, *way) for text in texts]
        return values, way[0] if way else ""

    def words(self, cells: Cells, kind: Kind | None) -> Values:
        tail, places = np.unique(self.grid.tail[:, cells.index], return_inverse=True)
        texts = [*cells.texts(), *(tidy(float(value)) for value in tail)]
        rows = np.concatenate([cells.rows, places + len(cells.codes)])
        keep = {*map(tidy, (*self.choices.keep, *self.table.columns[cells.index].words))}
        missing = MISSING | self._missing(cells.index).words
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
        missing, grid = self._missing(cells.index), self.grid
        doubtful = np.abs(grid.point[cells.codes] - grid.comma[cells.codes]) > 0
        mark = self._decimal(cells, doubtful, used) if doubtful.any() else "."
        values, words = grid.numbers(cells.codes, mark), self.wordy(cells)
        spelled, total = self._spelled(cells, words)
        if (is_spelled := ~np.isnan(spelled)).any():
            values, words = np.where(is_spelled, spelled, values), words & ~is_spelled
            self._note_spelled(cells, is_spelled, values)
            self._units |= {cells.name: total} if total else {}
        if missing.words:
            values[[fold(text) in missing.words for text in cells.texts()]] = np.nan
            values[np.isin(values, missing.numbers)] = np.nan
        odd = words | self._other_units(cells, values)
        if odd.any() and kind == "category":
            return self.words(cells, kind)
        if odd.any() and used:
            self._mistyped(cells, odd, kind)
        values[odd] = np.nan
        for text in filter(None, cells.texts(np.isnan(values) & ~odd)):
            self._note_absent(text, cells)
        column = Values(kind or "number", values[cells.rows])
        if missing.numbers:
            column.head = self.whole(cells.index, column)
            standing_in = np.isin(column.head, missing.numbers)
            for value in np.unique(column.head[standing_in]).tolist():
                self._note_absent(tidy(value), cells)
            column.head[standing_in] = np.nan
        return column

    def _note_spelled(self, cells: Cells, which: Mask, values: Floats) -> None:
        spellings = dict(zip(cells.texts(which), values[which].tolist(), strict=True))
        self._spellings |= spellings
        pairs = [tr("“{text}” = {value}", text=t, value=show(v)) for t, v in spellings.items()]
        self._notes.append(
            tr(
                "In column “{column}”, these are read as numbers: {pairs}.",
                column=cells.name,
                pairs=few(pairs, 4),
            )
        )

    def _decimal(self, cells: Cells, doubtful: Mask, used: bool) -> str:
        """The mark of cells such as 1.234: as chosen, else as the column or the table proves."""
        own, written = self.grid.marks(cells.codes), "".join(cells.texts(doubtful))
        mark = self.choices.decimal or own or self.table.marks
        if not mark and self.grid.separator in (",", " ") and "," not in written:
            mark = "."
        if len(mark) == 1:
            self._marks |= {mark} if used else set()
            return mark
        if used:
            line, text, code = cells.first(doubtful)
            self.doubts.decimal(
                line, cells.name, text, self.grid.point[code], self.grid.comma[code]
            )
        return "."

    def _other_units(self, cells: Cells, values: Floats) -> Mask:
        """Cells such as 170 cm among metres. A bare number fits any unit but per cent."""
        heading = self.table.columns[cells.index].unit
        units = [self.grid.units[code] or heading for code in cells.codes.tolist()]
        counted = np.abs(values) > 0
        if not any(units):
            return np.zeros(len(units), bool)
        tally: Counter[str] = Counter()
        for unit, count in zip(units, (cells.counts * counted).tolist(), strict=True):
            tally[unit] += count
        if "%" not in tally:
            del tally[""]
        usual = max(tally, key=tally.__getitem__)
        if usual == "%":
            self._notes.append(tr("In column “{column}”, 50% is read as 0.5.", column=cells.name))
        self._units |= {cells.name: usual} if usual else {}
        fitting = {usual} if usual == "%" else {usual, ""}
        return np.where(counted, [unit not in fitting for unit in units], False)

    def _mistyped(self, cells: Cells, odd: Mask, kind: Kind | None) -> None:
        line, text, _ = cells.first(odd)
        cause = tr("“{text}” is not a number like the others.", text=short(text))
        found = Odd(cells.index, line, cause, int(cells.counts[odd].sum()), tuple(cells.texts(odd)))
        if kind != "number":
            self.doubts.mistyped(found, predicting=False)
            return
        self._notes.append(f"{found.told(cells.name)} {tr('Such cells are taken as missing.')}")
        words = [text for text in found.texts if "=" not in text and not is_number(text)]
        self._odd += [f"{cells.name}={word}" for word in words[:_MOST_REMEMBERED]]
