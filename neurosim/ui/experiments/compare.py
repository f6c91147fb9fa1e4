"""The ticked runs together: their curves overlaid, and their regions side by side."""

from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.history import ACCURACY
from neurosim.lab.runs.run import Run
from neurosim.language import tr
from neurosim.teaching.run_description.comparing import named_runs
from neurosim.ui.experiments.experiment_state import Lab
from neurosim.ui.plots.predictions.thumbnails import (
    MOST_TILES,
    NetworkThumbnail,
    Thumbnails,
    has_picture,
)
from neurosim.ui.plots.training.curves import thinned
from neurosim.ui.plots.training.overlay import (
    Curve,
    Measure,
    MeasureChoice,
    Overlay,
    lane_key,
    score_text,
    threshold_notes,
)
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
        self._weights: dict[tuple[Run, int], Array] = {}

    def refresh(self) -> None:
        session, unticked = self.session, Lab.of(self.session).unticked
        named = enumerate(named_runs(session.open_project).items())
        keys = [(run, lane_key(name, i)) for i, (run, name) in named if run not in unticked]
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
            step = (
                session.open_project.position.step
                if run is session.open_project.run
                else run.result_step
            )
            now = session.meter.scores(run, step, threshold)
            text = score_text(now.values[set, score], score, now.is_estimate)
            labelled = key._replace(text=f"{key.text}: {text}{ending}")
            curves.append(Curve(labelled, *self._points(run, measure)))
            if has_picture(run.compiled):
                known = earlier.get((run, step))
                weights = self._weights[run, step] = run.weights(step) if known is None else known
                tiles.append(NetworkThumbnail(key, run.compiled.deciding_at(threshold), weights))
        epochs = max((run.epochs for run, _ in keys), default=1)
        self.overlay.present(curves, epochs, measure, note=note)
        self.thumbnails.present(tiles)

    def _points(self, run: Run, measure: Measure) -> tuple[Array, Array]:
        """Return the epochs and the values to draw for one run."""
        set, score = measure
        if score != ACCURACY:
            return thinned(run.curves.scores[:, set, score])
        epochs, accuracies = self.session.meter.accuracy_curve(run, self.session.project.threshold)
        places, values = thinned(accuracies[:, set])
        return epochs[places], values
