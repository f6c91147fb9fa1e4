"""Each fast layer gives the numbers of the plain function that opens its file."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from neurosim.engine.layers import INPUTS, LAYER_SPECS
from neurosim.engine.layers.add import residual_sum
from neurosim.engine.layers.attention import attention
from neurosim.engine.layers.convolution import convolution
from neurosim.engine.layers.dense import dense
from neurosim.engine.layers.embedding import embedding
from neurosim.engine.layers.lstm import lstm
from neurosim.engine.layers.norm import layer_norm
from neurosim.engine.layers.pooling import pooling
from neurosim.engine.layers.positions import add_positions
from neurosim.engine.layers.recurrent import recurrent
from neurosim.engine.layers.summary import summary
from neurosim.lab.runs.trace import trace_of
from tests.engine.layers.every_kind import EVERY_KIND
from tests.projects import convolutions, graphs, run_of, sequences

ACTIVATIONS = {
    "identity": lambda z: z,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "tanh": np.tanh,
    "relu": lambda z: np.maximum(z, 0),
    "leaky_relu": lambda z: np.maximum(z, 0.01 * z),
}


def plain_sums(spec, matrix, inputs):
    """Return a layer's sums for one example, from the plain function of its kind."""
    x, weights, biases = inputs[0], matrix[:-1], matrix[-1:].ravel()
    match spec.kind:
        case "dense":
            return dense(np.concatenate(inputs, axis=-1), weights, biases)
        case "add":
            return residual_sum(*inputs)
        case "norm":
            return layer_norm(x, weights[0], biases)
        case "convolution":
            filters = weights.T.reshape(spec.columns, -1, *spec.window.size)
            filters = filters[..., ::-1, ::-1] if spec.flips else filters
            maps = x.reshape(spec.input_shapes[0])
            return convolution(maps, filters, biases, spec.window.stride, spec.window.padding)
        case "pooling":
            maps = x.reshape(spec.input_shapes[0])
            return pooling(maps, spec.take, spec.window.size, spec.window.stride)
        case "embedding":
            return embedding(x[:, 0].astype(int), matrix)
        case "positions":
            return add_positions(x, matrix)
        case "recurrent":
            return recurrent(x, weights, biases, ACTIVATIONS[spec.activation])
        case "lstm":
            return lstm(x, weights, biases)
        case "attention":
            return attention(x, weights, biases, spec.heads, spec.causal, spec.scaled)
        case "summary":
            return summary(x, spec.take)


def check_every_layer(document):
    trace = trace_of(run_of(document), 0)
    architecture = trace.compiled.architecture
    matrices = architecture.matrices(trace.before)

    def of_example(values, layer, example):
        """Return a vector, or for a sequence a row for each position that is not padding."""
        shape = architecture.output_shape(layer)
        if len(shape) == 2:
            return values[:, example].reshape(shape).T[: trace.lengths[example]]
        return values[:, example]

    def outputs(layer):
        return trace.layers[0].input[:-1] if layer == INPUTS else trace.layers[layer].output

    for layer, spec in enumerate(architecture.specs):
        for example in range(trace.size):
            inputs = [of_example(outputs(source), source, example) for source in spec.sources]
            expected = plain_sums(spec, matrices[layer], inputs)
            sums = of_example(trace.layers[layer].sum, layer, example)
            assert sums.ravel() == pytest.approx(expected.ravel(), abs=1e-10)


@pytest.mark.parametrize("name", EVERY_KIND)
def test_every_kind_of_layer_agrees_with_its_plain_function(name):
    check_every_layer(EVERY_KIND[name])


def test_those_networks_leave_out_no_kind():
    layers = [layer for doc in EVERY_KIND.values() for layer in doc["network"]["layers"]]
    assert {layer.get("kind", "dense") for layer in layers} == set(LAYER_SPECS)


@settings(max_examples=40)
@given(st.one_of(graphs(), convolutions(), sequences()))
def test_random_networks_agree_with_the_plain_functions(document):
    check_every_layer(document)
