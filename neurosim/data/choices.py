"""What the user may decide about how a data file is read, and the questions that ask for it.

`data.importing` guesses whatever `ImportChoices` leaves open. Where a guess would be unsafe, it
raises `Ambiguous` with questions. Each answer is a command-line flag, such as `--decimal comma`: a
command prints the flags, and the window offers them as buttons or a list and reads it again.
"""

import os
import re
import shlex
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Self

from msgspec import Struct, structs

from neurosim.data.preparation.spelling import place_of
from neurosim.language import InputError, read_whole, tr, tr_noop
from neurosim.language.user_text import first_few

# "text" is free text, such as names, which a network does not use. "words" is sentences whose
# words are counted as inputs. "date" only labels the first column in the preview of a series.
Kind = Literal["number", "category", "text", "words", "date"]
Role = Literal["input", "target", "ignored"]


class ImportChoices(Struct, frozen=True):
    """The user's decisions about a file. A field left at its default is guessed.

    A column is given by its name, in any case, or by its number from 1.
    """

    targets: tuple[str, ...] = ()
    kinds: Mapping[str, Kind] = {}
    roles: Mapping[str, Role] = {}
    sheet: str | None = None
    # Whether the table has a row of column names.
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
        """Return a copy with these fields changed."""
        return structs.replace(self, **changes)

    def with_kind(self, column: str, kind: Kind) -> Self:
        return self.but(kinds={**self.kinds, column: kind})

    def with_role(self, column: str, role: Role) -> Self:
        return self.but(roles={**self.roles, column: role})

    def answered(self, answer: "ImportAnswer") -> "ImportChoices":
        """Return the choices as they would be if the answer's flags had been typed."""
        flag = next(flag for flag in (*FLAGS, PAST) if flag.name == answer.flag)
        choices = self
        for value in answer.values:
            choices = flag.apply(choices, value)
        return choices.answered(answer.also) if answer.also else choices


AUTOMATIC = ImportChoices()
MOST_LISTED_ANSWERS = 12


class ImportAnswer:
    """One way to settle a question: a flag that is given once with each of the values.

    `label` says it in words. `also` is a second flag that goes with it, as in `--past 7 --target
    sales`.
    """

    def __init__(
        self, label: str, flag: str, *values: str, also: "ImportAnswer | None" = None
    ) -> None:
        self.label = label
        self.flag = flag
        self.values = values
        self.also = also

    @property
    def typed(self) -> str:
        """The flags, as they are typed in a command."""
        flags = " ".join(_flag_as_typed(self.flag, value) for value in self.values)
        return f"{flags} {self.also.typed}" if self.also else flags

    def __str__(self) -> str:
        return f"{self.typed}  ({self.label})"


class ImportQuestion(NamedTuple):
    """A question about a file, with the answers that the user can choose from."""

    text: str
    answers: Sequence[ImportAnswer]


class Ambiguous(InputError):
    """The file can be read in several ways. The message lists each question with its flags."""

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
    """A command-line flag, which may be repeated. `apply` adds one value to the choices."""

    name: str
    # The placeholder that the help shows after the name, such as COLUMN.
    value: str
    help: str
    apply: Callable[[ImportChoices, str], ImportChoices]


def _one_of(flag: str, text: str, values: Mapping[str, Any]) -> Any:
    """Return what the typed text stands for among a flag's `values`, or refuse it."""
    if text.strip().lower() not in values:
        allowed = " | ".join(values)
        raise InputError(
            tr("{flag} takes {allowed}, not “{text}”.", flag=flag, allowed=allowed, text=text)
        )
    return values[text.strip().lower()]


def _apply_header(choices: ImportChoices, text: str) -> ImportChoices:
    """Apply `--header`, which takes yes, no or the number of a line."""
    if re.fullmatch("[0-9]{1,9}", text.strip()):
        return choices.but(header=True, header_row=int(text))
    # The extra choice is there only so that the error message mentions numbers.
    return choices.but(header=_one_of("--header", text, _YES_NO | {"1, 2, 3 …": True}))


def _apply_where(choices: ImportChoices, text: str) -> ImportChoices:
    column, equals, value = text.partition("=")
    if not equals:
        raise InputError(
            tr(
                "{flag} takes {allowed}, not “{text}”.",
                flag="--where",
                allowed="COLUMN=VALUE",
                text=text,
            )
        )
    return choices.but(where={**choices.where, column: value})


