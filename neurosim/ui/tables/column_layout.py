"""Fits a table's columns into its width. It measures titles and samples, never the many rows."""

from collections.abc import Collection, Iterator
from itertools import chain
from typing import NamedTuple

from PySide6.QtGui import QFontMetrics

from neurosim.ui.tables.source import CellSource
from neurosim.ui.widgets import theme

TITLE_SIZE = 12
CELL_SIZE = 12
CAPTION_SIZE = 10
_PADDING = 12
_TIGHT_PADDING = 7
_MOST_EXTRA_PADDING = 70
_MOST_WIDTH = 300
# More columns than this never fit, and measuring them again and again takes time.
_MOST_FITTED_COLUMNS = 24


class ColumnLayout(NamedTuple):
    """The titles, widths and font sizes with which a table is painted."""

    titles: list[str]
    # A column that is left out has the width 0.
    widths: list[int]
    # The factor on the usual font size of the cells, and that of the titles and captions.
    size: float
    title_size: float


def fit_columns(source: CellSource, room: int) -> ColumnLayout:
    """Return the most spacious layout that fits this many pixels across.

    If none fits, the table will scroll sideways, and keeps its usual font.
    """
    layouts = _ever_tighter_layouts(source)
    layout = next(layouts)
    if len(source.titles) > _MOST_FITTED_COLUMNS:
        return layout
    if sum(layout.widths) <= room:
        return _widened(layout, room)
    with_two_line_titles = next(layouts)
    for layout in chain([with_two_line_titles], layouts):
        if sum(layout.widths) <= room:
            return _widened(layout, room)
    return with_two_line_titles


def _widened(layout: ColumnLayout, room: int) -> ColumnLayout:
    """Share the pixels that are left over among the columns."""
    share = (room - sum(layout.widths)) // max(len(layout.titles), 1)
    extra = min(share, theme.px(_MOST_EXTRA_PADDING))
    return layout._replace(widths=[width + extra if width else 0 for width in layout.widths])


def _ever_tighter_layouts(source: CellSource) -> Iterator[ColumnLayout]:
    """Yield the plain layout, then one with titles in two lines, then ones with smaller fonts."""
    title_size = 0.75 if theme.presenting else 1
    smallest = theme.smallest_table_scale()
    yield _measured(source, list(source.titles), size=1, title_size=title_size, padding=_PADDING)
    titles = [_in_two_lines(title) for title in source.titles]
    yield _measured(source, titles, size=1, title_size=title_size, padding=_PADDING)
    for left_out in ((), source.optional):
        for size in dict.fromkeys((1, (1 + smallest) / 2, smallest)):
            yield _measured(
                source,
                titles,
                size=size,
                title_size=title_size * size * 0.92,
                padding=_TIGHT_PADDING,
                left_out=left_out,
            )


def _measured(
    source: CellSource,
    titles: list[str],
    size: float,
    title_size: float,
    padding: int,
    left_out: Collection[int] = (),
) -> ColumnLayout:
    title_metrics = QFontMetrics(theme.font(TITLE_SIZE * title_size))
    cell_metrics = QFontMetrics(theme.font(CELL_SIZE * size, bold=True))
    caption_metrics = QFontMetrics(theme.font(CAPTION_SIZE * title_size))
    widths = []
    for column, (title, sample) in enumerate(zip(titles, source.samples, strict=True)):
        caption, _, text = sample.rpartition("\n")
        needed = max(
            title_metrics.size(0, title).width() + 1,
            cell_metrics.horizontalAdvance(text),
            caption_metrics.horizontalAdvance(caption),
        )
        width = min(needed, theme.px(_MOST_WIDTH)) + theme.px(padding * size)
        widths.append(0 if column in left_out else width)
    return ColumnLayout(titles, widths, size, title_size)


def _in_two_lines(title: str) -> str:
    """Break a title at the space that is nearest to its middle."""
    spaces = [index for index, letter in enumerate(title) if letter == " "]
    cut = min(spaces, key=lambda index: abs(2 * index - len(title)), default=None)
    return title if cut is None else f"{title[:cut]}\n{title[cut + 1 :]}"
