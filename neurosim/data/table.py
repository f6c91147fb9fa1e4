"""A table of examples, as it is read from a file and saved in a project."""

import math
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from neurosim.engine.settings import Record, Seed
from neurosim.language import InputError, tr

Cell = float | str | None
# For each column, what its cells stand for.
Words = tuple[tuple[str, ...], ...]
Share = Annotated[float, Meta(ge=0, le=100)]
Side = Annotated[int, Meta(ge=1, le=100)]
DateOrder = Annotated[
    str, Meta(pattern="^(years|dm|md|dmy|mdy|ymd|my|ym|yw|y|m|clock|serial|unix)$")
]

MOST_ROWS = 2_000_000
MOST_COLUMNS = 10_000
MOST_CELLS = 100_000_000
MOST_POSITIONS = 256
MOST_VOCABULARY = 9_000
Length = Annotated[int, Meta(ge=1, le=MOST_POSITIONS)]
# Rows compared at a time.
_STRETCH = 256


class Rows:
    """The cells of a table, as one read-only matrix in which NaN is a missing value.

    A column of words holds positions in its `words`; a column of numbers has no words.
    """

    __slots__ = ("_differed_at", "values", "words")

    def __init__(self, values: NDArray[Any], words: Sequence[Sequence[str]] | None = None) -> None:
        self.values = values
        self.values.flags.writeable = False
        self.words = tuple(map(tuple, words)) if words else ((),) * values.shape[1]
        self._differed_at = 0

    @classmethod
    def of(cls, rows: Sequence[Sequence[Cell]]) -> Self:
        """From cells as a project file lists them: numbers, words and nulls."""
        for number, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise InputError(
                    tr("data.rows: row {row} is not as long as the first row.", row=number)
                )
        values = np.empty((len(rows), len(rows[0]) if rows else 0))
        words = []
        for index, cells in enumerate(zip(*rows, strict=True)):
            codes = {w: i for i, w in enumerate(sorted({c for c in cells if isinstance(c, str)}))}
            if codes and any(isinstance(cell, int | float) for cell in cells):
                raise InputError(
                    tr("data.rows: column {column} mixes numbers and words.", column=index + 1)
                )
            values[:, index] = [codes[c] if isinstance(c, str) else c for c in cells]
            words.append(list(codes))
        return cls(values, words)

    def cell(self, row: int, column: int) -> Cell:
        value = float(self.values[row, column])
        if math.isnan(value):
            return None
        if self.words[column]:
            return self.words[column][int(value)]
        return whole(value)

    def cells(self) -> list[list[Cell]]:
        return [[self.cell(r, c) for c in range(len(self.words))] for r in range(len(self))]

    def __len__(self) -> int:
        return len(self.values)

    def __eq__(self, other: object) -> bool:
        if self is other:
            return True
        if not isinstance(other, Rows):
            return False
        if (self.words, self.values.shape) != (other.words, other.values.shape):
            return False
        # After an edit the same two tables are compared again and again.
        for row in (self._differed_at, other._differed_at, *range(0, len(self), _STRETCH)):
            if not _same(self.values[row : row + _STRETCH], other.values[row : row + _STRETCH]):
                self._differed_at = other._differed_at = row
                return False
        return True

    def __hash__(self) -> int:
        return hash(self.values.shape)


def whole(value: float) -> float:
    """As an int, if it is one."""
    return int(value) if float(value).is_integer() and abs(value) < 2**53 else float(value)


def _same(one: NDArray[Any], other: NDArray[Any]) -> bool:
    """The plain comparison is many times faster, and settles most stretches of a large table."""
    return np.array_equal(one, other) or np.array_equal(one, other, equal_nan=True)


def is_binary(values: NDArray[Any]) -> bool:
    """All are 0 or 1, or all are −1 or 1."""
    return bool(np.isin(values, (0, 1)).all() or np.isin(values, (-1, 1)).all())


class Numbers:
    """A read-only array inside a document, which compares by value."""

    __slots__ = ("array",)

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array
        self.array.flags.writeable = False

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Numbers):
            return False
        floats = self.array.dtype.kind == other.array.dtype.kind == "f"
        return self is other or (_same if floats else np.array_equal)(self.array, other.array)

    def __hash__(self) -> int:
        return hash(self.array.shape)


class Recipe(Record, frozen=True):
    """How made-up data was made, so that the window can offer to make it otherwise."""

    name: str
    count: Annotated[int, Meta(ge=4, le=100_000)] = 300
    noise: Annotated[float, Meta(ge=0, le=10)] = 0.1
    seed: Seed = 0
    classes: Annotated[int, Meta(ge=2, le=6)] = 3
    bipolar: bool = False
    # What was typed, for the generators that take a formula.
    formula: str = ""
    # For the generators that make sequences.
    length: Annotated[int, Meta(ge=3, le=MOST_POSITIONS)] = 8


class Augmentation(Record, frozen=True):
    """How far a training row is altered, at random, each time that it is learned."""

    # Pictures only: at most this many pixels, and this many degrees, each way.
    shift: Annotated[float, Meta(ge=0, le=50)] = 0.0
    rotate: Annotated[float, Meta(ge=0, le=180)] = 0.0
    # Its standard deviation, as a share of the brightest pixel, or of each input's own.
    noise: Annotated[float, Meta(ge=0, le=10)] = 0.0
    # Pictures only: left and right change places, half of the time.
    flip: bool = False


