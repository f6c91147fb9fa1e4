"""How much of an error is left as it goes back through a recurrent layer's positions."""

from dataclasses import replace

import numpy as np

from neurosim.engine.layers.lstm import MEMORY_ERROR
from neurosim.engine.pencil import Array
from neurosim.engine.scores import evaluate
from neurosim.project.problem import Problem


def errors_back(problem: Problem, weights: Array, places: Array) -> dict[int, Array]:
    """By recurrent layer: at each position, the mean size of its error; of an LSTM, its memory's.

    With a target at each position only the last counts here, or each would bring a fresh error.
    """
    shape, wanted = replace(problem.shape, dtype="float64"), problem.wanted[places].astype(float)
    if shape.answers_each_position:
        shares = wanted[:, -shape.length :]
        shares[(shares[:, ::-1] > 0).cumsum(axis=1)[:, ::-1] > 1] = 0
    network, found = evaluate(shape, weights, problem.inputs[places]), {}
    with np.errstate(all="ignore"):
        network.backward(wanted.T)
        for index, layer in enumerate(network.layers):
            if layer.plan.is_recurrent:
                errors = layer.reveal().get(MEMORY_ERROR, layer.error)
                found[index] = abs(layer.by_position(errors)).mean(axis=(1, 2))
    return found
