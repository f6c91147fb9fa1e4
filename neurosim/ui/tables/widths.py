"""Fitting a table's columns to its room, by titles and samples alone: rows may be millions."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from PySide6.QtGui import QFontMetrics

from neurosim.ui.tables.source import TableSource
from neurosim.ui.widgets import theme

TITLE_SIZE, CELL_SIZE, CAPTION_SIZE = 12, 12, 10
_PADDING, _TIGHT, _MOST_SPARE = 12, 7, 70
# Fitting many columns is hopeless, and measuring them again and again takes time.
_MOST_FITTED = 24


class Fit(NamedTuple):
    titles: list[str]
    # A column that is left out has the width 0.
    widths: list[int]
    # The shares of their usual sizes at which the cells, and the words over them, are set.
    size: float
    title_size: float


def fitted(source: TableSource, room: int) -> Fit:
    """The first way of setting the table that needs no sideways scrolling, if there is one."""
    ways = _ways(source)
    plain = next(ways)
    if len(source.titles) > _MOST_FITTED:
        return plain
    fit = narrow = plain if sum(plain.widths) <= room else next(ways)
    while sum(fit.widths) > room and (tighter := next(ways, None)):
        fit = tighter
    if sum(fit.widths) > room:
        return narrow
    spare = min((room - sum(fit.widths)) // max(len(fit.titles), 1), theme.px(_MOST_SPARE))
    return fit._replace(widths=[width and width + spare for width in fit.widths])


def _ways(source: TableSource) -> Iterator[Fit]:
    words, least = (0.75 if theme.presenting else 1), theme.shrinking()
    yield _measured(source, list(source.titles), 1, words, _PADDING)
    titles = [_in_two_lines(title) for title in source.titles]
    yield _measured(source, titles, 1, words, _PADDING)
    for left_out in ((), source.spare):
        for size in dict.fromkeys((1, (1 + least) / 2, least)):
            yield _measured(source, titles, size, words * size * 0.92, _TIGHT, left_out)


def _measured(
    source: TableSource,
    titles: list[str],
    size: float,
    title_size: float,
    padding: int,
    left_out: Collection[int] = (),
) -> Fit:
    title = QFontMetrics(theme.font(TITLE_SIZE * title_size))
    cell = QFontMetrics(theme.font(CELL_SIZE * size, True))
    caption = QFontMetrics(theme.font(CAPTION_SIZE * title_size))
    widths = []
    for column, (text, sample) in enumerate(zip(titles, source.samples, strict=True)):
        above, _, below = sample.rpartition("\n")
        needed = max(
            title.size(0, text).width() + 1,
            cell.horizontalAdvance(below),
            caption.horizontalAdvance(above),
        )
        width = min(needed, theme.px(source.widest)) + theme.px(padding * size)
        widths.append(0 if column in left_out else width)
    return Fit(titles, widths, size, title_size)


def _in_two_lines(title: str) -> str:
    spaces = [i for i, letter in enumerate(title) if letter == " "]
    cut = min(spaces, key=lambda i: abs(2 * i - len(title)), default=None)
    return title if cut is None else f"{title[:cut]}\n{title[cut + 1 :]}"
