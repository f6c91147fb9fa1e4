"""Tuning by cross-validation: the folds as a picture, and the results as they arrive."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from neurosim.data.split import TEST
from neurosim.lab.experiments.trials import read_values
from neurosim.lab.experiments.tuning import MOST_FOLDS, CandidateResult, Tuning
from neurosim.lab.score_texts import result_columns
from neurosim.language import show_count, tr, trn
from neurosim.ui.experiments.experiment_state import Lab
from neurosim.ui.experiments.experiment_view import ExperimentView
from neurosim.ui.plots.parts.legend import Legend, LegendEntry
from neurosim.ui.plots.training.tuning import SettingsPlot
from neurosim.ui.state.session import Session
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme


class Folds(QWidget):
    """A row a round: the part that is held out moves along, and the test rows stay apart."""

    def __init__(self) -> None:
        super().__init__()
        self.folds, self.counts = 2, (1, 0)
        self.setMinimumHeight(theme.ui(44))

    def present(self, folds: int, used: int, sealed: int) -> None:
        self.folds, self.counts = min(max(folds, 2), MOST_FOLDS), (used, sealed)
        tip = tr(
            "The {n} examples outside the test set are cut into {folds} parts. "
            "Each part in turn is held out, and scores a network trained on the others.",
            n=show_count(used),
            folds=self.folds,
        )
        factory.described(self, tr("The folds"), tip)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, used = theme.colours, self.width() * self.counts[0] / sum(self.counts)
        width, height = used / self.folds, self.height() / self.folds
        with QPainter(self) as painter:
            for row in range(self.folds):
                for part in range(self.folds):
                    box = QRectF(part * width, row * height, width - 2, max(height - 2, 1))
                    painter.fillRect(box, theme.colour(colours.accent, 1 if part == row else 0.2))
            if self.counts[1]:
                box = QRectF(used + 2, 0, self.width() - used - 3, self.height() - 3)
                painter.setPen(theme.pen(colours.faint, dashed=True))
                painter.drawRect(box)
                painter.setFont(theme.ui_font(11))
                painter.drawText(box, Qt.AlignmentFlag.AlignCenter, tr("test"))


class _Results(TableSource):
    def __init__(
        self, tuning: Tuning, results: Sequence[CandidateResult], threshold: float
    ) -> None:
        columns = result_columns(tuning, results, threshold)
        self._results, self._cells = results, list(columns.values())
        self._loss = len(tuning.trials)
        self.rows = len(results)
        self.titles = list(columns)
        self.samples = [max(cells, key=len, default="") for cells in self._cells]

    def cell(self, row: int, column: int) -> CellContent:
        result, colours = self._results[row], theme.colours
        best = not row and not result.diverged
        return CellContent(
            self._cells[column][row],
            [fold.loss for fold in result.folds]
            if column == self._loss and not result.diverged
            else (),
            colours.negative if result.diverged else "",
            theme.colour(colours.tint) if best else None,
            best,
        )


class TuningView(ExperimentView[Tuning]):
    rest_seconds = 0.3
    left_out = ("patience",)

    def __init__(self, session: Session) -> None:
        tip = tr("Score every combination on examples that it has not learned, with no early stop")
        super().__init__(session, Lab.of(session).tuning, tr("Cross-validate"), tip)
        folds = self.number_field(
            "folds", tr("Folds"), tr("Into how many parts the examples are cut.")
        )
        sample = self.number_field(
            "sample",
            tr("Random sample"),
            tr("Try only this many of the combinations, drawn at random. Empty is all."),
        )
        self.numbers["sample"].setPlaceholderText(tr("all"))
        self.folds, self.keys = Folds(), Legend()
        self.keys.present(
            [
                LegendEntry(tr("learned"), theme.colours.accent, "s", True),
                LegendEntry(tr("held out"), theme.colours.accent, "s"),
            ]
        )
        self.best = factory.button(
            tr("Use the best"),
            self.use_best,
            tr("Give the project the best settings, and train it"),
        )
        self.table = TableWidget(tr("Cross-validate, and each combination's scores appear here."))
        self.table.setAccessibleName(tr("Results, best first"))
        self.plot = SettingsPlot(session)
        self.picture, self.corner = self.plot.picture, copy_button(self.table, session.say)
        self._shown: object = None

        picture = factory.holding(factory.column(self.folds, self.keys, spacing=2))
        picture.setFixedSize(theme.ui(190), theme.ui(84))
        form = factory.column(
            self.form, factory.row(self.more, None, folds, sample), None, spacing=4
        )
        top = factory.row(form, picture, spacing=12)
        actions = factory.row(self.button, self.best, self.status, self.bar, spacing=8)
        actions.setStretch(2, 1)
        results = factory.row(self.table, self.plot, spacing=4)
        results.setStretch(0, 8)
        results.setStretch(1, 7)
        layout = factory.column(top, actions, results, spacing=4, margin=8)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    def make_job(self) -> Tuning:
        return Tuning(self.session.project, self.experiment.trials, **self.experiment.numbers)

    def use_best(self) -> None:
        if self.experiment.job and (best := self.experiment.job.best):
            self.experiment.stop()
            self.use(best.candidate)

    def refresh(self) -> None:
        super().refresh()
        experiment, tuning = self.experiment, self.experiment.job
        counts = self.session.snapshot.compiled.examples.counts
        self.folds.present(experiment.numbers["folds"], sum(counts[:TEST]), counts[TEST])
        results = tuning.results if tuning else []
        if not tuning:
            count = math.prod(len(read_values(text)) for text in experiment.typed.values())
            count = min(count, experiment.numbers["sample"] or count)
            self.status.setText(trn("{n} combination", "{n} combinations", count))
        elif tuning.finished and not tuning.best:
            self.status.setText(tr("Every combination diverged. Try lower rates."))
        best = results[0] if results and not results[0].diverged else None
        self.best.setEnabled(bool(best and self.may_use(best.candidate)))
        self.plot.setVisible(bool(results))
        threshold = self.session.project.threshold
        if self._shown != (shown := (tuning, len(results), threshold)):
            self._shown = shown
            if tuning and results:
                self.table.present(_Results(tuning, results, threshold))
                self.plot.present(tuning, results)
            else:
                self.table.present(TableSource())
