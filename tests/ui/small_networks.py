"""Networks small enough for all their numbers to be drawn.

Between them they have every kind of layer, and every option that changes the arithmetic.
"""

import numpy as np

from tests.projects import document

_random = np.random.default_rng(27)


def numbers(*shape):
    """Return weights of two decimals, none of which is near 0."""
    return (_random.choice([-1, 1, 1], shape) * _random.integers(30, 95, shape) / 100).tolist()


def layer(kind, rows, columns, **keys):
    biases = {} if kind in ("embedding", "positions") else {"biases": numbers(columns)}
    return {"kind": kind, "weights": numbers(rows, columns), **biases, **keys}


def dense(rows, columns, activation="tanh", **keys):
    return layer("dense", rows, columns, activation=activation, **keys)


def norm(width):
    return {"kind": "norm", "weights": numbers(width), "biases": numbers(width)}


def convolution(filters, channels, activation="tanh", **keys):
    weights = {"weights": numbers(filters, channels, 2, 2), "biases": numbers(filters)}
    return {"kind": "convolution", "activation": activation, **weights, **keys}


def table(layers, inputs=2, targets=(1, 0), **keys):
    return document(numbers(2, inputs), targets, layers, **{"rate": 0.3, "epochs": 3} | keys)


def pictures(side, layers, **keys):
    pixels = (_random.integers(0, 3, (2, side * side)) / 2).tolist()
    return document(
        pixels, [2, -1], layers, data={"image": [side, side]}, rate=0.1, epochs=3, **keys
    )


def series(layers, targets=(2, -1)):
    """Return two sequences of numbers, of which the second ends with padding."""
    inputs = [[1.5, -1, 0.5], [-0.5, 2, None]]
    return document(inputs, targets, layers, data={"sequence": 3}, rate=0.1, epochs=3)


def words(layers, targets=(["b", "c", "a"], ["a", "b", None])):
    inputs, data = [["a", "b", "c"], ["c", "a", None]], {"sequence": 3, "tokens": [*"abc"]}
    return document(inputs, targets, layers, data=data, rate=0.3, epochs=3)


def written(doc, **notation):
    return doc | {"notation": notation}


LAST, MEAN = ({"kind": "summary", "take": take} for take in ("last", "mean"))

NETWORKS = {
    "neuron": table([dense(2, 1, "sigmoid")]),
    "adaline": written(
        table([{"activation": "step", "weights": [[0.1], [0.1]], "biases": [0.2]}], rule="adaline"),
        threshold=True,
    ),
    "dense": table([dense(2, 2), dense(2, 1, "sigmoid")]),
    "batches": written(
        table([dense(2, 2), dense(2, 1, "identity")], batch=2, optimizer="adam", l2=0.1),
        threshold=True,
        delta="error",
    ),
    "dropout": table(
        [dense(2, 2, dropout=0.4), dense(2, 1, "identity")], network={"input_dropout": 0.2}
    ),
    "cut and off": table(
        [dense(2, 2, cut=[[0, 0]], frozen=[[1, 0]], off=[1]), dense(2, 1, "identity")]
    ),
    "mixed": table(
        [dense(1, 3, ["relu", "tanh", "relu"]), dense(3, 2, "softmax")], 1, ([1, 0], [0, 1])
    ),
    "skip and sum": table(
        [dense(1, 1), {"kind": "add", "from": [0, 1]}, dense(2, 1, "identity", **{"from": [1, 2]})],
        inputs=1,
    ),
    "norm": table([norm(3), dense(3, 1, "identity")], inputs=3),
    "maps": pictures(
        4, [convolution(1, 1), {"kind": "pooling", "stride": 1}, dense(4, 1, "identity")]
    ),
    "padded maps": pictures(
        3,
        [
            convolution(1, 1, stride=2, padding=1, dropout=0.4),
            {"kind": "pooling", "take": "mean"},
            dense(1, 1, "identity"),
        ],
        conventions={"flip_kernel": True},
    ),
    "channels": pictures(3, [convolution(2, 1), convolution(1, 2), dense(1, 1, "identity")]),
    "recurrent": series(
        [layer("recurrent", 2, 1, activation="tanh"), LAST, dense(1, 1, "identity")]
    ),
    "two recurrent units": series(
        [layer("recurrent", 3, 2, activation="tanh", dropout=0.4), MEAN, dense(2, 1, "identity")]
    ),
    "every position": series(
        [layer("recurrent", 2, 1, activation="tanh"), dense(1, 1, "identity")],
        ([1, 2, -1], [0.5, -2, None]),
    ),
    "lstm": series([layer("lstm", 2, 4), LAST, dense(1, 1, "identity")]),
    "embedding": words(
        [layer("embedding", 3, 1), layer("positions", 3, 1), dense(1, 3, "softmax")]
    ),
    "masked attention": words(
        [layer("embedding", 3, 2), layer("attention", 2, 6, causal=True), dense(2, 3, "softmax")]
    ),
    "two heads": series(
        [
            layer("attention", 1, 6, heads=2, causal=False, scaled=False),
            MEAN,
            dense(2, 1, "identity"),
        ]
    ),
    "norm by position": series([dense(1, 3), norm(3), LAST, dense(3, 1, "identity")]),
}
