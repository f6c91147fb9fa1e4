"""A histogram of the weights, in which L1's zeros and L2's shrinking can be seen."""

import math

import numpy as np
import pyqtgraph as pg

from neurosim.language import show, show_percent, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# An odd number, so that one bar stands on 0.
_BARS = 41
_NEAR_ZERO = 0.01


class HistogramView(PlotView):
    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.y_axis.is_integer = True
        colour = theme.colour(theme.colours.accent, 0.8)
        self.bars = self.add(pg.BarGraphItem(x=[], height=[], width=1, brush=colour, pen=None))
        self.start = self.add_line(theme.colours.ink, 1, dashed=True)
        self.counts = np.zeros(_BARS, int)

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        # Biases are left out, as the penalties leave them out.
        now, start = (
            np.nan_to_num(
                clip_for_drawing(
                    np.concatenate(
                        [
                            k[: spec.bias_row].ravel()
                            for k, spec in zip(matrices, snapshot.architecture.specs, strict=True)
                        ]
                    )
                )
            )
            for matrices in (
                snapshot.matrices,
                snapshot.architecture.matrices(snapshot.compiled.start),
            )
        )
        largest = float(abs(now).max())
        # A power of two, so that the axis seldom moves.
        reach = 2.0 ** math.ceil(math.log2(max(largest, abs(start).max(), 0.1)))
        self.counts, edges = np.histogram(now, _BARS, (-reach, reach))
        before = np.histogram(start, _BARS, (-reach, reach))[0]
        self.bars.setOpts(x0=edges[:-1], x=None, width=1.8 * reach / _BARS, height=self.counts)
        self.start.setData(np.repeat(edges, 2)[1:-1], np.repeat(before, 2))
        top = 1.08 * max(self.counts.max(), before.max())
        self.set_axes((-reach, reach), (0, top), tr("value of a weight"), tr("how many"))
        text = tr(
            "largest size {largest} · {share} within {near} of 0",
            largest=show(largest, 2),
            share=show_percent(float((abs(now) < _NEAR_ZERO).mean())),
            near=show(_NEAR_ZERO),
        )
        keys = [LegendEntry(text, theme.colours.accent, "s")]
        self.legend.present([*keys, LegendEntry(tr("at the start"), theme.colours.ink, "dashed")])
