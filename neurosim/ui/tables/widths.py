"""Fitting a table's columns to its room, by titles and samples alone: rows may be millions."""

from typing import NamedTuple

from PySide6.QtGui import QFontMetrics

from neurosim.ui.kit import theme
from neurosim.ui.tables.source import Source

TITLE_SIZE, CELL_SIZE = 12, 12.5
_WIDEST, _PADDING, _MOST_SPARE = 300, 11, 70


class Fit(NamedTuple):
    titles: list[str]
    widths: list[int]
    # The share of its usual size at which the text is set.
    size: float


def fitted(source: Source, room: int) -> Fit:
    """Titles take two lines, and a presentation's large type shrinks, if that shows more."""
    plain = _measured(source, list(source.titles), 1)
    titles = [_in_two_lines(title) for title in source.titles]
    sizes = (1, 0.9, 1 / theme.PRESENTATION_SCALE) if theme.is_enlarged() else (1,)
    narrow = [_measured(source, titles, size) for size in sizes] if sum(plain.widths) > room else []
    if fit := next((fit for fit in (plain, *narrow) if sum(fit.widths) <= room), None):
        spare = min((room - sum(fit.widths)) // max(len(titles), 1), theme.px(_MOST_SPARE))
        return fit._replace(widths=[width + spare for width in fit.widths])
    return narrow[0] if sum(narrow[0].widths) < 0.85 * sum(plain.widths) else plain


def _measured(source: Source, titles: list[str], size: float) -> Fit:
    title = QFontMetrics(theme.font(TITLE_SIZE * size))
    cell = QFontMetrics(theme.font(CELL_SIZE * size, True))
    needed = (
        max(title.size(0, text).width() + 1, cell.horizontalAdvance(sample))
        for text, sample in zip(titles, source.samples, strict=True)
    )
    padding = theme.px(_PADDING * size)
    return Fit(titles, [min(width, theme.px(_WIDEST)) + padding for width in needed], size)


def _in_two_lines(title: str) -> str:
    spaces = [i for i, letter in enumerate(title) if letter == " "]
    cut = min(spaces, key=lambda i: abs(2 * i - len(title)), default=None)
    return title if cut is None else f"{title[:cut]}\n{title[cut + 1 :]}"
