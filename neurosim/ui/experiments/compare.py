"""The ticked runs together: their curves overlaid, and their regions side by side."""

from neurosim.engine.pencil import Array
from neurosim.lab.run import Run
from neurosim.language import tr
from neurosim.ui.experiments.notebook import Lab
from neurosim.ui.kit import widgets
from neurosim.ui.plots.curves import thinned
from neurosim.ui.plots.overlay import Curve, MeasureChoice, Overlay, lane_key, score_text
from neurosim.ui.plots.thumbnails import MOST_TILES, Thumbnails, Tile, has_picture
from neurosim.ui.settings.differences import named_runs
from neurosim.ui.state.session import Session
from neurosim.ui.state.view import View


class CompareView(View):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.corner = self.measure = MeasureChoice(self.refresh)
        self.overlay, self.thumbnails = Overlay(session), Thumbnails(session)
        plots = widgets.row(self.overlay, self.thumbnails, margin=4)
        plots.setStretch(0, 1)
        plots.setStretch(1, 1)
        self.picture = self.plots = widgets.holding(plots)
        self.hint = widgets.hint(
            tr("Train a few runs. Those ticked in the Runs table are compared here.")
        )
        self.setLayout(widgets.column(self.plots, self.hint))
        self._weights: dict[tuple[Run, int], Array] = {}

    def refresh(self) -> None:
        session, unticked = self.session, Lab.of(self.session).unticked
        named = enumerate(named_runs(session.bench).items())
        keys = [(run, lane_key(name, i)) for i, (run, name) in named if run not in unticked]
        keys = keys[-MOST_TILES:]
        self.plots.setVisible(bool(keys))
        self.hint.setVisible(not keys)
        measure = self.measure.offer([run.problem for run, _ in keys] or [session.moment.problem])
        curves, tiles, earlier, self._weights = [], [], self._weights, {}
        for run, key in keys:
            step = session.bench.position.step if run is session.bench.run else run.result_step
            values = run.curves.scores[:, measure[0], measure[1]]
            text = f"{key.text}: {score_text(values[step // run.problem.count], measure[1])}"
            curves.append(Curve(key._replace(text=text), *thinned(values)))
            if has_picture(run.problem):
                known = earlier.get((run, step))
                weights = self._weights[run, step] = run.weights(step) if known is None else known
                tiles.append(Tile(key, run.problem, weights))
        self.overlay.present(curves, max((run.epochs for run, _ in keys), default=1), measure)
        self.thumbnails.present(tiles)
