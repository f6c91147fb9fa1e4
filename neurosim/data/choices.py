"""What the user may decide about a data file, the flags that say it, and the questions that ask."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple, Self

from msgspec import Struct, structs

from neurosim.data.preparation.spelling import place_of
from neurosim.language import InputError, read_whole, tr, tr_noop
from neurosim.language.user_text import few

Kind = Literal["number", "category", "text", "words", "date"]
Role = Literal["input", "target", "ignored"]


class ImportChoices(Struct, frozen=True):
    """A column is given by its name, in any case, or by its number from 1."""

    targets: tuple[str, ...] = ()
    kinds: Mapping[str, Kind] = {}
    roles: Mapping[str, Role] = {}
    sheet: str | None = None
    header: bool | None = None
    # The header's line, from 1, if the user has pointed it out.
    header_row: int | None = None
    # Whether rows that sum up the others are skipped, even where they could be examples.
    totals: bool | None = None
    decimal: Literal[".", ","] | None = None
    # More cells that mean "missing", as WORD or COLUMN=WORD; and cells to take as they are.
    missing: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    # How many of a series' values predict the next; 0 for a table that is no series.
    past: int | None = None
    # What comes first in a date such as 01/02/03.
    dates: Literal["day", "month", "year"] | None = None
    # Only the rows that have these values in these columns are read.
    where: Mapping[str, str] = {}
    # Whether an empty cell under a group's name repeats it, as a merged cell saved as CSV does.
    merged: bool | None = None

    def but(self, **changes: Any) -> Self:
        return structs.replace(self, **changes)

    def with_kind(self, column: str, kind: Kind) -> Self:
        return self.but(kinds={**self.kinds, column: kind})

    def with_role(self, column: str, role: Role) -> Self:
        return self.but(roles={**self.roles, column: role})

    def answered(self, answer: "ImportAnswer") -> "ImportChoices":
        flag = next(flag for flag in (*FLAGS, PAST) if flag.name == answer.flag)
        choices = reduce(flag.apply, answer.values, self)
        return choices.answered(answer.also) if answer.also else choices


AUTOMATIC = ImportChoices()
MOST_LISTED_ANSWERS = 12


class ImportAnswer:
    """One way to settle a question: a flag, given once with each value, and perhaps another."""

    def __init__(
        self, label: str, flag: str, *values: str, also: "ImportAnswer | None" = None
    ) -> None:
        self.label, self.flag, self.values, self.also = label, flag, values, also

    @property
    def typed(self) -> str:
        """The flags, as they are typed in a command."""
        own = " ".join(_typed(self.flag, value) for value in self.values)
        return f"{own} {self.also.typed}" if self.also else own

    def __str__(self) -> str:
        return f"{self.typed}  ({self.label})"


class ImportQuestion(NamedTuple):
    text: str
    answers: Sequence[ImportAnswer]


class Ambiguous(InputError):
    """A file that can be read in several ways. The message is every question, with its flags."""

    def __init__(self, questions: Sequence[ImportQuestion]) -> None:
        ways = tr("Settle it with one of:")
        parts = []
        for text, answers in questions:
            lines = [str(answer) for answer in answers]
            if len(lines) > MOST_LISTED_ANSWERS:
                lines[MOST_LISTED_ANSWERS - 2 : -1] = ["…"]
            parts.append("\n  ".join([f"{text}\n{ways}", *lines]))
        super().__init__("\n\n".join(parts))
        self.questions = tuple(questions)


class Flag(NamedTuple):
    """A command-line flag. Each may be repeated: `apply` adds one value to the choices."""

    name: str
    value: str
    help: str
    apply: Callable[[ImportChoices, str], ImportChoices]


def _one_of(flag: str, text: str, values: Mapping[str, Any]) -> Any:
    if text.strip().lower() not in values:
        allowed = " | ".join(values)
        raise InputError(
            tr("{flag} takes {allowed}, not “{text}”.", flag=flag, allowed=allowed, text=text)
        )
    return values[text.strip().lower()]


def _header(choices: ImportChoices, text: str) -> ImportChoices:
    if re.fullmatch("[0-9]{1,9}", text.strip()):
        return choices.but(header=True, header_row=int(text))
    return choices.but(header=_one_of("--header", text, _YES_NO | {"1, 2, 3 …": True}))


def _where(choices: ImportChoices, text: str) -> ImportChoices:
    column, equals, value = text.partition("=")
    if not equals:
        words = {"flag": "--where", "allowed": "COLUMN=VALUE", "text": text}
        raise InputError(tr("{flag} takes {allowed}, not “{text}”.", **words))
    return choices.but(where={**choices.where, column: value})


_YES_NO = {"yes": True, "no": False}
_DATE_PARTS = {"day": "day", "month": "month", "year": "year"}
_KINDS = {"number": "number", "category": "category", "words": "words"}
_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}

FLAGS = (
    Flag(
        "--target",
        "COLUMN",
        tr_noop("a column to predict, by name or by number from 1"),
        lambda c, text: c.but(targets=(*c.targets, text)),
    ),
    Flag(
        "--kind",
        "COLUMN=number|category|words",
        tr_noop("read a column as numbers, as categories or as its words"),
        lambda c, text: c.with_kind(
            text.rpartition("=")[0], _one_of("--kind", text.rpartition("=")[2], _KINDS)
        ),
    ),
    Flag(
        "--input",
        "COLUMN",
        tr_noop("use a column that would be ignored"),
        lambda c, text: c.with_role(text, "input"),
    ),
    Flag(
        "--ignore",
        "COLUMN",
        tr_noop("leave a column out"),
        lambda c, text: c.with_role(text, "ignored"),
    ),
    Flag(
        "--sheet",
        "SHEET",
        tr_noop("the sheet of a workbook, by name or by number from 1"),
        lambda c, text: c.but(sheet=text),
    ),
    Flag(
        "--header",
        "yes|no|ROW",
        tr_noop("whether the table's first row holds the names of the columns, or which row does"),
        _header,
    ),
    Flag(
        "--totals",
        "yes|no",
        tr_noop("whether rows that are the sum or the mean of the others are skipped"),
        lambda c, text: c.but(totals=_one_of("--totals", text, _YES_NO)),
    ),
    Flag(
        "--decimal",
        "point|comma",
        tr_noop("the decimal mark of numbers such as 1.234 and 1,234"),
        lambda c, text: c.but(decimal=_one_of("--decimal", text, _MARKS)),
    ),
    Flag(
        "--dates",
        "day|month|year",
        tr_noop("what comes first in a date such as 01/02/2025"),
        lambda c, text: c.but(dates=_one_of("--dates", text, _DATE_PARTS)),
    ),
    Flag(
        "--where",
        "COLUMN=VALUE",
        tr_noop("read only the rows that have this value, such as those of one country"),
        _where,
    ),
    Flag(
        "--merged",
        "yes|no",
        tr_noop("whether an empty cell under a group's name repeats that name"),
        lambda c, text: c.but(merged=_one_of("--merged", text, _YES_NO)),
    ),
    Flag(
        "--missing",
        "[COLUMN=]WORD",
        tr_noop("a word or a number that stands for a missing value"),
        lambda c, text: c.but(missing=(*c.missing, text)),
    ),
    Flag(
        "--keep",
        "WORD",
        tr_noop("a category or a number to keep as it is written, such as NA for Naples"),
        lambda c, text: c.but(keep=(*c.keep, text)),
    ),
)
# It also changes a saved project, so the commands declare it with the project's settings.
PAST = Flag("--past", "N", "", lambda c, text: c.but(past=max(read_whole(text), 0)))


def position(wanted: str, names: Sequence[str]) -> int | None:
    """Where a column or a sheet is: by its exact name, its name in any case, or its number."""
    if (place := place_of(wanted, names)) is not None:
        return place
    return {str(index + 1): index for index in range(len(names))}.get(wanted.strip())


def column_at(wanted: str, names: Sequence[str]) -> int:
    index = position(wanted, names)
    if index is None:
        raise InputError(
            tr("There is no column “{name}”. The columns are {all}.", name=wanted, all=few(names))
        )
    return index


def _typed(flag: str, value: str) -> str:
    """A flag with its value, quoted as both Windows and Unix shells take it."""
    plain = all(letter.isalnum() or letter in "_.=-" for letter in value)
    return flag + ("=" if value.startswith("-") else " ") + (value if plain else f'"{value}"')
