"""How much of an error is left as it goes back through a recurrent layer's positions."""

from dataclasses import replace

import numpy as np

from neurosim.engine.arithmetic import Array
from neurosim.engine.evaluation import evaluate
from neurosim.engine.layers.lstm import MEMORY_ERROR
from neurosim.project.compiling.compiled_project import CompiledProject


def errors_back(compiled: CompiledProject, weights: Array, places: Array) -> dict[int, Array]:
    """By recurrent layer: at each position, the mean size of its error; of an LSTM, its memory's.

    With a target at each position only the last counts here, or each would bring a fresh error.
    """
    architecture, wanted = (
        replace(compiled.architecture, dtype="float64"),
        compiled.target_values[places].astype(float),
    )
    if architecture.answers_each_position:
        shares = wanted[:, -architecture.sequence_length :]
        shares[(shares[:, ::-1] > 0).cumsum(axis=1)[:, ::-1] > 1] = 0
    network, found = evaluate(architecture, weights, compiled.inputs[places]), {}
    with np.errstate(all="ignore"):
        network.backward(wanted.T)
        for index, layer in enumerate(network.layers):
            if architecture.specs[index].is_recurrent:
                errors = layer.reveal().get(MEMORY_ERROR, layer.error)
                found[index] = abs(layer.by_position(errors)).mean(axis=(1, 2))
    return found
