"""Projects to export, and the perceptron rule in fractions to check them against."""

import json
from fractions import Fraction

import msgspec

from neurosim.lab.runs.open_project import OpenProject
from neurosim.project.editing import edits
from neurosim.project.examples.catalogue import EXAMPLES
from neurosim.project.schema.arrays import written_out
from neurosim.project.schema.stored_data import for_encoding
from tests.projects import GATES, PAIRS, document, neuron, project_of

AND = document(
    PAIRS, GATES["and"], neuron("step", -0.1, 0.2, 0.1), {"step_at_zero": 0}, rule="perceptron"
)
LINE = document(
    [[0, 2], [1, 3], [2, 2], [3, 0]],
    [1, 1, 0, 0],
    neuron("step", 0.1, -0.1, 0.1),
    rule="perceptron",
)
XOR = [0, 1, 1, 0]


def two_layers(hidden="sigmoid", output="sigmoid"):
    return [
        {"activation": hidden, "weights": [[0.5, -0.6], [0.9, 0.7]], "biases": [-0.2, 0.4]},
        {"activation": output, "weights": [[0.6], [-0.4]], "biases": [0.1]},
    ]


BACKPROP = document(PAIRS, XOR, two_layers(), rate=0.5, epochs=3)
GRAPH = document(
    PAIRS,
    XOR,
    [
        {"activation": ["tanh", "relu", "sigmoid"], "units": 3},
        {"activation": "tanh", "units": 3, "learns": False},
        {"kind": "add", "from": [1, 2]},
        {"kind": "norm"},
        {"from": [4, 0], "activation": "sigmoid"},
    ],
    network={"start": "small"},
    epochs=2,
)

# Two channels, padding, a stride, ties, and both ways of pooling.
MAPS = document(
    [[k * step % 3 for k in range(18)] for step in (1, 2, 4)],
    [0, 1, 1],
    [
        {
            "kind": "convolution",
            "activation": ["relu", "tanh"],
            "filters": 2,
            "size": 2,
            "padding": [1, 0],
        },
        {"kind": "pooling", "stride": 1},
        {"kind": "convolution", "activation": "softmax", "filters": 2, "size": 1, "stride": [2, 1]},
        {"kind": "pooling", "take": "mean", "size": [2, 1]},
        {"from": [4, 2], "activation": "sigmoid"},
    ],
    {"flip_kernel": True},
    {"start": "small"},
    {"image": [2, 3, 3]},
    epochs=2,
)


def _pinned(name, **training):
    project = edits.setting(EXAMPLES[name].project(), "training", **training)
    return {"format": 2} | json.loads(
        msgspec.json.encode(for_encoding(project), enc_hook=written_out)
    )


ATTENTION, RECURRENCE = _pinned("attention", epochs=3), _pinned("recurrence", epochs=3)
SIX_REVIEWS = _pinned("six_reviews")
# Unequal lengths, two heads, a skip, and a target for each position.
BLOCK = document(
    [[*"abc"], ["b", "a", None], ["c", None, None]],
    [[*"bca"], ["a", "c", None], ["b", None, None]],
    [
        {"kind": "embedding", "units": 4},
        {"kind": "positions"},
        {"kind": "norm"},
        {"kind": "attention", "units": 4, "heads": 2, "causal": True},
        {"kind": "add", "from": [2, 4]},
        {"activation": "softmax"},
    ],
    data={"sequence": 3, "tokens": [*"abc"]},
    epochs=2,
)
GATED = document(
    [[1, 0, 2, 1, 0, 3], [0.5, 2, 1, 1, None, None], [2, 2, None, None, None, None]],
    [1, 0, 1],
    [
        {"kind": "lstm", "units": 2},
        {"kind": "recurrent", "units": 2, "activation": "tanh"},
        {"kind": "summary", "take": "mean"},
        {"activation": "sigmoid"},
    ],
    data={"sequence": 3, "scale": True},
    epochs=2,
)
SEQUENCES = {"attention": ATTENTION, "recurrence": RECURRENCE, "block": BLOCK, "gated": GATED}


def bench_of(doc):
    return OpenProject.of(project_of(doc))


def trained(doc, **training):
    return doc | {"training": doc["training"] | training}


def pencil(rows, start, rate, fires_at_zero, epochs=100):
    """A row an example, to the first clean epoch: sum, output, error, changes, new weights."""
    weights, rate, table = [Fraction(str(w)) for w in start], Fraction(str(rate)), []
    for _ in range(epochs):
        for *cells, target in rows:
            inputs = [*(Fraction(str(x)) for x in cells), 1]
            total = sum(w * x for w, x in zip(weights, inputs, strict=True))
            output = int(total >= 0 if fires_at_zero else total > 0)
            changes = [rate * (int(target) - output) * x for x in inputs]
            weights = [w + change for w, change in zip(weights, changes, strict=True)]
            table.append([total, output, int(target) - output, *changes, *weights])
        if not any(row[2] for row in table[-len(rows) :]):
            break
    return table
