"""The confusion matrix, with each class's recall, precision and F1.

A click on a count lists the examples that it counts. A click on a score shows how it is computed.
"""

from typing import NamedTuple

from PySide6.QtWidgets import QBoxLayout

from neurosim.engine.arithmetic import Array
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
from neurosim.ui.tables.source import CellContent, CellSource, RowSubset
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme

# Each score's title, by the name of its property in `ClassCounts`.
_SCORE_TITLES = {"recall": tr_noop("Recall"), "precision": tr_noop("Precision"), "f1": "F1"}
# The prediction of a network whose outputs stand for none of the classes.
_NO_CLASS = -1
_MOST_CLASSES_ABOVE_EXAMPLES = 6
_UNLIMITED_HEIGHT = 2**20


class _ClassScore(NamedTuple):
    """One score of one class, such as the recall of class 2."""

    class_index: int
    score: str


class ConfusionView(View):
    """Shows the matrix for one set and target, and the examples of the chosen cell."""

    rest_seconds = 0.25

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The score whose calculation is shown, if any.
        self.explained: _ClassScore | None = None
        # The actual and predicted class whose examples are listed. With None, all mistakes are.
        self._listed_cell: tuple[int, int] | None = None
        self._class_names: list[str] = []

        self.scope = SetChoice(
            session, changed=self.refresh, can_show=lambda target: target.is_class
        )
        self.matrix = TableWidget()
        self.matrix.setAccessibleName(tr("Confusion matrix"))
        # The examples are listed in a table, or in a gallery if they are pictures.
        self.listed = TableWidget(tr("No example is here."))
        self.listed.setAccessibleName(tr("Examples"))
        self.gallery = Gallery(tr("Examples"), tr("No example is here."))
        self.summary = factory.label(style="faint")
        self.summary.setWordWrap(False)
        self.caption = factory.label(style="strong")
        self.picture = self.matrix
        self.corner = copy_button(self.matrix, session.say)
        self.threshold = ThresholdSlider(session)
        # This label shows the calculation of the explained score.
        self.working = factory.label(style="strong")

        hint = tr(
            "Rows: the actual class. Columns: the prediction. Click a count for its examples, or "
            "a score for its working."
        )
        top = factory.row(self.scope, factory.label(hint, "faint"), self.summary, spacing=10)
        top.setStretch(1, 1)
        examples = factory.column(self.caption, self.listed, self.gallery)
        self._body = factory.row(self.matrix, examples, spacing=10)
        self.setLayout(factory.column(top, self.threshold, self.working, self._body, margin=6))

    def refresh(self) -> None:
        predictions = self.scope.outcomes()
        class_names = self.scope.target.classes
        if class_names != self._class_names:
            self._class_names = class_names
            self._listed_cell = None
            self.explained = None
        source = _ConfusionSource(self, class_names, predictions)
        self.matrix.present(source)
        self.threshold.refresh()
        self.working.setVisible(self.explained is not None)
        if self.explained:
            index, score = self.explained
            self.working.setText(_working_text(class_names[index], source.by_class[index], score))
        self.summary.setText(self.scope.summary(predictions))
        self._show_examples(predictions)

    def toggle_working(self, score: _ClassScore) -> None:
        """Show how a score is computed, or stop showing it if it is shown already."""
        self.explained = None if self.explained == score else score
        self.refresh()

    def toggle_cell(self, actual: int, predicted: int) -> None:
        """List the examples of a cell, or go back to all mistakes if they are listed already."""
        cell = actual, predicted
        self._listed_cell = None if self._listed_cell == cell else cell
        self.refresh()

    def _show_examples(self, predictions: SetPredictions) -> None:
        order = self._listed_examples(predictions)
        self.caption.setText(self._caption_text())
        has_pictures = kind_ui(self.session.project.data).example_images is not None
        self.gallery.setVisible(has_pictures)
        self.listed.setVisible(not has_pictures)
        self._lay_out(has_pictures or len(self._class_names) > _MOST_CLASSES_ABOVE_EXAMPLES)
        if has_pictures:
            self.gallery.show_examples(self.session, self.scope.target_index, predictions, order)
        else:
            self.listed.present(RowSubset(ExampleTableSource(self), predictions.rows[order]))

    def _listed_examples(self, predictions: SetPredictions) -> Array:
        """Return the indices in `predictions` of the examples to list, the worst first."""
        order = predictions.worst_first()
        actual = predictions.actual[order]
        predicted = predictions.predicted[order]
        if self._listed_cell is None:
            is_listed = actual != predicted
        else:
            is_listed = (actual == self._listed_cell[0]) & (predicted == self._listed_cell[1])
        listed: Array = order[is_listed]
        return listed

    def _caption_text(self) -> str:
        if self._listed_cell is None:
            return tr("All of the mistakes")
        actual, predicted = (
            tr("no class") if index == _NO_CLASS else self._class_names[index]
            for index in self._listed_cell
        )
        return tr("{actual}, taken for {predicted}", actual=actual, predicted=predicted)

    def _lay_out(self, is_side_by_side: bool) -> None:
        """Put the examples beside the matrix, or else under it with the whole width."""
        self._body.setStretch(0, 3)
        self._body.setStretch(1, 2)
        if is_side_by_side:
            self._body.setDirection(QBoxLayout.Direction.LeftToRight)
            self.matrix.setMinimumHeight(0)
            self.matrix.setMaximumHeight(_UNLIMITED_HEIGHT)
        else:
            self._body.setDirection(QBoxLayout.Direction.TopToBottom)
            rows_height = self.matrix.row_height * len(self._class_names)
            self.matrix.setFixedHeight(rows_height + self.matrix.horizontalHeader().height() + 2)


