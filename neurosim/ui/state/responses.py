"""Each unit's response over the plane of the inputs, as a small picture."""

import numpy as np
from PySide6.QtGui import QImage

from neurosim.engine.activations import ACTIVATIONS
from neurosim.engine.pencil import Array
from neurosim.engine.shape import Shape
from neurosim.lab.moment import Moment
from neurosim.lab.plane import Plane
from neurosim.ui.kit import shading

SIDE = 24
_MOST_PRODUCTS = 20_000


def pictures(moment: Moment, plane: Plane, strength: float) -> list[QImage]:
    """For the inputs and then each layer: its units' pictures, one below another."""
    shape = moment.shape
    data = moment.problem.project.data
    if len(plane.axes) != 2 or plane.is_slice or shape.products > _MOST_PRODUCTS or data.sentences:
        return []
    network = plane.respond(shape, moment.weights, SIDE)
    layers = [centred(network.layers[0].input[:-1], "identity")]
    for index, layer in enumerate(network.layers):
        layers.append(centred_layer(layer.output, shape, index))
    grids = (values.reshape(-1, SIDE, SIDE)[:, ::-1].reshape(-1, SIDE) for values in layers)
    return [shading.image(shading.two_sided(grid, strength)) for grid in grids]


def centred_layer(outputs: Array, shape: Shape, layer: int) -> Array:
    """`outputs` has a row a unit, or one number a unit."""
    return np.concatenate([centred(outputs[span], name) for name, span in shape.stretches(layer)])


def centred(outputs: Array, activation: str) -> Array:
    """Outputs from −1 to 1: a bounded activation's whole range, or each unit's own largest."""
    if not ACTIVATIONS[activation].bounded:
        with np.errstate(all="ignore"):
            return np.asarray(outputs / abs(outputs).max(axis=-1, keepdims=True))
    low, high = ACTIVATIONS[activation].levels
    return np.asarray((2 * outputs - low - high) / (high - low))
