"""Several runs' curves on one plot, each with its own colour and symbol."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyqtgraph as pg

from neurosim.data.split import TRAINING, VALIDATION
from neurosim.engine.arithmetic import Array
from neurosim.lab.runs.history import ACCURACY, LOSS
from neurosim.lab.runs.run_scores import USUAL_THRESHOLD
from neurosim.lab.score_texts import marked, threshold_text
from neurosim.language import show, show_percent, tr, tr_noop
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.plots.parts.legend import LegendEntry, symbol_of
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import factory, theme
from neurosim.ui.widgets.fields import Choice

# A set and a score.
Measure = tuple[int, int]
MEASURES = {
    (VALIDATION, LOSS): tr_noop("validation loss"),
    (TRAINING, LOSS): tr_noop("training loss"),
    (VALIDATION, ACCURACY): tr_noop("validation accuracy"),
    (TRAINING, ACCURACY): tr_noop("training accuracy"),
}
_SYMBOLS_A_CURVE = 4


def lane_key(text: str, index: int) -> LegendEntry:
    """The first two colours are left to the classes."""
    return LegendEntry(text, theme.class_colour(index + 2), symbol_of(index + 1))


def score_text(value: float, score: int, is_estimate: bool = False) -> str:
    if np.isnan(value):
        return "…" if is_estimate else "–"
    return marked(show_percent(value) if score == ACCURACY else show(value, 3, 3), is_estimate)


def threshold_notes(
    compiled_projects: Sequence[CompiledProject],
    measure: Measure,
    measured_at: float,
    in_force: float,
) -> list[str]:
    """Return what to say of the threshold: after each curve's score, and then under them all."""
    takes = [compiled.takes_threshold for compiled in compiled_projects]
    if measure[1] != ACCURACY or measured_at == in_force == USUAL_THRESHOLD or not any(takes):
        return [""] * (len(compiled_projects) + 1)
    text = threshold_text(measured_at)
    if all(takes):
        return [""] * len(compiled_projects) + [text]
    return [f" {text}" if takes_one else "" for takes_one in takes] + [""]


class Curve(NamedTuple):
    key: LegendEntry
    epochs: Array
    values: Array
    # The lowest and the highest values, for a band around the line.
    band: Array | None = None


class MeasureChoice(Choice):
    def __init__(self, picked: Callable[[], object]) -> None:
        self._wanted: Measure | None = None

        def pick(measure: Measure) -> None:
            self._wanted = measure
            picked()

        super().__init__(pick, flat=True)
        factory.described(self, tr("Score plotted"), tr("Which score the curves show"))

    def offer(self, compiled_projects: Sequence[CompiledProject]) -> Measure:
        """Offer the scores that these have, and return the one chosen."""
        held = any(compiled.examples.counts[VALIDATION] for compiled in compiled_projects)
        classes = any(
            head.levels for compiled in compiled_projects for head in compiled.architecture.heads
        )
        offered = [m for m in MEASURES if (held or m[0] == TRAINING) and (classes or m[1] == LOSS)]
        # Different rules measure different losses, which cannot be compared.
        mixed = len({compiled.project.training.rule for compiled in compiled_projects}) > 1
        usual = max(offered, key=lambda measure: mixed and measure[1] == ACCURACY)
        chosen = self._wanted if self._wanted in offered else usual
        self.present({measure: tr(MEASURES[measure]) for measure in offered}, chosen)
        return chosen


class Overlay(PlotView):
    """Its owner presents the curves."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.x_axis.is_integer = True
        self.curves: Sequence[Curve] = ()
        self._items: list[tuple[Any, Any, Any]] = []

    def refresh(self) -> None:
        pass

    def present(
        self,
        curves: Sequence[Curve],
        epochs: int,
        measure: Measure,
        title: str = "",
        note: str = "",
    ) -> None:
        self.curves, factor = curves, 100 if measure[1] == ACCURACY else 1
        while len(self._items) < len(curves):
            band = self.add(pg.PlotCurveItem(pen=None, fillLevel="enclosed"))
            self._items.append(
                (band, self.add_line(theme.colours.ink), self.add_dots(theme.colours.ink))
            )
        up = _range(curves, measure[1])

        def drawn(values: Array) -> Array:
            return clip_for_drawing(np.minimum(clip_for_drawing(values) * factor, 50 * up[1]))

        for index, (band, line, dots) in enumerate(self._items):
            # A run that fits numbers has no accuracy to draw.
            curve = next(
                (c for c in curves[index : index + 1] if np.isfinite(c.values).any()), None
            )
            band.setVisible(bool(curve and curve.band is not None))
            line.setVisible(bool(curve))
            dots.setVisible(bool(curve))
            if curve:
                (_, colour, symbol, _), x, y = curve.key, curve.epochs, drawn(curve.values)
                line.setData(x, y, pen=theme.pen(colour, 1.6))
                places = (np.arange(_SYMBOLS_A_CURVE) + (index + 1) / (len(curves) + 1)) * epochs
                marked = np.unique(
                    np.searchsorted(x, places / _SYMBOLS_A_CURVE).clip(0, len(x) - 1)
                )
                dots.setData(x[marked], y[marked], symbol=symbol, brush=colour, size=theme.px(10))
                if curve.band is not None:
                    low, high = drawn(curve.band)
                    band.setBrush(theme.colour(colour, 0.15))
                    band.setData(np.append(x, x[::-1]), np.append(low, high[::-1]))
        name = tr("right (%)") if measure[1] == ACCURACY else tr("loss (mean)")
        self.set_axes((-0.015 * epochs, 1.015 * max(epochs, 1)), up, tr("epoch"), name)
        keys = [LegendEntry(title), *(curve.key for curve in curves), LegendEntry(note)]
        self.legend.present([key for key in keys if key.text])


def _range(curves: Sequence[Curve], score: int) -> tuple[float, float]:
    """A curve that explodes leaves by the top, and does not flatten the others."""
    if score == ACCURACY:
        return -3, 105
    values = [v for curve in curves if len(v := curve.values[np.isfinite(curve.values)])]
    if not values:
        return 0, 1
    calm = [v.max() < 12 * v[0] for v in values]
    tops = (
        v.max() if is_calm or not any(calm) else 2 * v[0]
        for v, is_calm in zip(values, calm, strict=True)
    )
    top = float(clip_for_drawing(max(tops))) or 1
    return -0.02 * top, 1.08 * top
