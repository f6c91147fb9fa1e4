"""The confusion matrix. Each of its cells lists its examples."""

from collections.abc import Callable

from PySide6.QtWidgets import QBoxLayout

from neurosim.engine.pencil import Array
from neurosim.language import show_count, tr
from neurosim.ui.data.table import DataSource
from neurosim.ui.kit import theme, widgets
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import Scope
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery
from neurosim.ui.tables.source import Look, Picked, Source
from neurosim.ui.tables.table import Table, copy_button


class _Matrix(Source):
    def __init__(self, names: list[str], counts: Array, pick: Callable[[int, int], None]) -> None:
        self._names, self._counts, self._pick = names, counts, pick
        self.rows = len(names)
        self.titles = ["", *names, *([tr("no class")] if counts[:, -1].any() else [])]
        widest = show_count(int(counts.sum(axis=1).max()))
        self.samples = [max(names, key=len)[:16], *[widest] * (len(self.titles) - 1)]

    def look(self, row: int, column: int) -> Look:
        colours = theme.colours
        if not column:
            return Look(self._names[row], ink=colours.faint, verbatim=True)
        count, right = int(self._counts[row, column - 1]), row == column - 1
        if not count:
            return Look("0", ink=colours.faint)
        strength = 0.1 + 0.3 * count / self._counts[row].sum()
        fill = theme.colour(colours.good if right else colours.negative, strength)
        return Look(show_count(count), fill=fill, bold=right)

    def picked(self, row: int, column: int) -> None:
        if column:
            self._pick(row, column - 1 if column <= self.rows else -1)


class ConfusionView(View):
    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = Scope(session, self.refresh, lambda target: target.levels)
        self.matrix, self.listed = Table(), Table(tr("No example is here."))
        self.matrix.setAccessibleName(tr("Confusion matrix"))
        self.listed.setAccessibleName(tr("Examples"))
        self.gallery = Gallery(tr("Examples"), tr("No example is here."))
        self.summary, self.caption = widgets.label(style="faint"), widgets.label(style="strong")
        self.picture, self.corner = self.matrix, copy_button(self.matrix, session.say)
        hint = tr("Rows: the actual class. Columns: the prediction. Click a cell for its examples.")
        top = widgets.row(self.scope, widgets.label(hint, "faint"), self.summary, spacing=10)
        top.setStretch(1, 1)
        self.summary.setWordWrap(False)
        self._sides = widgets.row(
            self.matrix, widgets.column(self.caption, self.listed, self.gallery), spacing=10
        )
        self.setLayout(widgets.column(top, self._sides, margin=6))
        self._cell: tuple[int, int] | None = None
        self._names: list[str] = []

    def refresh(self) -> None:
        session, found = self.session, self.scope.outcomes()
        if self._names != (names := self.scope.target.classes):
            self._names, self._cell = names, None
        self.matrix.present(_Matrix(names, found.confusion(len(names)), self._pick))
        self.summary.setText(self.scope.summary(found))
        order = found.worst_first()
        actual, predicted = found.actual[order], found.predicted[order]
        if self._cell:
            order = order[(actual == self._cell[0]) & (predicted == self._cell[1])]
            should, said = ([*names, tr("no class")][index] for index in self._cell)
            self.caption.setText(
                tr("{actual}, taken for {predicted}", actual=should, predicted=said)
            )
        else:
            order = order[actual != predicted]
            self.caption.setText(tr("All of the mistakes"))
        pictures = bool(session.project.data.image)
        self.gallery.setVisible(pictures)
        self.listed.setVisible(not pictures)
        self._lay_out(pictures or len(names) > 6)
        if pictures:
            self.gallery.show_examples(session, self.scope.index, found, order)
        else:
            self.listed.present(Picked(DataSource(self, False), found.rows[order]))

    def _lay_out(self, beside: bool) -> None:
        """A small matrix stands over its examples, which then have the whole width."""
        ways = QBoxLayout.Direction
        self._sides.setDirection(ways.LeftToRight if beside else ways.TopToBottom)
        self._sides.setStretch(0, 3)
        self._sides.setStretch(1, 2)
        whole = (
            self.matrix.row_height * len(self._names) + self.matrix.horizontalHeader().height() + 2
        )
        self.matrix.setMinimumHeight(0 if beside else whole)
        self.matrix.setMaximumHeight(2**20 if beside else whole)

    def _pick(self, actual: int, predicted: int) -> None:
        """Picking the same cell again goes back to all of the mistakes."""
        self._cell = None if self._cell == (actual, predicted) else (actual, predicted)
        self.refresh()
