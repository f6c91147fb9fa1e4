"""Looking inside a run: one weight's history, and the size of the gradient in each layer."""

import numpy as np
import pyqtgraph as pg

from neurosim.lab.inspection.loss_landscape import Landscape
from neurosim.language import show, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme


class LayerGradientsView(PlotView):
    """On a logarithmic scale, a gradient that vanishes layer by layer is a flight of stairs."""

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.y_axis.logarithmic = self.x_axis.is_integer = True
        self.bars = self.add(
            pg.BarGraphItem(
                x=[], height=[], width=0.6, brush=theme.colour(theme.colours.back), pen=None
            )
        )
        self.sizes: list[float] = []

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        gradient = Landscape.of_training(snapshot.compiled, 30, summed=False).gradient(
            snapshot.weights
        )
        matrices = snapshot.architecture.matrices(np.nan_to_num(clip_for_drawing(gradient)))
        numbers = [number for number, matrix in enumerate(matrices, 1) if matrix.size]
        self.sizes = [
            float(
                abs(matrices[number - 1][: snapshot.architecture.specs[number - 1].bias_row]).mean()
            )
            for number in numbers
        ]
        heights = np.log10(np.maximum(self.sizes, 1e-12))
        bottom = min(np.floor(heights.min() - 0.3), -3)
        self.bars.setOpts(x=np.array(numbers), y0=bottom, height=heights - bottom)
        self.set_axes(
            (0.4, len(matrices) + 0.6),
            (bottom, max(np.ceil(heights.max()), 0)),
            tr("layer"),
            tr("mean |gradient|"),
        )
        ends = {tr("first layer"): self.sizes[0], tr("output layer"): self.sizes[-1]}
        self.legend.present(
            [
                LegendEntry(f"{name} {show(size)}", theme.colours.back, "s")
                for name, size in ends.items()
            ]
        )
