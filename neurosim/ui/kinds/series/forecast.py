"""A series, each value's prediction, and a forecast that feeds on itself. A click starts that."""

from functools import lru_cache

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from neurosim.data import series
from neurosim.data.base import Data
from neurosim.data.preparation.date_parts import SECOND
from neurosim.data.preparation.series import carried_forward
from neurosim.data.preparation.timeline import Timeline
from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation import forecasts
from neurosim.lab.input_plane import padded
from neurosim.lab.runs.scoring import score_set
from neurosim.language import read_whole, show, show_count, tr
from neurosim.language.translation import InputError
from neurosim.ui.plots.parts.band import ShadedBand
from neurosim.ui.plots.parts.legend import Key
from neurosim.ui.plots.parts.plot_view import PlotView, tame
from neurosim.ui.plots.training.curves import thinned
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField

_MOST_POINTS, _MOST_AHEAD = 1200, 500


@lru_cache(maxsize=1)
def _times_and_next(data: Data) -> Array:
    """Return the series' own times, followed by those of the longest forecast."""
    times = series.times(data)
    return np.append(times, Timeline(times, series.is_dated(data)).next_times(_MOST_AHEAD))


class SeriesView(PlotView):
    rest_seconds = 0.15

    def __init__(self, session: Session) -> None:
        self.ahead = factory.described(TextField(self._set_ahead), tr("Values to forecast"))
        self.ahead.setFixedWidth(theme.ui(52))
        self.recent = factory.tool(
            tr("Zoom in"),
            lambda: self.refresh(),
            tr("Leave out most of the training dates"),
        )
        self.recent.setCheckable(True)
        self.score = factory.label(style="strong")
        controls = factory.row(
            factory.label(tr("Forecast"), "faint", wrap=False), self.ahead, self.recent
        )
        super().__init__(session, self.score)
        self.corner = factory.holding(controls)
        self.score.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.score.setIndent(theme.ui(8))
        colours = theme.colours
        self.held = self.add(ShadedBand(theme.colour(colours.accent, 0.07)))
        self.actual = self.add_line(colours.faint, 3.5, alpha=0.45)
        self.predicted = self.add_line(colours.accent, 1)
        self.forecast = self.add_line(theme.class_colour(0), 2)
        self.here = self.add_dots(colours.accent, 11, hollow=True)
        self.x_axis.plain = True
        self.take_keys()
        self.start_afresh()

    def start_afresh(self) -> None:
        # The row at which the forecast starts, and its length, if they have been chosen.
        self._from: int | None = None
        self._count: int | None = None

    def refresh(self) -> None:
        session, snapshot, compiled = (
            self.session,
            self.session.snapshot,
            self.session.snapshot.compiled,
        )
        data, sets, colours = compiled.project.data, compiled.examples.sets, theme.colours
        assert data.series
        exact, values = _times_and_next(data), data.rows.values[:, series.VALUE]
        # Dated values stand side by side, as the network takes them, whatever the gaps.
        places = np.arange(len(exact), dtype=float) if series.is_dated(data) else exact / SECOND
        times = places[: len(values)]
        sealed = np.flatnonzero(sets == TEST)
        end = int(sealed[0]) if len(sealed) and not session.project.test_opened else len(values)
        held = np.flatnonzero(sets == VALIDATION)
        usual = int(held[0]) if len(held) else int(end)
        start = int(np.clip(usual if self._from is None else self._from, data.series.past, end))
        count = self._count or min(max(len(held), 2 * data.series.past, 10), _MOST_AHEAD // 5)
        first = max(min(start, usual) - max(len(held), count), 0) if self.recent.isChecked() else 0
        self._times = times[:end]
        shown = first + thinned(np.nan_to_num(carried_forward(values[first:end])), _MOST_POINTS)[0]
        rows = shown[sets[shown] <= TEST]
        guesses = np.nan_to_num(tame(forecasts.predicted(compiled, snapshot.weights, rows)))
        ahead = tame(forecasts.forecast(compiled, snapshot.weights, start, count))
        later = places[start - 1 : start + count]
        self.actual.setData(times[shown], values[shown])
        self.predicted.setData(times[rows], guesses)
        self.forecast.setData(later, np.append(carried_forward(values[:start])[-1], ahead))
        row = (
            None
            if session.playback.racing or snapshot.row is None or snapshot.row >= end
            else snapshot.row
        )
        self.here.setData(
            *(([], []) if row is None else ([times[row]], np.nan_to_num([values[row]])))
        )
        known = values[shown][~np.isnan(values[shown])]
        low, high = padded(known, 0.5)
        both = np.concatenate([known, ahead[np.isfinite(ahead)].clip(low, high)])
        self.x_axis.whole = bool(times[end - 1] - times[first] > 5)
        self.x_axis.times = exact if series.is_dated(data) else None
        self.frame(
            padded(np.array([times[first], max(times[end - 1], later[-1])]), 0.01),
            padded(both, 0.05),
            *data.columns[:2],
        )
        self.held.setVisible(len(held) > 0)
        if len(held):
            (left, right), (bottom, top) = times[held[[0, -1]]], self.area.viewRange()[1]
            self.held.cover(left, right, bottom, top)
        self.ahead.present(str(count))
        self._show_scores()
        keys = [
            Key(tr("the series"), colours.faint, "line"),
            Key(tr("predicted from the true values before"), colours.accent, "line"),
            Key(tr("a forecast that feeds on itself"), theme.class_colour(0), "line"),
            Key(tr("shaded: validation") * (len(held) > 0)),
            Key(tr("the test set is sealed") * (end < len(values))),
        ]
        self.legend.present([key for key in keys if key.text])

    def clicked(self, x: float, y: float) -> None:
        self._from = int(self._times.searchsorted(x))
        row = min(self._from, len(self._times) - 1)
        if (
            self.session.snapshot.compiled.examples.sets[row] <= TEST
            and not self.session.playback.busy
        ):
            self.session.probe(row)
        self.refresh()

    def _show_scores(self) -> None:
        compiled = self.session.snapshot.compiled
        set = VALIDATION if compiled.examples.counts[VALIDATION] else TRAINING
        scores = score_set(compiled, self.session.snapshot.weights, set)
        text = tr(
            "Typical error {ours}. To beat: {theirs}, from “the same as last time”.",
            ours=show(scores.rmse or 0, 3) if scores else "",
            theirs=show(forecasts.same_as_last(compiled, set), 3),
        )
        self.score.setText(text)

    def _set_ahead(self, text: str) -> None:
        if not 1 <= (count := read_whole(text)) <= _MOST_AHEAD:
            raise InputError(
                tr("A forecast goes at most {n} values ahead.", n=show_count(_MOST_AHEAD))
            )
        self._count = count
        self.refresh()
