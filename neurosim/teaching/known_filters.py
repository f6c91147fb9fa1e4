"""Well-known filters, to try on a picture."""

from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.language import tr_noop


class Filter(NamedTuple):
    title: str
    weights: Array

    def weight_column(self, spec: ConvolutionSpec) -> Array | None:
        """A column of the layer's weights: in the middle of the window, shared by the channels."""
        (tall, wide), channels = spec.window.size, spec.input_shapes[0][0]
        if min(tall, wide) < 3:
            return None
        grid = np.pad(self.weights, [((side - 3) // 2, (side - 2) // 2) for side in (tall, wide)])
        return np.append(np.tile(grid.ravel() / channels, channels), 0)


FILTERS = (
    Filter(tr_noop("Upright edges"), np.array([[-1, 0, 1]] * 3)),
    Filter(tr_noop("Level edges"), np.array([[-1, 0, 1]] * 3).T),
    Filter(tr_noop("Slanting edges"), np.array([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])),
    Filter(tr_noop("Outline"), np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]])),
    Filter(tr_noop("Blur"), np.full((3, 3), 1 / 9)),
    Filter(tr_noop("Sharpen"), np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
    Filter(tr_noop("Leave unchanged"), np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]])),
)
