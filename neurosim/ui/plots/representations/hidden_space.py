"""The data as a hidden layer sees it: by two of its units, or by its two main directions."""

from functools import partial

import numpy as np

from neurosim.engine.evaluation import evaluate
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection import hidden_units
from neurosim.language import show_percent, tr
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import Picture
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.plots.predictions.regions import class_shades
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading
from neurosim.ui.widgets.fields import flat_choice

_SIDE = 64
# In place of a unit.
_MAIN = -1


class HiddenSpaceView(PointsView):
    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        # The layer counted back from the last hidden one, and the units on the two axes.
        self._selection = [0, _MAIN, 1]
        names = (tr("Layer"), tr("Unit across"), tr("Unit up"))
        self.choices = [flat_choice(partial(self._pick, i), name) for i, name in enumerate(names)]
        super().__init__(session, *self.choices, None)
        self.regions = self.add(Picture())

    def start_afresh(self) -> None:
        self._selection = [0, _MAIN, 1]

    def refresh(self) -> None:
        snapshot, formatter = self.session.snapshot, self.session.formatter
        architecture = snapshot.architecture
        back = min(self._selection[0], architecture.depth - 2)
        layer = architecture.depth - 2 - back
        size = architecture.sizes[layer + 1]
        units = [min(max(unit, _MAIN if size > 2 else 0), size - 1) for unit in self._selection[1:]]
        self.choices[0].present(
            {
                architecture.depth - 2 - k: formatter.layer_name(k)
                for k in range(architecture.depth - 1)
            },
            back,
        )
        names = {unit: formatter.unit_name(layer, unit) for unit in range(min(size, 200))}
        self.choices[1].present(({_MAIN: tr("All units")} if size > 2 else {}) | names, units[0])
        self.choices[2].present(names, units[1])
        self.choices[2].setVisible(units[0] != _MAIN)
        rows = hidden_units.seen_rows(snapshot.compiled, 600)
        outputs, keys = hidden_units.outputs(snapshot, rows, layer), []
        if units[0] == _MAIN:
            points, shares = hidden_units.main_directions(outputs, self.points)
            x_name, y_name = (
                tr("direction {n} ({share})", n=n, share=show_percent(round(share, 2)))
                for n, share in enumerate(shares, 1)
            )
            keys.append(LegendEntry(tr("the 2 directions in which {n} units vary most", n=size)))
        else:
            points, (x_name, y_name) = outputs[:, units], (names[unit] for unit in units)
        self.legend.present(self.show_points(rows, points) + keys)
        across, up = (padded(values) for values in self.points.T)
        self.set_axes(across, up, x_name, y_name)
        self.show_ring(next(iter(points[rows == snapshot.row]), None))
        # With just two units in the layer, the layers above decide on this very plane.
        whole = size == 2 and units[0] != units[1] and architecture.heads[0].levels is not None
        upper = architecture.above(layer) if whole else None
        self.regions.setVisible(upper is not None)
        if upper:
            grid = np.meshgrid(np.linspace(*across, _SIDE), np.linspace(*up, _SIDE))
            inputs = np.column_stack(
                [*(grid[units.index(u)].ravel() for u in (0, 1)), np.ones(_SIDE**2)]
            )
            shades = class_shades(
                evaluate(upper, snapshot.weights[architecture.offsets[layer + 1] :], inputs)
            )
            self.regions.present(shading.image(shades.reshape(_SIDE, _SIDE)), across, up)

    def _pick(self, which: int, value: int) -> None:
        self._selection[which] = value
        self.refresh()