class _ConfusionSource(CellSource):
    """A row for each actual class: its name, a count for each prediction, and then its scores."""

    pinned = (0,)

    def __init__(
        self, view: ConfusionView, class_names: list[str], predictions: SetPredictions
    ) -> None:
        self._view = view
        self._class_names = class_names
        # These are [actual, predicted], with a last column for predictions of no class.
        self._counts = predictions.confusion(len(class_names))
        self.by_class = [
            ClassCounts.of(predictions.actual, predictions.predicted, index)
            for index in range(len(class_names))
        ]
        self.rows = len(class_names)

        count_titles = list(class_names)
        if self._counts[:, _NO_CLASS].any():
            count_titles.append(tr("no class"))
        self._first_score_column = 1 + len(count_titles)
        self.titles = ["", *count_titles, *map(tr, _SCORE_TITLES.values())]
        widest_count = show_count(int(self._counts.sum(axis=1).max()))
        self.samples = [
            max(class_names, key=len)[:16],
            *[widest_count] * len(count_titles),
            *["88.8%"] * len(_SCORE_TITLES),
        ]

    def cell(self, row: int, column: int) -> CellContent:
        if column == 0:
            return CellContent(self._class_names[row], ink=theme.colours.faint, verbatim=True)
        if column >= self._first_score_column:
            return self._score_cell(self._score_at(row, column))
        return self._count_cell(actual=row, predicted=column - 1)

    def picked(self, row: int, column: int) -> None:
        if column >= self._first_score_column:
            self._view.toggle_working(self._score_at(row, column))
        elif column > 0:
            predicted = column - 1 if column <= len(self._class_names) else _NO_CLASS
            self._view.toggle_cell(row, predicted)

    def _score_at(self, row: int, column: int) -> _ClassScore:
        return _ClassScore(row, list(_SCORE_TITLES)[column - self._first_score_column])

    def _score_cell(self, score: _ClassScore) -> CellContent:
        share = getattr(self.by_class[score.class_index], score.score)
        return CellContent(
            "—" if share is None else show_percent(share),
            ink=theme.colours.accent,
            fill=theme.colour(theme.colours.tint) if score == self._view.explained else None,
        )

    def _count_cell(self, actual: int, predicted: int) -> CellContent:
        """Return a count, shaded by its size. While a score is explained, only its counts are."""
        count = int(self._counts[actual, predicted])
        explained = self._view.explained
        is_in_score = explained is not None and _uses_count(explained, actual, predicted)
        if not count or (explained and not is_in_score):
            return CellContent(show_count(count), ink=theme.colours.faint)
        is_right = actual == predicted
        strength = 0.1 + 0.3 * count / self._counts[actual].sum()
        fill = theme.colour(theme.colours.good if is_right else theme.colours.negative, strength)
        return CellContent(show_count(count), fill=fill, bold=is_right or is_in_score)


def _uses_count(score: _ClassScore, actual: int, predicted: int) -> bool:
    """Return whether a score needs a count. Recall needs a row, precision a column, and F1 both."""
    is_in_row = actual == score.class_index
    is_in_column = predicted == score.class_index
    if score.score == "recall":
        return is_in_row
    if score.score == "precision":
        return is_in_column
    return is_in_row or is_in_column


def _working_text(class_name: str, counts: ClassCounts, score: str) -> str:
    """Return a sentence that defines a score, and under it the calculation with these counts."""
    found = show_count(counts.found)
    missed = show_count(counts.missed)
    false_alarms = show_count(counts.false_alarms)
    if score == "recall":
        sentence = tr(
            "Recall: of the examples that are “{name}”, the share that it finds.", name=class_name
        )
        formula = f"{found} / ({found} + {missed})"
    elif score == "precision":
        sentence = tr(
            "Precision: of the examples that it calls “{name}”, the share that are.",
            name=class_name,
        )
        formula = f"{found} / ({found} + {false_alarms})"
    else:
        sentence = tr(
            "F1 joins the two: twice those found, over that plus the misses and the false alarms."
        )
        formula = f"2 · {found} / (2 · {found} + {missed} + {false_alarms})"
    share = getattr(counts, score)
    if share is not None:
        formula += f" = {show_percent(share)}"
    return f"{sentence}\n{formula}"
