"""How much of an error is left as it goes back through a recurrent layer's positions."""

from dataclasses import replace

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.evaluation import evaluate
from neurosim.engine.layers.lstm import MEMORY_ERROR
from neurosim.project.compiling.compiled_project import CompiledProject


def errors_back(compiled: CompiledProject, weights: Array, places: Array) -> dict[int, Array]:
    """Return, by recurrent layer, the mean size of its error at each position, for some examples.

    For an LSTM it is the error of its memory. With a target at each position only the last counts
    here, or each would bring a fresh error.
    """
    architecture = replace(compiled.architecture, dtype="float64")
    targets = compiled.target_values[places].astype(float)
    if architecture.answers_each_position:
        position_shares = targets[:, -architecture.sequence_length :]
        targets_from_here_on = (position_shares[:, ::-1] > 0).cumsum(axis=1)[:, ::-1]
        position_shares[targets_from_here_on > 1] = 0
    network = evaluate(architecture, weights, compiled.inputs[places])
    sizes = {}
    with np.errstate(all="ignore"):
        network.backward(targets.T)
        for index, layer in enumerate(network.layers):
            if architecture.specs[index].is_recurrent:
                errors = layer.reveal().get(MEMORY_ERROR, layer.error)
                sizes[index] = abs(layer.by_position(errors)).mean(axis=(1, 2))
    return sizes
