"""The questions that a table's columns raise, collected so that all can be asked at once.

There are three sorts: which decimal mark 1.234 has, what to do with odd cells such as "12o" among
numbers, and whether a sentinel such as −999 means "missing".
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportQuestion
from neurosim.data.importing.columns.sentinels import Floats, likely_sentinels
from neurosim.data.preparation.cells import parse_number
from neurosim.data.preparation.spelling import tidy
from neurosim.language import show, show_full, tr
from neurosim.language.user_text import first_few


class OddCells(NamedTuple):
    """The cells that cannot be read in a column of numbers."""

    column: int
    # The line of the first one, and why it cannot be read.
    line: int
    cause: str
    # How many there are, and their distinct texts.
    times: int
    texts: tuple[str, ...]

    def message(self, column_name: str) -> str:
        """Return the text that points out the first odd cell, and says how many there are."""
        first = tr(
            "Row {row}, column “{column}”: {cause}",
            row=self.line,
            column=column_name,
            cause=self.cause,
        )
        if self.times > 1:
            return f"{first} {tr('There are {n} such cells.', n=self.times)}"
        return first

    def taken_as_missing_note(self, column_name: str) -> str:
        return f"{self.message(column_name)} {tr('Such cells are taken as missing.')}"


class ImportQuestions:
    """A collector of questions. `raise_if_any` asks them, once every column has been read.

    `keep` has the values that the user has said are real. With `by_number`, the answers' flags give
    columns by number, because their names are still in doubt.
    """

    def __init__(self, names: Sequence[str], keep: Sequence[str], by_number: bool) -> None:
        self._names = names
        self._names_in_flags = [str(n) for n in range(1, len(names) + 1)] if by_number else names
        self._real_values = {value for word in keep for value in parse_number(tidy(word))[:2]}
        # It holds one question at most, since the answer settles the whole file.
        self._decimal: list[ImportQuestion] = []
        # Columns with the same odd cells share a question. The key is (texts, predicting).
        self._odd: dict[tuple[tuple[str, ...], bool], list[OddCells]] = {}
        # Each likely sentinel, and the columns in which it was found.
        self._sentinels: dict[float, set[int]] = {}

    def add_decimal_mark(
        self, line: int, column: str, text: str, point: float, comma: float
    ) -> None:
        """Add the question whether a cell has the value `point` or the value `comma`."""
        question = tr(
            "Row {row}, column “{column}”: “{text}” is {point} if the decimal mark is the "
            "point, and {comma} if it is the comma. Which is it?",
            row=line,
            column=column,
            text=text,
            point=show_full(point),
            comma=show_full(comma),
        )
        answers = (
            ImportAnswer(tr("Decimal point"), "--decimal", "point"),
            ImportAnswer(tr("Decimal comma"), "--decimal", "comma"),
        )
        self._decimal = self._decimal or [ImportQuestion(question, answers)]

    def add_odd_cells(self, odd: OddCells, predicting: bool) -> None:
        """Add the question of what to do with a column's odd cells.

        When `predicting`, a network has fixed the column's kind and role, so they can only be
        missing.
        """
        self._odd.setdefault((odd.texts, predicting), []).append(odd)

    def look_for_sentinel(self, column: int, values: Floats) -> None:
        """Add a question for each of a column's values that is likely to be a sentinel."""
        for value in sorted({*likely_sentinels(values)} - self._real_values):
            self._sentinels.setdefault(value, set()).add(column)

    def raise_if_any(self, numbers: Iterable[tuple[int, Floats]] = ()) -> None:
        """Raise Ambiguous with all the questions, if there are any.

        `numbers` has the index and the values of each column in which a sentinel may also stand.
        """
        odd = (self._about_odd(found, predicting) for (_, predicting), found in self._odd.items())
        if questions := [*self._decimal, *odd, *self._about_sentinels(numbers)]:
            raise Ambiguous(questions)

    def _about_odd(self, found: list[OddCells], predicting: bool) -> ImportQuestion:
        first, *others = (self._names[odd.column] for odd in found)
        parts = [found[0].message(first)]
        if others:
            parts.append(tr("The same goes for: {columns}.", columns=first_few(others)))
        parts.append(tr("Correct the file, or choose how to read it."))
        names = [self._names_in_flags[odd.column] for odd in found]
        answers = [
            ImportAnswer(
                tr("Take such cells as missing"), "--kind", *(f"{n}=number" for n in names)
            ),
            ImportAnswer(
                tr("Read the column as categories"), "--kind", *(f"{n}=category" for n in names)
            ),
            ImportAnswer(tr("Ignore the column"), "--ignore", *names),
        ]
        return ImportQuestion(" ".join(parts), answers[:1] if predicting else answers)

    def _about_sentinels(self, numbers: Iterable[tuple[int, Floats]]) -> Iterator[ImportQuestion]:
        """Yield a question for each sentinel, which names every column that it seems to be in."""
        if not self._sentinels:
            return
        # These also occur where they may be real, as 99 may be missing as an age but not as a
        # weight. So the answer must name the columns.
        real_elsewhere: set[float] = set()
        for column, values in numbers:
            for value, columns in self._sentinels.items():
                if column in columns or not (values == value).any():
                    continue
                if value < -9 and value == np.nanmin(values):
                    columns.add(column)
                else:
                    real_elsewhere.add(value)
        for value, columns in self._sentinels.items():
            word = tidy(value)
            places = sorted(columns)
            per_column = [f"{self._names_in_flags[column]}={word}" for column in places]
            question = tr(
                "{value} lies far from all other values in: {columns}. "
                "Does it stand for a missing value?",
                value=show(value),
                columns=first_few([self._names[column] for column in places]),
            )
            missing = per_column if value in real_elsewhere else [word]
            answers = (
                ImportAnswer(tr("It means missing"), "--missing", *missing),
                ImportAnswer(tr("It is a real value"), "--keep", word),
            )
            yield ImportQuestion(question, answers)
