"""The kept runs: only the settings in which they differ, and their scores."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby

import numpy as np
from msgspec.structs import replace

from neurosim.data.split import VALIDATION
from neurosim.lab.history import LOSS
from neurosim.lab.run import Run
from neurosim.lab.trials import SETTINGS
from neurosim.language import show_count, show_full, tr
from neurosim.project.document import Project
from neurosim.teaching.vocabulary import layer_title
from neurosim.ui.experiments.notebook import Lab, named_runs
from neurosim.ui.kit import theme, widgets
from neurosim.ui.plots.overlay import MEASURES, score_text
from neurosim.ui.settings.control import Control
from neurosim.ui.settings.controls import CONTROLS
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.tables.source import Look, Source
from neurosim.ui.tables.table import Table, copy_button

_TICK, _NAME = range(2)
_MOST_LETTERS = 60
# These change no run, or have a column of their own.
_UNLISTED = ("symbols", "threshold", "delta", "digits", "epochs")


def differences(runs: Sequence[Run]) -> list[tuple[str, list[str]]]:
    """A title, and a text for each run, for each setting in which the runs differ."""
    histories = [_history(run) for run in runs]
    starts = [run.problem.project for run in runs]
    columns = [
        (tr(SETTINGS["hidden"].title), [SETTINGS["hidden"].get(start) for start in starts]),
        (tr("Activation"), [_activations(start) for start in starts]),
        (tr("Inputs"), [show_count(run.problem.shape.sizes[0]) for run in runs]),
    ]
    for key, control in CONTROLS.items():
        if key not in _UNLISTED:
            texts = [
                " → ".join(t for t, _ in groupby(_text(control, p) for p in h)) for h in histories
            ]
            if len(set(texts) - {""}) > 1:
                columns.append((tr(control.label), texts))
    columns = [column for column in columns if len(set(column[1])) > 1]
    # What no setting explains gets a letter: the same letter is the same thing.
    rows = list(zip(*(texts for _, texts in columns), strict=True)) or [()] * len(runs)
    unexplained: dict[str, Callable[[Run], object]] = {
        tr("Data"): lambda run: run.problem.project.data,
        tr("Weights"): lambda run: (
            run.problem.project.network,
            [
                (c.update, c.weights, c.frozen, c.cut)
                for c in run.changes
                if any((c.weights, c.frozen, c.cut))
            ],
        ),
    }
    for title, get in unexplained.items():
        values = [get(run) for run in runs]
        if any(values[rows.index(row)] != value for row, value in zip(rows, values, strict=True)):
            firsts = [values.index(value) for value in values]
            kinds = sorted(set(firsts))
            columns.append((title, [np.base_repr(10 + kinds.index(i), 36) for i in firsts]))
    return columns


def _history(run: Run) -> list[Project]:
    """Its settings at the start, and after each change that it went on to learn with."""
    start = run.problem.project
    return [
        start,
        *(replace(start, training=c.training) for c in run.changes if c.update < run.updates),
    ]


def _activations(project: Project) -> str:
    return " · ".join(name for name, _ in groupby(map(layer_title, project.network.layers)))


def _text(control: Control, project: Project) -> str:
    if not control.applies(project):
        return ""
    value = control.get(project)
    if not isinstance(control.kind, str):
        return tr(control.kind[value])
    if control.kind == "switch" or value is None:
        return "✓" if value else "–"
    return (value or "–") if isinstance(value, str) else show_full(value)


class _Runs(Source):
    def __init__(self, session: Session) -> None:
        self._session, names = session, named_runs(session)
        self.runs, unticked = list(names), Lab.of(session).unticked
        epochs = [run.result_step // run.problem.count for run in self.runs]
        scores = np.array(
            [r.curves.scores[e][:, :2] for r, e in zip(self.runs, epochs, strict=True)]
        )
        columns = [
            ("", ["☐" if run in unticked else "☑" for run in self.runs]),
            (tr("Name"), list(names.values())),
            *differences(self.runs),
            (tr("Epochs"), [_epochs_text(r, e) for r, e in zip(self.runs, epochs, strict=True)]),
        ]
        self._values = {}
        self._best = None
        for set, score in sorted(MEASURES, key=lambda m: m[::-1]) if self.runs else ():
            if not np.isnan(values := scores[:, set, score]).all():
                if (set, score) == (VALIDATION, LOSS) and len(values) > 1:
                    self._best = int(np.nanargmin(values)), len(columns)
                self._values[len(columns)] = values
                columns.append(
                    (
                        tr(MEASURES[set, score]).capitalize(),
                        ["" if np.isnan(v) else score_text(v, score) for v in values],
                    )
                )
        self.rows, self._cells = len(self.runs), [cells for _, cells in columns]
        self.titles = [title for title, _ in columns]
        self.samples = [max(cells, key=len, default="") for cells in self._cells]

    def look(self, row: int, column: int) -> Look:
        live, best = self.runs[row] is self._session.bench.run, (row, column) == self._best
        text = self._cells[column][row]
        return Look(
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
        self.runs[row].name = text.strip()[:_MOST_LETTERS]
        self._session.changed.emit()

    def after(self, row: int, column: int, down: int, across: int) -> None:
        """The run that was named stays selected."""

    def picked(self, row: int, column: int) -> None:
        if column == _TICK:
            unticked = Lab.of(self._session).unticked
            unticked ^= {self.runs[row]}
            self._session.changed.emit()


def _epochs_text(run: Run, epochs: int) -> str:
    return (
        f"{show_count(epochs)} ({tr('diverged')})"
        if run.verdict == "diverged"
        else show_count(epochs)
    )


class RunsView(View):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.table = Table(
            tr("Train, change a setting, reset and train again: each run is kept here.")
        )
        self.table.setAccessibleName(tr("Runs"))
        self.rename = widgets.tool(
            tr("Rename"),
            self._rename,
            tr("Name the selected run. A run with a name is never dropped"),
        )
        self.back = widgets.tool(
            tr("Go back to it"),
            partial(session.attempt, self._go_back),
            tr("Make the selected run the live one again, with its settings"),
        )
        self.remove = widgets.tool(tr("Remove"), self._remove, tr("Remove the selected run"))
        self.compare = widgets.tool(
            tr("Compare"),
            lambda: session.pane_wanted.emit("compare"),
            tr("See the curves and the regions of the ticked runs together"),
        )
        tools = widgets.row(self.compare, self.rename, self.back, self.remove, None, margin=2)
        self.corner = copy_button(self.table, session.say)
        self.setLayout(widgets.column(self.table, tools, spacing=0))
        self._runs: list[Run] = []
        self._shown: object = None
        self.table.selectionModel().currentChanged.connect(self._enable)

    @property
    def selected(self) -> Run | None:
        row = self.table.currentIndex().row()
        return self._runs[row] if 0 <= row < len(self._runs) else None

    def refresh(self) -> None:
        session, unticked = self.session, Lab.of(self.session).unticked
        state = [(r, name, r.step, r in unticked) for r, name in named_runs(session).items()]
        if state != self._shown:
            source, index, count = _Runs(session), self.table.currentIndex(), len(self._runs)
            self._shown, self._runs = state, source.runs
            self.table.present(source if source.rows else Source())
            if source.rows > count:
                self.table.reveal(source.rows - 1, source.rows - 1)
            elif source.rows == count:
                self.table.setCurrentIndex(self.table.model().index(index.row(), index.column()))
        self._enable()

    def _enable(self) -> None:
        session, run = self.session, self.selected
        kept = run in session.bench.kept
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
            self.session.alter(lambda bench: bench.returned_to(run), play_on=False)

    def _remove(self) -> None:
        run = self.selected
        self.session.alter(lambda b: b._replace(kept=tuple(r for r in b.kept if r is not run)))
