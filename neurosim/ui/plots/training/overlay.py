"""The learning curves of several runs on one plot, for the Race and Compare panes.

This module also has the list that chooses which score is plotted, and the texts for the legend.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pyqtgraph as pg

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD
from neurosim.lab.score_texts import marked, threshold_text
from neurosim.language import show, show_percent, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.plots.parts.epochs import EPOCH_MARGIN, PERCENT_RANGE
from neurosim.ui.plots.parts.legend import LegendEntry, symbol_of
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice

_SYMBOLS_PER_CURVE = 4


class Metric(NamedTuple):
    """One score on one set, such as the validation loss. Both are indices into a run's scores."""

    set_index: int
    score: int


METRIC_NAMES = {
    Metric(VALIDATION, LOSS): tr_noop("validation loss"),
    Metric(TRAINING, LOSS): tr_noop("training loss"),
    Metric(VALIDATION, ACCURACY): tr_noop("validation accuracy"),
    Metric(TRAINING, ACCURACY): tr_noop("training accuracy"),
}


class RunCurve(NamedTuple):
    """The curve of one run, or the median curve of a setting that was run with several seeds."""

    entry: LegendEntry
    epochs: Array
    values: Array
    # The lowest and the highest values over the seeds, as [2, epoch], to shade around the line.
    band: Array | None = None


class _CurveItems(NamedTuple):
    """The plot's items that draw one curve."""

    band: pg.PlotCurveItem
    line: pg.PlotCurveItem
    symbols: pg.ScatterPlotItem


