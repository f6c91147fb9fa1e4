"""Projects for tests: written as a teacher would, or drawn at random."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
from hypothesis import assume
from hypothesis import strategies as st

from neurosim.data import examples
from neurosim.lab.runs.open_project import OpenProject
from neurosim.lab.runs.run import Run
from neurosim.project.compiling.compiled_project import FLOAT64_WEIGHTS, CompiledProject
from neurosim.project.files import project_file

SMOOTH = ["identity", "sigmoid", "tanh", "relu", "leaky_relu", "softmax"]
GATES = {"and": [0, 0, 0, 1], "or": [0, 1, 1, 1], "nand": [1, 1, 1, 0], "nor": [1, 0, 0, 0]}
PAIRS = [[0, 0], [0, 1], [1, 0], [1, 1]]


def document(inputs, targets, layers, conventions=None, network=None, data=None, **training):
    names = [f"x{i + 1}" for i in range(len(inputs[0]))]
    targets = [row if isinstance(row, list) else [row] for row in targets]
    aims = ["y"] if len(targets[0]) == 1 else [f"y{i + 1}" for i in range(len(targets[0]))]
    rows = [[*x, *y] for x, y in zip(inputs, targets, strict=True)]
    return {
        "format": 2,
        "data": {"columns": names + aims, "rows": rows, "targets": aims, **(data or {})},
        "network": {"layers": layers, **(network or {})},
        "training": training,
        "conventions": conventions or {},
    }


def neuron(activation, *start):
    return [{"activation": activation, "weights": [[w] for w in start[:-1]], "biases": [start[-1]]}]


XOR_SKIP = document(
    PAIRS,
    [0, 1, 1, 0],
    [*neuron("step", 1, 1, -1.5), neuron("step", 1, 1, -2, -0.5)[0] | {"from": [0, 1]}],
)


# An upright edge that steps to the right, a filter that finds it, and an overlapping pooling.
EDGE = document(
    [[0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1]],
    [6],
    [
        {"kind": "convolution", "activation": "relu", "weights": [[[[-1, 1], [-1, 1]]]]},
        {"kind": "pooling", "stride": 1},
        {"activation": "identity", "weights": [[1]] * 4},
    ],
    data={"image": [4, 4]},
    rate=0.01,
    epochs=2,
)


def project_of(doc):
    return project_file.decode(json.dumps(doc).encode())


def run_of(doc, epochs=0):
    run = Run(CompiledProject(project_of(doc)))
    run.advance(epochs * run.compiled.training_count)
    return run


def reopened(path):
    """As after a restart: an equal table that is still in a cache would hide a faulty one."""
    for cached in (examples.examples_of, examples._plain_examples):
        cached.cache_clear()
    return OpenProject.of(project_file.load(path))


def write(folder, doc, name="project.json"):
    (folder / name).write_text(json.dumps(doc), encoding="utf-8")
    return str(folder / name)


@st.composite
def networks(draw, dropout=False, **fixed):
    """A random network with random data and settings, as a document."""
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    output = draw(st.sampled_from(SMOOTH))
    sizes = draw(st.lists(st.integers(1, 6), min_size=2, max_size=4))
    sizes[-1] = max(sizes[-1], 2 if output == "softmax" else 1)
    count = draw(st.integers(1, 9))
    layers = [
        {
            "activation": draw(st.sampled_from(SMOOTH)),
            "weights": random.uniform(-0.8, 0.8, (inputs, units)).tolist(),
            "biases": random.uniform(-0.5, 0.5, units).tolist(),
            "dropout": draw(st.sampled_from([0, 0.5])) if dropout else 0,
        }
        for inputs, units in pairwise(sizes)
    ]
    layers[-1] |= {"activation": output, "dropout": 0}
    targets = random.uniform(0, 1, (count, sizes[-1]))
    if output == "softmax":
        targets = np.eye(sizes[-1])[targets.argmax(axis=1)]
    training = {
        "loss": draw(st.sampled_from(["squared", "log"]))
        if output in ("sigmoid", "softmax")
        else None,
        "optimizer": draw(st.sampled_from(["sgd", "momentum", "rmsprop", "adam"])),
        "rate": draw(st.sampled_from([0.002, 0.01])),
        "batch": draw(st.integers(1, 7)),
        "l1": draw(st.sampled_from([0, 0.01])),
        "l2": draw(st.sampled_from([0, 0.05])),
        "train_biases": draw(st.booleans()),
        "shuffle": dropout and draw(st.booleans()),
        "momentum": draw(st.sampled_from([0.5, 0.9])),
    }
    conventions = {"batch": draw(st.sampled_from(["mean", "sum"])), "half": draw(st.booleans())}
    inputs = random.uniform(-1, 1, (count, sizes[0])).tolist()
    network = {"input_dropout": draw(st.sampled_from([0, 0.2])) if dropout else 0}
    return document(inputs, targets.tolist(), layers, conventions, network, **training | fixed)


@st.composite
def graphs(draw, dropout=False, **fixed):
    """The same, with skips, residual sums, normalisations, frozen layers and mixed activations."""
    doc, random = draw(networks(dropout, **fixed)), np.random.default_rng(draw(st.integers(0, 999)))
    output = doc["network"]["layers"][-1]
    sizes, layers, unread = [len(doc["network"]["layers"][0]["weights"])], [], set()

    def numbers(*shape, about=0):
        return (about + random.uniform(-0.6, 0.6, shape)).tolist()

    def dense(reads, units, activation):
        weights = numbers(sum(sizes[k] for k in reads), units)
        return {
            "from": reads,
            "activation": activation,
            "weights": weights,
            "biases": numbers(units),
        }

    for number in range(1, draw(st.integers(2, 6))):
        source = draw(st.integers(max(number - 2, 0), number - 1))
        kind, units = draw(st.sampled_from(["dense", "add", "norm"])), sizes[source]
        twins = [k for k in range(number) if sizes[k] == units and k != source]
        if kind == "add" and twins:
            layer = {"kind": "add", "from": [source, *twins[-2:]]}
        elif kind == "norm" and units > 2:
            layer = {"kind": "norm", "from": [source], "weights": numbers(units, about=1)}
            layer["biases"] = numbers(units)
        else:
            units = draw(st.sampled_from([units, 3]))
            mixed = st.lists(st.sampled_from(SMOOTH[:-1]), min_size=units, max_size=units)
            reads = list(dict.fromkeys([source, draw(st.integers(0, number - 1))]))
            layer = dense(reads, units, draw(st.sampled_from(SMOOTH) | mixed))
            layer["learns"] = draw(st.sampled_from([True, True, False]))
        layers.append(layer | {"dropout": draw(st.sampled_from([0, 0.5])) if dropout else 0})
        sizes.append(units)
        unread = unread - {*layer["from"]} | {number}
    reads = draw(st.permutations(sorted(unread | draw(st.sets(st.just(0))))))
    doc["network"]["layers"] = [*layers, dense(reads, len(output["biases"]), output["activation"])]
    return doc


@st.composite
def convolutions(draw, dropout=False, **fixed):
    """The same on small pictures, with convolutions, poolings, sums of maps and skips."""
    doc, random = draw(networks(dropout, **fixed)), np.random.default_rng(draw(st.integers(0, 999)))
    output, data = doc["network"]["layers"][-1], doc["data"]
    shapes, layers = (
        [(draw(st.integers(1, 3)), draw(st.integers(3, 6)), draw(st.integers(2, 6)))],
        [],
    )
    # Few values, so that windows hold ties.
    pixels = random.integers(0, 3, (len(data["rows"]), np.prod(shapes[0]))) / 2
    targets = [row[-len(data["targets"]) :] for row in data["rows"]]
    doc["data"] = document(pixels.tolist(), targets, [], data={"image": shapes[0]})["data"]
    doc["conventions"]["flip_kernel"] = draw(st.booleans())

    def pair(least, *mosts):
        return [draw(st.integers(least, most)) for most in mosts]

    for _ in range(draw(st.integers(1, 3))):
        channels, *sides = shapes[-1]
        size, stride, padding = pair(1, *np.minimum(sides, 3).tolist()), pair(1, 2, 2), [0, 0]
        kind = draw(st.sampled_from(["convolution", "pooling", "same"]))
        if kind == "pooling":
            stride = draw(st.sampled_from([size, stride]))
            layer = {"kind": kind, "take": draw(st.sampled_from(["max", "mean"])), "size": size}
        else:
            filters, padding = draw(st.integers(1, 3)), pair(0, 2, 1)
            if kind == "same":
                filters, size, stride, padding = channels, [3, 1], [1, 1], [1, 0]
            mixed = st.lists(st.sampled_from(SMOOTH[:-1]), min_size=filters, max_size=filters)
            layer = {
                "kind": "convolution",
                "activation": draw(st.sampled_from(SMOOTH) | mixed),
                "weights": random.uniform(-0.6, 0.6, (filters, channels, *size)).tolist(),
                "biases": random.uniform(-0.3, 0.3, filters).tolist(),
                "padding": padding,
            }
            channels = filters
        share = draw(st.sampled_from([0, 0.5])) if dropout else 0
        layers.append(layer | {"stride": stride, "dropout": share})
        shapes.append(
            (channels, *((np.add(sides, 2 * np.array(padding)) - size) // stride + 1).tolist())
        )
        if kind == "same":
            layers.append({"kind": "add", "from": [len(layers) - 1, len(layers)], "dropout": 0})
            shapes.append(shapes[-1])
    reads = sorted({len(layers), draw(st.integers(0, len(layers)))})
    size = sum(np.prod(shapes[k]) for k in reads), len(output["biases"])
    output |= {"from": reads, "weights": random.uniform(-0.2, 0.2, size).tolist()}
    doc["network"]["layers"] = [*layers, output]
    count = sum(np.size(k.get(key, [])) for k in (*layers, output) for key in ("weights", "biases"))
    assume(count <= FLOAT64_WEIGHTS)
    return doc


@st.composite
def sequences(draw, dropout=False, **fixed):
    """The same on short sequences of unequal length, of numbers or of tokens."""
    doc, random = draw(networks(dropout, **fixed)), np.random.default_rng(draw(st.integers(0, 999)))
    output, count = doc["network"]["layers"][-1], len(doc["data"]["rows"])
    length, tokens = draw(st.integers(1, 4)), draw(st.sampled_from([None, [*"abc"]]))
    widths, layers = [1 if tokens else draw(st.integers(1, 3))], []

    def add(kind, width, rows=0, columns=0, **keys):
        weights = {"weights": random.uniform(-0.7, 0.7, (rows, columns)).tolist()} if rows else {}
        if rows and kind not in ("embedding", "positions"):
            weights["biases"] = random.uniform(-0.4, 0.4, columns).tolist()
        share = draw(st.sampled_from([0, 0.5])) if dropout else 0
        layers.append({"kind": kind, **weights, "dropout": share, **keys})
        widths.append(width)

    if tokens:
        add("embedding", units := draw(st.integers(1, 3)), len(tokens), units)
    kinds = ["recurrent", "lstm", "attention", "positions", "dense", "norm", "add"]
    for kind in draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=3)):
        read, units = widths[-1], draw(st.integers(1, 3))
        if kind == "recurrent":
            add(kind, units, read + units, units, activation=draw(st.sampled_from(SMOOTH[:-1])))
        elif kind == "lstm":
            add(kind, units, read + units, 4 * units)
        elif kind == "attention":
            heads, causal, scaled = (
                draw(st.integers(1, 2)),
                draw(st.booleans()),
                draw(st.booleans()),
            )
            add(
                kind,
                units * heads,
                read,
                3 * units * heads,
                heads=heads,
                causal=causal,
                scaled=scaled,
            )
        elif kind == "positions":
            add(kind, read, length, read)
        elif kind == "norm" and read > 2:
            add(kind, read, 1, read)
            layers[-1]["weights"] = layers[-1]["weights"][0]
        elif kind == "add":
            add("dense", read, read, read, activation="identity")
            add(kind, read, **{"from": [len(layers) - 1, len(layers)]})
        else:
            reads = sorted({len(layers), draw(st.integers(bool(tokens), len(layers)))})
            rows, activation = sum(widths[k] for k in reads), draw(st.sampled_from(SMOOTH))
            add("dense", units, rows, units, activation=activation, **{"from": reads})
    take = draw(st.sampled_from([None, "last", "mean"]))
    if take:
        add("summary", widths[-1], take=take)
    writes = tokens and output["activation"] == "softmax"
    outputs = len(tokens) if writes else len(output["biases"])
    add("dense", outputs, widths[-1], outputs, activation=output["activation"], dropout=0)

    def cells(positions, width, choices=None, is_hot=False):
        if choices:
            return random.choice(choices, positions).tolist()
        values = random.uniform(0, 1, (positions, width))
        return (np.eye(width)[values.argmax(axis=1)] if is_hot else values).ravel().tolist()

    def padded(values, positions):
        return values + [None] * (len(values) // positions * (length - positions))

    sizes, is_hot = (
        [length, *random.integers(1, length + 1, count - 1)],
        output["activation"] == "softmax",
    )
    inputs = [padded(cells(n, widths[0], tokens), n) for n in sizes]
    targets = [cells(1 if take else n, outputs, writes and tokens, is_hot) for n in sizes]
    targets = targets if take else [*map(padded, targets, sizes)]
    data = {"sequence": length, "tokens": tokens}
    doc["data"] = document(inputs, targets, [], data=data)["data"]
    doc["network"] = {"layers": layers}
    doc["training"] |= {
        "clip": draw(st.sampled_from([None, 0.3])),
        "warm_up": draw(st.sampled_from([0, 1.5])),
        "cool_down": draw(st.sampled_from([0, 4])),
    }
    return doc


# Published hand calculations: each one's source, and the numbers that it prints.
WORKED_FOLDER = Path(__file__).parent / "worked"
WORKED = json.loads((WORKED_FOLDER / "expected.json").read_text(encoding="utf-8"))
# Tables made up for these tests, each as people save one.
TABLES = Path(__file__).parent / "data" / "tables"
