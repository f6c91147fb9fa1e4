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
_MOST_FLOPS = 20_000


def pictures(snapshot: Snapshot, plane: Plane, strength: float) -> list[QImage]:
    """Return an image for the inputs and one for each layer, with its units one below another.

    Each unit's picture is `SIDE` pixels square. There are none unless two inputs span the data.
    """
    architecture = snapshot.architecture
    data = snapshot.compiled.project.data
    if len(plane.axes) != 2 or plane.is_slice or architecture.flops > _MOST_FLOPS or data.sentences:
        return []
    network = snapshot.unit_responses(plane, SIDE)
    if network is None:
        return []
    layers = [centred(network.layers[0].input[:-1], "identity")]
    for index, layer in enumerate(network.layers):
        layers.append(centred_layer(layer.output, architecture, index))
    grids = (values.reshape(-1, SIDE, SIDE)[:, ::-1].reshape(-1, SIDE) for values in layers)
    return [shading.image(shading.two_sided(grid, strength)) for grid in grids]


def centred_layer(outputs: Array, architecture: Architecture, layer: int) -> Array:
    """Return a layer's outputs, [unit] or [unit, point], each scaled as `centred` does."""
    return np.concatenate(
        [centred(outputs[span], name) for name, span in architecture.activation_spans(layer)]
    )


def centred(outputs: Array, activation: str) -> Array:
    """Scale outputs to −1 … 1, by the activation's range or else by the largest of each row."""
    if not ACTIVATIONS[activation].bounded:
        with np.errstate(all="ignore"):
            return np.asarray(outputs / abs(outputs).max(axis=-1, keepdims=True))
    low, high = ACTIVATIONS[activation].no_yes_values
    return np.asarray((2 * outputs - low - high) / (high - low))
