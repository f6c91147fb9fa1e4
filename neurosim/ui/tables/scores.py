"""A table of settings and scores. Its long titles take two lines, so that more columns fit."""

from PySide6.QtGui import QFontMetrics

from neurosim.ui import theme
from neurosim.ui.tables.table import Source, Table


class ScoresTable(Table):
    def present(self, source: Source) -> None:
        source.titles = [_in_two_lines(title) for title in source.titles]
        super().present(source)

    def _fit_columns(self) -> None:
        title, cell = (QFontMetrics(f) for f in (theme.font(12), theme.font(12.5, True)))
        widths = [
            min(max(title.size(0, text).width(), cell.horizontalAdvance(sample)), theme.px(220))
            + theme.px(11)
            for text, sample in zip(self.source.titles, self.source.samples, strict=True)
        ]
        spare = max(self.viewport().width() - sum(widths), 0) // max(len(widths), 1)
        for column, width in enumerate(widths):
            self.setColumnWidth(column, width + min(spare, width // 2))


def _in_two_lines(title: str) -> str:
    spaces = [i for i, letter in enumerate(title) if letter == " "]
    cut = min(spaces, key=lambda i: abs(2 * i - len(title)), default=None)
    return title if cut is None else f"{title[:cut]}\n{title[cut + 1 :]}"
