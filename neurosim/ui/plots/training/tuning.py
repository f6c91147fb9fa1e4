"""The plot in the Tuning pane: the cross-validated loss against the values of the settings.

Against one setting it is a line with error bars, and against two it is a heat map. A setting's
values stand at 0, 1, 2… in the order in which they were typed, so a "cell" is a tuple of one or
two such indices.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from neurosim.lab.experiments.trials import value_text
from neurosim.lab.experiments.tuning import CandidateResult, Tuning
from neurosim.language import show, tr
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.ui.plots.parts.axis import LEFT_THICKNESS
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme
from neurosim.ui.widgets.fields import flat_choice

_ResultsByCell = dict[tuple[int, ...], CandidateResult]

# As the setting on the y axis, this asks for the loss itself.
_LOSS = ""
_MOST_LABELS = 64
# A loss of more than this many times the lowest does not stretch the scale.
_WIDEST_RATIO = 20


class TuningPlot(PlotView):
    """Plots a tuning's results. If other settings vary too, each cell shows its best result."""

    def __init__(self, session: Session) -> None:
        # The settings that the user chose for the x axis and the y axis, if any.
        self._wanted: list[str | None] = [None, None]
        self.x_choice = flat_choice(
            partial(self._choose, 0), tr("Setting across"), tr("The setting along the bottom")
        )
        self.y_choice = flat_choice(
            partial(self._choose, 1), tr("Setting up"), tr("A second setting makes a heat map")
        )
        super().__init__(session, self.x_choice, self.y_choice, None)
        self._heat_map = self.add(pg.BarGraphItem(x=[], height=[], width=1))
        self._error_bars = self.add(pg.ErrorBarItem(pen=theme.pen(theme.colours.faint), beam=0.1))
        self.line = self.add_line(theme.colours.accent, 1.5)
        self.dots = self.add_dots(theme.colours.accent, 9)
        self._best_star = self.add_dots(theme.colours.good, 15, "star")
        self.labels: list[pg.TextItem] = []
        self._tuning: Tuning | None = None
        self._results: Sequence[CandidateResult] = ()
        self._drawn_for: object = None

    def present(self, tuning: Tuning, results: Sequence[CandidateResult]) -> None:
        """Show the results that a tuning has so far, which must be sorted best first."""
        self._tuning = tuning
        self._results = results
        self.refresh()

    def refresh(self) -> None:
        tuning = self._tuning
        state = tuning, len(self._results), tuple(self._wanted)
        if not tuning or state == self._drawn_for:
            return
        self._drawn_for = state
        varied = [name for name, values in tuning.trials.items() if len(values) > 1]
        x_setting, y_setting = self._refresh_choices(varied or list(tuning.trials))
        is_heat_map = y_setting != _LOSS
        plotted = [x_setting, y_setting] if is_heat_map else [x_setting]
        results = self._best_by_cell(tuning, plotted)
        self._set_ticks(tuning.trials[x_setting], tuning.trials.get(y_setting, ()))

        for item in (self._error_bars, self.line, self.dots):
            item.setVisible(not is_heat_map)
        self._heat_map.setVisible(is_heat_map)
        if is_heat_map:
            entries = self._draw_heat_map(results)
            y_range = -0.5, len(tuning.trials[y_setting]) - 0.5
            y_title = _title(y_setting)
        else:
            entries, y_range = self._draw_line(results)
            y_title = tr("loss (mean)")
        x_range = -0.5, len(tuning.trials[x_setting]) - 0.5
        self.set_axes(x_range, y_range, _title(x_setting), y_title)
        if len(varied) > len(plotted):
            entries.append(LegendEntry(tr("each at the best of the other settings")))
        self.legend.present(entries)

    def _refresh_choices(self, settings: list[str]) -> tuple[str, str]:
        """Offer these settings in the two lists, and return those for the x axis and the y axis."""
        wanted_x, wanted_y = self._wanted
        x_titles = {name: f"→ {_title(name)}" for name in settings}
        x_setting = wanted_x if wanted_x in x_titles else settings[0]
        y_titles = {name: f"↑ {_title(name)}" for name in settings if name != x_setting}
        y_titles[_LOSS] = f"↑ {tr('Loss')}"
        y_setting = wanted_y if wanted_y in y_titles else next(iter(y_titles))
        self.x_choice.present(x_titles, x_setting)
        self.y_choice.present(y_titles, y_setting)
        return x_setting, y_setting

    def _choose(self, axis: int, setting: str) -> None:
        self._wanted[axis] = setting
        self.refresh()

    def _best_by_cell(self, tuning: Tuning, settings: list[str]) -> _ResultsByCell:
        """Return the best result for each combination of these settings' values."""
        best = {}
        # The worst come first, so that better results overwrite them.
        for result in reversed(self._results):
            texts = result.candidate.texts
            cell = tuple(list(tuning.trials[name]).index(texts[name]) for name in settings)
            best[cell] = result
        return best

    def _set_ticks(self, x_values: Sequence[str], y_values: Sequence[str]) -> None:
        """Label the axes with the settings' values. With no `y_values`, that axis has numbers."""
        x_labels = [value_text(value) for value in x_values]
        y_labels = [value_text(value) for value in y_values]
        self.x_axis.setTicks([list(enumerate(x_labels))])
        self.y_axis.setTicks([list(enumerate(y_labels))] if y_labels else None)
        widest = max(map(self.fontMetrics().horizontalAdvance, y_labels), default=0)
        self.y_axis.setWidth(max(theme.px(LEFT_THICKNESS), widest + theme.px(22)))

    def _draw_line(self, results: _ResultsByCell) -> tuple[list[LegendEntry], tuple[float, float]]:
        """Draw the loss against one setting. Return the legend's entries and the y range."""
        by_x = {cell[0]: result for cell, result in results.items()}
        finite = sorted(
            (x, result.loss, result.spread) for x, result in by_x.items() if not result.diverged
        )
        xs, losses, spreads = clip_for_drawing(finite).reshape(-1, 3).T
        top = 1
        if finite:
            # One exploding candidate must not flatten the rest.
            top = min((losses + spreads).max(), _WIDEST_RATIO * losses.min()) or 1
        losses = np.minimum(losses, 50 * top)
        spreads = np.minimum(spreads, 50 * top)
        self.line.setData(xs, losses)
        self.dots.setData(xs, losses)
        self._error_bars.setData(x=xs, y=losses, height=2 * spreads)

        best = [(x, result.loss) for x, result in by_x.items() if self._is_best(result)]
        self._best_star.setData(pos=clip_for_drawing(best).reshape(-1, 2))
        diverged = [x for x, result in by_x.items() if result.diverged]
        self._show_labels({(x, top / 2): tr("diverged") for x in diverged})
        entries = [
            LegendEntry(tr("mean ± spread over the folds"), theme.colours.accent, "o"),
            LegendEntry(tr("best"), theme.colours.good, "star"),
        ]
        return entries, (0, 1.1 * top)

    def _draw_heat_map(self, results: _ResultsByCell) -> list[LegendEntry]:
        """Draw a square for each cell, shaded by its log loss. Return the legend's entries."""
        log_losses = np.log(np.maximum([result.loss for result in results.values()], 1e-12))
        finite = log_losses[np.isfinite(log_losses)]
        lowest = 0
        width = 1
        if len(finite):
            lowest = finite.min()
            width = min(np.ptp(finite), np.log(_WIDEST_RATIO)) or 1
        strengths = (1 - (log_losses - lowest) / width).clip(0.08)
        shades = shading.two_sided(strengths, 0.5, high=theme.colours.accent)
        brushes = [QColor(shade) for shade in shades.tolist()]
        xs, ys = np.array(list(results), float).reshape(-1, 2).T
        pen = theme.pen(theme.colours.card, 2)
        self._heat_map.setOpts(x=xs, y=ys, height=1, width=1, brushes=brushes or None, pen=pen)

        self._best_star.setData(pos=np.zeros((0, 2)))
        self._show_labels(
            {
                cell: self._cell_text(result)
                for cell, result in results.items()
                if len(results) <= _MOST_LABELS or self._is_best(result)
            }
        )
        return [LegendEntry(tr("stronger colour: lower mean loss"), theme.colours.accent, "s")]

    def _cell_text(self, result: CandidateResult) -> str:
        if result.diverged:
            return tr("diverged")
        text = show(result.loss, 3, 3)
        return f"★ {text}" if self._is_best(result) else text

    def _is_best(self, result: CandidateResult) -> bool:
        return result is self._results[0] and not result.diverged

    def _show_labels(self, texts: dict[tuple[float, ...], str]) -> None:
        """Write each text centred on its point, and hide the labels that are left over."""
        while len(self.labels) < len(texts):
            label = self.add(pg.TextItem(color=theme.colours.ink, anchor=(0.5, 0.5)))
            self.labels.append(label)
            self.keep_scaled(partial(_set_label_font, label))
        for index, label in enumerate(self.labels):
            label.setVisible(index < len(texts))
        for label, (point, text) in zip(self.labels, texts.items(), strict=False):
            label.setText(text)
            label.setPos(*point)


def _title(setting: str) -> str:
    return tr(TRIAL_SETTINGS[setting].title_in_trials)


def _set_label_font(label: pg.TextItem) -> None:
    label.setFont(theme.font(11))
