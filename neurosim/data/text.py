"""Plain text as a table: each row is a stretch of tokens, and its targets are the tokens one on."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from msgspec.structs import replace

from neurosim.data.preparation.sentences import WORD, lower_case
from neurosim.data.table import MOST_POSITIONS, Data, PlainText, Rows
from neurosim.data.words import NEW_LINE, UNKNOWN
from neurosim.engine.arithmetic import Array
from neurosim.language import InputError, show_count, tr

By = Literal["letters", "words"]
# "War and Peace" has 3.2 million.
MOST_LETTERS = 6_000_000
# The rarer ones become UNKNOWN.
MOST_TOKENS = 2000
LEAST_TOKENS, LEAST_ITEMS = 100, 10
SPLIT = (90, 10, 0)
PIECE = rf"{WORD}|\n|\S"
# No space is written before the first of these, nor after the second.
CLINGS, LEADS = r"[.,;:!?…)»”\n]", r".*[('«“\n]"
_PIECE = re.compile(PIECE)
# The tokens that a book's row has.
_USUAL_LENGTH = {"letters": 32, "words": 16}
# A book's rows overlap until there are about so many. From few, a transformer learns each token by
# its position, and what it writes falls apart once the text has filled a row.
_LEAST_ROWS = 2000


def tidied(text: str) -> str:
    """In lower case, with single spaces, and at most one empty line at a time."""
    text = re.sub(r"[\x00-\x08\x0e-\x1f\x7f\ufeff\u200b\u00ad]", "", lower_case(text))
    lines = (" ".join(line.split()) for line in text.splitlines())
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def pieces(text: str, by: By) -> Sequence[str]:
    return text if by == "letters" else _PIECE.findall(text)


def spaced(tokens: Iterable[str], by: By, before: str = NEW_LINE) -> list[str]:
    """Each token as it is written, with any space in front of it."""
    written = []
    for token in tokens:
        touches = by == "letters" or re.fullmatch(CLINGS, token) or re.fullmatch(LEADS, before)
        written.append(token if touches else " " + token)
        before = token
    return written


def seems_list(text: str) -> bool:
    """Lines of about three words or fewer."""
    lines = [line for line in text[:200_000].splitlines() if line.strip()]
    return len(lines) > 1 and sum(len(line.split()) for line in lines) <= 3.3 * len(lines)


def text_of(data: Data) -> str:
    assert data.text
    return str(data.text.body.cell(0, 0))


def in_order(data: Data, rows: Array | None = None) -> Array:
    """The tokens of these rows, which follow each other, or of all. Each is taken once."""
    cells = data.rows.values[slice(None) if rows is None else rows, : data.sequence]
    every = np.append(cells[:, : data.hop], cells[-1:, data.hop :])
    return np.asarray(every[~np.isnan(every)].astype(int))


def from_text(text: str, by: By = "letters", is_list: bool | None = None, asks: str = "") -> Data:
    if len(text) > MOST_LETTERS:
        raise too_long()
    text = tidied(text)
    is_list = seems_list(text) if is_list is None else is_list
    own = PlainText(Rows.of([[text]]), by, is_list, asks)
    return recut(Data((), Rows(np.empty((0, 0))), (), split=SPLIT, text=own))


def described(data: Data) -> str:
    assert data.text
    counts = {
        "n": show_count(len(in_order(data))),
        "kinds": show_count(len(data.tokens or ())),
    }
    if data.text.is_list:
        items = show_count(int((data.rows.values[:, 0] == 0).sum()))
        return tr(
            "A list of {items} items: {n} tokens of {kinds} kinds. Whole items are held out.",
            items=items,
            **counts,
        )
    return tr("A text of {n} tokens, of {kinds} kinds. Its end is held out.", **counts)


def too_long() -> InputError:
    limit = show_count(MOST_LETTERS)
    return InputError(tr("The text is too long: the limit is {n} characters.", n=limit))


def recut(data: Data, length: int | None = None, **changes: object) -> Data:
    """With rows of this many tokens; and other keys of `PlainText`."""
    assert data.text
    own, text = replace(data.text, **changes), text_of(data)
    text = re.sub(r"\n+", "\n", text) if own.is_list else text
    tokens, numbers = _numbered(pieces(NEW_LINE + text + NEW_LINE * own.is_list, own.by))
    ends = np.flatnonzero(numbers == 0) if own.is_list else np.array([0, len(numbers) - 1])
    if own.is_list and len(ends) <= LEAST_ITEMS:
        raise InputError(
            tr("The list is too short to learn from: it needs at least {n} items.", n=LEAST_ITEMS)
        )
    if not own.is_list and len(numbers) <= LEAST_TOKENS:
        cause = tr(
            "The text is too short to learn from: it has {n} tokens, and needs at least {least}.",
            n=len(numbers) - 1,
            least=LEAST_TOKENS,
        )
        raise InputError(cause)
    sizes = np.diff(ends)
    length = length or _usual_length(own, sizes)
    if not 1 <= length <= MOST_POSITIONS:
        raise InputError(tr("A sequence has from 1 to {n} positions.", n=MOST_POSITIONS))
    is_whole = own.is_list or 20 * length > len(numbers)
    overlap = 0 if is_whole else max(length - max(len(numbers) // _LEAST_ROWS, 1), 0)
    inputs, targets = _stretches(numbers, ends, length, overlap)
    if own.asks in tokens:
        targets[~np.logical_or.accumulate(inputs == tokens.index(own.asks), axis=1)] = np.nan
    xs, ys = ([f"{letter}{t + 1}" for t in range(length)] for letter in "xy")
    return replace(
        data,
        columns=(*xs, *ys),
        rows=Rows(np.hstack([inputs, targets]), [tokens] * 2 * length),
        targets=tuple(ys),
        sets=None,
        sequence=length,
        tokens=tokens,
        text=replace(own, overlap=overlap),
    )


def _numbered(found: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """The vocabulary, which begins with the new line; and each token's place in it."""
    counts = Counter(found)
    del counts[NEW_LINE]
    common = sorted(token for token, _ in counts.most_common(MOST_TOKENS - 2))
    unknown = [UNKNOWN] * (len(common) < len(counts) and UNKNOWN not in common)
    tokens = (NEW_LINE, *common, *unknown)
    places = {token: place for place, token in enumerate(tokens)}
    other = places.get(UNKNOWN, 0)
    return tokens, np.fromiter((places.get(k, other) for k in found), np.float32, len(found))


def _usual_length(text: PlainText, sizes: Array) -> int:
    """Of a list, the few longest items go on in another row, rather than pad all the others."""
    if not text.is_list:
        return max(min(_USUAL_LENGTH[text.by], int(sizes[0]) // 20), 4)
    return min(int(np.quantile(sizes, 1 if text.asks else 0.9, method="higher")), 32)


def _stretches(numbers: Array, ends: Array, length: int, overlap: int) -> tuple[Array, Array]:
    """Each row's tokens and the ones that follow them. No row runs past one of the ends."""
    hop = length - overlap
    counts = -((overlap - np.diff(ends)) // hop)
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    places = (np.repeat(ends[:-1], counts) + within * hop)[:, None] + np.arange(length)
    is_padding = places >= np.repeat(ends[1:], counts)[:, None]
    inputs, targets = (numbers[step:].take(places, mode="clip") for step in (0, 1))
    inputs[is_padding] = targets[is_padding] = np.nan
    return inputs, targets
