"""The plot of a series, of each value's prediction, and of a forecast that feeds on itself."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QSizePolicy

from neurosim.data.preparation.date_parts import SECOND
from neurosim.data.preparation.series import carried_forward
from neurosim.data.preparation.timeline import Timeline
from neurosim.data.series.data import VALUE, SeriesData
from neurosim.data.split import TEST, TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.evaluation import forecasts
from neurosim.lab.input_plane import padded
from neurosim.lab.runs.scoring import score_set
from neurosim.language import InputError, read_whole, show, show_count, tr
from neurosim.ui.plots.parts.band import ShadedBand
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing, downsample
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import TextField

_MOST_POINTS = 1200
_MOST_AHEAD = 500
# Unless the user asks for more, a forecast has at most so many values.
_MOST_AHEAD_UNASKED = 100


class _PlottedRows(NamedTuple):
    """Which rows of the series are plotted, and which are forecast."""

    first: int
    # The row after the last one that may be seen. A sealed test set begins here.
    end: int
    forecast_start: int
    forecast_length: int
    validation: Array


@lru_cache(maxsize=1)
def _times_and_next(data: SeriesData) -> Array:
    """Return the series' own times, followed by those of the longest forecast."""
    times = data.times()
    return np.append(times, Timeline(times, data.is_dated).next_times(_MOST_AHEAD))


