"""What is in doubt about a table's columns, gathered so that it can all be asked at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from neurosim.data.choices import Ambiguous, ImportAnswer, ImportQuestion
from neurosim.data.importing.columns.sentinels import Floats, suspects
from neurosim.data.preparation.cells import parse_number
from neurosim.data.preparation.spelling import tidy
from neurosim.language import show, show_full, tr
from neurosim.language.user_text import few


class Odd(NamedTuple):
    """The cells of a column of numbers that are none: the first one's line and fault, and all."""

    column: int
    line: int
    cause: str
    times: int
    texts: tuple[str, ...]

    def told(self, name: str) -> str:
        place = tr(
            "Row {row}, column “{column}”: {cause}", row=self.line, column=name, cause=self.cause
        )
        return (
            f"{place} {tr('There are {n} such cells.', n=self.times)}" if self.times > 1 else place
        )


class ImportQuestions:
    def __init__(self, names: Sequence[str], keep: Sequence[str], by_number: bool) -> None:
        self._names = names
        self._flagged = [str(n) for n in range(1, len(names) + 1)] if by_number else names
        self._real = {value for word in keep for value in parse_number(tidy(word))[:2]}
        self._decimal: list[ImportQuestion] = []
        # Columns with the same odd cells share a question.
        self._odd: dict[tuple[tuple[str, ...], bool], list[Odd]] = {}
        self._suspects: dict[float, set[int]] = {}

    def decimal(self, line: int, column: str, text: str, point: float, comma: float) -> None:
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

    def mistyped(self, odd: Odd, predicting: bool) -> None:
        """When `predicting`, a network has already fixed the column's kind and role."""
        self._odd.setdefault((odd.texts, predicting), []).append(odd)

    def look_for_sentinel(self, column: int, values: Floats) -> None:
        for value in sorted({*suspects(values)} - self._real):
            self._suspects.setdefault(value, set()).add(column)

    def ask(self, numbers: Iterable[tuple[int, Floats]] = ()) -> None:
        """`numbers` are the columns in which a sentinel may stand too."""
        odd = (self._about_odd(each, predicting) for (_, predicting), each in self._odd.items())
        if questions := [*self._decimal, *odd, *self._about_sentinels(numbers)]:
            raise Ambiguous(questions)

    def _about_odd(self, found: list[Odd], predicting: bool) -> ImportQuestion:
        first, *others = (self._names[odd.column] for odd in found)
        parts = [found[0].told(first)]
        if others:
            parts.append(tr("The same goes for: {columns}.", columns=few(others)))
        parts.append(tr("Correct the file, or choose how to read it."))
        names = [self._flagged[odd.column] for odd in found]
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
        # Columns in which it is as likely a real value.
        elsewhere: set[float] = set()
        for column, values in numbers if self._suspects else ():
            for value, columns in self._suspects.items():
                if column not in columns and (values == value).any():
                    is_outermost = value < -9 and value == np.nanmin(values)
                    columns.add(column) if is_outermost else elsewhere.add(value)
        for value, columns in self._suspects.items():
            word, places = tidy(value), sorted(columns)
            own = [f"{self._flagged[column]}={word}" for column in places]
            question = tr(
                "{value} lies far from all other values in: {columns}. "
                "Does it stand for a missing value?",
                value=show(value),
                columns=few([self._names[column] for column in places]),
            )
            answers = (
                ImportAnswer(
                    tr("It means missing"), "--missing", *own if value in elsewhere else [word]
                ),
                ImportAnswer(tr("It is a real value"), "--keep", word),
            )
            yield ImportQuestion(question, answers)
