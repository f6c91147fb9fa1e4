"""The ticked runs together: their curves overlaid, and their regions side by side."""

from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.history import ACCURACY
from neurosim.lab.runs.run_record import RunRecord
from neurosim.language import tr
from neurosim.ui.experiments.experiment_state import Lab
from neurosim.ui.plots.parts.plot_view import downsample
from neurosim.ui.plots.predictions.thumbnails import (
    MOST_TILES,
    NetworkThumbnail,
    Thumbnails,
    has_picture,
)
from neurosim.ui.plots.training.overlay import (
    Curve,
    Measure,
    MeasureChoice,
    Overlay,
    lane_key,
    score_text,
    threshold_notes,
)
from neurosim.ui.state.commands import kept_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View
from neurosim.ui.widgets import factory


class CompareView(View):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.corner = self.measure = MeasureChoice(self.refresh)
        self.overlay, self.thumbnails = Overlay(session), Thumbnails(session)
        plots = factory.row(self.overlay, self.thumbnails, margin=4)
        plots.setStretch(0, 1)
        plots.setStretch(1, 1)
        self.picture = self.plots = factory.holding(plots)
        self.hint = factory.hint(
            tr("Train a few runs. Those ticked in the Runs table are compared here.")
        )
        self.setLayout(factory.column(self.plots, self.hint))
        self._weights: dict[tuple[RunRecord, int], Array] = {}

    def refresh(self) -> None:
        session, unticked = self.session, Lab.of(self.session).unticked
        named = enumerate(kept_runs.named_records(session).items())
        keys = [(run, lane_key(name, i)) for i, (run, name) in named if run.id not in unticked]
        keys = keys[-MOST_TILES:]
        self.plots.setVisible(bool(keys))
        self.hint.setVisible(not keys)
        measure = self.measure.offer(
            [run.compiled for run, _ in keys] or [session.snapshot.compiled]
        )
        curves, tiles, earlier, self._weights = [], [], self._weights, {}
        threshold, (set, score) = session.project.threshold, measure
        compiled_projects = [run.compiled for run, _ in keys]
        *endings, note = threshold_notes(compiled_projects, measure, threshold, threshold)
        for (run, key), ending in zip(keys, endings, strict=True):
            is_live = run.id is session.snapshot.record.id
            step = session.snapshot.position.step if is_live else run.result_step
            now = run.scores_at(step, threshold)
            text = score_text(now.values[set, score], score, now.is_estimate)
            labelled = key._replace(text=f"{key.text}: {text}{ending}")
            curves.append(Curve(labelled, *self._points(run, measure)))
            if has_picture(run.compiled):
                known = earlier.get((run, step))
                weights = run.weights(step) if known is None else known
                self._weights[run, step] = weights
                tiles.append(NetworkThumbnail(key, run.compiled.deciding_at(threshold), weights))
        epochs = max((run.epochs for run, _ in keys), default=1)
        self.overlay.present(curves, epochs, measure, note=note)
        self.thumbnails.present(tiles)

    def _points(self, run: RunRecord, measure: Measure) -> tuple[Array, Array]:
        """Return the epochs and the values to draw for one run."""
        set, score = measure
        if score != ACCURACY:
            return downsample(run.curves[:, set, score])
        epochs, accuracies = run.accuracy_curve(self.session.project.threshold)
        places, values = downsample(accuracies[:, set])
        return epochs[places], values
