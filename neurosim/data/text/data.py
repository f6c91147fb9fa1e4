"""A plain text as examples, in which the target at each position is the next token.

With four positions, "hello" gives the inputs h e l l and the targets e l l o. A running text, such
as a book, is cut into rows that may overlap. In a list, such as one of names, each line is an item
that starts a new row.
"""

import math
import re
from typing import Annotated, ClassVar, Self

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from neurosim.data.base import ColumnData, Data, DataKind
from neurosim.data.checks import BadKey, check_positions
from neurosim.data.copies import first_with_same_cells
from neurosim.data.encoder import Encoder
from neurosim.data.options import MOST_POSITIONS
from neurosim.data.rows import Rows
from neurosim.data.text.tokenizing import (
    TokenUnit,
    cut_into_tokens,
    number_tokens,
    seems_list,
    tidy_text,
)
from neurosim.data.tokens import NEW_LINE, TokenEncoder
from neurosim.engine.arithmetic import Array
from neurosim.engine.settings import Record
from neurosim.language import InputError, show_count, tr

# "War and Peace" has 3.2 million.
MOST_LETTERS = 6_000_000
# The least that a running text must have, and the least that a list must.
LEAST_TOKENS = 100
LEAST_ITEMS = 10
SPLIT = (90, 10, 0)
# The tokens that a book's row has.
_USUAL_LENGTH = {"letters": 32, "words": 16}
# A book's rows overlap until there are about so many. From few, a transformer learns each token by
# its position, and what it writes falls apart once the text has filled a row.
_LEAST_ROWS = 2000


class PlainText(Record, frozen=True):
    """A text, and how it was cut into rows of tokens."""

    # The whole text, as one cell, so that it is saved as a table is.
    body: Rows
    by: TokenUnit = "letters"
    is_list: bool = False
    # If it is not empty, each line is a question, this token and an answer. Only that is scored.
    asks: str = ""
    # So many tokens at the end of a row are also the start of the next.
    overlap: Annotated[int, Meta(ge=0, le=MOST_POSITIONS)] = 0


