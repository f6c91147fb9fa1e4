"""The kept runs: only the settings in which they differ, and their scores."""

from functools import partial

import numpy as np

from neurosim.data.split import VALIDATION
from neurosim.lab.runs.history import LOSS
from neurosim.lab.runs.run_record import RunRecord
from neurosim.lab.score_texts import threshold_column
from neurosim.language import show_count, tr
from neurosim.ui.experiments.experiment_state import Lab
from neurosim.ui.plots.training.overlay import MEASURES, score_text
from neurosim.ui.state.commands import kept_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import CellContent, TableSource
from neurosim.ui.tables.table import TableWidget, copy_button
from neurosim.ui.widgets import factory, theme

_TICK, _NAME = range(2)
_MOST_LETTERS = 60


class _Runs(TableSource):
    def __init__(self, session: Session) -> None:
        self._session, names = session, kept_runs.named_records(session)
        self.runs, unticked = list(names), Lab.of(session).unticked
        epochs = [run.result_step // run.compiled.training_count for run in self.runs]
        threshold = session.project.threshold
        found = [run.scores_at(run.result_step, threshold) for run in self.runs]
        scores = np.array([each.values[:, :2] for each in found])
        self.has_estimates = any(each.is_estimate for each in found)
        columns = [
            ("", ["☐" if run.id in unticked else "☑" for run in self.runs]),
            (tr("Name"), list(names.values())),
            *kept_runs.differences(session, self.runs),
            (tr("Epochs"), [_epochs_text(r, e) for r, e in zip(self.runs, epochs, strict=True)]),
        ]
        self._values = {}
        self._best = None
        for set, score in sorted(MEASURES, key=lambda m: m[::-1]) if self.runs else ():
            if not np.isnan(values := scores[:, set, score]).all():
                if (set, score) == (VALIDATION, LOSS) and len(values) > 1:
                    self._best = int(np.nanargmin(values)), len(columns)
                self._values[len(columns)] = values
                texts = [
                    "" if np.isnan(value) else score_text(value, score, each.is_estimate)
                    for value, each in zip(values, found, strict=True)
                ]
                columns.append((tr(MEASURES[set, score]).capitalize(), texts))
        takes_threshold = [run.compiled.takes_threshold for run in self.runs]
        columns += threshold_column(takes_threshold, threshold, threshold).items()
        self.rows, self._cells = len(self.runs), [cells for _, cells in columns]
        self.titles = [title for title, _ in columns]
        self.samples = [max(cells, key=len, default="") for cells in self._cells]

    def cell(self, row: int, column: int) -> CellContent:
        live = self.runs[row].id is self._session.snapshot.record.id
        best = (row, column) == self._best
        text = self._cells[column][row]
        return CellContent(
            text,
            [self._values[column][row]] if column in self._values and text else (),
            theme.colours.good if best else "",
            theme.colour(theme.colours.tint) if live else None,
            best or (live and column == _NAME),
            verbatim=column == _NAME,
        )

    def editable(self, row: int, column: int) -> str | None:
        return self.runs[row].name if column == _NAME else None

    def edit(self, row: int, column: int, text: str) -> None:
        kept_runs.rename(self._session, self.runs[row].id, text.strip()[:_MOST_LETTERS])

    def next_cell(self, row: int, column: int, down: int, across: int) -> None:
        """The run that was named stays selected."""

    def picked(self, row: int, column: int) -> None:
        if column == _TICK:
            unticked = Lab.of(self._session).unticked
            unticked ^= {self.runs[row].id}
            self._session.changed.emit()


def _epochs_text(run: RunRecord, epochs: int) -> str:
    return (
        f"{show_count(epochs)} ({tr('diverged')})"
        if run.verdict == "diverged"
        else show_count(epochs)
    )


class RunsView(View):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = TableWidget(
            tr("Train, change a setting, reset and train again: each run is kept here.")
        )
        self.table.setAccessibleName(tr("Runs"))
        self.rename = factory.tool(
            tr("Rename"),
            self._rename,
            tr("Name the selected run. A run with a name is never dropped"),
        )
        self.back = factory.tool(
            tr("Go back to it"),
            partial(session.attempt, self._go_back),
            tr("Make the selected run the live one again, with its settings"),
        )
        self.remove = factory.tool(tr("Remove"), self._remove, tr("Remove the selected run"))
        self.compare = factory.tool(
            tr("Compare"),
            lambda: session.pane_wanted.emit("compare"),
            tr("See the curves and the regions of the ticked runs together"),
        )
        tools = factory.row(self.compare, self.rename, self.back, self.remove, None, margin=2)
        self.corner = copy_button(self.table, session.say)
        self.setLayout(factory.column(self.table, tools, spacing=0))
        self._runs: list[RunRecord] = []
        self._shown: object = None
        self.table.selectionModel().currentChanged.connect(self._enable)

    @property
    def selected(self) -> RunRecord | None:
        row = self.table.currentIndex().row()
        return self._runs[row] if 0 <= row < len(self._runs) else None

    def refresh(self) -> None:
        session, unticked = self.session, Lab.of(self.session).unticked
        names = kept_runs.named_records(session)
        runs = [(run, name, run.id in unticked) for run, name in names.items()]
        state = runs, session.project.threshold
        if state != self._shown:
            source, index, count = _Runs(session), self.table.currentIndex(), len(self._runs)
            # Estimates are asked for again, until they have been measured.
            self._shown, self._runs = None if source.has_estimates else state, source.runs
            self.table.present(source if source.rows else TableSource())
            if source.rows > count:
                self.table.reveal(source.rows - 1, source.rows - 1)
            elif source.rows == count:
                self.table.setCurrentIndex(self.table.model().index(index.row(), index.column()))
        self._enable()

    def _enable(self) -> None:
        session, run = self.session, self.selected
        kept = run is not None and kept_runs.is_kept(session, run.id)
        self.rename.setEnabled(run is not None)
        self.back.setEnabled(kept and all(map(session.allows, ("edit_layers", "edit_data"))))
        self.remove.setEnabled(kept)
        self.compare.setEnabled(bool(self._runs) and "compare" not in session.hidden)

    def _rename(self) -> None:
        row = self.table.currentIndex().row()
        self.table.setCurrentIndex(self.table.model().index(row, _NAME))
        self.table.open_editor()

    def _go_back(self) -> None:
        if run := self.selected:
            kept_runs.return_to(self.session, run.id)

    def _remove(self) -> None:
        if run := self.selected:
            kept_runs.remove(self.session, run.id)
