"""Well-known 3 × 3 image filters, which a user can put into a convolution layer from a menu."""

from typing import NamedTuple

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.layers.convolution import ConvolutionSpec
from neurosim.language import tr_noop


class Filter(NamedTuple):
    """A filter's name in the menu, and its 3 × 3 weights."""

    title: str
    weights: Array

    def weight_column(self, spec: ConvolutionSpec) -> Array | None:
        """Return this filter as a column of a layer's weights, or None if it does not fit.

        It stands in the middle of the window, is shared equally by the channels, and has bias 0.
        """
        height, width = spec.window.size
        channels = spec.input_shapes[0][0]
        if min(height, width) < 3:
            return None
        margins = [((side - 3) // 2, (side - 2) // 2) for side in (height, width)]
        one_channel = np.pad(self.weights, margins).ravel() / channels
        return np.append(np.tile(one_channel, channels), 0)


FILTERS = (
    Filter(tr_noop("Upright edges"), np.array([[-1, 0, 1]] * 3)),
    Filter(tr_noop("Level edges"), np.array([[-1, 0, 1]] * 3).T),
    Filter(tr_noop("Slanting edges"), np.array([[0, 1, 1], [-1, 0, 1], [-1, -1, 0]])),
    Filter(tr_noop("Outline"), np.array([[0, -1, 0], [-1, 4, -1], [0, -1, 0]])),
    Filter(tr_noop("Blur"), np.full((3, 3), 1 / 9)),
    Filter(tr_noop("Sharpen"), np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])),
    Filter(tr_noop("Leave unchanged"), np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]])),
)
