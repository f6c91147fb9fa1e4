"""What all kinds of data share: they can be seen as named columns, each of which has a role."""

import re
from collections.abc import Sequence
from typing import Literal, Self

from neurosim.data.options import (
    ALL_FOR_TRAINING,
    NO_AUGMENTATION,
    Augmentation,
    ReadAs,
    Recipe,
    Share,
    Wording,
)
from neurosim.data.rows import Numbers, Rows
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Record, Seed
from neurosim.language import show_full, subscript


class NamedColumns(Record, frozen=True, kw_only=True):
    """Examples seen as a table with a row each. A column is an input unless it is listed here.

    Encoders and checks need no more than this. `base.Data` adds what differs between the kinds.
    """

    targets: tuple[str, ...]
    ignored: tuple[str, ...] = ()
    # Columns of numbers that are class codes. Columns of words are always categories.
    categories: tuple[str, ...] = ()
    # Columns of sentences. An ignored one stays listed, since it may become an input again.
    words: Wording | None = None
    # Formulas over the columns, each of them one more input.
    features: tuple[str, ...] = ()
    # The targets are the inputs too, and there are no others.
    autoencode: bool = False
    # Whether the inputs, and the targets that are numbers, are scaled for the network.
    scale: bool = False
    augmentation: Augmentation = NO_AUGMENTATION

    # Per cent for training, validation and test; `seed` decides which rows go where.
    split: tuple[Share, Share, Share] = ALL_FOR_TRAINING
    seed: Seed = 0
    # Each row's set (0, 1 or 2) once rows have been edited, so that an edit moves no other row.
    sets: Numbers | None = None
    # The file was of format 2 and had no `sets`. They were written down when it was opened.
    sets_added: bool = False
    # The rows stand in the order of their dates, so the latest are held out.
    by_time: bool = False

    # How the examples were generated, if they were.
    recipe: Recipe | None = None
    # The key of the built-in data set that they came from, if any.
    source: str = ""
    # How their file was written, if they came from one.
    read_as: ReadAs | None = None
    # Whether they are the user's own photos, with pixels from 0 to 255.
    photos: bool = False

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of all the columns."""
        raise NotImplementedError

    @property
    def rows(self) -> Rows:
        """The cells of all the columns."""
        raise NotImplementedError

    def with_cells(self, rows: Rows, columns: tuple[str, ...] | None = None) -> Self:
        """Return the same data with other rows, and perhaps with other names for its columns."""
        raise NotImplementedError

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of the input columns."""
        others = set(self.ignored)
        if not self.autoencode:
            others.update(self.targets)
        return tuple(name for name in self.columns if name not in others)

    @property
    def sentence_columns(self) -> tuple[str, ...]:
        """The columns of sentences, whatever their roles."""
        return self.words.columns if self.words else ()

    @property
    def sentences(self) -> tuple[str, ...]:
        """The input columns that hold sentences."""
        listed = self.sentence_columns
        return tuple(name for name in self.inputs if name in listed) if listed else ()

    @property
    def maps(self) -> tuple[int, ...] | None:
        """The channels, height and width of an example, if a convolution can slide over it."""
        return None

    @property
    def sequence(self) -> int | None:
        """The number of positions, if a network reads each example one position after another."""
        return None

    @property
    def positions(self) -> int:
        """The number of positions, which is 1 if an example is read all at once."""
        return self.sequence or 1

    @property
    def tokens(self) -> tuple[str | int, ...] | None:
        """The vocabulary, if each position is one cell that holds a token."""
        return None

    @property
    def token_names(self) -> tuple[str, ...]:
        """The tokens as text, since a token that is a number is known by its spelling."""
        return tuple(map(str, self.tokens or ()))

    @property
    def token_unit(self) -> Literal["letters", "words"]:
        """Whether the tokens are letters or words. A table's are letters if all look so."""
        return "letters" if all(len(name) == 1 for name in self.token_names) else "words"

    @property
    def has_tokens(self) -> bool:
        """Whether the network's inputs are the numbers of tokens, which an embedding must read."""
        return self.tokens is not None

    # Parts of the table. Pictures give these without making `columns` or `rows`, so the code that
    # compiles, trains and predicts asks only for these.

    @property
    def column_count(self) -> int:
        """The number of columns."""
        return len(self.columns)

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(self.rows)

    @property
    def input_indices(self) -> list[int]:
        """The index of each input column."""
        return self.column_indices(self.inputs)

    def column_name(self, column: int) -> str:
        """Return the name of the column at this index."""
        return self.columns[column]

    def column_words(self, column: int) -> tuple[str, ...]:
        """Return the words that a column's cells stand for, or () if it holds numbers."""
        return self.rows.words[column]

    def cells_in_columns(self, columns: Sequence[int]) -> Array:
        """Return every row's cells in these columns, with the shape (rows, columns)."""
        return self.rows.values[:, columns]

    def cells_in_rows(self, rows: Array | slice) -> Array:
        """Return all the cells of these rows, with the shape (rows, columns)."""
        return self.rows.values[rows]

    def column_indices(self, names: tuple[str, ...]) -> list[int]:
        """Return the index of each of these columns."""
        place_of = {name: index for index, name in enumerate(self.columns)}
        return [place_of[name] for name in names]

    def is_category(self, column: int) -> bool:
        """Return whether the column at this index holds words or the codes of classes."""
        return bool(self.column_words(column)) or self.column_name(column) in self.categories

    def unit(self, column: int) -> str:
        """Return the unit that a column had in its file, such as "cm", or an empty string."""
        return dict(self.read_as.units).get(self.columns[column], "") if self.read_as else ""


def textbook_name(name: str) -> str:
    """Return a name as a textbook prints it: x₁ for x1."""
    match = re.fullmatch(r"([xy])([1-9][0-9]*)", name)
    return match[1] + subscript(int(match[2])) if match else name


def class_name(data: NamedColumns, column: int, code: float) -> str:
    """Return the word or the number that a cell of this column stands for."""
    words = data.column_words(column)
    return words[int(code)] if words else show_full(code).replace("-", "−")
