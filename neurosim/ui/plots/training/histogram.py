"""A histogram of the weights, which shows how an L1 penalty zeroes them and L2 shrinks them."""

import math

import numpy as np

from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.language import show, show_percent, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# This is an odd number, so that one bar is centred on 0.
_BAR_COUNT = 41
_NEAR_ZERO = 0.01


class HistogramView(PlotView):
    """Plots the current weights as bars, and those at the start of the run as a dashed outline."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.y_axis.is_integer = True
        self.bars = self.add_bars(theme.colour(theme.colours.accent, 0.8), width=1)
        self._start_outline = self.add_line(theme.colours.ink, 1, dashed=True)
        # The height of each bar.
        self.counts = np.zeros(_BAR_COUNT, int)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        architecture = snapshot.architecture
        weights = _without_biases(architecture, snapshot.matrices)
        start_weights = _without_biases(
            architecture, architecture.matrices(snapshot.compiled.start)
        )
        largest = float(abs(weights).max())
        # The axis ends at a power of two, so that it seldom moves.
        limit = 2.0 ** math.ceil(math.log2(max(largest, abs(start_weights).max(), 0.1)))

        self.counts, edges = np.histogram(weights, _BAR_COUNT, (-limit, limit))
        start_counts, _ = np.histogram(start_weights, _BAR_COUNT, (-limit, limit))
        self.bars.setOpts(x0=edges[:-1], x=None, width=1.8 * limit / _BAR_COUNT, height=self.counts)
        self._start_outline.setData(np.repeat(edges, 2)[1:-1], np.repeat(start_counts, 2))
        top = 1.08 * max(self.counts.max(), start_counts.max())
        self.set_axes((-limit, limit), (0, top), tr("value of a weight"), tr("how many"))

        summary = tr(
            "largest size {largest} · {share} within {near} of 0",
            largest=show(largest, 2),
            share=show_percent(float((abs(weights) < _NEAR_ZERO).mean())),
            near=show(_NEAR_ZERO),
        )
        self.legend.present(
            [
                LegendEntry(summary, theme.colours.accent, "s"),
                LegendEntry(tr("at the start"), theme.colours.ink, "dashed"),
            ]
        )


def _without_biases(architecture: Architecture, matrices: list[Array]) -> Array:
    """Return all the layers' weights in one flat array. The penalties leave biases out too."""
    layers = zip(matrices, architecture.specs, strict=True)
    weights = np.concatenate([matrix[: spec.bias_row].ravel() for matrix, spec in layers])
    return np.nan_to_num(clip_for_drawing(weights))
