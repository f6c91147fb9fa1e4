"""Small networks in which every kind of layer that can read the inputs does so."""

import numpy as np

from tests.projects import document

_RANDOM = np.random.default_rng(0)
_TARGETS = [0.2, 0.9, 0.5]
_OUTPUT = {"activation": "sigmoid"}
_DENSE = {"units": 4, "activation": "tanh"}


def _numbers(*shape):
    return _RANDOM.uniform(-1, 1, shape).tolist()


def _on_vectors(*layers):
    return document(_numbers(3, 4), _TARGETS, [*layers, _OUTPUT], batch=3)


def _on_pictures(*layers):
    return document(
        _numbers(3, 40), _TARGETS, [*layers, _OUTPUT], data={"image": [2, 5, 4]}, batch=3
    )


def _on_sequences(*layers, take="mean"):
    """The three examples have 3, 2 and 1 positions, of 4 numbers each."""
    inputs = [_numbers(4 * length) + [None] * 4 * (3 - length) for length in (3, 2, 1)]
    layers = [*layers, {"kind": "summary", "take": take}, _OUTPUT]
    return document(inputs, _TARGETS, layers, data={"sequence": 3}, batch=3)


def _on_tokens(vocabulary):
    """A large vocabulary is looked up in another way than a small one."""
    tokens = [f"t{number}" for number in range(vocabulary)]
    inputs = [["t0", "t2", "t0"], ["t1", "t2", None], [tokens[-1], None, None]]
    layers = [{"kind": "embedding", "units": 2}, {"kind": "summary", "take": "mean"}, _OUTPUT]
    return document(inputs, _TARGETS, layers, data={"sequence": 3, "tokens": tokens}, batch=3)


_FILTERS = {"kind": "convolution", "filters": 2, "size": [3, 2], "activation": "tanh"}

EVERY_KIND = {
    "dense": _on_vectors(_DENSE, _DENSE | {"from": [1, 0]}),
    "add": _on_vectors(_DENSE, {"kind": "add", "from": [0, 1]}),
    "norm": _on_vectors({"kind": "norm", "weights": _numbers(4), "biases": _numbers(4)}),
    "convolution": _on_pictures(_FILTERS | {"stride": [2, 1], "padding": 1, "biases": [0.1, 0.3]}),
    "max pooling": _on_pictures({"kind": "pooling", "size": 2, "stride": 1}),
    "mean pooling": _on_pictures({"kind": "pooling", "size": 2, "take": "mean"}),
    "few tokens": _on_tokens(3),
    "many tokens": _on_tokens(120),
    "positions": _on_sequences({"kind": "positions"}),
    "recurrent": _on_sequences({"kind": "recurrent", "units": 2, "activation": "tanh"}),
    "lstm": _on_sequences({"kind": "lstm", "units": 2}, take="last"),
    "attention": _on_sequences({"kind": "attention", "units": 4, "heads": 2, "causal": False}),
    "causal attention": _on_sequences({"kind": "attention", "units": 2, "causal": True}),
    "summary": _on_sequences(take="last"),
}
