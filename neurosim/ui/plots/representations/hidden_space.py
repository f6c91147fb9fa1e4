"""A scatter plot of the examples by a hidden layer's outputs, to show how the layer separates them.

The axes are either two of the layer's units, or the first two principal components of all of them.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from neurosim.engine.evaluation import evaluate
from neurosim.lab.input_plane import padded
from neurosim.lab.inspection import hidden_units
from neurosim.language import show_percent, tr
from neurosim.ui.plots.parts.classes import class_shades
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import BackgroundImage
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading
from neurosim.ui.widgets.fields import flat_choice

_MOST_EXAMPLES = 600
_MOST_UNITS_LISTED = 200
_GRID_SIDE = 64
# As the unit on the x axis, this asks for the principal components.
_ALL_UNITS = -1


class _Selection(NamedTuple):
    """What the user chose in the three lists. It is kept even if the network becomes too small."""

    # How many layers before the last hidden layer.
    layers_back: int = 0
    x_unit: int = _ALL_UNITS
    y_unit: int = 1


class HiddenSpaceView(PointsView):
    """Plots the examples as the chosen hidden layer represents them."""

    rest_seconds = 0.05

    def __init__(self, session: Session) -> None:
        self._selection = _Selection()
        self.layer_choice = flat_choice(partial(self._select, "layers_back"), tr("Layer"))
        self.x_choice = flat_choice(partial(self._select, "x_unit"), tr("Unit across"))
        self.y_choice = flat_choice(partial(self._select, "y_unit"), tr("Unit up"))
        super().__init__(session, self.layer_choice, self.x_choice, self.y_choice, None)
        self.regions = self.add(BackgroundImage())

    def start_afresh(self) -> None:
        self._selection = _Selection()

    def refresh(self) -> None:
        snapshot = self.session.snapshot
        layer = self._refresh_layer_choice()
        x_unit, y_unit = self._refresh_unit_choices(layer)
        rows = hidden_units.seen_rows(snapshot.compiled, _MOST_EXAMPLES)
        outputs = hidden_units.outputs(snapshot, rows, layer)

        notes = []
        if x_unit == _ALL_UNITS:
            points, variance_shares = hidden_units.main_directions(outputs, like=self.points)
            x_title, y_title = (
                tr("direction {n} ({share})", n=number, share=show_percent(round(share, 2)))
                for number, share in enumerate(variance_shares, 1)
            )
            unit_count = snapshot.architecture.specs[layer].units
            text = tr("the 2 directions in which {n} units vary most", n=unit_count)
            notes.append(LegendEntry(text))
        else:
            points = outputs[:, [x_unit, y_unit]]
            x_title = self.session.formatter.unit_name(layer, x_unit)
            y_title = self.session.formatter.unit_name(layer, y_unit)

        self.legend.present(self.show_points(rows, points) + notes)
        # `show_points` has kept the points in `self.points`, with huge values clipped.
        x_range, y_range = (padded(values) for values in self.points.T)
        self.set_axes(x_range, y_range, x_title, y_title)
        self.ring_current_example(points)
        self._show_regions(layer, (x_unit, y_unit), x_range, y_range)

    def _refresh_layer_choice(self) -> int:
        """Fill the list of hidden layers, and return the index of the one to plot."""
        # The last layer, at depth − 1, is the output.
        last_hidden = self.session.snapshot.architecture.depth - 2
        layers_back = min(self._selection.layers_back, last_hidden)
        names = {
            last_hidden - layer: self.session.formatter.layer_name(layer)
            for layer in range(last_hidden + 1)
        }
        self.layer_choice.present(names, layers_back)
        return last_hidden - layers_back

    def _refresh_unit_choices(self, layer: int) -> tuple[int, int]:
        """Fill the two lists of a layer's units, and return the units for the x and y axes."""
        unit_count = self.session.snapshot.architecture.sizes[layer + 1]
        offers_components = unit_count > 2
        lowest = _ALL_UNITS if offers_components else 0
        x_unit = min(max(self._selection.x_unit, lowest), unit_count - 1)
        y_unit = min(self._selection.y_unit, unit_count - 1)
        names = {
            unit: self.session.formatter.unit_name(layer, unit)
            for unit in range(min(unit_count, _MOST_UNITS_LISTED))
        }
        x_names = {_ALL_UNITS: tr("All units"), **names} if offers_components else names
        self.x_choice.present(x_names, x_unit)
        self.y_choice.present(names, y_unit)
        self.y_choice.setVisible(x_unit != _ALL_UNITS)
        return x_unit, y_unit

    def _show_regions(
        self,
        layer: int,
        units: tuple[int, int],
        x_range: tuple[float, float],
        y_range: tuple[float, float],
    ) -> None:
        """Shade the later layers' decisions, if the two plotted units are all that they read."""
        snapshot = self.session.snapshot
        architecture = snapshot.architecture
        shows_whole_layer = architecture.sizes[layer + 1] == 2 and units[0] != units[1]
        has_classes = architecture.heads[0].is_class
        later_layers = architecture.above(layer) if shows_whole_layer and has_classes else None
        self.regions.setVisible(later_layers is not None)
        if not later_layers:
            return
        grid = np.meshgrid(np.linspace(*x_range, _GRID_SIDE), np.linspace(*y_range, _GRID_SIDE))
        unit_outputs = [grid[units.index(unit)].ravel() for unit in (0, 1)]
        bias_input = np.ones(_GRID_SIDE**2)
        weights = snapshot.weights[architecture.offsets[layer + 1] :]
        network = evaluate(later_layers, weights, np.column_stack([*unit_outputs, bias_input]))
        shades = class_shades(network).reshape(_GRID_SIDE, _GRID_SIDE)
        self.regions.present(shading.image(shades), x_range, y_range)

    def _select(self, field: str, value: int) -> None:
        self._selection = self._selection._replace(**{field: value})
        self.refresh()