class SeriesView(PlotView):
    """Plots a series with the network's predictions. A click starts the forecast at that date."""

    rest_seconds = 0.15

    def __init__(self, session: Session) -> None:
        self.score = factory.label(style="strong")
        super().__init__(session, self.score)
        self.score.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.score.setIndent(theme.control_px(8))

        self.ahead = factory.with_name_and_tip(
            TextField(self._set_length), tr("Values to forecast")
        )
        self.ahead.setFixedWidth(theme.control_px(52))
        tip = tr("Leave out most of the training dates")
        self.zoom = factory.tool_button(tr("Zoom in"), self.refresh, tip)
        self.zoom.setCheckable(True)
        name = factory.label(tr("Forecast"), "faint", wrap=False)
        self.corner = factory.container(factory.row(name, self.ahead, self.zoom))

        colours = theme.colours
        self._validation_band = self.add(ShadedBand(theme.colour(colours.accent, 0.07)))
        self.actual = self.add_line(colours.faint, 3.5, alpha=0.45)
        self.predicted = self.add_line(colours.accent, 1)
        self.forecast = self.add_line(theme.class_colour(0), 2)
        self._example_ring = self.add_dots(colours.accent, 11, hollow=True)
        self.x_axis.shows_years = True
        # Where each row that may be seen stands on the x axis.
        self._row_x = np.zeros(0)
        self.enable_keyboard_pointer()
        self.start_afresh()

    def start_afresh(self) -> None:
        # The row at which the forecast starts, and its length, if the user has chosen them.
        self._start: int | None = None
        self._length: int | None = None

    def refresh(self) -> None:
        data = self.session.snapshot.compiled.project.data
        assert isinstance(data, SeriesData)
        rows = self._plotted_rows()
        times = _times_and_next(data)
        is_dated = data.is_dated
        # Dated values stand side by side, as the network takes them, whatever the gaps.
        x = np.arange(len(times), dtype=float) if is_dated else times / SECOND
        values = data.rows.values[:, VALUE]
        self._row_x = x[: rows.end]

        drawn_values = self._plot_series(rows, x, values)
        refusal = data.forecast_refusal()
        if refusal:
            forecast = np.zeros(0)
            self.forecast.setData([], [])
        else:
            forecast = self._plot_forecast(rows, x, values)
        self._ring_example(rows, x, values)

        self.x_axis.is_integer = bool(x[rows.end - 1] - x[rows.first] > 5)
        self.x_axis.times = times if is_dated else None
        last_row = max(rows.end, rows.forecast_start + rows.forecast_length) - 1
        x_range = padded(x[[rows.first, last_row]], 0.01)
        self.set_axes(x_range, _y_range(drawn_values, forecast), data.columns[0], data.columns[1])

        self._shade_validation(x[rows.validation])
        self.ahead.present(str(rows.forecast_length))
        if refusal:
            self.score.setText(refusal)
        else:
            self._show_scores()
        self._show_legend(has_validation=len(rows.validation) > 0, is_sealed=rows.end < len(values))

    def clicked(self, x: float, y: float) -> None:
        session = self.session
        self._start = int(self._row_x.searchsorted(x))
        row = min(self._start, len(self._row_x) - 1)
        is_example = session.snapshot.compiled.examples.sets[row] <= TEST
        if is_example and not session.playback.busy:
            session.probe(row)
        self.refresh()

    def _plotted_rows(self) -> _PlottedRows:
        compiled = self.session.snapshot.compiled
        data = compiled.project.data
        assert isinstance(data, SeriesData)
        past = data.series.past
        validation = np.flatnonzero(compiled.examples.sets == VALIDATION)
        test = np.flatnonzero(compiled.examples.sets == TEST)
        is_sealed = len(test) > 0 and not self.session.project.test_opened
        end = int(test[0]) if is_sealed else len(data.rows)

        usual_start = int(validation[0]) if len(validation) else end
        start = int(np.clip(usual_start if self._start is None else self._start, past, end))
        length = self._length or min(max(len(validation), 2 * past, 10), _MOST_AHEAD_UNASKED)
        first = 0
        if self.zoom.isChecked():
            first = max(min(start, usual_start) - max(len(validation), length), 0)
        return _PlottedRows(
            first=first,
            end=end,
            forecast_start=start,
            forecast_length=length,
            validation=validation,
        )

    def _plot_series(self, rows: _PlottedRows, x: Array, values: Array) -> Array:
        """Plot the true values and their predictions, and return the true ones that were drawn."""
        snapshot = self.session.snapshot
        without_gaps = np.nan_to_num(carried_forward(values[rows.first : rows.end]))
        drawn = rows.first + downsample(without_gaps, _MOST_POINTS)[0]
        self.actual.setData(x[drawn], values[drawn])
        # A row that belongs to no set has no prediction.
        examples = drawn[snapshot.compiled.examples.sets[drawn] <= TEST]
        predictions = forecasts.predicted(snapshot.compiled, snapshot.weights, examples)
        self.predicted.setData(x[examples], np.nan_to_num(clip_for_drawing(predictions)))
        return np.asarray(values[drawn])

    def _plot_forecast(self, rows: _PlottedRows, x: Array, values: Array) -> Array:
        """Plot the forecast, joined to the last value before it, and return the forecast."""
        snapshot = self.session.snapshot
        start = rows.forecast_start
        length = rows.forecast_length
        forecast = forecasts.forecast(snapshot.compiled, snapshot.weights, start, length)
        forecast = clip_for_drawing(forecast)
        last_known = carried_forward(values[:start])[-1]
        self.forecast.setData(x[start - 1 : start + length], np.append(last_known, forecast))
        return forecast

    def _ring_example(self, rows: _PlottedRows, x: Array, values: Array) -> None:
        """Put a ring on the example that the canvas shows."""
        row = None if self.session.playback.is_playing_fast else self.session.snapshot.row
        if row is None or row >= rows.end:
            self._example_ring.setData([], [])
        else:
            self._example_ring.setData([x[row]], np.nan_to_num([values[row]]))

    def _shade_validation(self, validation_x: Array) -> None:
        self._validation_band.setVisible(len(validation_x) > 0)
        if len(validation_x):
            bottom, top = self.view_box.viewRange()[1]
            self._validation_band.cover(validation_x[0], validation_x[-1], bottom, top)

    def _show_scores(self) -> None:
        snapshot = self.session.snapshot
        compiled = snapshot.compiled
        set_index = VALIDATION if compiled.examples.counts[VALIDATION] else TRAINING
        scores = score_set(compiled, snapshot.weights, set_index)
        text = tr(
            "Typical error {ours}. To beat: {theirs}, from “the same as last time”.",
            ours=show(scores.rmse or 0, 3) if scores else "",
            theirs=show(forecasts.same_as_last(compiled, set_index), 3),
        )
        self.score.setText(text)

    def _show_legend(self, has_validation: bool, is_sealed: bool) -> None:
        entries = [
            LegendEntry(tr("the series"), theme.colours.faint, "line"),
            LegendEntry(tr("predicted from the true values before"), theme.colours.accent, "line"),
            LegendEntry(tr("a forecast that feeds on itself"), theme.class_colour(0), "line"),
        ]
        if has_validation:
            entries.append(LegendEntry(tr("shaded: validation")))
        if is_sealed:
            entries.append(LegendEntry(tr("the test set is sealed")))
        self.legend.present(entries)

    def _set_length(self, text: str) -> None:
        length = read_whole(text)
        if not 1 <= length <= _MOST_AHEAD:
            most = show_count(_MOST_AHEAD)
            raise InputError(tr("A forecast goes at most {n} values ahead.", n=most))
        self._length = length
        self.refresh()


def _y_range(values: Array, forecast: Array) -> tuple[float, float]:
    """Return a range that holds the values, and as much of the forecast as stays near them."""
    known = values[~np.isnan(values)]
    low, high = padded(known, 0.5)
    nearby = forecast[np.isfinite(forecast)].clip(low, high)
    return padded(np.concatenate([known, nearby]), 0.05)
