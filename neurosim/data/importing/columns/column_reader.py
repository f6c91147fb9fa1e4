"""Reading the cells of one column as numbers, or as indices into a list of words.

"1,5", "2,25", "n/a" become 1.5, 2.25, NaN. "dog", "Cat", "dog" become 1, 0, 1 with the words
("Cat", "dog"). `cell_grid` explains codes, the tail, and numeric and wordy cells.
"""

from collections import Counter
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from neurosim.data.choices import ImportChoices, Kind, Role
from neurosim.data.importing.columns.distinct_cells import DistinctCells, Mask
from neurosim.data.importing.columns.import_questions import ImportQuestions
from neurosim.data.importing.layout.table_region import TableRegion
from neurosim.data.new_cells import MissingMarkers
from neurosim.data.options import ReadAs
from neurosim.data.preparation import notations
from neurosim.data.preparation.cells import DATE, MISSING, is_number
from neurosim.data.preparation.spelling import fold, tidy
from neurosim.language import InputError, show, tr
from neurosim.language.user_text import first_few, short

Floats = NDArray[np.float64]

# A column with more different words holds prose, and is not searched for numbers such as 6+.
_MOST_WORDS = 2000
# At most so many of a column's odd cells are remembered as "missing" for new examples.
_MOST_REMEMBERED = 50


class ColumnSummary(NamedTuple):
    """What the user is shown about a column. `missing` counts its missing values."""

    name: str
    kind: Kind
    role: Role
    missing: int
    # None for a column of words.
    mean: float | None


@dataclass
class ColumnValues:
    """A column as it was read: numbers, or indices into `words`. NaN is missing.

    `head` lacks the rows of the grid's tail if they needed no change. `ColumnReader.all_rows` adds
    them.
    """

    kind: Kind
    head: Floats
    words: tuple[str, ...] = ()


