"""The confusion matrix. Each of its cells lists its examples, and each score shows its working."""

from PySide6.QtWidgets import QBoxLayout

from neurosim.lab.evaluation.metrics import ClassCounts
from neurosim.lab.evaluation.set_predictions import SetPredictions
from neurosim.language import show_count, show_percent, tr, tr_noop
from neurosim.ui.data.example_table import ExampleTableSource
from neurosim.ui.evaluation.threshold import ThresholdSlider
from neurosim.ui.state.data_kinds import kind_ui
from neurosim.ui.state.session import Session
from neurosim.ui.state.set_choice import SetChoice
from neurosim.ui.state.view import View
from neurosim.ui.tables.gallery import Gallery
from neurosim.ui.tables.source import CellContent, RowSubset, TableSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme

_SCORES = {"recall": tr_noop("Recall"), "precision": tr_noop("Precision"), "f1": "F1"}


class _Matrix(TableSource):
    """After the counts, each class's scores. The cells that the chosen score rests on are lit."""

    pinned = (0,)

    def __init__(self, view: "ConfusionView", names: list[str], found: SetPredictions) -> None:
        self._view, self._names, self._counts = view, names, found.confusion(len(names))
        self.tallies = [ClassCounts.of(found.actual, found.predicted, k) for k in range(len(names))]
        self.rows = len(names)
        self.titles = ["", *names, *([tr("no class")] if self._counts[:, -1].any() else [])]
        widest, self._scores = show_count(int(self._counts.sum(axis=1).max())), len(self.titles)
        self.samples = [max(names, key=len)[:16], *[widest] * (self._scores - 1), *["88.8%"] * 3]
        self.titles += map(tr, _SCORES.values())

    def cell(self, row: int, column: int) -> CellContent:
        colours, (kind, score) = theme.colours, self._view.explained or (-1, "")
        if not column:
            return CellContent(self._names[row], ink=colours.faint, verbatim=True)
        if column >= self._scores:
            own = [*_SCORES][column - self._scores]
            fill = theme.colour(colours.tint) if (row, own) == (kind, score) else None
            share = getattr(self.tallies[row], own)
            return CellContent(
                "—" if share is None else show_percent(share), ink=colours.accent, fill=fill
            )
        count, right = int(self._counts[row, column - 1]), row == column - 1
        is_used = (row == kind and score != "precision") or (
            column - 1 == kind and score != "recall"
        )
        if not count or (score and not is_used):
            return CellContent(show_count(count), ink=colours.faint)
        strength = 0.1 + 0.3 * count / self._counts[row].sum()
        fill = theme.colour(colours.good if right else colours.negative, strength)
        return CellContent(show_count(count), fill=fill, bold=right or is_used)

    def picked(self, row: int, column: int) -> None:
        if column >= self._scores:
            self._view.explain(row, [*_SCORES][column - self._scores])
        elif column:
            self._view.pick(row, column - 1 if column <= self.rows else -1)


def _worked(name: str, tally: ClassCounts, score: str) -> str:
    found, missed, alarms = map(show_count, tally[:3])
    sentence, formula = {
        "recall": (
            tr("Recall: of the examples that are “{name}”, the share that it finds.", name=name),
            f"{found} / ({found} + {missed})",
        ),
        "precision": (
            tr("Precision: of the examples that it calls “{name}”, the share that are.", name=name),
            f"{found} / ({found} + {alarms})",
        ),
        "f1": (
            tr(
                "F1 joins the two: twice those found, over that plus the misses and the false "
                "alarms."
            ),
            f"2 · {found} / (2 · {found} + {missed} + {alarms})",
        ),
    }[score]
    share = getattr(tally, score)
    return f"{sentence}\n{formula}" + ("" if share is None else f" = {show_percent(share)}")


class ConfusionView(View):
    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.scope = SetChoice(session, self.refresh, lambda target: target.levels)
        self.matrix, self.listed = TableWidget(), TableWidget(tr("No example is here."))
        self.matrix.setAccessibleName(tr("Confusion matrix"))
        self.listed.setAccessibleName(tr("Examples"))
        self.gallery = Gallery(tr("Examples"), tr("No example is here."))
        self.summary, self.caption = factory.label(style="faint"), factory.label(style="strong")
        self.picture, self.corner = self.matrix, copy_button(self.matrix, session.say)
        hint = tr(
            "Rows: the actual class. Columns: the prediction. Click a count for its examples, or "
            "a score for its working."
        )
        top = factory.row(self.scope, factory.label(hint, "faint"), self.summary, spacing=10)
        top.setStretch(1, 1)
        self.summary.setWordWrap(False)
        self._sides = factory.row(
            self.matrix, factory.column(self.caption, self.listed, self.gallery), spacing=10
        )
        self.threshold, self.working = ThresholdSlider(session), factory.label(style="strong")
        self.setLayout(factory.column(top, self.threshold, self.working, self._sides, margin=6))
        # A class, and one of its scores.
        self.explained: tuple[int, str] | None = None
        self._cell: tuple[int, int] | None = None
        self._names: list[str] = []

    def refresh(self) -> None:
        session, found = self.session, self.scope.outcomes()
        if self._names != (names := self.scope.target.classes):
            self._names, self._cell, self.explained = names, None, None
        self.matrix.present(source := _Matrix(self, names, found))
        self.threshold.refresh()
        self.working.setVisible(bool(self.explained))
        if self.explained:
            kind, score = self.explained
            self.working.setText(_worked(names[kind], source.tallies[kind], score))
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
        pictures = kind_ui(session.project.data).example_images is not None
        self.gallery.setVisible(pictures)
        self.listed.setVisible(not pictures)
        self._lay_out(pictures or len(names) > 6)
        if pictures:
            self.gallery.show_examples(session, self.scope.target_index, found, order)
        else:
            self.listed.present(RowSubset(ExampleTableSource(self), found.rows[order]))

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

    def explain(self, kind: int, score: str) -> None:
        self.explained = None if self.explained == (kind, score) else (kind, score)
        self.refresh()

    def pick(self, actual: int, predicted: int) -> None:
        """Picking the same cell again goes back to all of the mistakes."""
        self._cell = None if self._cell == (actual, predicted) else (actual, predicted)
        self.refresh()
