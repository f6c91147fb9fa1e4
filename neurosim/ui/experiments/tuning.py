"""The Tuning pane: a grid search, in which each combination of settings is cross-validated.

The results appear in a table and a plot as they arrive. The search itself is in
`lab/experiments/tuning.py`.
"""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.split import TEST
from neurosim.lab.experiments.folds import MOST_FOLDS
from neurosim.lab.experiments.trials import read_values
from neurosim.lab.experiments.tuning import CandidateResult, Tuning
from neurosim.lab.score_texts import result_columns
from neurosim.language import show_count, tr, trn
from neurosim.ui.experiments.experiment_state import SessionExperiments
from neurosim.ui.experiments.experiment_view import ExperimentView
from neurosim.ui.plots.parts.legend import Legend, LegendEntry
from neurosim.ui.plots.training.tuning import TuningPlot
from neurosim.ui.state.session import Session
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme


class TuningView(ExperimentView[Tuning]):
    """Shows the form beside a diagram of the folds, and the results under them."""

    rest_seconds = 0.3
    # Cross-validation never stops early.
    excluded_settings = ("patience",)

    def __init__(self, session: Session) -> None:
        tip = tr("Score every combination on examples that it has not learned, with no early stop")
        super().__init__(session, SessionExperiments.of(session).tuning, tr("Cross-validate"), tip)
        self._folds_diagram = _FoldsDiagram()
        self.use_best_button = factory.button(
            tr("Use the best"),
            self.use_best,
            tr("Give the project the best settings, and train it"),
        )
        self.table = TableWidget(tr("Cross-validate, and each combination's scores appear here."))
        self.table.setAccessibleName(tr("Results, best first"))
        self.plot = TuningPlot(session)
        self.picture = self.plot.picture
        self.corner = copy_button(self.table, session.say)
        self._results_shown_for: object = None
        self._lay_out()

    def make_job(self) -> Tuning:
        numbers = self.experiment.numbers
        return Tuning(
            self.session.project,
            self.experiment.trials,
            folds=numbers["folds"],
            sample=numbers["sample"],
        )

    def use_best(self) -> None:
        """Stop the search, and train the project with the best settings found so far."""
        tuning = self.experiment.job
        best = tuning.best if tuning else None
        if best:
            self.experiment.stop()
            self.use(best.candidate)

    def refresh(self) -> None:
        super().refresh()
        tuning = self.experiment.job
        counts = self.session.snapshot.compiled.examples.counts
        self._folds_diagram.present(
            self.experiment.numbers["folds"], used_count=sum(counts[:TEST]), test_count=counts[TEST]
        )
        results = tuning.results if tuning else []
        if not tuning:
            count = self._combination_count()
            self.status.setText(trn("{n} combination", "{n} combinations", count))
        elif tuning.finished and not tuning.best:
            self.status.setText(tr("Every combination diverged. Try lower rates."))
        has_best = bool(results) and not results[0].diverged
        self.use_best_button.setEnabled(has_best and self.may_use(results[0].candidate))
        self._show_results(tuning, results)

    def _combination_count(self) -> int:
        """Return how many combinations the form asks for."""
        count = math.prod(len(read_values(text)) for text in self.experiment.typed.values())
        sample_size = self.experiment.numbers["sample"]
        return min(count, sample_size) if sample_size else count

    def _show_results(self, tuning: Tuning | None, results: Sequence[CandidateResult]) -> None:
        self.plot.setVisible(bool(results))
        threshold = self.session.project.threshold
        if self._results_shown_for == (tuning, len(results), threshold):
            return
        self._results_shown_for = tuning, len(results), threshold
        if tuning and results:
            self.table.present(_TuningResultsSource(tuning, results, threshold))
            self.plot.present(tuning, results)
        else:
            self.table.present(CellSource())

    def _lay_out(self) -> None:
        folds_field = self.number_field(
            "folds", tr("Folds"), tr("Into how many parts the examples are cut.")
        )
        sample_field = self.number_field(
            "sample",
            tr("Random sample"),
            tr("Try only this many of the combinations, drawn at random. Empty is all."),
        )
        self.numbers["sample"].setPlaceholderText(tr("all"))
        under_form = factory.row(self.add_setting_button, None, folds_field, sample_field)
        form = factory.column(self.form, under_form, None, spacing=4)

        legend = Legend()
        legend.present(
            [
                LegendEntry(tr("learned"), theme.colours.accent, "s", hollow=True),
                LegendEntry(tr("held out"), theme.colours.accent, "s"),
            ]
        )
        diagram = factory.container(factory.column(self._folds_diagram, legend, spacing=2))
        diagram.setFixedSize(theme.control_px(190), theme.control_px(84))
        top = factory.row(form, diagram, spacing=12)

        actions = factory.row(
            self.button, self.use_best_button, self.status, self.progress_bar, spacing=8
        )
        actions.setStretch(2, 1)
        results = factory.row(self.table, self.plot, spacing=4)
        results.setStretch(0, 8)
        results.setStretch(1, 7)
        layout = factory.column(top, actions, results, spacing=4, margin=8)
        layout.setStretch(2, 1)
        self.setLayout(layout)


