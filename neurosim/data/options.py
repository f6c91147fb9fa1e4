"""The groups of options that any kind of data may have. Their fields are keys of the file."""

from typing import Annotated, Literal

from msgspec import Meta

from neurosim.engine.settings import Record, Seed

MOST_POSITIONS = 256
MOST_VOCABULARY = 9_000

# A set's share of the rows, in per cent.
Share = Annotated[float, Meta(ge=0, le=100)]
# The number of positions in a sequence.
Length = Annotated[int, Meta(ge=1, le=MOST_POSITIONS)]
# One of `preparation.dates.ORDERS`.
DateOrder = Annotated[
    str, Meta(pattern="^(years|dm|md|dmy|mdy|ymd|my|ym|yw|y|m|clock|serial|unix)$")
]


class Recipe(Record, frozen=True):
    """The settings from which a generator made its data, kept so that the user can change them."""

    # A key of `datasets.generators.GENERATORS`.
    name: str
    count: Annotated[int, Meta(ge=4, le=100_000)] = 300
    noise: Annotated[float, Meta(ge=0, le=10)] = 0.1
    seed: Seed = 0
    classes: Annotated[int, Meta(ge=2, le=6)] = 3
    # For truth tables: false is −1 instead of 0.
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


# A file leaves out a key only if its value is the very object that is its default. So data and its
# saved form must share these.
NO_AUGMENTATION: Augmentation = Augmentation()
ALL_FOR_TRAINING: tuple[float, float, float] = (100, 0, 0)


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
    """Which columns hold sentences, and how their vocabulary is chosen."""

    columns: Annotated[tuple[str, ...], Meta(min_length=1)]
    # At most so many of the training rows' words, the commonest, make the vocabulary.
    size: Annotated[int, Meta(ge=1, le=MOST_VOCABULARY)] = 5000
    # Two words side by side, such as "not good", are counted as one more.
    pairs: bool = False
    # Words that the user has chosen to ignore.
    left_out: tuple[str, ...] = ()
