"""Tuning's results against one setting, with their spread, or against two as a heat map."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor

from neurosim.lab.experiments.trials import value_text
from neurosim.lab.experiments.tuning import CandidateResult, Tuning
from neurosim.language import show, tr
from neurosim.project.settings.catalogue import TRIAL_SETTINGS
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme
from neurosim.ui.widgets.fields import flat_choice

_MOST_LABELS = 64


class SettingsPlot(PlotView):
    """Where other settings vary too, each place shows its best combination."""

    def __init__(self, session: Session) -> None:
        self._wanted: list[str | None] = [None, None]
        self.across = flat_choice(
            partial(self._pick, 0), tr("Setting across"), tr("The setting along the bottom")
        )
        self.up = flat_choice(
            partial(self._pick, 1), tr("Setting up"), tr("A second setting makes a heat map")
        )
        super().__init__(session, self.across, self.up, None)
        self.cells = self.add(pg.BarGraphItem(x=[], height=[], width=1))
        self.whiskers = self.add(pg.ErrorBarItem(pen=theme.pen(theme.colours.faint), beam=0.1))
        self.line = self.add_line(theme.colours.accent, 1.5)
        self.dots = self.add_dots(theme.colours.accent, 9)
        self.star = self.add_dots(theme.colours.good, 15, "star")
        self.labels: list[Any] = []
        self._tuning: Tuning | None = None
        self._results: Sequence[CandidateResult] = ()
        self._shown: object = None

    def present(self, tuning: Tuning, results: Sequence[CandidateResult]) -> None:
        self._tuning, self._results = tuning, results
        self.refresh()

    def refresh(self) -> None:
        tuning, state = self._tuning, (self._tuning, len(self._results), *self._wanted)
        if not tuning or state == self._shown:
            return
        self._shown = state
        names = [name for name, values in tuning.trials.items() if len(values) > 1]
        titles = {name: tr(TRIAL_SETTINGS[name].title_in_trials) for name in names or tuning.trials}
        across = self._wanted[0] if self._wanted[0] in titles else next(iter(titles))
        others = {name: title for name, title in titles.items() if name != across}
        others[""] = tr("Loss")
        up = self._wanted[1] if self._wanted[1] in others else next(iter(others))
        self.across.present({name: f"→ {title}" for name, title in titles.items()}, across)
        self.up.present({name: f"↑ {title}" for name, title in others.items()}, up)
        axes = [name for name in (across, up) if name]
        # Results come best first, and the first for a place stays.
        places = {
            tuple(
                list(tuning.trials[name]).index(result.candidate.texts[name]) for name in axes
            ): result
            for result in reversed(self._results)
        }
        for axis, name in ((self.x_axis, across), (self.y_axis, up)):
            axis.setTicks([[*enumerate(map(value_text, tuning.trials[name]))]] if name else None)
        for item in (self.whiskers, self.line, self.dots):
            item.setVisible(not up)
        self.cells.setVisible(bool(up))
        spans = [(-0.5, len(tuning.trials[name]) - 0.5) for name in axes]
        ticks = [value_text(text) for text in tuning.trials.get(up, ())]
        widest = max(map(self.fontMetrics().horizontalAdvance, ticks), default=0)
        self.y_axis.setWidth(max(theme.px(56), widest + theme.px(22)))
        if up:
            keys = self._heat_map(places)
        else:
            keys, heights = self._against_one(places)
            spans.append(heights)
        self.set_axes(spans[0], spans[1], titles[across], titles[up] if up else tr("loss (mean)"))
        keys += (
            [LegendEntry(tr("each at the best of the other settings"))]
            if len(names) > len(axes)
            else []
        )
        self.legend.present(keys)

    def _pick(self, axis: int, name: str) -> None:
        self._wanted[axis] = name
        self.refresh()

    def _against_one(
        self, places: dict[tuple[int, ...], CandidateResult]
    ) -> tuple[list[LegendEntry], tuple[float, float]]:
        sound = sorted((x, r.loss, r.spread) for (x,), r in places.items() if not r.diverged)
        x, loss, spread = clip_for_drawing(sound).reshape(-1, 3).T
        # One exploding candidate must not flatten the rest.
        top = min((loss + spread).max(), 20 * loss.min()) or 1 if sound else 1
        loss, spread = np.minimum(loss, 50 * top), np.minimum(spread, 50 * top)
        self.line.setData(x, loss)
        self.dots.setData(x, loss)
        self.whiskers.setData(x=x, y=loss, height=2 * spread)
        best = [(x, r.loss) for (x,), r in places.items() if self._is_best(r)]
        self.star.setData(pos=clip_for_drawing(best).reshape(-1, 2))
        self._label({(x, top / 2): tr("diverged") for (x,), r in places.items() if r.diverged})
        keys = [LegendEntry(tr("mean ± spread over the folds"), theme.colours.accent, "o")]
        return [*keys, LegendEntry(tr("best"), theme.colours.good, "star")], (0, 1.1 * top)

    def _heat_map(self, places: dict[tuple[int, ...], CandidateResult]) -> list[LegendEntry]:
        x, y = np.array(list(places), float).reshape(-1, 2).T
        losses = np.log(np.maximum([result.loss for result in places.values()], 1e-12))
        sound = losses[np.isfinite(losses)]
        low, span = (sound.min(), min(np.ptp(sound), np.log(20)) or 1) if len(sound) else (0, 1)
        shades = shading.two_sided(
            (1 - (losses - low) / span).clip(0.08), 0.5, high=theme.colours.accent
        )
        brushes = [QColor(shade) for shade in shades.tolist()]
        self.cells.setOpts(
            x=x,
            y=y,
            height=1,
            width=1,
            brushes=brushes or None,
            pen=theme.pen(theme.colours.card, 2),
        )
        self.star.setData(pos=np.zeros((0, 2)))
        self._label(
            {
                place: tr("diverged")
                if r.diverged
                else ("★ " if self._is_best(r) else "") + show(r.loss, 3, 3)
                for place, r in places.items()
                if len(places) <= _MOST_LABELS or self._is_best(r)
            }
        )
        return [LegendEntry(tr("stronger colour: lower mean loss"), theme.colours.accent, "s")]

    def _is_best(self, result: CandidateResult) -> bool:
        return result is self._results[0] and not result.diverged

    def _label(self, texts: dict[Any, str]) -> None:
        while len(self.labels) < len(texts):
            self.labels.append(self.add(pg.TextItem(color=theme.colours.ink, anchor=(0.5, 0.5))))
            self.sized(partial(_size, self.labels[-1]))
        for index, label in enumerate(self.labels):
            label.setVisible(index < len(texts))
        for label, (place, text) in zip(self.labels, texts.items(), strict=False):
            label.setText(text)
            label.setPos(*place)


def _size(label: pg.TextItem) -> None:
    label.setFont(theme.font(11))
