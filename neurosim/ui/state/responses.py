"""Each unit's response over the plane of the inputs, as a small picture."""

import numpy as np
from PySide6.QtGui import QImage

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.architecture import Architecture
from neurosim.engine.arithmetic import Array
from neurosim.lab.input_plane import Plane
from neurosim.lab.runs.snapshot import Snapshot
from neurosim.ui.widgets import shading

SIDE = 24
_MOST_PRODUCTS = 20_000


def pictures(snapshot: Snapshot, plane: Plane, strength: float) -> list[QImage]:
    """For the inputs and then each layer: its units' pictures, one below another."""
    if snapshot.has_open_question:
        # A unit's picture would hint at the answer.
        return []
    architecture = snapshot.architecture
    data = snapshot.compiled.project.data
    if (
        len(plane.axes) != 2
        or plane.is_slice
        or architecture.flops > _MOST_PRODUCTS
        or data.sentences
    ):
        return []
    network = plane.respond(architecture, snapshot.weights, SIDE)
    layers = [centred(network.layers[0].input[:-1], "identity")]
    for index, layer in enumerate(network.layers):
        layers.append(centred_layer(layer.output, architecture, index))
    grids = (values.reshape(-1, SIDE, SIDE)[:, ::-1].reshape(-1, SIDE) for values in layers)
    return [shading.image(shading.two_sided(grid, strength)) for grid in grids]


def centred_layer(outputs: Array, architecture: Architecture, layer: int) -> Array:
    """`outputs` has a row a unit, or one number a unit."""
    return np.concatenate(
        [centred(outputs[span], name) for name, span in architecture.stretches(layer)]
    )


def centred(outputs: Array, activation: str) -> Array:
    """Outputs from −1 to 1: a bounded activation's whole range, or each unit's own largest."""
    if not ACTIVATIONS[activation].bounded:
        with np.errstate(all="ignore"):
            return np.asarray(outputs / abs(outputs).max(axis=-1, keepdims=True))
    low, high = ACTIVATIONS[activation].levels
    return np.asarray((2 * outputs - low - high) / (high - low))
