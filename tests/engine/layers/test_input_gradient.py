"""The gradient of the inputs, against finite differences."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings

from neurosim.engine.network import Network
from tests.engine.layers.every_kind import EVERY_KIND
from tests.projects import graphs, run_of

NUDGE = 1e-6
OF_TOKENS = ("few tokens", "many tokens")


def prepared(document):
    """Return the architecture, the weights, and the inputs and targets with a column an example."""
    compiled = run_of(document).compiled
    architecture = replace(compiled.architecture, dtype="float64")
    inputs, targets = compiled.inputs.T.astype(float), compiled.target_values.T.astype(float)
    return architecture, compiled.start, inputs, targets


def backpropagated(architecture, weights, inputs, targets):
    network = Network(architecture, weights, inputs.shape[-1], wants_input_gradient=True)
    # A second pass must not add to what the first has left.
    for _ in range(2):
        network.forward(inputs)
        network.backward(targets)
    return network.input_gradient()


def measured(architecture, weights, inputs, targets):
    network = Network(architecture, weights, inputs.shape[-1])

    def losses(nudges):
        network.forward(inputs + nudges[:, None])
        return sum(network.losses(targets))

    # The last row is the bias's 1, or the length.
    rows = NUDGE * np.eye(len(inputs))[:-1]
    return np.array([(losses(row) - losses(-row)) / (2 * NUDGE) for row in rows])


@pytest.mark.parametrize("name", [name for name in EVERY_KIND if name not in OF_TOKENS])
def test_every_kind_of_layer_sends_the_right_gradient_to_the_inputs(name):
    arguments = prepared(EVERY_KIND[name])
    expected = measured(*arguments)
    assert abs(expected).max() > 1e-4
    np.testing.assert_allclose(backpropagated(*arguments), expected, rtol=0, atol=1e-8)


@settings(max_examples=30)
@given(graphs())
def test_inputs_that_several_layers_read_get_the_sum_of_their_shares(document):
    arguments = prepared(document)
    np.testing.assert_allclose(backpropagated(*arguments), measured(*arguments), atol=1e-7)


@pytest.mark.parametrize("name", OF_TOKENS)
def test_tokens_have_no_gradient(name):
    assert backpropagated(*prepared(EVERY_KIND[name])).tolist() == [[0, 0, 0]] * 3


@pytest.mark.parametrize("name", ["dense", "convolution", "max pooling", "attention", "lstm"])
def test_each_network_of_a_stack_gets_its_own_gradient(name):
    architecture, weights, inputs, targets = prepared(EVERY_KIND[name])
    stack = np.array([weights, -weights])
    expected = [measured(architecture, row, inputs, targets) for row in stack]
    found = backpropagated(architecture, stack, inputs, targets)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-8)
