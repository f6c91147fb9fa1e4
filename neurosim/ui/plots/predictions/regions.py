"""Decision regions, or a numeric target's surface, over the plane of two inputs."""

from dataclasses import replace

import numpy as np

from neurosim.engine.activations import JUMPS
from neurosim.engine.arithmetic import Array
from neurosim.engine.network import Network
from neurosim.lab.inspection.hidden_units import seen_rows
from neurosim.language import show, tr
from neurosim.ui.plots.parts.brush import Brush
from neurosim.ui.plots.parts.legend import LegendEntry
from neurosim.ui.plots.parts.plot_view import Picture
from neurosim.ui.plots.parts.points import PointsView
from neurosim.ui.plots.parts.slices import SliceControls
from neurosim.ui.plots.predictions.neuron_line import NeuronLine
from neurosim.ui.state.responses import centred
from neurosim.ui.state.session import Session
from neurosim.ui.widgets import shading, theme

_STRENGTH = 0.38
# Multiplications to spend on the picture while training races, and at rest.
_BUDGETS = {True: 4e6, False: 4e8}


def grid_side(products: int, racing: bool) -> int:
    return int(np.clip(np.sqrt(_BUDGETS[racing] / products), 24, 52 if racing else 130))


def class_shades(network: Network, target: int = 0) -> Array:
    """The colour of a target's class for each point, paler where the network is less sure."""
    head = network.architecture.heads[target]
    outputs, classes = network.last.output[head.span], network.decide(target).astype(int)
    if head.activation in JUMPS:
        sureness = (classes >= 0).astype(float)
    elif head.cutoff:
        beyond = outputs[-1] - head.cutoff
        sureness = beyond / np.where(beyond > 0, 1 - head.cutoff, head.cutoff)
    elif head.units > 1:
        second, first = np.partition(centred(outputs, head.activation), -2, axis=0)[-2:]
        sureness = (first - second) / 2
    else:
        low, high = head.levels or (0, 1)
        sureness = abs(2 * outputs[0] - low - high) / (high - low)
    return shading.by_class(classes, np.sqrt(abs(sureness)), _STRENGTH)


class RegionsView(PointsView):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.regions = self.add(Picture())
        self.line = NeuronLine(self)
        self.brush, self.slice = Brush(self), SliceControls(session)
        self.surround(self.brush, self.slice.target, below=self.slice)
        self._keys: list[LegendEntry] = []
        self._plotted: object = None
        self._tinted: object = None
        self._controlled: object = None

    def refresh(self) -> None:
        snapshot, plane = self.session.snapshot, self.session.plane
        compiled, flat = snapshot.compiled, len(plane.axes) == 1
        across, up = (*plane.bounds, (-1, 1))[:2]
        self.target = min(plane.target, len(compiled.targets) - 1)
        if not self.session.playback.racing or self._controlled != (compiled, plane):
            self._controlled = compiled, plane
            self.brush.refresh()
            self.slice.refresh()
        plotted = (
            replace(plane, held=()),
            compiled.architecture.heads,
            self.session.formatter.target,
            theme.scale,
        )
        if self._plotted != plotted:
            self._plotted, rows = plotted, seen_rows(compiled)
            self._keys = self.show_points(rows, _on_plane(plane.points[rows]))
            self.y_axis.setStyle(showValues=not flat)
            self.name_levels()
            self.set_axes(across, up, plane.names[0], "" if flat else plane.names[1])
        side = grid_side(snapshot.architecture.flops, self.session.playback.racing)
        network = plane.respond(snapshot.architecture, snapshot.weights, side)
        keys: list[LegendEntry] = []
        if snapshot.architecture.heads[self.target].levels:
            shades = class_shades(network, self.target)
        else:
            shades, keys = self._surface(network)
        self.regions.present(shading.image(shades.reshape(-1, side)), across, up)
        self.show_ring(_on_plane(snapshot.cells[None, plane.axes])[0])
        if plane.is_slice:
            keys.append(LegendEntry(tr("A slice: the other inputs are held fixed.")))
        self.legend.present(self._keys + self.line.refresh(across, up) + keys)

    def landmarks(self) -> Array:
        return np.concatenate([self.line.grips, self.points])

    def clicked_beside(self, x: float, y: float) -> None:
        self.try_point(x, y)

    def _surface(self, network: Network) -> tuple[Array, list[LegendEntry]]:
        compiled = self.session.snapshot.compiled
        target = compiled.targets[self.target]
        cells = compiled.project.data.rows.values[self.rows, target.columns[0]]
        low, high = float(cells.min()), float(cells.max())

        def shade(values: Array, strength: float) -> Array:
            return shading.two_sided(
                (2 * values - low - high) / (high - low or 1) + (low == high), strength
            )

        if self._tinted != self._plotted:
            self._tinted = self._plotted
            self.tint_points(shade(cells, 1))
        ends = list(enumerate((low, high)))[low == high :]
        keys = [
            LegendEntry(f"{target.name} = {show(value, 2)}", theme.class_colour(i), "s")
            for i, value in ends
        ]
        with np.errstate(all="ignore"):
            outputs = network.last.output[network.architecture.heads[self.target].first]
            return shade(target.decode(outputs), 0.75), keys


def _on_plane(points: Array) -> Array:
    """With one input, the points stand on a line."""
    return np.column_stack([points, np.zeros(len(points))])[:, :2]
