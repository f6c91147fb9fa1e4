"""Tokens, the symbols of which a sequence may consist: showing, numbering and encoding them."""

from collections.abc import Sequence

import numpy as np

from neurosim.data.columns import NamedColumns, textbook_name
from neurosim.data.encoder import Encoder
from neurosim.data.preparation.inputs import token_sequences
from neurosim.data.rows import Words, int_if_whole
from neurosim.engine.arithmetic import Array, convert
from neurosim.language import InputError, tr

# In a sequence it stands for every word that is not in the vocabulary.
UNKNOWN = "�"
NEW_LINE = "\n"
_VISIBLE = {" ": "␣", NEW_LINE: "↵", UNKNOWN: "[?]"}
# In place of a token's index: the cell is empty, or it holds something that is not a token.
_EMPTY = -1
_NO_TOKEN = -2


def token_name(token: str) -> str:
    """Return a token as it is shown, with a visible sign for a space or a new line."""
    return _VISIBLE.get(token, token)


def token_indices(
    values: Array, words: Words, columns: Sequence[int], tokens: Sequence[str]
) -> Array:
    """Return the index in `tokens` of each cell of these columns, or −1 for an empty cell.

    `values` and `words` are as in `Rows`. The result has the shape (rows, columns).
    """
    tokens = tuple(tokens)
    index_of = {token: place for place, token in enumerate(tokens)}
    indices = np.empty((len(values), len(columns)), np.int32)
    for codes, column in zip(indices.T, columns, strict=True):
        cells = values[:, column]
        names = words[column]
        is_given = ~np.isnan(cells)
        if not names:
            # A token that is a number is known by its spelling.
            seen = np.unique(cells[is_given])
            cells = seen.searchsorted(cells)
            names = tuple(str(int_if_whole(value)) for value in seen)
        codes[...] = np.where(is_given, cells, _EMPTY)
        if names != tokens:
            # The code −1 picks the last entry, so an empty cell stays empty.
            found = np.array([*(index_of.get(name, _NO_TOKEN) for name in names), _EMPTY])[codes]
            if (found == _NO_TOKEN).any():
                name = names[codes[found.argmin()]][:40]
                raise InputError(tr("data.tokens: “{name}” is not among them.", name=name))
            codes[...] = found
    return indices


class TokenEncoder(Encoder):
    """An encoder that gives each position's token as its index, and then the example's length."""

    def __init__(self, data: NamedColumns, rows: Array, tokens: Sequence[str]) -> None:
        super().__init__(data, rows)
        self.tokens = list(tokens)
        self.columns = np.resize(data.column_indices(data.inputs), self.input_count)
        self.codes = np.full(self.input_count, np.nan)
        self.fill[self.columns] = np.nan

    def encode(self, values: Array, dtype: str = "float64", words: Words = ()) -> Array:
        numbers = self._token_numbers(values, words or self.data.rows.words)
        return convert(np.column_stack(token_sequences(numbers)), dtype)

    def completed(self, cells: Array) -> Array:
        """Leave the empty cells empty, since they mark the end of the sequence."""
        return cells

    def token_of(self, value: float) -> str:
        return token_name(self.tokens[int(value)])

    def readable_row(self) -> Array:
        return np.full(len(self.data.columns), np.nan)

    def columns_with_ranges(self) -> list[int]:
        return []

    def _token_numbers(self, values: Array, words: Words) -> Array:
        """Return each position's token, with the shape (rows, positions). Padding is −1."""
        return token_indices(values, words, self.columns.tolist(), self.tokens)

    def _plain_columns(self) -> Sequence[str]:
        return ()

    def _word_inputs(self) -> Sequence[str]:
        return [textbook_name(name) for name in self.data.inputs]

    def _fit_scale(self) -> None:
        """Do nothing, since a token's number is a name and no quantity."""
