"""Well-known filters, to try on a picture."""

from typing import NamedTuple

import numpy as np

from neurosim.engine.layers.convolution import ConvolutionPlan
from neurosim.engine.pencil import Array
from neurosim.language import later


class Filter(NamedTuple):
    title: str
    weights: Array

    def fitted(self, plan: ConvolutionPlan) -> Array | None:
        """A column of the layer's weights: in the middle of the window, shared by the channels."""
        (tall, wide), channels = plan.window.size, plan.sees[0][0]
        if min(tall, wide) < 3:
            return None
        grid = np.pad(self.weights, [((side - 3) // 2, (side - 2) // 2) for side in (tall, wide)])
        return np.append(np.tile(grid.ravel() / channels, channels), 0)


FILTERS = (
    Filter(later("Upright edges"), np.array([[-1, 0, 1]] * 3)),
    Filter(later("Level edges"), np.array([[-1, 0, 1]] * 3).T),
    Filter(later("Slanting edges"), np.array([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])),
    Filter(later("Outline"), np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]])),
    Filter(later("Blur"), np.full((3, 3), 1 / 9)),
    Filter(later("Sharpen"), np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
    Filter(later("Leave unchanged"), np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]])),
)