class ReadAs(Record, frozen=True):
    """How a table's file was written, so that a new example is read in the same way."""

    decimal: Literal[".", ","] | None = None
    # More cells that mean "missing", as WORD or COLUMN=WORD.
    missing: tuple[str, ...] = ()
    # Columns and their units, such as "cm", "%" or "/10".
    units: tuple[tuple[str, str], ...] = ()
    # Numbers that were written as words, such as "6+".
    spellings: tuple[tuple[str, float], ...] = ()
    # Columns that listed several options, and their separators. Each option is now a column.
    lists: tuple[tuple[str, str], ...] = ()
    # Whether 01/02 was in February. Format 2 recorded only this about a series' dates.
    day_first: bool | None = None
    # The ways that read a series' dates equally well, such as "dmy". The first was taken.
    date_orders: tuple[DateOrder, ...] = ()
    # The last of those dates, as the file wrote it.
    last_date: str = ""
    # The minutes from UTC of the time zone to which the series' times were converted.
    utc_offset: Annotated[int, Meta(ge=-6000, le=6000)] | None = None
    # Columns and their values, if only the rows that had those were taken.
    where: tuple[tuple[str, str], ...] = ()


class Wording(Record, frozen=True):
    """Columns of sentences. Their words are counted; or, in a sequence, read one by one."""

    columns: Annotated[tuple[str, ...], Meta(min_length=1)]
    # The commonest of the training rows' words make the vocabulary.
    size: Annotated[int, Meta(ge=1, le=MOST_VOCABULARY)] = 5000
    # Two words side by side, such as "not good", are counted as one more.
    pairs: bool = False
    left_out: tuple[str, ...] = ()


class Series(Record, frozen=True):
    """The table's first columns are dates, in order, and values. `series.py` makes the others."""

    past: Length
    # Each value is measured from the latest, so that the target is a change.
    relative: bool = False


class PlainText(Record, frozen=True):
    """The text that `text.py` has cut into the table's rows."""

    # It is one cell.
    body: Rows
    by: Literal["letters", "words"] = "letters"
    is_list: bool = False
    # Each line is a question, this token and an answer. Only the answer is scored.
    asks: str = ""
    # So many tokens at the end of a row are also the start of the next.
    overlap: Annotated[int, Meta(ge=0, le=MOST_POSITIONS)] = 0


class Data(Record, frozen=True):
    """A table, and how a network is to use it. A column is an input unless it is listed here."""

    columns: tuple[str, ...]
    rows: Rows
    targets: tuple[str, ...]
    ignored: tuple[str, ...] = ()
    # Columns of numbers that are class codes. Columns of words are always categories.
    categories: tuple[str, ...] = ()
    scale: bool = False
    # Per cent for training, validation and test; `seed` decides which rows go where.
    split: tuple[Share, Share, Share] = (100, 0, 0)
    seed: Seed = 0
    # Each row's set (0, 1 or 2) once rows have been edited, so that an edit moves no other row.
    sets: Numbers | None = None
    # Formulas over the columns, each of them one more input.
    features: tuple[str, ...] = ()
    # When the inputs are a picture's pixels: its height and width, perhaps after its channels.
    image: Annotated[tuple[Side, ...], Meta(min_length=2, max_length=3)] | None = None
    augmentation: Augmentation = Augmentation()
    recipe: Recipe | None = None
    # The key of the built-in data set that the rows come from, for its credit.
    source: str = ""
    # Absent unless the rows were read from a file.
    read_as: ReadAs | None = None
    # The targets are the inputs too, and there are no others.
    autoencode: bool = False
    # The pictures are the user's own photos, from 0 to 255.
    photos: bool = False
    # The input columns are so many positions of equal width, position by position.
    sequence: Length | None = None
    # The vocabulary, when each position is one cell that holds a token.
    tokens: (
        Annotated[tuple[str | int, ...], Meta(min_length=1, max_length=MOST_VOCABULARY)] | None
    ) = None
    words: Wording | None = None
    series: Series | None = None
    text: PlainText | None = None
    # The rows of this table stand in the order of their dates, so the latest are held out.
    by_time: bool = False
    # The file was of format 2 and had no `sets`. They were written down when it was opened.
    sets_added: bool = False

    @property
    def sentences(self) -> tuple[str, ...]:
        """The inputs that are read as their words."""
        return tuple(n for n in self.inputs if n in self.words.columns) if self.words else ()

    @property
    def kind(self) -> Literal["table", "series", "sentences", "text", "pictures"]:
        if self.series:
            return "series"
        if self.text:
            return "text"
        if self.image:
            return "pictures"
        return "sentences" if self.sentences else "table"

    @property
    def has_tokens(self) -> bool:
        return bool(self.sequence and (self.tokens or self.sentences))

    @property
    def hop(self) -> int:
        """In a text, from the start of a row to that of the next."""
        return max((self.sequence or 1) - (self.text.overlap if self.text else 0), 1)

    @property
    def is_in_order(self) -> bool:
        """Later rows follow from earlier ones, so it is the end that is held out."""
        return bool(self.series or self.by_time or (self.text and not self.text.is_list))

    @property
    def inputs(self) -> tuple[str, ...]:
        others = {*self.ignored} if self.autoencode else {*self.targets, *self.ignored}
        return tuple(name for name in self.columns if name not in others)

    @property
    def maps(self) -> tuple[int, ...] | None:
        """A picture's channels, height and width. The input columns go channel by channel."""
        return self.image and (1, *self.image)[-3:]

    def is_category(self, column: int) -> bool:
        return bool(self.rows.words[column]) or self.columns[column] in self.categories

    def unit(self, column: int) -> str:
        return dict(self.read_as.units).get(self.columns[column], "") if self.read_as else ""

    def fits_image(self) -> bool:
        """The inputs are plain numbers, one for each pixel."""
        inputs = set(self.inputs)
        plain = not any(self.is_category(i) for i, n in enumerate(self.columns) if n in inputs)
        return plain and not self.features and math.prod(self.image or (0,)) == len(inputs)
