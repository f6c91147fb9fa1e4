"""The Race pane: networks that differ in a setting train side by side while the user watches.

A "lane" is one candidate, such as a rate of 0.1, with one network for each seed. The training
itself is in `lab/experiments/race.py`.
"""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu, QWidget

from neurosim.lab.experiments.preset_races import READY_MADE
from neurosim.lab.experiments.race import Race
from neurosim.lab.experiments.trials import Candidate, value_text
from neurosim.lab.score_texts import marked
from neurosim.language import show_list, tr
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.project.settings.network import model_names
from neurosim.ui.experiments.experiment_state import SessionExperiments
from neurosim.ui.experiments.experiment_view import ExperimentView
from neurosim.ui.plots.predictions.thumbnails import NetworkThumbnail, ThumbnailGrid
from neurosim.ui.plots.training.overlay import (
    Metric,
    MetricChoice,
    OverlayPlot,
    RunCurve,
    run_entry,
    score_text,
    threshold_notes,
)
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme

# A quick race is slowed down to last this long, so that it can be watched.
_LEAST_SECONDS = 3


class RaceView(ExperimentView[Race]):
    """Shows the form, over each lane's learning curve and a picture of what it has learned."""

    rest_seconds = 0.3

    def __init__(self, session: Session) -> None:
        tip = tr("Train a network for each value, from the same start and in the same order")
        super().__init__(session, SessionExperiments.of(session).race, tr("Start the race"), tip)
        self.presets_button = factory.menu_tool(
            tr("Ready-made races"),
            self._fill_presets_menu,
            tr("Start a race that is already set up"),
        )
        self.use_button = factory.menu_tool(
            tr("Use"),
            self._fill_use_menu,
            tr("Give the project one of these settings, and train it"),
        )
        self.corner = self.use_button
        self.metric_choice = MetricChoice(self.refresh)
        seeds_field = self.number_field(
            "seeds", tr("Seeds"), tr("Repeat from this many starts, so that luck cannot decide.")
        )
        self.overlay = OverlayPlot(session)
        self.thumbnails = ThumbnailGrid(session)
        plots = factory.row(self.overlay, self.thumbnails)
        plots.setStretch(0, 5)
        plots.setStretch(1, 3)
        self.plots = factory.container(plots)
        self.picture = self.plots
        self.hint = factory.hint(tr("Choose a setting and a few values, and start the race."))
        self._lay_out(seeds_field)

    def make_job(self) -> Race:
        project = self.session.project
        seconds = 0 if project.view.pace == "flat_out" else _LEAST_SECONDS
        return Race(project, self.experiment.trials, self.experiment.numbers["seeds"], seconds)

    def refresh(self) -> None:
        super().refresh()
        race = self.experiment.job
        has_lanes = bool(race and race.lanes)
        self.plots.setVisible(has_lanes)
        self.metric_choice.setVisible(has_lanes)
        self.use_button.setEnabled(has_lanes)
        self.hint.setVisible(not has_lanes)
        if race and has_lanes:
            self._show_curves(race)
            self._show_thumbnails(race)

    def _lay_out(self, seeds_field: QWidget) -> None:
        top = factory.row(self.form, seeds_field, self.button, spacing=10)
        top.setStretch(0, 1)
        for widget in (seeds_field, self.button):
            top.setAlignment(widget, Qt.AlignmentFlag.AlignTop)
        self.status.setWordWrap(False)
        self.progress_bar.setFixedWidth(theme.control_px(50))
        tools = factory.row(
            self.presets_button,
            self.add_setting_button,
            self.metric_choice,
            None,
            self.status,
            self.progress_bar,
        )
        layout = factory.column(top, tools, self.plots, self.hint, spacing=3, margin=8)
        layout.setStretch(2, 1)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    def _show_curves(self, race: Race) -> None:
        projects = [lane[0].compiled for lane in race.lanes]
        metric = self.metric_choice.offer(projects)
        suffixes, note = threshold_notes(
            projects,
            metric,
            measured_at=race.project.threshold,
            in_force=self.session.project.threshold,
        )
        curves = [_lane_curve(race, lane, metric, suffix) for lane, suffix in enumerate(suffixes)]
        if race.seeds > 1:
            seeds_note = tr("median of {n} seeds (lowest – highest)", n=race.seeds)
            note = f"{seeds_note}, {note}" if note else seeds_note
        title = " · ".join(tr(TRIAL_SETTINGS[name].title_in_trials) for name in race.trials)
        self.overlay.present(curves, race.epochs, metric, title, note)

    def _show_thumbnails(self, race: Race) -> None:
        """Show what the first seed's network has learned in each lane."""
        tiles = []
        for index, (candidate, lane) in enumerate(zip(race.candidates, race.lanes, strict=True)):
            entry = run_entry(_candidate_name(candidate), index)
            tiles.append(NetworkThumbnail(entry, lane[0].compiled, lane[0].weights))
        self.thumbnails.present(tiles)

    def _fill_presets_menu(self, menu: QMenu) -> None:
        compiled = CompiledProject(self.session.project)
        for title, trials_for in READY_MADE:
            texts = trials_for(compiled)
            action = factory.entry(menu, tr(title), partial(self._start_preset, texts))
            action.setEnabled(bool(texts) and self.session.allows("train"))

    def _start_preset(self, texts: list[str]) -> None:
        self.preset(texts)
        self.session.attempt(self.start)

    def _fill_use_menu(self, menu: QMenu) -> None:
        race = self.experiment.job
        if not race:
            return
        for candidate in race.candidates:
            action = factory.entry(menu, _candidate_name(candidate), partial(self.use, candidate))
            action.setEnabled(self.may_use(candidate))


def _candidate_name(candidate: Candidate) -> str:
    """Return a candidate's values in the user's language, such as "0.1 · Adam"."""
    models = model_names(candidate.project.data)
    return " · ".join(
        tr(models[value]) if value in models else value_text(value)
        for value in candidate.texts.values()
    )


def _lane_curve(race: Race, lane: int, metric: Metric, suffix: str) -> RunCurve:
    """Return a lane's curve, whose legend entry has its name, its scores and then `suffix`."""
    epochs, (lowest, median, highest) = race.curve(lane, metric.set_index, metric.score)
    band = np.array([lowest, highest]) if race.seeds > 1 else None
    text = f"{_candidate_name(race.candidates[lane])} → {_standing_text(race, lane, metric)}"
    return RunCurve(run_entry(text + suffix, lane), epochs, median, band)


def _standing_text(race: Race, lane: int, metric: Metric) -> str:
    """Return a lane's current score, with its range over the seeds and how many diverged."""
    runners = race.lanes[lane]
    standing = race.standing(lane, metric.set_index, metric.score)
    lowest, median, highest = (score_text(value, metric.score) for value in standing)
    median = marked(median, any(runner.is_estimate for runner in runners))
    diverged = sum(runner.verdict == "diverged" for runner in runners)
    has_many_seeds = race.seeds > 1
    parts = []
    if diverged != race.seeds:
        parts.append(f"{median} ({lowest} – {highest})" if has_many_seeds else median)
    if diverged:
        parts.append(tr("{n} diverged", n=diverged) if has_many_seeds else tr("diverged"))
    return show_list(parts)
