"""The gradient of the weights and biases, against finite differences."""

import numpy as np
import pytest

from neurosim.engine.network import Network
from tests.engine.layers.every_kind import EVERY_KIND
from tests.engine.layers.test_input_gradient import NUDGE, prepared


def check_weight_gradient(document):
    architecture, start, inputs, targets = prepared(document)
    weights = start.astype(float)
    gradient = np.zeros_like(weights)
    network = Network(architecture, weights, inputs.shape[-1], gradient)
    # A second pass must not add to what the first has left.
    for _ in range(2):
        network.forward(inputs)
        network.backward(targets)

    def loss_with(nudges):
        weights[:] = start + nudges
        network.forward(inputs)
        return np.sum(network.losses(targets))

    rows = NUDGE * np.eye(len(weights))
    measured = np.array([(loss_with(row) - loss_with(-row)) / (2 * NUDGE) for row in rows])
    matrices = zip(architecture.matrices(gradient), architecture.matrices(measured), strict=True)
    for found, expected in matrices:
        if expected.size:
            # A layer whose weights did not matter would pass with any gradient of 0.
            assert abs(expected).max() > 1e-5
            np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("name", EVERY_KIND)
def test_every_kind_of_layer_finds_the_right_gradient_of_its_weights(name):
    check_weight_gradient(EVERY_KIND[name])
