"""The Compare pane: the curves and the pictures of the runs that are ticked in the Runs table."""

from typing import NamedTuple

from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.history import ACCURACY
from neurosim.lab.runs.run_record import RunRecord
from neurosim.language import tr
from neurosim.ui.experiments.experiment_state import SessionExperiments
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import downsample
from neurosim.ui.plots.predictions.thumbnails import (
    MOST_THUMBNAILS,
    NetworkThumbnail,
    ThumbnailGrid,
    has_thumbnail,
)
from neurosim.ui.plots.training.overlay import (
    Metric,
    MetricChoice,
    OverlayPlot,
    RunCurve,
    run_entry,
    score_text,
    threshold_notes,
)
from neurosim.ui.state.commands import kept_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory


class _ComparedRun(NamedTuple):
    """A ticked run, with its name, colour and symbol."""

    record: RunRecord
    entry: LegendEntry
    # The step at which it is scored and pictured. For the current run, it is the one on screen.
    step: int


class CompareView(View):
    """Shows the runs' learning curves on one plot, beside a picture of what each has learned."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.metric_choice = MetricChoice(self.refresh)
        self.corner = self.metric_choice
        self.overlay = OverlayPlot(session)
        self.thumbnails = ThumbnailGrid(session)
        plots = factory.row(self.overlay, self.thumbnails, margin=4)
        plots.setStretch(0, 1)
        plots.setStretch(1, 1)
        self.plots = factory.container(plots)
        self.picture = self.plots
        self.hint = factory.hint(
            tr("Train a few runs. Those ticked in the Runs table are compared here.")
        )
        self.setLayout(factory.column(self.plots, self.hint))
        # The weights on show, by run and step. Getting them again could mean replaying a run.
        self._cached_weights: dict[tuple[RunRecord, int], Array] = {}

    def refresh(self) -> None:
        runs = self._ticked_runs()
        self.plots.setVisible(bool(runs))
        self.hint.setVisible(not runs)
        projects = [run.record.compiled for run in runs]
        metric = self.metric_choice.offer(projects or [self.session.snapshot.compiled])
        threshold = self.session.project.threshold
        suffixes, note = threshold_notes(projects, metric, threshold, threshold)
        curves = [
            self._curve(run, metric, suffix) for run, suffix in zip(runs, suffixes, strict=True)
        ]
        epochs = max((run.record.epochs for run in runs), default=1)
        self.overlay.present(curves, epochs, metric, note=note)
        self._show_thumbnails(runs)

    def _ticked_runs(self) -> list[_ComparedRun]:
        """Return the latest ticked runs. Each keeps its colour when others are unticked."""
        snapshot = self.session.snapshot
        unticked = SessionExperiments.of(self.session).unticked
        runs = []
        for index, (record, name) in enumerate(kept_runs.named_records(self.session).items()):
            if record.id not in unticked:
                is_current = record.id is snapshot.record.id
                step = snapshot.position.step if is_current else record.result_step
                runs.append(_ComparedRun(record, run_entry(name, index), step))
        return runs[-MOST_THUMBNAILS:]

    def _curve(self, run: _ComparedRun, metric: Metric, suffix: str) -> RunCurve:
        """Return a run's curve, whose legend entry has its name, its score and then `suffix`."""
        threshold = self.session.project.threshold
        set_index, score = metric
        scores = run.record.scores_at(run.step, threshold)
        text = score_text(scores.values[set_index, score], score, scores.is_estimate)
        entry = run.entry._replace(text=f"{run.entry.text}: {text}{suffix}")
        if score == ACCURACY:
            epochs, accuracies = run.record.accuracy_curve(threshold)
            indices, values = downsample(accuracies[:, set_index])
            return RunCurve(entry, epochs[indices], values)
        epochs, values = downsample(run.record.curves[:, set_index, score])
        return RunCurve(entry, epochs, values)

    def _show_thumbnails(self, runs: list[_ComparedRun]) -> None:
        old_weights = self._cached_weights
        self._cached_weights = {}
        tiles = []
        for record, entry, step in runs:
            if not has_thumbnail(record.compiled):
                continue
            weights = old_weights.get((record, step))
            if weights is None:
                weights = record.weights(step)
            self._cached_weights[record, step] = weights
            compiled = record.compiled.with_threshold(self.session.project.threshold)
            tiles.append(NetworkThumbnail(entry, compiled, weights))
        self.thumbnails.present(tiles)
