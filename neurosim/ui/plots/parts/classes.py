"""The classes that plots show by colour: each example's true class, and a network's decisions."""

import numpy as np

from neurosim.engine.activations import JUMPS
from neurosim.engine.arithmetic import Array, floats
from neurosim.engine.evaluation import true_classes
from neurosim.engine.network import Network
from neurosim.project.compiling.compiled_project import CompiledProject
from neurosim.ui.state.responses import centred
from neurosim.ui.widgets import shading

# How much of a class's colour the background gets where the network is surest.
_STRENGTH = 0.38


def classes_of_rows(compiled: CompiledProject, rows: Array, target_index: int = 0) -> Array:
    """Return the index of the true class of each of these rows of the data."""
    target_values = floats(compiled.target_values[compiled.examples.places[rows]]).T
    return true_classes(compiled.architecture.heads[target_index], target_values).astype(int)


def class_shades(network: Network, target_index: int = 0) -> Array:
    """Return a 0xffRRGGBB colour for each example that the network has just predicted.

    It is the colour of the predicted class, and is paler where the network is less sure.
    """
    head = network.architecture.heads[target_index]
    outputs = network.last.output[head.span]
    classes = network.decide(target_index).astype(int)
    # The size of the confidence runs from 0, on the boundary between two classes, to 1.
    if head.activation in JUMPS:
        # A step function is always sure, unless it gives no class at all.
        confidence = (classes >= 0).astype(float)
    elif head.cutoff:
        # The user has moved the threshold between two classes.
        beyond_cutoff = outputs[-1] - head.cutoff
        confidence = beyond_cutoff / np.where(beyond_cutoff > 0, 1 - head.cutoff, head.cutoff)
    elif head.units > 1:
        runner_up, winner = np.partition(centred(outputs, head.activation), -2, axis=0)[-2:]
        confidence = (winner - runner_up) / 2
    else:
        low, high = head.no_yes_values or (0, 1)
        confidence = abs(2 * outputs[0] - low - high) / (high - low)
    return shading.by_class(classes, np.sqrt(abs(confidence)), _STRENGTH)
