"""The Runs pane: a table of the earlier runs that were kept, and of the current one.

It has a column for each setting in which they differ, and for each score. The user can name a run,
go back to it, remove it, or tick it for the Compare pane.
"""

from functools import partial

import numpy as np

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.runs.run_scores import Scores
from neurosim.lab.score_texts import threshold_column
from neurosim.language import show_count, tr
from neurosim.ui.experiments.experiment_state import SessionExperiments
from neurosim.ui.plots.training.overlay import METRIC_NAMES, Metric, score_text
from neurosim.ui.state.commands import kept_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, CellSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme

_TICK_COLUMN = 0
_NAME_COLUMN = 1
_LONGEST_NAME = 60
_SCORE_COLUMNS = (
    Metric(TRAINING, LOSS),
    Metric(VALIDATION, LOSS),
    Metric(TRAINING, ACCURACY),
    Metric(VALIDATION, ACCURACY),
)


class RunsView(View):
    """Shows the table of runs, over buttons that act on the selected one."""

    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        # The run in each row of the table, and everything that the table's cells depended on.
        self._runs: list[RunRecord] = []
        self._filled_for: object = None

        self.table = TableWidget(
            tr("Train, change a setting, reset and train again: each run is kept here.")
        )
        self.table.setAccessibleName(tr("Runs"))
        self.rename = factory.tool_button(
            tr("Rename"),
            self._rename,
            tr("Name the selected run. A run with a name is never dropped"),
        )
        self.back = factory.tool_button(
            tr("Go back to it"),
            partial(session.attempt, self._go_back),
            tr("Make the selected run the live one again, with its settings"),
        )
        self.remove = factory.tool_button(tr("Remove"), self._remove, tr("Remove the selected run"))
        self.compare = factory.tool_button(
            tr("Compare"),
            lambda: session.pane_wanted.emit("compare"),
            tr("See the curves and the regions of the ticked runs together"),
        )
        tools = factory.row(self.compare, self.rename, self.back, self.remove, None, margin=2)
        self.corner = copy_button(self.table, session.say)
        self.setLayout(factory.column(self.table, tools, spacing=0))
        self.table.selectionModel().currentChanged.connect(self._enable_buttons)

    @property
    def selected(self) -> RunRecord | None:
        """The run in the row that has the table's cursor, if any."""
        row = self.table.currentIndex().row()
        return self._runs[row] if 0 <= row < len(self._runs) else None

    def refresh(self) -> None:
        unticked = SessionExperiments.of(self.session).unticked
        names = kept_runs.named_records(self.session)
        rows = [(run, name, run.id in unticked) for run, name in names.items()]
        depends_on = rows, self.session.project.threshold
        if depends_on != self._filled_for:
            source = _RunsSource(self.session)
            # Estimated scores are asked for again at each refresh, until they have been measured.
            self._filled_for = None if source.has_estimates else depends_on
            self._present(source)
        self._enable_buttons()

    def _present(self, source: "_RunsSource") -> None:
        """Fill the table. Scroll to a new run, or keep the cursor if none has come or gone."""
        cursor = self.table.currentIndex()
        old_count = len(self._runs)
        self._runs = source.runs
        self.table.present(source if source.rows else CellSource())
        if source.rows > old_count:
            self.table.reveal(source.rows - 1, source.rows - 1)
        elif source.rows == old_count:
            self.table.setCurrentIndex(self.table.model().index(cursor.row(), cursor.column()))

    def _enable_buttons(self) -> None:
        session = self.session
        run = self.selected
        is_kept = run is not None and kept_runs.is_kept(session, run.id)
        may_edit = session.allows("edit_layers") and session.allows("edit_data")
        self.rename.setEnabled(run is not None)
        self.back.setEnabled(is_kept and may_edit)
        self.remove.setEnabled(is_kept)
        self.compare.setEnabled(bool(self._runs) and "compare" not in session.hidden)

    def _rename(self) -> None:
        row = self.table.currentIndex().row()
        self.table.setCurrentIndex(self.table.model().index(row, _NAME_COLUMN))
        self.table.open_editor()

    def _go_back(self) -> None:
        if run := self.selected:
            kept_runs.return_to(self.session, run.id)

    def _remove(self) -> None:
        if run := self.selected:
            kept_runs.remove(self.session, run.id)