class ColumnReader:
    """The reader of a table's columns. It collects `notes`, `questions` and `read_as`."""

    def __init__(self, table: TableRegion, choices: ImportChoices, by_number: bool = False) -> None:
        """With `by_number`, the columns' names are in doubt, and no flag may rest on them."""
        self.table = table
        self.grid = table.grid
        self.choices = choices
        self.questions = ImportQuestions(table.names, choices.keep, by_number)
        self._notes: list[str] = []
        # The cells that stood for a missing value, and the columns where they did.
        self._taken_as_missing: dict[str, list[str]] = {}
        # Given a column's index, it returns the cells that the user has said are missing there.
        self._missing = cache(partial(MissingMarkers, choices.missing, table.names))
        # These four go into `read_as`.
        self._units: dict[str, str] = {}
        self._spellings: dict[str, float] = {}
        self._marks: set[str] = set()
        self._odd_as_missing: list[str] = []

    @property
    def read_as(self) -> ReadAs:
        """How the columns were read, so that new examples can later be read in the same way."""
        per_column = [
            (name, word)
            for index, name in enumerate(self.table.names)
            for word in self._missing(index).column_words
        ]
        per_column_words = {word for _, word in per_column}
        for_all_columns = [
            entry
            for entry in self.choices.missing
            if "=" not in entry or entry.rpartition("=")[2] not in per_column_words
        ]
        marks = self._marks or set(self.table.proven_marks)
        only_mark: Any = marks.pop() if len(marks) == 1 else None
        return ReadAs(
            decimal=self.choices.decimal or only_mark,
            missing=(*for_all_columns, *map("=".join, per_column), *self._odd_as_missing),
            units=tuple(self._units.items()),
            spellings=tuple(self._spellings.items()),
        )

    @property
    def notes(self) -> list[str]:
        missing = [
            tr(
                "“{text}” was taken as a missing value in: {columns}.",
                text=text,
                columns=first_few(names),
            )
            for text, names in self._taken_as_missing.items()
        ]
        return self._notes + missing

    def all_rows(self, index: int, values: ColumnValues) -> Floats:
        """Return a column's values for every row, with those of the grid's tail."""
        if len(values.head) == len(self.table):
            return values.head
        return np.concatenate([values.head, self.grid.tail[:, index]])

    def read(self, index: int, kind: Kind | None, is_used: bool = True) -> ColumnValues:
        """Read a column as the `kind` that the user or the file stated, or as its cells suggest.

        A column that is not used raises no questions.
        """
        cells = DistinctCells(self.table, index)
        is_word = self._is_word(cells)
        numeric = self.grid.numeric[cells.codes]
        if kind in (None, "number") and is_word.any():
            spelled, _ = self._spelled_numbers(cells, is_word)
            numeric |= ~np.isnan(spelled)
            is_word &= ~numeric
        number_rows = int(cells.counts[numeric].sum()) + len(self.grid.tail)
        word_rows = int(cells.counts[is_word].sum())
        if (
            kind in ("text", "words")
            or (kind == "category" and word_rows)
            or self._must_keep_spelling(cells, kind)
        ):
            return self._read_words(cells, kind)
        if not number_rows and word_rows and kind == "number":
            raise InputError(tr("Column “{column}” holds no numbers.", column=cells.name))
        if word_rows and kind is None:
            # A few words among numbers are typing mistakes, with two exceptions. Sizes such as
            # 2, 3, 4 and "more" all recur. Ticket numbers such as 113803 and A/5 vary.
            are_sizes = (
                numeric.sum() <= 10
                and cells.counts[is_word].min() > 2
                and word_rows * 6 > number_rows
            )
            are_tickets = is_word.sum() > 10 and is_word.sum() * 5 > numeric.sum()
            if word_rows > number_rows or are_sizes or are_tickets or not is_used:
                return self._read_words(cells, None)
        elif not number_rows and kind != "number":
            return self._read_words(cells, kind)
        return self._read_numbers(cells, kind, is_used)

    def _note_missing(self, text: str, cells: DistinctCells) -> None:
        """Remember to tell the user that this text was taken as a missing value in this column."""
        names = self._taken_as_missing.setdefault(text, [])
        if cells.name not in names[-1:]:
            names.append(cells.name)

    def _is_word(self, cells: DistinctCells) -> Mask:
        """Mark the wordy cells, except those that the user has said mean "missing"."""
        is_word = self.grid.wordy[cells.codes]
        if missing := self._missing(cells.index).words:
            is_word[is_word] = [fold(text) not in missing for text in cells.texts(is_word)]
        return is_word

    def _must_keep_spelling(self, cells: DistinctCells, kind: Kind | None) -> bool:
        """Say whether a column's numbers are really labels, like the postal code 00184."""
        numeric = self.grid.numeric[cells.codes]
        values = self.grid.numbers(cells.codes[numeric])
        # An ARFF file states which of its columns are numbers.
        is_arff = self.grid.declared and not self.grid.is_sheet
        if kind == "number" or (is_arff and not kind) or not len(values):
            return False
        has_fractions = (values % 1).any()
        if kind == "category":
            # As classes, 1.1 and 1.10 differ.
            has_units = any(self.grid.units[code] for code in cells.codes.tolist())
            return bool(has_units or has_fractions or self.grid.is_digit_code[cells.codes].any())
        if has_fractions:
            return False
        is_digit_code = self.grid.is_digit_code[cells.codes]
        if not is_digit_code.any():
            return False
        widths = {*map(len, cells.texts(numeric))}
        if max(widths) <= 2 and (len(values) > 12 or 2 * len(values) > len(cells.place_of_row)):
            # These are hours, days or scores: 01, 02 … 23.
            return False
        # One 07 among marks is a slip.
        code_rows = cells.counts[is_digit_code].sum()
        return bool(
            (len(widths) == 1 and code_rows > 1) or 5 * code_rows > cells.counts[numeric].sum()
        )

    def _spelled_numbers(self, cells: DistinctCells, is_word: Mask) -> tuple[Floats, str]:
        """Return the number that each word stands for, or NaN, as with the marks 6+ and 7/10.

        Also return the total that scores are out of, such as "/10", or "".
        """
        values = np.full(len(is_word), np.nan)
        if not 0 < is_word.sum() <= _MOST_WORDS:
            return values, ""
        texts = cells.texts(is_word)
        numbers = self.grid.numbers(cells.codes)
        is_missing = np.isnan(numbers) | np.isin(numbers, self._missing(cells.index).numbers)
        notation = notations.detect_notation(texts, numbers[~is_missing])
        if not notation:
            return values, ""
        values[is_word] = [notations.read_notation(text, *notation) for text in texts]
        return values, notation[0]

    def _read_words(self, cells: DistinctCells, kind: Kind | None) -> ColumnValues:
        """Read a column as words. Spellings such as "Cat" and "cat" become the commonest one."""
        texts, place_of_row = cells.with_tail()
        groups = self._spelling_groups(cells, texts, np.bincount(place_of_row).tolist())
        group_of_word = {max(sorted(group), key=group.__getitem__): group for group in groups}
        words = sorted(group_of_word)
        index_of = {text: index for index, word in enumerate(words) for text in group_of_word[word]}
        values = np.array([index_of.get(text, np.nan) for text in texts], float)[place_of_row]
        kind = kind or _kind_of_words(words, filled_rows=int((~np.isnan(values)).sum()))
        merged = [" = ".join(sorted(group)) for group in group_of_word.values() if len(group) > 1]
        if merged and kind == "category":
            self._notes.append(
                tr(
                    "In column “{column}” these spellings are one category: {words}.",
                    column=cells.name,
                    words=first_few(merged),
                )
            )
        return ColumnValues(kind, values, tuple(words))

    def _spelling_groups(
        self, cells: DistinctCells, texts: list[str], counts: list[int]
    ) -> list[Counter[str]]:
        """Group the texts that spell one word, with their counts. Missing cells are left out."""
        # A text that the user or the file has listed is neither merged nor taken as missing.
        keep = {*map(tidy, (*self.choices.keep, *self.table.columns[cells.index].words))}
        missing = MISSING | self._missing(cells.index).words
        groups: dict[tuple[str, bool], Counter[str]] = {}
        for text, count in zip(texts, counts, strict=True):
            key = text if text in keep else fold(text)
            if text and (text in keep or key not in missing):
                groups.setdefault((key, text in keep), Counter())[text] += count
            elif text:
                self._note_missing(text, cells)
        return list(groups.values())

    def _read_numbers(self, cells: DistinctCells, kind: Kind | None, is_used: bool) -> ColumnValues:
        """Read a column as numbers. Missing and odd cells become NaN."""
        missing = self._missing(cells.index)
        values = self.grid.numbers(cells.codes, self._decimal_mark(cells, is_used))
        is_word = self._is_word(cells)
        spelled, total = self._spelled_numbers(cells, is_word)
        is_spelled = ~np.isnan(spelled)
        if is_spelled.any():
            values = np.where(is_spelled, spelled, values)
            is_word &= ~is_spelled
            self._note_spelled(cells, is_spelled, values)
            if total:
                self._units[cells.name] = total
        if missing.words:
            values[[fold(text) in missing.words for text in cells.texts()]] = np.nan
            values[np.isin(values, missing.numbers)] = np.nan
        is_odd = is_word | self._other_units(cells, values)
        if is_odd.any() and kind == "category":
            return self._read_words(cells, kind)
        if is_odd.any() and is_used:
            self._report_odd_cells(cells, is_odd, kind)
        values[is_odd] = np.nan
        for text in filter(None, cells.texts(np.isnan(values) & ~is_odd)):
            self._note_missing(text, cells)
        column = ColumnValues(kind or "number", values[cells.place_of_row])
        if missing.numbers:
            column.head = self.all_rows(cells.index, column)
            is_sentinel = np.isin(column.head, missing.numbers)
            for value in np.unique(column.head[is_sentinel]).tolist():
                self._note_missing(tidy(value), cells)
            column.head[is_sentinel] = np.nan
        return column

    def _note_spelled(self, cells: DistinctCells, which: Mask, values: Floats) -> None:
        """Remember, and tell the user, which numbers the marked words were read as."""
        spellings = dict(zip(cells.texts(which), values[which].tolist(), strict=True))
        self._spellings |= spellings
        pairs = [
            tr("“{text}” = {value}", text=text, value=show(value))
            for text, value in spellings.items()
        ]
        self._notes.append(
            tr(
                "In column “{column}”, these are read as numbers: {pairs}.",
                column=cells.name,
                pairs=first_few(pairs, 4),
            )
        )

    def _decimal_mark(self, cells: DistinctCells, is_used: bool) -> str:
        """Return the mark for cells such as 1.234: as chosen, or as the column or table proves.

        If nothing settles it, add a question and return the point for now.
        """
        doubtful = cells.depend_on_mark()
        if not doubtful.any():
            return "."
        mark = (
            self.choices.decimal or self.grid.proven_marks(cells.codes) or self.table.proven_marks
        )
        if (
            not mark
            and self.grid.separator in (",", " ")
            and "," not in "".join(cells.texts(doubtful))
        ):
            mark = "."
        if len(mark) == 1:
            if is_used:
                self._marks.add(mark)
            return mark
        if is_used:
            line, text, code = cells.first(doubtful)
            self.questions.add_decimal_mark(
                line, cells.name, text, self.grid.point[code], self.grid.comma[code]
            )
        return "."

    def _other_units(self, cells: DistinctCells, values: Floats) -> Mask:
        """Mark the cells in an unusual unit, such as 170 cm among metres. Remember the usual one.

        A bare number fits any unit but per cent, and zero fits them all.
        """
        header_unit = self.table.columns[cells.index].unit
        units = [self.grid.units[code] or header_unit for code in cells.codes.tolist()]
        is_nonzero = np.abs(values) > 0
        if not any(units):
            return np.zeros(len(units), bool)
        tally: Counter[str] = Counter()
        for unit, count in zip(units, np.where(is_nonzero, cells.counts, 0).tolist(), strict=True):
            tally[unit] += count
        if "%" not in tally:
            del tally[""]
        usual = max(tally, key=tally.__getitem__)
        if usual == "%":
            self._notes.append(tr("In column “{column}”, 50% is read as 0.5.", column=cells.name))
        if usual:
            self._units[cells.name] = usual
        fitting = {usual} if usual == "%" else {usual, ""}
        return np.where(is_nonzero, [unit not in fitting for unit in units], False)

    def _report_odd_cells(self, cells: DistinctCells, is_odd: Mask, kind: Kind | None) -> None:
        """Ask about a column's odd cells, or only note them if it is stated to hold numbers."""
        _, first_text, _ = cells.first(is_odd)
        cause = tr("“{text}” is not a number like the others.", text=short(first_text))
        odd = cells.odd_cells(is_odd, cause)
        if kind != "number":
            self.questions.add_odd_cells(odd, predicting=False)
            return
        self._notes.append(odd.taken_as_missing_note(cells.name))
        words = [text for text in odd.texts if "=" not in text and not is_number(text)]
        self._odd_as_missing += [f"{cells.name}={word}" for word in words[:_MOST_REMEMBERED]]


def _kind_of_words(words: list[str], filled_rows: int) -> Kind:
    """Return "text" for dates and for words that seldom recur, such as names; else "category"."""
    sample = words[:100]
    are_dates = 2 * sum(bool(DATE.fullmatch(word)) for word in sample) > len(sample)
    all_differ = len(words) == filled_rows > 2
    are_many = len(words) > max(filled_rows / 2, 12) or len(words) > 200
    return "text" if are_dates or all_differ or are_many else "category"