def _apply_kind(choices: ImportChoices, text: str) -> ImportChoices:
    column, _, kind = text.rpartition("=")
    return choices.with_kind(column, _one_of("--kind", kind, _KINDS))


_YES_NO = {"yes": True, "no": False}
_DATE_PARTS = {"day": "day", "month": "month", "year": "year"}
_KINDS = {"number": "number", "category": "category", "words": "words"}
_MARKS = {"point": ".", "comma": ",", ".": ".", ",": ","}

FLAGS = (
    Flag(
        "--target",
        "COLUMN",
        tr_noop("a column to predict, by name or by number from 1"),
        lambda choices, text: choices.but(targets=(*choices.targets, text)),
    ),
    Flag(
        "--kind",
        "COLUMN=number|category|words",
        tr_noop("read a column as numbers, as categories or as its words"),
        _apply_kind,
    ),
    Flag(
        "--input",
        "COLUMN",
        tr_noop("use a column that would be ignored"),
        lambda choices, text: choices.with_role(text, "input"),
    ),
    Flag(
        "--ignore",
        "COLUMN",
        tr_noop("leave a column out"),
        lambda choices, text: choices.with_role(text, "ignored"),
    ),
    Flag(
        "--sheet",
        "SHEET",
        tr_noop("the sheet of a workbook, by name or by number from 1"),
        lambda choices, text: choices.but(sheet=text),
    ),
    Flag(
        "--header",
        "yes|no|ROW",
        tr_noop("whether the table's first row holds the names of the columns, or which row does"),
        _apply_header,
    ),
    Flag(
        "--totals",
        "yes|no",
        tr_noop("whether rows that are the sum or the mean of the others are skipped"),
        lambda choices, text: choices.but(totals=_one_of("--totals", text, _YES_NO)),
    ),
    Flag(
        "--decimal",
        "point|comma",
        tr_noop("the decimal mark of numbers such as 1.234 and 1,234"),
        lambda choices, text: choices.but(decimal=_one_of("--decimal", text, _MARKS)),
    ),
    Flag(
        "--dates",
        "day|month|year",
        tr_noop("what comes first in a date such as 01/02/2025"),
        lambda choices, text: choices.but(dates=_one_of("--dates", text, _DATE_PARTS)),
    ),
    Flag(
        "--where",
        "COLUMN=VALUE",
        tr_noop("read only the rows that have this value, such as those of one country"),
        _apply_where,
    ),
    Flag(
        "--merged",
        "yes|no",
        tr_noop("whether an empty cell under a group's name repeats that name"),
        lambda choices, text: choices.but(merged=_one_of("--merged", text, _YES_NO)),
    ),
    Flag(
        "--missing",
        "[COLUMN=]WORD",
        tr_noop("a word or a number that stands for a missing value"),
        lambda choices, text: choices.but(missing=(*choices.missing, text)),
    ),
    Flag(
        "--keep",
        "WORD",
        tr_noop("a category or a number to keep as it is written, such as NA for Naples"),
        lambda choices, text: choices.but(keep=(*choices.keep, text)),
    ),
)
# This flag is not among FLAGS because it also changes a saved project, so the commands declare it
# with the project's settings.
PAST = Flag("--past", "N", "", lambda choices, text: choices.but(past=max(read_whole(text), 0)))


def position(wanted: str, names: Sequence[str]) -> int | None:
    """Return the index of a column or a sheet, or None if there is no such one.

    `wanted` is its exact name, its name in any case, or its number from 1.
    """
    if (place := place_of(wanted, names)) is not None:
        return place
    return {str(index + 1): index for index in range(len(names))}.get(wanted.strip())


def column_at(wanted: str, names: Sequence[str]) -> int:
    """Return the index of a column given by name or by number, or refuse an unknown one."""
    index = position(wanted, names)
    if index is None:
        raise InputError(
            tr(
                "There is no column “{name}”. The columns are {all}.",
                name=wanted,
                all=first_few(names),
            )
        )
    return index


def _flag_as_typed(flag: str, value: str) -> str:
    """Return a flag with its value, quoted so that it can be pasted into this system's shell."""
    if all(letter.isalnum() or letter in "_.=-" for letter in value):
        quoted = value
    elif os.name != "nt" and re.search(r'["$`\\!]', value):
        # A Unix shell acts on these even between double quotes.
        quoted = shlex.quote(value)
    else:
        quoted = '"' + value.replace('"', '\\"') + '"'
    separator = "=" if value.startswith("-") else " "
    return flag + separator + quoted