class _RunsSource(CellSource):
    """A row for each run. The current run is shaded, and the best validation loss is in bold."""

    def __init__(self, session: Session) -> None:
        self._session = session
        names = kept_runs.named_records(session)
        self.runs = list(names)
        self.rows = len(self.runs)
        threshold = session.project.threshold
        scores = [run.scores_at(run.result_step, threshold) for run in self.runs]
        self.has_estimates = any(run_scores.is_estimate for run_scores in scores)

        # Each column is a title and a text for each run.
        unticked = SessionExperiments.of(session).unticked
        self._columns = [
            ("", ["☐" if run.id in unticked else "☑" for run in self.runs]),
            (tr("Name"), list(names.values())),
            *kept_runs.differences(session, self.runs),
            (tr("Epochs"), [_epochs_text(run) for run in self.runs]),
        ]
        # The unrounded numbers of each column of scores, by the column's index.
        self._score_values: dict[int, Array] = {}
        self._best_cell: tuple[int, int] | None = None
        for metric in _SCORE_COLUMNS:
            self._add_score_column(metric, scores)
        takes_threshold = [run.compiled.takes_threshold for run in self.runs]
        self._columns += threshold_column(takes_threshold, threshold, threshold).items()

        self.titles = [title for title, _ in self._columns]
        self.samples = [max(texts, key=len, default="") for _, texts in self._columns]

    def cell(self, row: int, column: int) -> CellContent:
        is_current_run = self.runs[row].id is self._session.snapshot.record.id
        is_best = (row, column) == self._best_cell
        _, texts = self._columns[column]
        has_score = column in self._score_values and texts[row]
        return CellContent(
            texts[row],
            values=[self._score_values[column][row]] if has_score else (),
            ink=theme.colours.good if is_best else "",
            fill=theme.colour(theme.colours.tint) if is_current_run else None,
            bold=is_best or (is_current_run and column == _NAME_COLUMN),
            verbatim=column == _NAME_COLUMN,
        )

    def editable(self, row: int, column: int) -> str | None:
        return self.runs[row].name if column == _NAME_COLUMN else None

    def edit(self, row: int, column: int, text: str) -> None:
        kept_runs.rename(self._session, self.runs[row].id, text.strip()[:_LONGEST_NAME])

    def next_cell(self, row: int, column: int, down: int, across: int) -> None:
        """Return no cell, so that a run stays selected after it has been renamed."""

    def picked(self, row: int, column: int) -> None:
        if column != _TICK_COLUMN:
            return
        unticked = SessionExperiments.of(self._session).unticked
        run_id = self.runs[row].id
        if run_id in unticked:
            unticked.remove(run_id)
        else:
            unticked.add(run_id)
        self._session.changed.emit()

    def _add_score_column(self, metric: Metric, scores: list[Scores]) -> None:
        """Add a column with one metric of each run, unless no run has it."""
        set_index, score = metric
        values = np.array([run_scores.values[set_index, score] for run_scores in scores])
        if np.isnan(values).all():
            return
        column = len(self._columns)
        self._score_values[column] = values
        if metric == Metric(VALIDATION, LOSS) and len(values) > 1:
            self._best_cell = int(np.nanargmin(values)), column
        texts = [
            "" if np.isnan(value) else score_text(value, score, run_scores.is_estimate)
            for value, run_scores in zip(values, scores, strict=True)
        ]
        self._columns.append((tr(METRIC_NAMES[metric]).capitalize(), texts))


def _epochs_text(run: RunRecord) -> str:
    """Return the number of epochs behind a run's scores, with a remark if it diverged."""
    epochs = show_count(run.result_step // run.compiled.training_count)
    return f"{epochs} ({tr('diverged')})" if run.verdict == "diverged" else epochs