class _FoldsDiagram(QWidget):
    """A row of blocks for each fold, with its held-out part darker and the test set apart."""

    def __init__(self) -> None:
        super().__init__()
        self._folds = 2
        self._used_count = 1
        self._test_count = 0
        self.setMinimumHeight(theme.control_px(44))

    def present(self, folds: int, used_count: int, test_count: int) -> None:
        """Show `used_count` examples cut into folds, beside `test_count` that take no part."""
        self._folds = min(max(folds, 2), MOST_FOLDS)
        self._used_count = used_count
        self._test_count = test_count
        tip = tr(
            "The {n} examples outside the test set are cut into {folds} parts. "
            "Each part in turn is held out, and scores a network trained on the others.",
            n=show_count(used_count),
            folds=self._folds,
        )
        factory.with_name_and_tip(self, tr("The folds"), tip)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        used_width = self.width() * self._used_count / (self._used_count + self._test_count)
        width = used_width / self._folds
        height = self.height() / self._folds
        with QPainter(self) as painter:
            for row in range(self._folds):
                for part in range(self._folds):
                    box = QRectF(part * width, row * height, width - 2, max(height - 2, 1))
                    opacity = 1 if part == row else 0.2
                    painter.fillRect(box, theme.colour(theme.colours.accent, opacity))
            if self._test_count:
                box = QRectF(used_width + 2, 0, self.width() - used_width - 3, self.height() - 3)
                painter.setPen(theme.pen(theme.colours.faint, dashed=True))
                painter.drawRect(box)
                painter.setFont(theme.ui_font(11))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, tr("test"))


class _TuningResultsSource(CellSource):
    """A row for each combination, the best first: its settings' values, and then its scores."""

    def __init__(
        self, tuning: Tuning, results: Sequence[CandidateResult], threshold: float
    ) -> None:
        columns = result_columns(tuning, results, threshold)
        self._results = results
        self._texts_by_column = list(columns.values())
        self._loss_column = len(tuning.trials)
        self.rows = len(results)
        self.titles = list(columns)
        self.samples = [max(texts, key=len, default="") for texts in self._texts_by_column]

    def cell(self, row: int, column: int) -> CellContent:
        result = self._results[row]
        text = self._texts_by_column[column][row]
        if result.diverged:
            return CellContent(text, ink=theme.colours.negative)
        is_best = row == 0
        return CellContent(
            text,
            # The tooltip of the mean loss gives each fold's own.
            values=[fold.loss for fold in result.folds] if column == self._loss_column else (),
            fill=theme.colour(theme.colours.tint) if is_best else None,
            bold=is_best,
        )
