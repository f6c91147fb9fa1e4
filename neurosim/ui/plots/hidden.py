"""The data as a hidden layer sees it: each example placed by two of that layer's outputs."""

from functools import partial

import numpy as np

from neurosim.engine.scores import evaluate
from neurosim.lab.plane import padded
from neurosim.language import tr
from neurosim.ui.kit import shading
from neurosim.ui.kit.fields import flat_choice
from neurosim.ui.plots.base import Picture
from neurosim.ui.plots.points import PointsView, plotted_rows
from neurosim.ui.plots.regions import class_shades
from neurosim.ui.state.session import Session

_SIDE = 64


class HiddenView(PointsView):
    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        # The layer counted back from the last hidden one, and the units on the two axes.
        self._picks = [0, 0, 1]
        names = (tr("Layer"), tr("Unit across"), tr("Unit up"))
        self.choices = [flat_choice(partial(self._pick, i), name) for i, name in enumerate(names)]
        super().__init__(session, *self.choices, None)
        self.regions = self.add(Picture())

    def refresh(self) -> None:
        moment, book = self.session.moment, self.session.book
        problem, shape = moment.problem, moment.shape
        back = min(self._picks[0], shape.depth - 2)
        layer = shape.depth - 2 - back
        size = shape.sizes[layer + 1]
        units = [min(unit, size - 1) for unit in self._picks[1:]]
        self.choices[0].present(
            {shape.depth - 2 - k: book.layer_name(k) for k in range(shape.depth - 1)}, back
        )
        names = {unit: book.unit_name(layer, unit) for unit in range(min(size, 200))}
        for choice, unit in zip(self.choices[1:], units, strict=True):
            choice.present(names, unit)
        rows = plotted_rows(problem, 600)
        network = evaluate(shape, moment.weights, problem.inputs[problem.examples.places[rows]])
        points = np.nan_to_num(network.layers[layer].output[units].T.astype(float))
        self.legend.present(self.show_points(rows, points))
        across, up = (padded(values) for values in self.points.T)
        self.frame(across, up, names[units[0]], names[units[1]])
        self.show_ring(next(iter(points[rows == moment.row]), None))
        # With just two units in the layer, the layers above decide on this very plane.
        whole = size == 2 and units[0] != units[1] and shape.heads[0].levels is not None
        upper = shape.above(layer) if whole else None
        self.regions.setVisible(upper is not None)
        if upper:
            grid = np.meshgrid(np.linspace(*across, _SIDE), np.linspace(*up, _SIDE))
            inputs = np.column_stack(
                [*(grid[units.index(u)].ravel() for u in (0, 1)), np.ones(_SIDE**2)]
            )
            shades = class_shades(
                evaluate(upper, moment.weights[shape.offsets[layer + 1] :], inputs)
            )
            self.regions.present(shading.image(shades.reshape(_SIDE, _SIDE)), across, up)

    def _pick(self, which: int, value: int) -> None:
        self._picks[which] = value
        self.refresh()