class TextData(ColumnData, frozen=True):
    """A running text, or a list with an item a line, for a network that learns the next token."""

    kind: ClassVar[DataKind] = "text"

    text: PlainText
    sequence: int
    tokens: tuple[str | int, ...]

    @property
    def body(self) -> str:
        """The whole text."""
        return str(self.text.body.cell(0, 0))

    @property
    def hop(self) -> int:
        """The number of tokens from the start of a row to the start of the next."""
        return max(self.sequence - self.text.overlap, 1)

    @property
    def is_users_own(self) -> bool:
        return super().is_users_own or not self.source

    def token_numbers(self, rows: Array | None = None) -> Array:
        """Return the text of these consecutive rows, or of all, as tokens' indices, without
        overlaps.
        """
        cells = self.rows.values[slice(None) if rows is None else rows, : self.sequence]
        numbers = np.append(cells[:, : self.hop], cells[-1:, self.hop :])
        return np.asarray(numbers[~np.isnan(numbers)].astype(int))

    def size_summary(self) -> str:
        """Return a sentence or two that tell the user the text's size and what is held out."""
        count = show_count(len(self.token_numbers()))
        kinds = show_count(len(self.tokens))
        if self.text.is_list:
            return tr(
                "A list of {items} items: {n} tokens of {kinds} kinds. Whole items are held out.",
                items=show_count(int(self._starts_item().sum())),
                n=count,
                kinds=kinds,
            )
        return tr(
            "A text of {n} tokens, of {kinds} kinds. Its end is held out.", n=count, kinds=kinds
        )

    def recut(self, length: int | None = None, **changes: object) -> Self:
        """Return the text cut into rows of this many tokens, with other keys of `PlainText`."""
        text = replace(self.text, **changes)
        body = re.sub(r"\n+", "\n", self.body) + NEW_LINE if text.is_list else self.body
        tokens, numbers = number_tokens(cut_into_tokens(NEW_LINE + body, text.by))
        # Where the items begin and end. A running text is a single item.
        ends = np.flatnonzero(numbers == 0) if text.is_list else np.array([0, len(numbers) - 1])
        _check_long_enough(text, numbers, ends)
        length = length or _usual_length(text, np.diff(ends))
        if not 1 <= length <= MOST_POSITIONS:
            raise InputError(tr("A sequence has from 1 to {n} positions.", n=MOST_POSITIONS))
        if text.is_list or 20 * length > len(numbers):
            overlap = 0
        else:
            hop = max(len(numbers) // _LEAST_ROWS, 1)
            overlap = max(length - hop, 0)
        inputs, targets = _cut_rows(numbers, ends, length, overlap)
        if text.asks in tokens:
            is_answer = np.logical_or.accumulate(inputs == tokens.index(text.asks), axis=1)
            targets[~is_answer] = np.nan
        input_names = tuple(f"x{position + 1}" for position in range(length))
        target_names = tuple(f"y{position + 1}" for position in range(length))
        return replace(
            self,
            columns=input_names + target_names,
            rows=Rows(np.hstack([inputs, targets]), [tokens] * 2 * length),
            targets=target_names,
            sets=None,
            sequence=length,
            tokens=tokens,
            text=replace(text, overlap=overlap),
        )

    def check(self) -> None:
        super().check()
        if self.text.body.values.shape != (1, 1):
            raise incomplete_text_error()
        check_positions(self, self.sequence)

    def source_cells(self) -> Rows:
        return self.text.body

    def source_key(self) -> object:
        return self.text.body

    @property
    def is_in_order(self) -> bool:
        return self.by_time or not self.text.is_list

    @property
    def overlapping_rows(self) -> int:
        return math.ceil(self.text.overlap / self.hop)

    def find_copies(self) -> Array:
        """Group the items of a list that begin alike. A long item takes several rows."""
        row_numbers = np.arange(len(self.rows))
        first_rows = np.maximum.accumulate(np.where(self._starts_item(), row_numbers, 0))
        firsts = first_with_same_cells(self.rows.values, [*range(len(self.columns))])
        return np.asarray(firsts[first_rows])

    def fit_encoder(self, rows: Array) -> Encoder:
        return TokenEncoder(self, rows, self.token_names)

    @property
    def target_tokens(self) -> tuple[str, ...]:
        return self.token_names

    @property
    def token_unit(self) -> TokenUnit:
        return self.text.by

    @property
    def question_end(self) -> str:
        return self.text.asks

    @property
    def has_target_at_each_position(self) -> bool:
        return True

    def as_sequence(self) -> Data:
        return self

    @property
    def can_change_length(self) -> bool:
        return True

    def with_length(self, length: int) -> Self:
        return self.recut(length)

    def _starts_item(self) -> Array:
        """Return for each row whether it begins with a new line, which is token 0."""
        return np.asarray(self.rows.values[:, 0] == 0)


def from_text(
    text: str, by: TokenUnit = "letters", is_list: bool | None = None, asks: str = ""
) -> TextData:
    """Tidy a text and cut it into rows. Unless `is_list` says, its lines decide if it is a list."""
    if len(text) > MOST_LETTERS:
        raise too_long_error()
    text = tidy_text(text)
    if is_list is None:
        is_list = seems_list(text)
    uncut = TextData(
        columns=(),
        rows=Rows(np.empty((0, 0))),
        text=PlainText(Rows.of([[text]]), by, is_list, asks),
        sequence=1,
        tokens=(),
        targets=(),
        split=SPLIT,
    )
    return uncut.recut()


def too_long_error() -> InputError:
    """Return the error for a text that has more than MOST_LETTERS characters."""
    limit = show_count(MOST_LETTERS)
    return InputError(tr("The text is too long: the limit is {n} characters.", n=limit))


def incomplete_text_error() -> BadKey:
    """Return the error for a file whose text lacks its tokens or is not one cell."""
    return BadKey("data.text", tr("It needs “tokens”, and the text as one cell."))


def _check_long_enough(text: PlainText, numbers: Array, ends: Array) -> None:
    if text.is_list and len(ends) <= LEAST_ITEMS:
        raise InputError(
            tr("The list is too short to learn from: it needs at least {n} items.", n=LEAST_ITEMS)
        )
    if not text.is_list and len(numbers) <= LEAST_TOKENS:
        cause = tr(
            "The text is too short to learn from: it has {n} tokens, and needs at least {least}.",
            n=len(numbers) - 1,
            least=LEAST_TOKENS,
        )
        raise InputError(cause)


def _usual_length(text: PlainText, sizes: Array) -> int:
    """Choose the tokens in a row, from the size of the text or of each item of a list."""
    if not text.is_list:
        return max(min(_USUAL_LENGTH[text.by], int(sizes[0]) // 20), 4)
    # The few longest items go on in another row, rather than pad all the others.
    # A question and its answer must share a row.
    share_that_fits = 1 if text.asks else 0.9
    return min(int(np.quantile(sizes, share_that_fits, method="higher")), 32)


def _cut_rows(numbers: Array, ends: Array, length: int, overlap: int) -> tuple[Array, Array]:
    """Return each row's tokens and the ones that follow them, both of shape (rows, length).

    No row runs past one of the `ends`: the rest of it is padding, which is NaN.
    """
    hop = length - overlap
    # The rows that each item takes, rounded up.
    counts = -((overlap - np.diff(ends)) // hop)
    row_in_item = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    row_starts = np.repeat(ends[:-1], counts) + row_in_item * hop
    places = row_starts[:, None] + np.arange(length)
    is_padding = places >= np.repeat(ends[1:], counts)[:, None]
    inputs = numbers.take(places, mode="clip")
    targets = numbers[1:].take(places, mode="clip")
    inputs[is_padding] = np.nan
    targets[is_padding] = np.nan
    return inputs, targets