class OverlayPlot(PlotView):
    """Plots the curves that the view around it hands to `present`."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.x_axis.is_integer = True
        self.curves: Sequence[RunCurve] = ()
        # More are added when they are needed, and spare ones are hidden.
        self._items: list[_CurveItems] = []

    def refresh(self) -> None:
        """Do nothing, since this plot reads nothing from the session."""

    def present(
        self,
        curves: Sequence[RunCurve],
        epochs: int,
        metric: Metric,
        title: str = "",
        note: str = "",
    ) -> None:
        """Draw curves on an axis of so many epochs. `title` and `note` begin and end the legend."""
        self.curves = curves
        while len(self._items) < len(curves):
            band = self.add(pg.PlotCurveItem(pen=None, fillLevel="enclosed"))
            line = self.add_line(theme.colours.ink)
            self._items.append(_CurveItems(band, line, self.add_dots(theme.colours.ink)))

        is_accuracy = metric.score == ACCURACY
        y_range = PERCENT_RANGE if is_accuracy else _loss_range(curves)
        for index, items in enumerate(self._items):
            # A run that predicts numbers has no accuracy to draw.
            if index < len(curves) and np.isfinite(curves[index].values).any():
                self._draw_curve(index, epochs, scale=100 if is_accuracy else 1, top=y_range[1])
            else:
                for item in items:
                    item.setVisible(False)

        x_range = -EPOCH_MARGIN * epochs, (1 + EPOCH_MARGIN) * max(epochs, 1)
        y_title = tr("right (%)") if is_accuracy else tr("loss (mean)")
        self.set_axes(x_range, y_range, tr("epoch"), y_title)
        entries = [LegendEntry(title), *(curve.entry for curve in curves), LegendEntry(note)]
        self.legend.present([entry for entry in entries if entry.text])

    def _draw_curve(self, index: int, epochs: int, scale: float, top: float) -> None:
        """Draw one curve with its values times `scale`, on a y axis that ends at `top`."""

        def heights_of(values: Array) -> Array:
            return clip_for_drawing(np.minimum(clip_for_drawing(values) * scale, 50 * top))

        curve = self.curves[index]
        band, line, symbols = self._items[index]
        band.setVisible(curve.band is not None)
        line.setVisible(True)
        symbols.setVisible(True)
        colour = curve.entry.colour
        x = curve.epochs
        y = heights_of(curve.values)
        line.setData(x, y, pen=theme.pen(colour, 1.6))

        # The symbols are staggered from curve to curve, so that equal curves can all be seen.
        stagger = (index + 1) / (len(self.curves) + 1)
        symbol_epochs = (np.arange(_SYMBOLS_PER_CURVE) + stagger) * epochs / _SYMBOLS_PER_CURVE
        chosen = np.unique(np.searchsorted(x, symbol_epochs).clip(0, len(x) - 1))
        symbols.setData(
            x[chosen], y[chosen], symbol=curve.entry.mark, brush=colour, size=theme.px(10)
        )
        if curve.band is not None:
            lowest, highest = heights_of(curve.band)
            band.setBrush(theme.colour(colour, 0.15))
            band.setData(np.append(x, x[::-1]), np.append(lowest, highest[::-1]))


class MetricChoice(Choice):
    """The list in which the user chooses what the curves show."""

    def __init__(self, changed: Callable[[], object]) -> None:
        # What the user chose is remembered, even while the runs do not have it.
        self._wanted: Metric | None = None

        def choose(metric: Metric) -> None:
            self._wanted = metric
            changed()

        super().__init__(choose, flat=True)
        factory.with_name_and_tip(self, tr("Score plotted"), tr("Which score the curves show"))

    def offer(self, projects: Sequence[CompiledProject]) -> Metric:
        """List the metrics that any of these projects has, and return the one to plot."""
        has_validation = any(compiled.examples.counts[VALIDATION] for compiled in projects)
        has_classes = any(
            head.is_class for compiled in projects for head in compiled.architecture.heads
        )
        offered = [
            metric
            for metric in METRIC_NAMES
            if (has_validation or metric.set_index == TRAINING)
            and (has_classes or metric.score == LOSS)
        ]
        rules = {compiled.project.training.rule for compiled in projects}
        if self._wanted is not None and self._wanted in offered:
            chosen = self._wanted
        elif len(rules) > 1 and has_classes:
            # Different learning rules have different losses, which cannot be compared.
            chosen = next(metric for metric in offered if metric.score == ACCURACY)
        else:
            chosen = offered[0]
        self.present({metric: tr(METRIC_NAMES[metric]) for metric in offered}, chosen)
        return chosen


def run_entry(text: str, index: int) -> LegendEntry:
    """Return a legend entry with the colour and the symbol of the run that has this index."""
    # The first two colours are left to the classes.
    return LegendEntry(text, theme.class_colour(index + 2), symbol_of(index + 1))


def score_text(value: float, score: int, is_estimate: bool = False) -> str:
    """Return a loss or an accuracy as text. NaN is "…" if it is still being measured, or "–"."""
    if np.isnan(value):
        return "…" if is_estimate else "–"
    return marked(show_percent(value) if score == ACCURACY else show(value, 3, 3), is_estimate)


def threshold_notes(
    projects: Sequence[CompiledProject], metric: Metric, measured_at: float, in_force: float
) -> tuple[list[str], str]:
    """Return a suffix for each curve's legend entry, and a note for the whole legend.

    They name the threshold at which accuracies were measured, if it or the one now in force is
    unusual. The note is used if the threshold applies to every curve, and otherwise the suffixes.
    """
    takes_threshold = [compiled.takes_threshold for compiled in projects]
    no_suffixes = [""] * len(projects)
    is_usual = measured_at == in_force == USUAL_THRESHOLD
    if metric.score != ACCURACY or is_usual or not any(takes_threshold):
        return no_suffixes, ""
    text = threshold_text(measured_at)
    if all(takes_threshold):
        return no_suffixes, text
    return [f" {text}" if takes_it else "" for takes_it in takes_threshold], ""


def _loss_range(curves: Sequence[RunCurve]) -> tuple[float, float]:
    """Return a y range that a curve which explodes may leave, so that it flattens no other."""
    finite_losses = [curve.values[np.isfinite(curve.values)] for curve in curves]
    finite_losses = [losses for losses in finite_losses if len(losses)]
    if not finite_losses:
        return 0, 1
    are_stable = [losses.max() < 12 * losses[0] for losses in finite_losses]
    tops = [
        losses.max() if is_stable or not any(are_stable) else 2 * losses[0]
        for losses, is_stable in zip(finite_losses, are_stable, strict=True)
    ]
    top = float(clip_for_drawing(max(tops))) or 1
    return -0.02 * top, 1.08 * top
