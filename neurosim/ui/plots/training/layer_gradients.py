"""A bar chart of the size of the gradient in each layer, which shows a vanishing gradient."""

import numpy as np

from neurosim.lab.inspection.loss_landscape import Landscape
from neurosim.language import show, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import PlotView, clip_for_drawing
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import theme

# On the logarithmic scale, a smaller size is drawn as this.
_LEAST_SIZE = 1e-12


class LayerGradientsView(PlotView):
    """Plots each layer's mean absolute gradient, without its biases, on a logarithmic scale.

    A gradient that shrinks by the same factor in each layer then looks like a flight of stairs.
    """

    rest_seconds = 0.1

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.x_axis.is_integer = True
        self.y_axis.is_logarithmic = True
        self.bars = self.add_bars(theme.colour(theme.colours.backward), width=0.6)
        # The value of each bar. A layer with no weights has none.
        self.sizes: list[float] = []

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        architecture = snapshot.architecture
        # The gradient is that of the mean loss of the training rows, or of a sample of them.
        landscape = Landscape.of_training(snapshot.compiled, points=30, summed=False)
        gradient = np.nan_to_num(clip_for_drawing(landscape.gradient(snapshot.weights)))
        matrices = architecture.matrices(gradient)
        layer_numbers = []
        self.sizes = []
        for number, (matrix, spec) in enumerate(zip(matrices, architecture.specs, strict=True), 1):
            if matrix.size:
                layer_numbers.append(number)
                self.sizes.append(float(abs(matrix[: spec.bias_row]).mean()))

        heights = np.log10(np.maximum(self.sizes, _LEAST_SIZE))
        bottom = min(np.floor(heights.min() - 0.3), -3)
        top = max(np.ceil(heights.max()), 0)
        self.bars.setOpts(x=np.array(layer_numbers), y0=bottom, height=heights - bottom)
        self.set_axes((0.4, len(matrices) + 0.6), (bottom, top), tr("layer"), tr("mean |gradient|"))
        colour = theme.colours.backward
        self.legend.present(
            [
                LegendEntry(f"{tr('first layer')} {show(self.sizes[0])}", colour, "s"),
                LegendEntry(f"{tr('output layer')} {show(self.sizes[-1])}", colour, "s"),
            ]
        )
