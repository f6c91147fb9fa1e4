"""The race: a few values of a setting train together, live."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from neurosim.lab.experiments.preset_races import READY_MADE
from neurosim.lab.experiments.race import Race
from neurosim.lab.experiments.trials import Candidate, value_text
from neurosim.lab.score_texts import marked
from neurosim.language import show_list, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.project.settings.network import model_names
from neurosim.ui.experiments.experiment_state import Lab
from neurosim.ui.experiments.experiment_view import ExperimentView
from neurosim.ui.plots.predictions.thumbnails import NetworkThumbnail, Thumbnails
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
from neurosim.ui.widgets import factory, theme

# A quick race is slowed down to this, so that it can be watched.
_WATCHED_SECONDS = 3


class RaceView(ExperimentView[Race]):
    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        tip = tr("Train a network for each value, from the same start and in the same order")
        super().__init__(session, Lab.of(session).race, tr("Start the race"), tip)
        self.ready = factory.menu_tool(
            tr("Ready-made races"), self._fill_ready, tr("Start a race that is already set up")
        )
        self.pick = factory.menu_tool(
            tr("Use"), self._fill_use, tr("Give the project one of these settings, and train it")
        )
        self.measure = MeasureChoice(self.refresh)
        self.corner = self.pick
        seeds = self.number_field(
            "seeds", tr("Seeds"), tr("Repeat from this many starts, so that luck cannot decide.")
        )
        self.overlay, self.thumbnails = Overlay(session), Thumbnails(session)
        plots = factory.row(self.overlay, self.thumbnails)
        plots.setStretch(0, 5)
        plots.setStretch(1, 3)
        self.picture = self.plots = factory.holding(plots)
        self.hint = factory.hint(tr("Choose a setting and a few values, and start the race."))
        top = factory.row(self.form, seeds, self.button, spacing=10)
        top.setStretch(0, 1)
        for widget in (seeds, self.button):
            top.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.status.setWordWrap(False)
        self.bar.setFixedWidth(theme.ui(50))
        below = factory.row(self.ready, self.more, self.measure, None, self.status, self.bar)
        layout = factory.column(top, below, self.plots, self.hint, spacing=3, margin=8)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    def make_job(self) -> Race:
        project, experiment = self.session.project, self.experiment
        seconds = 0 if project.view.pace == "flat_out" else _WATCHED_SECONDS
        return Race(project, experiment.trials, experiment.numbers["seeds"], seconds)

    def refresh(self) -> None:
        super().refresh()
        race = self.experiment.job
        lanes = race.lanes if race else []
        self.plots.setVisible(bool(lanes))
        self.measure.setVisible(bool(lanes))
        self.pick.setEnabled(bool(lanes))
        self.hint.setVisible(not lanes)
        if race and lanes:
            compiled_projects = [lane[0].compiled for lane in lanes]
            measure = self.measure.offer(compiled_projects)
            thresholds = race.project.threshold, self.session.project.threshold
            *endings, note = threshold_notes(compiled_projects, measure, *thresholds)
            curves = [_curve(race, lane, measure, ending) for lane, ending in enumerate(endings)]
            if race.seeds > 1:
                seeds = tr("median of {n} seeds (lowest – highest)", n=race.seeds)
                note = f"{seeds}, {note}" if note else seeds
            title = " · ".join(tr(TRIAL_SETTINGS[name].title_in_trials) for name in race.trials)
            self.overlay.present(curves, race.epochs, measure, title, note)
            self.thumbnails.present(
                [
                    NetworkThumbnail(
                        lane_key(_name(candidate), i), lane[0].compiled, lane[0].weights
                    )
                    for i, (candidate, lane) in enumerate(zip(race.candidates, lanes, strict=True))
                ]
            )

    def _fill_ready(self, menu: QMenu) -> None:
        compiled = CompiledProject(self.session.project)
        for title, trials in READY_MADE:
            texts = trials(compiled)
            entry = factory.entry(menu, tr(title), partial(self._race, texts))
            entry.setEnabled(bool(texts) and self.session.allows("train"))

    def _race(self, texts: list[str]) -> None:
        self.preset(texts)
        self.session.attempt(self.start)

    def _fill_use(self, menu: QMenu) -> None:
        for candidate in self.experiment.job.candidates if self.experiment.job else ():
            entry = factory.entry(menu, _name(candidate), partial(self.use, candidate))
            entry.setEnabled(self.may_use(candidate))


def _name(candidate: Candidate) -> str:
    families, texts = model_names(candidate.project.data), candidate.texts.values()
    return " · ".join(tr(families[k]) if k in families else value_text(k) for k in texts)


def _curve(race: Race, lane: int, measure: Measure, ending: str) -> Curve:
    epochs, values = race.curve(lane, *measure)
    low, median, high = (score_text(v, measure[1]) for v in race.standing(lane, *measure))
    median = marked(median, any(runner.is_estimate for runner in race.lanes[lane]))
    diverged = sum(runner.verdict == "diverged" for runner in race.lanes[lane])
    parts = (
        []
        if diverged == race.seeds
        else [f"{median} ({low} – {high})" if race.seeds > 1 else median]
    )
    if diverged:
        parts.append(tr("{n} diverged", n=diverged) if race.seeds > 1 else tr("diverged"))
    key = lane_key(f"{_name(race.candidates[lane])} → {show_list(parts)}{ending}", lane)
    return Curve(key, epochs, values[1], values[::2] if race.seeds > 1 else None)
